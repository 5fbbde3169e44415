/* libvirt's QEMU driver: a daemon's, or one embedded in this process, which needs no root. */
#pragma once

#include <libvirt/libvirt.h>

#include "accel/accel.h"
#include "base/workspace.h"

typedef struct {
    virConnectPtr connection;
    Accel accel;
    Journal *journal;
    char *root; /* the embedded driver's state, and QEMU's process id */
    bool is_daemon;
    char *security_labels; /* XML for each domain */
} Hypervisor;

/*
 * With a NULL `uri`, embeds the driver, which libvirt allows once in the life of a process.
 * Failures are ERROR_NOT_READY.
 */
Hypervisor *hypervisor_open(Workspace *workspace, Accel accel, const char *uri, GError **error);
/* With libvirt's last error. A lost daemon would fail every trial, and so is ERROR_NOT_READY. */
bool hypervisor_fail_to_start(const Hypervisor *hypervisor, GError **error);
void hypervisor_close(Hypervisor *hypervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hypervisor, hypervisor_close)

/* "kvm" or "qemu", as libvirt calls the accelerators. */
const char *hypervisor_domain_type(const Hypervisor *hypervisor);

/* Fails with "cannot ACTION", and what libvirt said of its last call. */
bool fail_libvirt(GError **error, ErrorKind kind, const char *action);
