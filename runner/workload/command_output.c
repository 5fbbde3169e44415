/* Reads a command's figures. A match that may be the wrong number is an error, and never a guess.
 */
#include "workload/command.h"

#include <math.h>

#include "base/capture.h"
#include "base/text.h"

#define QUOTED_LINES 30
#define QUOTED_LINE_BYTES 200
#define PLAIN_NUMBER "[-+]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?"
/* Commands run in the C locale, so a comma can only set off thousands. */
#define GROUPED_NUMBER "[-+]?[1-9]\\d{0,2}([,_' ])\\d{3}(?:\\2\\d{3})*(?:\\.\\d+)?"

/* The text of one match, with the offsets of the whole match and of its group. */
typedef struct {
    const char *text;
    int start, end;
    int figure_start, figure_end;
} Match;

static void quote_lines(GError **error, const char *lines)
{
    g_auto(GStrv) all = g_strsplit(lines, "\n", -1);
    for (char **line = all; *line; line++) {
        g_autofree char *start =
            g_utf8_make_valid(*line, (gssize)strnlen(*line, QUOTED_LINE_BYTES));
        if (*start)
            error_quote(error, start);
    }
}

bool command_quote_output(const Output *output, GError **error)
{
    g_autofree char *out = relevant_lines(output->out, NULL, QUOTED_LINES);
    g_autofree char *err = relevant_lines(output->err, NULL, QUOTED_LINES);
    if (!*out && !*err)
        return error_append(error, "\n  The command printed nothing.");
    quote_lines(error, out);
    quote_lines(error, err);
    return false;
}

static void quote_match(GError **error, const Match *match)
{
    int start = match->start;
    while (start > 0 && match->start - start < QUOTED_LINE_BYTES / 2 &&
           match->text[start - 1] != '\n')
        start--;
    const size_t length = match->end - start + strcspn(match->text + match->end, "\n");
    g_autofree char *line = g_strndup(match->text + start, length);
    quote_lines(error, line);
}

static bool refuse_match(const MetricPattern *pattern, const Match *match, const char *cause,
                         const char *hint, GError **error)
{
    error_set(error, ERROR_FAILED, "the pattern of %s %s", pattern->kind->name, cause);
    quote_match(error, match);
    return error_append(error, HINT "%s", hint);
}

static size_t count_digits(const char *text)
{
    return strspn(text, G_CSET_DIGITS);
}

/* Punctuation that the pattern itself spells out, as between the fields of CSV, ends a number. */
static bool number_starts_earlier(const Match *match)
{
    const char *figure = match->text + match->figure_start;
    if (match->figure_start == 0)
        return false;
    if (g_ascii_isdigit(figure[-1]))
        return !g_ascii_isspace(*figure);
    if (match->figure_start > match->start)
        return false;
    const int length = MIN(match->figure_start, (int)strlen("1e-"));
    g_autofree char *before = g_strndup(figure - length, length);
    return g_regex_match_simple("(?:\\d(?:[.,]|[eE][-+]?)|(?<![\\w.-])[-.])\\z", before,
                                G_REGEX_RAW, 0);
}

static bool number_goes_on(const Match *match)
{
    const char *rest = match->text + match->figure_end;
    if (!g_ascii_isdigit(rest[-1]) || !*rest)
        return false;
    if (g_ascii_isdigit(*rest))
        return true;
    if (match->figure_end < match->end)
        return false;
    if (g_ascii_tolower(*rest) == 'e')
        return count_digits(rest + 1 + strspn(rest + 1, "+-")) > 0;
    return strchr(".,", *rest) && count_digits(rest + 1) > 0;
}

/* A group such as ([\d.,]+) may also take the full stop or comma that follows the number. */
static double parse_figure(const GRegex *number, const Match *match)
{
    g_autofree char *group =
        g_strndup(match->text + match->figure_start, match->figure_end - match->figure_start);
    g_autoptr(GMatchInfo) found = NULL;
    if (!g_regex_match(number, group, 0, &found))
        return NAN;
    g_autofree char *written = g_match_info_fetch(found, 1);
    char *end = written;
    for (const char *at = written; *at; at++)
        if (!strchr(",_' ", *at))
            *end++ = *at;
    *end = '\0';
    return g_ascii_strtod(written, NULL);
}

static bool read_match(const MetricPattern *pattern, const GRegex *number, const Match *match,
                       double *figure, GError **error)
{
    *figure = match->figure_end > match->figure_start ? parse_figure(number, match) : NAN;
    if (!isfinite(*figure))
        return refuse_match(pattern, match, "matched something that is not a number",
                            "its group must hold just the figure, with a point before any decimals",
                            error);
    if (number_starts_earlier(match) || number_goes_on(match))
        return refuse_match(pattern, match, "matched only a part of a number",
                            "let its group take the whole number, as ([-+\\d.,e]+) does, or add "
                            "the separator beside the figure to the pattern",
                            error);
    return *figure >= 0 ||
           refuse_match(pattern, match, "matched a number below zero",
                        "effects are ratios, so read a figure that cannot be negative", error);
}

static Match match_of(const GMatchInfo *info)
{
    Match match = {.text = g_match_info_get_string(info), .figure_start = -1, .figure_end = -1};
    g_match_info_fetch_pos(info, 0, &match.start, &match.end);
    g_match_info_fetch_pos(info, 1, &match.figure_start, &match.figure_end);
    return match;
}

/* Adds the Matches that `take` needs. Fails if the search is given up, as for backtracking. */
static bool find_matches(const MetricPattern *pattern, const char *text, GArray *matches,
                         GError **error)
{
    g_autoptr(GMatchInfo) info = NULL;
    g_autoptr(GError) failure = NULL;
    for (bool found = g_regex_match_full(pattern->regex, text, -1, 0, 0, &info, &failure); found;
         found = pattern->take != TAKE_FIRST && g_match_info_next(info, &failure)) {
        const Match match = match_of(info);
        if (pattern->take == TAKE_LAST)
            g_array_set_size(matches, 0);
        g_array_append_val(matches, match);
    }
    return !failure || fail(error, ERROR_FAILED,
                            "the pattern of %s cannot be applied: %s" HINT "write a simpler one",
                            pattern->kind->name, failure->message);
}

static bool refuse_difference(const MetricPattern *pattern, const Match *first, const Match *other,
                              GError **error)
{
    error_set(error, ERROR_FAILED, "the pattern of %s matched different figures",
              pattern->kind->name);
    quote_match(error, first);
    quote_match(error, other);
    return error_append(error,
                        HINT "narrow it, or add `take: last` (or first, sum or mean) beside it");
}

static bool combine_matches(const MetricPattern *pattern, const GArray *matches, double *figure,
                            GError **error)
{
    g_autoptr(GRegex) number =
        g_regex_new("^\\s*(" PLAIN_NUMBER "|" GROUPED_NUMBER ")[.,]?\\s*\\z", G_REGEX_RAW, 0, NULL);
    const Match *first = &g_array_index(matches, Match, 0);
    double sum = 0;
    FOR_EACH_VALUE (const Match, match, matches) {
        double value;
        if (!read_match(pattern, number, match, &value, error))
            return false;
        if (match != first && pattern->take == TAKE_ONLY && value != *figure)
            return refuse_difference(pattern, first, match, error);
        *figure = value;
        sum += value;
    }
    if (pattern->take == TAKE_SUM || pattern->take == TAKE_MEAN)
        *figure = pattern->take == TAKE_SUM ? sum : sum / matches->len;
    return true;
}

/* Only what lies between the text's two ends is ever left out of it. */
static bool may_lack_matches(const MetricPattern *pattern, const Match *match)
{
    const char *gap = strstr(match->text, CAPTURE_GAP_NOTE);
    if (!gap || pattern->take == TAKE_ONLY)
        return false;
    const bool is_before_gap = match->text + match->start < gap;
    return pattern->take != (is_before_gap ? TAKE_FIRST : TAKE_LAST);
}

bool command_read_figure(const MetricPattern *pattern, const Output *output, double *figure,
                         GError **error)
{
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(Match));
    if (!find_matches(pattern, output->out, matches, error) ||
        (matches->len == 0 && !find_matches(pattern, output->err, matches, error)))
        return false;
    if (matches->len == 0) {
        error_set(error, ERROR_FAILED, "the pattern of %s matches nothing in the command's output",
                  pattern->kind->name);
        command_quote_output(output, error);
        return error_append(error, HINT "the pattern is %s", g_regex_get_pattern(pattern->regex));
    }
    if (may_lack_matches(pattern, &g_array_index(matches, Match, 0)))
        return fail(error, ERROR_FAILED,
                    "the command printed so much that matches of %s may have been left out" HINT
                    "make it print less, as by piping it through grep",
                    pattern->kind->name);
    return combine_matches(pattern, matches, figure, error);
}
