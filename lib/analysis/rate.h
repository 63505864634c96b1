/* For the files that do not yet include the header below. */
#pragma once

#include "measure/rate.h"
