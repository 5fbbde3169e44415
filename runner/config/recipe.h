/* A recipe: the file that says what goes into an image. */
#pragma once

#include "config/base_disk.h"
#include "config/kernel_choice.h"

#define DEFAULT_RECIPE "debian12-pg15"

/* A file of the user's, as it was when the recipe was loaded. */
typedef struct {
    char *destination; /* the path in the image; NULL for a key or the script */
    GBytes *contents;
    bool executable;
} RecipeFile;

typedef struct {
    char *url;
    char *suite;      /* the suite, which ends with a slash for a flat repository */
    char *components; /* the components, separated by spaces */
    RecipeFile *key;
} AptSource;

typedef struct {
    char *name;
    char *description; /* may be NULL */
    char *suite;
    const Platform *platform;
    int postgres; /* the major version */
    char *base;   /* the path of a disk to adopt; may be NULL */
    char *base_sha256;
    KernelChoice kernel;
    char *kernel_sha256;
    GPtrArray *packages; /* NAME, NAME/SUITE or NAME=VERSION */
    GPtrArray *suites;   /* more suites of the same mirror */
    GPtrArray *unlisted; /* Pair: the path of a package that no index has, and its SHA-256 */
    GPtrArray *sources;  /* AptSource */
    GPtrArray *files;    /* RecipeFile */
    RecipeFile *script;  /* may be NULL */
    Node *document;      /* the parsed file, in which a node that names a file has its path */
} Recipe;

/* Loads the recipe at `path`, or the default recipe if `path` is NULL, for the controller. */
Recipe *recipe_load(const char *path, GError **error);
/*
 * Loads a recipe with `kernel`, if that is set, in place of its own. A recipe that names no
 * `architecture` is for `platform`. The name then shows the kernel, and a foreign platform.
 */
Recipe *recipe_load_with(const char *path, const KernelChoice *kernel, const Platform *platform,
                         GError **error);
/* Tells whether the recipe's `packages` name that one, in any version. */
bool recipe_has_package(const Recipe *recipe, const char *name);
/* Adds a package unless the recipe names it. The recipe's name then shows the addition. */
void recipe_add_package(Recipe *recipe, const char *name);
Recipe *recipe_copy(const Recipe *recipe);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

/* Returns the mirror's other suites that the recipe needs, by `suites` or by NAME/SUITE. */
GPtrArray *recipe_more_suites(const Recipe *recipe);

/* Hashes what the recipe asks for. Its name, its layout and the paths of its files do not count. */
char *recipe_sha256(const Recipe *recipe);
/* Hashes what the recipe puts into an image besides packages and a kernel. */
char *recipe_additions_sha256(const Recipe *recipe);
