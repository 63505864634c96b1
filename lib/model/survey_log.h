/* The surveys of a run so far. Their number is bounded, so memory does not follow its length. */
#pragma once

#include "model/survey.h"

enum { HPA_MOST_SURVEYS = 128 };

/* A zeroed one is empty. */
typedef struct {
    hpa_surveys surveys;
    HPA_VEC(hpa_pool *) pools; /* one for each survey */
} hpa_survey_log;

/* Copies the survey. A full log then drops one, but never the latest, the one with the widest gap,
 * or one at which a part is highest. */
void hpa_log_survey(hpa_pool *pool, hpa_survey_log *log, const hpa_survey *survey);
