/* One running VM, which libvirt calls a domain. */
#pragma once

#include "config/settings.h"
#include "target/vm/hypervisor.h"

typedef struct Domain Domain;

/* The PCI slot of a cable's card. It is the last one, so that the other card remains eth0. */
#define CABLE_SLOT "1f"

/* One end of a network that joins two VMs. */
typedef struct {
    const char *socket; /* the path of a Unix socket, or NULL for no such network */
    bool listens;       /* true for the VM that boots first */
} Cable;

/* What a VM boots. All paths are absolute. */
typedef struct {
    VmSettings size;
    const char *kernel;
    const char *kernel_release;
    const char *initramfs;
    const char *cmdline;
    bool lacks_cx16;
    const char *root_disk; /* qcow2 */
    const char *key_disk;
    const char *console_log;
    Cable cable;
} DomainSpec;

/* Returns when the guest's sshd listens. */
Domain *domain_boot(Hypervisor *hypervisor, const DomainSpec *spec, GError **error);
/* Returns the port of 127.0.0.1 that leads to the guest's sshd. */
int domain_ssh_port(const Domain *domain);
/* Sets `error` to the reason why the connection to the guest was lost. */
void domain_explain_silence(const Domain *domain, GError **error);
/* Adds to the machine facts the backing and the pinning that QEMU really got. */
void domain_describe(const Domain *domain, GPtrArray *machine);

/* Stops or continues the guest's CPUs, and its clock with them. */
bool domain_set_paused(Domain *domain, bool paused, GError **error);

/* Plugs in a qcow2 file as the only data disk. The guest finds the disk by `serial`. */
bool domain_plug_disk(Domain *domain, const char *path, const char *serial, GError **error);
/* Returns when QEMU has let go of the file. */
bool domain_unplug_disk(Domain *domain, GError **error);

/* Plugs in a qcow2 file, read-only and for the rest of the boot. */
bool domain_plug_software(Domain *domain, const char *path, const char *serial, GError **error);

/* Kills the VM without shutting its guest down. */
void domain_destroy(Domain *domain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Domain, domain_destroy)
