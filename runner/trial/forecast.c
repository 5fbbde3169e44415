#include "trial/forecast.h"

#include <math.h>

#include "base/text.h"

typedef struct {
    GPtrArray *phases; /* Metric: the seconds of each phase, summed over the trials */
    int trials;
} Totals;

struct Forecast {
    double guessed_seconds;
    Totals *all; /* the totals of all variants, which serve one with no good trial yet */
    GHashTable *by_variant;
};

static Totals *totals_new(void)
{
    Totals *totals = g_new(Totals, 1);
    *totals = (Totals){metrics_new(), 0};
    return totals;
}

static void totals_free(Totals *totals)
{
    g_ptr_array_unref(totals->phases);
    g_free(totals);
}

static void totals_add(Totals *totals, const TrialRecord *trial)
{
    FOR_EACH (const Metric, phase, trial->phases)
        metrics_add(totals->phases, phase->name, phase->value);
    totals->trials++;
}

Forecast *forecast_new(double guessed_seconds)
{
    Forecast *forecast = g_new(Forecast, 1);
    *forecast = (Forecast){
        guessed_seconds, totals_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)totals_free)};
    return forecast;
}

void forecast_free(Forecast *forecast)
{
    totals_free(forecast->all);
    g_hash_table_unref(forecast->by_variant);
    g_free(forecast);
}

void forecast_learn(Forecast *forecast, const TrialRecord *trial)
{
    if (trial->status != TRIAL_OK)
        return;
    if (!g_hash_table_contains(forecast->by_variant, trial->variant))
        g_hash_table_insert(forecast->by_variant, g_strdup(trial->variant), totals_new());
    totals_add(g_hash_table_lookup(forecast->by_variant, trial->variant), trial);
    totals_add(forecast->all, trial);
}

double forecast_seconds(const Forecast *forecast, const char *variant, const GPtrArray *spent)
{
    const Totals *totals = g_hash_table_lookup(forecast->by_variant, variant) ?: forecast->all;
    double seconds = totals->trials == 0 ? forecast->guessed_seconds : 0;
    if (totals->trials == 0 && spent)
        FOR_EACH (const Metric, phase, spent)
            seconds -= phase->value;
    FOR_EACH (const Metric, phase, totals->phases) {
        const double done = spent ? fmax(metrics_get(spent, phase->name), 0) : 0;
        seconds += fmax(phase->value / totals->trials - done, 0);
    }
    return fmax(seconds, 0);
}
