/* The coverage's `process_spans` is a list of "KEY START END PEAK_TIME;", in decimal. */
#include "model/process_peaks.h"

#include "model/column.h"
#include "model/labels.h"
#include "model/replay_timeline.h"

typedef struct {
    uint64_t key, live, peak;
    uint64_t peaks_passed; /* how often `peak` has risen */
    hpa_process_span span;
} tracked_process;

/* A record that nothing has touched since its process's peak still holds what it did then. */
typedef struct {
    uint64_t live, at_peak;
    uint64_t peaks_passed; /* its process's, when `at_peak` was noted */
    uint32_t process_plus_one;
} tracked_record;

struct hpa_peak_tracker {
    hpa_pool *pool;
    const hpa_replay *replay;
    HPA_VEC(tracked_process) processes;
    hpa_map process_by_key;
    HPA_VEC(tracked_record) records;
    uint64_t order;
};

uint64_t hpa_process_key(hpa_pool *scratch, const hpa_profile *profile, hpa_stack_id record)
{
    hpa_labels_id labels = profile->records.items[record].labels;
    const char *process = hpa_label_value(profile, labels, HPA_LABEL_PROCESS),
               *program = hpa_label_value(profile, labels, HPA_LABEL_PROGRAM);
    const char *text = hpa_format(scratch, "%s %s", process ? process : "", program ? program : "");
    return hpa_digest_of(hpa_text_of(text)).low;
}

/* ---- While the events come ---- */

static void enter_record(hpa_peak_tracker *self, hpa_stack_id record)
{
    while (self->records.count <= record)
        HPA_PUSH(self->pool, self->records, (tracked_record){0});
    hpa_pool *scratch = hpa_pool_new(self->pool);
    uint64_t key = hpa_process_key(scratch, self->replay->profile, record);
    hpa_pool_free(scratch);
    uint32_t process =
        hpa_map_put(self->pool, &self->process_by_key, key, (uint32_t)self->processes.count);
    if (process == self->processes.count)
        HPA_PUSH(self->pool, self->processes,
                 (tracked_process){.key = key, .span.start = ++self->order});
    self->records.items[record].process_plus_one = process + 1;
}

static inline tracked_record *record_at(hpa_peak_tracker *self, hpa_stack_id record)
{
    if (record >= self->records.count || !self->records.items[record].process_plus_one)
        enter_record(self, record);
    return &self->records.items[record];
}

static void add_earlier_bytes(hpa_peak_tracker *self, hpa_stack_id id, uint64_t live,
                              uint64_t at_peak)
{
    tracked_record *record = record_at(self, id);
    tracked_process *process = &self->processes.items[record->process_plus_one - 1];
    record->live += live;
    record->at_peak += at_peak;
    process->live += live;
    process->peak += at_peak;
    process->span.peak_time = hpa_time_of_peak_so_far(self->replay);
    process->span.end = ++self->order;
}

hpa_peak_tracker *hpa_peak_tracker_new(hpa_pool *pool, const hpa_replay *replay)
{
    hpa_peak_tracker *self = HPA_NEW(pool, hpa_peak_tracker, 1);
    *self = (hpa_peak_tracker){.pool = pool, .replay = replay};
    HPA_EACH (kind, replay->kinds)
        if (kind->total)
            add_earlier_bytes(self, kind->record, kind->live * kind->size,
                              hpa_live_at_peak(replay, kind) * kind->size);
    HPA_EACH (range, replay->ranges)
        add_earlier_bytes(self, range->record, range->live.bytes,
                          hpa_range_live(replay, range, true).bytes);
    return self;
}

void hpa_track_bytes(hpa_peak_tracker *self, hpa_stack_id id, uint64_t bytes, bool frees)
{
    tracked_record *record = record_at(self, id);
    tracked_process *process = &self->processes.items[record->process_plus_one - 1];
    if (record->peaks_passed != process->peaks_passed) {
        record->at_peak = record->live;
        record->peaks_passed = process->peaks_passed;
    }
    record->live += frees ? -bytes : bytes;
    process->live += frees ? -bytes : bytes;
    process->span.end = ++self->order;
    if (process->live > process->peak) {
        process->peak = process->live;
        process->peaks_passed++;
        process->span.peak_time = self->replay->clock;
    }
}

void hpa_charge_process_peaks(const hpa_peak_tracker *self, hpa_profile *profile)
{
    if (self->processes.count < 2)
        return;
    hpa_metric column =
        hpa_add_column(profile, (hpa_metric_info){.name = HPA_PROCESS_PEAK_BYTES,
                                                  .title = "At its process's peak",
                                                  .phrase = "at its own process's peak",
                                                  .dimension = HPA_IN_BYTES,
                                                  .quantity = HPA_QUANTITY_LIVE,
                                                  .blocks = HPA_NO_METRIC});
    if (column == HPA_NO_METRIC)
        return;
    for (hpa_stack_id id = 0; id < self->records.count; id++) {
        const tracked_record *record = &self->records.items[id];
        if (!record->process_plus_one)
            continue;
        const tracked_process *process = &self->processes.items[record->process_plus_one - 1];
        hpa_charge(profile, id, column,
                   record->peaks_passed == process->peaks_passed ? record->at_peak : record->live);
    }
    hpa_pool *scratch = hpa_pool_new(profile->pool);
    hpa_buffer spans = {0};
    HPA_EACH (process, self->processes)
        hpa_append_format(scratch, &spans, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 ";",
                          process->key, process->span.start,
                          process->live ? self->order + 1 : process->span.end,
                          process->span.peak_time);
    profile->coverage.process_spans = hpa_profile_string(profile, hpa_buffer_text(&spans));
    hpa_pool_free(scratch);
}

/* ---- In a profile ---- */

const hpa_process_peaks *hpa_process_peaks_of(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_text rest = hpa_text_of(profile->coverage.process_spans);
    hpa_metric column = hpa_find_column(profile, hpa_text_of(HPA_PROCESS_PEAK_BYTES));
    if (!rest.length || column == HPA_NO_METRIC || profile->coverage.filter
        || profile->coverage.span)
        return NULL;
    hpa_process_peaks *self = HPA_NEW(pool, hpa_process_peaks, 1);
    self->column = column;
    hpa_map process_by_key = {0}, process_by_labels = {0};
    hpa_process_span span;
    for (uint64_t key; hpa_take_decimal(&rest, &key) && hpa_take(&rest, " ")
                       && hpa_take_decimal(&rest, &span.start) && hpa_take(&rest, " ")
                       && hpa_take_decimal(&rest, &span.end) && hpa_take(&rest, " ")
                       && hpa_take_decimal(&rest, &span.peak_time) && hpa_take(&rest, ";");) {
        hpa_map_put(pool, &process_by_key, key, (uint32_t)self->spans.count);
        HPA_PUSH(pool, self->spans, span);
    }
    self->process_of_record = HPA_NEW(pool, uint32_t, profile->records.count);
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        hpa_labels_id labels = profile->records.items[record].labels;
        uint32_t process = hpa_map_get(&process_by_labels, labels);
        if (process == HPA_NONE)
            process = hpa_map_get(&process_by_key, hpa_process_key(pool, profile, record));
        if (process != HPA_NONE)
            hpa_map_put(pool, &process_by_labels, labels, process);
        else if (hpa_record_value(profile, record, HPA_TOTAL_BYTES))
            return NULL;
        self->process_of_record[record] = process;
    }
    return self;
}
