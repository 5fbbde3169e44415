#include "config/recipe.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "config/recipe_files.h"
#include "yaml/yaml_file.h"

static void read_base_disk(Fields *fields, char **path)
{
    Node *node = field_any(fields, "base");
    if (!node || !value_is_text(fields, node, "base"))
        return;
    /* The disk is too large to be saved with a campaign, so the saved recipe says where it is. */
    *path = g_strdup(value_make_absolute(node));
    if (!g_file_test(*path, G_FILE_TEST_IS_REGULAR))
        error_set_at(fields_error(fields), node->at,
                     "base: there is no file %s" HINT
                     "name a qcow2 or raw disk, relative to the recipe",
                     *path);
}

static void check_suite(Fields *fields, const Node *node, const char *name)
{
    if (node && !g_regex_match_simple("^[a-z0-9][a-z0-9+.-]+\\z", name, 0, 0))
        error_set_at(fields_error(fields), node->at,
                     "%s: \"%s\" is not a name that apt knows" HINT
                     "such names have lower-case letters, digits and + - . only",
                     node->key, name);
}

/* A file of a mirror is named NAME_VERSION_ARCHITECTURE.deb, which tells the build what it holds.
 */
static void read_unlisted(Fields *fields, GPtrArray *unlisted)
{
    const Node *map = field_map(fields, "unlisted");
    if (!map)
        return;
    FOR_EACH (Node, node, map->children) {
        if (!g_regex_match_simple("^(\\w[\\w+.-]*/)*[a-z0-9][a-z0-9+.-]+_[\\w+.~-]+\\.deb$",
                                  node->key, G_REGEX_DOLLAR_ENDONLY, 0))
            error_set_at(fields_error(fields), node->at,
                         "unlisted: \"%s\" is not the path of a package on a mirror" HINT
                         "write it from pool/ on, up to NAME_VERSION_ARCHITECTURE.deb",
                         node->key);
        if (!value_is_text(fields, node, "unlisted"))
            continue;
        g_autofree char *sha256 = g_ascii_strdown(node->text, -1);
        if (!g_regex_match_simple("^[0-9a-f]{64}$", sha256, G_REGEX_DOLLAR_ENDONLY, 0))
            error_set_at(fields_error(fields), node->at,
                         "unlisted: \"%s\" is not a SHA-256" HINT
                         "write the 64 digits that sha256sum prints for a copy that you trust",
                         node->text);
        pairs_set(unlisted, node->key, sha256);
    }
}

static bool read_recipe(Recipe *recipe, GError **error)
{
    Fields fields = fields_open(recipe->document, "a recipe");
    field_text(&fields, "description", &recipe->description);
    const Node *suite = field_text(&fields, "suite", &recipe->suite);
    field_architecture(&fields, &recipe->platform);
    const Node *postgres = field_count(&fields, "postgres", (Range){12, 99}, &recipe->postgres);
    read_base_disk(&fields, &recipe->base);
    field_kernel(&fields, &recipe->kernel);
    const Node *packages = field_texts(&fields, "packages", recipe->packages);
    const Node *suites = field_texts(&fields, "suites", recipe->suites);
    read_unlisted(&fields, recipe->unlisted);
    recipe_read_files(&fields, recipe);

    check_suite(&fields, suite, recipe->suite);
    FOR_EACH (const char, name, recipe->suites)
        check_suite(&fields, suites, name);
    FOR_EACH (const char, package, recipe->packages)
        if (!is_package_request(package))
            error_set_at(fields_error(&fields), packages->at,
                         "packages: \"%s\" is not a name that apt knows" HINT
                         "write NAME, NAME/SUITE or NAME=VERSION, in lower case",
                         package);
    if (!suite || !postgres)
        error_set_at(
            fields_error(&fields), recipe->document->at,
            "the recipe lacks `%s`" HINT
            "a recipe needs both `suite` and `postgres`, as in {suite: bookworm, postgres: 15}",
            suite ? "postgres" : "suite");
    return fields_close(&fields, error);
}

static Recipe *recipe_new(void)
{
    Recipe *recipe = g_new(Recipe, 1);
    *recipe = (Recipe){
        .packages = list_new(g_free),
        .suites = list_new(g_free),
        .unlisted = pairs_new(),
        .sources = list_new(apt_source_release),
        .files = list_new(recipe_file_release),
    };
    return recipe;
}

static void add_to_name(Recipe *recipe, const char *addition)
{
    g_autofree char *plain = recipe->name;
    recipe->name = g_strconcat(plain, "+", addition, NULL);
}

static void replace_kernel(Recipe *recipe, const KernelChoice *kernel)
{
    if (!kernel || kernel->kind == KERNEL_UNSET || streq(kernel->source, recipe->kernel.source))
        return;
    kernel_choice_clear(&recipe->kernel);
    recipe->kernel = (KernelChoice){kernel->kind, g_strdup(kernel->source)};

    g_autofree char *label = g_path_get_basename(kernel->source);
    add_to_name(recipe, label);
}

static bool hash_base(Recipe *recipe, const KernelChoice *kernel, GError **error)
{
    if (node_get(recipe->document, "kernel") || (kernel && kernel->kind != KERNEL_UNSET))
        return fail_at(error, node_get(recipe->document, "base")->at,
                       "an adopted disk boots its own newest kernel, so `kernel` cannot be set" HINT
                       "add a newer kernel to the recipe's `packages`");
    recipe->base_sha256 = base_disk_sha256(recipe->base, error);
    return recipe->base_sha256 != NULL;
}

/* Fills in what the recipe leaves to the target. */
static void add_defaults(Recipe *recipe, const Platform *platform)
{
    if (!recipe->platform) {
        recipe->platform = platform;
        if (platform_is_foreign(platform))
            add_to_name(recipe, platform->name);
    }
    if (recipe->kernel.kind == KERNEL_UNSET)
        recipe->kernel = (KernelChoice){
            KERNEL_PACKAGE, g_strconcat("linux-image-cloud-", recipe->platform->name, NULL)};
}

static bool check_platform(const Recipe *recipe, GError **error)
{
    const Platform *platform = recipe->platform;
    if (recipe->base && platform_is_foreign(platform))
        return fail_at(error, node_get(recipe->document, "base")->at,
                       "a disk for %s can be adopted only on an %s machine" HINT
                       "run labrun there, or build the image from packages",
                       platform->title, platform->title);
    const Platform *kernel = kernel_choice_platform(&recipe->kernel);
    return !kernel || kernel == platform ||
           fail(error, ERROR_INPUT,
                "the kernel %s is for %s, and the image is for %s" HINT
                "name a kernel for %s, or an image with `architecture: %s`",
                recipe->kernel.source, kernel->name, platform->name, platform->name, kernel->name);
}

Recipe *recipe_load_with(const char *path, const KernelChoice *kernel, const Platform *platform,
                         GError **error)
{
    g_autofree char *file =
        path ? g_strdup(path) : lookup_file(FILE_RECIPE, DEFAULT_RECIPE, ".", error);
    Node *document = file ? yaml_load(file, error) : NULL;
    if (!document)
        return NULL;

    g_autoptr(Recipe) recipe = recipe_new();
    recipe->document = document;
    recipe->name = lookup_name_of(file);
    if (!read_recipe(recipe, error) || (recipe->base && !hash_base(recipe, kernel, error)))
        return NULL;
    add_defaults(recipe, platform);
    replace_kernel(recipe, kernel);
    if (!check_platform(recipe, error))
        return NULL;
    recipe->kernel_sha256 = kernel_choice_sha256(&recipe->kernel, error);
    return recipe->kernel_sha256 ? g_steal_pointer(&recipe) : NULL;
}

Recipe *recipe_load(const char *path, GError **error)
{
    return recipe_load_with(path, NULL, controller_platform(), error);
}

bool recipe_has_package(const Recipe *recipe, const char *name)
{
    FOR_EACH (const char, package, recipe->packages)
        if (g_str_has_prefix(package, name) && strcspn(package, "/=") == strlen(name))
            return true;
    return false;
}

void recipe_add_package(Recipe *recipe, const char *name)
{
    if (recipe_has_package(recipe, name))
        return;
    strings_add_all(recipe->packages, name, NULL);
    add_to_name(recipe, name);
}

Recipe *recipe_copy(const Recipe *recipe)
{
    Recipe *copy = recipe_new();
    copy->name = g_strdup(recipe->name);
    copy->description = g_strdup(recipe->description);
    copy->suite = g_strdup(recipe->suite);
    copy->platform = recipe->platform;
    copy->postgres = recipe->postgres;
    copy->base = g_strdup(recipe->base);
    copy->base_sha256 = g_strdup(recipe->base_sha256);
    copy->kernel = (KernelChoice){recipe->kernel.kind, g_strdup(recipe->kernel.source)};
    copy->kernel_sha256 = g_strdup(recipe->kernel_sha256);
    FOR_EACH (const char, package, recipe->packages)
        strings_add_all(copy->packages, package, NULL);
    FOR_EACH (const char, suite, recipe->suites)
        strings_add_all(copy->suites, suite, NULL);
    FOR_EACH (const Pair, package, recipe->unlisted)
        pairs_set(copy->unlisted, package->name, package->value);
    FOR_EACH (AptSource, source, recipe->sources)
        g_ptr_array_add(copy->sources, g_rc_box_acquire(source));
    FOR_EACH (RecipeFile, file, recipe->files)
        g_ptr_array_add(copy->files, g_rc_box_acquire(file));
    copy->script = recipe->script ? g_rc_box_acquire(recipe->script) : NULL;
    copy->document = node_copy(recipe->document);
    return copy;
}

void recipe_free(Recipe *recipe)
{
    g_free(recipe->name);
    g_free(recipe->description);
    g_free(recipe->suite);
    g_free(recipe->base);
    g_free(recipe->base_sha256);
    kernel_choice_clear(&recipe->kernel);
    g_free(recipe->kernel_sha256);
    g_ptr_array_unref(recipe->packages);
    g_ptr_array_unref(recipe->suites);
    g_ptr_array_unref(recipe->unlisted);
    g_ptr_array_unref(recipe->sources);
    g_ptr_array_unref(recipe->files);
    g_clear_pointer(&recipe->script, recipe_file_release);
    node_free(recipe->document);
    g_free(recipe);
}

static void add_suite_of(const char *request, const Recipe *recipe, GPtrArray *suites)
{
    const char *slash = strchr(request, '/');
    if (!slash || streq(slash + 1, recipe->suite))
        return;
    FOR_EACH (const AptSource, source, recipe->sources)
        if (streq(slash + 1, source->suite))
            return;
    strings_add_once(suites, slash + 1);
}

GPtrArray *recipe_more_suites(const Recipe *recipe)
{
    GPtrArray *suites = list_new(g_free);
    FOR_EACH (const char, suite, recipe->suites)
        strings_add_once(suites, suite);
    FOR_EACH (const char, package, recipe->packages)
        add_suite_of(package, recipe, suites);
    if (recipe->kernel.kind == KERNEL_PACKAGE)
        add_suite_of(recipe->kernel.source, recipe, suites);
    return suites;
}

static void add_contents(Digest *digest, const RecipeFile *file)
{
    g_autofree char *sha256 =
        file ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->contents) : NULL;
    digest_add(digest, sha256);
}

static void add_additions(Digest *digest, const Recipe *recipe)
{
    FOR_EACH (const RecipeFile, file, recipe->files) {
        digest_add(digest, file->destination);
        digest_add_integer(digest, file->executable);
        add_contents(digest, file);
    }
    add_contents(digest, recipe->script);
    if (recipe->base)
        digest_add(digest, recipe->base_sha256);
}

char *recipe_additions_sha256(const Recipe *recipe)
{
    g_autoptr(Digest) digest = digest_new();
    add_additions(digest, recipe);
    return digest_sha256(digest);
}

char *recipe_sha256(const Recipe *recipe)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, recipe->suite);
    digest_add_integer(digest, recipe->postgres);
    digest_add(digest, recipe->kernel_sha256);
    digest_add_strings(digest, recipe->packages);
    digest_add_strings(digest, recipe->suites);
    digest_add_integer(digest, recipe->sources->len);
    FOR_EACH (const AptSource, source, recipe->sources) {
        digest_add(digest, source->url);
        digest_add(digest, source->suite);
        digest_add(digest, source->components);
        add_contents(digest, source->key);
    }
    add_additions(digest, recipe);
    if (recipe->unlisted->len > 0)
        digest_add_pairs(digest, recipe->unlisted);
    /* Locks that name no architecture are for x86-64, and hold this hash. */
    if (recipe->platform->architecture != ARCH_AMD64)
        digest_add(digest, recipe->platform->name);
    return digest_sha256(digest);
}
