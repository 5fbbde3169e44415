/* Reads a cmdline as people write or paste it. kernel/cmdline.h declares these functions. */
#include "base/file.h"
#include "base/text.h"
#include "kernel/cmdline.h"

#define LONGEST_LINE 16384
#define MOST_UNREAD 100

/* This pattern matches the start of a line of /etc/default/grub. */
#define GRUB_SETTING "^[ \\t]*(?:export[ \\t]+)?(GRUB_\\w+)([ \\t]*\\+?=)"
/* This pattern matches one shell word that runs no command. */
#define SHELL_WORD "(?:\"(?:[^\"\\\\`]|\\\\.)*+\"|'[^']*+'|\\\\.|[^\\s\"'\\\\`;&|()<>])*+"

#define LOGGED_CMDLINE "[Cc]ommand line:"
/* This pattern matches what precedes a cmdline in the kernel's log, grub.cfg or /proc/cmdline. */
#define PREAMBLE "^[^=#]*" LOGGED_CMDLINE "|^linux(?:efi|16)?\\s+[/(]\\S*|^(?=BOOT_IMAGE=)"
/* This pattern matches any line of dmesg or journalctl. */
#define LOG_LINE "^\\[[^]]*\\d\\]\\s|^[^=#]*\\skernel:\\s|^Unknown kernel command line"

/* GRUB puts these variables on the cmdline in this order, whatever their order in its file. */
static const char *const grub_variables[] = {"GRUB_CMDLINE_LINUX", "GRUB_CMDLINE_LINUX_DEFAULT"};
#define GRUB_VARIABLES_OF_OTHER_BOOTS                                                              \
    "^GRUB_CMDLINE_((LINUX_)?RECOVERY|(LINUX_XEN_REPLACE|XEN|NETBSD|GNUMACH)(_DEFAULT)?)$"

typedef struct {
    char *value; /* NULL until it is set */
    Position at;
} GrubVariable;

typedef struct {
    Cmdline *cmdline;
    const char *rest; /* the text after the current line; NULL at the end */
    Position at;      /* the position of the current line */
    int next_line;
    bool is_log; /* whether the text has the kernel's log line for a cmdline */
    char *whole; /* the first line that was a boot's whole cmdline */
    GrubVariable variables[G_N_ELEMENTS(grub_variables)];
} Reader;

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* Returns the match, or NULL unless `pattern` matches at the very start of the text. */
static GMatchInfo *match_start(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_steal_pointer(&match) : NULL;
}

static const char *match_end(const GMatchInfo *match)
{
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    return g_match_info_get_string(match) + end;
}

/* Moves on to the line after the one in which `place` lies. */
static void skip_past(Reader *reader, const char *place)
{
    const char *end = strchrnul(place, '\n');
    for (; reader->rest <= end; reader->rest++)
        reader->next_line += *reader->rest == '\n';
    if (!*end)
        reader->rest = NULL;
}

static void refuse(Reader *reader, const char *subject, const char *predicate, const char *hint)
{
    finding_list_add(reader->cmdline->unread, reader->at, subject, predicate, hint);
}

/* Recognises lines that get pasted along with a cmdline: a shell's prompt, or GRUB's initrd. */
static bool is_copied_along(const char *line)
{
    return !strchr(line, '=') &&
           matches("cat /proc/cmdline$|^\\$(\\s|$)|^[^#@]*\\w@\\w[^#]*[$#%>](\\s|$)|"
                   "^initrd(efi|16)?\\s+[/($]",
                   line);
}

/* Tells whether a shell would compute part of a parameter, as in "isolcpus=$cpus". */
static bool has_computed_part(const char *word)
{
    char quote = '\0';
    bool in_value = false;
    for (const char *at = word; *at; at++) {
        if (*at == '\\' && quote != '\'')
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && strchr("\"'", *at))
            quote = *at;
        else if (*at == '$' && quote != '\'' && (in_value || at[1] == '('))
            return true;
        else
            in_value = *at == '=' || (in_value && !g_ascii_isspace(*at));
    }
    return false;
}

/* As in a shell, a value replaces the one before it, unless it names its own variable. */
static void assign(Reader *reader, size_t index, const char *word)
{
    const char *name = grub_variables[index];
    g_autofree char *unquoted = g_shell_unquote(word, NULL);
    g_autoptr(GString) value = g_string_new(unquoted);
    g_string_replace(value, "\\$", "$", 0); /* This is GRUB's own escape, as in memmap=. */
    g_autofree char *as_tuned_appends = g_strdup_printf("${%s:+$%s }", name, name);
    g_autofree char *plain = g_strdup_printf("$%s ", name);
    g_string_replace(value, as_tuned_appends, plain, 0);

    GrubVariable *variable = &reader->variables[index];
    g_autofree char *old = variable->value;
    g_autofree char *itself = g_strdup_printf("\\$%s\\b|\\$\\{%s\\}", name, name);
    g_auto(GStrv) pieces = g_regex_split_simple(itself, value->str, G_REGEX_RAW, 0);
    const bool extends = g_strv_length(pieces) == 2;
    *variable =
        (GrubVariable){extends ? g_strjoinv(old, pieces) : g_strdup(value->str), reader->at};
    if (old && *old && !extends)
        g_ptr_array_add(reader->cmdline->dropped, g_steal_pointer(&old));
}

/* Reads the value at `start`, just after the =. An open quote continues it on the next lines. */
static bool read_grub_value(Reader *reader, size_t index, const char *start, GError **error)
{
    const char *name = grub_variables[index];
    g_autofree char *window = g_strndup(start, strnlen(start, LONGEST_LINE));
    g_autoptr(GMatchInfo) match = match_start(SHELL_WORD, window);
    g_autofree char *word = g_strndup(window, match ? match_end(match) - window : 0);
    const char *after = start + strlen(word);
    if (*after && strchr("\"'", *after) && !strchr(after + 1, *after))
        return fail_at(error, reader->at,
                       "a quote is not closed" HINT "end the value of %s with one", name);
    if (reader->rest && after >= reader->rest)
        skip_past(reader, after);

    g_autofree char *tail = g_strstrip(g_strndup(after, strcspn(after, "\n")));
    if (has_computed_part(word) || strchr(tail, '`'))
        refuse(reader, name, "has a value that only a shell could work out",
               "write the parameters out, or paste /proc/cmdline");
    else if (*tail && *tail != '#')
        refuse(reader, tail, "stands outside the quotes, so GRUB does not pass it to the kernel",
               "put all the parameters in one pair of quotes, right after the =");
    if (!has_computed_part(word))
        assign(reader, index, word);
    return strlen(reader->variables[index].value ?: "") <= LONGEST_LINE ||
           fail_at(error, reader->at, "%s is too long" HINT "is it the right file?", name);
}

/* Reads one line of /etc/default/grub. `line` is a copy of the line that begins at `start`. */
static bool read_grub_line(Reader *reader, const char *line, const char *start, GError **error)
{
    g_autoptr(GMatchInfo) setting = match_start(GRUB_SETTING, line);
    if (!setting) {
        refuse(reader, line, "is not a GRUB setting, so it does not reach the kernel",
               "put parameters inside GRUB_CMDLINE_LINUX=\"...\", and remove other lines");
        return true;
    }
    g_autofree char *name = g_match_info_fetch(setting, 1);
    g_autofree char *sign = g_match_info_fetch(setting, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(grub_variables); i++) {
        if (!streq(name, grub_variables[i]))
            continue;
        if (streq(sign, "="))
            return read_grub_value(reader, i, start + (match_end(setting) - line), error);
        g_autofree char *hint =
            g_strdup_printf("write %s=\"...\", or %s=\"$%s ...\" to append", name, name, name);
        refuse(reader, name, "is not followed by a plain =, so sh does not set it", hint);
        return true;
    }
    if ((matches("CMD|LINE", name) || strstr(line, "hugepage")) &&
        !matches(GRUB_VARIABLES_OF_OTHER_BOOTS, name))
        refuse(reader, name, "is not a variable that GRUB passes to the kernel",
               "write GRUB_CMDLINE_LINUX");
    return true;
}

static bool add_grub_variables(Reader *reader, Position start, GError **error)
{
    bool any_set = false;
    for (size_t i = 0; i < G_N_ELEMENTS(reader->variables); i++) {
        const GrubVariable *variable = &reader->variables[i];
        any_set |= variable->value != NULL;
        if (!cmdline_add_line(reader->cmdline, variable->value ?: "", variable->at, error))
            return false;
    }
    if (!any_set && reader->cmdline->unread->len == 0)
        finding_list_add(reader->cmdline->unread, start, "these GRUB settings", "hold no cmdline",
                         "paste the line of GRUB_CMDLINE_LINUX too");
    return true;
}

static bool read_plain_line(Reader *reader, const char *line, GError **error)
{
    g_autoptr(GMatchInfo) preamble = match_start(PREAMBLE, line);
    if (!preamble)
        return (reader->is_log && matches(LOG_LINE, line)) ||
               cmdline_add_line(reader->cmdline, line, reader->at, error);

    g_autofree char *whole = g_strstrip(g_strdup(match_end(preamble)));
    if (!reader->whole) {
        reader->whole = g_steal_pointer(&whole);
        return cmdline_add_line(reader->cmdline, reader->whole, reader->at, error);
    }
    if (!streq(reader->whole, whole)) /* The kernel logs its cmdline twice. */
        refuse(reader, "this line", "holds a second cmdline, which differs from the first",
               "keep the cmdline of one boot only");
    return true;
}

static bool read_lines(Reader *reader, bool is_grub_file, GError **error)
{
    while (reader->rest) {
        if (reader->at.line) /* The value of an option has no line numbers. */
            reader->at.line = reader->next_line;
        const char *start = reader->rest + strspn(reader->rest, " \t\r\f");
        g_autofree char *line = g_strchomp(g_strndup(start, strcspn(start, "\n")));
        skip_past(reader, start);
        if (!*line || *line == '#')
            continue;
        if (strlen(line) > LONGEST_LINE)
            return fail_at(error, reader->at, "the line is too long" HINT "is it the right file?");
        if (reader->cmdline->unread->len > MOST_UNREAD)
            return fail_at(error, reader->at,
                           "more than %d lines up to here are not kernel parameters" HINT
                           "is it the right file?",
                           MOST_UNREAD);
        if (!is_copied_along(line) && !(is_grub_file ? read_grub_line(reader, line, start, error)
                                                     : read_plain_line(reader, line, error)))
            return false;
    }
    return true;
}

bool cmdline_add_text(Cmdline *cmdline, const char *text, Position start, GError **error)
{
    Reader reader = {.cmdline = cmdline, .rest = text, .at = start, .next_line = start.line};
    reader.is_log = matches("^[^=#\\n]*" LOGGED_CMDLINE, text);
    const bool is_grub_file = matches(GRUB_SETTING, text);
    const bool added = read_lines(&reader, is_grub_file, error) &&
                       (!is_grub_file || add_grub_variables(&reader, start, error));
    for (size_t i = 0; i < G_N_ELEMENTS(reader.variables); i++)
        g_free(reader.variables[i].value);
    g_free(reader.whole);
    return added;
}

bool cmdline_add_file(Cmdline *cmdline, const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    const Position start = {streq(path, "-") ? "stdin" : g_intern_string(path), 1};
    return text && cmdline_add_text(cmdline, text, start, error);
}
