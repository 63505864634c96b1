#include "base/parse_ahead.h"

#include "base/platform.h"

#include <pthread.h>

/* Below this size a thread costs more than it saves. Beyond this many, all wait for the reader. */
enum { SMALLEST_FILE_BYTES = 1 << 20, USEFUL_JOBS = 4, THREAD_STACK_BYTES = 256 * 1024 };

typedef struct {
    struct hpa_block_queue *queue;
    hpa_window window;
    hpa_text lines; /* empty once the blocks have ended */
    uint64_t end_offset;
    hpa_stretches results;
    hpa_error error;
    bool is_ready;
} block;

/* A ring of blocks. Any thread that is free, the reader's too, prepares the next one: first it
 * reads, which one does at a time, and then it parses. */
typedef struct hpa_block_queue {
    hpa_parse_ahead ahead;
    hpa_stream source; /* what the reader's stream was; only the reading thread touches it */
    hpa_block_parser *parse;
    block *blocks;
    size_t block_count;
    HPA_VEC(pthread_t) threads;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t begun, handed_out, released; /* counts of blocks */
    bool is_reading, has_ended;
} block_queue;

static void read_block(hpa_pool *pool, void *argument)
{
    (void)pool;
    block *self = argument;
    self->lines = hpa_stream_hand_over_lines(&self->queue->source, &self->window);
    self->end_offset = hpa_stream_offset(&self->queue->source);
}

static void parse_block(hpa_pool *pool, void *argument)
{
    (void)pool;
    block *self = argument;
    self->results.bytes.count = 0;
    self->queue->parse(self->lines, &self->results);
}

/* Called with the lock. Prepares a block, or waits until something has changed. */
static void work_or_wait(block_queue *self)
{
    if (self->is_reading || self->has_ended || self->begun - self->released == self->block_count) {
        pthread_cond_wait(&self->changed, &self->lock);
        return;
    }
    block *next = &self->blocks[self->begun++ % self->block_count];
    next->is_ready = false;
    self->is_reading = true;
    pthread_mutex_unlock(&self->lock);
    bool has_lines = hpa_run(read_block, next, &next->error) && next->lines.length;

    pthread_mutex_lock(&self->lock);
    self->is_reading = false;
    self->has_ended = self->has_ended || !has_lines;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    if (has_lines)
        hpa_run(parse_block, next, &next->error);

    pthread_mutex_lock(&self->lock);
    next->is_ready = true;
    pthread_cond_broadcast(&self->changed);
}

static void *run_thread(void *argument)
{
    block_queue *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->has_ended)
        work_or_wait(self);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static const block *await_block(block_queue *self)
{
    const block *next = &self->blocks[self->handed_out % self->block_count];
    pthread_mutex_lock(&self->lock);
    self->released = self->handed_out;
    pthread_cond_broadcast(&self->changed);
    while (self->begun == self->handed_out || !next->is_ready)
        work_or_wait(self);
    self->handed_out++;
    pthread_mutex_unlock(&self->lock);
    return next;
}

static bool fill_with_block(hpa_stream *stream)
{
    block_queue *self = stream->producer_state;
    if (stream->unread.length)
        return false;
    const block *next = await_block(self);
    if (next->error.status != HPA_OK)
        hpa_fail(stream->pool, next->error.status, "%s", next->error.message);
    if (next->lines.length) {
        stream->unread = next->lines;
        stream->produced = next->end_offset;
        self->ahead.results = hpa_buffer_text(&next->results.bytes);
        return true;
    }
    /* What is left, a last line without its newline or a very long one, is read as usual. */
    self->source.line = stream->line;
    *stream = self->source;
    self->ahead.results = (hpa_text){0};
    return stream->unread.length > 0;
}

static void stop_threads(void *argument)
{
    block_queue *self = argument;
    pthread_mutex_lock(&self->lock);
    self->has_ended = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    HPA_EACH (thread, self->threads)
        pthread_join(*thread, NULL);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
}

/* A thread that cannot be had is not missed: the others do its work. */
static void start_threads(block_queue *self, size_t count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    while (self->threads.count < count
           && !pthread_create(&self->threads.items[self->threads.count], &attributes, run_thread,
                              self))
        self->threads.count++;
    pthread_attr_destroy(&attributes);
}

hpa_parse_ahead *hpa_start_parse_ahead(hpa_pool *pool, hpa_stream *stream, uint32_t jobs,
                                       hpa_block_parser *parse)
{
    /* A pipe has no size, and gets no thread: one that waits for its writer cannot be stopped. */
    if (stream->file_size < SMALLEST_FILE_BYTES)
        jobs = 1;
    else if (!jobs)
        jobs = HPA_MIN(hpa_processor_count(), USEFUL_JOBS);
    block_queue *self = HPA_NEW(pool, block_queue, 1);
    *self = (block_queue){.ahead = {.stream = stream, .queue = self},
                          .source = *stream,
                          .parse = parse,
                          .block_count = jobs == 1 ? 1 : 2 * (size_t)jobs + 4};
    self->blocks = HPA_NEW(pool, block, self->block_count);
    for (size_t i = 0; i < self->block_count; i++)
        self->blocks[i] = (block){.queue = self, .results.pool = hpa_pool_new(pool)};
    self->threads.items = HPA_NEW(pool, pthread_t, jobs);

    /* The newest child of a pool ends first, before anything that the threads use. */
    hpa_pool *last = hpa_pool_new(pool);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    hpa_own(last, self, stop_threads);
    stream->produced = hpa_stream_offset(stream);
    stream->unread.length = 0;
    stream->fill = fill_with_block;
    stream->producer_state = self;
    start_threads(self, jobs - 1);
    return &self->ahead;
}
