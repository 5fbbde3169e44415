#include "config/query_script.h"

#include "base/process.h"
#include "config/sql_scanner.h"

/* A script of thousands of INSERTs should not spend its time on their plans. */
#define MOST_PLANS 100
#define BYTE_ORDER_MARK "\ufeff"

typedef struct {
    size_t offset;
    char *statement;
    bool ends_script; /* whether it follows a last statement that has no semicolon */
} Explain;

typedef struct {
    const char *start;
    SqlScanner sql;
    const char *copied; /* the end of what `script->code` covers */
    QueryScript *script;
} Reader;

/* What is known of the statement that is being read. */
typedef struct {
    SqlSpan first, last;
    GString *line; /* its tokens so far, on one line */
    unsigned tokens;
    int parentheses;
    int blocks; /* the open BEGIN ATOMIC and CASE of a function's body */
    bool creates_table;
    bool creates_routine;
    bool has_plan;
    bool changes_tables; /* whether its plan might be another, or none, once it has run */
    bool is_local;       /* whether it is a SET that ends with its transaction */
    bool takes_rows;
    bool has_command; /* whether a backslash command stands within it */
} Statement;

static bool is_any(SqlSpan token, const char *const *words)
{
    for (; *words; words++)
        if (sql_token_is(token, *words))
            return true;
    return false;
}
#define IS(token, ...) is_any(token, ARGV(__VA_ARGS__))

static void append_span(GString *text, SqlSpan span)
{
    g_string_append_len(text, span.start, span.end - span.start);
}

static void add_code(Reader *reader, SqlSpan span)
{
    GString *code = reader->script->code;
    if (reader->copied < span.start)
        g_string_append_c(code, ' ');
    for (; reader->copied < span.start; reader->copied++)
        if (*reader->copied == '\n')
            g_string_append_c(code, '\n');
    append_span(code, span);
    reader->copied = span.end;
}

static SqlSpan next_token(Reader *reader)
{
    const SqlSpan token = sql_next_token(&reader->sql);
    add_code(reader, token);
    return token;
}

static bool copy_takes_rows(SqlScanner line)
{
    SqlSpan before = {line.at, line.at};
    for (SqlSpan token = sql_next_token(&line); token.start < token.end;
         before = token, token = sql_next_token(&line))
        if (sql_token_is(before, "from") && sql_token_is(token, "stdin"))
            return true;
    return false;
}

/* Moves past a backslash command, which ends with its line or at the next backslash. */
static void skip_arguments(SqlScanner *line)
{
    while (line->at < line->end && *line->at != '\\')
        line->at = strchr("'\"`", *line->at)
                       ? sql_end_of_quoted(line->at, line->end, *line->at == '\'')
                       : line->at + 1;
}

/* Reads on from a backslash. Returns whether the command sends the statement, as `;` would. */
static bool read_command(Reader *reader)
{
    const char *start = reader->sql.at;
    SqlScanner line = {start, sql_end_of_line(&reader->sql), 0};
    while (line.at < line.end && sql_is_letter(*line.at))
        line.at++;
    const SqlSpan name = {start, line.at};

    QueryScript *script = reader->script;
    script->switches_timing |= IS(name, "timing");
    script->has_work |= IS(name, "copy", "i", "include", "ir", "include_relative");
    if (IS(name, "copy"))
        reader->sql.row_blocks += copy_takes_rows(line);
    if (IS(name, "copy") || sql_looks_at(&reader->sql, "!"))
        line.at = line.end;
    else if (line.at > start)
        skip_arguments(&line);
    else if (line.at < line.end)
        line.at++;
    reader->sql.at = line.at;
    add_code(reader, (SqlSpan){start, line.at});
    return IS(name, "g", "gx", "gset", "gexec", "gdesc", "watch", "crosstabview");
}

static void add_token(Statement *statement, SqlSpan token)
{
    const SqlSpan last = statement->last;
    const bool is_outside = statement->parentheses == 0;
    const bool is_early = ++statement->tokens <= 4 && is_outside;
    const bool creates = IS(statement->first, "create");
    statement->creates_table |= creates && is_early && IS(token, "table", "materialized");
    statement->creates_routine |= creates && is_early && IS(token, "function", "procedure");
    if (statement->creates_routine && is_outside)
        statement->blocks += IS(token, "begin", "case") - IS(token, "end");
    statement->parentheses += IS(token, "(") - IS(token, ")");

    if (statement->tokens == 1 || (statement->creates_table && is_outside && IS(last, "as")))
        statement->has_plan = IS(token, "select", "with", "table", "values", "(", "insert",
                                 "update", "delete", "merge");
    statement->changes_tables |= IS(token, "create", "into", "update", "delete");
    statement->is_local |=
        statement->tokens == 2 && IS(token, "local", "transaction", "constraints");
    statement->takes_rows |=
        IS(statement->first, "copy") && is_outside && IS(last, "from") && IS(token, "stdin");

    /* Only a line break joins two strings into one. */
    if (statement->tokens > 1 && last.end < token.start)
        g_string_append_c(statement->line,
                          sql_token_is_string(last) && *token.start == '\'' ? '\n' : ' ');
    append_span(statement->line, token);
    statement->last = token;
}

/*
 * A statement is explained after it has run, so that planning it warms nothing for it. That will
 * not do if it changes tables, or if a backslash command such as \g sends it or may send it again.
 */
static void add_explain(Reader *reader, const Statement *statement, SqlSpan ending)
{
    GArray *explains = reader->script->explains;
    if (!statement->has_plan || statement->has_command || explains->len == MOST_PLANS)
        return;
    SqlScanner ahead = reader->sql;
    const bool is_first =
        statement->changes_tables || IS(ending, "\\") || IS(sql_next_token(&ahead), "\\");
    const Explain explain = {
        .offset = (size_t)((is_first ? statement->first.start : ending.end) - reader->start),
        .statement = g_strdup(statement->line->str),
        .ends_script = !is_first && ending.start == ending.end,
    };
    g_array_append_val(explains, explain);
}

static void read_statement(Reader *reader, SqlSpan token)
{
    g_autoptr(GString) line = g_string_new(NULL);
    Statement statement = {.first = token, .last = token, .line = line};
    for (; token.start < token.end; token = next_token(reader)) {
        if (IS(token, ";") && statement.parentheses <= 0 && statement.blocks <= 0)
            break;
        if (!IS(token, "\\"))
            add_token(&statement, token);
        else if (read_command(reader))
            break;
        else
            statement.has_command = true;
    }
    reader->sql.row_blocks += statement.takes_rows;
    reader->script->has_work |= statement.tokens > 0;
    if (IS(statement.first, "set", "reset", "load") && !statement.is_local)
        g_string_append_printf(reader->script->settings, "%s;\n", line->str);
    add_explain(reader, &statement, token);
}

static void explain_clear(Explain *explain)
{
    g_free(explain->statement);
}

QueryScript *query_script_read(GBytes *text)
{
    QueryScript *script = g_new(QueryScript, 1);
    *script = (QueryScript){.code = g_string_new(NULL),
                            .settings = g_string_new(NULL),
                            .explains = g_array_new(false, false, sizeof(Explain))};
    g_array_set_clear_func(script->explains, (GDestroyNotify)explain_clear);

    size_t length;
    const char *start = g_bytes_get_data(text, &length) ?: "";
    Reader reader = {start, {start, start + length, 0}, start, script};
    if (sql_looks_at(&reader.sql, BYTE_ORDER_MARK))
        reader.sql.at += strlen(BYTE_ORDER_MARK);
    for (SqlSpan first = next_token(&reader); first.start < first.end; first = next_token(&reader))
        if (IS(first, "\\"))
            read_command(&reader);
        else
            read_statement(&reader, first);
    return script;
}

void query_script_free(QueryScript *script)
{
    g_string_free(script->code, true);
    g_string_free(script->settings, true);
    g_array_unref(script->explains);
    g_free(script);
}

GBytes *query_script_with_plans(GBytes *text, unsigned number)
{
    g_autoptr(QueryScript) script = query_script_read(text);
    if (script->explains->len == 0)
        return g_bytes_ref(text);
    size_t length, done = 0;
    const char *start = g_bytes_get_data(text, &length);
    GString *copy = g_string_new(NULL);
    unsigned count = 0;
    FOR_EACH_VALUE (const Explain, explain, script->explains) {
        append_span(copy, (SqlSpan){start + done, start + explain->offset});
        g_string_append_printf(copy,
                               "%s \\echo " PLAN_BEGINS " \\\\ EXPLAIN (COSTS OFF) %s "
                               "\\g :" PLANS_VARIABLE "/%04u-%03u \\echo " PLAN_ENDS " \\\\ ",
                               explain->ends_script ? "\n;" : "", explain->statement, number,
                               count++);
        done = explain->offset;
    }
    append_span(copy, (SqlSpan){start + done, start + length});
    return g_string_free_to_bytes(copy);
}
