/* Figures as people read them. */
#pragma once

#include "model/profile.h"

/* The time unit of a series whose dumps carry no clock. Time then counts from the first dump. */
#define HPA_UNIT_DUMPS "dumps"

const char *hpa_grouped(hpa_pool *pool, uint64_t number); /* 1,521,880 */
const char *hpa_rounded(hpa_pool *pool, double number);   /* 46.1 M */
const char *hpa_decimal(hpa_pool *pool, double number);   /* 1,417.57: at most two decimals */
const char *hpa_size(hpa_pool *pool, double bytes);       /* 1.45 MiB */
const char *hpa_percent(hpa_pool *pool, double ratio);    /* 36.9% */

/* "1 block", "2 blocks". */
const char *hpa_counted(hpa_pool *pool, uint64_t count, const char *singular);

/* In the profile's own units and words: rounded, or to the last digit. */
const char *hpa_amount_text(hpa_pool *pool, const hpa_profile *profile, hpa_dimension dimension,
                            double value);
const char *hpa_exact_text(hpa_pool *pool, const hpa_profile *profile, hpa_dimension dimension,
                           uint64_t value);

/* "46.1 M instructions", "2.5 s". Takes ticks. */
const char *hpa_time_text(hpa_pool *pool, const hpa_profile *profile, double ticks);

/* Whether time is counted in dumps. If so, `first` becomes the number of the dump at time 0. */
bool hpa_counts_dumps(const hpa_profile *profile, uint64_t *first);

/* A point in time, and not a duration: "2.5 s", or "dump 9" by that dump's own number. */
const char *hpa_moment_text(hpa_pool *pool, const hpa_profile *profile, uint64_t ticks);

/* "from 1.72 s to 3.1 s": the part of the run that a span covers. */
const char *hpa_span_text(hpa_pool *pool, const hpa_profile *profile);

/* What the clock counts, in words: "instructions". */
const char *hpa_time_unit_name(const hpa_profile *profile);

/* The "unit" of JSON. */
const char *hpa_unit_name(hpa_pool *pool, const hpa_profile *profile, hpa_dimension dimension);

/* The profile's time unit, under one name where profilers have two. NULL if it has none. */
const char *hpa_common_time_unit(const hpa_profile *profile);

/* "64MiB", "1.5 GB", "2k", "4096". False if it is none of these, or not below 2^64. */
bool hpa_parse_size(hpa_text text, uint64_t *size);

/* "30s", "1.5 min", "200ms", "2h". False if it is none of these. */
bool hpa_parse_seconds(hpa_text text, double *seconds);

/* Consumes digits with an optional fraction. No sign, no exponent, whatever the locale. */
bool hpa_take_real(hpa_text *text, double *number);
