/* Lists of CPUs, such as 0-3,8, as the sets that the scheduler's calls take. */
#pragma once

#include <sched.h>

#include "base/lab.h"

/* False for NULL, and for text that is not wholly such a list. */
bool cpu_set_parse(const char *text, cpu_set_t *cpus);
char *cpu_set_format(const cpu_set_t *cpus);
