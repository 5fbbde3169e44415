#include "config/recipe.h"
