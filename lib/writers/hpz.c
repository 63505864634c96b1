#include "base/encoder.h"
#include "model/labels.h"
#include "readers/hpz/layout.h"
#include "writers/writer.h"

/* One section, which is gathered in memory because its length goes before it. */
typedef struct {
    hpa_pool *pool;
    const hpa_profile *profile;
    hpa_buffer content;
    hpa_interner strings;
} hpz_writer;

static void put_number(hpz_writer *self, uint64_t number)
{
    hpa_append_varint(self->pool, &self->content, number);
}

static void put_bytes(hpz_writer *self, hpa_text bytes)
{
    put_number(self, bytes.length);
    hpa_append(self->pool, &self->content, bytes);
}

static void put_string(hpz_writer *self, const char *string)
{
    if (!string || !*string) {
        put_number(self, HPA_HPZ_NO_STRING);
        return;
    }
    size_t known = self->strings.keys.count;
    uint32_t id = hpa_intern(self->pool, &self->strings, hpa_text_of(string));
    put_number(self, id < known ? HPA_HPZ_KNOWN_STRING + id : HPA_HPZ_NEW_STRING);
    if (id == known)
        put_bytes(self, hpa_text_of(string));
}

static void put_properties(hpz_writer *self)
{
    const hpa_profile *profile = self->profile;
    size_t properties = 0;
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++)
        properties += profile->properties[property] != NULL;
    put_number(self, properties);
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++) {
        if (!profile->properties[property])
            continue;
        put_string(self, hpa_property_names[property]);
        put_string(self, profile->properties[property]);
    }
}

static void put_facts(hpz_writer *self)
{
    const hpa_profile *profile = self->profile;
    put_number(self, (uint64_t)__builtin_popcount(profile->known_facts));
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++) {
        if (!hpa_knows(profile, fact))
            continue;
        put_string(self, hpa_fact_names[fact]);
        put_number(self, profile->facts[fact]);
    }
}

/* An entry has both a number and a string, so that a reader can pass over a name that is new. */
static void put_coverage_entry(hpz_writer *self, const char *name, uint64_t number,
                               const char *string)
{
    if (!number && !string)
        return;
    put_string(self, name);
    put_number(self, number);
    put_string(self, string);
}

static void put_coverage(hpz_writer *self)
{
    hpa_coverage coverage = self->profile->coverage;
    for (hpa_evidence evidence = 0; evidence < HPA_EVIDENCE_KINDS; evidence++)
        put_coverage_entry(self, hpa_evidence_names[evidence], hpa_shows(&coverage, evidence),
                           NULL);
    for (hpa_omission omission = 0; omission < HPA_OMISSION_KINDS; omission++)
        put_coverage_entry(self, hpa_omission_table[omission].code, hpa_omits(&coverage, omission),
                           NULL);
    for (const hpa_coverage_field *field = hpa_coverage_fields; field->name; field++)
        if (field->type == HPA_STRING_FIELD)
            put_coverage_entry(self, field->name, 0,
                               HPA_COVERAGE_FIELD(const char *, &coverage, field));
        else
            put_coverage_entry(self, field->name,
                               field->type == HPA_FLAG_FIELD
                                   ? HPA_COVERAGE_FIELD(bool, &coverage, field)
                                   : HPA_COVERAGE_FIELD(uint64_t, &coverage, field),
                               NULL);
    put_string(self, NULL);
}

static void put_warnings(hpz_writer *self)
{
    put_number(self, self->profile->warnings.count);
    HPA_EACH (warning, self->profile->warnings) {
        put_string(self, warning->code);
        put_string(self, warning->message);
    }
}

static void put_suppressions(hpz_writer *self)
{
    put_number(self, self->profile->suppressions.count);
    HPA_EACH (pattern, self->profile->suppressions)
        put_string(self, *pattern);
}

static void put_labels(hpz_writer *self, hpa_label_set set)
{
    put_number(self, set.count);
    HPA_EACH (label, set) {
        put_string(self, label->key);
        put_string(self, label->value);
    }
}

static void put_metadata(hpz_writer *self)
{
    put_labels(self, (hpa_label_set){self->profile->metadata.items, self->profile->metadata.count});
}

static void put_label_sets(hpz_writer *self)
{
    size_t count = self->profile->label_sets.keys.count;
    put_number(self, count);
    for (hpa_labels_id id = 1; id <= count; id++)
        put_labels(self, hpa_labels_of(self->profile, id));
}

static unsigned flag_if(bool holds, unsigned flag)
{
    return holds ? flag : 0;
}

static void put_mappings(hpz_writer *self)
{
    put_number(self, self->profile->mappings.count);
    HPA_EACH (mapping, self->profile->mappings) {
        put_string(self, mapping->path);
        put_string(self, mapping->build_id);
        put_number(self, mapping->start);
        put_number(self, mapping->end);
        put_number(self, mapping->file_offset);
        put_number(self,
                   flag_if(mapping->has_bias, HPA_HPZ_HAS_BIAS)
                       | flag_if(mapping->has_return_addresses, HPA_HPZ_HAS_RETURN_ADDRESSES));
        if (mapping->has_bias)
            put_number(self, mapping->bias);
    }
}

static void put_frames(hpz_writer *self)
{
    uint64_t address = 0;
    put_number(self, self->profile->frames.count);
    HPA_EACH (frame, self->profile->frames) {
        put_number(self, frame->kind);
        put_string(self, frame->label);
        put_string(self, frame->function);
        put_string(self, frame->file);
        put_string(self, frame->module);
        put_number(self, frame->line);
        put_number(self, frame->homonym);
        put_number(self, flag_if(frame->has_offset, HPA_HPZ_HAS_OFFSET)
                             | flag_if(frame->mapping, HPA_HPZ_HAS_MAPPING)
                             | flag_if(frame->is_inlined, HPA_HPZ_IS_INLINED));
        if (frame->has_offset)
            put_number(self, frame->offset);
        if (frame->mapping)
            put_number(self, frame->mapping);
        put_number(self, hpa_step_between(address, frame->address));
        address = frame->address;
    }
}

static void put_languages(hpz_writer *self)
{
    size_t count = self->profile->frames.count;
    while (count && !self->profile->frames.items[count - 1].language)
        count--;
    put_number(self, count);
    for (size_t id = 0; id < count; id++)
        put_number(self, self->profile->frames.items[id].language);
}

/* Neighbours share their sites in a Massif tree, and their callers in a trace. */
static void put_record(hpz_writer *self, const hpa_record *record, const hpa_record *before)
{
    uint32_t most = HPA_MIN(record->depth, before->depth), inner = 0, outer = 0;
    while (inner < most && record->frames[inner] == before->frames[inner])
        inner++;
    while (inner + outer < most
           && record->frames[record->depth - 1 - outer]
                  == before->frames[before->depth - 1 - outer])
        outer++;
    put_string(self, record->type);
    put_number(self, inner);
    put_number(self, outer);
    put_number(self, record->depth - inner - outer);
    for (uint32_t level = inner; level < record->depth - outer; level++)
        put_number(self, record->frames[level]);
}

static void put_records(hpz_writer *self)
{
    const hpa_profile *profile = self->profile;
    put_number(self, profile->records.count);
    HPA_EACH (record, profile->records)
        put_record(self, record, record > profile->records.items ? record - 1 : &(hpa_record){0});
}

static void put_record_labels(hpz_writer *self)
{
    if (self->profile->label_sets.keys.count)
        HPA_EACH (record, self->profile->records)
            put_number(self, record->labels);
}

/* The usual wording of a well-known metric is left to the release that reads the file. */
static void put_metric_info(hpz_writer *self, hpa_metric metric)
{
    static const hpa_metric_info FURTHER = {0};
    const hpa_metric_info *info = hpa_metric_of(self->profile, metric),
                          *usual = metric < HPA_METRICS ? &hpa_metric_table[metric] : &FURTHER;
    put_string(self, info->name);
    put_string(self, hpa_same(info->title, usual->title) ? NULL : info->title);
    put_string(self, hpa_same(info->phrase, usual->phrase) ? NULL : info->phrase);
    put_number(self, info->dimension);
    put_number(self, info->quantity);
    put_number(self, info->when);
    put_number(self, info->adds_up);
    put_string(self, hpa_has(self->profile, info->blocks)
                         ? hpa_metric_of(self->profile, info->blocks)->name
                         : NULL);
}

static void put_columns(hpz_writer *self)
{
    put_number(self, (uint64_t)__builtin_popcount(self->profile->metrics));
    HPA_EACH_COLUMN (metric, self->profile) {
        const hpa_column_header *header = &self->profile->headers[metric];
        put_metric_info(self, metric);
        put_number(self, header->precision.kind);
        put_number(self, header->precision.amount);
        put_number(self, header->labels);
    }
}

static void put_metrics(hpz_writer *self)
{
    const hpa_profile *profile = self->profile;
    put_number(self, (uint64_t)__builtin_popcount(profile->metrics));
    HPA_EACH_COLUMN (metric, profile) {
        put_string(self, hpa_metric_of(profile, metric)->name);
        put_number(self, profile->totals[metric]);
        for (size_t record = 0; record < profile->records.count; record++)
            put_number(self, profile->columns[metric][record]);
    }
}

/* Bytes are stored as their distance from blocks times size, which is 0 for an exact size. */
static void put_size_rows(hpz_writer *self, const hpa_size_rows *rows, bool by_record)
{
    hpa_stack_id record = 0;
    put_number(self, rows->count);
    HPA_EACH (row, *rows) {
        if (by_record)
            put_number(self, row->record - record);
        record = row->record;
        put_number(self, row->min);
        put_number(self, row->max - row->min);
        put_number(self, row->usage.total_blocks);
        put_number(self,
                   hpa_step_between(row->usage.total_blocks * row->min, row->usage.total_bytes));
        put_number(self, row->usage.end_blocks);
        put_number(self, hpa_step_between(row->usage.end_blocks * row->min, row->usage.end_bytes));
    }
}

static void put_sizes(hpz_writer *self)
{
    put_size_rows(self, &self->profile->sizes, true);
}

static void put_bins(hpz_writer *self)
{
    put_size_rows(self, &self->profile->bins, false);
}

static void put_accesses(hpz_writer *self)
{
    hpa_stack_id record = 0;
    put_number(self, self->profile->accesses.count);
    HPA_EACH (run, self->profile->accesses) {
        put_number(self, run->record - record);
        put_number(self, run->length);
        put_number(self, run->count);
        record = run->record;
    }
}

static void put_snapshots(hpz_writer *self)
{
    hpa_snapshot before = {0};
    put_number(self, self->profile->snapshots.count);
    HPA_EACH (snapshot, self->profile->snapshots) {
        put_number(self, snapshot->number - before.number);
        put_number(self, snapshot->time - before.time);
        put_number(self, snapshot->heap);
        put_number(self, snapshot->extra);
        put_number(self, snapshot->stacks);
        unsigned kind = snapshot->marked_peak ? HPA_HPZ_PEAK_SNAPSHOT
                        : snapshot->detailed  ? HPA_HPZ_DETAILED_SNAPSHOT
                                              : HPA_HPZ_PLAIN_SNAPSHOT;
        put_number(self, kind + (snapshot->clock_rewind ? HPA_HPZ_REWOUND : 0));
        if (snapshot->clock_rewind)
            put_number(self, snapshot->clock_rewind);
        if (snapshot->detailed)
            put_bytes(self, snapshot->shares);
        before = *snapshot;
    }
}

static void put_rss(hpz_writer *self)
{
    const hpa_snapshots *all = &self->profile->snapshots;
    const hpa_snapshot *before = all->items;
    uint64_t count = 0, rss = 0;
    HPA_EACH (snapshot, *all)
        count += snapshot->has_rss;
    put_number(self, count);
    HPA_EACH (snapshot, *all) {
        if (!snapshot->has_rss)
            continue;
        put_number(self, (uint64_t)(snapshot - before));
        put_number(self, hpa_step_between(rss, snapshot->rss));
        before = snapshot;
        rss = snapshot->rss;
    }
}

static void put_allocations(hpz_writer *self)
{
    const hpa_snapshots *all = &self->profile->snapshots;
    const hpa_snapshot *before = all->items;
    uint64_t count = 0, bytes = 0, blocks = 0;
    HPA_EACH (snapshot, *all)
        count += snapshot->has_allocated;
    put_number(self, count);
    HPA_EACH (snapshot, *all) {
        if (!snapshot->has_allocated)
            continue;
        put_number(self, (uint64_t)(snapshot - before));
        put_number(self, snapshot->allocated_bytes - bytes);
        put_number(self, snapshot->allocated_blocks - blocks);
        if (snapshot->detailed)
            put_bytes(self, snapshot->allocations);
        before = snapshot;
        bytes = snapshot->allocated_bytes;
        blocks = snapshot->allocated_blocks;
    }
}

static void put_survey(hpz_writer *self, const hpa_survey *survey)
{
    put_number(self, survey->process);
    put_string(self, survey->program);
    put_number(self, survey->allocator);
    put_number(self, flag_if(survey->is_at_exit, HPA_HPZ_AT_EXIT)
                         | flag_if(survey->is_lower_bound, HPA_HPZ_LOWER_BOUND)
                         | flag_if(survey->is_partial, HPA_HPZ_PARTIAL));
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++)
        put_number(self, survey->parts[part]);
    put_number(self, survey->heap);
    put_number(self, survey->untold);
    put_number(self, survey->arena_ends);
    put_number(self, survey->kernel_rss);
    put_number(self, survey->recorder);
    put_number(self, survey->highest_rss);
    put_bytes(self, survey->rows);
    put_number(self, survey->holders.count);
    HPA_EACH (holder, survey->holders) {
        put_number(self, holder->part);
        put_string(self, holder->name);
        put_number(self, holder->bytes);
        put_number(self, holder->threads);
    }
    put_number(self, survey->cell_bytes);
    put_bytes(self, survey->cells);
}

static void put_surveys(hpz_writer *self)
{
    uint64_t time = 0;
    put_number(self, self->profile->surveys.count);
    HPA_EACH (survey, self->profile->surveys) {
        put_number(self, survey->time - time);
        put_survey(self, survey);
        time = survey->time;
    }
}

/* A section is required if a reader that passed over it would show wrong or misleading figures. */
static const struct {
    const char *tag;
    void (*put)(hpz_writer *self);
    unsigned need;
} SECTIONS[] = {
    {"properties", put_properties, HPA_HPZ_REQUIRED},
    {"facts", put_facts, HPA_HPZ_REQUIRED},
    {"coverage", put_coverage, HPA_HPZ_REQUIRED},
    {"warnings", put_warnings, HPA_HPZ_REQUIRED},
    {"suppressions", put_suppressions, HPA_HPZ_REQUIRED},
    {"metadata", put_metadata, HPA_HPZ_OPTIONAL},
    {"label-sets", put_label_sets, HPA_HPZ_REQUIRED},
    {"mappings", put_mappings, HPA_HPZ_REQUIRED},
    {"frames", put_frames, HPA_HPZ_REQUIRED},
    {"languages", put_languages, HPA_HPZ_OPTIONAL},
    {"records", put_records, HPA_HPZ_REQUIRED},
    {"record-labels", put_record_labels, HPA_HPZ_OPTIONAL},
    {"columns", put_columns, HPA_HPZ_REQUIRED},
    {"metrics", put_metrics, HPA_HPZ_REQUIRED},
    {"sizes", put_sizes, HPA_HPZ_OPTIONAL},
    {"bins", put_bins, HPA_HPZ_OPTIONAL},
    {"accesses", put_accesses, HPA_HPZ_OPTIONAL},
    {"snapshots", put_snapshots, HPA_HPZ_OPTIONAL},
    {"rss", put_rss, HPA_HPZ_OPTIONAL},
    {"allocations", put_allocations, HPA_HPZ_OPTIONAL},
    {"surveys", put_surveys, HPA_HPZ_OPTIONAL},
};

static void write_section(const hpa_writer *writer, hpa_output *payload, size_t index)
{
    hpz_writer body = {.pool = hpa_pool_new(writer->pool), .profile = writer->profile}, head = body;
    SECTIONS[index].put(&body);
    bool is_empty = !body.content.count || (body.content.count == 1 && !body.content.items[0]);
    if (!is_empty) {
        put_bytes(&head, hpa_text_of(SECTIONS[index].tag));
        put_number(&head, SECTIONS[index].need);
        put_number(&head, body.content.count);
        hpa_write(payload, hpa_buffer_text(&head.content));
        hpa_write(payload, hpa_buffer_text(&body.content));
    }
    hpa_pool_free(body.pool);
}

static void write_hpz(hpa_writer *writer)
{
    static const char VERSION[HPA_HPZ_VERSION_BYTES] = {HPA_HPZ_VERSION};
    hpa_put(writer->output, HPA_HPZ_MAGIC);
    hpa_write(writer->output, (hpa_text){VERSION, sizeof VERSION});
    hpa_output *payload = hpa_zstd_into(writer->output);
    for (size_t index = 0; index < HPA_COUNT(SECTIONS); index++)
        write_section(writer, payload, index);
    hpa_write(payload, (hpa_text){"", 1}); /* an empty tag ends the sections */
    hpa_output_finish(payload);
    writer->kept = writer->kept_parts = ~0U;
}

const hpa_writable hpa_hpz_writable = {
    .name = "hpz", .file_names = "*.hpz", .write = write_hpz, .is_binary = true};
