#include "host/client_host.h"

#include "base/asset.h"
#include "base/message.h"
#include "base/requirements.h"
#include "base/text.h"
#include "host/host_checks.h"
#include "host/host_login.h"

#define NETWORK_SCRIPT "runner/host/client-network.sh"
#define COMMAND_SECONDS 120

static HostConnection *connection_to_client(const HostConnection *server)
{
    HostConnection *connection = host_connection_new(server->host->client, server->runtime);
    connection->is_client = true;
    return connection;
}

static char *ask(Shell *shell, const char *action, const char *argument, GError **error)
{
    const RemoteCommand command = {.argv = SCRIPT(NETWORK_SCRIPT, action, argument)};
    return shell_read(shell, "finding the way from the client to the server", &command,
                      COMMAND_SECONDS, error);
}

static bool check_network(ClientHost *client, const HostConnection *server, GPtrArray *requirements,
                          GError **error)
{
    const HostSettings *host = server->host;
    g_autofree char *name = g_strdup(host->address) ?: host_ssh_setting(host, "hostname", error);
    g_autofree char *route = name ? ask(client->connection->shell, "route", name, error) : NULL;
    if (!route)
        return false;
    client->server_address = line_after(route, "server=");
    client->address = line_after(route, "client=");
    g_autofree char *owned =
        client->address ? ask(server->shell, "own", client->server_address, error) : g_strdup("");
    if (!owned)
        return false;

    const char *row = "client's network";
    const char *fix = "set `address` in the server's host file to an address of its own that the "
                      "client can reach";
    if (!client->address)
        requirements_add(requirements, REQUIREMENT_LACKING, row, fix,
                         "from %s, %s leads to no other machine", host->client->name, name);
    else if (!*owned)
        requirements_add(requirements, REQUIREMENT_LACKING, row, fix,
                         "no network card of %s has the address %s", host->name,
                         client->server_address);
    else
        requirements_add(requirements, REQUIREMENT_MET, row, NULL, "from %s to %s", client->address,
                         client->server_address);
    return true;
}

ClientHost *client_host_open(const HostConnection *server, GPtrArray *requirements, GError **error)
{
    g_autoptr(ClientHost) client = g_new0(ClientHost, 1);
    HostConnection *connection = client->connection = connection_to_client(server);
    progress("checking %s", connection->host->name);
    client->facts = host_connect(connection, error) ? host_facts_read(connection, error) : NULL;
    if (!client->facts)
        return NULL;
    if (streq(connection->boot_id, server->boot_id)) {
        error_set(error, ERROR_INPUT,
                  "%s and its client %s are one machine" HINT
                  "name another in `client_host`; on one machine, `server_cpus` and `client_cpus` "
                  "keep the two apart",
                  server->host->name, connection->host->name);
        return NULL;
    }
    host_check_client(connection->host, client->facts, requirements);
    return check_network(client, server, requirements, error) ? g_steal_pointer(&client) : NULL;
}

bool client_host_lease(ClientHost *client, const char *purpose, GError **error)
{
    client->lease = lease_take(client->connection, purpose, error);
    return client->lease && lease_record(client->lease, CHANGE_NEW_PATH, RUN_FOLDER, error) &&
           lease_record(client->lease, CHANGE_NEW_PATH, SOFTWARE_FOLDER, error);
}

bool client_host_join(ClientHost *client, Shell *server, const char *ports, GError **error)
{
    /* A client that has crashed comes back with an empty /run. */
    const RemoteCommand make = {.argv = ARGV("install", "-d", "-m", "700", RUN_FOLDER)};
    const RemoteCommand guard = {
        .argv = SCRIPT(NETWORK_SCRIPT, "guard", client->server_address, ports, client->address)};
    if (!host_reach(client->connection, error) || !lease_check(client->lease, error) ||
        !shell_run(client->connection->shell, "making the client's folder", &make, COMMAND_SECONDS,
                   error))
        return false;
    if (shell_run(server, "closing the server's port to all but the client", &guard,
                  COMMAND_SECONDS, error))
        return true;
    if (!error_is(*error, ERROR_CONNECTION_LOST))
        error_append(error, HINT "with `client_host`, the server's kernel needs nftables");
    return false;
}

bool client_host_release(ClientHost *client, GError **error)
{
    return !client->lease || lease_release(g_steal_pointer(&client->lease), error);
}

void client_host_free(ClientHost *client)
{
    g_clear_pointer(&client->facts, host_facts_free);
    host_connection_free(client->connection);
    g_free(client->address);
    g_free(client->server_address);
    g_free(client);
}

bool client_host_restore(const HostConnection *server, GError **error)
{
    if (!server->host->client)
        return true;
    g_autoptr(HostConnection) connection = connection_to_client(server);
    bool was_held;
    return lease_restore(connection, false, &was_held, error);
}
