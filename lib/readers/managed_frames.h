/* Finds the frames of Python, JavaScript and Java in formats that do not state a frame's language.
 */
#pragma once

#include "readers/reader.h"

/* Sets the language of the frames whose source file shows it. This suits any format. */
void hpa_mark_managed_files(hpa_profile *profile);

/* For folded stacks and pprof, once all records are read. It takes the file and the line out of
 * texts such as "main (app.py:9)" and "Orders.audit:22_[j]". An allocated class at the inner end of
 * a stack becomes its type, and a thread or a process at the outer end becomes a label. */
void hpa_parse_managed_frames(hpa_reader *reader);

/* The path of a file:// URL, or else the URL itself. Both belong to the profile, and may be NULL.
 */
const char *hpa_script_path(hpa_profile *profile, const char *url);
