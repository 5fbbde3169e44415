/* The machines that shared a campaign, and where they disagree. */
#pragma once

#include "analysis/rounds.h"

/* Fills `machines`, once the headline is known. */
void fleet_describe(Results *results, const Rounds *rounds);
void machine_result_free(MachineResult *machine);
/* "1-2, 5" */
char *machine_rounds_text(const MachineResult *machine);
void warn_of_fleet(Results *results);
