/* Copies of this process that work side by side. Start them while it has only one thread. */
#pragma once

#include "base/lab.h"

/* Runs in the copy, which has no standard input. Its error is printed there. */
typedef bool Work(unsigned index, const void *context, GError **error);

typedef enum {
    WORK_DONE,
    WORK_REFUSED, /* with ERROR_INPUT */
    WORK_FAILED,
} WorkOutcome;

/*
 * Starts one for each name, which labels its messages, and returns a GArray of their WorkOutcome.
 * They get each signal that this process does, and SIGTERM should it be killed.
 */
GArray *workers_run(const GPtrArray *names, Work *work, const void *context);
