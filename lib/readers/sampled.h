/* What the readers of sampled dumps say in the same words. */
#pragma once

#include "readers/reader.h"

/* For a profile that Go's runtime wrote, as pprof or as text. */
void hpa_note_go_recorder(hpa_profile *profile);

/* Calls that for a dump whose frames are in Go's source files. */
void hpa_recognise_go(hpa_profile *profile);

/* For a file with negative figures. */
noreturn void hpa_refuse_difference(hpa_reader *reader);
