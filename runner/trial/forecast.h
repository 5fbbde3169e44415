/* Forecasts the time left, from how long each phase of each variant's good trials has taken. */
#pragma once

#include "store/record.h"

typedef struct Forecast Forecast;

/* `guessed_seconds` is a trial's length until the first good trial has been timed. */
Forecast *forecast_new(double guessed_seconds);
void forecast_free(Forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_free)

void forecast_learn(Forecast *forecast, const TrialRecord *trial);
/*
 * Returns the time that a trial of this variant still needs after the phases in `spent`, which may
 * be NULL. A phase that ran late does not shorten the others.
 */
double forecast_seconds(const Forecast *forecast, const char *variant, const GPtrArray *spent);
