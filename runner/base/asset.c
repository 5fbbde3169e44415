#include "base/asset.h"

#include <gio/gio.h>

#include "base/file.h"
#include "base/text.h"

bool asset_exists(const char *path)
{
    g_autofree char *resource = path_join("/labrun", path);
    return g_resources_get_info(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL, NULL, NULL);
}

GBytes *asset_bytes(const char *path)
{
    g_autofree char *resource = path_join("/labrun", path);
    GBytes *bytes = g_resources_lookup_data(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    if (!bytes)
        g_error("%s was not embedded", path);
    return bytes;
}

const char *asset_text(const char *path)
{
    /* An uncompressed resource points into the program itself, and ends with a NUL. */
    g_autoptr(GBytes) bytes = asset_bytes(path);
    return g_bytes_get_data(bytes, NULL);
}

GPtrArray *asset_list(const char *folder)
{
    g_autofree char *resource = path_join("/labrun", folder);
    g_auto(GStrv) names =
        g_resources_enumerate_children(resource, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    GPtrArray *paths = list_new(g_free);
    for (char **name = names; name && *name; name++)
        if (!g_str_has_suffix(*name, "/"))
            g_ptr_array_add(paths, path_join(folder, *name));
    strings_sort(paths);
    return paths;
}

bool asset_unpack(const char *folder, const char *destination, GError **error)
{
    if (!folder_make(destination, error))
        return false;

    g_autoptr(GPtrArray) paths = asset_list(folder);
    FOR_EACH (const char, path, paths) {
        g_autoptr(GBytes) bytes = asset_bytes(path);
        g_autofree char *file = path_join(destination, path + strlen(folder));
        if (!file_write_bytes(file, bytes, 0644, error))
            return false;
    }
    return true;
}
