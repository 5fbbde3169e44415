/* A chart with two axes and a series for each variant. */
#pragma once

#include "html/chart_axis.h"
#include "html/markup.h"

typedef struct {
    const char *name;
    int style;
    bool is_withheld;  /* whether its verdict is withheld, so that it shows no gain or loss */
    GArray *line;      /* Spot, from left to right, each with a marker */
    GArray *dots;      /* Spot */
    GArray *rings;     /* Spot: rings that the legend explains; they do not stretch the y axis */
    GPtrArray *traces; /* GArrays of Spot: thin lines without markers */
} Series;

typedef struct {
    char *title;
    char *subtitle; /* what the y axis shows, or NULL */
    const char *x_label;
    const char *y_label;
    const char *ring_label; /* what a ring around a marker means, or NULL */
    GPtrArray *categories;  /* strings; if there are any, x is an index into them */
    bool bars;              /* whether to draw bars side by side, instead of lines */
    bool logarithmic;       /* whether the y axis is logarithmic */
    bool zoomed;            /* whether the y axis spans only the values, and not zero */
    bool panels;            /* whether each series has a small figure to itself */
    GPtrArray *series;      /* Series; the first is the baseline */
} Chart;

/* The title is copied, the labels are not. */
Chart *chart_new(const char *title, const char *x_label, const char *y_label);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

/* Returns the style of the series at this place in a chart. */
int chart_style(unsigned place);
Series *chart_add_series(Chart *chart, const char *name);
/* Adds a thin straight line, such as an interval. It is left out unless both ends are finite. */
void series_add_stroke(Series *series, Coordinates from, Coordinates to);

/* Splits items into groups that repeat no style. Each starts with the first item, the baseline. */
GPtrArray *chart_groups(const GPtrArray *items);

bool chart_is_empty(const Chart *chart);
/* Draws a figure for each group of series, all on the same axes. An empty chart draws nothing. */
void chart_draw(GString *page, const Chart *chart);
