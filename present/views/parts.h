/* What several views have in common. */
#pragma once

#include "model/units.h"
#include "views/views.h"

/* Programs get every row unless they ask for fewer. */
bool hpa_is_for_programs(const hpa_request *request);

/* Which rows of a sorted list are shown; the others make one counted remainder. */
typedef struct {
    double threshold;
    size_t top;
} hpa_cutoff;

/* The defaults are for people. A `top` of 0 is no limit. */
hpa_cutoff hpa_cutoff_of(const hpa_request *request, double threshold, size_t top);

static inline bool hpa_makes_the_cut(hpa_cutoff cutoff, size_t rank, uint64_t value, uint64_t total)
{
    return (!cutoff.top || rank < cutoff.top) && hpa_reaches(value, total, cutoff.threshold);
}

/* A document with the profile's title and units. `what` continues the title. */
hpa_document *hpa_start_document(const hpa_scene *scene, const char *what);

/* The same, with the measure's name, unit and total. */
hpa_document *hpa_start_measured(const hpa_scene *scene, const char *what,
                                 const hpa_measure *measure);

/* "at the peak", "in snapshot 7". */
const char *hpa_measure_phrase(const hpa_measure *measure);
const char *hpa_measure_title(const hpa_measure *measure);

/* For people: to the last digit, or rounded with its unit. */
hpa_cell hpa_exact_cell(const hpa_measure *measure, uint64_t value);
hpa_cell hpa_rounded_cell(const hpa_measure *measure, uint64_t value);

hpa_cell hpa_time_cell(hpa_pool *pool, const hpa_profile *profile, uint64_t ticks);

/* A sentence with the shares of heap, overhead and stacks. */
const char *hpa_spacetime_shares(const hpa_scene *scene);

/* Shown short, and given to programs in full. */
hpa_cell hpa_symbol_cell(const hpa_selection *selection, hpa_symbol_id id);

/* "(12 more functions)". */
hpa_cell hpa_remainder_cell(hpa_pool *pool, size_t count, const char *singular);

/* The columns id, name, kind and count. With a `folded` count the row is the remainder. */
void hpa_add_symbol_cells(hpa_table *table, const hpa_selection *selection, hpa_symbol_id symbol,
                          size_t folded, const char *title);

/* The columns file, line and module, and "Where" for people. `frame` may be NULL. */
void hpa_add_place_cells(hpa_table *table, const hpa_frame *frame);
hpa_frame hpa_symbol_place(const hpa_symbol *symbol);

/* id, name, kind, file, line and module, into the open object. */
void hpa_json_symbol(hpa_json *json, const hpa_selection *selection, hpa_symbol_id id);

/* The "frames" that other rows refer to by id. */
void hpa_json_frames(hpa_json *json, const hpa_selection *selection, const bool *is_used);

/* Adds nothing for a series that is empty or takes no time. */
void hpa_add_chart(hpa_document *document, const hpa_scene *scene, hpa_snapshots series);
