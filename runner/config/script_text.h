#include "config/workload_scripts.h"
