/* Finds the settings that PostgreSQL will refuse, without starting a server. */
#pragma once

#include "plan/plan.h"
#include "postgres/setting_catalog.h"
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
/*
 * Checks the settings of variants whose server is in an image, and so cannot be asked yet. `twin`
 * is the bindir of the same major version on the controller, and `remembered` is what the image's
 * server has said before. Either may be NULL.
 */
void settings_check_packaged(const char *twin, const SettingCatalog *remembered,
                             const GPtrArray *variants, Mistakes *mistakes);
