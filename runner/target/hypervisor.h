/* libvirt's QEMU driver, embedded in this process: no daemon, and no need for root. */
#pragma once

#include <libvirt/libvirt.h>

#include "accel/accel.h"
#include "base/workspace.h"

typedef struct {
    virConnectPtr connection;
    Accel accel;
    Journal *journal;
    char *root; /* the driver's state */
} Hypervisor;

/* libvirt allows one in the life of a process. Failures are ERROR_NOT_READY. */
Hypervisor *hypervisor_open(Workspace *workspace, Accel accel, GError **error);
void hypervisor_close(Hypervisor *hypervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hypervisor, hypervisor_close)

/* "kvm" or "qemu", as libvirt calls the accelerators. */
const char *hypervisor_domain_type(const Hypervisor *hypervisor);

/* Fails with "cannot ACTION", and what libvirt said of its last call. */
bool fail_libvirt(GError **error, ErrorKind kind, const char *action);
