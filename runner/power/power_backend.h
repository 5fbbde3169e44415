/* The private parts of power/: the ways to switch a host, and the code that they share. */
#pragma once

#include "base/json_values.h"
#include "power/power_settings.h"

/* One way to switch a host. power.h says what each operation does. */
typedef struct {
    char *(*describe)(const PowerSettings *power);
    /* Leaves `uuid` NULL if the BMC reports none. NULL for a backend that cannot be asked. */
    bool (*identify)(const PowerSettings *power, char **uuid, GError **error);
    bool (*cycle)(const PowerSettings *power, GError **error);
} PowerBackend;

extern const PowerBackend ipmi_backend;
extern const PowerBackend redfish_backend;

/* The argv that runs a ShellLine in its folder. */
#define SHELL_LINE_ARGV(line) ARGV("env", "--chdir", (line)->folder, "sh", "-c", (line)->text)

/* bmc.c has what IPMI and Redfish share. */

typedef enum {
    CHASSIS_OFF,
    CHASSIS_ON,
    CHASSIS_CHANGING,
} ChassisState;

typedef struct {
    bool (*read)(const void *bmc, ChassisState *state, GError **error);
    /* Asks for CHASSIS_OFF or CHASSIS_ON, and does not wait. */
    bool (*request)(const void *bmc, ChassisState state, GError **error);
    const void *bmc;
} Chassis;

/* Switches off and then on, since a BMC's own cycle command does nothing to a host that is off. */
bool bmc_cycle(const Chassis *chassis, GError **error);
/* Reads the password from the file or the variable that the host file names. */
char *bmc_password(const PowerSettings *power, GError **error);

/* ipmi.c calls ipmitool, which the serial console uses too. */

/* Returns ipmitool's arguments, up to the request. */
GPtrArray *ipmi_arguments(const PowerSettings *power);
/* Returns ipmitool's environment, which carries the password, as other users can read arguments. */
char **ipmi_environment(const PowerSettings *power, GError **error);

/*
 * redfish_http.c makes requests to a Redfish service. A link is a path or a whole URL, as the
 * service gives it. Links and redirects that leave the service's origin are refused.
 */

json_t *redfish_get(const PowerSettings *power, const char *link, GError **error);
bool redfish_post(const PowerSettings *power, const char *link, const char *json, GError **error);
