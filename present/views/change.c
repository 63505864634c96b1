#include "views/change.h"

#include "analysis/growth.h"

#include <math.h>

enum { WATCHED_SITES = 3 };
static const double USUAL_THRESHOLD = 0.05;

const char *hpa_change_text(const hpa_measure *measure, double old, double newer)
{
    const hpa_selection *selection = measure->selection;
    return old == newer ? "0"
                        : hpa_format(selection->pool, "%c%s", newer > old ? '+' : '-',
                                     hpa_amount_text(selection->pool, selection->profile,
                                                     measure->dimension, fabs(newer - old)));
}

const char *hpa_change_percent(hpa_pool *pool, double old, double newer)
{
    return old == 0 || old == newer
               ? NULL
               : hpa_format(pool, "%+.*f%%", fabs(newer - old) < old / 1000 ? 3 : 1,
                            100 * (newer - old) / old);
}

hpa_cell hpa_side_cell(const hpa_diff *diff, uint64_t value)
{
    hpa_measure scaled = *diff->measures[HPA_NEWER];
    scaled.scale = diff->scale;
    return hpa_rounded_cell(&scaled, value);
}

hpa_cell hpa_change_cell(const hpa_diff *diff, const uint64_t values[HPA_SIDES])
{
    const hpa_measure *measure = diff->measures[HPA_NEWER];
    bool falls = values[HPA_NEWER] < values[HPA_OLD];
    hpa_cell size = hpa_side_cell(diff, hpa_distance(values));
    const char *digits = size.kind == HPA_CELL_NUMBER
                             ? size.data
                             : hpa_format(measure->selection->pool, "%" PRIu64, size.integer);
    return (hpa_cell){
        .kind = HPA_CELL_NUMBER,
        .tone = falls                  ? HPA_GOOD
                : hpa_distance(values) ? HPA_BAD
                                       : HPA_PLAIN,
        .text = hpa_distance(values)
                    ? hpa_format(measure->selection->pool, "%c%s", falls ? '-' : '+', size.text)
                    : "0",
        .data = hpa_format(measure->selection->pool, "%s%s", falls ? "-" : "", digits)};
}

const char *hpa_noise_name(const hpa_diff *diff)
{
    if (diff->variances[HPA_OLD] + diff->variances[HPA_NEWER] > 0)
        return "the sampling noise";
    return diff->spreads[HPA_OLD].runs + diff->spreads[HPA_NEWER].runs > HPA_SIDES
                   && diff->noise >= diff->precision
               ? "the noise between runs"
               : "the profiler's precision";
}

/* "Peak grew 53.2% (+516.1 KiB)" */
static const char *opening_text(hpa_pool *pool, const hpa_diff *diff, const char *subject)
{
    if (!hpa_distance(diff->totals))
        return hpa_format(pool, "%s is unchanged, at %s", subject,
                          hpa_side_cell(diff, diff->totals[HPA_NEWER]).text);
    const char *percent =
        hpa_change_percent(pool, (double)diff->totals[HPA_OLD], (double)diff->totals[HPA_NEWER]);
    return hpa_format(pool, "%s %s %s (%s)", subject,
                      diff->totals[HPA_NEWER] > diff->totals[HPA_OLD] ? "grew" : "shrank",
                      percent ? percent + 1 : "from nothing",
                      hpa_change_cell(diff, diff->totals).text);
}

hpa_change_headline hpa_headline_of_change(const hpa_diff *diff, const char *subject)
{
    hpa_pool *pool = diff->measures[HPA_NEWER]->pool;
    uint64_t change = hpa_distance(diff->totals);
    const char *opening = opening_text(pool, diff, subject);
    uint32_t id = change ? hpa_main_change(diff) : HPA_NONE;
    bool is_noise = change <= HPA_MAX(diff->precision, diff->noise);
    if (!change)
        return (hpa_change_headline){.sentence = hpa_format(pool, "%s.", opening)};
    if (id == HPA_NONE)
        return (hpa_change_headline){
            .sentence = hpa_format(pool, "%s, %s %s.", opening,
                                   is_noise ? "which is within" : "in no one site by more than",
                                   hpa_noise_name(diff))};
    if (is_noise)
        opening = hpa_format(pool, "%s, which is within %s", opening, hpa_noise_name(diff));
    const hpa_changed_function *function = &diff->functions.items[id];
    int side = hpa_naming_side(function);
    const hpa_selection *selection = diff->measures[side]->selection;
    hpa_change_headline headline = {
        .site = selection->symbols.items[function->symbols[side]].name,
        .cause = hpa_describe_changes(diff, &(hpa_ids){&id, 1, 0}).items->cause};
    const char *phrase =
        hpa_cause_phrase(pool, hpa_plain_name(selection, function->symbols[side]), &headline.cause);
    headline.sentence =
        hpa_distance(function->self) > change || is_noise
            ? hpa_format(pool, "%s. The largest change is %s in %s.", opening,
                         hpa_change_cell(diff, function->self).text, phrase)
            : hpa_format(pool, "%s, %s of it in %s.", opening,
                         hpa_side_cell(diff, hpa_distance(function->self)).text, phrase);
    return headline;
}

/* ---- The table ---- */

static void add_line(hpa_table *table, const hpa_diff *diff, const uint64_t *values, hpa_cell site)
{
    hpa_cell change = values ? hpa_change_cell(diff, values) : (hpa_cell){0};
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Change", HPA_RIGHT,
                 site.tone == HPA_FAINT ? hpa_toned(HPA_PLAIN, change) : change);
    hpa_add_cell(table, NULL, "Old", HPA_RIGHT | HPA_OPTIONAL,
                 values ? hpa_side_cell(diff, values[HPA_OLD]) : (hpa_cell){0});
    hpa_add_cell(table, NULL, "New", HPA_RIGHT | HPA_OPTIONAL,
                 values ? hpa_side_cell(diff, values[HPA_NEWER]) : (hpa_cell){0});
    hpa_add_cell(table, NULL, "Site", HPA_NAMES, site);
}

static void add_note(hpa_table *table, const hpa_diff *diff, const char *note)
{
    hpa_cell cell = hpa_toned(HPA_FAINT, hpa_text_cell(note));
    cell.guide = "  ";
    if (note && *note)
        add_line(table, diff, NULL, cell);
}

static const char *place_text(hpa_pool *pool, const hpa_cause *cause)
{
    const hpa_frame *old = cause->old_frame;
    const char *place = hpa_cause_place(pool, cause);
    bool has_moved = place && !cause->lines && old && old->line && cause->frame->line
                     && hpa_same(hpa_base_name(old->file), hpa_base_name(cause->frame->file))
                     && old->line != cause->frame->line;
    return has_moved ? hpa_format(pool, "%s (was %" PRIu32 ")", place, old->line) : place;
}

static const char *remark_text(hpa_pool *pool, const hpa_changed_function *function)
{
    double factor = hpa_ratio(function->self[HPA_NEWER], function->self[HPA_OLD]);
    if (function->kind == HPA_APPEARED || function->kind == HPA_VANISHED)
        return function->kind == HPA_APPEARED ? "new" : "gone";
    if (function->kind == HPA_CROSSED_THRESHOLD)
        return NULL;
    return factor >= 2 ? hpa_format(pool, "%.1f times", factor)
                       : hpa_change_percent(pool, (double)function->self[HPA_OLD],
                                            (double)function->self[HPA_NEWER]);
}

const char *hpa_former_name(const hpa_diff *diff, const hpa_changed_function *function,
                            hpa_relation relation)
{
    if (function->relation != relation)
        return NULL;
    const hpa_symbol *old =
        &diff->measures[HPA_OLD]->selection->symbols.items[function->symbols[HPA_OLD]];
    return relation == HPA_RENAMED ? old->name : old->file;
}

static const char *relation_text(hpa_pool *pool, const hpa_diff *diff,
                                 const hpa_changed_function *function)
{
    if (function->relation == HPA_RENAMED)
        return hpa_format(
            pool, "renamed from %s",
            hpa_plain_name(diff->measures[HPA_OLD]->selection, function->symbols[HPA_OLD]));
    const char *file = hpa_former_name(diff, function, HPA_MOVED);
    return file ? hpa_format(pool, "moved from %s", hpa_base_name(file)) : NULL;
}

static const char *trend_text(const hpa_diff *diff, const hpa_changed_function *function)
{
    bool grows[HPA_SIDES] = {false, false};
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_selection *selection = diff->measures[side]->selection;
        hpa_symbol_id symbol = function->symbols[side];
        if (diff->measures[side]->snapshot || !selection->profile->snapshots.count
            || !function->self[side])
            return NULL;
        grows[side] = hpa_site_rises_steadily(diff->measures[side]->pool, selection, symbol);
    }
    if (grows[HPA_OLD] == grows[HPA_NEWER])
        return NULL;
    return grows[HPA_NEWER] ? "did not keep growing before; now grows until the peak"
                            : "grew until the peak before; no longer does";
}

static void add_site(hpa_table *table, const hpa_diff *diff, const hpa_site_change *site,
                     bool with_trend)
{
    const hpa_changed_function *function = site->function;
    int side = hpa_naming_side(function);
    hpa_cell name = hpa_symbol_cell(diff->measures[side]->selection, function->symbols[side]);
    name.link = side == HPA_NEWER && function->total[side] ? name.link : 0;
    add_line(table, diff, function->self,
             hpa_site_cell(table->pool, name, site->cause.frame,
                           place_text(table->pool, &site->cause),
                           remark_text(table->pool, function)));
    add_note(table, diff, relation_text(table->pool, diff, function));
    hpa_buffer how = {0};
    hpa_append_string(table->pool, &how, site->cause.through);
    if (site->cause.called_from)
        hpa_append_item(table->pool, &how, ", ",
                        hpa_format(table->pool, "called from %s", site->cause.called_from));
    add_note(table, diff, hpa_buffer_string(table->pool, &how));
    if (function->kind == HPA_CROSSED_THRESHOLD)
        add_note(table, diff, "only crossed the profiler's threshold; it may not have changed");
    else if (with_trend)
        add_note(table, diff, trend_text(diff, function));
}

typedef struct {
    size_t count;
    uint64_t values[HPA_SIDES];
} fold;

static void add_fold(hpa_table *table, const hpa_diff *diff, const fold *folded,
                     const char *singular, const char *ending)
{
    if (folded->count)
        add_line(
            table, diff, folded->values,
            hpa_toned(HPA_FAINT, hpa_text_cell(hpa_format(
                                     table->pool, "%s%s",
                                     hpa_counted(table->pool, folded->count, singular), ending))));
}

hpa_table *hpa_changes_table(const hpa_diff *diff, hpa_row_limits limits, size_t usual_rows)
{
    hpa_pool *pool = diff->measures[HPA_NEWER]->selection->pool;
    hpa_cutoff cutoff = hpa_cutoff_of(hpa_never_complete(limits), USUAL_THRESHOLD, usual_rows);
    uint64_t whole = HPA_MAX(diff->totals[HPA_OLD], diff->totals[HPA_NEWER]);
    hpa_ids shown = {0};
    fold smaller = {0}, imprecise = {0}, unchanged = {0};
    HPA_EACH (id, diff->order) {
        const hpa_changed_function *function = &diff->functions.items[*id];
        if (!function->self[HPA_OLD] && !function->self[HPA_NEWER])
            continue;
        fold *into = function->kind == HPA_UNCHANGED ? &unchanged
                     : function->kind == HPA_WITHIN_PRECISION && !limits.threshold.is_given
                         ? &imprecise
                     : hpa_makes_the_cut(cutoff, shown.count, hpa_distance(function->self), whole)
                             || (!shown.count && !limits.threshold.is_given)
                         ? NULL
                         : &smaller;
        /* A rename is told even where nothing else changed, if the site is not a trifle. */
        if (function->relation != HPA_IN_PLACE
            && hpa_makes_the_cut(cutoff, shown.count, function->self[HPA_NEWER], whole))
            into = NULL;
        if (!into)
            HPA_PUSH(pool, shown, *id);
        for (int side = 0; into && side < HPA_SIDES; side++)
            into->values[side] += function->self[side];
        if (into)
            into->count++;
    }
    hpa_table *table = hpa_table_new(pool);
    hpa_site_changes sites = hpa_describe_changes(diff, &shown);
    HPA_EACH (site, sites)
        add_site(table, diff, site, site < sites.items + WATCHED_SITES);
    const char *hint = hpa_format(pool, " (%s 0 lists them)", hpa_option_name(pool, "threshold"));
    add_fold(table, diff, &smaller, "smaller change", hint);
    add_fold(table, diff, &imprecise, "change",
             hpa_format(pool, " within %s%s", hpa_noise_name(diff), hint));
    add_fold(table, diff, &unchanged, "site", " unchanged");
    return table;
}
