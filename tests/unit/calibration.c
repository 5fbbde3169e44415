/* Seeded campaigns through the real schedule and analysis. `-m slow` adds the larger designs. */
#include "suite.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "analysis/look.h"
#include "analysis/results.h"
#include "plan/schedule.h"
#include "sample_campaign.h"

/* One standard error of a rate of 5% is then 0.15 points, or 0.31. */
#define CAMPAIGNS (g_test_slow() ? 20000 : 5000)
#define SLACK_PCT (g_test_slow() ? 0.0 : 0.5)
/* A sequential campaign is analysed many times, and its rates lie well below their limit. */
#define SEQUENTIAL_CAMPAIGNS (g_test_slow() ? 2000 : 1000)
#define NOISE 0.02

typedef struct {
    int variants;    /* how many of `names` are used */
    int rounds;      /* the fixed rounds with which the campaign begins; 0 for `rounds: auto` */
    int most_rounds; /* the rounds that the budget allows; 0 if the campaign is never extended */
} Design;

static const char *const names[] = {"4k/mmap", "2m/mmap", "4k/sysv",
                                    "2m/sysv", "1g/mmap", "1g/sysv"};

typedef struct {
    double gain_pct;    /* the effect of 2m pages, which is the only real one */
    double drift;       /* the change in ln(tps) from each trial to the next */
    double extra_noise; /* the added noise of 2m pages, in multiples of the usual noise */
    double failures;    /* the chance that a trial fails */
    double persistence; /* the correlation of one trial's noise with the next one's: AR(1) */
    bool heavy_tails;   /* the noise follows Student's t with three degrees of freedom */
} World;

typedef struct {
    double coverage_pct;    /* the headline's intervals that hold the true effect */
    double winners_pct;     /* the campaigns whose headline says faster or slower */
    double interacting_pct; /* the campaigns that claim an interaction, though none is real */
} Rates;

static double true_log_gain(const World *world, const char *name)
{
    return g_str_has_prefix(name, "2m") ? log1p(world->gain_pct / 100) : 0;
}

/* A campaign that is under way. */
typedef struct {
    const World *world;
    gsl_rng *random;
    const GArray *schedule;
    CampaignRecord *campaign;
    double noise; /* the last trial's, in standard deviations */
} Simulation;

static void run_trial(Simulation *simulation, const ScheduledTrial *scheduled)
{
    const World *world = simulation->world;
    CampaignRecord *campaign = simulation->campaign;
    const double fresh = world->heavy_tails ? gsl_ran_tdist(simulation->random, 3)
                                            : gsl_ran_ugaussian(simulation->random);
    const double kept = campaign->trials->len > 0 ? world->persistence : 0;
    simulation->noise = kept * simulation->noise + sqrt(1 - kept * kept) * fresh;

    const char *name = scheduled->variant->name;
    const double scale = NOISE * (1 + (g_str_has_prefix(name, "2m") ? world->extra_noise : 0));
    const double level = true_log_gain(world, name) + world->drift * campaign->trials->len +
                         scale * simulation->noise;
    TrialRecord *trial = sample_trial(campaign, name, scheduled->round, 1000 * exp(level));
    if (gsl_rng_uniform(simulation->random) < world->failures)
        trial->status = TRIAL_FAILED;
}

static void run_until(Simulation *simulation, int rounds)
{
    CampaignRecord *campaign = simulation->campaign;
    campaign->rounds = rounds;
    while (campaign->trials->len < (unsigned)rounds * campaign->variants->len)
        run_trial(simulation,
                  &g_array_index(simulation->schedule, ScheduledTrial, campaign->trials->len));
}

static bool is_settled(const CampaignRecord *campaign)
{
    g_auto(Look) look = campaign_look(campaign);
    return look.is_settled;
}

/*
 * Every campaign that may be extended is extended, whatever its fixed rounds showed. Those that
 * had a false winner are the likeliest to end with one, so sparing them could only lower the rate.
 */
static CampaignRecord *simulate_campaign(Design design, const World *world, gsl_rng *random,
                                         int seed)
{
    const char *chosen[G_N_ELEMENTS(names)] = {0};
    g_autoptr(GPtrArray) variants = list_new(g_free);
    for (int i = 0; i < design.variants; i++) {
        chosen[i] = names[i];
        g_ptr_array_add(variants, g_memdup2(&(Variant){.name = (char *)names[i]}, sizeof(Variant)));
    }
    CampaignRecord *campaign = sample_campaign(design.rounds, chosen[0], chosen[1], chosen[2],
                                               chosen[3], chosen[4], chosen[5], NULL);
    campaign->margin_pct = 0; /* With a margin, "equivalent" would hide some false winners. */

    g_autoptr(GArray) schedule =
        schedule_new(variants, MAX(design.rounds, design.most_rounds), seed);
    Simulation simulation = {world, random, schedule, campaign, 0};
    run_until(&simulation, design.rounds);
    while (campaign->rounds < design.most_rounds) {
        campaign->design = DESIGN_SEQUENTIAL;
        run_until(&simulation, campaign->rounds + 2);
        if (is_settled(campaign))
            break;
    }
    return campaign;
}

static Rates simulate(Design design, World world)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    const int campaigns = design.most_rounds > 0 ? SEQUENTIAL_CAMPAIGNS : CAMPAIGNS;
    int intervals = 0;
    int covering = 0;
    int winners = 0;
    int interacting = 0;
    for (int seed = 1; seed <= campaigns; seed++) {
        g_autoptr(CampaignRecord) campaign = simulate_campaign(design, &world, random, seed);
        g_autoptr(Results) results = results_new(campaign, NULL, NULL);
        bool names_winner = false;
        FOR_EACH (const Comparison, effect, results_headline(results)) {
            const double truth_pct = 100 * expm1(true_log_gain(&world, effect->subject) -
                                                 true_log_gain(&world, effect->baseline));
            const Estimate *estimate = &effect->estimate;
            intervals += isfinite(estimate->low_pct) ? 1 : 0;
            covering += estimate->low_pct <= truth_pct && truth_pct <= estimate->high_pct;
            names_winner |= effect->verdict == VERDICT_FASTER || effect->verdict == VERDICT_SLOWER;
        }
        winners += names_winner;
        interacting += results->interactions->len > 0;
    }
    gsl_rng_free(random);

    const Rates rates = {100.0 * covering / intervals, 100.0 * winners / campaigns,
                         100.0 * interacting / campaigns};
    g_test_message("%d variants, %d rounds, extended to at most %d: %.2f%% coverage, %.2f%% "
                   "winners, %.2f%% interactions",
                   design.variants, design.rounds, MAX(design.rounds, design.most_rounds),
                   rates.coverage_pct, rates.winners_pct, rates.interacting_pct);
    return rates;
}

/* Lingering noise narrows a fixed design's intervals a little, and only its verdicts allow for it.
 */
static void assert_calibrated(World world, double most_coverage_pct)
{
    const Design designs[] = {{2, 4, 0}, {2, 2, 0}, {2, 10, 0}, {6, 4, 0}, {6, 6, 0}};
    for (size_t i = 0; i < (g_test_slow() ? G_N_ELEMENTS(designs) : 1); i++) {
        const Rates rates = simulate(designs[i], world);
        g_assert_cmpfloat(rates.coverage_pct, >=, (world.persistence > 0 ? 93 : 94) - SLACK_PCT);
        g_assert_cmpfloat(rates.coverage_pct, <=, most_coverage_pct + SLACK_PCT);
        g_assert_cmpfloat(rates.interacting_pct, <=, 5 + SLACK_PCT);
        if (world.gain_pct == 0)
            g_assert_cmpfloat(rates.winners_pct, <=, 5 + SLACK_PCT);
    }
}

static void assert_calibrated_when_stopping(World world)
{
    const Design quick[] = {{2, 0, 16}};
    const Design slow[] = {{2, 0, 60}, {2, 6, 40}, {4, 0, 20}};
    const size_t count = g_test_slow() ? G_N_ELEMENTS(slow) : G_N_ELEMENTS(quick);
    for (size_t i = 0; i < count; i++) {
        const Rates rates = simulate(g_test_slow() ? slow[i] : quick[i], world);
        g_assert_cmpfloat(rates.coverage_pct, >=, 95);
        g_assert_cmpfloat(rates.interacting_pct, <=, 5);
        if (world.gain_pct == 0)
            g_assert_cmpfloat(rates.winners_pct, <=, 5);
        else
            g_assert_cmpfloat(rates.winners_pct, >=, 95);
    }
}

TEST(calibration, plain_noise)
{
    assert_calibrated((World){0}, 96);
}

TEST(calibration, a_true_gain)
{
    assert_calibrated((World){.gain_pct = 5}, 96);
}

TEST(calibration, steady_drift)
{
    assert_calibrated((World){.drift = -0.01}, 100);
}

TEST(calibration, unequal_variances)
{
    assert_calibrated((World){.extra_noise = 4}, 100);
}

TEST(calibration, failed_trials)
{
    assert_calibrated((World){.failures = 0.15}, 100);
}

TEST(calibration, all_troubles_at_once)
{
    assert_calibrated((World){.drift = -0.01, .extra_noise = 4, .failures = 0.15}, 100);
}

TEST(calibration, heavy_tails)
{
    assert_calibrated((World){.heavy_tails = true}, 100);
}

TEST(calibration, lingering_noise)
{
    assert_calibrated((World){.persistence = 0.5}, 100);
}

TEST(calibration, stopping_in_plain_noise)
{
    assert_calibrated_when_stopping((World){0});
}

TEST(calibration, stopping_at_a_true_gain)
{
    assert_calibrated_when_stopping((World){.gain_pct = 5});
}

TEST(calibration, stopping_in_steady_drift)
{
    assert_calibrated_when_stopping((World){.drift = -0.01});
}

TEST(calibration, stopping_in_heavy_tails)
{
    assert_calibrated_when_stopping((World){.heavy_tails = true});
}

TEST(calibration, stopping_in_lingering_noise)
{
    assert_calibrated_when_stopping((World){.persistence = 0.5});
}
