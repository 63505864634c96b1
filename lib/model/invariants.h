/* What every analysis may take for granted, checked once for all formats. */
#pragma once

#include "model/profile.h"

/* Ends the building: sorts the sizes, and fails unless all parts fit within their wholes. After
 * it, no sum over records can overflow. */
void hpa_profile_finish(hpa_profile *profile);
