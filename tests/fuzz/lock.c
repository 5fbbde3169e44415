/* An image's lock, in which HASH stands for the hash of the default recipe. */
#include "harness.h"

#include "image/image_lock.h"

void fuzz(GBytes *input)
{
    static Recipe *recipe;
    recipe = recipe ?: recipe_load(NULL, NULL);
    g_autofree char *hash = recipe_sha256(recipe);
    g_autofree char *given = fuzz_string(input);
    g_autoptr(GString) text = g_string_new(given);
    g_string_replace(text, "HASH", hash, 1);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text->str, text->len);
    g_autofree char *path = fuzz_file("lock.json", bytes);

    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) lock = lock_load(path, recipe, &(ImageKind){.name = "guest"}, &error);
    assert_result_or_refusal(lock != NULL, error);
    if (!lock)
        return;

    /* The build's scripts read these lines, so no word may turn into two. */
    g_autofree char *lines = lock_package_lines(lock);
    g_autoptr(json_t) packages = lock_packages_in(lines);
    g_assert_cmpuint(json_array_size(packages), ==,
                     json_array_size(json_object_get(lock, "packages")));
}
