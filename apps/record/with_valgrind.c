#include "record/with_valgrind.h"

#include "record/family.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define FINAL_HEAP_SUFFIX ".end.ms"

const char *valgrind_log_suffix(const profiler *tool)
{
    /* Memcheck's log is its profile. */
    return tool->kind == MEMCHECK ? "" : ".log";
}

static void add_file_flags(hpa_pool *pool, hpa_strings *command, const profiler *tool,
                           const char *directory)
{
    /* In a file's name Valgrind reads "%%" as "%". */
    hpa_buffer escaped = {0};
    for (const char *at = directory; *at; at++)
        hpa_append(pool, &escaped, *at == '%' ? hpa_text_of("%%") : (hpa_text){at, 1});
    const char *stem = hpa_format(pool, "%s/%%p", hpa_buffer_string(pool, &escaped));
    HPA_PUSH(pool, *command, hpa_format(pool, "--log-file=%s%s", stem, valgrind_log_suffix(tool)));
    if (tool->kind == DHAT)
        HPA_PUSH(pool, *command, hpa_format(pool, "--dhat-out-file=%s", stem));
    if (tool->kind != MASSIF)
        return;
    HPA_PUSH(pool, *command, hpa_format(pool, "--massif-out-file=%s", stem));
    HPA_PUSH(pool, *command, "--xtree-memory=allocs");
    HPA_PUSH(pool, *command, hpa_format(pool, "--xtree-memory-file=%s" FINAL_HEAP_SUFFIX, stem));
}

hpa_strings valgrind_command(hpa_pool *pool, const hpa_strings *program, const profiler *tool,
                             const char *directory)
{
    /* Deep stacks and a low threshold, so that a budget for one function can be judged. */
    static const char *const FLAGS[] = {
        [MASSIF] =
            "--tool=massif --depth=100 --threshold=0.1 --detailed-freq=1 --peak-inaccuracy=0.1",
        [DHAT] = "--tool=dhat --num-callers=100",
        [MEMCHECK] = ("--tool=memcheck --num-callers=100 --leak-check=full --show-leak-kinds=all "
                      "--undef-value-errors=no")};
    hpa_strings command = {0};
    /* A .valgrindrc is meant for another tool, or would change the figures unseen. */
    hpa_text rest = hpa_text_of(
        hpa_format(pool, "valgrind %s --trace-children=yes --vgdb=no --command-line-only=yes",
                   FLAGS[tool->kind]));
    for (hpa_text word; hpa_take_field(&rest, " ", &word);)
        HPA_PUSH(pool, command, hpa_copy(pool, word));
    if (directory)
        add_file_flags(pool, &command, tool, directory);
    if (program->items[0][0] == '-')
        HPA_PUSH(pool, command, "--");
    HPA_EACH (argument, *program)
        HPA_PUSH(pool, command, *argument);
    return command;
}

/* Many containers allow about 2^30 open files, and Valgrind then fails to start. */
static void lower_limit_on_files(void)
{
    enum { MOST_FILES = 1 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur <= MOST_FILES)
        return;
    limit.rlim_cur = MOST_FILES;
    setrlimit(RLIMIT_NOFILE, &limit);
}

launch valgrind_launch(hpa_pool *pool, const hpa_strings *program, const profiler *tool,
                       const char *directory, bool may_download)
{
    lower_limit_on_files();
    launch valgrind = {.path = tool->valgrind,
                       .arguments = valgrind_command(pool, program, tool, directory)};
    /* Older versions have no option for this. */
    if (!may_download && getenv("DEBUGINFOD_URLS"))
        HPA_PUSH(pool, valgrind.environment, "DEBUGINFOD_URLS=");
    return valgrind;
}

static const char *path_of(hpa_pool *pool, const char *directory, uint32_t process,
                           const char *suffix)
{
    return hpa_format(pool, "%s/%" PRIu32 "%s", directory, process, suffix);
}

hpa_text valgrind_log(hpa_pool *pool, const profiler *tool, const char *directory, uint32_t process)
{
    return content_of(pool, path_of(pool, directory, process, valgrind_log_suffix(tool)));
}

/* The number after the next `marker`, and moves past it. */
static bool take_number_after(hpa_text *text, const char *marker, uint64_t *number)
{
    const char *found = hpa_find(*text, marker);
    if (found)
        *text = hpa_between(found + strlen(marker), hpa_end(*text));
    return found && hpa_take_decimal(text, number);
}

int fatal_signal_in(hpa_text log)
{
    uint64_t number = 0;
    take_number_after(&log, "== Process terminating with default action of signal ", &number);
    return (int)HPA_MIN(number, (uint64_t)INT8_MAX);
}

static uint64_t highest_after(hpa_text text, const char *marker)
{
    uint64_t highest = 0;
    for (uint64_t number; take_number_after(&text, marker, &number);)
        highest = HPA_MAX(highest, number);
    return highest;
}

/* The report of --xtree-memory is in Massif's format, and its first snapshot is the live bytes. */
void add_final_massif_snapshot(hpa_pool *pool, const char *directory, uint32_t process)
{
    const char *path = path_of(pool, directory, process, "");
    hpa_text profile = content_of(pool, path),
             report = content_of(pool, path_of(pool, directory, process, FINAL_HEAP_SUFFIX));
    uint64_t bytes;
    hpa_text head, title, stacks;
    if (!hpa_ends(profile, "\n") || !take_number_after(&report, "\nmem_heap_B=", &bytes)
        || bytes <= highest_after(profile, "\nmem_heap_B=")
        || !hpa_take_field(&report, " curB ", &head) || !hpa_take_field(&report, "\n", &title)
        || !hpa_take_field(&report, "#-----------\n", &stacks))
        return;
    const char *snapshot =
        hpa_format(pool,
                   "#-----------\nsnapshot=%" PRIu64 "\n#-----------\ntime=%" PRIu64
                   "\nmem_heap_B=%" PRIu64 "%.*s (heap allocation functions)\n%.*s",
                   highest_after(profile, "\nsnapshot=") + 1, highest_after(profile, "\ntime=") + 1,
                   bytes, (int)head.length, head.data, (int)stacks.length, stacks.data);
    FILE *file = fopen(path, "ae");
    bool is_written = file && fputs(snapshot, file) >= 0;
    if (!file || fclose(file) != 0 || !is_written)
        hpa_fail(pool, HPA_BAD_OUTPUT, "cannot write %s: %s", path, strerror(errno));
}
