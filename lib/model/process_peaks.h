/*
 * The peak of each process of a trace. A short test may fall between two snapshots of the run, so
 * a trace of several processes also keeps what each stack held at its own process's peak, and in
 * which order the processes held memory. A process counts anew after an exec of another program.
 */
#pragma once

#include "base/hash.h"
#include "model/replay_state.h"

/* The column. It does not add up over processes, since their peaks came at different times. */
#define HPA_PROCESS_PEAK_BYTES "process-peak-bytes"

/* ---- While the events come ---- */

typedef struct hpa_peak_tracker hpa_peak_tracker;

/* To be made when the second process starts. Until then, the replay's peak is the first one's. */
hpa_peak_tracker *hpa_peak_tracker_new(hpa_pool *pool, const hpa_replay *replay);

void hpa_track_bytes(hpa_peak_tracker *self, hpa_stack_id id, uint64_t bytes, bool frees);

/* Fills the column and the coverage's `process_spans`, if several processes have held memory.
 * `profile` has the same records as the replay's. */
void hpa_charge_process_peaks(const hpa_peak_tracker *self, hpa_profile *profile);

/* ---- In a profile ---- */

/* The same number for the records of one process, in every copy of the profile. */
uint64_t hpa_process_key(hpa_pool *scratch, const hpa_profile *profile, hpa_stack_id record);

typedef struct {
    uint64_t start, end; /* when a process held memory, as places in the order of the events */
    uint64_t peak_time;  /* in ticks */
} hpa_process_span;

typedef struct {
    hpa_metric column;
    HPA_VEC(hpa_process_span) spans; /* one for each process */
    uint32_t *process_of_record;     /* HPA_NONE for one that never held a block */
} hpa_process_peaks;

/* NULL if the profile does not have them, or no longer has all that they need. */
const hpa_process_peaks *hpa_process_peaks_of(hpa_pool *pool, const hpa_profile *profile);
