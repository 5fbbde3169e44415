/*
 * The data set of a recovery is a cluster that has crashed. It is made once, so every trial on it
 * replays the very same WAL over the very same pages.
 */
#pragma once

#include "dataset/dataset.h"

/* Hashes all that decides the WAL. The set must have `writes`. */
void digest_add_crash(Digest *digest, const DataSet *set);
/* Starts the set's stopped cluster, runs its `writes`, and stops it without a checkpoint. */
bool crash_after_writes(const DataSet *set, Shell *shell, const char *log, GError **error);
