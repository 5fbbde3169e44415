#include "compare/lines.h"

#include "workload/pgbench_output.h"

#define LONGEST_LINE 4096 /* the rest of a line is not looked at */
/* Other programs log "INFO: " too, but with one space. A mail may have lost the second. */
#define SERVER_TEXT "NOTICE: |(?:" PGBENCH_SERVER_MESSAGE "|DETAIL:  |HINT:  |CONTEXT:  )\\S"

/* Anything may stand before them: a quote mark, a time, a container's name. */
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
    bool follows_message; /* of the server's, since the line of this kind before it */
    bool has_level;       /* "error: " stands before it, as from version 13 */
} Candidate;

typedef struct {
    GRegex *regexes[LINE_OTHER];
    GRegex *any; /* most lines of a long log are progress, which one quick match passes over */
    GRegex *server_text;
    GArray *candidates;
    unsigned counts[LINE_OTHER];
    GHashTable *repeats; /* how often each complaint stands there */
} Search;

/* The length of the terminal's escape sequence at `text`, or 0. */
static size_t escape_length(const char *text)
{
    if (!g_str_has_prefix(text, "\033["))
        return 0;
    const size_t letter = 2 + strspn(text + 2, "0123456789;?");
    return g_ascii_isalpha(text[letter]) ? letter + 1 : 0;
}

/* Without colours, and with one plain space for each stretch of any kind. */
static char *plain_text(const char *text)
{
    GString *plain = g_string_new(NULL);
    while (*text) {
        const size_t escape = *text == '\033' ? escape_length(text) : 0;
        const size_t space = strncmp(text, "\u00a0", 2) == 0 ? 2 : *text == ' ' || *text == '\t';
        if (!escape && !space)
            g_string_append_c(plain, *text);
        else if (space && (plain->len == 0 || plain->str[plain->len - 1] != ' '))
            g_string_append_c(plain, ' ');
        text += MAX(escape + space, 1);
    }
    return g_string_free(plain, false);
}

/* `start` is set to where pgbench's own text begins. */
static LineKind classify(const Search *search, const char *line, int *start)
{
    if (!g_regex_match(search->any, line, 0, NULL))
        return LINE_OTHER;
    /* From the end, since an error may follow "starting vacuum..." on its line. */
    for (int kind = LINE_OTHER - 1; kind >= 0; kind--) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(search->regexes[kind], line, 0, &match)) {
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

/* `own_length` is that of the line up to any message of the server's. */
static bool add_candidate(Search *search, const char *raw, size_t own_length, Candidate candidate)
{
    g_autofree char *own = g_strndup(raw, own_length);
    g_autofree char *plain = g_strchomp(plain_text(own));
    int start = 0;
    PgbenchLine *line = &candidate.line;
    line->kind = classify(search, plain, &start);
    if (line->kind == LINE_OTHER)
        return false;
    /* A complaint goes on to quote the server. */
    g_autofree char *whole = g_strchomp(plain_text(raw));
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
        const bool has_message = g_regex_match(search->server_text, line, 0, &message);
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

/* Whether a line that may be the rest of a server's message is pgbench's all the same. */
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
    default: /* a summary starts with its type, unless only some of its lines were kept */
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

GPtrArray *pgbench_lines_find(const char *text, unsigned known_runs)
{
    const GRegexCompileFlags quick = G_REGEX_RAW | G_REGEX_OPTIMIZE;
    g_autofree char *any_pattern = g_strjoinv("|", (char **)patterns);
    g_autoptr(GRegex) any = g_regex_new(any_pattern, quick, 0, NULL);
    g_autoptr(GRegex) server_text = g_regex_new(SERVER_TEXT, quick, 0, NULL);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    g_autoptr(GHashTable) repeats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {
        .any = any, .server_text = server_text, .candidates = candidates, .repeats = repeats};
    for (int kind = 0; kind < LINE_OTHER; kind++)
        search.regexes[kind] = g_regex_new(patterns[kind], G_REGEX_RAW, 0, NULL);

    find_candidates(&search, text);
    for (int kind = 0; kind < LINE_OTHER; kind++)
        g_regex_unref(search.regexes[kind]);
    return choose_own(&search, known_runs);
}
