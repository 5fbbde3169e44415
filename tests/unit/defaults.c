/* The defaults that labrun keeps equal between servers, and how it describes the others. */
#include "suite.h"

#include "base/text.h"
#include "campaign/prepare.h"
#include "matrix_fixture.h"

static ServerProfile *profile_of(bool is_new)
{
    ServerProfile *profile = g_new(ServerProfile, 1);
    *profile = (ServerProfile){1, g_strdup("C"), pairs_new(), pairs_new(), pairs_new()};
    pairs_set(profile->settings, "server_version", is_new ? "18.1" : "15.8 (Debian)");
    pairs_set(profile->settings, "data_checksums", "off");
    pairs_set(profile->settings, "effective_io_concurrency", is_new ? "16" : "1");
    pairs_set(profile->settings, "hba_file", is_new ? "/new" : "/old");
    pairs_set(profile->settings, "work_mem", "4MB");
    return profile;
}

/* Variants whose names start with "new" have checksums by default. */
static GArray *settled(const Plan *plan)
{
    GArray *surveys = g_array_new(false, false, sizeof(VariantSurvey));
    g_array_set_clear_func(surveys, (GDestroyNotify)variant_survey_clear);
    FOR_EACH (Variant, variant, plan->variants) {
        const bool is_new = g_str_has_prefix(variant->name, "new");
        const VariantSurvey survey = {variant, is_new, false, g_strdup(is_new ? "xfs" : "ext4"),
                                      profile_of(is_new)};
        g_array_append_val(surveys, survey);
    }
    defaults_settle_checksums(surveys);
    return surveys;
}

static void assert_initdb(const char *levels, const char *expected)
{
    g_autofree char *text = g_strdup_printf("factors: {server: {%s}}", levels);
    g_autoptr(Plan) plan = plan_of(text, NULL);
    g_array_unref(settled(plan));
    g_autoptr(GPtrArray) options = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants)
        g_ptr_array_add(options, strings_join(variant->asked->initdb, " "));
    g_autofree char *all = strings_join(options, "|");
    g_assert_cmpstr(all, ==, expected);
}

TEST(defaults, checksums_are_the_baselines_default)
{
    assert_initdb("old: {}, old2: {}", "|");
    assert_initdb("new: {}, new2: {}", "--data-checksums|--data-checksums");
    assert_initdb("old: {}, new: {}", "|--no-data-checksums");
    assert_initdb("new: {}, old: {}", "--data-checksums|--data-checksums");
}

TEST(defaults, a_factor_on_checksums_keeps_its_contrast)
{
    assert_initdb("new: {}, new2: {initdb: -k}", "--no-data-checksums|-k");
    assert_initdb("new: {}, new2: {initdb: --no-data-checksums}",
                  "--data-checksums|--no-data-checksums");
}

TEST(defaults, describes_overruled_and_differing_defaults)
{
    g_autoptr(Plan) plan = plan_of(
        "factors: {server: {old: {}, new: {}, new2: {postgres: {effective_io_concurrency: 2}}}}",
        NULL);
    g_autoptr(GArray) surveys = settled(plan);
    defaults_describe(plan, surveys);
    g_assert_cmpstr(pairs_get(plan->conditions, "data checksums"), ==,
                    "off (held so by labrun: PostgreSQL 18 has them on by default)");
    g_assert_cmpstr(pairs_get(plan->conditions, "locale"), ==, "C");
    g_assert_cmpstr(pairs_get(plan->conditions, "filesystem"), ==, "ext4 in old; xfs in new, new2");
    g_assert_cmpuint(variant_at(plan, 0)->defaults->len, ==, 1);
    g_assert_cmpstr(pairs_get(variant_at(plan, 0)->defaults, "effective_io_concurrency"), ==, "1");
    g_assert_cmpstr(pairs_get(variant_at(plan, 1)->defaults, "effective_io_concurrency"), ==, "16");
    g_assert_cmpuint(variant_at(plan, 2)->defaults->len, ==, 0);
}
