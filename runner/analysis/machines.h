#pragma once

#include "analysis/results.h"

char *machine_rounds_text(const MachineResult *machine);
