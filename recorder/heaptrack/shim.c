/* Stands in front of heaptrack's preloaded library, and closes the gaps through which memory would
 * go unrecorded without any sign in heaptrack's file. */
#include "shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
void __cxa_finalize(void *module);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) void heaptrack_free(void *block);

/* ---- Calls that heaptrack misses ---- */

/* heaptrack has no hook on this one, so it goes to a function that has. */
void *memalign(size_t alignment, size_t size)
{
    size_t power = sizeof(void *);
    while (power && power < alignment)
        power *= 2;
    void *block = NULL;
    int failure = posix_memalign(&block, power, size);
    if (failure)
        errno = failure;
    return block;
}

void *pvalloc(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return memalign(page, size > SIZE_MAX - page ? SIZE_MAX : (size + page - 1) / page * page);
}

/* A size of 0 frees the block, and heaptrack takes the null result for a failure. */
void *realloc(void *block, size_t size)
{
    static void *(*_Atomic next)(void *, size_t);
    if (!next)
        next = (void *(*)(void *, size_t))(uintptr_t)dlsym(RTLD_NEXT, "realloc");
    if (block && !size && heaptrack_free)
        heaptrack_free(block);
    return next(block, size);
}

/* ---- The end of the program ---- */

static volatile char *progress;
static pid_t recorded_process;
static void (*next_finalize)(void *);

static void *module_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* This runs the exit handlers of one module, as the loader finalises it. heaptrack's would end the
 * recording before the destructors of the program's libraries. If they are skipped here, exit runs
 * them last. */
void __cxa_finalize(void *module)
{
    if (!next_finalize)
        next_finalize = (void (*)(void *))(uintptr_t)dlsym(RTLD_NEXT, "__cxa_finalize");
    if (!heaptrack_free || module_of(module) != module_of((void *)(uintptr_t)heaptrack_free))
        next_finalize(module);
}

static void note_exit(void *unused)
{
    (void)unused;
    if (getpid() == recorded_process)
        *progress = SHIM_EXITED;
}

/* After _exit or exec, heaptrack's last events are lost, yet its file may look whole. The byte is
 * mapped, so that it can be written after the program has closed its files or changed its user. */
__attribute__((constructor)) static void start(void)
{
    const char *path = getenv(PROGRESS_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    unsetenv(PROGRESS_VARIABLE);
    if (file < 0)
        return;
    void *byte = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (byte == MAP_FAILED)
        return;
    progress = byte;
    *progress = SHIM_LOADED;
    recorded_process = getpid();
    __cxa_atexit(note_exit, NULL, NULL);
}
