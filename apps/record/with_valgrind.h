/* Records a program with one of Valgrind's tools. Each process leaves its files in one directory,
 * under names that start with its id. */
#pragma once

#include "record/process.h"
#include "record/profiler.h"

/* Without a `directory`, it is the command to show, which lacks the names of the files. */
hpa_strings valgrind_command(hpa_pool *pool, const hpa_strings *program, const profiler *tool,
                             const char *directory);

launch valgrind_launch(hpa_pool *pool, const hpa_strings *program, const profiler *tool,
                       const char *directory, bool may_download);

/* What follows a process's id in the name of its log. */
const char *valgrind_log_suffix(const profiler *tool);

/* Empty if there is none. */
hpa_text valgrind_log(hpa_pool *pool, const profiler *tool, const char *directory,
                      uint32_t process);

/* The signal that ended a process according to its log, or 0. */
int fatal_signal_in(hpa_text log);

/* Massif looks for a new peak only when a block is freed. If the heap at a process's end was larger
 * than in any snapshot, this adds it to the profile as a last one. */
void add_final_massif_snapshot(hpa_pool *pool, const char *directory, uint32_t process);
