#include "views/review.h"

#include "model/labels.h"
#include "render/data.h"
#include "views/cause_cells.h"
#include "views/change.h"

#include <math.h>

hpa_reference hpa_reference_of(hpa_pool *pool, const hpa_runs *old, const hpa_runs *newer,
                               const hpa_options *options, bool is_previous_build)
{
    if (!old->count)
        return (hpa_reference){0};
    hpa_comparison_call call = {{hpa_selections_of(pool, old), hpa_selections_of(pool, newer)},
                                options};
    return (hpa_reference){.path = hpa_input_name(old->items->path),
                           .commit = hpa_metadata(old->items->profile, "commit"),
                           .changes = hpa_compare_figures(pool, &call, is_previous_build)};
}

static const char *subject_of(hpa_pool *pool, const hpa_figure_change *figure)
{
    /* "Total" alone would not tell a reviewer what is counted. */
    const char *title = hpa_same(figure->metric, "total-bytes") && hpa_same(figure->title, "Total")
                            ? "Total bytes"
                            : figure->title;
    return figure->pattern ? hpa_format(pool, "%s under '%s'", title, figure->pattern) : title;
}

/* ---- The news ---- */

/* The change as a share of the old value. That counts as at least 64 KiB or 100 blocks, so that a
 * few bytes are no news. */
static double weight_of(const hpa_figure_change *figure)
{
    enum { LEAST_BYTES = 64 << 10, LEAST_BLOCKS = 100 };
    double least = figure->measure->dimension == HPA_IN_BLOCKS ? LEAST_BLOCKS : LEAST_BYTES;
    return (figure->values[HPA_NEWER] - figure->values[HPA_OLD])
           / fmax(figure->values[HPA_OLD], least);
}

hpa_news hpa_review_news(hpa_pool *pool, const hpa_review *review)
{
    static const double LEAST_WEIGHT = 0.01;
    hpa_news news = {.is_since_previous = review->previous.changes.figures.count};
    const hpa_reference *reference = news.is_since_previous ? &review->previous : &review->baseline;
    for (int sign = 1; sign >= -1; sign -= 2) {
        const hpa_figure_change *largest = NULL;
        HPA_EACH (figure, reference->changes.figures)
            if (figure->is_certain && figure->changes
                && sign * weight_of(figure) > (largest ? sign * weight_of(largest) : LEAST_WEIGHT))
                largest = figure;
        if (!largest)
            continue;
        const char *subject = hpa_format(pool, "Since the %s, %s",
                                         news.is_since_previous ? "previous build" : "baseline",
                                         subject_of(pool, largest));
        HPA_PUSH(pool, news.items,
                 (hpa_news_item){largest,
                                 {.kind = HPA_BLOCK_FINDING,
                                  .tone = sign > 0 ? HPA_STRONG : HPA_PLAIN,
                                  .text = hpa_change_sentence(largest->changes, subject)}});
    }
    return news;
}

/* ---- The tables ---- */

/* The function that changed most in the figure's direction. May be NULL. */
static const hpa_diff_entry *main_site(const hpa_figure_change *figure)
{
    return figure->changes ? hpa_diff_at(figure->changes, 0)->main_change : NULL;
}

static hpa_cell site_cell(hpa_pool *pool, const hpa_figure_change *figure)
{
    const hpa_diff_entry *site = main_site(figure);
    if (figure->values[HPA_OLD] == figure->values[HPA_NEWER])
        return (hpa_cell){0};
    if (!figure->is_certain)
        return hpa_toned(HPA_FAINT,
                         hpa_text_cell(figure->has_noise ? "within the noise"
                                                         : "the recordings leave this open"));
    if (!site)
        return hpa_cell_if(figure->changes,
                           hpa_toned(HPA_FAINT, hpa_text_cell("no site stands out")));
    return hpa_site_cell(pool, hpa_text_cell(hpa_named_function(site)->short_name),
                         hpa_cause_frame(pool, site->cause), hpa_cause_place(pool, site->cause),
                         NULL);
}

static void add_figure_row(hpa_table *table, const hpa_figure_change *figure)
{
    hpa_pool *pool = table->pool;
    double old = figure->values[HPA_OLD], newer = figure->values[HPA_NEWER];
    const hpa_diff_entry *site = figure->is_certain ? main_site(figure) : NULL;
    hpa_tone tone = !figure->is_certain ? HPA_FAINT : newer > old ? HPA_BAD : HPA_GOOD;
    hpa_begin_row(table);
    hpa_add_cell(table, NULL, "Figure", 0, hpa_text_cell(subject_of(pool, figure)));
    hpa_add_cell(table, "metric", NULL, 0, hpa_text_cell(figure->metric));
    hpa_add_cell(table, "pattern", NULL, 0, hpa_text_cell(figure->pattern));
    hpa_add_cell(table, "old", "Before", HPA_RIGHT | HPA_OPTIONAL,
                 hpa_quantity_cell(pool, figure->measure, old));
    hpa_add_cell(table, "new", "Now", HPA_RIGHT, hpa_quantity_cell(pool, figure->measure, newer));
    hpa_add_cell(table, "change-percent", "Change", HPA_RIGHT,
                 hpa_toned(tone, hpa_percent_change_cell(pool, old, newer)));
    hpa_add_cell(table, "certain", NULL, 0,
                 hpa_cell_if(old != newer, hpa_flag_cell(figure->is_certain, NULL)));
    hpa_add_cell(table, NULL, "Largest change", HPA_NAMES, site_cell(pool, figure));
    hpa_add_cell(table, NULL, "Called from", HPA_CLIPPABLE | HPA_OPTIONAL,
                 hpa_text_cell(site ? site->cause->called_from : NULL));
    hpa_add_cause_fields(table, site ? hpa_named_function(site)->name : NULL,
                         hpa_cause_or_none(site ? site->cause : NULL));
}

hpa_table *hpa_figures_table(hpa_pool *pool, const hpa_reference *reference)
{
    hpa_table *table = hpa_table_new(pool);
    HPA_EACH (figure, reference->changes.figures)
        add_figure_row(table, figure);
    return table;
}

/* "the previous build, 41.hpz (commit 4f2a90c1d2)" */
static const char *reference_text(hpa_pool *pool, const hpa_reference *reference, const char *role)
{
    enum { HASH_DIGITS = 40, SHOWN_DIGITS = 10 };
    const char *commit = reference->commit, *name = hpa_base_name(reference->path);
    if (!commit)
        return hpa_format(pool, "the %s, %s", role, name);
    bool is_hash = strspn(commit, "0123456789abcdef") >= HASH_DIGITS;
    return hpa_format(pool, "the %s, %s (commit %.*s)", role, name,
                      is_hash ? SHOWN_DIGITS : (int)strlen(commit), commit);
}

static void add_reference(hpa_document *document, const hpa_reference *reference, const char *role)
{
    hpa_pool *pool = document->pool;
    const hpa_figure_changes *changes = &reference->changes;
    bool has_changed = false;
    HPA_EACH (figure, changes->figures)
        has_changed = has_changed || figure->values[HPA_OLD] != figure->values[HPA_NEWER];
    const char *name = reference->path ? reference_text(pool, reference, role) : NULL;
    if (has_changed) {
        hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_HEADING,
                                            .text = hpa_format(pool, "Since %s", name)});
        hpa_add_table(document, hpa_figures_table(pool, reference));
    } else if (changes->figures.count) {
        hpa_add_paragraph(document, HPA_PLAIN, "No figure has changed since %s.", name);
    }
    if (changes->unlike && !hpa_document_says(document, changes->unlike))
        hpa_add_paragraph(document, HPA_PLAIN, "%s compared with %s. %s.",
                          changes->figures.count ? "Some figures were not" : "Nothing was", name,
                          changes->unlike);
    if (reference->note)
        hpa_add_paragraph(document, HPA_PLAIN, "%s.", reference->note);
}

typedef struct {
    hpa_pool *pool;
    const hpa_review *review;
} review_context;

static void write_reference(hpa_json *json, hpa_pool *pool, const char *key,
                            const hpa_reference *reference)
{
    if (!reference->path && !reference->note)
        return;
    hpa_json_object(json, key);
    const char *const fields[][2] = {{"run", reference->path},
                                     {"commit", reference->commit},
                                     {"note", reference->note},
                                     {"unlike", reference->changes.unlike}};
    for (size_t i = 0; i < HPA_COUNT(fields); i++)
        if (fields[i][1])
            hpa_json_string(json, fields[i][0], fields[i][1]);
    hpa_json_table(json, "figures", hpa_figures_table(pool, reference));
    hpa_json_end_object(json);
}

static void write_json(hpa_json *json, const void *context)
{
    const review_context *self = context;
    write_reference(json, self->pool, "since-previous", &self->review->previous);
    write_reference(json, self->pool, "since-baseline", &self->review->baseline);
}

void hpa_add_review(hpa_document *document, const hpa_review *review)
{
    add_reference(document, &review->previous, "previous build");
    add_reference(document, &review->baseline, "baseline");
    review_context *context = HPA_NEW(document->pool, review_context, 1);
    *context = (review_context){document->pool, review};
    document->write_json = write_json;
    document->context = context;
}

hpa_document *hpa_review_view(hpa_pool *pool, const hpa_review *review)
{
    hpa_document *document = hpa_document_new(pool);
    hpa_news news = hpa_review_news(pool, review);
    if (news.is_since_previous)
        HPA_EACH (item, news.items)
            hpa_add_block(document, item->sentence);
    hpa_add_review(document, review);
    return document;
}
