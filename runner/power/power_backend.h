/* What each way of switching a host provides, and what they share. */
#pragma once

#include "power/power_settings.h"

typedef struct {
    char *(*describe)(const PowerSettings *power);
    /* `uuid` starts as NULL. */
    bool (*identify)(const PowerSettings *power, char **uuid, GError **error);
    bool (*cycle)(const PowerSettings *power, GError **error);
} PowerBackend;

extern const PowerBackend ipmi_backend;
extern const PowerBackend redfish_backend;
extern const PowerBackend command_backend;

#define SHELL_LINE_ARGV(line) ARGV("env", "--chdir", (line)->folder, "sh", "-c", (line)->text)
