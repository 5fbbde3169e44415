/* Warnings that the machine, or the segment's place in it, may be behind a difference. */
#pragma once

#include "analysis/results.h"

/* Its kernel then still calls the page size 4 kB. */
bool segment_is_on_thp(const VariantResult *variant);
void warn_of_machine(Results *results);

/* "node 0: 48%, node 1: 52%", over the variant's good trials; NULL where unknown. */
char *placement_text(const Results *results, const VariantRecord *variant);
