#include "help.h"

#include "render/terminal.h"
#include "shared_options.h"

enum { HELP_COLUMNS = 80, HELP_INDENT = 26 };

const char *option_synopsis(hpa_pool *pool, const hpa_option_info *option)
{
    return hpa_format(pool, "%s--%s%s%s",
                      option->letter ? hpa_format(pool, "-%c, ", option->letter) : "", option->name,
                      option->argument ? " " : "", option->argument ? option->argument : "");
}

static void put_entry(const hpa_terminal *terminal, const char *term, const char *text)
{
    bool fits = strlen(term) + 4 <= HELP_INDENT;
    hpa_print(terminal->output, "  %s%s%*s", term, fits ? "" : "\n",
              HELP_INDENT - (fits ? (int)strlen(term) + 2 : 0), "");
    hpa_put_wrapped(terminal, HPA_PLAIN, text, HELP_INDENT);
}

/* `lists` ends with NULL. */
static void put_options(const hpa_terminal *terminal, const command_info *command,
                        const hpa_option_info *const *lists, const char *heading)
{
    hpa_pool *pool = terminal->output->pool;
    for (; *lists; lists++)
        for (const hpa_option_info *option = *lists; option->name; option++) {
            if (command_option(command, option->name) != option
                || !option_applies(command, option->name))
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

static void write_command_help(const hpa_terminal *terminal, const command_info *command)
{
    hpa_output *output = terminal->output;
    hpa_print(output, "Usage: hpanalyze %s [OPTIONS] %s\n\n%s.\n", command->name, command->operands,
              command->purpose);
    put_examples(output, command->examples);
    put_options(terminal, command, (const hpa_option_info *[]){command->options, NULL},
                "\nOptions:\n");
    put_options(terminal, command, SHARED_OPTIONS,
                "\nOptions that it shares with other commands:\n");
    hpa_put(output, "\n");
    if (!command->takes_program)
        hpa_put_wrapped(terminal, HPA_PLAIN, INPUTS, 0);
    hpa_put_wrapped(terminal, HPA_PLAIN, "Exit codes: " EXIT_CODES, 0);
}

/* In two columns, so that all fit one screen. */
static void put_commands(hpa_output *output, question asked)
{
    enum { NAME_COLUMNS = 9, GLOSS_COLUMNS = 29 };
    static const char *const TEXTS[QUESTIONS] = {[WHO_HOLDS_IT] = "Which code holds the memory?",
                                                 [DOES_IT_GROW] = "Does it grow or leak?",
                                                 [WHAT_IS_ALLOCATED] = "What gets allocated?",
                                                 [WHAT_CHANGED] = "What changed between builds?",
                                                 [HOW_TO_SHARE] =
                                                     "How do I share or store a profile?"};
    hpa_put(output, TEXTS[asked]);
    const char *left = NULL; /* the gloss in the first column, while the second is free */
    EACH_COMMAND (command) {
        if ((*command)->answers != asked)
            continue;
        hpa_print(output, "%s%*s%-*s%s", left ? "" : "\n",
                  left ? GLOSS_COLUMNS + 1 - (int)strlen(left) : 2, "", NAME_COLUMNS,
                  (*command)->name, (*command)->gloss);
        left = left ? NULL : (*command)->gloss;
    }
    hpa_put(output, "\n");
}

void write_help(hpa_output *output, const command_info *command)
{
    if (command) {
        write_command_help(&(hpa_terminal){.output = output, .columns = HELP_COLUMNS}, command);
        return;
    }
    hpa_put(output,
            "Usage: hpanalyze [COMMAND] [OPTIONS] FILE...\n"
            "Records a program's heap memory, or reads a profiler's files, and analyses it.\n\n");
    for (question asked = 0; asked < QUESTIONS; asked++)
        put_commands(output, asked);
    hpa_put(output,
            "\nExamples: hpanalyze run -- ./app    hpanalyze massif.out.123\n"
            "`hpanalyze COMMAND --help` has the options, examples, inputs and exit codes.\n");
}
