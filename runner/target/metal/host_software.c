#include "target/metal/host_software.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "shell/transfer.h"
#include "target/shared_pgbench.h"
#include "target/software.h"

#define COMMAND_SECONDS 300

struct HostSoftware {
    const Plan *plan;
    Builds *builds;
    GHashTable *kernels; /* Image -> HostKernel; NULL -> the host's own */
    GHashTable *systems; /* Variant -> HostSystem */
    GPtrArray
        *delivered; /* Pairs of the folder of a build that the host has, and its server's hash */
    bool shares_pgbench;
    bool is_foreign;       /* whether the host runs another system than builds are compiled for */
    GPtrArray *lists;      /* each system's list of software */
    GStringChunk *strings; /* the strings that the systems point at */
};

static HostSystem *find_system(const HostSoftware *software, const Variant *variant)
{
    HostSystem *entry = g_hash_table_lookup(software->systems, variant);
    g_assert(entry);
    return entry;
}

/* Judged trials keep the image without perf, as they do in VMs. */
static bool build_host_images(HostSoftware *software, HostSystem *entry, const Recipe *recipe,
                              GError **error)
{
    entry->host_image = builds_host_image(software->builds, recipe, entry->image, error);
    if (!entry->host_image || !software->plan->needs_perf)
        return entry->host_image != NULL;
    g_autoptr(Recipe) with_perf = recipe_copy(recipe);
    recipe_add_package(with_perf, PERF_PACKAGE);
    entry->perf_image = builds_host_image(software->builds, with_perf, entry->image, error);
    return entry->perf_image &&
           builds_check_perf_image(entry->perf_image, entry->host_image, error);
}

/* Even on a host's own system, a test kernel comes out of an image, and a build is made for one. */
static bool build_system(HostSoftware *software, Variant *variant, const char *recipe_path,
                         GError **error)
{
    const Settings *asked = variant->asked;
    HostSystem *entry = g_new0(HostSystem, 1);
    g_hash_table_insert(software->systems, variant, entry);
    const bool runs_image = variant->target_kind->runs_image;
    if (!runs_image && asked->kernel.kind == KERNEL_UNSET && !asked->build)
        return true;

    g_autoptr(Recipe) recipe =
        runs_image ? builds_recipe(software->plan, variant, error)
                   : recipe_load_with(recipe_path, &asked->kernel, variant->platform, error);
    entry->image = recipe ? builds_image(software->builds, recipe, ACCEL_AUTO, error) : NULL;
    if (!entry->image || (runs_image && !build_host_images(software, entry, recipe, error)))
        return false;
    if (!asked->build)
        return true;
    entry->build = builds_get(software->builds, variant, recipe, entry->image, error);
    return entry->build != NULL;
}

HostSoftware *host_software_build(const Plan *plan, const HostFacts *facts, const char *scratch,
                                  GError **error)
{
    g_autoptr(HostSoftware) software = g_new(HostSoftware, 1);
    *software = (HostSoftware){
        .plan = plan,
        .builds = builds_open(plan, scratch, error),
        .kernels = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)host_kernel_free),
        .systems = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .delivered = pairs_new(),
        .lists = list_new(g_ptr_array_unref),
        .strings = g_string_chunk_new(256),
    };
    if (!software->builds)
        return NULL;
    g_autofree char *recipe_path = recipe_for_host(facts);
    software->is_foreign = !recipe_path && !plan->target_kind->runs_image;
    FOR_EACH (Variant, variant, plan->variants)
        if (!build_system(software, variant, recipe_path, error))
            return NULL;
    return g_steal_pointer(&software);
}

static char *folder_of(const PostgresBuild *build)
{
    return g_strdup_printf(SOFTWARE_FOLDER "/builds/%.16s", build->sha256);
}

bool host_software_select(const HostSystem *system, Shell *shell, GError **error)
{
    if (!system->build)
        return true;
    g_autofree char *folder = folder_of(system->build);
    const RemoteCommand link = {.argv = ARGV("ln", "-sfT", folder, BUILD_PREFIX)};
    return shell_run(shell, "selecting the build", &link, COMMAND_SECONDS, error);
}

/* Returns the checksum of the server as it lies on the host. */
static char *upload_build(const HostSoftware *software, Lease *lease, const HostSystem *entry,
                          const char *folder, GError **error)
{
    const PostgresBuild *build = entry->build;
    if (!lease_record(lease, CHANGE_NEW_PATH, SOFTWARE_FOLDER, error))
        return NULL;
    if (software->is_foreign)
        return upload_with_libraries(lease, build->package, entry->image, software->plan->platform,
                                     folder, error);
    return upload_from_disk(lease, build->package, "/", folder, error)
               ? g_strdup(build->server_sha256)
               : NULL;
}

static bool deliver_build(HostSoftware *software, Lease *lease, const HostConnection *connection,
                          const HostSystem *entry, GError **error)
{
    g_autofree char *folder = folder_of(entry->build);
    if (!pairs_get(software->delivered, folder)) {
        progress("preparing: copying a build of PostgreSQL to %s", connection->host->name);
        g_autofree char *server_sha256 = upload_build(software, lease, entry, folder, error);
        if (!server_sha256)
            return false;
        pairs_set(software->delivered, folder, server_sha256);
    }
    return host_software_select(entry, connection->shell, error);
}

static bool deliver_kernel(HostSoftware *software, Lease *lease, const HostConnection *connection,
                           const Image *image, HostSystem *entry, GError **error)
{
    entry->kernel = g_hash_table_lookup(software->kernels, image);
    if (!entry->kernel)
        entry->kernel = host_kernel_unpack(lease, connection, image, error);
    if (entry->kernel && !g_hash_table_contains(software->kernels, image))
        g_hash_table_insert(software->kernels, (Image *)image, (HostKernel *)entry->kernel);
    return entry->kernel != NULL;
}

/* Returns the system's id. This runs the server, and so shows that it finds its libraries. */
static char *identify(const HostSystem *entry, const Variant *variant,
                      const HostConnection *connection, GError **error)
{
    const RemoteCommand command = {
        .argv = SCRIPT("runner/target/identify-server.sh", entry->system.paths.bindir)};
    g_autofree char *server =
        shell_read(connection->shell, "trying the server", &command, COMMAND_SECONDS, error);
    if (!server) {
        g_prefix_error(error, "the PostgreSQL of %s does not run on %s: ", variant->name,
                       connection->host->name);
        error_append(error,
                     HINT "correct `bindir`, or install the libraries that the server lacks");
        return NULL;
    }
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, server);
    digest_add(digest, entry->system.paths.user);
    digest_add(digest, entry->kernel->release);
    digest_add(digest, entry->image ? entry->image->sha256 : NULL);
    digest_add(digest, entry->build ? entry->build->sha256 : NULL);
    return digest_sha256(digest);
}

/* An image and a build are the same on every machine, and no upgrade can replace them. */
static void identify_image(HostSoftware *software, HostSystem *entry)
{
    const Image *image = entry->host_image;
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, image->sha256);
    digest_add(digest, entry->build ? entry->build->sha256 : NULL);
    g_autofree char *with_build = digest_sha256(digest);
    System *system = &entry->system;
    system->name = image->name;
    system->kernel_release = image->kernel_release;
    system->kernel_file = image->kernel;
    system->lock = image->lock;
    system->image_sha256 = image->sha256;
    system->perf_image_sha256 = entry->perf_image ? entry->perf_image->sha256 : NULL;
    system->id = system->shared_id =
        entry->build ? g_string_chunk_insert(software->strings, with_build) : image->sha256;
    g_autofree char *userland =
        g_strconcat(image->userland_sha256, entry->build ? entry->build->sha256 : NULL, NULL);
    system->userland_id = g_string_chunk_insert(software->strings, userland);
}

static bool deliver_system(HostSoftware *software, Lease *lease, const HostConnection *connection,
                           const Variant *variant, const System *common, GError **error)
{
    HostSystem *entry = find_system(software, variant);
    const bool has_test_kernel = variant->asked->kernel.kind != KERNEL_UNSET;
    if ((!entry->host_image &&
         !deliver_kernel(software, lease, connection, has_test_kernel ? entry->image : NULL, entry,
                         error)) ||
        (entry->build && !deliver_build(software, lease, connection, entry, error)))
        return false;

    entry->system = *common;
    entry->system.paths.bindir = variant->asked->bindir
                                     ?: entry->host_image ? entry->host_image->bindir
                                                          : common->paths.bindir;
    if (entry->build) {
        g_autofree char *folder = folder_of(entry->build);
        g_autofree char *bindir = path_join(folder, "bin");
        entry->own_bindir = g_string_chunk_insert(software->strings, bindir);
        entry->system.build = entry->build->record;
        entry->system.paths.bindir = BUILD_PREFIX "/bin";
        entry->system.paths.server_sha256 = pairs_get(software->delivered, folder);
    }
    if (entry->host_image) {
        identify_image(software, entry);
        return true;
    }

    entry->system.name = connection->host->name;
    entry->system.kernel_release = entry->kernel->release;
    entry->system.kernel_file = has_test_kernel ? entry->image->kernel : NULL;
    entry->system.lock = entry->image ? entry->image->lock : NULL;
    g_autofree char *id = identify(entry, variant, connection, error);
    entry->system.id = id ? g_string_chunk_insert(software->strings, id) : NULL;
    /* A host's own kernel and PostgreSQL are part of the machine, as its CPU is. */
    g_autofree char *brought = g_strconcat(entry->image ? entry->image->sha256 : "", "/",
                                           entry->build ? entry->build->sha256 : "", NULL);
    entry->system.shared_id = g_string_chunk_insert(software->strings, brought);
    return id != NULL;
}

/* The folder must lie in SOFTWARE_FOLDER. */
static bool copy_pgbench(const HostSoftware *software, Lease *lease, Shell *shell,
                         const char *folder, GError **error)
{
    const HostSystem *baseline = find_system(software, software->plan->variants->pdata[0]);
    g_autofree char *pgbench = path_join(baseline->system.paths.bindir, "pgbench");
    g_autoptr(GBytes) starter = asset_bytes(START_PGBENCH_SCRIPT);
    const RemoteCommand make_folder = {.argv = ARGV("mkdir", "-p", folder)};
    const RemoteCommand copy = {.argv = SCRIPT(COPY_PGBENCH_SCRIPT, pgbench, folder),
                                .input = starter};
    const char *what = "copying the baseline's pgbench";
    /* SOFTWARE_FOLDER holds the copy, so undoing that one path removes it. */
    if (!lease_record(lease, CHANGE_NEW_PATH, SOFTWARE_FOLDER, error) ||
        !host_software_select(baseline, shell, error) ||
        !lease_run(lease, what, &make_folder, COMMAND_SECONDS, error))
        return false;
    /* The undoing need not wait for a command in an image, since it first ends that boot. */
    return baseline->host_image ? shell_run(shell, what, &copy, COMMAND_SECONDS, error)
                                : lease_run(lease, what, &copy, COMMAND_SECONDS, error);
}

bool host_software_shares_pgbench(const HostSoftware *software)
{
    return software->shares_pgbench;
}

bool host_software_share_pgbench(HostSoftware *software, Lease *lease, Shell *shell, GError **error)
{
    if (!software->shares_pgbench)
        return true;
    pgbench_share(software->plan, software->systems, PGBENCH_COPY);
    return copy_pgbench(software, lease, shell, PGBENCH_COPY_FOLDER, error);
}

bool host_software_serve_client(HostSoftware *software, Lease *lease, Shell *shell,
                                const ClientHost *client, const Workspace *workspace,
                                GError **error)
{
    const char *name = client->connection->host->name;
    g_autofree char *place = g_strconcat("on the host ", name, NULL);
    FOR_EACH (const Variant, variant, software->plan->variants)
        find_system(software, variant)->system.client_place =
            g_string_chunk_insert_const(software->strings, place);

    progress("preparing: copying the baseline's pgbench to %s", name);
    const char *remote = SOFTWARE_FOLDER "/for-client";
    g_autofree char *folder = path_join(workspace->scratch, "for-client");
    return copy_pgbench(software, lease, shell, remote, error) &&
           transfer_take_folder(shell, remote, folder, error) &&
           upload_folder(client->lease, workspace, folder, PGBENCH_COPY_FOLDER, error);
}

bool host_software_list(HostSoftware *software, Shell *shell, GError **error)
{
    FOR_EACH (const Variant, variant, software->plan->variants) {
        HostSystem *entry = find_system(software, variant);
        if (!host_software_select(entry, shell, error))
            return false;
        GPtrArray *list = software_read(shell, &entry->system.paths, variant, error);
        if (!list)
            return false;
        g_ptr_array_add(software->lists, list);
        entry->system.software = list;
    }
    return true;
}

bool host_software_deliver(HostSoftware *software, Lease *lease, const HostConnection *connection,
                           const HostFacts *facts, const System *common, GError **error)
{
    g_hash_table_insert(software->kernels, NULL,
                        host_kernel_new(facts->release, facts->kernel, facts->initramfs));
    System with_bindir = *common;
    with_bindir.paths.bindir = facts->bindir;
    FOR_EACH (const Variant, variant, software->plan->variants)
        if (!deliver_system(software, lease, connection, variant, &with_bindir, error))
            return false;
    const Plan *plan = software->plan;
    software->shares_pgbench =
        pgbench_assign_clients(plan, software->systems,
                               plan->target_kind->runs_image ? ROOT_IS_PER_SYSTEM : ROOT_IS_COMMON);
    return true;
}

const HostSystem *host_software_of(const HostSoftware *software, const Variant *variant)
{
    return find_system(software, variant);
}

void host_software_free(HostSoftware *software)
{
    g_string_chunk_free(software->strings);
    g_ptr_array_unref(software->delivered);
    g_ptr_array_unref(software->lists);
    g_hash_table_unref(software->systems);
    g_hash_table_unref(software->kernels);
    g_clear_pointer(&software->builds, builds_close);
    g_free(software);
}
