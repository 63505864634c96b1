/* From the fields of a pprof file to its tables. */
#pragma once

#include "readers/pprof/tables.h"

/* The format has no magic number, so this checks the shape of the fields that `head` holds. */
bool hpa_is_pprof(hpa_text head);

/* Reads the whole file into the reader's pool. Every string of the result is followed by a NUL. */
hpa_pprof_tables *hpa_read_pprof_tables(hpa_reader *reader);
