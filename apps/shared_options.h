/* The options that the commands share. Their fields are the job's. */
#pragma once

#include "job/option.h"

extern const option_info SHARED_OPTIONS[];
