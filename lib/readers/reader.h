/* What the readers of all formats share. */
#pragma once

#include "base/parse_ahead.h"
#include "model/replay.h"

typedef struct {
    const char *format;        /* NULL: find it from the content */
    const char *folded_metric; /* what folded stacks measure; NULL: total-bytes, with a warning */
    const hpa_moment *moments; /* to be taken exactly from an event trace */
    size_t moment_count;
    bool keeps_events;  /* of an event trace, for the exact peak of a selection */
    bool skips_rates;   /* an event trace's snapshots get no list of allocations */
    bool surveys_pages; /* of a file with addresses: which pages its live blocks touch */
    uint32_t jobs;      /* 0: one for each processor */
    hpa_limits limits;
    hpa_listener listener;
    hpa_progress *progress;
} hpa_read_options;

/* How a path is shown: "-" is standard input. */
const char *hpa_input_name(const char *path);

typedef struct {
    hpa_pool *pool; /* ends when the file has been read */
    const char *name;
    hpa_stream *stream;
    hpa_profile *profile;
    const hpa_read_options *options;
    bool told_events;
} hpa_reader;

/* What to advise a user who needs one of these metrics to record with. */
typedef struct {
    const char *profiler;
    uint32_t metrics;
} hpa_metric_source;

#define HPA_END_METRICS (HPA_BIT(HPA_END_BYTES) | HPA_BIT(HPA_END_BLOCKS))
#define HPA_TOTAL_METRICS (HPA_BIT(HPA_TOTAL_BYTES) | HPA_BIT(HPA_TOTAL_BLOCKS))
#define HPA_PEAK_METRICS (HPA_BIT(HPA_PEAK_BYTES) | HPA_BIT(HPA_PEAK_BLOCKS))
#define HPA_TRACE_METRICS                                                                          \
    (HPA_PEAK_METRICS | HPA_END_METRICS | HPA_TOTAL_METRICS | HPA_BIT(HPA_LIFETIME)                \
     | HPA_BIT(HPA_TEMPORARY_BLOCKS) | HPA_BIT(HPA_SURVIVING_BYTES)                                \
     | HPA_BIT(HPA_SURVIVING_BLOCKS) | HPA_BIT(HPA_SPACETIME))

/* A format that can be read. Its folder defines one as hpa_ID_readable, and formats.c lists it. */
typedef struct {
    const char *name, *title;
    bool (*detect)(hpa_text head);
    void (*read)(hpa_reader *reader);
    uint32_t shows; /* the set of hpa_evidence in an undamaged file; `read` withdraws the rest */
    bool (*is_unmistakable)(hpa_text head); /* optional: a test that goes before all others */
    bool has_weak_signs;          /* `detect` would also take files that are refused with advice */
    bool may_follow_other_output; /* so `detect` is tried all through a text file */
    bool may_be_empty;            /* if the user names the format */
    hpa_metric_source sources[2];
    hpa_format_traits traits;
    /* One of the profilers that write this format may have other traits. */
    struct {
        const char *profiler;
        hpa_format_traits traits;
    } dialect;
} hpa_readable;

/* "FILE:LINE", or "FILE: offset N" in a binary file. */
const char *hpa_reader_position(const hpa_reader *reader);

/* Both get the file's name and the position in front. */
#define hpa_malformed(reader, ...) hpa_fail((reader)->pool, HPA_BAD_INPUT, __VA_ARGS__)
HPA_PRINTF(3) void hpa_reader_warn(hpa_reader *reader, const char *code, const char *format, ...);

/* The same for what keeps the profile from covering its run; see model/coverage.h. */
HPA_PRINTF(3)
void hpa_reader_omit(hpa_reader *reader, hpa_omission omission, const char *format, ...);

#define HPA_MAY_BE_CUT "may-be-cut"

/* Warns that the file ends early, or fails if it has not one whole `unit`, such as "snapshot". */
void hpa_report_cut(hpa_reader *reader, uint64_t whole, const char *unit);

/* hpa_stream_line for a format without a trailer, whose files people type and join. A last line
 * without its newline is handed out too, with a warning, if it `is_well_formed`. */
bool hpa_reader_line(hpa_reader *reader, bool (*is_well_formed)(hpa_text line), hpa_text *line);

static inline hpa_parse_ahead *hpa_reader_parse_ahead(hpa_reader *reader, hpa_block_parser *parse)
{
    return hpa_start_parse_ahead(reader->pool, reader->stream, reader->options->jobs, parse);
}

/* For a format of single events. Set the profile's time unit first. */
hpa_replay *hpa_reader_replay(hpa_reader *reader);

/* For detection: consumes a whole line of the file's head, and trims it. */
bool hpa_take_line(hpa_text *head, hpa_text *line);

/* For detection: the first line that starts with `opening`, if at most a short title precedes it.
 * Otherwise empty. */
hpa_text hpa_opening_line(hpa_text head, const char *opening);

static inline bool hpa_opens_with(hpa_text head, const char *opening)
{
    return hpa_opening_line(head, opening).length > 0;
}

/* Sets the language of the frames whose source file ends in `suffix`, once all frames are read. */
void hpa_mark_language(hpa_profile *profile, const char *suffix, hpa_language language);

/* Frames by the text that they were parsed from, so that each is parsed once. */
typedef struct {
    hpa_frame (*parse)(hpa_profile *profile, hpa_text text);
    hpa_interner texts;
    hpa_ids frames;
} hpa_frame_cache;

hpa_frame_id hpa_cached_frame(hpa_reader *reader, hpa_frame_cache *cache, hpa_text text);
