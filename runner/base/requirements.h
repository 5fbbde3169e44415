/* What a machine must have for labrun, item by item, with the fix for each lack. */
#pragma once

#include "base/json_values.h"

typedef enum {
    NEED_MET,
    NEED_LIMITED, /* labrun runs, but less well */
    NEED_LACKING,
} NeedStatus;

typedef struct {
    NeedStatus status;
    char *name;
    char *detail;
    char *fix; /* NULL where it is met */
} Need;

GPtrArray *needs_new(void);
void needs_add(GPtrArray *needs, NeedStatus status, const char *name, const char *fix,
               const char *detail_format, ...) G_GNUC_PRINTF(5, 6);

/* Fails with ERROR_NOT_READY, naming each lack of `machine`. */
bool needs_are_met(const GPtrArray *needs, const char *machine, GError **error);
void needs_print(const GPtrArray *needs);
json_t *needs_as_json(const GPtrArray *needs);
