#include "writers/writer.h"

#include "model/column.h"
#include "model/command_suffix.h"
#include "model/frame_label.h"

static const struct {
    uint32_t part;
    const char *name;
} PARTS[] = {
    {HPA_PART_TIMELINE, "the timeline"},
    {HPA_PART_SURVEYS, "the surveys of the resident set"},
    {HPA_PART_SIZES, "block sizes"},
    {HPA_PART_ACCESSES, "access counts"},
    {HPA_PART_TYPES, "types"},
    {HPA_PART_LINES, "source lines"},
    {HPA_PART_SUPPRESSIONS, "embedded suppressions"},
    {HPA_PART_LABELS, "threads and labels"},
    {HPA_PART_SAMPLING, "the sampling period, so its estimates will pass for exact figures"},
    {HPA_PART_COVERAGE, "the note that the profile is incomplete, filtered or merged, so it will "
                        "pass for a whole run"},
};

void hpa_refuse(const hpa_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = hpa_format_list(writer->pool, format, arguments);
    va_end(arguments);
    hpa_fail(writer->pool, HPA_UNSUPPORTED, "cannot write this %s profile as %s: %s",
             writer->profile->properties[HPA_PROPERTY_PROFILER], writer->format->name, reason);
}

void hpa_remark(hpa_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *remark = hpa_format_list(writer->pool, format, arguments);
    va_end(arguments);
    if (!hpa_find(hpa_buffer_text(&writer->remarks), remark))
        hpa_append_item(writer->pool, &writer->remarks, "; ", remark);
}

void hpa_require_heap(const hpa_writer *writer)
{
    const char *unit = writer->profile->properties[HPA_PROPERTY_UNIT];
    if (!hpa_same(unit, HPA_UNIT_BYTES))
        hpa_refuse(writer,
                   "it counts %s, which would pass for bytes of a heap; hpz and pprof keep the "
                   "unit",
                   unit);
}

void hpa_require_unfreed_blocks(const hpa_writer *writer)
{
    uint32_t missing =
        (HPA_BIT(HPA_END_BYTES) | HPA_BIT(HPA_END_BLOCKS)) & ~writer->profile->metrics;
    if (missing)
        hpa_refuse(writer,
                   "the format tells which blocks were never freed, and this profile lacks %s; "
                   "made-up figures would pass for leaks",
                   hpa_metric_names(writer->pool, missing));
}

const hpa_selection *hpa_writer_selection(hpa_writer *writer)
{
    if (writer->selection)
        return writer->selection;
    /* A file gets all unfreed memory, whether or not it can hold the suppressions. */
    hpa_profile *whole = HPA_NEW(writer->pool, hpa_profile, 1);
    *whole = *writer->profile;
    whole->suppressions.count = 0;
    writer->selection =
        hpa_select(writer->pool, whole, &(hpa_select_options){.keep_allocators = true});
    return writer->selection;
}

const char *hpa_written_name(const hpa_selection *selection, hpa_frame_id frame)
{
    const hpa_symbol *symbol = &selection->symbols.items[selection->symbol_of_frame[frame]];
    const char *function = selection->frames.items[frame].function;
    /* A symbol has a line only where the profiler's name for it says nothing. */
    return function && !symbol->line ? function : symbol->name;
}

const char *hpa_written_command(hpa_writer *writer, const char *assumed_recorder)
{
    bool keeps_sampling = writer->kept_parts & HPA_PART_SAMPLING;
    if (!keeps_sampling && hpa_is_estimate(writer->profile, hpa_next_column(writer->profile, 0)))
        hpa_remark(writer,
                   "other tools will not see the sampling period, and take the estimates for "
                   "exact figures");
    writer->kept_parts |= HPA_PART_COVERAGE | HPA_PART_SAMPLING;
    return hpa_command_with_suffix(writer->pool, writer->profile, assumed_recorder, keeps_sampling);
}

const char *hpa_written_label(hpa_pool *pool, const hpa_frame *frame)
{
    hpa_frame placed = *frame;
    if (!frame->function && !frame->address)
        placed.address = frame->offset;
    return hpa_frame_label(pool, &placed);
}

const char *hpa_one_line(hpa_writer *writer, const char *string, const char *forbidden,
                         char substitute)
{
    if (!strpbrk(string, "\r\n") && !strpbrk(string, forbidden))
        return string;
    hpa_remark(writer, "characters that the format reserves are replaced");
    char *copy = hpa_copy(writer->pool, hpa_text_of(string));
    for (char *at = copy; *at; at++) {
        if (*at == '\r' || *at == '\n')
            *at = ' ';
        if (strchr(forbidden, *at))
            *at = substitute;
    }
    return copy;
}

const char *hpa_tick_name(const hpa_profile *profile)
{
    static const char *const NAMES[][2] = {
        {"i", "instructions"}, {"instrs", "instructions"}, {"B", "bytes"},
        {"s", "seconds"},      {"ms", "milliseconds"},     {"µs", "microseconds"},
    };
    const char *unit = profile->properties[HPA_PROPERTY_TIME_UNIT];
    uint64_t ticks = profile->facts[HPA_FACT_TICKS_PER_UNIT];
    if (ticks > 1)
        return hpa_same(unit, "s") && ticks == 1000000 ? "microseconds" : "ticks";
    for (size_t i = 0; i < HPA_COUNT(NAMES); i++)
        if (hpa_same(unit, NAMES[i][0]))
            return NAMES[i][1];
    return unit;
}

static uint32_t parts_of(const hpa_profile *profile)
{
    uint32_t parts = (profile->snapshots.count ? HPA_PART_TIMELINE : 0U)
                     | (profile->sizes.count || profile->bins.count ? HPA_PART_SIZES : 0U)
                     | (profile->surveys.count ? HPA_PART_SURVEYS : 0U)
                     | (profile->accesses.count ? HPA_PART_ACCESSES : 0U)
                     | (profile->suppressions.count ? HPA_PART_SUPPRESSIONS : 0U);
    HPA_EACH (record, profile->records)
        parts |= (record->type ? HPA_PART_TYPES : 0U)
                 | (record->labels != profile->records.items->labels ? HPA_PART_LABELS : 0U);
    HPA_EACH_COLUMN (metric, profile)
        parts |= hpa_is_estimate(profile, metric) ? HPA_PART_SAMPLING : 0U;
    HPA_EACH (frame, profile->frames)
        parts |= frame->line ? HPA_PART_LINES : 0U;
    return parts;
}

static const char *whole_remark(hpa_pool *pool, hpa_writer *writer, const hpa_profile *profile)
{
    uint32_t lost = profile->metrics & ~writer->kept,
             lost_parts = (parts_of(profile)
                           | (hpa_coverage_words(writer->pool, profile) ? HPA_PART_COVERAGE : 0U))
                          & ~writer->kept_parts;
    hpa_buffer names = {0}, line = {0};
    hpa_append_string(writer->pool, &names, hpa_column_names(writer->pool, profile, lost));
    for (size_t i = 0; i < HPA_COUNT(PARTS); i++)
        if (lost_parts & PARTS[i].part)
            hpa_append_item(writer->pool, &names, ", ", PARTS[i].name);
    if (names.count)
        hpa_append_format(pool, &line, "the %s file cannot hold %s", writer->format->name,
                          hpa_buffer_string(writer->pool, &names));
    if (writer->remarks.count)
        hpa_append_item(pool, &line, "; ", hpa_buffer_string(writer->pool, &writer->remarks));
    return line.count ? hpa_buffer_string(pool, &line) : NULL;
}

const char *hpa_write_pruned(hpa_pool *pool, const hpa_profile *profile, const hpa_writable *format,
                             const hpa_measure_choice *choice, double threshold, hpa_output *output)
{
    static const hpa_measure_choice DEFAULT_CHOICE = {0};
    hpa_writer writer = {.pool = hpa_pool_new(pool),
                         .profile = profile,
                         .format = format,
                         .choice = choice ? choice : &DEFAULT_CHOICE,
                         .threshold = threshold,
                         .output = output};
    format->write(&writer);
    const char *remark = whole_remark(pool, &writer, profile);
    hpa_pool_free(writer.pool);
    return remark;
}

const char *hpa_write_profile(hpa_pool *pool, const hpa_profile *profile,
                              const hpa_writable *format, const hpa_measure_choice *choice,
                              hpa_output *output)
{
    return hpa_write_pruned(pool, profile, format, choice, 0, output);
}
