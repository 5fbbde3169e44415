/*
 * Writes HTML and SVG. All text reaches the page through `markup`, which escapes it.
 *
 * An SVG drawing is a box that stretches with the page, while text, strokes and markers keep their
 * size. Positions are shares of the box, from (0, 0) at its lower left to (1, 1). The classes are
 * defined in html.css.
 */
#pragma once

#include "base/lab.h"

/*
 * Appends markup. `format` is trusted, and the values that it converts are escaped, so they are
 * safe in an element or a quoted attribute. GLib, which does the work, garbles a precision given as
 * `.*`.
 */
void markup(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each style has its own colour and its own marker. The first is the baseline's. */
#define SVG_STYLES 6

typedef struct {
    double x;
    double y;
} Coordinates;

GArray *spots_new(void);
/* Ignores a spot that is not finite. */
void spots_add(GArray *spots, double x, double y);

/* `description` is for screen readers; NULL hides the drawing from them. */
void svg_begin(GString *page, const char *class, const char *description);
void svg_end(GString *page);
/* What is drawn until `svg_style_end` has the style's colour. */
void svg_style(GString *page, int style);
void svg_style_end(GString *page);

void svg_line(GString *page, const char *class, Coordinates from, Coordinates to);
/* Draws a box that stands on the lower edge. */
void svg_box(GString *page, const char *class, double left, double right, double top);
void svg_text(GString *page, const char *class, Coordinates at, const char *text);
void svg_marker(GString *page, int style, Coordinates at);
/* Draws a marker on its own, as the key beside a name in a line of text. */
void svg_key(GString *page, int style);
/* A ring sets a marker apart from the others. It too has a key for a line of text. */
void svg_ring(GString *page, Coordinates at);
void svg_ring_key(GString *page);

/* Dots and curves leave out spots that no eye could tell apart, which bounds their size. */
void svg_dots(GString *page, const GArray *spots);
/* A curve's spots must go from left to right. */
void svg_curve(GString *page, const char *class, const GArray *spots);
