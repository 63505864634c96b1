/* What several views have in common. */
#pragma once

#include "measure/cutoff.h"
#include "model/in_use.h"
#include "model/units.h"
#include "render/document.h"
#include "views/estimates.h"
#include "views/input.h"

/* A document with the profile's title and units. `what` continues the title. */
hpa_document *hpa_start_document(const hpa_input *input, const char *what);

/* The same with the title "NAME: LEAD", of which a page shows the lead under its own heading. */
hpa_document *hpa_start_named(const hpa_input *input, const char *name, const char *lead);

/* The same, with the measure's name, unit and total. */
hpa_document *hpa_start_measured(const hpa_input *input, const char *what,
                                 const hpa_measure *measure);

/* "at the peak", "in snapshot 7". */
const char *hpa_measure_phrase(const hpa_measure *measure);
const char *hpa_measure_title(const hpa_measure *measure);

/* For people: to the last digit, or rounded with its unit. */
hpa_cell hpa_exact_cell(const hpa_measure *measure, uint64_t value);
hpa_cell hpa_rounded_cell(const hpa_measure *measure, uint64_t value);

hpa_cell hpa_time_cell(hpa_pool *pool, const hpa_profile *profile, uint64_t ticks);

/* A sentence with the shares of heap, overhead and stacks. */
const char *hpa_spacetime_shares(hpa_pool *pool, hpa_spacetime spacetime);

/* Shown short, and given to programs in full. */
hpa_cell hpa_symbol_cell(const hpa_selection *selection, hpa_symbol_id id);

/* A function's cell, continued by its place and a remark. Any of the three may be NULL. */
hpa_cell hpa_site_cell(hpa_pool *pool, hpa_cell name, const hpa_frame *frame, const char *place,
                       const char *remark);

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
void hpa_add_chart(hpa_document *document, const hpa_input *input, hpa_snapshots series,
                   hpa_chart_size size);
