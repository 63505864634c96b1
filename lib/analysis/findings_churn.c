#include "analysis/findings_churn.h"

#include "model/sizes.h"
#include "model/units.h"

#include <math.h>

/* ---- Blocks that are resized again and again ---- */

/*
 * A profile has the sizes that a line allocated, but not which block replaced which. Blocks that
 * grow leave a ladder: 100 vectors that each reach 4 elements allocate 100 blocks of 1, 100 of 2
 * and 100 of 4. The count never rises with the size, and it falls where some blocks stop growing.
 */
static const struct {
    double least_factor;       /* containers grow by a factor of 1.5 to 2 */
    double most_factor;        /* which rounding and headers blur */
    size_t fewest_plain_steps; /* by such a factor, where no realloc or container is to be seen */
    size_t fewest_small_steps; /* by less than such a factor */
    uint64_t stray_factor;   /* a size is not on the ladder if a larger one is this much commoner */
    double cost_of_doubling; /* it allocates between two and four times the final size in all */
    double least_block_share; /* of all allocations, for reserving, which needs the final size */
} LADDER = {
    .least_factor = 1.3,
    .most_factor = 2.1,
    .fewest_plain_steps = 5,
    .fewest_small_steps = 16,
    .stray_factor = 10,
    .cost_of_doubling = 3,
    .least_block_share = 0.05,
};

typedef struct {
    uint64_t blocks, bytes; /* of all rungs */
    uint64_t chains;        /* how many blocks start to grow */
    uint64_t final_bytes;   /* their last sizes, summed */
    double doubling_blocks; /* how many allocations they would need if each step doubled */
    uint64_t smallest, largest;
    size_t steps, large_steps, even_steps;
    bool has_rising_count;
} ladder;

/* The line's sizes, smallest first and without strays. Empty if some are only ranges. */
static hpa_size_rows rungs_of(hpa_pool *pool, const hpa_selection *selection,
                              const hpa_row_group *line)
{
    hpa_size_rows sizes = {0};
    HPA_EACH (row, line->rows) {
        hpa_size_rows own =
            hpa_record_sizes(selection->profile, selection->rows.items[*row].record);
        HPA_EACH (size, own) {
            if (size->min != size->max)
                return (hpa_size_rows){0};
            if (size->min)
                HPA_PUSH(pool, sizes, (hpa_size_row){size->min, size->max, size->usage, 0});
        }
    }
    hpa_combine_sizes(pool, &sizes);
    size_t first = sizes.count;
    uint64_t commonest = 0;
    for (size_t i = sizes.count; i--;) {
        commonest = HPA_MAX(commonest, sizes.items[i].usage.total_blocks);
        if (sizes.items[i].usage.total_blocks > commonest / LADDER.stray_factor)
            sizes.items[--first] = sizes.items[i];
    }
    return first < sizes.count ? (hpa_size_rows){sizes.items + first, sizes.count - first, 0}
                               : (hpa_size_rows){0};
}

static ladder ladder_of(hpa_size_rows rungs)
{
    ladder self = {
        .smallest = rungs.items->min, .largest = HPA_LAST(rungs).min, .steps = rungs.count - 1};
    for (size_t i = 0; i < rungs.count; i++) {
        const hpa_size_row *rung = &rungs.items[i];
        uint64_t count = rung->usage.total_blocks,
                 next = i < self.steps ? rung[1].usage.total_blocks : 0;
        /* A block that was never freed was not replaced either. */
        uint64_t stopping = count - HPA_MIN(count - HPA_MIN(rung->usage.end_blocks, count), next);
        self.has_rising_count = self.has_rising_count || next > count;
        self.blocks += count;
        self.bytes += rung->usage.total_bytes;
        self.chains += stopping;
        self.final_bytes += stopping * rung->min;
        self.doubling_blocks +=
            (double)stopping * (1 + ceil(log2(hpa_ratio(rung->min, self.smallest))));
        double factor = i ? hpa_ratio(rung->min, rung[-1].min) : 0;
        self.large_steps += factor >= LADDER.least_factor && factor <= LADDER.most_factor;
        self.even_steps += i > 1 && rung->min - rung[-1].min == rung[-1].min - rung[-2].min;
    }
    return self;
}

typedef struct {
    const hpa_row_group *line;
    ladder sizes;
    hpa_gain gain;
    bool needs_doubling; /* it grows in small steps; otherwise the advice is to reserve */
} regrowth;

static hpa_gain gain_of_doubling(const hpa_finder *finder, const ladder *sizes)
{
    double bytes = (double)sizes->bytes - LADDER.cost_of_doubling * (double)sizes->final_bytes,
           blocks = (double)sizes->blocks - sizes->doubling_blocks;
    /* Unless most of the bytes go, the steps were not small, and the ladder may be chance. */
    if (bytes < (double)sizes->bytes / 2)
        return (hpa_gain){0};
    return hpa_better_gain(
        hpa_gain_in(finder, HPA_TOTAL_BYTES, (uint64_t)fmin(bytes, 0x1p63)),
        hpa_gain_in(finder, HPA_TOTAL_BLOCKS, (uint64_t)fmin(fmax(blocks, 0), 0x1p63)));
}

/* Growth by a factor copies few bytes, so only the allocations are worth saving. */
static hpa_gain gain_of_reserving(const hpa_finder *finder, const ladder *sizes)
{
    hpa_gain gain = hpa_gain_in(finder, HPA_TOTAL_BLOCKS, sizes->blocks - sizes->chains);
    return hpa_is_worthwhile(gain) && gain.share >= LADDER.least_block_share ? gain : (hpa_gain){0};
}

/* Its gain is empty unless the line resizes its blocks. */
static regrowth regrowth_at(const hpa_finder *finder, const hpa_row_group *line)
{
    hpa_pool *scratch = hpa_pool_new(finder->pool);
    hpa_size_rows rungs = rungs_of(scratch, finder->selection, line);
    regrowth self = {.line = line, .sizes = rungs.count ? ladder_of(rungs) : (ladder){0}};
    hpa_pool_free(scratch);
    const ladder *sizes = &self.sizes;
    /* If more blocks are live at once than could have grown, they are separate objects. */
    if (!sizes->steps || line->sums[HPA_PEAK_BLOCKS] > sizes->chains + sizes->chains / 10 + 1)
        return self;
    bool is_geometric = !sizes->has_rising_count
                        && sizes->large_steps >= sizes->steps - sizes->steps / 5
                        && (line->is_resized || sizes->steps >= LADDER.fewest_plain_steps);
    bool is_even = !sizes->has_rising_count && sizes->even_steps + 2 >= sizes->steps;
    /* A library's container doubles already, so its many sizes are those of many containers. */
    self.needs_doubling = !is_geometric && !line->container
                          && sizes->steps >= LADDER.fewest_small_steps
                          && (is_even || line->is_resized);
    if (is_geometric)
        self.gain = gain_of_reserving(finder, sizes);
    else if (self.needs_doubling)
        self.gain = gain_of_doubling(finder, sizes);
    return self;
}

/* Many callers may append to one buffer through a wrapper that enlarges it. Each of them then has
 * only some rungs of the ladder. But a wrapper may also be the program's allocator for everything,
 * so it must show more than a line. */
static const struct {
    double least_lead;  /* its gain is this many times that of the best single line */
    double least_churn; /* it allocates this many times the peak of the whole heap */
    double least_even;  /* the share of its steps that are as large as the one before */
} SHARED = {
    .least_lead = 1.5,
    .least_churn = 10,
    .least_even = 0.25,
};

static regrowth best_regrowth_in_wrapper(const hpa_finder *finder)
{
    regrowth best = {0};
    double least_bytes = SHARED.least_churn * (double)finder->profile->totals[HPA_PEAK_BYTES];
    if ((double)finder->selection->totals[HPA_TOTAL_BYTES] < least_bytes)
        return best;
    hpa_row_groups wrappers = hpa_group_by_wrapper(finder);
    HPA_EACH (wrapper, wrappers) {
        if ((double)wrapper->sums[HPA_TOTAL_BYTES] < least_bytes)
            continue;
        /* Most profilers leave realloc out of their stacks. The even steps stand in for it. */
        wrapper->is_resized = true;
        regrowth own = regrowth_at(finder, wrapper);
        if (own.needs_doubling && own.gain.share > best.gain.share
            && hpa_ratio(own.sizes.even_steps, own.sizes.steps) >= SHARED.least_even)
            best = own;
    }
    return best;
}

/* "buffer_grow (buffer.c:82)". */
static const char *wrapper_text(const hpa_finder *finder, const hpa_row_group *wrapper)
{
    const hpa_selection *selection = finder->selection;
    const hpa_frame *frame =
        hpa_innermost_wrapper(selection, &selection->rows.items[*wrapper->rows.items]);
    const char *name = hpa_frame_names(selection->traits, frame).bare;
    return frame->line
               ? hpa_format(finder->pool, "%s (%s)", name, hpa_frame_place(finder->pool, frame))
               : name;
}

/* Returns the rows of the finding, or NULL. */
static const hpa_row_group *find_regrowth(hpa_finder *finder, hpa_row_groups lines)
{
    regrowth best = {0};
    HPA_EACH (line, lines) {
        hpa_gain most =
            hpa_better_gain(hpa_gain_in(finder, HPA_TOTAL_BYTES, line->sums[HPA_TOTAL_BYTES]),
                            hpa_gain_in(finder, HPA_TOTAL_BLOCKS, line->sums[HPA_TOTAL_BLOCKS]));
        if (most.share <= best.gain.share)
            continue;
        regrowth own = regrowth_at(finder, line);
        best = own.gain.share > best.gain.share ? own : best;
    }
    regrowth shared = best_regrowth_in_wrapper(finder);
    bool is_shared = shared.gain.share > SHARED.least_lead * best.gain.share;
    best = is_shared ? shared : best;
    if (!best.line)
        return NULL;
    hpa_pool *pool = finder->pool;
    const char *noun = best.line->container_name ? best.line->container_name : "block";
    hpa_finding finding =
        hpa_finding_about(finder, "repeated-reallocation", best.line->site, best.gain,
                          HPA_TOTAL_BYTES, "Reallocated", hpa_mark_rows(finder, best.line, NULL));
    finding.command = "bins";
    hpa_add_finding(finder, finding,
                    "%s allocates %s by growing %s %s %s from %s to at most %s. %s would save %s.",
                    is_shared ? wrapper_text(finder, best.line)
                              : hpa_group_text(finder, best.line, HPA_TOTAL_BYTES),
                    hpa_bytes_text(finder, best.line->sums[HPA_TOTAL_BYTES]),
                    best.sizes.chains > 1 ? "each" : "one", noun,
                    best.needs_doubling ? "in small steps" : "step by step",
                    hpa_size(pool, (double)best.sizes.smallest),
                    hpa_size(pool, (double)best.sizes.largest),
                    best.needs_doubling ? "Doubling its capacity whenever it is full"
                                        : "Reserving the final size",
                    hpa_gain_text(finder, best.gain));
    return best.line;
}

/* ---- Blocks that are freed at once ---- */

static const struct {
    double least_temporary; /* percent of a stack's blocks that are freed before the next one */
    double longest_life;  /* or else their mean life is short, and at most this share of the run */
    double most_live;     /* percent of them that are live at the peak, or at the end */
    double least_of_line; /* percent of a line's blocks that are in such stacks */
    double least_share;   /* of all allocations; fewer short ones cost a program next to nothing */
} BRIEF = {
    .least_temporary = 90,
    .longest_life = 0.001,
    .most_live = 1,
    .least_of_line = 90,
    .least_share = 0.1,
};

static bool is_short_lived(const hpa_selection *selection, const hpa_row *row)
{
    const hpa_profile *profile = selection->profile;
    uint64_t blocks = hpa_row_value(selection, row, HPA_TOTAL_BLOCKS),
             live = HPA_MAX(hpa_row_value(selection, row, HPA_PEAK_BLOCKS),
                            hpa_row_value(selection, row, HPA_END_BLOCKS));
    if (!blocks || (live > 1 && hpa_reaches(live, blocks, BRIEF.most_live)))
        return false;
    if (hpa_reaches(hpa_row_value(selection, row, HPA_TEMPORARY_BLOCKS), blocks,
                    BRIEF.least_temporary))
        return true;
    return hpa_has(profile, HPA_LIFETIME) && hpa_knows(profile, HPA_FACT_SHORT_LIFETIME)
           && hpa_ratio(hpa_row_value(selection, row, HPA_LIFETIME), blocks)
                  <= fmin((double)profile->facts[HPA_FACT_SHORT_LIFETIME],
                          BRIEF.longest_life * (double)profile->facts[HPA_FACT_END_TIME]);
}

/* A line that also makes lasting blocks is a general constructor, whose blocks cannot be reused. */
static bool *short_lived_rows(const hpa_finder *finder, hpa_row_groups lines,
                              const hpa_row_group *regrown)
{
    const hpa_selection *selection = finder->selection;
    bool *rows = hpa_rows_where(finder, is_short_lived);
    HPA_EACH (line, lines) {
        uint64_t brief = 0;
        HPA_EACH (row, line->rows)
            if (rows[*row])
                brief += hpa_row_value(selection, &selection->rows.items[*row], HPA_TOTAL_BLOCKS);
        if (!hpa_reaches(brief, line->sums[HPA_TOTAL_BLOCKS], BRIEF.least_of_line))
            HPA_EACH (row, line->rows)
                rows[*row] = false;
    }
    for (size_t i = 0; regrown && i < regrown->rows.count; i++)
        rows[regrown->rows.items[i]] = false;
    return rows;
}

static void find_short_lived(hpa_finder *finder, hpa_row_groups lines, const hpa_row_group *regrown)
{
    const bool *rows = short_lived_rows(finder, lines, regrown);
    hpa_row_groups sites = hpa_group_by_site(finder, rows);
    const hpa_row_group *best = NULL;
    HPA_EACH (site, sites)
        if (hpa_is_named_code(finder->selection, site->site) && site->is_native
            && (!best || site->sums[HPA_TOTAL_BLOCKS] > best->sums[HPA_TOTAL_BLOCKS]))
            best = site;
    if (!best)
        return;
    uint64_t blocks = best->sums[HPA_TOTAL_BLOCKS];
    hpa_gain gain = hpa_gain_in(finder, HPA_TOTAL_BLOCKS, blocks);
    if (!hpa_is_worthwhile(gain) || gain.share < BRIEF.least_share)
        return;
    hpa_add_finding(
        finder,
        hpa_finding_about(finder, "short-lived", best->site, gain, HPA_TOTAL_BLOCKS, "Short-lived",
                          rows),
        "%s allocates %s of about %s that are freed almost at once. Reusing them, or "
        "using the stack, would save %s.",
        hpa_group_text(finder, best, HPA_TOTAL_BLOCKS), hpa_counted(finder->pool, blocks, "block"),
        hpa_bytes_text(finder, best->sums[HPA_TOTAL_BYTES] / blocks), hpa_gain_text(finder, gain));
}

void hpa_find_churn(hpa_finder *finder, hpa_row_groups lines)
{
    bool has_sizes = hpa_knows(finder->profile, HPA_FACT_EXACT_SIZES);
    find_short_lived(finder, lines, has_sizes ? find_regrowth(finder, lines) : NULL);
}
