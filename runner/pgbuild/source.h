/* PostgreSQL's source, as it was when a campaign first asked for it, with its patches. */
#pragma once

#include "base/json_values.h"
#include "config/build_settings.h"

#define POSTGRES_ASSETS "images/postgres"
/* Decides what is compiled and installed, for every target. */
#define COMPILE_SCRIPT POSTGRES_ASSETS "/compile.sh"

typedef struct Source Source;
/* The sources of one campaign. A ref or a folder is read once, however many variants name it. */
typedef struct Sources Sources;

/* Their files go into `scratch`, which the caller removes. */
Sources *sources_new(const char *scratch);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* Fails with ERROR_INPUT unless the source can be had and each patch applies to it. */
Source *sources_get(Sources *sources, const BuildSettings *build, GError **error);

/* A hash of the contents of the source and of the patches; their names do not count. */
const char *source_sha256(const Source *source);
/* Adds where it came from to a JSON object. */
void source_describe(const Source *source, json_t *object);
/* Copies it, without its patches, into `folder`. Describes it, with that copy as its "snapshot". */
bool source_keep(const Source *source, const char *folder, json_t *object, GError **error);
/* The patched tree, unpacked when first asked for. */
const char *source_folder(Source *source, GError **error);
