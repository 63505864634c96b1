/* The places where a binary or its debug file may be, and the files that are there. */
#pragma once

#include "debuginfo/elf_file.h"
#include "debuginfo/options.h"

typedef struct hpa_places hpa_places;

typedef struct {
    hpa_elf_file *file;
    bool is_offered;     /* it was found through an option */
    bool has_other_name; /* the user named it, but maybe for another module */
} hpa_candidate;
typedef HPA_VEC(hpa_candidate) hpa_candidates;

/* In the order in which they are tried. Each costs more than the one before. */
typedef enum { HPA_RECORDED, HPA_NAMED, HPA_SEARCHED, HPA_DOWNLOADED, HPA_ORIGINS } hpa_origin;

/* What is known of the file that is wanted. Any part but the path may be NULL. */
typedef struct {
    const char *path; /* the module's, as recorded */
    const char *build_id;
    const hpa_elf_file *binary; /* if it has been found, and its debug file is wanted */
} hpa_wanted_file;

/* Fails if an option names something that does not exist. Loads and opens nothing yet. */
hpa_places *hpa_places_new(hpa_pool *pool, const hpa_debuginfo_options *options);

hpa_candidates hpa_binary_candidates(hpa_places *self, hpa_wanted_file wanted, hpa_origin origin);
hpa_candidates hpa_debug_candidates(hpa_places *self, hpa_wanted_file wanted, hpa_origin origin);

/* Ends the candidates that were given so far, with all that was read from them. */
void hpa_close_files(hpa_places *self);
