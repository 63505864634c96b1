/* The figures that a writer takes from a profile: measures, moments, and merged stacks. */
#pragma once

#include "writers/writer.h"

/* What --metric, --snapshot or --at picks, in whole numbers. Marks it as kept. */
hpa_measure hpa_chosen_figures(hpa_writer *writer);

typedef struct {
    HPA_VEC(hpa_measure) all;
    size_t chosen;
} hpa_figures;

/* Every metric that adds up, and the chosen measure if it is none of them. Marks them as kept. */
hpa_figures hpa_all_figures(hpa_writer *writer);

/* Whether any of them is above 0 in a row of the writer's selection. */
bool hpa_has_figures(const hpa_figures *figures, size_t row);

/* Gives a profile that has a peak but no timeline three snapshots: its start, peak and end. This
 * replaces the writer's profile, so call it first. */
void hpa_sketch_timeline(hpa_writer *writer);

/* Marks as kept the timeline, and each total that the `written` snapshots show. */
void hpa_keep_timeline(hpa_writer *writer, const hpa_snapshots *written);

/* The rows of the writer's selection, merged where their frames have the same keys. */
typedef struct {
    hpa_interner stacks; /* each a list of keys, the site first */
    uint32_t *stack_of_row;
} hpa_merged_rows;

hpa_merged_rows hpa_merge_rows(hpa_writer *writer, const uint32_t *key_of_frame);

/* A measure's value for each merged stack. The caller may release it. */
uint64_t *hpa_merged_values(hpa_pool *pool, const hpa_merged_rows *merged,
                            const hpa_measure *measure);

static inline hpa_record hpa_merged_stack(const hpa_merged_rows *merged, size_t stack)
{
    hpa_text keys = merged->stacks.keys.items[stack];
    return (hpa_record){.frames = (const void *)keys.data,
                        .depth = (uint32_t)(keys.length / sizeof(uint32_t))};
}
