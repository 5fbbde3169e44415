/* The ways to make a host's next boot, and only that one, run a kernel and cmdline of ours. */
#pragma once

#include "shell/shell.h"

typedef struct {
    const char *kernel; /* paths on the host */
    const char *initramfs;
    const char *cmdline;
    const char *grub_folder; /* holds grub.cfg */
} BootEntry;

typedef struct {
    const char *name;
    const char *verb; /* what systemctl is told, once the entry is armed */
    /* The caller has recorded how to undo it. */
    bool (*arm)(Shell *shell, const BootEntry *entry, GError **error);
    /* In the boot that it started: fails unless the next is a normal one. NULL if that is sure. */
    bool (*check_disarmed)(Shell *shell, const BootEntry *entry, GError **error);
} BootMethod;

extern const BootMethod grub_method;
extern const BootMethod kexec_method;

/* A cmdline as the arguments of GRUB's `linux`, in which GRUB expands and runs nothing. */
char *grub_quote_cmdline(const char *cmdline);
