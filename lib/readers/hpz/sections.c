/* Lists grow as their entries arrive, so a false count costs no memory. The checksum comes last,
 * so every value is checked as if there were none. */
#include "readers/hpz/sections.h"

#include "model/column.h"
#include "model/labels.h"
#include "model/mapping.h"
#include "model/sizes.h"
#include "readers/hpz/migration.h"
#include "readers/hpz/surveys.h"

/* Of warnings, metadata and columns, each of which is compared with those before it. */
enum { MOST_NAMED_ENTRIES = 1000 };

/* `count` for a name that a later release has added. */
static unsigned index_of_name(const char *name, const char *const *names, unsigned count)
{
    unsigned index = 0;
    while (index < count && !hpa_same(names[index], name))
        index++;
    return index;
}

static void read_properties(hpz_reader *self)
{
    for (size_t left = get_count(self); left; left--) {
        unsigned property = index_of_name(get_name(self), hpa_property_names, HPA_PROPERTIES);
        const char *value = get_string(self);
        if (property < HPA_PROPERTIES)
            self->profile->properties[property] = value;
    }
}

static void read_facts(hpz_reader *self)
{
    hpa_profile *profile = self->profile;
    for (size_t left = get_count(self); left; left--) {
        const char *name = get_name(self);
        unsigned fact = index_of_name(name, hpa_fact_names, HPA_FACTS);
        uint64_t value = get_number(self);
        if (fact < HPA_FACTS)
            hpa_set_fact(profile, (hpa_fact)fact, value);
        else
            hpa_migrate_fact(profile, name, value);
    }
    for (int size_class = 1; size_class < HPA_SIZE_CLASSES; size_class++)
        require(self,
                hpa_class_bound(profile, size_class - 1) < hpa_class_bound(profile, size_class),
                "the bounds of the size classes do not rise");
}

static void set_coverage_entry(hpa_coverage *coverage, const char *name, uint64_t number,
                               const char *string)
{
    unsigned evidence = index_of_name(name, hpa_evidence_names, HPA_EVIDENCE_KINDS);
    hpa_omission omission = hpa_omission_with_code(hpa_text_of(name));
    const hpa_coverage_field *field = hpa_coverage_fields;
    while (field->name && !hpa_same(field->name, name))
        field++;
    if (evidence < HPA_EVIDENCE_KINDS && number)
        coverage->evidence |= HPA_BIT(evidence);
    else if (omission < HPA_OMISSION_KINDS && number)
        coverage->omissions |= HPA_BIT(omission);
    else if (field->name && field->type == HPA_FLAG_FIELD)
        HPA_COVERAGE_FIELD(bool, coverage, field) = number;
    else if (field->name && field->type == HPA_NUMBER_FIELD)
        HPA_COVERAGE_FIELD(uint64_t, coverage, field) = number;
    else if (field->name)
        HPA_COVERAGE_FIELD(const char *, coverage, field) = string;
}

static void read_coverage(hpz_reader *self)
{
    hpa_coverage *coverage = &self->profile->coverage;
    *coverage = (hpa_coverage){0};
    self->has_coverage = true;
    size_t count = 0;
    for (const char *name; (name = get_string(self));) {
        require(self, ++count < MOST_NAMED_ENTRIES, "its coverage has too many entries");
        uint64_t number = get_number(self);
        set_coverage_entry(coverage, name, number, get_string(self));
    }
    if (coverage->unseen_cause >= HPA_UNSEEN_CAUSES)
        coverage->unseen_cause = HPA_UNSEEN_MAPPINGS;
}

static void read_warnings(hpz_reader *self)
{
    for (size_t left = get_below(self, MOST_NAMED_ENTRIES, "too many warnings"); left; left--) {
        const char *code = get_name(self);
        hpa_warn(self->profile, code, get_name(self));
    }
}

static void read_suppressions(hpz_reader *self)
{
    hpa_profile *profile = self->profile;
    for (size_t left = get_count(self); left; left--) {
        const char *pattern = get_string(self);
        if (pattern)
            HPA_PUSH(profile->pool, profile->suppressions, pattern);
    }
}

static void read_metadata(hpz_reader *self)
{
    for (size_t left = get_below(self, MOST_NAMED_ENTRIES, "too much metadata"); left; left--) {
        const char *key = get_name(self);
        hpa_set_metadata(self->profile, key, get_name(self));
    }
}

static void read_label_sets(hpz_reader *self)
{
    hpa_pool *pool = self->reader->pool;
    hpa_labels set = {0};
    for (size_t left = get_count(self); left; left--) {
        set.count = 0;
        for (size_t labels = get_count(self); labels; labels--) {
            hpa_label label = {.key = get_name(self)};
            label.value = get_name(self);
            HPA_PUSH(pool, set, label);
        }
        HPA_PUSH(pool, self->label_sets, hpa_intern_labels(self->profile, set.items, set.count));
    }
}

/* A number that counts `ids` from 1, or 0 for none. */
static uint32_t get_id(hpz_reader *self, const hpa_ids *ids, const char *otherwise)
{
    uint32_t number = get_below(self, ids->count + 1, otherwise);
    return number ? ids->items[number - 1] : 0;
}

static hpa_labels_id get_labels(hpz_reader *self)
{
    return get_id(self, &self->label_sets, "a set of labels does not exist");
}

static void read_mappings(hpz_reader *self)
{
    for (size_t left = get_count(self); left; left--) {
        hpa_mapping mapping = {.path = get_string(self)};
        mapping.build_id = get_string(self);
        mapping.start = get_number(self);
        mapping.end = get_number(self);
        mapping.file_offset = get_number(self);
        uint32_t flags =
            get_below(self, 2ULL * HPA_HPZ_HAS_RETURN_ADDRESSES, "a mapping has an unknown flag");
        mapping.has_bias = flags & HPA_HPZ_HAS_BIAS;
        mapping.has_return_addresses = flags & HPA_HPZ_HAS_RETURN_ADDRESSES;
        mapping.bias = mapping.has_bias ? get_number(self) : 0;
        HPA_PUSH(self->reader->pool, self->mappings, hpa_intern_mapping(self->profile, mapping));
    }
}

static void read_frames(hpz_reader *self)
{
    uint64_t highest_flag = self->version == 1 ? HPA_HPZ_HAS_OFFSET : HPA_HPZ_IS_INLINED;
    uint64_t address = 0;
    for (size_t left = get_count(self); left; left--) {
        hpa_frame frame = {.kind =
                               (uint8_t)get_below(self, HPA_FRAME_KINDS, "unknown kind of frame")};
        frame.label = get_string(self);
        frame.function = get_string(self);
        frame.file = get_string(self);
        frame.module = get_string(self);
        frame.line = get_below(self, 1ULL << 32, "a line number has more than 32 bits");
        frame.homonym = get_below(self, UINT32_MAX, "too many functions have one name");
        uint32_t flags = get_below(self, 2 * highest_flag, "a frame has an unknown flag");
        frame.has_offset = flags & HPA_HPZ_HAS_OFFSET;
        frame.is_inlined = flags & HPA_HPZ_IS_INLINED;
        frame.offset = frame.has_offset ? get_number(self) : 0;
        if (flags & HPA_HPZ_HAS_MAPPING)
            frame.mapping = get_id(self, &self->mappings, "a mapping does not exist");
        frame.address = address = hpa_after_step(address, get_number(self));
        hpa_append_frame(self->profile, frame);
    }
}

static void read_languages(hpz_reader *self)
{
    size_t count = get_below(self, self->profile->frames.count + 1, "a frame does not exist");
    for (size_t id = 0; id < count; id++) {
        uint64_t language = get_number(self); /* a later release may know more of them */
        self->profile->frames.items[id].language =
            language < HPA_LANGUAGES ? (uint8_t)language : HPA_LANGUAGE_UNKNOWN;
    }
}

static void read_records(hpz_reader *self)
{
    static const char TOO_MUCH[] = "a stack shares more frames than the one before it has";
    hpa_pool *pool = self->reader->pool;
    hpa_profile *profile = self->profile;
    hpa_ids stack = {0};
    hpa_record before = {0};
    for (size_t left = get_count(self); left; left--) {
        const char *type = get_string(self);
        stack.count = get_below(self, before.depth + 1, TOO_MUCH);
        uint32_t outer = get_below(self, before.depth - stack.count + 1, TOO_MUCH);
        for (uint64_t own = get_number(self); own; own--)
            hpa_extend_stack(pool, profile, &stack,
                             get_below(self, profile->frames.count, "a frame does not exist"));
        for (; outer; outer--)
            hpa_extend_stack(pool, profile, &stack, before.frames[before.depth - outer]);
        hpa_append_record(
            profile,
            (hpa_record){.frames = stack.items, .depth = (uint32_t)stack.count, .type = type});
        before = HPA_LAST(profile->records);
    }
}

static void read_record_labels(hpz_reader *self)
{
    HPA_EACH (record, self->profile->records)
        record->labels = get_labels(self);
}

static hpa_metric_info get_metric_info(hpz_reader *self)
{
    hpa_metric_info info = {.name = get_name(self)};
    info.title = get_string(self);
    info.phrase = get_string(self);
    info.dimension = get_below(self, HPA_DIMENSIONS, "a column has an unknown unit");
    info.quantity = get_below(self, HPA_QUANTITIES, "a column has an unknown quantity");
    info.when = get_below(self, HPA_WHENS, "a column has an unknown moment");
    info.adds_up = get_below(self, 2, "a flag is neither 0 nor 1");
    info.blocks = hpa_find_column(self->profile, hpa_text_of(get_string(self)));
    return info;
}

static void read_columns(hpz_reader *self)
{
    hpa_profile *profile = self->profile;
    for (size_t left = get_below(self, MOST_NAMED_ENTRIES, "too many columns"); left; left--) {
        hpa_metric_info info = get_metric_info(self);
        hpa_precision precision = {
            .kind = get_below(self, HPA_PRECISIONS, "a column has an unknown precision")};
        precision.amount = get_number(self);
        hpa_labels_id labels = get_labels(self);
        hpa_metric metric = hpa_find_metric(hpa_text_of(info.name));
        if (metric == HPA_NO_METRIC)
            metric = hpa_add_column(profile, info);
        if (metric == HPA_NO_METRIC || metric == HPA_SPACETIME)
            continue; /* read_metrics warns of it */
        hpa_enable_metrics(profile, HPA_BIT(metric));
        hpa_column_header *header = &profile->headers[metric];
        hpa_word_column(profile, metric, info.title, info.phrase);
        header->precision = precision;
        header->labels = labels;
    }
}

static void read_metrics(hpz_reader *self)
{
    hpa_profile *profile = self->profile;
    for (size_t left = get_count(self); left; left--) {
        const char *name = get_name(self);
        hpa_metric metric = hpa_find_column(profile, hpa_text_of(name));
        uint64_t total = get_number(self);
        if (metric == HPA_NO_METRIC || metric == HPA_SPACETIME) {
            hpa_reader_warn(self->reader, "unknown-metric",
                            "passed over the metric '%.*s', which a later release wrote",
                            HPA_QUOTE(hpa_text_of(name)));
            for (size_t record = 0; record < profile->records.count; record++)
                get_number(self);
            continue;
        }
        require(self, !(self->valued_metrics & HPA_BIT(metric)), "a metric is repeated");
        require(self, hpa_metric_of(profile, metric)->adds_up || !total, "a maximum has a total");
        self->valued_metrics |= HPA_BIT(metric);
        hpa_enable_metrics(profile, HPA_BIT(metric));
        profile->totals[metric] = total;
        for (size_t record = 0; record < profile->records.count; record++)
            profile->columns[metric][record] = get_number(self);
    }
}

static hpa_stack_id get_later_record(hpz_reader *self, hpa_stack_id record)
{
    return record
           + get_below(self, self->profile->records.count - record, "a stack does not exist");
}

static void read_size_rows(hpz_reader *self, hpa_size_rows *rows, bool by_record)
{
    hpa_size_row row = {.record = by_record ? 0 : HPA_NONE};
    for (size_t left = get_count(self); left; left--) {
        if (by_record)
            row.record = get_later_record(self, row.record);
        row.min = get_number(self);
        row.max = hpa_add(self->reader->pool, row.min, get_number(self));
        row.usage.total_blocks = get_number(self);
        row.usage.total_bytes = hpa_after_step(row.usage.total_blocks * row.min, get_number(self));
        row.usage.end_blocks = get_number(self);
        row.usage.end_bytes = hpa_after_step(row.usage.end_blocks * row.min, get_number(self));
        require(self,
                row.min == row.max || !by_record || !hpa_knows(self->profile, HPA_FACT_EXACT_SIZES),
                "an exact size is a range");
        HPA_PUSH(self->profile->pool, *rows, row);
    }
}

static void read_sizes(hpz_reader *self)
{
    read_size_rows(self, &self->profile->sizes, true);
}

static void read_bins(hpz_reader *self)
{
    read_size_rows(self, &self->profile->bins, false);
}

static void read_accesses(hpz_reader *self)
{
    hpa_access_run run = {0};
    uint32_t accessed = 0;
    for (size_t left = get_count(self); left; left--) {
        hpa_stack_id record = get_later_record(self, run.record);
        accessed = record == run.record ? accessed + run.length : 0;
        run.record = record;
        run.length = get_below(self, HPA_LONGEST_ACCESSED_BLOCK - accessed + 1,
                               "access counts for too long a block");
        require(self, run.length, "a run of access counts is empty");
        run.count = get_below(self, HPA_SATURATED_ACCESSES + 1, "an access count is too high");
        HPA_PUSH(self->profile->pool, self->profile->accesses, run);
    }
}

static void read_snapshots(hpz_reader *self)
{
    hpa_snapshot snapshot = {0};
    for (size_t left = get_count(self); left; left--) {
        snapshot.number = hpa_add(self->reader->pool, snapshot.number, get_number(self));
        snapshot.time = hpa_add(self->reader->pool, snapshot.time, get_number(self));
        snapshot.heap = get_number(self);
        snapshot.extra = get_number(self);
        snapshot.stacks = get_number(self);
        uint32_t kind = get_below(self, 2ULL * HPA_HPZ_REWOUND, "unknown kind of snapshot");
        snapshot.clock_rewind = kind >= HPA_HPZ_REWOUND ? get_number(self) : 0;
        kind %= HPA_HPZ_REWOUND;
        snapshot.detailed = kind != HPA_HPZ_PLAIN_SNAPSHOT;
        snapshot.marked_peak = kind == HPA_HPZ_PEAK_SNAPSHOT;
        snapshot.shares = get_bytes(self, snapshot.detailed ? get_number(self) : 0);
        hpa_append_snapshot(self->profile, snapshot);
    }
}

/* The snapshot that an entry names by its distance from that of the entry before. */
static hpa_snapshot *get_later_snapshot(hpz_reader *self, size_t *index)
{
    const hpa_snapshots *all = &self->profile->snapshots;
    *index += get_below(self, all->count - *index, "a snapshot does not exist");
    return &all->items[*index];
}

static void read_rss(hpz_reader *self)
{
    size_t index = 0;
    uint64_t rss = 0;
    for (size_t left = get_count(self); left; left--) {
        hpa_snapshot *snapshot = get_later_snapshot(self, &index);
        snapshot->rss = rss = hpa_after_step(rss, get_number(self));
        snapshot->has_rss = true;
    }
}

static void read_allocations(hpz_reader *self)
{
    hpa_pool *pool = self->profile->pool;
    size_t index = 0;
    uint64_t bytes = 0, blocks = 0;
    for (size_t left = get_count(self); left; left--) {
        hpa_snapshot *snapshot = get_later_snapshot(self, &index);
        snapshot->allocated_bytes = bytes = hpa_add(pool, bytes, get_number(self));
        snapshot->allocated_blocks = blocks = hpa_add(pool, blocks, get_number(self));
        snapshot->has_allocated = true;
        hpa_text packed = get_bytes(self, snapshot->detailed ? get_number(self) : 0);
        if (packed.length)
            snapshot->allocations = (hpa_text){hpa_copy(pool, packed), packed.length};
    }
}

const hpa_hpz_section hpa_hpz_sections[] = {
    {"properties", read_properties, 1},
    {"facts", read_facts, 1},
    {"coverage", read_coverage, 2},
    {"warnings", read_warnings, 1},
    {"suppressions", read_suppressions, 1},
    {"metadata", read_metadata, 2},
    {"label-sets", read_label_sets, 2},
    {"mappings", read_mappings, 2},
    {"frames", read_frames, 1},
    {"languages", read_languages, 2},
    {"records", read_records, 1},
    {"record-labels", read_record_labels, 2},
    {"columns", read_columns, 2},
    {"metrics", read_metrics, 1},
    {"sizes", read_sizes, 1},
    {"bins", read_bins, 1},
    {"accesses", read_accesses, 1},
    {"snapshots", read_snapshots, 1},
    {"rss", read_rss, 2},
    {"allocations", read_allocations, 2},
    {"surveys", hpa_read_hpz_surveys, 2},
    {NULL, NULL, 0},
};
