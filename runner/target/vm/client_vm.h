/*
 * The key `vm.client`: a second VM for the clients of one boot. A cable joins it to the server's VM
 * and to nothing else. The cable is a Unix socket in labrun's private folder.
 */
#pragma once

#include "target/vm/guest.h"

/* Returns the resources of the client's VM. If the server's is pinned, it gets other cores. */
VmSettings client_vm_resources(const VmSettings *server);
/* Refuses, as ERROR_NOT_READY, a pinned VM that leaves the controller no cores for its client. */
bool client_vm_check_controller(const Variant *variant, GError **error);
/* Returns words such as "in a second VM with 2 CPUs and 1 GB", or NULL if there is no such VM. */
char *client_vm_describe(const VmSettings *server);

/* Gives both guests their addresses, and fills in `machine`. `paths` has the client's programs. */
bool client_vm_connect(const Guest *client, const Guest *server, const PgPaths *paths,
                       ClientMachine *machine, GError **error);
