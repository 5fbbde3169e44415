/* The target that reboots a host over SSH for each trial, and restores it afterwards. */
#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/requirements.h"
#include "base/text.h"
#include "host/host_checks.h"
#include "host/host_install.h"
#include "host/own_system.h"
#include "host/test_boot.h"
#include "kernel/cpu_list.h"
#include "kernel/host_parameters.h"
#include "plan/pooler_checks.h"
#include "postgres/pooler.h"
#include "power/serial_console.h"
#include "target/data_folders.h"
#include "target/metal/host_software.h"
#include "target/shared_pgbench.h"
#include "workload/precheck.h"

#define COMMAND_SECONDS 120
#define REMOVE_SERVER_SECONDS 600

typedef struct {
    Target target;
    const HostSettings *settings;
    const Workspace *workspace;
    HostConnection *connection;
    HostFacts *facts;        /* the facts of the host's normal boot */
    GPtrArray *requirements; /* the Requirements, as judged from the first facts */
    bool bmc_is_matched;     /* whether the BMC is known to be this host's */
    GPtrArray *controlled;   /* the names of the kernel parameters that any variant sets */
    const BootMethod *method;
    Lease *lease; /* the lease, or NULL until `prepare` */
    HostSoftware *software;
    ClientHost *client; /* the host that `client_host` names, or NULL */
    ClientMachine client_machine;
    Console *console; /* the serial console, or NULL between boots */
    Instance booted;  /* the instance that booted the host, and keeps the console */
    char *machine_id;
    char *sets;
    unsigned instance_count;
    InstanceFolders instances[MOST_INSTANCES];
} Host;

static char *cmdline_for(const Host *host, const char *variant, const char *token, GError **error)
{
    g_autofree char *added = own_system_parameters(host->facts, variant);
    const BootParameters parameters = {host->facts->cmdline, host->controlled, added, token};
    return boot_cmdline(&parameters, error);
}

static bool boot_once(Host *host, const HostKernel *kernel, const char *parameters,
                      const char *token, GError **error)
{
    g_autofree char *cmdline = cmdline_for(host, parameters, token, error);
    const TestBoot boot = {
        host->method, {kernel->image, kernel->initramfs, cmdline, host->facts}, token};
    return cmdline && test_boot(host->connection, host->lease, &boot, error);
}

/* Checks that the boot entry lasts for one boot only, using the host's own kernel, which works. */
static bool try_one_shot(Host *host, GError **error)
{
    const HostFacts *facts = host->facts;
    progress("preparing: trying a one-shot boot of %s, with its own kernel", host->settings->name);
    const HostKernel own = {(char *)facts->release, (char *)facts->kernel,
                            (char *)facts->initramfs};
    if (boot_once(host, &own, "", PREPARATION_TOKEN, error))
        return true;
    if (error_is(*error, ERROR_FAILED))
        error_append(error, HINT "if %s ignores our entry, set `boot: kexec` in the host file",
                     host->method->name);
    return false;
}

static bool install_missing_packages(Host *host, const Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants)
        if (!*host->facts->bindir && !variant->asked->bindir)
            strings_add_once(names, "postgresql");
    if (host->method == &kexec_method && !*host->facts->kexec)
        strings_add_once(names, "kexec-tools");
    if (plan_has_pooler(plan) && !*host->facts->pgbouncer)
        strings_add_once(names, POOLER_PACKAGE);
    if (host->client && !*host->facts->nft)
        strings_add_once(names, "nftables");
    if (names->len == 0)
        return true;

    if (!packages_install(host->lease, host->connection, host->facts, names, error))
        return false;
    HostFacts *again = host_facts_read(host->connection, error);
    if (!again)
        return false;
    host_facts_free(host->facts);
    host->facts = again;
    g_autoptr(Mistakes) mistakes = mistakes_new();
    precheck_pooler(plan, host->connection->shell, mistakes);
    return mistakes_report(mistakes, error);
}

/* Changes are undone in reverse, so the boot entry is removed before anything that it needs. */
static bool record_changes(Host *host, GError **error)
{
    Lease *lease = host->lease;
    if (!lease_record(lease, CHANGE_NEW_PATH, RUN_FOLDER, error))
        return false;
    for (Instance instance = 0; instance < host->instance_count; instance++)
        if (!lease_record(lease, CHANGE_NEW_PATH, host->instances[instance].live, error) ||
            !lease_record(lease, CHANGE_SERVER, host->instances[instance].cluster, error))
            return false;
    return host->method->record(lease, host->facts, error);
}

static bool check_kernels(const Host *host, const Plan *plan, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Variant, variant, plan->variants) {
        const Image *image = host_software_of(host->software, variant)->image;
        if (variant->asked->kernel.kind != KERNEL_UNSET && g_hash_table_add(seen, (Image *)image) &&
            !own_system_check_kernel(host->connection, host->facts, image, error))
            return false;
    }
    return true;
}

static bool check_room_for_kernels(const Host *host, const Plan *plan, GError **error)
{
    FOR_EACH (const Variant, variant, plan->variants) {
        const HostKernel *kernel = host_software_of(host->software, variant)->kernel;
        const BootEntry entry = {kernel->image, kernel->initramfs, "", host->facts};
        if (!test_boot_check_room(host->method, host->connection->shell, &entry, error))
            return false;
    }
    return true;
}

static bool host_prepare(Target *target, const Plan *plan, GError **error)
{
    Host *host = (Host *)target;
    const HostSettings *settings = host->settings;
    const bool has_power_control = settings->power.kind != POWER_NONE;
    if (has_power_control && !host->bmc_is_matched &&
        !bmc_confirm(settings, host->requirements, error))
        return false;

    g_autofree char *purpose = g_strconcat("matrix ", plan->matrix->name, NULL);
    host->lease = lease_take(host->connection, purpose, error);
    if (!host->lease || (host->client && !client_host_lease(host->client, purpose, error)))
        return false;
    host->connection->may_power_cycle = has_power_control;

    host->software = host_software_build(plan, host->facts, host->workspace->scratch, error);
    if (!host->software || !host_reach(host->connection, error) ||
        !check_kernels(host, plan, error) || !install_missing_packages(host, plan, error))
        return false;
    const PgPaths paths = {.datadir = host->instances[FIRST_INSTANCE].cluster,
                           .rundir = RUN_FOLDER,
                           .user = host->facts->server_user,
                           .server_cpus = settings->server_cpus,
                           .client_cpus = settings->client_cpus};
    return host_software_deliver(host->software, host->lease, host->connection, host->facts, paths,
                                 error) &&
           (!host->client ||
            host_software_serve_client(host->software, host->lease, host->connection->shell,
                                       host->client, host->workspace, error)) &&
           check_room_for_kernels(host, plan, error) && record_changes(host, error) &&
           (!host->method->check_disarmed || try_one_shot(host, error));
}

static const System *host_system_of(Target *target, const Variant *variant)
{
    return &host_software_of(((Host *)target)->software, variant)->system;
}

static bool host_check_fits(Target *target, const Variant *variant, GError **error)
{
    const Host *host = (Host *)target;
    g_autofree char *token = g_uuid_string_random();
    g_autofree char *cmdline = cmdline_for(host, variant->applied.cmdline, token, error);
    return cmdline && host_check_memory(host->settings, host->facts, variant, error);
}

static void host_place(Target *target, const Variant *variant, Instance instance, PgPaths *paths)
{
    const Host *host = (Host *)target;
    paths->datadir = host->instances[instance].cluster;
    paths->rundir = host->instances[instance].rundir;
    /* Only one build at a time can be at the path that all are compiled for. */
    if (host->instance_count > 1)
        paths->bindir = host_software_of(host->software, variant)->own_bindir ?: paths->bindir;
}

/* The boot itself lasts until the next one, or until the host is restored. */
static void host_stop(Target *target, Instance instance)
{
    Host *host = (Host *)target;
    if (instance == host->booted)
        g_clear_pointer(&host->console, console_close);
}

static void watch_console(Host *host, const char *log)
{
    const HostSettings *settings = host->settings;
    g_autoptr(GError) error = NULL;
    if (settings->console.kind != CONSOLE_NONE)
        host->console = console_open(&settings->console, &settings->power, log, &error);
    if (error)
        say_warning("this boot's console is not kept: %s", error->message);
}

static bool boot_for_trial(Host *host, const HostSystem *system, const BootRequest *request,
                           GError **error)
{
    host_stop(&host->target, host->booted);
    host->booted = request->instance;
    watch_console(host, request->console_log);
    if (!boot_once(host, system->kernel, request->cmdline, request->token, error) ||
        !test_boot_settle(host->connection, error) ||
        !own_system_reassert(host->connection, request->variant, error))
        return false;
    const RemoteCommand dmesg = {.argv = ARGV("dmesg"), .log = request->console_log};
    return host->console || shell_run(host->connection->shell, "reading the kernel's log", &dmesg,
                                      COMMAND_SECONDS, error);
}

static bool make_rundir(const Host *host, Instance instance, GError **error)
{
    const RemoteCommand make = {.argv = SCRIPT("runner/target/metal/host-rundir.sh",
                                               host->instances[instance].rundir,
                                               host->facts->server_user)};
    return shell_run(host->connection->shell, "making the sockets' folder", &make, COMMAND_SECONDS,
                     error);
}

static Shell *host_boot(Target *target, const BootRequest *request, GError **error)
{
    Host *host = (Host *)target;
    const HostSystem *system = host_software_of(host->software, request->variant);
    if (!request->shares_boot) {
        const bool is_up = streq(request->token, PREPARATION_TOKEN)
                               ? host_reach(host->connection, error)
                               : boot_for_trial(host, system, request, error);
        /* The first instance's folder holds those of the others. */
        if (!is_up || !make_rundir(host, FIRST_INSTANCE, error))
            return NULL;
    }
    if (request->instance != FIRST_INSTANCE && !make_rundir(host, request->instance, error))
        return NULL;
    Shell *shell = host->connection->shell;
    return host_software_select(system, shell, error) ? shell : NULL;
}

static const ClientMachine *host_open_client(Target *target, Instance instance G_GNUC_UNUSED,
                                             const char *console_log G_GNUC_UNUSED, GError **error)
{
    Host *host = (Host *)target;
    ClientHost *client = host->client;
    if (!client_host_join(client, host->connection->shell, SERVER_PORT ", " POOLER_PORT, error))
        return NULL;
    host->client_machine = (ClientMachine){
        .shell = client->connection->shell,
        .paths = {.bindir = PGBENCH_COPY_FOLDER,
                  .datadir = "",
                  .rundir = RUN_FOLDER,
                  .client_cpus = host->settings->client->client_cpus},
        .address = client->address,
        .server_address = client->server_address,
        .is_behind_firewall = true,
    };
    return &host->client_machine;
}

static DataFolders folders_of(const Target *target, Instance instance)
{
    const Host *host = (const Host *)target;
    return (DataFolders){host->connection->shell, host->sets, host->instances[instance].live,
                         host->facts->server_user};
}

/* A dead server's leftovers are removed first, since only its data directory names them. */
static bool remove_old_server(const Target *target, Instance instance, GError **error)
{
    const Host *host = (const Host *)target;
    const RemoteCommand undo = {.argv =
                                    SCRIPT(UNDO_CLUSTER_SCRIPT, host->instances[instance].cluster)};
    return shell_run(host->connection->shell, "removing what a server left", &undo,
                     REMOVE_SERVER_SECONDS, error);
}

static bool host_claim_data(Target *target, const char *key, bool *exists, GError **error)
{
    const DataFolders folders = folders_of(target, FIRST_INSTANCE);
    return data_folders_claim(&folders, key, exists, error);
}

static bool host_blank_data(Target *target, const char *key G_GNUC_UNUSED, int64_t data_bytes,
                            GError **error)
{
    const DataFolders folders = folders_of(target, FIRST_INSTANCE);
    return remove_old_server(target, FIRST_INSTANCE, error) &&
           data_folders_blank(&folders, data_bytes, error);
}

static bool host_keep_data(Target *target, const char *key, GError **error)
{
    const DataFolders folders = folders_of(target, FIRST_INSTANCE);
    return data_folders_keep(&folders, key, error);
}

static bool host_fresh_data(Target *target, Instance instance, const char *key, GError **error)
{
    const DataFolders folders = folders_of(target, instance);
    return remove_old_server(target, instance, error) && data_folders_fresh(&folders, key, error);
}

static bool host_restore(Target *target, GError **error)
{
    Host *host = (Host *)target;
    host_stop(target, host->booted);
    /* The server comes first, since a client that does not answer is waited for. */
    g_autoptr(GError) failure = NULL;
    const bool is_restored = !host->lease || lease_release(g_steal_pointer(&host->lease), error);
    if (host->client && !client_host_release(host->client, is_restored ? error : &failure)) {
        if (failure)
            say_error(failure);
        return false;
    }
    return is_restored;
}

static void host_close(Target *target)
{
    Host *host = (Host *)target;
    g_autoptr(GError) error = NULL;
    if (!host_restore(target, &error))
        say_error(error);
    g_clear_pointer(&host->software, host_software_free);
    g_clear_pointer(&host->client, client_host_free);
    g_clear_pointer(&host->facts, host_facts_free);
    g_clear_pointer(&host->requirements, g_ptr_array_unref);
    g_ptr_array_unref(host->controlled);
    host_connection_free(host->connection);
    g_free(host->machine_id);
    g_free(host->sets);
    for (Instance instance = 0; instance < host->instance_count; instance++)
        instance_folders_clear(&host->instances[instance]);
    g_free(host);
}

static bool preflight(Host *host, Plan *plan, GError **error)
{
    const HostSettings *settings = host->settings;
    progress("checking %s", settings->name);
    if (!host_connect(host->connection, error))
        return false;
    host->facts = host_facts_read(host->connection, error);
    if (!host->facts)
        return false;
    host->requirements = host_check(settings, host->facts);
    if (!own_system_examine(host->connection, host->facts, host->requirements, error))
        return false;
    host->bmc_is_matched = bmc_check(settings, host->facts, host->requirements);
    if (settings->client)
        host->client = client_host_open(host->connection, host->requirements, error);
    if ((settings->client && !host->client) ||
        !requirements_are_met(host->requirements, settings->name, error) ||
        !host_check_disk(settings, host->facts, plan, error) ||
        !own_system_check_plan(settings, host->facts, plan, error))
        return false;

    FOR_EACH (const Variant, variant, plan->variants)
        FOR_EACH (const KernelParameter, parameter, variant->asked->cmdline->parameters)
            strings_add_once(host->controlled, parameter->name);
    FOR_EACH (Variant, variant, plan->variants)
        if (!variant_set_memory(variant, host->facts->memory_bytes, error) ||
            !host_check_fits(&host->target, variant, error))
            return false;
    return true;
}

/* Asks the host's own PostgreSQL, if it has one yet, about the settings and scripts. */
static bool precheck(const Host *host, const Plan *plan, GError **error)
{
    const char *bindir = host->facts->bindir;
    g_autoptr(Mistakes) mistakes = mistakes_new();
    precheck_installed(plan, host->connection->shell, *bindir ? bindir : NULL, mistakes);
    precheck_pooler(plan, host->connection->shell, mistakes);
    return mistakes_report(mistakes, error);
}

static int count_client_cpus(const Host *host)
{
    const HostSettings *settings = host->settings->client ?: host->settings;
    const HostFacts *facts = host->client ? host->client->facts : host->facts;
    return (int)cpu_list_count(settings->client_cpus ?: facts->cpus);
}

static Target *host_open(TargetRequest *request, Plan *plan, Workspace *workspace, GError **error)
{
    static const TargetOps ops = {
        .prepare = host_prepare,
        .system_of = host_system_of,
        .check_fits = host_check_fits,
        .place = host_place,
        .boot = host_boot,
        .open_client = host_open_client,
        .stop = host_stop,
        .claim_data = host_claim_data,
        .blank_data = host_blank_data,
        .keep_data = host_keep_data,
        .fresh_data = host_fresh_data,
        .restore = host_restore,
        .close = host_close,
    };
    const HostSettings *settings = request->host;
    Host *host = g_new(Host, 1);
    *host = (Host){
        .target = {.ops = &ops,
                   .kind = "host",
                   .machine = settings->name,
                   .host_file = settings->file},
        .settings = settings,
        .workspace = workspace,
        .connection = host_connection_new(settings, workspace->runtime),
        .controlled = list_new(g_free),
        .sets = path_join(settings->datadir, SETS_FOLDER),
        .instance_count = plan_instance_count(plan),
    };
    g_autofree char *live = path_join(settings->datadir, LIVE_FOLDER);
    for (Instance instance = 0; instance < host->instance_count; instance++)
        host->instances[instance] = instance_folders(live, RUN_FOLDER, instance);
    g_autoptr(Target) target = &host->target;
    if (!preflight(host, plan, error))
        return NULL;

    FOR_EACH (const Requirement, requirement, host->requirements)
        if (requirement->status == REQUIREMENT_LIMITED)
            say("%s, %s: %s", settings->name, requirement->name, requirement->detail);
    host->method = host_boot_method(settings, host->facts);
    /* The UUID is hashed, since results get published. */
    if (*host->facts->uuid)
        host->machine_id = g_compute_checksum_for_string(G_CHECKSUM_SHA1, host->facts->uuid, -1);
    target->machine_id = host->machine_id;
    target->memory_bytes = host->facts->memory_bytes;
    target->accelerator = host_accelerator(host->facts);
    target->cpus = count_client_cpus(host);
    request->accel = streq(target->accelerator, "emulated") ? ACCEL_EMULATED : ACCEL_KVM;
    return precheck(host, plan, error) ? g_steal_pointer(&target) : NULL;
}

static bool host_check_machine(TargetRequest *request, Plan *plan, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target = workspace ? host_open(request, plan, workspace, error) : NULL;
    progress_clear();
    return target != NULL;
}

static bool host_recover(const TargetRequest *request, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autoptr(HostConnection) connection = host_connection_new(request->host, workspace->runtime);
    bool was_leased;
    return lease_restore(connection, false, &was_leased, error) &&
           client_host_restore(connection, error);
}

static const char *const keys_of_vms[] = {"image", "vm", NULL};

const TargetKind host_kind = {
    .name = "host",
    .words = {.description = "a host",
              .emulated_subject = "The host was",
              .rerun_options = " --host NAME",
              .systems_differ = true},
    .option = "host",
    .option_help = "reboot this declared host in place of VMs; several share the rounds",
    .takes_hosts = true,
    .boots = true,
    /* sshd allows ten sessions on a connection. An instance takes two, and a pooler and the slicer
       one each. */
    .slicing = {.default_ms = 50,
                .most_instances = 4,
                .most_with_poolers = 3,
                .shares_kernel = true},
    .inapplicable = {.ignored = keys_of_vms,
                     .machine = "a host",
                     .reason = "which a host cannot",
                     .alternative = "run it in VMs; on a host, vary `kernel`, `bindir` or `build`"},
    /* A server's firmware may well take ten times as long to boot. */
    .pace = {.trial_seconds = 120,
             .gigabyte_page_seconds = 0.5,
             .restart_seconds = 1,
             .measurement_seconds = 0.2,
             .read_tps = 20000,
             .write_tps = 2000},
    .emulated_pace = {.trial_seconds = 70,
                      .gigabyte_page_seconds = 4,
                      .restart_seconds = 4,
                      .measurement_seconds = 1.5,
                      .read_tps = 1500,
                      .write_tps = 200},
    .memory_user = "server",
    .check_machine = host_check_machine,
    .open = host_open,
    .recover = host_recover,
};
