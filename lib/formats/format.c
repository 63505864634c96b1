#include "formats/format.h"

#include <strings.h>

enum { HEAD_BYTES = 128 * 1024 };

/* In order of detection: from the surest signs to the weakest. */
const hpa_format_info hpa_format_table[] = {
    {"hpz", "hpz", "*.hpz", hpa_detect_hpz, hpa_read_hpz, hpa_write_hpz, true},
    {"mpatrol", "mpatrol", "*.mpatrol|mpatrol.out", hpa_detect_mpatrol, hpa_read_mpatrol,
     hpa_write_mpatrol, true},
    {"mpatrol-trace", "mpatrol trace", NULL, hpa_detect_mpatrol_trace, hpa_read_mpatrol_trace, NULL,
     true},
    {"heaptrack", "heaptrack", NULL, hpa_detect_heaptrack, hpa_read_heaptrack, NULL, false},
    {"massif", "Massif", "*.massif|*.ms|massif.out|massif.out.*", hpa_detect_massif,
     hpa_read_massif, hpa_write_massif, false},
    {"dhat", "DHAT", "*.dhat|*.dhat.json|dhat.out|dhat.out.*", hpa_detect_dhat, hpa_read_dhat,
     hpa_write_dhat, false},
    {"memcheck", "Memcheck", NULL, hpa_detect_memcheck, hpa_read_memcheck, NULL, false},
    {"tracemalloc", "TraceMalloc", "*.tracemalloc", hpa_detect_tracemalloc, hpa_read_tracemalloc,
     hpa_write_tracemalloc, false},
    {"folded", "folded stacks", "*.folded|*.collapsed", hpa_detect_folded, hpa_read_folded,
     hpa_write_folded, false},
    {"pprof", "pprof", "*.pprof|*.pb", NULL, NULL, hpa_write_pprof, true},
    {"speedscope", "speedscope", "*.speedscope|*.speedscope.json", NULL, NULL, hpa_write_speedscope,
     false},
    {"callgrind", "Callgrind", "*.callgrind|callgrind.out|callgrind.out.*", NULL, NULL,
     hpa_write_callgrind, false},
    {"hp", "hp", "*.hp", NULL, NULL, hpa_write_hp, false},
    {0},
};

/* Files that people mistake for ours, by how one of their lines starts. */
static const struct {
    const char *opening, *advice;
} FOREIGN[] = {
    {"TMLog", "this is Mozilla's binary --trace-malloc log; only its text dumps can be read"},
    {"# callgrind format", "this is a Callgrind file, which can be written but not read; name an "
                           "--xtree-memory-file *.ms"},
    {"events: ", "this is a Callgrind file, which can be written but not read"},
    {"SAMPLE_UNIT \"", "this is an hp2ps file, which can be written but not read"},
    {"Massif arguments:", "this is the output of ms_print; give the massif.out file itself"},
    {"heap profile:", "this is a gperftools heap profile, which cannot be read"},
};

static const hpa_format_info *format_named(hpa_pool *pool, const char *name, bool to_write)
{
    hpa_buffer names = {0};
    for (const hpa_format_info *format = hpa_format_table; format->name; format++) {
        if (to_write ? !format->write : !format->read)
            continue;
        if (strcasecmp(format->name, name) == 0)
            return format;
        hpa_append_item(pool, &names, ", ", format->name);
    }
    hpa_fail(pool, HPA_UNSUPPORTED, "cannot %s the format '%s'; choose from %s",
             to_write ? "write" : "read", name, hpa_buffer_string(pool, &names));
}

const hpa_format_info *hpa_readable_format(hpa_pool *pool, const char *name)
{
    return format_named(pool, name, false);
}

const hpa_format_info *hpa_writable_format(hpa_pool *pool, const char *name)
{
    return format_named(pool, name, true);
}

static void refuse_foreign(hpa_reader *reader, hpa_text head)
{
    enum { HEADER_LINES = 20 };
    hpa_text line;
    for (int count = 0; count < HEADER_LINES && hpa_take_line(&head, &line); count++)
        for (size_t i = 0; i < HPA_COUNT(FOREIGN); i++)
            if (hpa_starts(line, FOREIGN[i].opening))
                hpa_malformed(reader, "%s", FOREIGN[i].advice);
}

static hpa_text head_of(hpa_stream *stream)
{
    hpa_text head = hpa_stream_peek(stream, HEAD_BYTES);
    return (hpa_text){head.data, HPA_MIN(head.length, HEAD_BYTES)};
}

/* A dump may follow any amount of the program's other output. */
static bool skip_to_dump(hpa_stream *stream)
{
    hpa_text line;
    while (!hpa_detect_tracemalloc(head_of(stream))) {
        for (uint64_t enough = hpa_stream_offset(stream) + HEAD_BYTES / 2;
             hpa_stream_offset(stream) < enough;)
            if (!hpa_stream_line(stream, &line))
                return false;
    }
    return true;
}

const hpa_format_info *hpa_detect_format(hpa_reader *reader)
{
    hpa_text head = head_of(reader->stream);
    if (hpa_is_plainly_folded(head))
        return hpa_readable_format(reader->pool, "folded");
    for (const hpa_format_info *format = hpa_format_table; format->name; format++) {
        /* Nearly any text with numbers looks like folded stacks. */
        if (format->detect == hpa_detect_folded)
            refuse_foreign(reader, head);
        if (format->detect && format->detect(head))
            return format;
    }
    if (!memchr(head.data, '\0', head.length) && skip_to_dump(reader->stream))
        return hpa_readable_format(reader->pool, "tracemalloc");
    reader->stream = NULL; /* no position is to blame */
    hpa_malformed(reader, "not a heap profile of a known format (Massif, DHAT, heaptrack, Memcheck "
                          "XML, mpatrol, TraceMalloc, folded stacks, hpz); --from names one");
}

const hpa_format_info *hpa_format_of_output(hpa_pool *pool, const char *path)
{
    hpa_text name = hpa_text_of(hpa_base_name(path));
    name.length -= hpa_ends(name, ".gz")    ? strlen(".gz")
                   : hpa_ends(name, ".zst") ? strlen(".zst")
                                            : 0;
    const char *plain = hpa_copy(pool, name);
    /* "massif.out.7.hp" ends in an extension, which says more than how it starts. */
    const hpa_format_info *found = NULL;
    for (const hpa_format_info *format = hpa_format_table; format->name; format++) {
        hpa_text patterns = hpa_text_of(format->file_names), pattern;
        while (hpa_take_field(&patterns, "|", &pattern))
            if (hpa_wildcard_match(hpa_copy(pool, pattern), plain)
                && (!found || hpa_starts(pattern, "*")))
                found = format;
    }
    return found;
}
