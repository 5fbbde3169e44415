/* The keys of a recipe that name the user's files. Only recipe.c needs this. */
#pragma once

#include "config/recipe.h"

/* Reads `sources`, `files` and `script`. */
void recipe_read_parts(Fields *fields, Recipe *recipe);

/* Parts never change, so copies of a recipe share them, and count their references. */
void recipe_file_release(RecipeFile *file);
void apt_source_release(AptSource *source);
