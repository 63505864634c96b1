#include "analysis/changes.h"

#include <math.h>

/* ---- The same line in two builds ---- */

typedef struct {
    const char *file;
    uint32_t number;
    uint64_t key; /* within its own side */
    double value;
} source_line;
typedef HPA_VEC(source_line) source_lines;

static int by_position(const void *left, const void *right)
{
    const source_line *a = left, *b = right;
    int files = strcmp(a->file, b->file);
    return files ? files : HPA_ORDER(a->number, b->number);
}

/* A function's allocating lines on one side, in the order of the source. */
static source_lines lines_of(hpa_pool *pool, const hpa_cause_rows *evidence, uint32_t side,
                             bool has_moved)
{
    const hpa_selection *selection = evidence->selections[side];
    source_lines lines = {0};
    hpa_map ids = {0};
    HPA_EACH (row, evidence->rows) {
        if (row->side != side)
            continue;
        uint32_t id = hpa_map_put(pool, &ids, row->line, (uint32_t)lines.count);
        if (id == lines.count) {
            const hpa_frame *frame = hpa_site_frame(selection, &selection->rows.items[row->row]);
            const char *file = hpa_base_name(frame->file ? frame->file : frame->module);
            HPA_PUSH(pool, lines,
                     (source_line){file && !has_moved ? file : "", frame->line, row->line, 0});
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a known id has its line. */
        lines.items[id].value += fabs(row->weight);
    }
    HPA_SORT(lines, by_position);
    return lines;
}

/* Whether the edit left the function's lines as far apart as they were. */
static bool moved_together(const source_lines *old, const source_lines *newer)
{
    if (old->count != newer->count)
        return false;
    for (size_t i = 1; i < old->count; i++)
        if (old->items[i].number - old->items[0].number
            != newer->items[i].number - newer->items[0].number)
            return false;
    return true;
}

/* The change that has to be believed if the two are one line. A little is added if it moved, so
 * that a line which kept its number wins a tie. */
static double pairing_cost(const source_line *old, const source_line *newer)
{
    enum { MOVE_PERCENT = 5 };
    if (strcmp(old->file, newer->file) != 0)
        return INFINITY;
    return fabs(newer->value - old->value)
           + (old->number != newer->number) * fmin(old->value, newer->value) * MOVE_PERCENT / 100;
}

/*
 * An edit shifts lines but keeps their order. So the two lists are aligned as two texts are, at the
 * least total change, where a line without a partner counts as new or gone. Returns each new line's
 * partner plus one, or 0.
 */
static size_t *align_lines(hpa_pool *pool, const source_lines *old, const source_lines *newer)
{
    enum { MOST_PAIRS = 1 << 20 };
    size_t *partners = HPA_NEW(pool, size_t, newer->count), width = newer->count + 1;
    if (moved_together(old, newer) || old->count * newer->count > MOST_PAIRS) {
        for (size_t i = 0; i < HPA_MIN(old->count, newer->count); i++)
            partners[i] = i + 1;
        return partners;
    }
    /* savings[i][j]: the most that pairs among the first i old and j new lines take off the cost
     * of having no pair at all. */
    double *savings = HPA_NEW(pool, double, (old->count + 1) * width);
    for (size_t i = 1; i <= old->count; i++) {
        for (size_t j = 1; j < width; j++) {
            const source_line *a = &old->items[i - 1], *b = &newer->items[j - 1];
            double *cell = &savings[i * width + j];
            *cell = fmax(fmax(*(cell - width), *(cell - 1)),
                         *(cell - width - 1) + a->value + b->value - pairing_cost(a, b));
        }
    }
    for (size_t i = old->count, j = newer->count; i && j;) {
        const double *cell = &savings[i * width + j];
        if (*cell == *(cell - width))
            i--;
        else if (*cell == *(cell - 1))
            j--;
        else
            partners[--j] = i--;
    }
    return partners;
}

/* Gives the rows of both sides the same `line` where they allocate on the same line. */
static void unify_lines(hpa_pool *pool, hpa_cause_rows *evidence, bool has_moved)
{
    source_lines old = lines_of(pool, evidence, HPA_OLD, has_moved),
                 newer = lines_of(pool, evidence, HPA_NEWER, has_moved);
    const size_t *partners = align_lines(pool, &old, &newer);
    hpa_map ids[HPA_SIDES] = {0};
    for (size_t i = 0; i < old.count; i++)
        hpa_map_put(pool, &ids[HPA_OLD], old.items[i].key, (uint32_t)i);
    for (size_t j = 0; j < newer.count; j++)
        hpa_map_put(pool, &ids[HPA_NEWER], newer.items[j].key,
                    (uint32_t)(partners[j] ? partners[j] - 1 : old.count + j));
    HPA_EACH (row, evidence->rows)
        row->line = hpa_map_get(&ids[row->side], row->line);
}

/* ---- Causes ---- */

/* Rows count for the direction in which their function changed. */
static double direction(const hpa_changed_function *function, int side)
{
    if (!hpa_distance(function->self))
        return side == HPA_NEWER;
    return function->self[side] > function->self[!side] ? 1 : -1;
}

const hpa_site_cause **hpa_describe_changes(const hpa_diff *diff, const hpa_ids *functions)
{
    hpa_pool *pool = diff->measures[HPA_NEWER]->pool, *scratch = hpa_pool_new(pool);
    hpa_contributions *rows = HPA_NEW(scratch, hpa_contributions, functions->count);
    uint32_t *index_plus_one = HPA_NEW(scratch, uint32_t, diff->functions.count);
    for (uint32_t i = 0; i < functions->count; i++)
        index_plus_one[functions->items[i]] = i + 1;
    hpa_cause_rows evidence = {0};
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_measure *measure = diff->measures[side];
        const hpa_selection *selection = evidence.selections[side] = measure->selection;
        const uint32_t *ids = evidence.function_ids[side] = diff->function_of_symbol[side];
        /* Rows that hold nothing still show where the function's lines are. */
        for (size_t i = 0; i < selection->rows.count; i++) {
            uint32_t id = ids[hpa_symbol_at(selection, &selection->rows.items[i], 0)];
            if (!index_plus_one[id])
                continue;
            hpa_contribution row = hpa_contribution_of(selection, i, measure->values[i]);
            row.weight *= measure->scale * direction(&diff->functions.items[id], side);
            row.side = (uint32_t)side;
            HPA_PUSH(scratch, rows[index_plus_one[id] - 1], row);
        }
    }
    const hpa_site_cause **causes = HPA_NEW(pool, const hpa_site_cause *, functions->count);
    for (size_t i = 0; i < functions->count; i++) {
        evidence.rows = rows[i];
        const hpa_changed_function *function = &diff->functions.items[functions->items[i]];
        unify_lines(scratch, &evidence, function->relation == HPA_MOVED);
        causes[i] = hpa_cause_of(pool, &evidence);
    }
    hpa_pool_free(scratch);
    return causes;
}

uint32_t hpa_main_change(const hpa_diff *diff)
{
    bool grew = diff->totals[HPA_NEWER] > diff->totals[HPA_OLD];
    HPA_EACH (id, diff->order) {
        const hpa_changed_function *function = &diff->functions.items[*id];
        if (function->kind >= HPA_GREW
            && (function->self[HPA_NEWER] > function->self[HPA_OLD]) == grew)
            return *id;
    }
    return HPA_NONE;
}
