#include "options.h"

#include "base/option_name.h"
#include "model/units.h"
#include "readers/formats.h"
#include "readers/read.h"
#include "transform/suppressions.h"
#include "writers/formats.h"

#include <stddef.h>

enum {
    LARGEST_COUNT = 1000000000,
    SMALLEST_CHART = 4,
    LARGEST_CHART = 1000,
    SMALLEST_IMAGE = 200,
    LARGEST_IMAGE = 10000
};

#define FIELD_OF(type) ((type *)((char *)self + option->field))

static noreturn void reject(const settings *self, const option_info *option, const char *value,
                            const char *wanted)
{
    hpa_fail(self->pool, HPA_UNSUPPORTED, "--%s takes %s, not '%s'", option->name, wanted, value);
}

static uint64_t whole_number(const settings *self, const option_info *option, const char *value,
                             uint64_t least, uint64_t most)
{
    hpa_text rest = hpa_text_of(value);
    uint64_t number;
    if (!hpa_take_decimal(&rest, &number) || rest.length || number < least || number > most)
        reject(self, option, value,
               hpa_format(self->pool, "a whole number from %" PRIu64 " to %" PRIu64, least, most));
    return number;
}

/* The value's place among the option's choices. */
static unsigned choice_of(const settings *self, const option_info *option, const char *value)
{
    const char *choices = option_choices(self->pool, option, COMMAND_COUNT);
    hpa_text rest = hpa_text_of(choices), choice;
    for (unsigned index = 0; hpa_take_field(&rest, "|", &choice); index++)
        if (hpa_take_any_case(&choice, value) && !choice.length)
            return index;
    reject(self, option, value, option_choices(self->pool, option, self->command));
}

/* ---- Plain values ---- */

static void set_flag(settings *self, const option_info *option, const char *value)
{
    (void)value;
    *FIELD_OF(bool) = true;
}

static void set_string(settings *self, const option_info *option, const char *value)
{
    if (!*value)
        reject(self, option, value, option->argument);
    *FIELD_OF(const char *) = value;
}

static void add_string(settings *self, const option_info *option, const char *value)
{
    if (!*value)
        reject(self, option, value, option->argument);
    HPA_PUSH(self->pool, *FIELD_OF(hpa_strings), value);
}

static void set_count(settings *self, const option_info *option, const char *value)
{
    *FIELD_OF(hpa_setting) =
        (hpa_setting){true, (double)whole_number(self, option, value, 0, LARGEST_COUNT)};
}

static void set_chart_side(settings *self, const option_info *option, const char *value)
{
    *FIELD_OF(hpa_setting) = (hpa_setting){
        true, (double)whole_number(self, option, value, SMALLEST_CHART, LARGEST_CHART)};
}

/* ---- Values of their own kind ---- */

static void set_format(settings *self, const option_info *option, const char *value)
{
    self->request.format =
        HPA_AS_TEXT + choice_of(self, option, hpa_same(value, "md") ? "markdown" : value);
}

static void set_metric(settings *self, const option_info *option, const char *value)
{
    hpa_metric_named(self->pool, hpa_text_of(value));
    set_string(self, option, value);
}

static void set_threshold(settings *self, const option_info *option, const char *value)
{
    hpa_text rest = hpa_text_of(value);
    hpa_setting *threshold = &self->request.threshold;
    threshold->is_given = hpa_take_real(&rest, &threshold->value);
    hpa_take(&rest, "%");
    if (!threshold->is_given || rest.length || threshold->value > 100)
        reject(self, option, value, "a percentage from 0 to 100");
}

static void set_depth(settings *self, const option_info *option, const char *value)
{
    self->request.selecting.depth = (uint32_t)whole_number(self, option, value, 0, LARGEST_COUNT);
    self->request.depth_is_given = true;
}

static hpa_measure_choice *next_choice(settings *self)
{
    size_t most = self->command == COMMAND_DIFF ? HPA_MOST_CHOICES : 1;
    if (self->choice_count == most)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "`%s` takes at most %zu of --snapshot and --at",
                 COMMANDS[self->command].name, most);
    return &self->request.choices[self->choice_count++];
}

static void add_snapshot(settings *self, const option_info *option, const char *value)
{
    hpa_measure_choice *choice = next_choice(self);
    choice->kind = HPA_AT_SNAPSHOT;
    choice->snapshot = whole_number(self, option, value, 0, UINT64_MAX);
}

static void add_moment(settings *self, const option_info *option, const char *value)
{
    static const struct {
        const char *suffix;
        double factor;
        bool in_seconds;
    } UNITS[] = {{"", 1, false},    {"k", 1e3, false},  {"M", 1e6, false},
                 {"G", 1e9, false}, {"T", 1e12, false}, {"ms", 1e-3, true},
                 {"s", 1, true},    {"min", 60, true},  {"h", 3600, true}};
    hpa_text rest = hpa_text_of(value);
    double amount;
    bool has_number = hpa_take_real(&rest, &amount);
    for (size_t i = 0; has_number && i < HPA_COUNT(UNITS); i++) {
        if (!hpa_equals(hpa_trim(rest), UNITS[i].suffix))
            continue;
        hpa_read_options *reading = &self->request.reading;
        hpa_measure_choice *choice = next_choice(self);
        choice->kind = HPA_AT_MOMENT;
        choice->moment_index = reading->moment_count++;
        choice->moment = self->moments[choice->moment_index] =
            (hpa_moment){amount * UNITS[i].factor, UNITS[i].in_seconds};
        reading->moments = self->moments;
        return;
    }
    reject(self, option, value, "a time in the profile's unit (2500, 40M), or in ms, s, min or h");
}

static void set_grouping(settings *self, const option_info *option, const char *value)
{
    self->request.selecting.by = value ? choice_of(self, option, value) : HPA_BY_ADDRESS;
}

static void set_colour(settings *self, const option_info *option, const char *value)
{
    self->colour = choice_of(self, option, value);
}

static void set_sort(settings *self, const option_info *option, const char *value)
{
    self->request.sort_by_name = choice_of(self, option, value);
}

static void set_only(settings *self, const option_info *option, const char *value)
{
    self->request.only = HPA_ONLY_TINY + choice_of(self, option, value);
}

static void set_binning(settings *self, const option_info *option, const char *value)
{
    self->request.binning = HPA_BINS_EXACT + choice_of(self, option, value);
}

static void set_open_bin(settings *self, const option_info *option, const char *value)
{
    uint64_t size;
    if (!hpa_parse_size(hpa_text_of(value), &size) || !size || size >> 53)
        reject(self, option, value, "a size such as 4KiB");
    self->request.open_bin = (hpa_setting){true, (double)size};
}

static void set_width(settings *self, const option_info *option, const char *value)
{
    enum { NARROWEST = 40, WIDEST = 10000 };
    self->request.columns = (size_t)whole_number(self, option, value, NARROWEST, WIDEST);
}

static void set_image_size(settings *self, const option_info *option, const char *value)
{
    hpa_text rest = hpa_text_of(value);
    uint64_t width, height;
    if (!hpa_take_decimal(&rest, &width) || !hpa_take_any_case(&rest, "x")
        || !hpa_take_decimal(&rest, &height) || rest.length
        || HPA_MIN(width, height) < SMALLEST_IMAGE || HPA_MAX(width, height) > LARGEST_IMAGE)
        reject(self, option, value,
               hpa_format(self->pool, "WIDTHxHEIGHT, each from %d to %d pixels", SMALLEST_IMAGE,
                          LARGEST_IMAGE));
    self->request.image_width = (hpa_setting){true, (double)width};
    self->request.image_height = (hpa_setting){true, (double)height};
}

static void add_suppressions(settings *self, const option_info *option, const char *value)
{
    add_string(self, option, value);
    hpa_load_suppressions(self->pool, value, &self->request.selecting.suppressions);
}

static void set_limit(settings *self, const option_info *option, const char *value)
{
    hpa_buffer names = {0};
    for (hpa_limit limit = 0; limit < HPA_LIMIT_KINDS; limit++) {
        const hpa_limit_info *info = &hpa_limit_table[limit];
        hpa_text rest = hpa_text_of(value);
        hpa_append_item(self->pool, &names, ", ", info->name);
        if (!hpa_take(&rest, info->name) || !hpa_take(&rest, "="))
            continue;
        uint64_t *amount = &self->request.reading.limits.values[limit];
        if (!hpa_parse_size(rest, amount) || !*amount || *amount > info->highest)
            reject(self, option, value,
                   hpa_format(self->pool, "for %s a number from 1 to %" PRIu64, info->name,
                              info->highest));
        return;
    }
    reject(self, option, value,
           hpa_format(self->pool, "NAME=N, where NAME is one of %s",
                      hpa_buffer_string(self->pool, &names)));
}

/* ---- The table ---- */

#define IN(command) HPA_BIT(COMMAND_##command)
#define ALL EVERY_COMMAND
#define VIEWS (ALL & ~IN(CONVERT) & ~IN(MERGE))
#define AT(member) offsetof(settings, member)

// clang-format off
const option_info OPTIONS[] = {
    {"output", 'o', "FILE", ALL, OPTION_NOT_IN_CONFIG, set_string, AT(request.output_path),
     "Write there, whole or not at all; the extension picks the format"},
    {"format", 0, "FORMAT", VIEWS, OPTION_NOT_IN_CONFIG, set_format, 0,
     "The form of the output"},
    {"from", 0, "FORMAT", ALL, 0, set_string, AT(request.reading.format),
     "The input's format, where its content does not tell"},
    {"input-metric", 0, "METRIC", ALL, 0, set_metric, AT(request.reading.folded_metric),
     "What folded stacks measure (default: total-bytes)"},
    {"metric", 0, "METRIC", ALL, 0, set_metric, AT(request.choices[0].metric),
     "What to measure (default: the first of peak-bytes, total-bytes and end-bytes)"},
    {"snapshot", 0, "N", ALL & ~IN(CHECK), OPTION_NOT_IN_CONFIG, add_snapshot, 0,
     "Measure the live bytes of detailed snapshot N"},
    {"at", 0, "TIME", ALL & ~IN(CHECK), OPTION_NOT_IN_CONFIG, add_moment, 0,
     "Measure the live bytes at that time (1.5s, 40M), or of the nearest detailed snapshot"},
    {"threshold", 0, "PCT", ALL, 0, set_threshold, 0,
     "Fold what is below this share into one remainder; 0 shows all"},
    {"top", 0, "N", VIEWS, 0, set_count, AT(request.top),
     "Show N rows and fold the rest; 0 shows all"},
    {"depth", 0, "N", ALL, 0, set_depth, 0,
     "Keep N frames from the allocation site outward; 0 keeps all"},
    {"focus", 0, "RE", ALL, 0, add_string, AT(request.selecting.focus),
     "Keep only stacks with a matching frame; repeatable"},
    {"ignore", 0, "RE", ALL, 0, add_string, AT(request.selecting.ignore),
     "Drop stacks with a matching frame; repeatable"},
    {"hide", 0, "RE", ALL, 0, add_string, AT(request.selecting.hide),
     "Drop matching frames and keep their bytes; repeatable"},
    {"alloc-fn", 0, "NAME", ALL, 0, add_string, AT(request.selecting.alloc_fns),
     "Treat this function as an allocator and blame its caller; * is a wildcard; repeatable"},
    {"keep-allocators", 0, NULL, ALL, 0, set_flag, AT(request.selecting.keep_allocators),
     "Keep the frames of allocators, containers and start-up code"},
    {"by", 0, "function|line|file|module|address|type", ALL, 0, set_grouping, 0,
     "What counts as one frame (default: function)"},
    {"full-names", 0, NULL, ALL, 0, set_flag, AT(request.selecting.full_names),
     "Do not shorten or clip names"},
    {"suppressions", 0, "FILE", ALL, OPTION_IS_PATH, add_suppressions, AT(request.other_files),
     "Set aside the leaks that this file's leak:PATTERN lines name"},
    {"config", 0, "FILE", ALL, OPTION_NOT_IN_CONFIG, set_string, AT(config_path),
     "Read options and budgets from a file of NAME = VALUE lines"},
    {"strict", 0, NULL, ALL, 0, set_flag, AT(request.is_strict),
     "Make any warning, such as a cut-off file, an error"},
    {"limit", 0, "NAME=N", ALL, 0, set_limit, 0,
     "Change a limit on input: line, depth, nesting, count, frames or decompressed"},
    {"width", 0, "N", VIEWS, 0, set_width, 0,
     "Fit text to N columns (default: the terminal's)"},
    {"color", 0, "auto|always|never", ALL, 0, set_colour, 0,
     "When to colour text; auto honours NO_COLOR"},
    {"quiet", 'q', NULL, ALL, 0, set_flag, AT(is_quiet),
     "Print no warnings, notes or progress"},
    {"help", 'h', NULL, ALL, OPTION_NOT_IN_CONFIG, set_flag, AT(wants_help),
     "Show help, with examples"},
    {"version", 'V', NULL, ALL, OPTION_NOT_IN_CONFIG, set_flag, AT(wants_version),
     "Show the version"},

    {"sort", 0, "size|name", IN(BLAME) | IN(REPORT), 0, set_sort, 0,
     "The order of the functions (default: size)"},
    {"top-down", 0, NULL, IN(TREE), 0, set_flag, AT(request.top_down),
     "Start at main and go inward"},
    {"only", 0, "tiny|short-lived|zero-access|low-access|high-access", IN(TREE), 0, set_only, 0,
     "Show the nodes whose blocks are so, as DHAT's viewer does"},
    {"sizes", 0, "exact|powers", IN(BINS) | IN(REPORT), 0, set_binning, 0,
     "A bin for each size, or for each power of two (default: as fits a screen)"},
    {"open-bin", 0, "SIZE", IN(BINS) | IN(REPORT), 0, set_open_bin, 0,
     "Put all blocks of SIZE or more into one last bin"},
    {"counts", 'c', NULL, IN(BINS) | IN(SITES) | IN(LEAKS) | IN(GRAPH), 0, set_flag, AT(request.by_counts),
     "Go by blocks instead of bytes"},
    {"leaks", 'l', NULL, IN(GRAPH) | IN(LEAKS), 0, set_flag, AT(request.leaks_only),
     "Weigh edges by unfreed memory, and leave out those with none"},
    {"graph-file", 'g', "FILE", IN(GRAPH), OPTION_NOT_IN_CONFIG, set_string, AT(request.graph_path),
     "Also write the graph for Graphviz"},
    {"detailed", 0, NULL, IN(TIMELINE), 0, set_flag, AT(request.by_site),
     "Split the heap by allocation site"},
    {"size", 0, "WxH", IN(TIMELINE) | IN(FLAME), 0, set_image_size, 0,
     "The size of a picture, in pixels"},
    {"x", 0, "N", IN(SUMMARY) | IN(TIMELINE), 0, set_chart_side, AT(request.chart_columns),
     "The columns of a chart in text"},
    {"y", 0, "N", IN(SUMMARY) | IN(TIMELINE), 0, set_chart_side, AT(request.chart_rows),
     "The rows of a chart in text"},
    {"heap-admin", 0, "BYTES", IN(SUMMARY) | IN(REPORT), 0, set_count, AT(request.heap_admin),
     "Estimate overhead at BYTES a block, for a profile that counts blocks"},
    {"title", 0, "TEXT", IN(REPORT) | IN(FLAME) | IN(TIMELINE), 0, set_string, AT(request.title),
     "The title of the page or picture"},
    {"notes", 0, "FILE", IN(REPORT), OPTION_IS_PATH, set_string, AT(request.notes_path),
     "Include this Markdown file"},
    {"source-root", 0, "DIR", IN(REPORT), OPTION_IS_PATH, set_string, AT(request.source_root),
     "Show the source around each top site, from files under DIR"},
    {"source-url", 0, "TEMPLATE", IN(REPORT), 0, set_string, AT(request.source_url),
     "Link each file:line; {file} and {line} are filled in"},
    {"to", 0, "FORMAT", IN(CONVERT) | IN(MERGE), OPTION_NOT_IN_CONFIG, set_string, AT(request.target_format),
     "The format to write, where the name after -o does not tell"},
    {"fold-allocators", 0, NULL, IN(CONVERT) | IN(MERGE), 0, set_flag, AT(request.fold_allocators),
     "Fold allocators into their callers, as the views do"},
    {"root-per-input", 0, NULL, IN(MERGE), 0, set_flag, AT(request.root_per_input),
     "Put each input's stacks under a frame with its name"},
    {"baseline", 0, "FILE", IN(CHECK) | IN(REPORT), OPTION_IS_PATH, set_string, AT(request.baseline_path),
     "The earlier profile to compare with"},
    {"max", 0, "METRIC[:RE]=SIZE", IN(CHECK), 0, add_string, AT(request.maxima),
     "A budget, for the whole or for stacks with a matching frame; repeatable"},
    {"max-growth", 0, "METRIC[:RE]=PCT%", IN(CHECK), 0, add_string, AT(request.growths),
     "The growth allowed over the baseline, as a percentage or a size; repeatable"},

    {"addresses", 'a', NULL, ALL, OPTION_IS_OLD_HABIT, set_grouping, 0,
     "mprof's name for --by address"},
    {"stack-depth", 'n', "N", ALL, OPTION_IS_OLD_HABIT, set_depth, 0,
     "mprof's name for --depth"},
    {"call-graph", 'v', NULL, IN(GRAPH), OPTION_IS_OLD_HABIT | OPTION_NOT_IN_CONFIG, set_flag, AT(wants_call_graph),
     "mprof's way to ask for the graph command"},
    {0},
};
// clang-format on

const char *hpa_option_name(hpa_pool *pool, const char *name)
{
    return hpa_format(pool, "--%s", name);
}

const option_info *find_option(hpa_text name)
{
    for (const option_info *option = OPTIONS; option->name; option++)
        if (hpa_equals(name, option->name))
            return option;
    return NULL;
}

const char *option_choices(hpa_pool *pool, const option_info *option, command_id command)
{
    hpa_buffer choices = {0};
    if (option->apply == set_format)
        return format_choices(pool, command < COMMAND_COUNT ? COMMANDS[command].formats : ~0U);
    if (option->apply == set_metric) {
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

void fail_for_unknown_option(hpa_pool *pool, const char *prefix, hpa_text name)
{
    enum { FEWEST_SHARED = 3 };
    const option_info *nearest = NULL;
    size_t most_shared = FEWEST_SHARED - 1;
    for (const option_info *option = OPTIONS; option->name; option++) {
        size_t shared = 0;
        while (shared < name.length && name.data[shared]
               && name.data[shared] == option->name[shared])
            shared++;
        nearest = shared > most_shared ? option : nearest;
        most_shared = HPA_MAX(most_shared, shared);
    }
    hpa_fail(pool, HPA_UNSUPPORTED, "unknown option '%s%.*s'; %s", prefix, HPA_QUOTE(name),
             nearest ? hpa_format(pool, "did you mean %s%s?", prefix, nearest->name)
                     : "`hpanalyze --help` lists them");
}
