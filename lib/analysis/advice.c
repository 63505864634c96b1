#include "analysis/advice.h"

#include "model/units.h"

#include <math.h>

static const char *const GAP_ADVICE[HPA_GAPS] = {
    [HPA_GAP_THRESHOLD] = "Stacks below the profiler's threshold may belong to it; record with "
                          "Massif's --threshold=0, or with heaptrack",
    [HPA_GAP_DEPTH] = "Stacks that the profiler cut short may belong to it; record with a higher "
                      "--num-callers= (DHAT, Memcheck) or --depth= (Massif), or name a function "
                      "nearer to the allocation",
    [HPA_GAP_NO_STACK] = "Memory that has no stack may belong to it; record so that all is listed, "
                         "as with Memcheck's --leak-check=full --show-leak-kinds=all",
    [HPA_GAP_NO_TREE] = "Memory in a snapshot without a tree has no stack, and may belong to it; "
                        "record with Massif's --detailed-freq=1",
    [HPA_GAP_NO_TIMELINE] = "The profile knows what each stack held only at the whole heap's peak; "
                            "record with heaptrack or Massif",
    [HPA_GAP_THINNED] =
        "A converted trace keeps only some snapshots, and a part's own peak may lie "
        "between them; use the profiler's own file, or one that `run` kept under the same budgets",
    [HPA_GAP_MERGED] = "A merged profile has only the sum of its inputs' peaks; use the recordings "
                       "themselves, or merge both sides",
    [HPA_GAP_FILTERED] =
        "The file was written under a filter, which dropped incomplete stacks; use "
        "the unfiltered recording",
    [HPA_GAP_SAMPLED] =
        "The figures are estimated from samples; sample more often, or give several "
        "dumps",
    [HPA_GAP_NO_SAMPLES] = "The profile has no samples; turn the profiler's sampling on",
    [HPA_GAP_LOSS_RECORDS] = "Loss records are missing, and the profile's warning says why; "
                             "Memcheck lists all under --leak-check=full "
                             "--show-leak-kinds=all, without -q or --xtree-leak",
    [HPA_GAP_LATE_START] =
        "The profile lacks what was allocated before it began; record the program "
        "from its start",
    [HPA_GAP_CUT_OFF] = "A cut-off profile cannot pass a check; record a run that ends normally",
};

const char *hpa_verdict_amount(hpa_pool *pool, const hpa_verdict *verdict, double value)
{
    const hpa_measure *unit = verdict->measures[HPA_NEWER].items;
    return hpa_amount_text(pool, unit->selection->profile, unit->dimension, value);
}

static const char *bounds_text(hpa_pool *pool, const hpa_verdict *verdict)
{
    const char *lower = hpa_verdict_amount(pool, verdict, verdict->bounds.lower);
    if (isinf(verdict->bounds.upper))
        return verdict->bounds.lower > 0 ? hpa_format(pool, "is %s or more", lower)
                                         : "has no bound";
    return hpa_format(pool, "lies between %s and %s", lower,
                      hpa_verdict_amount(pool, verdict, verdict->bounds.upper));
}

const char *hpa_why_undecided(hpa_pool *pool, const hpa_verdict *verdict)
{
    const hpa_budget *budget = &verdict->budget;
    hpa_buffer text = {0};
    hpa_append_format(pool, &text, "cannot check '%s': the value %s, and the limit is %s",
                      budget->text, bounds_text(pool, verdict),
                      hpa_verdict_amount(pool, verdict, verdict->limit));
    if (budget->is_percentage && verdict->bounds.lower > verdict->limit)
        hpa_append_string(pool, &text, " or more, as the baseline's value is uncertain too");
    for (hpa_gap gap = HPA_GAPS; gap-- > 0;)
        if (verdict->gaps & HPA_BIT(gap))
            hpa_append_item(pool, &text, ". ", GAP_ADVICE[gap]);
    if (hpa_is_own_peak_budget(budget)
        && (verdict->gaps
            & (HPA_BIT(HPA_GAP_NO_TIMELINE) | HPA_BIT(HPA_GAP_THINNED) | HPA_BIT(HPA_GAP_MERGED))))
        hpa_append_format(pool, &text, ". Or limit the share at the whole heap's peak, with '%s%s'",
                          hpa_share_budget_name(budget),
                          strpbrk(strstr(budget->text, budget->name), ":="));
    return hpa_buffer_string(pool, &text);
}

void hpa_refuse_verdict(hpa_pool *pool, const hpa_verdict *verdict)
{
    hpa_fail(pool, verdict->gaps & HPA_BIT(HPA_GAP_CUT_OFF) ? HPA_BAD_INPUT : HPA_UNSUPPORTED, "%s",
             hpa_why_undecided(pool, verdict));
}

/* Up, to two significant digits. */
static double rounded_up(double value)
{
    double step = pow(10, floor(log10(value)) - 1);
    return ceil(value / step) * step;
}

/* As a budget can be written. */
static const char *workable_limit(hpa_pool *pool, const hpa_verdict *verdict)
{
    static const char *const UNITS[] = {"", "KiB", "MiB", "GiB"};
    double old = verdict->values[HPA_OLD].median, size = verdict->noise;
    if (verdict->budget.is_percentage && old > 0)
        return hpa_format(pool, "%g%%", rounded_up(fmax(100 * size / old, 0.01)));
    if (!verdict->budget.is_growth)
        size += verdict->values[HPA_NEWER].median;
    size_t unit = 0;
    while (verdict->measures[HPA_NEWER].items->dimension == HPA_IN_BYTES && size >= 10 * 1024
           && unit + 1 < HPA_COUNT(UNITS)) {
        size /= 1024;
        unit++;
    }
    return hpa_format(pool, "%.0f%s", ceil(rounded_up(size)), UNITS[unit]);
}

const char *hpa_noise_warning(hpa_pool *pool, const hpa_verdict *verdict)
{
    const hpa_spread *newer = &verdict->values[HPA_NEWER];
    double room = fabs(verdict->limit
                       - verdict->values[verdict->budget.is_growth ? HPA_OLD : HPA_NEWER].median);
    if (verdict->noise <= room)
        return NULL;
    bool is_sampled = verdict->gaps & HPA_BIT(HPA_GAP_SAMPLED);
    return hpa_format(
        pool, "'%s' is tighter than the %s, %s, so %s; %s would work%s", verdict->budget.text,
        is_sampled ? "sampling noise" : "noise between runs",
        hpa_verdict_amount(pool, verdict, verdict->noise),
        is_sampled ? "a smaller change than that goes unseen" : "chance can decide it",
        workable_limit(pool, verdict),
        newer->most > 2 * newer->least ? ". If the files are processes of one run, merge them"
                                       : "");
}
