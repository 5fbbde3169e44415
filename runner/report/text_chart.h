/* Charts in plain text: a table whose rows each draw a figure and its interval on one scale. */
#pragma once

#include "base/units.h"
#include "report/document.h"

/*
 * Draws a row, as in ".....--o--......". The scale spans the chart's figures from `least` to `most`
 * with some room, and an interval that does not fit ends in an arrow.
 */
ShortText format_strip(double least, double most, double low, double value, double high);
/* Prints a table whose columns stay aligned in every format. */
void document_text_chart(Document *document, const TextTable *table);
