#include "views/check.h"

#include "model/units.h"
#include "views/cause_cells.h"
#include "views/spread_cells.h"

#include <ctype.h>
#include <math.h>

enum { USUAL_CAUSES = 5, NAMED_SITES = 3 };

/* ---- One budget in words ---- */

static const char *amount_text(hpa_pool *pool, const hpa_outcome *outcome, double value)
{
    return hpa_amount_text(pool, outcome->measure->selection->profile, outcome->measure->dimension,
                           value);
}

static const char *limit_text(hpa_pool *pool, const hpa_outcome *outcome)
{
    const hpa_check_entry *entry = outcome->entry;
    const char *amount = amount_text(pool, outcome, (double)entry->amount);
    if (!entry->is_percentage)
        return amount;
    return entry->amount ? hpa_format(pool, "%g%% or %s, whichever is more", entry->percent, amount)
                         : hpa_format(pool, "%g%%", entry->percent);
}

static const char *subject_of(hpa_pool *pool, const hpa_outcome *outcome)
{
    const hpa_check_entry *entry = outcome->entry;
    /* The sentence on an exceeded budget goes on to name the site. */
    if (entry->is_per_site)
        return hpa_format(pool, "%s of %s", entry->title,
                          entry->is_exceeded && entry->has_stacks ? "one site"
                          : entry->site                           ? entry->site
                                                                  : "any site");
    if (entry->pattern)
        return hpa_format(pool, "%s under '%s'", entry->title, entry->pattern);
    return outcome->measure->selection->is_filtered && outcome->measure->values
               ? hpa_format(pool, "%s of the selected stacks", entry->title)
               : entry->title;
}

static hpa_table *sites_table(hpa_pool *pool, const hpa_outcome *outcome)
{
    const hpa_check_entry *entry = outcome->entry;
    const hpa_measure *measure = outcome->measure;
    const char *title = hpa_same(measure->name, "rise-bytes")       ? "Rise"
                        : hpa_same(measure->name, "resident-bytes") ? "Resident"
                                                                    : hpa_measure_title(measure);
    hpa_table *table = hpa_table_new(pool);
    for (const hpa_site_entry *site = entry->sites; site && site < entry->sites + entry->site_count;
         site++) {
        hpa_begin_row(table);
        hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                     hpa_share_cell(pool, site->value, site->measured->total));
        hpa_add_cell(table, NULL, title, HPA_RIGHT, hpa_rounded_cell(measure, site->value));
        hpa_add_symbol_cells(table, measure->selection, site->function->id, 0, "Site");
        hpa_add_line_cells(table, site->cause);
        hpa_add_caller_cells(table, site->cause, "Called from");
    }
    return table;
}

/* Returns a sentence on the change since the baseline. */
static const char *change_text(hpa_pool *pool, const hpa_outcome *outcome, const char *subject)
{
    const hpa_check_entry *entry = outcome->entry;
    return entry->changes ? hpa_change_sentence(entry->changes, subject)
                          : hpa_format(pool, "%s went from %s to %s.", subject,
                                       amount_text(pool, outcome, entry->baseline),
                                       amount_text(pool, outcome, entry->value));
}

static const char *other_sites_text(hpa_pool *pool, const hpa_check_entry *entry)
{
    size_t count = entry->other_site_count;
    hpa_buffer names = {0};
    for (size_t i = 0; i < HPA_MIN(count, NAMED_SITES); i++)
        hpa_append_item(pool, &names, ", ", entry->other_sites[i]);
    if (count > NAMED_SITES)
        hpa_append_format(pool, &names, " and %zu more", count - NAMED_SITES);
    return count ? hpa_format(pool, " These sites exceed the budget too: %s.",
                              hpa_buffer_string(pool, &names))
                 : "";
}

/* " in the worst of 3 runs (massif.out.124)", for a limit on the size of several runs. */
static const char *worst_run_text(hpa_pool *pool, const hpa_outcome *outcome)
{
    size_t runs = outcome->entry->new_values.runs;
    const char *name = hpa_base_name(outcome->measure->selection->profile->name);
    return runs == 1 ? ""
           : name    ? hpa_format(pool, " in the worst of %zu runs (%s)", runs, name)
                     : hpa_format(pool, " in the worst of %zu runs", runs);
}

/* A sentence with a space before it, or nothing. */
static const char *program_text(hpa_pool *pool, const hpa_outcome *outcome)
{
    const hpa_blamed_program *program = outcome->program;
    if (!program->name)
        return "";
    const char *now = amount_text(pool, outcome, program->values[HPA_NEWER]);
    if (program->kind == HPA_PROGRAM_HAS_MOST)
        return hpa_format(pool, " The program that uses most is %s, with %s.", program->name, now);
    if (program->kind == HPA_PROGRAM_IS_NEW)
        return hpa_format(pool, " The program %s is new, and has %s.", program->name, now);
    if (!program->has_values)
        return hpa_format(pool, " The program that grew is %s.", program->name);
    return hpa_format(pool, " The program that grew is %s, from %s to %s.", program->name,
                      amount_text(pool, outcome, program->values[HPA_OLD]), now);
}

static const char *sentence_of(hpa_pool *pool, const hpa_outcome *outcome)
{
    const hpa_check_entry *entry = outcome->entry;
    if (entry->why_undecided) {
        char *sentence = hpa_format(pool, "%s.", entry->why_undecided);
        *sentence = (char)toupper((unsigned char)*sentence);
        return sentence;
    }
    const char *subject = subject_of(pool, outcome);
    hpa_buffer message = {0};
    if (entry->is_growth) {
        hpa_append_string(
            pool, &message,
            change_text(pool, outcome,
                        outcome->is_step ? hpa_format(pool, "Since the previous build, %s", subject)
                                         : subject));
    } else {
        hpa_append_format(pool, &message, "%s is %s%s%s, %s %s the budget of %s.", subject,
                          entry->upper_bound > entry->value && entry->noise == 0 ? "at least " : "",
                          amount_text(pool, outcome, entry->value), worst_run_text(pool, outcome),
                          amount_text(pool, outcome, fabs(entry->value - entry->limit)),
                          entry->is_exceeded ? "over" : "under", limit_text(pool, outcome));
        if (entry->is_exceeded && entry->has_baseline && entry->value > entry->baseline)
            hpa_append_item(pool, &message, " ",
                            change_text(pool, outcome, "Since the baseline it"));
    }
    if (entry->site_count)
        hpa_append_format(pool, &message, " %s of it is in %s.",
                          hpa_rounded_cell(outcome->measure, entry->sites->value).text,
                          hpa_cause_phrase(pool, entry->function->short_name, entry->cause));
    if (entry->is_growth)
        hpa_append_format(pool, &message, " The budget allows %s.", limit_text(pool, outcome));
    hpa_append_string(pool, &message, program_text(pool, outcome));
    hpa_append_string(pool, &message, other_sites_text(pool, entry));
    return hpa_buffer_string(pool, &message);
}

static const char *slack_text(hpa_pool *pool, const hpa_outcome *outcome)
{
    const hpa_check_entry *entry = outcome->entry;
    const char *room = hpa_change_percent(pool, entry->value, entry->limit);
    return hpa_format(pool, "The baseline has slack: %s could grow by %s before '%s' fails.",
                      subject_of(pool, outcome),
                      room ? room + 1 : amount_text(pool, outcome, entry->limit), entry->budget);
}

hpa_outcome hpa_outcome_at(hpa_pool *pool, const hpa_check_result *check, size_t index,
                           hpa_row_limits limits)
{
    const hpa_check_entry *entry = hpa_check_at(check, index);
    hpa_outcome outcome = {.entry = entry,
                           .measure = check->budgets.items[index].measure,
                           .program = &check->budgets.items[index].program,
                           .is_step = check->budgets.items[index].is_step,
                           .is_unlike = check->budgets.items[index].is_unlike};
    outcome.slack = check->budgets.items[index].has_slack ? slack_text(pool, &outcome) : NULL;
    outcome.sentence = sentence_of(pool, &outcome);
    if (entry->site_count)
        outcome.causes = sites_table(pool, &outcome);
    else if (entry->is_exceeded && entry->changes)
        outcome.causes = hpa_changes_table(entry->changes, limits, USUAL_CAUSES);
    return outcome;
}

/* ---- All budgets ---- */

size_t hpa_count_exceeded(const hpa_outcomes *outcomes)
{
    size_t count = 0;
    HPA_EACH (outcome, *outcomes)
        count += outcome->entry->is_exceeded;
    return count;
}

size_t hpa_count_undecided(const hpa_outcomes *outcomes)
{
    size_t count = 0;
    HPA_EACH (outcome, *outcomes)
        count += outcome->entry->why_undecided != NULL;
    return count;
}

static hpa_cell limit_cell(hpa_pool *pool, const hpa_outcome *outcome)
{
    const hpa_check_entry *entry = outcome->entry;
    if (isnan(entry->limit))
        return (hpa_cell){0};
    hpa_cell cell = hpa_quantity_cell(pool, outcome->measure, entry->limit);
    if (cell.kind == HPA_CELL_INTEGER && !entry->is_growth)
        cell.integer = entry->amount;
    return cell;
}

/* People see the upper bound where it is above the value. */
static void add_bounds_cells(hpa_table *table, const hpa_outcome *outcome)
{
    hpa_pool *pool = table->pool;
    const hpa_check_entry *entry = outcome->entry;
    hpa_cell upper = hpa_cell_if(
        !isinf(entry->upper_bound),
        hpa_quantity_cell(pool, outcome->measure, ceil(fmin(entry->upper_bound, 1e300))));
    hpa_add_cell(table, "lower-bound", NULL, HPA_JSON_ONLY,
                 hpa_quantity_cell(pool, outcome->measure, entry->lower_bound));
    hpa_add_cell(table, "upper-bound", NULL, HPA_JSON_ONLY, upper);
    hpa_add_cell(table, NULL, "Could be", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_cell_if(entry->upper_bound > entry->value, hpa_toned(HPA_FAINT, upper)));
}

static void add_budget_row(hpa_table *table, const hpa_outcome *outcome, bool has_steps)
{
    hpa_pool *pool = table->pool;
    const hpa_check_entry *entry = outcome->entry;
    const hpa_measure *unit = outcome->measure;
    hpa_cell result = hpa_flag_cell(entry->is_kept, NULL);
    result.text = entry->is_kept ? "ok" : entry->is_exceeded ? "FAIL" : "unknown";
    hpa_begin_row(table);
    hpa_add_cell(table, "passed", "Result", 0,
                 hpa_toned(entry->is_kept ? HPA_GOOD : HPA_BAD, result));
    hpa_add_cell(table, "result", NULL, HPA_JSON_ONLY,
                 hpa_text_cell(entry->is_kept       ? "kept"
                               : entry->is_exceeded ? "exceeded"
                                                    : "undecided"));
    hpa_add_cell(table, "budget", "Budget", HPA_NAMES, hpa_text_cell(entry->budget));
    hpa_add_cell(table, "metric", NULL, 0, hpa_text_cell(entry->metric));
    hpa_add_cell(table, "pattern", NULL, 0,
                 hpa_text_cell(entry->is_per_site ? "*" : entry->pattern));
    hpa_add_cell(table, NULL, "Against", HPA_OPTIONAL,
                 hpa_cell_if(has_steps && entry->is_growth,
                             hpa_text_cell(outcome->is_step ? "previous build" : "baseline")));
    hpa_add_cell(table, "baseline", has_steps ? "Before" : "Baseline", HPA_RIGHT,
                 hpa_cell_if(entry->has_baseline, hpa_quantity_cell(pool, unit, entry->baseline)));
    hpa_add_spread_cells(table, unit, "baseline", entry->baseline_values);
    hpa_add_cell(table, "value", "Now", HPA_RIGHT, hpa_quantity_cell(pool, unit, entry->value));
    hpa_add_spread_cells(table, unit, "value", entry->new_values);
    hpa_add_cell(table, "change-percent", "Change", HPA_RIGHT | HPA_OPTIONAL | HPA_JSON_ONLY,
                 hpa_cell_if(entry->has_baseline && !outcome->is_unlike,
                             hpa_percent_change_cell(pool, entry->baseline, entry->value)));
    add_bounds_cells(table, outcome);
    hpa_add_cell(table, "limit", "Limit", HPA_RIGHT, limit_cell(pool, outcome));
    hpa_add_cell(table, "noise", "Noise", HPA_RIGHT | HPA_OPTIONAL | HPA_JSON_ONLY,
                 hpa_cell_if(entry->noise > 0, hpa_quantity_cell(pool, unit, entry->noise)));
    hpa_add_cell(table, "message", NULL, 0, hpa_text_cell(outcome->sentence));
    hpa_add_cell(table, "basis", NULL, HPA_JSON_ONLY, hpa_text_cell(entry->basis));
    hpa_add_cell(table, "slack", NULL, HPA_JSON_ONLY, hpa_text_cell(outcome->slack));
    hpa_add_cell(table, "program", NULL, HPA_JSON_ONLY, hpa_text_cell(outcome->program->name));
    hpa_add_cause_fields(table, entry->function ? entry->function->name : NULL,
                         hpa_cause_or_none(entry->cause));
}

/* Two budgets on one value share a table of causes. */
static bool repeats_causes(const hpa_outcomes *outcomes, const hpa_outcome *outcome)
{
    const hpa_check_entry *own = outcome->entry;
    for (const hpa_outcome *earlier = outcomes->items; earlier < outcome; earlier++)
        if (earlier->causes && earlier->is_step == outcome->is_step
            && hpa_same(earlier->entry->metric, own->metric)
            && hpa_same(earlier->entry->pattern, own->pattern)
            && hpa_same(earlier->entry->site, own->site))
            return true;
    return false;
}

static void add_messages(hpa_document *document, const hpa_outcomes *outcomes, bool of_exceeded)
{
    HPA_EACH (outcome, *outcomes) {
        if (outcome->entry->is_kept || outcome->entry->is_exceeded != of_exceeded)
            continue;
        hpa_add_block(
            document,
            (hpa_block){.kind = HPA_BLOCK_FINDING, .tone = HPA_BAD, .text = outcome->sentence});
        if (outcome->causes && !repeats_causes(outcomes, outcome))
            hpa_add_table(document, outcome->causes);
    }
}

/* Says how several runs became one value. NULL if each side has one run. */
static const char *runs_text(hpa_pool *pool, const hpa_check_entry *entry)
{
    size_t old = entry->baseline_values.runs, newer = entry->new_values.runs;
    if (!entry->is_growth)
        return newer > 1 ? hpa_format(
                   pool, "Every run must keep the limit, so the worst of the %zu is shown.", newer)
                         : NULL;
    if (old <= 1 && newer <= 1)
        return NULL;
    if (entry->has_unrelated_runs)
        return "The runs are not known to be repeats of one command, so the highest new one is "
               "compared with the lowest old one.";
    return hpa_format(pool, "%s.", hpa_runs_text(pool, old, newer));
}

/* Says how the values were found, without repeating a sentence. */
static void add_bases(hpa_document *document, const hpa_outcomes *outcomes)
{
    hpa_interner told = {0};
    HPA_EACH (outcome, *outcomes) {
        const char *texts[] = {outcome->entry->basis, runs_text(document->pool, outcome->entry)};
        for (size_t i = 0; i < HPA_COUNT(texts); i++) {
            size_t known = told.keys.count;
            if (texts[i] && hpa_intern(document->pool, &told, hpa_text_of(texts[i])) == known)
                hpa_add_paragraph(document, HPA_FAINT, "%s", texts[i]);
        }
    }
}

static const char *title_of(hpa_pool *pool, size_t count, size_t exceeded, size_t undecided)
{
    const char *budgets = hpa_counted(pool, count, "memory budget");
    if (exceeded && undecided)
        return hpa_format(pool, "%zu of %s exceeded, %zu unknown", exceeded, budgets, undecided);
    if (exceeded)
        return hpa_format(pool, "%zu of %s exceeded", exceeded, budgets);
    if (undecided == count)
        return hpa_format(pool, "%s could not be judged", budgets);
    return undecided ? hpa_format(pool, "%zu of %s could not be judged", undecided, budgets)
                     : hpa_format(pool, "%s kept", budgets);
}

static void add_slack(hpa_document *document, const hpa_outcomes *outcomes, bool has_passed)
{
    bool has_slack = false;
    HPA_EACH (outcome, *outcomes) {
        if (outcome->slack)
            hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_FINDING, .text = outcome->slack});
        has_slack = has_slack || outcome->slack;
    }
    /* A renewal would also accept whatever has just failed. */
    if (has_slack && has_passed)
        HPA_LAST(document->blocks).text = hpa_format(
            document->pool, "%s To keep the gain, renew the baseline with run %s.",
            HPA_LAST(document->blocks).text, hpa_option_name(document->pool, "update-baseline"));
}

/* Whether the sentence on an exceeded budget tells of the same rise, or blames the same function.
 */
static bool is_told(const hpa_outcomes *outcomes, const hpa_figure_change *figure, bool is_step)
{
    const hpa_diff_entry *site = hpa_diff_at(figure->changes, 0)->main_change;
    HPA_EACH (outcome, *outcomes) {
        const hpa_check_entry *entry = outcome->entry;
        if (!entry->is_exceeded || outcome->is_step != is_step
            || figure->values[HPA_NEWER] < figure->values[HPA_OLD])
            continue;
        if ((hpa_same(entry->metric, figure->metric) && hpa_same(entry->pattern, figure->pattern))
            || (site && entry->function
                && hpa_same(entry->function->name, hpa_named_function(site)->name)))
            return true;
    }
    return false;
}

hpa_document *hpa_check_view(const hpa_input *input, const hpa_outcomes *outcomes,
                             const hpa_review *review)
{
    hpa_pool *pool = input->pool;
    size_t exceeded = hpa_count_exceeded(outcomes), undecided = hpa_count_undecided(outcomes);
    hpa_document *document =
        hpa_start_document(input, title_of(pool, outcomes->count, exceeded, undecided));
    hpa_add_field(document->fields, "passed", hpa_flag_cell(!exceeded && !undecided, NULL));
    add_messages(document, outcomes, true);
    add_messages(document, outcomes, false);
    hpa_news news = hpa_review_news(pool, review);
    HPA_EACH (item, news.items)
        if (!is_told(outcomes, item->figure, news.is_since_previous))
            hpa_add_block(document, item->sentence);
    add_slack(document, outcomes, !exceeded && !undecided);
    hpa_table *table = hpa_table_new(pool);
    /* Steps are judged last. */
    HPA_EACH (outcome, *outcomes)
        add_budget_row(table, outcome, HPA_LAST(*outcomes).is_step);
    hpa_add_table(document, table);
    add_bases(document, outcomes);
    hpa_add_review(document, review);
    document->data = table;
    document->data_key = "budgets";
    return document;
}
