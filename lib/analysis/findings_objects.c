#include "analysis/findings_objects.h"

#include "measure/callers.h"
#include "model/units.h"

/* ---- shared_ptr(new T) ---- */

/* A control block that points to its object has 24 bytes in libstdc++, and 32 in libc++. */
enum { LARGEST_CONTROL_BLOCK = 32 };

/* make_shared can only replace a `new` in the same function. `plain` counts those, by site. */
static bool has_separate_object(const hpa_row_group *line, const uint64_t *plain)
{
    uint64_t blocks = line->sums[HPA_TOTAL_BLOCKS];
    return line->container == HPA_SHARED_COUNT && plain[line->site] >= blocks
           && line->sums[HPA_TOTAL_BYTES] <= blocks * LARGEST_CONTROL_BLOCK;
}

static void find_separate_control_blocks(hpa_finder *finder, hpa_row_groups lines)
{
    enum { MOST_NAMED = 3 };
    uint64_t *plain = HPA_NEW(finder->pool, uint64_t, finder->selection->symbols.count);
    uint64_t *saved = HPA_NEW(finder->pool, uint64_t, lines.count);
    HPA_EACH (line, lines)
        plain[line->site] += line->container ? 0 : line->sums[HPA_TOTAL_BLOCKS];
    HPA_EACH (line, lines)
        saved[line - lines.items] =
            has_separate_object(line, plain) ? line->sums[HPA_TOTAL_BLOCKS] : 0;
    hpa_ranking ranking = hpa_rank(finder->pool, saved, lines.count);
    hpa_buffer places = {0};
    bool *rows = NULL;
    uint64_t blocks = 0;
    for (size_t i = 0; i < HPA_MIN(ranking.count, MOST_NAMED); i++) {
        const hpa_row_group *line = &lines.items[ranking.items[i].id];
        if (i && !hpa_is_worthwhile(hpa_gain_in(finder, HPA_TOTAL_BLOCKS, ranking.items[i].value)))
            break;
        blocks += ranking.items[i].value;
        rows = hpa_mark_rows(finder, line, rows);
        hpa_append_item(finder->pool, &places, ", ",
                        hpa_group_text(finder, line, HPA_TOTAL_BLOCKS));
    }
    hpa_gain gain = hpa_gain_in(finder, HPA_TOTAL_BLOCKS, blocks);
    if (!hpa_is_worthwhile(gain))
        return;
    hpa_finding finding =
        hpa_finding_about(finder, "make-shared", lines.items[ranking.items->id].site, gain,
                          HPA_TOTAL_BLOCKS, "Control blocks", rows);
    finding.evidence.subject = HPA_SYMBOL_ROOT;
    hpa_add_finding(finder, finding,
                    "shared_ptr(new T) takes two blocks for each object. std::make_shared would "
                    "save %s in %s.",
                    hpa_gain_text(finder, gain), hpa_buffer_string(finder->pool, &places));
}

/* ---- Lines with equal counts ---- */

enum {
    NEAREST_CALLERS = 4, /* the parts of an object are allocated this close to one function */
    FEWEST_OBJECTS = 100 /* live at the peak; smaller counts are often equal by chance */
};

/* A line that may allocate one part of an object. */
typedef struct {
    const hpa_row_group *line;
    hpa_symbol_id chain[NEAREST_CALLERS]; /* the site, and the callers that all its stacks share */
    size_t length;
} part;
typedef HPA_VEC(part) parts;

static part part_of(const hpa_selection *selection, const hpa_row_group *line)
{
    part self = {.line = line, .length = NEAREST_CALLERS};
    HPA_EACH (index, line->rows) {
        const hpa_row *row = &selection->rows.items[*index];
        size_t length = 0;
        for (uint32_t level = 0; level < row->depth && length < self.length; length++) {
            hpa_symbol_id symbol = hpa_symbol_at(selection, row, level);
            if (index > line->rows.items && self.chain[length] != symbol)
                break;
            self.chain[length] = symbol;
            level = hpa_next_caller(selection, row, level, symbol);
        }
        self.length = length;
    }
    return self;
}

/* Parts of one object are allocated equally often, and are freed together. */
static int by_counts(const void *left, const void *right)
{
    static const hpa_metric COUNTS[] = {HPA_TOTAL_BLOCKS, HPA_PEAK_BLOCKS, HPA_END_BLOCKS};
    const hpa_row_group *a = ((const part *)left)->line, *b = ((const part *)right)->line;
    for (size_t i = 0; i < HPA_COUNT(COUNTS); i++)
        if (a->sums[COUNTS[i]] != b->sums[COUNTS[i]])
            return HPA_ORDER(b->sums[COUNTS[i]], a->sums[COUNTS[i]]);
    return 0;
}

static bool is_under(const part *self, hpa_symbol_id function)
{
    for (size_t i = 0; i < self->length; i++)
        if (self->chain[i] == function)
            return true;
    return false;
}

typedef struct {
    parts candidates; /* they have equal counts; those under `maker` are the object's parts */
    hpa_symbol_id maker;
    uint64_t blocks, peak_bytes;
    uint64_t plain_blocks; /* those that the program lays out itself, and so could join */
} object;

static object object_under(parts candidates, hpa_symbol_id maker)
{
    object self = {.candidates = candidates, .maker = maker};
    HPA_EACH (each, candidates) {
        if (!is_under(each, maker))
            continue;
        self.blocks++;
        self.peak_bytes += each->line->sums[HPA_PEAK_BYTES];
        self.plain_blocks += !each->line->container && !each->line->is_resized;
    }
    return self;
}

static uint64_t allocations_saved(const object *self)
{
    return self->plain_blocks
               ? (self->plain_blocks - 1) * self->candidates.items->line->sums[HPA_TOTAL_BLOCKS]
               : 0;
}

/* The innermost function under which the most allocations can be saved. */
static object best_object(parts candidates)
{
    enum { MOST_TRIED = 16 };
    object best = {0};
    for (size_t level = 0; level < NEAREST_CALLERS; level++)
        for (size_t i = 0; i < HPA_MIN(candidates.count, MOST_TRIED); i++) {
            if (level >= candidates.items[i].length)
                continue;
            object own = object_under(candidates, candidates.items[i].chain[level]);
            best = allocations_saved(&own) > allocations_saved(&best) ? own : best;
        }
    return best;
}

static void add_split_object(hpa_finder *finder, const object *self, hpa_gain gain)
{
    hpa_pool *pool = finder->pool;
    hpa_buffer places = {0};
    bool *rows = NULL;
    HPA_EACH (each, self->candidates) {
        if (!is_under(each, self->maker))
            continue;
        rows = hpa_mark_rows(finder, each->line, rows);
        if (!each->line->container && !each->line->is_resized)
            hpa_append_item(pool, &places, ", ", hpa_group_place(finder, each->line));
    }
    uint64_t count = self->candidates.items->line->sums[HPA_PEAK_BLOCKS];
    hpa_finding finding = hpa_finding_about(finder, "split-object", self->maker, gain,
                                            HPA_PEAK_BYTES, "One object", rows);
    finding.evidence.subject = HPA_SYMBOL_ROOT;
    hpa_add_finding(finder, finding,
                    "%s holds %s in %s of %s, each in %" PRIu64
                    " blocks. Joining the blocks from %s would save %s.",
                    hpa_plain_name(finder->selection, self->maker),
                    hpa_bytes_text(finder, self->peak_bytes), hpa_counted(pool, count, "object"),
                    hpa_bytes_text(finder, self->peak_bytes / count), self->blocks,
                    hpa_buffer_string(pool, &places), hpa_gain_text(finder, gain));
}

static void find_equal_counts(hpa_finder *finder, hpa_row_groups lines)
{
    /* A new layout touches all code that makes or frees the object, so it has to gain more. */
    static const double LEAST_SHARE = 0.05;
    parts all = {0};
    HPA_EACH (line, lines)
        if (line->is_native && line->sums[HPA_PEAK_BLOCKS] >= FEWEST_OBJECTS)
            HPA_PUSH(finder->pool, all, (part){.line = line});
    HPA_SORT(all, by_counts);
    object best = {0};
    for (size_t start = 0, end = 0; start < all.count; start = end) {
        while (end < all.count && !by_counts(&all.items[start], &all.items[end]))
            end++;
        /* Finding the callers takes a look at every stack, so it is done only where it may pay. */
        uint64_t most = (end - start - 1) * all.items[start].line->sums[HPA_TOTAL_BLOCKS];
        if (hpa_gain_in(finder, HPA_TOTAL_BLOCKS, most).share < LEAST_SHARE)
            continue;
        for (size_t i = start; i < end; i++)
            all.items[i] = part_of(finder->selection, all.items[i].line);
        object own = best_object((parts){all.items + start, end - start, 0});
        best = allocations_saved(&own) > allocations_saved(&best) ? own : best;
    }
    hpa_gain gain = hpa_gain_in(finder, HPA_TOTAL_BLOCKS, allocations_saved(&best));
    if (best.plain_blocks && hpa_is_worthwhile(gain) && gain.share >= LEAST_SHARE)
        add_split_object(finder, &best, gain);
}

void hpa_find_split_objects(hpa_finder *finder, hpa_row_groups lines)
{
    find_separate_control_blocks(finder, lines);
    find_equal_counts(finder, lines);
}
