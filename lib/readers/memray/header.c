#include "readers/memray/header.h"

enum { OLDEST_VERSION = 11, SEARCH_PATHS_VERSION = 13, NEWEST_VERSION = 13 };
enum { PYMALLOC = 1, DEBUG_PYMALLOC = 2 };

static void require_known_version(hpa_reader *reader, uint32_t version)
{
    if (version < OLDEST_VERSION || version > NEWEST_VERSION)
        hpa_malformed(reader,
                      "this capture has version %" PRIu32 " of memray's format, and only versions "
                      "%d to %d can be read; record with memray 1.11 to 1.20",
                      version, OLDEST_VERSION, NEWEST_VERSION);
}

/* Consumes "PATH/memray run OPTIONS", which leaves the program and its arguments. Returns false
 * for the command of a program that started the tracking by itself. */
static bool take_memray_run(hpa_pool *pool, hpa_text *command, bool *follows_forks)
{
    hpa_text rest = *command, launcher, word;
    if (!hpa_find(rest, " run ") || !hpa_take_field(&rest, " run ", &launcher))
        return false;
    const char *path = hpa_copy(pool, launcher);
    if (!hpa_matches_any("memray|memray3*", hpa_base_name(path))
        && !hpa_matches_any("*memray/__main__.py|-m", path))
        return false;
    while (hpa_starts(rest, "-") && !hpa_starts(rest, "-m ") && !hpa_starts(rest, "-c ")
           && hpa_take_field(&rest, " ", &word)) {
        *follows_forks = *follows_forks || hpa_starts(word, "--fol");
        /* These options have a value, and may be abbreviated or joined to others. */
        if (!hpa_find(word, "=")
            && (hpa_starts(word, "--")
                    ? hpa_starts(word, "--o") || hpa_starts(word, "--live-p")
                    : hpa_matches_any("-o|-p|-fo|-qo|-fqo|-qfo", hpa_copy(pool, word))))
            hpa_take_field(&rest, " ", &word);
    }
    hpa_take(&rest, "-m ");
    *command = rest;
    return true;
}

static void describe_run(hpa_reader *reader, hpa_memray_header *header, hpa_text command,
                         uint64_t pid)
{
    hpa_profile *profile = reader->profile;
    profile->coverage.pid = pid;
    if (!take_memray_run(reader->pool, &command, &header->follows_forks))
        hpa_omit(profile, HPA_ATTACHED,
                 hpa_format(reader->pool,
                            "%s: tracking began in a running program, with memray.Tracker or "
                            "`memray attach`, so what was allocated before is missing",
                            reader->name));
    if (header->follows_forks)
        profile->coverage.evidence &= ~HPA_BIT(HPA_SHOWS_WHOLE_RUN);

    /* A forked child has its parent's header, and only its file's name, NAME.PID, tells them apart.
     * With the same command, the two would pass for repeats of one run. */
    const char *text = hpa_copy(reader->pool, command);
    if (header->follows_forks
        && hpa_ends(hpa_text_of(reader->name), hpa_format(reader->pool, ".%" PRIu64, pid)))
        text = hpa_format(reader->pool, "%s (forked child %" PRIu64 ")", text, pid);
    hpa_set_property(profile, HPA_PROPERTY_COMMAND, text);
}

/* The directory of the standard library, then those of site-packages and sys.path. A frame's own
 * path says as much, and still does in a converted profile. */
static void skip_search_paths(hpa_memray_input *input)
{
    hpa_memray_text(input);
    for (int list = 0; list < 2; list++)
        while (hpa_memray_text(input).length)
            continue;
}

hpa_memray_header hpa_read_memray_header(hpa_memray_input *input)
{
    hpa_reader *reader = input->reader;
    if (!hpa_equals(hpa_memray_text(input), HPA_MEMRAY_MAGIC) && !input->is_short)
        hpa_malformed(reader, "this is not a capture of memray");
    hpa_memray_header header = {.version = (uint32_t)hpa_memray_fixed(input, 4)};
    if (!input->is_short)
        require_known_version(reader, header.version);
    if (header.version >= HPA_MEMRAY_CODE_OBJECTS)
        header.python = (uint32_t)hpa_memray_fixed(input, 4);
    header.is_native = hpa_memray_fixed(input, 1);
    header.is_aggregated = hpa_memray_fixed(input, 1);
    hpa_memray_fixed(input, 8); /* the number of events */
    hpa_memray_fixed(input, 8); /* the number of frames */
    header.start = hpa_memray_fixed(input, 8);
    header.end = hpa_memray_fixed(input, 8);
    const char *command = hpa_copy(reader->pool, hpa_memray_text(input));
    uint64_t pid = hpa_memray_fixed(input, 4);
    header.main_thread = hpa_memray_fixed(input, 8);
    header.skipped_frames = hpa_memray_fixed(input, 8);
    uint64_t allocator = hpa_memray_fixed(input, 1);
    bool traces_python_allocators = hpa_memray_fixed(input, 1);
    if (header.version >= HPA_MEMRAY_CODE_OBJECTS)
        hpa_memray_fixed(input, 1); /* whether the lifetimes of objects are tracked */
    if (header.version >= SEARCH_PATHS_VERSION)
        skip_search_paths(input);
    if (input->is_short)
        hpa_malformed(reader, "the file is cut off in its header");

    header.hides_small_objects =
        !traces_python_allocators && (allocator == PYMALLOC || allocator == DEBUG_PYMALLOC);
    /* The two kinds of capture count the same program very differently. */
    if (!header.hides_small_objects)
        reader->profile->coverage.recorder = "memray with every Python object";
    describe_run(reader, &header, hpa_text_of(command), pid);
    return header;
}
