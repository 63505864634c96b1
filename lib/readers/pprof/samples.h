/*
 * Samples are nearly all of a file, and protobuf-c would spend more on their small arrays than all
 * the rest of the reader takes. So they are decoded here, straight into the tables.
 *
 *     message Sample {
 *         repeated uint64 location_ids = 1; // innermost first
 *         repeated int64 values = 2;        // one for each sample type
 *         repeated Label labels = 3;
 *     }
 *     message Label {
 *         uint64 key = 1;
 *         uint64 text = 2;
 *         int64 number = 3; // where there is no text
 *     }
 */
#pragma once

#include "readers/pprof/tables.h"

/* False if the message is damaged. */
bool hpa_add_pprof_sample(hpa_reader *reader, hpa_pprof_tables *tables, hpa_text message);
