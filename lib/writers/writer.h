/* Writing a profile, and what the writers of all formats share. */
#pragma once

#include "base/output.h"
#include "measure/measure.h"

typedef struct hpa_writer hpa_writer;

/* A format that can be written. Its file defines one as hpa_ID_writable, and formats.c lists it. */
typedef struct {
    const char *name;
    const char *file_names; /* patterns of output names that can mean nothing else */
    void (*write)(hpa_writer *writer);
    bool is_binary;
    bool is_gzip; /* the format itself is compressed, so a name in .gz adds no layer */
} hpa_writable;

/*
 * Returns one line on what the format could not hold and what had to be made up, or NULL. Fails
 * with HPA_UNSUPPORTED where the result would mislead. The caller finishes `output`.
 */
const char *hpa_write_profile(hpa_pool *pool, const hpa_profile *profile,
                              const hpa_writable *format, const hpa_measure_choice *choice,
                              hpa_output *output);

/* The same, but Massif's trees fold what is below `threshold` percent, as Massif's own do. */
const char *hpa_write_pruned(hpa_pool *pool, const hpa_profile *profile, const hpa_writable *format,
                             const hpa_measure_choice *choice, double threshold,
                             hpa_output *output);

/* ---- For the writers ---- */

/* What a profile holds besides metrics. */
enum {
    HPA_PART_TIMELINE = 1 << 0,
    HPA_PART_SIZES = 1 << 1,
    HPA_PART_ACCESSES = 1 << 2,
    HPA_PART_TYPES = 1 << 3,
    HPA_PART_LINES = 1 << 4,
    HPA_PART_SUPPRESSIONS = 1 << 5,
    HPA_PART_LABELS = 1 << 6,
    HPA_PART_SAMPLING = 1 << 7,
    HPA_PART_COVERAGE = 1 << 8,
    HPA_PART_SURVEYS = 1 << 9
};

struct hpa_writer {
    hpa_pool *pool; /* ends when the file has been written */
    const hpa_profile *profile;
    const hpa_writable *format;
    const hpa_measure_choice *choice;
    double threshold;
    hpa_output *output;
    uint32_t kept, kept_parts; /* sets of metrics and of parts; the remark names the others */
    hpa_buffer remarks;
    const hpa_selection *selection;
};

HPA_PRINTF(2) noreturn void hpa_refuse(const hpa_writer *writer, const char *format, ...);

/* Says what was made up or changed. A remark is made once, however often it is asked for. */
HPA_PRINTF(2) void hpa_remark(hpa_writer *writer, const char *format, ...);

/* For a format whose readers take every figure for bytes of a heap. */
void hpa_require_heap(const hpa_writer *writer);

/* For a format that lists the blocks that were not freed. */
void hpa_require_unfreed_blocks(const hpa_writer *writer);

/* Every frame of every record: row i is record i, and the last row is the remainder. */
const hpa_selection *hpa_writer_selection(hpa_writer *writer);

/* A function as the profiler spelt it; for a frame without one, what the views call it. */
const char *hpa_written_name(const hpa_selection *selection, hpa_frame_id frame);

/* The profiled command, with the suffix of model/command_suffix.h. NULL if there is neither. */
const char *hpa_written_command(hpa_writer *writer, const char *assumed_recorder);

/* A frame as Valgrind spells it. */
const char *hpa_written_label(hpa_pool *pool, const hpa_frame *frame);

/* `string` with `substitute` for each of the `forbidden` bytes, and a space for each line break. */
const char *hpa_one_line(hpa_writer *writer, const char *string, const char *forbidden,
                         char substitute);

/* What one tick of the profile's clock is, as a plural word. NULL if it has no clock. */
const char *hpa_tick_name(const hpa_profile *profile);
