#include "compare/patterns.h"

const GRegex *pattern_compiled(const char *pattern, GRegexCompileFlags flags)
{
    static GHashTable *by_address;
    if (!by_address)
        by_address = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(by_address, pattern))
        g_hash_table_insert(by_address, (char *)pattern, g_regex_new(pattern, flags, 0, NULL));
    return g_hash_table_lookup(by_address, pattern);
}

bool pattern_matches(const char *pattern, const char *text)
{
    return g_regex_match(pattern_compiled(pattern, G_REGEX_CASELESS), text, 0, NULL);
}

char *pattern_remove(const char *pattern, const char *text)
{
    const GRegex *regex = pattern_compiled(pattern, G_REGEX_CASELESS);
    return g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
}
