/* Logs whose text was escaped on its way: by a container's JSON log, by syslog, or for XML. */
#pragma once

#include "base/text.h"

/* Whether a line has words of a report. Only then does a bare "\n" in it count as a line end. */
typedef bool hpa_report_test(hpa_text line);

/* Fills an empty buffer with the plain lines that an escaped `line` stands for, each with its
 * newline. Returns false for an ordinary line. */
bool hpa_unescape_log_line(hpa_pool *pool, hpa_text line, hpa_report_test *is_report,
                           hpa_buffer *plain);
