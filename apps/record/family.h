/* What only Linux tells about our children and their descendants, through /proc. */
#pragma once

#include "base/hash.h"

#include <sys/types.h>
#include <time.h>

/* The ids of our children that have not been collected. */
hpa_ids own_children(hpa_pool *pool);

/* All our descendants. A zeroed one is ready for its first update. */
typedef struct {
    hpa_ids members;
    hpa_ids strangers; /* the other processes, so that each is looked at only once */
} family;

void update_family(hpa_pool *pool, family *self);

/* The programs that our descendants were seen to start by exec. A zeroed one is ready. */
typedef struct {
    uint32_t process;
    const char *path; /* of the executable */
    hpa_text command; /* each argument is followed by a NUL */
} started_program;

typedef struct {
    family processes;
    HPA_VEC(started_program) programs;
    hpa_map latest; /* each process's last program */
} program_log;

/* Returns how long to wait before the next call: less than Python or Node needs to start. It misses
 * a program that starts and ends between two calls. */
struct timespec update_program_log(hpa_pool *pool, program_log *self);

/* Of a child that has ended and has not been collected: whether it collected any of its own. */
bool has_waited_for_children(hpa_pool *pool, pid_t child);

/* The bytes of any file as they are, with a NUL after them. Empty if it cannot be read. */
hpa_text content_of(hpa_pool *pool, const char *path);

/* These give nothing for a process that is gone. `name` is that of a file in /proc/PID. */
hpa_text process_file(hpa_pool *pool, uint32_t process, const char *name);
const char *process_executable(hpa_pool *pool, uint32_t process);
uint64_t page_faults(hpa_pool *pool, uint32_t process);

/* The file "status", with its sizes. A main thread that has ended shows neither those nor an
 * executable, so then this reads another thread's, and changes `process` to that thread's id. */
hpa_text memory_status(hpa_pool *pool, uint32_t *process);

/* The size in a line of such a file, such as "RssAnon:   120 kB". 0 if there is no such line. */
uint64_t size_after(hpa_text text, const char *key);

/* A process that has ended may not have been collected yet. */
typedef enum { PROCESS_RUNNING, PROCESS_STOPPED, PROCESS_ENDED } process_state;
process_state process_state_of(hpa_pool *pool, uint32_t process);

/* If the main thread has ended and exactly one other has not, that one's id. Otherwise 0. */
uint32_t lone_surviving_thread(hpa_pool *pool, uint32_t process);

/* Makes the kernel forget this process's largest RSS so far, if it can. Returns what it has now. */
uint64_t restart_own_peak_rss(hpa_pool *pool);
