#include "compare/cells.h"

#include <math.h>

#include "base/units.h"
#include "compare/run_conditions.h"

#define NUMBER(decimal, thousands)                                                                 \
    "^[-+]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[" thousands "'\\x{2019}\\h]\\d{3})+)(?:[" decimal           \
    "]\\d*)?|[" decimal "]\\d+)(?:e[-+]?\\d+)?$"
/* One of the words, wherever it stands; digits and "_" do not continue a word. */
#define ANY_WORD(words) "(?<![a-z])(?:" words ")(?![a-z])"
#define TIME_WORDS                                                                                 \
    "lat|latency|latencies|times?|runtime|elapsed|duration|[mnu\\x{b5}\\x{3bc}]s|m?secs?|"         \
    "(?:milli|micro)?seconds"
/* A longer line is more likely a title that happens to hold such a word. */
#define FEW_WORDS "^(?!(?:\\S+\\s+){4})(?!.*(?<!\\S)\\d+(?!\\S)).*"
#define MEAN "(?:(?:avg|average|mean)[\\W_]*)?"

/* `regex` keeps the compiled pattern, which every cell of a table is tried with. */
static bool matches(GRegex **regex, const char *pattern, const char *text)
{
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    return g_regex_match(*regex, text, 0, NULL);
}

static double value_of(const char *text, char decimal)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (; *text; text++)
        if (*text == decimal || g_ascii_isalnum(*text) || strchr("+-", *text))
            g_string_append_c(plain, *text == decimal ? '.' : *text);
    double value;
    return parse_number(plain->str, &value) ? value : NAN;
}

Number cell_number(const char *text)
{
    static GRegex *point, *comma;
    return (Number){matches(&point, NUMBER(".", ","), text) ? value_of(text, '.') : NAN,
                    matches(&comma, NUMBER(",", "."), text) ? value_of(text, ',') : NAN};
}

bool cell_is_number(const char *text)
{
    const Number number = cell_number(text);
    return !isnan(number.with_point) || !isnan(number.with_comma);
}

bool cell_is_no_value(const char *text)
{
    static GRegex *regex;
    return matches(&regex,
                   "^(?:[-+]?(?:nan|inf)|n/?a|null|none|failed|error|aborted|-|#" SPREADSHEET_ERROR
                   "|)$",
                   text);
}

Heading cell_heading(const char *text)
{
    /* The first that matches counts. */
    static const struct {
        const char *pattern;
        Heading heading;
    } known[] = {
        {"^(?:#|n|no|nr|id|index|(?:run|round|trial|iteration|repeat|sample)(?:[ _]?(?:#|no|id))?|"
         "date|timestamp|notes?|comments?)\\.?$",
         {COLUMN_LABEL, NULL, BETTER_NEITHER}},
        {"^(?:n?clients?|connections?|conns?)$",
         {COLUMN_CONDITION, CONDITION_CLIENTS, BETTER_NEITHER}},
        {"^(?:threads?|jobs)$", {COLUMN_CONDITION, CONDITION_THREADS, BETTER_NEITHER}},
        {"^scal(?:e|ing)(?:[ _]factor)?$", {COLUMN_CONDITION, CONDITION_SCALE, BETTER_NEITHER}},
        {"^(?:target[ _])?rate(?:[ _]limit)?$", {COLUMN_CONDITION, CONDITION_RATE, BETTER_NEITHER}},
        {"^(?:protocol|query[ _]mode)$", {COLUMN_CONDITION, CONDITION_PROTOCOL, BETTER_NEITHER}},
        {"^script$", {COLUMN_CONDITION, CONDITION_SCRIPT, BETTER_NEITHER}},
        {"^workload$", {COLUMN_CONDITION, CONDITION_WORKLOAD, BETTER_NEITHER}},
        {"^(?:failed(?:[ _]transactions)?|failures|errors)$",
         {COLUMN_FAILED, NULL, BETTER_NEITHER}},
        /* Shares of the CPU or the memory are rounded, so they repeat as a condition does. */
        {"^(?:cpu|mem|rss)$|^(?:cpu|mem|memory)[ _]?(?:\\(?%|pct|percent|usage|util)",
         {COLUMN_LABEL, NULL, BETTER_NEITHER}},
        {"^(?:transactions|processed)$", {COLUMN_SUCCEEDED, NULL, BETTER_NEITHER}},
        {"^" MEAN "tps$", {COLUMN_FIGURE, METRIC_TPS, BETTER_HIGHER}},
        {"^" MEAN "lat(?:ency)?[\\W_]*" MEAN "ms\\W*$",
         {COLUMN_FIGURE, METRIC_LATENCY, BETTER_LOWER}},
        {FEW_WORDS ANY_WORD("[tqr]ps|tpmc?|nopm|throughput|"
                            "(?:transactions|tx|txns?|queries|ops|requests|rows|[kmg]i?b)"
                            "[ _]?(?:/|per)[ _]?(?:s|sec|second|min|minute)"),
         {COLUMN_FIGURE, NULL, BETTER_HIGHER}},
        /* Errors per second are better low, and commits per second high. */
        {"(?:/|(?<![a-z])per)[ _]?(?:s|m?sec|second|ms)(?![a-z])",
         {COLUMN_FIGURE, NULL, BETTER_NEITHER}},
        {FEW_WORDS ANY_WORD(TIME_WORDS), {COLUMN_FIGURE, NULL, BETTER_LOWER}},
    };
    static GRegex *regexes[G_N_ELEMENTS(known)];
    const MetricKind *own = metric_kind(text);
    if (own && own->comparable)
        return (Heading){COLUMN_FIGURE, own->name, own->better};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (matches(&regexes[i], known[i].pattern, text))
            return known[i].heading;
    return (Heading){COLUMN_UNKNOWN, NULL, BETTER_NEITHER};
}

bool text_mentions_time(const char *text)
{
    static GRegex *regex;
    return matches(&regex, ANY_WORD(TIME_WORDS "|(?<=\\d )s"), text);
}
