/*
 * The options that a workload adds to pgbench's command: those under its key `options`, and those
 * that stand for a key such as `max_tries`.
 */
#pragma once

#include "config/workload_setup.h"

typedef struct {
    char *text;      /* one argument, such as "--fillfactor=90" */
    const char *key; /* the key of the workload that gave it */
    Position at;
    bool shapes_tables; /* whether it is for loading the tables, and so part of the data set */
} PgbenchOption;

GPtrArray *pgbench_options_new(void);
/* Reads `options`, and refuses those that labrun sets itself or could not work with. */
void pgbench_options_read(Fields *fields, GPtrArray *options);
/* Adds the option that stands for a key, whose `node` gives the position. */
void pgbench_options_add_key(GPtrArray *options, const Node *node, const char *value);
/* Refuses options for pgbench's tables where the setup, which may be NULL, replaces the tables. */
void pgbench_options_check_setup(Fields *fields, const GPtrArray *options, const Setup *setup);

/* Returns the options for the tables as one text, which is equal for equal tables. */
char *pgbench_options_of_tables(const GPtrArray *options);
/* Lists the texts, which are borrowed, of the options that stand under the key `options`. */
GPtrArray *pgbench_options_of_user(const GPtrArray *options);
