/* What one run of a program under a profiler yields. */
#pragma once

#include "model/profile.h"
#include "record/lifetimes.h"

typedef struct {
    const char *name; /* "process 812" */
    uint64_t id;
    hpa_profile *profile;
    lifetime alive;
} recorded_process;

typedef struct {
    /* The program's own first; at least one. Our own recorder gives a single profile for all the
     * processes, unless it is asked to separate them. Then that profile is `whole`. */
    HPA_VEC(recorded_process) processes;
    hpa_profile *whole;
    const char *failure;  /* why the run is not whole, or NULL: "./app exited with 3" */
    bool was_interrupted; /* by Ctrl-C or SIGTERM */
    bool missed_children; /* the program had some, and the profiler does not follow them */
} recording;

/* The samples of the RSS miss a short burst, but the kernel's high-water mark does not. */
static inline void raise_peak_rss(hpa_profile *profile, uint64_t high_water_mark)
{
    if (high_water_mark > profile->facts[HPA_FACT_PEAK_RSS])
        hpa_set_fact(profile, HPA_FACT_PEAK_RSS, high_water_mark);
}
