/* Would a run of pgbench that has failed fail again? */
#pragma once

#include "base/process.h"

/* `server_log` is what the server logged during the run. In doubt, the answer is no. */
bool pgbench_failure_will_repeat(const Output *output, const char *server_log);
