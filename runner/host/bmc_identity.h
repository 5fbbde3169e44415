#include "host/host_checks.h"
