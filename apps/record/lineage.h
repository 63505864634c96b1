/*
 * The processes of a run under our own recorder: which programs they ran, whether the recorder saw
 * into each, and how they ended. What a parent and its child report may come in either order.
 */
#pragma once

#include "base/text.h"
#include "recorder/protocol.h"

typedef struct lineage lineage;

lineage *lineage_new(hpa_pool *pool);

/* A pid, with this bit if it is from another pid namespace. */
typedef uint64_t process_key;
#define IN_OTHER_NAMESPACE (UINT64_C(1) << 32)

/* Processes are numbered from 0 in the order in which they become known. HPA_NONE if none is. */
uint32_t process_number(const lineage *self, process_key key);

/* An image has reported for recording. Returns the number of its process. */
uint32_t note_start(lineage *self, process_key key, process_key parent, bool is_fork,
                    const char *name, obstacle found);

/* A program is about to replace a process, has failed to, or has been started as a new one. */
void note_exec(lineage *self, process_key key, const char *name, obstacle found);
void note_failed_exec(lineage *self, process_key key);
void note_spawn(lineage *self, process_key key, const char *name, obstacle found);

/* The recorder was in the program, but cannot have seen all of its heap. */
void note_obstacle(lineage *self, const char *name, obstacle found);

void note_exit(lineage *self, process_key key);

/* `status` is as from waitpid. The second is for the shell of system or popen, whose pid is not
 * known. */
void note_status(lineage *self, process_key key, int status);
void note_shell_status(lineage *self, process_key parent, int status);

/* "it is statically linked, so ...": the cause, and what to do instead. */
const char *obstacle_text(obstacle found);

/* Names the programs that the recorder could not see into, with the causes. NULL if there is none.
 * A program that is still starting counts only if the run `has_ended`. */
const char *unseen_programs_text(hpa_pool *pool, const lineage *self, bool has_ended);

/* "test_cache (process 812) was killed by signal 11 (Segmentation fault)", or NULL. A process
 * that was asked to end, as by SIGTERM or SIGPIPE, has not crashed. */
const char *crash_text(hpa_pool *pool, const lineage *self, bool has_ended);
