/*
 * Boots a host once with a kernel and a cmdline under test. The boot after that is a normal one
 * again, so a kernel that panics or hangs cannot strand the host.
 */
#pragma once

#include "host/lease.h"

typedef struct {
    const char *kernel; /* a path on the host, as are the other files */
    const char *initramfs;
    const char *cmdline;
    const char *grub_folder; /* the folder of grub.cfg */
} BootEntry;

/* A way to make the next boot, and only that one, use a BootEntry. */
typedef struct {
    const char *name;
    const char *verb; /* the systemctl command that starts the armed entry */
    /* Arms the entry. The caller has recorded in the lease how to undo that. */
    bool (*arm)(Shell *shell, const BootEntry *entry, GError **error);
    /* Checks, in the test boot, that the next boot is a normal one. NULL if that always holds. */
    bool (*check_disarmed)(Shell *shell, const BootEntry *entry, GError **error);
} BootMethod;

extern const BootMethod grub_method;
extern const BootMethod kexec_method;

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
