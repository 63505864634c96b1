#include "readers/heap_dump/dump.h"

#include "model/in_use.h"
#include "model/sampling.h"
#include "model/sizes.h"

#include <math.h>

enum { MOST_TITLE_LINES = 8, LONGEST_REMARK = 1000 };

bool hpa_dump_opens_with(hpa_text head, const char *opening)
{
    hpa_text line;
    for (int titles = 0; titles < MOST_TITLE_LINES && hpa_take_line(&head, &line);
         titles += line.length && !hpa_take_any_case(&line, "%warn"))
        if (hpa_take_any_case(&line, opening))
            return true;
    return false;
}

hpa_text hpa_open_dump(hpa_dump *dump)
{
    hpa_reader *reader = dump->reader;
    hpa_buffer remark = {0};
    for (hpa_text line; hpa_stream_line(reader->stream, &line);) {
        hpa_text rest = line = hpa_trim(line);
        if (hpa_take_any_case(&rest, "heap_v2/") || hpa_take_any_case(&rest, "heap profile:")) {
            dump->profiler_remark = remark.count ? hpa_buffer_string(reader->pool, &remark) : NULL;
            return line;
        }
        if (hpa_take_any_case(&rest, "--- symbol"))
            hpa_read_symbol_table(reader, &dump->addresses);
        else if (hpa_take_any_case(&rest, "--- profile"))
            hpa_malformed(reader, "this is the output of --raw in the layout of a CPU profile, "
                                  "which does not say what it counts; give the dump itself");
        else if (hpa_take_any_case(&rest, "--- contention"))
            hpa_malformed(reader, "this is a profile of lock contention, not of the heap");
        else if (hpa_take_any_case(&rest, "%warn") && hpa_trim(rest).length
                 && remark.count < LONGEST_REMARK)
            hpa_append_item(reader->pool, &remark, " ", hpa_copy(reader->pool, hpa_trim(rest)));
    }
    if (hpa_stream_ends_early(reader->stream))
        hpa_report_cut(reader, 0, "stack");
    hpa_malformed(reader, "found no line that starts with 'heap_v2/' or 'heap profile:'");
}

/* Consumes a number and the sign that follows it. */
static bool take_count(const hpa_dump *dump, hpa_text *line, uint64_t *count, const char *sign)
{
    *line = hpa_trim(*line);
    if (line->length > 1 && line->data[0] == '-' && hpa_is_digit(line->data[1]))
        hpa_refuse_difference(dump->reader);
    if (!hpa_take_decimal(line, count))
        return false;
    *line = hpa_trim(*line);
    return hpa_take(line, sign);
}

/* Up to gperftools 2.10 a count of blocks has 32 bits and a sign, so it wraps at 2^31. Under
 * HEAP_PROFILE_MMAP, a mapping that is unmapped in pieces leaves a live count just below 0. */
static bool take_blocks(hpa_dump *dump, hpa_text *line, uint64_t *blocks, bool is_live)
{
    enum { MOST_PIECES = 1 << 24 };
    const uint64_t WRAP = (uint64_t)1 << 32;
    *line = hpa_trim(*line);
    bool is_negative = dump->has_signed_blocks && hpa_take(line, "-");
    if (!take_count(dump, line, blocks, ":") || (is_negative && *blocks > WRAP / 2))
        return false;
    if (is_negative && is_live && *blocks < MOST_PIECES) {
        dump->lacks_live_blocks = true;
        *blocks = 0;
    } else if (is_negative) {
        *blocks = WRAP - *blocks;
    }
    return true;
}

hpa_usage hpa_take_counts(hpa_dump *dump, hpa_text *line)
{
    hpa_usage usage;
    hpa_text whole = hpa_trim(*line);
    if (!take_blocks(dump, line, &usage.end_blocks, true)
        || !take_count(dump, line, &usage.end_bytes, "[")
        || !take_blocks(dump, line, &usage.total_blocks, false)
        || !take_count(dump, line, &usage.total_bytes, "]"))
        hpa_malformed(dump->reader,
                      "expected 'BLOCKS: BYTES [BLOCKS: BYTES]' with numbers below 2^64, found "
                      "'%.*s'",
                      HPA_QUOTE(whole));
    *line = hpa_trim(*line);
    return usage;
}

static void unsample(const hpa_dump *dump, uint64_t *blocks, uint64_t *bytes,
                     double (*to_integer)(double))
{
    if (!*blocks || !dump->period)
        return;
    double weight = hpa_sample_weight((double)*bytes / (double)*blocks, (double)dump->period);
    if ((double)HPA_MAX(*blocks, *bytes) * weight >= 0x1p64)
        hpa_fail_for_overflow(dump->reader->pool);
    *blocks = (uint64_t)to_integer((double)*blocks * weight);
    *bytes = (uint64_t)to_integer((double)*bytes * weight);
}

hpa_usage hpa_unsampled(const hpa_dump *dump, hpa_usage samples, double (*to_integer)(double))
{
    if (!dump->has_totals)
        samples.total_blocks = samples.total_bytes = 0;
    unsample(dump, &samples.end_blocks, &samples.end_bytes, to_integer);
    unsample(dump, &samples.total_blocks, &samples.total_bytes, to_integer);
    return samples;
}

hpa_stack_id hpa_dump_record(hpa_dump *dump, hpa_labels_id labels)
{
    hpa_record record = hpa_record_of(&dump->stack);
    record.labels = labels;
    return hpa_intern_record(dump->reader->profile, record);
}

void hpa_start_live_columns(const hpa_dump *dump)
{
    hpa_profile *profile = dump->reader->profile;
    hpa_enable_metrics(profile, dump->has_totals
                                    ? HPA_USAGE_METRICS
                                    : HPA_BIT(HPA_END_BYTES) | HPA_BIT(HPA_END_BLOCKS));
    hpa_mark_dump(profile);
    /* At a period of 1, every block is a sample. */
    if (dump->period > 1)
        hpa_set_sampled(profile, dump->period);
}

void hpa_charge_dump(const hpa_dump *dump, hpa_stack_id record, hpa_usage usage)
{
    hpa_profile *profile = dump->reader->profile;
    if (dump->has_totals) {
        hpa_charge_usage(profile, record, usage);
        return;
    }
    hpa_charge(profile, record, HPA_END_BYTES, usage.end_bytes);
    hpa_charge(profile, record, HPA_END_BLOCKS, usage.end_blocks);
}

void hpa_report_missing_map(const hpa_dump *dump)
{
    hpa_stream_ends_early(dump->reader->stream);
    if (!dump->stacks)
        hpa_report_cut(dump->reader, 0, "stack");
    hpa_reader_omit(dump->reader, HPA_CUT_OFF,
                    "the file ends before its memory map, so it was probably cut off; using the "
                    "%" PRIu64 " whole stack%s before, whose addresses have no module",
                    dump->stacks, dump->stacks == 1 ? "" : "s");
}
