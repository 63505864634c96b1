#include "analysis/row_groups.h"

#include "analysis/cause.h"
#include "model/managed.h"
#include "model/prefetch.h"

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

static frame_role role_of_frame(const hpa_selection *selection, hpa_frame_id frame)
{
    hpa_library_role role = hpa_role_in_library(selection->traits, frame);
    hpa_container_kind kind = role.is_container ? kind_of(role.name) : HPA_NO_CONTAINER;
    return (frame_role){kind ? role.name : NULL, kind, hpa_is_regrower(selection->traits, frame),
                        true};
}

/* The innermost container owns the block: a string in a map is a string. A frame further out may
 * still name it better, as std::map does for its tree and make_shared for its control block. */
static frame_role role_of_row(const hpa_selection *selection, frame_role *known, const hpa_row *row)
{
    const hpa_record *stack = &selection->profile->records.items[row->record];
    frame_role result = {0};
    bool is_settled = false;
    for (uint32_t level = 0; level < row->folded && !is_settled; level++) {
        hpa_frame_id frame = stack->frames[level];
        if (!known[frame].is_known)
            known[frame] = role_of_frame(selection, frame);
        frame_role role = known[frame];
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

/* A row that belongs to a group. */
typedef struct {
    uint32_t row, group;
} member;

typedef struct {
    const hpa_finder *finder;
    hpa_pool *scratch;
    frame_role *known;
    hpa_row_groups groups;
    HPA_VEC(member) members;
} grouper;

static grouper start_groups(const hpa_finder *finder)
{
    grouper self = {.finder = finder, .scratch = hpa_pool_new(finder->pool)};
    self.known = HPA_NEW(self.scratch, frame_role, finder->profile->frames.count);
    return self;
}

static void add_group(grouper *self, const hpa_row *first)
{
    const hpa_selection *selection = self->finder->selection;
    frame_role role = role_of_row(selection, self->known, first);
    HPA_PUSH(
        self->finder->pool, self->groups,
        (hpa_row_group){.site = hpa_symbol_at(selection, first, 0),
                        .container = role.container,
                        .container_name = role.container_name,
                        .is_resized = role.is_resizer,
                        .is_native = !hpa_is_managed(&selection->frames.items[first->frames[0]])});
}

/* Groups are numbered in the order of their first rows. */
static void add_member(grouper *self, uint32_t row, uint32_t group)
{
    if (group == self->groups.count)
        add_group(self, &self->finder->selection->rows.items[row]);
    HPA_PUSH(self->scratch, self->members, (member){row, group});
}

static hpa_row_groups finish_groups(grouper *self)
{
    const hpa_finder *finder = self->finder;
    const uint64_t *columns[HPA_STORED_METRICS];
    memcpy(columns, finder->profile->columns, sizeof columns);
    HPA_EACH (each, self->members) {
        hpa_row_group *group = &self->groups.items[each->group];
        const hpa_row row = finder->selection->rows.items[each->row];
        HPA_PUSH(finder->pool, group->rows, each->row);
        for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++)
            if (columns[metric] && !hpa_is_set_aside(&row, metric))
                group->sums[metric] += columns[metric][row.record];
    }
    hpa_pool_free(self->scratch);
    return self->groups;
}

hpa_row_groups hpa_group_by_site(const hpa_finder *finder, const bool *is_marked)
{
    const hpa_selection *selection = finder->selection;
    grouper self = start_groups(finder);
    uint32_t *group_plus_one = HPA_NEW(self.scratch, uint32_t, selection->symbols.count);
    for (uint32_t row = 0; row < selection->rows.count; row++) {
        if (!is_marked[row])
            continue;
        HPA_PREFETCH_STACK(selection->rows, row);
        uint32_t *known = &group_plus_one[hpa_symbol_at(selection, &selection->rows.items[row], 0)];
        *known = *known ? *known : (uint32_t)self.groups.count + 1;
        add_member(&self, row, *known - 1);
    }
    return finish_groups(&self);
}

hpa_row_groups hpa_group_by_line(const hpa_finder *finder)
{
    const hpa_selection *selection = finder->selection;
    grouper self = start_groups(finder);
    hpa_map group_of_line = {0};
    HPA_EACH (row, selection->rows) {
        HPA_PREFETCH_STACK(selection->rows, row - selection->rows.items);
        hpa_symbol_id site = hpa_symbol_at(selection, row, 0);
        if (row->record == HPA_NONE || !hpa_is_named_code(selection, site))
            continue;
        frame_role role = role_of_row(selection, self.known, row);
        uint32_t place = selection->frames.items[row->frames[0]].line << 4 | role.container << 1
                         | role.is_resizer;
        add_member(&self, (uint32_t)(row - selection->rows.items),
                   hpa_map_put(self.scratch, &group_of_line, hpa_pair(site, place),
                               (uint32_t)self.groups.count));
    }
    return finish_groups(&self);
}

const hpa_frame *hpa_innermost_wrapper(const hpa_selection *selection, const hpa_row *row)
{
    const hpa_record *stack = &selection->profile->records.items[row->record];
    uint32_t level = 0;
    while (level < row->folded && hpa_is_plumbing(selection->traits, stack, level))
        level++;
    if (level == row->folded)
        return NULL;
    const hpa_frame *frame = &selection->frames.items[stack->frames[level]];
    return frame->function ? frame : NULL;
}

static hpa_symbol_id busiest_site(const hpa_selection *selection, const hpa_row_group *group)
{
    const hpa_row *rows = selection->rows.items, *busiest = &rows[*group->rows.items];
    HPA_EACH (row, group->rows)
        if (hpa_row_value(selection, &rows[*row], HPA_TOTAL_BYTES)
            > hpa_row_value(selection, busiest, HPA_TOTAL_BYTES))
            busiest = &rows[*row];
    return hpa_symbol_at(selection, busiest, 0);
}

hpa_row_groups hpa_group_by_wrapper(const hpa_finder *finder)
{
    const hpa_selection *selection = finder->selection;
    grouper self = start_groups(finder);
    hpa_map function_numbers = {0}, group_of_line = {0};
    HPA_EACH (row, selection->rows) {
        HPA_PREFETCH_STACK(selection->rows, row - selection->rows.items);
        const hpa_frame *wrapper =
            row->record == HPA_NONE ? NULL : hpa_innermost_wrapper(selection, row);
        if (!wrapper || !hpa_is_named_code(selection, hpa_symbol_at(selection, row, 0)))
            continue;
        /* Equal names are one pointer. */
        uint32_t function = hpa_map_put(self.scratch, &function_numbers,
                                        (uintptr_t)wrapper->function, (uint32_t)self.groups.count);
        add_member(&self, (uint32_t)(row - selection->rows.items),
                   hpa_map_put(self.scratch, &group_of_line, hpa_pair(function, wrapper->line),
                               (uint32_t)self.groups.count));
    }
    hpa_row_groups groups = finish_groups(&self);
    HPA_EACH (group, groups)
        group->site = busiest_site(selection, group);
    return groups;
}

hpa_row_groups hpa_marked_parts(const hpa_finder *finder, hpa_row_groups groups,
                                const bool *is_marked)
{
    grouper self = start_groups(finder);
    size_t rows = finder->selection->rows.count;
    uint32_t *whole_plus_one = HPA_NEW(self.scratch, uint32_t, rows),
             *part_plus_one = HPA_NEW(self.scratch, uint32_t, groups.count);
    HPA_EACH (group, groups)
        HPA_EACH (row, group->rows)
            whole_plus_one[*row] = (uint32_t)(group - groups.items) + 1;
    for (uint32_t row = 0; row < rows; row++) {
        if (!is_marked[row] || !whole_plus_one[row])
            continue;
        uint32_t *known = &part_plus_one[whole_plus_one[row] - 1];
        *known = *known ? *known : (uint32_t)self.groups.count + 1;
        add_member(&self, row, *known - 1);
    }
    return finish_groups(&self);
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
