/*
 * The steps that resolve a variant, from what it asks for to what is applied and expected. Only
 * plan/ and the planning of each kind of target include this header.
 */
#pragma once

#include "base/units.h"
#include "plan/variant.h"

/* Resolves the cmdline, the kernel's files, and the pools and THP modes that they lead to. */
bool resolve_kernel(Variant *variant, GError **error);
/* Resolves the server's settings and the segment. The kernel must be resolved first. */
bool resolve_segment(Variant *variant, GError **error);

/* Tells whether the kernel may grow the pool on demand. */
bool pool_may_grow(const Variant *variant, Pool pool);
/* Returns how many pages of `pool` it takes to hold `bytes`. */
int64_t pages_to_hold(int64_t bytes, Pool pool);
/* Returns "4 kB pages" and the like, or "base pages" while their size is a guess. */
ShortText base_pages_text(const Variant *variant);
/* Refuses huge pages that the variant's kernel lacks. `subject` says what asks for them. */
bool fail_without_size(const Variant *variant, Position at, const char *subject, int64_t page_bytes,
                       GError **error);
int64_t shared_buffers_bytes(const Settings *asked);
int64_t estimate_segment_bytes(const Settings *asked);
/* Returns the segment's size if it is known, or else a size that it is sure to reach. */
int64_t least_segment_bytes(const Variant *variant);

/* Returns a setting as the matrix gave it, or NULL. `map` is NULL for a setting outside any map. */
const Node *variant_setting(const Variant *variant, const char *map, const char *key);
/* Returns where `setting` was written or, if it is NULL, where the variant's last level was. */
Position variant_position(const Variant *variant, const Node *setting);
