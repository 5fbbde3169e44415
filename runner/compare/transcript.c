#include "compare/transcript.h"

#include "compare/input.h"
#include "compare/lines.h"

#define BIT(kind) (1U << (kind))
#define START_LINES (BIT(LINE_BANNER) | BIT(LINE_VACUUM))
#define TPS_LINES (BIT(LINE_OVERALL_TPS) | BIT(LINE_TPS) | BIT(LINE_ONLY_TPS) | BIT(LINE_BARE_TPS))
#define SUMMARY_LINES (BIT(LINE_SCRIPT) - BIT(LINE_TYPE))
/* Repeated for each script, after the run's own. */
#define SCRIPT_LINES (BIT(LINE_OVERALL_TPS) - BIT(LINE_PROCESSED))

typedef struct {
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
    else if (!run->complaint)
        run->complaint = g_strdup(line->text);
}

GPtrArray *transcript_split(const char *text, unsigned known_runs)
{
    g_autoptr(GPtrArray) lines = pgbench_lines_find(text, known_runs);
    Splitter splitter = {.runs = list_new(run_free)};
    for (unsigned i = 0; i < lines->len && splitter.runs->len <= MOST_RUNS; i++)
        take_line(&splitter, lines->pdata[i]);
    end_run(&splitter);
    return splitter.runs;
}
