/* Tests the ranking of a sweep, its ties, and the lines that it gives for postgresql.conf. */
#include "suite.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "analysis/ranking.h"
#include "base/secret.h"
#include "base/text.h"
#include "html/html.h"
#include "report/report.h"
#include "sample_campaign.h"

#define ROUNDS 8

typedef struct {
    const char *name;
    const char *work_mem;
    double tps;
    double noise; /* the share by which its rounds differ */
} Level;

/* Each variant's noise has a pattern of its own, and sums to nothing. */
static CampaignRecord *sweep(const Level *levels, unsigned count)
{
    CampaignRecord *campaign = sample_campaign(ROUNDS, NULL);
    for (unsigned i = 0; i < count; i++) {
        VariantRecord *variant = record_add_variant(campaign);
        variant->name = g_strconcat(levels[i].name, "/mmap", NULL);
        pairs_set(variant->levels, "pages", levels[i].name);
        pairs_set(variant->levels, "shm", "mmap");
        pairs_set(variant->settings, "postgres.jit", "off");
        if (levels[i].work_mem)
            pairs_set(variant->settings, "postgres.work_mem", levels[i].work_mem);
        for (int round = 1; round <= ROUNDS; round++) {
            const double sign = __builtin_parity((round - 1) & (i % 7 + 1)) ? 1 : -1;
            sample_trial(campaign, variant->name, round,
                         levels[i].tps * exp(sign * levels[i].noise));
        }
    }
    return campaign;
}
#define SWEEP(...) sweep((Level[]){__VA_ARGS__}, sizeof((Level[]){__VA_ARGS__}) / sizeof(Level))

static void set_setting(const CampaignRecord *campaign, unsigned variant, const char *path,
                        const char *value)
{
    pairs_set(((VariantRecord *)campaign->variants->pdata[variant])->settings, path, value);
}

/* `words` must stand in the report for people. */
static void assert_ranking(const CampaignRecord *campaign, const char *places, const char *lines,
                           const char *words)
{
    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    const Ranking *ranking = results->rankings->pdata[0];
    g_autoptr(GPtrArray) rows = list_new(g_free);
    FOR_EACH_VALUE (const RankedVariant, row, ranking->ranked)
        strings_add(rows, "%s:%u-%u", pairs_get(row->variant->record->levels, "pages"),
                    row->best_place, row->worst_place);
    g_autofree char *found_places = strings_join(rows, " ");
    g_autofree char *found_lines = strings_join(ranking->conf_lines, "\n");
    g_autofree char *report = report_markdown(results);
    g_test_message("%s", report);
    g_assert_true(g_pattern_match_simple(places, found_places));
    g_assert_cmpstr(found_lines, ==, lines);
    g_assert_nonnull(strstr(report, words));
    g_assert_cmpint(strstr(report, "postgresql.conf") != NULL, ==, *lines != '\0');
}

TEST(ranking, a_winner_has_its_lines_in_every_format)
{
    g_autoptr(CampaignRecord) campaign =
        SWEEP({"a", "1MB", 100, 0.01}, {"b", "8MB", 150, 0.01}, {"c", "2MB", 120, 0.01});
    const char *path = "\"$user\", it's <a long list of schemas>, that is wider than any page is";
    const char *line = "search_path = '\"$user\", it''s <a long list of schemas>, that is wider "
                       "than any page is'";
    set_setting(campaign, 1, "postgres.search_path", path);
    g_autofree char *lines = g_strconcat("work_mem = 8MB\n", line, NULL);
    assert_ranking(campaign, "b:1-1 c:2-2 a:3-3", lines, "The winner is b/mmap");

    g_autoptr(Results) results = results_new(campaign, NULL, NULL);
    g_autofree char *text = report_text(results);
    g_autofree char *markdown = report_markdown(results);
    g_autofree char *html = report_html(results, NULL);
    g_autoptr(json_t) json = report_json(results);
    const json_t *ranking = json_array_get(json_object_get(json, "rankings"), 0);
    g_assert_nonnull(strstr(text, line));
    g_assert_nonnull(strstr(markdown, line));
    g_assert_nonnull(strstr(html, "<pre>work_mem = 8MB\nsearch_path = "));
    g_assert_null(strstr(html, "<a long"));
    g_assert_cmpstr(json_get_text(ranking, "winner"), ==, "b/mmap");
    g_assert_cmpstr(
        json_string_value(json_array_get(json_object_get(ranking, "postgresql_conf"), 1)), ==,
        line);
}

TEST(ranking, not_shown_to_differ_is_not_equal)
{
    g_autoptr(CampaignRecord) noisy =
        SWEEP({"a", "1MB", 100, 0.01}, {"b", "8MB", 151, 0.05}, {"c", "2MB", 150, 0.05});
    assert_ranking(noisy, "b:1-2 c:1-2 a:3-3", "", "b/mmap is not shown to beat c/mmap");
    g_autoptr(CampaignRecord) quiet =
        SWEEP({"a", "1MB", 100, 0.001}, {"b", "8MB", 151, 0.001}, {"c", "2MB", 150, 0.001});
    assert_ranking(quiet, "b:1-2 c:1-2 a:3-3", "", "c/mmap is shown to be within 2% of b/mmap");
}

TEST(ranking, ties_need_not_be_transitive)
{
    g_autoptr(CampaignRecord) campaign =
        SWEEP({"a", "1MB", 100, 0.005}, {"b", "8MB", 110, 0.005}, {"c", "2MB", 105, 0.2});
    assert_ranking(campaign, "b:1-2 c:1-3 a:2-3", "", "There is no winner");
}

TEST(ranking, tied_leaders_give_only_what_they_share)
{
    g_autoptr(CampaignRecord) campaign =
        SWEEP({"a", "1MB", 100, 0.01}, {"b", "8MB", 151, 0.05}, {"c", "8MB", 150, 0.05});
    set_setting(campaign, 1, "postgres.geqo", "off");
    assert_ranking(campaign, "b:1-2 c:1-2 a:3-3", "work_mem = 8MB", "do settle these lines");
}

TEST(ranking, a_factor_can_be_settled_before_any_pair_is)
{
    g_autoptr(CampaignRecord) campaign = sample_campaign(ROUNDS, "a/x", "a/y", "b/x", "b/y", NULL);
    for (unsigned i = 0; i < campaign->variants->len; i++) {
        const VariantRecord *variant = campaign->variants->pdata[i];
        set_setting(campaign, i, "postgres.work_mem", i < 2 ? "1MB" : "8MB");
        set_setting(campaign, i, "postgres.geqo", i % 2 ? "on" : "off");
        /* The noise of the two variants of a level nearly cancels in their average. */
        for (int round = 1; round <= ROUNDS; round++) {
            const double sign = __builtin_parity((round - 1) & (i < 2 ? 2 : 4)) ? 1 : -1;
            const double noise = sign * (i % 2 ? 0.3 : -0.29);
            sample_trial(campaign, variant->name, round, (i < 2 ? 100 : 120) * exp(noise));
        }
    }
    assert_ranking(campaign, "b:1-4 b:1-4 a:1-4 a:1-4", "work_mem = 8MB", "do settle these lines");
}

TEST(ranking, the_lines_say_what_they_cannot_hold)
{
    g_autoptr(CampaignRecord) campaign = SWEEP({"a", "1MB", 100, 0.01}, {"b", NULL, 150, 0.01});
    set_setting(campaign, 1, "postgres.fsync", "off");
    set_setting(campaign, 1, "postgres.app.token", HIDDEN);
    set_setting(campaign, 1, "cmdline", "thp");
    /* The sample's proof has 4GB. */
    set_setting(campaign, 1, "postgres.shared_buffers", "4GB (25%)");
    assert_ranking(campaign, "b:1-1 a:2-2",
                   "# With this off, a crash of the machine can corrupt the data.\nfsync = off\n"
                   "# Set app.token as the matrix does; reports hide its value.\n"
                   "shared_buffers = 4GB\n# Leave work_mem at its default.",
                   "together with cmdline=thp");
}

TEST(ranking, a_variant_that_fails_cannot_win)
{
    g_autoptr(CampaignRecord) campaign = SWEEP({"a", "1MB", 100, 0.01}, {"b", "8MB", 150, 0.01});
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        GPtrArray *metrics = sample_first_measurement(trial)->metrics;
        metrics_add(metrics, METRIC_TRANSACTIONS, 10000);
        metrics_add(metrics, METRIC_FAILED, *trial->variant == 'b' ? 5000 : 0);
    }
    assert_ranking(campaign, "a:1-1", "", "keeps b/mmap out of the ranking");
}

TEST(ranking, a_large_sweep_tests_its_leader)
{
    Level levels[40];
    char names[G_N_ELEMENTS(levels)][8];
    for (unsigned i = 0; i < G_N_ELEMENTS(levels); i++) {
        g_snprintf(names[i], sizeof names[i], "%u", i + 1);
        levels[i] = (Level){names[i], names[i], i == 20 ? 200 : 100, 0.01};
    }
    g_autoptr(CampaignRecord) campaign = sweep(levels, G_N_ELEMENTS(levels));
    assert_ranking(campaign, "21:1-1 *:2-40", "work_mem = 21", "The winner is 21/mmap");
}

TEST(ranking, noise_alone_seldom_separates_any_two_places)
{
    enum {
        CAMPAIGNS = 400
    };
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    int separated = 0;
    for (int i = 0; i < CAMPAIGNS; i++) {
        g_autoptr(CampaignRecord) campaign =
            sample_campaign(ROUNDS, "a/x", "a/y", "b/x", "b/y", "c/x", "c/y", NULL);
        for (int round = 1; round <= ROUNDS; round++)
            FOR_EACH (const VariantRecord, variant, campaign->variants)
                sample_trial(campaign, variant->name, round,
                             100 * exp(gsl_ran_gaussian(random, 0.1)));
        g_autoptr(Results) results = results_new(campaign, NULL, NULL);
        const Ranking *ranking = results->rankings->pdata[0];
        unsigned places = 0;
        FOR_EACH_VALUE (const RankedVariant, row, ranking->ranked)
            places += row->best_place;
        separated += places > ranking->ranked->len;
    }
    gsl_rng_free(random);
    g_assert_cmpint(separated, <=, CAMPAIGNS / 20);
}
