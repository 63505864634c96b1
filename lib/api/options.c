#include "api/options.h"

#include "analysis/budget.h"
#include "api/handle.h"
#include "model/units.h"
#include "transform/label_filter.h"
#include "transform/suppressions.h"

static void add_suppressions(hpa_pool *pool, const hpa_option_info *option, void *field,
                             const char *value)
{
    hpa_load_suppressions(pool, hpa_option_string(pool, hpa_given(option, value)), field);
}

static void set_input_metric(hpa_pool *pool, const hpa_option_info *option, void *field,
                             const char *value)
{
    hpa_metric_named(pool, hpa_text_of(value));
    hpa_set_string(pool, option, field, value);
}

static void set_percentage(hpa_pool *pool, const hpa_option_info *option, void *field,
                           const char *value)
{
    hpa_text rest = hpa_text_of(value);
    double percent;
    bool is_number = hpa_take_real(&rest, &percent);
    hpa_take(&rest, "%");
    if (!is_number || rest.length || percent > 100)
        hpa_reject_option(pool, hpa_given(option, value), "a percentage from 0 to 100");
    *(hpa_setting *)field = (hpa_setting){true, percent};
}

static void set_depth(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    *(uint32_t *)field =
        (uint32_t)hpa_option_number(pool, hpa_given(option, value), 0, HPA_LARGEST_COUNT);
}

static void set_jobs(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    *(uint32_t *)field =
        (uint32_t)hpa_option_number(pool, hpa_given(option, value), 0, HPA_MOST_JOBS);
}

static void set_grouping(hpa_pool *pool, const hpa_option_info *option, void *field,
                         const char *value)
{
    hpa_options *self = field;
    hpa_text key = hpa_text_of(value);
    bool has_key = hpa_take_any_case(&key, "label:") && key.length;
    self->selecting.label_key = has_key ? hpa_copy(pool, key) : NULL;
    self->selecting.by =
        has_key ? HPA_BY_LABEL
                : hpa_option_choice(pool, hpa_given(option, value), HPA_GROUPING_NAMES);
}

static void add_label_condition(hpa_pool *pool, const hpa_option_info *option, void *field,
                                const char *value)
{
    hpa_add_string(pool, option, field, value);
    hpa_check_label_condition(pool, value);
}

static void set_sort(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    *(bool *)field = hpa_option_choice(pool, hpa_given(option, value), HPA_SORT_NAMES) == 1;
}

static void set_tree_filter(hpa_pool *pool, const hpa_option_info *option, void *field,
                            const char *value)
{
    *(hpa_tree_filter *)field =
        HPA_ONLY_TINY + hpa_option_choice(pool, hpa_given(option, value), HPA_TREE_FILTER_NAMES);
}

static void set_relation(hpa_pool *pool, const hpa_option_info *option, void *field,
                         const char *value)
{
    *(hpa_input_relation *)field =
        HPA_REPEATS + hpa_option_choice(pool, hpa_given(option, value), HPA_RELATION_NAMES);
}

/* Each budget is a test with a name of its own, so one that is given twice counts once. */
static void add_budget(hpa_pool *pool, const hpa_option_info *option, void *field,
                       const char *value)
{
    hpa_budgets *budgets = field;
    const char *text = hpa_option_string(pool, hpa_given(option, value));
    hpa_budget budget = hpa_same(option->name, "max-step")
                            ? hpa_parse_step_budget(pool, text)
                            : hpa_parse_budget(pool, text, hpa_same(option->name, "max-growth"));
    HPA_EACH (known, *budgets)
        if (hpa_same(known->text, budget.text))
            return;
    HPA_PUSH(pool, *budgets, budget);
}

static void set_limit(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    hpa_limits *limits = field;
    hpa_buffer names = {0};
    for (hpa_limit limit = 0; limit < HPA_LIMIT_KINDS; limit++) {
        const hpa_limit_info *info = &hpa_limit_table[limit];
        hpa_text rest = hpa_text_of(value);
        hpa_append_item(pool, &names, ", ", info->name);
        if (!hpa_take(&rest, info->name) || !hpa_take(&rest, "="))
            continue;
        uint64_t amount;
        if (!hpa_parse_size(rest, &amount) || !amount || amount > info->highest)
            hpa_reject_option(
                pool, hpa_given(option, value),
                hpa_format(pool, "for %s a number from 1 to %" PRIu64, info->name, info->highest));
        limits->values[limit] = amount;
        return;
    }
    hpa_reject_option(
        pool, hpa_given(option, value),
        hpa_format(pool, "NAME=N, where NAME is one of %s", hpa_buffer_string(pool, &names)));
}

static hpa_measure_choice *next_choice(hpa_options *self)
{
    if (self->choice_count == HPA_MOST_CHOICES)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "at most %d of %s and %s can be given",
                 HPA_MOST_CHOICES, hpa_option_name(self->pool, "snapshot"),
                 hpa_option_name(self->pool, "at"));
    return &self->choices[self->choice_count++];
}

static void add_snapshot(hpa_pool *pool, const hpa_option_info *option, void *field,
                         const char *value)
{
    hpa_options *self = field;
    uint64_t number = hpa_option_number(pool, hpa_given(option, value), 0, UINT64_MAX);
    hpa_measure_choice *choice = next_choice(self);
    choice->kind = HPA_AT_SNAPSHOT;
    choice->snapshot = number;
}

static bool parse_moment(hpa_text text, hpa_moment *moment)
{
    static const struct {
        const char *word;
        hpa_moment moment;
    } NAMES[] = {{"start", {0, HPA_PERCENT_OF_RUN, NULL}},
                 {"peak", {0, HPA_THE_PEAK, NULL}},
                 {"end", {100, HPA_PERCENT_OF_RUN, NULL}}},
      UNITS[] = {{"", {1, HPA_OWN_UNITS, NULL}},     {"k", {1e3, HPA_OWN_UNITS, NULL}},
                 {"M", {1e6, HPA_OWN_UNITS, NULL}},  {"G", {1e9, HPA_OWN_UNITS, NULL}},
                 {"T", {1e12, HPA_OWN_UNITS, NULL}}, {"%", {1, HPA_PERCENT_OF_RUN, NULL}}};
    text = hpa_trim(text);
    for (size_t i = 0; i < HPA_COUNT(NAMES); i++) {
        *moment = NAMES[i].moment;
        if (hpa_equals(text, NAMES[i].word))
            return true;
    }
    double amount;
    if (hpa_parse_seconds(text, &amount)) {
        *moment = (hpa_moment){amount, HPA_SECONDS, NULL};
        return true;
    }
    bool has_number = hpa_take_real(&text, &amount);
    for (size_t i = 0; has_number && i < HPA_COUNT(UNITS); i++) {
        *moment = UNITS[i].moment;
        moment->amount *= amount;
        if (hpa_equals(hpa_trim(text), UNITS[i].word))
            return true;
    }
    return false;
}

#define A_TIME                                                                                     \
    "a time in the profile's unit (2500, 40M), in ms, s, min or h, a percentage of the run, "      \
    "start, peak or end"

/* An end that is left out is the run's own. */
static void set_span(hpa_pool *pool, const hpa_option_info *option, void *field, const char *value)
{
    hpa_options *self = field;
    hpa_span *span = &self->span;
    hpa_text to = hpa_text_of(value), from;
    if (!hpa_find(to, "..") || !hpa_take_field(&to, "..", &from)
        || !parse_moment(from.length ? from : hpa_text_of("start"), &span->from)
        || !parse_moment(to.length ? to : hpa_text_of("end"), &span->to))
        hpa_reject_option(pool, hpa_given(option, value), "A..B, where each is " A_TIME);
    span->text = hpa_option_string(pool, hpa_given(option, value));
    span->from.option = span->to.option = "between";
    self->has_span = self->reading.keeps_events = true;
}

/* The reader of an event trace is told too, so that it can take that moment exactly. */
static void add_moment(hpa_pool *pool, const hpa_option_info *option, void *field,
                       const char *value)
{
    hpa_options *self = field;
    hpa_moment moment;
    if (!parse_moment(hpa_text_of(value), &moment)
        || (moment.unit == HPA_PERCENT_OF_RUN && moment.amount > 100))
        hpa_reject_option(pool, hpa_given(option, value), A_TIME);
    self->reading.keeps_events = self->reading.keeps_events || !hpa_is_absolute(moment);
    hpa_measure_choice *choice = next_choice(self);
    choice->kind = HPA_AT_MOMENT;
    choice->moment_index = self->reading.moment_count++;
    choice->moment = self->moments[choice->moment_index] = moment;
    self->reading.moments = self->moments;
}

#define AT(member) offsetof(hpa_options, member)

enum { WHOLE = 0 }; /* in place of a field, for a setter that changes several */

// clang-format off
const hpa_option_info hpa_analysis_options[] = {
    {"from", 0, "FORMAT", HPA_SETS_INPUT_FORMAT, hpa_set_string, AT(reading.format),
     "The input's format, if it is not recognised"},
    {"input-metric", 0, "METRIC", HPA_SETS_INPUT_FORMAT,
     set_input_metric, AT(reading.folded_metric),
     "What the numbers of folded stacks or a V8 profile count (default for folded: total-bytes)"},
    {"symbols", 0, "PATH", HPA_OPTION_IS_PATH | HPA_OPTION_IS_READ,
     hpa_add_string, AT(debuginfo.paths),
     "Get function names from this binary, debug file or directory; repeatable"},
    {"sysroot", 0, "DIR", HPA_OPTION_IS_PATH | HPA_OPTION_IS_READ,
     hpa_set_string, AT(debuginfo.sysroot),
     "Look for the recorded binaries below DIR, such as a container's root"},
    {"debuginfod", 0, NULL, HPA_OPTION_NOT_IN_CONFIG,
     hpa_set_flag, AT(debuginfo.uses_debuginfod),
     "Download missing debug files from the servers in DEBUGINFOD_URLS"},
    /* A profile may have metrics of its own, so the name is checked when one has been read. */
    {"metric", 0, "METRIC", HPA_SETS_METRIC, hpa_set_string, AT(choices[0].metric),
     "What to measure. The usual ones are peak-bytes (in use at the highest point, and the default where it is recorded), end-bytes (never freed, or in use in a heap dump) and total-bytes (allocated in all). A profile may have more of its own, such as the peak-mapped-bytes of `run`. The standard ones"},
    {"snapshot", 0, "N", HPA_OPTION_NOT_IN_CONFIG | HPA_SETS_MOMENT, add_snapshot, WHOLE,
     "Show the memory in use in snapshot N; `timeline` lists the snapshots"},
    {"at", 0, "TIME", HPA_OPTION_NOT_IN_CONFIG | HPA_SETS_MOMENT, add_moment, WHOLE,
     "Show the memory in use at that time (1.5s, 40M, 50%, start, peak, end)"},
    {"between", 0, "A..B", 0, set_span, WHOLE,
     "Look only at this span of the run, as in 2s..5s, 50%..100% or peak..end"},
    {"threshold", 0, "PCT", 0, set_percentage, AT(threshold),
     "Add up the rows under PCT percent of the total into one; 0 shows all"},
    {"top", 0, "N", HPA_SETS_TOP, hpa_set_count, AT(top),
     "Show N rows, and add up the rest into one; 0 shows all"},
    {"depth", 0, "N", 0, set_depth, AT(selecting.depth),
     "Keep only the N calls of each stack that are nearest the allocation; 0 keeps all"},
    {"focus", 0, "RE", HPA_OPTION_IS_SELECTING_LIST, hpa_add_string, AT(selecting.focus),
     "Count only memory allocated under a function or library that matches this regular expression; repeatable"},
    {"ignore", 0, "RE", HPA_OPTION_IS_SELECTING_LIST, hpa_add_string, AT(selecting.ignore),
     "Leave out memory allocated under a matching function or library; repeatable"},
    {"where", 0, "KEY=VALUE", HPA_OPTION_IS_SELECTING_LIST,
     add_label_condition, AT(selecting.where),
     "Count only memory with this label, as in thread=worker*; != leaves it out; repeatable"},
    {"hide", 0, "RE", HPA_OPTION_IS_SELECTING_LIST, hpa_add_string, AT(selecting.hide),
     "Hide matching functions, and count their memory for their callers; repeatable"},
    {"alloc-fn", 0, "NAME", HPA_OPTION_IS_SELECTING_LIST,
     hpa_add_string, AT(selecting.alloc_fns),
     "Treat this function like malloc, and count its memory for its caller; * is a wildcard; repeatable"},
    {"keep-fn", 0, "NAME", HPA_OPTION_IS_SELECTING_LIST,
     hpa_add_string, AT(selecting.keep_fns),
     "Show this function even if it looks like an allocator; * is a wildcard; repeatable"},
    {"keep-allocators", 0, NULL, HPA_SETS_FOLDING,
     hpa_set_flag, AT(selecting.keep_allocators),
     "Also show the functions of allocators, containers and start-up code"},
    {"by", 0, HPA_GROUPING_NAMES, HPA_SETS_GROUPING, set_grouping, WHOLE,
     "What to add up memory by (default: function); label:KEY picks one label"},
    {"full-names", 0, NULL, 0, hpa_set_flag, AT(selecting.full_names),
     "Do not shorten or clip names"},
    {"suppressions", 0, "FILE", HPA_OPTION_IS_PATH | HPA_OPTION_IS_READ | HPA_OPTION_IS_SELECTING_LIST,
     add_suppressions, AT(selecting.suppressions),
     "Leave out the leaks that match this file's leak:PATTERN lines"},
    {"redact", 0, NULL, 0, hpa_set_flag, AT(redacts),
     "Leave out the program's arguments and home directories"},
    {"no-redact", 0, NULL, 0, hpa_set_flag, AT(keeps_private),
     "Keep arguments and home directories in pages, pictures, Markdown, JUnit and what `run` stores"},
    {0},
};

const hpa_option_info hpa_resource_options[] = {
    {"limit", 0, "NAME=N", 0, set_limit, AT(reading.limits),
     "Change a limit on input: line, depth, nesting, count, frames or decompressed"},
    {"jobs", 'j', "N", 0, set_jobs, AT(reading.jobs),
     "Read with at most N threads (default: one for each processor, up to 4)"},
    {0},
};

/* A command that takes one of these describes it in its own help. */
static const hpa_option_info COMMAND_OPTIONS[] = {
    {"survey-pages", .apply = hpa_set_flag, .field = AT(reading.surveys_pages)},
    {"keep-events", .apply = hpa_set_flag, .field = AT(reading.keeps_events)},
    {"sort", .apply = set_sort, .field = AT(sorts_by_name)},
    {"top-down", .apply = hpa_set_flag, .field = AT(top_down)},
    {"only", .apply = set_tree_filter, .field = AT(only)},
    {"max", .apply = add_budget, .field = AT(budgets)},
    {"max-growth", .apply = add_budget, .field = AT(budgets)},
    {"max-step", .apply = add_budget, .field = AT(budgets)},
    {"heap-only", .apply = hpa_set_flag, .field = AT(is_heap_only)},
    {"files-are", .apply = set_relation, .field = AT(files_are)},
    {"to", .apply = hpa_set_string, .field = AT(target_format)},
    {"root-per-input", .apply = hpa_set_flag, .field = AT(root_per_input)},
    {0},
};
// clang-format on

const hpa_option_info *hpa_find_option(const char *name)
{
    static const hpa_option_info *const LISTS[] = {hpa_analysis_options, hpa_resource_options,
                                                   COMMAND_OPTIONS};
    for (size_t i = 0; i < HPA_COUNT(LISTS); i++)
        for (const hpa_option_info *option = LISTS[i]; option->name; option++)
            if (hpa_same(option->name, name))
                return option;
    return NULL;
}

static void *make_options(hpa_pool *pool, const void *arguments)
{
    (void)arguments;
    hpa_options *options = HPA_NEW(pool, hpa_options, 1);
    options->pool = pool;
    return options;
}

hpa_options *hpa_options_new(hpa_error *error)
{
    return hpa_make_handle(make_options, NULL, error);
}

void hpa_options_free(hpa_options *options)
{
    if (options)
        hpa_pool_free(options->pool);
}

typedef struct {
    hpa_options *options;
    hpa_named_option option;
} setting_call;

static void set_option(hpa_pool *pool, void *argument)
{
    const setting_call *call = argument;
    hpa_options *self = call->options;
    const hpa_option_info *option = hpa_find_option(call->option.name);
    if (!option)
        hpa_fail(pool, HPA_UNSUPPORTED, "there is no %s", hpa_option_name(pool, call->option.name));
    option->apply(self->pool, option, (char *)self + option->field, call->option.value);
    const char *value =
        call->option.value ? hpa_copy(self->pool, hpa_text_of(call->option.value)) : NULL;
    HPA_PUSH(self->pool, self->given, hpa_given(option, value));
}

bool hpa_options_set(hpa_options *options, const char *name, const char *value, hpa_error *error)
{
    return hpa_run(set_option, &(setting_call){options, {name, value}}, error);
}

const hpa_options *hpa_options_or_defaults(const hpa_options *options)
{
    static const hpa_options DEFAULTS = {0};
    return options ? options : &DEFAULTS;
}

bool hpa_option_is_given(const hpa_options *options, const char *name)
{
    HPA_EACH (option, options->given)
        if (hpa_same(option->name, name))
            return true;
    return false;
}

hpa_named_options hpa_repeated_options(hpa_pool *pool, const hpa_options *options)
{
    static const char *const NAMES[] = {"from",    "input-metric", "between",    "limit",
                                        "symbols", "sysroot",      "debuginfod", "alloc-fn",
                                        "keep-fn", "hide",         "ignore",     "focus",
                                        "where",   "suppressions", "by",         "keep-allocators"};
    hpa_named_options repeated = {0};
    for (size_t i = 0; i < HPA_COUNT(NAMES); i++)
        HPA_EACH (option, options->given)
            if (hpa_same(option->name, NAMES[i]))
                HPA_PUSH(pool, repeated, *option);
    return repeated;
}

hpa_select_options hpa_copy_select_options(hpa_pool *pool, const hpa_options *options)
{
    hpa_options copy = *options;
    for (const hpa_option_info *option = hpa_analysis_options; option->name; option++) {
        if (!(option->flags & HPA_OPTION_IS_SELECTING_LIST))
            continue;
        hpa_strings *list = (void *)((char *)&copy + option->field), own = {0};
        HPA_EACH (string, *list)
            HPA_PUSH(pool, own, hpa_copy(pool, hpa_text_of(*string)));
        *list = own;
    }
    if (copy.selecting.label_key)
        copy.selecting.label_key = hpa_copy(pool, hpa_text_of(copy.selecting.label_key));
    if (options->wrappers)
        copy.selecting.wrappers = hpa_copy_wrappers(pool, options->wrappers);
    return copy.selecting;
}
