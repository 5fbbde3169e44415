/* The machine that a boot runs on: what could change the figures, though no variant asks for it. */
#pragma once

#include "probe/facts.h"

#define MACHINE_ID "machine_id"
#define MACHINE_CPU "cpu_model"
/* Set only where another campaign ran on the controller during a measurement. */
#define MACHINE_OTHER_CAMPAIGN "shared_with"
#define MACHINE_MEMORY "memory"
#define MACHINE_VIRTUAL "virtual"
/* Under the server's data, and so known only once a server runs. */
#define MACHINE_FILESYSTEM "filesystem"
#define MACHINE_NUMA_NODES "numa_nodes"
#define MACHINE_MITIGATION_PREFIX "mitigation_"

/* Sets Pairs, from facts read before any server. A value is NULL where the kernel does not tell. */
void machine_describe(const Facts *facts, GPtrArray *machine);
