/* Frames as Valgrind spells them: "0x10954B: main (shelf.c:30)". Massif and DHAT share this. */
#pragma once

#include "model/profile.h"

hpa_frame hpa_parse_frame_label(hpa_profile *profile, hpa_text label);

/* The label that the frame came with, or one made from its parts. */
const char *hpa_frame_label(hpa_pool *pool, const hpa_frame *frame);
