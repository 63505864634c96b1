#include "analysis/findings_waste.h"

#include "model/units.h"

static uint64_t mean_size_at_peak(const hpa_selection *selection, const hpa_row *row)
{
    uint64_t blocks = hpa_row_value(selection, row, HPA_PEAK_BLOCKS);
    return blocks ? hpa_row_value(selection, row, HPA_PEAK_BYTES) / blocks : 0;
}

/* Larger blocks lose little to links and headers, and may well be a pool's chunks. */
static bool has_small_blocks(const hpa_selection *selection, const hpa_row *row)
{
    enum { LARGEST_SMALL_BLOCK = 128 };
    uint64_t size = mean_size_at_peak(selection, row);
    return size && size <= LARGEST_SMALL_BLOCK;
}

/* ---- Containers that give each small value a node ---- */

/* The bytes of links in a node, on a 64-bit machine, and what to use instead. */
static const struct {
    uint64_t links;
    const char *replacement;
} NODES[] = {
    [HPA_LINKED_LIST] = {16, "A vector or a deque"},
    [HPA_SEARCH_TREE] = {32, "A sorted vector or a B-tree"},
    [HPA_HASH_TABLE] = {8, "A flat hash table"},
};

/* 0 unless the line allocates nodes whose links are at least as large as their values. */
static uint64_t bytes_of_links(const hpa_row_group *line)
{
    uint64_t links = line->container < HPA_COUNT(NODES)
                         ? NODES[line->container].links * line->sums[HPA_PEAK_BLOCKS]
                         : 0,
             bytes = line->sums[HPA_PEAK_BYTES];
    return links < bytes && bytes <= 2 * links ? links : 0;
}

/* Returns the line of the finding, or NULL. */
static const hpa_row_group *find_node_container(hpa_finder *finder, hpa_row_groups lines)
{
    const hpa_row_group *best = NULL;
    HPA_EACH (line, lines)
        if (bytes_of_links(line) > (best ? bytes_of_links(best) : 0))
            best = line;
    hpa_gain gain = hpa_gain_in(finder, HPA_PEAK_BYTES, best ? bytes_of_links(best) : 0);
    if (!best || !hpa_is_worthwhile(gain))
        return NULL;
    uint64_t bytes = best->sums[HPA_PEAK_BYTES], nodes = best->sums[HPA_PEAK_BLOCKS];
    hpa_add_finding(
        finder,
        hpa_finding_about(finder, "node-container", best->site, gain, HPA_PEAK_BYTES, "Nodes",
                          hpa_mark_rows(finder, best, NULL)),
        "%s holds %s in a %s, whose nodes take %s for values of %s. %s would save up to %s.",
        hpa_group_text(finder, best, HPA_PEAK_BYTES), hpa_bytes_text(finder, bytes),
        best->container_name, hpa_bytes_text(finder, bytes / nodes),
        hpa_bytes_text(finder, (bytes - gain.amount) / nodes), NODES[best->container].replacement,
        hpa_gain_text(finder, gain));
    return best;
}

/* ---- malloc's overhead on small blocks ---- */

/* How glibc's malloc lays out a block on a 64-bit machine. */
enum { HEADER = 8, ALIGNMENT = 16, SMALLEST_CHUNK = 32 };

static uint64_t overhead_of_block(uint64_t size)
{
    return HPA_MAX((size + HEADER + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, SMALLEST_CHUNK) - size;
}

/* By row. Its blocks at the peak are taken to have the same mix of sizes as all of its blocks. */
static double *overhead_of_rows(hpa_pool *pool, const hpa_selection *selection)
{
    double *overheads = HPA_NEW(pool, double, selection->rows.count);
    const hpa_size_rows *sizes = &selection->profile->sizes;
    size_t next = 0; /* rows and sizes are both in the order of their records */
    HPA_EACH (row, selection->rows) {
        double overhead = 0, blocks = 0;
        for (; next < sizes->count && sizes->items[next].record <= row->record; next++) {
            const hpa_size_row *size = &sizes->items[next];
            if (size->record != row->record)
                continue;
            overhead += (double)size->usage.total_blocks * (double)overhead_of_block(size->min);
            blocks += (double)size->usage.total_blocks;
        }
        overheads[row - selection->rows.items] =
            (double)hpa_row_value(selection, row, HPA_PEAK_BLOCKS)
            * (blocks > 0 ? overhead / blocks
                          : (double)overhead_of_block(mean_size_at_peak(selection, row)));
    }
    return overheads;
}

static uint64_t overhead_of_line(const double *overheads, const hpa_row_group *line)
{
    double overhead = 0;
    HPA_EACH (row, line->rows)
        overhead += overheads[*row];
    return line->is_native ? (uint64_t)HPA_MIN(overhead, 0x1p63) : 0;
}

static void find_small_blocks(hpa_finder *finder, hpa_row_groups lines, const hpa_row_group *nodes)
{
    /* A pool is a larger change than the others, so it has to gain more. */
    static const double LEAST_SHARE = 0.1;
    const hpa_profile *profile = finder->profile;
    const hpa_row_group *best = NULL;
    uint64_t all = 0, most = 0;
    const double *overheads = overhead_of_rows(finder->pool, finder->selection);
    HPA_EACH (line, lines) {
        uint64_t own = overhead_of_line(overheads, line);
        all += own;
        best = own > most && line != nodes ? line : best;
        most = best == line ? own : most;
    }
    uint64_t peak = finder->selection->totals[HPA_PEAK_BYTES];
    hpa_gain gain = {"overhead-bytes", most, hpa_ratio(most, peak + all)};
    /* A process that is too small to hold the overhead has an allocator without headers. */
    if (!best || !hpa_is_worthwhile(gain) || gain.share < LEAST_SHARE
        || (hpa_knows(profile, HPA_FACT_PEAK_RSS)
            && profile->facts[HPA_FACT_PEAK_RSS] < peak + all / 2))
        return;
    hpa_add_finding(finder,
                    hpa_finding_about(finder, "small-blocks", best->site, gain, HPA_PEAK_BYTES,
                                      "Small blocks", hpa_mark_rows(finder, best, NULL)),
                    "%s holds %s in %s, and malloc adds about %s to each. Taking them from an "
                    "arena would save %s.",
                    hpa_group_text(finder, best, HPA_PEAK_BYTES),
                    hpa_bytes_text(finder, best->sums[HPA_PEAK_BYTES]),
                    hpa_counted(finder->pool, best->sums[HPA_PEAK_BLOCKS], "small block"),
                    hpa_bytes_text(finder, most / best->sums[HPA_PEAK_BLOCKS]),
                    hpa_gain_text(finder, gain));
}

/* ---- Bytes that are never touched ---- */

/* A profile counts writes, and not which bytes they went to. So at least this much is unwritten. */
static uint64_t unwritten_part(const hpa_row_group *site, hpa_metric metric)
{
    double written = hpa_ratio(site->sums[HPA_WRITE_BYTES], site->sums[HPA_TOTAL_BYTES]);
    return (uint64_t)HPA_MIN((double)site->sums[metric] * (1 - HPA_MIN(written, 1)), 0x1p63);
}

static uint64_t whole_of(const hpa_row_group *site, hpa_metric metric)
{
    return site->sums[metric];
}

/* Small blocks that are partly written are structures with unused fields, which is another matter.
 */
static bool is_hardly_written(const hpa_selection *selection, const hpa_row *row)
{
    enum { LARGE_BLOCK = 4096 };
    uint64_t written = hpa_row_value(selection, row, HPA_WRITE_BYTES),
             bytes = hpa_row_value(selection, row, HPA_TOTAL_BYTES);
    return !written
           || (written < bytes / 2
               && bytes / LARGE_BLOCK >= hpa_row_value(selection, row, HPA_TOTAL_BLOCKS));
}

static bool is_only_written(const hpa_selection *selection, const hpa_row *row)
{
    return !hpa_row_value(selection, row, HPA_READ_BYTES) && !is_hardly_written(selection, row);
}

typedef struct {
    const hpa_row_group *site; /* NULL if none is worth a finding */
    const bool *rows;
    hpa_metric metric;
    hpa_gain gain;
} unused;

/* The site that would gain the most, at the peak or else over the whole run. */
static unused most_unused(const hpa_finder *finder, hpa_row_test *test,
                          uint64_t (*saving)(const hpa_row_group *, hpa_metric))
{
    static const hpa_metric METRICS[] = {HPA_PEAK_BYTES, HPA_TOTAL_BYTES};
    unused best = {.rows = hpa_rows_where(finder, test)};
    hpa_row_groups sites = hpa_group_by_site(finder, best.rows);
    for (size_t i = 0; i < HPA_COUNT(METRICS) && !best.site; i++)
        HPA_EACH (site, sites) {
            hpa_gain gain = hpa_gain_in(finder, METRICS[i], saving(site, METRICS[i]));
            if (hpa_is_named_code(finder->selection, site->site) && hpa_is_worthwhile(gain)
                && gain.share > best.gain.share)
                best = (unused){site, best.rows, METRICS[i], gain};
        }
    return best;
}

static void find_unused(hpa_finder *finder)
{
    unused spare = most_unused(finder, is_hardly_written, unwritten_part);
    if (spare.site) {
        const uint64_t *sums = spare.site->sums;
        hpa_add_finding(
            finder,
            hpa_finding_about(finder, "never-written", spare.site->site, spare.gain, spare.metric,
                              "Hardly written", spare.rows),
            "%s allocates %s, of which %s is ever written. Allocating only what is needed would "
            "save %s.",
            hpa_group_text(finder, spare.site, spare.metric),
            hpa_bytes_text(finder, sums[spare.metric]),
            sums[HPA_WRITE_BYTES] ? hpa_format(
                finder->pool, "at most %s",
                hpa_percent(finder->pool, hpa_ratio(sums[HPA_WRITE_BYTES], sums[HPA_TOTAL_BYTES])))
                                  : "nothing",
            hpa_gain_text(finder, spare.gain));
    }
    unused unread = most_unused(finder, is_only_written, whole_of);
    if (unread.site)
        hpa_add_finding(finder,
                        hpa_finding_about(finder, "never-read", unread.site->site, unread.gain,
                                          unread.metric, "Filled, never read", unread.rows),
                        "%s fills %s that this run never reads. Building it only when it is "
                        "needed would save %s.",
                        hpa_group_text(finder, unread.site, unread.metric),
                        hpa_bytes_text(finder, unread.site->sums[unread.metric]),
                        hpa_gain_text(finder, unread.gain));
}

void hpa_find_waste(hpa_finder *finder, hpa_row_groups lines)
{
    if (hpa_has(finder->profile, HPA_PEAK_BLOCKS)) {
        hpa_row_groups small =
            hpa_marked_parts(finder, lines, hpa_rows_where(finder, has_small_blocks));
        find_small_blocks(finder, small, find_node_container(finder, small));
    }
    if (hpa_has(finder->profile, HPA_READ_BYTES) && hpa_has(finder->profile, HPA_WRITE_BYTES))
        find_unused(finder);
}
