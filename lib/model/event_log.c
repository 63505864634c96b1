#include "model/event_log.h"

#include "base/platform.h"
#include "model/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* An event is one word: twice its kind, plus one if it frees. A mark is the word FIRST_MARK plus
 * its type, and two words of its value. */
enum { BUFFERED_WORDS = 1 << 18 };
static const uint32_t FIRST_MARK = UINT32_MAX - HPA_LOGGED_BLOCK;

struct hpa_event_log {
    hpa_pool *pool;
    HPA_VEC(hpa_logged_kind) kinds;
    hpa_ids recent; /* the words after those in the file */
    int descriptor; /* -1 until the buffer first fills */
    uint64_t stored_words;
    bool names_blocks;
};

static void close_file(void *argument)
{
    const hpa_event_log *log = argument;
    if (log->descriptor >= 0)
        close(log->descriptor);
}

hpa_event_log *hpa_event_log_new(hpa_pool *pool)
{
    hpa_event_log *log = HPA_NEW(pool, hpa_event_log, 1);
    *log = (hpa_event_log){.pool = pool, .descriptor = -1};
    return hpa_own(pool, log, close_file);
}

/* ---- Writing ---- */

static const char *temporary_folder(void)
{
    const char *folder = hpa_trusted_variable("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static noreturn void fail_for_file(hpa_pool *pool)
{
    hpa_fail(pool, HPA_BAD_OUTPUT,
             "cannot keep the trace's events in %s: %s; set TMPDIR to a folder with room",
             temporary_folder(), strerror(errno));
}

static void store_recent(hpa_event_log *log)
{
    if (log->descriptor < 0) {
        char *path = hpa_format(log->pool, "%s/hpanalyze-XXXXXX", temporary_folder());
        log->descriptor = hpa_make_temporary_file(path);
        if (log->descriptor < 0)
            fail_for_file(log->pool);
        unlink(path);
    }
    for (hpa_text rest = HPA_BYTES_OF(log->recent.items, log->recent.count); rest.length;) {
        ssize_t written = write(log->descriptor, rest.data, rest.length);
        if (written < 0 && errno != EINTR)
            fail_for_file(log->pool);
        rest = hpa_after(rest, (size_t)HPA_MAX(written, 0));
    }
    log->stored_words += log->recent.count;
    log->recent.count = 0;
}

static void log_word(hpa_event_log *log, uint32_t word)
{
    if (log->recent.count == BUFFERED_WORDS)
        store_recent(log);
    HPA_PUSH(log->pool, log->recent, word);
}

void hpa_log_kind(hpa_event_log *log, hpa_stack_id record, uint64_t size)
{
    if (log->kinds.count >= FIRST_MARK / 2)
        hpa_fail_for_overflow(log->pool);
    HPA_PUSH(log->pool, log->kinds, (hpa_logged_kind){size, record});
}

void hpa_log_event(hpa_event_log *log, uint32_t kind, bool frees)
{
    log_word(log, kind * 2 + frees);
}

void hpa_log_mark(hpa_event_log *log, hpa_log_entry_type type, uint64_t value)
{
    log_word(log, FIRST_MARK + type);
    log_word(log, (uint32_t)(value >> 32));
    log_word(log, (uint32_t)value);
    log->names_blocks = log->names_blocks || type == HPA_LOGGED_BLOCK;
}

void hpa_log_tick(hpa_event_log *log, uint64_t time)
{
    hpa_log_mark(log, HPA_LOGGED_TICK, time);
}

/* ---- Reading ---- */

typedef struct hpa_log_cursor {
    hpa_pool *pool;
    const hpa_event_log *log;
    uint32_t *buffer;
    const uint32_t *next, *end;
    uint64_t words_taken;
    uint64_t events, time; /* so far */
} cursor;

static bool refill(cursor *self)
{
    const hpa_event_log *log = self->log;
    size_t count = log->recent.count;
    if (!count || self->words_taken == log->stored_words + count)
        return false;
    self->next = log->recent.items;
    if (self->words_taken < log->stored_words) {
        count = BUFFERED_WORDS;
        size_t bytes = count * sizeof *self->buffer;
        self->next = self->buffer =
            self->buffer ? self->buffer : HPA_NEW(self->pool, uint32_t, count);
        if (pread(log->descriptor, self->buffer, bytes,
                  (off_t)(self->words_taken * sizeof *self->buffer))
            != (ssize_t)bytes)
            fail_for_file(self->pool);
    }
    self->end = self->next + count;
    self->words_taken += count;
    return true;
}

static inline bool next_word(cursor *self, uint32_t *word)
{
    if (self->next == self->end && !refill(self))
        return false;
    *word = *self->next++;
    return true;
}

static inline bool next_entry(cursor *self, hpa_log_entry *entry)
{
    uint32_t word, high = 0, low = 0;
    if (!next_word(self, &word))
        return false;
    if (word < FIRST_MARK) {
        *entry = (hpa_log_entry){HPA_LOGGED_ALLOCATION + (word & 1), word / 2};
        self->events++;
        return true;
    }
    next_word(self, &high);
    next_word(self, &low);
    *entry = (hpa_log_entry){word - FIRST_MARK, hpa_pair(high, low)};
    if (entry->type == HPA_LOGGED_TICK)
        self->time = entry->value;
    return true;
}

hpa_log_cursor *hpa_log_cursor_new(hpa_pool *pool, const hpa_event_log *log)
{
    cursor *self = HPA_NEW(pool, cursor, 1);
    *self = (cursor){.pool = pool, .log = log};
    return self;
}

bool hpa_next_log_entry(hpa_log_cursor *self, hpa_log_entry *entry)
{
    return next_entry(self, entry);
}

hpa_logged_kinds hpa_log_kinds(const hpa_event_log *log)
{
    return (hpa_logged_kinds){log->kinds.items, log->kinds.count};
}

bool hpa_log_names_blocks(const hpa_event_log *log)
{
    return log->names_blocks;
}

/* NULL at the end. `step` is 1 for an allocation, and -1 modulo 2^64 for a free. */
static inline const hpa_logged_kind *next_event(cursor *self, uint64_t *step)
{
    for (hpa_log_entry entry; next_entry(self, &entry);) {
        if (!hpa_is_logged_event(entry))
            continue;
        *step = 1 - 2 * (uint64_t)(entry.type == HPA_LOGGED_FREE);
        return &self->log->kinds.items[entry.value];
    }
    return NULL;
}

hpa_high_point *hpa_high_points(hpa_pool *pool, const hpa_event_log *log,
                                const uint32_t *group_of_record, size_t group_count)
{
    hpa_high_point *highest = HPA_NEW(pool, hpa_high_point, group_count);
    cursor self = {.pool = hpa_pool_new(pool), .log = log};
    hpa_high_point *live = HPA_NEW(self.pool, hpa_high_point, group_count);
    uint64_t step;
    for (const hpa_logged_kind *kind; (kind = next_event(&self, &step));) {
        uint32_t group = group_of_record[kind->record];
        if (group == HPA_NONE)
            continue;
        live[group].bytes += step * kind->size;
        live[group].blocks += step;
        if (live[group].bytes > highest[group].bytes)
            highest[group] = (hpa_high_point){live[group].bytes, live[group].blocks, self.events};
    }
    hpa_pool_free(self.pool);
    return highest;
}

hpa_snapshot hpa_heap_after(hpa_pool *pool, const hpa_event_log *log, size_t record_count,
                            uint64_t events)
{
    cursor self = {.pool = hpa_pool_new(pool), .log = log};
    uint64_t *bytes = HPA_NEW(self.pool, uint64_t, record_count), step;
    for (const hpa_logged_kind *kind; self.events < events && (kind = next_event(&self, &step));)
        bytes[kind->record] += step * kind->size;
    for (hpa_log_entry entry; next_entry(&self, &entry) && entry.type != HPA_LOGGED_TICK;)
        continue;

    hpa_snapshot snapshot = {.number = HPA_NONE, .time = self.time, .detailed = true};
    hpa_share_writer shares = {0};
    for (hpa_stack_id record = 0; record < record_count; record++) {
        if (bytes[record])
            hpa_write_share(pool, &shares, record, bytes[record]);
        snapshot.heap += bytes[record];
    }
    snapshot.shares = hpa_buffer_text(&shares.packed);
    hpa_pool_free(self.pool);
    return snapshot;
}
