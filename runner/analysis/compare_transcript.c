#include "analysis/compare_transcript.h"

#include "analysis/compare_input.h"

#define LONGEST_LINE 4096 /* the rest of a line is not looked at */

/* A run prints each of these at most once, and in this order. */
typedef enum {
    LINE_BANNER,
    LINE_VACUUM,
    LINE_TYPE,
    LINE_SCALE,
    LINE_MODE,
    LINE_CLIENTS,
    LINE_THREADS,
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
    /* These may repeat. */
    LINE_SCRIPT,
    LINE_WEIGHT,
    LINE_CLIENT_ABORTED,
    LINE_NOT_CONNECTED,
    LINE_RUN_ABORTED,
    LINE_OTHER,
} LineKind;

/* Anything may stand before them: a quote mark, a time, a container's name. */
static const char *const patterns[LINE_OTHER + 1] = {
    [LINE_BANNER] = "pgbench \\(\\d",
    [LINE_VACUUM] = "starting vacuum\\.\\.\\.",
    [LINE_TYPE] = "transaction type: ",
    [LINE_SCALE] = "scaling factor: \\d",
    [LINE_MODE] = "query mode: ",
    [LINE_CLIENTS] = "number of clients: \\d",
    [LINE_THREADS] = "number of threads: \\d",
    [LINE_LENGTH] = "duration: \\d+ s$|number of transactions per client: \\d",
    [LINE_PROCESSED] = "number of transactions actually processed: \\d",
    [LINE_FAILED] = "number of failed transactions: \\d",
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
    [LINE_CLIENT_ABORTED] = "[Cc]lient \\d+ (?:script \\d+ )?aborted",
    [LINE_NOT_CONNECTED] = ("(?<!psql: error: )[Cc]onnection to (?:database|server) .*failed|"
                            "could not create connection for "),
    [LINE_RUN_ABORTED] = "Run was aborted",
};

#define BIT(kind) (1U << (kind))
#define START_LINES (BIT(LINE_BANNER) | BIT(LINE_VACUUM))
#define TPS_LINES (BIT(LINE_OVERALL_TPS) | BIT(LINE_TPS) | BIT(LINE_ONLY_TPS) | BIT(LINE_BARE_TPS))
#define SUMMARY_LINES (BIT(LINE_SCRIPT) - BIT(LINE_TYPE))
/* Repeated for each script, after the run's own. */
#define SCRIPT_LINES (BIT(LINE_OVERALL_TPS) - BIT(LINE_PROCESSED))

typedef struct {
    GRegex *regexes[LINE_OTHER];
    GPtrArray *runs;
    PastedRun *run;     /* the one being read, or NULL */
    unsigned seen;      /* its kinds of line */
    unsigned last_seen; /* those of the last in `runs` */
} Splitter;

static void run_free(PastedRun *run)
{
    g_string_free(run->summary, true);
    g_free(run->complaint);
    g_free(run);
}

/* Whether these lines are only the last run's stderr, pasted after its stdout. */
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
        if (!last->complaint)
            last->complaint = g_steal_pointer(&run->complaint);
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
    case LINE_BANNER: /* a CI log may show stderr's first line before it */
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
    case LINE_RUN_ABORTED: /* after the summary on a terminal, but before it in a pipe */
        return false;
    default:
        return seen & (TPS_LINES | BIT(kind));
    }
}

/* `start` is set to where pgbench's own text begins. */
static LineKind classify(const Splitter *splitter, const char *line, int *start)
{
    /* From the end, since an error may follow "starting vacuum..." on its line. */
    for (int kind = LINE_OTHER - 1; kind >= 0; kind--) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(splitter->regexes[kind], line, 0, &match)) {
            g_match_info_fetch_pos(match, 0, start, NULL);
            return kind;
        }
    }
    return LINE_OTHER;
}

static bool is_ignored(unsigned seen, LineKind kind)
{
    if (kind == LINE_SCRIPT || kind == LINE_WEIGHT)
        return !(seen & TPS_LINES);
    /* After a summary's other lines, a tps without its remark may have lost digits too. */
    if (kind == LINE_BARE_TPS)
        return (seen & SUMMARY_LINES) && !(seen & TPS_LINES & ~BIT(LINE_OVERALL_TPS));
    return kind == LINE_OTHER || ((seen & BIT(LINE_SCRIPT)) && (BIT(kind) & SCRIPT_LINES));
}

static void take_line(Splitter *splitter, char *line, int number)
{
    int start = 0;
    const LineKind kind = classify(splitter, line, &start);
    if (is_ignored(splitter->seen, kind))
        return;
    if (starts_run(splitter->seen, kind))
        end_run(splitter);
    if (!splitter->run) {
        splitter->run = g_new(PastedRun, 1);
        *splitter->run = (PastedRun){.line = number, .summary = g_string_new(NULL)};
    }

    PastedRun *run = splitter->run;
    splitter->seen |= BIT(kind);
    if (BIT(kind) & TPS_LINES) {
        g_strdelimit(line, ",", '.');
        run->line = number;
        run->quote_depth = 0;
        for (int i = 0; i < start; i++)
            run->quote_depth += line[i] == '>';
    }
    if (kind < LINE_CLIENT_ABORTED)
        g_string_append_printf(run->summary, "%s\n", line + start);
    else if (!run->complaint)
        run->complaint = g_strdup(line + start);
}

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

GPtrArray *transcript_split(const char *text)
{
    Splitter splitter = {.runs = list_new(run_free)};
    for (int kind = 0; kind < LINE_OTHER; kind++)
        splitter.regexes[kind] = g_regex_new(patterns[kind], G_REGEX_RAW, 0, NULL);
    /* Most lines of a long log are progress, which one quick match passes over. */
    g_autofree char *any_pattern = g_strjoinv("|", (char **)patterns);
    g_autoptr(GRegex) any = g_regex_new(any_pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);

    g_autofree char *plain = plain_text(text);
    char *rest = plain;
    for (int number = 1; rest && splitter.runs->len <= MOST_RUNS; number++) {
        char *line = strsep(&rest, "\n");
        line[strnlen(line, LONGEST_LINE)] = '\0';
        if (*g_strchomp(line) && g_regex_match(any, line, 0, NULL))
            take_line(&splitter, line, number);
    }
    end_run(&splitter);

    for (int kind = 0; kind < LINE_OTHER; kind++)
        g_regex_unref(splitter.regexes[kind]);
    return splitter.runs;
}
