/* Frames as Valgrind spells them: "0x10954B: main (shelf.c:30)". Massif and DHAT share this. */
#pragma once

#include "model/profile.h"

hpa_frame hpa_parse_frame_label(hpa_profile *profile, hpa_text label);

/* How many places of call a threshold frame stands for: 23 for "in 23 places". 0 if unknown. */
uint64_t hpa_threshold_places(const hpa_frame *frame);

/* The label that the frame came with, or one made from its parts. */
const char *hpa_frame_label(hpa_pool *pool, const hpa_frame *frame);
