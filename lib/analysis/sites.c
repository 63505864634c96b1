#include "analysis/sites.h"

#include "transform/rules.h"
#include "transform/short_name.h"

enum { MOST_CONTAINERS = 3 };

hpa_sites hpa_sites_of(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    uint64_t *values = HPA_NEW(scratch, uint64_t, selection->symbols.count),
             *blocks = HPA_NEW(scratch, uint64_t, selection->symbols.count);
    for (size_t row = 0; row < selection->rows.count; row++) {
        hpa_symbol_id site = hpa_symbol_at(selection, &selection->rows.items[row], 0);
        values[site] += measure->values[row];
        blocks[site] += measure->blocks ? measure->blocks[row] : 0;
    }
    hpa_ranking ranking = hpa_rank(scratch, values, selection->symbols.count);
    hpa_sites sites = {0};
    HPA_EACH (site, ranking)
        HPA_PUSH(measure->pool, sites,
                 (hpa_site){.symbol = site->id, .value = site->value, .blocks = blocks[site->id]});
    hpa_pool_free(scratch);
    return sites;
}

typedef struct {
    uint64_t line_value, row_value;
    hpa_interner containers;
    hpa_numbers container_values;
} tally;

/* Start-up has no frame of its own: its place is the library that allocated. */
static const hpa_frame *site_frame(const hpa_selection *selection, const hpa_row *row)
{
    if (hpa_symbol_at(selection, row, 0) != HPA_SYMBOL_STARTUP || row->record == HPA_NONE)
        return &selection->frames.items[row->frames[0]];
    const hpa_record *stack = &selection->profile->records.items[row->record];
    uint32_t level = 0;
    while (level + 1 < stack->depth
           && hpa_name_matches(
               HPA_PLAIN_ALLOCATORS,
               hpa_frame_names(selection->traits, &selection->frames.items[stack->frames[level]])
                   .bare))
        level++;
    return &selection->frames.items[stack->frames[level]];
}

static void tally_container(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row,
                            uint64_t value, tally *sums)
{
    if (!row->folded
        || selection->symbols.items[hpa_symbol_at(selection, row, 0)].kind != HPA_SYMBOL_CODE)
        return;
    const char *container = hpa_folded_container(
        selection->traits, &selection->profile->records.items[row->record], row->folded);
    if (!container)
        return;
    uint32_t id = hpa_intern(pool, &sums->containers, hpa_text_of(container));
    if (id >= sums->container_values.count)
        HPA_PUSH(pool, sums->container_values, 0);
    sums->container_values.items[id] += value;
}

static const char *containers_text(hpa_pool *pool, const tally *sums, uint64_t site_value)
{
    enum { NEGLIGIBLE_PERCENT = 5 };
    hpa_ranking ranking =
        hpa_rank(pool, sums->container_values.items, sums->container_values.count);
    size_t count = 0;
    while (count < HPA_MIN(ranking.count, MOST_CONTAINERS)
           && hpa_reaches(ranking.items[count].value, site_value, NEGLIGIBLE_PERCENT))
        count++;
    if (count < 2)
        return count ? hpa_copy(pool, sums->containers.keys.items[ranking.items[0].id]) : NULL;
    /* In a list, "std::string in map" is just "string". */
    hpa_interner listed = {0};
    hpa_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        hpa_text rest = sums->containers.keys.items[ranking.items[i].id], name = rest;
        hpa_take_field(&rest, " in ", &name);
        hpa_take(&name, "std::");
        size_t known = listed.keys.count;
        if (hpa_intern(pool, &listed, name) == known)
            hpa_append_item(pool, &text, ", ", HPA_LAST(listed.keys).data);
    }
    return hpa_buffer_string(pool, &text);
}

void hpa_describe_sites(const hpa_measure *measure, hpa_site *sites, size_t count)
{
    const hpa_selection *selection = measure->selection;
    hpa_pool *scratch = hpa_pool_new(measure->pool);
    tally *tallies = HPA_NEW(scratch, tally, count);
    uint32_t *index_plus_one = HPA_NEW(scratch, uint32_t, selection->symbols.count);
    for (uint32_t i = 0; i < count; i++)
        index_plus_one[sites[i].symbol] = i + 1;

    /* Several addresses can be one line; what matters is the line with the most. */
    hpa_map line_ids = {0};
    hpa_numbers line_values = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < selection->rows.count; i++) {
            const hpa_row *row = &selection->rows.items[i];
            uint32_t index = index_plus_one[hpa_symbol_at(selection, row, 0)];
            if (!index-- || !measure->values[i])
                continue;
            const hpa_frame *frame = site_frame(selection, row);
            tally *sums = &tallies[index];
            uint32_t line = hpa_map_put(scratch, &line_ids, hpa_pair(index, frame->line),
                                        (uint32_t)line_values.count);
            if (line >= line_values.count)
                HPA_PUSH(scratch, line_values, 0);
            if (pass == 0) {
                line_values.items[line] += measure->values[i];
                tally_container(scratch, selection, row, measure->values[i], sums);
            } else if (line_values.items[line] > sums->line_value
                       || (line_values.items[line] == sums->line_value
                           && measure->values[i] > sums->row_value)) {
                sums->line_value = line_values.items[line];
                sums->row_value = measure->values[i];
                sites[index].frame = frame;
                sites[index].row = row;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        sites[i].through = containers_text(measure->pool, &tallies[i], sites[i].value);
    hpa_pool_free(scratch);
}

/* A caller drops the namespace that it shares with the site. */
static const char *relative_name(const char *name, const char *site)
{
    const char *relative = name, *last = hpa_last_component(name);
    for (size_t i = 0; name + i < last && name[i] == site[i] && !strchr("<( ", name[i]); i++)
        if (i && name[i] == ':' && name[i - 1] == ':')
            relative = name + i + 1;
    return relative;
}

bool hpa_is_telling_caller(const hpa_selection *selection, const hpa_row *row, uint32_t level)
{
    if (selection->symbols.items[hpa_symbol_at(selection, row, level)].kind != HPA_SYMBOL_CODE)
        return false;
    return selection->options.keep_allocators
           || !hpa_is_plumbing(selection->traits,
                               &(hpa_record){.frames = row->frames, .depth = row->depth}, level);
}

const char *hpa_callers_text(hpa_pool *pool, const hpa_selection *selection, const hpa_row *row,
                             uint32_t skipped, size_t most)
{
    hpa_buffer text = {0};
    hpa_symbol_id site = row ? hpa_symbol_at(selection, row, 0) : 0, previous = HPA_NONE;
    for (uint32_t level = skipped; row && level < row->depth; level++) {
        hpa_symbol_id id = hpa_symbol_at(selection, row, level);
        const hpa_symbol *caller = &selection->symbols.items[id];
        if (id == previous || !hpa_is_telling_caller(selection, row, level))
            continue;
        if (!most--) {
            hpa_append_item(pool, &text, " < ", "…");
            break;
        }
        const char *name = selection->options.full_names
                               ? caller->shown
                               : relative_name(caller->bare, selection->symbols.items[site].bare);
        hpa_append_item(pool, &text, " < ", id == site ? "itself" : name);
        previous = id;
    }
    return text.count ? hpa_buffer_string(pool, &text) : NULL;
}
