#include "config/recipe.h"

#include "base/digest.h"
#include "config/yaml_file.h"

static void check_apt_name(Fields *fields, const Node *node, const char *name)
{
    if (node && !g_regex_match_simple("^[a-z0-9][a-z0-9+.-]+\\z", name, 0, 0))
        error_set_at(fields_error(fields), node->at,
                     "%s: \"%s\" is not a name that apt knows" HINT
                     "such names have lower-case letters, digits and + - . only",
                     node->key, name);
}

static bool read_recipe(Node *document, Recipe *recipe, GError **error)
{
    Fields fields = fields_open(document, "a recipe");
    field_text(&fields, "description", &recipe->description);
    const Node *suite = field_text(&fields, "suite", &recipe->suite);
    const Node *postgres = field_count(&fields, "postgres", (Range){12, 99}, &recipe->postgres);
    const Node *kernel = field_text(&fields, "kernel", &recipe->kernel);
    const Node *packages = field_texts(&fields, "packages", recipe->packages);

    check_apt_name(&fields, suite, recipe->suite);
    check_apt_name(&fields, kernel, recipe->kernel);
    FOR_EACH (const char, package, recipe->packages)
        check_apt_name(&fields, packages, package);
    if (!suite || !postgres)
        error_set_at(fields_error(&fields), document->at,
                     "the recipe lacks `%s`" HINT
                     "it needs both, as in {suite: bookworm, postgres: 15}",
                     suite ? "postgres" : "suite");
    return fields_close(&fields, error);
}

Recipe *recipe_load(const char *path, GError **error)
{
    g_autofree char *file =
        path ? g_strdup(path) : lookup_file(FILE_RECIPE, DEFAULT_RECIPE, ".", error);
    g_autoptr(Node) document = file ? yaml_load(file, error) : NULL;
    if (!document)
        return NULL;

    g_autoptr(Recipe) recipe = g_new(Recipe, 1);
    *recipe = (Recipe){
        .name = lookup_name_of(file),
        .kernel = g_strdup("linux-image-cloud-amd64"),
        .packages = list_new(g_free),
    };
    return read_recipe(document, recipe, error) ? g_steal_pointer(&recipe) : NULL;
}

void recipe_free(Recipe *recipe)
{
    g_free(recipe->name);
    g_free(recipe->description);
    g_free(recipe->suite);
    g_free(recipe->kernel);
    g_ptr_array_unref(recipe->packages);
    g_free(recipe);
}

char *recipe_sha256(const Recipe *recipe)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, recipe->suite);
    digest_add_integer(digest, recipe->postgres);
    digest_add(digest, recipe->kernel);
    digest_add_strings(digest, recipe->packages);
    return digest_sha256(digest);
}
