/* The connection to libvirt's QEMU driver, in a daemon or embedded in this process. */
#pragma once

#include <libvirt/libvirt.h>

#include "accel/accel.h"
#include "base/workspace.h"

typedef struct {
    virConnectPtr connection;
    const Platform *platform;
    Accel accel;
    Journal *journal;
    char *root; /* the embedded driver's state, and QEMU's process id */
    bool is_daemon;
    bool preallocates;     /* whether each VM gets all its memory before it boots */
    char *security_labels; /* XML for each domain */
} Hypervisor;

/*
 * A NULL `uri` embeds the driver, which needs no root. libvirt allows that only once in the life of
 * a process. Every failure is ERROR_NOT_READY.
 */
Hypervisor *hypervisor_open(Workspace *workspace, const Platform *platform, Accel accel,
                            const char *uri, GError **error);
/* Fails with libvirt's last error. A lost daemon would fail every trial: it is ERROR_NOT_READY. */
bool hypervisor_fail_to_start(const Hypervisor *hypervisor, GError **error);
void hypervisor_close(Hypervisor *hypervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hypervisor, hypervisor_close)

/* Returns "kvm" or "qemu", as libvirt calls the accelerators. */
const char *hypervisor_domain_type(const Hypervisor *hypervisor);

/* Fails with "cannot ACTION", and what libvirt said of its last call. */
bool fail_libvirt(GError **error, ErrorKind kind, const char *action);

/*
 * Fills in each {{name}} of one of libvirt's XML or configuration files. `values` alternates names
 * and values, up to a NULL. Each value is escaped for XML.
 */
char *template_fill(const char *template, const char *const *values);
