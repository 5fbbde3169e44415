/* A workload's key `setup`: the SQL or the dump that makes its data, and the files that it reads.
 */
#pragma once

#include "yaml/fields.h"

typedef struct {
    char *path; /* it is read again for the load, since a dump may be larger than memory */
    char *sha256;
    bool is_script;     /* else psql or the server reads it as data */
    GArray *references; /* where a script names other files of the setup */
} SetupFile;

typedef struct {
    Position at;
    char *path;
    char *sha256;              /* of all its files' contents; their names and places do not count */
    GPtrArray *files;          /* SetupFile: first the one at `path`, then those that it reads */
    GPtrArray *libraries;      /* the absolute paths, on the target, of those that it loads */
    bool is_archive;           /* of pg_dump --format=custom; else SQL for psql */
    bool needs_pgbench_tables; /* they are used, and it does not create them */

    /*
     * "FILE:LINE" of the first command that reads what labrun cannot track, such as a program's
     * output; or NULL. Such a setup's data is good for one campaign: the one with this id.
     */
    char *untracked_at;
    char *campaign_id;
    bool has_trials; /* of that campaign, which must not be continued on other data */
} Setup;

/* NULL where there is none. `scripts` are the workload's. Any error is left in `fields`. */
Setup *setup_read(Fields *fields, const GPtrArray *scripts);
void setup_free(Setup *setup);

/*
 * The contents of one of its files, for a copy. `paths` has a path for each of setup->files, by
 * which the copy is to name that file. Fails if the file has changed since setup_read.
 */
GBytes *setup_file_contents(const Setup *setup, const SetupFile *file, const GPtrArray *paths,
                            GError **error);
