/* Starts the recorder at the first call of any hook, which may come before every constructor. */
#pragma once

#include "basics.h"
#include "hooked.h"

typedef void any_function(void);

#define AS_INDEX(name) NEXT_##name,
enum { ALL_HOOKED(AS_INDEX) HOOKED_FUNCTIONS };
#undef AS_INDEX

/* What the program would have called without us. NULL for an extension that nobody provides. */
SHARED any_function *next_functions[HOOKED_FUNCTIONS];
#define NEXT(name) ((__typeof__(&(name)))next_functions[NEXT_##name])

SHARED address_range recorder_code, loader_code;
SHARED address_range allocator_code; /* the module that has the real malloc */

/* The C++ library's new and delete call malloc and free, and need no hooks. An allocator's own
 * operators do not. */
SHARED bool allocator_has_operators;

/* As LD_PRELOAD and RECORDING_VARIABLE name them. The second is empty if there is no recording. */
SHARED const char *library_path;
SHARED char recording_path[];

typedef enum { NOT_STARTED, STARTING, PASSING_ON, SAMPLING, RECORDING } recorder_mode;
SHARED recorder_mode mode;

SLOW_PATH bool start_recorder(void);

/* Returns false for an allocation that the start itself causes, which must then fail. */
ALWAYS_INLINE bool is_ready(void)
{
    return LIKELY(mode > STARTING) || start_recorder();
}
