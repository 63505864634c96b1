#include "readers/dhat/tokens.h"

#include "base/yajl_memory.h"

#include <yajl/yajl_parse.h>

/* How Valgrind starts each point but the first. No string can hold the newline. */
static const char POINT_START[] = "\n ,{";

typedef struct {
    hpa_text text;
    yajl_handle parser;
    bool is_inside; /* `text`, as against the brackets that we put around it */
    hpa_dhat_points *points;
} tokeniser;

static inline int add_token(tokeniser *self, uint8_t kind, size_t end, size_t length)
{
    if (self->is_inside)
        self->points->tokens[self->points->count++] =
            (hpa_dhat_token){(uint32_t)end, (uint16_t)length, kind};
    return 1;
}

/* yajl gives a key with escapes from memory of its own. Such a block is left to the reader. */
static inline int add_text(tokeniser *self, uint8_t kind, const void *data, size_t length)
{
    size_t start = (uintptr_t)data - (uintptr_t)self->text.data;
    return !self->is_inside
           || (start < self->text.length && length <= UINT16_MAX
               && add_token(self, kind, start + length, length));
}

static int add_bracket(tokeniser *self, uint8_t bracket)
{
    return add_token(self, bracket, yajl_get_bytes_consumed(self->parser), 1);
}

static int on_number(void *self, const char *data, size_t length)
{
    return add_text(self, HPA_DHAT_NUMBER, data, length);
}

static int on_key(void *self, const unsigned char *data, size_t length)
{
    return add_text(self, HPA_DHAT_KEY, data, length);
}

static int on_start_object(void *self)
{
    return add_bracket(self, '{');
}

static int on_end_object(void *self)
{
    return add_bracket(self, '}');
}

static int on_start_array(void *self)
{
    return add_bracket(self, '[');
}

static int on_end_array(void *self)
{
    return add_bracket(self, ']');
}

/* Valgrind's points hold none of these three. */
static int on_null(void *self)
{
    (void)self;
    return 0;
}

static int on_boolean(void *self, int value)
{
    (void)value;
    return on_null(self);
}

static int on_string(void *self, const unsigned char *data, size_t length)
{
    (void)data, (void)length;
    return on_null(self);
}

static bool feed(tokeniser *self, hpa_text text)
{
    self->is_inside = text.data == self->text.data;
    return yajl_parse(self->parser, (const unsigned char *)text.data, text.length)
           == yajl_status_ok;
}

/* From the first start of a point to the last. */
static hpa_text whole_points(hpa_text lines)
{
    const char *first = hpa_find(lines, POINT_START), *last = hpa_end(lines);
    if (!first)
        return hpa_text_of(NULL);
    while (!hpa_starts(hpa_between(last, hpa_end(lines)), POINT_START))
        last--;
    return hpa_between(first + 1, last + 1);
}

void hpa_tokenise_points(hpa_text lines, hpa_stretches *results)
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
    tokeniser self = {.text = whole_points(lines)};
    if (!self.text.length)
        return;
    const size_t token_size = sizeof *self.points->tokens;
    self.points = hpa_reserve_stretch(results, sizeof *self.points + self.text.length * token_size);
    self.points->count = 0;
    yajl_alloc_funcs memory = hpa_yajl_memory(results->pool);
    self.parser = yajl_alloc(&CALLBACKS, &memory, &self);
    if (feed(&self, hpa_text_of("[[]")) && feed(&self, self.text) && feed(&self, hpa_text_of("]"))
        && yajl_complete_parse(self.parser) == yajl_status_ok)
        hpa_keep_stretch(results, self.text, hpa_count_lines(self.text),
                         sizeof *self.points + self.points->count * token_size);
    yajl_free(self.parser);
}
