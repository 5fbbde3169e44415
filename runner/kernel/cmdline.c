#include "kernel/cmdline.h"

#include <fnmatch.h>

#include "base/text.h"
#include "base/units.h"

/* This limit is far above the kernel's own, which cmdline_effect() explains to the user. */
#define MOST_PARAMETERS 2000

/*
 * These parameters say how one machine finds its disk, network and console. Each target has its
 * own, so they are dropped. A * stands for any text.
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

/* A line that starts with one of these words is a command, or part of a boot loader's entry. */
#define COMMAND_WORD                                                                               \
    "^(?i)(sudo|cat|echo|export|set|sysctl|grubby|update-grub|grub2?-\\w+|dmesg|journalctl|"       \
    "menuentry|insmod|search|title|version|linux|kernel|options|append)$"

/* Boot loaders and their tools keep a whole cmdline under keys with these names. */
#define WRAPPER_NAME "(?i)^(|boot|extra|extra_|kernel_)args$|^(options|append|kernelopts)$|cmdline"

static void finding_clear(Finding *finding)
{
    g_free(finding->cause);
    g_free(finding->hint);
}

static void finding_release(Finding *finding)
{
    g_rc_box_release_full(finding, (GDestroyNotify)finding_clear);
}

GPtrArray *finding_list_new(void)
{
    return list_new(finding_release);
}

void finding_list_add(GPtrArray *findings, Position at, const char *subject, const char *predicate,
                      const char *hint)
{
    Finding *finding = g_rc_box_new(Finding);
    *finding = (Finding){at, g_strconcat(subject, " ", predicate, NULL), g_strdup(hint)};
    g_ptr_array_add(findings, finding);
}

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
    *cmdline = (Cmdline){list_new(parameter_free), list_new(g_free), finding_list_new()};
    return cmdline;
}

void cmdline_free(Cmdline *cmdline)
{
    g_ptr_array_unref(cmdline->parameters);
    g_ptr_array_unref(cmdline->dropped);
    g_ptr_array_unref(cmdline->unread);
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

/* Returns the end of the parameter at `start`, or NULL if a double quote is left open. */
static const char *parameter_end(const char *start)
{
    bool quoted = false;
    for (; *start && (quoted || !g_ascii_isspace(*start)); start++)
        quoted ^= *start == '"';
    return quoted ? NULL : start;
}

static bool split_line(const char *line, GPtrArray *words, Position at, GError **error)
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
        if (!streq(text, "\\")) /* A lone backslash only continues the line. */
            g_ptr_array_add(words, g_steal_pointer(&text));
        start = end;
    }
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Recognises variables such as $tuned_params or ${extra}, which only a boot loader can expand. */
static bool is_variable(const char *word)
{
    return *word == '$' && matches("^\\$(\\w+|\\{\\w+\\})$", word);
}

/* A parameter's name has no other punctuation, and is not capitalised like a sentence. */
static bool looks_like_parameter(const char *word)
{
    return is_variable(word) || matches("^(?![A-Z][a-z]+$)\"?\\w([\\w./-]*\\w)?(=|\"?$)", word);
}

static bool is_for_init(const Cmdline *cmdline)
{
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters)
        if (streq(parameter->text, "--"))
            return true;
    return false;
}

/* Returns the first word that shows that the line is not a list of parameters, or NULL. */
static const char *first_non_parameter(const Cmdline *cmdline, const GPtrArray *words)
{
    if (words->len == 0 || is_for_init(cmdline))
        return NULL;
    if (matches(COMMAND_WORD, words->pdata[0]))
        return words->pdata[0];
    FOR_EACH (const char, word, words) {
        if (streq(word, "--"))
            break;
        if (!looks_like_parameter(word))
            return word;
    }
    return NULL;
}

static bool wraps_parameters(const char *word)
{
    g_autofree char *name = cmdline_word_name(word);
    const char *value = strchr(word, '=');
    return value && (matches(WRAPPER_NAME, name) || matches("hugepage\\w*=", value));
}

bool cmdline_add_line(Cmdline *cmdline, const char *line, Position at, GError **error)
{
    g_autoptr(GPtrArray) words = list_new(g_free);
    if (!split_line(line, words, at, error))
        return false;
    if (words->len + cmdline->parameters->len + cmdline->dropped->len + cmdline->unread->len >
        MOST_PARAMETERS)
        return fail_at(error, at, "more than %d kernel parameters" HINT "is it the right file?",
                       MOST_PARAMETERS);

    const char *other = first_non_parameter(cmdline, words);
    if (other) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", other);
        finding_list_add(cmdline->unread, at, quoted,
                         "is not a kernel parameter, so its line was not read",
                         "keep only the parameters, each as name or name=value with no spaces, and "
                         "put # before any other text");
        return true;
    }
    FOR_EACH (const char, word, words) {
        if (is_variable(word))
            strings_add_all(cmdline->dropped, word, NULL);
        else if (wraps_parameters(word))
            finding_list_add(cmdline->unread, at, word,
                             "is one parameter to the kernel, which ignores those inside it",
                             "write the parameters alone, with spaces between them and no quotes "
                             "around them");
        else
            add_parameter(cmdline, word, at);
    }
    return true;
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
