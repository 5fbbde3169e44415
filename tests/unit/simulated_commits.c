#include "simulated_commits.h"

#include <math.h>

#define MARGIN_PCT 2

double random_normal(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

static void add_round(Simulation *simulation, BisectStep *step, double middle_error)
{
    StepRound round = {0};
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (step->candidates[role] == NO_CANDIDATE)
            continue;
        round.logs[role] = simulation->levels[step->candidates[role]] +
                           simulation->trial_deviation * random_normal(simulation->random) +
                           (role == ROLE_MIDDLE ? middle_error : 0);
        step->trials++;
    }
    g_array_append_val(step->rounds, round);
}

/* A step ends as its campaign would: after an even round, with a side or with a verdict. */
static bool has_answer(BisectStep *step)
{
    if (step->kind == STEP_CANDIDATE)
        return step_shown_side(step) != SIDE_UNKNOWN;
    step_conclude(step);
    FamilyTest test = {.estimate = step->estimate};
    stats_judge(&test, 1, step->margin_pct);
    step->verdict = test.verdict;
    return test.verdict != VERDICT_INCONCLUSIVE;
}

static bool measure(Search *search, BisectStep *step, GError **error G_GNUC_UNUSED)
{
    Simulation *simulation = (Simulation *)search;
    step->allowances = (Allowances){.is_sequential = true, .layout_pct = CODE_LAYOUT_PCT};
    step->margin_pct = MARGIN_PCT;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (step->candidates[role] != NO_CANDIDATE &&
            simulation->is_broken[step->candidates[role]]) {
            step->broken = step->candidates[role];
            step->failure = g_strdup("it does not build");
            return true;
        }
    }
    const CandidateId middle = step->candidates[ROLE_MIDDLE];
    const double *levels = simulation->levels;
    const bool misleads = middle == simulation->misleading && !step->is_repeat;
    const double mirrored = misleads ? levels[step->candidates[ROLE_BEFORE]] +
                                           levels[step->candidates[ROLE_AFTER]] - 2 * levels[middle]
                                     : 0;
    do {
        add_round(simulation, step, mirrored);
        add_round(simulation, step, mirrored);
    } while (!has_answer(step) && (int)step->rounds->len < simulation->most_rounds);
    return true;
}

static GPtrArray *branches(Search *search, CandidateId before G_GNUC_UNUSED, CandidateId after,
                           CandidateId *merge, GError **error G_GNUC_UNUSED)
{
    *merge = after;
    const Simulation *simulation = (const Simulation *)search;
    GPtrArray *lines = g_ptr_array_new();
    if (simulation->branch && after == simulation->merge)
        g_ptr_array_add(lines, simulation->branch);
    return lines;
}

Simulation *simulation_new(guint32 seed, double trial_deviation)
{
    static const SearchOps ops = {measure, branches};
    Simulation *simulation = g_new0(Simulation, 1);
    simulation->search.ops = &ops;
    simulation->random = g_rand_new_with_seed(seed);
    simulation->trial_deviation = trial_deviation;
    simulation->most_rounds = 100;
    return simulation;
}

void simulation_free(Simulation *simulation)
{
    search_clear(&simulation->search);
    g_rand_free(simulation->random);
    g_clear_pointer(&simulation->branch, g_array_unref);
    g_free(simulation);
}

void simulation_plant(Simulation *simulation, CandidateId commit, double change)
{
    for (; commit < MOST_SIMULATED; commit++)
        simulation->levels[commit] += change;
}

GArray *line_between(CandidateId first, CandidateId last)
{
    GArray *line = g_array_new(false, false, sizeof(CandidateId));
    for (CandidateId commit = first; commit <= last; commit++)
        g_array_append_val(line, commit);
    return line;
}

GArray *simulation_search(Simulation *simulation, CandidateId last)
{
    g_autoptr(GArray) line = line_between(0, last);
    const bool is_finished = search_run(&simulation->search, line, NULL);
    g_assert_true(is_finished);
    GArray *culprits = g_array_new(false, false, sizeof(CandidateId));
    FOR_EACH_VALUE (const BisectFinding, finding, simulation->search.findings)
        if (finding_is_culprit(finding))
            g_array_append_vals(culprits, &g_array_index(finding->suspects, CandidateId, 1), 1);
    return culprits;
}

Reading *simulate_nights(GRand *random, unsigned count, NightNoise noise, double deviation)
{
    Reading *readings = g_new(Reading, count);
    double value = random_normal(random);
    for (unsigned i = 0; i < count; i++) {
        const double fresh = random_normal(random);
        value = noise == NIGHTS_LINGERING ? 0.5 * value + sqrt(0.75) * fresh : fresh;
        if (noise == NIGHTS_HEAVY_TAILED) {
            double squares = 0;
            for (int freedom = 0; freedom < 3; freedom++)
                squares += pow(random_normal(random), 2);
            value /= sqrt(squares);
        }
        readings[i] = (Reading){.value = deviation * value, .standard_error = NAN};
    }
    return readings;
}
