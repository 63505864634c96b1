/* The stacks of one leak report. They wait here, since a later report may replace them. */
#pragma once

#include "readers/reader.h"

/* Warning codes for what a report leaves out. The first two leave the total too low. */
/* These are about a report as a whole, so their messages name the file and no line. */
void hpa_omit_from_report(hpa_reader *reader, hpa_omission omission, const char *message);
void hpa_warn_of_missing_stacks(hpa_reader *reader, const char *message);

typedef struct {
    uint64_t bytes, blocks;
} hpa_held;

void hpa_add_held(hpa_pool *pool, hpa_held *sum, hpa_held more);

/* What `whole` has beyond `part`. Neither figure goes below 0. */
hpa_held hpa_held_beyond(hpa_held whole, hpa_held part);

typedef struct {
    const char *kind; /* such as "definitely lost" */
    hpa_held held;
    uint32_t depth;
} hpa_listed_leak;

typedef struct {
    HPA_VEC(hpa_listed_leak) list;
    hpa_ids frames; /* of one leak after another */
} hpa_leak_list;

void hpa_list_leak(hpa_reader *reader, hpa_leak_list *leaks, const char *kind, hpa_held held);

/* Adds a caller to the last leak. */
void hpa_add_leak_frame(hpa_reader *reader, hpa_leak_list *leaks, hpa_frame_id frame);

/* Charges end-bytes and end-blocks. The profile has both afterwards, even without a leak. */
void hpa_charge_leaks(hpa_profile *profile, const hpa_leak_list *leaks, hpa_labels_id labels);

/* Charges memory that a report counts without giving its stacks. `kind` may be NULL. */
void hpa_charge_unlisted(hpa_profile *profile, const char *name, const char *kind, hpa_held held,
                         hpa_labels_id labels);

/* Adds to what the profiler's own suppressions kept out of the profile. */
void hpa_count_suppressed(hpa_profile *profile, hpa_held held);

/* Counts a process of a log that has `processes` of them, and gives the labels of its stacks. */
hpa_labels_id hpa_count_process(hpa_reader *reader, uint64_t pid, size_t processes);
