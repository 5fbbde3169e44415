/*
 * Shapes in a box that stretches with the page, while text, strokes and markers keep their size.
 * Positions are shares of the box, from (0, 0) at its lower left to (1, 1). Classes are html.css's.
 */
#pragma once

#include "base/lab.h"

/* Each style has its own colour and its own marker. The first is the baseline's. */
#define SVG_STYLES 6

typedef struct {
    double x;
    double y;
} Spot;

GArray *spots_new(void);
/* Ignores a spot that is not finite. */
void spots_add(GArray *spots, double x, double y);

/* `description` is for screen readers; NULL hides the drawing from them. */
void svg_begin(GString *page, const char *class, const char *description);
void svg_end(GString *page);
/* What is drawn until `svg_style_end` has the style's colour. */
void svg_style(GString *page, int style);
void svg_style_end(GString *page);

void svg_line(GString *page, const char *class, Spot from, Spot to);
/* It stands on the lower edge. */
void svg_box(GString *page, const char *class, double left, double right, double top);
void svg_text(GString *page, const char *class, Spot at, const char *text);
void svg_marker(GString *page, int style, Spot at);
/* A marker on its own, to stand in a line of text. */
void svg_key(GString *page, int style);

/* These two leave out what no eye could tell apart, so their size is bounded. */
void svg_dots(GString *page, const GArray *spots);
/* The spots go from left to right. */
void svg_curve(GString *page, const char *class, const GArray *spots);
