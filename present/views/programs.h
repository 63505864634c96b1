/* The programs of a run with several processes, in a few lines above its summary. */
#pragma once

#include "views/parts.h"

/* Does nothing for a run of one process. `remark`, or NULL, follows the lines. JSON gets all the
 * programs under "programs", and `processes`, if there is such a table, under "processes". */
void hpa_prepend_programs(hpa_document *summary, const hpa_input *run,
                          const hpa_measure_choice *choice, const char *remark,
                          const hpa_table *processes);

/* Whether hpa_prepend_programs would list the programs of a run that has one profile. */
bool hpa_has_several_processes(const hpa_measure *measure);
