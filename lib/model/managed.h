/* What readers and rules must agree on for the frames of Python, JavaScript and Java. */
#pragma once

#include "model/profile.h"

/* JavaScript's functions without a name, and the code of a module outside any function. */
#define HPA_ANONYMOUS "(anonymous)"
#define HPA_TOP_LEVEL "(top level)"
#define HPA_COLLECTED_SCRIPT "(collected script)" /* either, if V8 no longer has its script */

/* What "Through" says for the code that loads modules. */
#define HPA_IMPORT_ROLE "import"

/* The module of V8's own functions, such as Array's push, and of its states, such as (PARSER). */
#define HPA_BUILT_IN_MODULE "<built-in>"

static inline bool hpa_is_managed(const hpa_frame *frame)
{
    return frame->language == HPA_LANGUAGE_PYTHON || frame->language == HPA_LANGUAGE_JAVASCRIPT
           || frame->language == HPA_LANGUAGE_JAVA;
}
