/* Each limit that docs/reference/input.md states for a matrix. */
#include "base/text.h"
#include "base/units.h"
#include "matrix_fixture.h"
#include "suite.h"
#include "yaml/yaml_file.h"

/* `count` items between commas, each with its number between `before` and `after`. */
static char *series(const char *before, const char *after, int count)
{
    g_autoptr(GPtrArray) items = list_new(g_free);
    for (int number = 1; number <= count; number++)
        strings_add(items, "%s%d%s", before, number, after);
    return strings_join(items, ", ");
}

G_GNUC_PRINTF(2, 3) static void assert_over(const char *cause, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *line = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *text = g_strconcat(ONE_LEVEL, line, NULL);
    assert_refused(text, 2, cause);
}

TEST(limits, nesting)
{
    g_autofree char *open = g_strnfill(DEEPEST_NESTING, '[');
    g_autofree char *close = g_strnfill(DEEPEST_NESTING, ']');
    g_autofree char *deepest = g_strconcat(open, "a", close, NULL);
    g_autoptr(Node) document = yaml_parse(deepest, (Position){"m.yaml", 1}, NULL);
    g_assert_nonnull(document);
    assert_over("nested more than 32 deep", "x-a: %s", deepest);
    assert_over("nested more than 32 deep", "x-a: [&a %.20s%.20s, %.20s*a%.20s]", open, close, open,
                close);

    g_autofree char *dots = g_strnfill(100000, '.');
    g_autofree char *set = g_strconcat(dots, "=1", NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(matrix_of(ONE_LEVEL, &(Overrides){.sets = (const char *[]){set, NULL}}, &error));
    assert_bad_input(error, "--set: *nested more than 32 deep*");
}

TEST(limits, aliases_count_as_all_that_they_repeat)
{
#define NINE(x) x "," x "," x "," x "," x "," x "," x "," x "," x
    assert_over("more than 50000 values", "x-a: [&a [%s], &b [%s], &c [%s], &d [%s], &e [%s]]",
                NINE("x"), NINE("*a"), NINE("*b"), NINE("*c"), NINE("*d"));
    g_autofree char *word = g_strnfill(2 * MIB, 'x');
    assert_over("more than 50000 values", "x-a: [&a %s, %s]", word, NINE("*a"));
    assert_over("more than 50000 values", "x-a: [&a {? %s : 1}, %s]", word, NINE("*a"));
}

TEST(limits, entries_and_workloads)
{
    g_autofree char *entries = series("k", ": {}", 2001);
    assert_over("more than 2000 entries", "x-a: {%s}", entries);
    assert_over("more than 2000 entries", "x-a: [%s]", entries);
    g_autofree char *workloads = series("w", ": {}", 101);
    assert_over("more than 100 workloads", "workloads: {%s}", workloads);
}

TEST(limits, measurements_of_a_trial)
{
#define TEN_THOUSAND "w: {repeats: 1000, scale: [1, 2], clients: [1, 2, 3, 4, 5]}"
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "workloads: {" TEN_THOUSAND "}", NULL);
    g_assert_nonnull(plan);
    assert_over("more than 10000 measurements", "workloads: {" TEN_THOUSAND ", one-more: {}}");
}

TEST(limits, settings_of_all_variants)
{
    g_autofree char *levels = series("l", ": {}", 1000);
    g_autofree char *settings = series("s", ": 1", 100);
    g_autofree char *text =
        g_strdup_printf("factors: {run: {%s}}\npostgres: {%s}", levels, settings);
    assert_refused(text, 1, "more than 100000 settings");
}

TEST(limits, scripts_and_kernel_parameters)
{
    g_autofree char *half = g_strnfill(MIB / 2 + 1, ' ');
    g_free(scratch_file("half.sql", half));
    assert_over("more than 1 MB", "workloads: {w: {script: [half.sql, half.sql]}}");
    g_autofree char *parameters = series("p", "", 2001);
    assert_over("more than 2000 kernel parameters", "append: %s", parameters);
}

TEST(limits, sizes_and_pools_leave_room_for_arithmetic)
{
    assert_over("is not a size", "vm: {memory: 1048576TB}");
    g_autofree char *nodes = series("", ":999999999", 9);
    g_autoptr(GString) counts = g_string_new(nodes);
    g_string_replace(counts, " ", "", 0);
    assert_over("leaves the guest no memory", "append: hugepagesz=1G hugepages=%s", counts->str);
}

TEST(limits, a_device_cannot_be_named_in_a_matrix)
{
    assert_over("is a pipe or a device", "cmdline: /dev/null");
    assert_over("is a pipe or a device", "workloads: {w: {setup: /dev/zero}}");
    assert_over("is a pipe or a device", "build: {source: ., patches: /dev/zero}");
    assert_over("is a folder", "cmdline: ./");
}
