/* The keys `pooler` and `pgbouncer`: a pool of connections between the clients and the server. */
#pragma once

#include "yaml/fields.h"

#define POOL_MODE "pool_mode"
#define POOL_SIZE "default_pool_size"
#define POOL_MOST_CLIENTS "max_client_conn"

/*
 * Returns the Pairs of pgbouncer's settings, which always hold the three above. Returns NULL if
 * `pooler` asks for none. Any error is left in `fields`.
 */
GPtrArray *pooler_settings_read(Fields *fields);

/* Returns a setting that is a count, or `otherwise` if it is not set. */
int64_t pooler_setting_count(const GPtrArray *settings, const char *name, int64_t otherwise);
