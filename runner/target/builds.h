/* The images and the builds of PostgreSQL that one campaign runs, which every target gets here. */
#pragma once

#include "pgbuild/pgbuild.h"
#include "target/target.h"

typedef struct Builds Builds;

/*
 * Reads every variant's source and tries its patches, so that a mistake shows before any compiler
 * runs. Files go into `scratch`, which the caller removes.
 */
Builds *builds_open(const Plan *plan, const char *scratch, GError **error);
/* Loads the recipe of the image that a variant runs. */
Recipe *builds_recipe(const Plan *plan, const Variant *variant, GError **error);
/* Returns a recipe's image, and builds it first if need be. It lives until builds_close. */
const Image *builds_image(Builds *builds, const Recipe *recipe, Accel accel, GError **error);
/* Works like builds_image, for the image that a host boots. `vm_image` is the recipe's. */
const Image *builds_host_image(Builds *builds, const Recipe *recipe, const Image *vm_image,
                               GError **error);
/* Refuses an image with perf that has another kernel than the image which it is to profile. */
bool builds_check_perf_image(const Image *with_perf, const Image *image, GError **error);
/*
 * Returns the PostgreSQL of a variant that has `build`, compiled for the recipe's image. With no
 * recipe and no image, it is compiled for this machine. It lives until builds_close.
 */
const PostgresBuild *builds_get(Builds *builds, const Variant *variant, const Recipe *recipe,
                                const Image *image, GError **error);
void builds_close(Builds *builds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builds, builds_close)

/* Makes the checks of builds_open for a dry run, which builds nothing. */
bool builds_check_sources(const Plan *plan, GError **error);

/* Refuses a variant's `build` if this machine lacks a tool with which to compile it for itself. */
bool builds_check_local_tools(const Variant *variant, GError **error);

/*
 * Adds the compilers to the plan's conditions. Warns where variants differ in `build` but run the
 * same programs, as with two names of one commit, and where the images of one recipe differ in more
 * than the kernel. The target must have been prepared.
 */
void builds_describe(Target *target, const Plan *plan);
