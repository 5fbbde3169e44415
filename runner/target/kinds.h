/* The list of all kinds of target. plan/target_kind.h says what a kind must provide. */
#pragma once

#include "plan/target_kind.h"

/* All kinds, up to a NULL. The first is the default, which no option selects. */
extern const TargetKind *const target_kinds[];

/* Returns the kind whose stored name is `name`, or NULL if there is none. `name` may be NULL. */
const TargetKind *target_kind_named(const char *name);

/*
 * Returns the words with which reports describe the kind whose stored name is `name`. For a name
 * that this version does not know, the words are neutral and `description` is NULL.
 */
const TargetWords *target_words(const char *name);
