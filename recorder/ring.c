#include "ring.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static image_state unrecorded = {.has_asked = true};
image_state *this_image = &unrecorded;
recording_header *recording;
char executable_path[PATH_MAX];

/* A forked child inherits these. */
static char program_name[NAME_MAX + 1];
static obstacle own_obstacle;
static bool is_in_other_namespace;
static pid_t last_pid;
static uint32_t last_image;
static PER_THREAD uint32_t last_fork;
static event_ring *last_ring;

bool is_collector_alive(void)
{
    /* pthread_mutex_trylock would enter the mutex in the thread's list of robust ones. */
    return recording && !LOAD(recording->is_closed)
           && __atomic_load_n(&recording->collector.__data.__lock, __ATOMIC_RELAXED)
                  & FUTEX_TID_MASK;
}

static void wake_collector(void)
{
    if (atomic_exchange(&recording->doorbell, DOORBELL_RUNG) == DOORBELL_AWAITED)
        syscall(SYS_futex, &recording->doorbell, FUTEX_WAKE, 1);
}

bool make_room(event_ring *ring, uint64_t end)
{
    static const struct timespec PATIENCE = {.tv_nsec = 100L * 1000 * 1000};
    int saved_errno = errno;
    bool has_room;
    for (;;) {
        wake_collector();
        has_room = end - atomic_load(&ring->tail) <= RING_SLOTS;
        if (has_room || end <= atomic_load(&ring->tail))
            break;
        if (!is_collector_alive() || atomic_load(&ring->is_abandoned)) {
            atomic_store(&this_image->ring, NULL);
            break;
        }
        atomic_store(&ring->has_waiters, 1);
        if (end - atomic_load(&ring->tail) > RING_SLOTS)
            syscall(SYS_futex, &ring->has_waiters, FUTEX_WAIT, 1, &PATIENCE);
    }
    errno = saved_errno;
    return has_room;
}

/* The first image always waits, since it may end before the collector has seen it. The limits only
 * matter if the collector has been stopped. A vfork child has its parent's ring. */
void await_last_survey(void)
{
    enum { PAUSES_UNTIL_BEGUN = 20, PAUSES_UNTIL_DONE = 300 };
    static const struct timespec PAUSE = {.tv_nsec = 100L * 1000 * 1000};
    event_ring *ring = atomic_load(&this_image->ring);
    if (!ring || last_pid != getpid())
        return;
    uint32_t state = atomic_load(&ring->last_survey);
    if (!(state == LAST_SURVEY_WANTED
          || (state == LAST_SURVEY_UNWANTED && this_image->number == 1)))
        return;
    int saved_errno = errno;
    atomic_store(&ring->last_survey, LAST_SURVEY_AWAITED);
    wake_collector();
    for (int pauses = 0; is_collector_alive() && !atomic_load(&ring->is_abandoned); pauses++) {
        state = atomic_load(&ring->last_survey);
        if (pauses >= (state == LAST_SURVEY_AWAITED ? PAUSES_UNTIL_BEGUN
                       : state == LAST_SURVEY_BEGUN ? PAUSES_UNTIL_DONE
                                                    : 0))
            break;
        syscall(SYS_futex, &ring->last_survey, FUTEX_WAIT, state, &PAUSE);
    }
    errno = saved_errno;
}

long_event begin_event(size_t length)
{
    long_event event = {.ring = own_ring(),
                        .length = length < LONGEST_PAYLOAD ? length : LONGEST_PAYLOAD};
    if (event.ring && !reserve_slots(event.ring, slots_for(event.length), &event.position))
        event.ring = NULL;
    return event;
}

void add_payload(long_event *event, const void *bytes, size_t length)
{
    while (event->ring && length && event->written < event->length) {
        uint64_t position = event->position + 1 + event->written / SLOT_PAYLOAD;
        size_t offset = event->written % SLOT_PAYLOAD;
        size_t part = length < SLOT_PAYLOAD - offset ? length : SLOT_PAYLOAD - offset;
        memcpy((char *)event->ring->slots[position % RING_SLOTS].words + offset, bytes, part);
        bytes = (const char *)bytes + part;
        length -= part;
        event->written += part;
    }
}

void end_event(const long_event *event, event_type type, uint64_t first, uint64_t second,
               uint64_t third)
{
    if (!event->ring)
        return;
    for (uint64_t i = 1; i < slots_for(event->length); i++)
        STORE(event->ring->slots[(event->position + i) % RING_SLOTS].stamp,
              make_stamp(EVENT_PAYLOAD, event->position + i, 0, 0));
    publish(event->ring, event->position, type, event->length, first, second, third);
}

/* ---- Getting a ring ---- */

/* The file's descriptor is long closed, but a mapping can grow into the rest of its file. So this
 * works after chroot and setuid too, and only one ring takes up the program's address space. */
static event_ring *map_ring(uint32_t index)
{
    long start = syscall(SYS_mremap, recording, (size_t)HEADER_BYTES,
                         ring_offset(index) + RING_BYTES, (long)MREMAP_MAYMOVE);
    if (start == -1)
        return NULL;
    recording = (recording_header *)start;
    if (index)
        syscall(SYS_munmap, start + HEADER_BYTES, ring_offset(index) - HEADER_BYTES);
    return (event_ring *)((char *)recording + ring_offset(index));
}

static event_ring *claim_ring(void)
{
    uint32_t pid = is_in_other_namespace ? FOREIGN_PID : (uint32_t)last_pid;
    for (uint32_t index = 0; index < MOST_RINGS; index++) {
        uint32_t nobody = 0;
        if (LOAD(recording->owners[index])
            || !atomic_compare_exchange_strong(&recording->owners[index], &nobody, pid))
            continue;
        uint32_t used = LOAD(recording->rings_used);
        while (used <= index
               && !atomic_compare_exchange_weak(&recording->rings_used, &used, index + 1))
            continue;
        return map_ring(index);
    }
    return NULL;
}

static void announce_image(void)
{
    pid_t parent = getppid();
    last_pid = getpid();
    /* The parent of the first process in a pid namespace is outside it. */
    is_in_other_namespace |= parent == 0;
    if (last_ring)
        syscall(SYS_munmap, last_ring, (size_t)RING_BYTES);
    last_ring = claim_ring();
    if (!last_ring) {
        atomic_fetch_add(&recording->lost_images, 1);
        return;
    }
    uint32_t forked_image = last_image;
    this_image->number = last_image = atomic_fetch_add(&recording->images, 1) + 1;
    STORE(this_image->turn, atomic_fetch_add(&recording->turn, 1) + 1);
    atomic_store(&this_image->ring, last_ring);

    size_t name_bytes = strlen(program_name) + 1, path_bytes = strlen(executable_path);
    long_event event = begin_event(name_bytes + path_bytes);
    add_payload(&event, program_name, name_bytes);
    add_payload(&event, executable_path, path_bytes);
    end_event(&event, EVENT_START, last_image | (uint64_t)last_pid << 32,
              forked_image | (uint64_t)last_fork << 32,
              (uint32_t)parent | (uint64_t)own_obstacle << 32);
}

event_ring *ask_for_ring(void)
{
    if (LOAD(this_image->has_asked) || atomic_exchange(&this_image->has_asked, true))
        return NULL;
    int saved_errno = errno;
    if (is_collector_alive())
        announce_image();
    errno = saved_errno;
    return LOAD(this_image->ring);
}

void announce_fork(void)
{
    static _Atomic uint32_t forks;
    last_fork = atomic_fetch_add(&forks, 1) + 1;
    send_event(EVENT_FORK, last_fork, 0, 0);
}

void start_forked_image(void)
{
    if (this_image == &unrecorded)
        return;
    /* An emulator may accept MADV_WIPEONFORK and do nothing. */
    if (last_pid != getpid())
        memset(this_image, 0, sizeof *this_image);
    ask_for_ring();
}

/* The name by which the program was started, so a script has its own and not its interpreter's. */
static void find_names(void)
{
    syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", executable_path, PATH_MAX - 1);
    const char *path = (const char *)getauxval(AT_EXECFN);
    if (!path || strncmp(path, "/proc/", strlen("/proc/")) == 0
        || strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0)
        path = executable_path;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    memcpy(program_name, name, strnlen(name, NAME_MAX));
}

void join_recording(const char *path, obstacle known_obstacle)
{
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return;
    /* If `run` has ended, the path may be that of some other process's file. */
    uint64_t magic = 0;
    syscall(SYS_pread64, file, &magic, sizeof magic, 0L);
    long header = magic == PROTOCOL_MAGIC ? syscall(SYS_mmap, NULL, (size_t)HEADER_BYTES,
                                                    PROT_READ | PROT_WRITE, MAP_SHARED, file, 0L)
                                          : -1;
    syscall(SYS_close, file);
    long state = syscall(SYS_mmap, NULL, sizeof(image_state), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
    if (header == -1 || state == -1
        || syscall(SYS_madvise, state, sizeof(image_state), MADV_WIPEONFORK) != 0)
        return;
    recording = (recording_header *)header;
    this_image = (image_state *)state;
    own_obstacle = known_obstacle;
    struct stat status;
    is_in_other_namespace = syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0) == 0
                            && status.st_ino != recording->pid_namespace;
    find_names();
    ask_for_ring();
}
