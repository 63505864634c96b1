#include "readers/memray/aggregated.h"

enum { READING = 1, SUMS = 2, STACK_NODE = 3, FRAME = 4, OBJECT = 13, TRAILER = 15 };

/* Stacks are the nodes of a tree, numbered in the order of the file. Node 0 is the empty stack. */
typedef struct {
    uint32_t parent;
    hpa_frame_id frame;
} stack_node;
typedef HPA_VEC(stack_node) stack_tree;

static void read_reading(hpa_memray_capture *self)
{
    hpa_memray_input *input = &self->input;
    hpa_profile *profile = input->reader->profile;
    uint64_t time = hpa_memray_fixed(input, 8), rss = hpa_memray_fixed(input, 8),
             heap = hpa_memray_fixed(input, 8);
    /* This is the wall clock, which may be set back. */
    time = HPA_MAX(time - HPA_MIN(time, self->header.start), profile->facts[HPA_FACT_END_TIME]);
    hpa_append_snapshot(profile,
                        (hpa_snapshot){.time = time, .heap = heap, .rss = rss, .has_rss = true});
    hpa_set_fact(profile, HPA_FACT_END_TIME, time);
    hpa_set_fact(profile, HPA_FACT_PEAK_RSS, HPA_MAX(rss, profile->facts[HPA_FACT_PEAK_RSS]));
}

static void read_frame(hpa_memray_capture *self)
{
    hpa_memray_input *input = &self->input;
    bool has_code = self->header.version >= HPA_MEMRAY_CODE_OBJECTS;
    uint64_t id = has_code ? hpa_memray_varint(input) : hpa_memray_fixed(input, 8);
    hpa_frame_id frame;
    if (has_code) {
        uint64_t code = hpa_memray_varint(input);
        int64_t offset = (int64_t)hpa_memray_delta(input, &(uint64_t){0});
        frame = input->is_short ? HPA_NONE : hpa_memray_frame_at(self, code, offset);
    } else {
        const char *function = hpa_memray_string(input), *file = hpa_memray_string(input);
        frame = hpa_memray_frame(self, function, file, (int32_t)hpa_memray_fixed(input, 4));
    }
    hpa_memray_fixed(input, 1); /* whether native code called it */
    if (!input->is_short)
        hpa_number_memray_frame(self, id, frame);
}

static uint32_t known_node(const hpa_memray_capture *self, const stack_tree *tree, uint64_t node)
{
    if (node >= tree->count)
        hpa_malformed(self->input.reader, "a record names the unknown stack %" PRIu64, node);
    return (uint32_t)node;
}

static void read_stack_node(hpa_memray_capture *self, stack_tree *tree)
{
    hpa_memray_input *input = &self->input;
    bool has_varints = self->header.version >= HPA_MEMRAY_CODE_OBJECTS;
    uint64_t frame = has_varints ? hpa_memray_varint(input) : hpa_memray_fixed(input, 8),
             parent = has_varints ? hpa_memray_varint(input) : hpa_memray_fixed(input, 4);
    if (input->is_short)
        return;
    stack_node node = {known_node(self, tree, parent), hpa_numbered_memray_frame(self, frame)};
    hpa_check_count(input->reader->profile, tree->count);
    HPA_PUSH(self->pool, *tree, node);
}

static void read_sums(hpa_memray_capture *self, const stack_tree *tree)
{
    enum {
        THREAD,
        ALLOCATOR,
        NATIVE_NODE,
        NODE,
        MAPS,
        PEAK_BLOCKS,
        END_BLOCKS,
        PEAK_BYTES,
        END_BYTES,
        FIELDS
    };
    uint64_t fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = hpa_memray_fixed(&self->input, 8);
    if (self->input.is_short || !(fields[PEAK_BLOCKS] || fields[END_BLOCKS]))
        return;
    hpa_profile *profile = self->input.reader->profile;
    hpa_switch_memray_thread(self, fields[THREAD]);
    self->stack.count = 0;
    for (uint32_t at = known_node(self, tree, fields[NODE]); at; at = tree->items[at].parent)
        hpa_extend_stack(self->pool, profile, &self->stack, tree->items[at].frame);
    hpa_stack_id record = hpa_memray_record(self);
    hpa_charge(profile, record, HPA_PEAK_BYTES, fields[PEAK_BYTES]);
    hpa_charge(profile, record, HPA_PEAK_BLOCKS, fields[PEAK_BLOCKS]);
    hpa_charge(profile, record, HPA_END_BYTES, fields[END_BYTES]);
    hpa_charge(profile, record, HPA_END_BLOCKS, fields[END_BLOCKS]);
    /* The allocator is one byte, and the rest of its field is uninitialised padding. */
    if (hpa_memray_call_of(self, fields[ALLOCATOR] & 0xff) == HPA_MEMRAY_MMAP && fields[PEAK_BLOCKS]
        && hpa_is_arena_size(fields[PEAK_BYTES] / fields[PEAK_BLOCKS]))
        self->most_arena_bytes += fields[PEAK_BYTES];
}

/* A snapshot with the bytes of a column by stack. */
static void append_detailed(hpa_memray_capture *self, hpa_metric metric, uint64_t time)
{
    hpa_profile *profile = self->input.reader->profile;
    hpa_share_writer shares = {0};
    for (hpa_stack_id record = 0; record < profile->records.count; record++)
        if (profile->columns[metric][record])
            hpa_write_share(self->pool, &shares, record, profile->columns[metric][record]);
    hpa_append_snapshot(profile, (hpa_snapshot){.time = time,
                                                .heap = profile->totals[metric],
                                                .detailed = true,
                                                .marked_peak = metric == HPA_PEAK_BYTES,
                                                .shares = hpa_buffer_text(&shares.packed)});
}

/* The file does not say when the peak was, so it goes beside the highest reading. */
static void complete_timeline(hpa_memray_capture *self)
{
    hpa_profile *profile = self->input.reader->profile;
    hpa_snapshots *snapshots = &profile->snapshots;
    const hpa_snapshot *highest = hpa_largest_snapshot(snapshots, false);
    size_t at = highest ? (size_t)(highest - snapshots->items) + 1 : 0;
    append_detailed(self, HPA_PEAK_BYTES, highest ? highest->time : 0);
    hpa_snapshot peak = HPA_LAST(*snapshots);
    memmove(&snapshots->items[at + 1], &snapshots->items[at],
            (snapshots->count - 1 - at) * sizeof peak);
    snapshots->items[at] = peak;

    uint64_t end = HPA_MAX(profile->facts[HPA_FACT_END_TIME], hpa_memray_duration(&self->header));
    append_detailed(self, HPA_END_BYTES, end);
    hpa_set_fact(profile, HPA_FACT_END_TIME, end);
    for (size_t i = 0; i < snapshots->count; i++)
        snapshots->items[i].number = i;
}

void hpa_read_memray_sums(hpa_memray_capture *self)
{
    hpa_memray_input *input = &self->input;
    hpa_enable_metrics(input->reader->profile, HPA_PEAK_METRICS | HPA_END_METRICS);
    stack_tree tree = {0};
    HPA_PUSH(self->pool, tree, (stack_node){0});
    for (unsigned type;
         (type = (unsigned)hpa_memray_fixed(input, 1)) != TRAILER || input->is_short;) {
        if (!type || input->is_short)
            hpa_malformed(input->reader, "the file is cut off, and a part of an aggregated capture "
                                         "gives no figure for any moment");
        if (type == READING) {
            read_reading(self);
        } else if (type == SUMS) {
            read_sums(self, &tree);
        } else if (type == STACK_NODE) {
            read_stack_node(self, &tree);
        } else if (type == FRAME) {
            read_frame(self);
        } else if (type == OBJECT) {
            for (int field = 0; field < 1 + self->header.is_native; field++)
                hpa_memray_varint(input);
        } else {
            hpa_read_memray_shared_record(self, type);
        }
    }
    complete_timeline(self);
}
