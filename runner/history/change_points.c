#include "history/change_points.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "stats/stats.h"

#define FEWEST_FOR_OUTLIERS 4
#define OUTLIER_DEVIATIONS 4.0
/* The median distance between two normal values, in standard deviations of one. */
#define MEDIAN_DISTANCE 0.954
/* A machine's noise lingers from night to night. A short series cannot show how much. */
#define LEAST_CORRELATION 0.3
#define MOST_CORRELATION 0.8
/* The 95% bound on the likelihood ratio of a change's place (Siegmund, 1988). */
#define PLACE_BOUND 7.35

/* The readings that are no outliers, and their division into levels. */
typedef struct {
    unsigned count;
    unsigned *places; /* each value's index among the readings */
    double *values;
    double *sums;    /* the sum of the values before each index, up to `count` */
    bool *is_break;  /* by index, up to `count`; a border that must stay, as the two ends do */
    GArray *borders; /* unsigned: where each level begins, and lastly `count` */
    double least_variance;
} Division;

/* The scatter of the values about their levels. */
typedef struct {
    double variance;
    double freedom;
    double inflation; /* the factor by which lingering noise raises the variance of a long mean */
} Scatter;

static double square(double x)
{
    return x * x;
}

static double typical_square_error(const Reading *readings, unsigned count)
{
    g_autofree double *squares = g_new(double, count);
    size_t known = 0;
    for (unsigned i = 0; i < count; i++)
        if (isfinite(readings[i].standard_error))
            squares[known++] = square(readings[i].standard_error);
    /* The median keeps one disturbed campaign from blunting the whole series. */
    return known > 0 ? gsl_stats_median(squares, 1, known) : 0;
}

/*
 * A reading beside a break that agrees with the one across the break is no outlier: the level has
 * changed one night off the break. It gets a border of its own in `is_fixed`.
 */
static void mark_outliers(Reading *readings, unsigned count, double least_variance,
                          double margin_pct, bool *is_fixed)
{
    if (count < FEWEST_FOR_OUTLIERS)
        return;
    g_autofree double *distances = g_new(double, count - 1);
    for (unsigned i = 1; i < count; i++)
        distances[i - 1] = fabs(readings[i].value - readings[i - 1].value);
    const double deviation =
        fmax(gsl_stats_median(distances, 1, count - 1) / MEDIAN_DISTANCE, sqrt(least_variance));
    const double far = fmax(OUTLIER_DEVIATIONS * deviation, log1p(margin_pct / 100));

    for (unsigned first = 0, end = 1; first < count; first = end++) {
        while (end < count && !readings[end].follows_break)
            end++;
        for (unsigned i = first; i < end && end - first > SHORTEST_LEVEL; i++) {
            const double one = readings[i].value - readings[i == first ? i + 2 : i - 1].value;
            const double other = readings[i].value - readings[i + 1 == end ? i - 2 : i + 1].value;
            readings[i].is_outlier = fmin(one, other) > far || fmax(one, other) < -far;
            const unsigned across = i == first ? i - 1 : i + 1 == end ? end : count;
            if (readings[i].is_outlier && across < count &&
                fabs(readings[i].value - readings[across].value) < far) {
                readings[i].is_outlier = false;
                is_fixed[i == first ? i + 1 : i] = true;
            }
        }
    }
}

static unsigned border(const Division *division, unsigned number)
{
    return g_array_index(division->borders, unsigned, number);
}

static double mean_of(const Division *division, unsigned from, unsigned to)
{
    return (division->sums[to] - division->sums[from]) / (to - from);
}

/* Returns the sum of squares that a border at `at` explains, between two other borders. */
static double gain_of(const Division *division, unsigned from, unsigned at, unsigned to)
{
    const double difference = mean_of(division, at, to) - mean_of(division, from, at);
    return square(difference) * (at - from) * (to - at) / (to - from);
}

/* Returns 0 if there is no room for a border. */
static unsigned best_border(const Division *division, unsigned from, unsigned to)
{
    unsigned best = 0;
    for (unsigned at = from + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= to; at++)
        if (!best || gain_of(division, from, at, to) > gain_of(division, from, best, to))
            best = at;
    return best;
}

static bool add_best_border(Division *division)
{
    unsigned best = 0;
    unsigned number = 0;
    double most = -1;
    for (unsigned i = 1; i < division->borders->len; i++) {
        const unsigned from = border(division, i - 1);
        const unsigned to = border(division, i);
        const unsigned at = best_border(division, from, to);
        if (at && gain_of(division, from, at, to) > most) {
            most = gain_of(division, from, at, to);
            best = at;
            number = i;
        }
    }
    if (best)
        g_array_insert_val(division->borders, number, best);
    return best > 0;
}

static void move_borders(Division *division)
{
    for (unsigned i = 1; i + 1 < division->borders->len; i++)
        if (!division->is_break[border(division, i)])
            g_array_index(division->borders, unsigned, i) =
                best_border(division, border(division, i - 1), border(division, i + 1));
}

static Scatter scatter_of(const Division *division)
{
    double squares = 0;
    double products = 0;
    for (unsigned i = 1; i < division->borders->len; i++) {
        const unsigned from = border(division, i - 1);
        const double mean = mean_of(division, from, border(division, i));
        for (unsigned at = from; at < border(division, i); at++) {
            squares += square(division->values[at] - mean);
            if (at > from)
                products += (division->values[at] - mean) * (division->values[at - 1] - mean);
        }
    }
    const double levels = division->borders->len - 1;
    const double freedom = division->count - levels;
    /* Each level that is fitted takes some of the correlation out of the residuals. */
    const double seen = products / squares + 3 * levels / division->count;
    const double correlation = fmin(fmax(seen, LEAST_CORRELATION), MOST_CORRELATION);
    return (Scatter){fmax(squares / freedom, division->least_variance), freedom,
                     (1 + correlation) / (1 - correlation)};
}

/* Returns the mean of a level without its highest value, or for a `sign` below 0 its lowest. */
static double mean_without_extreme(const Division *division, unsigned from, unsigned to,
                                   double sign)
{
    if (to - from < SHORTEST_LEVEL)
        return mean_of(division, from, to);
    const double extreme =
        (sign > 0 ? gsl_stats_max : gsl_stats_min)(division->values + from, 1, to - from);
    return (division->sums[to] - division->sums[from] - extreme) / (to - from - 1);
}

/* Returns the change at a border, and sets `p` to that of a test at this one place. */
static ChangePoint test_border(const Division *division, unsigned number, Scatter scatter,
                               double *p)
{
    const unsigned from = border(division, number - 1);
    const unsigned at = border(division, number);
    const unsigned to = border(division, number + 1);
    const double difference = mean_of(division, at, to) - mean_of(division, from, at);
    /* A mean never varies more than one of its values does. */
    const double error = sqrt(scatter.variance * (fmin(scatter.inflation / (at - from), 1) +
                                                  fmin(scatter.inflation / (to - at), 1)));
    /* No single campaign may carry the change, so the shorter level loses its most telling one. */
    const double cautious =
        to - at <= at - from
            ? mean_without_extreme(division, at, to, difference) - mean_of(division, from, at)
            : mean_of(division, at, to) - mean_without_extreme(division, from, at, -difference);
    const bool is_testable = scatter.freedom > 0;
    const double half_width =
        is_testable ? error * gsl_cdf_tdist_Qinv(SIGNIFICANCE / 2, scatter.freedom) : NAN;
    *p = !is_testable || cautious * difference <= 0 ? 1
         : error > 0 ? 2 * gsl_cdf_tdist_Q(fabs(cautious) / error, scatter.freedom)
                     : 0;
    return (ChangePoint){.before = division->places[at - 1],
                         .after = division->places[at],
                         .effect_pct = 100 * expm1(difference),
                         .low_pct = 100 * expm1(difference - half_width),
                         .high_pct = 100 * expm1(difference + half_width),
                         .is_break = division->is_break[at]};
}

static bool lies_within(const ChangePoint *change, double margin_pct)
{
    return change->low_pct >= -margin_pct && change->high_pct <= margin_pct;
}

/* Returns false if every border has earned its place, out of all the places that it could have. */
static bool remove_weakest_border(Division *division, double alpha, double margin_pct)
{
    const Scatter scatter = scatter_of(division);
    const double places = division->count - (FEWEST_FOR_A_CHANGE - 1.0);
    bool all_hold = true;
    unsigned weakest = 0;
    double least = INFINITY;
    for (unsigned i = 1; i + 1 < division->borders->len; i++) {
        double p;
        const ChangePoint change = test_border(division, i, scatter, &p);
        if (change.is_break || (p * places < alpha && !lies_within(&change, margin_pct)))
            continue;
        all_hold = false;
        const double gain = gain_of(division, border(division, i - 1), border(division, i),
                                    border(division, i + 1));
        if (gain < least) {
            least = gain;
            weakest = i;
        }
    }
    if (!all_hold)
        g_array_remove_index(division->borders, weakest);
    return !all_hold;
}

static void bound_place(const Division *division, unsigned number, Scatter scatter,
                        ChangePoint *change)
{
    const unsigned from = border(division, number - 1);
    const unsigned to = border(division, number + 1);
    const double least =
        gain_of(division, from, border(division, number), to) - PLACE_BOUND * scatter.variance;
    change->earliest = change->before;
    change->latest = change->after;
    for (unsigned at = from + 1; at < to && !change->is_break; at++) {
        if (gain_of(division, from, at, to) < least)
            continue;
        change->earliest = MIN(change->earliest, division->places[at - 1]);
        change->latest = MAX(change->latest, division->places[at]);
    }
}

static Division divide_at_breaks(const Reading *readings, const bool *is_fixed, unsigned count,
                                 double least_variance)
{
    Division division = {.places = g_new0(unsigned, count),
                         .values = g_new0(double, count),
                         .sums = g_new0(double, count + 1),
                         .is_break = g_new0(bool, count + 1),
                         .borders = g_array_new(false, false, sizeof(unsigned)),
                         .least_variance = least_variance};
    for (unsigned i = 0; i < count; i++) {
        const unsigned at = division.count;
        division.is_break[at] |= readings[i].follows_break || is_fixed[i];
        if (readings[i].is_outlier)
            continue;
        division.places[at] = i;
        /* Small values keep the sums exact where all the readings are equal. */
        division.values[at] = readings[i].value - readings[0].value;
        division.sums[at + 1] = division.sums[at] + division.values[at];
        division.count++;
    }
    division.is_break[0] = division.is_break[division.count] = true;
    for (unsigned at = 0; at <= division.count; at++)
        if (division.is_break[at])
            g_array_append_val(division.borders, at);
    return division;
}

static void division_clear(Division *division)
{
    g_free(division->places);
    g_free(division->values);
    g_free(division->sums);
    g_free(division->is_break);
    g_array_unref(division->borders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Division, division_clear)

static void note_levels(const Division *division, Reading *readings)
{
    for (unsigned i = 1; i < division->borders->len; i++) {
        const unsigned from = border(division, i - 1);
        const unsigned to = border(division, i);
        for (unsigned at = from; at < to; at++)
            readings[division->places[at]].level = readings[0].value + mean_of(division, from, to);
    }
}

/*
 * A change that is undone later hides from a search for one border. So the series is first cut
 * into too many levels, and the borders that do not hold are then removed one by one.
 */
GArray *change_points_find(Reading *readings, unsigned count, double alpha, double margin_pct)
{
    GArray *changes = g_array_new(false, false, sizeof(ChangePoint));
    if (count == 0)
        return changes;
    for (unsigned i = 0; i < count; i++) {
        readings[i].is_outlier = false;
        readings[i].level = NAN;
    }
    const double least_variance = typical_square_error(readings, count);
    g_autofree bool *is_fixed = g_new0(bool, count);
    mark_outliers(readings, count, least_variance, margin_pct, is_fixed);
    g_auto(Division) division = divide_at_breaks(readings, is_fixed, count, least_variance);
    for (unsigned added = 0; added < division.count / 3 && add_best_border(&division);)
        added++;
    do
        move_borders(&division);
    while (remove_weakest_border(&division, alpha, margin_pct));

    note_levels(&division, readings);
    const Scatter scatter = scatter_of(&division);
    for (unsigned i = 1; i + 1 < division.borders->len; i++) {
        double p;
        ChangePoint change = test_border(&division, i, scatter, &p);
        change.is_shown = p < alpha && !lies_within(&change, margin_pct);
        bound_place(&division, i, scatter, &change);
        change.is_break = false;
        for (unsigned at = change.before + 1; at <= change.after; at++)
            change.is_break |= readings[at].follows_break;
        if (change.is_break || change.is_shown)
            g_array_append_val(changes, change);
    }
    return changes;
}
