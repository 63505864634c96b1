#include "shared_options.h"

static void set_format(job *self, const option_info *option, void *field, const char *value)
{
    hpa_named_option given = {option->name, hpa_same(value, "md") ? "markdown" : value};
    *(output_format *)field =
        AS_TEXT + hpa_option_choice(self->pool, given, format_choices(self->pool, ~0U));
}

static void set_colour(job *self, const option_info *option, void *field, const char *value)
{
    ((console *)field)->colour =
        hpa_option_choice(self->pool, (hpa_named_option){option->name, value}, option->argument);
}

static void set_width(job *self, const option_info *option, void *field, const char *value)
{
    *(size_t *)field = (size_t)hpa_option_number(
        self->pool, (hpa_named_option){option->name, value}, NARROWEST_TERMINAL, WIDEST_TERMINAL);
}

/* mprof's --addresses and --stack-depth. */
static void set_mprof_option(job *self, const option_info *option, void *field, const char *value)
{
    (void)field;
    set_library_option(self, option->argument ? "depth" : "by",
                       option->argument ? value : "address");
}

#define AT(member) offsetof(job, member)

// clang-format off
const option_info SHARED_OPTIONS[] = {
    {"output", 'o', "FILE", OPTION_NOT_IN_CONFIG, set_string, AT(output_path),
     "Write there, whole or not at all; the extension picks the format"},
    {"format", 0, "FORMAT", OPTION_NOT_IN_CONFIG, set_format, AT(format),
     "The form of the output"},
    {"from", 0, "FORMAT", 0, set_in_library, 0,
     "The input's format, where its content does not tell"},
    {"input-metric", 0, "METRIC", 0, set_in_library, 0,
     "What folded stacks measure (default: total-bytes)"},
    {"symbols", 0, "PATH", OPTION_IS_PATH | OPTION_IS_READ, set_in_library, 0,
     "Name addresses from this binary, debug file or directory; repeatable"},
    {"sysroot", 0, "DIR", OPTION_IS_PATH | OPTION_IS_READ, set_in_library, 0,
     "Look for the recorded binaries below DIR, such as a container's root"},
    {"debuginfod", 0, NULL, OPTION_NOT_IN_CONFIG, set_in_library, 0,
     "Download missing debug files from the servers in DEBUGINFOD_URLS"},
    {"metric", 0, "METRIC", 0, set_in_library, 0,
     "What to measure (default: end-bytes of a dump; else peak-bytes, total-bytes or end-bytes)"},
    {"snapshot", 0, "N", OPTION_NOT_IN_CONFIG, set_in_library, 0,
     "Measure the live bytes of detailed snapshot N"},
    {"at", 0, "TIME", OPTION_NOT_IN_CONFIG, set_in_library, 0,
     "Measure the live bytes at that time (1.5s, 40M, 50%, start, peak, end)"},
    {"between", 0, "A..B", 0, set_in_library, 0,
     "Look only at this span of the run, as in 2s..5s, 50%..100% or peak..end"},
    {"threshold", 0, "PCT", 0, set_in_library, 0,
     "Fold what is below this share into one remainder; 0 shows all"},
    {"top", 0, "N", 0, set_in_library, 0,
     "Show N rows and fold the rest; 0 shows all"},
    {"depth", 0, "N", 0, set_in_library, 0,
     "Keep N frames from the allocation site outward; 0 keeps all"},
    {"focus", 0, "RE", 0, set_in_library, 0,
     "Keep only stacks with a matching frame; repeatable"},
    {"ignore", 0, "RE", 0, set_in_library, 0,
     "Drop stacks with a matching frame; repeatable"},
    {"where", 0, "KEY=VALUE", 0, set_in_library, 0,
     "Keep only stacks with this label, as in thread=worker*; != drops them; repeatable"},
    {"hide", 0, "RE", 0, set_in_library, 0,
     "Drop matching frames and keep their bytes; repeatable"},
    {"alloc-fn", 0, "NAME", 0, set_in_library, 0,
     "Treat this function as an allocator and blame its caller; * is a wildcard; repeatable"},
    {"keep-fn", 0, "NAME", 0, set_in_library, 0,
     "Never fold this function into its caller; * is a wildcard; repeatable"},
    {"keep-allocators", 0, NULL, 0, set_in_library, 0,
     "Keep the frames of allocators, containers and start-up code"},
    {"by", 0, HPA_GROUPING_NAMES, 0, set_in_library, 0,
     "What counts as one frame (default: function); label:KEY is by one label"},
    {"full-names", 0, NULL, 0, set_in_library, 0,
     "Do not shorten or clip names"},
    {"suppressions", 0, "FILE", OPTION_IS_PATH | OPTION_IS_READ, set_in_library, 0,
     "Set aside the leaks that this file's leak:PATTERN lines name"},
    {"redact", 0, NULL, 0, set_in_library, 0,
     "Leave out the program's arguments and home directories"},
    {"no-redact", 0, NULL, 0, set_in_library, 0,
     "Keep them in pages, pictures, Markdown, JUnit and what `run` stores"},
    {"config", 0, "FILE", OPTION_NOT_IN_CONFIG | OPTION_IS_READ, NULL, 0,
     "Read options and budgets from a file of NAME = VALUE lines"},
    {"no-config", 0, NULL, OPTION_NOT_IN_CONFIG, NULL, 0,
     "Do not look for .hpanalyze.conf"},
    {"strict", 0, NULL, 0, set_flag, AT(is_strict),
     "Make any warning, such as a cut-off file, an error"},
    {"limit", 0, "NAME=N", 0, set_in_library, 0,
     "Change a limit on input: line, depth, nesting, count, frames or decompressed"},
    {"jobs", 'j', "N", 0, set_in_library, 0,
     "Read with at most N threads (default: one for each processor, up to 4)"},
    {"width", 0, "N", 0, set_width, AT(console.columns),
     "Fit text to N columns (default: the terminal's)"},
    {"color", 0, "auto|always|never", 0, set_colour, AT(console),
     "When to colour text; auto honours NO_COLOR"},
    {"quiet", 'q', NULL, 0, set_flag, AT(console.is_quiet),
     "Print no warnings, notes or progress"},
    {"help", 'h', NULL, OPTION_NOT_IN_CONFIG, NULL, 0,
     "Show help, with examples"},
    {"version", 'V', NULL, OPTION_NOT_IN_CONFIG, NULL, 0,
     "Show the version"},
    {"addresses", 'a', NULL, OPTION_IS_OLD_HABIT, set_mprof_option, 0,
     "mprof's name for --by address"},
    {"stack-depth", 'n', "N", OPTION_IS_OLD_HABIT, set_mprof_option, 0,
     "mprof's name for --depth"},
    {0},
};
// clang-format on
