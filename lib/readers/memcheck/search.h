/* One of Memcheck's leak searches, as its XML and its text both tell it. */
#pragma once

#include "readers/leak_list.h"

typedef enum {
    HPA_DEFINITELY_LOST,
    HPA_INDIRECTLY_LOST,
    HPA_POSSIBLY_LOST,
    HPA_STILL_REACHABLE,
    HPA_LEAK_KINDS,
    HPA_SUPPRESSED = HPA_LEAK_KINDS /* the last row of the leak summary */
} hpa_leak_kind;

#define HPA_ALL_LEAK_KINDS (HPA_BIT(HPA_LEAK_KINDS) - 1)

/* As the text has them: "definitely lost". */
extern const char *const hpa_leak_kind_words[HPA_LEAK_KINDS + 1];

typedef struct {
    hpa_leak_kind kind;
    hpa_held held; /* its bytes include the indirect ones, which have records of their own */
    uint64_t indirect_bytes;
    uint64_t number, of; /* "loss record 3 of 5"; 0 is unknown */
} hpa_loss_record;

/* A zeroed one has found nothing. */
typedef struct {
    hpa_leak_list leaks;
    hpa_held listed[HPA_LEAK_KINDS], summary[HPA_LEAK_KINDS + 1], in_use;
    uint64_t indirect_bytes, last_number, records; /* `records` includes those not shown */
    bool has_summary, has_in_use;
    bool is_over; /* what comes next belongs to another search */
} hpa_leak_search;

/* Memcheck still searches for leaks after a fatal signal, but the program had not finished. */
void hpa_note_fatal_signal(hpa_reader *reader, uint64_t pid, hpa_text number);

/* Consumes a number with thousands separators. */
bool hpa_take_grouped(hpa_text *text, uint64_t *number);

/* A program may ask for searches while it runs. Each lists all again, so these three functions
 * drop the search before when they meet a new one. */
void hpa_search_in_use(hpa_leak_search *search, hpa_held in_use);
void hpa_search_record(hpa_reader *reader, hpa_leak_search *search, hpa_loss_record record);
void hpa_search_summary(hpa_leak_search *search, hpa_leak_kind row, hpa_held held);

/* Charges the loss records and what the summaries count beyond them, and warns of what is missing.
 * `shown` is the set of kinds that Memcheck was told to list; 0 if that is not known. */
void hpa_charge_search(hpa_reader *reader, const hpa_leak_search *search, uint32_t shown,
                       hpa_labels_id labels);
