#include "config/psql_script.h"

#include "base/process.h"
#include "config/sql_scanner.h"

/* This pattern finds the functions and foreign data wrappers that read files or other servers. */
#define READER_PATTERN "\\b(pg_read_(binary_)?file|lo_import|pg_ls_dir|dblink\\w*)\\s*\\(|_fdw\\b"
/* This pattern finds a COPY from a file in a function's body or in dynamic SQL. */
#define NESTED_COPY_PATTERN "\\bCOPY\\s([^;]*\\bFROM\\s*(E?'|%|\\$|PROGRAM\\b)|\\s*')"
#define LONGEST_TEXT 4096

typedef struct {
    const char *script;
    SqlScanner sql;
    int open_ifs;
    GRegex *reader;
    GRegex *nested_copy;
    GArray *uses;
} Scanner;

static void use_clear(PsqlUse *use)
{
    g_free(use->text);
}

static char *text_of(SqlSpan token)
{
    return g_strndup(token.start, MIN((size_t)(token.end - token.start), LONGEST_TEXT));
}

/* Records a use. Its text is `path`, or what stands at `place` if `path` is NULL. */
static void add_use(Scanner *scanner, PsqlUseKind kind, SqlSpan place, const char *path)
{
    const PsqlUse use = {kind, path ? g_strdup(path) : text_of(place),
                         (size_t)(place.start - scanner->script),
                         (size_t)(place.end - scanner->script), scanner->open_ifs > 0};
    g_array_append_val(scanner->uses, use);
}

/* Returns the value of a string in plain single quotes, or NULL for any other token. */
static char *unquote(SqlSpan token)
{
    if (token.end - token.start < 2 || *token.start != '\'' || token.end[-1] != '\'' ||
        sql_end_of_quoted(token.start, token.end, false) != token.end)
        return NULL;
    return sql_token_value(
        (SqlSpan){token.start, token.start + MIN(token.end - token.start, LONGEST_TEXT)});
}

/* Records the use of a file. `path` is NULL if the script does not spell the path out. */
static void add_file(Scanner *scanner, PsqlUseKind kind, SqlSpan place, const char *path)
{
    add_use(scanner, path ? kind : PSQL_UNKNOWN_INPUT, place, path);
}

/* Reads on from COPY, and returns the FROM or TO that gives its direction. */
static SqlSpan find_direction(Scanner *scanner)
{
    for (int depth = 0;;) {
        const SqlSpan token = sql_next_token(&scanner->sql);
        depth += sql_token_is(token, "(") - sql_token_is(token, ")");
        if (token.start == token.end || sql_token_is(token, ";") ||
            (depth == 0 && (sql_token_is(token, "from") || sql_token_is(token, "to"))))
            return token;
    }
}

/* The file of a \copy needs no quotes, and then ends at a space or a semicolon. */
static SqlSpan next_client_file(Scanner *line)
{
    while (line->sql.at < line->sql.end && g_ascii_isspace(*line->sql.at))
        line->sql.at++;
    if (sql_looks_at(&line->sql, "'"))
        return sql_next_token(&line->sql);
    const char *start = line->sql.at;
    while (line->sql.at < line->sql.end && !g_ascii_isspace(*line->sql.at) && *line->sql.at != ';')
        line->sql.at++;
    return (SqlSpan){start, line->sql.at};
}

/* Reads on from COPY or \copy, to just past its file. */
static void scan_copy(Scanner *scanner, PsqlUseKind kind)
{
    const SqlSpan direction = find_direction(scanner);
    const bool reads = sql_token_is(direction, "from");
    if (!reads && !sql_token_is(direction, "to")) {
        scanner->sql.at = direction.start;
        return;
    }
    const bool is_client = kind == PSQL_CLIENT_COPY;
    const SqlSpan file = is_client ? next_client_file(scanner) : sql_next_token(&scanner->sql);
    g_autofree char *path = unquote(file) ?: is_client ? text_of(file) : NULL;
    const SqlSpan rest = {file.start, sql_end_of_line(&scanner->sql)};
    if (sql_token_is(file, "stdin") || sql_token_is(file, "pstdin") || sql_token_is(file, "stdout"))
        scanner->sql.row_blocks += reads;
    else if (sql_token_is(file, "program"))
        add_use(scanner, PSQL_PROGRAM, rest, NULL);
    else if (!reads)
        add_use(scanner, PSQL_OUTPUT, rest, NULL);
    else
        add_file(scanner, kind, file, path);
}

/* Returns the next argument of a backslash command, or an empty span at the command's end. */
static SqlSpan next_argument(Scanner *line)
{
    while (line->sql.at < line->sql.end && g_ascii_isspace(*line->sql.at))
        line->sql.at++;
    const char *start = line->sql.at;
    while (line->sql.at < line->sql.end && !g_ascii_isspace(*line->sql.at) &&
           *line->sql.at != '\\') {
        const char first = *line->sql.at;
        const char *next = first == '\'' || first == '"' || first == '`'
                               ? sql_end_of_quoted(line->sql.at, line->sql.end, first == '\'')
                               : line->sql.at + 1;
        if (first == '`' || (first == '|' && line->sql.at == start))
            add_use(line, PSQL_PROGRAM, (SqlSpan){line->sql.at, line->sql.end}, NULL);
        line->sql.at = next;
    }
    return (SqlSpan){start, line->sql.at};
}

/* A path with a colon or a backslash is unknown, since psql may expand a variable or an escape. */
static void add_file_argument(Scanner *line, PsqlUseKind kind)
{
    SqlSpan file = next_argument(line);
    while (file.end > file.start && file.end[-1] == ';')
        file.end--;
    g_autofree char *text = text_of(file);
    g_autofree char *quoted = strchr(text, '\\') ? NULL : unquote(file);
    add_file(line, kind, file, strpbrk(text, ":'\"`") ? quoted : text);
}

static void scan_arguments(Scanner *line, const char *command)
{
    const SqlSpan rest = {line->sql.at, line->sql.end};
    if (streq(command, "i") || streq(command, "include"))
        add_file_argument(line, PSQL_INCLUDE);
    else if (streq(command, "ir") || streq(command, "include_relative"))
        add_file_argument(line, PSQL_INCLUDE_RELATIVE);
    else if (streq(command, "lo_import"))
        add_file_argument(line, PSQL_IMPORT);
    else if (streq(command, "cd"))
        add_use(line, PSQL_CHANGE_FOLDER, rest, NULL);
    else if (g_strv_contains(ARGV("getenv", "prompt", "e", "edit"), command))
        add_use(line, PSQL_UNKNOWN_INPUT, rest, NULL);
    line->open_ifs += streq(command, "if") - streq(command, "endif");

    const bool writes =
        g_strv_contains(ARGV("o", "out", "g", "gx", "w", "write", "lo_export"), command);
    for (SqlSpan word = next_argument(line); word.start < word.end; word = next_argument(line))
        if (writes)
            add_use(line, PSQL_OUTPUT, word, NULL);
}

/* Reads on from a backslash. Returns whether the command sends the statement, as `;` would. */
static bool scan_command(Scanner *scanner)
{
    if (sql_looks_at(&scanner->sql, ";") || sql_looks_at(&scanner->sql, ":"))
        return false;
    if (sql_looks_at(&scanner->sql, "\\")) {
        scanner->sql.at++;
        return false;
    }
    Scanner line = *scanner;
    line.sql.end = sql_end_of_line(&scanner->sql);
    while (line.sql.at < line.sql.end && sql_is_letter(*line.sql.at))
        line.sql.at++;
    const SqlSpan name = {scanner->sql.at, line.sql.at};
    g_autofree char *command = text_of(name);

    const SqlSpan rest = {line.sql.at, line.sql.end};
    const bool takes_whole_line = sql_looks_at(&scanner->sql, "!") || sql_token_is(name, "copy");
    if (sql_token_is(name, "copy"))
        scan_copy(&line, PSQL_CLIENT_COPY);
    else if (takes_whole_line)
        add_use(&line, PSQL_PROGRAM, rest, NULL);
    else
        scan_arguments(&line, command);
    scanner->sql.at = takes_whole_line ? line.sql.end : line.sql.at;
    scanner->sql.row_blocks = line.sql.row_blocks;
    scanner->open_ifs = line.open_ifs;
    return g_strv_contains(ARGV("g", "gx", "gset", "gexec", "gdesc", "watch"), command);
}

static bool matches(const GRegex *regex, SqlSpan text)
{
    return g_regex_match_full(regex, text.start, text.end - text.start, 0, 0, NULL, NULL);
}

static void note_library(Scanner *scanner, SqlSpan before, SqlSpan token)
{
    if (!sql_token_is(before, "load") && !sql_token_is(before, "as"))
        return;
    g_autofree char *path = unquote(token);
    if (path && *path == '/')
        add_use(scanner, PSQL_LIBRARY, token, path);
}

static void scan_statement(Scanner *scanner, SqlSpan first)
{
    const bool is_copy = sql_token_is(first, "copy");
    const unsigned row_blocks_before = scanner->sql.row_blocks;
    if (is_copy)
        scan_copy(scanner, PSQL_SERVER_COPY);
    /* The rows of a COPY start only after the statement's last line. */
    const unsigned row_blocks = scanner->sql.row_blocks > row_blocks_before;
    scanner->sql.row_blocks -= row_blocks;

    SqlSpan token = first;
    while (token.start < token.end && !sql_token_is(token, ";") &&
           !(sql_token_is(token, "\\") && scan_command(scanner))) {
        const SqlSpan before = token;
        token = sql_next_token(&scanner->sql);
        note_library(scanner, before, token);
    }
    scanner->sql.row_blocks += row_blocks;

    const SqlSpan whole = {first.start, token.start};
    const bool may_hold_code = !is_copy && !sql_token_is(first, "insert");
    if (sql_token_is(first, ":") || matches(scanner->reader, whole) ||
        (may_hold_code && matches(scanner->nested_copy, whole)))
        add_use(scanner, PSQL_UNKNOWN_INPUT, whole, NULL);
}

GArray *psql_script_uses(GBytes *script)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE;
    g_autoptr(GRegex) reader = g_regex_new(READER_PATTERN, flags, 0, NULL);
    g_autoptr(GRegex) nested_copy = g_regex_new(NESTED_COPY_PATTERN, flags, 0, NULL);
    GArray *uses = g_array_new(false, false, sizeof(PsqlUse));
    g_array_set_clear_func(uses, (GDestroyNotify)use_clear);

    size_t length;
    const char *text = g_bytes_get_data(script, &length) ?: "";
    Scanner scanner = {text, {text, text + length, 0}, 0, reader, nested_copy, uses};
    if (sql_looks_at(&scanner.sql, "\ufeff"))
        scanner.sql.at += strlen("\ufeff");
    for (SqlSpan first = sql_next_token(&scanner.sql); first.start < first.end;
         first = sql_next_token(&scanner.sql))
        if (sql_token_is(first, "\\"))
            scan_command(&scanner);
        else
            scan_statement(&scanner, first);
    return uses;
}

int psql_use_line(const PsqlUse *use, GBytes *script)
{
    const char *text = g_bytes_get_data(script, NULL);
    int line = 1;
    for (size_t i = 0; i < use->start; i++)
        line += text[i] == '\n';
    return line;
}

char *psql_quote_path(PsqlUseKind kind, const char *path)
{
    GString *text = g_string_new(path);
    if (kind != PSQL_CLIENT_COPY && kind != PSQL_SERVER_COPY)
        g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "'", "''", 0);
    g_string_prepend_c(text, '\'');
    g_string_append_c(text, '\'');
    return g_string_free(text, false);
}
