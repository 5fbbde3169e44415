#include "config/workload_scripts.h"

#include "base/file.h"
#include "base/process.h"
#include "base/units.h"
#include "config/sql_scanner.h"

#define MOST_SCRIPTS 128      /* pgbench's limit */
#define MOST_SCRIPT_BYTES MIB /* the limit for all scripts of a workload */
/* The limit on SQL within strings within SQL, as EXECUTE inside DO nests it. */
#define DEEPEST_QUOTING 4

static const char *const builtins[] = {"select-only", "simple-update", "tpcb-like"};

static void script_free(Script *script)
{
    g_free(script->text);
    g_free(script->path);
    g_free(script->name);
    g_free(script);
}

static Script *add_script(GPtrArray *scripts)
{
    Script *script = g_new(Script, 1);
    *script = (Script){.weight = 1};
    g_ptr_array_add(scripts, script);
    return script;
}

static void read_source(Fields *fields, Node *node, Script *script)
{
    if (!value_is_text(fields, node, "script"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (streq(node->text, builtins[i]))
            script->builtin = builtins[i];
    if (script->builtin)
        return;

    Fields lookup = fields_open(NULL, "a script");
    script->path = value_file(&lookup, node, FILE_SCRIPT);
    GError **error = fields_error(fields);
    if (fields_close(&lookup, error))
        script->text = file_read_text(script->path, error);
    else
        error_append(error, "; the built-in scripts are select-only, simple-update and tpcb-like");
}

/* Turns NAME@WEIGHT into a map, in which the name can be replaced by that of a saved copy. */
static void split_weight(Node *node)
{
    if (node->kind != NODE_TEXT || !g_regex_match_simple(".@[-0-9.]+\\z", node->text, 0, 0))
        return;
    g_autofree char *name = g_steal_pointer(&node->text);
    char *at = strrchr(name, '@');
    *at = '\0';
    node->kind = NODE_MAP;
    node_set(node, "script", node_new_text(name, node->at));
    node_set(node, "weight", node_new_text(at + 1, node->at));
}

static void read_weighted(Fields *parent, Node *node, Script *script)
{
    Fields fields = fields_open(node, "a weighted script");
    Node *source = field_any(&fields, "script");
    if (source)
        read_source(&fields, source, script);
    else if (!node_misspells(node, "script"))
        error_set_at(fields_error(&fields), node->at,
                     "this entry names no script" HINT "write select-only@9, for a weight of 9");
    field_count(&fields, "weight", (Range){1, 1000000}, &script->weight);
    fields_close_into(&fields, parent);
}

GPtrArray *scripts_new(void)
{
    return list_new(script_free);
}

GPtrArray *scripts_read(Fields *fields)
{
    GPtrArray *scripts = scripts_new();
    Node *node = field_any(fields, "script");
    g_autoptr(GPtrArray) items = node_items(node);
    if (node && (items->len == 0 || items->len > MOST_SCRIPTS))
        error_set_at(fields_error(fields), node->at,
                     "script names %u scripts" HINT "pgbench takes from 1 to %d", items->len,
                     MOST_SCRIPTS);

    size_t bytes = 0;
    FOR_EACH (Node, item, items) {
        if (items->len > MOST_SCRIPTS || bytes > MOST_SCRIPT_BYTES)
            break;
        Script *script = add_script(scripts);
        split_weight(item);
        (item->kind == NODE_MAP ? read_weighted : read_source)(fields, item, script);
        bytes += strlen(script->text ?: "");
        if (bytes > MOST_SCRIPT_BYTES)
            error_set_at(fields_error(fields), item->at,
                         "the scripts of a workload have more than %s" HINT
                         "SQL that makes the data goes under `setup`",
                         format_size(MOST_SCRIPT_BYTES).text);
    }
    if (scripts->len == 0)
        add_script(scripts)->builtin = builtins[0];
    return scripts;
}

bool scripts_have_builtin(const GPtrArray *scripts)
{
    FOR_EACH (const Script, script, scripts)
        if (script->builtin)
            return true;
    return false;
}

bool scripts_use_pgbench_tables(const GPtrArray *scripts)
{
    FOR_EACH (const Script, script, scripts)
        if (script->builtin || (script->text && strcasestr(script->text, "pgbench_")))
            return true;
    return false;
}

const char *scripts_only_builtin(const GPtrArray *scripts)
{
    return scripts->len == 1 ? ((const Script *)scripts->pdata[0])->builtin : NULL;
}

typedef enum {
    TOKEN_WORD,   /* a keyword or a name, which may be quoted or have dots */
    TOKEN_STRING, /* a string, whose text is what stands between the quotes */
    TOKEN_SIGN,
    TOKEN_META, /* a backslash command, whose text is its name */
} TokenKind;

typedef struct {
    TokenKind kind;
    char *text; /* the text in lower case */
    int line;
} Token;

static void token_clear(Token *token)
{
    g_free(token->text);
}

/* Appends the parts of a name such as app."tenant" that follow the part just read. */
static void read_rest_of_name(SqlScanner *scanner, GString *text)
{
    while (sql_is_letter(*scanner->at) || *scanner->at == '.' || *scanner->at == '"') {
        g_autofree char *part = sql_token_value(sql_next_token(scanner));
        g_string_append(text, part);
    }
}

/* Reads a command's name, and skips its arguments. A backslash continues them on the next line. */
static void read_meta_command(SqlScanner *scanner, GString *text)
{
    const char *at = scanner->at + strspn(scanner->at, " \t");
    for (; *at && !g_ascii_isspace(*at) && *at != '\\'; at++)
        g_string_append_c(text, *at);
    while (*at && (*at != '\n' || at[-1] == '\\'))
        at++;
    scanner->at = at;
}

/* Reads the token that starts with `first` into `text`. pgbench sends \; and \: as ; and :. */
static TokenKind read_token(SqlScanner *scanner, SqlSpan first, GString *text)
{
    const bool is_backslash = sql_token_is(first, "\\");
    if (is_backslash && !sql_looks_at(scanner, ";") && !sql_looks_at(scanner, ":")) {
        read_meta_command(scanner, text);
        return TOKEN_META;
    }
    g_autofree char *value = sql_token_value(is_backslash ? sql_next_token(scanner) : first);
    g_string_append(text, value);
    if (sql_token_is_string(first))
        return TOKEN_STRING;
    if (!sql_is_letter(*first.start) && *first.start != '"')
        return TOKEN_SIGN;
    read_rest_of_name(scanner, text);
    return TOKEN_WORD;
}

static GArray *tokens_of(const char *sql, int line)
{
    GArray *tokens = g_array_new(false, false, sizeof(Token));
    g_array_set_clear_func(tokens, (GDestroyNotify)token_clear);
    SqlScanner scanner = {sql, strchr(sql, '\0'), 0};
    for (SqlSpan first = sql_next_token(&scanner); first.start < first.end;
         first = sql_next_token(&scanner)) {
        for (; sql < first.start; sql++)
            line += *sql == '\n';
        GString *text = g_string_new(NULL);
        Token token = {.kind = read_token(&scanner, first, text), .line = line};
        token.text = g_string_free(g_string_ascii_down(text), false);
        g_array_append_val(tokens, token);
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

/* A place among the tokens. */
typedef struct {
    const GArray *tokens;
    unsigned index;
} Cursor;

/* Returns the token at `offset` from the cursor. Beyond either end, that token matches nothing. */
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

/* Returns the setting that the SET at the cursor names, or NULL. */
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

/* Returns the setting that the transaction mode at the cursor overrides, or NULL. */
static const char *name_of_mode(Cursor at)
{
    if (IS(peek(at, 0), "isolation") && IS(peek(at, 1), "level"))
        return "default_transaction_isolation";
    if (IS(peek(at, 0), "read") && IS(peek(at, 1), "only", "write"))
        return "default_transaction_read_only";
    return IS(peek(at, 0), "deferrable") ? "default_transaction_deferrable" : NULL;
}

/* What is known of the current statement, which decides what its later tokens mean. */
typedef struct {
    const Token *first;
    bool is_update;   /* whether it is an UPDATE, whose SET assigns to columns */
    bool of_settings; /* whether it updates pg_settings */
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

/* Tells whether the token is the body of DO or of a function, or a string that EXECUTE runs. */
static bool is_nested_sql(Cursor at, const Statement *statement)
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
        if (depth < DEEPEST_QUOTING && is_nested_sql(at, &statement))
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

#define SETTING_NAME "([a-z_][\\w.-]*+)"
#define BY_SET "\\bset\\s+(?:(?:session|local)\\s+)?" SETTING_NAME "(?:\\s*=|\\s+to\\b)"
#define BY_FUNCTION "\\bset_config\\s*\\([\\s'\"\\\\]+" SETTING_NAME
#define BY_OPTION "(?<![\\w-])-c(?:\\s|%20)*" SETTING_NAME "(?:=|%3D)"
/* This form counts only among libpq's options, since it is also how a driver takes its own. */
#define BY_LONG_OPTION "(?:options\\s*=\\s*['\"]?|\\G(?!\\A)\\S*\\s+)--" SETTING_NAME "="

GPtrArray *program_changed_settings(const char *text)
{
    GPtrArray *names = list_new(script_name_free);
    g_autoptr(GRegex) regex =
        g_regex_new("(?|" BY_SET "|" BY_FUNCTION "|" BY_OPTION "|" BY_LONG_OPTION ")",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (int number = 1; *text; number++) {
        const size_t length = strcspn(text, "\n");
        g_autofree char *line = g_strchug(g_strndup(text, length));
        text += length + (text[length] == '\n');
        if (*line == '#' || g_str_has_prefix(line, "-- "))
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, line, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *written = g_match_info_fetch(match, 1);
            g_autofree char *name = g_strdelimit(g_ascii_strdown(written, -1), "-", '_');
            add_name(names, name, number);
        }
    }
    return names;
}
