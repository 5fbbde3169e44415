#include "image/tree.h"

#include <unistd.h>

#include "base/cache.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "image/apt.h"
#include "image/build_context.h"
#include "image/image.h"
#include "image/image_lock.h"
#include "image/package_cache.h"

#define STEP_SECONDS (2 * 3600)
/* These protections slow an emulator down, and the VM that installs packages has no network. */
#define VM_SHORTCUTS "cryptomgr.notests norandmaps nokaslr mitigations=off init_on_alloc=0"

typedef struct {
    const TreeRequest *tree;
    const char *name;
    const char *context; /* the scripts, their inputs and their outputs */
    const char *cache;
    const char *log;
} Build;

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

/* None of the user's variables reach a build, except proxies, which cannot change the image. */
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

static bool run_step(const Build *build, const char *what, GPtrArray *argv, const char *hint,
                     GError **error)
{
    progress("image %s: %s", build->name, what);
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

    g_autofree char *lines =
        relevant_lines(output.err,
                       ARGV("E: ", "Err:", "GPG error", "script: ", "Depends:", "dpkg: error",
                            "unshare: ", "qemu-system-", "Out of memory", "No space"),
                       8);
    /* mmdebstrap repeats a failed command, with every package's path. */
    g_autoptr(GRegex) overlong = g_regex_new("(?m)^(.{240}).+", G_REGEX_RAW, 0, NULL);
    g_autofree char *brief = g_regex_replace(overlong, lines, -1, 0, "\\1...", 0, NULL);
    error_set(error, ERROR_NOT_READY, "cannot build the image %s: %s failed", build->name, what);
    error_quote(error, brief ?: lines);
    return error_append(error, "\nthe whole log is %s" HINT "%s", build->log, hint);
}

/* Runs a script that needs apt, with the recipe's sources. */
static bool run_with_apt(const Build *build, const char *script, GError **error)
{
    g_autofree char *mirror = apt_mirror();
    /* mmdebstrap would take a whole line of sources.list, whose options can waive signatures. */
    if (mirror && !g_regex_match_simple("^[a-z+]+://\\S+\\z", mirror, 0, 0))
        return fail(error, ERROR_INPUT,
                    "the mirror \"%s\" is not a URL" HINT "set LABRUN_MIRROR to the URL alone",
                    mirror);

    g_autoptr(GPtrArray) argv = tree_sandbox();
    g_autofree char *runner = path_join(build->context, "with-apt.sh");
    /* A NULL mirror ends the list, and is thereby left out. */
    strings_add_all(argv, "sh", runner, build->context, build->cache, script,
                    build->tree->recipe->suite, mirror, NULL);
    return run_step(build, "fetching packages", argv,
                    "check the recipe's suite, packages, sources and keys, the mirror "
                    "(LABRUN_MIRROR names another), and `labrun doctor`",
                    error);
}

char *tree_fetch(const TreeRequest *tree, const char *context, const char *script, GError **error)
{
    g_autofree char *cache = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *log = package_cache_log(tree->recipe->name);
    g_autofree char *resolved = path_join(context, "resolved");
    const Build build = {tree, tree->recipe->name, context, cache, log};
    if (!tree_remove(log, error) || !run_with_apt(&build, script, error))
        return NULL;
    return file_read_text(resolved, error);
}

static bool fetch_locked(const Build *build, GError **error)
{
    g_autofree char *resolved_path = path_join(build->context, "resolved");
    g_autofree char *resolved = lock_package_lines(build->tree->locked);
    if (!file_write(resolved_path, resolved, error) ||
        !run_with_apt(build, "fetch-locked.sh", error))
        return false;

    g_autofree char *missing_path = path_join(build->context, "missing");
    g_autofree char *missing = file_read_text(missing_path, error);
    if (!missing || !*missing)
        return missing != NULL;
    error_set(error, ERROR_NOT_READY,
              "these locked packages are not in the cache, and no mirror gave their exact bytes:");
    error_quote(error, missing);
    return error_append(error,
                        "\nthe whole log is %s" HINT
                        "set LABRUN_MIRROR to the URL of a snapshot of their archive from %s, and "
                        "build again; what is found is kept, so try one archive after another",
                        build->log, json_get_text(build->tree->locked, "resolved_on"));
}

static bool fetch_current(const Build *build, GError **error)
{
    const TreeRequest *tree = build->tree;
    g_autofree char *path = path_join(build->context, "vm-packages");
    g_autofree char *shared = tree->vm_lock ? lock_package_lines(tree->vm_lock) : NULL;
    return (!shared || file_write(path, shared, error)) &&
           run_with_apt(build, tree->image_kind->fetch ?: "fetch-packages.sh", error);
}

static bool install(const Build *build, GError **error)
{
    const TreeRequest *tree = build->tree;
    g_autoptr(GPtrArray) argv = tree_sandbox();
    g_autofree char *script = path_join(build->context, "install.sh");
    strings_add_all(argv, "--net", "sh", script, build->context, build->cache,
                    tree->image_kind->customize, tree->image_kind->pack, tree->packed, NULL);
    const Platform *platform = tree->recipe->platform;
    const bool is_foreign = platform_is_foreign(platform);
    if (is_foreign) {
        strings_add_all(argv, platform->qemu, "-machine", platform->qemu_machine, "-accel", "tcg",
                        "-cpu", platform->emulated_cpu, "-append", NULL);
        strings_add(argv, "console=%s quiet panic=-1 %s " VM_SHORTCUTS, platform->console,
                    platform->architecture == ARCH_AMD64 ? KERNEL_WITHOUT_CX16 : "");
    }
    return run_step(
        build, is_foreign ? "installing packages in an emulated VM" : "installing packages", argv,
        "packages are installed, and a recipe's script runs, in memory and with no "
        "network; `labrun doctor` checks this machine",
        error);
}

char *tree_build(const TreeRequest *tree, GError **error)
{
    const char *name = tree->recipe->name;
    g_autofree char *context = path_join(tree->workspace->runtime, "context");
    g_autofree char *cache = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *log = package_cache_log(name);
    const Build build = {
        .tree = tree, .name = name, .context = context, .cache = cache, .log = log};
    if (!tree_remove(log, error) ||
        !build_context_write(context, tree->recipe, tree->image_kind, error))
        return NULL;

    const bool fetched = tree->locked ? fetch_locked(&build, error) : fetch_current(&build, error);
    if (!fetched || (tree->packed && !install(&build, error)))
        return NULL;
    g_autofree char *resolved = path_join(context, "resolved");
    return file_read_text(resolved, error);
}
