/* Debian packages for a host: from its own apt, or where that has no way out, from here. */
#pragma once

#include "config/recipe.h"
#include "host/host_facts.h"
#include "host/lease.h"

/* Installs them for good, but makes no PostgreSQL cluster and changes nothing about booting. */
bool packages_install(Lease *lease, const HostConnection *connection, const HostFacts *facts,
                      const GPtrArray *names, GError **error);

/* The path of a recipe for the host's own release of Debian; NULL for the default one. */
char *recipe_for_host(const HostFacts *facts);
