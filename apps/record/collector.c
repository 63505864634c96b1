#include "record/collector.h"

#include "record/family.h"

#include <time.h>

/* A child that has not reported yet, and never will if the fork failed. */
typedef struct {
    uint32_t number; /* among its parent's forks */
    uint64_t time;
    account *in_run;
    hpa_process_usage inherited;
} awaited_fork;

/* A process from its start, fork or exec to its exit or its next exec. */
typedef struct {
    uint32_t number; /* the recorder's */
    uint32_t process;
    uint32_t ring; /* HPA_NONE once it has ended */
    process_key key;
    account *in_run, *in_process; /* the second only with `separates_processes` */
    hpa_process_usage inherited;
    HPA_VEC(awaited_fork) awaited_forks;
    uint64_t start_time;
    uint32_t parent; /* the number of the image that it was forked from, or 0 */
    survey_occasion occasion;
    hpa_pool *files_pool; /* NULL unless it keeps its page files open */
    const page_files *files;
    const resident_pages *pages; /* only during a survey */
} image;

struct collector {
    hpa_pool *pool;
    rings *source;
    collecting settings;
    code_names names;
    lineage *lineage;
    ledger *run;
    HPA_VEC(image *) images; /* those whose memory still counts as live */
    image **by_ring;
    collected_processes processes;
    uint64_t now, next_rss, next_survey;
    bool is_damaged, has_ended, is_stopped;
};

collector *collector_new(hpa_pool *pool, rings *source, const collecting *settings)
{
    collector *self = HPA_NEW(pool, collector, 1);
    *self = (collector){.pool = pool,
                        .source = source,
                        .settings = *settings,
                        .lineage = lineage_new(pool),
                        .by_ring = HPA_NEW(pool, image *, MOST_RINGS)};
    self->run = ledger_new(pool, &self->names, &settings->reading, settings->sample_period, 0);
    return self;
}

lineage *lineage_of(collector *self)
{
    return self->lineage;
}

/* ---- Images ---- */

static hpa_process_usage usage_with_inherited(const image *of)
{
    hpa_process_usage usage = usage_of(of->in_run);
    usage.most_bytes += of->inherited.most_bytes;
    usage.most_blocks += of->inherited.most_blocks;
    return usage;
}

static void note_usage(collector *self, const image *of)
{
    hpa_process_usage *most = &self->processes.items[of->process].usage,
                      usage = usage_with_inherited(of);
    most->most_bytes = HPA_MAX(most->most_bytes, usage.most_bytes);
    most->most_blocks = HPA_MAX(most->most_blocks, usage.most_blocks);
    most->most_mapped = HPA_MAX(most->most_mapped, usage.most_mapped);
}

static void stop_awaiting_forks(const collector *self, image *parent)
{
    enum { PATIENCE_MS = 1000 };
    size_t kept = 0;
    HPA_EACH (awaited, parent->awaited_forks)
        if (!self->has_ended && self->now - awaited->time < PATIENCE_MS)
            parent->awaited_forks.items[kept++] = *awaited;
        else
            close_account(awaited->in_run);
    parent->awaited_forks.count = kept;
}

/* The memory of an image that has ended stays live in two cases. A child that it has just forked
 * may yet inherit it, as a daemon does. And the last image's is the heap at the end of the run. */
static void retire_ended_images(collector *self)
{
    bool has_running = false;
    HPA_EACH (each, self->images)
        has_running |= (*each)->ring != HPA_NONE;
    size_t kept = 0;
    HPA_EACH (each, self->images) {
        image *one = *each;
        stop_awaiting_forks(self, one);
        if (one->ring != HPA_NONE || !has_running || one->awaited_forks.count) {
            self->images.items[kept++] = one;
            continue;
        }
        note_usage(self, one);
        close_account(one->in_run);
        hpa_release(one->awaited_forks.items);
        hpa_release(one);
    }
    self->images.count = kept;
}

static void end_image(collector *self, image *ended, bool is_replaced)
{
    release_ring(self->source, ended->ring);
    self->by_ring[ended->ring] = NULL;
    ended->ring = HPA_NONE;
    note_image_gone(ended->in_run);
    if (ended->files_pool)
        hpa_pool_free(ended->files_pool);
    if (ended->in_process) {
        advance_ledger(self->processes.items[ended->process].own_ledger, self->now + !is_replaced);
        if (is_replaced)
            close_account(ended->in_process);
    }
}

static image *running_image_of(const collector *self, uint32_t process)
{
    HPA_EACH (each, self->images)
        if ((*each)->process == process && (*each)->ring != HPA_NONE)
            return *each;
    return NULL;
}

static process_key key_in(const collector *self, uint32_t ring, uint64_t pid)
{
    return (uint32_t)pid | (is_foreign_ring(self->source, ring) ? IN_OTHER_NAMESPACE : 0);
}

static obstacle as_obstacle(collector *self, uint64_t value)
{
    self->is_damaged |= value >= OBSTACLES;
    return value < OBSTACLES ? (obstacle)value : OBSTACLE_NONE;
}

static collected_process *enter_process(collector *self, uint32_t number, const ring_event *start)
{
    while (self->processes.count <= number)
        HPA_PUSH(self->pool, self->processes, (collected_process){0});
    collected_process *process = &self->processes.items[number];
    process->pid = (uint32_t)(start->words[0] >> 32);
    process->is_foreign = is_foreign_ring(self->source, start->ring);
    process->peak_rss = 0;
    process->parent_pid = (uint32_t)start->words[2];
    /* The payload is the name, a NUL, and the path. */
    process->name = hpa_copy(self->pool, start->payload);
    process->executable = process->name + HPA_MIN(strlen(process->name) + 1, start->payload.length);
    if (self->settings.separates_processes && !process->own_ledger)
        process->own_ledger = ledger_new(self->pool, &self->names, &self->settings.reading,
                                         self->settings.sample_period, self->now);
    return process;
}

/* Descriptors are limited, so only so many images keep their files. */
static void open_files_early(const collector *self, image *of, uint32_t pid)
{
    enum { MOST_WITH_OPEN_FILES = 64 };
    if (of->key & IN_OTHER_NAMESPACE || self->images.count > MOST_WITH_OPEN_FILES)
        return;
    of->files_pool = hpa_pool_new(self->pool);
    of->files = open_page_files(of->files_pool, pid);
}

static awaited_fork fork_of(const collector *self, const image *parent, uint32_t number)
{
    const char *program = self->processes.items[parent->process].name;
    return (awaited_fork){number, self->now, open_account(self->run, parent->in_run, program),
                          usage_with_inherited(parent)};
}

/* A fork that bypasses the C library is not announced. */
static awaited_fork claim_fork(const collector *self, image *parent, uint32_t number)
{
    HPA_EACH (awaited, parent->awaited_forks)
        if (awaited->number == number) {
            awaited_fork claimed = *awaited;
            *awaited = parent->awaited_forks.items[--parent->awaited_forks.count];
            return claimed;
        }
    return fork_of(self, parent, number);
}

static void start_image(collector *self, hpa_pool *scratch, const ring_event *event)
{
    uint32_t forked = (uint32_t)event->words[1];
    process_key key = key_in(self, event->ring, event->words[0] >> 32);
    uint32_t number =
        note_start(self->lineage, key, key_in(self, event->ring, event->words[2]), forked,
                   hpa_copy(scratch, event->payload), as_obstacle(self, event->words[2] >> 32));
    const collected_process *process = enter_process(self, number, event);
    image *replaced = running_image_of(self, number), *parent = NULL;
    if (replaced)
        end_image(self, replaced, true);
    HPA_EACH (each, self->images)
        parent = forked && (*each)->number == forked ? *each : parent;
    awaited_fork origin =
        parent ? claim_fork(self, parent, (uint32_t)(event->words[1] >> 32))
               : (awaited_fork){.in_run = open_account(self->run, NULL, process->name)};

    HPA_RESERVE(self->pool, self->images, self->images.count + 1);
    image *started = hpa_resize(self->pool, NULL, 1, sizeof *started);
    *started = (image){.number = (uint32_t)event->words[0],
                       .process = number,
                       .ring = event->ring,
                       .key = key,
                       .start_time = self->now,
                       .parent = forked,
                       .in_run = origin.in_run,
                       .in_process = process->own_ledger
                                         ? open_account(process->own_ledger, NULL, process->name)
                                         : NULL,
                       .inherited = origin.inherited};
    start_account(started->in_run, process->pid);
    if (started->in_process)
        start_account(started->in_process, process->pid);
    HPA_PUSH(self->pool, self->images, started);
    self->by_ring[event->ring] = started;
    open_files_early(self, started, process->pid);
}

static void note_reaped(collector *self, const image *parent, process_key key,
                        const ring_event *event)
{
    int status = (int)(event->words[1] & UINT16_MAX);
    if (!(uint32_t)key) {
        note_shell_status(self->lineage, parent->key, status);
        return;
    }
    uint32_t number = process_number(self->lineage, key);
    if (number < self->processes.count)
        self->processes.items[number].page_faults = event->words[2];
    image *child = running_image_of(self, number);
    note_status(self->lineage, key, status);
    if (child)
        end_image(self, child, false);
}

/* ---- Events ---- */

static void take_process_event(collector *self, hpa_pool *scratch, image *from,
                               const ring_event *event)
{
    process_key key = key_in(self, event->ring, event->words[0]);
    const char *name = hpa_base_name(hpa_copy(scratch, event->payload));
    switch (event->type) {
    case EVENT_FORK:
        HPA_PUSH(self->pool, from->awaited_forks, fork_of(self, from, (uint32_t)event->words[0]));
        break;
    case EVENT_EXEC:
        note_exec(self->lineage, key, name, as_obstacle(self, event->words[1]));
        break;
    case EVENT_EXEC_FAILED:
        note_failed_exec(self->lineage, key);
        break;
    case EVENT_SPAWNED:
        note_spawn(self->lineage, key, name, as_obstacle(self, event->words[1]));
        break;
    case EVENT_EXIT:
        note_exit(self->lineage, key);
        if (key == from->key)
            expect_end(self->source, event->ring);
        break;
    case EVENT_REAPED:
        note_reaped(self, from, key, event);
        break;
    default:
        self->is_damaged = true;
    }
}

static void take_rare_event(collector *self, image *from, const ring_event *event)
{
    hpa_pool *scratch = hpa_pool_new(self->pool);
    if (event->type == EVENT_GONE && from)
        end_image(self, from, false);
    else if (event->type == EVENT_GONE)
        release_ring(self->source, event->ring);
    else if (event->type == EVENT_START && !from)
        start_image(self, scratch, event);
    else if (from)
        take_process_event(self, scratch, from, event);
    else
        self->is_damaged = true;
    hpa_pool_free(scratch);
    retire_ended_images(self);
}

static void enter_in_accounts(collector *self, const image *from, const ring_event *event)
{
    self->is_damaged |= !enter_event(from->in_run, event)
                        || (from->in_process && !enter_event(from->in_process, event));
}

static void take_heap_events(collector *self, const image *from)
{
    enum { BATCH = 128, AHEAD = 12 };
    ring_event events[BATCH];
    const hpa_live_blocks *blocks = live_blocks_of(from->in_run);
    for (size_t count; (count = next_heap_events(self->source, events, BATCH));)
        for (size_t i = 0; i < count + AHEAD; i++) {
            if (i < count)
                hpa_prefetch_block(blocks, events[i].words[0]);
            if (i >= AHEAD)
                enter_in_accounts(self, from, &events[i - AHEAD]);
        }
}

static void take_event(collector *self, const ring_event *event)
{
    image *from = self->by_ring[event->ring];
    if (from && event->type <= EVENT_SITE)
        enter_in_accounts(self, from, event);
    else if (event->type == EVENT_FRAME)
        self->is_damaged |= !define_frame(self->pool, &self->names, event);
    else if (event->type == EVENT_MODULE)
        self->is_damaged |= !define_module(self->pool, &self->names, event);
    else
        take_rare_event(self, from, event);
}

static void advance_ledgers(const collector *self, uint64_t now)
{
    advance_ledger(self->run, now);
    HPA_EACH (each, self->images)
        if ((*each)->in_process && (*each)->ring != HPA_NONE)
            advance_ledger(self->processes.items[(*each)->process].own_ledger, now);
}

/* Without the memory that it shares with us. 0 if it has ended. */
static uint64_t resident_bytes(hpa_pool *pool, uint32_t process)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_text status = memory_status(scratch, &process);
    uint64_t all = size_after(status, "\nVmRSS:"), shared = size_after(status, "\nRssShmem:");
    hpa_pool_free(scratch);
    return all - HPA_MIN(all, HPA_MIN(shared, ring_offset(1)));
}

static void forget_rss(hpa_profile *profile)
{
    profile->facts[HPA_FACT_PEAK_RSS] = 0;
    profile->known_facts &= ~HPA_BIT(HPA_FACT_PEAK_RSS);
    HPA_EACH (snapshot, profile->snapshots) {
        snapshot->rss = 0;
        snapshot->has_rss = false;
    }
}

/* Processes share pages, so their resident sets do not add up. A run has one only while it has a
 * single process. */
static void sample_rss(collector *self)
{
    enum { RSS_PAUSE_MS = 10 };
    if (self->now < self->next_rss)
        return;
    self->next_rss = self->now + RSS_PAUSE_MS;
    HPA_EACH (each, self->images) {
        const collected_process *process = &self->processes.items[(*each)->process];
        bool is_whole_run = self->processes.count == 1;
        if ((*each)->ring == HPA_NONE || (*each)->key & IN_OTHER_NAMESPACE
            || !(is_whole_run || process->own_ledger))
            continue;
        uint64_t bytes = resident_bytes(self->pool, process->pid);
        if (bytes && is_whole_run)
            enter_rss(self->run, bytes);
        if (bytes && process->own_ledger)
            enter_rss(process->own_ledger, bytes);
    }
}

static void take_round(collector *self, bool is_last)
{
    begin_round(self->source, self->now, is_last);
    for (ring_event event; next_event(self->source, &event);) {
        take_event(self, &event);
        if (self->by_ring[event.ring])
            take_heap_events(self, self->by_ring[event.ring]);
    }
    retire_ended_images(self);
}

/* ---- Surveys of the resident set ---- */

static uint64_t microseconds_of_work(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000;
}

/* Returns whether the image needs finish_survey. A script starts many short-lived processes, and
 * they are not worth the time. */
static bool begin_survey(collector *self, hpa_pool *scratch, image *of, bool is_due)
{
    enum { YOUNGEST_MS = 20 };
    if (of->ring == HPA_NONE)
        return false;
    bool is_own = !(of->key & IN_OTHER_NAMESPACE),
         is_wanted = is_own && (!of->process || self->now - of->start_time >= YOUNGEST_MS);
    if (is_wanted)
        want_last_survey(self->source, of->ring);
    bool has_exited = of->occasion.is_at_exit,
         is_waiting = begin_last_survey(self->source, of->ring);
    if (!is_waiting && !(is_due && is_wanted && !has_exited))
        return false;
    of->occasion.is_at_exit = is_waiting;
    if (is_own)
        of->pages = read_resident_pages(
            scratch, of->files ? of->files
                               : open_page_files(scratch, self->processes.items[of->process].pid));
    return true;
}

static void finish_survey(collector *self, hpa_pool *scratch, image *of)
{
    const resident_pages *pages = of->pages;
    of->pages = NULL;
    if (of->ring == HPA_NONE)
        return;
    if (pages)
        self->processes.items[of->process].peak_rss = highest_rss_of(pages);
    bool is_usable = pages && !has_shrunk(scratch, pages);
    end_last_survey(self->source, of->ring);
    if (!is_usable)
        return;
    of->occasion.has_inherited_blocks = false;
    HPA_EACH (each, self->images)
        of->occasion.has_inherited_blocks |= (*each)->number == of->parent;
    enter_survey(of->in_run, pages, of->occasion);
    if (of->in_process)
        enter_survey(of->in_process, pages, of->occasion);
}

/* The program runs on while its pages are read. The events of that time are taken in before the
 * blocks are laid over the pages, or the pages of new blocks would pass for free ones. */
static void survey_images(collector *self)
{
    /* A young run is surveyed more often, and surveys take at most a sixtieth of the time. */
    enum { SHORTEST_PAUSE_MS = 20, LONGEST_PAUSE_MS = 250, AGE_PER_PAUSE = 4, PAUSE_PER_COST = 60 };
    bool is_due = self->now >= HPA_MAX(self->next_survey, (uint64_t)SHORTEST_PAUSE_MS),
         has_begun = false;
    uint64_t before = is_due ? microseconds_of_work() : 0;
    hpa_pool *scratch = hpa_pool_new(self->pool);
    HPA_EACH (each, self->images)
        has_begun |= begin_survey(self, scratch, *each, is_due);
    if (has_begun) {
        uint64_t before_round = microseconds_of_work();
        take_round(self, false);
        before += microseconds_of_work() - before_round;
        HPA_EACH (each, self->images)
            finish_survey(self, scratch, *each);
    }
    hpa_pool_free(scratch);
    if (!is_due || !has_begun)
        return;
    uint64_t pause =
        HPA_MIN(SHORTEST_PAUSE_MS + self->now / AGE_PER_PAUSE, (uint64_t)LONGEST_PAUSE_MS);
    self->next_survey =
        self->now + HPA_MAX(pause, (microseconds_of_work() - before) * PAUSE_PER_COST / 1000);
}

/* ---- Rounds ---- */

void collect(collector *self, uint64_t now, bool is_last)
{
    /* All that is known of this round's events is that they came before `now`. They go in its last
     * millisecond. The end has a tick of its own. */
    now = HPA_MAX(now, self->now + is_last);
    advance_ledgers(self, now - (now > 0));
    self->now = now;
    take_round(self, is_last);
    self->has_ended = is_last;
    if (is_last)
        retire_ended_images(self);
    advance_ledgers(self, now);
    if (!is_last) {
        sample_rss(self);
        survey_images(self);
    }
}

void stop_collecting(collector *self)
{
    advance_ledgers(self, ++self->now);
    self->is_stopped = true;
}

/* ---- Results ---- */

const collected_processes *processes_of(collector *self)
{
    HPA_EACH (each, self->images)
        note_usage(self, *each);
    return &self->processes;
}

hpa_profile *collected_profile(hpa_pool *pool, collector *self, const collected_process *process)
{
    ledger *books = process ? process->own_ledger : self->run;
    note_running(
        books, process ? running_image_of(self, (uint32_t)(process - self->processes.items)) != NULL
                       : !self->has_ended);
    hpa_profile *profile = profile_of_ledger(pool, books, self->has_ended || self->is_stopped);
    if (!process && self->processes.count > 1)
        forget_rss(profile);
    hpa_pool *scratch = hpa_pool_new(pool);
    ring_losses losses = losses_of(self->source);
    const char *unseen = unseen_programs_text(scratch, self->lineage, self->has_ended);
    if (unseen)
        hpa_omit(profile, HPA_UNSEEN_PROCESSES, unseen);
    if (losses.lost_images)
        hpa_omit(profile, HPA_UNSEEN_PROCESSES,
                 hpa_format(scratch,
                            "%" PRIu32 " processes were not recorded: more than %d ran at one "
                            "time, or they had no address space left",
                            losses.lost_images, MOST_RINGS));
    if (self->is_damaged || losses.is_damaged)
        hpa_omit(profile, HPA_LOST_EVENTS,
                 "some events were lost: the program overwrote the recorder's memory, or a thread "
                 "stopped for good in the middle of an allocation");
    hpa_pool_free(scratch);
    return profile;
}
