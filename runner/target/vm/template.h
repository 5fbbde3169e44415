#include "target/vm/hypervisor.h"
