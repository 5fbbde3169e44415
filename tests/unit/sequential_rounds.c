/* Sequential campaigns: the scheduler on a real store, the stopping rule, and extensions. */
#include "suite.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "campaign/stopping_rule.h"
#include "fake_target.h"
#include "matrix_fixture.h"
#include "sample_campaign.h"
#include "store_fixture.h"

#define FACTORS "factors: {pages: {4k: {}, 2m: {}}, shm: {mmap: {}}}"
#define TRIAL_SECONDS 30

/* The variants 4k/mmap and 2m/mmap, whose trials are made up. */
typedef struct {
    Plan *plan;
    char *results;
    char *locks;
    HostGroup group;
    double gain;  /* the speed of 2m against 4k */
    double noise; /* the factor by which that is off, upwards and downwards in turn */
    bool all_fail;
    int64_t clock; /* the start of the next trial, in seconds since 1970 */
} Lab;

/* One process of the campaign. */
typedef struct {
    const char *name;
    Store *store;
    Scheduler *scheduler;
} Machine;

static Lab lab_of(const char *rounds, double gain, double noise)
{
    g_autofree char *text = g_strdup_printf("%s\nslice: off\n" FACTORS, rounds);
    char *locks = empty_folder();
    Lab lab = {
        plan_of(text, NULL), empty_folder(), locks, {.locks = locks, .size = 2}, gain, noise, false,
        1000000000};
    const Matrix *matrix = lab.plan->matrix;
    g_autoptr(CampaignRecord) campaign =
        sample_campaign(matrix->has_auto_rounds ? 0 : matrix->rounds, "4k/mmap", "2m/mmap", NULL);
    if (matrix->has_auto_rounds)
        record_add_stage(campaign, (StageRecord){1, 0, matrix->budget_seconds});
    store_close(store_create(lab.results, campaign, NULL));
    return lab;
}

static void lab_clear(Lab *lab)
{
    plan_free(lab->plan);
    g_free(lab->results);
    g_free(lab->locks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lab, lab_clear)

static Machine machine_of(const Lab *lab, const char *name, const HostGroup *group)
{
    Store *store = store_reopen(lab->results, NULL);
    return (Machine){name, store, scheduler_new(lab->plan, lab->results, store, name, group)};
}

static void machine_clear(Machine *machine)
{
    g_clear_pointer(&machine->scheduler, scheduler_free);
    g_clear_pointer(&machine->store, store_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Machine, machine_clear)

static char *timestamp_of(int64_t seconds)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(seconds);
    return g_date_time_format_iso8601(moment);
}

static void run_trial(Lab *lab, const Machine *machine, const PendingTrial *pending)
{
    const char *name = pending->scheduled.variant->name;
    const int round = pending->scheduled.round;
    const double ratio = lab->gain * pow(lab->noise, round % 2 ? 1 : -1);
    g_autoptr(CampaignRecord) owner = campaign_record_new();
    TrialRecord *trial = sample_trial(owner, name, round, *name == '2' ? 100 * ratio : 100);
    g_free(trial->machine);
    trial->machine = g_strdup(machine->name);
    trial->round_attempt = pending->round_attempt;
    trial->attempt = pending->attempt;
    trial->started_at = timestamp_of(lab->clock);
    trial->seconds = lab->all_fail ? NAN : TRIAL_SECONDS;
    trial->status = lab->all_fail ? TRIAL_FAILED : TRIAL_OK;
    trial->cause = lab->all_fail ? CAUSE_NO_BOOT : CAUSE_NONE;
    lab->clock += TRIAL_SECONDS;
    g_assert_true(store_add_trial(machine->store, trial, NULL));
}

static GArray *next_round(const Machine *machine, bool whole)
{
    g_autoptr(GError) error = NULL;
    GArray *pending = NULL;
    scheduler_next_round(machine->scheduler, whole, &pending, &error);
    g_assert_no_error(error);
    return pending;
}

/* Returns the number of the round that ran, or 0 at the campaign's end. */
static int run_round(Lab *lab, const Machine *machine)
{
    g_autoptr(GArray) pending = next_round(machine, false);
    if (!pending)
        return 0;
    FOR_EACH_VALUE (const PendingTrial, trial, pending)
        run_trial(lab, machine, trial);
    return g_array_index(pending, PendingTrial, 0).scheduled.round;
}

static void run_rounds(Lab *lab, int count)
{
    g_auto(Machine) machine = machine_of(lab, "one", NULL);
    for (int i = 0; i < count; i++)
        g_assert_cmpint(run_round(lab, &machine), >, 0);
}

static void assert_ends(Lab *lab, int rounds, StopReason reason)
{
    g_auto(Machine) machine = machine_of(lab, "one", NULL);
    for (int round; (round = run_round(lab, &machine));)
        g_assert_cmpint(round, <=, rounds);
    g_autoptr(CampaignRecord) campaign = store_read(lab->results, NULL);
    g_assert_null(campaign_open_stage(campaign));
    g_assert_cmpint(campaign->rounds, ==, rounds);
    g_assert_cmpint(campaign->stopped, ==, reason);
    g_assert_cmpuint(scheduler_count_unfinished(lab->plan, lab->results, campaign), ==, 0);
}

static void extend(const Lab *lab, StageRecord stage)
{
    g_autoptr(Store) store = store_reopen(lab->results, NULL);
    g_assert_true(store_add_stage(store, &stage, NULL));
}

TEST(sequential, the_keys_have_their_defaults)
{
    g_autoptr(Plan) fixed = plan_of(FACTORS, NULL);
    g_assert_false(fixed->matrix->has_auto_rounds);
    g_assert_cmpint(fixed->matrix->slice_mode, ==, SLICE_OFF);
    g_autoptr(Plan) open = plan_of("rounds: Auto\n" FACTORS, NULL);
    g_assert_cmpfloat(open->matrix->budget_seconds, ==, 3600);
    g_assert_cmpint(open->matrix->slice_mode, ==, SLICE_AUTO);
    g_autoptr(Plan) given =
        plan_of(FACTORS, &(Overrides){.rounds = "auto", .budget = "1.5 min", .slice = "0.07s"});
    g_assert_cmpfloat(given->matrix->budget_seconds, ==, 90);
    g_assert_cmpint(given->matrix->slice_ms, ==, 70);
}

TEST(sequential, a_clear_effect_stops_at_the_first_look)
{
    g_auto(Lab) lab = lab_of("rounds: auto", 1.5, 1.001);
    assert_ends(&lab, 4, STOPPED_VERDICT);
    /* Resuming a campaign that has ended adds nothing. */
    assert_ends(&lab, 4, STOPPED_VERDICT);
}

TEST(sequential, a_smaller_effect_takes_more_rounds_and_ends_after_an_even_one)
{
    /* The half width is 1.66 times the noise after 8 rounds, and 2.01 times after 6. */
    g_auto(Lab) lab = lab_of("rounds: auto", exp(0.18), exp(0.1));
    assert_ends(&lab, 8, STOPPED_VERDICT);
}

TEST(sequential, no_pair_of_rounds_begins_that_would_overrun_the_budget)
{
    g_auto(Lab) lab = lab_of("rounds: auto\nbudget: 7min", 1, 1.2);
    assert_ends(&lab, 6, STOPPED_BUDGET);
    g_auto(Lab) tiny = lab_of("rounds: auto\nbudget: 1s", 1, 1.2);
    assert_ends(&tiny, 2, STOPPED_BUDGET);
}

TEST(sequential, the_time_until_resume_is_not_spent)
{
    g_auto(Lab) lab = lab_of("rounds: auto\nbudget: 7min", 1, 1.2);
    run_rounds(&lab, 3);
    lab.clock += 86400;
    assert_ends(&lab, 6, STOPPED_BUDGET);
}

TEST(sequential, resume_finishes_a_pair_even_after_a_verdict)
{
    g_auto(Lab) lab = lab_of("rounds: auto", 1.5, 1.001);
    run_rounds(&lab, 3);
    g_autoptr(CampaignRecord) midway = store_read(lab.results, NULL);
    g_assert_false(scheduler_is_finished(lab.plan, lab.results, midway));
    g_assert_cmpint(midway->rounds, ==, 4);
    assert_ends(&lab, 4, STOPPED_VERDICT);
}

TEST(sequential, trials_that_only_fail_end_the_campaign_though_they_take_no_time)
{
    g_auto(Lab) lab = lab_of("rounds: auto", 1, 1.2);
    run_rounds(&lab, 4);
    lab.all_fail = true;
    assert_ends(&lab, 8, STOPPED_NONE);
}

TEST(sequential, progress_gives_the_interval_and_what_is_left_of_the_budget)
{
    g_auto(Lab) lab = lab_of("rounds: auto", 1, 1.02);
    run_rounds(&lab, 4);
    g_auto(Machine) machine = machine_of(&lab, "one", NULL);
    run_round(&lab, &machine);
    g_autofree char *text = scheduler_describe(machine.scheduler);
    g_assert_true(
        g_pattern_match_simple("round 5, *0.0% (-5.9% to +6.2%), at most 5? min left", text));
    g_assert_cmpuint(scheduler_trial_count(machine.scheduler), ==, 0);
}

TEST(sequential, hosts_take_pairs_and_a_dead_hosts_pair_is_finished_before_the_end)
{
    g_auto(Lab) lab = lab_of("rounds: auto", 1.5, 1.001);
    g_auto(Machine) one = machine_of(&lab, "one", &lab.group);
    g_auto(Machine) two = machine_of(&lab, "two", &lab.group);
    g_assert_cmpint(run_round(&lab, &one), ==, 1);
    g_assert_cmpint(run_round(&lab, &two), ==, 3);
    g_assert_cmpint(run_round(&lab, &one), ==, 2);
    g_assert_cmpint(run_round(&lab, &one), ==, 5);
    g_assert_cmpint(run_round(&lab, &one), ==, 6);
    machine_clear(&two);
    g_assert_cmpint(run_round(&lab, &one), ==, 4);
    g_assert_cmpint(run_round(&lab, &one), ==, 0);

    g_auto(Machine) late = machine_of(&lab, "three", &lab.group);
    g_assert_cmpint(run_round(&lab, &late), ==, 0);
    g_autofree char *stops = ask_stored(lab.results, "SELECT rounds || ' ' || reason FROM stops");
    g_assert_cmpstr(stops, ==, "6 verdict\n");
}

static pid_t start_host(Lab *lab, const char *name)
{
    const pid_t child = fork();
    g_assert_cmpint(child, >=, 0);
    if (child > 0)
        return child;
    /* Otherwise the hosts would give their trials the same UUIDs. */
    g_random_set_seed(getpid());
    const Machine machine = machine_of(lab, name, &lab->group);
    while (run_round(lab, &machine))
        continue;
    _exit(0);
}

TEST(sequential, hosts_that_race_run_each_round_once_and_stop_once)
{
    g_auto(Lab) lab = lab_of("rounds: auto", exp(0.1), exp(0.1));
    lab.group.size = 3;
    const pid_t hosts[] = {start_host(&lab, "one"), start_host(&lab, "two"),
                           start_host(&lab, "three")};
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        int status;
        g_assert_cmpint(waitpid(hosts[i], &status, 0), ==, hosts[i]);
        g_assert_cmpint(status, ==, 0);
    }
    g_autoptr(CampaignRecord) campaign = store_read(lab.results, NULL);
    g_assert_cmpuint(campaign->stops->len, ==, 1);
    g_assert_cmpint(campaign->stopped, ==, STOPPED_VERDICT);
    g_assert_cmpint(campaign->trials->len, ==, 2 * campaign->rounds);
    g_assert_cmpuint(scheduler_count_unfinished(lab.plan, lab.results, campaign), ==, 0);
    g_autofree char *split = ask_stored(
        lab.results,
        "SELECT round FROM trials GROUP BY (round + 1) / 2 HAVING count(DISTINCT machine) > 1");
    g_assert_cmpstr(split, ==, "");
}

TEST(sequential, a_half_done_round_starts_afresh_if_it_must_run_whole)
{
    g_auto(Lab) lab = lab_of("rounds: auto", 1, 1.2);
    g_auto(Machine) killed = machine_of(&lab, "one", NULL);
    g_autoptr(GArray) first = next_round(&killed, false);
    run_trial(&lab, &killed, &g_array_index(first, PendingTrial, 0));

    g_auto(Machine) resumed = machine_of(&lab, "one", NULL);
    g_autoptr(GArray) again = next_round(&resumed, true);
    g_assert_cmpuint(again->len, ==, 2);
    g_assert_cmpint(g_array_index(again, PendingTrial, 0).round_attempt, ==, 2);
    g_assert_cmpint(g_array_index(again, PendingTrial, 0).attempt, ==, 2);
}

TEST(sequential, hosts_that_work_at_once_spend_the_budget_once)
{
    static const struct {
        const char *machine;
        int start;
    } trials[] = {{"one", 0}, {"two", 10}, {"one", 0}, {"two", 500}, {"two", 531}};
    g_autoptr(CampaignRecord) campaign = sample_campaign(5, "4k/mmap", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        TrialRecord *trial = sample_trial(campaign, "4k/mmap", (int)i + 1, 100);
        g_free(trial->machine);
        trial->machine = g_strdup(trials[i].machine);
        trial->started_at = timestamp_of(1000000000 + trials[i].start);
    }
    g_assert_cmpfloat(stage_seconds_spent(campaign, &(StageRecord){.first_round = 1}), ==, 60 + 61);
    g_assert_cmpfloat(stage_seconds_spent(campaign, &(StageRecord){.first_round = 5}), ==, 30);
}

TEST(sequential, signals_and_kills_lose_no_trial)
{
    g_autoptr(Plan) plan =
        plan_of("rounds: auto\nslice: off\nbudget: 1us\nfactors: {run: {a: {}, b: {}}}", NULL);
    g_autofree char *results = empty_folder();
    const FakeRun stopped = {.variant = "b", .outcomes = {FAKE_SIGINT}};
    const int status = fake_campaign_run_in_child(&stopped, plan, results);
    g_assert_cmpint(WEXITSTATUS(status), ==, 128 + SIGINT);
    const FakeRun killed = {.variant = "b", .outcomes = {FAKE_OK, FAKE_SIGKILL}};
    g_assert_true(WIFSIGNALED(fake_campaign_run_in_child(&killed, plan, results)));
    g_assert_true(fake_campaign_run(&(FakeRun){0}, plan, results, NULL));

    g_autofree char *attempts = ask_stored(
        results, "SELECT round || status FROM trials WHERE variant_name = 'b' ORDER BY id");
    g_assert_cmpstr(attempts, ==, "1interrupted\n1ok\n2interrupted\n2ok\n");
    g_autofree char *messages = fake_campaign_messages();
    g_assert_nonnull(strstr(messages, "stopping after 2 rounds"));
}

TEST(extension, adds_exactly_the_rounds_asked_for_and_can_be_repeated)
{
    g_auto(Lab) lab = lab_of("rounds: 3", 1.5, 1.001);
    assert_ends(&lab, 3, STOPPED_NONE);
    extend(&lab, (StageRecord){4, 9, 0});
    assert_ends(&lab, 9, STOPPED_NONE);
    /* The odd round gets its mirror image before the first look. */
    extend(&lab, (StageRecord){10, 0, 3600});
    assert_ends(&lab, 10, STOPPED_VERDICT);

    g_autoptr(CampaignRecord) campaign = store_read(lab.results, NULL);
    g_assert_cmpint(campaign->design, ==, DESIGN_SEQUENTIAL);
    g_assert_cmpint(campaign_first_rounds(campaign), ==, 3);
    g_autoptr(GArray) schedule = schedule_new(lab.plan->variants, 10, lab.plan->seed);
    g_assert_cmpuint(campaign->trials->len, ==, schedule->len);
    for (unsigned i = 0; i < schedule->len; i++)
        g_assert_cmpstr(((const TrialRecord *)campaign->trials->pdata[i])->variant, ==,
                        g_array_index(schedule, ScheduledTrial, i).variant->name);
}

TEST(extension, has_a_budget_of_its_own_which_also_limits_a_count)
{
    g_auto(Lab) lab = lab_of("rounds: auto\nbudget: 4min", 1, 1.2);
    assert_ends(&lab, 4, STOPPED_BUDGET);
    extend(&lab, (StageRecord){5, 0, 240});
    assert_ends(&lab, 8, STOPPED_BUDGET);
    extend(&lab, (StageRecord){9, 100, 150});
    assert_ends(&lab, 10, STOPPED_BUDGET);
}

TEST(store, following_reads_what_another_writer_adds)
{
    g_auto(Lab) lab = lab_of("rounds: 4", 1, 1);
    g_autoptr(Store) follower = store_reopen(lab.results, NULL);
    for (unsigned rounds = 1; rounds <= 3; rounds++) {
        run_rounds(&lab, 1);
        const CampaignRecord *campaign = store_follow(follower, NULL);
        g_assert_cmpuint(campaign->variants->len, ==, 2);
        g_assert_cmpuint(campaign->trials->len, ==, 2 * rounds);
        FOR_EACH (const TrialRecord, trial, campaign->trials) {
            g_assert_cmpuint(sample_first_measurement(trial)->proof->len, ==, 1);
            g_assert_cmpfloat(metrics_get(sample_first_measurement(trial)->metrics, "tps"), ==,
                              100);
        }
    }
}
