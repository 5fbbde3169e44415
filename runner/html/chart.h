/* A chart with two axes and a series for each variant. */
#pragma once

#include "html/chart_axis.h"
#include "html/svg.h"

typedef struct {
    const char *name;
    int style;
    bool is_withheld;  /* its figures are not to be taken for a gain or a loss */
    GArray *line;      /* Spot, from left to right, each with a marker */
    GArray *dots;      /* Spot */
    GPtrArray *traces; /* GArrays of Spot: thin lines without markers */
} Series;

typedef struct {
    char *title;
    char *subtitle; /* what y is; may be NULL */
    const char *x_label;
    const char *y_label;
    GPtrArray *categories; /* strings. With any, x is an index into them */
    bool bars;             /* side by side in each category, instead of lines */
    bool logarithmic;      /* of y, which otherwise starts at zero */
    bool zoomed;           /* y spans only the values */
    bool panels;           /* each series has a small figure to itself */
    GPtrArray *series;     /* Series; the first is the baseline */
} Chart;

/* The title is copied, the labels are not. */
Chart *chart_new(const char *title, const char *x_label, const char *y_label);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

/* The style of the series at this place in a chart. */
int chart_style(unsigned place);
Series *chart_add_series(Chart *chart, const char *name);

/* Deals a list whose first is the baseline into lists that start with it and repeat no style. */
GPtrArray *chart_groups(const GPtrArray *items);

bool chart_is_empty(const Chart *chart);
/* A figure for each group of series, all with the same axes; none for an empty chart. */
void chart_draw(GString *page, const Chart *chart);
