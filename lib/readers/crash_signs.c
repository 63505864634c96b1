#include "readers/crash_signs.h"

#include "base/platform.h"
#include "readers/log.h"

#define STOPPED "a sanitizer stopped a process at an error, before its leak check"
#define NOT_STARTED "a sanitizer could not start a process, so no leak check ran"
#define OTHER_SANITIZER "a process was built with a sanitizer that does not check for leaks"

#define SANITIZER "Sanitizer"
#define RUNTIME_ERROR ": runtime error: "
#define ASSERTION ": Assertion "

/* ---- Sanitizers ---- */

/* Whether `marker` stands before the name of a sanitizer, in a line that is not about leaks. */
static bool introduces_error(hpa_text text, const char *marker)
{
    while (hpa_split_at(text, marker, NULL, &text)) {
        hpa_text name = {text.data, 0};
        while (name.length < text.length && hpa_is_word(text.data[name.length]))
            name.length++;
        hpa_text rest = hpa_after(text, name.length);
        uint64_t leaked;
        if (hpa_ends(name, SANITIZER) && !hpa_starts(rest, ": detected memory leaks")
            && !(hpa_take(&rest, ": ") && hpa_take_decimal(&rest, &leaked)))
            return true;
    }
    return false;
}

/* "a.c:3:9: runtime error: ...". It reads the same whether or not the process went on. */
static bool shows_undefined_behaviour(hpa_text text)
{
    hpa_text place;
    uint64_t column;
    return hpa_find(text, "SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior")
           || (hpa_split_at(text, RUNTIME_ERROR, &place, NULL)
               && hpa_take_last_number(&place, ":", &column));
}

static const struct {
    const char *marker, *meaning;
} SANITIZER_SIGNS[] = {
    {"LeakSanitizer has encountered a fatal error",
     "LeakSanitizer could not check a process for leaks; it does not work under a debugger or "
     "strace, or where ptrace is forbidden"},
    {"detect_leaks is not supported", "the sanitizer has no leak check on this platform"},
    {"WARNING: ThreadSanitizer: ", OTHER_SANITIZER},
    {"WARNING: MemorySanitizer: ", OTHER_SANITIZER},
    {"ASan runtime does not come first", NOT_STARTED},
    {"linked against incompatible ASan runtimes", NOT_STARTED},
    {"Interceptors are not working", NOT_STARTED},
    {"cannot proceed correctly. ABORTING", NOT_STARTED},
    {"ReserveShadowMemoryRange failed", NOT_STARTED},
    {"Sanitizer: failed to ", NOT_STARTED}, /* read or parse the suppressions */
    {"Sanitizer: ERROR: ", NOT_STARTED},    /* in its options */
    {"ERROR: Flag parsing failed", NOT_STARTED},
    {"ERROR: Can't open file: ", STOPPED}, /* that of log_path */
    {"ERROR: Can't create directory: ", NOT_STARTED},
    {"ERROR: Path is too long: ", NOT_STARTED},
    {"==ERROR: External symbolizer path", STOPPED},
    {"ERROR: Failed to mmap", STOPPED},
    {"FATAL: Internal error: ", STOPPED},
    {" fiber switch that has not started", STOPPED},
    {" fiber switch while in fiber switch", STOPPED},
    {":DEADLYSIGNAL", STOPPED},
    {"Sanitizer: CHECK failed", STOPPED},
    {"Sanitizer CHECK failed", STOPPED},
    {"Sanitizer: nested bug", STOPPED},
    {"Sanitizer: hard rss limit", STOPPED},
    {"Sanitizer: Out of memory", STOPPED},
    {"Sanitizer: Thread limit", STOPPED},
    {"allocator is terminating the process", STOPPED},
    {"ERROR: libFuzzer: ", STOPPED},
    {"==ABORTING", STOPPED},
};

const char *hpa_sanitizer_failure(hpa_text text)
{
    for (size_t i = 0; i < HPA_COUNT(SANITIZER_SIGNS); i++)
        if (hpa_find(text, SANITIZER_SIGNS[i].marker))
            return SANITIZER_SIGNS[i].meaning;
    if (shows_undefined_behaviour(text))
        return "UndefinedBehaviorSanitizer found an error, and may have stopped the process before "
               "its leak check";
    return introduces_error(text, "ERROR: ") || introduces_error(text, "FATAL: ")
                   || introduces_error(text, "SUMMARY: ")
               ? STOPPED
               : NULL;
}

/* ---- Shells and test runners ---- */

/* Whether a shell's own message may follow this: nothing, the dots of a test in progress, or a
 * prefix such as "3:", "web-1 |" or a time. */
static bool is_prefix(hpa_text before)
{
    const char *space = hpa_find_last(before, ' ');
    hpa_text word = space ? hpa_between(space + 1, hpa_end(before)) : before;
    const char *colon = hpa_find(word, ":");
    return !word.length || hpa_ends(word, "|") || hpa_ends(word, ".")
           || (colon && colon > word.data && hpa_is_digit(colon[-1]));
}

static const char *const SIGNAL_NAMES[] = {"Segmentation fault",
                                           "Aborted",
                                           "Abort trap",
                                           "Killed",
                                           "Terminated",
                                           "Bus error",
                                           "Illegal instruction",
                                           "Floating point exception",
                                           "Trace/breakpoint trap",
                                           "Trace/BPT trap",
                                           "Bad system call",
                                           "Alarm clock"};

/* The C library's names for signals are also plain words, so they count only where a shell or make
 * puts them: alone, in "run.sh: line 3: 812 Killed ./t", or in "make: *** [test] Killed". */
static bool names_signal(hpa_text line)
{
    for (size_t i = 0; i < HPA_COUNT(SIGNAL_NAMES); i++) {
        hpa_text before, after;
        uint64_t number;
        if (!hpa_split_at(line, SIGNAL_NAMES[i], &before, &after))
            continue;
        before = hpa_trim(before);
        bool ends_line =
            !after.length
            || (hpa_take(&after, ": ") && hpa_take_decimal(&after, &number) && !after.length);
        if (ends_line && (is_prefix(before) || hpa_find(before, "*** [")))
            return true;
        if (hpa_find(before, ": line ") && hpa_take_last_number(&before, " ", &number))
            return true;
    }
    return false;
}

static const char *const BEFORE_SIGNAL[] = {"illed by signal ", "erminated by signal ",
                                            "erminated with signal ",
                                            "(signal: ", "(after this point) Received signal "};
static const char *const BEFORE_EXIT_CODE[] = {
    "exit code ",        "exit code: ", "exit status ",   "exit status: ",
    "exited with code ", "] Error ",    "FAILED: [code=", "(Exit "};

/* A signal's number, or the exit code of 128 more that a shell makes of it. */
static bool numbers_signal(hpa_text line)
{
    enum { ILLEGAL_INSTRUCTION = 128 + 4, SEGMENTATION_FAULT = 128 + 11, TERMINATED = 128 + 15 };
    hpa_text rest;
    uint64_t number;
    for (size_t i = 0; i < HPA_COUNT(BEFORE_SIGNAL); i++)
        if (hpa_split_at(line, BEFORE_SIGNAL[i], NULL, &rest)
            && (hpa_starts(rest, "SIG") || hpa_take_decimal(&rest, &number)))
            return true;
    for (size_t i = 0; i < HPA_COUNT(BEFORE_EXIT_CODE); i++)
        if (hpa_split_at(line, BEFORE_EXIT_CODE[i], NULL, &rest) && hpa_take_decimal(&rest, &number)
            && ((number >= ILLEGAL_INSTRUCTION && number <= SEGMENTATION_FAULT)
                || number == TERMINATED))
            return true;
    return false;
}

// clang-format off
static const char *const CRASH_PHRASES[] = {
    /* Shells and the loader */
    "(core dumped)", "zsh: segmentation fault", "zsh: abort", "zsh: killed", "zsh: bus error",
    ": error while loading shared libraries: ", ": symbol lookup error: ",
    /* CTest */
    "***Exception:", "***Timeout", "***Not Run", " (SEGFAULT)", " (ILLEGAL)", " (NUMERICAL)",
    " (Subprocess aborted)", " (Child aborted)", " (Subprocess killed)",
    " (Subprocess terminated)",
    /* Meson, Bazel, nextest, prove, go test and Python */
    " TIMEOUT   ", " TIMEOUT in ", "SIGSEGV [ ", "SIGABRT [ ", " (Signal: ",
    "signal: segmentation fault", "signal: aborted", "signal: killed", "died with <Signals.",
    "Fatal Python error: ",
    /* Catch2, doctest and Boost.Test */
    "due to a fatal error condition:", "test case CRASHED: ", "\": memory access violation",
    "\": signal: SIG",
    /* The C and C++ libraries, just before they abort */
    "terminate called after throwing", "terminate called without", "libc++abi: terminating",
    " detected ***: ", NULL};
// clang-format on

static bool has_crash_phrase(hpa_text line)
{
    return hpa_has_any(line, CRASH_PHRASES)
           || (hpa_ends(line, "' failed.") && hpa_find(line, ASSERTION));
}

/* The name of a test may be any sentence, such as "reports a child killed by signal 9". */
static bool names_passed_test(hpa_text line)
{
    static const char *const MARKS[] = {
        "PASS: ", " PASSED ", "[ RUN      ]", "[       OK ]", " Passed  ", "✓", "✔", NULL};
    hpa_text before;
    return hpa_has_any(line, MARKS) || hpa_ends(line, " ... ok")
           || (hpa_split_at(line, "ok ", &before, NULL) && is_prefix(hpa_trim(before)));
}

static const char *reported_crash(hpa_text line)
{
    return (names_signal(line) || numbers_signal(line) || has_crash_phrase(line))
                   && !names_passed_test(line)
               ? "a process crashed, was killed or did not start, so its leaks are unknown"
               : NULL;
}

/* ---- Passing over ordinary lines ---- */

/* Trying each rule on each line of a long log is slow. Every rule above needs one of its markers to
 * be in the line, so one pass first looks for all of them, by a hash of their first bytes. */
enum { PREFIX_BYTES = 4, PREFIX_HASH_BITS = 13 };

struct hpa_crash_finder {
    hpa_strings markers; /* none is shorter than PREFIX_BYTES */
    hpa_ids next;        /* for each marker, the one before it with the same hash, from 1 */
    uint16_t last[1 << PREFIX_HASH_BITS]; /* for each hash, the last marker with it, from 1 */
};

static uint32_t prefix_hash(const char *text)
{
    uint32_t prefix;
    memcpy(&prefix, text, PREFIX_BYTES);
    return prefix * 0x9E3779B1U >> (32 - PREFIX_HASH_BITS);
}

static void add_markers(hpa_pool *pool, hpa_crash_finder *finder, const char *const *markers,
                        size_t count)
{
    for (size_t i = 0; i < count && markers[i]; i++) {
        uint16_t *last = &finder->last[prefix_hash(markers[i])];
        HPA_PUSH(pool, finder->markers, markers[i]);
        HPA_PUSH(pool, finder->next, *last);
        *last = (uint16_t)finder->markers.count;
    }
}

hpa_crash_finder *hpa_crash_finder_new(hpa_pool *pool)
{
    static const char *const OTHERS[] = {SANITIZER, RUNTIME_ERROR, ASSERTION};
    hpa_crash_finder *finder = HPA_NEW(pool, hpa_crash_finder, 1);
    for (size_t i = 0; i < HPA_COUNT(SANITIZER_SIGNS); i++)
        add_markers(pool, finder, &SANITIZER_SIGNS[i].marker, 1);
    add_markers(pool, finder, SIGNAL_NAMES, HPA_COUNT(SIGNAL_NAMES));
    add_markers(pool, finder, BEFORE_SIGNAL, HPA_COUNT(BEFORE_SIGNAL));
    add_markers(pool, finder, BEFORE_EXIT_CODE, HPA_COUNT(BEFORE_EXIT_CODE));
    add_markers(pool, finder, CRASH_PHRASES, HPA_COUNT(CRASH_PHRASES));
    add_markers(pool, finder, OTHERS, HPA_COUNT(OTHERS));
    return finder;
}

static bool has_marker(const hpa_crash_finder *finder, hpa_text line)
{
    for (size_t at = 0; at + PREFIX_BYTES <= line.length; at++)
        for (uint32_t marker = finder->last[prefix_hash(line.data + at)]; marker;
             marker = finder->next.items[marker - 1])
            if (hpa_starts(hpa_after(line, at), finder->markers.items[marker - 1]))
                return true;
    return false;
}

const char *hpa_reported_crash(const hpa_crash_finder *finder, hpa_text line)
{
    return has_marker(finder, line) ? reported_crash(line) : NULL;
}

const char *hpa_failure_in_line(const hpa_crash_finder *finder, hpa_text line)
{
    if (!has_marker(finder, line))
        return NULL;
    const char *failure = hpa_sanitizer_failure(line);
    return failure ? failure : reported_crash(line);
}
