#include "record/profiler.h"

#include "base/text_file.h"
#include "record/preload.h"
#include "record/process.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const TITLES[] = {[OWN_RECORDER] = "the recorder",
                                     [HEAPTRACK] = "heaptrack",
                                     [MASSIF] = "Valgrind's Massif",
                                     [DHAT] = "Valgrind's DHAT",
                                     [MEMCHECK] = "Valgrind's Memcheck",
                                     [V8] = "V8's profiler",
                                     [MEMRAY] = "memray"};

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

static void find_own_recorder(hpa_pool *pool, profiler *self)
{
    self->preload = find_own_library(pool, "libhpanalyze_recorder.so");
    if (!self->preload)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this hpanalyze lacks its recorder, libhpanalyze_recorder.so, which is built only "
                 "for glibc 2.35 or later on x86-64 and arm64; choose an installed profiler with "
                 "--with heaptrack, dhat, massif or memcheck");
    require_recordable(pool, self->program);
}

profiler choose_profiler(hpa_pool *pool, profiler_kind wanted, const char *name, bool compares)
{
    const char *program = find_program(pool, name);
    if (!program)
        hpa_fail(pool, HPA_UNSUPPORTED, "cannot run %s: there is no such executable file%s", name,
                 strchr(name, '/') ? "" : " on the PATH");
    profiler self = {.kind = wanted == ANY_PROFILER ? OWN_RECORDER : wanted,
                     .program = program,
                     .valgrind = find_program(pool, "valgrind")};
    /* DHAT is exact, and counts leaks and allocations. Massif has the timeline. */
    if (self.kind == ANY_OF_VALGRIND)
        self.kind = compares ? DHAT : MASSIF;
    if (self.kind == OWN_RECORDER) {
        find_own_recorder(pool, &self);
    } else if (self.kind == HEAPTRACK ? !find_heaptrack(pool, &self)
                                      : is_valgrind(&self) && !self.valgrind) {
        const char *package = self.kind == HEAPTRACK ? "heaptrack" : "valgrind";
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s is not installed; install that package, as with `apt install %s`", package,
                 package);
    }
    self.title = TITLES[self.kind];
    /* Massif does not tell which blocks were never freed, Memcheck has no peak, and V8 counts no
     * blocks. */
    self.unfit_formats = self.kind == MASSIF     ? "mpatrol|tracemalloc"
                         : self.kind == MEMCHECK ? "hp"
                         : self.kind == V8       ? "hp|mpatrol|tracemalloc"
                                                 : NULL;
    return self;
}
