/* Finds the settings that PostgreSQL will refuse, without starting a server. */
#pragma once

#include "plan/plan.h"
#include "shell/shell.h"

/* An installation of PostgreSQL whose programs can be asked. */
typedef struct {
    Shell *shell; /* the target's shell; NULL for the controller */
    const char *bindir;
} Programs;

#define PRECHECK_SECONDS 20

/*
 * Runs the program `name`, and returns its errors if it exits with 1, as PostgreSQL's programs do
 * for bad input. Returns NULL after any other ending, since that says nothing about the input.
 */
char *programs_complaint(Programs programs, const char *name, const char *const *arguments,
                         const char *input);

/* Asks the postgres of `programs` about the settings of these variants. */
void settings_check_installed(Programs programs, const GPtrArray *variants, Mistakes *mistakes);
/* Checks each variant's settings against labrun's table for the version in its image. */
void settings_check_packaged(const GPtrArray *variants, Mistakes *mistakes);

/* Returns the major version in the variant's image, or 0 if labrun has no table for it. */
int known_packaged_version(const Variant *variant);
