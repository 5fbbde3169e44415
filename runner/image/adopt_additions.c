#include "image/adopt_additions.h"

#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "base/wait.h"
#include "image/adopt.h"
#include "image/build_context.h"
#include "image/tree.h"

#define CONTEXT_ON_DISK "/var/tmp/labrun-kit"
#define PACK_SECONDS 600
#define PREPARE_SECONDS "3600"

/* `status` is dpkg's file. A request for a version or a suite is left for apt to judge. */
static bool is_installed(const char *status, const char *request)
{
    g_autofree char *name = g_regex_escape_string(request, -1);
    g_autofree char *entry =
        g_strdup_printf("^Package: %s\n(.+\n)*?Status: \\w+ ok installed$", name);
    return g_regex_match_simple(entry, status, G_REGEX_MULTILINE, 0);
}

/* One on each line. */
static char *missing_packages(guestfs_h *guestfs, const Recipe *recipe, const char *context,
                              GError **error)
{
    g_autofree char *path = path_join(context, "status");
    g_autofree char *raw = NULL;
    if (guestfs_download(guestfs, "/var/lib/dpkg/status", path) != 0) {
        appliance_fail(guestfs, "list the disk's packages", error);
        return NULL;
    }
    if (!g_file_get_contents(path, &raw, NULL, error))
        return NULL;
    g_autofree char *status = g_utf8_make_valid(raw, -1);

    g_autoptr(GPtrArray) wanted = build_context_packages(recipe, &adopted_image_kind);
    GString *missing = g_string_new(NULL);
    FOR_EACH (const char, request, wanted)
        if (!streq(request, "?essential") && !is_installed(status, request))
            g_string_append_printf(missing, "%s\n", request);
    return g_string_free(missing, false);
}

/* Packages of another release would install, and quietly make it another system. */
static bool check_suite(guestfs_h *guestfs, const Recipe *recipe, const char *missing,
                        GError **error)
{
    g_autofree char *release = guestfs_cat(guestfs, "/etc/os-release");
    g_autofree char *codename = release ? line_after(release, "VERSION_CODENAME=") : NULL;
    if (streq(codename, recipe->suite))
        return true;
    error_set(error, ERROR_INPUT,
              "%s is of the suite %s, not %s, and lacks these packages:", recipe->base,
              codename ?: "unknown", recipe->suite);
    error_quote(error, missing);
    return error_append(error, HINT "make the recipe's `suite` and `postgres` match the disk");
}

static bool link_packages(const char *context, const char *resolved, GError **error)
{
    g_autofree char *pool = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *folder = path_join(context, "packages");
    g_auto(GStrv) lines = g_strsplit(resolved, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        g_autofree char *pooled = g_strdup_printf("%s/%s.deb", pool, words[3]);
        g_autofree char *link = g_strdup_printf("%s/%s.deb", folder, words[0]);
        if (!folder_make(folder, error))
            return false;
        if (symlink(pooled, link) != 0)
            return fail_errno(error, "create", link);
    }
    return true;
}

static char *fetch_missing(guestfs_h *guestfs, const TreeOrder *order, const char *context,
                           GError **error)
{
    g_autofree char *missing = missing_packages(guestfs, order->recipe, context, error);
    if (!missing || !*missing)
        return g_steal_pointer(&missing);

    g_autofree char *wanted = path_join(context, "wanted");
    if (!check_suite(guestfs, order->recipe, missing, error) || !file_write(wanted, missing, error))
        return NULL;
    g_autofree char *resolved = tree_fetch(order, context, "guest/fetch.sh", error);
    return resolved && link_packages(context, resolved, error) ? g_steal_pointer(&resolved) : NULL;
}

static bool upload_build_context(guestfs_h *guestfs, const char *context, const char *scratch,
                                 GError **error)
{
    g_autofree char *archive = path_join(scratch, "kit.tar");
    /* apt.conf names this machine's proxies. */
    const Command pack = {.argv = ARGV("tar", "--create", "--dereference", "--owner=0", "--group=0",
                                       "--exclude=./apt.conf", "-f", archive, "-C", context, ".")};
    if (!process_run(&pack, PACK_SECONDS, error))
        return error_reclassify(error, ERROR_NOT_READY);
    return (guestfs_mkdir_p(guestfs, CONTEXT_ON_DISK) == 0 &&
            guestfs_tar_in(guestfs, archive, CONTEXT_ON_DISK) == 0) ||
           appliance_fail(guestfs, "copy labrun's files to the disk", error);
}

static bool run_preparation(guestfs_h *guestfs, const Recipe *recipe, GError **error)
{
    g_autofree char *output = guestfs_command(
        guestfs, (char *const *)ARGV("/usr/bin/timeout", "--kill-after=10", PREPARE_SECONDS, "sh",
                                     (CONTEXT_ON_DISK "/guest/prepare.sh"), CONTEXT_ON_DISK));
    if (!interrupt_check(error))
        return false;
    if (output)
        return true;
    g_autofree char *lines = relevant_lines(guestfs_last_error(guestfs),
                                            ARGV("E: ", "script: ", "dpkg: error", "No space"), 8);
    error_set(error, ERROR_NOT_READY, "cannot build the image %s: preparing the disk failed",
              recipe->name);
    error_quote(error, lines);
    return error_append(error, HINT "packages are installed, and a recipe's script runs, with no "
                                    "network and in the room that the disk has left");
}

char *adopt_add_to_disk(guestfs_h *guestfs, const Recipe *recipe, const Workspace *workspace,
                        GError **error)
{
    const TreeOrder order = {
        .recipe = recipe, .image_kind = &adopted_image_kind, .workspace = workspace};
    g_autofree char *context = path_join(workspace->runtime, "kit");
    g_autofree char *vm_files = path_join(context, "vm");
    if (!build_context_write(context, recipe, &adopted_image_kind, error) ||
        !asset_unpack(guest_image_kind.assets, vm_files, error))
        return NULL;
    g_autofree char *resolved = fetch_missing(guestfs, &order, context, error);
    if (!resolved)
        return NULL;

    progress("image %s: adding what the disk lacks", recipe->name);
    if (!upload_build_context(guestfs, context, workspace->scratch, error) ||
        !run_preparation(guestfs, recipe, error))
        return NULL;
    return g_steal_pointer(&resolved);
}
