/* A data set: a cluster loaded once, cached by the target, and handed to trials as fresh copies. */
#pragma once

#include "target/target.h"

typedef struct {
    const System *system;
    const GPtrArray *initdb;
    int scale;
    const Setup *setup;         /* NULL for pgbench's tables alone */
    const GPtrArray *variables; /* Pair; for the setup */
    const GPtrArray *settings;  /* Pair; the variant's, of which few concern the data */
} DataSet;

/* `workload` may be NULL, for pgbench's tables alone. */
DataSet dataset_for(Target *target, const Variant *variant, const Workload *workload, int scale);
/* Changes with anything that would change the cluster's contents. */
char *dataset_key(const DataSet *set);

/* Loads a set that the target has claimed and lacks. `log` gets the server's log. */
bool dataset_load(const DataSet *set, Target *target, Shell *shell, const char *log,
                  GError **error);
/* Puts a pristine copy in place. */
bool dataset_renew(const DataSet *set, Target *target, GError **error);
