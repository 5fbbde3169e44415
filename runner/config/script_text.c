#include "config/script_text.h"

#include "base/process.h"

/* Of SQL within a string within SQL, as EXECUTE inside DO makes it. */
#define DEEPEST_QUOTING 4

typedef enum {
    TOKEN_WORD,   /* a keyword or a name, which may be quoted or have dots */
    TOKEN_STRING, /* its text is what stands between the quotes */
    TOKEN_SIGN,
    TOKEN_META, /* its text is the name of a backslash command */
} TokenKind;

typedef struct {
    TokenKind kind;
    char *text; /* in lower case */
    int line;
} Token;

static void token_clear(Token *token)
{
    g_free(token->text);
}

static bool is_in_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

/* Comments of this kind nest. */
static const char *skip_block_comment(const char *at)
{
    int depth = 0;
    do {
        const int step = (at[0] == '/' && at[1] == '*') - (at[0] == '*' && at[1] == '/');
        depth += step;
        at += step ? 2 : 1;
    } while (*at && depth > 0);
    return at;
}

/* Each of these appends what it has read to `text`, and returns where that ends. */
static const char *read_quoted(const char *at, bool has_escapes, GString *text)
{
    const char quote = *at++;
    for (; *at && (*at != quote || at[1] == quote); at++) {
        at += *at == quote || (has_escapes && *at == '\\' && at[1]);
        g_string_append_c(text, *at);
    }
    return *at ? at + 1 : at;
}

/* NULL where the dollar opens no string, as in $1. */
static const char *read_dollar_quoted(const char *at, GString *text)
{
    const char *start = at + 1;
    while (is_in_word(*start))
        start++;
    if (*start++ != '$' || g_ascii_isdigit(at[1]))
        return NULL;
    g_autofree char *tag = g_strndup(at, start - at);
    const char *end = strstr(start, tag) ?: strchr(start, '\0');
    g_string_append_len(text, start, end - start);
    return *end ? end + strlen(tag) : end;
}

static const char *read_word(const char *at, GString *text)
{
    while (is_in_word(*at) || (*at && strchr("\".$", *at))) {
        if (*at == '"')
            at = read_quoted(at, false, text);
        else
            g_string_append_c(text, *at++);
    }
    return at;
}

/* Its arguments run to the end of the line, unless a backslash continues that. */
static const char *read_meta_command(const char *at, GString *text)
{
    for (at += 1 + strspn(at + 1, " \t"); *at && !g_ascii_isspace(*at) && *at != '\\'; at++)
        g_string_append_c(text, *at);
    while (*at && (*at != '\n' || at[-1] == '\\'))
        at++;
    return at;
}

static const char *read_token(const char *at, TokenKind *kind, GString *text)
{
    const char *end;
    *kind = TOKEN_STRING;
    if (*at == '\'')
        return read_quoted(at, false, text);
    if (g_ascii_tolower(*at) == 'e' && at[1] == '\'')
        return read_quoted(at + 1, true, text);
    if (*at == '$' && (end = read_dollar_quoted(at, text)))
        return end;
    *kind = TOKEN_WORD;
    if (is_in_word(*at) || *at == '"')
        return read_word(at, text);
    *kind = TOKEN_META;
    if (*at == '\\' && at[1] != ';' && at[1] != ':')
        return read_meta_command(at, text);
    *kind = TOKEN_SIGN;
    at += *at == '\\';
    g_string_append_c(text, *at);
    return at + 1;
}

static GArray *tokens_of(const char *sql, int line)
{
    GArray *tokens = g_array_new(false, false, sizeof(Token));
    g_array_set_clear_func(tokens, (GDestroyNotify)token_clear);
    for (const char *at = sql, *end; *at;) {
        if (g_ascii_isspace(*at)) {
            end = at + 1;
        } else if (at[0] == '-' && at[1] == '-') {
            end = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            end = skip_block_comment(at);
        } else {
            GString *text = g_string_new(NULL);
            Token token = {.line = line};
            end = read_token(at, &token.kind, text);
            token.text = g_string_free(g_string_ascii_down(text), false);
            g_array_append_val(tokens, token);
        }
        for (; at < end; at++)
            line += *at == '\n';
    }
    return tokens;
}

static void script_name_free(ScriptName *name)
{
    g_free(name->name);
    g_free(name);
}

static void add_name(GPtrArray *names, const char *text, int line)
{
    ScriptName *name = g_new(ScriptName, 1);
    *name = (ScriptName){g_strdup(text), line};
    g_ptr_array_add(names, name);
}

GPtrArray *script_meta_commands(const char *text)
{
    GPtrArray *names = list_new(script_name_free);
    g_autoptr(GArray) tokens = tokens_of(text, 1);
    FOR_EACH_VALUE (const Token, token, tokens)
        if (token->kind == TOKEN_META)
            add_name(names, token->text, token->line);
    return names;
}

/* A place among the tokens. */
typedef struct {
    const GArray *tokens;
    unsigned index;
} Cursor;

/* Beyond either end, a token that matches nothing. */
static const Token *peek(Cursor cursor, int offset)
{
    static char empty[] = "";
    static const Token none = {.kind = TOKEN_SIGN, .text = empty};
    const unsigned index = cursor.index + (unsigned)offset;
    return index < cursor.tokens->len ? &g_array_index(cursor.tokens, Token, index) : &none;
}

static bool is_any(const Token *token, const char *const *texts)
{
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SIGN) &&
           g_strv_contains(texts, token->text);
}
#define IS(token, ...) is_any(token, ARGV(__VA_ARGS__))

/* The setting that the SET at the cursor names, or NULL. */
static const char *name_after_set(Cursor at)
{
    at.index += 1 + IS(peek(at, 1), "local", "session");
    const Token *name = peek(at, 0);
    const Token *next = peek(at, 1);
    if (name->kind == TOKEN_WORD && IS(next, "=", "to"))
        return name->text;
    if (IS(name, "time") && IS(next, "zone"))
        return "timezone";
    if (IS(name, "schema") && next->kind == TOKEN_STRING)
        return "search_path";
    if (IS(name, "xml") && IS(next, "option"))
        return "xmloption";
    return IS(name, "names") ? "client_encoding" : NULL;
}

/* The default that the transaction mode at the cursor overrides, or NULL. */
static const char *name_of_mode(Cursor at)
{
    if (IS(peek(at, 0), "isolation") && IS(peek(at, 1), "level"))
        return "default_transaction_isolation";
    if (IS(peek(at, 0), "read") && IS(peek(at, 1), "only", "write"))
        return "default_transaction_read_only";
    return IS(peek(at, 0), "deferrable") ? "default_transaction_deferrable" : NULL;
}

/* What the statement so far makes of the tokens that follow. */
typedef struct {
    const Token *first;
    bool is_update;   /* its SET assigns to columns */
    bool of_settings; /* it updates pg_settings */
} Statement;

static const char *changed_at(Cursor at, const Statement *statement)
{
    const Token *token = peek(at, 0);
    if (token->kind == TOKEN_STRING) {
        const bool is_argument =
            IS(peek(at, -1), "(") && IS(peek(at, -2), "set_config", "pg_catalog.set_config");
        return is_argument || statement->of_settings ? token->text : NULL;
    }
    if (IS(token, "set"))
        return statement->is_update ? NULL : name_after_set(at);
    return IS(statement->first, "begin", "start", "set") ? name_of_mode(at) : NULL;
}

/* The body of DO or of a function, or what PL/pgSQL's EXECUTE runs. */
static bool holds_sql(Cursor at, const Statement *statement)
{
    return peek(at, 0)->kind == TOKEN_STRING &&
           (IS(statement->first, "do") || IS(peek(at, -1), "as", "execute") ||
            (IS(peek(at, -3), "execute") && IS(peek(at, -2), "format")));
}

static void find_changes(const char *sql, int line, int depth, GPtrArray *names)
{
    g_autoptr(GArray) tokens = tokens_of(sql, line);
    Statement statement = {0};
    for (Cursor at = {tokens, 0}; at.index < tokens->len; at.index++) {
        const Token *token = peek(at, 0);
        /* In PL/pgSQL, a statement also starts after these words. */
        if (token->kind == TOKEN_META || IS(token, ";") ||
            (depth > 0 && IS(token, "begin", "then", "else", "loop"))) {
            statement = (Statement){0};
            continue;
        }
        statement.first = statement.first ?: token;
        if (IS(token, "update")) {
            statement.is_update = true;
            statement.of_settings = IS(peek(at, 1), "pg_settings", "pg_catalog.pg_settings");
        }
        if (depth < DEEPEST_QUOTING && holds_sql(at, &statement))
            find_changes(token->text, token->line, depth + 1, names);
        const char *name = changed_at(at, &statement);
        if (name)
            add_name(names, name, token->line);
    }
}

GPtrArray *script_changed_settings(const char *text)
{
    GPtrArray *names = list_new(script_name_free);
    find_changes(text, 1, 0, names);
    return names;
}
