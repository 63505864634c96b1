/* Logs: a report among a program's other output, behind a CI host's prefixes, and in colour. */
#pragma once

#include "readers/reader.h"

typedef struct {
    hpa_reader *reader;
    hpa_buffer plain, spaced, unescaped;
    hpa_text pending; /* the lines of `unescaped` that are still to come */
    bool is_at_cut;   /* the file's own line lacks its newline */
    bool is_unended;  /* the line lacks its newline, so it may be cut */
} hpa_log;

/* The next line as a terminal would show it, unescaped and trimmed. It lasts until the next call.
 */
bool hpa_log_line(hpa_log *log, hpa_text *line);

/* Splits a line around the first `marker`. Either part may be NULL. */
bool hpa_split_at(hpa_text line, const char *marker, hpa_text *before, hpa_text *after);

/* Whether text contains one of `markers`, which end with NULL. */
bool hpa_has_any(hpa_text text, const char *const *markers);

/* Whether text has a line of a report: LeakSanitizer's, or one of Memcheck's ordinary log. */
bool hpa_mentions_lsan(hpa_text text);
bool hpa_mentions_memcheck(hpa_text text);

/* Warns of reports in another `format`. Unless the user chose one, the total is then too low. */
void hpa_warn_of_other_reports(hpa_reader *reader, const char *format);

/* What a log without a leak report is, going by this part of it. NULL if it gives no sign. */
const char *hpa_log_advice(hpa_text text);
