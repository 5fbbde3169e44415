#include "image/tree.h"

#include <unistd.h>

#include "base/asset.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "image/apt.h"

#define STEP_SECONDS 3600

typedef struct {
    const Recipe *recipe;
    const char *kit; /* the scripts, their inputs and their outputs */
    const char *pool;
    const char *log;
} Build;

GPtrArray *tree_packages(const Recipe *recipe)
{
    GPtrArray *packages = list_new(g_free);
    strings_add_all(packages, "?essential", "apt", "mawk", "mount", "kmod", "iproute2",
                    "openssh-server", "tiny-initramfs", "xz-utils", NULL);
    strings_add(packages, "postgresql-%d", recipe->postgres);
    strings_add_once(packages, recipe->kernel);
    FOR_EACH (const char, package, recipe->packages)
        strings_add_once(packages, package);
    return packages;
}

GPtrArray *tree_sandbox(void)
{
    GPtrArray *command = list_new(g_free);
    strings_add_all(command, "unshare", NULL);
    if (geteuid() != 0)
        strings_add_all(command, "--map-auto", "--map-root-user", NULL);
    strings_add_all(command, "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "--uts",
                    NULL);
    return command;
}

/* Nothing of the user's reaches the image; proxies only decide how packages arrive. */
static GPtrArray *clean_environment(void)
{
    GPtrArray *environment = list_new(g_free);
    strings_add_all(environment, "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C", "TZ=UTC",
                    "SOURCE_DATE_EPOCH=1700000000", NULL);
    for (const char *const *name = ARGV("http_proxy", "https_proxy", "no_proxy"); *name; name++)
        if (g_getenv(*name))
            strings_add(environment, "%s=%s", *name, g_getenv(*name));
    return environment;
}

static bool write_kit(const Build *build, GError **error)
{
    g_autofree char *guest = path_join(build->kit, "guest");
    g_autofree char *wanted_path = path_join(build->kit, "wanted");
    g_autofree char *settings_path = path_join(build->kit, "apt.conf");
    g_autoptr(GPtrArray) packages = tree_packages(build->recipe);
    g_autofree char *wanted = strings_join(packages, "\n");
    g_autofree char *settings = apt_settings();
    return asset_unpack(SCRIPT_ASSETS, build->kit, error) &&
           asset_unpack(GUEST_ASSETS, guest, error) && file_write(wanted_path, wanted, error) &&
           file_write(settings_path, settings, error);
}

static bool run_step(const Build *build, const char *what, GPtrArray *argv, const char *hint,
                     GError **error)
{
    progress("image %s: %s", build->recipe->name, what);
    g_autoptr(GPtrArray) environment = clean_environment();
    const Command command = {
        .argv = argv_of(argv),
        .environment = argv_of(environment),
        .log = build->log,
    };
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    if (!process || !process_finish(process, what, STEP_SECONDS, &output, error))
        return false;
    if (output.exit_code == 0)
        return true;

    g_autofree char *lines = telling_lines(
        output.err, ARGV("E: ", "Err:", "Depends:", "dpkg: error", "unshare: ", "No space"), 8);
    error_set(error, ERROR_NOT_READY, "cannot build the image %s: %s failed", build->recipe->name,
              what);
    error_quote(error, lines);
    return error_append(error, "\nthe whole log is %s" HINT "%s", build->log, hint);
}

static bool resolve(const Build *build, GError **error)
{
    g_autofree char *mirror = apt_mirror();
    g_autoptr(GPtrArray) argv = tree_sandbox();
    g_autofree char *script = path_join(build->kit, "resolve.sh");
    /* With no mirror, the list ends one early. */
    strings_add_all(argv, "sh", script, build->kit, build->pool, build->recipe->suite, mirror,
                    NULL);
    return run_step(build, "fetching packages", argv,
                    "check the recipe's suite and packages, the mirror (LABRUN_MIRROR names "
                    "another), and `labrun doctor`",
                    error);
}

static bool install(const Build *build, const char *raw_disk, GError **error)
{
    g_autoptr(GPtrArray) argv = tree_sandbox();
    g_autofree char *script = path_join(build->kit, "install.sh");
    strings_add_all(argv, "--net", "sh", script, build->kit, build->pool, raw_disk, NULL);
    return run_step(build, "installing packages", argv,
                    "packages are installed in memory, with no network; `labrun doctor` checks "
                    "this machine",
                    error);
}

char *tree_build(const Recipe *recipe, const Workspace *workspace, const char *raw_disk,
                 const char *log, GError **error)
{
    g_autofree char *kit = path_join(workspace->runtime, "kit");
    g_autofree char *pool = cache_shelf_folder(SHELF_PACKAGES);
    const Build build = {.recipe = recipe, .kit = kit, .pool = pool, .log = log};
    if (!write_kit(&build, error) || !resolve(&build, error) || !install(&build, raw_disk, error))
        return NULL;
    g_autofree char *resolved = path_join(kit, "resolved");
    return file_read_text(resolved, error);
}
