/* "outer;inner VALUE" on each line. */
#include "base/option_name.h"
#include "base/platform.h"
#include "readers/managed_frames.h"

enum { MOST_TITLE_LINES = 3, LONG_LINE_BYTES = 100000 };

static bool is_comment(hpa_text line)
{
    return !line.length || line.data[0] == '#';
}

typedef struct {
    uint64_t amount;
    bool is_rounded;
} stack_value;

static hpa_text take_digits(hpa_text *text)
{
    hpa_text digits = {text->data, 0};
    while (digits.length < text->length && hpa_is_digit(digits.data[digits.length]))
        digits.length++;
    *text = hpa_after(*text, digits.length);
    return digits;
}

/* Consumes "e+06" or the like, if it is there. */
static bool take_exponent(hpa_text *text, int64_t *exponent)
{
    enum { LARGEST = 400 };
    uint64_t size;
    if (!hpa_take_any_case(text, "e"))
        return true;
    bool is_negative = !hpa_take(text, "+") && hpa_take(text, "-");
    if (!hpa_take_decimal(text, &size) || size > LARGEST)
        return false;
    *exponent = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

/* "12", "12.5" or "1.25e+06". It goes digit by digit, since a double holds only 53 bits. */
static bool parse_value(hpa_text number, stack_value *value)
{
    *value = (stack_value){0};
    hpa_text rest = number;
    if (hpa_take_decimal(&rest, &value->amount) && !rest.length)
        return true;
    hpa_text whole = take_digits(&number);
    hpa_take(&number, ".");
    hpa_text fraction = take_digits(&number);
    int64_t exponent = 0;
    if (!whole.length || !take_exponent(&number, &exponent) || number.length)
        return false;
    value->amount = 0;
    int64_t point = (int64_t)whole.length + exponent;
    for (int64_t i = 0; i < HPA_MAX(point, (int64_t)(whole.length + fraction.length)); i++) {
        size_t at = (size_t)i;
        unsigned digit = at < whole.length ? (unsigned)(whole.data[at] - '0')
                         : at - whole.length < fraction.length
                             ? (unsigned)(fraction.data[at - whole.length] - '0')
                             : 0;
        if (i < point
            && (__builtin_mul_overflow(value->amount, 10, &value->amount)
                || __builtin_add_overflow(value->amount, digit, &value->amount)))
            return false;
        if (i == point && digit >= 5 && !++value->amount)
            return false;
        value->is_rounded = value->is_rounded || (i >= point && digit);
    }
    return true;
}

/* Consumes the number that ends a line, and the blanks before it. It may be the whole line. */
static bool take_value(hpa_text *line, stack_value *value)
{
    const char *start = hpa_end(*line);
    while (start > line->data && !hpa_is_blank(start[-1]))
        start--;
    if (!parse_value(hpa_between(start, hpa_end(*line)), value))
        return false;
    *line = hpa_trim(hpa_between(line->data, start));
    return true;
}

static bool is_well_formed(hpa_text line)
{
    stack_value value;
    return is_comment(line) || take_value(&line, &value);
}

/* Stacks on every line, whatever other format their names may resemble. */
static bool is_plainly_folded(hpa_text head)
{
    bool has_chain = false;
    stack_value value;
    for (hpa_text line; hpa_take_line(&head, &line);) {
        if (is_comment(line))
            continue;
        if (!take_value(&line, &value))
            return has_chain && !head.length;
        has_chain = has_chain || (hpa_find(line, ";") && !hpa_find(line, "; "));
    }
    return has_chain;
}

static bool detect(hpa_text head)
{
    size_t stacks = 0, chains = 0, others = 0;
    stack_value value;
    if (memchr(head.data, '\0', head.length))
        return false;
    for (hpa_text line; hpa_take_line(&head, &line);) {
        if (is_comment(line))
            continue;
        /* One very deep stack can fill the head, and have its value beyond. */
        bool is_stack =
            take_value(&line, &value) || (!head.length && line.length > LONG_LINE_BYTES);
        if (!line.length)
            continue; /* a column of numbers alone is no profile */
        stacks += is_stack;
        chains += is_stack && hpa_find(line, ";");
        others += !is_stack && (head.length || !stacks); /* the head may end inside a line */
    }
    /* Prose with a number at the end of some lines is no profile. */
    return chains ? stacks + MOST_TITLE_LINES > others : stacks && !others;
}

static hpa_frame parse_frame(hpa_profile *profile, hpa_text name)
{
    return (hpa_frame){.function = hpa_profile_string(profile, name)};
}

static hpa_metric measured_metric(hpa_reader *reader)
{
    const char *name = reader->options->folded_metric;
    if (!name) {
        hpa_reader_warn(reader, "assumed-metric",
                        "folded stacks do not say what they measure; taken as total-bytes "
                        "(%s names another)",
                        hpa_option_name(reader->pool, "input-metric"));
        return HPA_TOTAL_BYTES;
    }
    hpa_metric metric = hpa_metric_named(reader->pool, hpa_text_of(name));
    if (metric == HPA_SPACETIME || !hpa_metric_table[metric].adds_up)
        hpa_fail(reader->pool, HPA_UNSUPPORTED, "%s cannot be %s",
                 hpa_option_name(reader->pool, "input-metric"), name);
    return metric;
}

/* The ";" before the last frame, or NULL. One inside brackets, as in Rust's "[u8; 32]", is part of
 * a name. `pairs_brackets` turns false, for the rest of the line, at a "]" that nothing opens. */
static const char *last_separator(hpa_text line, bool *pairs_brackets)
{
    size_t depth = 0;
    for (const char *at = hpa_end(line); *pairs_brackets && at-- > line.data;) {
        if (*at == ';' && !depth)
            return at;
        depth += *at == ']';
        depth -= *at == '[' && depth;
    }
    if (*pairs_brackets && !depth)
        return NULL;
    *pairs_brackets = false;
    return hpa_find_last(line, ';');
}

static void read_stack(hpa_reader *reader, hpa_frame_cache *frames, hpa_text line, hpa_ids *stack)
{
    bool pairs_brackets = hpa_find(line, "]");
    for (stack->count = 0; line.length;) {
        const char *separator = last_separator(line, &pairs_brackets);
        hpa_text name = hpa_trim(hpa_between(separator ? separator + 1 : line.data, hpa_end(line)));
        if (name.length)
            hpa_extend_stack(reader->pool, reader->profile, stack,
                             hpa_cached_frame(reader, frames, name));
        line.length = separator ? (size_t)(separator - line.data) : 0;
    }
}

static void read_folded(hpa_reader *reader)
{
    hpa_metric metric = measured_metric(reader);
    hpa_frame_cache frames = {.parse = parse_frame};
    hpa_ids stack = {0};
    uint64_t stacks = 0, titles = 0, with_two_values = 0;
    for (hpa_text line; hpa_reader_line(reader, is_well_formed, &line);) {
        line = hpa_trim(line);
        if (is_comment(line))
            continue;
        stack_value value;
        if (!take_value(&line, &value)) {
            if (stacks || hpa_find(line, ";") || ++titles > MOST_TITLE_LINES)
                hpa_malformed(reader,
                              "expected 'outer;inner VALUE' with a number below 2^64, found '%.*s'",
                              HPA_QUOTE(line));
            hpa_reader_warn(reader, "title", "passed over '%.*s', which has no value",
                            HPA_QUOTE(line));
            continue;
        }
        if (value.is_rounded)
            hpa_reader_warn(reader, "rounded",
                            "values with fractions are rounded, here to %" PRIu64, value.amount);
        read_stack(reader, &frames, line, &stack);
        hpa_charge(reader->profile, hpa_intern_record(reader->profile, hpa_record_of(&stack)),
                   metric, value.amount);
        stacks++;
        with_two_values += take_value(&line, &value) && line.length;
    }
    if (hpa_stream_ends_early(reader->stream))
        hpa_report_cut(reader, stacks, "line");
    if (!stacks)
        hpa_malformed(reader, "the file holds no stack");
    if (with_two_values == stacks)
        hpa_malformed(reader, "every line has two values, as in the input of a differential flame "
                              "graph; give each side as a file of its own");
    hpa_parse_managed_frames(reader);
}

const hpa_readable hpa_folded_readable = {.name = "folded",
                                          .title = "folded stacks",
                                          .detect = detect,
                                          .read = read_folded,
                                          .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_WHOLE_STACKS),
                                          .is_unmistakable = is_plainly_folded,
                                          .has_weak_signs = true};
