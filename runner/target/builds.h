/* The builds of PostgreSQL that one campaign runs. */
#pragma once

#include "pgbuild/pgbuild.h"
#include "target/target.h"

typedef struct Builds Builds;

/*
 * Reads every variant's source and tries its patches, so that no mistake waits for a compiler.
 * Files go into `scratch`, which the caller removes.
 */
Builds *builds_open(const Plan *plan, const char *scratch, GError **error);
/* For a variant that has `build`. The result lives until builds_close. */
const PostgresBuild *builds_get(Builds *builds, const Variant *variant, const Recipe *recipe,
                                const Image *image, GError **error);
void builds_close(Builds *builds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builds, builds_close)

/* What builds_open checks, for a run that builds nothing. */
bool builds_check_sources(const Plan *plan, GError **error);

/* For a prepared target: warns of two names of one commit, or of a patch that misses the server. */
void builds_warn_if_identical(Target *target, const Plan *plan);
