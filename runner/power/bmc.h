/* What IPMI and Redfish have in common. */
#pragma once

#include "power/power_settings.h"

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

/* Off and on are asked for apart, since a BMC's own cycle does nothing to a host that is off. */
bool bmc_cycle(const Chassis *chassis, GError **error);

char *bmc_password(const PowerSettings *power, GError **error);
