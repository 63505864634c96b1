/* What every file that looks for findings needs. findings.c calls those files. */
#pragma once

#include "base/option_name.h"
#include "measure/entry_parts.h"

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    const hpa_profile *profile;
    hpa_findings findings;
} hpa_finder;

HPA_PRINTF(3)
void hpa_add_finding(hpa_finder *finder, hpa_finding finding, const char *format, ...);

/* Gives the finding's command a focus on the symbol, unless no pattern would single that out. */
hpa_finding hpa_focused_on(const hpa_finder *finder, hpa_symbol_id id, hpa_finding finding);

const char *hpa_bytes_text(const hpa_finder *finder, uint64_t bytes);

/* A saving of `amount` in a metric. It is empty if the profile lacks the metric. */
hpa_gain hpa_gain_in(const hpa_finder *finder, hpa_metric metric, uint64_t amount);

/* Whether a gain is worth a change to the code: 2% of its metric, and not tiny in itself. */
bool hpa_is_worthwhile(hpa_gain gain);

/* The worthwhile one with the larger share. It is empty if neither is worthwhile. */
hpa_gain hpa_better_gain(hpa_gain a, hpa_gain b);

/* "279,009 allocations (28% of all)", "3.10 MiB (8% of the peak)". */
const char *hpa_gain_text(const hpa_finder *finder, hpa_gain gain);

/* "Cache::insert (indexer.cpp:57)", or "Cache::insert (under load)" where there are no lines. */
const char *hpa_site_text(const hpa_finder *finder, hpa_symbol_id site,
                          const hpa_site_cause *cause);
