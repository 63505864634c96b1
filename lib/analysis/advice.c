#include "analysis/advice.h"

#include "analysis/unseen.h"
#include "base/option_name.h"
#include "model/units.h"

#include <math.h>

static const char *const GAP_ADVICE[HPA_GAPS] = {
    [HPA_GAP_THRESHOLD] =
        "Stacks below the profiler's threshold were left out, and may count towards the budget; "
        "record with Massif's --threshold=0, or with heaptrack",
    [HPA_GAP_DEPTH] =
        "Stacks that end before main may count towards the budget; record with `hpanalyze run`, or "
        "with a higher --num-callers= (DHAT, Memcheck) or --depth= (Massif). For jemalloc, "
        "gperftools and the sanitizers, build with -fno-omit-frame-pointer",
    [HPA_GAP_NAMELESS] = "Frames without names may count towards the budget, and so may inlined "
                         "functions, which Valgrind writes without their class; build with -g, and "
                         "record with `hpanalyze run` or check where the binaries are at hand",
    [HPA_GAP_DROPPED_FRAMES] =
        "Frames were hidden or folded before the file was written, and may have "
        "matched; use the recording itself",
    [HPA_GAP_UNSURE_NAMES] =
        "The names come from a binary that is newer than the profile, so any stack "
        "may count towards the budget; name the build that ran, as the warning says",
    [HPA_GAP_NO_STACK] =
        "Memory that has no stack may count towards the budget; make the profiler list all of it, "
        "as with Memcheck's --leak-check=full --show-leak-kinds=all",
    [HPA_GAP_NO_TREE] = "Massif recorded no stacks for some snapshots, and their memory may count "
                        "towards the budget; record with Massif's --detailed-freq=1",
    [HPA_GAP_NO_TIMELINE] = "The profile knows what each stack held only at the whole heap's peak; "
                            "record with `hpanalyze run`, heaptrack or Massif",
    [HPA_GAP_SHARE_ONLY] = "The profile knows what each stack held only at this metric's overall "
                           "peak; limit the whole figure, or the total that the stacks took",
    [HPA_GAP_ENDED_EARLY] =
        "A process ended before the run did, so it is not known whether its memory was still "
        "rising; record that program by itself, or leave it out with a label such as program=NAME",
    [HPA_GAP_RSS_SAMPLES] = "The RSS in a span is known only from samples, and a burst between two "
                            "may have reached the whole run's peak; limit the whole run instead",
    [HPA_GAP_THINNED] =
        "A stored trace keeps only some snapshots, and the peak of a span or a pattern may lie "
        "between them; use the profiler's own file, or one that `run` kept under the same budgets",
    [HPA_GAP_MERGED] = "It is not known whether the processes had their peaks at the same time, so "
                       "the peak lies between the largest one's and their sum; allow for the sum, "
                       "or record the process that matters by itself",
    [HPA_GAP_FILTERED] =
        "The file was written under a filter, which dropped incomplete stacks; use "
        "the unfiltered recording",
    [HPA_GAP_SNAPPED] =
        "The span was moved to the nearest detailed snapshots, which leaves out some of "
        "it; record with heaptrack, or with Massif's --detailed-freq=1",
    [HPA_GAP_UNSURVEYED] =
        "The part may have been larger between two surveys; limit it at the exit "
        "with end-rss-PART-bytes, or limit the whole with peak-rss-bytes",
    [HPA_GAP_NO_LAST_SURVEY] = "Only a survey at the exit of a run's one process bounds it; start "
                               "the program directly and "
                               "let it exit, or record each process by itself with -o NAME.%p.hpz",
    [HPA_GAP_UNTOLD] = "Some heap pages could not be told apart, and may belong to it; `hpanalyze "
                       "rss` says why",
    [HPA_GAP_RISING] =
        "Some sites still rise at the end, though not steadily, and may be leaks; `hpanalyze "
        "growth` lists them. Record a longer run, which shows whether they stop rising",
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

/* Up, to two significant digits. */
static double rounded_up(double value)
{
    double step = pow(10, floor(log10(value)) - 1);
    return ceil(value / step) * step;
}

/* A limit as it can be written in the verdict's budget. For a growth, `amount` is that growth. */
static const char *written_limit(hpa_pool *pool, const hpa_verdict *verdict, double amount)
{
    static const char *const UNITS[] = {"", "KiB", "MiB", "GiB"};
    double old = verdict->values[HPA_OLD];
    if (verdict->budget.is_percentage && old > 0)
        return hpa_format(pool, "%g%%", rounded_up(fmax(100 * amount / old, 0.01)));
    size_t unit = 0;
    while (verdict->measures[HPA_NEWER].items->dimension == HPA_IN_BYTES && amount >= 10 * 1024
           && unit + 1 < HPA_COUNT(UNITS)) {
        amount /= 1024;
        unit++;
    }
    return hpa_format(pool, "%.0f%s", ceil(rounded_up(fmax(amount, 1))), UNITS[unit]);
}

/* The lowest limit that these recordings would keep. */
static const char *limit_that_passes(hpa_pool *pool, const hpa_verdict *verdict)
{
    return written_limit(pool, verdict,
                         verdict->bounds.upper
                             - (verdict->budget.is_growth ? verdict->values[HPA_OLD] : 0));
}

/* The noise falls with the square root of the period. A period that would bring it down to half of
 * the room that the budget leaves is rounded to a power of two, as jemalloc needs. */
static const char *sampling_advice(hpa_pool *pool, const hpa_verdict *verdict)
{
    double room = fabs(verdict->limit - verdict->values[HPA_NEWER]);
    /* A growth that is within the noise is most likely none. */
    if (verdict->budget.is_growth
        && verdict->values[HPA_NEWER] - verdict->values[HPA_OLD] <= verdict->sampling_noise)
        room = verdict->limit - verdict->values[HPA_OLD];
    double share = room / verdict->sampling_noise / 2;
    const char *noise = hpa_verdict_amount(pool, verdict, verdict->sampling_noise);
    if (share >= 1 || verdict->measures[HPA_NEWER].items->dimension != HPA_IN_BYTES)
        return hpa_format(pool,
                          "The figures are estimated from samples, and can be off by %s; sample "
                          "more often",
                          noise);
    double period = exp2(floor(log2(fmax(verdict->period * share * share, 1))));
    return hpa_format(pool,
                      "The figures are estimated from samples, and can be off by %s; sample more "
                      "often: every %s in place of every %s",
                      noise, hpa_size(pool, period), hpa_size(pool, verdict->period));
}

static const char *relation_advice(hpa_pool *pool, const hpa_verdict *verdict)
{
    const hpa_build *build = verdict->unrelated;
    const char *option = hpa_option_name(pool, "files-are");
    if (build->relation == HPA_PROCESSES)
        return "The files are processes of one run, and their timelines cannot be added up; check "
               "each by itself";
    if (build->relation == HPA_SEPARATE_RUNS)
        return hpa_format(pool,
                          "A median is taken only of repeats of one command, and the %zu runs are "
                          "not shown to be that: %s. If they are, give %s repeats",
                          build->runs.count, build->reason, option);
    return hpa_format(
        pool,
        "The files do not show whether they are separate runs, or processes of one "
        "run whose figures add up: %s. Give %s runs to judge each by itself, or processes to add "
        "them up; repeats allows a median, and dumps joins the dumps of one process",
        build->reason, option);
}

static void append_evidence_advice(hpa_pool *pool, hpa_buffer *text, const hpa_verdict *verdict)
{
    const char *previous = NULL;
    for (hpa_omission omission = 0; omission < HPA_OMISSION_KINDS; omission++) {
        const char *advice = hpa_omission_table[omission].advice;
        if (!(verdict->omissions & HPA_BIT(omission)) || hpa_same(advice, previous))
            continue;
        hpa_append_item(pool, text, ". ", advice);
        previous = advice;
    }
    if (!previous)
        hpa_append_item(pool, text, ". ",
                        "The profile does not show that it covers a whole run; record it again");
}

static const char *advice_on(hpa_pool *pool, const hpa_verdict *verdict, hpa_gap gap)
{
    return gap == HPA_GAP_SAMPLED    ? sampling_advice(pool, verdict)
           : gap == HPA_GAP_RELATION ? relation_advice(pool, verdict)
           : gap == HPA_GAP_UNSEEN   ? hpa_unseen_memory_text(pool, verdict->blind)
                                     : GAP_ADVICE[gap];
}

const char *hpa_why_undecided(hpa_pool *pool, const hpa_verdict *verdict)
{
    const hpa_budget *budget = &verdict->budget;
    if (verdict->unlike)
        return hpa_format(pool, "cannot check '%s'. %s", budget->text, verdict->unlike);
    hpa_buffer text = {0};
    hpa_append_format(pool, &text, "cannot check '%s': the value %s, and the limit is %s",
                      budget->text, bounds_text(pool, verdict),
                      hpa_verdict_amount(pool, verdict, verdict->limit));
    if (budget->is_percentage && verdict->bounds.lower > verdict->limit)
        hpa_append_string(pool, &text, " or more, as the baseline's value is uncertain too");
    /* Without evidence there is no upper bound, and nothing else matters until that is mended. */
    if (verdict->gaps & HPA_BIT(HPA_GAP_NO_EVIDENCE)) {
        append_evidence_advice(pool, &text, verdict);
        return hpa_buffer_string(pool, &text);
    }
    for (hpa_gap gap = HPA_GAPS; gap-- > 0;)
        if (verdict->gaps & HPA_BIT(gap))
            hpa_append_item(pool, &text, ". ", advice_on(pool, verdict, gap));
    if (hpa_is_own_peak_budget(budget)
        && !verdict->measures[HPA_NEWER].items->selection->profile->coverage.span
        && (verdict->gaps & (HPA_BIT(HPA_GAP_NO_TIMELINE) | HPA_BIT(HPA_GAP_THINNED))))
        hpa_append_format(pool, &text, ". Or limit the share at the whole heap's peak, with '%s%s'",
                          hpa_share_budget_name(budget),
                          strpbrk(strstr(budget->text, budget->name), ":="));
    if ((verdict->gaps & (HPA_BIT(HPA_GAP_SAMPLED) | HPA_BIT(HPA_GAP_RISING)))
        && !isinf(verdict->bounds.upper))
        hpa_append_format(pool, &text, ". A budget of %s would work on these recordings",
                          limit_that_passes(pool, verdict));
    return hpa_buffer_string(pool, &text);
}

const char *hpa_noise_warning(hpa_pool *pool, const hpa_verdict *verdict)
{
    double middle = verdict->spreads[verdict->budget.is_growth ? HPA_OLD : HPA_NEWER].median;
    /* A run that is over a limit is over it, whatever the other runs show. */
    if (!verdict->budget.is_growth && verdict->result != HPA_KEPT)
        return NULL;
    /* Sampling noise is a part of the bounds, so it never decides a verdict. */
    if ((verdict->gaps & HPA_BIT(HPA_GAP_SAMPLED))
        || verdict->noise <= fabs(verdict->limit - middle))
        return NULL;
    return hpa_format(
        pool,
        "'%s' is tighter than the noise between runs, %s, so chance can decide it; %s would work",
        verdict->budget.text, hpa_verdict_amount(pool, verdict, verdict->noise),
        written_limit(pool, verdict, verdict->noise + (verdict->budget.is_growth ? 0 : middle)));
}
