/*
 * Reads the source of PostgreSQL or of an extension from git, a folder or a tarball, and applies
 * its patches. A campaign uses a source as it was when first read, whatever happens to the
 * original.
 */
#pragma once

#include "base/json_values.h"
#include "config/build_settings.h"

#define POSTGRES_ASSETS "images/postgres"

typedef struct Source Source;
/* The sources of one campaign. A ref or a folder is read once, however many variants name it. */
typedef struct Sources Sources;

/* The sources' files go into `scratch`, which the caller removes. */
Sources *sources_new(const char *scratch);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* Fails with ERROR_INPUT unless the source and its patches can be read. */
Source *sources_get(Sources *sources, const SourceSettings *settings, GError **error);
/* Fails with ERROR_INPUT unless each source of a build takes its patches, and suits the build. */
bool sources_check(Sources *sources, const BuildSettings *build, GError **error);

/* Returns a hash of the contents of the source and its patches. Their names do not count. */
const char *source_sha256(const Source *source);
/* Adds the source's origin and patches to a JSON object. */
void source_describe(const Source *source, json_t *object);
/* Copies the unpatched source into `folder`, and describes it with that copy as "snapshot". */
bool source_keep(const Source *source, const char *folder, json_t *object, GError **error);
/* Returns the patched tree, which the first call unpacks. */
const char *source_folder(Source *source, GError **error);
