/* A workload's key `setup`: the SQL or the dump that makes its data. */
#pragma once

#include "config/fields.h"

typedef struct {
    Position at;
    char *path; /* it is read again for the load, since a dump may be larger than memory */
    char *sha256;
    bool is_archive;           /* of pg_dump --format=custom; else SQL for psql */
    bool needs_pgbench_tables; /* they are used, and it does not create them */
} Setup;

/* NULL where there is none. `scripts` are the workload's. Any error is left in `fields`. */
Setup *setup_read(Fields *fields, const GPtrArray *scripts);
void setup_free(Setup *setup);

/* What psql or pg_restore is to read. Fails if the file has changed since setup_read. */
GBytes *setup_contents(const Setup *setup, GError **error);
