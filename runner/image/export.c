#include "image/export.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "image/bootable.h"

/* Copies the file at `*path` to FOLDER/NAME.SUFFIX, and makes `*path` name the copy. */
static bool export_file(char **path, const char *folder, const char *name, const char *suffix,
                        GError **error)
{
    g_autofree char *file = g_strconcat(name, suffix, NULL);
    g_autofree char *copy = path_join(folder, file);
    g_autofree char *partial = g_strconcat(copy, ".partial", NULL);
    if (!file_copy(*path, partial, error) ||
        (rename(partial, copy) != 0 && !fail_errno(error, "write", copy))) {
        tree_remove(partial, NULL);
        return false;
    }
    g_free(*path);
    *path = g_steal_pointer(&copy);
    return true;
}

/* An image holds the files that its recipe names, so its copy is no more open than any of them. */
static void keep_private(const Node *node, const char *folder)
{
    if (node->file)
        umask_keep_private(node->file, folder);
    FOR_EACH (const Node, child, node->children)
        keep_private(child, folder);
}

static bool export_guest(Image *image, const char *folder, GError **error)
{
    return export_file(&image->disk, folder, image->name, ".qcow2", error) &&
           export_file(&image->kernel, folder, image->name, ".vmlinuz", error) &&
           export_file(&image->initramfs, folder, image->name, ".initramfs", error) &&
           export_file(&image->lock, folder, image->name, ".lock.json", error);
}

static bool export_bootable(Image *image, const char *folder, const char *keys, GError **error)
{
    g_autofree char *disk = g_strdup_printf("%s/%s.bootable.raw", folder, image->name);
    g_autofree char *partial = g_strconcat(disk, ".partial", NULL);
    if (!bootable_copy(image->disk, partial, keys, error) ||
        (rename(partial, disk) != 0 && !fail_errno(error, "write", disk))) {
        tree_remove(partial, NULL);
        return false;
    }
    g_free(image->disk);
    image->disk = g_steal_pointer(&disk);
    if (keys) {
        g_free(image->sha256);
        image->sha256 = file_sha256(image->disk, error);
    }
    return image->sha256 &&
           export_file(&image->lock, folder, image->name, ".bootable.lock.json", error);
}

bool image_export(Image *image, const Recipe *recipe, const ExportRequest *request, GError **error)
{
    keep_private(recipe->document, request->folder);
    /* No list of secrets is complete, so an adopted disk is private whatever its original is. */
    if (recipe->base)
        umask(S_IRWXG | S_IRWXO);
    return request->is_bootable ? export_bootable(image, request->folder, request->ssh_keys, error)
                                : export_guest(image, request->folder, error);
}

bool image_check_export(const Recipe *recipe, const char *folder, GError **error)
{
    if (!recipe->base)
        return true;
    g_autofree char *prefix = g_strconcat(recipe->name, ".", NULL);
    g_autoptr(GPtrArray) names = folder_list(folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        if (g_str_has_prefix(name, prefix) && file_is_same(path, recipe->base))
            return fail(error, ERROR_INPUT,
                        "the image could replace %s, the disk that it adopts" HINT
                        "choose another --out",
                        path);
    }
    return true;
}
