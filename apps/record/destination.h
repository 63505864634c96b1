/*
 * The files that `run -o` writes, and those of an earlier recording that they replace. A name
 * stands for a whole set: "app.hpz" also for the repeats "app.2.hpz" and so on, and "app.%p.hpz"
 * for a file of each process.
 */
#pragma once

#include "job/job.h"

typedef struct {
    const char *path;
    hpa_strings replaced; /* the files of the recording that has this name now */
    hpa_strings failed;   /* what an earlier run that failed left beside them */
} destination;

/* Fails if a file cannot be written, or if one that is in the way is not known to belong to the
 * recording that is being replaced. */
destination plan_profiles(const job *self, const char *path, size_t repeats);

/* The same for a single file that is no profile. */
destination plan_file(const job *self, const char *path);

/* Where a run that failed goes: under another name, if `planned` would replace anything. */
destination destination_after_failure(const job *self, const destination *planned);

/* Removes what is left of the earlier recording, once the new one is in the files `written`. */
void remove_leftovers(const job *self, const destination *place, const hpa_strings *written);

static inline bool is_by_process(const char *path)
{
    return strstr(path, "%p");
}

/* With the id in place of "%p". */
const char *process_path(hpa_pool *pool, const char *path, uint64_t process);

/* "app.hpz" for the first, then "app.2.hpz" and so on. */
const char *repeat_path(hpa_pool *pool, const char *path, size_t number);
