/* What an experienced reader would point out in a profile. */
#pragma once

#include "analysis/finder.h"
#include "analysis/sites.h"

/* The urgent ones first, and then by gain. `sites` are those of the measure. */
hpa_findings hpa_findings_of(const hpa_measure *measure, const hpa_ranking *sites);
