/* Reads a table of runs: which column is judged, which are conditions, and what the numbers are. */
#include "compare/input.h"

#include <math.h>

#include "base/units.h"
#include "compare/patterns.h"
#include "compare/table.h"
#include "compare/table_cells.h"

/* The name of bare numbers that --better describes. */
#define BARE_METRIC "value"
#define DATE_OR_TIME "^\\d+[-/.]\\d+[-/.]\\d+|^\\d+:\\d\\d"
#define SIDE_HEADING "^(?:branch|commit|ref|tag|version|build|name|label|variant)$"
#define LATENCY_HEADING "lat|p\\d"

/* A column, with what it was found to mean. */
typedef struct {
    const Column *column;
    char *name; /* labrun's own name for the column, or its heading, or "column 2" */
    ColumnRole role;
    Better better;
    bool has_commas;          /* the decimal marks are commas; check_numbers() finds that out */
    bool points_are_doubtful; /* every point in the column could also mark thousands */
} Field;

static void field_clear(void *field)
{
    g_free(((Field *)field)->name);
}

static const char *cell_at(const Field *field, unsigned row)
{
    return field->column->cells->pdata[row];
}

static int line_at(const Table *table, unsigned row)
{
    return g_array_index(table->lines, int, row);
}

static bool has_number(const GPtrArray *cells, const char *holding)
{
    FOR_EACH (const char, cell, cells)
        if (strpbrk(cell, holding) && cell_is_number(cell))
            return true;
    return false;
}

/* Infers the role of a column whose heading does not tell it. */
static ColumnRole role_by_cells(const GPtrArray *cells)
{
    if (pattern_matches(DATE_OR_TIME, cells->pdata[0]))
        return COLUMN_LABEL;
    if (cells->len > 1 && cells_count_up(cells))
        return COLUMN_LABEL;
    if (cells_repeat(cells))
        return COLUMN_CONDITION;
    return has_number(cells, ".,") || cells_are_close(cells) ? COLUMN_FIGURE : COLUMN_UNKNOWN;
}

/* A file's one branch or version is what is being compared, and no condition of its runs. */
static bool names_the_side(const Column *column)
{
    FOR_EACH (const char, cell, column->cells)
        if (!streq(cell, column->cells->pdata[0]))
            return false;
    return column->heading ? pattern_matches(SIDE_HEADING, column->heading)
                           : !cell_is_number(column->cells->pdata[0]);
}

static Field field_of(const Column *column, unsigned index)
{
    const Heading heading = cell_heading(column->heading ?: "");
    Field field = {.column = column, .role = heading.role, .better = heading.better};
    field.name =
        g_strdup(heading.name ?: column->heading) ?: g_strdup_printf("column %u", index + 1);
    if (heading.role == COLUMN_UNKNOWN)
        field.role = names_the_side(column) ? COLUMN_LABEL : role_by_cells(column->cells);
    /* A time that repeats, such as a duration, is a condition, unless it is a latency. */
    if (heading.better == BETTER_LOWER && !heading.name && cells_repeat(column->cells) &&
        !pattern_matches(LATENCY_HEADING, field.name))
        field.role = COLUMN_CONDITION;
    if (field.role == COLUMN_FIGURE && !has_number(column->cells, "0123456789"))
        field.role = COLUMN_LABEL;
    return field;
}

static Field *field_named(const GArray *fields, const char *name)
{
    FOR_EACH_VALUE (Field, field, fields)
        if (g_ascii_strcasecmp(field->name, name) == 0 ||
            g_ascii_strcasecmp(field->column->heading ?: "", name) == 0)
            return field;
    return NULL;
}

/* Returns the only field with that role and direction, or NULL. BETTER_NEITHER matches any. */
static Field *only_field(const GArray *fields, ColumnRole role, Better better)
{
    Field *found = NULL;
    FOR_EACH_VALUE (Field, field, fields) {
        if (field->role != role || (better != BETTER_NEITHER && field->better != better))
            continue;
        if (found)
            return NULL;
        found = field;
    }
    return found;
}

static Field *default_field(const GArray *fields)
{
    if (fields->len == 1)
        return &g_array_index(fields, Field, 0);
    const bool has_rate = field_named(fields, CONDITION_RATE) != NULL;
    Field *usual = field_named(fields, metric_default(has_rate)->name);
    if (usual || has_rate)
        return usual ?: only_field(fields, COLUMN_FIGURE, BETTER_LOWER);
    FOR_EACH_VALUE (const Field, field, fields)
        if (field->role == COLUMN_UNKNOWN && has_number(field->column->cells, "0123456789"))
            return NULL;
    return only_field(fields, COLUMN_FIGURE, BETTER_NEITHER);
}

static bool is_position(const char *metric, int64_t *position)
{
    return metric && parse_integer(metric, position);
}

static Field *choose_field(const Table *table, const GArray *fields, const char *metric,
                           GError **error)
{
    int64_t position;
    Field *field = metric ? field_named(fields, metric) : NULL;
    if (is_position(metric, &position)) {
        if (position >= 1 && position <= fields->len)
            field = &g_array_index(fields, Field, position - 1);
    } else if (!field) {
        /* --metric may also say what a column without a heading holds. */
        field = default_field(fields);
        if (metric && field && field->column->heading)
            field = NULL;
    }
    if (field)
        return field;

    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH_VALUE (const Field, each, fields)
        strings_add(names, "%s", each->column->heading ?: each->name);
    g_autofree char *list = strings_join(names, ", ");
    if (metric)
        error_set(error, ERROR_INPUT, "%s has no column \"%s\"", table->path, metric);
    else
        error_set(error, ERROR_INPUT, "%s: cannot tell which column to judge", table->path);
    error_append(error, HINT "give --metric the heading or the number of one of these: %s", list);
    return NULL;
}

static bool choose_metric(Input *input, const Table *table, const char *text, const Field *field,
                          RunMetric *metric, GError **error)
{
    const MetricRequest *request = &input->request;
    const char *heading = field->column->heading;
    if (heading && (field->better != BETTER_NEITHER || !streq(heading, input->name)))
        return input_metric(input, table->path, field->name, field->better, metric, error);
    int64_t position;
    if (request->name && !is_position(request->name, &position))
        return input_metric(input, table->path, request->name, cell_heading(request->name).better,
                            metric, error);

    if (request->better == BETTER_NEITHER && text_mentions_time(text))
        return fail(error, ERROR_INPUT,
                    "%s speaks of times, but no heading says what its numbers are" HINT
                    "add --better lower if they are times, or --better higher if they are tps",
                    table->path);
    const char *name =
        request->better == BETTER_NEITHER ? metric_default(false)->name : BARE_METRIC;
    if (!input_metric(input, table->path, name, BETTER_NEITHER, metric, error))
        return false;
    metric->is_assumed = true;
    return true;
}

/* The whole column decides on the decimal mark, since 1,234 alone could have either. */
static bool check_numbers(const Table *table, Field *field, GError **error)
{
    int needs_point = -1, needs_comma = -1, doubtful = -1;
    for (int row = (int)table->lines->len - 1; row >= 0; row--) {
        const char *cell = cell_at(field, row);
        const Number number = cell_number(cell);
        if (isnan(number.with_point) && isnan(number.with_comma)) {
            if (!cell_is_no_value(cell))
                return fail(error, ERROR_INPUT,
                            "%s:%d: \"%s\" is not a number" HINT WHAT_TO_GIVE
                            "; start any other line with #",
                            table->path, line_at(table, row), cell);
        } else if (isnan(number.with_comma)) {
            needs_point = row;
        } else if (isnan(number.with_point)) {
            needs_comma = row;
        } else if (strchr(cell, ',')) {
            doubtful = row;
        }
    }
    if (needs_point >= 0 && needs_comma >= 0)
        return fail(error, ERROR_INPUT,
                    "%s:%d: %s has a decimal comma, but %s on line %d has a decimal point" HINT
                    "write all the numbers in one way",
                    table->path, line_at(table, needs_comma), cell_at(field, needs_comma),
                    cell_at(field, needs_point), line_at(table, needs_point));
    field->has_commas = needs_comma >= 0;
    field->points_are_doubtful = needs_point < 0 && needs_comma < 0;
    if (doubtful < 0 || !field->points_are_doubtful)
        return true;
    const Number number = cell_number(cell_at(field, doubtful));
    return fail(error, ERROR_INPUT,
                "%s:%d: the comma in %s could mark decimals or thousands" HINT
                "write it as %.10g or as %.10g, and the other numbers in the same way",
                table->path, line_at(table, doubtful), cell_at(field, doubtful), number.with_comma,
                number.with_point);
}

/* Returns 0 if `field` is NULL, or if the row has no figure above zero. */
static double number_at(const Field *field, unsigned row)
{
    if (!field)
        return 0;
    const Number number = cell_number(cell_at(field, row));
    return fmax(field->has_commas ? number.with_comma : number.with_point, 0);
}

static GPtrArray *conditions_at(const GArray *fields, unsigned row)
{
    GPtrArray *conditions = pairs_new();
    FOR_EACH_VALUE (const Field, field, fields) {
        const char *cell = cell_at(field, row);
        if (field->role != COLUMN_CONDITION || !*cell)
            continue;
        /* Values are written as the other sources write them: 16 for 16.0, and 60 s for 60. */
        double number;
        g_autofree char *value =
            parse_number(cell, &number) && number == floor(number)
                ? g_strdup_printf("%.0f%s", number,
                                  streq(field->name, CONDITION_DURATION) ? " s" : "")
                : g_strdup(cell);
        pairs_set(conditions, field->name, value);
    }
    return conditions;
}

/* The fields whose numbers make a run. Only `judged` is never NULL. */
typedef struct {
    Field *judged;
    Field *failed;
    Field *succeeded;
    Field *achieved_rate; /* the throughput under a rate limit */
} Figures;

static void add_row(Input *input, const Table *table, const GArray *fields, const Figures *figures,
                    const RunMetric *metric, unsigned row)
{
    const char *cell = cell_at(figures->judged, row);
    Run run = {.value = number_at(figures->judged, row),
               .failed = number_at(figures->failed, row),
               .rate = number_at(figures->achieved_rate, row)};
    if (figures->succeeded)
        run.tried = run.failed + number_at(figures->succeeded, row);
    input_count_attempt(input, NULL, run.value == 0);
    if (run.value == 0) {
        g_autofree char *reason = g_strdup_printf("\"%s\" is not a figure above zero", cell);
        input_reject(input, table->path, line_at(table, row), reason);
        return;
    }
    g_autofree char *point =
        figures->judged->points_are_doubtful && strchr(cell, '.')
            ? g_strdup_printf("%s:%d: the point in %s", table->path, line_at(table, row), cell)
            : NULL;
    run.doubtful_point = point;
    g_autoptr(GPtrArray) conditions = conditions_at(fields, row);
    input_add_run(input, conditions, metric, run);
}

static bool check_fields(const Table *table, const GArray *fields, const Figures *figures,
                         GError **error)
{
    Field *const numeric[] = {figures->judged, figures->failed, figures->succeeded,
                              figures->achieved_rate};
    for (size_t i = 0; i < G_N_ELEMENTS(numeric); i++)
        if (numeric[i] && !check_numbers(table, numeric[i], error))
            return false;
    FOR_EACH_VALUE (const Field, field, fields)
        if (field->role == COLUMN_UNKNOWN)
            return fail(error, ERROR_INPUT,
                        "%s: \"%s\" differs from row to row, so the rows may not be repeats of one "
                        "measurement" HINT
                        "if it is a condition, give several runs for each of its values; if not, "
                        "remove that column or head it \"note\"",
                        table->path, field->name);
    return true;
}

bool input_read_table(Input *input, const char *path, const char *text, GError **error)
{
    g_autoptr(Table) table = table_read(path, text, error);
    if (!table)
        return false;
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(Field));
    g_array_set_clear_func(fields, field_clear);
    for (unsigned i = 0; i < table->columns->len; i++) {
        const Field field = field_of(table->columns->pdata[i], i);
        g_array_append_val(fields, field);
    }

    Field *judged = choose_field(table, fields, input->request.name, error);
    if (!judged)
        return false;
    judged->role = COLUMN_FIGURE;
    const Figures figures = {
        .judged = judged,
        .failed = only_field(fields, COLUMN_FAILED, BETTER_NEITHER),
        .succeeded = only_field(fields, COLUMN_SUCCEEDED, BETTER_NEITHER),
        .achieved_rate =
            field_named(fields, CONDITION_RATE) ? field_named(fields, METRIC_TPS) : NULL,
    };
    RunMetric metric;
    if (!check_fields(table, fields, &figures, error) ||
        !choose_metric(input, table, text, judged, &metric, error))
        return false;

    for (unsigned row = 0; row < table->lines->len; row++)
        add_row(input, table, fields, &figures, &metric, row);
    if (judged->has_commas)
        input_warn(input, "The commas in %s were read as decimal marks.", path);
    if (metric.is_assumed && fields->len > 1)
        input_warn(input, "No heading names the figures in %s, so its %s was judged.", path,
                   judged->name);
    return true;
}
