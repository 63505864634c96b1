/* The highest point of filtered stacks, which the whole heap's peak may miss altogether. */
#pragma once

#include "measure/measure.h"
#include "transform/own_peak.h"

/* The name of a measure taken there, and the key of its value. */
#define HPA_OWN_PEAK_NAME "own-peak-bytes"

typedef struct {
    hpa_own_peak bounds;
    const hpa_snapshot
        *heap; /* at that moment; NULL if it is the whole heap's peak or is unknown */
} hpa_selection_peak;

/* NULL unless stacks are filtered, now or when the file was written, and the profile has a peak. */
const hpa_selection_peak *hpa_selection_peak_of(hpa_pool *pool, const hpa_selection *selection);

/* Turns a measure of peak-bytes into one of a snapshot, unless the peak is the whole heap's. */
void hpa_move_to_own_peak(hpa_measure *measure, const hpa_own_peak *peak);

/* As hpa_measure_chosen, but by default at `peak`, which may be NULL. */
hpa_measure hpa_measure_highest(hpa_pool *pool, const hpa_selection *selection,
                                const hpa_measure_choice *choice, const hpa_selection_peak *peak);

/* A selection's series with its peak put in, where that fell between two snapshots. */
hpa_snapshots hpa_series_with_peak(hpa_pool *pool, hpa_snapshots series,
                                   const hpa_selection_peak *peak);
