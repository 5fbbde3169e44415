/*
 * Boots a host once with a kernel and a cmdline under test. The boot after that is a normal one
 * again, so a kernel that panics or hangs cannot strand the host.
 */
#pragma once

#include "host/host_facts.h"
#include "host/lease.h"

typedef struct {
    const char *kernel; /* a path on the host, as are the other files */
    const char *initramfs;
    const char *cmdline;
    const HostFacts *facts; /* the facts of the normal boot, which say where the loader is */
} BootEntry;

/* A way to make the next boot, and only that one, use a BootEntry. */
typedef struct {
    const char *name;
    const char *verb; /* the systemctl command that starts the armed entry */
    /* Records in the lease all that `arm` changes. Call it last, so that it is undone first. */
    bool (*record)(Lease *lease, const HostFacts *facts, GError **error);
    /* Checks that the entry's files fit where `arm` copies them. NULL if it copies none. */
    bool (*check_room)(Shell *shell, const BootEntry *entry, GError **error);
    /* Arms the entry. */
    bool (*arm)(Shell *shell, const BootEntry *entry, GError **error);
    /* Checks, in the test boot, that the next boot is a normal one. NULL if that always holds. */
    bool (*check_disarmed)(Shell *shell, const BootEntry *entry, GError **error);
} BootMethod;

extern const BootMethod grub_method;
extern const BootMethod systemd_boot_method;
extern const BootMethod kexec_method;

/* Refuses, as ERROR_NOT_READY, an entry that the method has no room for. It changes nothing. */
bool test_boot_check_room(const BootMethod *method, Shell *shell, const BootEntry *entry,
                          GError **error);

typedef struct {
    const BootMethod *method;
    BootEntry entry;
    const char *token; /* the trial's token, which is also on the entry's cmdline */
} TestBoot;

/* A boot that panics or hangs is ERROR_FAILED, provided that the host is back in a normal one. */
bool test_boot(HostConnection *connection, Lease *lease, const TestBoot *boot, GError **error);

/* Waits until the host is quiet, and sets the host file's governor and turbo for this boot. */
bool test_boot_settle(const HostConnection *connection, GError **error);

/* Quotes a cmdline for GRUB's `linux` command, so that GRUB expands and runs nothing in it. */
char *grub_quote_cmdline(const char *cmdline);
