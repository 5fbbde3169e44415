#include "config/conf_syntax.h"

#include "base/text.h"
#include "config/sql_scanner.h"

#define BLANKS " \t\f"
#define NAME "[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)*"
/* The server takes a word, a whole number with its unit, or a fraction without one. */
#define BARE_VALUE                                                                                 \
    "[A-Za-z_\\x80-\\xff][\\w\\x80-\\xff.:/-]*|[-+]?(\\d+|0x[[:xdigit:]]+)[A-Za-z]*|"              \
    "[-+]?\\d*\\.\\d*([Ee][-+]?\\d+)?"
#define ALTER_SYSTEM_HINT "write ALTER SYSTEM SET name = 'value'; with a semicolon at the end"

typedef struct {
    const char *text;
    SqlScanner scanner;
    const char *counted; /* the place up to which `at` has counted the lines */
    Position at;
} Parser;

static bool is_whole(const char *pattern, const char *text)
{
    g_autofree char *anchored = g_strdup_printf("^(%s)\\z", pattern);
    return g_regex_match_simple(anchored, text, G_REGEX_RAW, 0);
}

static Position position_of(Parser *parser, const char *place)
{
    for (; parser->counted < place; parser->counted++)
        parser->at.line += *parser->counted == '\n';
    return parser->at;
}

/* `at` is the character after a backslash. Returns the place after the escape. */
static const char *append_escape(GString *value, const char *at)
{
    static const char letters[] = "bfnrt";
    const size_t digits = MIN(strspn(at, "01234567"), 3);
    int code = 0;
    for (size_t i = 0; i < digits; i++)
        code = 8 * code + (at[i] - '0');
    const char *letter = strchr(letters, *at);
    if (digits > 0)
        g_string_append_c(value, (char)code);
    else
        g_string_append_c(value, letter ? "\b\f\n\r\t"[letter - letters] : *at);
    return at + MAX(digits, 1);
}

/* Reads the string that opens at `*place`. Returns NULL unless it closes on the same line. */
static char *read_quoted(const char **place)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (const char *at = *place + 1; *at && *at != '\n';) {
        if (at[0] == '\\' && at[1] && at[1] != '\n') {
            at = append_escape(value, at + 1);
        } else if (at[0] == '\'' && at[1] != '\'') {
            *place = at + 1;
            return g_utf8_make_valid(value->str, -1);
        } else {
            g_string_append_c(value, *at);
            at += *at == '\'' ? 2 : 1;
        }
    }
    return NULL;
}

static char *read_word(const char **place, const char *delimiters)
{
    const char *start = *place;
    *place += strcspn(start, delimiters);
    return g_strndup(start, (size_t)(*place - start));
}

static ConfEntryKind kind_of_line(const char *name)
{
    return streq(name, "include")             ? CONF_INCLUDE
           : streq(name, "include_if_exists") ? CONF_INCLUDE_IF_EXISTS
           : streq(name, "include_dir")       ? CONF_INCLUDE_DIR
                                              : CONF_SET;
}

/* Reads `name = value`, in which the equals sign is optional. */
static bool parse_line(Parser *parser, ConfEntry *entry, GError **error)
{
    const char *at = parser->scanner.at;
    g_autofree char *name = read_word(&at, BLANKS "\n='#");
    if (!is_whole(NAME, name))
        return fail_at(error, entry->at,
                       "this line does not start with the name of a setting" HINT
                       "write `name = value`, or start a comment with #");
    entry->name = g_ascii_strdown(name, -1);
    entry->kind = kind_of_line(entry->name);
    at += strspn(at, BLANKS);
    at += *at == '=';
    at += strspn(at, BLANKS);

    const bool is_quoted = *at == '\'';
    entry->value = is_quoted ? read_quoted(&at) : read_word(&at, BLANKS "\n#");
    entry->end = (size_t)(at - parser->text);
    parser->scanner.at = at += strspn(at, BLANKS);
    if (!entry->value)
        return fail_at(error, entry->at,
                       "the value of %s lacks its closing quote" HINT
                       "close it on the same line, and write a quote inside it as ''",
                       entry->name);
    if (!is_quoted && !*entry->value)
        return fail_at(error, entry->at,
                       "%s has no value" HINT "give it one, or write '' for an empty one",
                       entry->name);
    return (strchr("\n#", *at) && (is_quoted || is_whole(BARE_VALUE, entry->value))) ||
           fail_at(error, entry->at,
                   "PostgreSQL would not read this line for %s" HINT
                   "write `name = 'value'`, with plain single quotes around the whole value, and "
                   "nothing after it but a # comment",
                   entry->name);
}

static bool accept_token(SqlScanner *scanner, const char *word)
{
    SqlScanner ahead = *scanner;
    if (!sql_token_is(sql_next_token(&ahead), word))
        return false;
    *scanner = ahead;
    return true;
}

/* Reads a string, or the adjacent tokens of a name or a number, such as a.b or -1.5. */
static char *read_sql_item(SqlScanner *scanner)
{
    SqlSpan token = sql_next_token(scanner);
    if (sql_token_is_string(token))
        return sql_token_value(token);
    g_autoptr(GString) item = g_string_new(NULL);
    for (; token.start < token.end && !strchr(",;=", *token.start);
         token = sql_next_token(scanner)) {
        g_autofree char *part = sql_token_value(token);
        g_autofree char *folded = g_ascii_strdown(part, -1);
        g_string_append(item, *token.start == '"' ? part : folded);
        if (!sql_is_letter(*scanner->at) && *scanner->at != '.' && *scanner->at != '"')
            return g_string_free(g_steal_pointer(&item), false);
    }
    return NULL;
}

/* SQL lists the schemas of a search path one by one, while the setting has them in one text. */
static char *list_item(const char *name, const char *item)
{
    if (!streq(name, "search_path") || is_whole("[a-z_][a-z0-9_]*", item))
        return g_strdup(item);
    g_autoptr(GString) escaped = g_string_new(item);
    g_string_replace(escaped, "\"", "\"\"", 0);
    return g_strdup_printf("\"%s\"", escaped->str);
}

static bool read_sql_value(SqlScanner *scanner, ConfEntry *entry)
{
    if (!accept_token(scanner, "=") && !accept_token(scanner, "to"))
        return false;
    if (accept_token(scanner, "default"))
        return true;
    g_autoptr(GPtrArray) items = list_new(g_free);
    do {
        g_autofree char *item = read_sql_item(scanner);
        if (!item)
            return false;
        g_ptr_array_add(items, list_item(entry->name, item));
    } while (accept_token(scanner, ","));
    entry->value = strings_join(items, ", ");
    return true;
}

/* Reads what follows the word ALTER. */
static bool read_alter_system(SqlScanner *scanner, ConfEntry *entry)
{
    if (!accept_token(scanner, "system"))
        return false;
    const bool resets = accept_token(scanner, "reset");
    if (resets && accept_token(scanner, "all"))
        return accept_token(scanner, ";");
    g_autofree char *name = resets || accept_token(scanner, "set") ? read_sql_item(scanner) : NULL;
    if (!name || !is_whole(NAME, name))
        return false;
    entry->name = g_ascii_strdown(name, -1);
    /* The semicolon shows that no string was left open, to swallow the commands after it. */
    return (resets || read_sql_value(scanner, entry)) && accept_token(scanner, ";");
}

/* Such commands often end with the call that makes a running server read them. */
static bool skip_reload(SqlScanner *scanner)
{
    SqlScanner ahead = *scanner;
    if (!accept_token(&ahead, "select") || !accept_token(&ahead, "pg_reload_conf") ||
        !accept_token(&ahead, "(") || !accept_token(&ahead, ")") || !accept_token(&ahead, ";"))
        return false;
    *scanner = ahead;
    return true;
}

/* Moves to the start of the next entry, and returns false if there is none. */
static bool find_entry(SqlScanner *scanner)
{
    for (;;) {
        scanner->at = sql_next_token(scanner).start;
        if (*scanner->at == '#')
            scanner->at = sql_end_of_line(scanner);
        else if (!skip_reload(scanner))
            return scanner->at < scanner->end;
    }
}

static bool parse_entry(Parser *parser, ConfEntry *entry, GError **error)
{
    entry->at = position_of(parser, parser->scanner.at);
    entry->start = (size_t)(parser->scanner.at - parser->text);
    if (!accept_token(&parser->scanner, "alter"))
        return parse_line(parser, entry, error);
    entry->kind = CONF_ALTER_SYSTEM;
    const bool is_sound = read_alter_system(&parser->scanner, entry);
    entry->end = (size_t)(parser->scanner.at - parser->text);
    return is_sound ||
           fail_at(error, entry->at, "labrun cannot read this command" HINT ALTER_SYSTEM_HINT);
}

static void conf_entry_clear(ConfEntry *entry)
{
    g_free(entry->name);
    g_free(entry->value);
}

GArray *conf_parse(const char *text, const char *file, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(false, true, sizeof(ConfEntry));
    g_array_set_clear_func(entries, (GDestroyNotify)conf_entry_clear);
    Parser parser = {text, {.at = text, .end = text + strlen(text)}, text, {file, 1}};
    while (find_entry(&parser.scanner)) {
        g_array_set_size(entries, entries->len + 1);
        if (!parse_entry(&parser, &g_array_index(entries, ConfEntry, entries->len - 1), error))
            return NULL;
    }
    return g_steal_pointer(&entries);
}

char *conf_quote(const char *value)
{
    if (is_whole("[A-Za-z_]\\w*|-?\\d+([A-Za-z]*|\\.\\d+)", value))
        return g_strdup(value);
    GString *quoted = g_string_new("'");
    for (const char *at = value; *at; at++) {
        if (g_ascii_iscntrl(*at))
            g_string_append_printf(quoted, "\\%03o", (unsigned)*at);
        else if (*at == '\'' || *at == '\\')
            g_string_append_printf(quoted, "%c%c", *at, *at);
        else
            g_string_append_c(quoted, *at);
    }
    return g_string_free(g_string_append_c(quoted, '\''), false);
}
