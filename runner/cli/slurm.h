#include "fleet/slurm.h"
