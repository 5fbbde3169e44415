/* Reads a host file's `power` and `console`, which reach a host that does not answer over SSH. */
#pragma once

#include "yaml/fields.h"

typedef enum {
    POWER_NONE,
    POWER_IPMI,
    POWER_REDFISH,
    POWER_COMMAND,
} PowerKind;

/* A command of the user's. It may hold a secret, so no message quotes it. */
typedef struct {
    char *text;
    char *folder; /* the host file's folder, in which the command runs */
} ShellLine;

/* The key `power`. The password itself is read only when it is needed, and never kept here. */
typedef struct {
    PowerKind kind;
    bool confirmed; /* whether the user has confirmed that this BMC is the host's */
    char *address;  /* a name or address for IPMI; scheme://host[:port] for Redfish */
    char *user;
    char *password_file; /* NULL if `password_env` is set */
    char *password_env;

    int port;         /* the port for IPMI */
    int cipher_suite; /* IPMI's cipher suite; 0 lets ipmitool choose */

    char *system; /* the Redfish system; NULL if the BMC has only one */
    bool verify_tls;
    char *ca_file; /* NULL for the controller's own certificate authorities */

    ShellLine command;
} PowerSettings;

typedef enum {
    CONSOLE_NONE,
    CONSOLE_IPMI, /* serial over LAN, from the BMC of `power` */
    CONSOLE_COMMAND,
} ConsoleKind;

typedef struct {
    ConsoleKind kind;
    ShellLine command;
} ConsoleSettings;

/* Reads both keys from the host file's fields, and leaves any error in `host`. */
void power_settings_read(Fields *host, PowerSettings *power, ConsoleSettings *console);
void power_settings_clear(PowerSettings *power, ConsoleSettings *console);
