#include "model/survey.h"

#include "base/varint.h"

const char *const hpa_allocator_names[HPA_ALLOCATORS] = {NULL, "glibc", "jemalloc", "tcmalloc",
                                                         "mimalloc"};

const char *hpa_rss_part_name(hpa_rss_part part)
{
    static const char *const NAMES[HPA_RSS_PARTS] = {"live",   "overhead", "pinned", "free",
                                                     "mapped", "stacks",   "files",  "other"};
    return (unsigned)part < HPA_RSS_PARTS ? NAMES[part] : NULL;
}

hpa_surveyed hpa_figure_of_rss_part(hpa_rss_part part)
{
    switch (part) {
    case HPA_RSS_LIVE:
        return HPA_SURVEYED_LIVE;
    case HPA_RSS_OVERHEAD:
        return HPA_SURVEYED_OVERHEAD;
    case HPA_RSS_PINNED:
        return HPA_SURVEYED_PINNED;
    case HPA_RSS_MAPPED:
        return HPA_SURVEYED_MAPPED;
    default:
        return HPA_SURVEYED_FIGURES;
    }
}

void hpa_write_survey_row(hpa_pool *pool, hpa_survey_row_writer *writer, const hpa_survey_row *row)
{
    hpa_append_varint(pool, &writer->packed, hpa_step_between(writer->record, row->record));
    for (size_t i = 0; i < HPA_SURVEYED_FIGURES; i++)
        hpa_append_varint(pool, &writer->packed, row->figures[i]);
    hpa_append_varint(pool, &writer->packed, row->between == HPA_NONE ? 0 : row->between + 1);
    writer->record = row->record;
}

bool hpa_next_survey_row(hpa_text *rest, hpa_survey_row *row)
{
    hpa_text text = *rest;
    uint64_t step, between;
    bool is_whole = hpa_take_varint(&text, &step);
    for (size_t i = 0; is_whole && i < HPA_SURVEYED_FIGURES; i++)
        is_whole = hpa_take_varint(&text, &row->figures[i]);
    if (!is_whole || !hpa_take_varint(&text, &between))
        return false;
    row->record = hpa_after_step(row->record, step);
    row->between = between ? between - 1 : HPA_NONE;
    *rest = text;
    return true;
}

uint64_t hpa_survey_total(const hpa_survey *survey)
{
    uint64_t total = 0;
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++)
        total += survey->parts[part];
    return total;
}

const hpa_survey *hpa_widest_survey(const hpa_surveys *surveys)
{
    const hpa_survey *widest = NULL;
    HPA_EACH (survey, *surveys)
        if (!widest || hpa_survey_gap(survey) > hpa_survey_gap(widest))
            widest = survey;
    return widest;
}

static hpa_text copied_bytes(hpa_pool *pool, hpa_text bytes)
{
    return (hpa_text){bytes.length ? hpa_copy(pool, bytes) : "", bytes.length};
}

hpa_survey hpa_copied_survey(hpa_pool *pool, const hpa_survey *survey)
{
    hpa_survey copy = *survey;
    copy.program = survey->program ? hpa_copy(pool, hpa_text_of(survey->program)) : NULL;
    copy.rows = copied_bytes(pool, survey->rows);
    copy.cells = copied_bytes(pool, survey->cells);
    copy.holders = (hpa_survey_holders){0};
    HPA_EACH (holder, survey->holders) {
        HPA_PUSH(pool, copy.holders, *holder);
        HPA_LAST(copy.holders).name = hpa_copy(pool, hpa_text_of(holder->name));
    }
    return copy;
}

static const char *fault_in_rows(hpa_pool *pool, const hpa_survey *survey, size_t records)
{
    uint64_t sums[HPA_SURVEYED_FIGURES] = {0};
    hpa_text rest = survey->rows;
    for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);) {
        if (row.record >= records || (row.between != HPA_NONE && row.between >= records))
            return "a survey names a stack that does not exist";
        for (size_t i = 0; i < HPA_SURVEYED_FIGURES; i++)
            sums[i] = hpa_add(pool, sums[i], row.figures[i]);
    }
    bool fits =
        !rest.length && sums[HPA_SURVEYED_HEAP] == survey->heap
        && sums[HPA_SURVEYED_PINNING] <= sums[HPA_SURVEYED_LIVE]
        && hpa_add(pool, sums[HPA_SURVEYED_LIVE], sums[HPA_SURVEYED_UNTOUCHED]) <= survey->heap
        && (survey->is_partial || sums[HPA_SURVEYED_HOLES] <= sums[HPA_SURVEYED_PINNED]);
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++) {
        hpa_surveyed figure = hpa_figure_of_rss_part(part);
        fits = fits && (figure == HPA_SURVEYED_FIGURES || sums[figure] == survey->parts[part]);
    }
    return fits ? NULL : "a survey's stacks do not add up to its parts";
}

static const char *fault_in_survey(hpa_pool *pool, const hpa_survey *survey, size_t records)
{
    uint64_t held[HPA_RSS_PARTS] = {0}, total = 0;
    HPA_EACH (holder, survey->holders)
        held[holder->part] = hpa_add(pool, held[holder->part], holder->bytes);
    for (hpa_rss_part part = 0; part < HPA_RSS_PARTS; part++) {
        total = hpa_add(pool, total, survey->parts[part]);
        if (held[part] != (part < HPA_RSS_STACKS ? 0 : survey->parts[part]))
            return "a survey's threads and files do not add up to its parts";
    }
    if ((survey->untold > survey->parts[HPA_RSS_OTHER] && !survey->is_partial)
        || survey->arena_ends > survey->parts[HPA_RSS_FREE])
        return "a share of a survey's part is larger than the part";
    if (survey->cells.length > HPA_MOST_MAP_CELLS || (survey->cells.length && !survey->cell_bytes))
        return "a survey's map of pages has an impossible size";
    return fault_in_rows(pool, survey, records);
}

const char *hpa_fault_in_surveys(hpa_pool *pool, const hpa_surveys *surveys, size_t records)
{
    HPA_EACH (survey, *surveys) {
        const char *fault = survey > surveys->items && survey[-1].time > survey->time
                                ? "its surveys are out of order"
                                : fault_in_survey(pool, survey, records);
        if (fault)
            return fault;
    }
    return NULL;
}
