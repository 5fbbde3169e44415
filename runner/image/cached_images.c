#include "image/cached_images.h"

#include "base/cache.h"
#include "base/file.h"
#include "image/image_kind.h"

static void cached_image_free(CachedImage *image)
{
    g_free(image->folder);
    json_decref(image->lock);
    g_free(image);
}

GPtrArray *cached_images(void)
{
    GPtrArray *images = list_new(cached_image_free);
    g_autofree char *kind = cache_kind_folder(CACHE_IMAGES);
    g_autoptr(GPtrArray) keys = folder_list(kind);
    FOR_EACH (const char, key, keys) {
        if (g_str_has_suffix(key, ".partial") || !cache_has(CACHE_IMAGES, key))
            continue;
        g_autofree char *lock_path = path_join(kind, key, LOCK_FILE);
        CachedImage *image = g_new(CachedImage, 1);
        *image = (CachedImage){path_join(kind, key), json_load_file(lock_path, 0, NULL)};
        g_ptr_array_add(images, image);
    }
    return images;
}
