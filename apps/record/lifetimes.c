#include "record/lifetimes.h"

#include "base/hash.h"

#include <sys/inotify.h>
#include <unistd.h>

struct lifetime_watch {
    hpa_pool *pool;
    int descriptor;
    bool is_complete; /* no event has been lost */
    uint64_t events;
    hpa_map indexes; /* by process id */
    HPA_VEC(lifetime) lifetimes;
    const char *log_suffix;
    hpa_ids openings; /* how often each process has opened its log */
};

static void close_watch(void *argument)
{
    const lifetime_watch *self = argument;
    if (self->descriptor >= 0)
        close(self->descriptor);
}

lifetime_watch *lifetime_watch_new(hpa_pool *pool, const char *directory, const char *log_suffix)
{
    lifetime_watch *self = HPA_NEW(pool, lifetime_watch, 1);
    self->pool = pool;
    self->log_suffix = log_suffix;
    self->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    /* Linux reports two equal events in a row as one. The writes keep two openings apart. */
    self->is_complete =
        inotify_add_watch(self->descriptor, directory, IN_OPEN | IN_MODIFY | IN_CLOSE_WRITE) >= 0;
    return hpa_own(pool, self, close_watch);
}

static void add_event(lifetime_watch *self, uint32_t kind, hpa_text name)
{
    uint64_t process;
    if (kind & IN_Q_OVERFLOW)
        self->is_complete = false;
    if ((kind & IN_MODIFY) || !hpa_take_decimal(&name, &process))
        return;
    self->events++;
    uint32_t index =
        hpa_map_put(self->pool, &self->indexes, process, (uint32_t)self->lifetimes.count);
    if (index == self->lifetimes.count) {
        HPA_PUSH(self->pool, self->lifetimes, (lifetime){.start = self->events});
        HPA_PUSH(self->pool, self->openings, 0);
    }
    self->openings.items[index] += (kind & IN_OPEN) && hpa_equals(name, self->log_suffix);
    /* The last one counts, since a process writes several files. */
    self->lifetimes.items[index].end = kind & IN_CLOSE_WRITE ? self->events : 0;
}

void read_lifetime_events(lifetime_watch *self)
{
    char block[4096];
    for (ssize_t length; (length = read(self->descriptor, block, sizeof block)) > 0;) {
        struct inotify_event event;
        for (const char *at = block; at < block + length; at += sizeof event + event.len) {
            memcpy(&event, at, sizeof event);
            add_event(self, event.mask, hpa_text_of(event.len ? at + sizeof event : ""));
        }
    }
}

lifetime lifetime_of(const lifetime_watch *self, uint32_t process)
{
    uint32_t index = self->is_complete ? hpa_map_get(&self->indexes, process) : HPA_NONE;
    return index != HPA_NONE && self->lifetimes.items[index].end ? self->lifetimes.items[index]
                                                                 : (lifetime){0};
}

bool may_have_called_exec(const lifetime_watch *self, uint32_t process)
{
    uint32_t index = hpa_map_get(&self->indexes, process);
    return !self->is_complete || (index != HPA_NONE && self->openings.items[index] > 1);
}

uint64_t most_held_at_once(hpa_pool *pool, const process_bytes *holdings, size_t count)
{
    uint64_t last = 0, held = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        if (!holdings[i].alive.end)
            return 0;
        last = HPA_MAX(last, holdings[i].alive.end);
    }
    hpa_pool *scratch = hpa_pool_new(pool);
    struct change {
        uint64_t gained, lost;
    } *changes = HPA_NEW(scratch, struct change, last + 1);
    for (size_t i = 0; i < count; i++) {
        changes[holdings[i].alive.start].gained += holdings[i].bytes;
        changes[holdings[i].alive.end].lost += holdings[i].bytes;
    }
    for (uint64_t event = 1; event <= last; event++) {
        held = hpa_add(pool, held, changes[event].gained);
        most = HPA_MAX(most, held);
        held -= changes[event].lost;
    }
    hpa_pool_free(scratch);
    return most;
}
