/* The table of options, and what each does to the request. */
#pragma once

#include "commands.h"

typedef struct {
    hpa_pool *pool;
    command_id command;
    hpa_request request;
    hpa_moment moments[HPA_MOST_CHOICES];
    size_t choice_count;
    enum { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER } colour;
    bool is_quiet, wants_help, wants_version, wants_call_graph;
    const char *config_path;
} settings;

typedef struct option_info option_info;
typedef void option_action(settings *self, const option_info *option, const char *value);

enum {
    OPTION_IS_PATH = 1, /* in a configuration, relative to that file */
    OPTION_NOT_IN_CONFIG = 2,
    OPTION_IS_OLD_HABIT = 4 /* another tool's name for something of ours */
};

struct option_info {
    const char *name;
    char letter;
    const char *argument; /* NULL for a flag; the choices, if it holds a "|" */
    unsigned commands;    /* a set of command_id */
    unsigned flags;
    option_action *apply;
    size_t field; /* where in the settings a plain value goes */
    const char *help;
};

#define EVERY_COMMAND (HPA_BIT(COMMAND_COUNT) - 1)

/* Ends with a row that has no name. */
extern const option_info OPTIONS[];

const option_info *find_option(hpa_text name);

/* The values that an option takes, separated by "|". NULL if they cannot be listed. */
const char *option_choices(hpa_pool *pool, const option_info *option, command_id command);

/* Fails with the nearest known name, if one is near. */
noreturn void fail_for_unknown_option(hpa_pool *pool, const char *prefix, hpa_text name);
