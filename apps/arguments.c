#include "arguments.h"

#include "config.h"

#include <ctype.h>
#include <getopt.h>
#include <unistd.h>

typedef struct {
    const option_info *option;
    const char *value;
} given_option;

typedef HPA_VEC(given_option) given_options;

enum { OPERAND = 1, FIRST_LONG_ONLY = 256 };

static int key_of(const option_info *option)
{
    return option->letter ? option->letter : FIRST_LONG_ONLY + (int)(option - OPTIONS);
}

/* getopt_long accepts abbreviations, which a later option would break. */
static const option_info *spelt_option(hpa_pool *pool, const char *argument, int key)
{
    hpa_text name = hpa_text_of(argument);
    const option_info *option = OPTIONS;
    if (hpa_take(&name, "--")) {
        name.length = strcspn(name.data, "=");
        option = find_option(name);
        if (!option)
            fail_for_unknown_option(pool, "--", name);
    } else {
        while (option->name && key_of(option) != (key == '?' || key == ':' ? optopt : key))
            option++;
        if (!option->name)
            hpa_fail(pool, HPA_UNSUPPORTED, "unknown option '%s'; `hpanalyze --help` lists them",
                     argument);
    }
    if (key == ':')
        hpa_fail(pool, HPA_UNSUPPORTED, "--%s needs a value: %s", option->name, option->argument);
    if (key == '?')
        hpa_fail(pool, HPA_UNSUPPORTED, "--%s takes no value", option->name);
    return option;
}

static given_options scan(settings *self, int argc, char **argv)
{
    hpa_pool *pool = self->pool;
    HPA_VEC(struct option) long_options = {0};
    hpa_buffer letters = {0};
    hpa_append_string(pool, &letters,
                      "-:"); /* operands come in order; a missing value is told apart */
    for (const option_info *option = OPTIONS; option->name; option++) {
        HPA_PUSH(pool, long_options,
                 (struct option){option->name, option->argument ? required_argument : no_argument,
                                 NULL, key_of(option)});
        if (option->letter)
            hpa_append_format(pool, &letters, "%c%s", option->letter, option->argument ? ":" : "");
    }
    HPA_PUSH(pool, long_options, (struct option){0});

    given_options given = {0};
    for (int at = 1, key; (key = getopt_long(argc, argv, hpa_buffer_string(pool, &letters),
                                             long_options.items, NULL))
                          != -1;
         at = optind) {
        if (key == OPERAND)
            HPA_PUSH(pool, self->request.inputs, optarg);
        else
            HPA_PUSH(pool, given, (given_option){spelt_option(pool, argv[at], key), optarg});
    }
    for (int at = optind; at < argc; at++)
        HPA_PUSH(pool, self->request.inputs, argv[at]);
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

static command_id take_command(hpa_strings *operands)
{
    command_id command = operands->count ? find_command(operands->items[0]) : COMMAND_COUNT;
    if (command < COMMAND_COUNT)
        *operands = (hpa_strings){operands->items + 1, operands->count - 1, 0};
    return command;
}

/* mprof had no commands, so its options imply one. */
static command_id implied_command(const given_options *given)
{
    if (find_given(given, "call-graph|graph-file"))
        return COMMAND_GRAPH;
    if (find_given(given, "leaks|stack-depth"))
        return COMMAND_LEAKS;
    return find_given(given, "counts") ? COMMAND_SITES : COMMAND_SUMMARY;
}

static void check_inputs(const settings *self, bool command_was_named)
{
    const command_info *command = &COMMANDS[self->command];
    const hpa_strings *inputs = &self->request.inputs;
    if (!inputs->count)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "name a profile: hpanalyze %s %s (`hpanalyze --help` tells more)",
                 command_was_named ? command->name : "[COMMAND]", command->operands);
    if (inputs->count > command->most_inputs && !command_was_named
        && access(inputs->items[0], F_OK) != 0)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "'%s' is neither a command nor a file; `hpanalyze --help` lists the commands",
                 inputs->items[0]);
    if (inputs->count > command->most_inputs)
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "`%s` takes %s, not %zu files; `merge` and `report` take many", command->name,
                 command->operands, inputs->count);
    size_t piped = hpa_same(self->request.baseline_path, "-");
    HPA_EACH (input, *inputs)
        piped += hpa_same(*input, "-");
    if (piped > 1)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "standard input can be read only once");
}

static hpa_output_format format_of_path(hpa_pool *pool, const char *path)
{
    char *name = hpa_copy(pool, hpa_text_of(hpa_base_name(path)));
    if (hpa_matches_any("*.gz|*.zst", name))
        *strrchr(name, '.') = '\0';
    char *dot = strrchr(name, '.');
    for (char *at = dot; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    for (hpa_output_format format = HPA_AS_TEXT; dot && format < HPA_OUTPUT_FORMATS; format++)
        if (hpa_matches_any(FORMAT_NAMES[format].extensions, dot + 1))
            return format;
    return HPA_AS_DEFAULT;
}

static void settle_format(settings *self)
{
    const command_info *command = &COMMANDS[self->command];
    hpa_request *request = &self->request;
    if (hpa_same(request->output_path, "-"))
        request->output_path = NULL;
    if (!request->format && request->output_path && command->formats)
        request->format = format_of_path(self->pool, request->output_path);
    if (request->format && !(command->formats & HPA_BIT(request->format)))
        hpa_fail(self->pool, HPA_UNSUPPORTED, "`%s` cannot write %s; it writes %s", command->name,
                 FORMAT_NAMES[request->format].name, format_choices(self->pool, command->formats));
    if (!request->format)
        request->format = self->command == COMMAND_FLAME    ? HPA_AS_SVG
                          : self->command == COMMAND_REPORT ? HPA_AS_HTML
                                                            : HPA_AS_TEXT;
}

static void apply_options(settings *self, const given_options *given)
{
    const given_option *config = find_given(given, "config");
    if (config)
        apply_config(self, config->value);
    HPA_EACH (entry, *given) {
        if (!(entry->option->commands & HPA_BIT(self->command)))
            hpa_fail(self->pool, HPA_UNSUPPORTED,
                     "--%s does not apply to `%s`; `hpanalyze %s --help` lists what does",
                     entry->option->name, COMMANDS[self->command].name,
                     COMMANDS[self->command].name);
        entry->option->apply(self, entry->option, entry->value);
    }
    if (self->choice_count && find_given(given, "metric"))
        hpa_fail(self->pool, HPA_UNSUPPORTED,
                 "--snapshot and --at measure live bytes, so they take no --metric");
}

void parse_arguments(settings *self, int argc, char **argv)
{
    given_options given = scan(self, argc, argv);
    hpa_strings *operands = &self->request.inputs;
    if (operands->count && hpa_same(operands->items[0], "help")) {
        *operands = (hpa_strings){operands->items + 1, operands->count - 1, 0};
        self->wants_help = true;
    }
    self->command = take_command(operands);
    self->wants_help = self->wants_help || find_given(&given, "help");
    self->wants_version = find_given(&given, "version");
    if (self->wants_help || self->wants_version)
        return;

    bool command_was_named = self->command < COMMAND_COUNT;
    if (!command_was_named)
        self->command = implied_command(&given);
    apply_options(self, &given);
    check_inputs(self, command_was_named);
    settle_format(self);
}
