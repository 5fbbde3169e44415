#include "image/image_lock.h"

#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "image/build_context.h"
#include "image/inspect.h"

#define WHERE_LOCKS_ARE "take one from a results folder, or from `labrun image build --out`"

/* The words of a package's line, in order. They are checked, since scripts put them in paths. */
static const struct {
    const char *key;
    const char *pattern;
} package_words[] = {
    {"name", "^[a-z0-9][a-z0-9+.-]*\\z"}, {"version", "^[\\w+.:~-]+\\z"},
    {"architecture", "^[a-z0-9-]+\\z"},   {"sha256", "^[0-9a-f]{64}\\z"},
    {"path", "^[[:graph:]]+\\z"},
};

/* Returns the first dotted number that a tool prints on either output, or JSON's null. */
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

static json_t *tool_versions(const ImageKind *image_kind)
{
    g_autofree char *scripts = build_context_sha256(image_kind);
    g_autofree char *libguestfs = inspect_library_version();
    json_t *tools = json_object();
    json_object_set_new(tools, "labrun", json_text(LABRUN_VERSION));
    json_object_set_new(tools, "scripts", json_text(scripts));
    json_object_set_new(tools, "controller", json_text(controller_platform()->name));
    json_object_set_new(tools, "mmdebstrap", tool_version(ARGV("mmdebstrap", "--version")));
    json_object_set_new(tools, "mke2fs", tool_version(ARGV("mke2fs", "-V")));
    json_object_set_new(tools, "qemu-img", tool_version(ARGV("qemu-img", "--version")));
    json_object_set_new(tools, "libguestfs", json_text(libguestfs));
    return tools;
}

json_t *lock_packages_in(const char *resolved)
{
    json_t *packages = json_array();
    g_auto(GStrv) lines = g_strsplit(resolved, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        if (g_strv_length(words) != G_N_ELEMENTS(package_words))
            continue;
        json_t *package = json_object();
        for (size_t i = 0; i < G_N_ELEMENTS(package_words); i++)
            json_object_set_new(package, package_words[i].key, json_text(words[i]));
        json_array_append_new(packages, package);
    }
    return packages;
}

json_t *lock_new(const LockFacts *facts)
{
    g_autofree char *recipe_hash = recipe_sha256(facts->recipe);
    g_autoptr(GDateTime) time = g_date_time_new_now_utc();
    g_autofree char *today = g_date_time_format(time, "%F");
    json_t *lock = json_document();
    json_object_set_new(lock, "name", json_text(facts->recipe->name));
    json_object_set_new(lock, "flavour", json_text(facts->image_kind->name));
    json_object_set_new(lock, "recipe_sha256", json_text(recipe_hash));
    json_object_set_new(lock, "image_sha256", json_text(facts->image_sha256));
    json_object_set_new(lock, "suite", json_text(facts->recipe->suite));
    json_object_set_new(lock, "architecture", json_text(facts->recipe->platform->name));
    json_object_set_new(lock, "kernel_release", json_text(facts->kernel_release));
    json_object_set_new(lock, "resolved_on",
                        json_text(json_get_text(facts->locked, "resolved_on") ?: today));
    json_object_set_new(lock, "tools", tool_versions(facts->image_kind));
    json_object_set_new(lock, "packages", lock_packages_in(facts->resolved));
    return lock;
}

const char *lock_flawed_package_key(const json_t *packages)
{
    for (size_t at = 0; at < json_array_size(packages); at++) {
        for (size_t i = 0; i < G_N_ELEMENTS(package_words); i++) {
            const char *word = json_get_text(json_array_get(packages, at), package_words[i].key);
            if (!word || !g_regex_match_simple(package_words[i].pattern, word, 0, 0))
                return package_words[i].key;
        }
    }
    return NULL;
}

/* Returns the first key that is missing or malformed, or NULL. */
static const char *flawed_key(const json_t *lock)
{
    if (json_integer_value(json_object_get(lock, "schema")) != 1)
        return "schema";
    for (const char *const *key =
             ARGV("name", "flavour", "recipe_sha256", "image_sha256", "resolved_on");
         *key; key++)
        if (!json_get_text(lock, *key))
            return *key;

    const json_t *vm_lock = json_object_get(lock, VM_LOCK_KEY);
    if (vm_lock && flawed_key(vm_lock))
        return VM_LOCK_KEY;
    const json_t *packages = json_object_get(lock, "packages");
    return json_array_size(packages) ? lock_flawed_package_key(packages) : "packages";
}

static bool check_lock(const json_t *lock, const char *path, const Recipe *recipe,
                       const ImageKind *image_kind, GError **error)
{
    const char *flawed = flawed_key(lock);
    if (flawed)
        return fail(error, ERROR_INPUT,
                    "%s is not an image's lock: `%s` is missing or malformed" HINT WHERE_LOCKS_ARE,
                    path, flawed);

    const char *architecture = json_get_text(lock, "architecture") ?: platform_of(ARCH_AMD64)->name;
    if (!streq(architecture, recipe->platform->name))
        return fail(error, ERROR_INPUT,
                    "%s locks an image for %s, and not for %s" HINT
                    "add --arch %s, with the recipe from which the lock was written",
                    path, architecture, recipe->platform->name, architecture);

    g_autofree char *recipe_hash = recipe_sha256(recipe);
    if (!streq(json_get_text(lock, "recipe_sha256"), recipe_hash))
        return fail(error, ERROR_INPUT,
                    "%s locks another recipe: %s (%.12s), not %s (%.12s)" HINT
                    "use the recipe as it was then, which a results folder keeps in inputs/, and "
                    "--kernel if the matrix set one",
                    path, json_get_text(lock, "name"), json_get_text(lock, "recipe_sha256"),
                    recipe->name, recipe_hash);
    return streq(json_get_text(lock, "flavour"), image_kind->name) ||
           fail(error, ERROR_INPUT,
                "%s locks a %s image, not a %s one" HINT "build with the options that wrote it",
                path, json_get_text(lock, "flavour"), image_kind->name);
}

json_t *lock_load(const char *path, const Recipe *recipe, const ImageKind *image_kind,
                  GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    json_error_t flaw;
    g_autoptr(json_t) lock = json_loads(text, JSON_REJECT_DUPLICATES, &flaw);
    if (!lock) {
        error_set(error, ERROR_INPUT, "%s is not an image's lock: line %d: %s" HINT WHERE_LOCKS_ARE,
                  path, flaw.line, flaw.text);
        return NULL;
    }
    return check_lock(lock, path, recipe, image_kind, error) ? g_steal_pointer(&lock) : NULL;
}

char *lock_package_lines(const json_t *lock)
{
    GString *lines = g_string_new(NULL);
    const json_t *packages = json_object_get(lock, "packages");
    for (size_t at = 0; at < json_array_size(packages); at++)
        for (size_t i = 0; i < G_N_ELEMENTS(package_words); i++)
            g_string_append_printf(
                lines, "%s%c", json_get_text(json_array_get(packages, at), package_words[i].key),
                i + 1 < G_N_ELEMENTS(package_words) ? ' ' : '\n');
    return g_string_free(lines, false);
}

bool lock_has_same_packages(const json_t *a, const json_t *b)
{
    return json_equal(json_object_get(a, "packages"), json_object_get(b, "packages"));
}

static GPtrArray *versions_in(const json_t *lock)
{
    GPtrArray *versions = pairs_new();
    const json_t *packages = json_object_get(lock, "packages");
    for (size_t at = 0; at < json_array_size(packages); at++) {
        const json_t *package = json_array_get(packages, at);
        pairs_set(versions, json_get_text(package, "name"), json_get_text(package, "version"));
    }
    return versions;
}

char *lock_version_gaps(const json_t *a, const json_t *b)
{
    g_autoptr(GPtrArray) first = versions_in(a);
    g_autoptr(GPtrArray) second = versions_in(b);
    g_autoptr(GPtrArray) gaps = list_new(g_free);
    FOR_EACH (const Pair, package, first) {
        const char *other = pairs_get(second, package->name);
        if (other && !streq(other, package->value) && !g_str_has_prefix(package->name, "linux-"))
            strings_add(gaps, "%s (%s and %s)", package->name, package->value, other);
    }
    return gaps->len ? strings_join(gaps, ", ") : NULL;
}

void lock_warn_if_image_differs(const json_t *locked, const json_t *built)
{
    const char *expected = json_get_text(locked, "image_sha256");
    if (streq(expected, json_get_text(built, "image_sha256")))
        return;

    g_autoptr(GPtrArray) changes = list_new(g_free);
    json_t *tools = json_object_get(built, "tools");
    for (void *at = json_object_iter(tools); at; at = json_object_iter_next(tools, at)) {
        const char *tool = json_object_iter_key(at);
        const char *then = json_get_text(json_object_get(locked, "tools"), tool);
        const char *current = json_get_text(tools, tool);
        if (!streq(then, current))
            strings_add(changes, "%s was %.12s and is %.12s", tool, then ?: "unknown",
                        current ?: "unknown");
    }
    g_autofree char *causes = strings_join(changes, ", ");
    say_warning("the image has the lock's packages, but not its SHA-256 (%s): %s", expected,
                *causes ? causes
                        : "the tools are the same, so a package's or the recipe's script writes "
                          "something that varies");
}
