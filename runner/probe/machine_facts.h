/* Describes the machine under a boot: what could change the figures, though no variant sets it. */
#pragma once

#include "probe/facts.h"

#define MACHINE_ID "machine_id"
#define MACHINE_CPU "cpu_model"
/* This fact is set only if another campaign ran on the controller during a measurement. */
#define MACHINE_OTHER_CAMPAIGN "shared_with"
/* This fact is the SHA-256 of the disk under the root, if that is an image. */
#define MACHINE_IMAGE "image_sha256"
/* This fact lists the kernel parameters that a test boot has kept from the host's own. */
#define MACHINE_PARAMETERS "own_parameters"
#define MACHINE_MEMORY "memory"
#define MACHINE_BASE_PAGE "base_page"
#define MACHINE_PREEMPTION "preemption"
#define MACHINE_VIRTUAL "virtual"
/* This fact names the filesystem under the data, and so is known only once a server runs. */
#define MACHINE_FILESYSTEM "filesystem"
/* This fact says how a client reached the server. It is set only if that is not in the usual way.
 */
#define MACHINE_CLIENT "client"
#define CLIENT_BESIDE_SERVER "beside the server, over a Unix socket"
#define MACHINE_NUMA_NODES "numa_nodes"
#define MACHINE_MITIGATION_PREFIX "mitigation_"

/* Sets Pairs from facts read before any server. A value is NULL if the kernel does not show it. */
void machine_describe(const Facts *facts, GPtrArray *machine);
