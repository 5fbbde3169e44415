/* Reads what perf.sh prints: the samples of `perf script`, and why some or all may be missing. */
#pragma once

#include "base/process.h"
#include "store/record.h"

typedef struct {
    double period_us;           /* the period of the clock's samples */
    const GArray *own_sessions; /* int: the server's processes that served labrun itself */
    const char *only_program;   /* the name of the one program whose samples count, or NULL */
    bool omits_start_and_exit;  /* whether to leave out the making and the ending of processes */
} PerfReading;

/* Returns a clause that says why perf.sh has exited with a code other than 0. */
char *perf_output_explain_failure(const Output *output);
/* Fills in the profile's stacks and the fields that describe them, or else `no_stacks`. */
void perf_output_read(const Output *output, const PerfReading *reading, ProfileRecord *profile);
