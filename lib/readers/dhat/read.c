#include "base/yajl_memory.h"
#include "model/frame_label.h"
#include "readers/dhat/keys.h"
#include "readers/dhat/tokens.h"
#include "readers/reader.h"

#include <yajl/yajl_parse.h>

static const hpa_dhat_key PROPERTY_KEYS[] = {
    {"mode", NULL, HPA_PROPERTY_MODE},    {"verb", NULL, HPA_PROPERTY_VERB},
    {"cmd", NULL, HPA_PROPERTY_COMMAND},  {"bu", NULL, HPA_PROPERTY_ONE_UNIT},
    {"bsu", NULL, HPA_PROPERTY_UNIT},     {"bksu", NULL, HPA_PROPERTY_BLOCKS},
    {"tu", NULL, HPA_PROPERTY_TIME_UNIT}, {"Mtu", NULL, HPA_PROPERTY_MILLION_TICKS},
};

/* The process id is read like a fact, but belongs to the coverage. */
enum { PID_TARGET = HPA_FACTS };

static const hpa_dhat_key FACT_KEYS[] = {
    {"pid", NULL, PID_TARGET},
    {"te", "ei", HPA_FACT_END_TIME},
    {"tg", "mi", HPA_FACT_PEAK_TIME},
    {"tuth", NULL, HPA_FACT_SHORT_LIFETIME},
};

/* The parser's state: what the next JSON value means, going by the last key. */
typedef enum {
    WANT_ANYTHING,
    WANT_DOCUMENT,
    WANT_VERSION,
    WANT_PROPERTY,
    WANT_PLACEHOLDERS,
    WANT_FACT,
    WANT_FLAG,
    WANT_POINTS,
    WANT_POINT,
    WANT_METRIC,
    WANT_STACK,
    WANT_FRAME_INDEX,
    WANT_ACCESSES,
    WANT_ACCESS,
    WANT_LABELS,
    WANT_LABEL
} expectation;

static const char *const EXPECTED[] = {
    [WANT_DOCUMENT] = "an object",
    [WANT_VERSION] = "a version number",
    [WANT_PROPERTY] = "a string",
    [WANT_PLACEHOLDERS] = "a string",
    [WANT_FACT] = "a whole number below 2^64",
    [WANT_FLAG] = "true or false",
    [WANT_POINTS] = "an array of program points",
    [WANT_POINT] = "a program point",
    [WANT_METRIC] = "a whole number below 2^64",
    [WANT_STACK] = "an array of frame indexes",
    [WANT_FRAME_INDEX] = "a frame index from 1",
    [WANT_ACCESSES] = "an array of access counts",
    [WANT_ACCESS] = "an access count up to 65535, or a repeat before one",
    [WANT_LABELS] = "an array of frames",
    [WANT_LABEL] = "a frame as a string",
};

enum { FLAG_LIFETIMES, FLAG_ACCESSES, FLAGS };

/* Packs a JSON key into one number, since millions are looked up. A longer key is not DHAT's. */
typedef uint32_t short_key;

typedef struct {
    hpa_reader *reader;
    yajl_handle parser;
    bool feeding;
    const hpa_dhat_token *token; /* being replayed, or NULL */
    uint64_t tokens;
    expectation want;
    int target;
    size_t depth, ignored_depth;

    uint64_t version;
    const char *placeholders;
    bool flags[FLAGS], has_flag[FLAGS], has_points, has_labels, has_root_label;
    short_key metric_keys[HPA_COUNT(HPA_DHAT_METRICS)][2];
    uint32_t in_every_point;
    uint64_t first_point_without[HPA_STORED_METRICS], highest_frame_index, point_with_highest;

    /* The point being read. It counts once it is closed. */
    uint64_t values[HPA_STORED_METRICS];
    uint32_t in_point;
    bool has_stack;
    hpa_ids stack;
    uint64_t repeat, accessed_length;
} dhat_reader;

static bool detect(hpa_text head)
{
    bool has_points = hpa_find(head, "\"tbk\"") || hpa_find(head, "\"ftbl\"");
    return hpa_opens_with(head, "{") && (has_points || hpa_find(head, "\"dhatFileVersion\""));
}

static noreturn void unexpected(const dhat_reader *self)
{
    hpa_malformed(self->reader, "expected %s", EXPECTED[self->want]);
}

static short_key pack_key(hpa_text key)
{
    short_key packed = (short_key)key.length;
    if (key.length >= sizeof packed)
        return 0;
    for (size_t i = 0; i < key.length; i++)
        packed = packed << 8 | (uint8_t)key.data[i];
    return packed;
}

static bool find_key(dhat_reader *self, const hpa_dhat_key *keys, size_t count, hpa_text key)
{
    for (const hpa_dhat_key *entry = keys; entry < keys + count; entry++) {
        self->target = entry->target;
        if (hpa_equals(key, entry->key) || (entry->old_key && hpa_equals(key, entry->old_key)))
            return true;
    }
    return false;
}

static expectation document_key(dhat_reader *self, hpa_text key)
{
    if (hpa_equals(key, "dhatFileVersion"))
        return WANT_VERSION;
    if (hpa_equals(key, "pps") || hpa_equals(key, "aps"))
        return WANT_POINTS;
    if (hpa_equals(key, "ftbl"))
        return WANT_LABELS;
    if (hpa_equals(key, HPA_DHAT_PLACEHOLDERS))
        return WANT_PLACEHOLDERS;
    if (find_key(self, PROPERTY_KEYS, HPA_COUNT(PROPERTY_KEYS), key))
        return WANT_PROPERTY;
    if (find_key(self, FACT_KEYS, HPA_COUNT(FACT_KEYS), key))
        return WANT_FACT;
    self->target = hpa_equals(key, "bklt") ? FLAG_LIFETIMES : FLAG_ACCESSES;
    return hpa_equals(key, "bklt") || hpa_equals(key, "bkacc") ? WANT_FLAG : WANT_ANYTHING;
}

static expectation point_key(dhat_reader *self, hpa_text key)
{
    short_key packed = pack_key(key);
    for (size_t i = 0; packed && i < HPA_COUNT(HPA_DHAT_METRICS); i++) {
        if (packed != self->metric_keys[i][0] && packed != self->metric_keys[i][1])
            continue;
        self->target = HPA_DHAT_METRICS[i].target;
        return WANT_METRIC;
    }
    return hpa_equals(key, "fs")    ? WANT_STACK
           : hpa_equals(key, "acc") ? WANT_ACCESSES
                                    : WANT_ANYTHING;
}

static int on_key(void *context, const unsigned char *data, size_t length)
{
    dhat_reader *self = context;
    hpa_text key = {(const char *)data, length};
    self->tokens++;
    if (!self->ignored_depth)
        self->want = self->depth == 1 ? document_key(self, key) : point_key(self, key);
    return 1;
}

/* Access counts have run lengths: "-3, 7" stands for 7, 7, 7. */
static void read_access(dhat_reader *self, uint64_t number, bool negative)
{
    hpa_profile *profile = self->reader->profile;
    if (negative ? self->repeat || !number : number > HPA_SATURATED_ACCESSES)
        unexpected(self);
    if (negative) {
        self->repeat = number;
        return;
    }
    uint64_t length = HPA_MAX(self->repeat, 1);
    if (length > HPA_LONGEST_ACCESSED_BLOCK - self->accessed_length)
        hpa_malformed(self->reader, "access counts for a block of more than %d bytes",
                      HPA_LONGEST_ACCESSED_BLOCK);
    self->accessed_length += length;
    self->repeat = 0;
    hpa_check_count(profile, profile->accesses.count + 1);
    HPA_PUSH(
        profile->pool, profile->accesses,
        (hpa_access_run){(hpa_stack_id)profile->records.count, (uint32_t)length, (uint32_t)number});
}

static __attribute__((noinline)) int read_number(dhat_reader *self, hpa_text text)
{
    hpa_profile *profile = self->reader->profile;
    bool negative = self->want == WANT_ACCESS && hpa_take(&text, "-");
    uint64_t number;
    if (!hpa_take_decimal(&text, &number) || text.length)
        unexpected(self);

    if (self->want == WANT_FRAME_INDEX) {
        /* Entry 0 of the table is "[root]", so frame ids are one less than indexes. */
        if (!number)
            unexpected(self);
        if (number > self->highest_frame_index) {
            self->highest_frame_index = number;
            self->point_with_highest = profile->records.count + 1;
        }
        hpa_extend_stack(self->reader->pool, profile, &self->stack, (hpa_frame_id)(number - 1));
    } else if (self->want == WANT_METRIC) {
        self->values[self->target] = number;
        self->in_point |= HPA_BIT(self->target);
    } else if (self->want == WANT_ACCESS) {
        read_access(self, number, negative);
    } else if (self->want == WANT_FACT && self->target == PID_TARGET) {
        profile->coverage.pid = number;
    } else if (self->want == WANT_FACT) {
        hpa_set_fact(profile, (hpa_fact)self->target, number);
    } else if (self->want == WANT_VERSION) {
        if (number != 1 && number != 2)
            hpa_malformed(self->reader,
                          "DHAT file version %" PRIu64 " is not known; versions 1 and 2 are",
                          number);
        self->version = number;
    } else {
        unexpected(self);
    }
    return 1;
}

/* The value of up to four digits. A loop would mispredict its end on most frame indexes. */
static inline bool parse_short_number(const char *digits, size_t length, uint32_t *number)
{
    static const uint32_t PLACES[][4] = {{0}, {1}, {10, 1}, {100, 10, 1}, {1000, 100, 10, 1}};
    if (length >= HPA_COUNT(PLACES))
        return false;
    bool has_other = false;
    *number = 0;
    for (size_t i = 0; i < 4; i++) {
        uint32_t digit = (uint32_t)(uint8_t)digits[HPA_MIN(i, length - 1)] - '0';
        has_other |= digit > 9;
        *number += digit * PLACES[length][i];
    }
    return !has_other && *number;
}

static int on_number(void *context, const char *data, size_t length)
{
    dhat_reader *self = context;
    self->tokens++;
    if (self->want == WANT_ANYTHING)
        return 1;
    /* Most of a file is frame indexes: short, and no higher than one seen before. */
    uint32_t index;
    if (self->want == WANT_FRAME_INDEX && parse_short_number(data, length, &index)
        && index - 1 < self->highest_frame_index) {
        hpa_extend_stack(self->reader->pool, self->reader->profile, &self->stack, index - 1);
        return 1;
    }
    return read_number(self, (hpa_text){data, length});
}

static int on_string(void *context, const unsigned char *data, size_t length)
{
    dhat_reader *self = context;
    hpa_profile *profile = self->reader->profile;
    hpa_text text = {(const char *)data, length};
    self->tokens++;
    hpa_check_limit(profile->pool, &profile->limits, HPA_LIMIT_LINE, length);
    if (self->want == WANT_LABEL) {
        if (self->has_root_label)
            hpa_append_frame(profile, hpa_parse_frame_label(profile, text));
        self->has_root_label = true;
    } else if (self->want == WANT_PROPERTY) {
        if (length)
            profile->properties[self->target] = hpa_profile_string(profile, text);
    } else if (self->want == WANT_PLACEHOLDERS) {
        self->placeholders = hpa_copy(self->reader->pool, text);
    } else if (self->want != WANT_ANYTHING) {
        unexpected(self);
    }
    return 1;
}

static int on_boolean(void *context, int value)
{
    dhat_reader *self = context;
    self->tokens++;
    if (self->want == WANT_ANYTHING)
        return 1;
    if (self->want != WANT_FLAG)
        unexpected(self);
    self->flags[self->target] = value;
    self->has_flag[self->target] = true;
    return 1;
}

/* Writers in other languages give what does not apply as null. */
static int on_null(void *context)
{
    dhat_reader *self = context;
    self->tokens++;
    if (self->want != WANT_ANYTHING && self->want != WANT_PROPERTY && self->want != WANT_FACT
        && self->want != WANT_METRIC && self->want != WANT_ACCESSES)
        unexpected(self);
    return 1;
}

/* False for a container that is passed over. */
static bool enter(dhat_reader *self)
{
    self->tokens++;
    hpa_check_limit(self->reader->pool, &self->reader->profile->limits, HPA_LIMIT_NESTING,
                    ++self->depth);
    self->ignored_depth += self->want == WANT_ANYTHING;
    return !self->ignored_depth;
}

static bool leave(dhat_reader *self)
{
    self->tokens++;
    self->depth--;
    if (!self->ignored_depth)
        return true;
    self->ignored_depth--;
    return false;
}

static int on_start_object(void *context)
{
    dhat_reader *self = context;
    if (!enter(self))
        return 1;
    if (self->want != WANT_DOCUMENT && self->want != WANT_POINT)
        unexpected(self);
    self->in_point = 0;
    self->has_stack = false;
    self->stack.count = self->accessed_length = 0;
    return 1;
}

static int on_end_object(void *context)
{
    dhat_reader *self = context;
    hpa_profile *profile = self->reader->profile;
    if (!leave(self) || !self->depth)
        return 1;
    if (!self->has_stack)
        hpa_malformed(self->reader, "a program point lacks \"fs\"");
    hpa_stack_id record = hpa_append_record(profile, hpa_record_of(&self->stack));
    for (hpa_metric metric = 0; metric < HPA_STORED_METRICS; metric++) {
        if (self->in_point & HPA_BIT(metric))
            hpa_charge(profile, record, metric, self->values[metric]);
        else if (self->in_every_point & HPA_BIT(metric))
            self->first_point_without[metric] = record + 1;
    }
    self->in_every_point &= self->in_point;
    self->want = WANT_POINT;
    return 1;
}

static void see_once(dhat_reader *self, bool *seen)
{
    if (*seen)
        hpa_malformed(self->reader, "a key is repeated");
    *seen = true;
}

static int on_start_array(void *context)
{
    dhat_reader *self = context;
    if (!enter(self))
        return 1;
    if (self->want == WANT_POINTS)
        see_once(self, &self->has_points);
    else if (self->want == WANT_LABELS)
        see_once(self, &self->has_labels);
    else if (self->want == WANT_STACK)
        see_once(self, &self->has_stack);
    else if (self->want != WANT_ACCESSES)
        unexpected(self);
    self->want++; /* the state for an array's elements is the next enumerator */
    return 1;
}

static int on_end_array(void *context)
{
    dhat_reader *self = context;
    if (leave(self) && self->repeat)
        hpa_malformed(self->reader, "a repeat in \"acc\" has no count after it");
    return 1;
}

static void advance(hpa_stream *stream, size_t bytes)
{
    stream->line += hpa_count_lines((hpa_text){stream->unread.data, bytes});
    hpa_stream_skip(stream, bytes);
}

static void feed_parser(dhat_reader *self, hpa_text chunk)
{
    self->feeding = true;
    if (yajl_parse(self->parser, (const unsigned char *)chunk.data, chunk.length)
        != yajl_status_ok) {
        hpa_text reason = hpa_text_of((const char *)yajl_get_error(self->parser, 0, NULL, 0));
        hpa_malformed(self->reader, "not valid JSON: %.*s", (int)strcspn(reason.data, "\n"),
                      reason.data);
    }
    self->feeding = false;
    advance(self->reader->stream, chunk.length);
}

/* The reader's own parser never sees these points: it goes on with the comma after them. */
static void replay_points(dhat_reader *self, const hpa_dhat_points *points)
{
    for (const hpa_dhat_token *token = points->tokens; token < points->tokens + points->count;
         token++) {
        const char *text = points->stretch.text.data + token->end - token->length;
        self->token = token;
        if (token->kind == HPA_DHAT_NUMBER)
            on_number(self, text, token->length);
        else if (token->kind == HPA_DHAT_KEY)
            on_key(self, (const unsigned char *)text, token->length);
        else if (token->kind == '[')
            on_start_array(self);
        else if (token->kind == ']')
            on_end_array(self);
        else if (token->kind == '{')
            on_start_object(self);
        else
            on_end_object(self);
    }
    self->token = NULL;
    hpa_pass_stretch(self->reader->stream, &points->stretch);
}

static void parse_json(hpa_pool *pool, void *argument)
{
    dhat_reader *self = argument;
    hpa_stream *stream = self->reader->stream;
    hpa_parse_ahead *ahead = hpa_reader_parse_ahead(self->reader, hpa_tokenise_points);
    uint64_t bytes_in_token = 0;
    for (hpa_text chunk; (chunk = hpa_stream_peek(stream, 1)).length;) {
        const hpa_stretch *next = hpa_next_stretch(ahead);
        uint64_t tokens_before = self->tokens;
        if (next && next->text.data > chunk.data)
            chunk = hpa_between(chunk.data, next->text.data);
        if (next && next->text.data == chunk.data && self->want == WANT_POINT)
            replay_points(self, (const hpa_dhat_points *)next);
        else
            feed_parser(self, chunk);
        /* yajl scans an unfinished token again with each chunk. */
        bytes_in_token = self->tokens == tokens_before ? bytes_in_token + chunk.length : 0;
        hpa_check_limit(pool, stream->limits, HPA_LIMIT_LINE, bytes_in_token);
    }
    if (self->depth || !self->tokens || stream->cut)
        hpa_malformed(self->reader,
                      "the file is cut off; DHAT names its frames last, so nothing can be shown");
}

static void require_key(dhat_reader *self, bool present, const char *key)
{
    if (!present)
        hpa_malformed(self->reader, "the key \"%s\" is missing", key);
}

static void apply_version_1(dhat_reader *self)
{
    hpa_profile *profile = self->reader->profile;
    self->flags[FLAG_LIFETIMES] = self->flags[FLAG_ACCESSES] = true;
    self->has_flag[FLAG_LIFETIMES] = self->has_flag[FLAG_ACCESSES] = true;
    hpa_set_property(profile, HPA_PROPERTY_MODE, "heap");
    hpa_set_property(profile, HPA_PROPERTY_VERB, "Allocated");
    hpa_set_property(profile, HPA_PROPERTY_TIME_UNIT, "instrs");
    hpa_set_property(profile, HPA_PROPERTY_MILLION_TICKS, "Minstr");
    hpa_set_fact(profile, HPA_FACT_SHORT_LIFETIME, HPA_DHAT_SHORT_LIFETIME);
}

/* "bklt" and "bkacc" say which metrics exist, whatever other keys the points have. */
static void settle_metrics(dhat_reader *self)
{
    hpa_profile *profile = self->reader->profile;
    uint32_t promised = HPA_DHAT_TOTALS | (self->flags[FLAG_LIFETIMES] ? HPA_DHAT_LIFETIMES : 0)
                        | (self->flags[FLAG_ACCESSES] ? HPA_DHAT_ACCESSES : 0);
    for (const hpa_dhat_key *key = HPA_DHAT_METRICS;
         key < HPA_DHAT_METRICS + HPA_COUNT(HPA_DHAT_METRICS); key++)
        if (promised & ~self->in_every_point & HPA_BIT(key->target))
            hpa_malformed(self->reader, "program point %" PRIu64 " lacks \"%s\"",
                          self->first_point_without[key->target],
                          self->version == 1 && key->old_key ? key->old_key : key->key);
    hpa_drop_metrics(profile, ~promised);
    hpa_enable_metrics(profile, promised);
    if (!self->flags[FLAG_ACCESSES])
        profile->accesses.count = 0;
    if (!self->flags[FLAG_LIFETIMES])
        profile->known_facts &= ~(HPA_BIT(HPA_FACT_PEAK_TIME) | HPA_BIT(HPA_FACT_SHORT_LIFETIME));
}

static void drop_placeholders(dhat_reader *self)
{
    hpa_profile *profile = self->reader->profile;
    hpa_text names = hpa_text_of(self->placeholders);
    for (hpa_text name; hpa_take_field(&names, ", ", &name);) {
        hpa_drop_metrics(profile, HPA_BIT(hpa_find_metric(name)));
        for (hpa_fact fact = 0; fact < HPA_FACTS; fact++)
            if (hpa_equals(name, hpa_fact_names[fact]))
                profile->known_facts &= ~HPA_BIT(fact);
    }
    if (!(profile->metrics & ~(HPA_BIT(HPA_MAX_BYTES) | HPA_BIT(HPA_MAX_BLOCKS))))
        hpa_malformed(self->reader, "every metric that adds up is a placeholder");
}

static void read_dhat(hpa_reader *reader)
{
    static const yajl_callbacks CALLBACKS = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_start_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end_object,
        .yajl_start_array = on_start_array,
        .yajl_end_array = on_end_array,
    };
    hpa_profile *profile = reader->profile;
    dhat_reader self = {.reader = reader, .want = WANT_DOCUMENT, .in_every_point = ~0U};
    for (size_t i = 0; i < HPA_COUNT(HPA_DHAT_METRICS); i++) {
        self.metric_keys[i][0] = pack_key(hpa_text_of(HPA_DHAT_METRICS[i].key));
        self.metric_keys[i][1] = pack_key(hpa_text_of(HPA_DHAT_METRICS[i].old_key));
    }
    yajl_alloc_funcs memory = hpa_yajl_memory(reader->pool);
    self.parser = yajl_alloc(&CALLBACKS, &memory, &self);
    yajl_config(self.parser, yajl_dont_validate_strings,
                1); /* Valgrind copies paths byte for byte */

    hpa_stream_skip_title(reader->stream, "{");
    reader->stream->line++;
    if (!hpa_attempt(reader->pool, parse_json, &self)) {
        if (self.feeding)
            advance(reader->stream,
                    HPA_MIN(yajl_get_bytes_consumed(self.parser), reader->stream->unread.length));
        else if (self.token)
            advance(reader->stream, self.token->end);
        hpa_fail_again(reader->pool);
    }

    require_key(&self, self.version, "dhatFileVersion");
    if (self.version == 1)
        apply_version_1(&self);
    require_key(&self, self.has_points, self.version == 1 ? "aps" : "pps");
    require_key(&self, self.has_labels, "ftbl");
    require_key(&self, self.has_flag[FLAG_LIFETIMES], "bklt");
    require_key(&self, self.has_flag[FLAG_ACCESSES], "bkacc");
    if (self.highest_frame_index > profile->frames.count)
        hpa_malformed(reader,
                      "program point %" PRIu64 " names frame %" PRIu64 ", but \"ftbl\" ends at %zu",
                      self.point_with_highest, self.highest_frame_index, profile->frames.count);
    settle_metrics(&self);
    drop_placeholders(&self);
    if (hpa_same(profile->properties[HPA_PROPERTY_MODE], "copy"))
        hpa_set_property(profile, HPA_PROPERTY_UNIT, HPA_UNIT_COPIED);
    hpa_set_fact(profile, HPA_FACT_REALLOC_STAYS, 1);
    if (hpa_starts(hpa_text_of(reader->profile->properties[HPA_PROPERTY_MODE]), "rust-"))
        hpa_mark_language(reader->profile, ".rs", HPA_LANGUAGE_RUST);
}

const hpa_readable hpa_dhat_readable = {
    .name = "dhat",
    .title = "DHAT",
    .detect = detect,
    .read = read_dhat,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_UNWINDING),
    .sources = {{"DHAT", HPA_PEAK_METRICS | HPA_END_METRICS | HPA_TOTAL_METRICS
                             | HPA_BIT(HPA_MAX_BYTES) | HPA_BIT(HPA_MAX_BLOCKS)
                             | HPA_BIT(HPA_LIFETIME)},
                {"Valgrind's DHAT", HPA_BIT(HPA_READ_BYTES) | HPA_BIT(HPA_WRITE_BYTES)}},
    .traits = {.run_with = "dhat"}};
