/* Run at build time: writes the man page and the shell completions from the program's tables. */
#include "base/output_file.h"
#include "base/shell.h"
#include "help.h"

#include <stdio.h>

static const char *replaced(hpa_pool *pool, const char *text, const char *characters,
                            const char *const *replacements)
{
    hpa_buffer result = {0};
    for (const char *at = text; *at; at++) {
        const char *found = strchr(characters, *at);
        hpa_append(pool, &result,
                   found ? hpa_text_of(replacements[found - characters]) : (hpa_text){at, 1});
    }
    return hpa_buffer_string(pool, &result);
}

/* The names of the commands that accept `option`, or of all commands if it is NULL. */
static const char *command_names(hpa_pool *pool, const hpa_option_info *option,
                                 const char *separator)
{
    hpa_buffer names = {0};
    EACH_COMMAND (command)
        if (!option || option_applies(*command, option->name))
            hpa_append_item(pool, &names, separator, (*command)->name);
    return hpa_buffer_string(pool, &names);
}

static const char *spaced_choices(hpa_pool *pool, const hpa_option_info *option)
{
    const char *choices = option_choices(pool, option, NULL);
    return choices ? replaced(pool, choices, "|", (const char *[]){" "}) : NULL;
}

static bool takes_file(const hpa_option_info *option)
{
    return hpa_matches_any("FILE|DIR", option->argument);
}

static const char *roff(hpa_pool *pool, const char *text)
{
    return replaced(pool, text, "-'\n", (const char *[]){"\\-", "\\(aq", "\nhpanalyze "});
}

static void write_man_page(hpa_output *output)
{
    hpa_pool *pool = output->pool;
    option_list options = all_options(pool);
    hpa_print(output,
              ".TH HPANALYZE 1 \"\" \"hpanalyze %s\"\n.ad l\n.SH NAME\nhpanalyze \\- show which "
              "code holds a program's heap memory\n"
              ".SH SYNOPSIS\n.B hpanalyze\n[COMMAND] [OPTIONS] FILE...\n.SH DESCRIPTION\n%s\n.SH "
              "COMMANDS\n",
              hpa_version(), roff(pool, INPUTS));
    EACH_COMMAND (command)
        hpa_print(output, ".TP\n\\fB%s\\fR %s\n%s.\n.IP\n.nf\nhpanalyze %s\n.fi\n",
                  (*command)->name, (*command)->operands, roff(pool, (*command)->purpose),
                  roff(pool, (*command)->examples));
    hpa_put(output,
            ".SH OPTIONS\nOptions may stand before or after files, and are never abbreviated.\n");
    HPA_EACH (option, options) {
        const char *choices = option_choices(pool, *option, NULL);
        hpa_print(output, ".TP\n\\fB%s\\fR\n%s.\n", roff(pool, option_synopsis(pool, *option)),
                  roff(pool, (*option)->help));
        if (choices && choices != (*option)->argument)
            hpa_print(output, "One of %s.\n",
                      roff(pool, replaced(pool, choices, "|", (const char *[]){", "})));
        if (!is_shared_option(*option))
            hpa_print(output, "For %s.\n", command_names(pool, *option, ", "));
    }
    hpa_put(output, ".SH EXIT STATUS\n" EXIT_CODES
                    "\n.SH ENVIRONMENT\n.TP\n.B COLUMNS\nThe width that text is fitted "
                    "to.\n.TP\n.B NO_COLOR\nTurns colour off.\n"
                    ".SH SEE ALSO\n.BR valgrind (1),\n.BR ms_print (1),\n.BR heaptrack (1)\n");
}

static void write_bash_completion(hpa_output *output)
{
    hpa_pool *pool = output->pool;
    option_list options = all_options(pool);
    hpa_put(output, "# shellcheck shell=bash\n_hpanalyze() {\n    local "
                    "current=${COMP_WORDS[COMP_CWORD]} words='' command='' word\n"
                    "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n");
    hpa_print(output,
              "        case $word in %s) command=${command:-$word} ;; esac\n    done\n    case "
              "${COMP_WORDS[COMP_CWORD-1]} in\n",
              command_names(pool, NULL, "|"));
    HPA_EACH (option, options)
        if (spaced_choices(pool, *option))
            hpa_print(output, "    --%s) words='%s' ;;\n", (*option)->name,
                      spaced_choices(pool, *option));
    hpa_put(output, "    *)\n        case $current,${command:-summary} in\n");
    EACH_COMMAND (command) {
        hpa_print(output, "        -*,%s) words='", (*command)->name);
        HPA_EACH (option, options)
            if (option_applies(*command, (*option)->name))
                hpa_print(output, "--%s ", (*option)->name);
        hpa_put(output, "' ;;\n");
    }
    hpa_print(output,
              "        *) [[ $COMP_CWORD == 1 ]] && words='%s' ;;\n        esac ;;\n    esac\n"
              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
              "    [[ $COMP_CWORD == 1 ]] && mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < "
              "<(compgen -f -- \"$current\")\n    return 0\n}\n"
              "complete -o default -o filenames -F _hpanalyze hpanalyze\n",
              command_names(pool, NULL, " "));
}

static void write_zsh_completion(hpa_output *output)
{
    hpa_pool *pool = output->pool;
    option_list options = all_options(pool);
    hpa_put(output, "#compdef hpanalyze\n_arguments \\\n");
    HPA_EACH (option, options) {
        const char *choices = spaced_choices(pool, *option),
                   *help = replaced(pool, (*option)->help,
                                    "[]:", (const char *[]){"\\[", "\\]", "\\:"});
        const char *value = !(*option)->argument  ? ""
                            : choices             ? hpa_format(pool, ":value:(%s)", choices)
                            : takes_file(*option) ? ":file:_files"
                                                  : ":value: ";
        hpa_print(
            output, "    %s \\\n",
            hpa_shell_word(pool, hpa_format(pool, "*--%s[%s]%s", (*option)->name, help, value)));
    }
    hpa_print(output,
              "    '1: :_alternative \"commands:command:(%s)\" files:file:_files' \\\n    "
              "'*:file:_files'\n",
              command_names(pool, NULL, " "));
}

static void write_fish_completion(hpa_output *output)
{
    hpa_pool *pool = output->pool;
    option_list options = all_options(pool);
    EACH_COMMAND (command)
        hpa_print(output, "complete -c hpanalyze -n __fish_use_subcommand -a %s -d %s\n",
                  (*command)->name, hpa_shell_word(pool, (*command)->purpose));
    HPA_EACH (option, options) {
        const char *choices = spaced_choices(pool, *option);
        hpa_print(output, "complete -c hpanalyze -l %s -d %s", (*option)->name,
                  hpa_shell_word(pool, (*option)->help));
        if (!option_applies(COMMANDS[0], (*option)->name))
            hpa_print(output, " -n '__fish_seen_subcommand_from %s'",
                      command_names(pool, *option, " "));
        if (choices)
            hpa_print(output, " -a '%s'", choices);
        hpa_put(output, takes_file(*option) ? " -r\n" : (*option)->argument ? " -x\n" : "\n");
    }
}

static void write_files(hpa_pool *pool, void *directory)
{
    static const struct {
        const char *name;
        void (*write)(hpa_output *);
    } FILES[] = {{"hpanalyze.1", write_man_page},
                 {"hpanalyze.bash", write_bash_completion},
                 {"_hpanalyze", write_zsh_completion},
                 {"hpanalyze.fish", write_fish_completion}};
    for (size_t i = 0; i < HPA_COUNT(FILES); i++) {
        hpa_output *output = hpa_output_to_file(
            pool, hpa_format(pool, "%s/%s", (const char *)directory, FILES[i].name));
        FILES[i].write(output);
        hpa_output_finish(output);
    }
}

int main(int argc, char **argv)
{
    hpa_error error = {.message = "usage: write_manual DIRECTORY"};
    if (argc == 2 && hpa_run(write_files, argv[1], &error))
        return 0;
    (void)fprintf(stderr, "%s\n", error.message);
    return 1;
}
