/* What a machine must have for labrun, item by item, with the fix for each lack. */
#pragma once

#include "base/json_values.h"

typedef enum {
    REQUIREMENT_MET,
    REQUIREMENT_LIMITED, /* labrun runs, but less well */
    REQUIREMENT_LACKING,
} RequirementStatus;

typedef struct {
    RequirementStatus status;
    char *name;
    char *detail;
    char *fix; /* NULL where it is met */
} Requirement;

GPtrArray *requirements_new(void);
void requirements_add(GPtrArray *requirements, RequirementStatus status, const char *name,
                      const char *fix, const char *detail_format, ...) G_GNUC_PRINTF(5, 6);

/* Fails with ERROR_NOT_READY, naming each lack of `machine`. */
bool requirements_are_met(const GPtrArray *requirements, const char *machine, GError **error);
void requirements_print(const GPtrArray *requirements);
json_t *requirements_as_json(const GPtrArray *requirements);
