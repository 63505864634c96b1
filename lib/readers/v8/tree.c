#include "readers/v8/tree.h"

#include "base/yajl_memory.h"

#include <yajl/yajl_parse.h>

/* What a value is, going by where it stands. Those up to SAMPLES are objects and arrays. */
typedef enum {
    PROFILE,
    NODE,
    FRAME,
    SAMPLE,
    CHILDREN,
    SAMPLES,
    SELF_SIZE,
    LINE,
    COLUMN,
    SAMPLE_SIZE,
    FUNCTION,
    URL,
    SCRIPT,
    UNKNOWN
} role;

/* The inspector's reply has the profile under "result" and "profile". */
static const struct {
    const char *name;
    role within, role;
} KEYS[] = {{"callFrame", NODE, FRAME},    {"selfSize", NODE, SELF_SIZE},
            {"children", NODE, CHILDREN},  {"functionName", FRAME, FUNCTION},
            {"scriptId", FRAME, SCRIPT},   {"url", FRAME, URL},
            {"lineNumber", FRAME, LINE},   {"columnNumber", FRAME, COLUMN},
            {"size", SAMPLE, SAMPLE_SIZE}, {"head", PROFILE, NODE},
            {"samples", PROFILE, SAMPLES}, {"profile", PROFILE, PROFILE},
            {"result", PROFILE, PROFILE}};

typedef struct {
    hpa_reader *reader;
    yajl_handle parser;
    hpa_v8_tree tree;
    HPA_VEC(role) open; /* the objects and arrays around the next value */
    role next;
    uint32_t node; /* the innermost that is open */
    /* Nodes nest as deeply as stacks do, so they count against the limit on depth instead. */
    uint64_t open_nodes, open_others;
} tree_reader;

static noreturn void refuse(tree_reader *self, const char *reason)
{
    hpa_stream *stream = self->reader->stream;
    hpa_stream_skip(stream, HPA_MIN(yajl_get_bytes_consumed(self->parser), stream->unread.length));
    hpa_malformed(self->reader, "%s", reason);
}

static noreturn void refuse_value(tree_reader *self)
{
    const char *name = "an element";
    for (size_t i = 0; i < HPA_COUNT(KEYS); i++)
        if (KEYS[i].role == self->next && self->next != NODE)
            name = hpa_format(self->reader->pool, "\"%s\"", KEYS[i].name);
    refuse(self, hpa_format(self->reader->pool, "%s has a value that V8 does not write", name));
}

static hpa_v8_node *current(const tree_reader *self)
{
    return &self->tree.nodes.items[self->node];
}

static void expect_element(tree_reader *self)
{
    role around = self->open.count ? HPA_LAST(self->open) : UNKNOWN;
    self->next = around == CHILDREN ? NODE : around == SAMPLES ? SAMPLE : UNKNOWN;
}

static void start_node(tree_reader *self)
{
    const hpa_profile *profile = self->reader->profile;
    if (self->node == HPA_NONE && self->tree.nodes.count)
        refuse(self, "the file holds two profiles");
    hpa_check_limit(profile->pool, &profile->limits, HPA_LIMIT_DEPTH, self->open_nodes++);
    hpa_check_count(profile, self->tree.nodes.count + 1);
    HPA_PUSH(self->reader->pool, self->tree.nodes,
             (hpa_v8_node){.parent = self->node, .line = -1, .column = -1});
    self->node = (uint32_t)self->tree.nodes.count - 1;
}

static int open_value(tree_reader *self, bool is_array)
{
    role opened = self->next;
    if (opened != UNKNOWN && (opened > SAMPLES || is_array != (opened >= CHILDREN)))
        refuse_value(self);
    if (opened == NODE)
        start_node(self);
    else if (opened != CHILDREN)
        hpa_check_limit(self->reader->pool, &self->reader->profile->limits, HPA_LIMIT_NESTING,
                        ++self->open_others);
    if (opened == FRAME)
        current(self)->has_frame = true;
    HPA_PUSH(self->reader->pool, self->open, opened);
    expect_element(self);
    return 1;
}

static int on_object(void *self)
{
    return open_value(self, false);
}

static int on_array(void *self)
{
    return open_value(self, true);
}

static int on_close(void *argument)
{
    tree_reader *self = argument;
    role closed = self->open.items[--self->open.count];
    if (closed == NODE) {
        if (!current(self)->has_bytes || !current(self)->has_frame)
            refuse(self, "a node lacks its \"selfSize\" or its \"callFrame\", so this is no heap "
                         "profile");
        self->node = current(self)->parent;
        self->open_nodes--;
    } else if (closed != CHILDREN) {
        self->open_others--;
    }
    expect_element(self);
    return 1;
}

static int on_key(void *argument, const unsigned char *data, size_t length)
{
    tree_reader *self = argument;
    self->next = UNKNOWN;
    for (size_t i = 0; i < HPA_COUNT(KEYS) && self->next == UNKNOWN; i++)
        if (KEYS[i].within == HPA_LAST(self->open)
            && hpa_equals((hpa_text){(const char *)data, length}, KEYS[i].name))
            self->next = KEYS[i].role;
    return 1;
}

static int on_number(void *argument, const char *data, size_t length)
{
    tree_reader *self = argument;
    if (self->next == UNKNOWN)
        return 1;
    hpa_text digits = {data, length};
    bool is_position = self->next == LINE || self->next == COLUMN,
         is_negative = is_position && hpa_take(&digits, "-");
    uint64_t value;
    if (!hpa_take_decimal(&digits, &value) || (digits.length && !hpa_equals(digits, ".0")))
        refuse_value(self);
    if (is_position) {
        *(self->next == LINE ? &current(self)->line : &current(self)->column) =
            is_negative || value >= UINT32_MAX ? -1 : (int64_t)value;
    } else if (self->next == SELF_SIZE) {
        current(self)->bytes = value;
        current(self)->has_bytes = true;
    } else if (self->next == SAMPLE_SIZE) {
        if (!self->tree.samples++ || value < self->tree.smallest_sample)
            self->tree.smallest_sample = value;
    } else if (self->next == SCRIPT) {
        current(self)->is_built_in = !value;
    } else {
        refuse_value(self);
    }
    return 1;
}

static int on_string(void *argument, const unsigned char *data, size_t length)
{
    tree_reader *self = argument;
    hpa_profile *profile = self->reader->profile;
    hpa_text text = {(const char *)data, length};
    hpa_check_limit(profile->pool, &profile->limits, HPA_LIMIT_LINE, length);
    if (self->next == FUNCTION)
        current(self)->function = hpa_profile_string(profile, text);
    else if (self->next == URL)
        current(self)->url = hpa_profile_string(profile, text);
    else if (self->next == SCRIPT)
        current(self)->is_built_in = hpa_equals(text, "0");
    else if (self->next != UNKNOWN)
        refuse_value(self);
    return 1;
}

static int on_null(void *argument)
{
    tree_reader *self = argument;
    if (self->next != UNKNOWN)
        refuse_value(self);
    return 1;
}

static int on_boolean(void *self, int value)
{
    (void)value;
    return on_null(self);
}

hpa_v8_tree hpa_read_v8_tree(hpa_reader *reader)
{
    static const yajl_callbacks CALLBACKS = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_close};
    tree_reader self = {.reader = reader, .next = PROFILE, .node = HPA_NONE};
    yajl_alloc_funcs memory = hpa_yajl_memory(reader->pool);
    self.parser = yajl_alloc(&CALLBACKS, &memory, &self);
    yajl_config(self.parser, yajl_dont_validate_strings, 1);
    hpa_stream *stream = reader->stream;
    uint64_t unbroken = 0; /* bytes without the end of a string, which yajl would keep whole */
    for (hpa_text text; (text = hpa_stream_peek(stream, 1)).length;
         hpa_stream_skip(stream, text.length)) {
        unbroken = hpa_find(text, "\",") || hpa_find(text, "\":") ? 0 : unbroken + text.length;
        hpa_check_limit(reader->pool, stream->limits, HPA_LIMIT_LINE, unbroken);
        if (yajl_parse(self.parser, (const unsigned char *)text.data, text.length)
            != yajl_status_ok)
            refuse(&self, self.open.count || !self.tree.nodes.count
                              ? "the JSON is damaged here"
                              : "more text follows the profile");
    }
    if (self.open.count || stream->cut)
        hpa_malformed(reader, "the file is cut off, and a part of V8's tree gives no total");
    if (!self.tree.nodes.count)
        hpa_malformed(reader, "there is no \"head\", so this is no sampling heap profile of V8");
    return self.tree;
}
