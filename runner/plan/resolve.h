/* The steps from what a variant asks to what is applied and expected. For plan/ alone. */
#pragma once

#include "base/units.h"
#include "plan/variant.h"

#define SMALL_PAGE_KB 4

/* The cmdline, the kernel's files, and the pools and THP modes that they lead to. */
bool resolve_kernel(Variant *variant, GError **error);
/* The server's settings and the segment. The kernel must be resolved first. */
bool resolve_segment(Variant *variant, GError **error);

/* Whether the kernel may grow the pool on demand. */
bool pool_may_grow(const Variant *variant, Pool pool);
/* The pages of `pool` that it takes to hold `bytes`. */
int64_t pages_to_hold(int64_t bytes, Pool pool);
ShortText page_size_text(Pool pool);
int64_t shared_buffers_bytes(const Settings *asked);
int64_t estimate_segment_bytes(const Settings *asked);
/* Its segment's size, or where that is an estimate, which may be too high, a sure floor. */
int64_t least_segment_bytes(const Variant *variant);

/* A setting as the variant's matrix gave it, or NULL. `map` is NULL for one outside any map. */
const Node *variant_setting(const Variant *variant, const char *map, const char *key);
/* Where `setting` was written; for NULL, where the variant's last level was. */
Position variant_position(const Variant *variant, const Node *setting);
