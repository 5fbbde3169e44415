/* A column of numbers, as typed or as a spreadsheet in any locale saves it. */
#include "analysis/compare_read.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

#define LONGEST_LINE 4096
#define MOST_HEADING_LINES 1000
#define SPREADSHEET_ERROR "(?:N/A|[A-Z/0]+[!?])"
#define WHAT_TO_GIVE "give pgbench's output, one tps on each line, or a results folder"

typedef struct {
    int line;
    char *text;
    double with_point; /* its value if the column has decimal points; NAN if it cannot have */
    double with_comma;
} Entry;

typedef struct {
    Input *input;
    const char *path;
    GRegex *padding;
    GRegex *point_number;
    GRegex *comma_number;
    GRegex *no_value;
    GPtrArray *entries;
    char *heading; /* the last line above the numbers */
    int heading_lines;
} Column;

static void entry_free(Entry *entry)
{
    g_free(entry->text);
    g_free(entry);
}

static GRegex *number_regex(char decimal, char thousands)
{
    g_autofree char *pattern = g_strdup_printf(
        "^[-+]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[%c'\\x{2019}\\h]\\d{3})+)(?:[%c]\\d*)?|[%c]\\d+)"
        "(?:e[-+]?\\d+)?$",
        thousands, decimal, decimal);
    return g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
}

static Column column_new(Input *input, const char *path)
{
    return (Column){
        .input = input,
        .path = path,
        /* Quote marks, empty cells, a comment, the unit, a code fence. */
        .padding =
            g_regex_new("^[\\h>\"';\\x{feff}]+|(?:\\h*tps)?[\\h\"';,]*(?:#(?!" SPREADSHEET_ERROR
                        ").*)?$|^```.*",
                        G_REGEX_CASELESS, 0, NULL),
        .point_number = number_regex('.', ','),
        .comma_number = number_regex(',', '.'),
        .no_value = g_regex_new(
            "^(?:[-+]?(?:nan|inf)|n/?a|null|none|failed|error|aborted|-|#" SPREADSHEET_ERROR ")$",
            G_REGEX_CASELESS, 0, NULL),
        .entries = list_new(entry_free),
    };
}

static void column_clear(Column *column)
{
    g_regex_unref(column->padding);
    g_regex_unref(column->point_number);
    g_regex_unref(column->comma_number);
    g_regex_unref(column->no_value);
    g_ptr_array_unref(column->entries);
    g_free(column->heading);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Column, column_clear)

static double value_of(const char *text, const GRegex *form, char decimal)
{
    if (!g_regex_match(form, text, 0, NULL))
        return NAN;
    g_autoptr(GString) plain = g_string_new(NULL);
    for (; *text; text++)
        if (*text == decimal || g_ascii_isalnum(*text) || strchr("+-", *text))
            g_string_append_c(plain, *text == decimal ? '.' : *text);
    double value;
    return parse_number(plain->str, &value) ? value : NAN;
}

static bool is_number(const Entry *entry)
{
    return !isnan(entry->with_point) || !isnan(entry->with_comma);
}

static bool take_line(Column *column, const char *line, int number, GError **error)
{
    if (strlen(line) > LONGEST_LINE)
        return fail(error, ERROR_INPUT, "%s:%d: the line is too long" HINT WHAT_TO_GIVE,
                    column->path, number);
    g_autofree char *text = g_regex_replace_literal(column->padding, line, -1, 0, "", 0, NULL);
    if (!text || !*text)
        return true;
    const Entry entry = {number, text, value_of(text, column->point_number, '.'),
                         value_of(text, column->comma_number, ',')};
    if (is_number(&entry) || g_regex_match(column->no_value, text, 0, NULL)) {
        g_ptr_array_add(column->entries, g_memdup2(&entry, sizeof entry));
        text = NULL;
        return input_check_run_count(column->path, column->entries->len, error);
    }
    if (column->entries->len > 0 || g_unichar_isdigit(g_utf8_get_char(text))) {
        g_autofree char *start = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 40));
        return fail(error, ERROR_INPUT,
                    "%s:%d: \"%s\" is not a number" HINT WHAT_TO_GIVE
                    "; start any other line with #",
                    column->path, number, start);
    }
    if (++column->heading_lines > MOST_HEADING_LINES)
        return fail(error, ERROR_INPUT, "%s: no number in %d lines of text" HINT WHAT_TO_GIVE,
                    column->path, MOST_HEADING_LINES);
    if (strpbrk(text, "0123456789"))
        input_warn(column->input, "%s:%d was taken for a heading, though it holds digits.",
                   column->path, number);
    g_free(column->heading);
    column->heading = g_strdup(line);
    return true;
}

/* The whole column decides, since 1,234 alone could be either. */
static bool choose_decimal_mark(const Column *column, bool *comma, GError **error)
{
    const Entry *needs_point = NULL;
    const Entry *needs_comma = NULL;
    const Entry *doubtful = NULL;
    FOR_EACH (const Entry, entry, column->entries) {
        if (!is_number(entry))
            continue;
        if (isnan(entry->with_comma))
            needs_point = needs_point ?: entry;
        else if (isnan(entry->with_point))
            needs_comma = needs_comma ?: entry;
        else if (strchr(entry->text, ','))
            doubtful = doubtful ?: entry;
    }
    if (needs_point && needs_comma)
        return fail(error, ERROR_INPUT,
                    "%s:%d: %s has a decimal comma, but %s on line %d has a decimal point" HINT
                    "write all the numbers in one way",
                    column->path, needs_comma->line, needs_comma->text, needs_point->text,
                    needs_point->line);
    if (doubtful && !needs_point && !needs_comma)
        return fail(error, ERROR_INPUT,
                    "%s:%d: the comma in %s could mark decimals or thousands" HINT
                    "write it as %.10g or as %.10g, and the others likewise",
                    column->path, doubtful->line, doubtful->text, doubtful->with_comma,
                    doubtful->with_point);
    if (needs_comma && column->heading &&
        g_regex_match_simple("\\w\"?,\"?\\w", column->heading, 0, 0))
        return fail(error, ERROR_INPUT,
                    "%s:%d: by its heading, %s is two columns" HINT "keep only the column of tps",
                    column->path, needs_comma->line, needs_comma->text);
    *comma = needs_comma != NULL;
    return true;
}

bool input_read_numbers(Input *input, const char *path, const char *text, GError **error)
{
    g_auto(Column) column = column_new(input, path);
    g_autofree char *copy = g_strdup(text);
    char *rest = copy;
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (*line && !take_line(&column, line, number, error))
            return false;
    }
    if (column.entries->len == 0)
        return fail(error, ERROR_INPUT,
                    "%s holds no run of pgbench and no numbers" HINT WHAT_TO_GIVE, path);
    bool comma = false;
    if (!choose_decimal_mark(&column, &comma, error))
        return false;

    FOR_EACH (const Entry, entry, column.entries) {
        const double value = comma ? entry->with_comma : entry->with_point;
        if (value > 0) {
            input_add_run(input, &(Conditions){0}, value);
        } else {
            g_autofree char *reason =
                g_strdup_printf("\"%s\" is not a tps above zero", entry->text);
            input_reject(input, path, entry->line, reason);
        }
    }
    if (comma)
        input_warn(input, "The commas in %s were read as decimal marks.", path);
    if (column.heading &&
        g_regex_match_simple("latency|\\b(?:ms|seconds)\\b", column.heading, G_REGEX_CASELESS, 0))
        input_warn(input, "The heading in %s suggests times, but higher numbers count as faster.",
                   path);
    return true;
}
