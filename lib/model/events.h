/* The sums in a profile, told as events. */
#pragma once

#include "model/replay.h"

/* Both return false if the listener stopped them. */
bool hpa_tell_snapshot(const hpa_profile *profile, const hpa_snapshot *snapshot,
                       hpa_listener listener);
bool hpa_tell_profile(const hpa_profile *profile, hpa_listener listener);
