#include "views/annotate.h"

#include "views/asked_function.h"
#include "views/change.h"
#include "views/listing.h"

enum { USUAL_FUNCTIONS = 5, USUAL_PERCENT = 1, LONGEST_UNASKED_FUNCTION = 40 };

/* Each array has the baseline first. Without one, that side is absent and 0. */
typedef struct {
    hpa_symbol_id symbols[HPA_SIDES];
    uint64_t self[HPA_SIDES], total[HPA_SIDES];
    const hpa_symbol *symbol;
    uint64_t own_heat, total_heat; /* its figures, or with a baseline their changes */
    uint32_t id;
} function;
typedef HPA_VEC(function) functions;

typedef struct {
    hpa_pool *pool;
    const hpa_annotate_options *options;
    hpa_measure measures[HPA_SIDES];
    const hpa_diff_result *diff; /* NULL without a baseline */
    hpa_annotator annotator;
    hpa_document *document;
    hpa_table *data;
    hpa_interner doubted_files;
    hpa_strings *doubts;
} annotate_view;

/* ---- Which functions ---- */

static void add_function(const annotate_view *self, functions *list, function added)
{
    int side = added.symbols[HPA_NEWER] == HPA_NONE ? HPA_OLD : HPA_NEWER;
    if (added.symbols[side] == HPA_NONE || (!added.total[HPA_OLD] && !added.total[HPA_NEWER]))
        return;
    added.symbol = &self->measures[side].selection->symbols.items[added.symbols[side]];
    added.own_heat = hpa_distance(added.self);
    added.total_heat = hpa_distance(added.total);
    added.id = (uint32_t)list->count;
    if (added.symbol->kind == HPA_SYMBOL_CODE)
        HPA_PUSH(self->pool, *list, added);
}

static int by_heat(const void *left, const void *right)
{
    const function *a = left, *b = right;
    if (a->own_heat != b->own_heat)
        return HPA_ORDER(b->own_heat, a->own_heat);
    if (a->total_heat != b->total_heat)
        return HPA_ORDER(b->total_heat, a->total_heat);
    return HPA_ORDER(a->id, b->id);
}

static functions all_functions(const annotate_view *self)
{
    functions list = {0};
    const hpa_function_lines *lines = self->annotator.lines[HPA_NEWER];
    for (uint32_t id = 0; self->diff && id < self->diff->function_ids; id++) {
        const hpa_diff_entry *entry = self->diff->by_id[id];
        add_function(self, &list,
                     (function){.symbols = {hpa_symbol_of_entry(entry, HPA_OLD),
                                            hpa_symbol_of_entry(entry, HPA_NEWER)},
                                .self = {entry->old_self, entry->new_self},
                                .total = {entry->old_total, entry->new_total}});
    }
    for (hpa_symbol_id id = 0;
         !self->diff && id < self->measures[HPA_NEWER].selection->symbols.count; id++)
        add_function(self, &list,
                     (function){.symbols = {HPA_NONE, id},
                                .self = {0, lines[id].self.value},
                                .total = {0, lines[id].total.value}});
    HPA_SORT(list, by_heat);
    return list;
}

static functions asked_functions(const annotate_view *self, functions all, const char *name)
{
    hpa_symbol_list symbols = {0};
    HPA_EACH (each, all)
        HPA_PUSH(self->pool, symbols, each->symbol);
    hpa_ids indexes = hpa_asked_functions(&self->measures[HPA_NEWER], symbols, name);
    functions asked = {0};
    HPA_EACH (index, indexes)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an index is that of a function. */
        HPA_PUSH(self->pool, asked, all.items[*index]);
    return asked;
}

/* ---- The document ---- */

static const char *figure_text(const annotate_view *self, const uint64_t values[HPA_SIDES])
{
    const hpa_measure *measure = &self->measures[HPA_NEWER];
    if (!self->diff)
        return hpa_format(self->pool, "%s (%s)", hpa_rounded_cell(measure, values[HPA_NEWER]).text,
                          hpa_share_cell(self->pool, values[HPA_NEWER], measure->total).text);
    return hpa_format(
        self->pool, "%s (%s)", hpa_rounded_cell(&self->diff->unit, values[HPA_NEWER]).text,
        hpa_distance(values)
            ? hpa_signed_cell(&self->diff->unit, values[HPA_OLD], values[HPA_NEWER]).text
            : "unchanged");
}

static void add_data_row(const annotate_view *self, const char *name, const char *file,
                         const hpa_listed_line *line)
{
    hpa_table *table = self->data;
    const hpa_line_entry *old = line->figures[HPA_OLD];
    hpa_begin_row(table);
    hpa_add_cell(table, "name", NULL, 0, hpa_text_cell(name));
    hpa_add_cell(table, "file", NULL, 0, hpa_text_cell(file));
    hpa_add_cell(table, "line", NULL, 0,
                 hpa_cell_if(line->number, hpa_integer_cell(self->pool, line->number)));
    if (self->diff)
        hpa_add_cell(table, "old-line", NULL, 0,
                     old && old->line ? hpa_integer_cell(self->pool, old->line) : (hpa_cell){0});
    hpa_add_listed_figures(&self->annotator, table, line);
    hpa_add_cell(table, "text", NULL, 0, hpa_text_cell(line->text));
}

static const char *place_of(const annotate_view *self, const function *in,
                            const hpa_listing *listing)
{
    if (listing->source)
        return hpa_format(self->pool, "%s%s", listing->source->path,
                          listing->doubt ? ", changed?" : "");
    if (!listing->file)
        return in->symbol->module ? hpa_format(self->pool, "no lines recorded in %s",
                                               hpa_base_name(in->symbol->module))
                                  : "no lines recorded";
    const char *state = in->symbols[HPA_NEWER] == HPA_NONE ? "only in the baseline"
                        : listing->doubt                   ? "source not shown"
                                                           : "source not found";
    return hpa_format(self->pool, "%s, %s", hpa_base_name(listing->file), state);
}

/* Returns whether a file of it was missing. */
static bool add_listings(annotate_view *self, const function *in)
{
    hpa_listings listings =
        hpa_listings_of(&self->annotator, in->symbols,
                        self->options->function ? SIZE_MAX : LONGEST_UNASKED_FUNCTION);
    bool lacks_file = false;
    HPA_EACH (listing, listings) {
        /* A name may already have its file, to tell it from a namesake. */
        const char *place = place_of(self, in, listing), *name = in->symbol->shown;
        if (hpa_same(name, hpa_format(self->pool, "%s (%s)", in->symbol->bare, place)))
            name = in->symbol->bare;
        const char *heading =
            listing > listings.items
                ? hpa_format(self->pool, "%s (%s)", name, place)
                : hpa_format(self->pool, "%s (%s): own %s, total %s", name, place,
                             figure_text(self, in->self), figure_text(self, in->total));
        hpa_add_block(self->document, (hpa_block){.kind = HPA_BLOCK_HEADING, .text = heading});
        hpa_add_table(self->document, hpa_listing_table(&self->annotator, listing));
        HPA_EACH (line, listing->lines)
            if (line->figures[HPA_OLD] || line->figures[HPA_NEWER])
                add_data_row(self, in->symbol->name, listing->file, line);
        lacks_file =
            lacks_file || (listing->lines.items[0].number && !listing->source && !listing->doubt);
        if (listing->doubt
            && hpa_intern(self->pool, &self->doubted_files, hpa_text_of(listing->file))
                   == self->doubts->count) {
            HPA_PUSH(self->pool, *self->doubts, listing->doubt);
            hpa_add_paragraph(self->document, HPA_BAD, "%s", listing->doubt);
        }
    }
    return lacks_file;
}

static void add_functions(annotate_view *self, functions list)
{
    const hpa_annotate_options *options = self->options;
    hpa_cutoff cutoff = options->function
                            ? hpa_cutoff_of(options->limits, 0, 0)
                            : hpa_cutoff_of(options->limits, USUAL_PERCENT, USUAL_FUNCTIONS);
    /* With a baseline, a share is one of all change, and what did not change is left out. */
    uint64_t whole = 0;
    HPA_EACH (each, list)
        whole += each->own_heat;
    whole = self->diff ? whole : self->measures[HPA_NEWER].total;
    size_t shown = 0, hidden = 0;
    bool lacks_file = false;
    HPA_EACH (each, list) {
        if (!options->function && !each->total_heat && !each->own_heat)
            continue;
        uint64_t heat = options->function ? each->total_heat : each->own_heat;
        if (!hpa_makes_the_cut(cutoff, shown, heat, whole)) {
            hidden++;
            continue;
        }
        lacks_file = add_listings(self, each) || lacks_file;
        shown++;
    }
    if (hidden)
        hpa_add_paragraph(
            self->document, HPA_FAINT, "%s. Name one to see it, or use %s 0.",
            hpa_counted(self->pool, hidden, shown ? "more function" : "small function"),
            hpa_option_name(self->pool, "top"));
    if (!shown && !hidden)
        hpa_add_paragraph(self->document, HPA_PLAIN, "No function %s.",
                          self->diff ? "changed" : "holds anything");
    if (shown && hpa_same(self->measures[HPA_NEWER].selection->profile->coverage.recorder, "V8"))
        hpa_add_paragraph(self->document, HPA_FAINT,
                          "V8 does not record lines within a function, so each figure stands where "
                          "its function begins.");
    if (lacks_file)
        hpa_add_paragraph(self->document, HPA_FAINT,
                          "Sources were looked for under %s; %s DIR names another place.",
                          options->source_root ? "the given root" : "the working directory",
                          hpa_option_name(self->pool, "source-root"));
}

static void take_measures(annotate_view *self, const hpa_input *input, const hpa_input *baseline)
{
    hpa_measure_choice choice = self->options->choice;
    if (!baseline) {
        self->measures[HPA_NEWER] = hpa_measure_chosen(self->pool, input->selection, &choice);
        return;
    }
    if (choice.kind != HPA_BY_METRIC)
        hpa_fail(self->pool, HPA_UNSUPPORTED, "%s compares a metric of two runs, not a moment",
                 hpa_option_name(self->pool, "baseline"));
    hpa_metric metric =
        hpa_shared_metric(self->pool, baseline->profile, input->profile, choice.metric);
    self->measures[HPA_OLD] = hpa_measure_metric(self->pool, baseline->selection, metric);
    self->measures[HPA_NEWER] = hpa_measure_metric(self->pool, input->selection, metric);
    self->diff = hpa_compare_measures(&self->measures[HPA_OLD], &self->measures[HPA_NEWER],
                                      hpa_matchings_new(self->pool));
}

hpa_document *hpa_annotate_view(const hpa_input *input, const hpa_input *baseline,
                                const hpa_annotate_options *options, hpa_strings *doubts)
{
    annotate_view self = {.pool = input->pool,
                          .options = options,
                          .doubts = doubts,
                          .data = hpa_table_new(input->pool)};
    hpa_source_root *root =
        hpa_source_root_new(self.pool, options->source_root ? options->source_root : ".");
    take_measures(&self, input, baseline);
    self.annotator = hpa_annotator_of(&self.measures[HPA_NEWER], self.diff, root);
    self.document = hpa_start_measured(input, "source for", &self.measures[HPA_NEWER]);
    add_data_row(&self, NULL, NULL, &(hpa_listed_line){0});
    hpa_drop_rows(self.data);
    functions list = all_functions(&self);
    add_functions(&self,
                  options->function ? asked_functions(&self, list, options->function) : list);
    self.document->data = self.data;
    self.document->data_key = "lines";
    return self.document;
}
