/* The captures of memray, the memory profiler for Python. */
#include "model/column.h"
#include "readers/memray/aggregated.h"
#include "readers/memray/events.h"
#include "readers/memray/lz4.h"

static bool detect(hpa_text head)
{
    /* Nothing comes before the magic that LZ4 could refer to, so it stands there as it is. */
    enum { LZ4_HEADER_BYTES = 40 };
    if (hpa_starts(head, HPA_LZ4_MAGIC))
        return hpa_find((hpa_text){head.data, HPA_MIN(head.length, LZ4_HEADER_BYTES)},
                        HPA_MEMRAY_MAGIC);
    return head.length >= sizeof HPA_MEMRAY_MAGIC
           && memcmp(head.data, HPA_MEMRAY_MAGIC, sizeof HPA_MEMRAY_MAGIC) == 0;
}

static bool starts_workers(const hpa_profile *profile)
{
    HPA_EACH (frame, profile->frames)
        if (hpa_same(frame->function, "_launch")
            && hpa_matches_any("*/multiprocessing/popen_*.py", frame->file))
            return true;
    return false;
}

static void note_what_is_missing(hpa_reader *reader, const hpa_memray_capture *capture)
{
    enum { NOTABLE_SHARE = 5 }; /* one fifth */
    const hpa_memray_header *header = &capture->header;
    hpa_profile *profile = reader->profile;
    if (header->is_native)
        hpa_reader_warn(reader, "native-frames",
                        "the capture has native frames, but only Python's are read; the memory of "
                        "native code counts at the Python line that called it");
    if (header->hides_small_objects
        && capture->most_arena_bytes > profile->totals[HPA_PEAK_BYTES] / NOTABLE_SHARE)
        hpa_reader_warn(reader, "python-arenas",
                        "objects of up to 512 bytes appear only as whole arenas, each charged to "
                        "the line that happened to need a new one; to see the objects, record with "
                        "`memray run --trace-python-allocators`");
    if (!header->follows_forks && starts_workers(profile))
        hpa_reader_omit(reader, HPA_MISSING_PROCESSES,
                        "the program started workers with multiprocessing, and their memory is not "
                        "in the capture; `memray run --follow-fork` records those that are forked");
}

static void read_memray(hpa_reader *reader)
{
    if (hpa_starts(hpa_stream_peek(reader->stream, strlen(HPA_LZ4_MAGIC)), HPA_LZ4_MAGIC))
        reader->stream = hpa_lz4_content(reader->stream);
    hpa_profile *profile = reader->profile;
    hpa_memray_capture capture = {.input = {.reader = reader, .stream = reader->stream},
                                  .pool = hpa_pool_new(reader->pool)};
    capture.header = hpa_read_memray_header(&capture.input);
    hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, "ms");
    hpa_switch_memray_thread(&capture, 0); /* records have this thread until one names another */
    if (capture.header.is_aggregated)
        hpa_read_memray_sums(&capture);
    else
        hpa_read_memray_events(&capture);
    hpa_label_memray_threads(&capture);
    /* Tracking stops when the script returns, so its global variables are still live. */
    if (hpa_shows(&profile->coverage, HPA_SHOWS_END))
        hpa_word_column(profile, HPA_END_BYTES, NULL, "live before Python's teardown");
    reader->stream = NULL; /* the rest is about the whole file */
    note_what_is_missing(reader, &capture);
}

const hpa_readable hpa_memray_readable = {
    .name = "memray",
    .title = "memray",
    .detect = detect,
    .read = read_memray,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_WHOLE_RUN) | HPA_BIT(HPA_SHOWS_ALLOCATOR)
             | HPA_BIT(HPA_SHOWS_UNWINDING) | HPA_BIT(HPA_SHOWS_WHOLE_STACKS),
    .is_unmistakable = detect,
    .sources = {{"memray", HPA_TRACE_METRICS}},
    .traits = {.run_with = "memray",
               .more_snapshots_advice = "record a longer run, and without memray's --aggregate"}};
