/* The keys `power` and `console` of a host file: how to reach a host that does not answer. */
#pragma once

#include "config/fields.h"

typedef enum {
    POWER_NONE,
    POWER_IPMI,
    POWER_REDFISH,
    POWER_COMMAND,
} PowerKind;

/* The password itself is read only when it is needed, and never kept here. */
typedef struct {
    PowerKind kind;
    bool confirmed; /* the user vouches that this BMC is the host's */
} PowerSettings;

typedef enum {
    CONSOLE_NONE,
    CONSOLE_IPMI, /* serial over LAN, from the BMC of `power` */
    CONSOLE_COMMAND,
} ConsoleKind;

typedef struct {
    ConsoleKind kind;
} ConsoleSettings;

/* Any error is left in `host`. */
void power_settings_read(Fields *host, PowerSettings *power, ConsoleSettings *console);
void power_settings_clear(PowerSettings *power, ConsoleSettings *console);
