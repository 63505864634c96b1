#include "analysis/rss_advice.h"

#include "analysis/finder.h"
#include "model/units.h"

/* A part is worth advice from this share of the whole. Every process has a few MiB of code. */
enum { NOTABLE_PERCENT = 10, NOTABLE_BYTES = 1 << 20, NOTABLE_FILE_BYTES = 16 << 20 };
enum { MOST_SITES_PER_PART = 3 };

typedef struct {
    hpa_finder finder;
    const hpa_rss_result *rss;
    const hpa_survey *survey;
} adviser;

static const char *size_of(const adviser *self, uint64_t bytes)
{
    return hpa_size(self->finder.pool, (double)bytes);
}

static bool is_notable(const adviser *self, uint64_t bytes)
{
    return bytes >= (self->survey->is_lower_bound ? self->survey->cell_bytes : NOTABLE_BYTES)
           && hpa_reaches(bytes, self->rss->chosen->total, NOTABLE_PERCENT);
}

static hpa_finding about(const char *code, const hpa_rss_site_entry *site)
{
    const hpa_function *function = site ? site->site.function : NULL;
    return (hpa_finding){.code = code, .function = function, .symbol = function ? function->id : 0};
}

static void advise_on_pinned(adviser *self, const hpa_rss_site_entry *site)
{
    hpa_pool *pool = self->finder.pool;
    const hpa_function *own = site->site.function, *between = site->between;
    if (!site->pinning && self->survey->allocator == HPA_ALLOCATOR_GLIBC) {
        hpa_add_finding(&self->finder, about("pinned-pages", site),
                        "Blocks that %s has freed keep %s resident from the allocator's cache. "
                        "GLIBC_TUNABLES=glibc.malloc.tcache_count=0 turns that cache off.",
                        own->short_name, size_of(self, site->site.value));
        return;
    }
    bool is_own = between && between->id == own->id;
    const char *where =
        !between ? "its blocks are scattered over pages that are otherwise free"
        : is_own ? "its blocks lie between its own freed ones"
                 : hpa_format(pool, "its blocks lie between %s's freed ones", between->short_name);
    hpa_add_finding(
        &self->finder, about("pinned-pages", site),
        "%s keeps %s %s with %s: %s. %s, and up to %s can be returned.", own->short_name,
        size_of(self, site->site.value + site->pinning),
        self->survey->is_lower_bound ? "of pages in use" : "resident", size_of(self, site->pinning),
        where,
        is_own ? "Copy the survivors together, or give those that live long a pool of their own"
               : "Allocate them together, beforehand or from a pool of their own",
        size_of(self, site->site.value));
}

static void advise_on_overhead(adviser *self, const hpa_rss_site_entry *site)
{
    hpa_add_finding(&self->finder, about("allocator-overhead", site),
                    "The allocator adds %s to the %s of %s. Fewer and larger blocks, such as one "
                    "array, would save up to that much.",
                    size_of(self, site->site.value),
                    hpa_counted(self->finder.pool, site->site.blocks, "block"),
                    site->site.function->short_name);
}

static void advise_on_mapped(adviser *self, const hpa_rss_site_entry *site)
{
    hpa_add_finding(&self->finder, about("mapped-pages", site),
                    "%s has %s resident in mappings of its own, outside the heap. munmap or "
                    "madvise(MADV_DONTNEED) returns the pages that it no longer needs.",
                    site->site.function->short_name, size_of(self, site->site.value));
}

/* The largest site of a notable part is named even if it is not notable by itself. */
static void advise_on_sites(adviser *self, hpa_rss_part part,
                            void (*advise)(adviser *self, const hpa_rss_site_entry *site))
{
    size_t named = 0;
    HPA_EACH (site, self->rss->sites[HPA_RSS_SITES])
        if (site->part == part
            && (!named || (named < MOST_SITES_PER_PART && is_notable(self, site->site.value)))) {
            advise(self, site);
            named++;
        }
}

static void advise_on_free(adviser *self)
{
    static const char *const REMEDIES[HPA_ALLOCATORS] = {
        [HPA_ALLOCATOR_JEMALLOC] =
            "MALLOC_CONF=dirty_decay_ms:0, or mallctl(\"arena.4096.purge\"),",
        [HPA_ALLOCATOR_TCMALLOC] = "MallocExtension_ReleaseFreeMemory()",
        [HPA_ALLOCATOR_MIMALLOC] = "mi_collect(true)"};
    const hpa_survey *survey = self->survey;
    uint64_t all = survey->parts[HPA_RSS_FREE], ends = survey->arena_ends;
    hpa_finding finding = about("free-pages", NULL);
    if (REMEDIES[survey->allocator])
        hpa_add_finding(&self->finder, finding,
                        "%s would return up to %s of free pages that %s has kept.",
                        REMEDIES[survey->allocator], size_of(self, all),
                        hpa_allocator_names[survey->allocator]);
    else if (!hpa_reaches(ends, all, NOTABLE_PERCENT))
        hpa_add_finding(&self->finder, finding,
                        "malloc_trim(0) would return %s of free pages that glibc has kept.",
                        size_of(self, all - ends));
    else
        hpa_add_finding(
            &self->finder, finding,
            "malloc_trim(0) would return between %s and %s of free pages that glibc has "
            "kept. It may miss those at the ends of thread arenas; with "
            "MALLOC_ARENA_MAX=1 it reaches them all.",
            size_of(self, all - ends), size_of(self, all));
}

static void advise_on_holders(adviser *self, hpa_rss_part part)
{
    const hpa_survey_holder *largest = NULL;
    uint64_t threads = 0, bytes = self->survey->parts[part];
    HPA_EACH (holder, self->survey->holders) {
        threads += holder->threads;
        if (holder->part == part && (!largest || holder->bytes > largest->bytes))
            largest = holder;
    }
    if (!largest)
        return;
    if (part == HPA_RSS_STACKS)
        hpa_add_finding(&self->finder, about("thread-stacks", NULL),
                        "The stacks of %s hold %s. A stack keeps every page that it has ever "
                        "touched, so move large local arrays to the heap%s.",
                        hpa_counted(self->finder.pool, threads, "thread"), size_of(self, bytes),
                        threads > 1 ? ", or run fewer threads" : " and limit recursion");
    else if (hpa_same(largest->name, HPA_HUGE_PAGES_HOLDER))
        hpa_add_finding(&self->finder, about("untold-pages", NULL),
                        "%s is unused space in transparent huge pages, which are resident as a "
                        "whole. Turn them off with prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) and "
                        "record again, to see how much that returns and who keeps the rest.",
                        size_of(self, largest->bytes));
    else if (part == HPA_RSS_OTHER)
        hpa_add_finding(&self->finder, about("untold-pages", NULL),
                        "%s could not be explained. Of that, %s is %s.", size_of(self, bytes),
                        size_of(self, largest->bytes), largest->name);
    else if (bytes >= NOTABLE_FILE_BYTES)
        hpa_add_finding(
            &self->finder, about("file-pages", NULL),
            "Code, static data and mapped files take %s, of which %s has %s. The kernel "
            "can drop such pages when it needs room, unless they were written to.",
            size_of(self, bytes), largest->name, size_of(self, largest->bytes));
}

static void advise_on_untouched(adviser *self)
{
    const hpa_rss_sites *sites = &self->rss->sites[HPA_RSS_UNTOUCHED];
    if (sites->count && is_notable(self, sites->items->site.value))
        hpa_add_finding(&self->finder, about("untouched-blocks", sites->items),
                        "%s holds %s in large blocks that were never touched, or are swapped out. "
                        "That counts in the heap and not in the RSS, which will grow by as much if "
                        "they are used.",
                        sites->items->site.function->short_name,
                        size_of(self, sites->items->site.value));
}

hpa_findings hpa_rss_advice(const hpa_rss_result *rss)
{
    adviser self = {
        {.pool = rss->pool, .selection = rss->selection, .profile = rss->selection->profile},
        rss,
        rss->survey};
    HPA_EACH (entry, rss->entries) {
        if (entry->part == HPA_RSS_LIVE || !is_notable(&self, entry->value))
            continue;
        if (entry->part == HPA_RSS_PINNED)
            advise_on_sites(&self, entry->part, advise_on_pinned);
        else if (entry->part == HPA_RSS_OVERHEAD)
            advise_on_sites(&self, entry->part, advise_on_overhead);
        else if (entry->part == HPA_RSS_MAPPED)
            advise_on_sites(&self, entry->part, advise_on_mapped);
        else if (entry->part == HPA_RSS_FREE)
            advise_on_free(&self);
        else
            advise_on_holders(&self, entry->part);
    }
    advise_on_untouched(&self);
    return self.finder.findings;
}
