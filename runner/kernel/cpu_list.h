/* Lists of CPUs in the kernel's notation, such as 0-3,8. */
#pragma once

#include <sched.h>

#include "base/lab.h"

/* Returns the CPUs as a sorted GArray of distinct ints, or NULL if `text` is not such a list. */
GArray *cpu_list_parse(const char *text);
/* Counts the CPUs in a list. Text that is not a list has none. */
unsigned cpu_list_count(const char *text);
/* Counts the CPUs that two valid lists have in common. */
unsigned cpu_list_count_shared(const char *a, const char *b);

/* Reads a list into the set that the scheduler's calls take. Returns false for NULL or bad text. */
bool cpu_set_parse(const char *text, cpu_set_t *cpus);
char *cpu_set_format(const cpu_set_t *cpus);
