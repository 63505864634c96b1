/* V8's sampling heap profile, from `node --heap-prof`, the inspector or DevTools. */
#include "base/option_name.h"
#include "model/column.h"
#include "model/in_use.h"
#include "model/managed.h"
#include "readers/managed_frames.h"
#include "readers/v8/tree.h"

enum { DEEPEST_STACK = 128, NODE_INTERVAL = 512 << 10 };

static bool detect(hpa_text head)
{
    return hpa_opens_with(head, "{")
           && (hpa_find(head, "\"selfSize\"")
               || (hpa_find(head, "\"nodeId\"") && hpa_find(head, "\"ordinal\"")));
}

static hpa_metric measured_metric(hpa_reader *reader)
{
    const char *name = reader->options->folded_metric;
    hpa_metric metric = name ? hpa_metric_named(reader->pool, hpa_text_of(name)) : HPA_END_BYTES;
    if (metric != HPA_END_BYTES && metric != HPA_TOTAL_BYTES)
        hpa_fail(reader->pool, HPA_UNSUPPORTED,
                 "%s cannot be %s for a profile of V8, which has end-bytes, or total-bytes if it "
                 "includes collected objects",
                 hpa_option_name(reader->pool, "input-metric"), name);
    return metric;
}

/* Older releases of V8 look a function's place up only when they write the profile. */
static bool is_collected(const hpa_v8_node *node)
{
    return !node->url && !node->is_built_in && node->line < 0;
}

/* Node's own first script is always collected by then, but its callees show which it is. */
static void restore_main_script(hpa_profile *profile, const hpa_v8_tree *tree)
{
    HPA_EACH (node, tree->nodes) {
        if (!hpa_matches_any("node:internal/process/pre_execution|node:internal/modules/run_main",
                             node->url)
            || node->parent == HPA_NONE)
            continue;
        hpa_v8_node *caller = &tree->nodes.items[node->parent];
        if (!caller->parent && !caller->function && is_collected(caller)) {
            caller->url = hpa_profile_string(profile, hpa_text_of("node:internal/main"));
            caller->line = caller->column = 0;
        }
    }
}

/* Under process.exit(), V8 still samples while it prepares the profile, and that can be the largest
 * site of a small program. What the listeners of the event "exit" allocate lies under `emit`. */
static bool is_part_of_exit(const hpa_v8_node *node, bool is_caller_part)
{
    return is_caller_part ? !hpa_matches_any("emit|*.emit", node->function)
                          : hpa_same(node->function, "exit")
                                && hpa_same(node->url, "node:internal/process/per_thread");
}

static hpa_frame frame_of(hpa_profile *profile, const hpa_v8_node *node)
{
    bool is_top_level = !node->function && !node->line && !node->column;
    const char *stand_in = is_top_level         ? HPA_TOP_LEVEL
                           : is_collected(node) ? HPA_COLLECTED_SCRIPT
                                                : HPA_ANONYMOUS;
    return (hpa_frame){.function = node->function
                                       ? node->function
                                       : hpa_profile_string(profile, hpa_text_of(stand_in)),
                       .file = hpa_script_path(profile, node->url),
                       .module = node->is_built_in && !node->url
                                     ? hpa_profile_string(profile, hpa_text_of(HPA_BUILT_IN_MODULE))
                                     : NULL,
                       .line = is_top_level ? 0 : (uint32_t)(node->line + 1),
                       .language = HPA_LANGUAGE_JAVASCRIPT};
}

static void add_records(hpa_reader *reader, const hpa_v8_tree *tree, hpa_metric metric)
{
    hpa_profile *profile = reader->profile;
    const hpa_v8_node *nodes = tree->nodes.items;
    hpa_frame_id *frames = HPA_NEW(reader->pool, hpa_frame_id, tree->nodes.count);
    hpa_frame profiler = {.function = hpa_profile_string(profile, hpa_text_of("(V8's profiler)")),
                          .language = HPA_LANGUAGE_JAVASCRIPT};
    bool *is_in_exit = HPA_NEW(reader->pool, bool, tree->nodes.count);
    hpa_ids stack = {0};
    uint64_t walked = 0;
    hpa_enable_metrics(profile, HPA_BIT(metric));
    for (uint32_t id = 0; id < tree->nodes.count; id++) {
        if (id) { /* the root is no function */
            frames[id] = hpa_intern_frame(profile, frame_of(profile, &nodes[id]));
            is_in_exit[id] = is_part_of_exit(&nodes[id], is_in_exit[nodes[id].parent]);
        }
        if (!nodes[id].bytes)
            continue;
        stack.count = 0;
        if (is_in_exit[id])
            HPA_PUSH(reader->pool, stack, hpa_intern_frame(profile, profiler));
        for (uint32_t at = id; at; at = nodes[at].parent)
            HPA_PUSH(reader->pool, stack, frames[at]);
        hpa_check_limit(reader->pool, &profile->limits, HPA_LIMIT_FRAMES, walked += stack.count);
        hpa_charge(profile, hpa_intern_record(profile, hpa_record_of(&stack)), metric,
                   nodes[id].bytes);
    }
}

/* The file does not state the interval between samples. But no sample stands for less than that,
 * and one of a small object stands for little more. Intervals are usually powers of two. Returns 0
 * where there are only a few large samples, which say nothing. */
static uint64_t estimated_interval(const hpa_v8_tree *tree)
{
    enum { TELLING_SAMPLES = 20 };
    uint64_t smallest = tree->smallest_sample;
    if (!smallest || (smallest > NODE_INTERVAL && tree->samples < TELLING_SAMPLES))
        return 0;
    uint64_t power = UINT64_C(1) << (63 - __builtin_clzll(smallest));
    return smallest - power <= power / 4 ? power : smallest;
}

/* Node names its files Heap.DATE.TIME.PID.THREAD.SEQUENCE.heapprofile. */
static void read_file_name(hpa_reader *reader)
{
    hpa_text name = hpa_text_of(hpa_base_name(reader->name)), stem;
    uint64_t sequence, thread, pid, time, date;
    if (!hpa_take_field(&name, ".heapprofile", &stem)
        || !hpa_take_last_number(&stem, ".", &sequence)
        || !hpa_take_last_number(&stem, ".", &thread) || !hpa_take_last_number(&stem, ".", &pid)
        || !hpa_take_last_number(&stem, ".", &time) || !hpa_take_last_number(&stem, ".", &date))
        return;
    hpa_coverage *coverage = &reader->profile->coverage;
    coverage->pid = pid;
    coverage->address_space = thread + 1; /* each worker thread has a heap of its own */
    coverage->sequence = sequence;
    coverage->has_sequence = true;
}

static void warn_of_lost_places(hpa_reader *reader, const hpa_v8_tree *tree)
{
    HPA_EACH (node, tree->nodes)
        if (node->parent != HPA_NONE && node->function && is_collected(node))
            hpa_reader_warn(reader, "collected-script",
                            "some functions, such as %s, have no file or line, because their "
                            "scripts were garbage collected before the profile was written",
                            node->function);
}

static void read_v8(hpa_reader *reader)
{
    hpa_profile *profile = reader->profile;
    hpa_metric metric = measured_metric(reader);
    hpa_stream_skip_title(reader->stream, "{");
    hpa_v8_tree tree = hpa_read_v8_tree(reader);
    reader->stream = NULL; /* the rest is about the whole file */
    restore_main_script(profile, &tree);
    add_records(reader, &tree, metric);
    hpa_set_sampled(profile, estimated_interval(&tree));
    profile->coverage.whole_below = DEEPEST_STACK;
    if (metric == HPA_END_BYTES)
        hpa_mark_dump(profile);
    read_file_name(reader);
    warn_of_lost_places(reader, &tree);
    if (!profile->records.count)
        hpa_reader_omit(reader, HPA_NO_SAMPLES,
                        "the profile has no samples, so little was live; a lower "
                        "--heap-prof-interval makes Node take more");
}

const hpa_readable hpa_v8_readable = {
    .name = "v8",
    .title = "V8",
    .detect = detect,
    .read = read_v8,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_UNWINDING),
    .sources = {{"V8", HPA_BIT(HPA_END_BYTES)}},
    .traits = {
        .run_with = "v8",
        .uncounted =
            "V8 does not count the contents of Buffers and typed arrays, so they are not judged.",
        .usual_sampling_period = NODE_INTERVAL}};
