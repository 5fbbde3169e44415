#include "image/lock.h"

#include "base/process.h"
#include "image/inspect.h"

/* The first dotted number that a tool prints, on either output; or null. */
static json_t *tool_version(const char *const *argv)
{
    g_autoptr(Process) process = process_start(&(Command){.argv = argv}, NULL);
    g_auto(Output) output = {0};
    if (!process || !process_finish(process, argv[0], 30, &output, NULL))
        return json_null();

    g_autoptr(GRegex) dotted = g_regex_new("\\d+(\\.\\d+)+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(dotted, *output.out ? output.out : output.err, 0, &match))
        return json_null();
    g_autofree char *version = g_match_info_fetch(match, 0);
    return json_text(version);
}

static json_t *tool_versions(void)
{
    g_autofree char *libguestfs = inspect_library_version();
    json_t *tools = json_object();
    json_object_set_new(tools, "labrun", json_text(LABRUN_VERSION));
    json_object_set_new(tools, "mmdebstrap", tool_version(ARGV("mmdebstrap", "--version")));
    json_object_set_new(tools, "mke2fs", tool_version(ARGV("mke2fs", "-V")));
    json_object_set_new(tools, "qemu-img", tool_version(ARGV("qemu-img", "--version")));
    json_object_set_new(tools, "libguestfs", json_text(libguestfs));
    return tools;
}

static json_t *packages_in(const char *resolved)
{
    json_t *packages = json_array();
    g_auto(GStrv) lines = g_strsplit(resolved, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        if (g_strv_length(words) == 4)
            json_array_append_new(packages, json_pack("{s:s, s:s, s:s, s:s}", "name", words[0],
                                                      "version", words[1], "architecture", words[2],
                                                      "sha256", words[3]));
    }
    return packages;
}

json_t *lock_new(const Recipe *recipe, const char *resolved, const char *kernel_release,
                 const char *image_sha256)
{
    g_autofree char *recipe_hash = recipe_sha256(recipe);
    json_t *lock = json_document();
    json_object_set_new(lock, "recipe_sha256", json_text(recipe_hash));
    json_object_set_new(lock, "image_sha256", json_text(image_sha256));
    json_object_set_new(lock, "suite", json_text(recipe->suite));
    json_object_set_new(lock, "kernel_release", json_text(kernel_release));
    json_object_set_new(lock, "tools", tool_versions());
    json_object_set_new(lock, "packages", packages_in(resolved));
    return lock;
}
