#include "views/input.h"

#include "base/shell.h"
#include "model/labels.h"
#include "model/units.h"
#include "transform/dump_series.h"

const char *hpa_input_title(const hpa_input *input)
{
    const char *command = input->profile->properties[HPA_PROPERTY_COMMAND];
    return command ? command
                   : hpa_format(input->pool, "%s profile",
                                input->profile->properties[HPA_PROPERTY_PROFILER]);
}

const char *hpa_input_subtitle(const hpa_input *input)
{
    const hpa_profile *profile = input->profile;
    hpa_pool *pool = input->pool;
    hpa_buffer text = {0};
    hpa_append_string(pool, &text, profile->properties[HPA_PROPERTY_PROFILER]);
    const char *mode = profile->properties[HPA_PROPERTY_MODE];
    if (mode && !hpa_same(mode, "heap"))
        hpa_append_format(pool, &text, " (%s)", mode);
    if (hpa_same(profile->properties[HPA_PROPERTY_UNIT], HPA_UNIT_MAPPED))
        hpa_append_string(pool, &text, " (mapped pages, not heap blocks)");
    if (profile->coverage.merged)
        hpa_append_format(pool, &text, ", %s merged",
                          hpa_counted(pool, profile->coverage.merged, "profile"));
    if (profile->coverage.processes > 1)
        hpa_append_format(pool, &text, ", %" PRIu64 " processes", profile->coverage.processes);
    size_t detailed = 0;
    HPA_EACH (snapshot, profile->snapshots)
        detailed += snapshot->detailed;
    if (hpa_is_dump_series(profile))
        hpa_append_item(pool, &text, ", ", hpa_counted(pool, profile->snapshots.count, "dump"));
    else if (profile->snapshots.count)
        hpa_append_format(pool, &text, ", %s (%zu detailed)",
                          hpa_counted(pool, profile->snapshots.count, "snapshot"), detailed);
    else
        hpa_append_item(pool, &text, ", ",
                        hpa_counted(pool, hpa_count_stacks(pool, profile), "stack"));
    if (profile->facts[HPA_FACT_END_TIME] && !profile->coverage.is_span
        && !hpa_same(profile->properties[HPA_PROPERTY_TIME_UNIT], HPA_UNIT_DUMPS))
        hpa_append_item(pool, &text, ", ",
                        hpa_time_text(pool, profile, (double)profile->facts[HPA_FACT_END_TIME]));
    return hpa_buffer_string(pool, &text);
}

static void append_option(hpa_pool *pool, hpa_buffer *line, hpa_named_option option)
{
    hpa_append_item(pool, line, " ", hpa_option_name(pool, option.name));
    if (option.value)
        hpa_append_item(pool, line, " ", hpa_shell_word(pool, option.value));
}

/* Most options add to an earlier one of their name. These have one value, except that several
 * patterns to focus on would widen the selection, where the new one is to narrow it. */
static bool replaces(hpa_named_option option, hpa_named_option earlier)
{
    return hpa_same(option.name, earlier.name)
           && hpa_matches_any("focus|between|by|keep-allocators", option.name);
}

const char *hpa_command_line(const hpa_input *input, const char *command, hpa_named_option option)
{
    if (input->is_transient)
        return NULL;
    /* The pair of files in a trend's `diff` has no profile. */
    bool is_series = input->operands && input->profile && hpa_is_dump_series(input->profile);
    /* `blame` reads one file. The summary has the same sites, and reads a series. */
    command = is_series && hpa_same(command, "blame") ? "summary" : command;
    hpa_buffer line = {0};
    hpa_append_format(input->pool, &line, "hpanalyze %s %s", command,
                      input->operands ? input->operands : hpa_shell_path(input->pool, input->path));
    if (is_series && hpa_same(command, "summary"))
        append_option(input->pool, &line, (hpa_named_option){"files-are", "dumps"});
    HPA_EACH (earlier, input->repeated)
        if (!replaces(option, *earlier))
            append_option(input->pool, &line, *earlier);
    if (option.name)
        append_option(input->pool, &line, option);
    enum { LONGEST_RUNNABLE = 128 * 1024 }; /* Linux's limit on one argument */
    return line.count < LONGEST_RUNNABLE ? hpa_buffer_string(input->pool, &line) : NULL;
}
