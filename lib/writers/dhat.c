/*
 * DHAT's file version 2. The viewer refuses a repeated stack, so the records of one stack are one
 * point, which keeps the larger maximum.
 *
 * The viewer also demands totals, and needs the peak, the end, maxima and lifetimes all or none. A
 * missing total repeats the peak, or else the end, and any other missing figure is 0. The key
 * "hpanalyzePlaceholders" lists all of these, so that our reader takes them as absent.
 */
#include "base/json.h"
#include "model/sizes.h"
#include "readers/dhat/keys.h"
#include "writers/writer.h"

typedef struct {
    hpa_writer *writer;
    const hpa_profile *profile;
    hpa_json *json;
    uint32_t metrics; /* that each point must have */
    uint64_t unattributed[HPA_STORED_METRICS];
    hpa_buffer placeholders, zeros; /* the names of all that is made up, and of what is just 0 */
} dhat_writer;

static void note_placeholder(dhat_writer *self, const char *name, bool is_zero)
{
    hpa_append_item(self->writer->pool, &self->placeholders, ", ", name);
    if (is_zero)
        hpa_append_item(self->writer->pool, &self->zeros, ", ", name);
}

static void write_fact(dhat_writer *self, const char *key, hpa_fact fact)
{
    if (!hpa_knows(self->profile, fact))
        note_placeholder(self, hpa_fact_names[fact], true);
    hpa_json_integer(self->json, key,
                     hpa_knows(self->profile, fact) ? self->profile->facts[fact] : 0);
}

static void write_property(const dhat_writer *self, const char *key, hpa_property property,
                           const char *otherwise)
{
    const char *value = self->profile->properties[property];
    hpa_json_string(self->json, key, value ? value : otherwise);
}

static void write_clock(const dhat_writer *self)
{
    const char *tick = hpa_tick_name(self->profile),
               *unit = self->profile->properties[HPA_PROPERTY_TIME_UNIT];
    if (hpa_same(tick, "microseconds"))
        unit = "µs";
    else if (!tick || hpa_same(tick, "ticks"))
        unit = "ticks";
    hpa_json_string(self->json, "tu", unit);
    write_property(self, "Mtu", HPA_PROPERTY_MILLION_TICKS,
                   hpa_same(unit, "µs") ? "s" : hpa_format(self->writer->pool, "10^6 %s", unit));
}

static void write_header(dhat_writer *self)
{
    const char *unit = self->profile->properties[HPA_PROPERTY_UNIT];
    bool is_copy = hpa_same(unit, HPA_UNIT_COPIED);
    hpa_json_integer(self->json, "dhatFileVersion", 2);
    write_property(self, "mode", HPA_PROPERTY_MODE, is_copy ? "copy" : "heap");
    write_property(self, "verb", HPA_PROPERTY_VERB, is_copy ? "Copied" : "Allocated");
    hpa_json_bool(self->json, "bklt", self->metrics & HPA_DHAT_LIFETIMES);
    hpa_json_bool(self->json, "bkacc", self->metrics & HPA_DHAT_ACCESSES);
    write_property(self, "bu", HPA_PROPERTY_ONE_UNIT, NULL);
    hpa_json_string(self->json, "bsu", is_copy || hpa_same(unit, HPA_UNIT_BYTES) ? NULL : unit);
    write_property(self, "bksu", HPA_PROPERTY_BLOCKS, NULL);
    write_clock(self);
    const char *command = hpa_written_command(self->writer, "DHAT");
    hpa_json_string(self->json, "cmd", command ? command : "");
    if (!self->profile->coverage.pid)
        note_placeholder(self, "pid", true);
    hpa_json_integer(self->json, "pid", self->profile->coverage.pid);
    write_fact(self, "te", HPA_FACT_END_TIME);
    if (self->metrics & HPA_DHAT_LIFETIMES) {
        write_fact(self, "tg", HPA_FACT_PEAK_TIME);
        write_fact(self, "tuth", HPA_FACT_SHORT_LIFETIME);
    }
    if (self->placeholders.count)
        hpa_json_string(self->json, HPA_DHAT_PLACEHOLDERS,
                        hpa_buffer_string(self->writer->pool, &self->placeholders));
    if (self->zeros.count)
        hpa_remark(self->writer, "0 stands for %s",
                   hpa_buffer_string(self->writer->pool, &self->zeros));
}

/* The viewer sorts and prunes by the totals. What was live is the least that they can be. */
static hpa_metric stand_in_for(const hpa_profile *profile, hpa_metric metric)
{
    if (hpa_has(profile, metric) || !(HPA_DHAT_TOTALS & HPA_BIT(metric)))
        return metric;
    hpa_metric peak = metric == HPA_TOTAL_BYTES ? HPA_PEAK_BYTES : HPA_PEAK_BLOCKS;
    hpa_metric end = metric == HPA_TOTAL_BYTES ? HPA_END_BYTES : HPA_END_BLOCKS;
    return hpa_has(profile, peak) ? peak : hpa_has(profile, end) ? end : metric;
}

static void write_figures(const dhat_writer *self, const uint64_t *values)
{
    for (size_t i = 0; i < HPA_COUNT(HPA_DHAT_METRICS); i++) {
        hpa_metric metric = (hpa_metric)HPA_DHAT_METRICS[i].target;
        if (self->metrics & HPA_BIT(metric))
            hpa_json_integer(self->json, HPA_DHAT_METRICS[i].key,
                             values[stand_in_for(self->profile, metric)]);
    }
}

static void write_run(const dhat_writer *self, size_t length, uint64_t count)
{
    if (length > 1)
        hpa_json_number(self->json, NULL, hpa_format(self->writer->pool, "-%zu", length));
    hpa_json_integer(self->json, NULL, HPA_MIN(count, HPA_SATURATED_ACCESSES));
}

static void write_accesses(const dhat_writer *self, const hpa_ids *records)
{
    hpa_numbers sums =
        hpa_sum_accesses(self->writer->pool, self->profile, records->items, records->count);
    if (!sums.count)
        return;
    hpa_json_array(self->json, "acc");
    for (size_t start = 0, end = 1; end <= sums.count; end++) {
        if (end < sums.count && sums.items[end] == sums.items[start])
            continue;
        write_run(self, end - start, sums.items[start]);
        start = end;
    }
    hpa_json_end_array(self->json);
    hpa_release(sums.items);
}

static void write_point(const dhat_writer *self, const uint64_t *values, const hpa_ids *records,
                        hpa_record stack)
{
    hpa_json_object(self->json, NULL);
    write_figures(self, values);
    if (self->metrics & HPA_DHAT_ACCESSES)
        write_accesses(self, records);
    hpa_json_array(self->json, "fs");
    for (uint32_t level = 0; level < stack.depth; level++)
        hpa_json_integer(self->json, NULL, stack.frames[level] + 1);
    hpa_json_end_array(self->json);
    hpa_json_end_object(self->json);
    hpa_put(self->writer->output, "\n");
}

static void write_records(dhat_writer *self, const hpa_ids *records)
{
    const hpa_profile *profile = self->profile;
    uint64_t values[HPA_STORED_METRICS] = {0};
    bool is_empty = true;
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++) {
        bool adds_up = hpa_metric_table[metric].adds_up;
        HPA_EACH (record, *records) {
            uint64_t value = hpa_record_value(profile, *record, metric);
            values[metric] = adds_up ? values[metric] + value : HPA_MAX(values[metric], value);
        }
        self->unattributed[metric] -= adds_up ? values[metric] : 0;
        is_empty = is_empty && !(values[metric] && (self->metrics & HPA_BIT(metric)));
    }
    /* The records of a timeline are those of all its moments. */
    if (!is_empty || !profile->snapshots.count)
        write_point(self, values, records, profile->records.items[records->items[0]]);
}

static void write_points(dhat_writer *self)
{
    hpa_pool *pool = self->writer->pool;
    const hpa_profile *profile = self->profile;
    hpa_interner stacks = {0};
    hpa_ids first = {.items = HPA_NEW(pool, uint32_t, profile->records.count)}, same = {0};
    uint32_t *next = HPA_NEW(pool, uint32_t, profile->records.count);
    for (hpa_stack_id id = 0; id < profile->records.count; id++) {
        const hpa_record *record = &profile->records.items[id];
        uint32_t stack = hpa_intern(pool, &stacks, HPA_BYTES_OF(record->frames, record->depth));
        if (stack == first.count)
            first.items[first.count++] = HPA_NONE;
        next[id] = first.items[stack];
        first.items[stack] = id;
    }
    if (first.count < profile->records.count && hpa_has(profile, HPA_MAX_BYTES))
        hpa_remark(self->writer, "points with one stack are added up, and keep the larger maximum");
    HPA_EACH (head, first) {
        same.count = 0;
        for (hpa_stack_id id = *head; id != HPA_NONE; id = next[id])
            HPA_PUSH(pool, same, id);
        write_records(self, &same);
    }
}

/* The file has no totals, so what no stack explains is a point, with a frame after all others. */
static bool write_remainder(const dhat_writer *self)
{
    hpa_frame_id frame = (hpa_frame_id)self->profile->frames.count;
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++) {
        if (!self->unattributed[metric] || !(self->metrics & HPA_BIT(metric)))
            continue;
        write_point(self, self->unattributed, &(hpa_ids){0},
                    (hpa_record){.frames = &frame, .depth = 1});
        return true;
    }
    return false;
}

static void write_labels(const dhat_writer *self, bool has_remainder)
{
    hpa_pool *pool = self->writer->pool;
    hpa_json_array(self->json, "ftbl");
    hpa_json_string(self->json, NULL, "[root]");
    HPA_EACH (frame, self->profile->frames) {
        hpa_put(self->writer->output, "\n");
        hpa_json_string(self->json, NULL, hpa_written_label(pool, frame));
    }
    if (has_remainder)
        hpa_json_string(
            self->json, NULL,
            hpa_writer_selection(self->writer)->symbols.items[HPA_SYMBOL_UNATTRIBUTED].name);
    hpa_json_end_array(self->json);
}

static void choose_metrics(dhat_writer *self)
{
    hpa_writer *writer = self->writer;
    uint32_t known = self->profile->metrics;
    self->metrics = HPA_DHAT_TOTALS | (known & HPA_DHAT_LIFETIMES ? HPA_DHAT_LIFETIMES : 0)
                    | (known & HPA_DHAT_ACCESSES ? HPA_DHAT_ACCESSES : 0);
    if (!(self->metrics & known))
        hpa_refuse(writer, "the format has no place for %s", hpa_metric_names(writer->pool, known));
    writer->kept = self->metrics;
    writer->kept_parts |= HPA_PART_ACCESSES | HPA_PART_LINES;

    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++) {
        if (!(self->metrics & ~known & HPA_BIT(metric)))
            continue;
        hpa_metric stand_in = stand_in_for(self->profile, metric);
        note_placeholder(self, hpa_metric_table[metric].name, stand_in == metric);
        if (stand_in != metric)
            hpa_remark(writer, "%s repeats %s", hpa_metric_table[metric].name,
                       hpa_metric_table[stand_in].name);
    }
}

static void write_dhat(hpa_writer *writer)
{
    dhat_writer self = {
        .writer = writer, .profile = writer->profile, .json = hpa_json_new(writer->output, false)};
    choose_metrics(&self);
    memcpy(self.unattributed, self.profile->totals, sizeof self.unattributed);
    hpa_json_keep_bytes(self.json);
    hpa_json_object(self.json, NULL);
    write_header(&self);
    hpa_put(writer->output, "\n");
    hpa_json_array(self.json, "pps");
    write_points(&self);
    bool has_remainder = write_remainder(&self);
    hpa_json_end_array(self.json);
    write_labels(&self, has_remainder);
    hpa_json_end_object(self.json);
    hpa_put(writer->output, "\n");
}

const hpa_writable hpa_dhat_writable = {
    .name = "dhat", .file_names = "*.dhat|*.dhat.json|dhat.out|dhat.out.*", .write = write_dhat};
