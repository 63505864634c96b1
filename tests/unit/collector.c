/* The collector of `run`, fed through its rings as the recorder would feed it. */
#include "record/collector.h"

#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { PARENT, CHILD, RINGS };
enum { MODULE = 1, FRAME, SITE, CHILD_PID = 77, MAPPING = 1 << 20, PAGE = 4096 };

static void send_event(recording_header *header, uint32_t index, event_type type,
                       const uint64_t words[3], hpa_text payload)
{
    event_ring *ring = (event_ring *)((char *)header + ring_offset(index));
    uint64_t position = atomic_fetch_add(&ring->head, slots_for(payload.length));
    for (uint64_t i = 0; i < slots_for(payload.length); i++) {
        event_slot *slot = &ring->slots[position + i];
        hpa_text content = i ? hpa_after(payload, (i - 1) * SLOT_PAYLOAD)
                             : (hpa_text){(const char *)words, SLOT_PAYLOAD};
        memcpy(slot->words, content.data, HPA_MIN(content.length, (size_t)SLOT_PAYLOAD));
        slot->stamp =
            make_stamp(i ? EVENT_PAYLOAD : type, position + i, payload.length, ++header->turn);
    }
}
#define SEND(ring, type, payload, ...)                                                             \
    send_event(header, ring, type, (uint64_t[3]){__VA_ARGS__},                                     \
               (hpa_text){payload, sizeof(payload) - 1})

static void start(recording_header *header, uint32_t ring, uint64_t pid, uint64_t forked_image)
{
    SEND(ring, EVENT_START, "app\0/absent/app", (ring + 1) | pid << 32, forked_image);
    /* The thread has no name, and the stack is the one frame. */
    SEND(ring, EVENT_SITE, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0", SITE, STACK_WHOLE);
}

static void unmap(void *header)
{
    munmap(header, ring_offset(RINGS));
}

/* The parent has the id of a real process, so that the collector finds pages to survey. */
static void collect_a_run(hpa_pool *pool, void *argument)
{
    uint32_t parent = *(uint32_t *)argument;
    rings *source = rings_new(pool, 0);
    recording_header *header =
        mmap(NULL, ring_offset(RINGS), PROT_READ | PROT_WRITE, MAP_SHARED, rings_file(source), 0);
    cr_assert_neq(header, MAP_FAILED);
    hpa_own(pool, header, unmap);
    collector *sink = collector_new(
        pool, source, &(collecting){.reading.keeps_events = true, .separates_processes = true});
    header->rings_used = RINGS;
    header->owners[PARENT] = parent;
    header->owners[CHILD] = FOREIGN_PID;

    SEND(PARENT, EVENT_MODULE, "id/absent/app", MODULE, 2);
    SEND(PARENT, EVENT_FRAME, "", FRAME, MODULE, 0x1234);
    start(header, PARENT, parent, 0);
    SEND(PARENT, EVENT_ALLOCATE, "", 0x1000, 100, SITE);
    SEND(PARENT, EVENT_ALLOCATE, "", 0x2000, 200, SITE);
    SEND(PARENT, EVENT_FREE, "", 0x1000);
    SEND(PARENT, EVENT_MAP, "", MAPPING, 3ULL * PAGE, SITE);
    SEND(PARENT, EVENT_UNMAP, "", MAPPING + PAGE, PAGE);
    SEND(PARENT, EVENT_FORK, "", 0);
    collect(sink, 100, false);
    collected_profile(pool, sink, NULL);

    start(header, CHILD, CHILD_PID, PARENT + 1);
    SEND(CHILD, EVENT_ALLOCATE, "", 0x3000, 400, SITE);
    SEND(CHILD, EVENT_EXIT, "", CHILD_PID);
    SEND(PARENT, EVENT_EXIT, "", parent);
    collect(sink, 200, true);
    HPA_EACH (process, *processes_of(sink))
        collected_profile(pool, sink, process);
    const hpa_profile *run = collected_profile(pool, sink, NULL);
    cr_assert_eq(run->totals[HPA_TOTAL_BYTES], 700);
    cr_assert_eq(run->surveys.count, 1);
    cr_assert(!hpa_omits(&run->coverage, HPA_LOST_EVENTS));
}

CHECKED_TEST(running_out_of_memory, is_an_error_in_the_collector)
{
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant. */
    FILE *shell = popen("echo $$; kill -STOP $$", "r");
    char line[32];
    cr_assert(shell && fgets(line, sizeof line, shell));
    uint32_t pid = (uint32_t)strtoul(line, NULL, 10);
    siginfo_t stopped;
    cr_assert_eq(waitid(P_PID, pid, &stopped, WSTOPPED), 0);
    fail_each_allocation("a run", collect_a_run, &pid);
    kill((pid_t)pid, SIGKILL);
    pclose(shell);
}
