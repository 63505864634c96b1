#include "base/digits.h"
#include "model/frame_label.h"
#include "readers/massif/xtree.h"
#include "readers/reader.h"

enum { MICROSECONDS = 1000000, DEFAULT_THRESHOLD = 100 };

typedef struct {
    uint64_t announced, found; /* children */
    uint64_t own_bytes;        /* bytes of this node that no child has claimed yet */
} open_node;

typedef struct {
    hpa_stretch stretch;
    size_t indent;
    open_node node;
    hpa_text label;
    hpa_digest digest; /* of the label */
} node_line;

typedef struct {
    hpa_reader *reader;
    hpa_parse_ahead *ahead;
    hpa_text line;
    bool line_is_pending, has_header, has_fractions;
    uint64_t whole_snapshots;
    hpa_buffer description;
    hpa_numbers microseconds; /* snapshot times, until time_unit is known */
    hpa_digest_map frames;    /* by label */

    HPA_VEC(open_node) open_nodes;
    hpa_ids path;
    hpa_share_writer shares;
    hpa_metric table;
} massif_reader;

static bool detect(hpa_text head)
{
    hpa_text line;
    uint64_t number;
    for (bool after_command = false; hpa_take_line(&head, &line);) {
        if (hpa_take_any_case(&line, "snapshot=") && hpa_take_decimal(&line, &number)
            && !line.length)
            return true;
        if (after_command && hpa_take_any_case(&line, "time_unit:"))
            return true;
        /* A Callgrind file also has "cmd:", but "events:" in place of "time_unit:". */
        if (hpa_starts(line, "events:"))
            return false;
        after_command = after_command || hpa_take_any_case(&line, "cmd:");
        if (after_command && !head.length)
            return true;
    }
    return false;
}

/* The next line that is neither blank nor a comment, with its indentation. */
static inline bool next_line(massif_reader *self)
{
    if (self->line_is_pending) {
        self->line_is_pending = false;
        return true;
    }
    while (hpa_stream_line(self->reader->stream, &self->line)) {
        hpa_text content = hpa_trim(self->line);
        self->line.length = (size_t)(hpa_end(content) - self->line.data);
        if (content.length && content.data[0] != '#')
            return true;
    }
    return false;
}

/* A percentage in hundredths: "1.00" gives 100. */
static bool take_hundredths(hpa_text *text, uint64_t *hundredths)
{
    if (!hpa_take_decimal(text, hundredths) || *hundredths > 100)
        return false;
    bool has_point = hpa_take(text, ".");
    for (size_t place = 0; place < 2; place++) {
        has_point = has_point && place < text->length && hpa_is_digit(text->data[place]);
        *hundredths = *hundredths * 10 + (has_point ? (uint64_t)(text->data[place] - '0') : 0);
    }
    return true;
}

static void note_threshold(hpa_profile *profile, hpa_text text, const char *marker)
{
    const char *found = hpa_find(text, marker);
    hpa_text rest = found ? hpa_between(found + strlen(marker), hpa_end(text)) : hpa_text_of(NULL);
    uint64_t hundredths;
    if (take_hundredths(&rest, &hundredths))
        hpa_set_fact(profile, HPA_FACT_THRESHOLD, hundredths);
}

static hpa_frame_id add_frame(massif_reader *self, const node_line *line)
{
    hpa_profile *profile = self->reader->profile;
    hpa_frame frame = hpa_parse_frame_label(profile, line->label);
    if (frame.kind == HPA_FRAME_THRESHOLD)
        note_threshold(profile, line->label, "threshold (");
    hpa_check_count(profile, self->frames.count + 1);
    hpa_frame_id id = hpa_intern_frame(profile, frame);
    hpa_digest_map_add(self->reader->pool, &self->frames, line->digest, id);
    return id;
}

/* ---- The header ---- */

static void read_time_unit(massif_reader *self, hpa_text unit)
{
    static const char *const UNITS[] = {"i", "ms", "B", "s"};
    for (size_t i = 0; i < HPA_COUNT(UNITS); i++) {
        hpa_text rest = unit;
        if (hpa_take_any_case(&rest, UNITS[i]) && !rest.length) {
            hpa_set_property(self->reader->profile, HPA_PROPERTY_TIME_UNIT, UNITS[i]);
            self->has_header = true;
            return;
        }
    }
    hpa_malformed(self->reader, "unknown time unit '%.*s'; expected i, ms, B or s",
                  HPA_QUOTE(unit));
}

/* The command is not escaped: a newline in an argument continues it on the next line. */
static bool read_command(massif_reader *self, hpa_text first_line)
{
    hpa_reader *reader = self->reader;
    hpa_buffer command = {0};
    hpa_append(reader->pool, &command, hpa_trim(first_line));
    for (hpa_text line; hpa_stream_line(reader->stream, &line);) {
        hpa_text content = hpa_trim(line);
        if (hpa_take_any_case(&content, "time_unit:")) {
            reader->profile->properties[HPA_PROPERTY_COMMAND] =
                hpa_profile_string(reader->profile, hpa_buffer_text(&command));
            read_time_unit(self, hpa_trim(content));
            return true;
        }
        if (hpa_equals(content, "snapshot=0"))
            hpa_malformed(reader, "expected 'time_unit:' before the first snapshot");
        if (!content.length)
            continue;
        hpa_append_string(reader->pool, &command, "\n");
        hpa_append(reader->pool, &command, line);
        hpa_check_limit(reader->pool, &reader->profile->limits, HPA_LIMIT_LINE, command.count);
    }
    return false;
}

static void read_description(massif_reader *self, hpa_text text)
{
    hpa_pool *pool = self->reader->pool;
    if (self->description.count)
        hpa_append_string(pool, &self->description, "\n");
    hpa_append(pool, &self->description, hpa_trim(text));
    hpa_check_limit(pool, &self->reader->profile->limits, HPA_LIMIT_LINE, self->description.count);
}

/* ---- Trees ---- */

/* Indents are long and vary, so their spaces are counted 8 at a time. */
static inline hpa_text after_spaces(hpa_text text)
{
    for (; text.length >= sizeof(uint64_t); text = hpa_after(text, sizeof(uint64_t))) {
        uint64_t others = hpa_word_at(text.data) ^ HPA_IN_EACH_BYTE(' ');
        if (others)
            return hpa_after(text, (size_t)__builtin_ctzll(others) / 8);
    }
    return text;
}

static inline bool parse_node(hpa_text text, node_line *line)
{
    hpa_text rest = hpa_trim(after_spaces(text));
    line->indent = (size_t)(rest.data - text.data);
    line->node.found = 0;
    if (!(hpa_take(&rest, "n") || hpa_take(&rest, "N"))
        || !hpa_take_decimal(&rest, &line->node.announced) || !hpa_take(&rest, ": ")
        || !hpa_take_short_decimal(&rest, &line->node.own_bytes)
        || !(hpa_take(&rest, " ") || !rest.length))
        return false;
    line->label = rest;
    line->digest = hpa_digest_of(rest);
    return true;
}

static void parse_node_lines(hpa_text lines, hpa_stretches *results)
{
    for (hpa_text text; hpa_take_whole_line(&lines, &text);)
        if (parse_node((hpa_text){text.data, text.length - 1},
                       hpa_reserve_stretch(results, sizeof(node_line))))
            hpa_keep_stretch(results, text, 1, sizeof(node_line));
}

/* False at the end of the file. `*line` is NULL for a line that is no node; `spare` has its indent.
 */
static inline bool next_node(massif_reader *self, node_line *spare, const node_line **line)
{
    if (!self->line_is_pending && (*line = hpa_stretch_here(self->ahead))) {
        hpa_pass_stretch(self->reader->stream, &(*line)->stretch);
        self->line = hpa_between((*line)->stretch.text.data, hpa_end((*line)->label));
        return true;
    }
    if (!next_line(self))
        return false;
    *line = parse_node(self->line, spare) ? spare : NULL;
    return true;
}

/* Returns its indent. */
static size_t read_root(massif_reader *self, uint64_t heap)
{
    hpa_profile *profile = self->reader->profile;
    node_line root;
    if (!parse_node(self->line, &root))
        hpa_malformed(self->reader,
                      "expected the root of a tree, as in 'n2: 4096 ...', found '%.*s'",
                      HPA_QUOTE(self->line));
    if (root.node.own_bytes != heap)
        hpa_malformed(self->reader, "the tree holds %" PRIu64 " bytes, but mem_heap_B is %" PRIu64,
                      root.node.own_bytes, heap);
    self->table = hpa_xtree_metric(root.label);
    if (self->table == HPA_NO_METRIC)
        profile->properties[HPA_PROPERTY_ROOT_LABEL] = hpa_profile_string(profile, root.label);
    HPA_PUSH(self->reader->pool, self->open_nodes, root.node);
    return root.indent;
}

/* The bytes of a node that no child claims belong to the stack that ends at that node. */
static inline void close_node(massif_reader *self)
{
    const open_node *node = &self->open_nodes.items[--self->open_nodes.count];
    if (!self->path.count)
        return;
    if (node->own_bytes || !node->announced) {
        hpa_stack_id record = hpa_intern_record(self->reader->profile, hpa_record_of(&self->path));
        hpa_write_share(self->reader->pool, &self->shares, record, node->own_bytes);
    }
    self->path.count--;
}

static void report_missing_children(massif_reader *self)
{
    const open_node *parent = &HPA_LAST(self->open_nodes);
    bool from_heaptrack =
        !self->has_header || hpa_equals(hpa_buffer_text(&self->description), "heaptrack");
    if (!from_heaptrack || self->path.count || parent->found)
        hpa_malformed(self->reader, "expected %" PRIu64 " %s, found %" PRIu64, parent->announced,
                      parent->announced == 1 ? "child" : "children", parent->found);
    hpa_reader_warn(self->reader, "missing-children",
                    "a tree lacks the children that it announces (a fault of heaptrack_print -M); "
                    "read heaptrack's own file instead");
}

/* False if the file ends inside the tree. */
static bool read_tree(massif_reader *self, uint64_t heap)
{
    hpa_reader *reader = self->reader;
    if (!next_line(self))
        return false;
    size_t root_indent = read_root(self, heap);

    /* The counts of children give the tree's shape. Indentation is only a check on them. */
    for (bool indented = false; self->open_nodes.count;) {
        open_node *parent = &HPA_LAST(self->open_nodes);
        if (parent->found == parent->announced) {
            close_node(self);
            continue;
        }
        node_line spare;
        const node_line *line;
        if (!next_node(self, &spare, &line))
            return false;
        size_t indent = (line ? line : &spare)->indent,
               expected_indent = root_indent + self->open_nodes.count;
        if (!line && indent > root_indent)
            hpa_malformed(reader,
                          "expected a node, as in 'n1: 4096 0x10954B: main (a.c:30)', found '%.*s'",
                          HPA_QUOTE(hpa_trim(self->line)));
        if (!line || (indented && indent < expected_indent)) {
            report_missing_children(self);
            self->line_is_pending = true;
            return true;
        }
        if (indented && indent > expected_indent)
            hpa_malformed(reader, "this node's parent announced fewer children");
        indented = indent == expected_indent && (indented || (!self->path.count && !parent->found));
        if (line->node.own_bytes > parent->own_bytes)
            hpa_malformed(reader, "the children hold more bytes than their parent");
        parent->own_bytes -= line->node.own_bytes;
        parent->found++;
        hpa_frame_id frame = hpa_digest_map_get(&self->frames, line->digest);
        hpa_extend_stack(reader->pool, reader->profile, &self->path,
                         frame == HPA_NONE ? add_frame(self, line) : frame);
        HPA_PUSH(reader->pool, self->open_nodes, line->node);
    }
    return true;
}

/* ---- Snapshots ---- */

/* False if the file ends first. */
static bool read_field(massif_reader *self, const char *key, hpa_text *value)
{
    if (!next_line(self))
        return false;
    *value = hpa_trim(self->line);
    if (!hpa_take_any_case(value, key))
        hpa_malformed(self->reader, "expected '%s', found '%.*s'", key, HPA_QUOTE(*value));
    *value = hpa_trim(*value);
    return true;
}

static uint64_t whole_number(massif_reader *self, hpa_text text)
{
    uint64_t number;
    if (!hpa_take_decimal(&text, &number) || text.length)
        hpa_malformed(self->reader, "expected a whole number below 2^64 in '%.*s'",
                      HPA_QUOTE(self->line));
    return number;
}

static bool read_number(massif_reader *self, const char *key, uint64_t *number)
{
    hpa_text value;
    if (!read_field(self, key, &value))
        return false;
    *number = whole_number(self, value);
    return true;
}

static bool read_time(massif_reader *self, uint64_t *time, uint64_t *microseconds)
{
    hpa_text fraction, whole = {0};
    if (!read_field(self, "time=", &fraction))
        return false;
    hpa_take_field(&fraction, ".", &whole);
    *time = whole_number(self, whole.data ? whole : fraction);
    *microseconds = 0;
    if (fraction.length) {
        const char *unit = self->reader->profile->properties[HPA_PROPERTY_TIME_UNIT];
        if (unit && !hpa_same(unit, "s"))
            hpa_malformed(self->reader, "a time in the unit '%s' must be a whole number", unit);
        *microseconds = whole_number(self, fraction);
        for (size_t digits = fraction.length; digits != 6; digits < 6 ? digits++ : digits--)
            *microseconds = digits < 6 ? *microseconds * 10 : *microseconds / 10;
        self->has_fractions = true;
    }
    return true;
}

/* False if the file ends inside the snapshot. */
static bool read_snapshot(massif_reader *self, hpa_text number)
{
    hpa_reader *reader = self->reader;
    hpa_profile *profile = reader->profile;
    hpa_snapshot snapshot = {.number = whole_number(self, hpa_trim(number))};
    if (profile->snapshots.count && snapshot.number <= HPA_LAST(profile->snapshots).number)
        hpa_malformed(reader, "snapshot %" PRIu64 " follows snapshot %" PRIu64, snapshot.number,
                      HPA_LAST(profile->snapshots).number);
    uint64_t microseconds;
    hpa_text kind;
    if (!read_time(self, &snapshot.time, &microseconds)
        || !read_number(self, "mem_heap_B=", &snapshot.heap)
        || !read_number(self, "mem_heap_extra_B=", &snapshot.extra)
        || !read_number(self, "mem_stacks_B=", &snapshot.stacks))
        return false;
    hpa_add(reader->pool, hpa_add(reader->pool, snapshot.heap, snapshot.extra), snapshot.stacks);
    if (!read_field(self, "heap_tree=", &kind))
        return false;
    snapshot.marked_peak = hpa_take_any_case(&kind, "peak");
    snapshot.detailed = snapshot.marked_peak || hpa_take_any_case(&kind, "detailed");
    if ((!snapshot.detailed && !hpa_take_any_case(&kind, "empty")) || kind.length)
        hpa_malformed(reader, "expected heap_tree=empty, detailed or peak, found '%.*s'",
                      HPA_QUOTE(self->line));

    self->shares.packed.count = self->shares.record = self->open_nodes.count = self->path.count = 0;
    self->table = HPA_NO_METRIC;
    if (snapshot.detailed && !read_tree(self, snapshot.heap))
        return false;
    snapshot.shares = hpa_buffer_text(&self->shares.packed);
    if (self->table == HPA_NO_METRIC ? profile->metrics
                                     : profile->snapshots.count || hpa_has(profile, self->table))
        hpa_malformed(reader, "the tables of --xtree-memory are repeated, or mixed with snapshots");
    if (self->table != HPA_NO_METRIC) {
        hpa_charge_snapshot(profile, self->table, snapshot.heap, &snapshot);
    } else {
        hpa_append_snapshot(profile, snapshot);
        HPA_PUSH(reader->pool, self->microseconds, microseconds);
    }
    self->whole_snapshots++;
    return true;
}

/* ---- The whole file ---- */

/* False if the file ends inside the header or a snapshot. */
static bool read_items(massif_reader *self)
{
    while (next_line(self)) {
        hpa_text line = hpa_trim(self->line);
        bool started = self->whole_snapshots || self->has_header || self->description.count;
        bool is_description = hpa_take_any_case(&line, "desc:");
        node_line node;
        if (is_description || hpa_take_any_case(&line, "cmd:")) {
            if (self->has_header)
                hpa_malformed(self->reader,
                              "a second header; give each profile as a file of its own");
            if (is_description)
                read_description(self, line);
            else if (!read_command(self, line))
                return false;
        } else if (hpa_take_any_case(&line, "snapshot=")) {
            if (!self->has_header && self->description.count)
                hpa_malformed(self->reader, "expected 'cmd:' before the first snapshot");
            if (!read_snapshot(self, line))
                return false;
        } else if (parse_node(line, &node)) {
            hpa_malformed(self->reader, "this node's parent announced fewer children");
        } else if (started) {
            hpa_malformed(
                self->reader, "expected '%s', found '%.*s'",
                self->has_header || self->whole_snapshots ? "snapshot=" : "cmd:", HPA_QUOTE(line));
        }
    }
    return self->has_header;
}

static void settle_clock(massif_reader *self)
{
    hpa_profile *profile = self->reader->profile;
    if (!self->has_header && self->has_fractions)
        hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, "s");
    if (!hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], "s")) {
        if (self->has_fractions)
            hpa_malformed(self->reader, "times have fractions, but their unit is not 's'");
        return;
    }
    hpa_set_fact(profile, HPA_FACT_TICKS_PER_UNIT, MICROSECONDS);
    for (size_t i = 0; i < self->microseconds.count; i++) {
        uint64_t *time = &profile->snapshots.items[i].time;
        *time = hpa_add(profile->pool, hpa_multiply(profile->pool, *time, MICROSECONDS),
                        self->microseconds.items[i]);
    }
}

static void keep_time_rising(hpa_profile *profile)
{
    uint64_t latest = 0;
    HPA_EACH (snapshot, profile->snapshots) {
        latest = HPA_MAX(latest, snapshot->time);
        snapshot->clock_rewind = latest - snapshot->time;
        snapshot->time = latest;
    }
}

/* Massif marks the peak of heap, overhead and stacks together, and only to within 1%. So our
 * peak is the largest heap, and its sites are those of the largest snapshot with a tree. */
static void measure_timeline(hpa_profile *profile)
{
    const hpa_snapshot *peak = hpa_largest_snapshot(&profile->snapshots, false),
                       *last = &HPA_LAST(profile->snapshots);
    hpa_charge_snapshot(profile, HPA_PEAK_BYTES, peak->heap,
                        hpa_largest_snapshot(&profile->snapshots, true));
    hpa_charge_snapshot(profile, HPA_LAST_BYTES, last->heap, last);
    hpa_set_fact(profile, HPA_FACT_PEAK_TIME, peak->time);
    hpa_set_fact(profile, HPA_FACT_END_TIME, last->time);
    hpa_set_fact(profile, HPA_FACT_HAS_OVERHEAD, 1);
}

/* What --ignore-fn names is not counted at all, so such a file compares only with others like it.
 */
static void note_ignored_functions(hpa_profile *profile, hpa_text description)
{
    hpa_buffer recorder = {0};
    for (hpa_text word; hpa_take_field(&description, " ", &word);)
        if (hpa_starts(word, "--ignore-fn="))
            hpa_append_format(profile->pool, &recorder, "%s %.*s", recorder.count ? "" : "Massif",
                              (int)word.length, word.data);
    if (recorder.count)
        profile->coverage.recorder = hpa_profile_string(profile, hpa_buffer_text(&recorder));
}

static void read_massif(hpa_reader *reader)
{
    hpa_profile *profile = reader->profile;
    massif_reader self = {.reader = reader,
                          .ahead = hpa_reader_parse_ahead(reader, parse_node_lines)};
    bool complete = read_items(&self);
    if (hpa_stream_ends_early(reader->stream) || !complete)
        hpa_report_cut(reader, self.whole_snapshots, "snapshot");
    if (!self.whole_snapshots)
        hpa_malformed(reader, "the file holds no snapshot");

    hpa_text description = hpa_buffer_text(&self.description);
    profile->properties[HPA_PROPERTY_DESCRIPTION] = hpa_profile_string(profile, description);
    if (!hpa_knows(profile, HPA_FACT_THRESHOLD)) {
        hpa_set_fact(profile, HPA_FACT_THRESHOLD, DEFAULT_THRESHOLD);
        note_threshold(profile, description, "--threshold=");
    }
    if (hpa_find(description, "--pages-as-heap=yes")
        || hpa_starts(hpa_text_of(profile->properties[HPA_PROPERTY_ROOT_LABEL]),
                      "(page allocation"))
        hpa_set_property(profile, HPA_PROPERTY_UNIT, HPA_UNIT_MAPPED);
    note_ignored_functions(profile, description);
    settle_clock(&self);
    keep_time_rising(profile);
    if (profile->snapshots.count)
        measure_timeline(profile);
}

const hpa_readable hpa_massif_readable = {
    .name = "massif",
    .title = "Massif",
    .detect = detect,
    .read = read_massif,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_UNWINDING),
    .sources = {{"Massif", HPA_BIT(HPA_PEAK_BYTES) | HPA_BIT(HPA_LAST_BYTES)
                               | HPA_BIT(HPA_SURVIVING_BYTES) | HPA_BIT(HPA_SPACETIME)},
                {"Valgrind's --xtree-memory=full",
                 HPA_BIT(HPA_FREED_BYTES) | HPA_BIT(HPA_FREED_BLOCKS)}},
    .traits = {.run_with = "massif",
               .more_snapshots_advice =
                   "record with Massif's --detailed-freq=1, and let the program run for longer",
               .has_xtree_tables = true}};
