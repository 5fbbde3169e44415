#include "analysis/reason.h"

#include "analysis/tested_values.h"
#include "base/asset.h"
#include "base/text.h"

/* As error_quote writes it. */
#define QUOTE_MARK "  | "
#define MOST_ROUNDS_NAMED 12
#define SEVERITY "(?:(?:ERROR|FATAL|PANIC|LOG):  )?"

/* Compiled once and kept, since a campaign can have thousands of failures. */
static const GRegex *known_messages(void)
{
    static GRegex *regex;
    if (regex)
        return regex;
    g_auto(GStrv) lines = g_strsplit(asset_text("runner/analysis/reason_phrases.txt"), "\n", -1);
    g_autoptr(GPtrArray) phrases = g_ptr_array_new();
    for (char **line = lines; *line; line++)
        if (**line && **line != '#')
            g_ptr_array_add(phrases, *line);
    g_autofree char *any = strings_join(phrases, "|");
    g_autofree char *pattern = g_strdup_printf(SEVERITY "(?:%s)", any);
    regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return regex;
}

/* The known messages in a line, and nothing else of it. */
static char *known_part(const char *line)
{
    g_autoptr(GPtrArray) parts = list_new(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(known_messages(), line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(parts, g_match_info_fetch(match, 0));
    return strings_join(parts, " ... ");
}

static bool started_server(const TrialRecord *trial)
{
    FOR_EACH (const BootRecord, boot, trial->boots)
        if (boot->starts->len > 0)
            return true;
    return false;
}

char *reason_for_report(const TrialRecord *trial)
{
    /* Until a server starts, nothing has read the data or run the user's commands. */
    if (!trial->reason || !started_server(trial))
        return g_strdup(trial->reason);

    g_auto(GStrv) lines = g_strsplit(trial->reason, "\n", -1);
    g_autoptr(GPtrArray) kept = list_new(g_free);
    bool is_shortened = false;
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, QUOTE_MARK)) {
            strings_add(kept, "%s", *line);
            continue;
        }
        g_autofree char *known = known_part(*line + strlen(QUOTE_MARK));
        g_autofree char *quoted = g_strconcat(QUOTE_MARK, known, NULL);
        is_shortened |= !streq(quoted, *line);
        if (*known)
            strings_add_once(kept, quoted);
    }
    if (is_shortened)
        strings_add(kept,
                    "  Output that may hold data is left out here. The trial's logs have it.");
    return strings_join(kept, "\n");
}

char *failure_rounds(const Failure *failure)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) rounds = list_new(g_free);
    FOR_EACH (const TrialRecord, trial, failure->trials)
        if (g_hash_table_add(seen, GINT_TO_POINTER(trial->round)))
            strings_add(rounds, "%d", trial->round);
    g_autofree char *list = join_at_most(rounds, ", ", MOST_ROUNDS_NAMED);
    return g_strconcat(rounds->len == 1 ? "round " : "rounds ", list, NULL);
}
