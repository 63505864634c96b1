/*
 * Massif's format. An event trace keeps its thinned timeline, with the true peak as a detailed
 * snapshot. A profile with a peak but no timeline, such as DHAT's, gets snapshots at the start, the
 * peak and the end. A profile without a peak is written as the tables of Valgrind's --xtree-memory,
 * one snapshot for each metric. Unknown overhead and stack bytes are 0, and an unknown address is
 * 0x0.
 */
#include "model/column.h"
#include "readers/massif/xtree.h"
#include "writers/figures.h"

/* Indentation grows with the square of the depth. Readers go by the counts of children, so trees
 * far deeper than Massif's own do without. */
enum { DEEPEST_INDENTED = 1000 };

/* A node of the tree of all stacks so far. Each snapshot shows a part of that tree. */
typedef struct {
    uint32_t parent, label, depth;
    uint32_t children, first_child; /* in the snapshot; the first is an index into `shown` */
    bool is_shown;
    uint64_t bytes;
} tree_node;

typedef struct {
    uint32_t parent, node, arrival;
    uint64_t bytes;
} shown_node;

/* A node to be written, or else the leaf for so many `places` below the threshold. */
typedef struct {
    uint32_t node, places, depth;
    uint64_t bytes;
} pending_node;

typedef struct {
    hpa_writer *writer;
    const hpa_selection *selection;
    bool is_indented;
    uint64_t ticks_per_unit;
    hpa_interner labels;
    uint32_t *label_plus_one; /* by frame */
    HPA_VEC(tree_node) nodes; /* the root first, and each node after its parent */
    hpa_map child_by_label;
    uint32_t *node_of_record; /* 0 until it is needed */
    HPA_VEC(shown_node) shown;
    HPA_VEC(pending_node) pending;
    const char *threshold; /* the profiler's or the user's, whichever is higher */
    hpa_buffer rest_label;
} massif_writer;

/* ---- Trees ---- */

static uint32_t label_of(massif_writer *self, hpa_frame_id frame)
{
    hpa_pool *pool = self->writer->pool;
    if (!self->label_plus_one[frame]) {
        const char *label = hpa_written_label(pool, &self->selection->frames.items[frame]);
        self->label_plus_one[frame] =
            hpa_intern(pool, &self->labels, hpa_text_of(hpa_one_line(self->writer, label, "", 0)))
            + 1;
    }
    return self->label_plus_one[frame] - 1;
}

static uint32_t node_of(massif_writer *self, hpa_stack_id record)
{
    hpa_pool *pool = self->writer->pool;
    const hpa_row *row = &self->selection->rows.items[record];
    uint32_t *node = &self->node_of_record[record];
    for (uint32_t level = *node ? row->depth : 0; level < row->depth; level++) {
        tree_node child = {*node, label_of(self, row->frames[level]), level + 1, 0, 0, false, 0};
        *node = hpa_map_put(pool, &self->child_by_label, hpa_pair(child.parent, child.label),
                            (uint32_t)self->nodes.count);
        if (*node == self->nodes.count)
            HPA_PUSH(pool, self->nodes, child);
    }
    return *node;
}

static void show_record(massif_writer *self, hpa_stack_id record, uint64_t bytes)
{
    uint32_t id = node_of(self, record);
    tree_node *nodes = self->nodes.items;
    nodes[id].bytes += bytes;
    for (; id && !nodes[id].is_shown; id = nodes[id].parent) {
        nodes[id].is_shown = true;
        nodes[nodes[id].parent].children++;
        HPA_PUSH(self->writer->pool, self->shown,
                 (shown_node){nodes[id].parent, id, (uint32_t)self->shown.count, 0});
    }
}

static int by_parent_then_size(const void *left, const void *right)
{
    const shown_node *a = left, *b = right;
    if (a->parent != b->parent)
        return HPA_ORDER(a->parent, b->parent);
    return a->bytes != b->bytes ? HPA_ORDER(b->bytes, a->bytes) : HPA_ORDER(a->arrival, b->arrival);
}

/* Sums each node from its children, and then puts siblings in order. */
static void arrange_tree(massif_writer *self)
{
    tree_node *nodes = self->nodes.items;
    HPA_SORT(self->shown, by_parent_then_size);
    for (size_t i = self->shown.count; i-- > 0;) {
        shown_node *shown = &self->shown.items[i];
        shown->bytes = nodes[shown->node].bytes;
        nodes[shown->parent].bytes += shown->bytes;
        nodes[shown->parent].first_child = (uint32_t)i;
    }
    HPA_SORT(self->shown, by_parent_then_size);
}

static void write_node(const massif_writer *self, const tree_node *node, hpa_text label)
{
    hpa_output *output = self->writer->output;
    hpa_put_repeated(output, " ", self->is_indented ? node->depth : 0);
    hpa_put(output, "n");
    hpa_put_number(output, node->children);
    hpa_put(output, ": ");
    hpa_put_number(output, node->bytes);
    hpa_put(output, " ");
    hpa_write(output, label);
    hpa_put(output, "\n");
}

/* The children below the threshold are the last, and become one leaf. */
static void queue_children(massif_writer *self, tree_node *parent, uint64_t total)
{
    hpa_pool *pool = self->writer->pool;
    pending_node rest = {.depth = parent->depth + 1};
    for (; parent->children; parent->children--, rest.places++) {
        uint64_t bytes = self->shown.items[parent->first_child + parent->children - 1].bytes;
        if (hpa_reaches(bytes, total, self->writer->threshold))
            break;
        rest.bytes += bytes;
    }
    if (rest.places)
        HPA_PUSH(pool, self->pending, rest);
    for (uint32_t i = parent->children; i-- > 0;)
        HPA_PUSH(pool, self->pending,
                 (pending_node){.node = self->shown.items[parent->first_child + i].node});
    parent->children += rest.places > 0;
}

static void write_rest(massif_writer *self, pending_node rest)
{
    self->rest_label.count = 0;
    hpa_append_format(self->writer->pool, &self->rest_label,
                      "in %" PRIu32 " %s below massif's threshold (%s%%)", rest.places,
                      rest.places == 1 ? "place," : "places, all", self->threshold);
    write_node(self, &(tree_node){.depth = rest.depth, .bytes = rest.bytes},
               hpa_buffer_text(&self->rest_label));
}

/* Writes the records shown since the last tree. What they lack of `total` stays at the root. */
static void write_tree(massif_writer *self, uint64_t total, const char *root_label)
{
    tree_node *nodes = self->nodes.items;
    arrange_tree(self);
    nodes[0].bytes = total;
    HPA_PUSH(self->writer->pool, self->pending, (pending_node){0});
    while (self->pending.count) {
        pending_node next = self->pending.items[--self->pending.count];
        tree_node *node = &nodes[next.node];
        if (next.places) {
            write_rest(self, next);
            continue;
        }
        queue_children(self, node, total);
        write_node(self, node,
                   next.node ? self->labels.keys.items[node->label] : hpa_text_of(root_label));
    }
    nodes[0] = (tree_node){0};
    HPA_EACH (shown, self->shown) {
        tree_node *node = &nodes[shown->node];
        *node = (tree_node){.parent = node->parent, .label = node->label, .depth = node->depth};
    }
    self->shown.count = 0;
}

/* ---- The header ---- */

static bool counts_pages(const hpa_profile *profile)
{
    return hpa_same(profile->properties[HPA_PROPERTY_UNIT], HPA_UNIT_MAPPED);
}

static const char *threshold_digits(const hpa_writer *writer)
{
    uint64_t hundredths = HPA_MAX(writer->profile->facts[HPA_FACT_THRESHOLD],
                                  (uint64_t)(HPA_MIN(writer->threshold, 100) * 100 + 0.5));
    return hpa_format(writer->pool, "%" PRIu64 ".%02" PRIu64, hundredths / 100, hundredths % 100);
}

static void write_description(const massif_writer *self, bool as_tables)
{
    hpa_writer *writer = self->writer;
    const hpa_profile *profile = writer->profile;
    hpa_text lines = hpa_text_of(profile->properties[HPA_PROPERTY_DESCRIPTION]), line;
    if (!lines.length)
        hpa_print(writer->output, "desc: %s%s--threshold=%s\n",
                  as_tables ? HPA_XTREE_DESCRIPTION " " : "",
                  counts_pages(profile) ? "--pages-as-heap=yes " : "", self->threshold);
    while (hpa_take_field(&lines, "\n", &line))
        hpa_print(writer->output, "desc: %s\n",
                  hpa_one_line(writer, hpa_copy(writer->pool, line), "", 0));
}

/* ms_print knows instructions, milliseconds and bytes. */
static const char *choose_clock(massif_writer *self, bool has_times)
{
    const hpa_profile *profile = self->writer->profile;
    const char *tick = hpa_tick_name(profile);
    self->ticks_per_unit = hpa_same(tick, "microseconds") ? 1000 : 1;
    HPA_EACH (snapshot, profile->snapshots) {
        if (has_times && snapshot->time % self->ticks_per_unit) {
            hpa_remark(self->writer, "times are rounded down to milliseconds");
            break;
        }
    }
    if (hpa_same(tick, "milliseconds") || hpa_same(tick, "microseconds"))
        return "ms";
    if (hpa_same(tick, "bytes"))
        return "B";
    if (has_times && !hpa_same(tick, "instructions"))
        hpa_remark(self->writer, "times count %s, though their unit reads 'i'",
                   tick ? tick : "steps");
    return "i";
}

static void write_header(massif_writer *self, bool as_tables)
{
    hpa_writer *writer = self->writer;
    const char *command = hpa_written_command(writer, "Massif");
    write_description(self, as_tables);
    hpa_print(writer->output, "cmd: %s\n", command ? hpa_one_line(writer, command, "", 0) : "");
    hpa_print(writer->output, "time_unit: %s\n", choose_clock(self, !as_tables));
}

/* ---- Snapshots ---- */

static void write_figures(const massif_writer *self, const hpa_snapshot *snapshot)
{
    hpa_print(self->writer->output,
              "#-----------\nsnapshot=%" PRIu64 "\n#-----------\ntime=%" PRIu64
              "\nmem_heap_B=%" PRIu64 "\nmem_heap_extra_B=%" PRIu64 "\nmem_stacks_B=%" PRIu64
              "\nheap_tree=%s\n",
              snapshot->number, (snapshot->time - snapshot->clock_rewind) / self->ticks_per_unit,
              snapshot->heap, snapshot->extra, snapshot->stacks,
              snapshot->marked_peak ? "peak"
              : snapshot->detailed  ? "detailed"
                                    : "empty");
}

static void write_timeline(massif_writer *self)
{
    hpa_writer *writer = self->writer;
    const hpa_profile *profile = writer->profile;
    const char *root = profile->properties[HPA_PROPERTY_ROOT_LABEL];
    if (root && hpa_xtree_metric(hpa_text_of(root)) == HPA_NO_METRIC)
        root = hpa_one_line(writer, root, "", 0);
    else if (counts_pages(profile))
        root = "(page allocation syscalls) mmap/mremap/brk, --alloc-fns, etc.";
    else
        root = "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.";
    HPA_EACH (snapshot, profile->snapshots) {
        write_figures(self, snapshot);
        if (!snapshot->detailed)
            continue;
        hpa_share_reader shares = hpa_read_shares(snapshot);
        while (hpa_next_share(&shares))
            show_record(self, (hpa_stack_id)shares.record, shares.bytes);
        write_tree(self, snapshot->heap, root);
    }
    hpa_keep_timeline(writer, &profile->snapshots);
    if (!hpa_knows(profile, HPA_FACT_HAS_OVERHEAD))
        hpa_remark(writer, "overhead and stack bytes are 0");
}

static void write_tables(massif_writer *self)
{
    hpa_writer *writer = self->writer;
    const hpa_profile *profile = writer->profile;
    hpa_snapshot table = {.detailed = true};
    for (size_t i = 0; i < HPA_COUNT(HPA_XTREE_TABLES); i++) {
        hpa_metric metric = HPA_XTREE_TABLES[i].metric;
        if (!hpa_has(profile, metric))
            continue;
        table.heap = profile->totals[metric];
        write_figures(self, &table);
        for (hpa_stack_id record = 0; record < profile->records.count; record++)
            if (profile->columns[metric][record])
                show_record(self, record, profile->columns[metric][record]);
        write_tree(self, table.heap,
                   hpa_format(writer->pool, "%s %s", HPA_XTREE_TABLES[i].key,
                              HPA_XTREE_TABLES[i].meaning));
        writer->kept |= HPA_BIT(metric);
        table.number++;
    }
    if (!profile->format_traits.has_xtree_tables)
        hpa_remark(writer, "each snapshot is one metric, as under Valgrind's --xtree-memory");
}

/* Tables are for a profile without a peak, and for the user who asks for one of their metrics. */
static bool wants_tables(const hpa_writer *writer)
{
    const hpa_profile *profile = writer->profile;
    uint32_t tabled = 0;
    for (size_t i = 0; i < HPA_COUNT(HPA_XTREE_TABLES); i++)
        tabled |= HPA_BIT(HPA_XTREE_TABLES[i].metric);
    if (writer->choice->metric) {
        hpa_metric metric =
            hpa_column_named(writer->pool, profile, hpa_text_of(writer->choice->metric));
        hpa_require_metric(writer->pool, profile, metric);
        if (tabled & HPA_BIT(metric))
            return true;
    }
    return !profile->snapshots.count && !hpa_has(profile, HPA_PEAK_BYTES)
           && (tabled & profile->metrics);
}

static void write_massif(hpa_writer *writer)
{
    if (!counts_pages(writer->profile))
        hpa_require_heap(writer);
    bool as_tables = wants_tables(writer);
    if (!as_tables)
        hpa_sketch_timeline(writer);

    const hpa_selection *selection = hpa_writer_selection(writer);
    massif_writer self = {.writer = writer,
                          .selection = selection,
                          .is_indented = true,
                          .threshold = threshold_digits(writer),
                          .label_plus_one =
                              HPA_NEW(writer->pool, uint32_t, selection->frames.count),
                          .node_of_record = HPA_NEW(writer->pool, uint32_t, selection->rows.count)};
    HPA_PUSH(writer->pool, self.nodes, (tree_node){0});
    HPA_EACH (row, selection->rows)
        self.is_indented = self.is_indented && row->depth <= DEEPEST_INDENTED;
    writer->kept_parts |= HPA_PART_LINES;
    if (writer->threshold > 0)
        hpa_remark(writer, "branches below the threshold are folded");
    write_header(&self, as_tables);
    if (as_tables)
        write_tables(&self);
    else
        write_timeline(&self);
}

const hpa_writable hpa_massif_writable = {
    .name = "massif", .file_names = "*.massif|*.ms|massif.out|massif.out.*", .write = write_massif};
