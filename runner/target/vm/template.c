#include "target/vm/template.h"

static const char *value_of(const char *name, const char *const *values)
{
    for (; *values; values += 2)
        if (streq(values[0], name))
            return values[1];
    g_error("no value for {{%s}}", name);
}

char *template_fill(const char *template, const char *const *values)
{
    /* The pieces alternate: text, a name, text... */
    g_auto(GStrv) pieces = g_regex_split_simple("{{(\\w+)}}", template, 0, 0);
    GString *filled = g_string_new(NULL);
    for (unsigned i = 0; pieces[i]; i++) {
        g_autofree char *escaped =
            i % 2 ? g_markup_escape_text(value_of(pieces[i], values), -1) : NULL;
        g_string_append(filled, escaped ? escaped : pieces[i]);
    }
    return g_string_free(filled, false);
}
