/* The options of all commands together, and which command takes which. */
#pragma once

#include "commands/table.h"

typedef HPA_VEC(const hpa_option_info *) option_list;

/* The shared ones, then the commands' own. A name that several commands have comes once. */
option_list all_options(hpa_pool *pool);

/* Of any command. Fails with the nearest known name, after `prefix`, if there is none. */
const hpa_option_info *known_option(hpa_pool *pool, const char *prefix, hpa_text name);

bool is_shared_option(const hpa_option_info *option);

/* NULL if the command does not take an option of that name. */
const hpa_option_info *command_option(const command_info *command, const char *name);

/* Whether it takes the option, and the option has an effect there. */
bool option_applies(const command_info *command, const char *name);

/* The values that an option takes, separated by "|". NULL if they cannot be listed. `command` may
 * be NULL. */
const char *option_choices(hpa_pool *pool, const hpa_option_info *option,
                           const command_info *command);

/* A command with what its options have set so far. */
typedef struct {
    const command_info *command;
    job job;
    void *settings;
    bool names_baseline; /* on the command line */
} invocation;

/* `option` is one that command_option gave. If the library has an option of that name, the library
 * sets it. Any other row without a setter is for the parser alone. */
void apply_option(invocation *self, const hpa_option_info *option, const char *value);
