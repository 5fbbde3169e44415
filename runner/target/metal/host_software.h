/* What the variants of a campaign run on a host: its own kernel and PostgreSQL, or others. */
#pragma once

#include "host/host_facts.h"
#include "host/kernels.h"
#include "target/builds.h"
#include "target/target.h"

typedef struct {
    System system;
    const Image *image;         /* of a test kernel or a build; else NULL */
    const PostgresBuild *build; /* NULL for a PostgreSQL that is there */
    const HostKernel *kernel;
} HostSystem;

typedef struct HostSoftware HostSoftware;

/* Fetches kernels and compiles servers, here on the controller. Scratch files go to `scratch`. */
HostSoftware *host_software_build(const Plan *plan, const HostFacts *facts, const char *scratch,
                                  GError **error);
/* Brings them to the host, which has PostgreSQL by now. `paths` lacks only its programs. */
bool host_software_deliver(HostSoftware *software, Lease *lease, const HostConnection *connection,
                           const HostFacts *facts, PgPaths paths, GError **error);
const HostSystem *host_software_of(const HostSoftware *software, const Variant *variant);
/* Builds are compiled for one place: puts this system's there. */
bool host_software_select(const HostSystem *system, Shell *shell, GError **error);
void host_software_free(HostSoftware *software);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostSoftware, host_software_free)
