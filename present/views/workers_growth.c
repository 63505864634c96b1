#include "views/workers_growth.h"

#include "model/units.h"
#include "render/data.h"
#include "views/growth.h"

/* The site whose steady rise has added most, or NULL. */
static const hpa_growth_entry *main_riser(const hpa_growth_result *growth)
{
    const hpa_growth_entry *riser = NULL;
    HPA_EACH (entry, growth->entries)
        if (entry->rises_steadily && entry->site.function && (!riser || entry->rise > riser->rise))
            riser = entry;
    return riser;
}

static uint64_t steady_rise(const hpa_growth_result *growth)
{
    uint64_t rise = 0;
    HPA_EACH (entry, growth->entries)
        rise += entry->rises_steadily ? entry->rise : 0;
    return rise;
}

static double heap_change(const hpa_input *process)
{
    const hpa_snapshots *dumps = &process->profile->snapshots;
    return (double)HPA_LAST(*dumps).heap - (double)dumps->items->heap;
}

size_t hpa_fastest_growing(const hpa_runs *processes, const hpa_growth_result *const *growths)
{
    size_t best = 0;
    for (size_t i = 1; i < processes->count; i++) {
        uint64_t rise = steady_rise(growths[i]), most = steady_rise(growths[best]);
        if (rise != most ? rise > most
                         : heap_change(&processes->items[i]) > heap_change(&processes->items[best]))
            best = i;
    }
    return best;
}

static hpa_cell size_cell(hpa_pool *pool, uint64_t bytes)
{
    hpa_cell cell = hpa_integer_cell(pool, bytes);
    cell.text = hpa_size(pool, (double)bytes);
    return cell;
}

static void add_row(hpa_table *table, const hpa_input *process, const hpa_growth_result *growth,
                    bool is_shown)
{
    hpa_pool *pool = table->pool;
    const hpa_snapshots *dumps = &process->profile->snapshots;
    const hpa_growth_entry *riser = main_riser(growth);
    hpa_begin_row(table);
    hpa_add_cell(table, "files", "Process", HPA_NAMES,
                 hpa_toned(is_shown ? HPA_STRONG : HPA_PLAIN, hpa_text_cell(process->path)));
    hpa_add_cell(table, "dumps", "Dumps", HPA_RIGHT, hpa_integer_cell(pool, dumps->count));
    hpa_add_cell(table, "first", "First", HPA_RIGHT | HPA_OPTIONAL,
                 size_cell(pool, dumps->items->heap));
    hpa_add_cell(table, "last", "Last", HPA_RIGHT, size_cell(pool, HPA_LAST(*dumps).heap));
    hpa_add_cell(table, "rise", "Steady rise", HPA_RIGHT, size_cell(pool, steady_rise(growth)));
    hpa_add_cell(table, "riser", "Most of it in", HPA_NAMES,
                 hpa_text_cell(riser ? riser->site.function->short_name : NULL));
    hpa_add_cell(table, "shown", NULL, 0, hpa_flag_cell(is_shown, NULL));
}

typedef struct {
    hpa_document single; /* as the view of one process made it */
    const hpa_table *processes;
} json_parts;

static void write_json(hpa_json *json, const void *context)
{
    const json_parts *parts = context;
    parts->single.write_json(json, parts->single.context);
    hpa_json_table(json, "processes", parts->processes);
}

hpa_document *hpa_workers_growth_view(const hpa_runs *processes,
                                      const hpa_growth_result *const *growths, size_t shown)
{
    const hpa_input *input = &processes->items[shown];
    hpa_document *document = hpa_with_data(hpa_with_blocks(hpa_growth_view(input, growths[shown])));
    hpa_table *table = hpa_table_new(input->pool);
    for (size_t i = 0; i < processes->count; i++)
        add_row(table, &processes->items[i], growths[i], i == shown);
    hpa_add_paragraph(document, HPA_PLAIN,
                      "The sites above are those of %s, which grew most of %zu processes.",
                      input->path, processes->count);
    hpa_add_table(document, table);

    json_parts *parts = HPA_NEW(input->pool, json_parts, 1);
    *parts = (json_parts){*document, table};
    document->write_json = write_json;
    document->context = parts;
    return document;
}
