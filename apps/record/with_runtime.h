/* Records a program with its language's own profiler: V8's for Node, and memray for Python. */
#pragma once

#include "job/job.h"
#include "record/family.h"
#include "record/process.h"
#include "record/profiler.h"
#include "record/recorded.h"

/* The command that makes every process leave a file in `directory`. Fails for a program that is
 * not in the profiler's language, where that can be told. */
launch runtime_launch(hpa_pool *pool, const hpa_strings *command, const profiler *tool,
                      const char *directory);

/* What goes in front of the program, where `run` says what it records with. */
const char *runtime_prefix(const profiler *tool);

/* Adds the profiles in `directory` to `result`, whose failure is already set. Fails if there is
 * none. If a program in `started` is the runtime and has left no profile, no budget can pass. */
void read_runtime_profiles(job *task, const profiler *tool, const char *directory, pid_t program,
                           const program_log *started, recording *result);

/* For a recorder of malloc: if the executable is a language's runtime, it warns that the language's
 * own frames are missing, and says how to record them. */
void warn_of_missing_frames(hpa_profile *profile, hpa_unseen_cause runtime);
