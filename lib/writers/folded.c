#include "base/option_name.h"
#include "writers/figures.h"

static uint32_t *intern_names(hpa_writer *writer, hpa_interner *names)
{
    const hpa_selection *selection = hpa_writer_selection(writer);
    uint32_t *name_of_frame = HPA_NEW(writer->pool, uint32_t, selection->frames.count);
    for (hpa_frame_id frame = 0; frame < selection->frames.count; frame++) {
        if (selection->symbol_of_frame[frame] == HPA_NONE)
            continue;
        hpa_text name = hpa_trim(
            hpa_text_of(hpa_one_line(writer, hpa_written_name(selection, frame), ";", ',')));
        name_of_frame[frame] =
            hpa_intern(writer->pool, names, name.length ? name : hpa_text_of("???"));
    }
    return name_of_frame;
}

/* A line may not open like a comment, an encoding or another format. An empty frame prevents it. */
static bool needs_guard(hpa_text first_name, uint32_t depth)
{
    static const char *const OPENINGS[] = {"#",   "\xff\xfe", "\xfe\xff", "\xef\xbb\xbf",
                                           "BZh", "MPTL",     "MTRC",     "events: "};
    for (size_t i = 0; i < HPA_COUNT(OPENINGS); i++)
        if (hpa_starts(first_name, OPENINGS[i]))
            return true;
    return hpa_starts(first_name, "0x") && (depth == 1 || hpa_find(first_name, " "));
}

/* "worker 3 100" would read as a line with two values. An empty frame prevents that too. */
static bool ends_in_a_number(hpa_text name)
{
    size_t length = name.length;
    while (length && (hpa_is_digit(name.data[length - 1]) || name.data[length - 1] == '.'))
        length--;
    return length && length < name.length && hpa_is_blank(name.data[length - 1]);
}

static void write_line(hpa_output *output, const hpa_text *names, hpa_record stack, uint64_t value)
{
    hpa_text name = {0};
    for (uint32_t level = stack.depth; level-- > 0;) {
        name = names[stack.frames[level]];
        if (level + 1 < stack.depth || needs_guard(name, stack.depth))
            hpa_put(output, ";");
        hpa_write(output, name);
    }
    hpa_put(output, ends_in_a_number(name) ? "; " : " ");
    hpa_put_number(output, value);
    hpa_put(output, "\n");
}

static void write_folded(hpa_writer *writer)
{
    const hpa_profile *profile = writer->profile;
    hpa_measure measure = hpa_chosen_figures(writer);
    if (measure.snapshot)
        hpa_remark(writer, "its values are the bytes live in one snapshot");
    else if (measure.metric == HPA_SPACETIME)
        hpa_remark(writer, "its values are spacetime");
    else if (measure.metric != HPA_TOTAL_BYTES)
        hpa_remark(writer, "read it with %s %s", hpa_option_name(writer->pool, "input-metric"),
                   measure.name);
    if (!hpa_same(profile->properties[HPA_PROPERTY_UNIT], HPA_UNIT_BYTES))
        hpa_remark(writer, "the file does not say that the profile counts %s",
                   profile->properties[HPA_PROPERTY_UNIT]);

    hpa_interner names = {0};
    hpa_merged_rows merged = hpa_merge_rows(writer, intern_names(writer, &names));
    const uint64_t *values = hpa_merged_values(writer->pool, &merged, &measure);
    /* A stack at 0 is there for some other metric, unless the profile has no other. An empty
     * file could not be read, so the remainder stands in for nothing at all. */
    bool keeps_zeros = profile->metrics == writer->kept, is_empty = true;
    size_t count = merged.stacks.keys.count;
    for (size_t stack = 0; stack < count; stack++) {
        if (!values[stack] && !(stack + 1 < count ? keeps_zeros : is_empty))
            continue;
        write_line(writer->output, names.keys.items, hpa_merged_stack(&merged, stack),
                   values[stack]);
        is_empty = false;
    }
}

const hpa_writable hpa_folded_writable = {
    .name = "folded", .file_names = "*.folded|*.collapsed", .write = write_folded};
