#include "shared_options.h"

static void set_format(hpa_pool *pool, const hpa_option_info *option, void *field,
                       const char *value)
{
    hpa_named_option given = {option->name, hpa_same(value, "md") ? "markdown" : value};
    *(output_format *)field = AS_TEXT + hpa_option_choice(pool, given, format_choices(pool, ~0U));
}

static void set_colour(hpa_pool *pool, const hpa_option_info *option, void *field,
                       const char *value)
{
    ((console *)field)->colour =
        hpa_option_choice(pool, hpa_given(option, value), option->argument);
}

static void set_width(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    *(size_t *)field = (size_t)hpa_option_number(pool, hpa_given(option, value), NARROWEST_TERMINAL,
                                                 WIDEST_TERMINAL);
}

/* mprof's --addresses and --stack-depth. `field` is the job's pointer to the library's options. */
static void set_mprof_option(hpa_pool *pool, const hpa_option_info *option, void *field,
                             const char *value)
{
    hpa_error error;
    require_success(pool,
                    hpa_options_set(*(hpa_options **)field, option->argument ? "depth" : "by",
                                    option->argument ? value : "address", &error),
                    &error);
}

#define AT(member) offsetof(job, member)

// clang-format off
static const hpa_option_info OUTPUT_OPTIONS[] = {
    {"output", 'o', "FILE", HPA_OPTION_NOT_IN_CONFIG, hpa_set_string, AT(output_path),
     "Write the result to FILE; its extension picks the format"},
    {"format", 0, "FORMAT", HPA_OPTION_NOT_IN_CONFIG | HPA_SETS_FORMAT,
     set_format, AT(format),
     "The output format"},
    {0},
};

static const hpa_option_info CONFIG_OPTIONS[] = {
    {"config", 0, "FILE", HPA_OPTION_NOT_IN_CONFIG | HPA_OPTION_IS_READ, NULL, 0,
     "Read options and budgets from a file of NAME = VALUE lines"},
    {"no-config", 0, NULL, HPA_OPTION_NOT_IN_CONFIG, NULL, 0,
     "Do not look for .hpanalyze.conf"},
    {"strict", 0, NULL, 0, hpa_set_flag, AT(is_strict),
     "Fail on any warning, such as one about an incomplete file"},
    {0},
};

static const hpa_option_info CONSOLE_OPTIONS[] = {
    {"width", 0, "N", HPA_SETS_WIDTH, set_width, AT(console.columns),
     "Fit text to N columns (default: the terminal's)"},
    {"color", 0, "auto|always|never", HPA_SETS_COLOR, set_colour, AT(console),
     "When to colour text; auto honours NO_COLOR"},
    {"quiet", 'q', NULL, 0, hpa_set_flag, AT(console.is_quiet),
     "Print no warnings, notes or progress"},
    {"help", 'h', NULL, HPA_OPTION_NOT_IN_CONFIG, NULL, 0,
     "Show help, with examples"},
    {"version", 'V', NULL, HPA_OPTION_NOT_IN_CONFIG, NULL, 0,
     "Show the version"},
    {"addresses", 'a', NULL, 0, set_mprof_option, AT(options),
     "The same as --by address, for users of mprof"},
    {"stack-depth", 'n', "N", 0, set_mprof_option, AT(options),
     "The same as --depth, for users of mprof"},
    {0},
};
// clang-format on

const hpa_option_info *const SHARED_OPTIONS[] = {OUTPUT_OPTIONS,  hpa_analysis_options,
                                                 CONFIG_OPTIONS,  hpa_resource_options,
                                                 CONSOLE_OPTIONS, NULL};
