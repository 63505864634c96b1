/* For Linux with glibc. */
#include "base/platform.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

const char *hpa_find_last(hpa_text text, char byte)
{
    return memrchr(text.data, byte, text.length);
}

int hpa_compare_versions(const char *left, const char *right)
{
    return strverscmp(left, right);
}

void hpa_sort_with(void *items, size_t count, size_t item_size,
                   int (*compare)(const void *, const void *, void *context), void *context)
{
    if (count)
        qsort_r(items, count, item_size, compare, context);
}

uint32_t hpa_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

const char *hpa_trusted_variable(const char *name)
{
    return secure_getenv(name);
}

int hpa_make_temporary_file(char *path_template)
{
    return mkostemp(path_template, O_CLOEXEC);
}

/* Left alone, glibc raises the threshold as arrays grow, then copies them and keeps the old memory.
 */
void hpa_map_large_blocks(void)
{
    enum { LARGE_BLOCK_BYTES = 128 * 1024 };
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
}

void hpa_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

char **hpa_environment(void)
{
    return environ;
}
