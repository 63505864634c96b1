#include "model/profile.h"

/* These are keys in JSON output and in hpz files. */
const char *const hpa_property_names[HPA_PROPERTIES] = {
    [HPA_PROPERTY_FORMAT] = "format",
    [HPA_PROPERTY_PROFILER] = "profiler",
    [HPA_PROPERTY_COMMAND] = "command",
    [HPA_PROPERTY_DESCRIPTION] = "description",
    [HPA_PROPERTY_UNIT] = "unit",
    [HPA_PROPERTY_TIME_UNIT] = "time-unit",
    [HPA_PROPERTY_ROOT_LABEL] = "root-label",
    [HPA_PROPERTY_MODE] = "mode",
    [HPA_PROPERTY_VERB] = "verb",
    [HPA_PROPERTY_ONE_UNIT] = "one-unit",
    [HPA_PROPERTY_BLOCKS] = "blocks-word",
    [HPA_PROPERTY_MILLION_TICKS] = "million-ticks",
};

const char *const hpa_fact_names[HPA_FACTS] = {
    [HPA_FACT_END_TIME] = "end-time",
    [HPA_FACT_PEAK_TIME] = "peak-time",
    [HPA_FACT_TICKS_PER_UNIT] = "ticks-per-unit",
    [HPA_FACT_SHORT_LIFETIME] = "short-lifetime",
    [HPA_FACT_THRESHOLD] = "threshold",
    [HPA_FACT_HAS_OVERHEAD] = "has-overhead",
    [HPA_FACT_REALLOC_STAYS] = "realloc-stays",
    [HPA_FACT_EXACT_SIZES] = "exact-sizes",
    [HPA_FACT_SMALL_BOUND] = "small-bound",
    [HPA_FACT_MEDIUM_BOUND] = "medium-bound",
    [HPA_FACT_LARGE_BOUND] = "large-bound",
    [HPA_FACT_OPEN_BIN] = "open-bin",
    [HPA_FACT_PEAK_RSS] = "peak-rss-bytes",
    [HPA_FACT_PEAK_RSS_OF_RUN] = "whole-run-peak-rss-bytes",
    [HPA_FACT_MOST_LIVE_BLOCKS] = "most-live-blocks",
    [HPA_FACT_RESERVED_BYTES] = "reserved-bytes",
    [HPA_FACT_INTERNAL_BYTES] = "internal-bytes",
    [HPA_FACT_SUPPRESSED_BYTES] = "profiler-suppressed-bytes",
    [HPA_FACT_SUPPRESSED_BLOCKS] = "profiler-suppressed-blocks",
    [HPA_FACT_SUPPRESSED_RECORDS] = "profiler-suppressed-records",
};

hpa_profile *hpa_profile_new(hpa_pool *parent, const hpa_limits *limits)
{
    hpa_pool *pool = hpa_pool_new(parent);
    hpa_profile *profile = HPA_NEW(pool, hpa_profile, 1);
    profile->pool = pool;
    profile->limits = *limits;
    profile->properties[HPA_PROPERTY_UNIT] = HPA_UNIT_BYTES;
    for (hpa_metric metric = 0; metric < HPA_METRICS; metric++)
        profile->headers[metric].info = hpa_metric_table[metric];
    HPA_RESERVE(pool, profile->records, 1);
    return profile;
}

bool hpa_counts_bytes(const hpa_profile *profile)
{
    return hpa_ends(hpa_text_of(profile->properties[HPA_PROPERTY_UNIT]), HPA_UNIT_BYTES);
}

const hpa_note *hpa_find_note(const hpa_notes *notes, const char *code)
{
    HPA_EACH (note, *notes)
        if (hpa_same(note->code, code))
            return note;
    return NULL;
}

const char *hpa_profile_string(hpa_profile *profile, hpa_text text)
{
    if (!text.length)
        return NULL;
    hpa_buffer spelt = {0};
    if (memchr(text.data, '\0', text.length)) {
        for (size_t i = 0; i < text.length; i++)
            hpa_append(profile->pool, &spelt,
                       text.data[i] ? (hpa_text){text.data + i, 1} : hpa_text_of("\\x00"));
        text = hpa_buffer_text(&spelt);
    }
    hpa_check_count(profile, profile->strings.keys.count / 4);
    uint32_t id = hpa_intern(profile->pool, &profile->strings, text);
    hpa_release(spelt.items);
    return profile->strings.keys.items[id].data;
}

void hpa_set_property(hpa_profile *profile, hpa_property property, const char *value)
{
    profile->properties[property] = hpa_profile_string(profile, hpa_text_of(value));
}

void hpa_set_fact(hpa_profile *profile, hpa_fact fact, uint64_t value)
{
    profile->facts[fact] = value;
    profile->known_facts |= HPA_BIT(fact);
}

void hpa_set_coverage(hpa_profile *profile, hpa_coverage coverage)
{
    for (const hpa_coverage_field *field = hpa_coverage_fields; field->name; field++) {
        if (field->type != HPA_STRING_FIELD)
            continue;
        const char **string = &HPA_COVERAGE_FIELD(const char *, &coverage, field);
        *string = hpa_profile_string(profile, hpa_text_of(*string));
    }
    profile->coverage = coverage;
}

void hpa_omit(hpa_profile *profile, hpa_omission omission, const char *message)
{
    profile->coverage.omissions |= HPA_BIT(omission);
    profile->coverage.evidence &= ~hpa_omission_table[omission].withdraws;
    hpa_warn(profile, hpa_omission_table[omission].code, message);
}

void hpa_warn(hpa_profile *profile, const char *code, const char *message)
{
    if (hpa_find_note(&profile->warnings, code))
        return;
    hpa_note note = {hpa_copy(profile->pool, hpa_text_of(code)),
                     hpa_copy(profile->pool, hpa_text_of(message))};
    HPA_PUSH(profile->pool, profile->warnings, note);
}

hpa_frame_id hpa_append_frame(hpa_profile *profile, hpa_frame frame)
{
    hpa_check_count(profile, profile->frames.count + 1);
    HPA_PUSH(profile->pool, profile->frames, frame);
    return (hpa_frame_id)profile->frames.count - 1;
}

hpa_frame_id hpa_intern_frame(hpa_profile *profile, hpa_frame frame)
{
    _Static_assert(sizeof frame == 4 * sizeof(char *) + 32,
                   "a frame is hashed whole, so it has no padding");
    uint64_t hash = hpa_hash(&frame, sizeof frame);
    hpa_probe probe = hpa_index_probe(&profile->frame_index, hash);
    hpa_frame_id id;
    while ((id = hpa_probe_next(&probe)) != HPA_NONE)
        if (memcmp(&profile->frames.items[id], &frame, sizeof frame) == 0)
            return id;
    id = hpa_append_frame(profile, frame);
    hpa_index_add(profile->pool, &profile->frame_index, hash, id);
    return id;
}

static void size_column(hpa_profile *profile, hpa_metric metric)
{
    profile->columns[metric] = hpa_resize(profile->pool, profile->columns[metric],
                                          profile->records.capacity, sizeof(uint64_t));
}

/* A recursion that allocates at every level gives stacks that each end with the one before. Such a
 * stack only puts its inner frames in front of that one's, where room is kept for them. */
static const hpa_frame_id *keep_frames(hpa_profile *profile, hpa_record record)
{
    enum { DEEP = 64 };
    hpa_record last = profile->records.count ? HPA_LAST(profile->records) : (hpa_record){0};
    bool extends = last.depth >= DEEP && record.depth >= last.depth
                   && last.frames == profile->room_for_frames.end
                   && memcmp(record.frames + (record.depth - last.depth), last.frames,
                             last.depth * sizeof *last.frames)
                          == 0;
    size_t fresh = record.depth - (extends ? last.depth : 0);
    if (!extends || fresh > profile->room_for_frames.count) {
        size_t size = extends ? 2 * (size_t)record.depth : record.depth;
        profile->room_for_frames.end = HPA_NEW(profile->pool, hpa_frame_id, size) + size;
        profile->room_for_frames.count = size;
        fresh = record.depth;
    }
    profile->room_for_frames.end -= fresh;
    profile->room_for_frames.count -= fresh;
    if (fresh)
        memcpy(profile->room_for_frames.end, record.frames, fresh * sizeof *record.frames);
    return profile->room_for_frames.end;
}

hpa_stack_id hpa_append_record(hpa_profile *profile, hpa_record record)
{
    hpa_stack_id id = (hpa_stack_id)profile->records.count;
    profile->frames_in_records += record.depth;
    hpa_check_count(profile, id + 1);
    hpa_check_limit(profile->pool, &profile->limits, HPA_LIMIT_FRAMES, profile->frames_in_records);

    bool grows = id == profile->records.capacity;
    record.frames = keep_frames(profile, record);
    HPA_PUSH(profile->pool, profile->records, record);
    HPA_EACH_COLUMN (metric, profile) {
        if (grows)
            size_column(profile, metric);
        profile->columns[metric][id] = 0;
    }
    return id;
}

hpa_stack_id hpa_intern_record(hpa_profile *profile, hpa_record record)
{
    size_t bytes = record.depth * sizeof *record.frames;
    uint64_t hash =
        hpa_hash(record.frames, bytes) + ((uintptr_t)record.type / 8 + record.labels) * 0x9E3779B1U;
    hpa_probe probe = hpa_index_probe(&profile->record_index, hash);
    hpa_stack_id id;
    while ((id = hpa_probe_next(&probe)) != HPA_NONE) {
        const hpa_record *known = &profile->records.items[id];
        if (known->depth == record.depth && known->type == record.type
            && known->labels == record.labels
            && (!bytes || memcmp(known->frames, record.frames, bytes) == 0))
            return id;
    }
    id = hpa_append_record(profile, record);
    hpa_index_add(profile->pool, &profile->record_index, hash, id);
    return id;
}

void hpa_enable_metrics(hpa_profile *profile, uint32_t set)
{
    for (hpa_metric metric = 0; metric < HPA_COLUMNS; metric++) {
        if (!(set & HPA_BIT(metric)) || profile->columns[metric])
            continue;
        size_column(profile, metric);
        memset(profile->columns[metric], 0, profile->records.count * sizeof(uint64_t));
        profile->metrics |= HPA_BIT(metric);
    }
}

void hpa_drop_metrics(hpa_profile *profile, uint32_t set)
{
    for (hpa_metric metric = 0; metric < HPA_COLUMNS; metric++) {
        if (!(set & HPA_BIT(metric)))
            continue;
        hpa_release(profile->columns[metric]);
        profile->columns[metric] = NULL;
        profile->totals[metric] = 0;
        profile->headers[metric] = (hpa_column_header){0};
        if (metric < HPA_METRICS)
            profile->headers[metric].info = hpa_metric_table[metric];
    }
    profile->metrics &= ~set;
    HPA_EACH_COLUMN (metric, profile)
        if (metric >= HPA_METRICS && !hpa_has(profile, profile->headers[metric].info.blocks))
            profile->headers[metric].info.blocks = HPA_NO_METRIC;
}

void hpa_charge(hpa_profile *profile, hpa_stack_id record, hpa_metric metric, uint64_t amount)
{
    if (!profile->columns[metric])
        hpa_enable_metrics(profile, HPA_BIT(metric));
    if (hpa_metric_of(profile, metric)->adds_up)
        profile->totals[metric] = hpa_add(profile->pool, profile->totals[metric], amount);
    if (record != HPA_NONE)
        profile->columns[metric][record] =
            hpa_add(profile->pool, profile->columns[metric][record], amount);
}

const char *hpa_program_name(hpa_pool *pool, const hpa_profile *profile)
{
    const char *command = profile->properties[HPA_PROPERTY_COMMAND];
    return command ? hpa_base_name(hpa_copy(pool, (hpa_text){command, strcspn(command, " ")}))
                   : NULL;
}
