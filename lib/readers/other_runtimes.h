/* Files from the tools of Node, Python, Java and .NET that are not heap profiles that we read. */
#pragma once

#include "readers/reader.h"

/* Fails for such a file, whichever format the user named, and says what to record instead. */
void hpa_refuse_other_runtimes(hpa_reader *reader);
