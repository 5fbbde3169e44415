#include "analysis/sizing.h"

#include <math.h>

static void time_rounds(const Results *results, Sizing *sizing)
{
    double seconds = 0;
    double lengthening = 0;
    int trials = 0;
    FOR_EACH (const TrialResult, trial, results->trials) {
        if (trial->record->status != TRIAL_OK)
            continue;
        trials++;
        seconds += trial->record->seconds;
        lengthening +=
            trial->measurements->len * STUDY_MEASUREMENT_SECONDS - trial->record->pgbench_seconds;
    }
    const double share = trials > 0 ? (double)results->variants->len / trials : NAN;
    sizing->round_seconds = seconds * share;
    sizing->long_round_seconds = lengthening > 0 ? (seconds + lengthening) * share : NAN;
    sizing->long_pilot_seconds = STUDY_ROUNDS * sizing->long_round_seconds;
}

static int by_rounds_needed(const void *a, const void *b)
{
    return (*(Comparison *const *)a)->rounds_needed - (*(Comparison *const *)b)->rounds_needed;
}

void results_size_study(Results *results)
{
    Sizing *sizing = &results->sizing;
    time_rounds(results, sizing);
    sizing->open = g_ptr_array_new();
    FOR_EACH (Comparison, effect, results_headline(results))
        if (effect->rounds_needed > 0)
            g_ptr_array_add(sizing->open, effect);
    FOR_EACH (Comparison, cell, results->comparisons)
        if (cell->rounds_needed > 0 && cell->coverage == COVERAGE_HIDES_LOSS)
            g_ptr_array_add(sizing->open, cell);
    g_ptr_array_sort(sizing->open, by_rounds_needed);
    FOR_EACH (const Comparison, open, sizing->open)
        sizing->rounds = open->rounds_needed;
    sizing->rounds_are_estimated = sizing->rounds > 0;
    if (!sizing->rounds_are_estimated)
        sizing->rounds = MAX(STUDY_ROUNDS, results->campaign->rounds);
    sizing->seconds = sizing->rounds * sizing->round_seconds;
}
