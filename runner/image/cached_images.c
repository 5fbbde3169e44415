#include "image/cached_images.h"

#include "base/cache.h"
#include "base/file.h"
#include "image/image_kind.h"

static void shelved_image_free(ShelvedImage *image)
{
    g_free(image->folder);
    json_decref(image->lock);
    g_free(image);
}

GPtrArray *shelf_images(void)
{
    GPtrArray *images = list_new(shelved_image_free);
    g_autofree char *shelf = cache_shelf_folder(SHELF_IMAGES);
    g_autoptr(GPtrArray) keys = folder_list(shelf);
    FOR_EACH (const char, key, keys) {
        if (g_str_has_suffix(key, ".partial") || !cache_has(SHELF_IMAGES, key))
            continue;
        g_autofree char *lock_path = path_join(shelf, key, LOCK_FILE);
        ShelvedImage *image = g_new(ShelvedImage, 1);
        *image = (ShelvedImage){path_join(shelf, key), json_load_file(lock_path, 0, NULL)};
        g_ptr_array_add(images, image);
    }
    return images;
}
