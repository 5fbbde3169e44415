#include "target/vm/disk.h"
