#include "report/figures.h"

#include <math.h>

#define MANY_FOLD_PCT 1000

G_GNUC_PRINTF(2, 3) static ShortText figure(bool exists, const char *format, ...)
{
    ShortText result = {NO_FIGURE};
    va_list values;
    va_start(values, format);
    if (exists)
        g_vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

static int decimals_of(double percent)
{
    return fabs(percent) < 1000 ? 1 : 0;
}

ShortText format_effect(double percent)
{
    return figure(isfinite(percent), "%+.*f%%", decimals_of(percent), percent);
}

ShortText format_percent(double percent)
{
    return figure(isfinite(percent), "%.*f%%", decimals_of(percent), fabs(percent));
}

bool interval_says_nothing(double low_pct, double high_pct)
{
    return low_pct < 0 && high_pct >= MANY_FOLD_PCT;
}

ShortText format_interval(double low_pct, double high_pct)
{
    if (interval_says_nothing(low_pct, high_pct))
        return (ShortText){"too wide to say"};
    if (high_pct >= MANY_FOLD_PCT && high_pct > 100 * low_pct)
        return figure(true, "%s or more", format_effect(low_pct).text);
    return figure(isfinite(low_pct) && isfinite(high_pct), "%s to %s", format_effect(low_pct).text,
                  format_effect(high_pct).text);
}

ShortText format_p(double p)
{
    return p < 0.001 ? (ShortText){"<0.001"} : figure(isfinite(p), "%.3f", p);
}

static ShortText to_digits(double value, int digits)
{
    const int decimals =
        value == 0 || !isfinite(value) ? 0 : digits - 1 - (int)floor(log10(fabs(value)));
    return figure(isfinite(value), "%.*f", value == floor(value) ? 0 : CLAMP(decimals, 0, 6),
                  value);
}

ShortText format_figure(double value)
{
    return to_digits(value, 3);
}

static ShortText metric_to_digits(const MetricKind *kind, double value, int digits)
{
    if (!streq(kind->unit, "%") || !(value > 99 && value < 100))
        return to_digits(value, digits);
    const int decimals = MIN(1 - (int)floor(log10(100 - value)), 6);
    return figure(true, "%.*f", decimals, fmin(value, 99.999999));
}

ShortText format_metric(const MetricKind *kind, double value)
{
    return metric_to_digits(kind, value, 3);
}

ShortText format_mean(const MetricKind *kind, double value)
{
    return metric_to_digits(kind, value, 4);
}

ShortText format_positive(int count)
{
    return figure(count > 0, "%d", count);
}

ShortText format_hours(double seconds)
{
    const double hours = seconds / 3600;
    if (hours < 1)
        return format_duration(seconds);
    return figure(isfinite(hours), "%.*f hours", hours < 100 ? 1 : 0, hours);
}

ShortText format_bytes(int64_t bytes)
{
    return bytes > 0 ? format_size(bytes) : (ShortText){NO_FIGURE};
}
