#include "bisect/step.h"

#include <math.h>

/* A step may end on weak evidence, because the confirmation guards the answer. */
#define STEP_SIGNIFICANCE 0.3
#define DECISIVE_ODDS 100.0
/* A repeated step may have to overturn one that had those odds. */
#define REPEAT_ODDS (DECISIVE_ODDS * DECISIVE_ODDS)

BisectStep *step_new(StepKind kind, CandidateId before, CandidateId middle, CandidateId after)
{
    BisectStep *step = g_new(BisectStep, 1);
    *step = (BisectStep){.kind = kind,
                         .candidates = {before, middle, after},
                         .broken = NO_CANDIDATE,
                         .rounds = g_array_new(false, false, sizeof(StepRound))};
    return step;
}

void step_free(BisectStep *step)
{
    g_array_unref(step->rounds);
    g_free(step->failure);
    g_free(step->folder);
    g_free(step);
}

/* Estimates a weighted sum of each round's logarithms. The weights add up to zero. */
static Estimate estimate_contrast(const BisectStep *step, double before, double middle,
                                  double after)
{
    g_autofree double *values = g_new(double, step->rounds->len);
    size_t count = 0;
    FOR_EACH_VALUE (const StepRound, round, step->rounds)
        values[count++] = before * round->logs[ROLE_BEFORE] + middle * round->logs[ROLE_MIDDLE] +
                          after * round->logs[ROLE_AFTER];
    return stats_estimate_with(values, count, step->allowances);
}

static Estimate distance_from_halfway(const BisectStep *step)
{
    return estimate_contrast(step, -0.5, 1, -0.5);
}

static Side leaning(const BisectStep *step, const Estimate *distance)
{
    return step->direction * distance->log_ratios.mean > 0 ? SIDE_AFTER : SIDE_BEFORE;
}

static bool is_part_of_change(const BisectStep *step, const Estimate *part, double whole)
{
    return verdict_is_difference(stats_verdict(part, part->p_cautious, step->margin_pct)) &&
           step->direction * part->log_ratios.mean > LEAST_SHARE * fabs(whole);
}

/*
 * Earlier steps have measured how far apart the ends are, and how noisy a round is. With those, few
 * rounds can make one end far likelier than the other, as in Wald's sequential test.
 */
static bool has_decisive_odds(const BisectStep *step, const Estimate *distance)
{
    if (step->gap.n < 2 || !estimate_has_interval(distance))
        return false;
    /* The distance has three quarters of the gap's variance, unless the noise has grown since. */
    const Moments *own = &distance->log_ratios;
    const double variance = fmax(0.75 * pow(step->gap.deviation, 2), pow(own->deviation, 2));
    const double odds = step->is_repeat ? REPEAT_ODDS : DECISIVE_ODDS;
    return fabs(step->gap.mean * own->mean) * own->n > variance * log(odds);
}

Side step_shown_side(const BisectStep *step)
{
    const Estimate first = estimate_contrast(step, -1, 1, 0);
    const Estimate second = estimate_contrast(step, 0, -1, 1);
    const double whole = first.log_ratios.mean + second.log_ratios.mean;
    if (is_part_of_change(step, &first, whole) && is_part_of_change(step, &second, whole))
        return SIDE_BETWEEN;
    const Estimate distance = distance_from_halfway(step);
    const bool is_shown = distance.p < (step->is_repeat ? SIGNIFICANCE : STEP_SIGNIFICANCE) ||
                          has_decisive_odds(step, &distance);
    return is_shown ? leaning(step, &distance) : SIDE_UNKNOWN;
}

void step_conclude(BisectStep *step)
{
    const bool has_middle = step->kind == STEP_CANDIDATE;
    step->estimate = estimate_contrast(step, -1, has_middle, !has_middle);
    if (!has_middle || step->failure)
        return;
    const Estimate distance = distance_from_halfway(step);
    step->side = step_shown_side(step) ?: leaning(step, &distance);
}

bool step_found_change(const BisectStep *step)
{
    return !step->failure && verdict_is_difference(step->verdict) &&
           step->direction * step->estimate.log_ratios.mean >= 0;
}

static Role role_of(const BisectStep *step, CandidateId candidate)
{
    Role role = ROLE_BEFORE;
    while (role < ROLE_COUNT && step->candidates[role] != candidate)
        role++;
    return role;
}

void step_add_log_ratios(const BisectStep *step, CandidateId from, CandidateId to,
                         GArray *log_ratios)
{
    const Role below = role_of(step, from);
    const Role above = role_of(step, to);
    if (step->failure || below == ROLE_COUNT || above == ROLE_COUNT)
        return;
    FOR_EACH_VALUE (const StepRound, round, step->rounds) {
        const double log_ratio = round->logs[above] - round->logs[below];
        g_array_append_val(log_ratios, log_ratio);
    }
}
