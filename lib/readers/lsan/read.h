/* The reader of LeakSanitizer's logs. formats.c defines its hpa_readable, because a log without a
 * report is recognised only by being none of the other formats. */
#pragma once

#include "readers/reader.h"

/* `other_kind` says what else the file seems to be, or is NULL. It is the reason for refusing a
 * file that holds no report. */
void hpa_read_lsan(hpa_reader *reader, const char *other_kind);
