/* Trials in an image that a host boots, which `system: image` asks for. */
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "host/host_login.h"
#include "host/own_system.h"
#include "host/secure_boot.h"
#include "kernel/host_parameters.h"
#include "plan/resolve.h"
#include "target/metal/metal.h"

#define COMMAND_SECONDS 120

/* A kernel from anywhere else may have the user's own signature, and is judged once it is built. */
static bool runs_debian_kernel(const Plan *plan)
{
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autoptr(Recipe) recipe = builds_recipe(plan, variant, NULL);
        if (recipe && recipe->kernel.kind == KERNEL_PACKAGE && recipe->sources->len == 0)
            return true;
    }
    return false;
}

static bool image_examine(Host *host, const Plan *plan, GError **error)
{
    if (!own_system_examine(host->connection, host->facts, host->requirements, error))
        return false;
    if (runs_debian_kernel(plan))
        image_check_secure_boot(host->facts, host->requirements);
    /* A host that runs an image is somebody else's, and has failed its Requirements already. */
    if (host_runs_image(host->connection))
        return true;
    host->image.handover = handover_read(host->connection, host->client, host->requirements, error);
    return host->image.handover != NULL;
}

static ImageHost image_host_of(const Host *host)
{
    return (ImageHost){host->connection, host->lease, host->image.handover, host->image.public_key};
}

static const Image *image_of(const Host *host, const Variant *variant)
{
    return host_software_of(host->software, variant)->host_image;
}

static const Image *image_for(const Host *host, const BootRequest *request)
{
    const HostSystem *system = host_software_of(host->software, request->variant);
    return request->needs_perf ? system->perf_image : system->host_image;
}

static bool check_bindir(const Variant *variant, const Image *image, const ImageContents *contents,
                         GError **error)
{
    const char *asked = variant->asked->bindir;
    g_autofree char *bindir = asked ? g_canonicalize_filename(asked, "/") : NULL;
    if (!bindir || strings_contain(contents->bindirs, bindir))
        return true;
    g_autofree char *list = strings_join(contents->bindirs, " and ");
    return fail_at(error, variant_position(variant, variant_setting(variant, NULL, "bindir")),
                   "the image %s has PostgreSQL in %s, and none in %s" HINT
                   "for a PostgreSQL that the host has, set `system: own` in the host file",
                   image->name, list, bindir);
}

static bool check_image(const Host *host, const Plan *plan, const Image *image, GError **error)
{
    g_autoptr(ImageContents) contents = image_contents_read(image, error);
    if (!contents)
        return false;
    FOR_EACH (const Variant, variant, plan->variants)
        if (image_of(host, variant) == image && !check_bindir(variant, image, contents, error))
            return false;
    return handover_check_kernel(host->image.handover, contents, image->name, image->kernel_release,
                                 error) &&
           secure_boot_check(host->connection, host->facts, image->kernel, image->kernel_release,
                             error);
}

static GPtrArray *images_of(const Host *host, const Plan *plan)
{
    GPtrArray *images = g_ptr_array_new();
    FOR_EACH (const Variant, variant, plan->variants) {
        const HostSystem *system = host_software_of(host->software, variant);
        if (!g_ptr_array_find(images, system->host_image, NULL))
            g_ptr_array_add(images, (Image *)system->host_image);
        if (system->perf_image && !g_ptr_array_find(images, system->perf_image, NULL))
            g_ptr_array_add(images, (Image *)system->perf_image);
    }
    return images;
}

/* Every image mounts SOFTWARE_FOLDER. KERNELS_FOLDER is the first of the changes to the boot. */
static bool deliver_images(Host *host, const GPtrArray *images, GError **error)
{
    Shell *shell = host->connection->shell;
    const RemoteCommand make = {.argv = ARGV("install", "-d", "-m", "755", SOFTWARE_FOLDER)};
    if (!lease_record(host->lease, CHANGE_NEW_PATH, SOFTWARE_FOLDER, error) ||
        !lease_run(host->lease, "making a folder for builds", &make, COMMAND_SECONDS, error) ||
        !host_record_data(host, error) ||
        !lease_record(host->lease, CHANGE_NEW_PATH, KERNELS_FOLDER, error))
        return false;

    const ImageHost image_host = image_host_of(host);
    const BootEntry entry = {IMAGE_KERNEL, IMAGE_INITRAMFS, "", host->facts};
    FOR_EACH (const Image, image, images)
        if (!image_deliver(&image_host, image, error) ||
            !test_boot_check_room(host->method, shell, &entry, error))
            return false;
    return true;
}

static char *image_cmdline(const Host *host, const char *parameters, const char *token,
                           GError **error)
{
    return boot_cmdline(&(BootParameters){host->facts->cmdline, host->dropped, parameters, token},
                        error);
}

static bool boot_image(Host *host, const BootRequest *request, GError **error)
{
    ImageState *state = &host->image;
    const ImageHost image_host = image_host_of(host);
    const Image *image = image_for(host, request);
    g_autofree char *cmdline = image_cmdline(host, request->cmdline, request->token, error);
    const TestBoot boot = {
        host->method, {IMAGE_KERNEL, IMAGE_INITRAMFS, cmdline, host->facts}, request->token};
    g_clear_pointer(&state->boot_id, g_free);
    g_clear_pointer(&state->sha256, g_free);
    if (!cmdline || !image_boot(&image_host, image, &boot, error))
        return false;
    state->booted = image;
    state->boot_id = g_strdup(host->connection->boot_id);
    return true;
}

static bool image_boot_for_trial(Host *host, const BootRequest *request, GError **error)
{
    if (!boot_image(host, request, error))
        return false;
    host->image.sha256 = image_read_sha256(host->connection->shell, error);
    return host->image.sha256 && test_boot_settle(host->connection, error);
}

static bool image_reach(Host *host, const BootRequest *request, GError **error)
{
    if (!host_reach(host->connection, error))
        return false;
    if (host->image.booted == image_for(host, request) &&
        streq(host->image.boot_id, host->connection->boot_id))
        return true;
    host_watch_console(host, request);
    return boot_image(host, request, error);
}

/* The baseline's pgbench can be copied only where it runs, which is in the baseline's image. */
static bool share_pgbench(Host *host, const Plan *plan, GError **error)
{
    HostSoftware *software = host->software;
    if (!host_software_shares_pgbench(software) && !host->client)
        return true;
    const Variant *baseline = plan->variants->pdata[0];
    progress("preparing: booting %s", image_of(host, baseline)->name);
    g_autofree char *console_log = path_join(host->workspace->scratch, "pgbench-console.log");
    const BootRequest request = preparation_request(baseline, console_log);
    if (!image_reach(host, &request, error))
        return false;
    Shell *shell = host->connection->shell;
    return host_software_share_pgbench(software, host->lease, shell, error) &&
           (!host->client || host_software_serve_client(software, host->lease, shell, host->client,
                                                        host->workspace, error));
}

static bool image_prepare(Host *host, const Plan *plan, GError **error)
{
    g_autoptr(GPtrArray) images = images_of(host, plan);
    FOR_EACH (const Image, image, images)
        if (!check_image(host, plan, image, error))
            return false;
    host->image.public_key = campaign_key_make(host->settings, error);
    g_autoptr(GPtrArray) no_packages = list_new(g_free);
    const System common = {.paths = host_paths(host),
                           .filesystem = handover_data_filesystem(host->image.handover)};
    return host->image.public_key && host_install(host, no_packages, error) &&
           host_software_deliver(host->software, host->lease, host->connection, host->facts,
                                 &common, error) &&
           deliver_images(host, images, error) && host_prepare_boots(host, error) &&
           share_pgbench(host, plan, error);
}

const HostSystemOps image_system_ops = {.examine = image_examine,
                                        .prepare = image_prepare,
                                        .cmdline = image_cmdline,
                                        .boot = image_boot_for_trial,
                                        .reach = image_reach};
