/* Trials on a host's own system, which `system: own` asks for. */
#include "base/message.h"
#include "base/text.h"
#include "host/own_system.h"
#include "kernel/host_parameters.h"
#include "plan/pooler_checks.h"
#include "target/metal/metal.h"
#include "workload/precheck.h"

#define COMMAND_SECONDS 120

static bool own_examine(Host *host, const Plan *plan G_GNUC_UNUSED, GError **error)
{
    return own_system_examine(host->connection, host->facts, host->requirements, error);
}

/* Asks the host's own PostgreSQL, if it has one yet, about the settings and scripts. */
static bool own_check_plan(const Host *host, const Plan *plan, GError **error)
{
    if (!own_system_check_plan(host->settings, host->facts, plan, error))
        return false;
    const char *bindir = host->facts->bindir;
    g_autoptr(Mistakes) mistakes = mistakes_new();
    precheck_installed(plan, host->connection->shell, *bindir ? bindir : NULL, mistakes);
    precheck_pooler(plan, host->connection->shell, mistakes);
    return mistakes_report(mistakes, error);
}

static bool install_missing_packages(Host *host, const Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants)
        if (!*host->facts->bindir && !variant->asked->bindir)
            strings_add_once(names, "postgresql");
    const bool lacks_pooler = plan_has_pooler(plan) && !*host->facts->pgbouncer;
    if (lacks_pooler)
        strings_add_once(names, POOLER_PACKAGE);
    if (host->client && !*host->facts->nft)
        strings_add_once(names, "nftables");
    if (!host_install(host, names, error))
        return false;
    g_autoptr(Mistakes) mistakes = mistakes_new();
    if (lacks_pooler)
        precheck_pooler(plan, host->connection->shell, mistakes);
    return mistakes_report(mistakes, error);
}

/* Other distributions name the package otherwise, and a profile without perf has its wait events.
 */
static bool install_perf(Host *host, const Plan *plan, GError **error)
{
    const RemoteCommand try_perf = {.argv = ARGV("perf", "version")};
    if (!plan->needs_perf ||
        shell_run(host->connection->shell, "trying perf", &try_perf, COMMAND_SECONDS, NULL))
        return true;
    g_autoptr(GPtrArray) names = list_new(g_free);
    strings_add_once(names, PERF_PACKAGE);
    g_autoptr(GError) failure = NULL;
    if (packages_install(host->lease, host->connection, host->facts, names, &failure))
        return true;
    if (!interrupt_check(error))
        return false;
    say_warning("the profile will have no functions, because %s has no perf: %s",
                host->settings->name, failure->message);
    return true;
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

static bool own_prepare(Host *host, const Plan *plan, GError **error)
{
    if (!check_kernels(host, plan, error) || !install_missing_packages(host, plan, error) ||
        !install_perf(host, plan, error))
        return false;
    HostSoftware *software = host->software;
    Shell *shell = host->connection->shell;
    return host_software_deliver(software, host->lease, host->connection, host->facts,
                                 &(System){.paths = host_paths(host)}, error) &&
           host_software_share_pgbench(software, host->lease, shell, error) &&
           host_software_list(software, shell, error) &&
           (!host->client || host_software_serve_client(software, host->lease, shell, host->client,
                                                        host->workspace, error)) &&
           check_room_for_kernels(host, plan, error) && host_record_data(host, error) &&
           host_prepare_boots(host, error);
}

static char *own_cmdline(const Host *host, const char *parameters, const char *token,
                         GError **error)
{
    g_autofree char *added = own_system_parameters(host->facts, parameters);
    return boot_cmdline(&(BootParameters){host->facts->cmdline, host->controlled, added, token},
                        error);
}

static bool own_boot(Host *host, const BootRequest *request, GError **error)
{
    const HostKernel *kernel = host_software_of(host->software, request->variant)->kernel;
    g_autofree char *cmdline = own_cmdline(host, request->cmdline, request->token, error);
    const TestBoot boot = {
        host->method, {kernel->image, kernel->initramfs, cmdline, host->facts}, request->token};
    return cmdline && test_boot(host->connection, host->lease, &boot, error) &&
           test_boot_settle(host->connection, error) &&
           own_system_reassert(host->connection, request->variant, error);
}

static bool own_reach(Host *host, const BootRequest *request G_GNUC_UNUSED, GError **error)
{
    return host_reach(host->connection, error);
}

const HostSystemOps own_system_ops = {.examine = own_examine,
                                      .check_plan = own_check_plan,
                                      .prepare = own_prepare,
                                      .cmdline = own_cmdline,
                                      .boot = own_boot,
                                      .reach = own_reach};
