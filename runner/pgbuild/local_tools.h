/*
 * What a build for this machine needs of it. In each function, `installed` is the bindir of the
 * installed server that the build's extensions are for, or NULL if the server is compiled.
 */
#pragma once

#include "config/build_settings.h"

/* Fails with ERROR_NOT_READY, and names all that is missing, unless the build has its tools. */
bool local_tools_check(const BuildSettings *build, const char *installed, GError **error);
/* Returns a text that changes whenever the compiler `cc` or the installed server does. */
char *local_tools_identify(const char *cc, const char *installed, GError **error);
/* Returns the command of an extension's compiler, which is its server's unless it names one. */
char *extension_compiler(const BuildSettings *build, const ExtensionSettings *extension,
                         const char *installed, GError **error);
