/* Warnings that throughput did not hold steady: in a measurement, in a trial, or in the campaign.
 */
#pragma once

#include "analysis/results.h"

void warn_of_trends(Results *results);
