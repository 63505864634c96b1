#include "record/ledger.h"

#include "model/column.h"
#include "model/in_use.h"
#include "model/invariants.h"
#include "model/labels.h"
#include "model/replay_ranges.h"
#include "model/sampling.h"

struct ledger {
    hpa_pool *pool;
    const code_names *names;
    hpa_profile *profile;
    hpa_replay *replay;
    hpa_trace *trace;
    uint32_t accounts;
    uint64_t sample_period;
    hpa_ids frame_plus_one; /* by known frame; 0 until the profile has it */
    hpa_ids stack;
    HPA_VEC(double) fractions; /* by record: the part of a block that its samples still owe */
    uint64_t shortest_cut;     /* the fewest frames of a stack that ends early, or UINT64_MAX */
    uint64_t peak_rss;
};

/* A mapping that mremap is working on. */
typedef struct {
    uint64_t token, address, size;
    hpa_stack_id record;
} moving_mapping;

struct account {
    ledger *ledger;
    hpa_pool *pool;
    uint32_t number; /* in the trace */
    const char *pid, *program;
    hpa_event allocation, release; /* kept, since clearing one for each event takes too long */
    hpa_map record_by_site;
    hpa_map labels_by_thread;
    HPA_VEC(moving_mapping) moving;
};

ledger *ledger_new(hpa_pool *pool, const code_names *names, const hpa_read_options *options,
                   uint64_t sample_period, uint64_t now)
{
    ledger *self = HPA_NEW(pool, ledger, 1);
    hpa_profile *profile = hpa_profile_new(pool, &options->limits);
    hpa_set_property(profile, HPA_PROPERTY_FORMAT, OWN_RECORDER_NAME);
    hpa_set_property(profile, HPA_PROPERTY_PROFILER, OWN_RECORDER_NAME);
    hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, "ms");
    hpa_replay *replay =
        hpa_replay_new(pool, profile, (hpa_listener){0}, options->moments, options->moment_count);
    if (options->keeps_events)
        replay->log = hpa_event_log_new(profile->pool);
    *self = (ledger){.pool = pool,
                     .names = names,
                     .profile = profile,
                     .replay = replay,
                     .trace = hpa_trace_new(replay),
                     .sample_period = sample_period,
                     .shortest_cut = UINT64_MAX};
    hpa_trace_watch_mappings(self->trace);
    if (!sample_period)
        hpa_trace_note_holes(self->trace);
    hpa_replay_tick(replay, now);
    return self;
}

account *open_account(ledger *self, const account *parent, const char *program)
{
    hpa_pool *pool = hpa_pool_new(self->pool);
    account *opened = HPA_NEW(pool, account, 1);
    *opened = (account){.ledger = self,
                        .pool = pool,
                        .number = ++self->accounts,
                        .program = hpa_copy(pool, hpa_text_of(program))};
    opened->allocation =
        (hpa_event){.kind = HPA_ALLOCATED, .process = opened->number, .has_address = true};
    opened->release = (hpa_event){.kind = HPA_FREED, .process = opened->number};
    hpa_trace_start_process(self->trace, opened->number, parent ? parent->number : 0, program);
    return opened;
}

void start_account(account *self, uint32_t pid)
{
    self->pid = hpa_format(self->pool, "%" PRIu32, pid);
}

void note_image_gone(account *self)
{
    hpa_trace_drop_copies(self->ledger->trace, self->number);
}

hpa_process_usage usage_of(const account *self)
{
    return hpa_trace_usage(self->ledger->trace, self->number);
}

const hpa_live_blocks *live_blocks_of(const account *self)
{
    return hpa_trace_blocks(self->ledger->trace, self->number);
}

void close_account(account *self)
{
    hpa_trace_end_process(self->ledger->trace, self->number);
    hpa_pool_free(self->pool);
}

/* ---- Sites ---- */

/* A thread goes by its name if the program gave it one, and else by its number. */
static hpa_labels_id labels_of_thread(account *self, uint64_t number, const char *name_bytes)
{
    char name[THREAD_NAME_BYTES + 1] = {0};
    memcpy(name, name_bytes, THREAD_NAME_BYTES);
    uint64_t key = hpa_hash(name, strlen(name)) + number;
    hpa_labels_id id = hpa_map_get(&self->labels_by_thread, key);
    if (id != HPA_NONE)
        return id;
    bool is_named = *name && strncmp(name, self->program, THREAD_NAME_BYTES - 1) != 0;
    const char *thread = is_named                    ? name
                         : !number                   ? "main"
                         : number > NUMBERED_THREADS ? "later threads"
                                                     : hpa_format(self->pool, "%" PRIu64, number);
    hpa_label labels[] = {{HPA_LABEL_THREAD, thread},
                          {HPA_LABEL_PROCESS, self->pid},
                          {HPA_LABEL_PROGRAM, self->program}};
    id = hpa_intern_labels(self->ledger->profile, labels, HPA_COUNT(labels));
    return hpa_map_put(self->pool, &self->labels_by_thread, key, id);
}

/* Returns false, with the stack cut there, at a frame that was never defined. */
static bool read_stack(ledger *self, hpa_text keys)
{
    self->stack.count = 0;
    while (self->frame_plus_one.count < self->names->frames.count)
        HPA_PUSH(self->pool, self->frame_plus_one, 0);
    for (uint64_t key; keys.length >= sizeof key; keys = hpa_after(keys, sizeof key)) {
        memcpy(&key, keys.data, sizeof key);
        uint32_t frame = hpa_map_get(&self->names->frame_by_key, key);
        if (frame == HPA_NONE)
            return false;
        uint32_t *plus_one = &self->frame_plus_one.items[frame];
        if (!*plus_one)
            *plus_one = add_known_frame(self->names, frame, self->profile) + 1;
        HPA_PUSH(self->pool, self->stack, *plus_one - 1);
    }
    return true;
}

static bool define_site(account *self, const ring_event *event)
{
    ledger *books = self->ledger;
    uint64_t site = event->words[0], end = event->words[1], thread = event->words[2];
    if (hpa_map_get(&self->record_by_site, site) != HPA_NONE)
        return true;
    if (event->payload.length < THREAD_NAME_BYTES)
        return false;
    bool is_known = read_stack(books, hpa_after(event->payload, THREAD_NAME_BYTES));
    if (end != STACK_WHOLE || !is_known)
        books->shortest_cut = HPA_MIN(books->shortest_cut, books->stack.count);
    hpa_record record = hpa_record_of(&books->stack);
    record.labels = labels_of_thread(self, thread, event->payload.data);
    hpa_map_put(self->pool, &self->record_by_site, site, hpa_intern_record(books->profile, record));
    return is_known;
}

/* ---- Events ---- */

/* No block or mapping reaches beyond a 57-bit address space. */
static bool is_possible_range(uint64_t address, uint64_t size)
{
    return !(address >> 57) && !(size >> 57);
}

/* A sample stands for a number of blocks that is not whole. The rest is carried over to the next
 * sample of its record, so that rounding adds next to nothing to the margins. */
static uint64_t blocks_in_sample(ledger *self, hpa_stack_id record, uint64_t size)
{
    while (self->fractions.count <= record)
        HPA_PUSH(self->pool, self->fractions, 0.5);
    double blocks = self->fractions.items[record]
                    + hpa_sample_weight((double)HPA_MAX(size, 1), (double)self->sample_period);
    self->fractions.items[record] = blocks - (double)(uint64_t)blocks;
    return (uint64_t)blocks;
}

static bool allocate(account *self, uint64_t address, uint64_t size, uint64_t site)
{
    ledger *books = self->ledger;
    hpa_stack_id record = hpa_map_get(&self->record_by_site, site);
    if (record == HPA_NONE || !is_possible_range(0, size))
        return false;
    uint64_t blocks = books->sample_period ? blocks_in_sample(books, record, size) : 1;
    self->allocation.stack = record;
    self->allocation.address = address;
    self->allocation.bytes = size * blocks;
    self->allocation.blocks = blocks;
    hpa_trace_feed(books->trace, &self->allocation);
    return true;
}

static hpa_event mapping_event(const account *self, uint64_t address, uint64_t size,
                               hpa_stack_id record)
{
    return (hpa_event){.kind = record == HPA_NONE ? HPA_UNMAPPED : HPA_MAPPED,
                       .process = self->number,
                       .stack = record,
                       .address = address,
                       .has_address = true,
                       .bytes = size};
}

/* Without a site, the range is only unmapped. A range that cannot exist is that of a call that
 * is about to fail. */
static bool map(const account *self, uint64_t address, uint64_t size, uint64_t site)
{
    hpa_event event = mapping_event(self, address, size,
                                    site ? hpa_map_get(&self->record_by_site, site) : HPA_NONE);
    if (!is_possible_range(address, size))
        return !site;
    hpa_trace_feed(self->ledger->trace, &event);
    return !site || event.stack != HPA_NONE;
}

static bool begin_remap(account *self, uint64_t address, uint64_t size, uint64_t token)
{
    hpa_stack_id record = hpa_trace_mapping_at(self->ledger->trace, self->number, address);
    if (record == HPA_NONE || !is_possible_range(address, size))
        return true;
    HPA_PUSH(self->pool, self->moving, (moving_mapping){token, address, size, record});
    return map(self, address, size, 0);
}

static bool end_remap(account *self, const ring_event *event)
{
    uint64_t token, site = event->words[2];
    if (event->payload.length != sizeof token)
        return false;
    memcpy(&token, event->payload.data, sizeof token);
    HPA_EACH (each, self->moving) {
        if (each->token != token)
            continue;
        hpa_event old = mapping_event(self, each->address, each->size, each->record);
        *each = self->moving.items[--self->moving.count];
        if (site)
            return map(self, event->words[0], event->words[1], site);
        hpa_trace_restore_mapping(self->ledger->trace, &old);
        return true;
    }
    /* It is a file's mapping, which replaces whatever was at its new place. */
    return !site || map(self, event->words[0], event->words[1], 0);
}

bool enter_event(account *self, const ring_event *event)
{
    hpa_trace *trace = self->ledger->trace;
    const uint64_t *words = event->words;
    switch (event->type) {
    case EVENT_ALLOCATE:
        return allocate(self, words[0], words[1], words[2]);
    case EVENT_FREE:
        self->release.address = words[0];
        hpa_trace_feed(trace, &self->release);
        return true;
    case EVENT_RENAME:
        hpa_trace_rename_block(trace, self->number, words[0], words[1]);
        return true;
    case EVENT_SITE:
        return define_site(self, event);
    case EVENT_MAP:
        return map(self, words[0], words[1], words[2]);
    case EVENT_UNMAP:
        return map(self, words[0], words[1], 0);
    case EVENT_BEGIN_REMAP:
        return begin_remap(self, words[0], words[1], words[2]);
    case EVENT_END_REMAP:
        return end_remap(self, event);
    default:
        return false;
    }
}

/* ---- Time, and the profile ---- */

/* Every millisecond is a tick, since the timeline spaces its snapshots by ticks. */
void advance_ledger(ledger *self, uint64_t now)
{
    hpa_pool_rare_sizes(self->replay);
    while (self->replay->clock < now)
        hpa_replay_tick(self->replay, self->replay->clock + 1);
}

void enter_rss(ledger *self, uint64_t bytes)
{
    self->peak_rss = HPA_MAX(self->peak_rss, bytes);
    hpa_replay_rss(self->replay, bytes);
}

void note_running(ledger *self, bool is_running)
{
    self->profile->coverage.ends_before_exit = is_running;
}

void enter_survey(account *self, const resident_pages *pages, survey_occasion occasion)
{
    const ledger *books = self->ledger;
    hpa_pool *scratch = hpa_pool_new(self->pool);
    const char *unknown_blocks =
        books->sample_period ? "heap pages, whose blocks a sampled recording does not know"
        : occasion.has_inherited_blocks
            ? "heap pages that may hold blocks inherited from the parent process"
            : NULL;
    hpa_residency residency = residency_of(
        scratch, pages, hpa_trace_mappings(books->trace, self->number), unknown_blocks);
    residency.survey.program = self->program;
    residency.survey.is_at_exit = occasion.is_at_exit;
    hpa_trace_survey(books->trace, self->number, &residency, !books->sample_period);
    hpa_pool_free(scratch);
}

static void mark_estimates(hpa_profile *profile, uint64_t period)
{
    /* Whether a block was freed before the next allocation cannot be told from samples. */
    hpa_drop_metrics(profile, HPA_BIT(HPA_TEMPORARY_BLOCKS));
    HPA_EACH_COLUMN (metric, profile)
        if (metric < HPA_METRICS)
            profile->headers[metric].precision = (hpa_precision){HPA_SAMPLED, period};
}

static void free_pool(void *pool)
{
    hpa_pool_free(pool);
}

hpa_profile *profile_of_ledger(hpa_pool *pool, ledger *self, bool is_final)
{
    hpa_profile *profile = self->profile;
    if (is_final) {
        hpa_trace_finish(self->trace);
        hpa_pool_detach(profile->pool);
        hpa_own(pool, profile->pool, free_pool);
    } else {
        profile = hpa_trace_profile_so_far(pool, self->trace);
    }
    if (profile->coverage.ends_before_exit)
        hpa_word_as_in_use(profile);
    if (self->sample_period)
        mark_estimates(profile, self->sample_period);
    /* The kernel's high-water mark is that of one image. */
    HPA_EACH (survey, profile->surveys)
        survey->highest_rss = self->accounts == 1 ? survey->highest_rss : 0;
    if (self->peak_rss)
        hpa_set_fact(profile, HPA_FACT_PEAK_RSS, self->peak_rss);
    hpa_coverage *coverage = &profile->coverage;
    bool has_cut = self->shortest_cut != UINT64_MAX;
    coverage->recorder = OWN_RECORDER_NAME;
    coverage->evidence = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_ALLOCATOR)
                         | HPA_BIT(HPA_SHOWS_UNWINDING)
                         | (has_cut ? 0 : HPA_BIT(HPA_SHOWS_WHOLE_STACKS));
    coverage->whole_below = has_cut ? self->shortest_cut : 0;
    hpa_profile_finish(profile);
    return profile;
}
