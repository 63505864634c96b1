/* How output that is passed on names the job's files: with no more of a path than tells it from the
 * others. */
#pragma once

#include "model/profile.h"

typedef struct {
    hpa_pool *pool;
    hpa_strings inputs, other_files;
    bool hides_folders; /* of every file */
    bool redacts;       /* so a file in a home directory loses its folders in any case */
} publication;

/* "a/massif.out" for /home/ann/a/massif.out, if there is also a b/massif.out. NULL for NULL. */
const char *published_path(publication self, const char *path);

/* The same for each path in a message. */
const char *published_text(publication self, const char *text);
hpa_notes published_notes(publication self, const hpa_notes *notes);
