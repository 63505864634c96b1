/* What the readers of sampled dumps say in the same words. */
#pragma once

#include "readers/reader.h"

/* For a profile that Go's runtime wrote, as pprof or as text. */
void hpa_note_go_recorder(hpa_profile *profile);

/* Marks the frames in Go's source files as Go, and notes Go as the recorder of a dump with any. */
void hpa_recognise_go(hpa_profile *profile);

/* For a file with negative figures. */
noreturn void hpa_refuse_difference(hpa_reader *reader);
