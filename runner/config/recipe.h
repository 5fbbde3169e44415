/* A recipe: what goes into an image. */
#pragma once

#include "config/fields.h"

#define DEFAULT_RECIPE "debian12-pg15"

typedef struct {
    char *name;
    char *description; /* may be NULL */
    char *suite;
    int postgres; /* the major version */
    char *kernel;
    GPtrArray *packages;
} Recipe;

/* `path` may be NULL, for the default recipe. */
Recipe *recipe_load(const char *path, GError **error);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

/* A hash of what the recipe asks for; its name, comments and layout do not count. */
char *recipe_sha256(const Recipe *recipe);
