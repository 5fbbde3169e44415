/*
 * Decides which image, kernel and PostgreSQL each variant runs on a host, and brings the host the
 * kernels and builds that are not its own.
 */
#pragma once

#include "host/client_host.h"
#include "host/host_install.h"
#include "target/builds.h"
#include "target/target.h"

typedef struct {
    System system;
    const Image *image;         /* the VM's image, behind a kernel, a build or `host_image` */
    const Image *host_image;    /* the image that the host boots; NULL for its own system */
    const Image *perf_image;    /* the same with perf, if the plan has profiled rounds */
    const PostgresBuild *build; /* NULL for a PostgreSQL that is installed already */
    const char *own_bindir;     /* the build's programs, whichever build is selected; or NULL */
    const HostKernel *kernel;   /* NULL for an image, which has its own */
} HostSystem;

typedef struct HostSoftware HostSoftware;

/* Builds images and compiles servers, here on the controller. Scratch files go to `scratch`. */
HostSoftware *host_software_build(const Plan *plan, const HostFacts *facts, const char *scratch,
                                  GError **error);
/*
 * Copies the kernels and builds to the host, which must have any PostgreSQL of its own by now.
 * `common` has the filesystem and the paths, but for the programs, which differ by variant.
 */
bool host_software_deliver(HostSoftware *software, Lease *lease, const HostConnection *connection,
                           const HostFacts *facts, const System *common, GError **error);
/* Tells whether the variants' installations differ, so that all run a copy of one pgbench. */
bool host_software_shares_pgbench(const HostSoftware *software);
/* Makes that copy, if there is to be one. `shell` must be in the baseline's system. */
bool host_software_share_pgbench(HostSoftware *software, Lease *lease, Shell *shell,
                                 GError **error);
/* Lists the programs and libraries of the host's own system, which an upgrade could replace. */
bool host_software_list(HostSoftware *software, Shell *shell, GError **error);
/* Copies the baseline's pgbench to PGBENCH_COPY on the client, which all systems then name. */
bool host_software_serve_client(HostSoftware *software, Lease *lease, Shell *shell,
                                const ClientHost *client, const Workspace *workspace,
                                GError **error);
const HostSystem *host_software_of(const HostSoftware *software, const Variant *variant);
/* Points BUILD_PREFIX at this system's build, since every build is compiled for that path. */
bool host_software_select(const HostSystem *system, Shell *shell, GError **error);
void host_software_free(HostSoftware *software);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostSoftware, host_software_free)
