#include "base/units.h"

#include <inttypes.h>
#include <math.h>

/* Sizes end at four petabytes, which leaves room for arithmetic. */
#define LARGEST_SIZE 0x1p52

typedef struct {
    const char *spellings; /* the unit's spellings, each with a space on both sides */
    double factor;
} Unit;

static const Unit size_units[] = {
    {" b ", 1},          {" k kb kib ", KIB},        {" m mb mib ", MIB},
    {" g gb gib ", GIB}, {" t tb tib ", 1024 * GIB}, {0},
};

static const Unit duration_units[] = {
    {" us ", 1e-6},
    {" ms ", 1e-3},
    {" s sec secs second seconds ", 1},
    {" m min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600},
    {" d day days ", 86400},
    {0},
};

static const Unit percent_units[] = {{" % ", 1}, {0}};

static bool is_spelling(const char *spellings, const char *word)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(word, -1));
    g_autofree char *spaced = g_strconcat(" ", lower, " ", NULL);
    return !strchr(lower, ' ') && strstr(spellings, spaced);
}

static bool parse_quantity(const char *text, const Unit *units, double *value)
{
    const size_t digits = strspn(text, "0123456789.");
    g_autofree char *number = g_strndup(text, digits);
    double amount;
    if (!parse_number(number, &amount))
        return false;

    /* Typesetting puts a no-break space before a unit. */
    const char *word = text + digits;
    if (g_str_has_prefix(word, "\u00a0") || g_str_has_prefix(word, "\u202f"))
        word = g_utf8_next_char(word);

    for (const Unit *unit = units; unit->spellings; unit++) {
        /* Zero is the same in every unit, so it needs none. */
        if (is_spelling(unit->spellings, word) || (amount == 0 && !*word)) {
            *value = amount * unit->factor;
            return isfinite(*value);
        }
    }
    return false;
}

bool parse_integer(const char *text, int64_t *value)
{
    return g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, value, NULL);
}

bool parse_number(const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

bool parse_size(const char *text, int64_t *bytes)
{
    double value;
    if (!parse_quantity(text, size_units, &value) || value > LARGEST_SIZE)
        return false;
    *bytes = llround(value);
    return true;
}

bool parse_duration(const char *text, double *seconds)
{
    return parse_quantity(text, duration_units, seconds);
}

bool parse_percent(const char *text, double *percent)
{
    return parse_quantity(text, percent_units, percent);
}

bool parse_switch(const char *text, bool *value)
{
    *value = is_spelling(" on true yes 1 ", text);
    return *value || is_spelling(" off false no 0 ", text);
}

G_GNUC_PRINTF(1, 2) static ShortText short_text(const char *format, ...)
{
    ShortText result;
    va_list values;
    va_start(values, format);
    g_vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

ShortText format_size(int64_t bytes)
{
    static const char *const names[] = {"B", "kB", "MB", "GB", "TB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < G_N_ELEMENTS(names); unit++)
        amount /= 1024;
    const int decimals = amount < 10 && amount != floor(amount);
    return short_text("%.*f %s", decimals, amount, names[unit]);
}

ShortText format_duration(double seconds)
{
    if (seconds < 99.5)
        return short_text("%.0f s", seconds);
    if (seconds < 99.5 * 60)
        return short_text("%.0f min", seconds / 60);
    if (seconds < 48 * 3600)
        return short_text("%.1f h", seconds / 3600);
    return short_text("%.1f days", seconds / 86400);
}

ShortText format_integer(int64_t value)
{
    return short_text("%" PRId64, value);
}

ShortText format_number(double value)
{
    ShortText result;
    g_ascii_formatd(result.text, sizeof result.text, "%.12g", value);
    return result;
}

ShortText format_count(int64_t count, const char *noun)
{
    return short_text("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}
