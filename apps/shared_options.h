/* The options that the commands share. The program's own set fields of the job. */
#pragma once

#include "job/option.h"

/* Lists of rows, in the order of the help, and then NULL. Some lists are the library's. */
extern const hpa_option_info *const SHARED_OPTIONS[];
