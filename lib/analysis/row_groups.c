#include "analysis/row_groups.h"

#include "analysis/cause.h"
#include "model/managed.h"

bool *hpa_rows_where(const hpa_finder *finder, hpa_row_test *test)
{
    const hpa_selection *selection = finder->selection;
    bool *rows = HPA_NEW(finder->pool, bool, selection->rows.count);
    HPA_EACH (row, selection->rows)
        rows[row - selection->rows.items] = row->record != HPA_NONE && test(selection, row);
    return rows;
}

bool hpa_is_named_code(const hpa_selection *selection, hpa_symbol_id site)
{
    const hpa_symbol *symbol = &selection->symbols.items[site];
    return symbol->kind == HPA_SYMBOL_CODE && !symbol->is_unnamed;
}

/* ---- What the folded frames say about a block ---- */

typedef struct {
    const char *container_name;
    hpa_container_kind container;
    bool is_resizer, is_known;
} frame_role;

static hpa_container_kind kind_of(const char *name)
{
    static const char *const NAMES[] = {[HPA_LINKED_LIST] = "std::list",
                                        [HPA_SEARCH_TREE] = "std::map*|std::set",
                                        [HPA_HASH_TABLE] = "std::unordered_*",
                                        [HPA_SHARED_COUNT] = "std::shared_ptr",
                                        [HPA_MADE_SHARED] = "std::make_shared"};
    for (hpa_container_kind kind = HPA_LINKED_LIST; kind < HPA_COUNT(NAMES); kind++)
        if (hpa_matches_any(NAMES[kind], name))
            return kind;
    /* A block from make_unique is as plain as one from new. */
    return hpa_same(name, "std::make_unique") ? HPA_NO_CONTAINER : HPA_OTHER_CONTAINER;
}

static frame_role role_of_frame(const hpa_selection *selection, frame_role *known,
                                hpa_frame_id frame)
{
    if (known[frame].is_known)
        return known[frame];
    hpa_library_role role = hpa_role_in_library(selection->traits, frame);
    hpa_container_kind kind = role.is_container ? kind_of(role.name) : HPA_NO_CONTAINER;
    known[frame] = (frame_role){kind ? role.name : NULL, kind,
                                hpa_is_regrower(selection->traits, frame), true};
    return known[frame];
}

/* The innermost container owns the block: a string in a map is a string. A frame further out may
 * still name it better, as std::map does for its tree and make_shared for its control block. */
static frame_role role_of_row(const hpa_selection *selection, frame_role *known, const hpa_row *row)
{
    const hpa_record *stack = &selection->profile->records.items[row->record];
    frame_role result = {0};
    bool is_settled = false;
    for (uint32_t level = 0; level < row->folded && !is_settled; level++) {
        frame_role role = role_of_frame(selection, known, stack->frames[level]);
        bool refines =
            role.container == result.container
            || (result.container == HPA_SHARED_COUNT && role.container == HPA_MADE_SHARED);
        is_settled = role.container && result.container && !refines;
        result.is_resizer = result.is_resizer || (role.is_resizer && !is_settled);
        if (!role.container || is_settled
            || (result.container == HPA_OTHER_CONTAINER && result.container_name))
            continue;
        result.container = role.container;
        result.container_name = role.container_name;
    }
    return result;
}

/* ---- Grouping ---- */

static void add_row(const hpa_finder *finder, hpa_row_group *group, const hpa_row *row)
{
    HPA_PUSH(finder->pool, group->rows, (uint32_t)(row - finder->selection->rows.items));
    HPA_EACH_COLUMN (metric, finder->profile)
        if (metric < HPA_STORED_METRICS)
            group->sums[metric] += hpa_row_value(finder->selection, row, metric);
}

static hpa_row_groups group_rows(const hpa_finder *finder, const bool *is_marked, bool by_line)
{
    const hpa_selection *selection = finder->selection;
    hpa_pool *scratch = hpa_pool_new(finder->pool);
    frame_role *known = HPA_NEW(scratch, frame_role, finder->profile->frames.count);
    hpa_map indexes = {0};
    hpa_row_groups groups = {0};
    HPA_EACH (row, selection->rows) {
        hpa_symbol_id site = hpa_symbol_at(selection, row, 0);
        if (row->record == HPA_NONE || (is_marked && !is_marked[row - selection->rows.items])
            || (by_line && !hpa_is_named_code(selection, site)))
            continue;
        const hpa_frame *frame = &selection->frames.items[row->frames[0]];
        frame_role role = role_of_row(selection, known, row);
        uint32_t place = frame->line << 4 | role.container << 1 | role.is_resizer;
        uint64_t key = (uint64_t)site << 32 | (by_line ? place : 0);
        uint32_t index = hpa_map_get(&indexes, key);
        if (index >= groups.count) {
            index = (uint32_t)groups.count;
            hpa_map_put(scratch, &indexes, key, index);
            HPA_PUSH(finder->pool, groups,
                     (hpa_row_group){.site = site,
                                     .container = role.container,
                                     .container_name = role.container_name,
                                     .is_resized = role.is_resizer,
                                     .is_native = !hpa_is_managed(frame)});
        }
        add_row(finder, &groups.items[index], row);
    }
    hpa_pool_free(scratch);
    return groups;
}

hpa_row_groups hpa_group_by_site(const hpa_finder *finder, const bool *is_marked)
{
    return group_rows(finder, is_marked, false);
}

hpa_row_groups hpa_group_by_line(const hpa_finder *finder, const bool *is_marked)
{
    return group_rows(finder, is_marked, true);
}

/* ---- A finding about a group ---- */

const char *hpa_group_text(const hpa_finder *finder, const hpa_row_group *group, hpa_metric metric)
{
    const hpa_selection *selection = finder->selection;
    hpa_cause_rows evidence = {.selections = {selection}};
    HPA_EACH (row, group->rows)
        HPA_PUSH(
            finder->pool, evidence.rows,
            hpa_contribution_of(selection, *row,
                                hpa_row_value(selection, &selection->rows.items[*row], metric)));
    return hpa_site_text(finder, group->site, hpa_cause_of(finder->pool, &evidence));
}

const char *hpa_group_place(const hpa_finder *finder, const hpa_row_group *line)
{
    const hpa_selection *selection = finder->selection;
    const hpa_frame *frame = hpa_site_frame(selection, &selection->rows.items[*line->rows.items]);
    return frame->line ? hpa_frame_place(finder->pool, frame)
                       : hpa_plain_name(selection, line->site);
}

bool *hpa_mark_rows(const hpa_finder *finder, const hpa_row_group *group, bool *rows)
{
    rows = rows ? rows : HPA_NEW(finder->pool, bool, finder->selection->rows.count);
    HPA_EACH (row, group->rows)
        rows[*row] = true;
    return rows;
}

hpa_finding hpa_finding_about(const hpa_finder *finder, const char *code, hpa_symbol_id site,
                              hpa_gain gain, hpa_metric metric, const char *title, const bool *rows)
{
    return hpa_focused_on(finder, site,
                          (hpa_finding){.code = code,
                                        .command = "summary",
                                        .symbol = site,
                                        .gain = gain,
                                        .evidence = {.kind = HPA_SHOWN_IN_TREE,
                                                     .subject = site,
                                                     .metric = hpa_metric_table[metric].name,
                                                     .title = title,
                                                     .rows = rows}});
}
