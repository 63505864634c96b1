/* Memory over a row of builds, and the builds at which it changed. */
#pragma once

#include "measure/trend_result.h"
#include "views/parts.h"

/* `repeated` are the options that a suggested command carries on. */
hpa_document *hpa_trend_view(hpa_pool *pool, const hpa_trend *trend, hpa_row_limits limits,
                             const hpa_named_options *repeated);

/* The parts that the page shares. Builds are numbered from 1 wherever they are shown. */
const char *hpa_trend_title(const hpa_trend *trend);
const char *hpa_trend_extent(hpa_pool *pool, const hpa_trend *trend);
const char *hpa_trend_headline(hpa_pool *pool, const hpa_trend *trend);
hpa_table *hpa_trend_metrics_table(hpa_pool *pool, const hpa_trend *trend);
hpa_table *hpa_trend_changes_table(hpa_pool *pool, const hpa_trend *trend);
void hpa_add_trend_remarks(hpa_document *document, const hpa_trend *trend);

/* For programs it has a column for each key of the labels. */
hpa_table *hpa_trend_builds_table(hpa_pool *pool, const hpa_trend *trend, bool is_for_programs);

/* "0007.hpz", or with labels "0007.hpz (commit=4f2a)". */
const char *hpa_build_text(hpa_pool *pool, const hpa_trend *trend, size_t build);

/* A value of one of the history's metrics, rounded. `is_signed` puts + or - before it. */
const char *hpa_trend_amount(hpa_pool *pool, const hpa_trend *trend, size_t metric, double value,
                             bool is_signed);
