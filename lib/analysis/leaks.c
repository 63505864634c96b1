#include "analysis/leaks.h"

#include "analysis/cause.h"
#include "measure/entry_parts.h"
#include "measure/leak_kind.h"
#include "measure/usage.h"
#include "model/sampling.h"

/* The stacks that share their first `depth` functions. */
typedef struct {
    const hpa_row *row; /* any one of them */
    uint32_t depth;
    hpa_usage usage;
    uint64_t bytes_by_kind[HPA_LEAKS_OTHERWISE + 1];
    double variance;        /* from sampling, of the figure that leaks are ranked by */
    hpa_contributions rows; /* those that leak */
} leak_group;
typedef HPA_VEC(leak_group) leak_groups;

static leak_groups group_rows(hpa_pool *pool, const hpa_selection *selection, uint32_t depth,
                              bool by_counts)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_interner stacks = {0};
    hpa_ids symbols = {0};
    leak_groups groups = {0};
    /* Groups come from the rows that leak; then every other row adds what it allocated. */
    for (int leaks = 1; leaks >= 0; leaks--) {
        HPA_EACH (row, selection->rows) {
            hpa_usage usage = hpa_row_usage(selection, row);
            if ((usage.end_bytes || usage.end_blocks) != leaks)
                continue;
            symbols.count = 0;
            for (uint32_t level = 0; level < row->depth && (!depth || level < depth); level++)
                HPA_PUSH(scratch, symbols, hpa_symbol_at(selection, row, level));
            hpa_text key = HPA_BYTES_OF(symbols.items, symbols.count);
            uint32_t id =
                leaks ? hpa_intern(scratch, &stacks, key) : hpa_interner_find(&stacks, key);
            if (id == HPA_NONE)
                continue;
            if (id >= groups.count)
                HPA_PUSH(pool, groups, (leak_group){.row = row, .depth = (uint32_t)symbols.count});
            hpa_add_usage(pool, &groups.items[id].usage, usage);
            groups.items[id].bytes_by_kind[hpa_leak_kind_of(selection, row)] += usage.end_bytes;
            groups.items[id].variance += hpa_sampling_variance(
                selection->profile, row->record, by_counts ? HPA_END_BLOCKS : HPA_END_BYTES,
                by_counts ? usage.end_blocks : usage.end_bytes);
            if (leaks)
                HPA_PUSH(pool, groups.items[id].rows,
                         hpa_contribution_of(selection, (size_t)(row - selection->rows.items),
                                             by_counts ? usage.end_blocks : usage.end_bytes));
        }
    }
    hpa_pool_free(scratch);
    return groups;
}

/* Uses up the group's `rows`. */
static hpa_leak_entry describe(const hpa_functions *functions, const leak_group *group)
{
    hpa_pool *pool = functions->pool;
    hpa_cause_rows evidence = {.selections = {functions->selection}, .rows = group->rows};
    hpa_cause_rows to_fix = {.selections = {functions->selection}};
    HPA_EACH (row, group->rows)
        HPA_PUSH(pool, to_fix.rows, *row);
    hpa_charge_direct_leaks(&to_fix);
    const hpa_function **frames = HPA_NEW(pool, const hpa_function *, group->depth);
    const hpa_place **places = HPA_NEW(pool, const hpa_place *, group->depth);
    hpa_place *place = HPA_NEW(pool, hpa_place, group->depth);
    for (uint32_t level = 0; level < group->depth; level++) {
        const hpa_frame *frame = hpa_leading_frame(pool, &to_fix, level);
        place[level] = (hpa_place){frame->file, frame->module, frame->line};
        places[level] = &place[level];
        frames[level] =
            hpa_function_of(functions, hpa_symbol_at(functions->selection, group->row, level));
    }
    hpa_release(to_fix.rows.items);
    return (hpa_leak_entry){.depth = group->depth,
                            .frames = frames,
                            .places = places,
                            .cause = hpa_cause_of(pool, &evidence),
                            .volume = hpa_volume_of(group->usage),
                            .margin = hpa_margin(group->variance),
                            .direct_bytes = group->bytes_by_kind[HPA_LEAKS_DIRECTLY],
                            .indirect_bytes = group->bytes_by_kind[HPA_LEAKS_INDIRECTLY]};
}

/* The groups with a direct leak come first, since fixing them also frees what they hold. */
static hpa_ranking rank_groups(hpa_pool *pool, const leak_groups *groups, hpa_metric order)
{
    hpa_ranking direct = {0}, others = {0};
    HPA_EACH (group, *groups) {
        hpa_ranking *ranking = group->bytes_by_kind[HPA_LEAKS_DIRECTLY] ? &direct : &others;
        HPA_PUSH(
            pool, *ranking,
            (hpa_ranked){hpa_usage_value(group->usage, order), (uint32_t)(group - groups->items)});
    }
    HPA_SORT(direct, hpa_by_rank);
    HPA_SORT(others, hpa_by_rank);
    HPA_EACH (other, others)
        HPA_PUSH(pool, direct, *other);
    return direct;
}

static hpa_usage suppressed_usage(hpa_pool *pool, const hpa_selection *selection)
{
    hpa_usage usage = {.end_bytes = selection->suppressed_bytes,
                       .end_blocks = selection->suppressed_blocks};
    const uint64_t *facts = selection->profile->facts;
    /* What the profiler suppressed has no stacks, so no filter can select it. */
    if (!selection->is_filtered)
        hpa_add_usage(pool, &usage,
                      (hpa_usage){.end_bytes = facts[HPA_FACT_SUPPRESSED_BYTES],
                                  .end_blocks = facts[HPA_FACT_SUPPRESSED_BLOCKS]});
    return usage;
}

hpa_leaks hpa_leaks_of(hpa_pool *pool, const hpa_selection *selection, uint32_t depth,
                       hpa_metric order, hpa_cutoff cutoff)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    leak_groups groups = group_rows(scratch, selection, depth, order == HPA_END_BLOCKS);
    hpa_ranking ranking = rank_groups(scratch, &groups, order);

    hpa_usage suppressed = suppressed_usage(pool, selection), rest = {0};
    hpa_leaks leaks = {.total = selection->totals[order]};
    hpa_functions functions = hpa_functions_of(pool, selection);
    double rest_variance = 0;
    uint64_t rest_direct = 0, rest_indirect = 0;
    HPA_EACH (ranked, ranking) {
        const leak_group *group = &groups.items[ranked->id];
        if (hpa_makes_the_cut(cutoff, leaks.entries.count, ranked->value, leaks.total)
            || hpa_is_lone_remainder(cutoff, leaks.entries.count, ranking.count)) {
            HPA_PUSH(pool, leaks.entries, describe(&functions, group));
            continue;
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each ranked id is a group's. */
        hpa_add_usage(pool, &rest, group->usage);
        rest_variance += group->variance;
        rest_direct += group->bytes_by_kind[HPA_LEAKS_DIRECTLY];
        rest_indirect += group->bytes_by_kind[HPA_LEAKS_INDIRECTLY];
    }
    if (leaks.entries.count < groups.count)
        HPA_PUSH(pool, leaks.entries,
                 (hpa_leak_entry){.kind = "remainder",
                                  .count = groups.count - leaks.entries.count,
                                  .volume = hpa_volume_of(rest),
                                  .margin = hpa_margin(rest_variance),
                                  .direct_bytes = rest_direct,
                                  .indirect_bytes = rest_indirect});
    if (suppressed.end_bytes || suppressed.end_blocks)
        HPA_PUSH(pool, leaks.entries,
                 (hpa_leak_entry){.kind = "suppressed",
                                  .volume = hpa_volume_of(suppressed),
                                  .margin = hpa_margin(
                                      hpa_sampling_variance(selection->profile, HPA_NONE, order,
                                                            hpa_usage_value(suppressed, order)))});
    hpa_pool_free(scratch);
    return leaks;
}
