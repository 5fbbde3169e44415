#include "host/host_install.h"

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/workspace.h"
#include "image/build_context.h"
#include "image/image_lock.h"
#include "image/package_cache.h"
#include "image/tree.h"

#define PACK_SECONDS 900
#define SEND_SECONDS 3600
#define KERNEL_SCRIPT "runner/host/kernel.sh"
#define INITRAMFS_SECONDS 3600
#define INSTALL_SCRIPT "runner/host/install-packages.sh"
#define INSTALL_SECONDS 3600
#define READ_SECONDS 120
#define NO_CLUSTER_FILE "/etc/postgresql-common/createcluster.d/labrun-host.conf"
#define DEBS_FOLDER LEASE_FOLDER "/packages"
/* The exit code of INSTALL_SCRIPT when the host's apt cannot fetch the packages. */
#define EXIT_CANNOT_FETCH 69

bool upload_folder(Lease *lease, const Workspace *workspace, const char *folder,
                   const char *destination, GError **error)
{
    g_autofree char *archive = path_join(workspace->scratch, "upload.tar");
    const Command pack = {.argv =
                              ARGV("tar", "--create", "--owner=0", "--group=0", "--mode=u+rw,go=rX",
                                   "--force-local", "-f", archive, "-C", folder, ".")};
    if (!process_run(&pack, PACK_SECONDS, error))
        return false;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(archive, false, error);
    if (!mapped)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    const RemoteCommand unpack = {
        .argv = ARGV("sh", "-c", "mkdir -p \"$1\" && exec tar -xmf - -C \"$1\"", "sh", destination),
        .input = bytes};
    return lease_run(lease, "copying files to the host", &unpack, SEND_SECONDS, error);
}

char *extract_from_disk(const Workspace *workspace, const char *disk, const char *folder,
                        GError **error)
{
    const Command extract = {
        .argv = SCRIPT("runner/host/extract.sh", disk, folder, workspace->scratch)};
    return process_run(&extract, PACK_SECONDS, error) ? path_join(workspace->scratch, "files")
                                                      : NULL;
}

bool upload_from_disk(Lease *lease, const char *disk, const char *folder, const char *destination,
                      GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autofree char *extracted =
        workspace ? extract_from_disk(workspace, disk, folder, error) : NULL;
    return extracted && upload_folder(lease, workspace, extracted, destination, error);
}

char *upload_with_libraries(Lease *lease, const char *disk, const Image *image,
                            const Platform *platform, const char *destination, GError **error)
{
    g_autoptr(Workspace) of_build = workspace_open(error);
    g_autoptr(Workspace) of_image = of_build ? workspace_open(error) : NULL;
    g_autofree char *build = of_image ? extract_from_disk(of_build, disk, "/", error) : NULL;
    g_autofree char *folder = path_join("/usr/lib", platform->triplet);
    g_autofree char *libraries =
        build ? extract_from_disk(of_image, image->disk, folder, error) : NULL;
    if (!libraries)
        return NULL;
    const Command carry = {.argv = SCRIPT("runner/host/carry-libraries.sh", build, libraries,
                                          platform->loader, destination)};
    if (!process_run(&carry, PACK_SECONDS, error) ||
        !upload_folder(lease, of_build, build, destination, error))
        return NULL;
    g_autofree char *server = path_join(build, "bin", "postgres");
    return file_sha256(server, error);
}

HostKernel *host_kernel_new(const char *release, const char *image, const char *initramfs)
{
    HostKernel *kernel = g_new(HostKernel, 1);
    *kernel = (HostKernel){g_strdup(release), g_strdup(image), g_strdup(initramfs)};
    return kernel;
}

void host_kernel_free(HostKernel *kernel)
{
    g_free(kernel->release);
    g_free(kernel->image);
    g_free(kernel->initramfs);
    g_free(kernel);
}

/* Modules and the trial's proof both go by the release, so two kernels cannot share one. */
static HostKernel *use_installed(const HostConnection *connection, const Image *image,
                                 const char *found, GError **error)
{
    g_autofree char *sha256 = line_after(found, "sha256=");
    g_autofree char *path = line_after(found, "kernel=");
    g_autofree char *initramfs = line_after(found, "initramfs=");
    if (initramfs && streq(sha256, cache_sha256(image->entry, KERNEL_FILE)))
        return host_kernel_new(image->kernel_release, path, initramfs);
    error_set(error, ERROR_INPUT,
              "%s already has the modules of another kernel that is called %s" HINT
              "give each kernel a release of its own, with LOCALVERSION",
              connection->host->name, image->kernel_release);
    return NULL;
}

HostKernel *host_kernel_unpack(Lease *lease, const HostConnection *connection, const Image *image,
                               GError **error)
{
    const char *release = image->kernel_release;
    const RemoteCommand look = {.argv = SCRIPT(KERNEL_SCRIPT, "find", release)};
    g_autofree char *found =
        shell_read(connection->shell, "looking for the kernel", &look, READ_SECONDS, error);
    if (!found)
        return NULL;
    if (strstr(found, "kernel="))
        return use_installed(connection, image, found, error);

    progress("preparing: unpacking Linux %s on %s", release, connection->host->name);
    g_autofree char *in_image = path_join("/usr/lib/modules", release);
    g_autofree char *modules = path_join("/lib/modules", release);
    g_autofree char *config = g_strconcat("/boot/config-", release, NULL);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(image->kernel, false, error);
    if (!mapped || !lease_record(lease, CHANGE_NEW_PATH, KERNELS_FOLDER, error) ||
        !lease_record(lease, CHANGE_KERNEL_PART, modules, error) ||
        !lease_record(lease, CHANGE_KERNEL_PART, config, error) ||
        !upload_from_disk(lease, image->disk, in_image, modules, error))
        return NULL;

    progress("preparing: making an initramfs for Linux %s", release);
    g_autofree char *path = g_strconcat(KERNELS_FOLDER "/kernel-", release, NULL);
    g_autofree char *initramfs = g_strconcat(KERNELS_FOLDER "/initramfs-", release, NULL);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    const RemoteCommand place = {.argv = SCRIPT(KERNEL_SCRIPT, "place", release, path, initramfs),
                                 .input = bytes};
    if (!lease_run(lease, "making the initramfs", &place, INITRAMFS_SECONDS, error))
        return NULL;
    return host_kernel_new(release, path, initramfs);
}

char *recipe_for_host(const HostFacts *facts)
{
    g_autoptr(GPtrArray) names = lookup_names(FILE_RECIPE);
    FOR_EACH (const char, name, names) {
        /* Only plain recipes count: others may add sources and scripts not meant for this host. */
        if (!g_regex_match_simple("^debian\\d+-pg\\d+$", name, 0, 0))
            continue;
        g_autofree char *path = lookup_file(FILE_RECIPE, name, ".", NULL);
        g_autoptr(Recipe) recipe = path ? recipe_load(path, NULL) : NULL;
        if (recipe && streq(recipe->suite, facts->suite))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Installs from `debs`, a folder on the host. If that is empty, the host's apt fetches them. */
static bool install(Lease *lease, const char *debs, const GPtrArray *names, GError **error)
{
    g_autofree char *list = strings_join(names, " ");
    const RemoteCommand command = {.argv = SCRIPT(INSTALL_SCRIPT, NO_CLUSTER_FILE, debs, list),
                                   .exit_errors =
                                       EXIT_ERRORS({EXIT_CANNOT_FETCH, ERROR_NO_DOWNLOAD})};
    return lease_run(lease, "installing packages", &command, INSTALL_SECONDS, error);
}

/* The controller's apt resolves against the host's package list, as for an adopted disk. */
static char *fetch_on_controller(const HostConnection *connection, const HostFacts *facts,
                                 const GPtrArray *names, const Workspace *workspace, GError **error)
{
    const RemoteCommand read_status = {.argv = ARGV("cat", "/var/lib/dpkg/status")};
    g_autofree char *status = shell_read(connection->shell, "listing the host's packages",
                                         &read_status, READ_SECONDS, error);
    g_autoptr(Recipe) recipe = status ? recipe_load(NULL, error) : NULL;
    if (!recipe)
        return NULL;
    g_free(recipe->name);
    g_free(recipe->suite);
    recipe->name = g_strconcat("for-", connection->host->name, NULL);
    recipe->suite = g_strdup(facts->suite);

    g_autofree char *context = path_join(workspace->runtime, "context");
    g_autofree char *status_path = path_join(context, "status");
    g_autofree char *wanted_path = path_join(context, "wanted");
    g_autofree char *joined = strings_join(names, "\n");
    g_autofree char *wanted = g_strconcat(joined, "\n", NULL);
    if (!build_context_write(context, recipe, &adopted_image_kind, error) ||
        !file_write(status_path, status, error) || !file_write(wanted_path, wanted, error))
        return NULL;
    const TreeRequest request = {
        .recipe = recipe, .image_kind = &adopted_image_kind, .workspace = workspace};
    return tree_fetch(&request, context, "guest/fetch.sh", error);
}

static bool install_from_controller(Lease *lease, const HostConnection *connection,
                                    const HostFacts *facts, const GPtrArray *names, GError **error)
{
    g_auto(Fd) cache_lock = package_cache_lock(error);
    g_autoptr(Workspace) workspace = cache_lock >= 0 ? workspace_open(error) : NULL;
    g_autofree char *resolved =
        workspace ? fetch_on_controller(connection, facts, names, workspace, error) : NULL;
    if (!resolved)
        return false;

    g_autofree char *folder = path_join(workspace->scratch, "packages");
    g_autoptr(json_t) packages = lock_packages_in(resolved);
    progress("preparing: installing %zu packages from here on %s", json_array_size(packages),
             connection->host->name);
    return package_cache_copy(resolved, folder, error) &&
           upload_folder(lease, workspace, folder, DEBS_FOLDER, error) &&
           install(lease, DEBS_FOLDER, names, error);
}

bool packages_install(Lease *lease, const HostConnection *connection, const HostFacts *facts,
                      const GPtrArray *names, GError **error)
{
    g_autofree char *list = strings_join(names, " and ");
    say("installing %s on %s", list, connection->host->name);
    if (!lease_record(lease, CHANGE_NEW_PATH, NO_CLUSTER_FILE, error))
        return false;
    if (install(lease, "", names, error))
        return true;
    if (!error_is(*error, ERROR_NO_DOWNLOAD) || !*facts->suite)
        return error_append(
            error,
            HINT "install %s on the host yourself; `bindir` names a PostgreSQL that is there",
            list);
    g_clear_error(error);
    return install_from_controller(lease, connection, facts, names, error);
}
