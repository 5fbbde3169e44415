/* Builds the kernels of a bisection on the controller, in a checkout of labrun's own. */
#include "bisect/bisection_parts.h"

#include <stdio.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "config/kernel_choice.h"

#define WORK_FOLDER "work"
#define COMPILE_SECONDS (12 * 3600)
#define EXIT_BAD_SOURCE 65

static char *path_in(const Bisection *bisection, const char *folder, const char *name)
{
    g_autofree char *path = path_join(bisection->folder, folder, name);
    return g_canonicalize_filename(path, NULL);
}

char *kernel_folder(const Bisection *bisection, const Candidate *commit)
{
    return path_in(bisection, KERNELS_FOLDER, commit->label);
}

bool kernel_keep_config(const Bisection *bisection, const char *config, GError **error)
{
    g_autofree char *work = path_in(bisection, KERNELS_FOLDER, WORK_FOLDER);
    if (strpbrk(work, " \t\n:"))
        return fail(error, ERROR_INPUT,
                    "a kernel cannot be built in %s, whose path has a space or a colon" HINT
                    "choose another --out",
                    bisection->folder);
    g_autofree char *own = path_join(bisection->repository, ".config");
    if (!config && !file_exists(own)) {
        say("the kernels get defconfig and kvm_guest.config; --kernel-config names another");
        return true;
    }
    say("the kernels get the configuration %s", config ?: own);
    g_autofree char *text = file_read_text(config ?: own, error);
    g_autofree char *copy = path_join(bisection->folder, KERNEL_CONFIG_FILE);
    return text && file_write(copy, text, error);
}

static bool explain_failure(const Candidate *commit, const Output *output, const char *log,
                            GError **error)
{
    const bool is_bad_source =
        output->exit_code == EXIT_BAD_SOURCE && !output_reports_full_disk(output->err);
    if (is_bad_source)
        error_set(error, ERROR_INPUT, "the kernel does not compile at %s", commit->label);
    else
        error_set(error, ERROR_NOT_READY, "cannot build the kernel of %s", commit->label);
    g_autofree char *lines = relevant_lines(
        output->err, ARGV("error:", "fatal:", "undefined reference", "***", "not found"), 8);
    error_quote(error, lines);
    return error_append(error,
                        "\nthe whole log is %s" HINT
                        "a kernel needs gcc, make, bison, flex, bc, libelf-dev and libssl-dev",
                        log);
}

/* Without its compiler, every commit would be taken for a broken one. */
static bool check_compiler(const Platform *platform, GError **error)
{
    g_autofree char *compiler = g_strconcat(platform->triplet, "-gcc", NULL);
    g_autofree char *found = g_find_program_in_path(compiler);
    return found || !platform_is_foreign(platform) ||
           fail(error, ERROR_NOT_READY,
                "a kernel for %s needs %s, which is not installed" HINT
                "install it; Debian's crossbuild-essential-%s has it",
                platform->title, compiler, platform->name);
}

/* make would turn another architecture's configuration into one that nobody has chosen. */
static bool check_config(const char *config, const Platform *platform, GError **error)
{
    static const char *const marks[ARCH_COUNT] = {
        [ARCH_AMD64] = "\nCONFIG_X86_64=y", [ARCH_ARM64] = "\nCONFIG_ARM64=y"};
    g_autofree char *text = file_read_text(config, NULL);
    for (Architecture other = 0; text && other < ARCH_COUNT; other++)
        if (other != platform->architecture && strstr(text, marks[other]))
            return fail(error, ERROR_NOT_READY,
                        "the kernel's configuration is for %s, but the target is %s" HINT
                        "start the bisection anew, with another --kernel-config",
                        platform_of(other)->title, platform->title);
    return true;
}

static bool compile(const Bisection *bisection, const Candidate *commit, const char *work,
                    const char *log, GError **error)
{
    g_autofree char *config = path_in(bisection, ".", KERNEL_CONFIG_FILE);
    /* A trial proves its kernel by the release, so each commit needs one of its own. */
    g_autofree char *suffix = g_strconcat("-g", commit->label, NULL);
    const Platform *platform = bisection->platform;
    g_autofree char *prefix =
        platform_is_foreign(platform) ? g_strconcat(platform->triplet, "-", NULL) : g_strdup("");
    const Command command = {.argv = ARGV("sh", "-c", asset_text("runner/bisect/build-kernel.sh"),
                                          "sh", bisection->repository, commit->name, work, config,
                                          suffix, platform->machine, prefix),
                             .log = log};
    if (!check_compiler(platform, error) || !check_config(config, platform, error) ||
        !folder_make(work, error) || !file_write(log, "", error))
        return false;
    progress("compiling the kernel of %s; the log is %s", commit->label, log);
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    return process && process_finish(process, "compiling", COMPILE_SECONDS, &output, error) &&
           (output.exit_code == 0 || explain_failure(commit, &output, log, error));
}

/* The files that an image takes are copied out, and get their folder's name once all are there. */
static bool keep_files(const char *work, const char *tree, GError **error)
{
    g_autofree char *objects = path_join(work, "objects");
    g_autofree char *stage = path_join(work, "kept");
    g_autoptr(GPtrArray) files = kernel_tree_files(objects, error);
    if (!files || !tree_remove(stage, error))
        return false;
    FOR_EACH (const char, file, files) {
        g_autofree char *from = path_join(objects, file);
        g_autofree char *to = path_join(stage, file);
        g_autofree char *folder = g_path_get_dirname(to);
        if (!folder_make(folder, error) || !file_copy(from, to, error))
            return false;
    }
    return rename(stage, tree) == 0 || fail_errno(error, "publish", tree);
}

bool kernel_build(const Bisection *bisection, const Candidate *commit, GError **error)
{
    g_autofree char *tree = kernel_folder(bisection, commit);
    if (file_exists(tree))
        return true;
    const double start = now();
    g_autofree char *work = path_in(bisection, KERNELS_FOLDER, WORK_FOLDER);
    g_autofree char *log = g_strconcat(tree, ".log", NULL);
    if (!compile(bisection, commit, work, log, error) || !keep_files(work, tree, error))
        return false;
    say("built the kernel of %s in %s", commit->label, format_duration(now() - start).text);
    return true;
}

void kernel_remove_work(const Bisection *bisection)
{
    g_autofree char *work = path_in(bisection, KERNELS_FOLDER, WORK_FOLDER);
    tree_remove(work, NULL);
}
