#include "views/headline.h"

#include "measure/series.h"
#include "model/mapped_memory.h"
#include "views/parts.h"

typedef struct {
    hpa_pool *pool;
    const hpa_input *input;
    const hpa_profile *profile;
    const uint64_t *totals;
    hpa_table *table;
} headline;

static void add_line(const headline *self, const char *label, const char *figure,
                     const char *remark)
{
    hpa_begin_row(self->table);
    hpa_add_cell(self->table, NULL, "Figure", 0, hpa_text_cell(label));
    hpa_add_cell(self->table, NULL, "Value", HPA_RIGHT,
                 hpa_toned(HPA_STRONG, hpa_text_cell(figure)));
    hpa_add_cell(self->table, NULL, "Remark", HPA_WRAPPED, hpa_text_cell(remark));
    hpa_add_cell(self->table, "metric", NULL, 0, (hpa_cell){0});
}

static const char *size_of(const headline *self, uint64_t bytes)
{
    return hpa_amount_text(self->pool, self->profile, HPA_IN_BYTES, (double)bytes);
}

/* "1,521,880 B in 26 blocks", to be continued. */
static hpa_buffer exactly(const headline *self, hpa_metric metric)
{
    const hpa_metric_info *info = hpa_metric_of(self->profile, metric);
    hpa_buffer text = {0};
    if (hpa_is_estimate(self->profile, metric) && self->totals[metric]) {
        hpa_measure measure = hpa_measure_metric(self->pool, self->input->selection, metric);
        hpa_append_format(
            self->pool, &text, "%s: about ",
            hpa_margin_cell(self->pool, measure.total, hpa_total_variance(&measure)).text);
        hpa_measure_release(&measure);
    }
    hpa_append_string(
        self->pool, &text,
        hpa_exact_text(self->pool, self->profile, info->dimension, self->totals[metric]));
    if (hpa_has(self->profile, info->blocks))
        hpa_append_item(
            self->pool, &text, " in ",
            hpa_exact_text(self->pool, self->profile, HPA_IN_BLOCKS, self->totals[info->blocks]));
    return text;
}

/* `label` may be NULL, for the metric's title. */
static void add_metric(const headline *self, hpa_metric metric, const char *label,
                       hpa_buffer *remark)
{
    const hpa_metric_info *info = hpa_metric_of(self->profile, metric);
    add_line(
        self, label ? label : info->title,
        hpa_amount_text(self->pool, self->profile, info->dimension, (double)self->totals[metric]),
        hpa_buffer_string(self->pool, remark));
    HPA_LAST(self->table->cells) = hpa_text_cell(info->name);
}

/* " at 40% of the run", or "". */
static const char *when_text(const headline *self, uint64_t time)
{
    const hpa_profile *profile = self->profile;
    uint64_t start = hpa_start_time(profile), end = profile->facts[HPA_FACT_END_TIME];
    if (!hpa_knows(profile, HPA_FACT_PEAK_TIME) || end <= start || time < start)
        return "";
    return hpa_format(self->pool, " at %.0f%% of the %s",
                      100 * hpa_ratio(time - start, end - start),
                      hpa_is_span(profile) ? "span" : "run");
}

static void add_own_peak(const headline *self, const hpa_selection_peak *peak)
{
    const hpa_own_peak *bounds = &peak->bounds;
    hpa_buffer remark = {0};
    hpa_append_string(self->pool, &remark,
                      hpa_exact_text(self->pool, self->profile, HPA_IN_BYTES, bounds->lower));
    if (bounds->upper == UINT64_MAX)
        hpa_append_string(self->pool, &remark, " or more");
    else if (bounds->upper > bounds->lower)
        hpa_append_format(self->pool, &remark, " or more, up to %s", size_of(self, bounds->upper));
    else
        hpa_append_string(self->pool, &remark,
                          when_text(self, peak->heap ? peak->heap->time
                                                     : self->profile->facts[HPA_FACT_PEAK_TIME]));
    hpa_append_string(self->pool, &remark, ": the most that the selected stacks held");
    if (self->profile->snapshots.count && !hpa_is_trace(self->profile))
        hpa_append_string(self->pool, &remark, " in a snapshot");
    add_line(self, "Own peak", size_of(self, bounds->lower),
             hpa_buffer_string(self->pool, &remark));
}

static void add_peak(const headline *self, bool is_of_a_part)
{
    const hpa_profile *profile = self->profile;
    hpa_buffer remark = exactly(self, HPA_PEAK_BYTES);
    if (is_of_a_part)
        hpa_append_string(self->pool, &remark, " live at the whole heap's peak");
    if (profile->coverage.merged)
        hpa_append_string(self->pool, &remark, ", or less: this is the sum of several peaks");
    hpa_append_string(self->pool, &remark, when_text(self, profile->facts[HPA_FACT_PEAK_TIME]));
    const hpa_snapshot *peak = hpa_largest_snapshot(&profile->snapshots, false),
                       *tree = hpa_largest_snapshot(&profile->snapshots, true);
    if (tree && tree != peak)
        hpa_append_format(self->pool, &remark, "; sites from snapshot %" PRIu64, tree->number);
    if (peak && peak->extra && !self->input->selection->is_filtered)
        hpa_append_format(self->pool, &remark, "; malloc adds %s", size_of(self, peak->extra));
    if (peak && peak->stacks && !self->input->selection->is_filtered)
        hpa_append_format(self->pool, &remark, "; thread stacks add %s",
                          size_of(self, peak->stacks));
    add_metric(self, HPA_PEAK_BYTES, is_of_a_part ? "At the peak" : NULL, &remark);
}

static void add_mean(const headline *self, hpa_spacetime spacetime)
{
    if (spacetime.duration == 0)
        return;
    add_line(self, "Mean", hpa_size(self->pool, spacetime.heap / spacetime.duration),
             hpa_is_span(self->profile) ? "held on average over the span"
                                        : "held on average over the run");
    uint64_t deepest = 0;
    HPA_EACH (snapshot, self->profile->snapshots)
        deepest = HPA_MAX(deepest, snapshot->stacks);
    if (spacetime.stacks > 0)
        add_line(self, "Thread stacks", size_of(self, deepest),
                 hpa_format(self->pool, "at their largest; %s on average",
                            hpa_size(self->pool, spacetime.stacks / spacetime.duration)));
}

static void add_total(const headline *self)
{
    hpa_pool *pool = self->pool;
    uint64_t blocks = self->totals[HPA_TOTAL_BLOCKS];
    hpa_buffer remark = exactly(self, HPA_TOTAL_BYTES);
    hpa_append_item(pool, &remark, " ", hpa_metric_of(self->profile, HPA_TOTAL_BYTES)->phrase);
    if (blocks)
        hpa_append_format(pool, &remark, ", %s each on average",
                          hpa_amount_text(pool, self->profile, HPA_IN_BYTES,
                                          hpa_ratio(self->totals[HPA_TOTAL_BYTES], blocks)));
    add_metric(self, HPA_TOTAL_BYTES, NULL, &remark);
}

static void append_suppressed(const headline *self, hpa_buffer *remark)
{
    const hpa_selection *selection = self->input->selection;
    const uint64_t *facts = self->profile->facts;
    if (selection->suppressed_bytes)
        hpa_append_format(self->pool, remark, "; another %s is suppressed",
                          size_of(self, selection->suppressed_bytes));
    if (facts[HPA_FACT_SUPPRESSED_RECORDS])
        hpa_append_format(
            self->pool, remark, "; the profiler suppressed %s",
            hpa_counted(self->pool, facts[HPA_FACT_SUPPRESSED_RECORDS], "more stack"));
    else if (facts[HPA_FACT_SUPPRESSED_BYTES])
        hpa_append_format(self->pool, remark, "; the profiler suppressed another %s",
                          size_of(self, facts[HPA_FACT_SUPPRESSED_BYTES]));
}

static void add_others(const headline *self, uint32_t told)
{
    const hpa_selection *selection = self->input->selection;
    HPA_EACH_COLUMN (metric, self->profile) {
        const hpa_metric_info *info = hpa_metric_of(self->profile, metric);
        if (!info->adds_up)
            continue;
        bool is_told = told & HPA_BIT(metric);
        told |= HPA_BIT(info->blocks);
        if (is_told || !hpa_selection_knows(selection, metric)
            || (hpa_is_mapped_metric(info->name) && !self->totals[metric]))
            continue;
        hpa_buffer remark = exactly(self, metric);
        hpa_append_item(self->pool, &remark, " ", info->phrase);
        if (metric == HPA_LAST_BYTES)
            hpa_append_string(self->pool, &remark,
                              "; more may be freed later, so it need not be a leak");
        /* Only processes that ran one after another can leave more than the peak. */
        if (metric == HPA_END_BYTES && self->profile->coverage.is_trace
            && self->totals[HPA_END_BYTES] > self->totals[HPA_PEAK_BYTES])
            hpa_append_format(self->pool, &remark, " of each process, added up");
        if (metric == HPA_END_BYTES)
            append_suppressed(self, &remark);
        if ((metric == HPA_READ_BYTES || metric == HPA_WRITE_BYTES)
            && self->totals[HPA_TOTAL_BYTES])
            hpa_append_format(self->pool, &remark, ", %s for each byte allocated",
                              hpa_decimal(self->pool, hpa_ratio(self->totals[metric],
                                                                self->totals[HPA_TOTAL_BYTES])));
        add_metric(self, metric, NULL, &remark);
    }
}

static void add_in_use(const headline *self)
{
    hpa_buffer remark = exactly(self, HPA_END_BYTES);
    hpa_append_string(self->pool, &remark,
                      self->profile->coverage.is_trace ? " when the recording ended"
                                                       : " at the dump");
    append_suppressed(self, &remark);
    add_metric(self, HPA_END_BYTES, NULL, &remark);
}

static void add_rss(const headline *self)
{
    const hpa_profile *profile = self->profile;
    uint64_t rss = profile->facts[HPA_FACT_PEAK_RSS];
    /* Only our own recorder surveys the resident pages, and it leaves out its own. */
    bool has_profiler = !profile->surveys.count || profile->surveys.items->is_lower_bound;
    add_line(self, "RSS", size_of(self, rss),
             hpa_format(self->pool, "physical memory of the process at its largest%s",
                        rss < self->totals[HPA_PEAK_BYTES] ? "; untouched blocks take none"
                        : has_profiler                     ? ", with its code and the profiler"
                                                           : ", with its code"));
}

static void add_sampling(const headline *self)
{
    /* A site of three periods goes unsampled with the chance exp(-3), which is 5%. */
    enum { PERIODS_THAT_MAY_HIDE = 3 };
    hpa_metric metric = hpa_default_metric(self->profile, self->profile->metrics);
    double period = (double)hpa_sampling_period(self->profile, metric);
    if (period > 0)
        add_line(self, "Sampling", hpa_size(self->pool, period),
                 hpa_format(self->pool,
                            "between samples%s; ± is a 95%% margin; a site under %s may be missing",
                            self->profile->headers[metric].precision.amount ? "" : " (assumed)",
                            hpa_size(self->pool, PERIODS_THAT_MAY_HIDE * period)));
}

hpa_table *hpa_headline_table(const hpa_input *input, hpa_setting heap_admin,
                              const hpa_selection_peak *own_peak, hpa_spacetime spacetime)
{
    const hpa_profile *profile = input->profile;
    headline self = {input->pool, input, profile, input->selection->totals,
                     hpa_table_new(input->pool)};
    self.table->has_no_header = true;
    uint32_t told = HPA_BIT(HPA_PEAK_BYTES) | (hpa_is_span(profile) ? HPA_BIT(HPA_LAST_BYTES) : 0);
    if (hpa_is_dump(profile) && !hpa_is_span(profile)
        && hpa_selection_knows(input->selection, HPA_END_BYTES)) {
        add_in_use(&self);
        told |= HPA_BIT(HPA_END_BYTES);
    }
    if (own_peak)
        add_own_peak(&self, own_peak);
    if (hpa_has(profile, HPA_PEAK_BYTES))
        add_peak(&self, own_peak != NULL);
    add_mean(&self, spacetime);
    if (hpa_has(profile, HPA_TOTAL_BYTES)) {
        add_total(&self);
        told |= HPA_BIT(HPA_TOTAL_BYTES) | HPA_BIT(HPA_LIFETIME) | HPA_BIT(HPA_TEMPORARY_BLOCKS);
    }
    add_others(&self, told);
    add_sampling(&self);
    hpa_metric counted = hpa_has(profile, HPA_PEAK_BLOCKS) ? HPA_PEAK_BLOCKS : HPA_END_BLOCKS;
    if (heap_admin.is_given && hpa_has(profile, counted))
        add_line(&self, "Overhead",
                 hpa_size(input->pool, heap_admin.value * (double)self.totals[counted]),
                 hpa_format(input->pool, "estimated: %.0f B for each block %s", heap_admin.value,
                            hpa_metric_of(profile, counted)->phrase));
    if (hpa_knows(profile, HPA_FACT_PEAK_RSS) && !input->selection->is_filtered)
        add_rss(&self);
    return self.table;
}
