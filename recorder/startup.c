#include "startup.h"

#include "ring.h"
#include "sampler.h"
#include "symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

any_function *next_functions[HOOKED_FUNCTIONS];
address_range recorder_code, loader_code, allocator_code;
bool allocator_has_operators;
const char *library_path;
char recording_path[64];
recorder_mode mode;

#define AS_TEXT(name) #name,
static const char *const NAMES[] = {ALL_HOOKED(AS_TEXT)};

static address_range module_around(uintptr_t address)
{
    struct dl_find_object module;
    if (_dl_find_object((void *)address, &module) != 0)
        return (address_range){0};
    return (address_range){(uintptr_t)module.dlfo_map_start,
                           (uintptr_t)module.dlfo_map_end - (uintptr_t)module.dlfo_map_start};
}

/*
 * A hook with nothing to stand in front of is withdrawn. Otherwise a program that asks dlsym for
 * mallocx would take its allocator for jemalloc, and a C++ plugin of a C program would get our
 * operator new, which cannot reach the plugin's.
 */
static bool is_needless(const char *name)
{
    for (size_t i = 0; i < NEXT_malloc; i++)
        if (name[1] == NAMES[i][1] && strcmp(name, NAMES[i]) == 0)
            return !next_functions[i] || (i < NEXT_cfree && !allocator_has_operators);
    return false;
}

/* Whether the executable defines the function, so that its calls never reach us. */
static bool is_taken_over(const char *name)
{
    void *first = dlsym(RTLD_DEFAULT, name);
    Dl_info info;
    const Elf64_Sym *symbol = NULL;
    /* An executable that takes a function's address has an undefined symbol with a value. */
    return !is_within(recorder_code, (uintptr_t)first)
           && !(dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol
                && symbol->st_shndx == SHN_UNDEF);
}

/* getenv does not work before the C library's constructor. The kernel left the count of the
 * arguments, the arguments and the environment at the end of the stack. */
static void find_recording_path(void)
{
    extern void *__libc_stack_end;
    static const char PREFIX[] = RECORDING_VARIABLE "=";
    char **variable = environ;
    if (!variable)
        variable = (char **)__libc_stack_end + *(const size_t *)__libc_stack_end + 2;
    for (; *variable; variable++)
        if (strncmp(*variable, PREFIX, strlen(PREFIX)) == 0) {
            const char *path = *variable + strlen(PREFIX);
            memcpy(recording_path, path, strnlen(path, sizeof recording_path - 1));
            return;
        }
}

/* No second thread exists yet, since pthread_create allocates. */
bool start_recorder(void)
{
    if (mode == STARTING)
        return false;
    mode = STARTING;
    int saved_errno = errno;
    struct dl_find_object self;
    _dl_find_object(&mode, &self);
    library_path = self.dlfo_link_map->l_name;
    /* The C library's functions come first, so that they work while the others are sought. */
    for (size_t i = HOOKED_FUNCTIONS; i-- > 0;)
        if (may_be_defined_after(self.dlfo_link_map, NAMES[i]))
            next_functions[i] = (any_function *)(uintptr_t)dlsym(RTLD_NEXT, NAMES[i]);
    recorder_code = module_around((uintptr_t)start_recorder);
    loader_code = module_around(_r_debug.r_brk);
    allocator_code = module_around((uintptr_t)next_functions[NEXT_malloc]);
    allocator_has_operators = is_within(allocator_code, (uintptr_t)next_functions[NEXT__Znwm]);
    withdraw_symbols(self.dlfo_link_map, is_needless);

    /* These lookups succeed, which also clears any error that dlerror would report. */
    bool is_bypassed = is_taken_over("malloc") || is_taken_over("free");
    find_recording_path();
    if (*recording_path)
        join_recording(recording_path, is_bypassed ? OBSTACLE_OWN_ALLOCATOR : OBSTACLE_NONE);
    sample_period = recording ? recording->sample_period : 0;
    mode = !recording || is_bypassed ? PASSING_ON : sample_period ? SAMPLING : RECORDING;
    errno = saved_errno;
    return true;
}
