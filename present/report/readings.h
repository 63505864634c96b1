/* What the script shows for a point of a chart. It lies in the rows of the table under that chart,
 * as text, so that the script rounds nothing. */
#pragma once

#include "report/page.h"

typedef struct {
    const char *heading;
    double x;           /* along the time axis, from 0 to 1 */
    const char *totals; /* "Heap=1.20 MiB;Stacks=64 B" */
    const char *sites;  /* from hpa_site_readings; NULL where sites are not known */
} hpa_reading;

/* As attributes of the open row. */
void hpa_write_reading(const hpa_page *page, hpa_reading reading);

/* Such as hpa_size. */
typedef const char *hpa_figure_format(hpa_pool *pool, double figure);

/* "2=1.20 MiB;0=64 B": by index into the sites, largest first. `figures` has a value for each site
 * and then the rest, which stays last. Each is multiplied by `scale`. */
const char *hpa_site_readings(hpa_pool *pool, const uint64_t *figures, size_t sites, double scale,
                              hpa_figure_format *format);

/* The hidden list that those indexes refer to. */
void hpa_write_site_names(const hpa_page *page, const char *class, hpa_ids sites);

/* A time in its unit, which sorts by its ticks. */
hpa_cell hpa_moment_cell(const hpa_page *page, uint64_t ticks);
