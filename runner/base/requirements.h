/* Checklists of what labrun needs of a machine, with a fix for each item that is lacking. */
#pragma once

#include "base/json_values.h"

typedef enum {
    REQUIREMENT_MET,
    REQUIREMENT_LIMITED, /* a lack with which labrun runs, but less well */
    REQUIREMENT_LACKING,
} RequirementStatus;

typedef struct {
    RequirementStatus status;
    char *name;
    char *detail;
    char *fix; /* the advice to the user, or NULL if the requirement is met */
} Requirement;

GPtrArray *requirements_new(void);
void requirements_add(GPtrArray *requirements, RequirementStatus status, const char *name,
                      const char *fix, const char *detail_format, ...) G_GNUC_PRINTF(5, 6);

/* Fails with ERROR_NOT_READY if `machine` lacks anything, and names all that it lacks. */
bool requirements_are_met(const GPtrArray *requirements, const char *machine, GError **error);
void requirements_print(const GPtrArray *requirements);
json_t *requirements_as_json(const GPtrArray *requirements);
