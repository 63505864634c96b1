/* "outer;inner VALUE" on each line. */
#include "base/option_name.h"
#include "readers/reader.h"

enum { MOST_TITLE_LINES = 3, LONG_LINE_BYTES = 100000 };

static bool is_comment(hpa_text line)
{
    return !line.length || line.data[0] == '#';
}

static bool take_value(hpa_text *line, uint64_t *value)
{
    return hpa_take_last_number(line, " ", value) || hpa_take_last_number(line, "\t", value);
}

/* Stacks on every line, whatever other format their names may resemble. */
static bool is_plainly_folded(hpa_text head)
{
    bool has_chain = false;
    uint64_t value;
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
    uint64_t value;
    if (memchr(head.data, '\0', head.length))
        return false;
    for (hpa_text line; hpa_take_line(&head, &line);) {
        if (is_comment(line))
            continue;
        /* One very deep stack can fill the head, and have its value beyond. */
        bool is_stack =
            take_value(&line, &value) || (!head.length && line.length > LONG_LINE_BYTES);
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

static void read_folded(hpa_reader *reader)
{
    hpa_metric metric = measured_metric(reader);
    hpa_frame_cache frames = {.parse = parse_frame};
    hpa_ids stack = {0};
    uint64_t stacks = 0, titles = 0, value;
    for (hpa_text line; hpa_stream_line(reader->stream, &line);) {
        line = hpa_trim(line);
        if (is_comment(line))
            continue;
        if (!take_value(&line, &value)) {
            if (stacks || hpa_find(line, ";") || ++titles > MOST_TITLE_LINES)
                hpa_malformed(
                    reader,
                    "expected 'outer;inner VALUE' with a whole number below 2^64, found '%.*s'",
                    HPA_QUOTE(line));
            hpa_reader_warn(reader, "title", "passed over '%.*s', which has no value",
                            HPA_QUOTE(line));
            continue;
        }
        stack.count = 0;
        while (line.length) {
            const char *separator = memrchr(line.data, ';', line.length);
            hpa_text name =
                hpa_trim(hpa_between(separator ? separator + 1 : line.data, hpa_end(line)));
            if (name.length)
                hpa_extend_stack(reader->pool, reader->profile, &stack,
                                 hpa_cached_frame(reader, &frames, name));
            line.length = separator ? (size_t)(separator - line.data) : 0;
        }
        hpa_charge(reader->profile, hpa_intern_record(reader->profile, hpa_record_of(&stack)),
                   metric, value);
        stacks++;
    }
    if (hpa_stream_ends_early(reader->stream))
        hpa_report_cut(reader, stacks, "line");
    if (!stacks)
        hpa_malformed(reader, "the file holds no stack");
}

const hpa_readable hpa_folded_readable = {.name = "folded",
                                          .title = "folded stacks",
                                          .detect = detect,
                                          .read = read_folded,
                                          .is_unmistakable = is_plainly_folded,
                                          .has_weak_signs = true};
