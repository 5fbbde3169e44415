/*
 * A workload's key `setup`: the SQL or the dump that makes its data, and the files which that SQL
 * reads. The SQL of `query` and of `prepare` reads files in the same way, and so is a Setup too.
 */
#pragma once

#include "yaml/fields.h"

typedef struct {
    char *path; /* the path, kept since a dump may be too large for memory */
    char *text; /* for SQL in place, that SQL, and `path` is then the matrix's; else NULL */
    char *sha256;
    bool is_script;     /* false for a file that psql or the server reads as data */
    GArray *references; /* the places where a script names other files of the setup */
} SetupFile;

typedef struct {
    Position at;
    char *path;
    char *sha256;         /* the hash of all the files' contents, but not of their paths */
    GPtrArray *files;     /* SetupFile: first the file at `path`, then the files that it reads */
    GString *writers;     /* the commands that may have made a file on the target */
    GPtrArray *libraries; /* the target's absolute paths of the libraries that it loads */
    bool is_archive;      /* true for pg_dump --format=custom; false for SQL */
    bool needs_driver_tables; /* whether pgbench's tables are used but not created here */

    /*
     * The "FILE:LINE" of the first command that reads something labrun cannot track, such as a
     * program's output, or NULL. The data of such a setup is valid only for the campaign with
     * `campaign_id`.
     */
    char *untracked_at;
    char *campaign_id;
    bool has_trials; /* whether that campaign has trials, and so must keep its data */
} Setup;

/* Reads a workload's `setup`. Returns NULL if there is none or it is bad. */
Setup *setup_read(Fields *fields, bool load_uses_pgbench_tables);
/* Reads a key with a file of SQL, or SQL in place. It runs after `earlier`, unless that is NULL. */
Setup *setup_read_sql(Fields *fields, const char *key, const Setup *earlier);
void setup_free(Setup *setup);
bool setup_is_in_place(const Setup *setup);

/* Returns the contents of one of a setup's files, as the user wrote them. */
GBytes *setup_file_original(const SetupFile *file, GError **error);

/*
 * Returns the contents for a copy of one of the setup's files. `paths` has one path for each of
 * setup->files, by which the copy is to name that file. Fails if the file has changed since
 * setup_read().
 */
GBytes *setup_file_contents(const Setup *setup, const SetupFile *file, const GPtrArray *paths,
                            GError **error);
