#include "record/resident_pages.h"

#include "record/family.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct page_files {
    uint32_t process;
    int smaps, pagemap;
};

typedef struct {
    uint64_t start, end;
} address_range;

/* One entry of smaps. */
typedef struct {
    uint64_t start, end, rss, huge;
    hpa_text permissions, path;
    HPA_VEC(address_range) resident; /* only if it is anonymous and was scanned */
} region;

/* glibc keeps a thread's descriptor at the top of its stack. */
typedef struct {
    uint64_t descriptor;
    const char *name;
} thread;

struct resident_pages {
    uint32_t process;
    uint64_t page_bytes, kernel_rss, highest_rss;
    HPA_VEC(region) regions;
    HPA_VEC(thread) threads; /* all but the main one, by address */
};

/* ---- Reading ---- */

static void close_files(void *argument)
{
    const page_files *files = argument;
    if (files->smaps >= 0)
        close(files->smaps);
    if (files->pagemap >= 0)
        close(files->pagemap);
}

page_files *open_page_files(hpa_pool *pool, uint32_t process)
{
    const char *smaps = hpa_format(pool, "/proc/%" PRIu32 "/smaps", process),
               *pagemap = hpa_format(pool, "/proc/%" PRIu32 "/pagemap", process);
    page_files *files = HPA_NEW(pool, page_files, 1);
    *files = (page_files){process, open(smaps, O_RDONLY | O_CLOEXEC),
                          open(pagemap, O_RDONLY | O_CLOEXEC)};
    return hpa_own(pool, files, close_files);
}

static bool parse_heading(hpa_text line, region *into)
{
    enum { PERMISSIONS, OFFSET, DEVICE, INODE, FIELDS };
    if (!hpa_take_hex(&line, &into->start) || !hpa_take(&line, "-")
        || !hpa_take_hex(&line, &into->end) || !hpa_take(&line, " "))
        return false;
    hpa_text fields[FIELDS] = {{0}};
    for (size_t i = 0; i < FIELDS; i++)
        hpa_take_field(&line, " ", &fields[i]);
    into->permissions = fields[PERMISSIONS];
    into->path = hpa_trim(line);
    return true;
}

static void read_regions(hpa_pool *pool, int smaps, resident_pages *self)
{
    hpa_buffer content = {0};
    char block[1 << 14];
    for (ssize_t length; (length = pread(smaps, block, sizeof block, (off_t)content.count)) > 0;)
        hpa_append(pool, &content, (hpa_text){block, (size_t)length});
    hpa_text rest = hpa_buffer_text(&content);
    for (hpa_text line; hpa_take_field(&rest, "\n", &line);) {
        region next = {0};
        /* The kernel may list a region again if it changes while the file is read. */
        if (parse_heading(line, &next)) {
            next.start = HPA_MAX(next.start, self->regions.count ? HPA_LAST(self->regions).end : 0);
            next.end = HPA_MAX(next.end, next.start);
            HPA_PUSH(pool, self->regions, next);
        } else if (self->regions.count && hpa_starts(line, "Rss:")) {
            HPA_LAST(self->regions).rss = size_after(line, ":");
        } else if (self->regions.count && hpa_starts(line, "AnonHugePages:")) {
            HPA_LAST(self->regions).huge = size_after(line, ":");
        }
    }
}

/* A shared anonymous mapping is listed as /dev/zero. */
static bool is_anonymous(const region *of)
{
    return !of->path.length || hpa_equals(of->path, "[heap]") || hpa_starts(of->path, "[anon")
           || hpa_starts(of->path, "/dev/zero");
}

static const uint64_t IS_PRESENT = UINT64_C(1) << 63, IS_EXCLUSIVE = UINT64_C(1) << 56;

/* Lists the pages whose entries have all bits of `wanted`. Returns how many bytes are present and
 * shared, or UINT64_MAX if the file cannot be read. */
static uint64_t scan(hpa_pool *pool, int pagemap, uint64_t page_bytes, region *in, uint64_t wanted)
{
    uint64_t entries[4096], shared = 0;
    in->resident.count = 0;
    for (uint64_t at = in->start; at < in->end;) {
        size_t count = HPA_MIN((in->end - at) / page_bytes, HPA_COUNT(entries));
        if (pread(pagemap, entries, count * sizeof *entries,
                  (off_t)(at / page_bytes * sizeof *entries))
            != (ssize_t)(count * sizeof *entries))
            return UINT64_MAX;
        for (size_t i = 0; i < count; i++, at += page_bytes) {
            shared += (entries[i] & (IS_PRESENT | IS_EXCLUSIVE)) == IS_PRESENT ? page_bytes : 0;
            if ((entries[i] & wanted) != wanted)
                continue;
            if (in->resident.count && HPA_LAST(in->resident).end == at)
                HPA_LAST(in->resident).end += page_bytes;
            else
                HPA_PUSH(pool, in->resident, (address_range){at, at + page_bytes});
        }
    }
    return shared;
}

/* Scanning takes about a millisecond for each GiB of addresses, even if they were never used. */
static bool is_scanned(const region *of)
{
    static const uint64_t LARGEST_SPARSE_REGION = UINT64_C(256) << 30;
    return is_anonymous(of) && of->end - of->start - of->rss <= LARGEST_SPARSE_REGION;
}

/* A page that was only read is the kernel's one page of zeros, which is present but is not in the
 * RSS. A page that is shared after a fork looks the same and is in the RSS, so smaps decides. */
static bool find_resident_pages(hpa_pool *pool, int pagemap, uint64_t page_bytes, region *in)
{
    uint64_t shared = scan(pool, pagemap, page_bytes, in, IS_PRESENT), present = 0;
    HPA_EACH (range, in->resident)
        present += range->end - range->start;
    if (shared && shared != UINT64_MAX && present > in->rss + shared / 2)
        shared = scan(pool, pagemap, page_bytes, in, IS_PRESENT | IS_EXCLUSIVE);
    return shared != UINT64_MAX;
}

static int by_descriptor(const void *left, const void *right)
{
    return HPA_ORDER(((const thread *)left)->descriptor, ((const thread *)right)->descriptor);
}

static void close_directory(void *directory)
{
    closedir(directory);
}

/* The head of a thread's list of robust mutexes lies in its descriptor. The kernel tells where that
 * is without stopping the thread, which it does not for the stack pointer. */
static void find_threads(hpa_pool *pool, resident_pages *self)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    DIR *tasks = opendir(hpa_format(scratch, "/proc/%" PRIu32 "/task", self->process));
    if (tasks)
        hpa_own(scratch, tasks, close_directory);
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
        hpa_text digits = hpa_text_of(entry->d_name), name = {0};
        uint64_t id;
        void *head = NULL;
        size_t length;
        if (!hpa_take_decimal(&digits, &id) || id == self->process
            || syscall(SYS_get_robust_list, (long)id, &head, &length) != 0)
            continue;
        hpa_text comm =
            process_file(scratch, self->process, hpa_format(scratch, "task/%" PRIu64 "/comm", id));
        if (hpa_take_field(&comm, "\n", &name) && name.length)
            HPA_PUSH(pool, self->threads, (thread){(uintptr_t)head, hpa_copy(pool, name)});
    }
    hpa_pool_free(scratch);
    HPA_SORT(self->threads, by_descriptor);
}

resident_pages *read_resident_pages(hpa_pool *pool, const page_files *files)
{
    resident_pages *self = HPA_NEW(pool, resident_pages, 1);
    self->process = files->process;
    self->page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    find_threads(pool, self);
    read_regions(pool, files->smaps, self);
    HPA_EACH (each, self->regions)
        if (each->rss && is_scanned(each)
            && !find_resident_pages(pool, files->pagemap, self->page_bytes, each))
            return NULL;
    hpa_text status = process_file(pool, self->process, "status");
    self->kernel_rss = size_after(status, "\nVmRSS:");
    self->highest_rss = size_after(status, "\nVmHWM:");
    return self->regions.count && self->kernel_rss ? self : NULL;
}

uint64_t highest_rss_of(const resident_pages *pages)
{
    return pages->highest_rss;
}

bool has_shrunk(hpa_pool *pool, const resident_pages *pages)
{
    enum { TOLERATED_SHARE = 20, TOLERATED_BYTES = 1 << 20 };
    uint64_t now = size_after(process_file(pool, pages->process, "status"), "\nVmRSS:"), then = 0;
    HPA_EACH (each, pages->regions)
        then += each->rss;
    return !now || now + now / TOLERATED_SHARE + TOLERATED_BYTES < then;
}

/* ---- What the pages are used for ---- */

typedef struct {
    hpa_pool *pool;
    const resident_pages *pages;
    const hpa_mapped_ranges *mappings;
    const char *unknown_blocks;
    hpa_residency result;
    hpa_interner holder_keys;
    size_t next_mapping, next_thread;
} sorter;

static uint32_t holder_named(sorter *self, hpa_rss_part part, const char *name)
{
    hpa_survey_holders *holders = &self->result.survey.holders;
    uint32_t index = hpa_intern(self->pool, &self->holder_keys,
                                hpa_text_of(hpa_format(self->pool, "%d %s", part, name)));
    if (index == holders->count)
        HPA_PUSH(self->pool, *holders, (hpa_survey_holder){.part = part, .name = name});
    return index;
}

static hpa_survey_holder *holder_at(const sorter *self, uint32_t index)
{
    return &self->result.survey.holders.items[index];
}

static hpa_page_run held_by(sorter *self, hpa_page_use use, hpa_rss_part part, const char *name)
{
    return (hpa_page_run){.use = use, .owner = holder_named(self, part, name)};
}

/* Only the last part of a path is kept, so a survey names no folder. */
static const char *file_name(hpa_pool *pool, const region *of)
{
    const char *name = hpa_base_name(hpa_copy(pool, of->path));
    return *name ? name : "(a file)";
}

static bool is_recorders(const region *of)
{
    return hpa_starts(of->path, "/memfd:hpanalyze") || hpa_find(of->path, "hpanalyze_recorder");
}

static hpa_allocator allocator_of(const resident_pages *pages)
{
    HPA_EACH (each, pages->regions)
        for (hpa_allocator one = HPA_ALLOCATOR_JEMALLOC; one < HPA_ALLOCATORS; one++) {
            const char *name = hpa_find(each->path, hpa_allocator_names[one]);
            if (name && hpa_ends(hpa_between(each->path.data, name), "/lib")
                && !hpa_find(hpa_between(name, hpa_end(each->path)), "/"))
                return one;
        }
    return HPA_ALLOCATOR_GLIBC;
}

static void add_run(sorter *self, hpa_page_run run, uint64_t start, uint64_t end)
{
    run.start = start;
    run.end = end;
    if (start < end)
        HPA_PUSH(self->pool, self->result.runs, run);
}

/* The kernel does not say which pages are huge, so any that could be are taken to be. A huge page
 * is resident as a whole, whatever the program has touched or the allocator has given back. */
static void add_unmapped_run(sorter *self, const region *in, hpa_page_run run, uint64_t start,
                             uint64_t end)
{
    uint64_t huge_bytes = self->pages->page_bytes / sizeof(uint64_t) * self->pages->page_bytes,
             first = (start + huge_bytes - 1) / huge_bytes * huge_bytes,
             last = end / huge_bytes * huge_bytes;
    if (in->huge && first < last && run.use != HPA_PAGES_OF_HOLDER && !self->unknown_blocks) {
        add_run(self, run, start, first);
        add_run(self, held_by(self, HPA_PAGES_UNTOLD, HPA_RSS_OTHER, HPA_HUGE_PAGES_HOLDER), first,
                last);
        start = last;
    }
    add_run(self, run, start, end);
}

/* The kernel joins neighbouring regions, so the program's own mappings are cut out of them. */
static void add_runs(sorter *self, const region *in, hpa_page_run run, uint64_t start, uint64_t end)
{
    uint64_t mask = ~(self->pages->page_bytes - 1);
    for (; start < end && self->next_mapping < self->mappings->count; self->next_mapping++) {
        const hpa_mapped_range *mapping = &self->mappings->items[self->next_mapping];
        uint64_t from = HPA_MAX((mapping->start + ~mask) & mask, start),
                 to = HPA_MIN(mapping->end & mask, end);
        if (from < to) {
            add_unmapped_run(self, in, run, start, from);
            add_run(self, (hpa_page_run){.use = HPA_PAGES_OF_MAPPING, .owner = mapping->record},
                    from, to);
            start = to;
        }
        if (mapping->end > end)
            break;
    }
    if (start < end)
        add_unmapped_run(self, in, run, start, end);
}

/* The region before this one, if it ends where this one starts. */
static const region *neighbour_below(const sorter *self, const region *of)
{
    return of > self->pages->regions.items && of[-1].end == of->start ? of - 1 : NULL;
}

/* A program's or a library's zeroed data follows its writable part. */
static const region *file_of_static_data(const sorter *self, const region *of)
{
    const region *below = neighbour_below(self, of);
    return below && !of->path.length && !is_anonymous(below) && hpa_starts(below->path, "/")
                   && hpa_equals(below->permissions, "rw-p")
               ? below
               : NULL;
}

static hpa_page_run use_of(sorter *self, const region *of)
{
    /* glibc maps the heaps of a thread's arena at multiples of this, and fills one after another.
     */
    enum { ARENA_BYTES = 64 << 20, NEARLY_FULL = ARENA_BYTES - (1 << 20) };
    bool is_glibc = self->result.survey.allocator == HPA_ALLOCATOR_GLIBC,
         is_arena = is_glibc && of->start % ARENA_BYTES == 0 && !of->path.length,
         is_heap = is_arena || hpa_equals(of->path, "[heap]");
    const region *file = file_of_static_data(self, of);
    if (self->unknown_blocks && !file)
        return held_by(self, HPA_PAGES_UNTOLD, HPA_RSS_OTHER, self->unknown_blocks);
    if (is_heap && is_glibc) {
        uint64_t rest = (of->end - of->start) % ARENA_BYTES;
        return (hpa_page_run){.use = HPA_PAGES_OF_HEAP,
                              .arena_end = is_arena && rest && rest < NEARLY_FULL ? of->end : 0};
    }
    if (file)
        return held_by(self, HPA_PAGES_OF_HOLDER, HPA_RSS_FILES, file_name(self->pool, file));
    return is_glibc
               ? held_by(self, HPA_PAGES_OF_HOLDER, HPA_RSS_OTHER,
                         "anonymous memory that no recorded call mapped")
               : held_by(self, HPA_PAGES_UNCLAIMED, HPA_RSS_OTHER,
                         "the allocator's own tables, and memory that no recorded call mapped");
}

/* Where the stack ends that starts with this region, or the region's start if none does. A stack
 * from glibc has a guard page below it. One that the program supplies is a block or a mapping. */
static uint64_t find_stack(sorter *self, const region *in, hpa_page_run *run)
{
    const resident_pages *pages = self->pages;
    const region *below = neighbour_below(self, in);
    while (self->next_thread < pages->threads.count
           && pages->threads.items[self->next_thread].descriptor < in->start)
        self->next_thread++;
    if (self->next_thread == pages->threads.count || !below
        || !hpa_starts(below->permissions, "---"))
        return in->start;
    const thread *owner = &pages->threads.items[self->next_thread];
    if (owner->descriptor >= in->end)
        return in->start;
    *run = held_by(self, HPA_PAGES_OF_HOLDER, HPA_RSS_STACKS, owner->name);
    holder_at(self, run->owner)->threads++;
    return (owner->descriptor | (pages->page_bytes - 1)) + 1;
}

static void sort_anonymous_region(sorter *self, const region *of)
{
    hpa_page_run stack = {0}, rest = use_of(self, of);
    uint64_t top = find_stack(self, of, &stack);
    HPA_EACH (range, of->resident) {
        add_runs(self, of, stack, range->start, HPA_MIN(range->end, top));
        add_runs(self, of, rest, HPA_MAX(range->start, top), range->end);
    }
}

static void sort_region(sorter *self, const region *of)
{
    const region *file = file_of_static_data(self, of);
    if (is_recorders(file ? file : of)) {
        self->result.survey.recorder += of->rss;
        return;
    }
    if (is_scanned(of)) {
        sort_anonymous_region(self, of);
        return;
    }
    bool is_stack = hpa_equals(of->path, "[stack]");
    uint32_t holder =
        is_stack ? holder_named(self, HPA_RSS_STACKS, "main")
        : is_anonymous(of)
            ? holder_named(self, HPA_RSS_OTHER, "pages in a mapping too large to scan")
            : holder_named(self, HPA_RSS_FILES, file_name(self->pool, of));
    holder_at(self, holder)->bytes += of->rss;
    holder_at(self, holder)->threads += is_stack;
    self->result.survey.untold += is_anonymous(of) ? of->rss : 0;
}

hpa_residency residency_of(hpa_pool *pool, const resident_pages *pages,
                           const hpa_mapped_ranges *mappings, const char *unknown_blocks)
{
    sorter self = {.pool = pool,
                   .pages = pages,
                   .mappings = mappings,
                   .unknown_blocks = unknown_blocks,
                   .result = {.survey = {.process = pages->process,
                                         .allocator = allocator_of(pages),
                                         .kernel_rss = pages->kernel_rss,
                                         .highest_rss = pages->highest_rss},
                              .page_bytes = pages->page_bytes}};
    HPA_EACH (each, pages->regions)
        if (each->rss)
            sort_region(&self, each);
    return self.result;
}
