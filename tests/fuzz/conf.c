/* The text of a postgresql.conf. Includes are not followed, since they could name any file. */
#include "harness.h"

#include "config/conf_syntax.h"

/* A value that labrun prints for a postgresql.conf must read back as itself. */
static void check_quoting(const char *value)
{
    g_autofree char *quoted = conf_quote(value);
    g_autofree char *line = g_strconcat("name = ", quoted, NULL);
    g_autoptr(GArray) entries = conf_parse(line, "line", NULL);
    g_assert_cmpuint(entries->len, ==, 1);
    g_assert_cmpstr(g_array_index(entries, ConfEntry, 0).value, ==, value);
}

void fuzz(GBytes *input)
{
    g_autofree char *bytes = fuzz_string(input);
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) entries = conf_parse(text, "postgresql.conf", &error);
    assert_result_or_refusal(entries != NULL, error);
    if (!entries)
        return;
    size_t end_of_last = 0;
    FOR_EACH_VALUE (const ConfEntry, entry, entries) {
        /* A copy of the file replaces its includes one after the other. */
        g_assert_true(end_of_last <= entry->start && entry->start < entry->end);
        end_of_last = entry->end;
        if (entry->value)
            check_quoting(entry->value);
    }
    g_assert_cmpuint(end_of_last, <=, strlen(text));
}
