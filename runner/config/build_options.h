/* The options of a build, which configure and meson spell differently. */
#pragma once

#include "config/build_settings.h"

const char *build_system_name(BuildSystem system);
/* Refuses options that belong to the other build system, or that labrun sets itself. */
bool build_options_check(const BuildSettings *build, GError **error);

/* Returns the compiler's flags, with labrun's default level of optimisation first. */
char *build_cflags(const BuildSettings *build);
/* Returns the build system's arguments. The last is CFLAGS=..., and meson's are -DNAME=VALUE. */
GPtrArray *build_arguments(const BuildSettings *build);
/* Returns the user's options and the compiler's flags on one line, for messages. */
char *build_flags_text(const BuildSettings *build);

/* Returns the command of the C compiler. */
const char *build_compiler(const BuildSettings *build);
bool build_has_assertions(const BuildSettings *build);
bool build_has_jit(const BuildSettings *build);
/* Names a feature of the build that only a native toolchain can compile, or returns NULL. */
const char *build_native_only_feature(const BuildSettings *build);

/* Returns the value of the last argument that has the form NAME=VALUE, or NULL. */
const char *arguments_get(const GPtrArray *arguments, const char *name);
