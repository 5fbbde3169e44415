#include "html/chart_axis.h"

#include <math.h>

/* An axis has no more labels than fit side by side on a phone. */
#define MOST_STEPS 5
#define MOST_CATEGORY_LABELS 7

void extent_add(Extent *extent, double value)
{
    if (isfinite(value))
        *extent = (Extent){MIN(extent->low, value), MAX(extent->high, value)};
}

bool extent_is_empty(Extent extent)
{
    return extent.low > extent.high;
}

/* Returns the nth of the round values ..., 0.5, 1, 2, 5, 10, ...; the 0th is 1. */
static double round_value(int n)
{
    const int decade = (int)floor(n / 3.0);
    return (const double[]){1, 2, 5}[n - 3 * decade] * pow(10, decade);
}

static int round_value_below(double value)
{
    int n = 3 * (int)floor(log10(value));
    while (round_value(n + 1) <= value)
        n++;
    return n;
}

/* `largest` chooses the suffix, so that the labels of one axis can share it. */
static void add_tick(Axis *axis, double value, double largest)
{
    if (axis->tick_count == AXIS_MOST_TICKS)
        return;
    Tick *tick = &axis->ticks[axis->tick_count++];
    tick->value = value;
    const int thousands = value == 0 || largest < 1e4 ? 0
                          : largest < 1e6             ? 1
                          : largest < 1e9             ? 2
                                                      : 3;
    g_snprintf(tick->label.text, sizeof tick->label.text, "%.6g%s",
               value == 0 ? 0 : value / pow(1000, thousands),
               (const char *[]){"", "k", "M", "G"}[thousands]);
}

Axis axis_linear(Extent extent)
{
    if (extent_is_empty(extent) || !isfinite(extent.high - extent.low))
        extent = (Extent){0, 1};
    const double largest = MAX(fabs(extent.low), fabs(extent.high));
    if (largest < 1e-100)
        extent = (Extent){0, 1};
    else if (extent.high - extent.low < largest / 1e4)
        extent = (Extent){extent.low - largest / 100, extent.high + largest / 100};

    int n = round_value_below((extent.high - extent.low) / MOST_STEPS);
    while (ceil(extent.high / round_value(n)) - floor(extent.low / round_value(n)) > MOST_STEPS + 1)
        n++;
    const double step = round_value(n);
    const int first = (int)floor(extent.low / step);
    const int last = (int)ceil(extent.high / step);
    Axis axis = {.low = first * step, .high = last * step};
    for (int at = first; at <= last; at++)
        add_tick(&axis, at * step, MAX(fabs(axis.low), fabs(axis.high)));
    return axis;
}

Axis axis_logarithmic(Extent extent)
{
    if (extent_is_empty(extent) || extent.low <= 0)
        return axis_linear(extent);
    int first = round_value_below(extent.low);
    int last = round_value_below(extent.high) + 1;
    int stride = 1;
    if (last - first > MOST_STEPS + 2) {
        first = 3 * (int)floor(first / 3.0);
        stride = 3 * (1 + (last - first) / (3 * (MOST_STEPS + 2)));
        last = first + stride * ((last - first + stride - 1) / stride);
    }
    Axis axis = {.low = round_value(first), .high = round_value(last), .logarithmic = true};
    for (int n = first; n <= last; n += stride)
        add_tick(&axis, round_value(n), round_value(n));
    return axis;
}

Axis axis_percent(Extent extent)
{
    Axis axis = axis_linear(extent);
    for (Tick *tick = axis.ticks; tick < axis.ticks + axis.tick_count; tick++) {
        const ShortText plain = tick->label;
        if (tick->value != 0)
            g_snprintf(tick->label.text, sizeof tick->label.text, "%s%.30s%%",
                       tick->value > 0 ? "+" : "", plain.text);
    }
    return axis;
}

Axis axis_categories(const GPtrArray *labels)
{
    Axis axis = {.low = -0.5, .high = MAX(labels->len, 1) - 0.5};
    const unsigned stride = (labels->len + MOST_CATEGORY_LABELS - 1) / MOST_CATEGORY_LABELS;
    for (unsigned index = 0; index < labels->len; index += stride) {
        Tick *tick = &axis.ticks[axis.tick_count++];
        tick->value = index;
        g_strlcpy(tick->label.text, labels->pdata[index], sizeof tick->label.text);
    }
    return axis;
}

double axis_share(const Axis *axis, double value)
{
    const double share = axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                                           : (value - axis->low) / (axis->high - axis->low);
    return share > 0 ? MIN(share, 1) : 0;
}
