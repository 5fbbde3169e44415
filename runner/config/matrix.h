/* A matrix: the description of one experiment. */
#pragma once

#include "config/override.h"
#include "config/settings.h"
#include "config/workload.h"

typedef struct {
    char *name;
    char *description; /* may be NULL */
    int rounds;
    double margin_pct;
    bool has_quick;
    bool quick; /* that section was applied */
    bool reboots_each_measurement;
    enum {
        TARGET_VM,
        TARGET_OTHER
    } target;             /* superseded by Target.is_disposable */
    GPtrArray *workloads; /* Workload */
    Node *document;       /* with overrides applied; it owns the nodes below */
    Node *factors;        /* a map of factors, each a map of levels, each a map of settings */
    Node *exclude;        /* may be NULL */
    Node *top;            /* the settings that stand at the top (a copy) */

    /* What its mistakes leave in doubt, so that no others are derived from them. */
    GPtrArray *flawed;     /* levels, and `top` (borrowed) */
    bool variants_unknown; /* `factors` or `exclude` could not be read */
} Matrix;

/* Fails with all its mistakes. */
Matrix *matrix_load(const char *path, const Overrides *overrides, GError **error);
/* Reads all that it can, so that planning can find more mistakes. NULL if that is nothing. */
Matrix *matrix_read(const char *path, const Overrides *overrides, Mistakes *mistakes);
void matrix_free(Matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

/* `levels` has a level's node for each factor, in order. */
bool matrix_excludes(const Matrix *matrix, const GPtrArray *levels);
/* Adds that one variant to `exclude`, so that the saved matrix leaves it out too. */
void matrix_exclude(Matrix *matrix, const GPtrArray *levels);
/* The top's settings with those of the levels over them. Fails where two levels disagree. */
Node *matrix_combine(const Matrix *matrix, const GPtrArray *levels, GError **error);
/* The names of the server settings that a factor sets, unless it does so alike in all levels. */
GPtrArray *matrix_varied_settings(const Matrix *matrix);

#define SAVED_MATRIX_FILE "matrix.yaml"
#define SAVED_INPUTS_FOLDER "inputs"

/* Writes matrix.yaml as it was run, with a copy of each file that it names in inputs/. */
bool matrix_save(const Matrix *matrix, const char *folder, GError **error);
/* Pairs of each file that it names and its SHA-256, which is empty if it cannot be read. */
GPtrArray *matrix_input_checksums(const Matrix *matrix);
