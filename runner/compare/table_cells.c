#include "compare/table_cells.h"

#include <math.h>

#include "base/units.h"
#include "compare/patterns.h"
#include "compare/run_conditions.h"

/* A number whose thousands may also be set apart by apostrophes or spaces. */
#define NUMBER(decimal, thousands)                                                                 \
    "^[-+]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[" thousands "'\\x{2019}\\h]\\d{3})+)(?:[" decimal           \
    "]\\d*)?|[" decimal "]\\d+)(?:e[-+]?\\d+)?$"
/* ANY_WORD matches any of the words, anywhere. Digits and "_" do not continue a word. */
#define ANY_WORD(words) "(?<![a-z])(?:" words ")(?![a-z])"
#define TIME_WORDS                                                                                 \
    "lat|latency|latencies|times?|runtime|elapsed|duration|[mnu\\x{b5}\\x{3bc}]s|m?secs?|"         \
    "(?:milli|micro)?seconds"
/* A heading has at most four words and no number. Other lines are more likely titles. */
#define FEW_WORDS "^(?!(?:\\S+\\s+){4})(?!.*(?<!\\S)\\d+(?!\\S)).*"
#define MEAN "(?:(?:avg|average|mean)[\\W_]*)?"

#define NO_VALUE                                                                                   \
    "^(?:[-+]?(?:nan|inf)|n/?a|null|none|failed|error|aborted|-|#" SPREADSHEET_ERROR "|)$"

/* `grouping` matches every character that is not part of the value. */
static double value_of(const char *text, const char *number, const char *grouping)
{
    g_autofree char *plain = pattern_matches(number, text) ? pattern_remove(grouping, text) : NULL;
    double value;
    return plain && parse_number(g_strdelimit(plain, ",", '.'), &value) ? value : NAN;
}

Number cell_number(const char *text)
{
    return (Number){value_of(text, NUMBER(".", ","), "[^-+\\de.]"),
                    value_of(text, NUMBER(",", "."), "[^-+\\de,]")};
}

bool cell_is_number(const char *text)
{
    const Number number = cell_number(text);
    return !isnan(number.with_point) || !isnan(number.with_comma);
}

bool cell_is_no_value(const char *text)
{
    return pattern_matches(NO_VALUE, text);
}

bool cells_repeat(const GPtrArray *cells)
{
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, cell, cells)
        g_hash_table_add(values, cell);
    return g_hash_table_size(values) <= MAX(cells->len / 2, 1);
}

bool cells_count_up(const GPtrArray *cells)
{
    double first = NAN;
    for (unsigned i = 0; i < cells->len; i++) {
        const char *digits = strpbrk(cells->pdata[i], "0123456789");
        const double number = digits && !strchr(digits, ',') ? g_ascii_strtod(digits, NULL) : NAN;
        first = i == 0 ? number : first;
        if (number != first + i)
            return false;
    }
    return first == 0 || first == 1;
}

bool cells_are_close(const GPtrArray *cells)
{
    double least = INFINITY, most = 0;
    FOR_EACH (const char, cell, cells) {
        const Number number = cell_number(cell);
        least = fmin(least, fmin(number.with_point, number.with_comma));
        most = fmax(most, fmin(number.with_point, number.with_comma));
    }
    return most > 0 && most < 2 * least;
}

#define ROLE(role)                                                                                 \
    {                                                                                              \
        role, NULL, BETTER_NEITHER                                                                 \
    }
#define CONDITION(name)                                                                            \
    {                                                                                              \
        COLUMN_CONDITION, name, BETTER_NEITHER                                                     \
    }

Heading cell_heading(const char *text)
{
    /* The first pattern that matches decides. */
    static const struct {
        const char *pattern;
        Heading heading;
    } known[] = {
        {"^(?:#|n|no|nr|id|index|(?:run|round|trial|iteration|repeat|sample)(?:[ _]?(?:#|no|id))?|"
         "date|timestamp|notes?|comments?)\\.?$",
         ROLE(COLUMN_LABEL)},
        {"^(?:n?clients?|connections?|conns?)$", CONDITION(CONDITION_CLIENTS)},
        {"^(?:threads?|jobs)$", CONDITION(CONDITION_THREADS)},
        {"^scal(?:e|ing)(?:[ _]factor)?$", CONDITION(CONDITION_SCALE)},
        {"^(?:target[ _])?rate(?:[ _]limit)?$", CONDITION(CONDITION_RATE)},
        {"^(?:protocol|query[ _]mode)$", CONDITION(CONDITION_PROTOCOL)},
        {"^script$", CONDITION(CONDITION_SCRIPT)},
        {"^workload$", CONDITION(CONDITION_WORKLOAD)},
        {"^(?:failed(?:[ _]transactions)?|failures|errors)$", ROLE(COLUMN_FAILED)},
        /* Shares of the CPU or the memory are rounded, so they repeat as a condition does. */
        {"^(?:cpu|mem|rss)$|^(?:cpu|mem|memory)[ _]?(?:\\(?%|pct|percent|usage|util)",
         ROLE(COLUMN_LABEL)},
        {"^(?:transactions|processed)$", ROLE(COLUMN_SUCCEEDED)},
        {"^" MEAN "tps$", {COLUMN_FIGURE, METRIC_TPS, BETTER_HIGHER}},
        {"^" MEAN "lat(?:ency)?[\\W_]*" MEAN "ms\\W*$",
         {COLUMN_FIGURE, METRIC_LATENCY, BETTER_LOWER}},
        {FEW_WORDS ANY_WORD("[tqr]ps|tpmc?|nopm|throughput|"
                            "(?:transactions|tx|txns?|queries|ops|requests|rows|[kmg]i?b)"
                            "[ _]?(?:/|per)[ _]?(?:s|sec|second|min|minute)"),
         {COLUMN_FIGURE, NULL, BETTER_HIGHER}},
        /* Errors per second are better low, and commits per second high. */
        {"(?:/|(?<![a-z])per)[ _]?(?:s|m?sec|second|ms)(?![a-z])", ROLE(COLUMN_FIGURE)},
        {FEW_WORDS ANY_WORD(TIME_WORDS), {COLUMN_FIGURE, NULL, BETTER_LOWER}},
    };

    const MetricKind *own = metric_kind(text);
    if (own && own->comparable)
        return (Heading){COLUMN_FIGURE, own->name, own->better};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (pattern_matches(known[i].pattern, text))
            return known[i].heading;
    return (Heading)ROLE(COLUMN_UNKNOWN);
}

bool text_mentions_time(const char *text)
{
    return pattern_matches(ANY_WORD(TIME_WORDS "|(?<=\\d )s"), text);
}
