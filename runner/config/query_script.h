/* Reads the psql script of a `query` or a `prepare`, statement by statement. */
#pragma once

#include "base/lab.h"

/* psql prints these lines around each EXPLAIN that labrun has added. query-answer.sh knows them. */
#define PLAN_BEGINS "labrun-plan-begins"
#define PLAN_ENDS "labrun-plan-ends"
/* The psql variable that names the folder for the plans. */
#define PLANS_VARIABLE "labrun_plans"

typedef struct {
    GString *code;        /* the script without its comments and COPY rows, on the same lines */
    GString *settings;    /* its statements that set up the session: SET, RESET and LOAD */
    GArray *explains;     /* the commands that query_script_with_plans() inserts */
    bool switches_timing; /* whether it has a \timing of its own */
    bool has_work;        /* whether it has a statement, a \copy or an included script */
} QueryScript;

QueryScript *query_script_read(GBytes *text);
void query_script_free(QueryScript *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(QueryScript, query_script_free)

/*
 * Returns the script with an EXPLAIN beside each statement that has a plan, and on the same line.
 * Each writes a file whose name starts with `number`, and the names sort in the script's order.
 */
GBytes *query_script_with_plans(GBytes *text, unsigned number);
