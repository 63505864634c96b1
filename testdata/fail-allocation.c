/* Preloaded into hpanalyze, this makes its allocation number $FAIL_ALLOCATION fail, and then creates
 * the file $FAILED. The allocations of shared libraries and of other programs are left alone. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static _Atomic long left;
static const char *failed;

__attribute__((constructor)) static void start(void)
{
    failed = getenv("FAILED");
    if (!strcmp(program_invocation_short_name, "hpanalyze"))
        left = atol(getenv("FAIL_ALLOCATION"));
}

static int must_fail(void *caller)
{
    struct dl_find_object found;
    /* The program itself is the object without a name. */
    if (left <= 0 || _dl_find_object(caller, &found) || *found.dlfo_link_map->l_name || --left)
        return 0;
    close(creat(failed, 0600));
    errno = ENOMEM;
    return 1;
}

void *malloc(size_t size)
{
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_realloc(block, size);
}
