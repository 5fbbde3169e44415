/* A workload's `cache`: brings the data into that state, and adds the evidence to a proof. */
#pragma once

#include "postgres/server.h"
#include "probe/proof.h"
#include "target/target.h"

/* No server may run. */
bool cache_state_evict(Target *target, Shell *shell, const PgPaths *paths, GPtrArray *proof,
                       GError **error);
bool cache_state_prewarm(const Server *server, int scale, GPtrArray *proof, GError **error);
