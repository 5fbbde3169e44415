#include "config/cmdline.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

/* They say how one machine finds its disk and console, which each target knows for itself. */
static const char *const boot_parameters[] = {
    "BOOT_IMAGE", "initrd",  "init",        "root",          "rootflags", "rootfstype", "ro", "rw",
    "resume",     "console", "cryptdevice", "resume_offset", "splash",    "rhgb",       NULL,
};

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

static void add_parameter(Cmdline *cmdline, const char *text, Position at)
{
    g_autoptr(GString) bare = g_string_new(text);
    g_string_replace(bare, "\"", "", 0);
    const char *equals = strchrnul(bare->str, '=');
    g_autofree char *name = cmdline_word_name(bare->str);

    if (g_strv_contains(boot_parameters, name) || g_str_has_prefix(name, "rd.") ||
        g_str_has_prefix(name, "labrun.")) {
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
        else
            add_parameter(cmdline, text, at);
        start = end;
    }
}

static bool add_line(Cmdline *cmdline, const char *line, Position at, GError **error)
{
    if (!g_regex_match_simple("^\\s*(export\\s+)?GRUB_[A-Z_]+=", line, 0, 0))
        return add_words(cmdline, line, at, error);
    if (!g_regex_match_simple("^[^=]*GRUB_CMDLINE_LINUX(_DEFAULT)?=", line, 0, 0))
        return true;

    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(strchr(line, '='), NULL, &words, NULL))
        return fail_at(error, at, "a quote is not closed" HINT "keep the value on one line");
    return add_words(cmdline, words[0] + 1, at, error);
}

bool cmdline_add_text(Cmdline *cmdline, const char *text, Position start, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        const Position at = {start.file, start.line ? start.line + i : 0};
        if (!add_line(cmdline, lines[i], at, error))
            return false;
    }
    return true;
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
