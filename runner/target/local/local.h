/*
 * This machine as a target: a private cluster at native speed, with no boots. local_kind.c has
 * what planning needs, and local.c runs the trials.
 */
#pragma once

#include "target/target.h"

/* The workspace must outlive the target. */
Target *local_target_new(Workspace *workspace);

/* Refuses a variant that needs more huge pages than the running kernel has free. */
bool local_check_pool(const Variant *variant, GError **error);
