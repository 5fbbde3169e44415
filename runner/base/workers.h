/* Workers: forked copies of this process that run side by side. Start them before any thread. */
#pragma once

#include "base/lab.h"

/* The function that a worker runs, without standard input. The worker prints its own error. */
typedef bool Work(unsigned index, const void *context, GError **error);

typedef enum {
    WORK_DONE,
    WORK_REFUSED, /* a failure with ERROR_INPUT */
    WORK_FAILED,
} WorkOutcome;

/*
 * Runs one worker for each name, which labels that worker's messages. Returns a GArray of their
 * WorkOutcomes. The workers get every signal that this process gets, and SIGTERM if it is killed.
 */
GArray *workers_run(const GPtrArray *names, Work *work, const void *context);
