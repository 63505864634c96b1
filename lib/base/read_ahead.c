#include "base/read_ahead.h"

#include "base/decoder.h"

#include <pthread.h>
#include <sys/stat.h>

enum { SMALLEST_FILE_BYTES = 4 << 20, SLOTS = 4, SLOT_BYTES = 128 * 1024 };

/* The second thread has a pool of its own, so that its failures never jump to the first. */
typedef struct {
    const hpa_limits *limits;
    const char *path;
    hpa_progress *progress;
    pthread_t thread;
    bool has_started;
    size_t taken; /* of the oldest slot */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t filled, emptied;
    bool must_stop, has_ended, is_cut;
    hpa_error error;
    struct {
        size_t length;
        char bytes[SLOT_BYTES];
    } slots[SLOTS];
} pipeline;

/* Hands over the slot just filled, if any, and waits for an empty one. False if told to stop. */
static bool await_room(pipeline *self, bool has_filled)
{
    pthread_mutex_lock(&self->lock);
    self->filled += has_filled;
    pthread_cond_signal(&self->changed);
    while (self->filled - self->emptied == SLOTS && !self->must_stop)
        pthread_cond_wait(&self->changed, &self->lock);
    bool may_go_on = !self->must_stop;
    pthread_mutex_unlock(&self->lock);
    return may_go_on;
}

static void decode_file(hpa_pool *pool, void *argument)
{
    pipeline *self = argument;
    hpa_stream *stream =
        hpa_decoded(hpa_stream_open(pool, self->limits, self->path, self->progress));
    hpa_text chunk;
    for (bool has_filled = false;
         await_room(self, has_filled) && (chunk = hpa_stream_peek(stream, 1)).length;
         has_filled = true) {
        size_t length = self->slots[self->filled % SLOTS].length =
            HPA_MIN(chunk.length, SLOT_BYTES);
        memcpy(self->slots[self->filled % SLOTS].bytes, chunk.data, length);
        hpa_stream_skip(stream, length);
    }
    self->is_cut = stream->cut;
}

static void *run_thread(void *argument)
{
    pipeline *self = argument;
    hpa_run(decode_file, self, &self->error);
    pthread_mutex_lock(&self->lock);
    self->has_ended = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static size_t take_decoded(hpa_stream *stream, char *into, size_t room)
{
    pipeline *self = stream->producer_state;
    pthread_mutex_lock(&self->lock);
    if (self->taken && self->taken == self->slots[self->emptied % SLOTS].length) {
        self->emptied++;
        self->taken = 0;
        pthread_cond_signal(&self->changed);
    }
    while (self->filled == self->emptied && !self->has_ended)
        pthread_cond_wait(&self->changed, &self->lock);
    bool is_drained = self->filled == self->emptied;
    pthread_mutex_unlock(&self->lock);
    if (is_drained) {
        if (self->error.status != HPA_OK)
            hpa_fail(stream->pool, self->error.status, "%s", self->error.message);
        stream->cut = self->is_cut;
        return 0;
    }
    size_t length = HPA_MIN(room, self->slots[self->emptied % SLOTS].length - self->taken);
    memcpy(into, self->slots[self->emptied % SLOTS].bytes + self->taken, length);
    self->taken += length;
    return length;
}

static void stop_thread(void *argument)
{
    pipeline *self = argument;
    pthread_mutex_lock(&self->lock);
    self->must_stop = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    if (self->has_started)
        pthread_join(self->thread, NULL);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
}

hpa_stream *hpa_open_decoded(hpa_pool *pool, const hpa_limits *limits, const char *path,
                             hpa_progress *progress)
{
    hpa_pool *own = hpa_pool_new(pool);
    hpa_stream *file = hpa_stream_open(own, limits, path, progress), *decoded = hpa_decoded(file);
    /* Only a regular file can be opened again, and never keeps a thread waiting. */
    struct stat status;
    if (decoded == file || hpa_same(path, "-") || stat(path, &status) != 0
        || !S_ISREG(status.st_mode) || status.st_size < SMALLEST_FILE_BYTES)
        return decoded;
    hpa_pool_free(own);

    pipeline *self = HPA_NEW(pool, pipeline, 1);
    self->limits = limits;
    self->path = path;
    self->progress = progress;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    hpa_own(pool, self, stop_thread);
    self->has_started = pthread_create(&self->thread, NULL, run_thread, self) == 0;
    if (!self->has_started)
        hpa_fail_for_memory(pool);
    return hpa_stream_new(pool, limits, take_decoded, self);
}
