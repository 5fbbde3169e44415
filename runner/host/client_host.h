/*
 * The host that `client_host` names, on which a campaign's clients run. It is leased as the
 * server's host is, but labrun never reboots it, cuts its power or installs anything on it.
 */
#pragma once

#include "host/host_facts.h"
#include "host/lease.h"

typedef struct {
    HostConnection *connection;
    HostFacts *facts;
    char *address;        /* its address, as the server's host sees it */
    char *server_address; /* the address at which it reaches the server's host */
    Lease *lease;         /* NULL until client_host_lease */
} ClientHost;

/* Reaches the client of the host behind `server`, and adds Requirements. It changes nothing. */
ClientHost *client_host_open(const HostConnection *server, GPtrArray *requirements, GError **error);
/* Leases the client. The server's host must be leased already. */
bool client_host_lease(ClientHost *client, const char *purpose, GError **error);
/* Gets the client ready for a boot of the server's host, whose `ports` then admit nobody else. */
bool client_host_join(ClientHost *client, Shell *server, const char *ports, GError **error);
/* Leaves the client as it was found. */
bool client_host_release(ClientHost *client, GError **error);
void client_host_free(ClientHost *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClientHost, client_host_free)

/* Releases the client of that host, if it has one, after a campaign that was killed. */
bool client_host_restore(const HostConnection *server, GError **error);
