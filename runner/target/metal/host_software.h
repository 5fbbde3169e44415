/*
 * Decides which kernel and which PostgreSQL each variant runs on a host, and brings the host those
 * that are not its own.
 */
#pragma once

#include "host/client_host.h"
#include "host/host_install.h"
#include "target/builds.h"
#include "target/target.h"

typedef struct {
    System system;
    const Image *image;         /* the image for a test kernel or a build; else NULL */
    const PostgresBuild *build; /* NULL for a PostgreSQL that is installed already */
    const char *own_bindir;     /* the build's programs, whichever build is selected; or NULL */
    const HostKernel *kernel;
} HostSystem;

typedef struct HostSoftware HostSoftware;

/* Fetches kernels and compiles servers, here on the controller. Scratch files go to `scratch`. */
HostSoftware *host_software_build(const Plan *plan, const HostFacts *facts, const char *scratch,
                                  GError **error);
/*
 * Copies the kernels and builds to the host, whose own PostgreSQL must be installed by now. `paths`
 * is complete but for the programs, which differ by variant.
 */
bool host_software_deliver(HostSoftware *software, Lease *lease, const HostConnection *connection,
                           const HostFacts *facts, PgPaths paths, GError **error);
/* Copies the baseline's pgbench to PGBENCH_COPY on the client, which all systems then name. */
bool host_software_serve_client(HostSoftware *software, Lease *lease, Shell *shell,
                                const ClientHost *client, const Workspace *workspace,
                                GError **error);
const HostSystem *host_software_of(const HostSoftware *software, const Variant *variant);
/* Points BUILD_PREFIX at this system's build, since every build is compiled for that path. */
bool host_software_select(const HostSystem *system, Shell *shell, GError **error);
void host_software_free(HostSoftware *software);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostSoftware, host_software_free)
