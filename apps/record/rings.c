#include "record/rings.h"

#include "record/family.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* A writer has reserved a slot and not published it: a gap. The other rings wait this long for
     * it, so that the order holds. Its own ring waits much longer, but not for ever, since a signal
     * handler may have jumped out of the hook. */
    ORDER_PATIENCE_MS = 100,
    GAP_PATIENCE_MS = 5000,
    ROLL_CALL_PAUSE_MS = 20,
    SLOTS_PER_RELEASE = RING_SLOTS / 4
};

typedef struct {
    event_ring *ring; /* NULL until it is first used */
    uint32_t index;
    uint32_t owner;          /* 0 if it is free */
    uint64_t position, end;  /* of the next event, and of this round */
    uint64_t released;       /* the tail that the writers see */
    uint64_t gap, gap_since; /* the latest gap's position plus one, and when it was first met */
    int64_t rank;            /* the latest result of rank_of */
    bool is_ending, is_dead, is_abandoned;
} reader;

struct rings {
    hpa_pool *pool;
    int file;
    recording_header *header;
    bool is_locked;
    char locked_mutex[sizeof(pthread_mutex_t)];
    reader *readers;
    uint32_t used;
    HPA_VEC(reader *) busy; /* those with something for this round, as a min-heap by rank */
    reader *current;
    uint32_t last_turn;    /* of this round */
    uint32_t current_turn; /* the last that `current` may hand out before another ring's */
    uint64_t now, next_roll_call;
    bool is_damaged, is_blocked, is_last;
    char payload[LONGEST_PAYLOAD + SLOT_PAYLOAD];
};

/* ---- The file ---- */

static noreturn void fail_for_memory(hpa_pool *pool)
{
    hpa_fail(pool, HPA_BAD_OUTPUT, "cannot make the recorder's shared memory: %s", strerror(errno));
}

static void *map_part(const rings *self, uint64_t offset, size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, self->file, (off_t)offset);
    if (start == MAP_FAILED)
        fail_for_memory(self->pool);
    return start;
}

static void unmap_all(void *argument)
{
    rings *self = argument;
    for (uint32_t index = 0; index < self->used; index++)
        if (self->readers[index].ring)
            munmap(self->readers[index].ring, RING_BYTES);
    if (self->is_locked) {
        /* Unlocking follows links within the mutex, which the program may have overwritten. */
        memcpy(&self->header->collector, self->locked_mutex, sizeof self->locked_mutex);
        pthread_mutex_unlock(&self->header->collector);
    }
    if (self->header)
        munmap(self->header, HEADER_BYTES);
    if (self->file >= 0)
        close(self->file);
}

rings *rings_new(hpa_pool *pool, uint64_t sample_period)
{
    rings *self = HPA_NEW(pool, rings, 1);
    self->pool = pool;
    self->readers = HPA_NEW(pool, reader, MOST_RINGS);
    /* Unlike a file in /dev/shm, this cannot run out of room. Untouched pages take no memory. */
    self->file = memfd_create("hpanalyze", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    hpa_own(pool, self, unmap_all);
    if (self->file < 0 || ftruncate(self->file, (off_t)ring_offset(MOST_RINGS)) != 0
        || fcntl(self->file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0)
        fail_for_memory(pool);
    self->header = map_part(self, 0, HEADER_BYTES);
    struct stat status;
    if (stat("/proc/self/ns/pid", &status) != 0)
        hpa_fail(pool, HPA_UNSUPPORTED, "the recorder needs /proc: %s", strerror(errno));
    self->header->magic = PROTOCOL_MAGIC;
    self->header->sample_period = sample_period;
    self->header->pid_namespace = status.st_ino;

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    /* An emulator may lack robust mutexes. A program then waits for a collector that was killed. */
    if (pthread_mutex_init(&self->header->collector, &attributes) != 0)
        pthread_mutex_init(&self->header->collector, NULL);
    self->is_locked = pthread_mutex_lock(&self->header->collector) == 0;
    memcpy(self->locked_mutex, &self->header->collector, sizeof self->locked_mutex);
    return self;
}

int rings_file(const rings *self)
{
    return self->file;
}

void close_rings(rings *self)
{
    atomic_store(&self->header->is_closed, 1);
}

void wake_reader(rings *self)
{
    atomic_store(&self->header->doorbell, DOORBELL_RUNG);
    syscall(SYS_futex, &self->header->doorbell, FUTEX_WAKE, 1);
}

void wait_for_events(rings *self, uint64_t milliseconds)
{
    enum { NS_PER_MS = 1000000, NS_AT_GAP = 100000 };
    struct timespec pause = {.tv_nsec =
                                 self->is_blocked ? NS_AT_GAP : (long)milliseconds * NS_PER_MS};
    if (atomic_exchange(&self->header->doorbell, DOORBELL_AWAITED) != DOORBELL_RUNG
        || self->is_blocked)
        syscall(SYS_futex, &self->header->doorbell, FUTEX_WAIT, DOORBELL_AWAITED, &pause);
    atomic_store(&self->header->doorbell, DOORBELL_QUIET);
}

ring_losses losses_of(const rings *self)
{
    return (ring_losses){self->is_damaged || self->header->magic != PROTOCOL_MAGIC,
                         atomic_load(&self->header->lost_images)};
}

/* ---- One ring ---- */

static uint64_t stamp_at(const reader *from, uint64_t position)
{
    return atomic_load_explicit(&from->ring->slots[position % RING_SLOTS].stamp,
                                memory_order_acquire);
}

static void release_slots(reader *from)
{
    from->released = from->position;
    atomic_store(&from->ring->tail, from->position);
    if (atomic_load(&from->ring->has_waiters) && atomic_exchange(&from->ring->has_waiters, 0))
        syscall(SYS_futex, &from->ring->has_waiters, FUTEX_WAKE, INT_MAX);
}

static void find_end(rings *self, reader *from)
{
    /* Writers that wait for room have reserved slots beyond the ring's size. */
    enum { MOST_WAITING_SLOTS = 1 << 24 };
    uint64_t reserved = atomic_load(&from->ring->head) - from->position;
    if (reserved > RING_SLOTS + MOST_WAITING_SLOTS) {
        self->is_damaged = from->is_abandoned = true;
        atomic_store(&from->ring->is_abandoned, 1);
    }
    from->end = from->is_abandoned
                    ? from->position
                    : HPA_MIN(from->position + reserved, from->released + RING_SLOTS);
}

static void look_for_death(rings *self, reader *from)
{
    if (from->is_dead || from->owner == FOREIGN_PID
        || process_state_of(self->pool, from->owner) != PROCESS_ENDED)
        return;
    from->is_dead = true;
    find_end(self, from);
}

/* An exec ends the other threads wherever they are, and the new image takes another ring. */
static bool has_been_replaced(const rings *self, const reader *from)
{
    for (uint32_t index = 0; index < self->used && from->owner != FOREIGN_PID; index++)
        if (index != from->index && self->readers[index].owner == from->owner)
            return true;
    return false;
}

/* A slot that was never written still has the stamp of the lap before. */
static void skip_slots(rings *self, reader *from, uint64_t end)
{
    for (; from->position < end; from->position++) {
        uint64_t position = from->position, stamp = stamp_at(from, position);
        self->is_damaged |=
            !is_published(stamp, position)
            && (position < RING_SLOTS ? stamp != 0 : !is_published(stamp, position - RING_SLOTS));
        atomic_store(&from->ring->slots[position % RING_SLOTS].stamp,
                     make_stamp(EVENT_PAYLOAD, position, 0, 0));
    }
}

/* The position of the next event, past any gap, or the end. */
static uint64_t next_published(const reader *from)
{
    uint64_t position = from->position;
    for (; position < from->end; position++) {
        uint64_t stamp = stamp_at(from, position);
        if (is_published(stamp, position) && stamp_type(stamp) != EVENT_PAYLOAD)
            break;
    }
    return position;
}

/* Skips a gap that nobody will fill. The call that left it never returned, so nothing is lost. */
static void judge_gap(rings *self, reader *from, bool is_next)
{
    if (from->gap != from->position + 1) {
        from->gap = from->position + 1;
        from->gap_since = self->now;
    }
    if (self->now > from->gap_since)
        look_for_death(self, from);
    bool is_overdue = self->now - from->gap_since > GAP_PATIENCE_MS;
    if (is_overdue && process_state_of(self->pool, from->owner) == PROCESS_STOPPED) {
        from->gap_since = self->now - ORDER_PATIENCE_MS;
    } else if (from->is_dead || (is_next && has_been_replaced(self, from))) {
        skip_slots(self, from, next_published(from));
    } else if (is_overdue) {
        self->is_damaged = true;
        skip_slots(self, from, next_published(from));
    }
}

static bool take_event(rings *self, reader *from, uint64_t stamp, ring_event *event)
{
    const event_slot *slots = from->ring->slots;
    uint32_t length = stamp_length(stamp);
    event->ring = from->index;
    event->type = stamp_type(stamp);
    memcpy(event->words, slots[from->position++ % RING_SLOTS].words, sizeof event->words);
    event->payload = (hpa_text){self->payload, length};
    if (event->type >= EVENT_TYPES || length > LONGEST_PAYLOAD
        || slots_for(length) - 1 > from->released + RING_SLOTS - from->position) {
        self->is_damaged = true;
        return false;
    }
    for (size_t copied = 0; copied < length; copied += SLOT_PAYLOAD)
        memcpy(self->payload + copied, slots[from->position++ % RING_SLOTS].words, SLOT_PAYLOAD);
    if (from->position - from->released >= SLOTS_PER_RELEASE)
        release_slots(from);
    return true;
}

bool is_foreign_ring(const rings *self, uint32_t ring)
{
    return self->readers[ring].owner == FOREIGN_PID;
}

void expect_end(rings *self, uint32_t ring)
{
    self->readers[ring].is_ending = true;
    look_for_death(self, &self->readers[ring]);
}

static bool move_last_survey(const rings *self, uint32_t ring, uint32_t from, uint32_t to)
{
    _Atomic uint32_t *state = &self->readers[ring].ring->last_survey;
    return atomic_load(state) == from && atomic_compare_exchange_strong(state, &from, to);
}

void want_last_survey(rings *self, uint32_t ring)
{
    move_last_survey(self, ring, LAST_SURVEY_UNWANTED, LAST_SURVEY_WANTED);
}

bool begin_last_survey(rings *self, uint32_t ring)
{
    return move_last_survey(self, ring, LAST_SURVEY_AWAITED, LAST_SURVEY_BEGUN);
}

void end_last_survey(rings *self, uint32_t ring)
{
    if (move_last_survey(self, ring, LAST_SURVEY_BEGUN, LAST_SURVEY_DONE))
        syscall(SYS_futex, &self->readers[ring].ring->last_survey, FUTEX_WAKE, INT_MAX);
}

void release_ring(rings *self, uint32_t ring)
{
    reader *from = &self->readers[ring];
    /* We cannot tell when a foreign process has really ended. */
    if (!from->owner || (from->owner == FOREIGN_PID && !from->is_dead))
        return;
    find_end(self, from);
    self->is_damaged |= next_published(from) < from->end;
    skip_slots(self, from, from->end);
    release_slots(from);
    *from = (reader){.ring = from->ring,
                     .index = ring,
                     .position = from->position,
                     .end = from->position,
                     .released = from->position,
                     .is_abandoned = from->is_abandoned};
    if (from->is_abandoned)
        return;
    atomic_store(&from->ring->head, from->position);
    atomic_store(&from->ring->last_survey, LAST_SURVEY_UNWANTED);
    atomic_store(&self->header->owners[ring], 0);
}

/* ---- All rings ---- */

/* Turns wrap around. */
static bool is_later(uint32_t turn, uint32_t other)
{
    return (int32_t)(turn - other) > 0;
}

static bool is_gone(const reader *from)
{
    return from->owner && from->is_dead && from->position >= from->end;
}

/* The turn of a ring's next event, past any gap. False if it has none in this round. */
static bool next_turn(rings *self, reader *from, uint32_t *turn)
{
    if (from->position < from->end && next_published(from) != from->position)
        judge_gap(self, from, false);
    uint64_t position = next_published(from);
    if (position >= from->end
        || (position != from->position && self->now - from->gap_since >= ORDER_PATIENCE_MS
            && !has_been_replaced(self, from)))
        return false;
    *turn = stamp_turn(stamp_at(from, position));
    if (is_later(*turn, self->last_turn)
        && (self->is_last || is_later(*turn, atomic_load(&self->header->turn)))) {
        self->is_damaged = true;
        *turn = self->last_turn;
    }
    return !is_later(*turn, self->last_turn);
}

/* The ring with the lowest rank is read next. A ring that has an event ranks by that event's turn,
 * counted from the round's last turn, so its rank is at most 0. A process that has announced its
 * exit is reported as gone at once. One that was killed may have lived through the whole round. */
static const int64_t RANK_EXITED = INT64_MIN, RANK_KILLED = 1, RANK_IDLE = 2;

static int64_t rank_of(rings *self, reader *from)
{
    uint32_t turn;
    if (next_turn(self, from, &turn))
        return (int32_t)(turn - self->last_turn);
    if (!is_gone(from))
        return RANK_IDLE;
    return from->is_ending ? RANK_EXITED : RANK_KILLED;
}

static int compare_ranks(const void *left, const void *right)
{
    const reader *a = *(reader *const *)left, *b = *(reader *const *)right;
    return a->rank != b->rank ? HPA_ORDER(a->rank, b->rank) : HPA_ORDER(a->index, b->index);
}

void begin_round(rings *self, uint64_t now, bool is_last)
{
    /* The turn is read first. Whatever happened before an event of this round is then in it too. */
    self->last_turn = atomic_load(&self->header->turn);
    uint32_t used = atomic_load(&self->header->rings_used);
    self->used = HPA_MAX(self->used, HPA_MIN(used, (uint32_t)MOST_RINGS));
    self->now = now;
    self->is_last = is_last;
    self->is_blocked = false;
    self->current = NULL;
    self->busy.count = 0;
    bool calls_roll = now >= self->next_roll_call;
    if (calls_roll)
        self->next_roll_call = now + ROLL_CALL_PAUSE_MS + self->used / 2;
    for (uint32_t index = 0; index < self->used; index++) {
        reader *from = &self->readers[index];
        if (!from->owner && !from->is_abandoned)
            from->owner = atomic_load(&self->header->owners[index]);
        if (!from->owner)
            continue;
        from->index = index;
        if (!from->ring)
            from->ring = map_part(self, ring_offset(index), RING_BYTES);
        from->is_dead |= is_last;
        if (calls_roll || from->is_ending)
            look_for_death(self, from);
        find_end(self, from);
        if (from->position < from->end || from->is_dead)
            HPA_PUSH(self->pool, self->busy, from);
    }
    /* The events are looked at only now that every end is fixed. An event that is published later
     * than this cannot have caused one of this round. A sorted array is a valid heap. */
    HPA_EACH (from, self->busy)
        (*from)->rank = rank_of(self, *from);
    HPA_SORT(self->busy, compare_ranks);
}

/* The position in the heap of the child that is read sooner, or 0 if there is no child. */
static size_t earlier_child(const rings *self, size_t parent)
{
    reader **heap = self->busy.items;
    size_t left = 2 * parent + 1, right = left + 1;
    if (right < self->busy.count && compare_ranks(&heap[right], &heap[left]) < 0)
        return right;
    return left < self->busy.count ? left : 0;
}

/* Reading a ring changes its rank. This ranks the top of the heap anew and moves it down to its
 * place, until the top's rank is up to date. */
static reader *update_top(rings *self)
{
    reader **heap = self->busy.items;
    for (int64_t rank; (rank = rank_of(self, heap[0])) != heap[0]->rank;) {
        reader *moving = heap[0];
        moving->rank = rank;
        size_t at = 0;
        for (size_t child;
             (child = earlier_child(self, at)) && compare_ranks(&heap[child], &moving) < 0;
             at = child)
            heap[at] = heap[child];
        heap[at] = moving;
    }
    return heap[0];
}

/* The ring whose event is next, or NULL. One that is gone has no event, but its end to report. */
static reader *choose_ring(rings *self)
{
    reader *first = self->busy.count ? update_top(self) : NULL;
    if (!first || first->rank == RANK_IDLE)
        return NULL;
    size_t second = earlier_child(self, 0);
    self->current_turn = self->last_turn;
    if (second && !is_gone(first) && self->busy.items[second]->rank < 0)
        self->current_turn += (uint32_t)self->busy.items[second]->rank;
    if (next_published(first) == first->position)
        return first;
    judge_gap(self, first, true);
    self->is_blocked = next_published(first) != first->position;
    return self->is_blocked ? NULL : first;
}

bool next_event(rings *self, ring_event *event)
{
    for (reader *from; (from = self->current = choose_ring(self));) {
        if (is_gone(from)) {
            *event = (ring_event){.ring = from->index, .type = EVENT_GONE};
            return true;
        }
        if (take_event(self, from, stamp_at(from, from->position), event))
            return true;
    }
    HPA_EACH (from, self->busy)
        release_slots(*from);
    return false;
}

size_t next_heap_events(rings *self, ring_event *events, size_t room)
{
    enum { SLOTS_AHEAD = 64 };
    reader *from = self->current;
    if (!from)
        return 0;
    size_t count = 0;
    uint64_t position = from->position, end = from->end;
    for (; count < room && position < end; count++, position++) {
        /* The slots are in the cache of the program's processor, which is far away. */
        __builtin_prefetch(
            &from->ring->slots[HPA_MIN(position + SLOTS_AHEAD, end - 1) % RING_SLOTS]);
        uint64_t stamp = stamp_at(from, position);
        if (!is_published(stamp, position) || stamp_length(stamp)
            || (unsigned)stamp_type(stamp) - EVENT_ALLOCATE > EVENT_RENAME - EVENT_ALLOCATE
            || is_later(stamp_turn(stamp), self->current_turn))
            break;
        events[count].type = stamp_type(stamp);
        memcpy(events[count].words, from->ring->slots[position % RING_SLOTS].words, SLOT_PAYLOAD);
    }
    from->position = position;
    if (position - from->released >= SLOTS_PER_RELEASE)
        release_slots(from);
    return count;
}
