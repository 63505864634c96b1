#include "views/input_list.h"

#include "render/data.h"

static const char *kept(hpa_pool *pool, const char *text)
{
    return text ? hpa_copy(pool, hpa_text_of(text)) : NULL;
}

static hpa_cell kept_cell(hpa_pool *pool, hpa_cell cell)
{
    cell.text = kept(pool, cell.text);
    cell.data = cell.kind == HPA_CELL_INTEGER ? cell.data : kept(pool, cell.data);
    return cell;
}

static const char *largest_site(const hpa_measure *measure)
{
    hpa_ranking sites = hpa_rank_sites(measure);
    HPA_EACH (site, sites)
        if (measure->selection->symbols.items[site->id].kind == HPA_SYMBOL_CODE)
            return hpa_plain_name(measure->selection, site->id);
    return NULL;
}

void hpa_list_input(hpa_pool *pool, hpa_input_list *list, const char *noun, const hpa_input *input,
                    const hpa_measure_choice *choice)
{
    const hpa_profile *profile = input->profile;
    hpa_measure measure = hpa_measure_chosen(input->pool, input->selection, choice);
    const char *name = kept(pool, hpa_input_name(input->path));
    if (!list->table)
        *list = (hpa_input_list){.table = hpa_table_new(pool),
                                 .measure_name = kept(pool, measure.name),
                                 .first_path = name};
    if (!hpa_same(measure.name, list->measure_name))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s measures %s and %s measures %s; pick one for all with %s", list->first_path,
                 list->measure_name, name, measure.name, hpa_option_name(pool, "metric"));
    HPA_PUSH(pool, list->values, (uint64_t)HPA_MIN((double)measure.total * measure.scale, 0x1p63));
    hpa_table *table = list->table;
    hpa_begin_row(table);
    hpa_add_cell(table, "value", kept(pool, hpa_measure_title(&measure)), HPA_RIGHT,
                 kept_cell(pool, hpa_rounded_cell(&measure, measure.total)));
    hpa_add_cell(table, "file", noun, HPA_NAMES, hpa_text_cell(name));
    hpa_add_cell(table, "pid", NULL, 0,
                 hpa_cell_if(profile->coverage.pid, hpa_integer_cell(pool, profile->coverage.pid)));
    hpa_add_cell(table, "site", "Largest site", HPA_NAMES,
                 hpa_text_cell(kept(pool, largest_site(&measure))));
    hpa_add_cell(table, "command", "Command", HPA_CLIPPABLE | HPA_ASIDE,
                 hpa_text_cell(kept(pool, profile->properties[HPA_PROPERTY_COMMAND])));
}

typedef struct {
    hpa_document summary; /* as it was */
    const hpa_table *table;
    const char *key;
} listed_summary;

static void write_json(hpa_json *json, const void *context)
{
    const listed_summary *self = context;
    self->summary.write_json(json, self->summary.context);
    hpa_json_table(json, self->key, self->table);
}

/* Of a long list, the largest inputs in their order, and a row that counts the others. */
static const hpa_table *screenful_of(hpa_pool *pool, const hpa_input_list *list)
{
    enum { MOST_ROWS = 5 };
    const hpa_table *all = list->table;
    if (all->row_count <= MOST_ROWS)
        return all;
    hpa_ranking largest = hpa_rank(pool, list->values.items, list->values.count);
    bool *is_shown = HPA_NEW(pool, bool, all->row_count);
    for (size_t i = 0; i < HPA_MIN(largest.count, MOST_ROWS - 1); i++)
        is_shown[largest.items[i].id] = true;
    hpa_table *table = hpa_table_new(pool);
    for (size_t row = 0; row <= all->row_count; row++) {
        bool is_rest = row == all->row_count;
        if (!is_rest && !is_shown[row])
            continue;
        hpa_cell rest = hpa_text_cell(hpa_format(pool, "(%zu more)", row - table->row_count));
        hpa_begin_row(table);
        HPA_EACH (column, all->columns)
            hpa_add_cell(table, column->key, column->title, column->flags,
                         is_rest ? hpa_cell_if(hpa_same(column->key, "file"), rest)
                                 : *hpa_cell_at(all, row, (size_t)(column - all->columns.items)));
    }
    return table;
}

void hpa_prepend_input_list(hpa_document *summary, const hpa_input_list *list, const char *key,
                            const char *remark, const char *command)
{
    listed_summary *self = HPA_NEW(summary->pool, listed_summary, 1);
    *self = (listed_summary){*hpa_with_data(hpa_with_blocks(summary)), list->table, key};
    summary->write_json = write_json;
    summary->context = self;
    summary->blocks = (__typeof__(summary->blocks)){0};
    hpa_add_table(summary, screenful_of(summary->pool, list));
    hpa_add_block(summary,
                  (hpa_block){.kind = HPA_BLOCK_FINDING, .text = remark, .detail = command});
    HPA_EACH (block, self->summary.blocks)
        hpa_add_block(summary, *block);
}
