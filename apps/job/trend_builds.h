/* Which of its files `trend` follows, and in which order. */
#pragma once

#include "job/comparison.h"

/* Includes each of the job's inputs in the comparison, and returns those that are whole and
 * unfiltered, in the order of their builds. It warns of each that it leaves out, and of a change in
 * how the builds were recorded. */
hpa_strings choose_trend_builds(job *self, comparison *builds);
