/* speedscope's JSON: a table of functions, and one "sampled" profile for each metric. */
#include "base/json.h"
#include "writers/figures.h"

static void write_frames(hpa_json *json, const hpa_selection *selection)
{
    hpa_json_object(json, "shared");
    hpa_json_array(json, "frames");
    HPA_EACH (symbol, selection->symbols) {
        hpa_json_object(json, NULL);
        hpa_json_string(json, "name", symbol->name);
        hpa_json_string(json, "file", symbol->file ? symbol->file : symbol->module);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
    hpa_json_end_object(json);
}

static void write_samples(hpa_json *json, const hpa_merged_rows *merged, const uint64_t *weights)
{
    hpa_json_array(json, "samples");
    for (size_t i = 0; i < merged->stacks.keys.count; i++) {
        if (!weights[i])
            continue;
        hpa_record stack = hpa_merged_stack(merged, i);
        hpa_json_array(json, NULL);
        for (uint32_t level = stack.depth; level-- > 0;)
            hpa_json_integer(json, NULL, stack.frames[level]);
        hpa_json_end_array(json);
    }
    hpa_json_end_array(json);
    hpa_json_array(json, "weights");
    for (size_t i = 0; i < merged->stacks.keys.count; i++)
        if (weights[i])
            hpa_json_integer(json, NULL, weights[i]);
    hpa_json_end_array(json);
}

static void write_measure(hpa_writer *writer, hpa_json *json, const hpa_merged_rows *merged,
                          const hpa_measure *measure)
{
    const char *unit = writer->profile->properties[HPA_PROPERTY_UNIT];
    bool has_unit = measure->dimension == HPA_IN_BYTES;
    hpa_json_object(json, NULL);
    hpa_json_string(json, "type", "sampled");
    hpa_json_string(json, "name",
                    has_unit && !hpa_same(unit, HPA_UNIT_BYTES)
                        ? hpa_format(writer->pool, "%s (%s)", measure->name, unit)
                        : measure->name);
    hpa_json_string(json, "unit", has_unit && hpa_counts_bytes(writer->profile) ? "bytes" : "none");
    hpa_json_integer(json, "startValue", 0);
    hpa_json_integer(json, "endValue", measure->total);
    uint64_t *weights = hpa_merged_values(writer->pool, merged, measure);
    write_samples(json, merged, weights);
    hpa_release(weights);
    hpa_json_end_object(json);
}

static void write_speedscope(hpa_writer *writer)
{
    hpa_figures figures = hpa_all_figures(writer);
    const hpa_selection *selection = hpa_writer_selection(writer);
    hpa_merged_rows merged = hpa_merge_rows(writer, selection->symbol_of_frame);

    hpa_json *json = hpa_json_new(writer->output, false);
    hpa_json_object(json, NULL);
    hpa_json_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    hpa_json_string(json, "exporter", "hpanalyze");
    hpa_json_string(json, "name", writer->profile->properties[HPA_PROPERTY_COMMAND]);
    hpa_json_integer(json, "activeProfileIndex", figures.chosen);
    write_frames(json, selection);
    hpa_json_array(json, "profiles");
    HPA_EACH (measure, figures.all)
        write_measure(writer, json, &merged, measure);
    hpa_json_end_array(json);
    hpa_json_end_object(json);
    hpa_put(writer->output, "\n");
}

const hpa_writable hpa_speedscope_writable = {.name = "speedscope",
                                              .file_names = "*.speedscope|*.speedscope.json",
                                              .write = write_speedscope};
