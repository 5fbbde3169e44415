/* The trial loop and its scheduler, on the fake target: retries, giving up, signals and resume. */
#include "suite.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/text.h"
#include "fake_target.h"
#include "matrix_fixture.h"
#include "store_fixture.h"

/* A campaign of the variants a and b. */
typedef struct {
    Plan *plan;
    char *results;
    char *locks;
    HostGroup group; /* of two hosts, for the tests that pass it to a run */
} Fixture;

static Fixture fixture_of(int rounds)
{
    g_autofree char *text = g_strdup_printf("rounds: %d\nfactors: {run: {a: {}, b: {}}}", rounds);
    char *locks = empty_folder();
    return (Fixture){plan_of(text, NULL), empty_folder(), locks, {.locks = locks, .size = 2}};
}

static void fixture_clear(Fixture *fixture)
{
    plan_free(fixture->plan);
    g_free(fixture->results);
    g_free(fixture->locks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_clear)

static void finish(const Fixture *fixture, FakeRun run)
{
    g_autoptr(GError) error = NULL;
    const bool finished = fake_campaign_run(&run, fixture->plan, fixture->results, &error);
    g_assert_no_error(error);
    g_assert_true(finished);
}

static void stop_early(const Fixture *fixture, FakeRun run, const char *pattern)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(fake_campaign_run(&run, fixture->plan, fixture->results, &error));
    g_assert_error(error, LAB_ERROR, ERROR_NOT_READY);
    if (!g_pattern_match_simple(pattern, error->message))
        g_error("expected an error like \"%s\", not: %s", pattern, error->message);
}

static void run_until_killed(const Fixture *fixture, FakeRun run)
{
    const int status = fake_campaign_run_in_child(&run, fixture->plan, fixture->results);
    g_assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* Compares an SQL expression's value for each stored attempt of a variant, or of all for "%". */
static void assert_stored(const Fixture *fixture, const char *variant, const char *expression,
                          const char *expected)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT %s FROM trials WHERE variant_name LIKE '%s' ORDER BY id", expression, variant);
    g_autofree char *lines = ask_stored(fixture->results, sql);
    g_assert_cmpstr(g_strdelimit(g_strchomp(lines), "\n", ' '), ==, expected);
}

/* An attempt is written as ROUND.ATTEMPT:OUTCOME, where a failure's outcome is its cause. */
#define ATTEMPT "round || '.' || attempt || ':' || coalesce(cause, status)"
#define ATTEMPT_ON_MACHINE ATTEMPT " || '@' || coalesce(machine, 'unknown')"

static void assert_said(const char *words)
{
    g_autofree char *messages = fake_campaign_messages();
    if (!strstr(messages, words))
        g_error("expected \"%s\" in: %s", words, messages);
}

/* The name of the variant at that place of the schedule, from 0. */
static const char *scheduled_at(const Fixture *fixture, unsigned index)
{
    return g_array_index(fixture->plan->schedule, ScheduledTrial, index).variant->name;
}

TEST(trial_loop, runs_each_trial_once_in_the_order_of_the_schedule)
{
    g_auto(Fixture) fixture = fixture_of(3);
    finish(&fixture, (FakeRun){0});
    g_autoptr(GPtrArray) folders = list_new(g_free);
    for (unsigned i = 0; i < 6; i++)
        strings_add(folders, "trials/%03u-%s", i + 1, scheduled_at(&fixture, i));
    g_autofree char *expected = strings_join(folders, " ");
    assert_stored(&fixture, "%", "folder", expected);
    assert_stored(&fixture, "%", ATTEMPT, "1.1:ok 1.1:ok 2.1:ok 2.1:ok 3.1:ok 3.1:ok");
    assert_said("trial 6 of 6");

    finish(&fixture, (FakeRun){0});
    assert_stored(&fixture, "%", "folder", expected);
}

TEST(trial_loop, a_shard_runs_only_its_own_rounds)
{
    g_auto(Fixture) fixture = fixture_of(4);
    fixture.plan->shard = (Shard){2, 2};
    finish(&fixture, (FakeRun){0});
    assert_stored(&fixture, "%", "round", "3 3 4 4");
    assert_said("trial 5 of 8");
}

TEST(trial_loop, retries_at_once_and_stores_the_cause_of_each_failure)
{
    g_auto(Fixture) fixture = fixture_of(1);
    finish(&fixture, (FakeRun){.variant = scheduled_at(&fixture, 0),
                               .outcomes = {FAKE_NO_BOOT, FAKE_LOST, FAKE_TIMEOUT},
                               .retries = 3});
    assert_stored(&fixture, "%", ATTEMPT, "1.1:no_boot 1.2:target_lost 1.3:timeout 1.4:ok 1.1:ok");
    assert_said("retry 3 of 3");
}

TEST(trial_loop, each_trial_has_a_limited_number_of_retries)
{
    g_auto(Fixture) fixture = fixture_of(2);
    finish(&fixture,
           (FakeRun){.variant = "b", .outcomes = {FAKE_LOST, FAKE_LOST, FAKE_LOST}, .retries = 1});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:target_lost 1.2:target_lost 2.1:target_lost 2.2:ok");
}

TEST(trial_loop, a_failed_step_is_not_retried_and_resume_leaves_it)
{
    g_auto(Fixture) fixture = fixture_of(2);
    finish(&fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_FAILED_STEP}, .retries = 3});
    finish(&fixture, (FakeRun){.retries = 3});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:other 2.1:ok");
}

TEST(trial_loop, gives_up_a_variant_that_fails_to_boot_in_two_trials_in_a_row)
{
    g_auto(Fixture) fixture = fixture_of(5);
    finish(&fixture, (FakeRun){.variant = "b",
                               .outcomes = {FAKE_NO_BOOT, FAKE_OK, FAKE_NO_BOOT, FAKE_NO_BOOT}});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:no_boot 2.1:ok 3.1:no_boot 4.1:no_boot 5.1:no_boot");
    assert_stored(&fixture, "b", "started_at IS NOT NULL", "1 1 1 1 0");
    assert_stored(&fixture, "a", "status", "ok ok ok ok ok");
}

TEST(trial_loop, a_failure_that_would_repeat_ends_its_variant)
{
    g_auto(Fixture) fixture = fixture_of(3);
    finish(&fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_BAD_SETTING}, .retries = 3});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:other 2.1:other 3.1:other");
    assert_stored(&fixture, "b", "started_at IS NOT NULL", "1 0 0");
    assert_stored(&fixture, "a", "status", "ok ok ok");
}

TEST(trial_loop, resume_remembers_a_failure_that_would_repeat)
{
    g_auto(Fixture) fixture = fixture_of(2);
    const char *variant = scheduled_at(&fixture, 0);
    stop_early(&fixture, (FakeRun){.outcomes = {FAKE_BAD_SETTING, FAKE_NOT_READY}}, "*");
    finish(&fixture, (FakeRun){0});
    assert_stored(&fixture, variant, ATTEMPT, "1.1:other 2.1:other");
}

TEST(trial_loop, a_variant_that_has_worked_is_never_given_up)
{
    g_auto(Fixture) fixture = fixture_of(3);
    stop_early(&fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_OK, FAKE_NOT_READY}}, "*");
    finish(&fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_BAD_SETTING}});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:ok 2.1:interrupted 2.2:other 3.1:ok");
    assert_stored(&fixture, "b", "will_repeat", "0 0 0 0");
}

TEST(trial_loop, a_signal_is_stored_as_no_failure_and_resume_runs_the_trial_again)
{
    g_auto(Fixture) fixture = fixture_of(2);
    const FakeRun run = {.variant = "b", .outcomes = {FAKE_OK, FAKE_SIGINT}, .retries = 1};
    const int status = fake_campaign_run_in_child(&run, fixture.plan, fixture.results);
    g_assert_cmpint(WEXITSTATUS(status), ==, 128 + SIGINT);
    assert_stored(&fixture, "b", ATTEMPT, "1.1:ok 2.1:interrupted");

    finish(&fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_LOST}, .retries = 1});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:ok 2.1:interrupted 2.2:target_lost 2.3:ok");
    assert_stored(&fixture, "a", ATTEMPT, "1.1:ok 2.1:ok");
}

TEST(trial_loop, resume_stores_an_attempt_that_was_killed)
{
    g_auto(Fixture) fixture = fixture_of(2);
    run_until_killed(&fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_OK, FAKE_SIGKILL}});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:ok");
    finish(&fixture, (FakeRun){0});
    assert_stored(&fixture, "b", ATTEMPT_ON_MACHINE, "1.1:ok@one 2.1:interrupted@one 2.2:ok@one");
    assert_stored(&fixture, "a", ATTEMPT, "1.1:ok 2.1:ok");
}

TEST(trial_loop, a_kill_during_a_retry_neither_loses_nor_adds_a_retry)
{
    g_auto(Fixture) fixture = fixture_of(1);
    run_until_killed(
        &fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_LOST, FAKE_SIGKILL}, .retries = 1});
    finish(&fixture, (FakeRun){.variant = "b", .outcomes = {FAKE_LOST}, .retries = 1});
    assert_stored(&fixture, "b", ATTEMPT, "1.1:target_lost 1.2:interrupted 1.3:target_lost");
}

TEST(scheduler, a_host_passes_over_a_batch_that_another_has_locked)
{
    g_auto(Fixture) fixture = fixture_of(4);
    g_auto(Fd) first_batch = host_group_lock(&fixture.group, "round-1", NULL);
    const char *last = scheduled_at(&fixture, 7);
    stop_early(&fixture, (FakeRun){"one", last, {FAKE_OK, FAKE_NOT_READY}, .group = &fixture.group},
               "*");
    fd_close(&first_batch);
    assert_stored(&fixture, "%", "round", "3 3 4 4");

    /* The host first finishes the round that it began, and then takes the other batch. */
    finish(&fixture, (FakeRun){"one", .group = &fixture.group});
    assert_stored(&fixture, "%", "round", "3 3 4 4 4 1 1 2 2");
}

TEST(scheduler, a_half_done_round_starts_afresh_on_another_machine)
{
    g_auto(Fixture) fixture = fixture_of(4);
    const char *first = scheduled_at(&fixture, 0);
    const char *second = scheduled_at(&fixture, 1);
    run_until_killed(&fixture, (FakeRun){"one", second, {FAKE_SIGKILL}, .group = &fixture.group});
    finish(&fixture, (FakeRun){"two", .group = &fixture.group});

    /* The batch that "one" began comes last, in case that machine returns to it. */
    assert_stored(&fixture, first, ATTEMPT_ON_MACHINE,
                  "1.1:ok@one 3.1:ok@two 4.1:ok@two 1.2:ok@two 2.1:ok@two");
    assert_stored(&fixture, first, "round_attempt", "1 1 1 2 1");
    assert_stored(&fixture, second, ATTEMPT_ON_MACHINE,
                  "3.1:ok@two 4.1:ok@two 1.1:interrupted@unknown 1.2:ok@two 2.1:ok@two");
    assert_stored(&fixture, second, "round_attempt", "1 1 2 2 1");
}

TEST(scheduler, a_machine_leaves_when_a_variant_fails_only_there)
{
    g_auto(Fixture) fixture = fixture_of(4);
    const HostGroup *group = &fixture.group;
    stop_early(&fixture, (FakeRun){"one", "b", {FAKE_OK, FAKE_NOT_READY}, .group = group}, "*");
    stop_early(&fixture, (FakeRun){"two", "b", {FAKE_FAILED_STEP}, .group = group},
               "the variant b works on one, but has only failed on two*");
    finish(&fixture, (FakeRun){"one", .group = group});
    g_autofree char *counted = ask_stored(
        fixture.results, "SELECT count(*) || ' on ' || machine FROM trials WHERE status = 'ok' AND "
                         "(round, round_attempt) IN (SELECT round, max(round_attempt) FROM trials "
                         "GROUP BY round) GROUP BY machine");
    g_assert_cmpstr(counted, ==, "8 on one\n");
}
