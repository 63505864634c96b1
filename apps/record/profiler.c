#include "record/profiler.h"

#include "base/text_file.h"
#include "debuginfo/elf_file.h"
#include "record/process.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const TITLES[] = {[HEAPTRACK] = "heaptrack",
                                     [MASSIF] = "Valgrind's Massif",
                                     [DHAT] = "Valgrind's DHAT",
                                     [MEMCHECK] = "Valgrind's Memcheck"};

/* A file in the folder that a line VARIABLE="../lib/heaptrack" of heaptrack's script names. */
static const char *heaptrack_part(hpa_pool *pool, const char *script_path, hpa_text script,
                                  const char *variable, const char *name)
{
    const char *opening = hpa_format(pool, "\n%s=\"", variable), *found = hpa_find(script, opening);
    if (!found)
        return NULL;
    hpa_text rest = hpa_between(found + strlen(opening), hpa_end(script)), folder = rest;
    hpa_take_field(&rest, "\"", &folder);
    const char *path =
        hpa_format(pool, "%.*s%.*s/%s", (int)(hpa_base_name(script_path) - script_path),
                   script_path, (int)folder.length, folder.data, name);
    return realpath(path, hpa_alloc(pool, PATH_MAX, 1));
}

/* The script itself is not run: it prints to the program's standard output, opens a window
 * afterwards, loses the recording on Ctrl-C, and waits for ever on a static binary. */
static bool find_heaptrack(hpa_pool *pool, profiler *self)
{
    const char *path = find_program(pool, "heaptrack");
    path = path ? realpath(path, hpa_alloc(pool, PATH_MAX, 1)) : NULL;
    if (!path)
        return false;
    hpa_text script = hpa_read_text_file(pool, path);
    self->preload = heaptrack_part(pool, path, script, "LIB_REL_PATH", "libheaptrack_preload.so");
    self->interpreter =
        heaptrack_part(pool, path, script, "LIBEXEC_REL_PATH", "heaptrack_interpret");
    return self->preload && self->interpreter;
}

/* A script does its work in other processes, and a binary that calls fork may. */
static bool may_start_processes(hpa_pool *pool, const char *program)
{
    hpa_libdw libdw;
    if (hpa_load_libdw(pool, &libdw))
        return false;
    hpa_pool *scratch = hpa_pool_new(pool);
    const hpa_elf_file *file = hpa_open_elf_file(scratch, &libdw, program);
    bool may = !file || hpa_elf_imports_any(file, "fork|vfork|daemon|posix_spawn|posix_spawnp");
    hpa_pool_free(scratch);
    return may;
}

profiler choose_profiler(hpa_pool *pool, profiler_kind wanted, const char *name, bool compares)
{
    const char *program = find_program(pool, name);
    if (!program)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot run %s: there is no such executable file%s", name,
                 strchr(name, '/') ? "" : " on the PATH");
    profiler self = {
        .kind = wanted, .program = program, .valgrind = find_program(pool, "valgrind")};
    bool has_heaptrack =
        (wanted == ANY_PROFILER || wanted == HEAPTRACK) && find_heaptrack(pool, &self);
    if (wanted == ANY_PROFILER && !has_heaptrack && !self.valgrind)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "no profiler is installed; install the package heaptrack, or else valgrind, as "
                 "with `apt install heaptrack`");
    if (wanted == ANY_PROFILER && has_heaptrack && self.valgrind
        && may_start_processes(pool, program))
        self.reason = "it may start other processes, which only Valgrind follows; --with heaptrack "
                      "is much faster";
    if (wanted == ANY_PROFILER)
        self.kind = has_heaptrack && !self.reason ? HEAPTRACK : ANY_OF_VALGRIND;
    /* DHAT is exact, and counts leaks and allocations. Massif has the timeline. */
    if (self.kind == ANY_OF_VALGRIND)
        self.kind = compares ? DHAT : MASSIF;
    if (self.kind == HEAPTRACK ? !has_heaptrack : !self.valgrind) {
        const char *package = self.kind == HEAPTRACK ? "heaptrack" : "valgrind";
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s is not installed; install that package, as with `apt install %s`", package,
                 package);
    }
    self.title = TITLES[self.kind];
    /* Massif does not tell which blocks were never freed, and Memcheck has no peak. */
    self.unfit_formats = self.kind == MASSIF     ? "mpatrol|tracemalloc"
                         : self.kind == MEMCHECK ? "hp"
                                                 : NULL;
    return self;
}

hpa_strings valgrind_flags(hpa_pool *pool, profiler_kind kind, const char *directory)
{
    /* Deep stacks and a low threshold, so that a budget for one function can be judged. */
    static const struct {
        const char *flags, *file_flag;
    } TOOLS[] = {
        [MASSIF] =
            {"--tool=massif --depth=100 --threshold=0.1 --detailed-freq=1 --peak-inaccuracy=0.1",
             "--massif-out-file"},
        [DHAT] = {"--tool=dhat --num-callers=100", "--dhat-out-file"},
        [MEMCHECK] = {"--tool=memcheck --num-callers=100 --leak-check=full --show-leak-kinds=all "
                      "--undef-value-errors=no",
                      "--log-file"}};
    hpa_strings flags = {0};
    for (hpa_text rest = hpa_text_of(TOOLS[kind].flags), flag; hpa_take_field(&rest, " ", &flag);)
        HPA_PUSH(pool, flags, hpa_copy(pool, flag));
    HPA_PUSH(pool, flags, "--trace-children=yes");
    HPA_PUSH(pool, flags, "--vgdb=no");
    if (!directory)
        return flags;
    /* In a file's name Valgrind reads "%%" as "%". */
    hpa_buffer place = {0};
    for (const char *at = directory; *at; at++)
        hpa_append(pool, &place, *at == '%' ? hpa_text_of("%%") : (hpa_text){at, 1});
    HPA_PUSH(pool, flags,
             hpa_format(pool, "%s=%s/%%p", TOOLS[kind].file_flag, hpa_buffer_string(pool, &place)));
    if (kind != MEMCHECK)
        HPA_PUSH(pool, flags,
                 hpa_format(pool, "--log-file=%s/%%p.log", hpa_buffer_string(pool, &place)));
    return flags;
}
