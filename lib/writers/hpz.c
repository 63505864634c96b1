#include "base/encoder.h"
#include "readers/hpz/layout.h"
#include "writers/writer.h"

typedef struct {
    hpa_pool *pool;
    const hpa_profile *profile;
    hpa_output *output;
    hpa_interner strings;
} hpz_writer;

static void put_number(hpz_writer *self, uint64_t number)
{
    char bytes[HPA_VARINT_BYTES];
    hpa_write(self->output, (hpa_text){bytes, hpa_encode_varint(bytes, number)});
}

static void put_bytes(hpz_writer *self, hpa_text bytes)
{
    put_number(self, bytes.length);
    hpa_write(self->output, bytes);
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

static void put_description(hpz_writer *self)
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
    put_number(self, (uint64_t)__builtin_popcount(profile->known_facts));
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++) {
        if (!hpa_knows(profile, fact))
            continue;
        put_string(self, hpa_fact_names[fact]);
        put_number(self, profile->facts[fact]);
    }
    put_number(self, profile->warnings.count);
    HPA_EACH (warning, profile->warnings) {
        put_string(self, warning->code);
        put_string(self, warning->message);
    }
    put_number(self, profile->suppressions.count);
    HPA_EACH (pattern, profile->suppressions)
        put_string(self, *pattern);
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
        put_number(self, frame->has_offset);
        if (frame->has_offset)
            put_number(self, frame->offset);
        put_number(self, hpa_step_between(address, frame->address));
        address = frame->address;
    }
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
    put_number(self, (uint64_t)__builtin_popcount(profile->metrics));
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++) {
        if (!hpa_has(profile, metric))
            continue;
        put_string(self, hpa_metric_table[metric].name);
        put_number(self, profile->totals[metric]);
        for (size_t record = 0; record < profile->records.count; record++)
            put_number(self, profile->columns[metric][record]);
    }
}

/* Bytes are stored as their distance from blocks times size, which is 0 for an exact size. */
static void put_sizes(hpz_writer *self, const hpa_size_rows *rows, bool by_record)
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
        put_number(self, kind + (snapshot->clock_rewind ? HPA_HPZ_SET_BACK : 0));
        if (snapshot->clock_rewind)
            put_number(self, snapshot->clock_rewind);
        if (snapshot->detailed)
            put_bytes(self, snapshot->shares);
        before = *snapshot;
    }
}

static void write_hpz(hpa_writer *writer)
{
    static const char VERSION[HPA_HPZ_VERSION_BYTES] = {HPA_HPZ_VERSION};
    hpa_put(writer->output, HPA_HPZ_MAGIC);
    hpa_write(writer->output, (hpa_text){VERSION, sizeof VERSION});
    hpz_writer self = {
        .pool = writer->pool, .profile = writer->profile, .output = hpa_zstd_into(writer->output)};
    put_description(&self);
    put_frames(&self);
    put_records(&self);
    put_sizes(&self, &self.profile->sizes, true);
    put_sizes(&self, &self.profile->bins, false);
    put_accesses(&self);
    put_snapshots(&self);
    hpa_output_finish(self.output);
    writer->kept = ~0U;
}

const hpa_writable hpa_hpz_writable = {
    .name = "hpz", .file_names = "*.hpz", .write = write_hpz, .is_binary = true};
