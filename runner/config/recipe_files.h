/* The keys of a recipe that name files of the user's: `sources`, `files` and `script`. */
#pragma once

#include "config/recipe.h"

void recipe_read_files(Fields *fields, Recipe *recipe);

/* Files and sources never change, so copies of a recipe share them and count references. */
void recipe_file_release(RecipeFile *file);
void apt_source_release(AptSource *source);
