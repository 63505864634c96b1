#include "options.h"

#include "base/edit_distance.h"
#include "readers/formats.h"
#include "shared_options.h"
#include "writers/formats.h"

static const hpa_option_info *find_in(const hpa_option_info *options, const char *name)
{
    for (const hpa_option_info *option = options; option && option->name; option++)
        if (hpa_same(option->name, name))
            return option;
    return NULL;
}

static void add_new_options(hpa_pool *pool, option_list *list, const hpa_option_info *options)
{
    for (const hpa_option_info *option = options; option && option->name; option++) {
        bool is_new = true;
        HPA_EACH (known, *list)
            is_new = is_new && !hpa_same((*known)->name, option->name);
        if (is_new)
            HPA_PUSH(pool, *list, option);
    }
}

option_list all_options(hpa_pool *pool)
{
    option_list list = {0};
    for (size_t i = 0; SHARED_OPTIONS[i]; i++)
        add_new_options(pool, &list, SHARED_OPTIONS[i]);
    EACH_COMMAND (command)
        add_new_options(pool, &list, (*command)->options);
    return list;
}

const hpa_option_info *known_option(hpa_pool *pool, const char *prefix, hpa_text name)
{
    /* A suggestion may differ in one letter of three. Among equally close names, the shortest wins.
     */
    enum { LETTERS_PER_EDIT = 3 };
    const hpa_option_info *nearest = NULL;
    size_t fewest = name.length / LETTERS_PER_EDIT;
    option_list options = all_options(pool);
    HPA_EACH (option, options)
        if (hpa_equals(name, (*option)->name))
            return *option;
    HPA_EACH (option, options) {
        size_t edits = hpa_edits_to_find(name, (*option)->name);
        if (name.length < LETTERS_PER_EDIT || edits > fewest
            || (nearest && edits == fewest && strlen((*option)->name) >= strlen(nearest->name)))
            continue;
        nearest = *option;
        fewest = edits;
    }
    hpa_fail(pool, HPA_UNSUPPORTED, "unknown option '%s%.*s'; %s", prefix, HPA_QUOTE(name),
             nearest ? hpa_format(pool, "did you mean %s%s?", prefix, nearest->name)
                     : "`hpanalyze COMMAND --help` lists them");
}

static const hpa_option_info *shared_option(const char *name)
{
    const hpa_option_info *option = NULL;
    for (size_t i = 0; !option && SHARED_OPTIONS[i]; i++)
        option = find_in(SHARED_OPTIONS[i], name);
    return option;
}

bool is_shared_option(const hpa_option_info *option)
{
    return shared_option(option->name) == option;
}

const hpa_option_info *command_option(const command_info *command, const char *name)
{
    const hpa_option_info *own = find_in(command->options, name), *shared = shared_option(name);
    return own || !shared || (shared->flags & command->refuses) ? own : shared;
}

bool option_applies(const command_info *command, const char *name)
{
    const hpa_option_info *option = command_option(command, name);
    return option && !(option->flags & command->ignores);
}

const char *option_choices(hpa_pool *pool, const hpa_option_info *option,
                           const command_info *command)
{
    hpa_buffer choices = {0};
    if (hpa_same(option->name, "format"))
        return format_choices(pool, command ? command->formats : ~0U);
    if (hpa_same(option->argument, "METRIC")) {
        for (hpa_metric metric = 0; metric < HPA_METRICS; metric++)
            hpa_append_item(pool, &choices, "|", hpa_metric_table[metric].name);
    } else if (hpa_same(option->name, "to")) {
        for (const hpa_writable *const *format = hpa_writables; *format; format++)
            hpa_append_item(pool, &choices, "|", (*format)->name);
    } else if (hpa_same(option->name, "from")) {
        for (const hpa_readable *const *format = hpa_readables; *format; format++)
            hpa_append_item(pool, &choices, "|", (*format)->name);
    } else {
        return option->argument && strchr(option->argument, '|') ? option->argument : NULL;
    }
    return hpa_buffer_string(pool, &choices);
}

void apply_option(invocation *self, const hpa_option_info *option, const char *value)
{
    if (value && !*value)
        hpa_reject_option(self->job.pool, (hpa_named_option){option->name, value},
                          option->argument);
    if (option->flags & HPA_OPTION_IS_READ)
        HPA_PUSH(self->job.pool, self->job.other_files, value);
    if (option->flags & HPA_OPTION_IS_WRITTEN)
        HPA_PUSH(self->job.pool, self->job.other_outputs, value);
    char *fields = is_shared_option(option) ? (char *)&self->job : self->settings;
    if (hpa_find_option(option->name))
        set_library_option(&self->job, option->name, value);
    else if (option->apply)
        option->apply(self->job.pool, option, fields + option->field, value);
}
