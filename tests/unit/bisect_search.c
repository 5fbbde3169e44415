/* The search of a bisection, driven by simulated commits. */
#include <math.h>

#include "simulated_commits.h"
#include "suite.h"

#define QUIET 0.002

static const BisectFinding *finding_at(const Simulation *simulation, unsigned index)
{
    g_assert_cmpuint(index, <, simulation->search.findings->len);
    return &g_array_index(simulation->search.findings, BisectFinding, index);
}

static void assert_culprits(Simulation *simulation, CandidateId last, const char *expected)
{
    g_autoptr(GArray) culprits = simulation_search(simulation, last);
    g_autoptr(GString) found = g_string_new(NULL);
    FOR_EACH_VALUE (const CandidateId, culprit, culprits)
        g_string_append_printf(found, "%s%d", found->len ? " " : "", *culprit);
    g_assert_cmpstr(found->str, ==, expected);
}

TEST(bisect, finds_a_loss_or_a_gain_at_every_place)
{
    for (CandidateId last = 1; last <= 9; last++) {
        for (CandidateId planted = 1; planted <= last; planted++) {
            g_autoptr(Simulation) simulation = simulation_new(planted, QUIET);
            const double change = planted % 2 ? -0.2 : 0.2;
            simulation_plant(simulation, planted, change);
            g_autofree char *expected = g_strdup_printf("%d", planted);
            assert_culprits(simulation, last, expected);

            const BisectFinding *finding = finding_at(simulation, 0);
            g_assert_cmpfloat_with_epsilon(finding->confirmation->estimate.effect_pct,
                                           100 * expm1(change), 1);
            g_assert_cmpfloat_with_epsilon(finding->share_pct, 100, 5);
            g_autoptr(GArray) line = line_between(0, last);
            g_assert_cmpint((int)simulation->search.steps->len, <=, search_likely_steps(line));
        }
    }
}

TEST(bisect, ends_that_do_not_differ_end_the_search)
{
    g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
    /* A change that is undone again is no difference between the ends. */
    simulation_plant(simulation, 10, -0.2);
    simulation_plant(simulation, 50, 0.2);
    assert_culprits(simulation, 64, "");
    g_assert_cmpuint(simulation->search.steps->len, ==, 1);
    g_assert_cmpuint(simulation->search.findings->len, ==, 0);
}

TEST(bisect, two_commits_that_share_a_change_are_both_found)
{
    const CandidateId pairs[][2] = {{10, 50}, {3, 7}, {40, 41}, {1, 64}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
        simulation_plant(simulation, pairs[i][0], -0.07);
        simulation_plant(simulation, pairs[i][1], -0.13);
        g_autofree char *expected = g_strdup_printf("%d %d", pairs[i][0], pairs[i][1]);
        assert_culprits(simulation, 64, expected);
        g_assert_cmpfloat_with_epsilon(finding_at(simulation, 0)->share_pct, 35, 4);
        g_assert_cmpfloat_with_epsilon(simulation->search.left.effect_pct, 0, 1);
    }
}

TEST(bisect, in_noise_the_rest_of_a_change_is_searched_too)
{
    int both = 0;
    for (guint32 seed = 1; seed <= 100; seed++) {
        g_autoptr(Simulation) simulation = simulation_new(seed, 0.02);
        simulation_plant(simulation, 10, -0.05);
        simulation_plant(simulation, 50, -0.1);
        g_autoptr(GArray) culprits = simulation_search(simulation, 64);
        FOR_EACH_VALUE (const CandidateId, culprit, culprits)
            g_assert_true(*culprit == 10 || *culprit == 50);
        both += culprits->len == 2;
    }
    g_assert_cmpint(both, >=, 85);
}

TEST(bisect, a_small_rest_is_stated_and_not_searched)
{
    g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
    simulation_plant(simulation, 10, -0.3);
    simulation_plant(simulation, 50, -0.04);
    assert_culprits(simulation, 64, "10");
    const Change left = simulation->search.left;
    g_assert_cmpfloat(left.low_pct, <, 100 * expm1(-0.04));
    g_assert_cmpfloat(left.high_pct, >, 100 * expm1(-0.04));
    g_assert_cmpfloat(left.high_pct, <, 0);
}

TEST(bisect, a_slope_has_no_culprit)
{
    g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
    for (CandidateId commit = 1; commit <= 32; commit++)
        simulation_plant(simulation, commit, -0.002);
    assert_culprits(simulation, 32, "");
    g_assert_false(finding_at(simulation, 0)->is_confirmed);
    g_assert_cmpfloat(simulation->search.left.effect_pct, ==, simulation->search.whole.effect_pct);
}

TEST(bisect, a_run_of_broken_commits_costs_few_steps)
{
    g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
    simulation_plant(simulation, 55, -0.2);
    for (CandidateId commit = 20; commit <= 44; commit++)
        simulation->is_broken[commit] = true;
    assert_culprits(simulation, 64, "55");
    g_assert_cmpuint(simulation->search.steps->len, <=, 11);
}

TEST(bisect, a_culprit_among_broken_commits_is_not_singled_out)
{
    g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
    simulation_plant(simulation, 21, -0.2);
    simulation->is_broken[20] = simulation->is_broken[21] = true;
    assert_culprits(simulation, 64, "");
    const BisectFinding *finding = finding_at(simulation, 0);
    g_assert_true(finding->is_confirmed);
    g_assert_cmpuint(finding->suspects->len, ==, 4);
    g_assert_cmpint(line_at(finding->suspects, 0), ==, 19);
}

TEST(bisect, a_step_that_went_the_wrong_way_is_corrected)
{
    const CandidateId planted[] = {9, 55};
    for (size_t i = 0; i < G_N_ELEMENTS(planted); i++) {
        g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
        simulation_plant(simulation, planted[i], -0.2);
        simulation->misleading = 32;
        g_autofree char *expected = g_strdup_printf("%d", planted[i]);
        assert_culprits(simulation, 64, expected);
        g_assert_cmpuint(simulation->search.findings->len, ==, 1);
    }
}

/* The branch's commits are 100 to 108, and lie lower than the main line as a whole. */
static Simulation *merging(double change_in_branch)
{
    Simulation *simulation = simulation_new(1, QUIET);
    simulation_plant(simulation, 5, -0.2);
    simulation_plant(simulation, 100, -0.5);
    simulation_plant(simulation, 106, change_in_branch);
    simulation->merge = 5;
    simulation->branch = line_between(100, 108);
    return simulation;
}

TEST(bisect, a_merge_leads_into_its_branch)
{
    g_autoptr(Simulation) simulation = merging(-0.2);
    assert_culprits(simulation, 16, "106");
    g_assert_cmpint(finding_at(simulation, 0)->merge, ==, 5);

    g_autoptr(Simulation) innocent_branch = merging(0);
    assert_culprits(innocent_branch, 16, "5");
}

TEST(bisect, a_branch_with_broken_ends_does_not_make_its_merge_the_culprit)
{
    g_autoptr(Simulation) simulation = merging(-0.2);
    simulation->is_broken[100] = simulation->is_broken[108] = true;
    assert_culprits(simulation, 16, "106");

    g_autoptr(Simulation) hidden = merging(-0.2);
    for (CandidateId commit = 106; commit <= 108; commit++)
        hidden->is_broken[commit] = true;
    assert_culprits(hidden, 16, "");
    g_assert_true(finding_is_cause(finding_at(hidden, 0)));
    g_assert_cmpuint(finding_at(hidden, 0)->open_branches->len, ==, 1);
}

TEST(bisect, a_loss_that_was_reverted_is_no_culprit)
{
    g_autoptr(Simulation) simulation = simulation_new(1, QUIET);
    simulation_plant(simulation, 30, -0.7);
    simulation_plant(simulation, 35, 0.7);
    simulation_plant(simulation, 50, -0.1);
    assert_culprits(simulation, 64, "50");
    g_assert_true(finding_at(simulation, 0)->is_undone);
    g_assert_true(finding_at(simulation, 1)->is_opposite);

    g_autoptr(Simulation) half_repaired = simulation_new(1, QUIET);
    simulation_plant(half_repaired, 30, -0.7);
    simulation_plant(half_repaired, 35, 0.6);
    assert_culprits(half_repaired, 64, "30");
    g_assert_cmpint(line_at(finding_at(half_repaired, 1)->suspects, 1), ==, 35);
}

TEST(bisect, noise_seldom_gives_a_wrong_culprit)
{
    int named_in_noise = 0;
    int missed = 0;
    int trials = 0;
    const int searches = 400;
    for (int seed = 1; seed <= searches; seed++) {
        g_autoptr(Simulation) flat = simulation_new(seed, 0.025);
        g_autoptr(GArray) none = simulation_search(flat, 256);
        named_in_noise += none->len > 0;

        g_autoptr(Simulation) simulation = simulation_new(seed, 0.025);
        const CandidateId planted = g_rand_int_range(simulation->random, 1, 257);
        simulation_plant(simulation, planted, -0.05);
        g_autoptr(GArray) culprits = simulation_search(simulation, 256);
        missed += culprits->len != 1 || line_at(culprits, 0) != planted;
        trials += simulation->search.trials;
    }
    g_assert_cmpint(named_in_noise, <=, searches / 20);
    g_assert_cmpint(missed, <=, searches / 20);
    g_assert_cmpint(trials / searches, <=, 220);
}
