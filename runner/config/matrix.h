/* A matrix is the file that describes one experiment: its factors, its workloads and its rounds. */
#pragma once

#include "config/override.h"
#include "config/postgres_conf.h"
#include "config/settings.h"
#include "config/workload.h"

/* A sequential campaign has no interval, and so no verdict, before this many rounds. */
#define FEWEST_SEQUENTIAL_ROUNDS 4
#define MOST_ROUNDS 10000
#define MOST_PROFILE_ROUNDS 100

typedef enum {
    SLICE_OFF,
    SLICE_AUTO,  /* labrun slices the rounds unless that would distort them */
    SLICE_FIXED, /* the matrix gives the length of a slice */
} SliceMode;

typedef struct WorkloadVersions WorkloadVersions;

typedef struct {
    char *name;
    char *description; /* the description, or NULL */
    int rounds;        /* under `rounds: auto`, the fewest that can give a verdict */
    bool has_auto_rounds;
    double budget_seconds; /* the time that `rounds: auto` may take */
    int profile_rounds;    /* the profiled rounds that follow the judged ones, or 0 */
    SliceMode slice_mode;
    int slice_ms; /* 0 unless the mode is SLICE_FIXED */
    double margin_pct;
    bool has_quick;
    bool quick; /* whether the `quick` section was applied */
    bool reboots_each_measurement;
    /* Every Workload that some variant runs. A name recurs where levels change a workload. */
    GPtrArray *workloads;
    WorkloadVersions *versions; /* the owner of the Workloads */
    Node *declared;             /* the map of the workloads as they are written, or NULL */
    Node *document;   /* the file with its overrides, which owns `factors` and `exclude` */
    Node *factors;    /* a map of factors, each a map of levels, each a map of settings */
    Node *exclude;    /* the rules that leave out variants, or NULL */
    Node *top;        /* a copy of the settings that stand at the top */
    GPtrArray *confs; /* the PostgresConfs that the top and the levels name */

    /* Planning reports no further mistakes that could follow from the ones noted here. */
    GPtrArray *flawed;     /* the borrowed Nodes of the levels, or of `top`, that have mistakes */
    bool variants_unknown; /* whether `factors` or `exclude` could not be read */
} Matrix;

/* Returns the profiled rounds that go with so many judged ones, where 0 stands for auto. */
int default_profile_rounds(int judged_rounds);

/* Tells whether a text may name a factor, a level or a workload. */
bool matrix_takes_name(const char *name);

/* Reads a matrix, or fails with all its mistakes. */
Matrix *matrix_load(const char *path, const Overrides *overrides, GError **error);
/*
 * Reads as much as it can, or returns NULL, so that planning can find more mistakes. `path` may be
 * NULL if the overrides vary something.
 */
Matrix *matrix_read(const char *path, const Overrides *overrides, Mistakes *mistakes);
void matrix_free(Matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

/* Returns every choice of one level from each factor. The last factor changes fastest. */
GPtrArray *matrix_combinations(const Matrix *matrix, GError **error);

/* In the next four functions, `levels` is a variant: a level's Node for each factor, in order. */
bool matrix_excludes(const Matrix *matrix, const GPtrArray *levels);
/* Adds the variant to `exclude`, so that the saved matrix leaves it out too. */
void matrix_exclude(Matrix *matrix, const GPtrArray *levels);
/* Returns the Workloads that a variant which is not excluded runs, in order. They are borrowed. */
GPtrArray *matrix_workloads_of(const Matrix *matrix, const GPtrArray *levels);
/*
 * Returns the top's settings, overlaid with the levels', and with those of any `postgres_conf`
 * under `postgres`. Fails where two levels disagree.
 */
Node *matrix_combine(const Matrix *matrix, const GPtrArray *levels, GError **error);
/* Returns the names of the server settings that differ between the levels of some factor. */
GPtrArray *matrix_varied_settings(const Matrix *matrix);

#define SAVED_MATRIX_FILE "matrix.yaml"
#define SAVED_INPUTS_FOLDER "inputs"

/* Writes the matrix as it was run to matrix.yaml, and copies each file that it names to inputs/. */
bool matrix_save(const Matrix *matrix, const char *folder, GError **error);
/* Returns Pairs of each file that the matrix names and its SHA-256, or "" if it is unreadable. */
GPtrArray *matrix_input_checksums(const Matrix *matrix);

/*
 * Logs, reports and the database may quote the matrix or any file that it names. After this call,
 * whatever labrun makes in `folder` is as private as the most private of those files.
 */
void matrix_keep_private(const Matrix *matrix, const char *folder);
