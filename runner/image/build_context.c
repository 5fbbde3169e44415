#include "image/build_context.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "image/apt.h"

/* Only scripts are hashed, so raise this when a change to the C code alters an image's bytes. */
#define IMAGE_REVISION 1

GPtrArray *build_context_packages(const Recipe *recipe, const ImageKind *image_kind)
{
    GPtrArray *packages = list_new(g_free);
    strings_add_all(packages, "?essential", NULL);
    for (const char *const *package = image_kind->packages; *package; package++)
        strings_add_once(packages, *package);
    for (const char *const *package = image_kind->packages_of[recipe->platform->architecture];
         package && *package; package++)
        strings_add_once(packages, *package);
    if (recipe->postgres)
        strings_add(packages, "postgresql-%d", recipe->postgres);
    if (recipe->kernel.kind == KERNEL_PACKAGE && !recipe->base) {
        g_autoptr(GString) kernel = g_string_new(recipe->kernel.source);
        if (image_kind->for_hardware)
            g_string_replace(kernel, "-cloud-", "-", 1);
        strings_add_once(packages, kernel->str);
    }
    FOR_EACH (const char, package, recipe->packages)
        strings_add_once(packages, package);
    return packages;
}

char *build_context_sha256(const ImageKind *image_kind)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add_integer(digest, IMAGE_REVISION);
    digest_add(digest, image_kind->name);
    digest_add_assets(digest, SCRIPT_ASSETS);
    digest_add_assets(digest, image_kind->assets);
    return digest_sha256(digest);
}

static bool write_lines(const char *context, const char *name, const GPtrArray *lines,
                        GError **error)
{
    g_autofree char *path = path_join(context, name);
    g_autofree char *joined = strings_join(lines, "\n");
    g_autofree char *text = g_strconcat(joined, lines->len ? "\n" : "", NULL);
    return file_write(path, text, error);
}

static bool write_file(const char *path, const RecipeFile *file, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, error) || !file_write_bytes(path, file->contents, 0644, error))
        return false;
    return chmod(path, file->executable ? 0755 : 0644) == 0 || fail_errno(error, "write", path);
}

static bool write_sources(const char *context, const Recipe *recipe, GError **error)
{
    g_autoptr(GPtrArray) lines = list_new(g_free);
    FOR_EACH (const AptSource, source, recipe->sources) {
        /* apt tells the two forms of a key by the file's name. */
        gsize size;
        const char *contents = g_bytes_get_data(source->key->contents, &size);
        const bool armoured = size && g_strstr_len(contents, (gssize)size, "-----BEGIN PGP");
        g_autofree char *key =
            g_strdup_printf("%s/keys/%u.%s", context, lines->len, armoured ? "asc" : "gpg");
        if (!write_file(key, source->key, error))
            return false;
        strings_add(lines, "deb [signed-by=%s] %s %s %s", key, source->url, source->suite,
                    source->components);
    }
    return write_lines(context, "sources.list", lines, error);
}

static bool write_unlisted(const char *context, const Recipe *recipe, GError **error)
{
    g_autoptr(GPtrArray) lines = list_new(g_free);
    FOR_EACH (const Pair, package, recipe->unlisted) {
        g_autofree char *file = g_path_get_basename(package->name);
        strings_add(lines, "%.*s %s %s", (int)strcspn(file, "_"), file, package->value,
                    package->name);
    }
    return write_lines(context, "unlisted", lines, error);
}

static bool write_files(const char *context, const Recipe *recipe, GError **error)
{
    FOR_EACH (const RecipeFile, file, recipe->files) {
        g_autofree char *path = path_join(context, "files", file->destination);
        if (!write_file(path, file, error))
            return false;
    }
    g_autofree char *script = path_join(context, "script");
    return !recipe->script || write_file(script, recipe->script, error);
}

static bool link_kernel(const char *context, const KernelChoice *kernel, GError **error)
{
    if (kernel->kind == KERNEL_PACKAGE || kernel->kind == KERNEL_UNSET)
        return true;
    g_autofree char *link =
        path_join(context, kernel->kind == KERNEL_DEB ? "kernel.deb" : "kernel-tree");
    if (symlink(kernel->source, link) != 0)
        return fail_errno(error, "create", link);
    if (kernel->kind == KERNEL_DEB)
        return true;
    g_autoptr(GPtrArray) files = kernel_tree_files(kernel->source, error);
    return files && write_lines(context, "kernel-files", files, error);
}

bool build_context_write(const char *context, const Recipe *recipe, const ImageKind *image_kind,
                         GError **error)
{
    g_autofree char *guest = path_join(context, "guest");
    g_autofree char *settings_path = path_join(context, "apt.conf");
    g_autofree char *architecture = path_join(context, "architecture");
    g_autofree char *settings = apt_settings();
    g_autoptr(GPtrArray) packages = build_context_packages(recipe, image_kind);
    g_autoptr(GPtrArray) suites = recipe_more_suites(recipe);
    return asset_unpack(SCRIPT_ASSETS, context, error) &&
           asset_unpack(image_kind->assets, guest, error) &&
           file_write(architecture, recipe->platform->name, error) &&
           file_write(settings_path, settings, error) &&
           write_lines(context, "wanted", packages, error) &&
           write_lines(context, "suites", suites, error) && write_sources(context, recipe, error) &&
           write_unlisted(context, recipe, error) && write_files(context, recipe, error) &&
           link_kernel(context, &recipe->kernel, error);
}
