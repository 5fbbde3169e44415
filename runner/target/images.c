#include "target/images.h"

GHashTable *images_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)image_free);
}

const Image *images_get(GHashTable *images, const Recipe *recipe, Accel accel, GError **error)
{
    g_autofree char *sha256 = recipe_sha256(recipe);
    Image *image = g_hash_table_lookup(images, sha256);
    if (image)
        return image;
    image = image_get(recipe, &(ImageOptions){.accel = accel}, error);
    if (image)
        g_hash_table_insert(images, g_steal_pointer(&sha256), image);
    return image;
}
