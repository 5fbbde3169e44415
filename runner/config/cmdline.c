#include "config/cmdline.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

/* Far more than the kernel takes, which cmdline_effect() explains. */
#define MOST_PARAMETERS 2000
#define LONGEST_LINE 16384

/*
 * They say how one machine finds its disk, network and console, which each target knows for
 * itself. A * stands for any text.
 */
static const char *const boot_parameters[] = {
    "BOOT_IMAGE",  "BOOTIF",      "initrd",     "init",       "rdinit",
    "boot",        "root",        "rootflags",  "rootfstype", "rootwait",
    "rootdelay",   "ro",          "rw",         "resume",     "resume_offset",
    "cryptdevice", "cryptkey",    "cryptopts",  "luks.*",     "rd.*",
    "ostree",      "zfs",         "nfsroot",    "netroot",    "ip",
    "net.ifnames", "biosdevname", "console",    "earlycon",   "earlyprintk",
    "splash",      "rhgb",        "vt.handoff", "plymouth.*", "systemd.machine_id",
    "labrun.*",
};

/* In the order in which GRUB puts them on the cmdline, which is not that of its file. */
static const char *const grub_variables[] = {"GRUB_CMDLINE_LINUX", "GRUB_CMDLINE_LINUX_DEFAULT"};

typedef struct {
    char *value; /* NULL until it is set */
    Position at;
} GrubVariable;

typedef struct {
    Cmdline *cmdline;
    char *rest; /* of the text; NULL at its end */
    Position at;
    const char *shown; /* the latest cmdline that had a preamble */
    GrubVariable variables[G_N_ELEMENTS(grub_variables)];
} Reader;

static void parameter_free(KernelParameter *parameter)
{
    g_free(parameter->text);
    g_free(parameter->name);
    g_free(parameter->value);
    g_free(parameter);
}

Cmdline *cmdline_new(void)
{
    Cmdline *cmdline = g_new(Cmdline, 1);
    *cmdline = (Cmdline){list_new(parameter_free), list_new(g_free)};
    return cmdline;
}

void cmdline_free(Cmdline *cmdline)
{
    g_ptr_array_unref(cmdline->parameters);
    g_ptr_array_unref(cmdline->dropped);
    g_free(cmdline);
}

char *cmdline_word_name(const char *word)
{
    word += strspn(word, "\"");
    return g_strdelimit(g_strndup(word, strcspn(word, "=\"")), "-", '_');
}

static bool belongs_to_boot(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(boot_parameters); i++)
        if (fnmatch(boot_parameters[i], name, 0) == 0)
            return true;
    return false;
}

static void add_parameter(Cmdline *cmdline, const char *text, Position at)
{
    g_autoptr(GString) bare = g_string_new(text);
    g_string_replace(bare, "\"", "", 0);
    const char *equals = strchrnul(bare->str, '=');
    g_autofree char *name = cmdline_word_name(bare->str);

    if (belongs_to_boot(name)) {
        g_ptr_array_add(cmdline->dropped, g_strdup(text));
        return;
    }
    KernelParameter *parameter = g_new(KernelParameter, 1);
    *parameter = (KernelParameter){g_strdup(text), g_steal_pointer(&name),
                                   *equals ? g_strdup(equals + 1) : NULL, at};
    g_ptr_array_add(cmdline->parameters, parameter);
}

/* The end of the parameter at `start`, where double quotes protect spaces; NULL if one is open. */
static const char *parameter_end(const char *start)
{
    bool quoted = false;
    for (; *start && (quoted || !g_ascii_isspace(*start)); start++)
        quoted ^= *start == '"';
    return quoted ? NULL : start;
}

static bool add_words(Cmdline *cmdline, const char *line, Position at, GError **error)
{
    for (const char *start = line;;) {
        while (g_ascii_isspace(*start))
            start++;
        if (!*start || *start == '#')
            return true;
        if (cmdline->parameters->len + cmdline->dropped->len >= MOST_PARAMETERS)
            return fail_at(error, at, "more than %d kernel parameters" HINT "is it the right file?",
                           MOST_PARAMETERS);

        const char *end = parameter_end(start);
        if (!end)
            return fail_at(error, at,
                           "a quote is not closed in %s" HINT "close it on the same line", start);
        g_autofree char *text = g_strndup(start, end - start);
        for (const char *byte = text; *byte; byte++)
            if (!g_ascii_isprint(*byte))
                return fail_at(error, at,
                               "%s holds a character that is not plain ASCII" HINT
                               "retype it: web pages bring no-break spaces and curly quotes",
                               text);
        /* $GRUB_CMDLINE_LINUX or $tuned_params: only the boot loader could expand it. */
        if (*text == '$')
            g_ptr_array_add(cmdline->dropped, g_steal_pointer(&text));
        else if (!streq(text, "\\")) /* it only continues the line */
            add_parameter(cmdline, text, at);
        start = end;
    }
}

static char *next_line(Reader *reader)
{
    reader->at.line += reader->at.line > 0;
    return strsep(&reader->rest, "\n");
}

/* What a shell makes of `start`, and of the next lines while a quote is open; or NULL. */
static char *read_shell_value(Reader *reader, const char *start)
{
    g_autoptr(GString) source = g_string_new("=");
    for (const char *line = start; line && source->len < LONGEST_LINE; line = next_line(reader)) {
        g_string_append_printf(source, "%s\n", line);
        g_auto(GStrv) words = NULL;
        if (g_shell_parse_argv(source->str, NULL, &words, NULL)) {
            g_autofree char *joined = g_strjoinv(" ", words);
            return g_strdup(joined + 1);
        }
    }
    return NULL;
}

/* As in a shell, a value replaces the one before it, unless it names its own variable. */
static void assign(Reader *reader, size_t index, const char *value, Position at)
{
    GrubVariable *variable = &reader->variables[index];
    g_autofree char *old = variable->value;
    g_autofree char *itself = g_strdup_printf("\\$\\{?%s\\b\\}?", grub_variables[index]);
    g_auto(GStrv) pieces = g_regex_split_simple(itself, value, G_REGEX_RAW, 0);
    const bool extends = g_strv_length(pieces) == 2;
    *variable = (GrubVariable){extends ? g_strjoinv(old, pieces) : g_strdup(value), at};
    if (old && *old && !extends)
        g_ptr_array_add(reader->cmdline->dropped, g_steal_pointer(&old));
}

static bool add_grub_setting(Reader *reader, const char *line, Position at, GError **error)
{
    const char *start = strstr(line, "GRUB_");
    g_autofree char *name = g_strndup(start, strcspn(start, "+= \t"));
    const char *equals = strchr(start, '=');
    g_autofree char *given = read_shell_value(reader, equals + 1);
    if (!given)
        return fail_at(error, at, "a quote is not closed" HINT "end the value of %s with one",
                       name);

    g_autoptr(GString) value = g_string_new(NULL);
    if (equals[-1] == '+')
        g_string_printf(value, "${%s}", name);
    g_string_append(value, given);
    g_string_replace(value, "\\$", "$", 0); /* GRUB's own escape, as in memmap= */
    /* The shell's idiom for appending, as tuned writes it. */
    g_autofree char *if_set = g_strdup_printf("${%s:+$%s }", name, name);
    g_autofree char *plain = g_strdup_printf("${%s} ", name);
    g_string_replace(value, if_set, plain, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(grub_variables); i++) {
        if (!streq(name, grub_variables[i]))
            continue;
        assign(reader, i, value->str, at);
        if (strlen(reader->variables[i].value) > LONGEST_LINE)
            return fail_at(error, at, "%s is too long" HINT "is it the right file?", name);
    }
    return true;
}

/* A shell's prompt, with or without its command, or the line below `linux` in grub.cfg. */
static bool is_copied_along(const char *line)
{
    return !strchr(line, '=') &&
           g_regex_match_simple("cat /proc/cmdline$|^\\$(\\s|$)|^[^#@]*\\w@\\w[^#]*[$#%>](\\s|$)|"
                                "^initrd(efi|16)?\\s+[/($]",
                                line, G_REGEX_RAW, 0);
}

/* Past dmesg's or GRUB's words before a cmdline. */
static const char *skip_preamble(Reader *reader, const char *line)
{
    g_autoptr(GRegex) preamble = g_regex_new(
        "^[^=#]*[Cc]ommand line:|^\\s*linux(efi|16)?\\s+[/(]\\S*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(preamble, line, 0, &match))
        return is_copied_along(line) ? "" : line;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    /* dmesg shows it twice. */
    const bool is_repeated = streq(reader->shown, line + end);
    reader->shown = line + end;
    return is_repeated ? "" : reader->shown;
}

static bool add_lines(Reader *reader, GError **error)
{
    while (reader->rest) {
        const Position at = reader->at;
        const char *line = g_strstrip(next_line(reader));
        if (!*line || *line == '#')
            continue;
        if (strlen(line) > LONGEST_LINE)
            return fail_at(error, at, "the line is too long" HINT "is it the right file?");
        const bool is_grubs =
            g_regex_match_simple("^(export\\s+)?GRUB_[A-Z_]+[ \\t]*\\+?=", line, G_REGEX_RAW, 0);
        if (is_grubs ? !add_grub_setting(reader, line, at, error)
                     : !add_words(reader->cmdline, skip_preamble(reader, line), at, error))
            return false;
    }
    return true;
}

bool cmdline_add_text(Cmdline *cmdline, const char *text, Position start, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    Reader reader = {.cmdline = cmdline, .rest = copy, .at = start};
    bool added = add_lines(&reader, error);
    for (size_t i = 0; i < G_N_ELEMENTS(reader.variables); i++) {
        g_autofree char *value = reader.variables[i].value;
        added = added && add_words(cmdline, value ?: "", reader.variables[i].at, error);
    }
    return added;
}

bool cmdline_add_file(Cmdline *cmdline, const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    const Position start = {streq(path, "-") ? "stdin" : g_intern_string(path), 1};
    return text && cmdline_add_text(cmdline, text, start, error);
}

char *cmdline_format(const Cmdline *cmdline, int64_t auto_pages)
{
    g_autoptr(GPtrArray) words = list_new(g_free);
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters) {
        const bool is_count =
            streq(parameter->name, "hugepages") || streq(parameter->name, "sysctl.vm.nr_hugepages");
        if (is_count && streq(parameter->value, "auto"))
            strings_add(words, "%s=%s", parameter->name, format_integer(auto_pages).text);
        else
            strings_add(words, "%s", parameter->text);
    }
    return strings_join(words, " ");
}

GPtrArray *cmdline_words(const char *line)
{
    GPtrArray *words = list_new(g_free);
    for (const char *start = line, *end; *start; start = *end ? end + 1 : end) {
        end = parameter_end(start) ?: strchr(start, '\0');
        if (end > start)
            g_ptr_array_add(words, g_strndup(start, end - start));
    }
    return words;
}

char *cmdline_compose(const char *before, const char *text, const char *last)
{
    g_autoptr(GPtrArray) words = cmdline_words(text);
    unsigned at = 0;
    while (at < words->len && !streq(words->pdata[at], "--"))
        at++;
    g_ptr_array_insert(words, (int)at, g_strdup(last));
    g_ptr_array_insert(words, 0, g_strdup(before));
    return strings_join(words, " ");
}
