/* One running VM. */
#pragma once

#include "config/settings.h"
#include "target/vm/hypervisor.h"

typedef struct Domain Domain;

/* All paths are absolute. */
typedef struct {
    VmSettings size;
    const char *kernel;
    const char *initramfs;
    const char *cmdline;
    const char *root_disk; /* qcow2 */
    const char *key_disk;
    const char *console_log;
} DomainSpec;

/* Returns when the guest's sshd listens. */
Domain *domain_boot(Hypervisor *hypervisor, const DomainSpec *spec, GError **error);
/* The port of 127.0.0.1 that leads to that sshd. */
int domain_ssh_port(const Domain *domain);
/* Sets `error` to why the connection to it was lost. */
void domain_explain_silence(const Domain *domain, GError **error);
/* Sets Pairs: what QEMU really got from the controller. */
void domain_describe(const Domain *domain, GPtrArray *machine);

/* There is room for one data disk, a qcow2 file. The guest can tell it by `serial`. */
bool domain_plug_disk(Domain *domain, const char *path, const char *serial, GError **error);
/* Returns when QEMU has let go of the file. */
bool domain_unplug_disk(Domain *domain, GError **error);

/* Plugs in a qcow2 file, read-only and for the rest of the boot. */
bool domain_plug_software(Domain *domain, const char *path, const char *serial, GError **error);

/* Pulls the plug. */
void domain_destroy(Domain *domain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Domain, domain_destroy)
