/* A recipe: what goes into an image. */
#pragma once

#include "config/kernel_choice.h"

#define DEFAULT_RECIPE "debian12-pg15"

/* A file of the user's, as it was when the recipe was loaded. */
typedef struct {
    char *destination; /* in the image; NULL for a key or the script */
    GBytes *contents;
    bool executable;
} RecipeFile;

typedef struct {
    char *url;
    char *suite;      /* with a final slash for a flat repository */
    char *components; /* separated by spaces */
    RecipeFile *key;
} AptSource;

typedef struct {
    char *name;
    char *description; /* may be NULL */
    char *suite;
    int postgres; /* the major version */
    char *base;   /* the path of a disk to adopt; may be NULL */
    char *base_sha256;
    KernelChoice kernel;
    char *kernel_sha256;
    GPtrArray *packages; /* NAME, NAME/SUITE or NAME=VERSION */
    GPtrArray *suites;   /* more suites of the same mirror */
    GPtrArray *sources;  /* AptSource */
    GPtrArray *files;    /* RecipeFile */
    RecipeFile *script;  /* may be NULL */
    Node *document;      /* as it was read; nodes that name a file have its path */
} Recipe;

/* `path` may be NULL, for the default recipe. */
Recipe *recipe_load(const char *path, GError **error);
/* The same with another kernel, unless that is unset. The name then tells of both. */
Recipe *recipe_load_with(const char *path, const KernelChoice *kernel, GError **error);
Recipe *recipe_copy(const Recipe *recipe);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

/* The suites to take from the mirror besides `suite`: `suites`, and those of NAME/SUITE. */
GPtrArray *recipe_more_suites(const Recipe *recipe);

/* A hash of what the recipe asks for; its name, its layout and where its files are do not count. */
char *recipe_sha256(const Recipe *recipe);
