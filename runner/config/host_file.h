/* A host file: how to reach a machine, and what labrun may do there. */
#pragma once

#include "power/power_settings.h"

#define DEFAULT_DATADIR "/var/cache/labrun"

typedef enum {
    BOOT_DETECT,
    BOOT_GRUB,
    BOOT_SYSTEMD_BOOT,
    BOOT_KEXEC,
} BootChoice;

typedef enum {
    SYSTEM_IMAGE, /* trials run in the matrix's image, which the host boots */
    SYSTEM_OWN,
} SystemChoice;

typedef enum {
    TURBO_AS_FOUND,
    TURBO_ON,
    TURBO_OFF,
} Turbo;

typedef struct HostSettings {
    char *name;
    char *file;
    char *ssh; /* USER@ADDRESS, or a name in the user's ssh config */
    GPtrArray *ssh_options;
    const Platform *platform;
    SystemChoice system;
    BootChoice boot;
    double boot_seconds; /* the time from a reboot until sshd must answer */
    char *bindir;        /* NULL to let labrun find or install PostgreSQL */
    char *datadir;
    PowerSettings power;
    ConsoleSettings console;
    char *governor; /* NULL to leave the governor as it is */
    Turbo turbo;
    char *server_cpus; /* a list such as 0-3,8; NULL for any */
    char *client_cpus;
    bool allow_other_postgres;
    char *address;               /* the address at which its client reaches it, or NULL */
    struct HostSettings *client; /* the host that `client_host` names, or NULL */
} HostSettings;

/* Loads the host of that name. If no file declares it, the error says how to declare one. */
HostSettings *host_settings_load(const char *name, GError **error);
HostSettings *host_settings_read(Node *document, const char *file, GError **error);
void host_settings_free(HostSettings *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostSettings, host_settings_free)
