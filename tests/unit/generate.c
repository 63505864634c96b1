#include "generate.h"

#include "model/column.h"
#include "model/frame_label.h"
#include "model/invariants.h"
#include "model/labels.h"
#include "model/mapping.h"
#include "model/sizes.h"
#include "writers/formats.h"

static const char *const PLAIN_NAMES[] = {"main",
                                          "parse",
                                          "Table::grow(unsigned int)",
                                          "operator++(int)",
                                          "_ZN4GridclEm",
                                          "<shop::Order as core::clone::Clone>::clone",
                                          "main::{lambda(int)#1}::operator()(int) const",
                                          "größe"};

static const char *const ODD_NAMES[] = {"a;b",
                                        "a; b",
                                        "tail;",
                                        "16] x",
                                        "fill<[u8; 16]>",
                                        "plus+12",
                                        "# comment",
                                        "(7) seven",
                                        "0x10",
                                        "x 5\n0x1000 99 y\nz",
                                        "two\nsnapshot=9\n n0: 1 x",
                                        "quote\" \\",
                                        "\xff\xfe",
                                        "\r",
                                        " ",
                                        "END_SAMPLE",
                                        "lib[x +0x1]"};

typedef struct {
    hpa_pool *pool;
    hpa_profile *profile;
    uint64_t state;
    bool odd_names;
} generator;

static uint64_t below(generator *self, uint64_t bound)
{
    return random_below(&self->state, bound);
}

static const char *any_name(generator *self)
{
    const char *name = self->odd_names && below(self, 2)
                           ? ODD_NAMES[below(self, HPA_COUNT(ODD_NAMES))]
                           : PLAIN_NAMES[below(self, HPA_COUNT(PLAIN_NAMES))];
    return hpa_profile_string(self->profile, hpa_text_of(name));
}

static const char *any_path(generator *self, const char *plain)
{
    return self->odd_names ? any_name(self) : hpa_profile_string(self->profile, hpa_text_of(plain));
}

static hpa_frame any_frame(generator *self, profile_shape shape)
{
    hpa_frame frame = {.function = any_name(self)};
    frame.has_offset = shape == SHAPE_CLASSES || shape == SHAPE_DUMP;
    frame.offset = frame.has_offset ? below(self, 200) : 0;
    if (shape == SHAPE_DUMP || shape == SHAPE_TOTALS)
        return frame;
    frame.address = 0x1000 * (1 + below(self, 1000)) + frame.offset;
    if (shape != SHAPE_CLASSES && below(self, 2)) {
        frame.file = any_path(self, "shelf.c");
        frame.line = 1 + (uint32_t)below(self, 90);
    } else if (shape != SHAPE_CLASSES) {
        frame.module = any_path(self, "/lib/libshelf.so");
    }
    if (shape == SHAPE_TIMELINE || shape == SHAPE_POINTS)
        frame.label =
            hpa_profile_string(self->profile, hpa_text_of(hpa_frame_label(self->pool, &frame)));
    return frame;
}

/* Few frames, so that stacks recurse, repeat, and are prefixes of each other. */
static void add_stacks(generator *self, profile_shape shape)
{
    for (uint64_t count = 1 + below(self, 12); count; count--)
        hpa_intern_frame(self->profile, any_frame(self, shape));
    for (uint64_t count = 1 + below(self, 20); count; count--) {
        hpa_ids stack = {0};
        for (uint64_t depth = below(self, 7); depth; depth--)
            HPA_PUSH(self->pool, stack, (uint32_t)below(self, self->profile->frames.count));
        hpa_record record = hpa_record_of(&stack);
        record.type = shape == SHAPE_DUMP && below(self, 2) ? any_path(self, "nsString") : NULL;
        hpa_append_record(self->profile, record);
    }
}

static hpa_stack_id any_record(generator *self)
{
    return (hpa_stack_id)below(self, self->profile->records.count);
}

static uint64_t any_figure(generator *self)
{
    return below(self, 5) ? below(self, 1ULL << (1 + below(self, 44))) : 0;
}

static void add_timeline(generator *self)
{
    hpa_profile *profile = self->profile;
    for (uint64_t number = 0, count = 1 + below(self, 8), time = 0; number < count; number++) {
        hpa_snapshot snapshot = {.number = number, .time = time += below(self, 3) * 500};
        snapshot.heap = any_figure(self);
        if (number && time == HPA_LAST(profile->snapshots).time)
            snapshot.clock_rewind = below(self, time + 1);
        snapshot.extra = any_figure(self);
        snapshot.stacks = any_figure(self);
        snapshot.detailed = below(self, 3);
        hpa_share_writer shares = {0};
        for (uint64_t left = snapshot.detailed ? below(self, 12) : 0; left; left--) {
            uint64_t bytes = any_figure(self);
            hpa_write_share(self->pool, &shares, any_record(self), bytes);
            snapshot.heap += bytes;
        }
        snapshot.shares = hpa_buffer_text(&shares.packed);
        hpa_append_snapshot(profile, snapshot);
    }
    hpa_charge_snapshot(profile, HPA_PEAK_BYTES,
                        hpa_largest_snapshot(&profile->snapshots, false)->heap,
                        hpa_largest_snapshot(&profile->snapshots, true));
    hpa_charge_snapshot(profile, HPA_LAST_BYTES, HPA_LAST(profile->snapshots).heap,
                        &HPA_LAST(profile->snapshots));
    hpa_set_fact(profile, HPA_FACT_HAS_OVERHEAD, 1);
}

static hpa_usage any_usage(generator *self, uint64_t size)
{
    uint64_t blocks = 1 + below(self, 9), unfreed = below(self, blocks + 1);
    return (hpa_usage){blocks * size, blocks, unfreed * size, unfreed};
}

static void add_points(generator *self)
{
    static const hpa_metric FREE_METRICS[] = {HPA_MAX_BYTES, HPA_MAX_BLOCKS, HPA_LIFETIME,
                                              HPA_READ_BYTES, HPA_WRITE_BYTES};
    hpa_profile *profile = self->profile;
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        hpa_usage usage = any_usage(self, any_figure(self));
        hpa_charge_usage(profile, record, usage);
        hpa_charge(profile, record, HPA_PEAK_BYTES, usage.total_bytes);
        hpa_charge(profile, record, HPA_PEAK_BLOCKS, usage.total_blocks);
        for (size_t i = 0; i < HPA_COUNT(FREE_METRICS); i++)
            hpa_charge(profile, record, FREE_METRICS[i], any_figure(self));
        for (uint64_t runs = below(self, 3); runs; runs--)
            HPA_PUSH(profile->pool, profile->accesses,
                     (hpa_access_run){record, 8, (uint32_t)below(self, 65536)});
    }
    hpa_set_fact(profile, HPA_FACT_PEAK_TIME, below(self, 1000));
    hpa_set_fact(profile, HPA_FACT_END_TIME, 1000);
}

static void add_classes(generator *self)
{
    enum { OPEN_BIN = 64 };
    hpa_profile *profile = self->profile;
    hpa_set_fact(profile, HPA_FACT_OPEN_BIN, OPEN_BIN);
    for (int bound = 0; bound < HPA_SIZE_CLASSES - 1; bound++)
        hpa_set_fact(profile, HPA_FACT_SMALL_BOUND + bound, 16U << (2 * bound));
    for (uint64_t count = 1 + below(self, 40); count; count--) {
        uint64_t size = 1 + below(self, 1U << (1 + below(self, 10)));
        int c = hpa_size_class(profile, size);
        hpa_usage usage = any_usage(self, size);
        hpa_stack_id record = below(self, 10) ? any_record(self) : HPA_NONE;
        hpa_charge_usage(profile, record, usage);
        HPA_PUSH(profile->pool, profile->bins,
                 (hpa_size_row){HPA_MIN(size, OPEN_BIN), size < OPEN_BIN ? size : HPA_OPEN_ENDED,
                                usage, HPA_NONE});
        if (record != HPA_NONE)
            HPA_PUSH(profile->pool, profile->sizes,
                     (hpa_size_row){c ? hpa_class_bound(profile, c - 1) + 1 : 0,
                                    hpa_class_bound(profile, c), usage, record});
    }
}

static void add_events(generator *self, bool as_dump)
{
    hpa_replay *replay = hpa_replay_new(self->pool, self->profile, (hpa_listener){0}, NULL, 0);
    uint64_t count = 1 + below(self, 80);
    for (uint64_t event = 0; event < count; event++) {
        uint64_t size = below(self, 4) * 700;
        uint32_t kind = hpa_intern_kind(replay, any_record(self), size);
        if (as_dump)
            hpa_replay_see_live(replay, kind);
        else if (replay->kinds.items[kind].live)
            hpa_replay_free(replay, kind);
        else
            hpa_replay_allocate(replay, kind);
        if (!as_dump && (event + 1 == count || !below(self, 5)))
            hpa_replay_tick(replay, event);
    }
    (as_dump ? hpa_replay_finish_dump : hpa_replay_finish_trace)(replay);
}

hpa_profile *generate_profile(hpa_pool *pool, uint64_t seed, profile_shape shape, bool odd_names)
{
    static const char *const FORMATS[SHAPES] = {"massif",      "dhat",      "mpatrol",
                                                "tracemalloc", "heaptrack", "folded"};
    static const char *const CLOCKS[SHAPES] = {
        [SHAPE_TIMELINE] = "B", [SHAPE_POINTS] = "instrs", [SHAPE_TRACE] = "ms"};
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    generator self = {pool, profile, seed << 32, odd_names};
    hpa_set_property(profile, HPA_PROPERTY_FORMAT, FORMATS[shape]);
    hpa_set_property(profile, HPA_PROPERTY_PROFILER, "generated");
    hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, CLOCKS[shape]);
    hpa_set_property(profile, HPA_PROPERTY_COMMAND, any_name(&self));
    add_stacks(&self, shape);
    if (shape == SHAPE_TIMELINE)
        add_timeline(&self);
    else if (shape == SHAPE_POINTS)
        add_points(&self);
    else if (shape == SHAPE_CLASSES)
        add_classes(&self);
    else if (shape != SHAPE_TOTALS)
        add_events(&self, shape == SHAPE_DUMP);
    for (hpa_stack_id id = 0; shape == SHAPE_TOTALS && id < profile->records.count; id++)
        hpa_charge(profile, id, HPA_TOTAL_BYTES, any_figure(&self));
    hpa_profile_finish(profile);
    return profile;
}

hpa_profile *generate_sampled_profile(hpa_pool *pool, uint64_t seed)
{
    hpa_profile *profile = generate_profile(pool, seed, SHAPE_DUMP, false);
    generator self = {pool, profile, seed << 16, false};
    HPA_EACH (frame, profile->frames) {
        hpa_mapping mapping = {.path = below(&self, 2) ? "/bin/shop" : "/lib/libshelf.so",
                               .build_id = below(&self, 2) ? "c0ffee" : NULL,
                               .start = 0x7000,
                               .end = 0x9000,
                               .file_offset = 0x1000};
        mapping.has_bias = below(&self, 2);
        mapping.bias = mapping.has_bias ? 0x5000 : 0;
        mapping.has_return_addresses = below(&self, 2);
        const char *function = frame->function;
        hpa_mapping_id id = hpa_intern_mapping(profile, mapping);
        *frame = hpa_mapped_frame(profile, id, 0x7001 + below(&self, 0x1000));
        frame->function = function;
        frame->is_inlined = below(&self, 2);
    }
    HPA_EACH (record, profile->records) {
        hpa_label labels[] = {{HPA_LABEL_THREAD, any_name(&self)}, {"tenant", "blue"}};
        record->labels = hpa_intern_labels(profile, labels, below(&self, 3));
    }
    /* The two further columns get other numbers in every second profile. */
    for (uint64_t i = 0; i < 2; i++) {
        hpa_metric metric = hpa_add_column(
            profile, (hpa_metric_info){.name = (i + seed) % 2 ? "resident" : "swapped",
                                       .adds_up = true,
                                       .blocks = HPA_END_BLOCKS,
                                       .quantity = HPA_QUANTITY_LIVE,
                                       .when = HPA_WHEN_END});
        for (hpa_stack_id id = 0; id < profile->records.count; id++)
            hpa_charge(profile, id, metric, any_figure(&self));
        profile->headers[metric].labels = hpa_intern_labels(profile, &(hpa_label){"node", "0"}, 1);
    }
    hpa_word_column(profile, HPA_END_BYTES, "In use", "in use");
    hpa_set_sampled(profile, 4096 << seed % 3);
    hpa_set_metadata(profile, "branch", "main");
    hpa_set_metadata(profile, "commit", hpa_format(pool, "%" PRIu64, seed));
    hpa_profile_finish(profile);
    return profile;
}

/* ---- Converting ---- */

typedef struct {
    const hpa_profile *profile;
    const char *format, *metric;
    conversion result;
} conversion_task;

static void run_conversion(hpa_pool *pool, void *argument)
{
    conversion_task *task = argument;
    hpa_output *output = hpa_output_to_memory(pool);
    task->result.remark =
        hpa_write_profile(pool, task->profile, hpa_writable_format(pool, task->format),
                          &(hpa_measure_choice){.metric = task->metric}, output);
    task->result.bytes = hpa_buffer_text(&output->pending);
}

conversion convert_profile(hpa_pool *pool, const hpa_profile *profile, const char *format,
                           const char *metric)
{
    conversion_task task = {.profile = profile, .format = format, .metric = metric};
    if (hpa_attempt(pool, run_conversion, &task))
        return task.result;
    if (hpa_failure(pool)->status != HPA_UNSUPPORTED)
        hpa_fail_again(pool);
    return (conversion){.refusal = hpa_copy(pool, hpa_text_of(hpa_failure(pool)->message))};
}

hpa_profile *through_format(hpa_pool *pool, const hpa_profile *profile, const char *format,
                            const char *metric)
{
    conversion written = convert_profile(pool, profile, format, metric);
    if (written.refusal)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s", written.refusal);
    return hpa_read_text(pool, format, written.bytes, &(hpa_read_options){.folded_metric = metric});
}

/* ---- Describing ---- */

static void describe_numbers(hpa_output *text, const char *what, const uint64_t *numbers,
                             size_t count)
{
    hpa_put(text, what);
    for (size_t i = 0; i < count; i++)
        hpa_print(text, " %" PRIu64, numbers[i]);
    hpa_put(text, "\n");
}

#define DESCRIBE(text, what, ...)                                                                  \
    describe_numbers(text, what, (uint64_t[]){__VA_ARGS__}, HPA_COUNT(((uint64_t[]){__VA_ARGS__})))

static void describe_string(hpa_output *text, const char *string)
{
    hpa_print(text, "<%s>", string ? string : "");
}

static void describe_labels(hpa_output *text, hpa_label_set labels)
{
    HPA_EACH (label, labels)
        hpa_print(text, "<%s=%s>", label->key, label->value);
}

static void describe_columns(hpa_output *text, const hpa_profile *profile)
{
    HPA_EACH_COLUMN (metric, profile) {
        const hpa_column_header *header = &profile->headers[metric];
        const hpa_metric_info *info = &header->info;
        describe_string(text, info->title);
        describe_string(text, info->phrase);
        if (hpa_has(profile, info->blocks))
            describe_string(text, hpa_metric_of(profile, info->blocks)->name);
        describe_labels(text, hpa_labels_of(profile, header->labels));
        DESCRIBE(text, "column", profile->totals[metric], info->dimension, info->quantity,
                 info->when, info->adds_up, header->precision.kind, header->precision.amount);
        describe_numbers(text, info->name, profile->columns[metric], profile->records.count);
    }
}

static void describe_records(hpa_output *text, const hpa_profile *profile)
{
    HPA_EACH (mapping, profile->mappings) {
        describe_string(text, mapping->path);
        describe_string(text, mapping->build_id);
        DESCRIBE(text, "mapping", mapping->start, mapping->end, mapping->file_offset, mapping->bias,
                 mapping->has_bias, mapping->has_return_addresses);
    }
    HPA_EACH (frame, profile->frames) {
        const char *strings[] = {frame->function, frame->file, frame->module, frame->label};
        for (size_t i = 0; i < HPA_COUNT(strings); i++)
            describe_string(text, strings[i]);
        DESCRIBE(text, "frame", frame->address, frame->offset, frame->line, frame->homonym,
                 frame->kind, frame->has_offset, frame->mapping, frame->is_inlined);
    }
    HPA_EACH (record, profile->records) {
        describe_string(text, record->type);
        describe_labels(text, hpa_labels_of(profile, record->labels));
        for (uint32_t level = 0; level < record->depth; level++)
            hpa_print(text, " %" PRIu32, record->frames[level]);
        hpa_put(text, "\n");
    }
}

static void describe_sizes(hpa_output *text, const hpa_size_rows *rows)
{
    HPA_EACH (row, *rows)
        DESCRIBE(text, "size", row->record, row->min, row->max, row->usage.total_bytes,
                 row->usage.total_blocks, row->usage.end_bytes, row->usage.end_blocks);
}

const char *describe_profile(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_output *text = hpa_output_to_memory(pool);
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++)
        describe_string(text, profile->properties[property]);
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++)
        if (hpa_knows(profile, fact))
            DESCRIBE(text, hpa_fact_names[fact], profile->facts[fact]);
    HPA_EACH (warning, profile->warnings)
        hpa_print(text, "%s: %s\n", warning->code, warning->message);
    HPA_EACH (pattern, profile->suppressions)
        describe_string(text, *pattern);
    describe_labels(text, (hpa_label_set){profile->metadata.items, profile->metadata.count});
    describe_columns(text, profile);
    describe_records(text, profile);
    describe_sizes(text, &profile->sizes);
    describe_sizes(text, &profile->bins);
    HPA_EACH (run, profile->accesses)
        DESCRIBE(text, "accesses", run->record, run->length, run->count);
    HPA_EACH (at, profile->snapshots) {
        DESCRIBE(text, "snapshot", at->number, at->time, at->clock_rewind, at->heap, at->extra,
                 at->stacks, at->detailed, at->marked_peak, at->has_rss, at->rss, at->has_allocated,
                 at->allocated_bytes, at->allocated_blocks);
        hpa_text rest = at->allocations;
        for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);)
            DESCRIBE(text, "allocation", one.record, one.bytes, one.blocks, one.live_blocks);
        for (hpa_share_reader shares = hpa_read_shares(at); hpa_next_share(&shares);)
            DESCRIBE(text, "share", shares.record, shares.bytes);
    }
    return hpa_buffer_string(pool, &text->pending);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *describe_stacks(hpa_pool *pool, const hpa_profile *profile, hpa_metric metric,
                            const hpa_snapshot *snapshot)
{
    const hpa_selection *selection =
        hpa_select(pool, profile, &(hpa_select_options){.keep_allocators = true});
    hpa_measure measure = snapshot ? hpa_measure_snapshot(selection->pool, selection, snapshot)
                                   : hpa_measure_metric(selection->pool, selection, metric);
    hpa_interner stacks = {0};
    uint64_t *sums = HPA_NEW(pool, uint64_t, selection->rows.count);
    HPA_EACH (row, selection->rows) {
        hpa_buffer stack = {0};
        for (uint32_t level = row->depth; level-- > 0;)
            hpa_append_item(pool, &stack, ";",
                            selection->symbols.items[hpa_symbol_at(selection, row, level)].name);
        sums[hpa_intern(pool, &stacks, hpa_buffer_text(&stack))] +=
            measure.values[row - selection->rows.items];
    }
    hpa_strings lines = {0};
    for (size_t i = 0; i < stacks.keys.count; i++)
        if (sums[i])
            HPA_PUSH(pool, lines,
                     hpa_format(pool, "%s %" PRIu64 "\n", stacks.keys.items[i].data, sums[i]));
    HPA_SORT(lines, by_text);
    hpa_buffer text = {0};
    HPA_EACH (line, lines)
        hpa_append_string(pool, &text, *line);
    return hpa_buffer_string(pool, &text);
}
