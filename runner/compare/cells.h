/* What one cell of a user's table says: a number in some locale, or a column's heading. */
#pragma once

#include "base/metrics.h"

/* Follows the # of a spreadsheet's error, as in #DIV/0! */
#define SPREADSHEET_ERROR "(?:N/A|[A-Z/0]+[!?])"

/* A cell's value with either decimal mark; NAN where it is no number with that mark. */
typedef struct {
    double with_point;
    double with_comma;
} Number;

Number cell_number(const char *text);
bool cell_is_number(const char *text);
/* Whether it stands for a run that gave no figure, as "NaN" and "failed" do. */
bool cell_is_no_value(const char *text);

typedef enum {
    COLUMN_UNKNOWN,
    COLUMN_LABEL,     /* such as a run's number or date: it decides nothing */
    COLUMN_CONDITION, /* such as clients */
    COLUMN_FIGURE,    /* what was measured */
    COLUMN_FAILED,    /* the number of failed transactions */
    COLUMN_SUCCEEDED, /* the number of the others */
} ColumnRole;

typedef struct {
    ColumnRole role;
    const char *name; /* labrun's own for that condition or metric; or NULL */
    Better better;    /* of a figure */
} Heading;

Heading cell_heading(const char *text);
/* Whether the text has a word or unit for time anywhere in it. */
bool text_mentions_time(const char *text);
