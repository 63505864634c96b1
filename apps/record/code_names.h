/* What the recorder's keys for modules and frames stand for. They hold for all images of a run. */
#pragma once

#include "model/profile.h"
#include "record/rings.h"

typedef struct {
    const char *path, *build_id;
} known_module;

typedef struct {
    uint32_t module; /* HPA_NONE for code outside every module */
    uint64_t address;
} known_frame;

/* A zeroed one is empty. */
typedef struct {
    hpa_map module_by_key, frame_by_key;
    HPA_VEC(known_module) modules;
    HPA_VEC(known_frame) frames;
} code_names;

/* For EVENT_MODULE and EVENT_FRAME. They return false if the event makes no sense. */
bool define_module(hpa_pool *pool, code_names *self, const ring_event *event);
bool define_frame(hpa_pool *pool, code_names *self, const ring_event *event);

/* Adds a frame to a profile. It has an address and a mapping, and gets its name later. */
hpa_frame_id add_known_frame(const code_names *self, uint32_t frame, hpa_profile *profile);
