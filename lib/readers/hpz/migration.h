/*
 * Files of release 1.1 and earlier have no "coverage" section. They kept some of it among their
 * facts, their warnings and their metadata, and these functions move it to its place.
 */
#pragma once

#include "model/profile.h"

/* For a fact whose name is not one of today's. */
void hpa_migrate_fact(hpa_profile *profile, const char *name, uint64_t value);

/* Call it once all sections of such a file are read. */
void hpa_migrate_coverage(hpa_profile *profile);
