/* The keys `power` and `console` of a host file: how to reach a host that does not answer. */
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
    char *folder; /* the host file's, in which it runs */
} ShellLine;

/* The password itself is read only when it is needed, and never kept here. */
typedef struct {
    PowerKind kind;
    bool confirmed; /* the user vouches that this BMC is the host's */
    char *address;  /* IPMI: a name or address; Redfish: scheme://host[:port] */
    char *user;
    char *password_file; /* a BMC has this or the next */
    char *password_env;

    int port;         /* IPMI */
    int cipher_suite; /* IPMI; 0: ipmitool chooses */

    char *system; /* Redfish; NULL: the only one */
    bool verify_tls;
    char *ca_file; /* NULL: the controller's own authorities */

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

/* Any error is left in `host`. */
void power_settings_read(Fields *host, PowerSettings *power, ConsoleSettings *console);
void power_settings_clear(PowerSettings *power, ConsoleSettings *console);
