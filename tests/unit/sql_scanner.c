#include "config/sql_scanner.h"

#include "suite.h"

/* `expected` has each token's value in brackets, with an s before those of strings. */
static void assert_tokens(const char *sql, unsigned row_blocks, const char *expected)
{
    SqlScanner scanner = {sql, strchr(sql, '\0'), row_blocks};
    g_autoptr(GString) found = g_string_new(NULL);
    for (SqlSpan token = sql_next_token(&scanner); token.start < token.end;
         token = sql_next_token(&scanner)) {
        g_autofree char *value = sql_token_value(token);
        g_string_append_printf(found, "%s[%s]", sql_token_is_string(token) ? "s" : "", value);
    }
    g_assert_cmpstr(found->str, ==, expected);
}

TEST(sql_scanner, values_lose_their_quotes_and_escapes)
{
    assert_tokens("'it''s' E'\\'' '\\' \"a\"\"b\" \"'\"", 0, "s[it's]s[']s[\\][a\"b][']");
    assert_tokens("$a$ $$ $a$ $$$$ $1 a$b", 0, "s[ $$ ]s[][$][1][a$b]");
}

TEST(sql_scanner, an_open_quote_runs_to_the_end)
{
    assert_tokens("'a; b", 0, "s[a; b]");
    assert_tokens("$a$ b", 0, "s[ b]");
    assert_tokens("'", 0, "s[]");
}

TEST(sql_scanner, comments_and_copy_rows_have_no_tokens)
{
    assert_tokens("a /* b /* c */ d */ e -- f\ng /* h", 0, "[a][e][g]");
    assert_tokens("a\n'row\n\\.\nb", 1, "[a][b]");
}
