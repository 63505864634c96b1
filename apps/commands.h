/* The table of commands. It is behind the parser, the help, the man page and the completions. */
#pragma once

#include "commands/job.h"

typedef enum {
    COMMAND_SUMMARY,
    COMMAND_BLAME,
    COMMAND_TREE,
    COMMAND_BINS,
    COMMAND_SITES,
    COMMAND_LEAKS,
    COMMAND_GRAPH,
    COMMAND_FLAME,
    COMMAND_TIMELINE,
    COMMAND_REPORT,
    COMMAND_CONVERT,
    COMMAND_MERGE,
    COMMAND_DIFF,
    COMMAND_CHECK,
    COMMAND_COUNT
} command_id;

typedef struct {
    const char *name, *operands, *purpose;
    const char *examples; /* a line each, without the program's name */
    void (*run)(hpa_job *job);
    size_t most_inputs;
    unsigned formats; /* a set of hpa_output_format */
} command_info;

extern const command_info COMMANDS[COMMAND_COUNT];

typedef struct {
    const char *name, *extensions;
} format_name;

extern const format_name FORMAT_NAMES[HPA_OUTPUT_FORMATS];

/* COMMAND_COUNT for an unknown name. */
command_id find_command(const char *name);

/* "text|json|csv" */
const char *format_choices(hpa_pool *pool, unsigned formats);
