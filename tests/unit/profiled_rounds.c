/* Profiled rounds: their schedule, their analysis and their reports, from made-up samples. */
#include "suite.h"

#include <math.h>

#include "analysis/profile.h"
#include "campaign/scheduler.h"
#include "html/html.h"
#include "matrix_fixture.h"
#include "report/report.h"
#include "sample_campaign.h"
#include "store_fixture.h"

#define FACTORS "factors: {pages: {4k: {}, 2m: {}}, shm: {mmap: {}}}"
#define BASELINE "4k/mmap"
#define SUBJECT "2m/mmap"

/* Adds a profiled trial of 1000 transactions, in which each sample stands for 100 us. */
static ProfileRecord *add_profiled(CampaignRecord *campaign, const char *variant, int round)
{
    TrialRecord *trial = sample_trial(campaign, variant, round, 1);
    trial->is_profiled = true;
    g_ptr_array_add(campaign->profiled_trials,
                    g_ptr_array_steal_index(campaign->trials, campaign->trials->len - 1));
    ProfileRecord *profile = record_add_profile(sample_first_measurement(trial));
    profile->work = 1000;
    profile->unit_of_work = g_strdup("transaction");
    profile->wait_sample_us = profile->stack_sample_us = 100;
    return profile;
}

static CampaignRecord *judged_campaign(const char *subject)
{
    CampaignRecord *campaign = sample_campaign(4, BASELINE, subject, NULL);
    for (int round = 1; round <= 4; round++) {
        sample_trial(campaign, BASELINE, round, 100 + round);
        sample_trial(campaign, subject, round, 80 - round);
    }
    return campaign;
}

/* The subject gains 200 us in `added`, loses all 50 us of `gone`, and waits 300 us for a lock. */
static CampaignRecord *profiled_campaign(const char *subject, const char *added)
{
    CampaignRecord *campaign = judged_campaign(subject);
    record_add_profile_stage(campaign, (ProfileStage){.rounds = 4});
    g_autofree char *new_stack = g_strconcat("main;run;", added, NULL);
    for (int round = 1; round <= 4; round++) {
        const int noise = round % 2 ? 10 : -10;
        ProfileRecord *before = add_profiled(campaign, BASELINE, round);
        record_add_stack(before, "", "main;gone", 500);
        record_add_stack(before, "main;gone", "main;run", 1000 + noise);
        metrics_add(before->waits, "CPU", 150000);
        ProfileRecord *after = add_profiled(campaign, subject, round);
        record_add_stack(after, "", "main;run", 1000);
        record_add_stack(after, "main;run", new_stack, 2000 + noise);
        metrics_add(after->waits, "CPU", 300000);
        metrics_add(after->waits, "Lock:tuple", 300000 + 100 * noise);
        metrics_add(after->io, "wal_syncs", 500);
    }
    return campaign;
}

static const ProfileChange *assert_change(const GPtrArray *changes, unsigned place,
                                          const char *name, double us, bool differs)
{
    const ProfileChange *change = changes->pdata[place];
    g_assert_cmpstr(change->name, ==, name);
    g_assert_cmpfloat_with_epsilon(change->time.change, us, 1e-9);
    g_assert_cmpint(change->differs, ==, differs);
    return change;
}

TEST(profile, changes_are_per_transaction_and_sorted_by_their_size)
{
    g_autoptr(CampaignRecord) campaign = profiled_campaign(SUBJECT, "burn");
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Profile *profile = results->profile;
    assert_change(profile->waits, 0, "Lock:tuple", 300, true);
    assert_change(profile->waits, 1, "CPU", 150, true);
    const ProfileChange *burn = assert_change(profile->functions, 0, "burn", 200, true);
    assert_change(profile->functions, 1, "gone", -50, true);
    assert_change(profile->functions, 2, "run", 0, false);
    g_assert_cmpuint(burn->callers->len, ==, 2);
    g_assert_cmpstr(burn->callers->pdata[0], ==, "run");
    g_assert_cmpuint(profile->notes->len, ==, 0);

    g_autofree char *text = report_text(results);
    g_assert_true(g_regex_match_simple("\n  burn +0 +\\+200 ", text, 0, 0));
    g_assert_true(g_regex_match_simple("\n  WAL syncs +- +0.500\n", text, 0, 0));
    g_assert_false(g_regex_match_simple("\n  run +100 ", text, 0, 0));
    g_autofree char *folded = report_folded(results);
    g_assert_cmpstr(folded, ==,
                    BASELINE ";main;gone 50000\n" BASELINE ";main;run 100000\n" SUBJECT
                             ";main;run 100000\n" SUBJECT ";main;run;burn 200000\n");

    g_autoptr(Results) reversed = results_new(campaign, SUBJECT, NULL);
    assert_change(reversed->profile->functions, 0, "burn", -200, true);
}

TEST(profile, nothing_but_the_profile_changes_in_the_report)
{
    g_autoptr(CampaignRecord) campaign = profiled_campaign(SUBJECT, "burn");
    TrialRecord *failed = campaign->profiled_trials->pdata[0];
    failed->status = TRIAL_FAILED;
    failed->cause = CAUSE_SERVER_CRASH;
    g_autofree char *folder = empty_folder();
    g_autoptr(Store) store = store_create(folder, campaign, NULL);
    g_autoptr(CampaignRecord) unprofiled = store_read(folder, NULL);
    g_assert_true(store_add_trials(store, campaign->profiled_trials, NULL));
    g_autoptr(CampaignRecord) stored = store_read(folder, NULL);

    g_autoptr(Results) with = results_new(stored, NULL, NULL);
    g_autoptr(Results) without = results_new(unprofiled, NULL, NULL);
    g_assert_cmpint(with->profile->good_trials, ==, 7);
    g_assert_cmpint(((const ProfileChange *)with->profile->functions->pdata[0])->time.n, ==, 3);
    g_autoptr(json_t) first = report_json(with);
    g_autoptr(json_t) second = report_json(without);
    json_object_del(first, "profile");
    json_object_del(second, "profile");
    g_assert_true(json_equal(first, second));
}

TEST(profile, names_stay_text_and_vanished_code_is_drawn)
{
    g_autoptr(CampaignRecord) campaign = profiled_campaign("2m;\n<i>/mmap", "<b>'x'|*y*");
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *html = report_html(results, NULL);
    g_assert_null(strstr(html, "<b>"));
    g_assert_null(strstr(html, "<i>"));
    g_assert_nonnull(
        strstr(html, "class='more3' title='&lt;b&gt;&apos;x&apos;|*y*: from 0 to 200"));
    g_assert_nonnull(strstr(html, "class='less3' title='gone: from 50 to 0 us'"));
    g_autofree char *markdown = report_markdown(results);
    g_assert_nonnull(strstr(markdown, "\n| &lt;b&gt;'x'\\|\\*y\\* | 0 | +200 |"));
    g_autofree char *folded = report_folded(results);
    g_assert_nonnull(strstr(folded, "\n2m: <i>/mmap;main;run;<b>'x'|*y* 200000\n"));
}

TEST(profile, a_sleep_without_a_wait_event_is_not_called_cpu_time)
{
    g_autoptr(CampaignRecord) campaign = judged_campaign(SUBJECT);
    record_add_profile_stage(campaign, (ProfileStage){.rounds = 4});
    for (int round = 1; round <= 4; round++) {
        for (int slow = 0; slow <= 1; slow++) {
            ProfileRecord *profile = add_profiled(campaign, slow ? SUBJECT : BASELINE, round);
            record_add_stack(profile, "", "main;[postgres]", 400);
            record_add_stack(profile, "main;[postgres]", "main;run", 600);
            metrics_add(profile->waits, "CPU", slow ? 900000 : 100000);
        }
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const GPtrArray *notes = results->profile->notes;
    g_assert_cmpuint(notes->len, ==, 2);
    g_assert_true(g_regex_match_simple("^Up to 40% .*stripped.*dbgsym", notes->pdata[0], 0, 0));
    g_assert_nonnull(strstr(notes->pdata[1], "is not CPU time"));
}

TEST(profile, another_version_or_other_symbols_do_not_pass_for_a_change)
{
    g_autoptr(CampaignRecord) campaign = judged_campaign(SUBJECT);
    record_add_profile_stage(campaign, (ProfileStage){.rounds = 4});
    for (int round = 1; round <= 4; round++) {
        ProfileRecord *old = add_profiled(campaign, BASELINE, round);
        metrics_add(old->waits, "IO:WALSync", 900000);
        metrics_add(old->waits, "LWLock:WALWriteLock", 500000);
        metrics_add(old->waits, "LWLock:lock_manager", 100000);
        record_add_stack(old, "", "main;[postgres]", 1000);
        ProfileRecord *new = add_profiled(campaign, SUBJECT, round);
        metrics_add(new->waits, "IO:WalSync", 900000);
        metrics_add(new->waits, "LWLock:WALWrite", 500000);
        metrics_add(new->waits, "LWLock:LockManager", 100000);
        record_add_stack(new, "", "main;run", 1000);
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_assert_cmpuint(results->profile->waits->len, ==, 3);
    assert_change(results->profile->waits, 0, "IO:WALSync", 0, false);
    g_assert_nonnull(strstr(results->profile->notes->pdata[1], "Only some of the servers"));
}

TEST(profile, noise_colours_no_box_of_a_flame_graph)
{
    g_autoptr(CampaignRecord) campaign = judged_campaign(SUBJECT);
    record_add_profile_stage(campaign, (ProfileStage){.rounds = 6});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 12; trial++) {
        ProfileRecord *profile =
            add_profiled(campaign, trial % 2 ? SUBJECT : BASELINE, 1 + trial / 2);
        for (int function = 0; function < 200; function++) {
            g_autofree char *stack = g_strdup_printf("main;f%d", function);
            record_add_stack(profile, "", stack, g_rand_int_range(random, 100, 300));
        }
    }
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *html = report_html(results, NULL);
    g_assert_nonnull(strstr(html, "<span class='same' title='f199: from"));
    g_assert_false(g_regex_match_simple("<span class='(more|less).' title", html, 0, 0));
}

TEST(profile, the_keys_choose_the_number_of_rounds)
{
    const struct {
        const char *keys;
        int rounds;
    } cases[] = {
        {"", 0},
        {"profile: true\nrounds: 4", 4},
        {"profile: true\nrounds: 40", 12},
        {"profile: true\nrounds: auto", 6},
        {"profile_rounds: 20", 20},
        {"profile_rounds: 20\nprofile: false", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(cases[i].keys, "\n" FACTORS, NULL);
        g_autoptr(Plan) plan = plan_of(text, NULL);
        g_assert_cmpint(plan->matrix->profile_rounds, ==, cases[i].rounds);
    }
}

TEST(profile, the_shards_share_each_profiled_round_once)
{
    for (int rounds = 0; rounds <= 13; rounds++) {
        for (int count = 1; count <= 15; count++) {
            int next = 1;
            for (int number = 1; number <= count; number++) {
                const RoundRange own = shard_profile_rounds((Shard){number, count}, rounds);
                g_assert_true(range_length(own) == 0 || own.first == next);
                next += range_length(own);
            }
            g_assert_cmpint(next, ==, rounds + 1);
        }
    }
}

/* Stores the first `count` trials of the host's next profiled round, and returns its number. */
static int run_profiled_round(Scheduler *scheduler, Store *store, const char *host, unsigned count)
{
    g_autoptr(GArray) pending = NULL;
    g_assert_true(scheduler_next_round(scheduler, false, &pending, NULL));
    if (!pending)
        return 0;
    g_assert_cmpuint(pending->len, ==, 2);
    g_autoptr(CampaignRecord) owner = campaign_record_new();
    for (unsigned i = 0; i < count; i++) {
        const PendingTrial *next = &g_array_index(pending, PendingTrial, i);
        g_assert_true(next->scheduled.is_profiled);
        add_profiled(owner, next->scheduled.variant->name, next->scheduled.round);
        TrialRecord *trial = owner->profiled_trials->pdata[i];
        g_free(trial->machine);
        trial->machine = g_strdup(host);
        trial->round_attempt = next->round_attempt;
        trial->attempt = next->attempt;
    }
    g_assert_true(store_add_trials(store, owner->profiled_trials, NULL));
    return g_array_index(pending, PendingTrial, 0).scheduled.round;
}

TEST(profile, hosts_share_the_rounds_and_take_over_from_one_that_is_lost)
{
    g_autoptr(Plan) plan = plan_of("rounds: 4\nprofile: true\n" FACTORS, NULL);
    g_autoptr(CampaignRecord) campaign = judged_campaign(SUBJECT);
    record_add_profile_stage(campaign, (ProfileStage){.rounds = 4});
    g_autofree char *folder = empty_folder();
    g_autofree char *locks = empty_folder();
    const HostGroup group = {.locks = locks, .size = 2};
    g_autoptr(Store) store = store_create(folder, campaign, NULL);
    g_assert_false(scheduler_is_finished(plan, folder, campaign));

    g_autoptr(Scheduler) east = scheduler_new(plan, folder, store, "east", &group);
    Scheduler *west = scheduler_new(plan, folder, store, "west", &group);
    g_assert_cmpint(run_profiled_round(east, store, "east", 0), ==, 0);
    scheduler_begin_profile(east);
    scheduler_begin_profile(west);
    g_assert_cmpint(run_profiled_round(east, store, "east", 2), ==, 1);
    g_assert_cmpint(run_profiled_round(west, store, "west", 1), ==, 3);
    scheduler_free(west);
    for (int round = 2; round <= 5; round++)
        g_assert_cmpint(run_profiled_round(east, store, "east", 2), ==, round % 5);

    g_autoptr(CampaignRecord) stored = store_read(folder, NULL);
    g_assert_true(scheduler_is_finished(plan, folder, stored));
    g_assert_cmpuint(stored->profiled_trials->len, ==, 9);
    g_autoptr(Results) results = results_new(stored, NULL, NULL);
    g_assert_cmpint(results->profile->good_trials, ==, 8);
}
