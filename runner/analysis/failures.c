/*
 * Says why and when trials failed, in words that can be sent to others. A stored reason quotes what
 * the server, pgbench and the workload's commands printed, which can hold rows, statements and
 * passwords. Of those lines, a report keeps only the messages that are known to hold none.
 */
#include "analysis/analysis_steps.h"

#include "base/asset.h"

/* error_quote() starts each quoted line with this mark. */
#define QUOTE_MARK "  | "
#define SEVERITY "(?:(?:ERROR|FATAL|PANIC|LOG):  )?"

/* The pattern is compiled only once, since a campaign can have thousands of failures. */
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

/* Returns the known messages in a line, and nothing else of it. */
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

static char *reason_for_report(const TrialRecord *trial)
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

static char *list_rounds(const Failure *failure)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) rounds = list_new(g_free);
    FOR_EACH (const TrialRecord, trial, failure->trials)
        if (g_hash_table_add(seen, GINT_TO_POINTER(trial->round)))
            strings_add(rounds, "%d", trial->round);
    g_autofree char *list = join_at_most(rounds, ", ", MOST_LISTED);
    return g_strconcat(rounds->len == 1 ? "round " : "rounds ", list, NULL);
}

static char *list_logs(const Failure *failure)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    FOR_EACH (const TrialRecord, trial, failure->trials)
        if (trial->folder)
            g_ptr_array_add(folders, trial->folder);
    return folders->len > 0 ? join_at_most(folders, ", ", MOST_LISTED) : NULL;
}

void group_failures(Results *results)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (TrialResult, trial, results->trials) {
        const TrialRecord *record = trial->record;
        trial->reason = reason_for_report(record);
        if (record->status == TRIAL_OK || record->cause == CAUSE_SLICES_DISTORT)
            continue;
        g_autofree char *key =
            g_strdup_printf("%d %s\n%s", record->status, record->variant, trial->reason ?: "");
        Failure *failure = g_hash_table_lookup(known, key);
        if (!failure) {
            failure = g_new(Failure, 1);
            *failure =
                (Failure){.first = record, .trials = g_ptr_array_new(), .reason = trial->reason};
            g_ptr_array_add(results->failures, failure);
            g_hash_table_insert(known, g_steal_pointer(&key), failure);
        }
        g_ptr_array_add(failure->trials, (void *)record);
    }
    FOR_EACH (Failure, failure, results->failures) {
        failure->rounds = list_rounds(failure);
        failure->logs = list_logs(failure);
    }
}
