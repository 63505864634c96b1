/* What a command's file defines, as NAME_command. commands/table.c lists them. */
#pragma once

#include "job/option.h"

/* What the user wants to know. The general help groups the commands so. */
typedef enum {
    WHO_HOLDS_IT,
    DOES_IT_GROW,
    WHAT_IS_ALLOCATED,
    WHAT_CHANGED,
    HOW_TO_SHARE,
    QUESTIONS
} question;

typedef struct {
    const char *name, *operands, *purpose;
    question answers;
    const char *gloss;    /* the purpose in at most 28 characters */
    const char *examples; /* a line each, without the program's name */
    size_t most_inputs;
    unsigned formats;           /* a set of output_format */
    output_format usual_format; /* AS_DEFAULT stands for text */

    const hpa_option_info *options; /* its own; may be NULL */
    size_t settings_size;           /* of the zeroed struct that they fill */
    hpa_option_flags refuses;       /* shared options, as a set of HPA_SETS_... */
    hpa_option_flags ignores;       /* accepted without effect, and left out of the help */
    bool takes_program;    /* its operands are a program and its arguments, options included */
    bool follows_filters;  /* it needs a trace's events for the own peak of filtered stacks */
    bool skips_rates;      /* it shows nothing of when a trace's blocks were allocated */
    bool compares_moments; /* it takes two of --snapshot and --at */

    void (*run)(job *self, const void *settings);
} command_info;
