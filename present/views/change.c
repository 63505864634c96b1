#include "views/change.h"

#include "views/cause_cells.h"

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
    /* -100% would say that nothing is left. */
    if (newer > 0 && newer < old / 1000)
        return "-99.9%";
    return old == 0 || old == newer
               ? NULL
               : hpa_format(pool, "%+.*f%%", fabs(newer - old) < old / 1000 ? 3 : 1,
                            100 * (newer - old) / old);
}

hpa_cell hpa_percent_change_cell(hpa_pool *pool, double old, double newer)
{
    if (old == newer)
        return hpa_real_cell(pool, 0, "0");
    return old == 0 ? (hpa_cell){.text = "new"}
                    : hpa_real_cell(pool, 100 * (newer - old) / old,
                                    hpa_change_percent(pool, old, newer));
}

hpa_cell hpa_signed_cell(const hpa_measure *unit, uint64_t old, uint64_t newer)
{
    hpa_pool *pool = unit->selection->pool;
    bool falls = newer < old;
    hpa_cell size = hpa_rounded_cell(unit, hpa_distance_between(old, newer));
    const char *digits =
        size.kind == HPA_CELL_NUMBER ? size.data : hpa_format(pool, "%" PRIu64, size.integer);
    return (hpa_cell){.kind = HPA_CELL_NUMBER,
                      .tone = falls         ? HPA_GOOD
                              : newer > old ? HPA_BAD
                                            : HPA_PLAIN,
                      .text = old != newer ? hpa_format(pool, "%c%s", falls ? '-' : '+', size.text)
                                           : "0",
                      .data = hpa_format(pool, "%s%s", falls ? "-" : "", digits)};
}

hpa_cell hpa_toned_change_cell(const hpa_measure *unit, double old, double newer, bool is_real)
{
    return hpa_toned(
        !is_real      ? HPA_FAINT
        : newer > old ? HPA_BAD
                      : HPA_GOOD,
        hpa_real_cell(unit->selection->pool, newer - old, hpa_change_text(unit, old, newer)));
}

/* "Peak grew 53.2% (+516.1 KiB)" */
static const char *opening_text(const hpa_diff_result *diff, const char *subject)
{
    const hpa_diff_entry *whole = hpa_diff_at(diff, 0);
    uint64_t old = whole->old_total, newer = whole->new_total;
    if (old == newer)
        return hpa_format(diff->pool, "%s is unchanged, at %s", subject,
                          hpa_rounded_cell(&diff->unit, newer).text);
    const char *percent = hpa_change_percent(diff->pool, (double)old, (double)newer);
    return hpa_format(diff->pool, "%s %s %s (%s)", subject, newer > old ? "grew" : "shrank",
                      percent ? percent + 1 : "from nothing",
                      hpa_signed_cell(&diff->unit, old, newer).text);
}

static const char *main_change_sentence(const hpa_diff_result *diff, const char *subject)
{
    hpa_pool *pool = diff->pool;
    const hpa_diff_entry *whole = hpa_diff_at(diff, 0), *site = whole->main_change;
    uint64_t change = hpa_distance_between(whole->old_total, whole->new_total);
    const char *opening = opening_text(diff, subject);
    bool is_noise = change <= HPA_MAX(whole->precision, whole->noise);
    if (!change)
        return hpa_format(pool, "%s.", opening);
    if (!site)
        return hpa_format(pool, "%s, %s %s.", opening,
                          is_noise ? "which is within"
                                   : "though no single site changed by more than",
                          whole->noise_source);
    if (is_noise)
        opening = hpa_format(pool, "%s, which is within %s", opening, whole->noise_source);
    const char *phrase = hpa_cause_phrase(pool, hpa_named_function(site)->short_name, site->cause);
    uint64_t own_change = hpa_distance_between(site->old_self, site->new_self);
    return own_change > change || is_noise
               ? hpa_format(pool, "%s. The largest change is %s in %s.", opening,
                            hpa_signed_cell(&diff->unit, site->old_self, site->new_self).text,
                            phrase)
               : hpa_format(pool, "%s, %s of it in %s.", opening,
                            hpa_rounded_cell(&diff->unit, own_change).text, phrase);
}

/* A new leak must not hide behind one that was fixed. */
const char *hpa_change_sentence(const hpa_diff_result *diff, const char *subject)
{
    const hpa_diff_entry *whole = hpa_diff_at(diff, 0);
    const char *sentence = main_change_sentence(diff, subject);
    const hpa_diff_entry *riser = whole->new_total <= whole->old_total && hpa_diff_concern(diff) > 1
                                      ? hpa_largest_rise_entry(diff)
                                      : NULL;
    if (!riser)
        return sentence;
    return hpa_format(
        diff->pool, "%s But it grew by %s in %s.", sentence,
        hpa_rounded_cell(&diff->unit, riser->new_self - riser->old_self).text,
        hpa_cause_phrase(diff->pool, hpa_named_function(riser)->short_name, riser->cause));
}

/* ---- The table ---- */

/* `values` has the old and the new one. It is NULL for a line that only has text. */
static void add_line(hpa_table *table, const hpa_diff_result *diff, const uint64_t *values,
                     hpa_cell site)
{
    hpa_cell change =
        values ? hpa_signed_cell(&diff->unit, values[HPA_OLD], values[HPA_NEWER]) : (hpa_cell){0};
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Change", HPA_RIGHT,
                 site.tone == HPA_FAINT ? hpa_toned(HPA_PLAIN, change) : change);
    hpa_add_cell(table, NULL, "Old", HPA_RIGHT | HPA_OPTIONAL,
                 values ? hpa_rounded_cell(&diff->unit, values[HPA_OLD]) : (hpa_cell){0});
    hpa_add_cell(table, NULL, "New", HPA_RIGHT | HPA_OPTIONAL,
                 values ? hpa_rounded_cell(&diff->unit, values[HPA_NEWER]) : (hpa_cell){0});
    hpa_add_cell(table, NULL, "Site", HPA_NAMES, site);
}

static void add_note(hpa_table *table, const hpa_diff_result *diff, const char *note)
{
    hpa_cell cell = hpa_toned(HPA_FAINT, hpa_text_cell(note));
    cell.guide = "  ";
    if (note && *note)
        add_line(table, diff, NULL, cell);
}

static const char *place_text(hpa_pool *pool, const hpa_site_cause *cause)
{
    const char *place = hpa_cause_place(pool, cause);
    bool has_moved = place && !cause->lines && cause->old_line && cause->line
                     && hpa_same(hpa_base_name(cause->old_file), hpa_base_name(cause->file))
                     && cause->old_line != cause->line;
    return has_moved ? hpa_format(pool, "%s (was %" PRIu32 ")", place, cause->old_line) : place;
}

static const char *remark_text(hpa_pool *pool, const hpa_diff_entry *site)
{
    double factor = hpa_ratio(site->new_self, site->old_self);
    if (site->change == HPA_APPEARED || site->change == HPA_VANISHED)
        return site->change == HPA_APPEARED ? "new" : "gone";
    if (site->change == HPA_CROSSED_THRESHOLD)
        return NULL;
    return factor >= 2 ? hpa_format(pool, "%.1f times", factor)
                       : hpa_change_percent(pool, (double)site->old_self, (double)site->new_self);
}

static const char *relation_text(hpa_pool *pool, const hpa_diff_entry *site)
{
    if (site->is_renamed)
        return hpa_format(pool, "renamed from %s", site->old_function->short_name);
    const char *file = site->is_moved ? site->old_function->file : NULL;
    return file ? hpa_format(pool, "moved from %s", hpa_base_name(file)) : NULL;
}

static const char *trend_text(const hpa_diff_result *diff, const hpa_diff_entry *site)
{
    int change = hpa_steady_growth_change(diff, site);
    return !change      ? NULL
           : change > 0 ? "now keeps growing until the peak; it did not in the old run"
                        : "no longer keeps growing until the peak, as it did in the old run";
}

static void add_site(hpa_table *table, const hpa_diff_result *diff, const hpa_diff_entry *site,
                     bool with_trend)
{
    const hpa_site_cause *cause = site->cause;
    hpa_cell name = hpa_symbol_cell(diff->measures[hpa_named_side(site)]->selection,
                                    hpa_named_function(site)->id);
    name.link = site->new_function && site->new_total ? name.link : 0;
    /* The number of a line that only the old build has would lead to another line of the new one.
     */
    bool is_line_gone = site->new_self < site->old_self && !cause->old_line;
    add_line(table, diff, (uint64_t[]){site->old_self, site->new_self},
             hpa_site_cell(table->pool, name,
                           is_line_gone ? NULL : hpa_cause_frame(table->pool, cause),
                           place_text(table->pool, cause), remark_text(table->pool, site)));
    add_note(table, diff, relation_text(table->pool, site));
    if (cause->through)
        add_note(table, diff, hpa_format(table->pool, "allocates through %s", cause->through));
    if (cause->called_from)
        add_note(table, diff, hpa_format(table->pool, "called from %s", cause->called_from));
    if (site->change == HPA_CROSSED_THRESHOLD)
        add_note(table, diff,
                 "may be unchanged: the profiler hides sites this small in one of the runs");
    else if (with_trend)
        add_note(table, diff, trend_text(diff, site));
}

typedef struct {
    size_t count;
    uint64_t values[HPA_SIDES];
} fold;

static void add_fold(hpa_table *table, const hpa_diff_result *diff, const fold *folded,
                     const char *singular, const char *ending)
{
    if (folded->count)
        add_line(
            table, diff, folded->values,
            hpa_toned(HPA_FAINT, hpa_text_cell(hpa_format(
                                     table->pool, "%s%s",
                                     hpa_counted(table->pool, folded->count, singular), ending))));
}

hpa_table *hpa_changes_table(const hpa_diff_result *diff, hpa_row_limits limits, size_t usual_rows)
{
    hpa_pool *pool = diff->measures[HPA_NEWER]->selection->pool;
    hpa_cutoff cutoff = hpa_cutoff_of(hpa_never_complete(limits), USUAL_THRESHOLD, usual_rows);
    const hpa_diff_entry *totals = hpa_diff_at(diff, 0), *site;
    uint64_t whole = HPA_MAX(totals->old_total, totals->new_total);
    hpa_ids shown = {0};
    fold smaller = {0}, imprecise = {0}, unchanged = {0};
    for (uint32_t index = 1; (site = hpa_diff_at(diff, index)); index++) {
        if (!site->old_self && !site->new_self)
            continue;
        fold *into =
            site->change == HPA_UNCHANGED                                        ? &unchanged
            : site->change == HPA_WITHIN_PRECISION && !limits.threshold.is_given ? &imprecise
            : hpa_makes_the_cut(cutoff, shown.count,
                                hpa_distance_between(site->old_self, site->new_self), whole)
                    || (!shown.count && !limits.threshold.is_given)
                ? NULL
                : &smaller;
        /* A renamed site gets a row even if its value did not change, unless it is tiny. */
        if ((site->is_renamed || site->is_moved)
            && hpa_makes_the_cut(cutoff, shown.count, site->new_self, whole))
            into = NULL;
        if (!into) {
            HPA_PUSH(pool, shown, index);
            continue;
        }
        into->values[HPA_OLD] += site->old_self;
        into->values[HPA_NEWER] += site->new_self;
        into->count++;
    }
    hpa_table *table = hpa_table_new(pool);
    hpa_explain_entries(diff, &shown);
    for (size_t row = 0; row < shown.count; row++)
        add_site(table, diff, hpa_diff_at(diff, shown.items[row]), row < WATCHED_SITES);
    const char *hint = hpa_format(pool, " (%s 0 lists them)", hpa_option_name(pool, "threshold"));
    add_fold(table, diff, &smaller, "smaller change", hint);
    add_fold(table, diff, &imprecise, "change",
             hpa_format(pool, " within %s%s", totals->noise_source, hint));
    add_fold(table, diff, &unchanged, "site", " unchanged");
    return table;
}
