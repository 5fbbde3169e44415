#include "host/test_boot.h"
