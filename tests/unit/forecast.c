#include "suite.h"

#include "sample_campaign.h"
#include "trial/forecast.h"

static TrialRecord *trial_taking(CampaignRecord *campaign, const char *variant, double booting,
                                 double measuring)
{
    TrialRecord *trial = sample_trial(campaign, variant, 1, 100);
    g_ptr_array_set_size(trial->phases, 0);
    metrics_add(trial->phases, "booting", booting);
    metrics_add(trial->phases, "measuring", measuring);
    return trial;
}

TEST(forecast, each_variant_has_its_own_pace)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", "1g/mmap", NULL);
    g_autoptr(Forecast) forecast = forecast_new(99);
    g_assert_cmpfloat(forecast_seconds(forecast, "4k/mmap", NULL), ==, 99);

    TrialRecord *failed = trial_taking(campaign, "4k/mmap", 1000, 0);
    failed->status = TRIAL_FAILED;
    forecast_learn(forecast, failed);
    forecast_learn(forecast, trial_taking(campaign, "4k/mmap", 4, 30));
    forecast_learn(forecast, trial_taking(campaign, "4k/mmap", 6, 30));
    forecast_learn(forecast, trial_taking(campaign, "1g/mmap", 20, 30));
    g_assert_cmpfloat(forecast_seconds(forecast, "4k/mmap", NULL), ==, 35);
    g_assert_cmpfloat(forecast_seconds(forecast, "1g/mmap", NULL), ==, 50);
    g_assert_cmpfloat(forecast_seconds(forecast, "2m/mmap", NULL), ==, 40);
}

TEST(forecast, a_slow_boot_does_not_shorten_the_measurement)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(1, "4k/mmap", NULL);
    g_autoptr(Forecast) forecast = forecast_new(99);
    const GPtrArray *spent = trial_taking(campaign, "4k/mmap", 25, 10)->phases;
    g_assert_cmpfloat(forecast_seconds(forecast, "4k/mmap", spent), ==, 64);
    forecast_learn(forecast, trial_taking(campaign, "4k/mmap", 5, 30));
    g_assert_cmpfloat(forecast_seconds(forecast, "4k/mmap", spent), ==, 20);
}
