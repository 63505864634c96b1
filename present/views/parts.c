#include "views/parts.h"

#include "measure/selection_peak.h"

static const char *selected(const hpa_input *input, const char *what)
{
    if (hpa_is_span(input->profile))
        what = hpa_format(input->pool, "%s; %s", what, hpa_span_text(input->pool, input->profile));
    return input->selection->is_filtered ? hpa_format(input->pool, "%s; selected stacks only", what)
                                         : what;
}

static hpa_document *start_in_unit(const hpa_input *input, const char *what,
                                   hpa_dimension dimension)
{
    hpa_document *document = hpa_document_new(input->pool);
    const hpa_profile *profile = input->profile;
    const char *detail = selected(input, what);
    hpa_add_block(
        document,
        (hpa_block){.kind = HPA_BLOCK_TITLE, .text = hpa_input_title(input), .detail = detail});
    hpa_add_field(document->fields, "unit",
                  hpa_text_cell(hpa_unit_name(input->pool, input->profile, dimension)));
    hpa_add_field(document->fields, "time-unit",
                  hpa_text_cell(input->profile->properties[HPA_PROPERTY_TIME_UNIT]));
    if (hpa_is_span(profile)) {
        hpa_add_field(document->fields, "span-start",
                      hpa_time_cell(input->pool, profile, hpa_start_time(profile)));
        hpa_add_field(document->fields, "span-end",
                      hpa_time_cell(input->pool, profile, hpa_end_time(profile)));
    }
    hpa_mark_estimates(document, profile);
    return document;
}

hpa_document *hpa_start_document(const hpa_input *input, const char *what)
{
    return start_in_unit(input, what, HPA_IN_BYTES);
}

hpa_document *hpa_start_named(const hpa_input *input, const char *name, const char *lead)
{
    hpa_document *document =
        hpa_start_document(input, hpa_format(input->pool, "%s: %s", name, lead));
    document->blocks.items[0].lead = hpa_format(input->pool, "%s%s", selected(input, lead),
                                                document->is_estimate ? "; " HPA_ESTIMATED : "");
    return document;
}

const char *hpa_measure_phrase(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    if (!measure->snapshot)
        return hpa_metric_of(selection->profile, measure->metric)->phrase;
    const char *time =
        hpa_time_text(selection->pool, selection->profile, (double)measure->snapshot->time);
    if (hpa_same(measure->name, HPA_OWN_PEAK_NAME))
        return hpa_format(selection->pool, "at the selection's own peak, after %s", time);
    if (measure->snapshot->number == HPA_NONE)
        return hpa_format(selection->pool, "live after %s", time);
    return hpa_format(selection->pool, "in snapshot %" PRIu64 ", after %s",
                      measure->snapshot->number, time);
}

const char *hpa_measure_title(const hpa_measure *measure)
{
    return measure->snapshot ? "Live"
           : measure->metric == HPA_PEAK_BYTES
               ? "At peak"
               : hpa_metric_of(measure->selection->profile, measure->metric)->title;
}

hpa_document *hpa_start_measured(const hpa_input *input, const char *what,
                                 const hpa_measure *measure)
{
    hpa_pool *pool = input->pool;
    const char *total =
        measure->metric == HPA_SPACETIME
            ? hpa_rounded_cell(measure, measure->total).text
            : hpa_exact_text(pool, input->profile, measure->dimension, measure->total);
    const char *blocks =
        measure->blocks
            ? hpa_format(pool, " in %s",
                         hpa_exact_text(pool, input->profile, HPA_IN_BLOCKS, measure->total_blocks))
            : "";
    hpa_document *document = start_in_unit(
        input, hpa_format(pool, "%s %s%s %s", what, total, blocks, hpa_measure_phrase(measure)),
        measure->dimension);
    hpa_add_field(document->fields, "metric", hpa_text_cell(measure->name));
    if (measure->snapshot) {
        hpa_add_field(document->fields, "snapshot",
                      hpa_cell_if(measure->snapshot->number != HPA_NONE,
                                  hpa_integer_cell(pool, measure->snapshot->number)));
        hpa_add_field(document->fields, "time",
                      hpa_time_cell(pool, input->profile, measure->snapshot->time));
    }
    hpa_add_field(document->fields, "total", hpa_exact_cell(measure, measure->total));
    if (hpa_measure_period(measure))
        hpa_add_field(document->fields, "margin",
                      hpa_margin_cell(pool, measure->total, hpa_total_variance(measure)));
    hpa_add_field(document->fields, "blocks",
                  hpa_cell_if(measure->blocks, hpa_integer_cell(pool, measure->total_blocks)));
    if (measure->metric == HPA_SPACETIME && !input->selection->is_filtered)
        hpa_add_paragraph(document, HPA_FAINT, "%s",
                          hpa_spacetime_shares(input->pool, hpa_spacetime_under(measure)));
    return document;
}

const char *hpa_spacetime_shares(hpa_pool *pool, hpa_spacetime spacetime)
{
    double all = spacetime.heap + spacetime.extra + spacetime.stacks;
    if (all == 0)
        return "No memory was held over any length of time.";
    if (spacetime.extra + spacetime.stacks == 0)
        return "All of it is heap: overhead and stacks were not measured.";
    return hpa_format(
        pool, "Of all spacetime the heap has %s, its overhead %s, and stacks %s.",
        hpa_percent(pool, spacetime.heap / all), hpa_percent(pool, spacetime.extra / all),
        spacetime.stacks > 0 ? hpa_percent(pool, spacetime.stacks / all) : "were not measured");
}

hpa_cell hpa_time_cell(hpa_pool *pool, const hpa_profile *profile, uint64_t ticks)
{
    if (profile->facts[HPA_FACT_TICKS_PER_UNIT] <= 1)
        return hpa_integer_cell(pool, ticks);
    double time = hpa_time_in_units(profile, (double)ticks);
    return hpa_real_cell(pool, time, hpa_format(pool, "%.3f", time));
}

hpa_cell hpa_exact_cell(const hpa_measure *measure, uint64_t value)
{
    hpa_pool *pool = measure->selection->pool;
    double real = (double)value * measure->scale;
    return measure->metric == HPA_SPACETIME ? hpa_real_cell(pool, real, hpa_rounded(pool, real))
                                            : hpa_integer_cell(pool, value);
}

hpa_cell hpa_rounded_cell(const hpa_measure *measure, uint64_t value)
{
    hpa_cell cell = hpa_exact_cell(measure, value);
    cell.text = hpa_amount_text(measure->selection->pool, measure->selection->profile,
                                measure->dimension, (double)value * measure->scale);
    return cell;
}

hpa_cell hpa_symbol_cell(const hpa_selection *selection, hpa_symbol_id id)
{
    const hpa_symbol *symbol = &selection->symbols.items[id];
    return (hpa_cell){.kind = HPA_CELL_TEXT,
                      .tone = symbol->kind == HPA_SYMBOL_CODE ? HPA_PLAIN : HPA_FAINT,
                      .link = id,
                      .text = symbol->shown,
                      .data = symbol->name};
}

hpa_cell hpa_site_cell(hpa_pool *pool, hpa_cell name, const hpa_frame *frame, const char *place,
                       const char *remark)
{
    hpa_site_text *site = HPA_NEW(pool, hpa_site_text, 1);
    *site = (hpa_site_text){name.text, place, remark, frame};
    if (place)
        name.text = hpa_format(pool, "%s  %s", name.text, place);
    if (remark)
        name.text = hpa_format(pool, "%s  %s", name.text, remark);
    name.role = HPA_IS_SITE;
    name.site = site;
    return name;
}

hpa_cell hpa_remainder_cell(hpa_pool *pool, size_t count, const char *singular)
{
    hpa_cell cell = hpa_text_cell(hpa_format(pool, "(%s more %s%s)", hpa_grouped(pool, count),
                                             singular, count == 1 ? "" : "s"));
    cell.role = HPA_IS_REMAINDER;
    return hpa_toned(HPA_FAINT, cell);
}

void hpa_add_symbol_cells(hpa_table *table, const hpa_selection *selection, hpa_symbol_id symbol,
                          size_t folded, const char *title)
{
    hpa_pool *pool = table->pool;
    hpa_add_cell(table, "id", NULL, 0,
                 hpa_integer_cell(pool, folded ? selection->symbols.count : symbol));
    hpa_add_cell(table, "name", title, HPA_NAMES,
                 folded ? hpa_remainder_cell(pool, folded, "site")
                        : hpa_symbol_cell(selection, symbol));
    hpa_add_cell(table, "kind", NULL, 0,
                 hpa_text_cell(folded
                                   ? "remainder"
                                   : hpa_symbol_kind_name(selection->symbols.items[symbol].kind)));
    hpa_add_cell(table, "count", NULL, 0, hpa_cell_if(folded, hpa_integer_cell(pool, folded)));
}

void hpa_add_place_cells(hpa_table *table, const hpa_frame *frame)
{
    static const hpa_frame NOWHERE = {0};
    frame = frame ? frame : &NOWHERE;
    hpa_add_cell(table, "file", NULL, 0, hpa_text_cell(frame->file));
    hpa_add_cell(table, "line", NULL, 0,
                 hpa_cell_if(frame->line, hpa_integer_cell(table->pool, frame->line)));
    hpa_add_cell(table, "module", NULL, 0, hpa_text_cell(frame->module));
    hpa_cell where = hpa_text_cell(hpa_frame_place(table->pool, frame));
    if (where.text) {
        hpa_frame *copy = HPA_NEW(table->pool, hpa_frame, 1);
        *copy = *frame;
        where.role = HPA_IS_PLACE;
        where.place = copy;
    }
    hpa_add_cell(table, NULL, "Where", HPA_NAMES | HPA_OPTIONAL, where);
}

hpa_frame hpa_symbol_place(const hpa_symbol *symbol)
{
    return (hpa_frame){.file = symbol->file, .module = symbol->module, .line = symbol->line};
}

void hpa_json_symbol(hpa_json *json, const hpa_selection *selection, hpa_symbol_id id)
{
    const hpa_symbol *symbol = &selection->symbols.items[id];
    hpa_json_integer(json, "id", id);
    hpa_json_string(json, "name", symbol->name);
    hpa_json_string(json, "kind", hpa_symbol_kind_name(symbol->kind));
    hpa_json_string(json, "file", symbol->file);
    if (symbol->line)
        hpa_json_integer(json, "line", symbol->line);
    hpa_json_string(json, "module", symbol->module);
}

void hpa_json_frames(hpa_json *json, const hpa_selection *selection, const bool *is_used)
{
    hpa_json_array(json, "frames");
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++) {
        if (!is_used[id])
            continue;
        hpa_json_object(json, NULL);
        hpa_json_symbol(json, selection, id);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}

void hpa_add_chart(hpa_document *document, const hpa_input *input, hpa_snapshots series,
                   hpa_chart_size size)
{
    bool holds_memory = false;
    HPA_EACH (snapshot, series)
        holds_memory = holds_memory || snapshot->heap || snapshot->stacks;
    if (!holds_memory || HPA_LAST(series).time == series.items[0].time)
        return;
    hpa_chart chart = {.profile = input->profile, .series = series, .size = size};
    hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_CHART, .chart = chart});
}
