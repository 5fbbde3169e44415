/* The keys of a workload that times SQL. Its `scripts` hold that SQL without any COPY rows. */
#pragma once

#include "config/workload.h"

struct Query {
    Setup *timed;         /* the key `query`; NULL after an error */
    Setup *prepare;       /* NULL for none */
    GString *settings;    /* the statements of `prepare` that the timed session must repeat */
    bool switches_timing; /* whether the SQL says by \timing which statements count */
    bool compares_answers;
};
