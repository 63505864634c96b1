/* The steps of every command that writes a profile. */
#pragma once

#include "job/comparison.h"
#include "job/option.h"
#include "writers/writer.h"

/* `field` is the offset of an hpa_labels. */
// clang-format off
#define OPTION_LABEL(field) \
    {"label", 0, "KEY=VALUE", HPA_OPTION_NOT_IN_CONFIG, add_label, field, \
     "Store a label in the hpz file, such as the commit, for `trend` to show; repeatable"}
// clang-format on

hpa_option_setter add_label;

/* Fails if there are labels, and the output is not one that keeps them. */
void require_place_for_labels(const job *self, const hpa_labels *labels, bool writes_hpz);

/* A key that the profile has already gets the new value. */
void attach_labels(hpa_profile *profile, const hpa_labels *labels);

/* By --to, or else the output's name, or else `otherwise`, which may be NULL. */
const hpa_writable *settle_target(const job *self, const char *otherwise);

/* Settles the format, and makes the checks that need no input, so that they do not wait for a long
 * read. */
void prepare_export(const job *self, const char *otherwise, bool folds_allocators);

/* An input with every frame and name, except as the options ask. It is freed with `pool`.
 * `inputs` is NULL unless it is one of several. */
hpa_profile *read_selected(job *self, comparison *inputs, hpa_pool *pool, const char *path);

/* Writes the job's output, then remarks on what the format could not hold. */
void export_profile(const job *self, const hpa_profile *profile);

/* The library's merge, failing through the job's pool and freed with it. */
hpa_merge *start_merge(const job *self);
void add_to_merge(const job *self, hpa_merge *merge, const hpa_profile *profile, const char *name);
hpa_profile *finish_merge(const job *self, hpa_merge *merge);
