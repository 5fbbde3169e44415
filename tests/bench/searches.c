/*
 * Runs many simulated bisections or histories, and prints what came of them as one JSON object.
 *
 * usage: searches bisect COUNT CHANGE TRIAL_DEVIATION LAYOUT_DEVIATION
 *        searches history COUNT CHANGE NIGHTS normal|heavy|lingering
 *
 * A change and a deviation are in percent. The nights of a history have a deviation of 2.5%.
 */
#include <math.h>
#include <stdio.h>

#include "../unit/simulated_commits.h"

#define COMMITS 256
#define NIGHT_DEVIATION 0.025
#define MARGIN_PCT 2

typedef struct {
    int right; /* the searches that found the planted change */
    int wrong; /* the searches that named anything else */
    double trials;
} Tally;

static void bisect(Tally *tally, guint32 seed, double change, double deviation, double layout)
{
    g_autoptr(Simulation) simulation = simulation_new(seed, deviation);
    const CandidateId planted = change ? g_rand_int_range(simulation->random, 1, COMMITS + 1) : -1;
    if (change)
        simulation_plant(simulation, planted, change);
    for (int commit = 0; commit <= COMMITS; commit++)
        simulation->levels[commit] += layout * random_normal(simulation->random);

    g_autoptr(GArray) culprits = simulation_search(simulation, COMMITS);
    unsigned right = 0;
    FOR_EACH_VALUE (const CandidateId, culprit, culprits)
        right += *culprit == planted;
    tally->right += right > 0;
    tally->wrong += culprits->len > right;
    tally->trials += simulation->search.trials;
}

static void history(Tally *tally, guint32 seed, double change, unsigned nights, NightNoise noise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree Reading *readings = simulate_nights(random, nights, noise, NIGHT_DEVIATION);
    const unsigned planted = change ? nights / 2 : 0;
    for (unsigned night = planted; night < nights; night++)
        readings[night].value += change;

    g_autoptr(GArray) found = change_points_find(readings, nights, SIGNIFICANCE, MARGIN_PCT);
    unsigned right = 0;
    FOR_EACH_VALUE (const ChangePoint, point, found)
        right += point->earliest < planted && planted <= point->latest;
    tally->right += right > 0;
    tally->wrong += found->len > right;
}

static double share(const char *percent)
{
    return g_ascii_strtod(percent, NULL) / 100;
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fputs("searches: see the usage at the top of its source\n", stderr);
        return 2;
    }
    const guint32 count = g_ascii_strtoull(argv[2], NULL, 10);
    const double change = log1p(share(argv[3]));
    const NightNoise noise = streq(argv[5], "heavy")       ? NIGHTS_HEAVY_TAILED
                             : streq(argv[5], "lingering") ? NIGHTS_LINGERING
                                                           : NIGHTS_NORMAL;
    Tally tally = {0};
    for (guint32 seed = 1; seed <= count; seed++) {
        if (streq(argv[1], "bisect"))
            bisect(&tally, seed, change, share(argv[4]), share(argv[5]));
        else
            history(&tally, seed, change, g_ascii_strtoull(argv[4], NULL, 10), noise);
    }
    printf("{\"right_pct\": %g, \"wrong_pct\": %g, \"trials\": %g}\n", 100.0 * tally.right / count,
           100.0 * tally.wrong / count, tally.trials / count);
    return 0;
}
