#include "config/sql_scanner.h"

bool sql_token_is(SqlSpan token, const char *word)
{
    return (size_t)(token.end - token.start) == strlen(word) &&
           g_ascii_strncasecmp(token.start, word, strlen(word)) == 0;
}

bool sql_looks_at(const SqlScanner *scanner, const char *text)
{
    return (size_t)(scanner->end - scanner->at) >= strlen(text) &&
           memcmp(scanner->at, text, strlen(text)) == 0;
}

const char *sql_end_of_line(const SqlScanner *scanner)
{
    return memchr(scanner->at, '\n', (size_t)(scanner->end - scanner->at)) ?: scanner->end;
}

/* Moves from the end of a line past the COPY rows that follow it, and their closing line. */
static void skip_rows(SqlScanner *scanner)
{
    for (bool is_last = false; !is_last && scanner->at < scanner->end;) {
        scanner->at++;
        is_last = sql_looks_at(scanner, "\\.\n") || sql_looks_at(scanner, "\\.\r\n");
        scanner->at = sql_end_of_line(scanner);
    }
    scanner->row_blocks--;
}

/* Block comments nest. */
static void skip_block_comment(SqlScanner *scanner)
{
    int depth = 0;
    do {
        const int step = sql_looks_at(scanner, "/*") - sql_looks_at(scanner, "*/");
        depth += step;
        scanner->at += step ? 2 : 1;
    } while (depth > 0 && scanner->at < scanner->end);
}

static void skip_space_and_comments(SqlScanner *scanner)
{
    while (scanner->at < scanner->end) {
        if (*scanner->at == '\n' && scanner->row_blocks > 0)
            skip_rows(scanner);
        else if (g_ascii_isspace(*scanner->at))
            scanner->at++;
        else if (sql_looks_at(scanner, "--"))
            scanner->at = sql_end_of_line(scanner);
        else if (sql_looks_at(scanner, "/*"))
            skip_block_comment(scanner);
        else
            return;
    }
}

/* A doubled quote stands for itself. */
const char *sql_end_of_quoted(const char *at, const char *end, bool has_escapes)
{
    const char quote = *at++;
    while (at < end) {
        const bool has_next = at + 1 < end;
        if (has_next && ((has_escapes && *at == '\\') || (*at == quote && at[1] == quote)))
            at += 2;
        else if (*at++ == quote)
            break;
    }
    return at;
}

bool sql_is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

/* Returns the place just past $tag$...$tag$, or past the dollar sign if it opens no string. */
static const char *end_of_dollar_quoted(const char *at, const char *end)
{
    const char *body = at + 1;
    while (body < end && sql_is_letter(*body))
        body++;
    if (body == end || *body++ != '$' || g_ascii_isdigit(at[1]))
        return at + 1;
    const char *closing = memmem(body, (size_t)(end - body), at, (size_t)(body - at));
    return closing ? closing + (body - at) : end;
}

static const char *end_of_token(const char *at, const char *end)
{
    if (*at == '\'' || *at == '"')
        return sql_end_of_quoted(at, end, false);
    if (g_ascii_toupper(*at) == 'E' && at + 1 < end && at[1] == '\'')
        return sql_end_of_quoted(at + 1, end, true);
    if (*at == '$')
        return end_of_dollar_quoted(at, end);
    if (!sql_is_letter(*at++))
        return at;
    while (at < end && (sql_is_letter(*at) || *at == '$'))
        at++;
    return at;
}

SqlSpan sql_next_token(SqlScanner *scanner)
{
    skip_space_and_comments(scanner);
    const char *start = scanner->at;
    if (start < scanner->end)
        scanner->at = end_of_token(start, scanner->end);
    return (SqlSpan){start, scanner->at};
}

bool sql_token_is_string(SqlSpan token)
{
    const size_t length = (size_t)(token.end - token.start);
    return (length > 0 && *token.start == '\'') ||
           (length > 1 && (*token.start == '$' || token.start[1] == '\'') && *token.start != '"');
}

static char *dollar_quoted_value(SqlSpan token)
{
    const char *body = (const char *)rawmemchr(token.start + 1, '$') + 1;
    const size_t tag_length = (size_t)(body - token.start);
    const size_t length = (size_t)(token.end - body);
    const bool is_closed =
        length >= tag_length && memcmp(token.end - tag_length, token.start, tag_length) == 0;
    return g_strndup(body, is_closed ? length - tag_length : length);
}

char *sql_token_value(SqlSpan token)
{
    const char *at = token.start;
    if (at == token.end || (*at != '"' && !sql_token_is_string(token)))
        return g_strndup(at, (size_t)(token.end - at));
    if (*at == '$')
        return dollar_quoted_value(token);

    const bool has_escapes = g_ascii_toupper(*at) == 'E';
    at += has_escapes;
    const char quote = *at++;
    GString *value = g_string_new(NULL);
    for (; at < token.end; at++) {
        if (at + 1 < token.end && (*at == quote || (has_escapes && *at == '\\')))
            at++;
        else if (*at == quote)
            break;
        g_string_append_c(value, *at);
    }
    return g_string_free(value, false);
}
