/* Recognises what the cells of a user's table say: numbers in any locale, and headings. */
#pragma once

#include "base/metrics.h"

/* This pattern follows the # of a spreadsheet's error, as in #DIV/0! */
#define SPREADSHEET_ERROR "(?:N/A|[A-Z/0]+[!?])"

/* A cell's value with either decimal mark; NAN where it is no number with that mark. */
typedef struct {
    double with_point;
    double with_comma;
} Number;

Number cell_number(const char *text);
bool cell_is_number(const char *text);
/* Returns whether the cell stands for a run that gave no figure, as "NaN" and "failed" do. */
bool cell_is_no_value(const char *text);

/* Returns whether a column has few values, each in several rows, as a condition has. */
bool cells_repeat(const GPtrArray *cells);
/* Returns whether a column numbers the rows, as in 1, 2, 3 or run1, run2, run3. */
bool cells_count_up(const GPtrArray *cells);
/* Returns whether a column's numbers lie within a factor of two, as repeated measurements do. */
bool cells_are_close(const GPtrArray *cells);

typedef enum {
    COLUMN_UNKNOWN,
    COLUMN_LABEL,     /* a note that decides nothing, such as a run's number or date */
    COLUMN_CONDITION, /* a condition of the run, such as the number of clients */
    COLUMN_FIGURE,    /* what was measured */
    COLUMN_FAILED,    /* the number of failed transactions */
    COLUMN_SUCCEEDED, /* the number of successful transactions */
} ColumnRole;

typedef struct {
    ColumnRole role;
    const char *name; /* labrun's own name for the condition or metric, or NULL */
    Better better;    /* the better direction of a figure */
} Heading;

Heading cell_heading(const char *text);
/* Returns whether the text has a word or unit for time anywhere in it. */
bool text_mentions_time(const char *text);
