/* The first half of this file picks out pgbench's own lines. The second groups them into runs. */
#include "compare/transcript.h"

#include "compare/input.h"
#include "compare/patterns.h"
#include "workload/pgbench_output.h"

#define LONGEST_LINE 4096 /* the number of bytes that are read of each line */
/* Other programs log "INFO: " too, but with one space. A mail may have lost the second. */
#define SERVER_TEXT "NOTICE: |(?:" PGBENCH_SERVER_MESSAGE "|DETAIL:  |HINT:  |CONTEXT:  )\\S"

#define COLOUR "\033\\[[0-9;?]*[A-Za-z]"
#define IRREGULAR_SPACE "(?:[ \t]|\u00a0){2,}|\t|\u00a0"

/* A run prints each of these lines at most once, and in this order. */
typedef enum {
    LINE_BANNER,
    LINE_VACUUM,
    LINE_TYPE,
    LINE_SCALE,
    LINE_MODE,
    LINE_CLIENTS,
    LINE_THREADS,
    LINE_TRIES,
    LINE_LENGTH,
    LINE_PROCESSED,
    LINE_FAILED,
    LINE_SKIPPED,
    LINE_LATENCY,
    LINE_LAG,
    LINE_CONNECTING,
    LINE_OVERALL_TPS,
    LINE_TPS,
    LINE_ONLY_TPS,
    LINE_BARE_TPS,
    /* The following lines may repeat. */
    LINE_SCRIPT,
    LINE_WEIGHT,
    LINE_CLIENT_ABORTED,
    LINE_NOT_CONNECTED,
    LINE_RUN_ABORTED,
    LINE_OTHER,
} LineKind;

typedef struct {
    int number;
    LineKind kind;
    char *text;      /* the line from where pgbench's own words begin */
    int quote_depth; /* the number of ">" before those words */
} PgbenchLine;

/* Anything may stand before a pattern, such as a quote mark, a time or a container's name. */
static const char *const patterns[LINE_OTHER + 1] = {
    [LINE_BANNER] = "pgbench \\(\\d",
    [LINE_VACUUM] = "starting vacuum\\.\\.\\.",
    [LINE_TYPE] = "transaction type: ",
    [LINE_SCALE] = "scaling factor: \\d",
    [LINE_MODE] = "query mode: ",
    [LINE_CLIENTS] = "number of clients: \\d",
    [LINE_THREADS] = "number of threads: \\d",
    [LINE_TRIES] = "maximum number of tries: \\d",
    [LINE_LENGTH] = "duration: \\d+ s$|number of transactions per client: \\d",
    [LINE_PROCESSED] = "number of transactions actually processed: \\d",
    [LINE_FAILED] = "number of (?:failed transactions|errors): \\d",
    [LINE_SKIPPED] = "number of transactions skipped: \\d",
    [LINE_LATENCY] = "latency average(?: =|:) \\d",
    [LINE_LAG] = "rate limit schedule lag: ",
    [LINE_CONNECTING] = "initial connection time = \\d",
    [LINE_OVERALL_TPS] = "tps = \\S+ \\(including(?! reconnection)",
    [LINE_TPS] = "tps = \\S+ \\(excluding",
    [LINE_ONLY_TPS] = "tps = \\S+ \\((?:without|including reconnection)",
    [LINE_BARE_TPS] = "^[> ]*\\Ktps = [\\d.,]+$",
    [LINE_SCRIPT] = "SQL script \\d+",
    [LINE_WEIGHT] = "(?<=- )weight(?::| =) \\d",
    [LINE_CLIENT_ABORTED] = (PGBENCH_CLIENT_ABORTED),
    [LINE_NOT_CONNECTED] = ("(?<!psql: error: )[Cc]onnection to (?:database|server) .*failed|"
                            "could not create connection for "),
    [LINE_RUN_ABORTED] = PGBENCH_RUN_ABORTED,
};

/* A line that reads like pgbench's. */
typedef struct {
    PgbenchLine line;
    bool follows_message; /* a server's message came since the previous candidate */
    bool has_level;       /* "error: " stands before the line, as pgbench prints from version 13 */
} Candidate;

typedef struct {

    GRegex *any; /* all patterns in one, to pass quickly over the progress lines of a long log */

    GArray *candidates;
    unsigned counts[LINE_OTHER];
    GHashTable *repeats; /* the number of times that each abort message appears */
} Search;

static const GRegex *byte_pattern(const char *pattern)
{
    return pattern_compiled(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE);
}

/* Returns the text without a terminal's colours, and with one plain space between words. */
static char *plain_text(const char *text)
{
    g_autofree char *bare = g_regex_replace_literal(byte_pattern(COLOUR), text, -1, 0, "", 0, NULL);
    return g_strchomp(
        g_regex_replace_literal(byte_pattern(IRREGULAR_SPACE), bare, -1, 0, " ", 0, NULL));
}

/* `start` is set to where pgbench's own text begins. */
static LineKind classify(const Search *search, const char *line, int *start)
{
    if (!g_regex_match(search->any, line, 0, NULL))
        return LINE_OTHER;
    /* Errors are tried first, since an error may follow "starting vacuum..." on its line. */
    for (int kind = LINE_OTHER - 1; kind >= 0; kind--) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(byte_pattern(patterns[kind]), line, 0, &match)) {
            g_match_info_fetch_pos(match, 0, start, NULL);
            return kind;
        }
    }
    return LINE_OTHER;
}

static bool is_abort(LineKind kind)
{
    return kind == LINE_CLIENT_ABORTED || kind == LINE_RUN_ABORTED;
}

static char *repeat_key(const PgbenchLine *line)
{
    return g_strdup_printf("%d %s", line->quote_depth, line->text);
}

/* `own_length` is the length of the line up to any message of the server's. */
static bool add_candidate(Search *search, const char *raw, size_t own_length, Candidate candidate)
{
    g_autofree char *own = g_strndup(raw, own_length);
    g_autofree char *plain = plain_text(own);
    int start = 0;
    PgbenchLine *line = &candidate.line;
    line->kind = classify(search, plain, &start);
    if (line->kind == LINE_OTHER)
        return false;
    /* pgbench's error messages go on to quote the server, so they keep the whole line. */
    g_autofree char *whole = plain_text(raw);
    line->text = g_strdup((line->kind >= LINE_CLIENT_ABORTED ? whole : plain) + start);
    for (int i = 0; i < start; i++)
        line->quote_depth += plain[i] == '>';
    plain[start] = '\0';
    candidate.has_level = g_str_has_suffix(plain, "error: ") || g_str_has_suffix(plain, "fatal: ");
    g_array_append_val(search->candidates, candidate);

    search->counts[line->kind]++;
    if (is_abort(line->kind)) {
        char *key = repeat_key(line);
        const size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(search->repeats, key));
        g_hash_table_insert(search->repeats, key, GSIZE_TO_POINTER(count + 1));
    }
    return true;
}

static void find_candidates(Search *search, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    char *rest = copy;
    bool follows_message = false;
    for (int number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        if (!*line)
            continue;
        int own_length = (int)strnlen(line, LONGEST_LINE);
        line[own_length] = '\0';
        g_autoptr(GMatchInfo) message = NULL;
        const bool has_message = g_regex_match(byte_pattern(SERVER_TEXT), line, 0, &message);
        if (has_message)
            g_match_info_fetch_pos(message, 0, &own_length, NULL);
        const Candidate candidate = {.line.number = number, .follows_message = follows_message};
        if (add_candidate(search, line, own_length, candidate))
            follows_message = false;
        follows_message |= has_message;
    }
}

/* A client aborts once in a run, and so does the run; but a script repeats what it prints. */
static bool repeats_too_often(const Search *search, const PgbenchLine *line, unsigned known_runs)
{
    const LineKind once_in_a_run[] = {LINE_BANNER,      LINE_VACUUM, LINE_SCALE,
                                      LINE_OVERALL_TPS, LINE_TPS,    LINE_ONLY_TPS};
    size_t runs = MAX(known_runs, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(once_in_a_run); i++)
        runs = MAX(runs, search->counts[once_in_a_run[i]]);
    g_autofree char *key = repeat_key(line);
    return GPOINTER_TO_SIZE(g_hash_table_lookup(search->repeats, key)) > runs;
}

/* Returns whether a line that may be the rest of a server's message is pgbench's all the same. */
static bool ends_message(const Search *search, unsigned index)
{
    const Candidate *candidate = &g_array_index(search->candidates, Candidate, index);
    const unsigned *counts = search->counts;
    switch (candidate->line.kind) {
    case LINE_BANNER:
    case LINE_VACUUM:
    case LINE_SCRIPT:
    case LINE_WEIGHT:
        return true;
    case LINE_TYPE:
        return index + 1 < search->candidates->len && candidate[1].line.kind == LINE_SCALE;
    case LINE_CLIENT_ABORTED:
    case LINE_RUN_ABORTED:
        return candidate->has_level || counts[LINE_ONLY_TPS] == 0 || counts[LINE_TPS] > 0;
    case LINE_NOT_CONNECTED:
        return candidate->has_level;
    default: /* A summary starts with its type, unless only some of its lines were kept. */
        return counts[LINE_SCALE] == 0;
    }
}

static void line_free(PgbenchLine *line)
{
    g_free(line->text);
    g_free(line);
}

/* A server's message can have any number of lines, and nothing marks its end. */
static GPtrArray *choose_own(const Search *search, unsigned known_runs)
{
    GPtrArray *lines = list_new(line_free);
    bool in_message = false;
    bool in_summary = false;
    for (unsigned i = 0; i < search->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(search->candidates, Candidate, i);
        const PgbenchLine *line = &candidate->line;
        in_message |= candidate->follows_message && !in_summary;
        if ((is_abort(line->kind) && repeats_too_often(search, line, known_runs)) ||
            (in_message && !ends_message(search, i))) {
            g_free(line->text);
            continue;
        }
        g_ptr_array_add(lines, g_memdup2(line, sizeof *line));
        in_message &= line->kind >= LINE_SCRIPT;
        in_summary = line->kind >= LINE_TYPE && line->kind < LINE_TPS &&
                     (in_summary || line->kind == LINE_TYPE);
    }
    return lines;
}

/* Returns a list of PgbenchLine. */
static GPtrArray *find_own_lines(const char *text, unsigned known_runs)
{
    g_autofree char *any_pattern = g_strjoinv("|", (char **)patterns);
    g_autoptr(GRegex) any = g_regex_new(any_pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    g_autoptr(GHashTable) repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {.any = any, .candidates = candidates, .repeats = repeats};
    find_candidates(&search, text);
    return choose_own(&search, known_runs);
}

#define BIT(kind) (1U << (kind))
#define START_LINES (BIT(LINE_BANNER) | BIT(LINE_VACUUM))
#define TPS_LINES (BIT(LINE_OVERALL_TPS) | BIT(LINE_TPS) | BIT(LINE_ONLY_TPS) | BIT(LINE_BARE_TPS))
#define SUMMARY_LINES (BIT(LINE_SCRIPT) - BIT(LINE_TYPE))
/* pgbench repeats these lines for each script, after the summary of the whole run. */
#define SCRIPT_LINES (BIT(LINE_OVERALL_TPS) - BIT(LINE_PROCESSED))

typedef struct {
    GPtrArray *runs;
    PastedRun *run;     /* the run that is being read, or NULL */
    unsigned seen;      /* the kinds of line in that run, as bits */
    unsigned last_seen; /* the kinds of line in the last of `runs` */
} Splitter;

static void run_free(PastedRun *run)
{
    g_string_free(run->summary, true);
    g_free(run->abort_message);
    g_free(run);
}

/* Returns whether the current run's lines are only the last run's stderr, pasted after its stdout.
 */
static bool trails_last_run(const Splitter *splitter)
{
    return (splitter->last_seen & TPS_LINES) &&
           !(splitter->seen & (SUMMARY_LINES | BIT(LINE_BANNER) | BIT(LINE_NOT_CONNECTED))) &&
           !(splitter->seen & splitter->last_seen & START_LINES);
}

static void end_run(Splitter *splitter)
{
    PastedRun *run = g_steal_pointer(&splitter->run);
    if (!run)
        return;
    if (trails_last_run(splitter)) {
        PastedRun *last = splitter->runs->pdata[splitter->runs->len - 1];
        if (!last->abort_message)
            last->abort_message = g_steal_pointer(&run->abort_message);
        run_free(run);
    } else {
        g_ptr_array_add(splitter->runs, run);
        splitter->last_seen = splitter->seen;
    }
    splitter->seen = 0;
}

static bool starts_run(unsigned seen, LineKind kind)
{
    switch (kind) {
    case LINE_BANNER: /* A CI log may show stderr's first line before the banner. */
        return seen != BIT(LINE_VACUUM);
    case LINE_VACUUM:
        return seen != BIT(LINE_BANNER);
    case LINE_TPS:
        return seen & TPS_LINES & ~BIT(LINE_OVERALL_TPS);
    case LINE_CLIENT_ABORTED:
    case LINE_NOT_CONNECTED:
        return seen & TPS_LINES;
    case LINE_SCRIPT:
    case LINE_WEIGHT:
    case LINE_RUN_ABORTED: /* An abort follows the summary on a terminal, but not in a pipe. */
        return false;
    default:
        return seen & (TPS_LINES | BIT(kind));
    }
}

static bool is_ignored(unsigned seen, LineKind kind)
{
    if (kind == LINE_SCRIPT || kind == LINE_WEIGHT)
        return !(seen & TPS_LINES);
    /* After a summary's other lines, a tps without its remark may have lost digits too. */
    if (kind == LINE_BARE_TPS)
        return (seen & SUMMARY_LINES) && !(seen & TPS_LINES & ~BIT(LINE_OVERALL_TPS));
    return (seen & BIT(LINE_SCRIPT)) && (BIT(kind) & SCRIPT_LINES);
}

static void take_line(Splitter *splitter, const PgbenchLine *line)
{
    const LineKind kind = line->kind;
    if (is_ignored(splitter->seen, kind))
        return;
    if (starts_run(splitter->seen, kind))
        end_run(splitter);
    if (!splitter->run) {
        splitter->run = g_new(PastedRun, 1);
        *splitter->run = (PastedRun){.line = line->number, .summary = g_string_new(NULL)};
    }

    PastedRun *run = splitter->run;
    splitter->seen |= BIT(kind);
    if (BIT(kind) & TPS_LINES) {
        g_strdelimit(line->text, ",", '.');
        run->line = line->number;
        run->quote_depth = line->quote_depth;
    }
    if (kind < LINE_CLIENT_ABORTED)
        g_string_append_printf(run->summary, "%s\n", line->text);
    else if (!run->abort_message)
        run->abort_message = g_strdup(line->text);
}

GPtrArray *transcript_split(const char *text, unsigned known_runs)
{
    g_autoptr(GPtrArray) lines = find_own_lines(text, known_runs);
    Splitter splitter = {.runs = list_new(run_free)};
    for (unsigned i = 0; i < lines->len && splitter.runs->len <= MOST_RUNS; i++)
        take_line(&splitter, lines->pdata[i]);
    end_run(&splitter);
    return splitter.runs;
}
