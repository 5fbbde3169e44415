/* An image's recipe, beside a file named "part". Nothing is built. */
#include "harness.h"

#include "config/recipe.h"

void fuzz(GBytes *input)
{
    g_free(fuzz_file("part", input));
    g_autofree char *path = fuzz_file("recipe.yaml", input);
    g_autoptr(GError) error = NULL;
    g_autoptr(Recipe) recipe = recipe_load(path, &error);
    assert_result_or_refusal(recipe != NULL, error);
    if (!recipe)
        return;

    g_autoptr(Recipe) copy = recipe_copy(recipe);
    g_autofree char *hash = recipe_sha256(recipe);
    g_autofree char *hash_of_copy = recipe_sha256(copy);
    g_assert_cmpstr(hash, ==, hash_of_copy);

    /* Each becomes one word of sources.list. */
    g_autoptr(GPtrArray) suites = recipe_more_suites(recipe);
    FOR_EACH (const char, suite, suites)
        g_assert_null(strpbrk(suite, " \t\n[]"));
}
