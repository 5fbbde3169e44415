/* The fields of CSV. Every field ends in a comma, and the last comma becomes the line's end. */
#pragma once

#include "base/lab.h"

/* No spreadsheet runs the text as a formula. NULL gives an empty field. */
void csv_add_text(GString *csv, const char *text);
/* A number that is not finite gives an empty field. */
void csv_add_number(GString *csv, double value);
void csv_end_row(GString *csv);
