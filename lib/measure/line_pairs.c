#include "measure/line_pairs.h"

/* A function with more pairs of lines than this has them paired by their numbers alone. */
enum { MOST_PAIRS = 4 << 20 };

/* A score for two lines being the same statement, whatever their numbers. 0 means that they are
 * not. */
static uint32_t likeness(const hpa_line_entry *old, const hpa_line_entry *newer)
{
    enum { SAME_FILE = 1, SAME_CALLEE = 8, BOTH_ALLOCATE = 2, SAME_FIGURE = 4 };
    if (!hpa_same(hpa_base_name(old->file), hpa_base_name(newer->file)))
        return 0;
    int score = SAME_FILE + (hpa_same(old->callee, newer->callee) ? SAME_CALLEE : 0)
                + (old->self.value && newer->self.value ? BOTH_ALLOCATE : 0)
                + (old->total.value && old->total.value == newer->total.value ? SAME_FIGURE : 0);
    return (uint32_t)score;
}

static int64_t shift_of(const hpa_line_entry *old, const hpa_line_entry *newer)
{
    return (int64_t)newer->line - old->line;
}

/* How far the function as a whole has moved: the shift that its like lines most agree on. */
static int64_t usual_shift(hpa_pool *pool, const hpa_function_lines *old,
                           const hpa_function_lines *newer)
{
    hpa_map ids = {0};
    hpa_numbers votes = {0};
    int64_t best = 0;
    uint64_t most = 0;
    HPA_EACH (a, *old) {
        HPA_EACH (b, *newer) {
            int64_t shift = shift_of(a, b);
            uint32_t id = hpa_map_put(pool, &ids, (uint64_t)shift, (uint32_t)votes.count);
            if (id == votes.count)
                HPA_PUSH(pool, votes, 0);
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a known id has its vote. */
            votes.items[id] += likeness(a, b) / 2;
            if (votes.items[id] > most
                || (votes.items[id] == most && imaxabs(shift) < imaxabs(best))) {
                most = votes.items[id];
                best = shift;
            }
        }
    }
    return best;
}

/* A line with several calls may change which is largest. So two unlike lines can be one too, if
 * they are in the same place and no line was added or removed. */
static uint32_t pair_score(const hpa_line_entry *old, const hpa_line_entry *newer, int64_t shift,
                           bool has_same_count)
{
    enum { USUAL_SHIFT = 3 };
    uint32_t score = likeness(old, newer);
    bool is_in_place = shift_of(old, newer) == shift;
    if (score > 1 || (score && is_in_place && has_same_count))
        return score + (is_in_place ? USUAL_SHIFT : 0);
    return 0;
}

/* The order-keeping pairing with the highest score, as for a longest common subsequence. */
static void align(hpa_pool *pool, const hpa_function_lines *old, const hpa_function_lines *newer,
                  uint32_t *pairs)
{
    int64_t shift = usual_shift(pool, old, newer);
    size_t width = newer->count + 1;
    uint32_t *best = HPA_NEW(pool, uint32_t, (old->count + 1) * width);
    for (size_t i = 1; i <= old->count; i++) {
        for (size_t k = 1; k <= newer->count; k++) {
            uint32_t *cell = &best[i * width + k];
            uint32_t paired = *(cell - width - 1)
                              + pair_score(&old->items[i - 1], &newer->items[k - 1], shift,
                                           old->count == newer->count);
            *cell = HPA_MAX(paired, HPA_MAX(*(cell - width), cell[-1]));
        }
    }
    for (size_t i = old->count, k = newer->count; i && k;) {
        const uint32_t *cell = &best[i * width + k];
        if (*cell == *(cell - width))
            i--;
        else if (*cell == cell[-1])
            k--;
        else
            pairs[--k] = (uint32_t)--i;
    }
}

uint32_t *hpa_pair_lines(hpa_pool *pool, const hpa_function_lines *old,
                         const hpa_function_lines *newer)
{
    uint32_t *pairs = HPA_NEW(pool, uint32_t, newer->count);
    memset(pairs, 0xff, newer->count * sizeof *pairs);
    if (!old->count || !newer->count)
        return pairs;
    hpa_pool *scratch = hpa_pool_new(pool);
    if (old->count * newer->count <= MOST_PAIRS) {
        align(scratch, old, newer, pairs);
    } else {
        hpa_map by_number = {0};
        for (uint32_t i = 0; i < old->count; i++)
            hpa_map_put(scratch, &by_number, old->items[i].line, i);
        for (size_t k = 0; k < newer->count; k++)
            pairs[k] = hpa_map_remove(&by_number, newer->items[k].line);
    }
    hpa_pool_free(scratch);
    return pairs;
}
