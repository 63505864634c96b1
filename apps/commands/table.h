/* The commands. They are behind the parser, the help, the man page and the completions. */
#pragma once

#include "job/command.h"

/* Ends with NULL. The first is the default. */
extern const command_info *const COMMANDS[];

/* NOLINTBEGIN(bugprone-macro-parentheses): `command` is a declarator. */
#define EACH_COMMAND(command)                                                                      \
    for (const command_info *const *command = COMMANDS; *command; command++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL for an unknown name. */
const command_info *find_command(const char *name);
