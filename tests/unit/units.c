#include "suite.h"

#include "base/units.h"

static int64_t size_of(const char *text)
{
    int64_t bytes;
    return parse_size(text, &bytes) ? bytes : -1;
}

static double seconds_of(const char *text)
{
    double seconds;
    return parse_duration(text, &seconds) ? seconds : -1;
}

TEST(units, sizes_are_powers_of_1024_in_any_spelling)
{
    g_assert_cmpint(size_of("1G"), ==, 1073741824);
    g_assert_cmpint(size_of("1gb"), ==, 1073741824);
    g_assert_cmpint(size_of("1 GiB"), ==, 1073741824);
    g_assert_cmpint(size_of("2048kB"), ==, 2097152);
    g_assert_cmpint(size_of("1.5MB"), ==, 1572864);
    g_assert_cmpint(size_of("0"), ==, 0);
}

TEST(units, doubtful_sizes_are_refused)
{
    static const char *const texts[] = {"",     "256",    "GB",       "-1G",  "1,5G",      "1.2.3G",
                                        "1GBs", "1 k kb", "1GB more", "1e3M", "99999999TB"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (size_of(texts[i]) != -1)
            g_test_fail_printf("accepted \"%s\"", texts[i]);
}

TEST(units, durations_need_a_unit)
{
    g_assert_cmpfloat(seconds_of("500ms"), ==, 0.5);
    g_assert_cmpfloat(seconds_of("30 min"), ==, 1800);
    g_assert_cmpfloat(seconds_of("2h"), ==, 7200);
    g_assert_cmpfloat(seconds_of("30"), ==, -1);
    g_assert_cmpfloat(seconds_of("30MB"), ==, -1);
}

TEST(units, numbers_are_whole_texts_and_finite)
{
    int64_t integer;
    double number;
    g_assert_true(parse_integer("-12", &integer));
    g_assert_cmpint(integer, ==, -12);
    g_assert_false(parse_integer("12x", &integer));
    g_assert_false(parse_integer("9223372036854775808", &integer));
    g_assert_false(parse_number("nan", &number));
    g_assert_false(parse_number("1e999", &number));
    g_assert_true(parse_percent("0.5 %", &number));
    g_assert_cmpfloat(number, ==, 0.5);
}

TEST(units, a_typeset_space_may_precede_the_unit)
{
    int64_t bytes;
    double percent;
    g_assert_true(parse_size("1\u00a0GiB", &bytes) && bytes == GIB);
    g_assert_true(parse_percent("2\u202f%", &percent) && percent == 2);
}

TEST(units, switches_ignore_case)
{
    bool value;
    g_assert_true(parse_switch("Yes", &value) && value);
    g_assert_true(parse_switch("OFF", &value) && !value);
    g_assert_false(parse_switch("try", &value));
    g_assert_false(parse_switch("", &value));
}

TEST(units, formats_read_naturally)
{
    g_assert_true(streq(format_size(4096).text, "4 kB"));
    g_assert_true(streq(format_size(1536 * MIB).text, "1.5 GB"));
    g_assert_true(streq(format_duration(45).text, "45 s"));
    g_assert_true(streq(format_duration(600).text, "10 min"));
    g_assert_true(streq(format_duration(9000).text, "2.5 h"));
    g_assert_true(streq(format_count(1, "round").text, "1 round"));
    g_assert_true(streq(format_count(0, "round").text, "0 rounds"));
}
