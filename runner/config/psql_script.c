#include "config/psql_script.h"

#include "base/process.h"

/* Functions and wrappers that read files or other servers. */
#define READER_PATTERN "\\b(pg_read_(binary_)?file|lo_import|pg_ls_dir|dblink\\w*)\\s*\\(|_fdw\\b"
/* A COPY from a file in a function's body, or in a string that is put together and run. */
#define NESTED_COPY_PATTERN "\\bCOPY\\s([^;]*\\bFROM\\s*(E?'|%|\\$|PROGRAM\\b)|\\s*')"
#define LONGEST_TEXT 4096

typedef struct {
    const char *script;
    const char *at;
    const char *end;
    unsigned row_blocks; /* of COPY FROM stdin: so many follow the current line */
    int open_ifs;
    GRegex *reader;
    GRegex *nested_copy;
    GArray *uses;
} Scanner;

/* A word, a quoted string or name, or one other character. Empty at the end. */
typedef struct {
    const char *start;
    const char *end;
} Token;

static void use_clear(PsqlUse *use)
{
    g_free(use->text);
}

static char *text_of(Token token)
{
    return g_strndup(token.start, MIN((size_t)(token.end - token.start), LONGEST_TEXT));
}

/* `path` is NULL where the use's text is what stands at `place`. */
static void add_use(Scanner *scanner, PsqlUseKind kind, Token place, const char *path)
{
    const PsqlUse use = {kind, path ? g_strdup(path) : text_of(place),
                         (size_t)(place.start - scanner->script),
                         (size_t)(place.end - scanner->script), scanner->open_ifs > 0};
    g_array_append_val(scanner->uses, use);
}

static bool token_is(Token token, const char *word)
{
    return (size_t)(token.end - token.start) == strlen(word) &&
           g_ascii_strncasecmp(token.start, word, strlen(word)) == 0;
}

static bool looks_at(const Scanner *scanner, const char *text)
{
    return (size_t)(scanner->end - scanner->at) >= strlen(text) &&
           memcmp(scanner->at, text, strlen(text)) == 0;
}

static const char *end_of_line(const Scanner *scanner)
{
    return memchr(scanner->at, '\n', (size_t)(scanner->end - scanner->at)) ?: scanner->end;
}

/* From the end of a line to the end of the line that closes the rows after it. */
static void skip_rows(Scanner *scanner)
{
    for (bool is_last = false; !is_last && scanner->at < scanner->end;) {
        scanner->at++;
        is_last = looks_at(scanner, "\\.\n") || looks_at(scanner, "\\.\r\n");
        scanner->at = end_of_line(scanner);
    }
    scanner->row_blocks--;
}

static void skip_block_comment(Scanner *scanner)
{
    int depth = 0;
    do {
        const int step = looks_at(scanner, "/*") - looks_at(scanner, "*/");
        depth += step;
        scanner->at += step ? 2 : 1;
    } while (depth > 0 && scanner->at < scanner->end);
}

static void skip_space_and_comments(Scanner *scanner)
{
    while (scanner->at < scanner->end) {
        if (*scanner->at == '\n' && scanner->row_blocks > 0)
            skip_rows(scanner);
        else if (g_ascii_isspace(*scanner->at))
            scanner->at++;
        else if (looks_at(scanner, "--"))
            scanner->at = end_of_line(scanner);
        else if (looks_at(scanner, "/*"))
            skip_block_comment(scanner);
        else
            return;
    }
}

/* From an opening quote to just past the one that closes it. A doubled quote stands for itself. */
static const char *end_of_quoted(const char *at, const char *end, bool has_escapes)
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

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

/* Just past $tag$...$tag$; or past the dollar sign, where it opens no such string. */
static const char *end_of_dollar_quoted(const char *at, const char *end)
{
    const char *body = at + 1;
    while (body < end && is_letter(*body))
        body++;
    if (body == end || *body++ != '$' || g_ascii_isdigit(at[1]))
        return at + 1;
    const char *closing = memmem(body, (size_t)(end - body), at, (size_t)(body - at));
    return closing ? closing + (body - at) : end;
}

static const char *end_of_token(const char *at, const char *end)
{
    if (*at == '\'' || *at == '"')
        return end_of_quoted(at, end, false);
    if (g_ascii_toupper(*at) == 'E' && at + 1 < end && at[1] == '\'')
        return end_of_quoted(at + 1, end, true);
    if (*at == '$')
        return end_of_dollar_quoted(at, end);
    if (!is_letter(*at++))
        return at;
    while (at < end && (is_letter(*at) || *at == '$'))
        at++;
    return at;
}

static Token next_token(Scanner *scanner)
{
    skip_space_and_comments(scanner);
    const char *start = scanner->at;
    if (start < scanner->end)
        scanner->at = end_of_token(start, scanner->end);
    return (Token){start, scanner->at};
}

/* What a string in plain single quotes holds; NULL for any other token. */
static char *unquote(Token token)
{
    if (token.end - token.start < 2 || *token.start != '\'' || token.end[-1] != '\'' ||
        end_of_quoted(token.start, token.end, false) != token.end)
        return NULL;
    g_autofree char *inside = text_of((Token){token.start + 1, token.end - 1});
    GString *text = g_string_new(inside);
    g_string_replace(text, "''", "'", 0);
    return g_string_free(text, false);
}

/* `path` is NULL where the script does not spell it out. */
static void add_file(Scanner *scanner, PsqlUseKind kind, Token place, const char *path)
{
    add_use(scanner, path ? kind : PSQL_UNKNOWN_INPUT, place, path);
}

/* Reads on from COPY, and returns the FROM or TO that gives its direction. */
static Token find_direction(Scanner *scanner)
{
    for (int depth = 0;;) {
        const Token token = next_token(scanner);
        depth += token_is(token, "(") - token_is(token, ")");
        if (token.start == token.end || token_is(token, ";") ||
            (depth == 0 && (token_is(token, "from") || token_is(token, "to"))))
            return token;
    }
}

/* The file of a \copy needs no quotes, and then ends at a space or a semicolon. */
static Token next_client_file(Scanner *line)
{
    while (line->at < line->end && g_ascii_isspace(*line->at))
        line->at++;
    if (looks_at(line, "'"))
        return next_token(line);
    const char *start = line->at;
    while (line->at < line->end && !g_ascii_isspace(*line->at) && *line->at != ';')
        line->at++;
    return (Token){start, line->at};
}

/* Reads on from COPY or \copy, to just past its file. */
static void scan_copy(Scanner *scanner, PsqlUseKind kind)
{
    const Token direction = find_direction(scanner);
    const bool reads = token_is(direction, "from");
    if (!reads && !token_is(direction, "to")) {
        scanner->at = direction.start;
        return;
    }
    const bool is_client = kind == PSQL_CLIENT_COPY;
    const Token file = is_client ? next_client_file(scanner) : next_token(scanner);
    g_autofree char *path = unquote(file) ?: is_client ? text_of(file) : NULL;
    const Token rest = {file.start, end_of_line(scanner)};
    if (token_is(file, "stdin") || token_is(file, "pstdin") || token_is(file, "stdout"))
        scanner->row_blocks += reads;
    else if (token_is(file, "program"))
        add_use(scanner, PSQL_PROGRAM, rest, NULL);
    else if (!reads)
        add_use(scanner, PSQL_OUTPUT, rest, NULL);
    else
        add_file(scanner, kind, file, path);
}

/* An argument of a backslash command. Empty where the line or the command ends. */
static Token next_argument(Scanner *line)
{
    while (line->at < line->end && g_ascii_isspace(*line->at))
        line->at++;
    const char *start = line->at;
    while (line->at < line->end && !g_ascii_isspace(*line->at) && *line->at != '\\') {
        const char first = *line->at;
        const char *next = first == '\'' || first == '"' || first == '`'
                               ? end_of_quoted(line->at, line->end, first == '\'')
                               : line->at + 1;
        if (first == '`' || (first == '|' && line->at == start))
            add_use(line, PSQL_PROGRAM, (Token){line->at, line->end}, NULL);
        line->at = next;
    }
    return (Token){start, line->at};
}

/* A colon may start a variable, and a backslash an escape. */
static void add_file_argument(Scanner *line, PsqlUseKind kind)
{
    Token file = next_argument(line);
    while (file.end > file.start && file.end[-1] == ';')
        file.end--;
    g_autofree char *text = text_of(file);
    g_autofree char *quoted = strchr(text, '\\') ? NULL : unquote(file);
    add_file(line, kind, file, strpbrk(text, ":'\"`") ? quoted : text);
}

static void scan_arguments(Scanner *line, const char *command)
{
    const Token rest = {line->at, line->end};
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
    for (Token word = next_argument(line); word.start < word.end; word = next_argument(line))
        if (writes)
            add_use(line, PSQL_OUTPUT, word, NULL);
}

/* Reads on from a backslash. Returns whether the command sends the statement, as `;` would. */
static bool scan_command(Scanner *scanner)
{
    if (looks_at(scanner, ";") || looks_at(scanner, ":"))
        return false;
    if (looks_at(scanner, "\\")) {
        scanner->at++;
        return false;
    }
    Scanner line = *scanner;
    line.end = end_of_line(scanner);
    while (line.at < line.end && is_letter(*line.at))
        line.at++;
    const Token name = {scanner->at, line.at};
    g_autofree char *command = text_of(name);

    const Token rest = {line.at, line.end};
    const bool takes_whole_line = looks_at(scanner, "!") || token_is(name, "copy");
    if (token_is(name, "copy"))
        scan_copy(&line, PSQL_CLIENT_COPY);
    else if (takes_whole_line)
        add_use(&line, PSQL_PROGRAM, rest, NULL);
    else
        scan_arguments(&line, command);
    scanner->at = takes_whole_line ? line.end : line.at;
    scanner->row_blocks = line.row_blocks;
    scanner->open_ifs = line.open_ifs;
    return g_strv_contains(ARGV("g", "gx", "gset", "gexec", "gdesc", "watch"), command);
}

static bool matches(const GRegex *regex, Token text)
{
    return g_regex_match_full(regex, text.start, text.end - text.start, 0, 0, NULL, NULL);
}

static void note_library(Scanner *scanner, Token before, Token token)
{
    if (!token_is(before, "load") && !token_is(before, "as"))
        return;
    g_autofree char *path = unquote(token);
    if (path && *path == '/')
        add_use(scanner, PSQL_LIBRARY, token, path);
}

static void scan_statement(Scanner *scanner, Token first)
{
    const bool is_copy = token_is(first, "copy");
    const unsigned row_blocks_before = scanner->row_blocks;
    if (is_copy)
        scan_copy(scanner, PSQL_SERVER_COPY);
    /* The rows follow the statement's last line. */
    const unsigned row_blocks = scanner->row_blocks > row_blocks_before;
    scanner->row_blocks -= row_blocks;

    Token token = first;
    while (token.start < token.end && !token_is(token, ";") &&
           !(token_is(token, "\\") && scan_command(scanner))) {
        const Token before = token;
        token = next_token(scanner);
        note_library(scanner, before, token);
    }
    scanner->row_blocks += row_blocks;

    const Token whole = {first.start, token.start};
    const bool may_hold_code = !is_copy && !token_is(first, "insert");
    if (token_is(first, ":") || matches(scanner->reader, whole) ||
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
    Scanner scanner = {text, text, text + length, 0, 0, reader, nested_copy, uses};
    if (looks_at(&scanner, "\ufeff"))
        scanner.at += strlen("\ufeff");
    for (Token first = next_token(&scanner); first.start < first.end; first = next_token(&scanner))
        if (token_is(first, "\\"))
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
