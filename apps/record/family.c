#include "record/family.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from 1 as in proc(5). */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_FAULTS = 10,
    STAT_CHILDREN_FAULTS = 11,
    STAT_THREADS = 20
};

hpa_text content_of(hpa_pool *pool, const char *path)
{
    hpa_buffer content = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        char block[4096];
        for (ssize_t length; (length = read(descriptor, block, sizeof block)) > 0;)
            hpa_append(pool, &content, (hpa_text){block, (size_t)length});
        close(descriptor);
    }
    size_t length = content.count;
    return (hpa_text){hpa_buffer_string(pool, &content), length};
}

hpa_text process_file(hpa_pool *pool, uint32_t process, const char *name)
{
    return content_of(pool, hpa_format(pool, "/proc/%" PRIu32 "/%s", process, name));
}

const char *process_executable(hpa_pool *pool, uint32_t process)
{
    char path[PATH_MAX];
    ssize_t length =
        readlink(hpa_format(pool, "/proc/%" PRIu32 "/exe", process), path, sizeof path);
    return length > 0 ? hpa_copy(pool, (hpa_text){path, (size_t)length}) : NULL;
}

/* 0 if the process is gone. */
static uint64_t stat_field(hpa_pool *pool, uint32_t process, int wanted)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    /* The second field is the program's name in parentheses, which may hold any character. */
    const char *name_end = strrchr(process_file(scratch, process, "stat").data, ')');
    hpa_text rest = hpa_trim(hpa_text_of(name_end ? name_end + 1 : "")), field = rest;
    for (int index = STAT_STATE; index <= wanted; index++)
        hpa_take_field(&rest, " ", &field);
    uint64_t value = 0;
    hpa_take_decimal(&field, &value);
    hpa_pool_free(scratch);
    return value;
}

static void close_directory(void *directory)
{
    closedir(directory);
}

static int by_id(const void *left, const void *right)
{
    return HPA_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* The processes or threads that a folder of /proc lists, in rising order. The caller releases the
 * list. */
static hpa_ids ids_in(hpa_pool *pool, const char *folder)
{
    hpa_ids all = {0};
    DIR *processes = opendir(folder);
    if (!processes)
        return all;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_own(scratch, processes, close_directory);
    for (const struct dirent *entry; (entry = readdir(processes));) {
        hpa_text name = hpa_text_of(entry->d_name);
        uint64_t process;
        if (hpa_take_decimal(&name, &process))
            HPA_PUSH(pool, all, (uint32_t)process);
    }
    hpa_pool_free(scratch);
    HPA_SORT(all, by_id);
    return all;
}

hpa_ids own_children(hpa_pool *pool)
{
    hpa_ids children = {0}, all = ids_in(pool, "/proc");
    HPA_EACH (process, all)
        if (stat_field(pool, *process, STAT_PARENT) == (uint64_t)getpid())
            HPA_PUSH(pool, children, *process);
    hpa_release(all.items);
    return children;
}

static bool is_among(const hpa_ids *sorted, uint32_t process)
{
    return sorted->count && bsearch(&process, sorted->items, sorted->count, sizeof process, by_id);
}

void update_family(hpa_pool *pool, family *self)
{
    family now = {0};
    hpa_ids all = ids_in(pool, "/proc");
    uint32_t own_id = (uint32_t)getpid();
    HPA_EACH (process, all) {
        uint32_t ancestor = *process;
        while (ancestor > 1 && ancestor != own_id && !is_among(&self->members, ancestor)
               && !is_among(&self->strangers, ancestor))
            ancestor = (uint32_t)stat_field(pool, ancestor, STAT_PARENT);
        if (*process != own_id && (ancestor == own_id || is_among(&self->members, ancestor)))
            HPA_PUSH(pool, now.members, *process);
        /* If an ancestor has just ended, the next update finds the one that took its place. */
        else if (*process != own_id && (ancestor || !stat_field(pool, *process, STAT_PARENT)))
            HPA_PUSH(pool, now.strangers, *process);
    }
    hpa_release(all.items);
    hpa_release(self->members.items);
    hpa_release(self->strangers.items);
    *self = now;
}

/* Between fork and exec, a child still shows its parent's executable. */
static bool is_plain_fork(hpa_pool *pool, uint32_t process)
{
    enum { PF_FORKNOEXEC = 0x40 };
    return stat_field(pool, process, STAT_FLAGS) & PF_FORKNOEXEC;
}

static void log_program(hpa_pool *pool, hpa_pool *scratch, program_log *self, uint32_t process)
{
    const char *path =
        is_plain_fork(scratch, process) ? NULL : process_executable(scratch, process);
    uint32_t latest = hpa_map_get(&self->latest, process);
    if (!path || (latest != HPA_NONE && hpa_same(self->programs.items[latest].path, path)))
        return;
    /* The command is empty until the exec is complete, and the next call then finds it. */
    hpa_text command = process_file(pool, process, "cmdline");
    if (!command.length)
        return;
    hpa_map_remove(&self->latest, process);
    hpa_map_put(pool, &self->latest, process, (uint32_t)self->programs.count);
    HPA_PUSH(pool, self->programs,
             (started_program){process, hpa_copy(pool, hpa_text_of(path)), command});
}

struct timespec update_program_log(hpa_pool *pool, program_log *self)
{
    static const struct timespec PAUSE = {.tv_nsec = 5L * 1000 * 1000};
    update_family(pool, &self->processes);
    hpa_pool *scratch = hpa_pool_new(pool);
    HPA_EACH (process, self->processes.members)
        log_program(pool, scratch, self, *process);
    hpa_pool_free(scratch);
    return PAUSE;
}

/* Every process has page faults, and those of a collected child are added to this count. */
bool has_waited_for_children(hpa_pool *pool, pid_t child)
{
    return stat_field(pool, (uint32_t)child, STAT_CHILDREN_FAULTS) > 0;
}

uint64_t page_faults(hpa_pool *pool, uint32_t process)
{
    return stat_field(pool, process, STAT_FAULTS);
}

uint64_t size_after(hpa_text text, const char *key)
{
    enum { KIB = 1024 };
    const char *found = hpa_find(text, key);
    uint64_t size = 0;
    if (found) {
        hpa_text rest = hpa_trim(hpa_between(found + strlen(key), hpa_end(text)));
        hpa_take_decimal(&rest, &size);
    }
    return size * KIB;
}

static char state_letter(hpa_pool *pool, uint32_t process)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    const char *name_end = strrchr(process_file(scratch, process, "stat").data, ')');
    char letter = *hpa_trim(hpa_text_of(name_end ? name_end + 1 : "R")).data;
    hpa_pool_free(scratch);
    return letter;
}

process_state process_state_of(hpa_pool *pool, uint32_t process)
{
    /* /proc may hide a process of another user, so its absence there proves nothing. */
    if (process > INT_MAX || (kill((pid_t)process, 0) != 0 && errno == ESRCH))
        return PROCESS_ENDED;
    char letter = state_letter(pool, process);
    /* A process whose main thread has ended looks like a zombie too. */
    if ((letter == 'Z' || letter == 'X') && stat_field(pool, process, STAT_THREADS) <= 1)
        return PROCESS_ENDED;
    return letter == 'T' || letter == 't' ? PROCESS_STOPPED : PROCESS_RUNNING;
}

hpa_text memory_status(hpa_pool *pool, uint32_t *process)
{
    hpa_text status = process_file(pool, *process, "status");
    if (!hpa_find(status, "\nState:\tZ"))
        return status;
    hpa_ids threads = ids_in(pool, hpa_format(pool, "/proc/%" PRIu32 "/task", *process));
    HPA_EACH (thread, threads)
        if (*thread != *process) {
            *process = *thread;
            return process_file(pool, *thread, "status");
        }
    return status;
}

uint32_t lone_surviving_thread(hpa_pool *pool, uint32_t process)
{
    /* The main thread still counts. */
    if (state_letter(pool, process) != 'Z' || stat_field(pool, process, STAT_THREADS) != 2)
        return 0;
    hpa_ids threads = ids_in(pool, hpa_format(pool, "/proc/%" PRIu32 "/task", process));
    HPA_EACH (thread, threads)
        if (*thread != process)
            return *thread;
    return 0;
}

uint64_t restart_own_peak_rss(hpa_pool *pool)
{
    static const char RESET_PEAK = '5';
    int descriptor = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)!write(descriptor, &RESET_PEAK, 1);
        close(descriptor);
    }
    return size_after(process_file(pool, (uint32_t)getpid(), "status"), "\nVmHWM:");
}
