/* Records a program with our own recorder: the preloaded library, and the collector in a thread. */
#pragma once

#include "job/job.h"
#include "record/process.h"
#include "record/profiler.h"
#include "record/recorded.h"
#include "record/unseen.h"

typedef struct own_recorder own_recorder;

/* Starts the collector, which ends with `pool`, and adds the recorder to the program's environment.
 * Interrupts must be blocked, so that the collector's thread never takes one. */
own_recorder *start_own_recorder(hpa_pool *pool, const job *task, const profiler *tool,
                                 launch *program);

/* Ends the recording. Unless all processes have ended, they run on unrecorded. */
void stop_own_recorder(own_recorder *self, bool has_ended);

/* Adds the profiles, which belong to the job's pool, to `result`, and sets its failure if a child
 * crashed. Before the recording is stopped, this gives the profiles so far, and may be repeated. It
 * then returns false if no program has reported yet. */
bool read_own_recorder(own_recorder *self, job *task, pid_t program, const process_end *end,
                       memory_watch *memory, recording *result);
