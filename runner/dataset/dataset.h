/* A data set: a cluster loaded once, cached by the target, and handed to trials as fresh copies. */
#pragma once

#include "target/target.h"

typedef struct {
    const System *system;
    const GPtrArray *initdb;   /* the options for initdb */
    const Node *initdb_source; /* the place in the matrix that gives them; NULL for none */
    int scale;
    const Setup *setup;         /* the user's own data; NULL for pgbench's tables alone */
    const Workload *writes;     /* the load after which the cluster crashes, or NULL */
    const Workload *loader;     /* the workload whose `setup_command` loads data, or NULL */
    const GPtrArray *variables; /* Pair: the variables that the setup may use */
    const GPtrArray
        *options; /* PgbenchOption: the workload's, of which few concern the data; or NULL */
    const GPtrArray *settings; /* Pair: the variant's settings, of which few concern the data */
} DataSet;

/* A NULL `workload` gives pgbench's tables alone. */
DataSet dataset_for(Target *target, const Variant *variant, const Workload *workload, int scale);
/* Returns a cache key that changes with anything that would change the cluster's contents. */
char *dataset_key(const DataSet *set);

/*
 * Loads a set that the target has claimed and lacks. `log` gets the server's log. Fails with
 * ERROR_INPUT if the user's initdb options or setup are at fault.
 */
bool dataset_load(const DataSet *set, Target *target, Shell *shell, const char *log,
                  GError **error);
/* Puts a pristine copy of the set at the instance's datadir. */
bool dataset_renew(const DataSet *set, Target *target, Instance instance, GError **error);
