/* The tests of sampled times: their arithmetic, and how often they name noise. */
#include "suite.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "stats/time_change.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

TEST(time_change, the_interval_is_that_of_a_paired_t_test)
{
    const TimePair pairs[] = {{30, 10, 0}, {34, 12, 0}, {27, 9, 0}, {33, 9, 0}};
    const TimeChange change = time_change_estimate(pairs, 4, false);
    g_assert_cmpfloat(change.baseline, ==, 10);
    g_assert_cmpfloat(change.change, ==, 21);
    /* The differences have a variance of 20 / 3, and t has its 97.5% point at 3.182446. */
    g_assert_cmpfloat_with_epsilon(change.high - 21, 3.182446 * sqrt(20.0 / 3) / 2, 1e-5);
    g_assert_cmpfloat_with_epsilon(21 - change.low, change.high - 21, 1e-9);
    g_assert_cmpfloat(time_change_estimate(pairs, 4, true).high, >, change.high);
    g_assert_true(isnan(time_change_estimate(pairs, 3, true).p));
    g_assert_true(isnan(time_change_estimate(pairs, 1, false).p));
}

TEST(time_change, one_sample_against_none_in_every_round_shows_nothing)
{
    const TimePair pairs[] = {{1, 0, 1}, {1, 0, 1}, {1, 0, 1}, {1, 0, 1}};
    const TimeChange change = time_change_estimate(pairs, 4, false);
    g_assert_cmpfloat(change.low, <, 0);
    g_assert_cmpfloat(change.p_relative, >, 0.1);
}

TEST(time_change, the_correction_weighs_each_change_by_its_time)
{
    const TimeChange changes[] = {
        {.subject = 50, .baseline = 30, .p = 0.001, .p_relative = 0.008},
        {.subject = 10, .baseline = 5, .p = 0.001, .p_relative = 0.003},
        {.subject = 4, .baseline = 1, .p = 0.3, .p_relative = 0.0001},
        {.subject = 900, .baseline = 900, .p = NAN, .p_relative = NAN},
    };
    double p[4];
    time_changes_adjust(changes, 4, 2, p);
    g_assert_cmpfloat_with_epsilon(p[0], 2 * 2 * 0.008 * 95 / 80, 1e-12);
    g_assert_cmpfloat_with_epsilon(p[1], p[0], 1e-12);
    g_assert_cmpfloat(p[2], ==, 0.3);
    g_assert_true(isnan(p[3]));
}

#define FUNCTIONS 60
#define MOST_ROUNDS 12
#define CAMPAIGNS 300

typedef struct {
    double samples;    /* of one trial */
    double trial_sd;   /* the noise that all of a trial's functions share */
    double own_sd;     /* the noise of each function by itself */
    double lingering;  /* the correlation of a trial's shared noise with the previous trial's */
    double burst_rate; /* the chance that a trial runs each third function at all; 0 for always */
    double planted;    /* the samples of one more function, which only the subject runs */
    int rounds;
    bool is_sequential;
} Simulation;

static double draw(const Simulation *simulation, const gsl_rng *random, int function, double speed)
{
    if (simulation->burst_rate > 0 && function % 3 == 1 &&
        gsl_rng_uniform(random) > simulation->burst_rate)
        return 0;
    /* The functions' shares fall off as in a real profile. */
    const double mean = simulation->samples / (4.7 * (function + 1));
    return gsl_ran_poisson(random,
                           mean * exp(speed + gsl_ran_gaussian(random, simulation->own_sd)));
}

/* The last function is the planted one. Each even round mirrors the one before it. */
static void simulate(const Simulation *simulation, const gsl_rng *random, TimeChange *changes)
{
    TimePair pairs[FUNCTIONS + 1][MOST_ROUNDS];
    double speed = gsl_ran_gaussian(random, simulation->trial_sd);
    for (int round = 0; round < simulation->rounds; round++) {
        double speeds[2];
        for (int turn = 0; turn < 2; turn++)
            speed = speeds[(round + turn) % 2] =
                simulation->lingering * speed +
                gsl_ran_gaussian(random,
                                 simulation->trial_sd * sqrt(1 - pow(simulation->lingering, 2)));
        for (int function = 0; function < FUNCTIONS; function++) {
            const double subject = draw(simulation, random, function, speeds[0]);
            const double baseline = draw(simulation, random, function, speeds[1]);
            pairs[function][round] = (TimePair){subject, baseline, subject + baseline};
        }
        const double planted = gsl_ran_poisson(random, simulation->planted * exp(speeds[0]));
        pairs[FUNCTIONS][round] = (TimePair){planted, 0, planted};
    }
    for (int function = 0; function <= FUNCTIONS; function++)
        changes[function] =
            time_change_estimate(pairs[function], simulation->rounds, simulation->is_sequential);
}

typedef struct {
    double false_pct; /* the campaigns that named a function which is the same on both sides */
    double found_pct; /* those that named the planted function */
} Rates;

/* A campaign has two families, as one with wait events and functions does. */
static Rates rates_of(Simulation simulation)
{
    g_autoptr(gsl_rng) random = gsl_rng_alloc(gsl_rng_mt19937);
    const int campaigns = g_test_slow() ? 10 * CAMPAIGNS : CAMPAIGNS;
    Rates rates = {0};
    for (int campaign = 0; campaign < campaigns; campaign++) {
        bool named_noise = false;
        for (int family = 0; family < 2; family++) {
            TimeChange changes[FUNCTIONS + 1];
            double p[FUNCTIONS + 1];
            simulate(&simulation, random, changes);
            time_changes_adjust(changes, FUNCTIONS + 1, 2, p);
            for (int function = 0; function < FUNCTIONS; function++)
                named_noise |= p[function] < SIGNIFICANCE;
            rates.found_pct += p[FUNCTIONS] < SIGNIFICANCE ? 50.0 / campaigns : 0;
        }
        rates.false_pct += named_noise ? 100.0 / campaigns : 0;
    }
    g_test_message("%d rounds: %.1f%% named noise, and %.1f%% the planted function",
                   simulation.rounds, rates.false_pct, rates.found_pct);
    return rates;
}

TEST(time_change, identical_variants_seldom_name_anything)
{
    const Simulation simulations[] = {
        {.rounds = 6, .samples = 200},
        {.rounds = 6, .samples = 8000, .trial_sd = 0.1},
        {.rounds = 3, .samples = 8000, .trial_sd = 0.1, .own_sd = 0.1},
        {.rounds = 12, .samples = 8000, .trial_sd = 0.3, .own_sd = 0.05, .lingering = 0.5},
        {.rounds = 6, .samples = 8000, .own_sd = 0.5},
        {.rounds = 6, .samples = 8000, .trial_sd = 0.05, .burst_rate = 0.5},
        {.rounds = 12, .samples = 8000, .own_sd = 0.5, .is_sequential = true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(simulations); i++)
        g_assert_cmpfloat(rates_of(simulations[i]).false_pct, <=, 100 * SIGNIFICANCE);
}

/* Work that comes in half of all trials falls on one side four times running with a chance of 1%.
 */
TEST(time_change, four_rounds_cannot_rule_out_every_run_of_bursts)
{
    const Simulation bursts = {.rounds = 4, .samples = 8000, .trial_sd = 0.05, .burst_rate = 0.5};
    g_assert_cmpfloat(rates_of(bursts).false_pct, <=, 10);
}

TEST(time_change, a_new_function_is_named_even_on_a_noisy_machine)
{
    const Simulation small = {.rounds = 6, .samples = 8000, .trial_sd = 0.1, .planted = 80};
    g_assert_cmpfloat(rates_of(small).found_pct, >=, 95);
    const Simulation noisy = {.rounds = 4, .samples = 8000, .trial_sd = 0.3, .planted = 800};
    g_assert_cmpfloat(rates_of(noisy).found_pct, >=, 95);
}
