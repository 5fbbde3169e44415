#include "base/text.h"

void strings_add(GPtrArray *strings, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_ptr_array_add(strings, g_strdup_vprintf(format, values));
    va_end(values);
}

void strings_add_all(GPtrArray *strings, ...)
{
    va_list texts;
    va_start(texts, strings);
    for (const char *text; (text = va_arg(texts, const char *));)
        g_ptr_array_add(strings, g_strdup(text));
    va_end(texts);
}

void strings_add_once(GPtrArray *strings, const char *text)
{
    if (!strings_contain(strings, text))
        g_ptr_array_add(strings, g_strdup(text));
}

bool strings_contain(const GPtrArray *strings, const char *text)
{
    FOR_EACH (const char, item, strings)
        if (streq(item, text))
            return true;
    return false;
}

char *strings_join(const GPtrArray *strings, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (unsigned i = 0; i < strings->len; i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "", (char *)strings->pdata[i]);
    return g_string_free(joined, false);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

static size_t edit_distance(const char *a, const char *b)
{
    const size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;

    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const bool same = g_ascii_tolower(*a) == g_ascii_tolower(b[j - 1]);
            const size_t replaced = diagonal + !same;
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *closest_word(const char *word, const GPtrArray *candidates)
{
    const char *closest = NULL;
    size_t best = strlen(word) > 4 ? 3 : 2;
    FOR_EACH (const char, candidate, candidates) {
        const size_t distance = edit_distance(word, candidate);
        if (distance < best) {
            best = distance;
            closest = candidate;
        }
    }
    return closest;
}

char *suggestion(const char *word, const GPtrArray *candidates, const char *what)
{
    const char *closest = closest_word(word, candidates);
    if (closest)
        return g_strdup_printf("did you mean \"%s\"?", closest);
    if (candidates->len == 0)
        return g_strdup_printf("there are no %s", what);
    g_autofree char *all = strings_join(candidates, ", ");
    return g_strdup_printf("the %s are: %s", what, all);
}

bool text_holds_any(const char *text, const char *const *marks)
{
    for (; marks && *marks; marks++)
        if (strstr(text, *marks))
            return true;
    return false;
}

char *relevant_lines(const char *text, const char *const *marks, unsigned count)
{
    const bool any_marked = text_holds_any(text, marks);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **line = lines; *line; line++)
        if (*g_strchomp(*line) && (!any_marked || text_holds_any(*line, marks)))
            g_ptr_array_add(kept, *line);
    if (kept->len > count)
        g_ptr_array_remove_range(kept, 0, kept->len - count);
    return strings_join(kept, "\n");
}

char *line_after(const char *text, const char *prefix)
{
    const size_t skip = strlen(prefix);
    for (const char *line = text; line && *line;) {
        const char *end = strchrnul(line, '\n');
        if (strncmp(line, prefix, skip) == 0)
            return g_strstrip(g_strndup(line + skip, end - line - skip));
        line = *end ? end + 1 : end;
    }
    return NULL;
}

static void pair_free(Pair *pair)
{
    g_free(pair->name);
    g_free(pair->value);
    g_free(pair);
}

GPtrArray *pairs_new(void)
{
    return list_new(pair_free);
}

GPtrArray *pairs_copy(const GPtrArray *pairs)
{
    GPtrArray *copy = pairs_new();
    FOR_EACH (const Pair, pair, pairs)
        pairs_set(copy, pair->name, pair->value);
    return copy;
}

void pairs_set(GPtrArray *pairs, const char *name, const char *value)
{
    char *copy = g_strdup(value);
    FOR_EACH (Pair, pair, pairs) {
        if (streq(pair->name, name)) {
            g_free(pair->value);
            pair->value = copy;
            return;
        }
    }
    Pair *pair = g_new(Pair, 1);
    *pair = (Pair){g_strdup(name), copy};
    g_ptr_array_add(pairs, pair);
}

const char *pairs_get(const GPtrArray *pairs, const char *name)
{
    FOR_EACH (const Pair, pair, pairs)
        if (streq(pair->name, name))
            return pair->value;
    return NULL;
}

void pairs_set_list(GPtrArray *pairs, const char *name, const GPtrArray *strings)
{
    g_autofree char *text = strings_join(strings, ", ");
    if (strings->len > 0)
        pairs_set(pairs, name, text);
}

char *shell_word(const char *text)
{
    if (g_regex_match_simple("^[\\w./+-][\\w./+,:=@-]*\\z", text, G_REGEX_RAW, 0))
        return g_strdup(text);
    if (g_utf8_validate(text, -1, NULL) &&
        !g_regex_match_simple("[\\x01-\\x1f\\x7f]", text, G_REGEX_RAW, 0))
        return g_shell_quote(text);
    /* No report prints control codes or stray bytes, so they are spelt out in dollar quotes. */
    g_autofree char *escaped = g_strescape(text, NULL);
    g_autoptr(GString) inside = g_string_new(escaped);
    g_string_replace(inside, "'", "\\047", 0);
    return g_strconcat("$'", inside->str, "'", NULL);
}
