#include "target/metal/metal.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/requirements.h"
#include "base/text.h"
#include "host/host_cache.h"
#include "host/host_checks.h"
#include "kernel/cpu_list.h"
#include "kernel/host_parameters.h"
#include "postgres/pooler.h"
#include "probe/machine_facts.h"
#include "target/shared_pgbench.h"

#define COMMAND_SECONDS 120
#define REMOVE_SERVER_SECONDS 600

static const char *server_user(const Host *host)
{
    return host->settings->system == SYSTEM_OWN ? host->facts->server_user : "postgres";
}

PgPaths host_paths(const Host *host)
{
    return (PgPaths){.datadir = host->instances[FIRST_INSTANCE].cluster,
                     .rundir = RUN_FOLDER,
                     .user = server_user(host),
                     .server_cpus = host->settings->server_cpus,
                     .client_cpus = host->settings->client_cpus};
}

bool host_install(Host *host, GPtrArray *names, GError **error)
{
    if (host->method == &kexec_method && !*host->facts->kexec)
        strings_add_once(names, "kexec-tools");
    if (names->len == 0)
        return true;
    if (!packages_install(host->lease, host->connection, host->facts, names, error))
        return false;
    HostFacts *again = host_facts_read(host->connection, error);
    if (!again)
        return false;
    host_facts_free(host->facts);
    host->facts = again;
    return true;
}

bool host_record_data(Host *host, GError **error)
{
    g_autofree char *live = path_join(host->own_data, LIVE_FOLDER);
    bool is_recorded = lease_record(host->lease, CHANGE_NEW_PATH, RUN_FOLDER, error);
    for (Instance instance = 0; is_recorded && instance < host->instance_count; instance++) {
        InstanceFolders folders = instance_folders(live, RUN_FOLDER, instance);
        is_recorded = lease_record(host->lease, CHANGE_NEW_PATH, folders.live, error) &&
                      lease_record(host->lease, CHANGE_SERVER, folders.cluster, error);
        instance_folders_clear(&folders);
    }
    return is_recorded;
}

/* Checks that the boot entry lasts for one boot only, using the host's own kernel, which works. */
static bool try_one_shot(Host *host, GError **error)
{
    const HostFacts *facts = host->facts;
    progress("preparing: trying a one-shot boot of %s, with its own kernel", host->settings->name);
    g_autofree char *cmdline = own_system_ops.cmdline(host, "", PREPARATION_TOKEN, error);
    const TestBoot boot = {
        host->method, {facts->kernel, facts->initramfs, cmdline, facts}, PREPARATION_TOKEN};
    if (cmdline && test_boot(host->connection, host->lease, &boot, error))
        return true;
    if (error_is(*error, ERROR_FAILED))
        error_append(error, HINT "if %s ignores our entry, set `boot: kexec` in the host file",
                     host->method->name);
    return false;
}

/* Changes are undone in reverse, so the boot entry is removed before anything that it needs. */
bool host_prepare_boots(Host *host, GError **error)
{
    return host->method->record(host->lease, host->facts, error) &&
           (!host->method->check_disarmed || try_one_shot(host, error));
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
    if (!host->lease || !host_cache_remember(settings, error) ||
        (host->client && !client_host_lease(host->client, purpose, error)))
        return false;
    host->connection->may_power_cycle = has_power_control;

    host->software = host_software_build(plan, host->facts, host->workspace->scratch, error);
    return host->software && host_reach(host->connection, error) &&
           host->system_ops->prepare(host, plan, error);
}

static const System *host_system_of(Target *target, const Variant *variant)
{
    return &host_software_of(((Host *)target)->software, variant)->system;
}

static bool host_check_fits(Target *target, const Variant *variant, GError **error)
{
    const Host *host = (Host *)target;
    g_autofree char *token = g_uuid_string_random();
    g_autofree char *cmdline =
        host->system_ops->cmdline(host, variant->applied.cmdline, token, error);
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

void host_watch_console(Host *host, const BootRequest *request)
{
    const HostSettings *settings = host->settings;
    host_stop(&host->target, host->booted);
    host->booted = request->instance;
    g_autoptr(GError) error = NULL;
    if (settings->console.kind != CONSOLE_NONE)
        host->console =
            console_open(&settings->console, &settings->power, request->console_log, &error);
    if (error)
        say_warning("this boot's console is not kept: %s", error->message);
}

static bool boot_for_trial(Host *host, const BootRequest *request, GError **error)
{
    host_watch_console(host, request);
    if (!host->system_ops->boot(host, request, error))
        return false;
    const RemoteCommand dmesg = {.argv = ARGV("dmesg"), .log = request->console_log};
    return host->console || shell_run(host->connection->shell, "reading the kernel's log", &dmesg,
                                      COMMAND_SECONDS, error);
}

static bool make_rundir(const Host *host, Instance instance, GError **error)
{
    const RemoteCommand make = {.argv =
                                    SCRIPT("runner/target/metal/host-rundir.sh",
                                           host->instances[instance].rundir, server_user(host))};
    return shell_run(host->connection->shell, "making the sockets' folder", &make, COMMAND_SECONDS,
                     error);
}

static Shell *host_boot(Target *target, const BootRequest *request, GError **error)
{
    Host *host = (Host *)target;
    const HostSystem *system = host_software_of(host->software, request->variant);
    if (!request->shares_boot) {
        const bool is_up = streq(request->token, PREPARATION_TOKEN)
                               ? host->system_ops->reach(host, request, error)
                               : boot_for_trial(host, request, error);
        /* The first instance's folder holds those of the others. */
        if (!is_up || !make_rundir(host, FIRST_INSTANCE, error))
            return NULL;
    }
    if (request->instance != FIRST_INSTANCE && !make_rundir(host, request->instance, error))
        return NULL;
    Shell *shell = host->connection->shell;
    return host_software_select(system, shell, error) ? shell : NULL;
}

static void host_describe_boot(Target *target, Instance instance G_GNUC_UNUSED, GPtrArray *machine)
{
    const Host *host = (Host *)target;
    if (host->image.sha256)
        pairs_set(machine, MACHINE_IMAGE, host->image.sha256);
    g_autofree char *kept = boot_kept_parameters(host->facts->cmdline, host->dropped);
    if (*kept)
        pairs_set(machine, MACHINE_PARAMETERS, kept);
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
                         server_user(host)};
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

/* The host's own system looks for a data set, so that no image need be booted for that. */
static bool host_claim_data(Target *target, const char *key, bool *exists, GError **error)
{
    const Host *host = (Host *)target;
    if (!host_reach(host->connection, error))
        return false;
    g_autofree char *sets = path_join(host->own_data, SETS_FOLDER);
    const DataFolders folders = {host->connection->own_shell, sets, "", server_user(host)};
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
    g_ptr_array_unref(host->dropped);
    host_connection_free(host->connection);
    g_free(host->machine_id);
    g_free(host->own_data);
    g_free(host->sets);
    g_clear_pointer(&host->image.handover, handover_free);
    g_free(host->image.public_key);
    g_free(host->image.boot_id);
    g_free(host->image.sha256);
    for (Instance instance = 0; instance < host->instance_count; instance++)
        instance_folders_clear(&host->instances[instance]);
    g_free(host);
}

/* A variant that brings no kernel boots the one that the host is running. */
static bool take_own_page_sizes(const Host *host, Variant *variant, GError **error)
{
    const PageSizes *own = page_sizes_of(variant->platform, host->facts->base_page_bytes / KIB);
    const bool brings_kernel =
        variant->target_kind->runs_image || variant->asked->kernel.kind != KERNEL_UNSET;
    return brings_kernel || !own || variant_set_page_sizes(variant, own, error);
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
    host->bmc_is_matched = bmc_check(settings, host->facts, host->requirements);
    if (settings->client)
        host->client = client_host_open(host->connection, host->requirements, error);
    if ((settings->client && !host->client) || !host->system_ops->examine(host, plan, error) ||
        !requirements_are_met(host->requirements, settings->name, error) ||
        !host_check_disk(settings, host->facts, plan, error))
        return false;

    FOR_EACH (const Variant, variant, plan->variants)
        FOR_EACH (const KernelParameter, parameter, variant->asked->cmdline->parameters)
            strings_add_once(host->controlled, parameter->name);
    /* The lists are two, since the boot that tries the loader needs the host's own root. */
    FOR_EACH (const char, name, host->controlled)
        strings_add_once(host->dropped, name);
    if (plan->target_kind->runs_image)
        image_drop_parameters(host->facts->cmdline, host->dropped);
    FOR_EACH (Variant, variant, plan->variants)
        if (!variant_set_memory(variant, host->facts->memory_bytes, error) ||
            !take_own_page_sizes(host, variant, error) ||
            !host_check_fits(&host->target, variant, error))
            return false;
    return true;
}

static int count_client_cpus(const Host *host)
{
    const HostSettings *settings = host->settings->client ?: host->settings;
    const HostFacts *facts = host->client ? host->client->facts : host->facts;
    return (int)cpu_list_count(settings->client_cpus ?: facts->cpus);
}

Target *host_open(TargetRequest *request, Plan *plan, Workspace *workspace, GError **error)
{
    static const TargetOps ops = {
        .prepare = host_prepare,
        .system_of = host_system_of,
        .check_fits = host_check_fits,
        .place = host_place,
        .boot = host_boot,
        .open_client = host_open_client,
        .describe_boot = host_describe_boot,
        .stop = host_stop,
        .claim_data = host_claim_data,
        .blank_data = host_blank_data,
        .keep_data = host_keep_data,
        .fresh_data = host_fresh_data,
        .restore = host_restore,
        .close = host_close,
    };
    const HostSettings *settings = request->host;
    const bool runs_image = plan->target_kind->runs_image;
    Host *host = g_new(Host, 1);
    *host = (Host){
        .target = {.ops = &ops,
                   .kind = plan->target_kind->name,
                   .machine = settings->name,
                   .host_file = settings->file},
        .system_ops = runs_image ? &image_system_ops : &own_system_ops,
        .settings = settings,
        .workspace = workspace,
        .connection = host_connection_new(settings, workspace->runtime),
        .controlled = list_new(g_free),
        .dropped = list_new(g_free),
        .own_data = path_join(settings->datadir, runs_image ? IMAGE_DATA_FOLDER : NULL),
        .instance_count = plan_instance_count(plan),
    };
    const char *data = runs_image ? IMAGE_DATA_MOUNT : host->own_data;
    host->sets = path_join(data, SETS_FOLDER);
    g_autofree char *live = path_join(data, LIVE_FOLDER);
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
    const HostSystemOps *system_ops = host->system_ops;
    return !system_ops->check_plan || system_ops->check_plan(host, plan, error)
               ? g_steal_pointer(&target)
               : NULL;
}

bool host_check_machine(TargetRequest *request, Plan *plan, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target = workspace ? host_open(request, plan, workspace, error) : NULL;
    progress_clear();
    return target != NULL;
}

bool host_recover(const TargetRequest *request, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autoptr(HostConnection) connection = host_connection_new(request->host, workspace->runtime);
    bool was_leased;
    return lease_restore(connection, false, &was_leased, error) &&
           client_host_restore(connection, error);
}
