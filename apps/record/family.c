#include "record/family.h"

#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from 1 as in proc(5). */
enum { STAT_STATE = 3, STAT_PARENT = 4, STAT_CHILDREN_FAULTS = 11 };

/* 0 if the process is gone. */
static uint64_t stat_field(hpa_pool *pool, uint64_t process, int wanted)
{
    char line[1024] = "";
    int descriptor =
        open(hpa_format(pool, "/proc/%" PRIu64 "/stat", process), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    ssize_t length = read(descriptor, line, sizeof line - 1);
    close(descriptor);
    /* The second field is the program's name in parentheses, which may hold any character. */
    const char *name_end = length > 0 ? strrchr(line, ')') : NULL;
    hpa_text rest = hpa_trim(hpa_text_of(name_end ? name_end + 1 : "")), field = rest;
    for (int index = STAT_STATE; index <= wanted; index++)
        hpa_take_field(&rest, " ", &field);
    uint64_t value = 0;
    hpa_take_decimal(&field, &value);
    return value;
}

static void close_directory(void *directory)
{
    closedir(directory);
}

hpa_ids own_children(hpa_pool *pool)
{
    hpa_ids children = {0};
    DIR *processes = opendir("/proc");
    if (!processes)
        return children;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_own(scratch, processes, close_directory);
    for (const struct dirent *entry; (entry = readdir(processes));) {
        hpa_text name = hpa_text_of(entry->d_name);
        uint64_t process;
        if (hpa_take_decimal(&name, &process)
            && stat_field(scratch, process, STAT_PARENT) == (uint64_t)getpid())
            HPA_PUSH(pool, children, (uint32_t)process);
    }
    hpa_pool_free(scratch);
    return children;
}

/* Every process has page faults, and those of a collected child are added to this count. */
bool has_waited_for_children(hpa_pool *pool, pid_t child)
{
    return stat_field(pool, (uint64_t)child, STAT_CHILDREN_FAULTS) > 0;
}
