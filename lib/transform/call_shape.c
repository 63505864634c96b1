#include "transform/call_shape.h"

#include "model/frame_label.h"
#include "model/mapping.h"
#include "model/prefetch.h"

/* A chain of wrappers is followed through this many of the program's frames. */
enum { LONGEST_CHAIN = 8 };
enum { USUAL_ALIGNMENT = 16, SMALLEST_CHUNK = 1024, FEWEST_VARIED = 3 };

/* In place of a shape's index: a library's frame, and one that is no part of the program. */
enum { PLUMBING = INT32_MAX, OUTSIDE = INT32_MAX - 1 };

/* A frame nearly always calls the same function, so most steps along a stack only read this. */
typedef struct {
    uint32_t settled_plus_one; /* what classify gave, where that holds in every stack */
    uint32_t callee;           /* of the last call that was added to the frame's shape */
    bool has_call, followed_library, has_varied_means;
} frame_notes;

typedef struct {
    hpa_pool *pool;
    const hpa_folding *folding;
    hpa_call_shapes shapes;
    hpa_map index_of_key;
    uint64_t *keys; /* of each frame's function */
    frame_notes *notes;
} survey;

/* What one record says about sizes: the mean of its blocks, or where they are not counted, bytes.
 */
typedef struct {
    uint64_t bytes;
    bool is_mean;
} size_sample;

static uint64_t hash_with(uint64_t hash, const char *string, uint64_t number)
{
    uint64_t parts[] = {hash, string ? hpa_hash(string, strlen(string)) : 0, number};
    return hpa_hash(parts, sizeof parts);
}

static bool is_one_word(const char *name)
{
    return !name[strspn(name, "abcdefghijklmnopqrstuvwxyz")];
}

uint64_t hpa_function_key(hpa_traits *traits, const hpa_frame *frame)
{
    if (hpa_is_nameless(traits, frame) && frame->file)
        return hash_with(0, hpa_base_name(frame->file), frame->line);
    const char *name = hpa_frame_names(traits, frame).bare;
    if (!name || hpa_same(name, "UNKNOWN"))
        return hash_with(1, hpa_base_name(frame->module),
                         hpa_has_module_offset(frame) || !frame->address ? frame->offset
                                                                         : frame->address);
    /* An inlined "new" or "get" stands for many functions. */
    uint64_t hash = hpa_hash(name, strlen(name));
    return is_one_word(name) ? hash_with(hash, hpa_base_name(frame->file), 0) : hash;
}

static uint32_t shape_index(survey *self, hpa_frame_id id)
{
    uint32_t index =
        hpa_map_put(self->pool, &self->index_of_key, self->keys[id], (uint32_t)self->shapes.count);
    if (index == self->shapes.count)
        HPA_PUSH(self->pool, self->shapes, (hpa_call_shape){.key = self->keys[id], .frame = id});
    return index;
}

static void add_distinct(uint32_t *values, uint8_t *count, size_t most, uint32_t value)
{
    if (*count == most)
        return;
    for (size_t i = 0; i < *count; i++)
        if (values[i] == value)
            return;
    values[(*count)++] = value;
}

/* Without debug information, each address counts as a line. 0 if neither is known. */
static uint32_t line_of(const hpa_frame *frame)
{
    return frame->line ? frame->line : (uint32_t)(frame->address ? frame->address : frame->offset);
}

const hpa_metric hpa_size_metrics[] = {HPA_TOTAL_BYTES, HPA_PEAK_BYTES, HPA_END_BYTES,
                                       HPA_LAST_BYTES, HPA_NO_METRIC};

static size_sample size_sample_of(const hpa_profile *profile, hpa_stack_id record)
{
    for (const hpa_metric *metric = hpa_size_metrics; *metric != HPA_NO_METRIC; metric++) {
        hpa_metric counter = hpa_metric_table[*metric].blocks;
        uint64_t bytes = hpa_record_value(profile, record, *metric),
                 blocks = counter == HPA_NO_METRIC ? 0 : hpa_record_value(profile, record, counter);
        if (bytes)
            return (size_sample){blocks ? bytes / blocks : bytes, blocks > 0};
    }
    return (size_sample){0};
}

/* Four classes to each doubling, so that the rounding of an estimate does not look like variety. */
static unsigned size_class(uint64_t size)
{
    unsigned doublings = 63 - (unsigned)__builtin_clzll(size | 4);
    return (doublings * 4 + (unsigned)(size >> (doublings - 2) & 3)) % 64;
}

static void add_size(hpa_call_shape *shape, size_sample sample)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a settled frame has its shape. */
    if (!sample.bytes || shape->has_varied_means)
        return;
    uint64_t class = sample.is_mean ? 1ULL << size_class(sample.bytes) : 0;
    if (class & ~shape->size_classes) {
        shape->size_classes |= class;
        shape->has_varied_means = __builtin_popcountll(shape->size_classes) >= FEWEST_VARIED;
    }
    if (shape->sums_seen < FEWEST_VARIED)
        shape->sums_seen++;
    /* The divisor soon comes down to the alignment, a power of two, which needs no division. */
    if (shape->divisor && !(shape->divisor & (shape->divisor - 1))) {
        shape->divisor = 1ULL << __builtin_ctzll(shape->divisor | sample.bytes);
        return;
    }
    for (uint64_t other = sample.bytes; other;) { /* Euclid */
        uint64_t rest = shape->divisor % other;
        shape->divisor = other;
        other = rest;
    }
}

hpa_size_spread hpa_size_spread_of(const hpa_call_shape *shape)
{
    /* Massif counts no blocks, but blocks of one size make every stack a multiple of it. */
    int classes = __builtin_popcountll(shape->size_classes);
    if (classes ? classes >= FEWEST_VARIED
                : shape->sums_seen == FEWEST_VARIED && shape->divisor < USUAL_ALIGNMENT)
        return HPA_SIZES_VARIED;
    bool has_one_size = classes
                            ? classes == 1
                            : shape->sums_seen == FEWEST_VARIED && shape->divisor > USUAL_ALIGNMENT;
    if (shape->divisor >= SMALLEST_CHUNK && (has_one_size || shape->sums_seen > 1))
        return HPA_SIZES_OF_CHUNKS;
    return has_one_size ? HPA_SIZES_OF_ONE_OBJECT : HPA_SIZES_UNCLEAR;
}

static void add_caller(const survey *self, hpa_call_shape *callee, uint32_t caller, hpa_frame_id id)
{
    /* A small program does everything from main, so each of its lines counts as a caller. */
    bool is_main = self->folding->flags[id] & (HPA_IS_MAIN | HPA_IS_CRATE_MAIN);
    callee->has_caller_besides_main = callee->has_caller_besides_main || !is_main;
    add_distinct(callee->callers, &callee->caller_count, HPA_MANY_CALLERS,
                 is_main ? ~line_of(&self->folding->profile->frames.items[id]) : caller);
}

/* Massif counts the call sites below its threshold as "places". We assume two per function. */
static void add_unlisted_callers(hpa_call_shape *callee, const hpa_frame *threshold)
{
    uint64_t callers = HPA_MIN((hpa_threshold_places(threshold) + 1) / 2, HPA_MANY_CALLERS);
    callee->unlisted_callers = (uint8_t)HPA_MAX(callee->unlisted_callers, callers);
}

/* The shape of the frame at `level`, or PLUMBING or OUTSIDE. */
static uint32_t classify(survey *self, const hpa_record *stack, uint32_t level)
{
    const hpa_folding *folding = self->folding;
    hpa_frame_id id = stack->frames[level];
    const hpa_frame *frame = &folding->profile->frames.items[id];
    if (frame->kind != HPA_FRAME_CODE || (folding->flags[id] & HPA_IS_RUNTIME))
        return OUTSIDE;
    uint32_t index =
        hpa_is_plumbing(folding->traits, stack, level) ? PLUMBING : shape_index(self, id);
    if (hpa_is_plumbing_settled(folding->traits, id))
        self->notes[id].settled_plus_one = index + 1;
    return index;
}

/* Adds a frame to the shape of its function. Adding the same call again would change nothing. */
static void add_call(const survey *self, hpa_call_shape *shape, hpa_frame_id id, uint32_t callee,
                     bool follows_library)
{
    uint32_t line = line_of(&self->folding->profile->frames.items[id]);
    if (line)
        add_distinct(shape->lines, &shape->line_count, HPA_MANY_LINES, line);
    if (callee != HPA_NONE)
        add_distinct(shape->callees, &shape->callee_count, HPA_MANY_CALLEES, callee);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a settled frame has its shape. */
    shape->uses_library = shape->uses_library || follows_library;
    frame_notes *notes = &self->notes[id];
    notes->has_call = true;
    notes->callee = callee;
    notes->followed_library = follows_library;
}

static void survey_stack(survey *self, const hpa_record *stack, size_sample size)
{
    const hpa_frame_flags *flags = self->folding->flags;
    const hpa_frame *frames = self->folding->profile->frames.items;
    uint32_t level = stack->depth, callee = HPA_NONE;
    while (level
           && !(flags[stack->frames[level - 1]] & (HPA_IS_ALLOCATOR | HPA_IS_NAMED_ALLOCATOR)))
        level--;
    bool follows_library = false;
    for (uint32_t seen = 0; level < stack->depth; level++) {
        hpa_frame_id id = stack->frames[level];
        frame_notes *notes = &self->notes[id];
        uint32_t index =
            notes->settled_plus_one ? notes->settled_plus_one - 1 : classify(self, stack, level);
        if (index == OUTSIDE) {
            if (frames[id].kind == HPA_FRAME_THRESHOLD && callee != HPA_NONE)
                add_unlisted_callers(&self->shapes.items[callee], &frames[id]);
            return;
        }
        follows_library = follows_library || index == PLUMBING;
        if (index == PLUMBING || index == callee)
            continue;
        bool is_new = !notes->has_call || notes->callee != callee
                      || notes->followed_library != follows_library;
        if (is_new && callee != HPA_NONE
            && self->shapes.items[callee].caller_count < HPA_MANY_CALLERS)
            add_caller(self, &self->shapes.items[callee], index, id);
        if (seen++ == LONGEST_CHAIN)
            return;
        hpa_call_shape *shape = &self->shapes.items[index];
        if (is_new)
            add_call(self, shape, id, callee, follows_library);
        if (!notes->has_varied_means) {
            add_size(shape, size);
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it has a shape. */
            notes->has_varied_means = shape->has_varied_means;
        }
        follows_library = false;
        callee = index;
    }
}

hpa_call_shapes hpa_call_shapes_of(hpa_pool *pool, const hpa_folding *folding)
{
    const hpa_profile *profile = folding->profile;
    survey self = {.pool = pool,
                   .folding = folding,
                   .keys = HPA_NEW(pool, uint64_t, profile->frames.count),
                   .notes = HPA_NEW(pool, frame_notes, profile->frames.count)};
    /* In the order of their ids, the frames and their names lie next to each other in memory. */
    for (hpa_frame_id id = 0; id < profile->frames.count; id++)
        self.keys[id] = hpa_function_key(folding->traits, &profile->frames.items[id]);
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        HPA_PREFETCH_STACK(profile->records, record);
        survey_stack(&self, &profile->records.items[record], size_sample_of(profile, record));
    }
    return self.shapes;
}
