/* Change points in simulated nights, and the words of the commands that a history prints. */
#include <math.h>

#include "base/process.h"
#include "base/text.h"
#include "simulated_commits.h"
#include "stats/stats.h"
#include "suite.h"

#define NIGHTS 30
#define MARGIN_PCT 2

static Reading *quiet_nights(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    return simulate_nights(random, NIGHTS, NIGHTS_NORMAL, 0.005);
}

static void shift(Reading *readings, unsigned from, unsigned to, double change)
{
    for (unsigned night = from; night < to; night++)
        readings[night].value += change;
}

/* `expected` has each change's first night, with a mark for a break, as in "10 20|". */
static GArray *assert_changes(Reading *readings, unsigned count, const char *expected)
{
    GArray *changes = change_points_find(readings, count, SIGNIFICANCE, MARGIN_PCT);
    g_autoptr(GString) found = g_string_new(NULL);
    FOR_EACH_VALUE (const ChangePoint, change, changes)
        g_string_append_printf(found, "%s%u%s", found->len ? " " : "", change->after,
                               change->is_break ? "|" : "");
    g_assert_cmpstr(found->str, ==, expected);
    return changes;
}

TEST(history, a_loss_that_is_repaired_gives_two_changes)
{
    g_autofree Reading *readings = quiet_nights();
    shift(readings, 12, 16, log(0.9));
    g_autoptr(GArray) changes = assert_changes(readings, NIGHTS, "12 16");
    const ChangePoint *loss = &g_array_index(changes, ChangePoint, 0);
    g_assert_true(loss->low_pct < -10 && -10 < loss->high_pct && loss->high_pct < -8);
    g_assert_cmpuint(loss->earliest, ==, 11);
    g_assert_cmpuint(loss->latest, ==, 12);
    g_assert_cmpfloat_with_epsilon(readings[13].level, log(0.9), 0.01);
}

TEST(history, one_bad_night_is_no_change_and_hides_none)
{
    g_autofree Reading *readings = quiet_nights();
    shift(readings, 5, 6, -0.7);
    shift(readings, NIGHTS - 1, NIGHTS, -0.3);
    g_array_unref(assert_changes(readings, NIGHTS, ""));
    g_assert_true(readings[5].is_outlier && readings[NIGHTS - 1].is_outlier);

    shift(readings, 20, NIGHTS, -0.05);
    g_array_unref(assert_changes(readings, NIGHTS, "20"));
}

TEST(history, a_second_night_confirms_a_new_level)
{
    g_autofree Reading *readings = quiet_nights();
    shift(readings, NIGHTS - 2, NIGHTS, -0.1);
    g_array_unref(assert_changes(readings, NIGHTS, "28"));
}

TEST(history, a_break_takes_the_change_that_comes_with_it)
{
    g_autofree Reading *readings = quiet_nights();
    shift(readings, 10, NIGHTS, 0.3);
    readings[10].follows_break = readings[20].follows_break = true;
    g_autoptr(GArray) changes = assert_changes(readings, NIGHTS, "10| 20|");
    g_assert_true(g_array_index(changes, ChangePoint, 0).is_shown);
    g_assert_false(g_array_index(changes, ChangePoint, 1).is_shown);
}

TEST(history, a_change_one_night_off_a_break_is_not_the_breaks)
{
    for (unsigned night = 9; night <= 11; night += 2) {
        g_autofree Reading *readings = quiet_nights();
        shift(readings, night, NIGHTS, -0.2);
        readings[10].follows_break = true;
        g_autoptr(GArray) changes =
            assert_changes(readings, NIGHTS, night < 10 ? "9 10|" : "10| 11");
        FOR_EACH_VALUE (const ChangePoint, change, changes)
            g_assert_true(change->is_shown != change->is_break);
    }
}

TEST(history, a_change_within_the_margin_or_the_campaigns_own_noise_is_none)
{
    Reading readings[8] = {0};
    shift(readings, 4, 8, -0.01);
    g_array_unref(assert_changes(readings, 8, ""));
    shift(readings, 4, 8, -0.09);
    g_array_unref(assert_changes(readings, 8, "4"));
    for (size_t night = 0; night < G_N_ELEMENTS(readings); night++)
        readings[night].standard_error = 0.1;
    g_array_unref(assert_changes(readings, 8, ""));
}

TEST(history, few_nights_give_no_change_and_no_interval)
{
    for (unsigned count = 0; count < FEWEST_FOR_A_CHANGE; count++) {
        Reading readings[] = {{.value = 0}, {.value = 1}, {.value = 1}};
        g_array_unref(assert_changes(readings, count, ""));
    }
    Reading two[] = {{.value = 0}, {.value = 1, .follows_break = true}};
    g_autoptr(GArray) changes = assert_changes(two, 2, "1|");
    g_assert_true(isnan(g_array_index(changes, ChangePoint, 0).low_pct));
    g_assert_false(g_array_index(changes, ChangePoint, 0).is_shown);
}

TEST(history, noise_seldom_gives_a_change)
{
    const int histories = 400;
    for (NightNoise noise = NIGHTS_NORMAL; noise <= NIGHTS_LINGERING; noise++) {
        int alarms = 0;
        for (int seed = 1; seed <= histories; seed++) {
            g_autoptr(GRand) random = g_rand_new_with_seed(seed);
            const unsigned count = 4 + seed % 40;
            g_autofree Reading *readings = simulate_nights(random, count, noise, 0.05);
            g_autoptr(GArray) changes =
                change_points_find(readings, count, SIGNIFICANCE, MARGIN_PCT);
            alarms += changes->len > 0;
        }
        g_assert_cmpint(alarms, <=, histories / 20);
    }
}

TEST(history, a_shell_reads_each_word_back)
{
    for (const char *const *text = ARGV("plain/a-1", "", "two words", "it's", "$(false)", "~", "=a",
                                        "a\nb'c\\", "\xff\x1b[0m1", "größe");
         *text; text++) {
        g_autofree char *word = shell_word(*text);
        g_assert_null(strchr(word, '\n'));
        g_autofree char *script = g_strconcat("printf %s ", word, NULL);
        g_autofree char *printed = NULL;
        g_assert_true(g_spawn_sync(NULL, (char **)ARGV("/bin/bash", "-c", script), NULL, 0, NULL,
                                   NULL, &printed, NULL, NULL, NULL));
        g_assert_cmpstr(printed, ==, *text);
    }
}
