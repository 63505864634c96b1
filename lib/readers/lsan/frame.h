/* A frame as the sanitizers print it. */
#pragma once

#include "model/profile.h"

/* `text` follows "#3 ", as in "0x55cf76bc5c2e in serve(long) /src/relay.cpp:74:53" or
 * "0x40332e  (/opt/relay+0x40332e) (BuildId: 3a2d99b3)". */
hpa_frame hpa_parse_sanitizer_frame(hpa_profile *profile, hpa_text text);
