#include "kernel/cpu_list.h"
