/* Reads facts about a host, in one command that changes nothing. host_checks.h judges them. */
#pragma once

#include "host/host_connection.h"

/* No string is NULL: what the host lacks is empty. host-facts.sh shows where each comes from. */
typedef struct {
    const char *system;
    const char *suite;
    const char *architecture;
    const char *virtualization;
    const char *container;
    const char *firmware;
    const char *uuid;
    const char *cmdline;
    const char *release;
    const char *kernel;
    const char *initramfs;
    const char *missing_tools;
    const char *grub_folder;
    const char *grub_obstacle;
    const char *systemd_boot_folder;
    const char *systemd_boot_entry;
    const char *systemd_boot_obstacle;
    const char *secure_boot;
    const char *trusts_debian;
    const char *kexec_obstacle;
    const char *kexec;
    const char *pgbouncer;
    const char *nft;
    const char *apt;
    const char *sshd_by_hand;
    const char *locked_volume;
    const char *selinux;
    const char *pending_task;
    const char *own_pool;
    const char *postgres_at_boot;
    const char *passing_mount;
    const char *bindir;
    const char *server_user;
    const char *other_postgres;
    const char *datadir_obstacle;
    const char *datadir_mount;
    const char *datadir_is_new;
    const char *absent_mount;
    const char *holder;
    const char *cpus;
    const char *governors;
    const char *governor;
    const char *turbo_is_off;
    const char *turbo_switch;
    const char *turbo_feature;
    const char *gigabyte_pages;
    int64_t ssh_sessions; /* the sessions that sshd allows on one connection; 0 if unknown */
    int64_t memory_bytes;
    int64_t base_page_bytes;
    int64_t free_bytes;   /* the free space where the data goes */
    int64_t cached_bytes; /* the size of the cached data sets */
    GStringChunk *strings;
} HostFacts;

HostFacts *host_facts_read(const HostConnection *connection, GError **error);
HostFacts *host_facts_parse(const char *output);
void host_facts_free(HostFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostFacts, host_facts_free)

/* Returns "emulated" or "kvm" for such a virtual machine, and NULL for any other host. */
const char *host_accelerator(const HostFacts *facts);
