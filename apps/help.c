#include "help.h"

#include "render/text.h"

enum { HELP_COLUMNS = 88, HELP_INDENT = 26 };

const char *option_synopsis(hpa_pool *pool, const option_info *option)
{
    return hpa_format(pool, "%s--%s%s%s",
                      option->letter ? hpa_format(pool, "-%c, ", option->letter) : "", option->name,
                      option->argument ? " " : "", option->argument ? option->argument : "");
}

bool is_shared_option(const option_info *option)
{
    return __builtin_popcount(option->commands) > COMMAND_COUNT / 2;
}

static void put_entry(const hpa_terminal *terminal, const char *term, const char *text)
{
    bool fits = strlen(term) + 4 <= HELP_INDENT;
    hpa_print(terminal->output, "  %s%s%*s", term, fits ? "" : "\n",
              HELP_INDENT - (fits ? (int)strlen(term) + 2 : 0), "");
    hpa_put_wrapped(terminal, HPA_PLAIN, text, HELP_INDENT);
}

static void put_options(const hpa_terminal *terminal, command_id command, bool shared)
{
    hpa_pool *pool = terminal->output->pool;
    const char *heading = shared ? "\nOptions of most commands:\n" : "\nOptions:\n";
    for (const option_info *option = OPTIONS; option->name; option++) {
        if (is_shared_option(option) != shared
            || (command < COMMAND_COUNT && !(option->commands & HPA_BIT(command))))
            continue;
        const char *choices =
            hpa_same(option->argument, "FORMAT") || hpa_same(option->name, "metric")
                ? option_choices(pool, option, command)
                : NULL;
        hpa_buffer list = {0};
        for (hpa_text rest = hpa_text_of(choices), choice; hpa_take_field(&rest, "|", &choice);)
            hpa_append_item(pool, &list, ", ", hpa_copy(pool, choice));
        hpa_put(terminal->output, heading);
        put_entry(terminal, option_synopsis(pool, option),
                  hpa_format(pool, "%s%s%s", option->help, choices ? ": " : "",
                             hpa_buffer_string(pool, &list)));
        heading = "";
    }
}

static void put_examples(hpa_output *output, const char *examples)
{
    hpa_put(output, "\nExamples:\n");
    for (hpa_text rest = hpa_text_of(examples), line; hpa_take_field(&rest, "\n", &line);)
        hpa_print(output, "  hpanalyze %.*s\n", (int)line.length, line.data);
}

void write_help(hpa_output *output, command_id command)
{
    hpa_terminal terminal = {.output = output, .columns = HELP_COLUMNS};
    if (command < COMMAND_COUNT) {
        const command_info *info = &COMMANDS[command];
        hpa_print(output, "Usage: hpanalyze %s [OPTIONS] %s\n\n%s.\n", info->name, info->operands,
                  info->purpose);
        put_examples(output, info->examples);
        put_options(&terminal, command, false);
        put_options(&terminal, command, true);
        return;
    }
    hpa_put(output, "Usage: hpanalyze [COMMAND] [OPTIONS] FILE...\n\n");
    hpa_put_wrapped(&terminal, HPA_PLAIN, "Shows which code holds a program's heap memory. " INPUTS,
                    0);
    hpa_put(output, "\nCommands (`hpanalyze COMMAND --help` tells more):\n");
    for (command_id id = 0; id < COMMAND_COUNT; id++)
        put_entry(&terminal, COMMANDS[id].name, COMMANDS[id].purpose);
    put_examples(output, "massif.out.123\nreport massif.out.123 -o report.html\ncheck "
                         "massif.out.123 --baseline base.hpz --max-growth peak-bytes=5%");
    put_options(&terminal, command, true);
    hpa_put(output, "\n");
    hpa_put_wrapped(&terminal, HPA_PLAIN, "Exit codes: " EXIT_CODES, 0);
}
