/* Hashes of a sequence of inputs, for cache keys and for the identity of an experiment. */
#pragma once

#include "base/lab.h"

typedef GChecksum Digest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, g_checksum_free)

Digest *digest_new(void);
/* Adds one input. The inputs ("ab", "c") and ("a", "bc") hash differently, as do NULL and "". */
void digest_add(Digest *digest, const char *text);
void digest_add_integer(Digest *digest, int64_t value);
void digest_add_strings(Digest *digest, const GPtrArray *strings);
void digest_add_pairs(Digest *digest, const GPtrArray *pairs);
/* Adds all assets that lie directly in `folder`. */
void digest_add_assets(Digest *digest, const char *folder);

char *digest_sha256(Digest *digest);
/* Returns "LABEL-" followed by enough of the hash to name a cache entry. */
char *digest_key(Digest *digest, const char *label);
