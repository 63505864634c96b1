#include "transform/merge.h"

#include "model/column.h"
#include "model/copy.h"
#include "model/invariants.h"
#include "model/labels.h"
#include "model/sizes.h"
#include "model/timeline.h"
#include "readers/formats.h"

#define MIXED_SOURCES "merged"
#define UNATTRIBUTED "(not attributed to a stack)"

/* Sizes add up only between profiles that agree on all of these. */
#define SIZE_FACTS                                                                                 \
    (HPA_BIT(HPA_FACT_EXACT_SIZES) | HPA_BIT(HPA_FACT_SMALL_BOUND)                                 \
     | HPA_BIT(HPA_FACT_MEDIUM_BOUND) | HPA_BIT(HPA_FACT_LARGE_BOUND))
/* The sum has a fact if all inputs agree on it, if it is a caveat of any input, or if it adds up.
 * The other facts are of one run. */
#define AGREED_FACTS (SIZE_FACTS | HPA_BIT(HPA_FACT_OPEN_BIN) | HPA_BIT(HPA_FACT_SHORT_LIFETIME))
#define SUMMED_FACTS                                                                               \
    (HPA_BIT(HPA_FACT_SUPPRESSED_BYTES) | HPA_BIT(HPA_FACT_SUPPRESSED_BLOCKS)                      \
     | HPA_BIT(HPA_FACT_SUPPRESSED_RECORDS))
#define CAVEAT_FACTS (HPA_BIT(HPA_FACT_THRESHOLD) | HPA_BIT(HPA_FACT_REALLOC_STAYS))

struct hpa_merger {
    hpa_pool *pool;
    hpa_profile *sum;
    bool root_per_input;
    const char *first_name; /* NULL before the first input */
    hpa_map suppressions;
    size_t combined_sizes; /* how many rows there were when they were last added up */
    uint32_t first_metrics, seen_metrics; /* of those seen, only the well-known */
    hpa_interner seen_further;            /* the names of the others */
    bool saw_timeline, saw_surveys, saw_accesses, saw_sizes;
};

/* One input on its way into the sum. */
typedef struct {
    hpa_pool *pool;
    hpa_profile *sum;
    const hpa_profile *input;
    hpa_metric sources[HPA_COLUMNS]; /* the input's column for each of the sum's */
    hpa_frame_id root;               /* HPA_NONE for none */
    hpa_record_copier copier;
} addition;

hpa_merger *hpa_merger_new(hpa_pool *pool, const hpa_limits *limits, bool root_per_input)
{
    hpa_merger *merger = HPA_NEW(pool, hpa_merger, 1);
    *merger = (hpa_merger){
        .pool = pool, .sum = hpa_profile_new(pool, limits), .root_per_input = root_per_input};
    return merger;
}

/* ---- What the inputs have in common ---- */

static void start_from(hpa_merger *merger, const hpa_profile *input, const char *name)
{
    hpa_profile *sum = merger->sum;
    merger->first_name = hpa_copy(merger->pool, hpa_text_of(name));
    hpa_adopt_description(sum, input, AGREED_FACTS);
    sum->coverage.merged = 0;
    HPA_EACH (label, input->metadata)
        hpa_set_metadata(sum, label->key, label->value);
    HPA_EACH_COLUMN (metric, input)
        if (hpa_metric_of(input, metric)->adds_up)
            hpa_adopt_column(sum, input, metric);
    merger->first_metrics = sum->metrics;
}

/* Further columns are matched by name. Returns the set of the sum's that the input has too. */
static uint32_t match_columns(const hpa_profile *sum, const hpa_profile *input, hpa_metric *sources)
{
    bool has_same_clock = hpa_same(sum->properties[HPA_PROPERTY_TIME_UNIT],
                                   input->properties[HPA_PROPERTY_TIME_UNIT]);
    uint32_t shared = 0;
    HPA_EACH_COLUMN (metric, sum) {
        const hpa_metric_info *info = hpa_metric_of(sum, metric);
        hpa_metric source = sources[metric] = hpa_find_column(input, hpa_text_of(info->name));
        if (hpa_has(input, source) && hpa_metric_of(input, source)->adds_up
            && hpa_metric_of(input, source)->dimension == info->dimension
            && (info->dimension != HPA_IN_TIME || has_same_clock))
            shared |= HPA_BIT(metric);
    }
    return shared;
}

/* A sum is as coarse as its coarsest part. A sampling period that one part lacks stays unknown. */
static hpa_precision coarser(hpa_precision a, hpa_precision b)
{
    if (a.kind != b.kind)
        return a.kind > b.kind ? a : b;
    return (hpa_precision){a.kind, a.amount && b.amount ? HPA_MAX(a.amount, b.amount) : 0};
}

static void merge_header(hpa_profile *sum, hpa_metric metric, const hpa_profile *input,
                         hpa_metric source)
{
    hpa_column_header *own = &sum->headers[metric];
    const hpa_column_header *other = &input->headers[source];
    own->precision = coarser(own->precision, other->precision);
    if (own->labels != hpa_adopted_labels(sum, input, other->labels))
        own->labels = 0;
    if (!hpa_same(own->info.title, other->info.title)
        || !hpa_same(own->info.phrase, other->info.phrase))
        hpa_word_column(sum, metric, NULL, NULL);
}

static void merge_columns(hpa_merger *merger, const hpa_profile *input, hpa_metric *sources)
{
    hpa_drop_metrics(merger->sum, ~match_columns(merger->sum, input, sources));
    HPA_EACH_COLUMN (metric, merger->sum)
        merge_header(merger->sum, metric, input, sources[metric]);
    HPA_EACH_COLUMN (metric, input)
        if (metric < HPA_METRICS)
            merger->seen_metrics |= HPA_BIT(metric);
        else
            hpa_intern(merger->pool, &merger->seen_further,
                       hpa_text_of(hpa_metric_of(input, metric)->name));
}

static void require_same_property(const hpa_merger *merger, const hpa_profile *input,
                                  const char *name, hpa_property property, const char *verb)
{
    const char *own = input->properties[property], *others = merger->sum->properties[property];
    if (!hpa_same(own, others))
        hpa_fail(merger->pool, HPA_UNSUPPORTED, "cannot merge mixed units: %s %s %s, but %s %s %s",
                 name, verb, own ? own : "no unit", merger->first_name, verb,
                 others ? others : "no unit");
}

static void require_compatible(const hpa_merger *merger, const hpa_profile *input, const char *name)
{
    const hpa_profile *sum = merger->sum;
    require_same_property(merger, input, name, HPA_PROPERTY_UNIT, "counts");
    /* Lifetimes that were worked out from a trace are dropped instead; see match_columns. */
    if (hpa_has(sum, HPA_LIFETIME) && hpa_has(input, HPA_LIFETIME) && !hpa_is_trace(sum)
        && !hpa_is_trace(input))
        require_same_property(merger, input, name, HPA_PROPERTY_TIME_UNIT, "has lifetimes in");
    hpa_metric sources[HPA_COLUMNS];
    if (!match_columns(sum, input, sources))
        hpa_fail(merger->pool, HPA_UNSUPPORTED,
                 "cannot merge without a metric in common: %s has %s, but what comes before it "
                 "has %s",
                 name, hpa_column_names(merger->pool, input, input->metrics),
                 hpa_column_names(merger->pool, sum, sum->metrics));
}

static void merge_facts(hpa_profile *sum, const hpa_profile *input)
{
    uint32_t disputed = (sum->known_facts ^ input->known_facts) & AGREED_FACTS;
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++) {
        if (!hpa_knows(input, fact))
            continue;
        if (CAVEAT_FACTS & HPA_BIT(fact))
            hpa_set_fact(sum, fact, HPA_MAX(sum->facts[fact], input->facts[fact]));
        else if (SUMMED_FACTS & HPA_BIT(fact))
            hpa_set_fact(sum, fact, hpa_add(sum->pool, sum->facts[fact], input->facts[fact]));
        else if (sum->facts[fact] != input->facts[fact])
            disputed |= AGREED_FACTS & HPA_BIT(fact);
    }
    disputed |= disputed & SIZE_FACTS ? SIZE_FACTS : 0;
    sum->known_facts &= ~disputed;
    for (hpa_fact fact = 0; fact < HPA_FACTS; fact++)
        sum->facts[fact] = hpa_knows(sum, fact) ? sum->facts[fact] : 0;
}

/* The most that one process of a profile is known to have held. */
static uint64_t largest_peak_of(const hpa_profile *profile)
{
    uint64_t peak = profile->totals[HPA_PEAK_BYTES], count = HPA_MAX(profile->coverage.merged, 1);
    return HPA_MAX(profile->coverage.largest_peak, peak / count);
}

static void merge_coverage(hpa_profile *sum, const hpa_profile *input)
{
    hpa_coverage before = sum->coverage, *coverage = &sum->coverage;
    hpa_set_coverage(sum, hpa_combined_coverage(&sum->coverage, &input->coverage));
    coverage->merged = hpa_add(sum->pool, before.merged, HPA_MAX(input->coverage.merged, 1));
    coverage->largest_peak = HPA_MAX(before.largest_peak, largest_peak_of(input));
    /* A sum that is merged again by itself keeps what was known of how its processes overlapped. */
    coverage->simultaneous_peak = before.merged ? 0 : input->coverage.simultaneous_peak;
    coverage->pid = coverage->parent_pid = coverage->address_space = 0;
    /* Whoever adds profiles up has said that they belong together. */
    coverage->evidence |= HPA_BIT(HPA_SHOWS_WHOLE_RUN);
}

static void merge_description(hpa_merger *merger, const hpa_profile *input)
{
    hpa_profile *sum = merger->sum;
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++)
        if (!hpa_same(sum->properties[property], input->properties[property]))
            sum->properties[property] =
                property == HPA_PROPERTY_FORMAT || property == HPA_PROPERTY_PROFILER ? MIXED_SOURCES
                                                                                     : NULL;
    sum->format_traits = hpa_format_traits_of(sum);
    if (!hpa_same(sum->whole_command, input->whole_command))
        sum->whole_command = NULL;
    merge_facts(sum, input);
    merge_coverage(sum, input);
    HPA_EACH (warning, input->warnings)
        hpa_warn(sum, warning->code, warning->message);
    HPA_EACH (pattern, input->suppressions) {
        const char *own = hpa_profile_string(sum, hpa_text_of(*pattern));
        uint32_t count = (uint32_t)sum->suppressions.count;
        if (hpa_map_put(merger->pool, &merger->suppressions, (uintptr_t)own, count) == count)
            HPA_PUSH(sum->pool, sum->suppressions, own);
    }
    for (size_t i = sum->metadata.count; i-- > 0;) {
        hpa_label label = sum->metadata.items[i];
        if (!hpa_same(label.value, hpa_metadata(input, label.key)))
            hpa_set_metadata(sum, label.key, NULL);
    }
    merger->saw_timeline = merger->saw_timeline || input->snapshots.count;
    merger->saw_surveys = merger->saw_surveys || input->surveys.count;
    merger->saw_accesses = merger->saw_accesses || input->accesses.count;
    merger->saw_sizes = merger->saw_sizes || input->sizes.count;
}

/* ---- Stacks ---- */

static hpa_frame_id named_frame(hpa_profile *sum, const char *name, hpa_frame_kind kind)
{
    return hpa_intern_frame(
        sum, hpa_adopted_frame(sum, sum, (hpa_frame){.function = name, .kind = (uint8_t)kind}));
}

/* The record's frames are those of the copier's stack. */
static hpa_stack_id intern_under_root(addition *self, hpa_record record)
{
    hpa_ids *stack = &self->copier.stack;
    if (self->root != HPA_NONE)
        hpa_extend_stack(self->pool, self->sum, stack, self->root);
    record.frames = stack->items;
    record.depth = (uint32_t)stack->count;
    return hpa_intern_record(self->sum, record);
}

/* HPA_NONE for a record that holds nothing of what the sum keeps. */
static hpa_stack_id add_record(addition *self, hpa_stack_id id)
{
    hpa_profile *sum = self->sum;
    bool is_empty = true;
    HPA_EACH_COLUMN (metric, sum)
        is_empty = is_empty && !self->input->columns[self->sources[metric]][id];
    if (is_empty)
        return HPA_NONE;

    hpa_stack_id target =
        intern_under_root(self, hpa_copied_record(&self->copier, self->input->records.items[id]));
    HPA_EACH_COLUMN (metric, sum)
        hpa_charge(sum, target, metric, self->input->columns[self->sources[metric]][id]);
    return target;
}

/* Adds what the input gives to no stack. If each input has a root frame, that memory gets a stack
 * of its own, so that the root holds all of its input. */
static void add_remainder(addition *self)
{
    hpa_stack_id target = HPA_NONE;
    HPA_EACH_COLUMN (metric, self->sum) {
        hpa_metric source = self->sources[metric];
        uint64_t rest = self->input->totals[source];
        for (size_t record = 0; record < self->input->records.count; record++)
            rest -= self->input->columns[source][record];
        if (rest && self->root != HPA_NONE && target == HPA_NONE) {
            self->copier.stack.count = 0;
            HPA_PUSH(self->pool, self->copier.stack,
                     named_frame(self->sum, UNATTRIBUTED, HPA_FRAME_REMAINDER));
            target = intern_under_root(self, (hpa_record){0});
        }
        hpa_charge(self->sum, target, metric, rest);
    }
}

/* Leaves out the figures of metrics that the sum does not have. */
static void add_size_row(hpa_profile *sum, hpa_size_rows *rows, hpa_size_row row)
{
    hpa_usage *usage = &row.usage;
    usage->total_bytes *= hpa_has(sum, HPA_TOTAL_BYTES);
    usage->total_blocks *= hpa_has(sum, HPA_TOTAL_BLOCKS);
    usage->end_bytes *= hpa_has(sum, HPA_END_BYTES);
    usage->end_blocks *= hpa_has(sum, HPA_END_BLOCKS);
    if (usage->total_bytes || usage->total_blocks || usage->end_bytes || usage->end_blocks)
        HPA_PUSH(sum->pool, *rows, row);
}

static void add_sizes(hpa_merger *merger, const hpa_profile *input, const hpa_stack_id *targets)
{
    hpa_profile *sum = merger->sum;
    HPA_EACH (row, input->sizes)
        if (targets[row->record] != HPA_NONE)
            add_size_row(sum, &sum->sizes,
                         (hpa_size_row){row->min, row->max, row->usage, targets[row->record]});
    HPA_EACH (bin, input->bins)
        add_size_row(sum, &sum->bins, *bin);
    if (!(sum->known_facts & SIZE_FACTS))
        sum->sizes.count = 0;
    if (!hpa_knows(sum, HPA_FACT_OPEN_BIN))
        sum->bins.count = 0;
    hpa_combine_sizes(sum->pool, &sum->bins);
    /* Sorting after every input would be quadratic; never sorting would keep every input's rows. */
    if (sum->sizes.count > 2 * merger->combined_sizes) {
        hpa_combine_sizes(sum->pool, &sum->sizes);
        merger->combined_sizes = sum->sizes.count;
    }
}

/* An input that is itself a sum with roots gets no further root, so that merging in stages gives
 * the same result as merging at once. */
static bool has_roots(const hpa_profile *profile)
{
    HPA_EACH (frame, profile->frames)
        if (frame->kind == HPA_FRAME_INPUT)
            return true;
    return false;
}

void hpa_merger_add(hpa_merger *merger, const hpa_profile *input, const char *name)
{
    if (!merger->first_name)
        start_from(merger, input, name);
    require_compatible(merger, input, name);
    merge_description(merger, input);

    addition self = {
        .pool = hpa_pool_new(merger->pool), .sum = merger->sum, .input = input, .root = HPA_NONE};
    merge_columns(merger, input, self.sources);
    self.copier = (hpa_record_copier){.pool = self.pool, .target = self.sum, .source = input};
    if (merger->root_per_input && !has_roots(input))
        self.root = named_frame(merger->sum, name, HPA_FRAME_INPUT);
    hpa_stack_id *targets = HPA_NEW(self.pool, hpa_stack_id, input->records.count);
    for (hpa_stack_id record = 0; record < input->records.count; record++)
        targets[record] = add_record(&self, record);
    add_remainder(&self);
    add_sizes(merger, input, targets);
    hpa_pool_free(self.pool);
}

hpa_profile *hpa_merger_finish(hpa_merger *merger)
{
    /* Merge again, so that the order and the grouping of the inputs change nothing. This drops the
     * stacks and sizes of metrics that a later input lacked, and numbers the roots last. */
    if (merger->sum->metrics != merger->first_metrics || merger->root_per_input) {
        hpa_merger *again = hpa_merger_new(merger->pool, &merger->sum->limits, false);
        hpa_merger_add(again, merger->sum, merger->first_name);
        hpa_pool_free(merger->sum->pool);
        merger->sum = again->sum;
    }
    hpa_profile_finish(merger->sum);
    return merger->sum;
}

const char *hpa_merger_remark(const hpa_merger *merger)
{
    hpa_pool *pool = merger->pool;
    const hpa_profile *sum = merger->sum;
    hpa_buffer dropped = {0}, line = {0};
    hpa_append_string(pool, &dropped, hpa_metric_names(pool, merger->seen_metrics & ~sum->metrics));
    HPA_EACH (name, merger->seen_further.keys)
        if (hpa_find_column(sum, *name) == HPA_NO_METRIC)
            hpa_append_item(pool, &dropped, ", ", name->data);
    if (merger->saw_timeline)
        hpa_append_item(pool, &dropped, ", ", "timelines");
    if (merger->saw_surveys)
        hpa_append_item(pool, &dropped, ", ", "surveys of the resident set");
    if (merger->saw_accesses)
        hpa_append_item(pool, &dropped, ", ", "access counts");
    if (merger->saw_sizes && !(sum->known_facts & SIZE_FACTS))
        hpa_append_item(pool, &dropped, ", ", "block sizes");
    if (hpa_has(sum, HPA_PEAK_BYTES) && sum->coverage.merged > 1)
        hpa_append_format(pool, &line,
                          "the peak is the sum of %" PRIu64 " peaks, so it is an upper bound",
                          sum->coverage.merged);
    if (dropped.count)
        hpa_append_item(pool, &line, "; ",
                        hpa_format(pool,
                                   "dropped what does not add up or is not in every input: %s",
                                   hpa_buffer_string(pool, &dropped)));
    return line.count ? hpa_buffer_string(pool, &line) : NULL;
}
