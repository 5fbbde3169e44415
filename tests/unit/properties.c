/* What must hold for any input, tried on random ones. The seed is fixed, so a failure repeats. */
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/input.h"
#include "host/test_boot.h"
#include "matrix_fixture.h"
#include "shell/shell_backend.h"
#include "suite.h"
#include "target/kinds.h"
#include "target/vm/hypervisor.h"
#include "yaml/yaml_file.h"

#define SEED 1
#define SECONDS 60

/* A test whose body runs `count` times, drawing from `random`. */
#define PROPERTY(name, count)                                                                      \
    static void property_##name(GRand *random);                                                    \
    TEST(property, name)                                                                           \
    {                                                                                              \
        g_autoptr(GRand) random = g_rand_new_with_seed(SEED);                                      \
        for (int i = 0; i < (count); i++)                                                          \
            property_##name(random);                                                               \
    }                                                                                              \
    static void property_##name(GRand *random)

static const Position start = {"test", 1};

static int up_to(GRand *random, int most)
{
    return g_rand_int_range(random, 0, most + 1);
}

static const char *one_of(GRand *random, const char *const *choices)
{
    return choices[up_to(random, (int)g_strv_length((char **)choices) - 1)];
}

static char *text_of(GRand *random, const char *const *pieces, int most)
{
    GString *text = g_string_new(NULL);
    for (int count = up_to(random, most); count > 0; count--)
        g_string_append(text, one_of(random, pieces));
    return g_string_free(text, false);
}

/* Of pieces that mean something to YAML, a shell, GRUB, XML or SQL. */
static char *awkward_text(GRand *random)
{
    return text_of(random,
                   ARGV("a", "é", "語", " ", "\t", "\n", "'", "\"", "\\", "$HOME", "$(echo x)", "`",
                        ";", "#", "*", "&", "<", ">", "]]>", "{{a}}", "[", "}", ": ", "- ", ",",
                        "~", "null", "%s", "--", "!", "|", "\u00a0"),
                   8);
}

PROPERTY(text_reads_alike_however_it_was_saved, 100)
{
    g_autofree char *text = awkward_text(random);
    g_autoptr(GString) saved = g_string_new(text);
    g_string_replace(saved, "\n", one_of(random, ARGV("\n", "\r\n", "\r")), 0);
    const char *encoding = one_of(random, ARGV("UTF-8", "UTF-16LE", "UTF-16BE"));
    if (!streq(encoding, "UTF-8") || up_to(random, 1))
        g_string_prepend(saved, "\ufeff");

    size_t length;
    g_autofree char *bytes = g_convert(saved->str, -1, encoding, "UTF-8", NULL, &length, NULL);
    g_autofree char *path = scratch_file("saved", "");
    g_assert_true(g_file_set_contents_full(path, bytes, (gssize)length, 0, 0600, NULL));
    g_autofree char *read = file_read_text(path, NULL);
    g_assert_cmpstr(read, ==, text);
}

static Node *any_node(GRand *random, int depth)
{
    const NodeKind kind = up_to(random, depth > 0 ? NODE_MAP : NODE_TEXT);
    Node *node = node_new(kind, start);
    if (kind == NODE_TEXT)
        node->text = awkward_text(random);
    for (int count = kind >= NODE_LIST ? up_to(random, 4) : 0; count > 0; count--) {
        g_autofree char *key = awkward_text(random);
        if (kind == NODE_MAP)
            node_set(node, key, any_node(random, depth - 1));
        else
            g_ptr_array_add(node->children, any_node(random, depth - 1));
    }
    return node;
}

static void assert_same_nodes(const Node *a, const Node *b)
{
    g_assert_cmpint(a->kind, ==, b->kind);
    g_assert_cmpstr(a->key, ==, b->key);
    g_assert_cmpstr(a->text, ==, b->text);
    g_assert_cmpuint(a->children->len, ==, b->children->len);
    for (unsigned i = 0; i < a->children->len; i++)
        assert_same_nodes(a->children->pdata[i], b->children->pdata[i]);
}

PROPERTY(yaml_is_read_as_it_was_written, 2000)
{
    g_autoptr(Node) written = any_node(random, 3);
    g_autofree char *text = yaml_format(written);
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) read = yaml_parse(text, start, &error);
    g_assert_no_error(error);
    assert_same_nodes(read, written);
}

static void collect_nodes(Node *node, GPtrArray *all)
{
    FOR_EACH (Node, child, node->children) {
        g_ptr_array_add(all, child);
        collect_nodes(child, all);
    }
}

static void replace_some_value(GRand *random, Node *document)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    collect_nodes(document, all);
    Node *old = all->pdata[up_to(random, (int)all->len - 1)];
    g_autoptr(Node) other = any_node(random, 2);
    const Node swapped = *old;
    *old = *other;
    *other = swapped;
    old->key = g_steal_pointer(&other->key);
}

PROPERTY(a_matrix_with_any_value_anywhere_is_planned_or_refused, 1500)
{
    g_autoptr(Node) document = yaml_parse(
        "{rounds: 2, vm: {cpus: 2, pin: [0, 1]}, initdb: [-k, -g], append: [a, b],"
        " sysctl: {vm.a: 1, vm.b: 2}, build: {source: ., configure: [a, b], cflags: [a]},"
        " workloads: {w: {script: [select-only@2, {script: tpcb-like}], size: [1GB, 9%],"
        "                 clients: [1, 2], variables: {a: 1, b: 2}}},"
        " factors: {f: {a: {}, b: {postgres: {jit: on, work_mem: 1%}}}, g: {c: {numa: default}}},"
        " exclude: [{f: [a], g: c}], quick: {workloads: {w: {scale: 1}}, factors: {f: {a: {}}}}}",
        start, NULL);
    for (int count = up_to(random, 1); count >= 0; count--)
        replace_some_value(random, document);

    g_autofree char *text = yaml_format(document);
    const Overrides overrides = {.duration = up_to(random, 1) ? "1s" : NULL};
    const TargetKind *kind = target_kind_named(one_of(random, ARGV("vm", "host", "local")));
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = try_plan_on(kind, text, &overrides, &error);
    if (plan)
        g_assert_no_error(error);
    else
        assert_bad_input(error, "?*: ?*");
}

PROPERTY(a_size_is_the_same_in_every_spelling, 1000)
{
    const int amount = up_to(random, 4000), power = 1 + up_to(random, 3);
    const char letter = (up_to(random, 1) ? " KMGT" : " kmgt")[power];
    const char *space = one_of(random, ARGV("", " "));
    g_autofree char *text = g_strdup_printf("%d%s%c%s", amount, space, letter,
                                            one_of(random, ARGV("", "B", "b", "iB")));
    int64_t bytes, shown;
    g_assert_true(parse_size(text, &bytes));
    g_assert_cmpint(bytes, ==, (int64_t)amount << (10 * power));
    g_assert_true(parse_size(format_size(bytes).text, &shown));
    g_assert_cmpint(ABS(shown - bytes), <=, bytes / 20);
}

PROPERTY(a_duration_that_is_shown_can_be_typed, 1000)
{
    const double seconds = 10 << up_to(random, 20) | up_to(random, 9);
    double shown;
    g_assert_true(parse_duration(format_duration(seconds).text, &shown));
    g_assert_cmpfloat_with_epsilon(shown / seconds, 1, 0.26);
}

static GPtrArray *any_parameters(GRand *random)
{
    GPtrArray *words = list_new(g_free);
    for (int count = 1 + up_to(random, 6); count > 0; count--) {
        g_autofree char *value =
            text_of(random, ARGV("a", " ", "'", "$x", ";", "#", "}", "=", "`", "*"), 5);
        const char *quote = strchr(value, ' ') ? "\"" : "";
        strings_add(words, "p%d=%s%s%s", count, quote, value, quote);
    }
    return words;
}

PROPERTY(a_cmdline_is_the_same_however_it_is_pasted, 500)
{
    g_autoptr(GPtrArray) words = any_parameters(random);
    g_autofree char *line = strings_join(words, " ");
    g_autofree char *spread = strings_join(words, one_of(random, ARGV("\t", " \n", " # why\n\n")));
    g_autofree char *of_proc = g_strconcat("BOOT_IMAGE=/vmlinuz root=/dev/a ro ", line, NULL);
    g_autofree char *quoted = g_shell_quote(line);
    g_autofree char *of_grub = g_strconcat("GRUB_CMDLINE_LINUX=", quoted, NULL);

    for (const char *const *text = ARGV(line, spread, of_proc, of_grub); *text; text++) {
        g_autoptr(Cmdline) cmdline = cmdline_new();
        g_assert_true(cmdline_add_text(cmdline, *text, start, NULL));
        g_autofree char *formatted = cmdline_format(cmdline, 0);
        g_assert_cmpstr(formatted, ==, line);
    }
}

PROPERTY(composing_keeps_every_word_and_the_token_for_the_kernel, 500)
{
    g_autoptr(GPtrArray) words = any_parameters(random);
    const int separator = up_to(random, (int)words->len);
    g_ptr_array_insert(words, separator, g_strdup("--"));
    g_autofree char *line = strings_join(words, " ");
    g_autofree char *composed = cmdline_compose("first", line, "token");

    g_ptr_array_insert(words, separator, g_strdup("token"));
    g_ptr_array_insert(words, 0, g_strdup("first"));
    g_autoptr(GPtrArray) split = cmdline_words(composed);
    g_assert_cmpstrv(argv_of(split), argv_of(words));
}

/* As sshd does, hands the line to a shell. */
static Process *start_sh(Shell *shell G_GNUC_UNUSED, const char *line,
                         const RemoteCommand *command G_GNUC_UNUSED, GError **error)
{
    return process_start(&(Command){.argv = ARGV("sh", "-c", line)}, error);
}

static bool is_never_lost(Shell *shell G_GNUC_UNUSED, int exit_code G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    return true;
}

static void assert_prints(const char *const *argv, const GPtrArray *lines)
{
    Shell sh = {&(const ShellOps){.start = start_sh, .check_reached = is_never_lost}};
    g_autofree char *out = shell_read(&sh, "sh", &(RemoteCommand){.argv = argv}, SECONDS, NULL);
    g_autofree char *joined = strings_join(lines, "\n");
    g_autofree char *expected = g_strconcat(joined, "\n", NULL);
    g_assert_cmpstr(out, ==, expected);
}

PROPERTY(words_pass_through_a_real_shell_as_text, 20)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    strings_add_all(argv, "printf", "%s\\n", NULL);
    for (int count = 0; count < 50; count++) {
        char *word = awkward_text(random);
        g_ptr_array_add(argv, word);
        g_ptr_array_add(words, word);
    }
    assert_prints(argv_of(argv), words);
}

/* GRUB's single quotes are a shell's, and it puts the double quotes back by itself. */
PROPERTY(grubs_arguments_expand_to_nothing_else, 40)
{
    g_autoptr(GPtrArray) words = any_parameters(random);
    g_autofree char *line = strings_join(words, " ");
    g_autofree char *arguments = grub_quote_cmdline(line);
    g_autofree char *script = g_strconcat("printf '%s\\n' ", arguments, NULL);

    g_autoptr(GPtrArray) bare = list_new(g_free);
    FOR_EACH (const char, word, words) {
        g_auto(GStrv) pieces = g_strsplit(word, "\"", -1);
        g_ptr_array_add(bare, g_strjoinv("", pieces));
    }
    assert_prints(ARGV("sh", "-c", script), bare);
}

static void collect_text(GMarkupParseContext *context, const char *text, gsize length,
                         void *collected, GError **error G_GNUC_UNUSED)
{
    g_assert_cmpstr(g_markup_parse_context_get_element(context), ==, "cmdline");
    g_string_append_len(collected, text, (gssize)length);
}

PROPERTY(a_value_in_xml_stays_the_text_of_its_element, 1000)
{
    g_autofree char *value = awkward_text(random);
    g_autofree char *xml = template_fill("<cmdline b='{{a}}'>{{a}}</cmdline>", ARGV("a", value));
    g_autoptr(GString) text = g_string_new(NULL);
    const GMarkupParser parser = {.text = collect_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, text, NULL);
    g_assert_true(g_markup_parse_context_parse(context, xml, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    g_assert_cmpstr(text->str, ==, value);
}

PROPERTY(in_two_rounds_every_variant_has_the_same_mean_place, 200)
{
    const int count = 1 + up_to(random, 30), pairs = 1 + up_to(random, 4);
    g_autofree Variant *all = g_new0(Variant, count);
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    for (int i = 0; i < count; i++)
        g_ptr_array_add(variants, &all[i]);
    g_autoptr(GArray) schedule = schedule_new(variants, 2 * pairs, g_rand_int(random));
    g_assert_cmpuint(schedule->len, ==, 2 * pairs * count);

    g_autofree int *last_round = g_new0(int, count);
    g_autofree int *place_sum = g_new0(int, count);
    for (int i = 0; i < (int)schedule->len; i++) {
        const ScheduledTrial scheduled = g_array_index(schedule, ScheduledTrial, i);
        const ptrdiff_t variant = scheduled.variant - all;
        g_assert_cmpint(scheduled.round, ==, i / count + 1);
        g_assert_cmpint(scheduled.round, ==, ++last_round[variant]);
        place_sum[variant] += i % count;
        if (scheduled.round % 2 == 0)
            g_assert_cmpint(place_sum[variant], ==, scheduled.round / 2 * (count - 1));
    }
}

PROPERTY(a_column_has_the_same_values_in_every_locale, 200)
{
    const char *decimal = one_of(random, ARGV(".", ","));
    const char *thousands =
        one_of(random, ARGV("", " ", "'", "\u00a0", *decimal == '.' ? "," : "."));
    double values[5];
    /* Without a heading, a space or a comma could also stand between two columns. */
    const bool needs_heading = streq(thousands, " ") || streq(thousands, ",") || *decimal == ',';
    g_autoptr(GString) text =
        g_string_new(needs_heading ? "tps\n" : one_of(random, ARGV("", "tps\n")));
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        const int high = 1 + up_to(random, 998), low = up_to(random, 999);
        const int hundredths = 25 * up_to(random, 3);
        values[i] = high * 1000 + low + hundredths / 100.0;
        g_string_append_printf(text, "%d%s%03d%s%02d\n", high, thousands, low, decimal, hundredths);
    }
    g_autoptr(Input) input = input_new("a", (MetricRequest){NULL, BETTER_NEITHER});
    g_assert_true(input_read_table(input, "a.txt", text->str, NULL));
    const GArray *read = ((const RunGroup *)input->groups->pdata[0])->runs;
    g_assert_cmpuint(read->len, ==, G_N_ELEMENTS(values));
    for (unsigned i = 0; i < read->len; i++)
        g_assert_cmpfloat(g_array_index(read, Run, i).value, ==, values[i]);
}
