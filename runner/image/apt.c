#include "image/apt.h"

#include "base/process.h"

/* The answer is empty on a controller without apt. */
static char *ask_apt(const char *const *argv)
{
    char *answer = process_read(&(Command){.argv = argv}, 60, NULL);
    return answer ? answer : g_strdup("");
}

char *apt_mirror_among(const char *targets)
{
    /* mmdebstrap takes only a URL for a mirror, so apt's mirror+file: lists are skipped. */
    g_autoptr(GRegex) debian =
        g_regex_new("^Debian\\|Debian\\|(\\S+://\\S+)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(debian, targets, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *apt_mirror(void)
{
    const char *setting = g_getenv("LABRUN_MIRROR");
    if (setting && *setting)
        return g_strdup(setting);
    g_autofree char *targets =
        ask_apt(ARGV("apt-get", "indextargets", "--format", "$(ORIGIN)|$(LABEL)|$(REPO_URI)"));
    return apt_mirror_among(targets);
}

char *apt_settings_among(const char *dump)
{
    g_autoptr(GRegex) wanted =
        g_regex_new("^Acquire::(\\w+::Proxy\\S*|Check-Valid-Until|Check-Date) \"[^\"]",
                    G_REGEX_CASELESS, 0, NULL);
    GString *settings = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(dump, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_regex_match(wanted, *line, 0, NULL))
            g_string_append_printf(settings, "%s\n", *line);
    return g_string_free(settings, false);
}

char *apt_settings(void)
{
    g_autofree char *dump = ask_apt(ARGV("apt-config", "dump"));
    return apt_settings_among(dump);
}
