#include "job/log_guard.h"

typedef struct {
    hpa_output *into;
    const char *escape; /* precedes two hexadecimal digits */
    /* The state at the end of the bytes so far. A mark is broken at its last character, so
     * nothing has to be held back. */
    enum { AT_LINE_START, AFTER_COLON, WITHIN_LINE } place;
    unsigned hashes; /* before the letters that were just written; at most 2 */
    bool is_after_letter;
} guard;

static bool completes_mark(guard *self, char c)
{
    bool completes = (c == ':' && self->place == AFTER_COLON) || (c == '[' && self->hashes == 2);
    bool is_letter = c >= 'a' && c <= 'z';
    if (c == '#')
        self->hashes = self->hashes && !self->is_after_letter ? 2 : 1;
    else if (!is_letter)
        self->hashes = 0;
    self->is_after_letter = is_letter;
    if (c == '\n')
        self->place = AT_LINE_START;
    else if (self->place != AT_LINE_START || c != ' ')
        self->place = self->place == AT_LINE_START && c == ':' ? AFTER_COLON : WITHIN_LINE;
    return completes;
}

static void pass_on(hpa_output *output, hpa_text bytes, bool last)
{
    guard *self = output->consumer_state;
    const char *copied = bytes.data;
    for (const char *at = bytes.data; at < hpa_end(bytes); at++) {
        if (!completes_mark(self, *at))
            continue;
        hpa_write(self->into, hpa_between(copied, at));
        hpa_print(self->into, "%s%02x", self->escape, *at);
        copied = at + 1;
    }
    hpa_write(self->into, hpa_between(copied, hpa_end(bytes)));
    if (last)
        hpa_output_finish(self->into);
}

hpa_output *guard_log(hpa_output *output, bool is_json)
{
    guard *self = HPA_NEW(output->pool, guard, 1);
    *self = (guard){.into = output, .escape = is_json ? "\\u00" : "\\x"};
    return hpa_output_new(output->pool, pass_on, self);
}
