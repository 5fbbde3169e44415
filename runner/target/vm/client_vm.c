#include "target/vm/client_vm.h"

#include "base/asset.h"
#include "base/units.h"
#include "kernel/cpu_choice.h"
#include "target/vm/domain.h"
#include "target/vm/vm_resources.h"

#define COMMAND_SECONDS 120
/* These two are all the addresses of a network that exists only on the cable. */
#define SERVER_ADDRESS "10.0.3.1"
#define CLIENT_ADDRESS "10.0.3.2"

VmSettings client_vm_resources(const VmSettings *server)
{
    VmSettings client = {.memory_bytes = server->client.memory_bytes,
                         .cpus = server->client.cpus,
                         .numa_nodes = 1,
                         .pin = server->pin};
    if (server->pin) {
        const cpu_set_t allowed = cpus_allowed();
        const cpu_set_t taken = vm_resources_pin_cpus(server);
        const cpu_set_t others = cpus_on_other_cores(SYSFS_DEVICES, &allowed, &taken);
        client.pin_cpus = cpus_choose(SYSFS_DEVICES, &others, client.cpus);
    }
    return client;
}

bool client_vm_check_controller(const Variant *variant, GError **error)
{
    const VmSettings client = client_vm_resources(&variant->asked->vm);
    return !client.pin || CPU_COUNT(&client.pin_cpus) == client.cpus ||
           fail(error, ERROR_NOT_READY,
                "%s pins its VM, which leaves %s of this machine for the client's VM of %d" HINT
                "change `pin`, `cpus` or `client.cpus` under `vm`",
                variant->name, format_count(CPU_COUNT(&client.pin_cpus), "CPU").text, client.cpus);
}

char *client_vm_describe(const VmSettings *server)
{
    const ClientVmSettings *client = &server->client;
    return client->cpus ? g_strdup_printf("in a second VM with %s and %s",
                                          format_count(client->cpus, "CPU").text,
                                          format_size(client->memory_bytes).text)
                        : NULL;
}

static bool plug_in(const Guest *guest, const char *address, const char *folder, GError **error)
{
    const RemoteCommand command = {
        .argv = SCRIPT("runner/target/vm/plug-cable.sh", CABLE_SLOT, address, folder ?: "")};
    return shell_run(guest_shell(guest), "joining the client's VM to the server's", &command,
                     COMMAND_SECONDS, error);
}

bool client_vm_connect(const Guest *client, const Guest *server, const PgPaths *paths,
                       ClientMachine *machine, GError **error)
{
    if (!plug_in(server, SERVER_ADDRESS, NULL, error) ||
        !plug_in(client, CLIENT_ADDRESS, paths->rundir, error))
        return false;
    *machine = (ClientMachine){
        .shell = guest_shell(client),
        .paths = {.bindir = paths->bindir, .datadir = "", .rundir = paths->rundir},
        .address = CLIENT_ADDRESS,
        .server_address = SERVER_ADDRESS,
    };
    return true;
}
