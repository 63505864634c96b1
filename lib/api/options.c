#include "api/options.h"

#include "api/handle.h"
#include "base/option_value.h"
#include "model/units.h"
#include "transform/label_filter.h"
#include "transform/suppressions.h"

/* `field` is the member of `self` that the option's row names. */
typedef void setter(hpa_options *self, void *field, hpa_named_option option);

static void set_flag(hpa_options *self, void *field, hpa_named_option option)
{
    *(bool *)field = hpa_option_flag(self->pool, option);
}

static void set_string(hpa_options *self, void *field, hpa_named_option option)
{
    *(const char **)field = hpa_option_string(self->pool, option);
}

static void add_string(hpa_options *self, void *field, hpa_named_option option)
{
    HPA_PUSH(self->pool, *(hpa_strings *)field, hpa_option_string(self->pool, option));
}

static void add_suppressions(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_load_suppressions(self->pool, hpa_option_string(self->pool, option), field);
}

static void set_input_metric(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_metric_named(self->pool, hpa_text_of(option.value));
    set_string(self, field, option);
}

static void set_count(hpa_options *self, void *field, hpa_named_option option)
{
    *(hpa_setting *)field =
        (hpa_setting){true, (double)hpa_option_number(self->pool, option, 0, HPA_LARGEST_COUNT)};
}

static void set_percentage(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_text rest = hpa_text_of(option.value);
    double percent;
    bool is_number = hpa_take_real(&rest, &percent);
    hpa_take(&rest, "%");
    if (!is_number || rest.length || percent > 100)
        hpa_reject_option(self->pool, option, "a percentage from 0 to 100");
    *(hpa_setting *)field = (hpa_setting){true, percent};
}

static void set_depth(hpa_options *self, void *field, hpa_named_option option)
{
    *(uint32_t *)field = (uint32_t)hpa_option_number(self->pool, option, 0, HPA_LARGEST_COUNT);
}

static void set_jobs(hpa_options *self, void *field, hpa_named_option option)
{
    *(uint32_t *)field = (uint32_t)hpa_option_number(self->pool, option, 0, HPA_MOST_JOBS);
}

static void set_grouping(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_text key = hpa_text_of(option.value);
    bool has_key = hpa_take_any_case(&key, "label:") && key.length;
    self->selecting.label_key = has_key ? hpa_copy(self->pool, key) : NULL;
    *(hpa_grouping *)field =
        has_key ? HPA_BY_LABEL : hpa_option_choice(self->pool, option, HPA_GROUPING_NAMES);
}

static void add_label_condition(hpa_options *self, void *field, hpa_named_option option)
{
    add_string(self, field, option);
    hpa_check_label_condition(self->pool, option.value);
}

static void set_sort(hpa_options *self, void *field, hpa_named_option option)
{
    *(bool *)field = hpa_option_choice(self->pool, option, HPA_SORT_NAMES) == 1;
}

static void set_tree_filter(hpa_options *self, void *field, hpa_named_option option)
{
    *(hpa_tree_filter *)field =
        HPA_ONLY_TINY + hpa_option_choice(self->pool, option, HPA_TREE_FILTER_NAMES);
}

static void set_relation(hpa_options *self, void *field, hpa_named_option option)
{
    *(hpa_input_relation *)field =
        HPA_REPEATS + hpa_option_choice(self->pool, option, HPA_RELATION_NAMES);
}

/* Each budget is a test with a name of its own, so one that is given twice counts once. */
static void add_budget(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_budgets *budgets = field;
    hpa_budget budget = hpa_parse_budget(self->pool, hpa_option_string(self->pool, option),
                                         hpa_same(option.name, "max-growth"));
    HPA_EACH (known, *budgets)
        if (hpa_same(known->text, budget.text))
            return;
    HPA_PUSH(self->pool, *budgets, budget);
}

static void set_limit(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_limits *limits = field;
    hpa_buffer names = {0};
    for (hpa_limit limit = 0; limit < HPA_LIMIT_KINDS; limit++) {
        const hpa_limit_info *info = &hpa_limit_table[limit];
        hpa_text rest = hpa_text_of(option.value);
        hpa_append_item(self->pool, &names, ", ", info->name);
        if (!hpa_take(&rest, info->name) || !hpa_take(&rest, "="))
            continue;
        uint64_t amount;
        if (!hpa_parse_size(rest, &amount) || !amount || amount > info->highest)
            hpa_reject_option(self->pool, option,
                              hpa_format(self->pool, "for %s a number from 1 to %" PRIu64,
                                         info->name, info->highest));
        limits->values[limit] = amount;
        return;
    }
    hpa_reject_option(self->pool, option,
                      hpa_format(self->pool, "NAME=N, where NAME is one of %s",
                                 hpa_buffer_string(self->pool, &names)));
}

static hpa_measure_choice *next_choice(hpa_options *self, hpa_measure_choice *choices)
{
    if (self->choice_count == HPA_MOST_CHOICES)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "at most %d of %s and %s can be given",
                 HPA_MOST_CHOICES, hpa_option_name(self->pool, "snapshot"),
                 hpa_option_name(self->pool, "at"));
    return &choices[self->choice_count++];
}

static void add_snapshot(hpa_options *self, void *field, hpa_named_option option)
{
    uint64_t number = hpa_option_number(self->pool, option, 0, UINT64_MAX);
    hpa_measure_choice *choice = next_choice(self, field);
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
                 {"T", {1e12, HPA_OWN_UNITS, NULL}}, {"ms", {1e-3, HPA_SECONDS, NULL}},
                 {"s", {1, HPA_SECONDS, NULL}},      {"min", {60, HPA_SECONDS, NULL}},
                 {"h", {3600, HPA_SECONDS, NULL}},   {"%", {1, HPA_PERCENT_OF_RUN, NULL}}};
    text = hpa_trim(text);
    for (size_t i = 0; i < HPA_COUNT(NAMES); i++) {
        *moment = NAMES[i].moment;
        if (hpa_equals(text, NAMES[i].word))
            return true;
    }
    double amount;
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
static void set_span(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_span *span = field;
    hpa_text to = hpa_text_of(option.value), from;
    if (!hpa_find(to, "..") || !hpa_take_field(&to, "..", &from)
        || !parse_moment(from.length ? from : hpa_text_of("start"), &span->from)
        || !parse_moment(to.length ? to : hpa_text_of("end"), &span->to))
        hpa_reject_option(self->pool, option, "A..B, where each is " A_TIME);
    span->text = hpa_option_string(self->pool, option);
    span->from.option = span->to.option = "between";
    self->has_span = self->reading.keeps_events = true;
}

/* The reader of an event trace is told too, so that it can take that moment exactly. */
static void add_moment(hpa_options *self, void *field, hpa_named_option option)
{
    hpa_moment moment;
    if (!parse_moment(hpa_text_of(option.value), &moment)
        || (moment.unit == HPA_PERCENT_OF_RUN && moment.amount > 100))
        hpa_reject_option(self->pool, option, A_TIME);
    self->reading.keeps_events = self->reading.keeps_events || !hpa_is_absolute(moment);
    hpa_measure_choice *choice = next_choice(self, field);
    choice->kind = HPA_AT_MOMENT;
    choice->moment_index = self->reading.moment_count++;
    choice->moment = self->moments[choice->moment_index] = moment;
    self->reading.moments = self->moments;
}

enum {
    IS_REPEATED = 1,      /* a suggested command carries it on */
    IS_SELECTING_LIST = 2 /* a list of strings in `selecting` */
};

#define AT(member) offsetof(hpa_options, member)

static const struct {
    const char *name;
    setter *set;
    size_t field;
    unsigned flags;
} OPTIONS[] = {
    {"from", set_string, AT(reading.format), IS_REPEATED},
    {"input-metric", set_input_metric, AT(reading.folded_metric), IS_REPEATED},
    {"between", set_span, AT(span), IS_REPEATED},
    {"limit", set_limit, AT(reading.limits), IS_REPEATED},
    {"keep-events", set_flag, AT(reading.keeps_events), 0},
    {"jobs", set_jobs, AT(reading.jobs), 0},
    {"symbols", add_string, AT(debuginfo.paths), IS_REPEATED},
    {"sysroot", set_string, AT(debuginfo.sysroot), IS_REPEATED},
    {"debuginfod", set_flag, AT(debuginfo.uses_debuginfod), IS_REPEATED},
    {"redact", set_flag, AT(redacts), 0},
    {"no-redact", set_flag, AT(keeps_private), 0},

    {"alloc-fn", add_string, AT(selecting.alloc_fns), IS_REPEATED | IS_SELECTING_LIST},
    {"keep-fn", add_string, AT(selecting.keep_fns), IS_REPEATED | IS_SELECTING_LIST},
    {"hide", add_string, AT(selecting.hide), IS_REPEATED | IS_SELECTING_LIST},
    {"ignore", add_string, AT(selecting.ignore), IS_REPEATED | IS_SELECTING_LIST},
    {"focus", add_string, AT(selecting.focus), IS_REPEATED | IS_SELECTING_LIST},
    {"where", add_label_condition, AT(selecting.where), IS_REPEATED | IS_SELECTING_LIST},
    {"suppressions", add_suppressions, AT(selecting.suppressions), IS_REPEATED | IS_SELECTING_LIST},
    {"keep-allocators", set_flag, AT(selecting.keep_allocators), 0},
    {"full-names", set_flag, AT(selecting.full_names), 0},
    {"by", set_grouping, AT(selecting.by), 0},
    {"depth", set_depth, AT(selecting.depth), 0},

    /* A profile may have metrics of its own, so the name is checked when one has been read. */
    {"metric", set_string, AT(choices[0].metric), 0},
    {"snapshot", add_snapshot, AT(choices), 0},
    {"at", add_moment, AT(choices), 0},
    {"threshold", set_percentage, AT(threshold), 0},
    {"top", set_count, AT(top), 0},
    {"sort", set_sort, AT(sorts_by_name), 0},
    {"top-down", set_flag, AT(top_down), 0},
    {"only", set_tree_filter, AT(only), 0},

    {"max", add_budget, AT(budgets), 0},
    {"max-growth", add_budget, AT(budgets), 0},
    {"heap-only", set_flag, AT(is_heap_only), 0},
    {"files-are", set_relation, AT(files_are), 0},

    {"to", set_string, AT(target_format), 0},
    {"root-per-input", set_flag, AT(root_per_input), 0},
};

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
    size_t row = 0;
    while (row < HPA_COUNT(OPTIONS) && !hpa_same(OPTIONS[row].name, call->option.name))
        row++;
    if (row == HPA_COUNT(OPTIONS))
        hpa_fail(pool, HPA_UNSUPPORTED, "there is no %s", hpa_option_name(pool, call->option.name));
    OPTIONS[row].set(self, (char *)self + OPTIONS[row].field, call->option);
    const char *value =
        call->option.value ? hpa_copy(self->pool, hpa_text_of(call->option.value)) : NULL;
    HPA_PUSH(self->pool, self->given, (hpa_named_option){OPTIONS[row].name, value});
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
    hpa_named_options repeated = {0};
    for (size_t row = 0; row < HPA_COUNT(OPTIONS); row++)
        HPA_EACH (option, options->given)
            if ((OPTIONS[row].flags & IS_REPEATED) && option->name == OPTIONS[row].name)
                HPA_PUSH(pool, repeated, *option);
    return repeated;
}

hpa_select_options hpa_copy_select_options(hpa_pool *pool, const hpa_options *options)
{
    hpa_options copy = *options;
    for (size_t row = 0; row < HPA_COUNT(OPTIONS); row++) {
        if (!(OPTIONS[row].flags & IS_SELECTING_LIST))
            continue;
        hpa_strings *list = (void *)((char *)&copy + OPTIONS[row].field), own = {0};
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
