#include "readers/formats.h"

#include "base/option_name.h"
#include "readers/crash_signs.h"
#include "readers/log.h"
#include "readers/lsan/read.h"

#include <strings.h>

enum { HEAD_BYTES = 128 * 1024, SECOND_LOOK_BYTES = 32 << 20 };

/* In order of detection: from the surest signs to the weakest. */
// clang-format off
#define FORMATS(ROW) \
    ROW(hpz) \
    ROW(mpatrol) \
    ROW(mpatrol_trace) \
    ROW(memray) \
    ROW(pprof) \
    ROW(heaptrack) \
    ROW(massif) \
    ROW(v8) \
    ROW(dhat) \
    ROW(memcheck) \
    ROW(jemalloc) \
    ROW(gperftools) \
    ROW(mtrace) \
    ROW(lsan) \
    ROW(memcheck_text) \
    ROW(tracemalloc) \
    ROW(folded)
// clang-format on

#define DECLARE(id) extern const hpa_readable hpa_##id##_readable;
#define POINT_TO(id) &hpa_##id##_readable,
FORMATS(DECLARE)
const hpa_readable *const hpa_readables[] = {FORMATS(POINT_TO) NULL};

/* Files that people mistake for ours, by how one of their lines starts. */
static const struct {
    const char *opening, *advice;
} FOREIGN[] = {
    {"TMLog", "this is Mozilla's binary --trace-malloc log; only its text dumps can be read"},
    {"# callgrind format", "this is a Callgrind file, which can be written but not read; name an "
                           "--xtree-memory-file *.ms"},
    {"events: ", "this is a Callgrind file, which can be written but not read"},
    {"SAMPLE_UNIT \"", "this is an hp2ps file, which can be written but not read"},
    {"# strings: 0", "heaptrack recorded nothing: the program crashed, or called _exit or exec, "
                     "before its first events were written"},
    {"Massif arguments:", "this is the output of ms_print; give the massif.out file itself"},
    {"--- heapz ", "this is a heap profile of Java in text; `pprof -proto` converts it"},
    {"--- contention", "this is a profile of lock contention, not of the heap"},
    {"--- mutex:", "this is a profile of lock contention, not of the heap"},
    {"goroutine profile:", "this is a goroutine profile, not a heap profile"},
};

const hpa_readable *hpa_find_readable(const char *name)
{
    const hpa_readable *const *format = hpa_readables;
    while (*format && strcasecmp((*format)->name, name) != 0)
        format++;
    return *format;
}

hpa_format_traits hpa_format_traits_of(const hpa_profile *profile)
{
    const char *name = profile->properties[HPA_PROPERTY_FORMAT];
    const hpa_readable *format = name ? hpa_find_readable(name) : NULL;
    if (!format)
        return (hpa_format_traits){0};
    bool is_dialect =
        format->dialect.profiler
        && hpa_same(format->dialect.profiler, profile->properties[HPA_PROPERTY_PROFILER]);
    return is_dialect ? format->dialect.traits : format->traits;
}

static int alphabetically(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

const char *hpa_profilers_recording(hpa_pool *pool, hpa_metric metric)
{
    hpa_strings names = {0};
    for (const hpa_readable *const *format = hpa_readables; *format; format++)
        for (size_t i = 0; i < HPA_COUNT((*format)->sources); i++)
            if ((*format)->sources[i].metrics & HPA_BIT(metric))
                HPA_PUSH(pool, names, (*format)->sources[i].profiler);
    HPA_SORT(names, alphabetically);
    hpa_buffer list = {0};
    HPA_EACH (name, names)
        hpa_append_item(pool, &list, name == &HPA_LAST(names) ? " or " : ", ", *name);
    return hpa_buffer_string(pool, &list);
}

static const char *readable_names(hpa_pool *pool)
{
    hpa_buffer names = {0};
    for (const hpa_readable *const *format = hpa_readables; *format; format++)
        hpa_append_item(pool, &names, ", ", (*format)->name);
    return hpa_buffer_string(pool, &names);
}

const hpa_readable *hpa_readable_format(hpa_pool *pool, const char *name)
{
    const hpa_readable *format = hpa_find_readable(name);
    if (!format)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot read the format '%s'; choose from %s", name,
                 readable_names(pool));
    return format;
}

static const char *foreign_advice(hpa_text head)
{
    enum { HEADER_LINES = 20 };
    hpa_text line;
    for (int count = 0; count < HEADER_LINES && hpa_take_line(&head, &line); count++)
        for (size_t i = 0; i < HPA_COUNT(FOREIGN); i++)
            if (hpa_starts(line, FOREIGN[i].opening))
                return FOREIGN[i].advice;
    return NULL;
}

/* A report may be legible within an archive while its other members are not. */
static void refuse_container(hpa_reader *reader, hpa_text head)
{
    static const struct {
        size_t offset;
        const char *magic, *advice;
    } CONTAINERS[] = {
        {0, "PK\3\4", "this is a zip archive; unpack it first"},
        {0, "PK\5\6", "this is an empty zip archive"},
        {0, "7z\xbc\xaf", "this is a 7z archive; unpack it first"},
        {0, "Rar!\x1a", "this is a RAR archive; unpack it first"},
        {0, "\x04\x22\x4d\x18", "this is compressed with LZ4; unpack it first"},
        {257, "ustar", "this is a tar archive; unpack it first"},
        {0, "\177ELF", "this is a program or a core file; give the profile or log that it wrote"},
    };
    if (hpa_memray_readable.detect(head))
        return; /* it compresses its own files with LZ4 */
    /* A tar header pads its fields with NULs, which tells it from text that says "mustard". */
    for (size_t i = 0; i < HPA_COUNT(CONTAINERS); i++)
        if (head.length > CONTAINERS[i].offset
            && (!CONTAINERS[i].offset || memchr(head.data, '\0', CONTAINERS[i].offset))
            && hpa_starts(hpa_after(head, CONTAINERS[i].offset), CONTAINERS[i].magic))
            hpa_malformed(reader, "%s", CONTAINERS[i].advice);
}

/* ASCII in UTF-16 has a NUL in every other byte. */
static bool looks_like_utf16(hpa_text head)
{
    size_t nuls[2] = {0};
    for (size_t i = 0; i < head.length; i++)
        nuls[i % 2] += !head.data[i];
    return (nuls[0] > head.length / 4) != (nuls[1] > head.length / 4);
}

static hpa_text head_of(hpa_stream *stream)
{
    hpa_text head = hpa_stream_peek(stream, HEAD_BYTES);
    return (hpa_text){head.data, HPA_MIN(head.length, HEAD_BYTES)};
}

/* The format of a dump or a report that stands anywhere in `text`, or NULL. */
static const hpa_readable *format_within(hpa_text text)
{
    const hpa_readable *const *format = hpa_readables;
    while (*format && !((*format)->may_follow_other_output && (*format)->detect(text)))
        format++;
    return *format;
}

/* A dump may follow any amount of the program's other output. NULL if none does; `advice` then
 * says what that output is, if it tells. */
static const hpa_readable *skip_to_dump(hpa_stream *stream, const char **advice)
{
    for (hpa_text line;;) {
        const hpa_readable *format = format_within(head_of(stream));
        if (format)
            return format;
        *advice = *advice ? *advice : hpa_log_advice(head_of(stream));
        *advice = *advice ? *advice : hpa_sanitizer_failure(head_of(stream));
        for (uint64_t enough = hpa_stream_offset(stream) + HEAD_BYTES / 2;
             hpa_stream_offset(stream) < enough;)
            if (!hpa_stream_line(stream, &line))
                return NULL;
    }
}

/* A program's output before a dump, such as "step 1", "step 2", can pass for folded stacks. */
static const hpa_readable *after_second_look(hpa_stream *stream, const hpa_readable *format)
{
    const hpa_readable *within =
        format->has_weak_signs ? format_within(hpa_stream_peek(stream, SECOND_LOOK_BYTES)) : NULL;
    return within ? within : format;
}

/* What the file is, if its beginning shows that it is no plain log. Otherwise NULL. It consumes
 * nothing, and fails for an archive or a program. */
static const char *other_kind_of_file(hpa_reader *reader)
{
    hpa_text head = head_of(reader->stream), start = hpa_trim(head);
    refuse_container(reader, head);
    if (!head.length)
        return NULL;
    for (const hpa_readable *const *each = hpa_readables; *each; each++) {
        const hpa_readable *format = *each;
        if (format != &hpa_lsan_readable && format != &hpa_memcheck_text_readable
            && ((format->is_unmistakable && format->is_unmistakable(head))
                || (!format->has_weak_signs && format->detect(head))))
            return hpa_format(reader->pool,
                              "this is a profile in the format %s, not a log; leave out %s",
                              format->name, hpa_option_name(reader->pool, "from"));
    }
    if (looks_like_utf16(head))
        return "this looks like UTF-16 without a byte order mark; convert it to UTF-8 with iconv";
    if (hpa_take_any_case(&start, "<!doctype html") || hpa_take_any_case(&start, "<html"))
        return "this is a web page, not a log";
    return foreign_advice(head);
}

static void read_lsan(hpa_reader *reader)
{
    hpa_read_lsan(reader, other_kind_of_file(reader));
}

const hpa_readable hpa_lsan_readable = {
    .name = "lsan",
    .title = "LeakSanitizer",
    .detect = hpa_mentions_lsan,
    .read = read_lsan,
    .shows = HPA_SHOWS_HEAP,
    .may_follow_other_output = true,
    .may_be_empty = true,
    .sources = {{"LeakSanitizer", HPA_END_METRICS}},
    .traits = {.deeper_stacks_advice =
                   "record whole stacks with ASAN_OPTIONS=fast_unwind_on_malloc=0",
               .starts_in_interceptor = true}};

const hpa_readable *hpa_detect_format(hpa_reader *reader)
{
    hpa_text head = head_of(reader->stream);
    refuse_container(reader, head);
    for (const hpa_readable *const *format = hpa_readables; *format; format++)
        if ((*format)->is_unmistakable && (*format)->is_unmistakable(head))
            return *format;
    for (const hpa_readable *const *format = hpa_readables; *format; format++) {
        if ((*format)->has_weak_signs && foreign_advice(head))
            hpa_malformed(reader, "%s", foreign_advice(head));
        if ((*format)->detect(head))
            return after_second_look(reader->stream, *format);
    }
    const char *advice = NULL;
    const hpa_readable *later =
        memchr(head.data, '\0', head.length) ? NULL : skip_to_dump(reader->stream, &advice);
    if (later)
        return later;
    reader->stream = NULL; /* no position is to blame */
    if (advice)
        hpa_malformed(reader, "%s", advice);
    hpa_malformed(reader,
                  "not a heap profile of a known format (%s), nor a log with a leak report; %s "
                  "names one",
                  readable_names(reader->pool), hpa_option_name(reader->pool, "from"));
}
