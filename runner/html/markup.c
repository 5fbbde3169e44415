#include "html/markup.h"

#include <math.h>

/* Paths cannot be given in percent, so they lie on a grid that is stretched over the box. */
#define GRID 500
/* Of several dots in a square of this many grid units, one is drawn. */
#define DOT_SPACING 4
/* In a column of this many grid units, a curve keeps only its lowest and its highest spot. */
#define CURVE_SPACING 4

static const char *const MARKERS[SVG_STYLES] = {
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", /* circle */
    "M-3.7-3.7h7.4v7.4h-7.4z",           /* square */
    "M0-5.2l5 9h-10z",                   /* triangle */
    "M0-5.3l5.3 5.3-5.3 5.3-5.3-5.3z",   /* diamond */
    "M0 5.2l5-9h-10z",                   /* triangle on its tip */
    "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z", /* cross */
};

void markup(GString *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *escaped = g_markup_vprintf_escaped(format, values);
    va_end(values);
    /* Consoles and file names can hold any bytes. */
    g_autofree char *valid = g_utf8_make_valid(escaped, -1);
    g_string_append(page, valid);
}

GArray *spots_new(void)
{
    return g_array_new(false, false, sizeof(Coordinates));
}

void spots_add(GArray *spots, double x, double y)
{
    const Coordinates spot = {x, y};
    if (isfinite(x) && isfinite(y))
        g_array_append_val(spots, spot);
}

static double from_left(Coordinates spot)
{
    return round(1000 * spot.x) / 10;
}

static double from_top(Coordinates spot)
{
    return round(1000 * (1 - spot.y)) / 10;
}

void svg_begin(GString *page, const char *class, const char *description)
{
    if (description)
        markup(page, "<svg class='%s' role='img' aria-label='%s'>", class, description);
    else
        markup(page, "<svg class='%s' aria-hidden='true'>", class);
}

void svg_end(GString *page)
{
    markup(page, "</svg>");
}

void svg_style(GString *page, int style)
{
    markup(page, "<g class='s%d'>", style);
}

void svg_style_end(GString *page)
{
    markup(page, "</g>");
}

void svg_line(GString *page, const char *class, Coordinates from, Coordinates to)
{
    markup(page, "<line class='%s' x1='%g%%' y1='%g%%' x2='%g%%' y2='%g%%'/>", class,
           from_left(from), from_top(from), from_left(to), from_top(to));
}

void svg_box(GString *page, const char *class, double left, double right, double top)
{
    markup(page, "<rect class='%s' x='%.1f%%' y='%.1f%%' width='%.1f%%' height='%.1f%%'/>", class,
           100 * left, 100 * (1 - top), 100 * (right - left), 100 * top);
}

void svg_text(GString *page, const char *class, Coordinates at, const char *text)
{
    markup(page, "<text class='%s' x='%g%%' y='%g%%'>%s</text>", class, from_left(at), from_top(at),
           text);
}

void svg_marker(GString *page, int style, Coordinates at)
{
    markup(page, "<svg x='%g%%' y='%g%%'><path class='marker' d='%s'/></svg>", from_left(at),
           from_top(at), MARKERS[style]);
}

void svg_key(GString *page, int style)
{
    markup(page,
           "<svg class='key s%d' viewBox='-6 -6 12 12' aria-hidden='true'>"
           "<path class='marker' d='%s'/></svg>",
           style, MARKERS[style]);
}

void svg_ring(GString *page, Coordinates at)
{
    markup(page, "<circle class='ring' cx='%g%%' cy='%g%%' r='9'/>", from_left(at), from_top(at));
}

void svg_ring_key(GString *page)
{
    markup(page, "<svg class='key' viewBox='-6 -6 12 12' aria-hidden='true'>"
                 "<circle class='ring' r='6'/></svg>");
}

static int grid_x(const Coordinates *spot)
{
    return (int)lround(GRID * CLAMP(spot->x, 0, 1));
}

static int grid_y(const Coordinates *spot)
{
    return (int)lround(GRID * (1 - CLAMP(spot->y, 0, 1)));
}

static void add_path(GString *page, const char *class, const GString *path)
{
    if (path->len > 0)
        markup(
            page,
            "<svg viewBox='0 0 %d %d' preserveAspectRatio='none'><path class='%s' d='%s'/></svg>",
            GRID, GRID, class, path->str);
}

/* A dot is the round cap of a stroke with next to no length, which no stretching distorts. */
void svg_dots(GString *page, const GArray *spots)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    FOR_EACH_VALUE (const Coordinates, spot, spots) {
        const int square = grid_x(spot) / DOT_SPACING * GRID + grid_y(spot) / DOT_SPACING;
        if (g_hash_table_add(taken, GINT_TO_POINTER(square)))
            g_string_append_printf(path, "M%d %dh.1", grid_x(spot), grid_y(spot));
    }
    add_path(page, "dots", path);
}

static void extend_curve(GString *path, const Coordinates *spot)
{
    g_string_append_printf(path, "%c%d %d", path->len ? ' ' : 'M', grid_x(spot), grid_y(spot));
}

void svg_curve(GString *page, const char *class, const GArray *spots)
{
    if (spots->len < 2)
        return;
    g_autoptr(GString) path = g_string_new(NULL);
    const Coordinates *end = &g_array_index(spots, Coordinates, spots->len);
    for (const Coordinates *at = &g_array_index(spots, Coordinates, 0); at < end;) {
        const int column = grid_x(at) / CURVE_SPACING;
        const Coordinates *lowest = at;
        const Coordinates *highest = at;
        for (; at < end && grid_x(at) / CURVE_SPACING == column; at++) {
            lowest = at->y < lowest->y ? at : lowest;
            highest = at->y > highest->y ? at : highest;
        }
        extend_curve(path, MIN(lowest, highest));
        if (lowest != highest)
            extend_curve(path, MAX(lowest, highest));
    }
    add_path(page, class, path);
}
