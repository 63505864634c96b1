/* Valgrind prints an inlined frame without its namespace, so "push (Vec.h:74)" does not show that
 * it is a method of a container. The other functions of its header do. */
#pragma once

#include "transform/classifier.h"

/* Tags such a frame as library code if every whole name in its header is library code. */
void hpa_tag_inlined_library(hpa_classifier *classifier, const hpa_profile *profile);
