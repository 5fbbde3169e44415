/* Lists of CPUs in the kernel's notation: 0-3,8. */
#pragma once

#include "base/lab.h"

/* The CPUs as a GArray of int, ascending and each once; NULL for text that is no such list. */
GArray *cpu_list_parse(const char *text);
unsigned cpu_list_count(const char *text);
/* How many CPUs two valid lists have in common. */
unsigned cpu_list_count_shared(const char *a, const char *b);
