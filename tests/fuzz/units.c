/* Quantities and lists of CPUs. */
#include "harness.h"

#include <math.h>

#include "base/units.h"
#include "kernel/cpu_list.h"

static void check_cpus(const char *text)
{
    cpu_set_t cpus, again;
    if (!cpu_set_parse(text, &cpus))
        return;
    g_autofree char *list = cpu_set_format(&cpus);
    g_assert_true(cpu_set_parse(list, &again) && CPU_EQUAL(&cpus, &again));
}

void fuzz(GBytes *input)
{
    g_autofree char *text = fuzz_string(input);
    int64_t whole, again;
    double number;
    if (parse_size(text, &whole))
        g_assert_true(whole >= 0 && parse_size(format_size(whole).text, &again));
    if (parse_integer(text, &whole))
        g_assert_true(parse_integer(format_integer(whole).text, &again) && again == whole);
    if (parse_duration(text, &number) || parse_percent(text, &number))
        g_assert_true(isfinite(number) && number >= 0);
    check_cpus(text);
}
