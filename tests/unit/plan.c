#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "matrix_fixture.h"
#include "plan/estimate.h"
#include "suite.h"

#define TWO_BY_THREE "factors: {size: {small: {}, large: {}}, kind: {x: {}, y: {}, z: {}}}\n"

static void assert_variants(const Plan *plan, const char *expected)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Variant, variant, plan->variants)
        g_ptr_array_add(names, variant->name);
    g_autofree char *all = strings_join(names, " ");
    g_assert_cmpstr(all, ==, expected);
}

/* The variants' numbers, one digit for each turn. */
static char *order_of(const Plan *plan, int rounds, int64_t seed)
{
    g_autoptr(GArray) schedule = schedule_new(plan->variants, rounds, seed);
    GString *order = g_string_new(NULL);
    FOR_EACH_VALUE (const ScheduledTrial, scheduled, schedule) {
        unsigned index;
        g_assert_true(g_ptr_array_find(plan->variants, scheduled->variant, &index));
        g_assert_cmpint(scheduled->round, ==, order->len / plan->variants->len + 1);
        g_string_append_printf(order, "%u", index);
    }
    return g_string_free(order, false);
}

TEST(plan, crosses_factors_in_matrix_order)
{
    g_autoptr(Plan) plan = plan_of(TWO_BY_THREE, NULL);
    assert_variants(plan, "small/x small/y small/z large/x large/y large/z");
    g_assert_cmpuint(plan->schedule->len, ==, 36);
}

TEST(plan, leaves_out_what_is_excluded)
{
    g_autoptr(Plan) plan =
        plan_of(TWO_BY_THREE "exclude: [{size: large, kind: [x, z]}, {kind: y}]", NULL);
    assert_variants(plan, "small/x small/z");
    assert_refused(TWO_BY_THREE "exclude: {size: [small, large]}", 2, "leaves no variant");
}

TEST(plan, only_keeps_matrix_order)
{
    g_autoptr(Plan) plan =
        plan_keeping(matrix_of(TWO_BY_THREE, NULL, NULL), ARGV("large/y", "small/z"), NULL);
    assert_variants(plan, "small/z large/y");
}

TEST(plan, the_saved_matrix_repeats_only)
{
    for (const char *const *text =
             ARGV(TWO_BY_THREE, TWO_BY_THREE "exclude:", TWO_BY_THREE "exclude: []",
                  TWO_BY_THREE "exclude: {kind: x}");
         *text; text++) {
        g_autoptr(Plan) plan =
            plan_keeping(matrix_of(*text, NULL, NULL), ARGV("large/y", "small/z"), NULL);
        g_autofree char *scratch = scratch_file("other", "");
        g_autofree char *folder = g_strconcat(scratch, "-results", NULL);
        g_assert_true(folder_make(folder, NULL) && matrix_save(plan->matrix, folder, NULL));
        g_autofree char *saved = path_join(folder, "matrix.yaml");
        g_autoptr(Plan) again = plan_keeping(matrix_load(saved, &(Overrides){0}, NULL), NULL, NULL);
        assert_variants(again, "small/z large/y");
        g_assert_true(tree_remove(folder, NULL));
    }
}

TEST(plan, only_refuses_unknown_and_excluded_names)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(plan_keeping(matrix_of(TWO_BY_THREE, NULL, NULL), ARGV("lage/y"), &error));
    assert_bad_input(error, "*did you mean \"large/y\"*");

    g_clear_error(&error);
    g_assert_null(plan_keeping(matrix_of(TWO_BY_THREE "exclude: {kind: y}", NULL, NULL),
                               ARGV("large/y"), &error));
    assert_bad_input(error, "*m.yaml:2: *excluded*");
}

TEST(plan, limits_variants_and_trials)
{
#define TEN "{0: {}, 1: {}, 2: {}, 3: {}, 4: {}, 5: {}, 6: {}, 7: {}, 8: {}, 9: {}}"
#define THOUSAND "factors:\n  a: " TEN "\n  b: " TEN "\n  c: " TEN "\n"
    g_autoptr(Plan) largest = plan_of(THOUSAND "rounds: 100", NULL);
    g_assert_cmpuint(largest->schedule->len, ==, 100000);
    assert_refused(THOUSAND "  d: {0: {}, 1: {}}", 5, "more than 1000 variants");
    assert_refused(THOUSAND "rounds: 101", 5, "more than 100000 trials");
}

TEST(plan, checks_each_recipe)
{
    g_free(scratch_file("bad.yaml", "suite: bookworm\npostgress: 15\n"));
    g_autoptr(GError) error = NULL;
    Matrix *matrix = matrix_of("factors: {os: {a: {}, b: {image: bad.yaml}}}", NULL, NULL);
    g_assert_null(plan_keeping(matrix, NULL, &error));
    assert_bad_input(error, "*bad.yaml:2: unknown key*");
}

TEST(schedule, even_rounds_reverse_a_full_round)
{
    g_autoptr(Plan) plan = plan_of(TWO_BY_THREE, NULL);
    g_autofree char *order = order_of(plan, 4, 7);
    for (const char *pair = order; *pair; pair += 12) {
        for (int i = 0; i < 6; i++) {
            g_assert_nonnull(memchr(pair, '0' + i, 6));
            g_assert_cmpint(pair[i], ==, pair[11 - i]);
        }
    }
}

TEST(schedule, depends_on_seed_and_round_alone)
{
    g_autoptr(Plan) plan = plan_of(TWO_BY_THREE, NULL);
    g_autofree char *three_rounds = order_of(plan, 3, 7);
    g_autofree char *nine_rounds = order_of(plan, 9, 7);
    g_autofree char *other_seed = order_of(plan, 3, 8);
    g_assert_true(g_str_has_prefix(nine_rounds, three_rounds));
    g_assert_cmpstr(three_rounds, !=, other_seed);
    g_assert_cmpint(strncmp(three_rounds, three_rounds + 12, 6), !=, 0);
}

TEST(schedule, favours_no_variant_for_any_place)
{
    g_autoptr(Plan) plan = plan_of(TWO_BY_THREE, NULL);
    int counts[6][6] = {0};
    for (int seed = 0; seed < 6000; seed++) {
        g_autofree char *order = order_of(plan, 1, seed);
        for (int place = 0; place < 6; place++)
            counts[place][order[place] - '0']++;
    }
    /* Each count has a mean of 1000 and a standard deviation of 29. */
    for (int cell = 0; cell < 36; cell++)
        g_assert_cmpint(ABS(counts[cell / 6][cell % 6] - 1000), <, 120);
}

TEST(estimate, counts_every_measurement_and_the_gigabyte_page)
{
    g_autoptr(Plan) plan =
        plan_of("rounds: 2\n"
                "workloads: {w: {scale: [1, 2], clients: [1, 4], warmup: 1s, duration: 3s}}\n"
                "factors: {pages: {4k: {}, 1g: {append: hugepagesz=1G hugepages=1}}}",
                NULL);
    /* A boot, a new server for the second scale, and four measurements with their checks. */
    const double trial = 12.5 + 4 + 4 * (1 + 3 + 1.5);
    g_assert_cmpfloat(estimate_trial_seconds(plan, variant_at(plan, 0), ACCEL_EMULATED), ==, trial);
    g_assert_cmpfloat(estimate_campaign_seconds(plan, ACCEL_EMULATED), ==, 2 * (2 * trial + 4));
    g_assert_cmpfloat(estimate_campaign_seconds(plan, ACCEL_KVM), <, 2 * 2 * 30);
}

TEST(estimate, counts_shared_data_sets_once)
{
    g_autoptr(Plan) alone = plan_of(ONE_LEVEL, NULL);
    g_autoptr(Plan) sharing =
        plan_of("workloads: {a: {}, b: {}}\nfactors: {f: {a: {vm: {memory: 8GB}}, b: {}}}", NULL);
    g_autoptr(Plan) apart = plan_of("factors: {f: {a: {}, b: {initdb: --data-checksums}}}", NULL);
    g_assert_cmpint(estimate_disk_bytes(sharing), ==, estimate_disk_bytes(alone));
    g_assert_cmpint(estimate_disk_bytes(apart) - estimate_disk_bytes(alone), ==,
                    estimate_data_bytes(10));
    g_assert_cmpint(estimate_memory_bytes(sharing), ==, 8 * GIB);
}
