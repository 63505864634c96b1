#include "arguments.h"

#include "config.h"
#include "writers/formats.h"

#include <getopt.h>
#include <unistd.h>

typedef struct {
    const hpa_option_info *option;
    const char *value;
} given_option;

typedef HPA_VEC(given_option) given_options;

enum { OPERAND = 1, LONG_ONLY = 256 };

/* getopt_long accepts abbreviations, which a later option would break. */
static const hpa_option_info *spelt_option(hpa_pool *pool, const option_list *options,
                                           const char *argument, int key)
{
    hpa_text name = hpa_text_of(argument);
    const hpa_option_info *option = NULL;
    if (hpa_take(&name, "--")) {
        name.length = strcspn(name.data, "=");
        option = known_option(pool, "--", name);
    } else {
        HPA_EACH (known, *options)
            if ((*known)->letter == (key == '?' || key == ':' ? optopt : key))
                option = *known;
    }
    if (!option)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "unknown option '%s'; `hpanalyze COMMAND --help` lists them", argument);
    if (key == ':')
        hpa_fail(pool, HPA_UNSUPPORTED, "--%s needs a value: %s", option->name, option->argument);
    if (key == '?')
        hpa_fail(pool, HPA_UNSUPPORTED, "--%s takes no value", option->name);
    return option;
}

/* Whether the last operand is a program, so that the arguments after it are its own. */
static bool has_reached_program(const hpa_strings *operands)
{
    const command_info *command = operands->count == 2 ? find_command(operands->items[0]) : NULL;
    return command && command->takes_program;
}

/* Every other command takes options after its operands too. So without a "--", a budget among the
 * program's arguments is surely meant for us, and the gate would pass without judging it. */
static void refuse_budget_after_program(hpa_pool *pool, char **words)
{
    for (; *words; words++) {
        const char *option = hpa_format(pool, "%s=%s", words[0], words[1] ? words[1] : "");
        if (hpa_matches_any("--max=*|--max-growth=*|--max-step=*", option)
            && hpa_matches_any("*-bytes=*|*-bytes:*=*|*-blocks=*|*-blocks:*=*", option))
            hpa_fail(pool, HPA_UNSUPPORTED,
                     "%.*s comes after the program, so no budget would be judged; put it before "
                     "the program, or put -- before a program that has such an option itself",
                     (int)strcspn(option, "="), option);
    }
}

static given_options scan(job *self, int argc, char **argv)
{
    hpa_pool *pool = self->pool;
    HPA_VEC(struct option) long_options = {0};
    hpa_buffer letters = {0};
    hpa_append_string(pool, &letters,
                      "-:"); /* operands come in order; a missing value is told apart */
    option_list options = all_options(pool);
    HPA_EACH (entry, options) {
        const hpa_option_info *option = *entry;
        HPA_PUSH(pool, long_options,
                 (struct option){option->name, option->argument ? required_argument : no_argument,
                                 NULL, option->letter ? option->letter : LONG_ONLY});
        if (option->letter)
            hpa_append_format(pool, &letters, "%c%s", option->letter, option->argument ? ":" : "");
    }
    HPA_PUSH(pool, long_options, (struct option){0});

    given_options given = {0};
    for (int at = 1, key; !has_reached_program(&self->inputs)
                          && (key = getopt_long(argc, argv, hpa_buffer_string(pool, &letters),
                                                long_options.items, NULL))
                                 != -1;
         at = optind) {
        if (key == OPERAND)
            HPA_PUSH(pool, self->inputs, optarg);
        else
            HPA_PUSH(pool, given,
                     (given_option){spelt_option(pool, &options, argv[at], key), optarg});
    }
    if (has_reached_program(&self->inputs))
        refuse_budget_after_program(pool, argv + optind);
    for (int at = optind; at < argc; at++)
        HPA_PUSH(pool, self->inputs, argv[at]);
    return given;
}

static const given_option *find_given(const given_options *given, const char *names)
{
    const given_option *last = NULL;
    HPA_EACH (entry, *given)
        if (hpa_matches_any(names, entry->option->name))
            last = entry;
    return last;
}

static void drop_first(hpa_strings *operands)
{
    *operands = (hpa_strings){operands->items + 1, operands->count - 1, 0};
}

/* mprof had no commands, so its options imply one. */
static const command_info *implied_command(const given_options *given)
{
    return find_command(find_given(given, "call-graph|graph-file") ? "graph"
                        : find_given(given, "leaks|stack-depth")   ? "leaks"
                        : find_given(given, "counts")              ? "sites"
                                                                   : "summary");
}

static void check_inputs(const invocation *self, bool command_was_named)
{
    hpa_pool *pool = self->job.pool;
    const command_info *command = self->command;
    const hpa_strings *inputs = &self->job.inputs;
    if (!inputs->count && command->takes_program)
        hpa_fail(pool, HPA_UNSUPPORTED, "name a program: hpanalyze %s %s", command->name,
                 command->operands);
    if (command->takes_program)
        return;
    if (!inputs->count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "name a profile: hpanalyze %s %s (`hpanalyze --help` tells more)",
                 command_was_named ? command->name : "[COMMAND]", command->operands);
    if (inputs->count > 1 && !command_was_named && access(inputs->items[0], F_OK) != 0)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "'%s' is neither a command nor a file; `hpanalyze --help` lists the commands",
                 inputs->items[0]);
    if (inputs->count > command->most_inputs)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "`%s` takes %s, not %zu files; `merge` and `report` take many", command->name,
                 command->operands, inputs->count);
    size_t piped = 0;
    HPA_EACH (input, *inputs)
        piped += hpa_same(*input, "-");
    HPA_EACH (file, self->job.other_files)
        piped += hpa_same(*file, "-");
    if (piped > 1)
        hpa_fail(pool, HPA_UNSUPPORTED, "standard input can be read only once");
}

static void settle_format(job *self, const command_info *command)
{
    if (hpa_same(self->output_path, "-"))
        self->output_path = NULL;
    bool names_profile =
        self->output_path && command_option(command, "to")
        && (self->options->target_format || hpa_format_of_output(self->pool, self->output_path));
    if (!self->format && self->output_path && command->formats && !names_profile)
        self->format = format_of_path(self->pool, self->output_path);
    if (self->format && !(command->formats & HPA_BIT(self->format)))
        hpa_fail(self->pool, HPA_UNSUPPORTED, "`%s` cannot write %s; it writes %s", command->name,
                 format_name(self->format), format_choices(self->pool, command->formats));
    if (!self->format)
        self->format = command->usual_format ? command->usual_format : AS_TEXT;
}

static void apply_options(invocation *self, const given_options *given)
{
    hpa_pool *pool = self->job.pool;
    const command_info *command = self->command;
    self->settings = hpa_alloc(pool, 1, command->settings_size);
    const given_option *config = find_given(given, "config");
    const char *found = NULL;
    self->names_baseline = find_given(given, "baseline");
    if (config)
        apply_config(self, config->value);
    else if (!find_given(given, "no-config"))
        found = apply_found_config(self);
    HPA_EACH (entry, *given) {
        const hpa_option_info *option = command_option(command, entry->option->name);
        if (!option)
            hpa_fail(pool, HPA_UNSUPPORTED,
                     "--%s does not apply to `%s`; `hpanalyze %s --help` lists what does",
                     entry->option->name, command->name, command->name);
        apply_option(self, option, entry->value);
    }
    if (found)
        remark(&self->job, hpa_format(pool, "using %s (--no-config turns it off)", found));
    /* A recording has only the built-in metrics, so a typo is refused before the program runs. */
    const char *metric = self->job.options->choices[0].metric;
    if (metric && command->takes_program)
        hpa_metric_named(pool, hpa_text_of(metric));
    size_t moments = self->job.options->choice_count;
    if (moments > 1 && !command->compares_moments)
        hpa_fail(pool, HPA_UNSUPPORTED, "`%s` takes at most 1 of --snapshot and --at",
                 command->name);
    if (moments && find_given(given, "metric"))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "--snapshot and --at measure live bytes, so they take no --metric");
}

request parse_arguments(invocation *self, int argc, char **argv)
{
    given_options given = scan(&self->job, argc, argv);
    hpa_strings *operands = &self->job.inputs;
    bool starts_with_help = operands->count && hpa_same(operands->items[0], "help");
    if (starts_with_help)
        drop_first(operands);
    self->command = operands->count ? find_command(operands->items[0]) : NULL;
    if (starts_with_help || find_given(&given, "help"))
        return WANTS_HELP;
    if (find_given(&given, "version"))
        return WANTS_VERSION;

    bool command_was_named = self->command != NULL;
    if (command_was_named)
        drop_first(operands);
    else
        self->command = implied_command(&given);
    apply_options(self, &given);
    check_inputs(self, command_was_named);
    settle_format(&self->job, self->command);
    return WANTS_COMMAND;
}
