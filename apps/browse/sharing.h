/* Takes what is on the screen out of the browser: as a command line, or as a report. */
#pragma once

#include "browse/page.h"

/* The command that prints the figures of a page. Fails if no file holds the profile. */
const char *command_line_of(hpa_pool *pool, page *shown);

/* A name for a report that no file in the working directory has yet. */
const char *unused_report_name(hpa_pool *pool);

/* Writes the report that `hpanalyze report` would under the step's options. */
void write_report(hpa_pool *pool, const step *shown, const char *path);
