#include "compare/table.h"

#include "compare/input.h"
#include "compare/patterns.h"
#include "compare/table_cells.h"

#define LONGEST_LINE 4096
#define MOST_HEADING_LINES 1000
#define MOST_COLUMNS 200
#define NO_SEPARATOR '\0'

#define QUOTE_MARKS "^(?:\\x{feff}| *>)+"
#define COMMENT "(?:^\\h*#(?![,;\\t])|(?<=\\d)\\h*#|\\h#(?=\\h\\w))(?!(?-i)" SPREADSHEET_ERROR ").*"
#define CODE_FENCE "^```.*"
#define RULE "^[-=+|: ]{3,}$"
#define PSQL_FOOTER "^(?-i:\\(\\d+ rows?\\))$"
#define NOT_TABLE QUOTE_MARKS "|" COMMENT "|" CODE_FENCE "|" RULE "|" PSQL_FOOTER

/* The space and quote marks around a cell, and the unit "tps" after a number. */
#define CELL_PADDING "^[\\h\"']++|(?:(?<=\\d)\\h*tps[\\h\"']*+|(?<![\\h\"'])[\\h\"']++)$"
#define SUMMARY_ROW "^\\W*(?:mean|average|avg|median|total|sum|std ?dev|min|max)\\b"
/* A line that starts with a figure and holds no word, such as "~1834". */
#define STRAY_FIGURE "^\\W*\\d(?!.*\\pL{3})"

typedef struct {
    int number;
    char *text;
} Line;

static void line_free(Line *line)
{
    g_free(line->text);
    g_free(line);
}

/* Returns the lines that hold more than separators, without their comments and quote marks. */
static GPtrArray *read_lines(const char *path, const char *text, GError **error)
{

    g_autoptr(GPtrArray) lines = list_new(line_free);
    g_autofree char *copy = g_strdup(text);
    char *rest = copy;
    for (int number = 1; rest && lines->len <= MOST_RUNS + MOST_HEADING_LINES; number++) {
        const char *raw = strsep(&rest, "\n");
        if (strlen(raw) > LONGEST_LINE) {
            error_set(error, ERROR_INPUT, "%s:%d: the line is too long" HINT WHAT_TO_GIVE, path,
                      number);
            return NULL;
        }
        Line line = {number, *raw ? pattern_remove(NOT_TABLE, raw) : NULL};
        if (line.text && line.text[strspn(line.text, " \t;,|\"")])
            g_ptr_array_add(lines, g_memdup2(&line, sizeof line));
        else
            g_free(line.text);
    }
    const unsigned rows = lines->len - MIN(lines->len, MOST_HEADING_LINES);
    return input_check_run_count(path, rows, error) ? g_steal_pointer(&lines) : NULL;
}

static char *bare_cell(const char *start, size_t length)
{
    g_autofree char *cell = g_strndup(start, length);
    return pattern_remove(CELL_PADDING, cell) ?: g_strdup("");
}

/* Drops empty cells at the end. Several spaces count as one, and none splits "latency (ms)". */
static GPtrArray *split(const char *text, char separator)
{
    GPtrArray *cells = list_new(g_free);
    bool quoted = false;
    const char *start = text;
    for (const char *at = text;; at++) {
        quoted ^= *at == '"';
        const bool before_unit = *at == ' ' && (at[1] == '(' || at[1] == '[');
        if (*at && (*at != separator || quoted || before_unit))
            continue;
        if (separator != ' ' || at > start)
            g_ptr_array_add(cells, bare_cell(start, at - start));
        if (!*at)
            break;
        start = at + 1;
    }
    while (cells->len > 0 && !*(char *)cells->pdata[cells->len - 1])
        g_ptr_array_remove_index(cells, cells->len - 1);
    return cells;
}

static unsigned count_numbers(const char *text, char separator)
{
    g_autoptr(GPtrArray) cells = split(text, separator);
    unsigned count = 0;
    FOR_EACH (const char, cell, cells)
        count += cell_is_number(cell);
    return count;
}

static bool is_row(const char *text, char separator)
{
    g_autofree char *whole = bare_cell(text, strlen(text));
    return count_numbers(text, separator) > 0 || cell_is_no_value(whole);
}

static unsigned first_row(const GPtrArray *lines, char separator)
{
    unsigned index = 0;
    while (index < lines->len && !is_row(((const Line *)lines->pdata[index])->text, separator))
        index++;
    return index;
}

/* The ways in which the rows can be read, if their separator could also be part of a number. */
typedef struct {
    bool all_numbers; /* every row can be read as one number */
    bool all_split;   /* every row can be read as cells, and no second cell starts like 050 */
    bool first_cells_vary_a_little; /* the first cells look like whole parts of measurements */
} Readings;

static Readings try_readings(const GPtrArray *lines, char separator)
{
    Readings readings = {.all_numbers = true, .all_split = true};
    g_autoptr(GPtrArray) first_cells = list_new(g_free);
    FOR_EACH (const Line, line, lines) {
        if (count_numbers(line->text, separator) == 0 ||
            !g_ascii_isdigit(line->text[strspn(line->text, " ")]))
            continue;
        g_autoptr(GPtrArray) cells = split(line->text, separator);
        const char *second = cells->len > 1 ? cells->pdata[1] : NULL;
        readings.all_numbers &= count_numbers(line->text, NO_SEPARATOR) == 1;
        readings.all_split &= second && !(second[0] == '0' && g_ascii_isdigit(second[1]));
        strings_add(first_cells, "%s", (const char *)cells->pdata[0]);
    }
    readings.first_cells_vary_a_little = cells_are_close(first_cells) && !cells_repeat(first_cells);
    return readings;
}

/* Decides whether a row such as 64,523.4 is one number or two, and fails if nothing tells. */
static bool confirm_separator(const char *path, const GPtrArray *lines, const Line *sample,
                              char *separator, GError **error)
{
    const Readings readings = try_readings(lines, *separator);
    if (!readings.all_numbers)
        return true;
    const unsigned first = first_row(lines, NO_SEPARATOR);
    const char *heading = first > 0 ? ((const Line *)lines->pdata[first - 1])->text : "";
    g_autoptr(GPtrArray) headings = split(heading, *separator);
    if (headings->len > 1) {
        const ColumnRole role = cell_heading(headings->pdata[0]).role;
        if (*separator == ',' || role == COLUMN_CONDITION || role == COLUMN_LABEL)
            return true;
    }

    const bool has_decimal_commas =
        *separator == ',' && !strchr(sample->text, '.') && readings.first_cells_vary_a_little;
    const bool names_one_figure =
        headings->len == 1 && cell_heading(headings->pdata[0]).role == COLUMN_FIGURE;
    if (readings.all_split && !has_decimal_commas && !names_one_figure)
        return fail(error, ERROR_INPUT,
                    "%s:%d: \"%s\" could be one number or two columns" HINT
                    "put a heading above the rows: \"tps\" for one number, or the like of "
                    "\"clients%ctps\" for two columns",
                    path, sample->number, sample->text, *separator);
    *separator = NO_SEPARATOR;
    return true;
}

/* A row from the middle, away from titles and footers, shows the separator. */
static bool find_separator(const char *path, const GPtrArray *lines, char *separator,
                           GError **error)
{
    g_autoptr(GPtrArray) with_digits = g_ptr_array_new();
    FOR_EACH (Line, line, lines)
        if (strpbrk(line->text, "0123456789"))
            g_ptr_array_add(with_digits, line);
    *separator = NO_SEPARATOR;
    if (with_digits->len == 0)
        return true;
    const Line *sample = with_digits->pdata[with_digits->len / 2];
    const char *plain = strpbrk(sample->text + strspn(sample->text, " \t"), "\t;|");
    if (plain) {
        *separator = *plain;
        return true;
    }

    const unsigned by_comma = count_numbers(sample->text, ',');
    const unsigned by_space = count_numbers(sample->text, ' ');
    const bool is_number = count_numbers(sample->text, NO_SEPARATOR) == 1;
    if (is_number && MAX(by_comma, by_space) < 2)
        return true;
    *separator = strchr(sample->text, ',') && by_comma >= by_space ? ',' : ' ';
    return !is_number || confirm_separator(path, lines, sample, separator, error);
}

static void column_free(Column *column)
{
    g_free(column->heading);
    g_ptr_array_unref(column->cells);
    g_free(column);
}

static void add_columns(Table *table, const GPtrArray *cells, bool are_headings)
{
    FOR_EACH (const char, cell, cells) {
        const Column column = {are_headings && *cell ? g_strdup(cell) : NULL, list_new(g_free)};
        g_ptr_array_add(table->columns, g_memdup2(&column, sizeof column));
    }
}

/* `model` is the line that defined the columns. A short row is filled with empty cells. */
static bool add_row(Table *table, const Line *line, const Line *model, char separator,
                    bool may_be_short, GError **error)
{
    g_autoptr(GPtrArray) cells = split(line->text, separator);
    const unsigned width = table->columns->len;
    if (pattern_matches(SUMMARY_ROW, line->text))
        return fail(error, ERROR_INPUT,
                    "%s:%d: \"%s\" sums up other rows, so it is not a run" HINT
                    "remove that line, or start it with #",
                    table->path, line->number, line->text);
    if (cells->len > width || (cells->len < width && !may_be_short))
        return fail(error, ERROR_INPUT,
                    "%s:%d: \"%s\" does not have the columns of line %d, \"%s\"" HINT
                    "give every line the same columns, with tabs or semicolons between them if a "
                    "cell holds a space or a comma; start any other line with #",
                    table->path, line->number, line->text, model->number, model->text);
    for (unsigned i = 0; i < width; i++)
        strings_add(((Column *)table->columns->pdata[i])->cells, "%s",
                    i < cells->len ? (const char *)cells->pdata[i] : "");
    g_array_append_val(table->lines, line->number);
    return input_check_run_count(table->path, table->lines->len, error);
}

static void drop_empty_columns(Table *table)
{
    for (unsigned i = table->columns->len; i-- > 0;) {
        const Column *column = table->columns->pdata[i];
        bool is_empty = !column->heading;
        FOR_EACH (const char, cell, column->cells)
            is_empty &= *cell == '\0';
        if (is_empty)
            g_ptr_array_remove_index(table->columns, i);
    }
}

static bool fill_table(Table *table, const GPtrArray *lines, char separator, GError **error)
{
    const unsigned first = first_row(lines, separator);
    if (first == lines->len || first > MOST_HEADING_LINES)
        return fail(error, ERROR_INPUT,
                    "%s holds no run of pgbench and no numbers" HINT WHAT_TO_GIVE, table->path);
    for (unsigned i = 0; i < first; i++) {
        const Line *title = lines->pdata[i];
        /* A figure with a stray mark must not pass for a title or a heading. */
        if (pattern_matches(STRAY_FIGURE, title->text))
            return fail(error, ERROR_INPUT,
                        "%s:%d: \"%s\" is not a number" HINT
                        "give a plain figure, or start a title with #",
                        table->path, title->number, title->text);
    }
    const bool has_heading = first > 0;
    const Line *model = lines->pdata[first - has_heading];
    g_autoptr(GPtrArray) cells = split(model->text, separator);
    if (cells->len > MOST_COLUMNS)
        return fail(error, ERROR_INPUT, "%s has more than %d columns" HINT WHAT_TO_GIVE,
                    table->path, MOST_COLUMNS);
    add_columns(table, cells, has_heading);
    for (unsigned i = first; i < lines->len; i++) {
        const Line *line = lines->pdata[i];
        /* Files that were joined repeat their heading. */
        if (!(has_heading && streq(line->text, model->text)) &&
            !add_row(table, line, model, separator, has_heading && separator != ' ', error))
            return false;
    }
    drop_empty_columns(table);
    return true;
}

Table *table_read(const char *path, const char *text, GError **error)
{
    g_autoptr(GPtrArray) lines = read_lines(path, text, error);
    char separator;
    if (!lines || !find_separator(path, lines, &separator, error))
        return NULL;
    g_autoptr(Table) table = g_new(Table, 1);
    *table = (Table){path, g_array_new(false, false, sizeof(int)), list_new(column_free)};
    return fill_table(table, lines, separator, error) ? g_steal_pointer(&table) : NULL;
}

void table_free(Table *table)
{
    g_array_unref(table->lines);
    g_ptr_array_unref(table->columns);
    g_free(table);
}
