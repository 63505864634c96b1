#include "analysis/rss.h"

#include "analysis/sites.h"
#include "transform/selected_surveys.h"

enum { USUAL_SITES = 10, USUAL_HOLDERS = 6 };
static const double USUAL_THRESHOLD = 0.5;

static const char *const MEANINGS[HPA_RSS_PARTS] = {
    [HPA_RSS_LIVE] = "Resident bytes of live blocks",
    [HPA_RSS_OVERHEAD] = "The allocator's headers and rounding",
    [HPA_RSS_PINNED] = "Free bytes in pages that live blocks keep resident",
    [HPA_RSS_FREE] = "Wholly free pages that the allocator has kept",
    [HPA_RSS_MAPPED] = "Resident pages of the program's own mappings",
    [HPA_RSS_STACKS] = "Thread stacks",
    [HPA_RSS_FILES] = "Code, static data and mapped files",
    [HPA_RSS_OTHER] = "Memory that could not be identified",
};

void hpa_require_surveys(hpa_pool *pool, const hpa_profile *profile)
{
    if (profile->surveys.count)
        return;
    const char *reason =
        profile->coverage.merged > 1
            ? "the resident sets of merged profiles do not add up, so give one of the inputs"
        : hpa_is_span(profile)
            ? "none was taken within the span"
            : "it does not say where its blocks lie and which pages are resident";
    hpa_fail(pool, HPA_UNSUPPORTED,
             "this %s profile has no survey of the resident set: %s. Record with `hpanalyze run -o "
             "app.hpz -- ./app`",
             profile->properties[HPA_PROPERTY_PROFILER], reason);
}

/* ---- The survey ---- */

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* The process is the one with the widest gap, whatever the moment. */
static const hpa_survey *chosen_survey(hpa_pool *pool, const hpa_profile *profile,
                                       const hpa_surveys *surveys, const hpa_measure_choice *choice)
{
    const hpa_survey *widest = hpa_widest_survey(surveys), *nearest = widest;
    if (choice->kind != HPA_AT_MOMENT)
        return widest;
    if (!profile->snapshots.count)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "this %s profile is of one moment, so no other can be chosen",
                 profile->properties[HPA_PROPERTY_PROFILER]);
    uint64_t time = hpa_moment_ticks(pool, profile, choice->moment);
    /* The survey nearest to the peak in time may come just after the heap has been freed. */
    HPA_EACH (survey, *surveys)
        if (survey->process == widest->process
            && (choice->moment.unit == HPA_THE_PEAK
                    ? survey->heap > nearest->heap
                    : distance(survey->time, time) <= distance(nearest->time, time)))
            nearest = survey;
    return nearest;
}

static hpa_rss_survey public_survey(const hpa_profile *profile, const hpa_survey *survey)
{
    hpa_rss_survey shown = {.time = hpa_time_in_units(profile, (double)survey->time),
                            .has_time = profile->snapshots.count > 0,
                            .is_at_exit = survey->is_at_exit,
                            .is_lower_bound = survey->is_lower_bound,
                            .is_partial = survey->is_partial,
                            .total = hpa_survey_total(survey),
                            .heap = survey->heap,
                            .kernel_rss = survey->kernel_rss,
                            .recorder = survey->recorder,
                            .process = (uint32_t)survey->process,
                            .program = survey->program,
                            .allocator = hpa_allocator_names[survey->allocator]};
    memcpy(shown.parts, survey->parts, sizeof shown.parts);
    hpa_text rest = survey->rows;
    for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);)
        shown.untouched += row.figures[HPA_SURVEYED_UNTOUCHED];
    return shown;
}

static void list_surveys(hpa_rss_result *self, const hpa_surveys *all)
{
    hpa_map processes = {0};
    size_t chosen = 0;
    HPA_EACH (survey, *all) {
        hpa_map_put(self->pool, &processes, survey->process, 0);
        chosen = survey == self->survey ? self->surveys.count : chosen;
        if (survey->process == self->survey->process)
            HPA_PUSH(self->pool, self->surveys, public_survey(self->selection->profile, survey));
    }
    self->chosen = &self->surveys.items[chosen];
    self->other_processes = processes.count - 1;
}

static void list_parts(hpa_rss_result *self)
{
    const hpa_survey *survey = self->survey;
    hpa_ranking ranking = {0};
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++)
        if (survey->is_lower_bound ? part <= HPA_RSS_PINNED
            : survey->is_partial   ? hpa_figure_of_rss_part(part) != HPA_SURVEYED_FIGURES
                                   : true)
            HPA_PUSH(self->pool, ranking, (hpa_ranked){survey->parts[part], part});
    HPA_SORT(ranking, hpa_by_rank);
    HPA_EACH (part, ranking)
        HPA_PUSH(self->pool, self->entries,
                 (hpa_rss_part_entry){part->id, hpa_rss_part_name(part->id), MEANINGS[part->id],
                                      part->value});
}

static void list_holders(hpa_rss_result *self, hpa_cutoff cutoff)
{
    const hpa_survey_holders *holders = &self->survey->holders;
    hpa_ranking ranking = {0};
    HPA_EACH (holder, *holders)
        HPA_PUSH(self->pool, ranking, (hpa_ranked){holder->bytes, (uint32_t)ranking.count});
    HPA_SORT(ranking, hpa_by_rank);
    HPA_EACH (rank, ranking) {
        const hpa_survey_holder *holder = &holders->items[rank->id];
        if (hpa_makes_the_cut(cutoff, self->holders.count, holder->bytes, self->chosen->total))
            HPA_PUSH(self->pool, self->holders,
                     (hpa_rss_holder){holder->part, hpa_rss_part_name(holder->part), holder->name,
                                      holder->bytes, holder->threads});
    }
}

/* ---- Sites ---- */

typedef struct {
    hpa_rss_result *result;
    hpa_functions functions;
    uint64_t *figures[HPA_SURVEYED_FIGURES]; /* by row */
} site_lister;

static hpa_symbol_id site_of_row(const hpa_selection *selection, uint64_t row)
{
    return hpa_symbol_at(selection, &selection->rows.items[row], 0);
}

/* For each site, the site whose freed blocks left the most of what it pins; the root if unknown. */
static const hpa_symbol_id *hole_makers(const hpa_rss_result *result)
{
    hpa_pool *pool = result->pool;
    const hpa_selection *selection = result->selection;
    hpa_symbol_id *makers = HPA_NEW(pool, hpa_symbol_id, selection->symbols.count);
    uint64_t *most = HPA_NEW(pool, uint64_t, selection->symbols.count);
    hpa_map pairs = {0};
    hpa_numbers sums = {0};
    hpa_text rest = result->survey->rows;
    for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);) {
        hpa_symbol_id site = site_of_row(selection, row.record),
                      maker = row.between == HPA_NONE ? HPA_SYMBOL_ROOT
                                                      : site_of_row(selection, row.between);
        uint32_t pair = hpa_map_put(pool, &pairs, hpa_pair(site, maker), (uint32_t)sums.count);
        while (sums.count <= pair)
            HPA_PUSH(pool, sums, 0);
        sums.items[pair] += row.figures[HPA_SURVEYED_PINNED];
        if (sums.items[pair] > most[site]) {
            most[site] = sums.items[pair];
            makers[site] = maker;
        }
    }
    return makers;
}

static void add_sites(site_lister *self, hpa_rss_list list, hpa_rss_part part, hpa_surveyed figure,
                      hpa_cutoff cutoff)
{
    hpa_rss_result *result = self->result;
    hpa_pool *pool = result->pool;
    bool has_blocks = list == HPA_RSS_SITES && part != HPA_RSS_MAPPED;
    hpa_measure *measure = HPA_NEW(pool, hpa_measure, 1);
    *measure = (hpa_measure){
        .pool = pool,
        .selection = result->selection,
        .metric = HPA_NO_METRIC,
        .name = list == HPA_RSS_UNTOUCHED ? "untouched-bytes" : "resident-bytes",
        .scale = 1,
        .values = self->figures[figure],
        .total = list == HPA_RSS_UNTOUCHED ? result->chosen->heap : result->chosen->total,
        .blocks = has_blocks ? self->figures[HPA_SURVEYED_BLOCKS] : NULL};
    hpa_ranking sites = hpa_rank_sites(measure);
    size_t shown = 0;
    while (shown < sites.count
           && hpa_makes_the_cut(cutoff, shown, sites.items[shown].value, measure->total))
        shown++;
    const hpa_site_entry *entries = hpa_site_entries(measure, sites, shown);
    bool pins = figure == HPA_SURVEYED_PINNED;
    const hpa_symbol_id *makers = pins ? hole_makers(result) : NULL;
    const uint64_t *pinning =
        pins ? hpa_sum_by_site(pool, result->selection, self->figures[HPA_SURVEYED_PINNING]) : NULL;
    for (size_t i = 0; i < shown; i++) {
        hpa_symbol_id site = sites.items[i].id;
        HPA_PUSH(
            pool, result->sites[list],
            (hpa_rss_site_entry){
                entries[i], part, hpa_rss_part_name(part), pins ? pinning[site] : 0,
                pins && makers[site] ? hpa_function_of(&self->functions, makers[site]) : NULL});
    }
}

static int by_value(const void *left, const void *right)
{
    const hpa_rss_site_entry *a = left, *b = right;
    return a->site.value != b->site.value ? HPA_ORDER(b->site.value, a->site.value)
           : a->part != b->part           ? HPA_ORDER(a->part, b->part)
                                          : HPA_ORDER(a->site.function->id, b->site.function->id);
}

static void list_sites(hpa_rss_result *result, hpa_cutoff cutoff)
{
    site_lister self = {result, hpa_functions_of(result->pool, result->selection), {0}};
    for (size_t i = 0; i < HPA_SURVEYED_FIGURES; i++)
        self.figures[i] = HPA_NEW(result->pool, uint64_t, result->selection->rows.count);
    hpa_text rest = result->survey->rows;
    for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);)
        for (size_t i = 0; i < HPA_SURVEYED_FIGURES; i++)
            self.figures[i][row.record] += row.figures[i];
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++)
        if (hpa_figure_of_rss_part(part) != HPA_SURVEYED_FIGURES)
            add_sites(&self, HPA_RSS_SITES, part, hpa_figure_of_rss_part(part), cutoff);
    hpa_rss_sites *sites = &result->sites[HPA_RSS_SITES];
    HPA_SORT(*sites, by_value);
    sites->count = cutoff.top ? HPA_MIN(sites->count, cutoff.top) : sites->count;
    add_sites(&self, HPA_RSS_HOLES, HPA_RSS_PINNED, HPA_SURVEYED_HOLES, cutoff);
    add_sites(&self, HPA_RSS_UNTOUCHED, HPA_RSS_LIVE, HPA_SURVEYED_UNTOUCHED, cutoff);
}

hpa_rss_result *hpa_explain_rss(hpa_pool *pool, const hpa_selection *selection,
                                const hpa_measure_choice *choice, hpa_row_limits limits)
{
    hpa_surveys surveys = hpa_selected_surveys(pool, selection);
    if (!surveys.count)
        return NULL;
    const hpa_survey *survey = chosen_survey(pool, selection->profile, &surveys, choice);
    hpa_rss_result *self = HPA_NEW(pool, hpa_rss_result, 1);
    *self = (hpa_rss_result){
        .pool = pool,
        .selection = selection,
        .survey = survey,
        .map = {(const uint8_t *)survey->cells.data, survey->cells.length, survey->cell_bytes}};
    list_surveys(self, &surveys);
    list_parts(self);
    list_holders(self, hpa_cutoff_of(limits, USUAL_THRESHOLD, USUAL_HOLDERS));
    list_sites(self, hpa_cutoff_of(limits, USUAL_THRESHOLD, USUAL_SITES));
    return self;
}
