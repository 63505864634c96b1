/* A whole text file of the user's, such as notes or a configuration. */
#pragma once

#include "base/text.h"

/* Decoded, and without its byte order mark. */
hpa_text hpa_read_text_file(hpa_pool *pool, const char *path);
