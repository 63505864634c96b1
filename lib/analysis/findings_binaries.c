#include "analysis/findings_binaries.h"

#include "analysis/folds.h"
#include "base/option_name.h"
#include "model/mapping.h"
#include "model/units.h"

enum { NOTABLE_PERCENT = 5 };

/* Where in a stack a frame without a name counts as the lack of a binary. */
enum {
    LACKS_NOTHING,
    LACKS_AS_SITE, /* a system library counts only there: further out it is where threads start */
    LACKS_ANYWHERE
};

/* By frame, whether it has no name although a file could give it one. NULL if that holds of none.
 */
static uint8_t *lacks_of_frames(const hpa_finder *finder)
{
    const hpa_profile *profile = finder->profile;
    uint8_t *of_mapping = HPA_NEW(finder->pool, uint8_t, profile->mappings.count + 1),
            *of_frame = NULL;
    for (hpa_mapping_id id = 1; id <= profile->mappings.count; id++) {
        const hpa_mapping *mapping = hpa_mapping_of(profile, id);
        /* An unwinder's stray address may lie in a region such as [stack], which has no file. */
        if (mapping->binary != HPA_BINARY_NOT_SOUGHT && mapping->binary != HPA_BINARY_USED
            && !hpa_starts(hpa_text_of(mapping->path), "["))
            of_mapping[id] =
                hpa_is_system_library(mapping->path) || mapping->binary == HPA_BINARY_STRIPPED
                    ? LACKS_AS_SITE
                    : LACKS_ANYWHERE;
    }
    HPA_EACH (frame, profile->frames) {
        if (frame->function || !of_mapping[frame->mapping])
            continue;
        if (!of_frame)
            of_frame = HPA_NEW(finder->pool, uint8_t, finder->selection->frames.count);
        of_frame[frame - profile->frames.items] = of_mapping[frame->mapping];
    }
    return of_frame;
}

/* The mapping of the row's first nameless frame that a file could name. */
static const hpa_mapping *lacking_mapping(const hpa_selection *selection, const hpa_row *row,
                                          const uint8_t *lacks)
{
    const hpa_frame *frames = selection->frames.items,
                    *folded = hpa_folded_nameless_frame(selection, row);
    for (uint32_t level = 0; level < row->depth; level++) {
        size_t id = !level && folded ? (size_t)(folded - frames) : row->frames[level];
        if (lacks[id] >= (level ? LACKS_ANYWHERE : LACKS_AS_SITE))
            return hpa_mapping_of(selection->profile, frames[id].mapping);
    }
    return NULL;
}

static const char *advice(hpa_pool *pool, const hpa_mapping *mapping)
{
    const char *symbols = hpa_option_name(pool, "symbols");
    if (mapping->binary == HPA_BINARY_STRIPPED)
        return hpa_format(pool, "is stripped; give its debug file with %s PATH", symbols);
    const char *state =
        mapping->binary == HPA_BINARY_MISSING ? "was not found" : "is another build here";
    if (hpa_is_system_library(mapping->path))
        return hpa_format(pool, "%s; give the files of the machine that ran it with %s DIR", state,
                          hpa_option_name(pool, "sysroot"));
    return hpa_format(pool, "%s; give the binary that ran, or its debug file, with %s PATH", state,
                      symbols);
}

/* Returns whether it added a finding. */
static bool find_lacking_binary(hpa_finder *finder, const hpa_measure *measure)
{
    const hpa_profile *profile = finder->profile;
    size_t count = profile->mappings.count;
    const uint8_t *lacks = lacks_of_frames(finder);
    if (!lacks)
        return false;
    uint64_t *hidden = HPA_NEW(finder->pool, uint64_t, count);
    for (size_t i = 0; i < finder->selection->rows.count; i++) {
        const hpa_mapping *mapping =
            lacking_mapping(finder->selection, &finder->selection->rows.items[i], lacks);
        if (mapping)
            hidden[mapping - profile->mappings.items] += measure->values[i];
    }
    hpa_ranking ranking = hpa_rank(finder->pool, hidden, count);
    if (!ranking.count)
        return false;
    /* A merged profile has a mapping of the binary for each process. */
    const hpa_mapping *worst = &profile->mappings.items[ranking.items[0].id];
    uint64_t value = 0;
    HPA_EACH (ranked, ranking)
        value += profile->mappings.items[ranked->id].path == worst->path ? ranked->value : 0;
    if (!hpa_reaches(value, measure->total, NOTABLE_PERCENT))
        return false;
    bool *rows = HPA_NEW(finder->pool, bool, finder->selection->rows.count);
    for (size_t i = 0; i < finder->selection->rows.count; i++) {
        const hpa_mapping *mapping =
            lacking_mapping(finder->selection, &finder->selection->rows.items[i], lacks);
        rows[i] = mapping && mapping->path == worst->path;
    }
    hpa_add_finding(
        finder,
        (hpa_finding){
            .code = worst->binary == HPA_BINARY_STRIPPED ? "no-symbols" : "missing-binary",
            .command = "summary",
            .option = "by",
            .option_value = "module",
            .evidence = {.kind = HPA_SHOWN_IN_TREE, .rows = rows, .title = "Without symbols"}},
        "%s of the memory is allocated through frames without names: %s %s.",
        hpa_percent(finder->pool, hpa_ratio(value, measure->total)), hpa_base_name(worst->path),
        advice(finder->pool, worst));
    return true;
}

static bool is_nameless(const hpa_selection *selection, const hpa_row *row)
{
    return selection->symbols.items[hpa_symbol_at(selection, row, 0)].is_unnamed
           || hpa_folded_nameless_frame(selection, row);
}

static uint64_t nameless_part(const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    uint64_t sum = 0;
    for (size_t i = 0; i < selection->rows.count; i++)
        if (measure->values[i] && is_nameless(selection, &selection->rows.items[i]))
            sum += measure->values[i];
    return sum;
}

bool hpa_is_mostly_nameless(const hpa_measure *measure)
{
    return nameless_part(measure) > measure->total / 2;
}

void hpa_find_missing_names(hpa_finder *finder, const hpa_measure *measure)
{
    enum { UNEXPLAINED_PERCENT = 10 };
    if (find_lacking_binary(finder, measure))
        return;
    uint64_t nameless = nameless_part(measure);
    if (!nameless || !hpa_reaches(nameless, measure->total, UNEXPLAINED_PERCENT))
        return;
    const hpa_selection *selection = finder->selection;
    bool *rows = HPA_NEW(finder->pool, bool, selection->rows.count);
    for (size_t i = 0; i < selection->rows.count; i++)
        rows[i] = is_nameless(selection, &selection->rows.items[i]);
    hpa_add_finding(
        finder,
        (hpa_finding){
            .code = "no-symbols",
            .command = "summary",
            .option = "by",
            .option_value = "module",
            .evidence = {.kind = HPA_SHOWN_IN_TREE, .rows = rows, .title = "Without symbols"}},
        "%s of the memory is allocated by frames without symbols. To get their names, build with "
        "-g and do not "
        "strip, or install the debug packages, and record again.",
        hpa_percent(finder->pool, hpa_ratio(nameless, measure->total)));
}
