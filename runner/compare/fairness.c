#include "compare/fairness.h"

#include <math.h>

#include "analysis/same_work.h"
#include "base/units.h"

/* pgbench starts transactions at random, so a count of N has a standard deviation of its root. */
#define RATE_DEVIATIONS 6
#define LEAST_RATE_GAP 0.02
/* A single run may stray further, because a run by count ends with its slowest thread. */
#define SINGLE_RUN_ALLOWANCE 2
#define LEAST_RATE_GAP_WITHOUT_COUNTS 0.05

typedef struct {
    GPtrArray *clauses;
    bool baseline_did_less;
} Evidence;

static void compare_lost_runs(Evidence *evidence, Side subject, Side baseline)
{
    const FailureCount own =
        input_attempts(subject.input, pairs_get(subject.group->conditions, CONDITION_VARIANT));
    const FailureCount other =
        input_attempts(baseline.input, pairs_get(baseline.group->conditions, CONDITION_VARIANT));
    if (!failed_runs_differ(own, other))
        return;
    strings_add(evidence->clauses, "%.0f of %s failed in %s, against %.0f of %.0f in %s",
                own.failed, format_count((int64_t)own.tried, "run").text, subject.group->name,
                other.failed, other.tried, baseline.group->name);
    evidence->baseline_did_less |= failure_share(other) > failure_share(own);
}

/* The result's `tried` is 0 unless every run states its transactions. */
static FailureCount transactions_of(const RunGroup *group)
{
    FailureCount count = {0};
    bool all_stated = true;
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(double));
    FOR_EACH_VALUE (const Run, run, group->runs) {
        const double share = run->failed / run->tried;
        g_array_append_val(shares, share);
        count.failed += run->failed;
        count.tried += run->tried;
        all_stated &= run->tried > 0;
    }
    if (!all_stated)
        return (FailureCount){.failed = count.failed};
    count.shares = stats_moments((const double *)(void *)shares->data, shares->len);
    return count;
}

static void compare_failures(Evidence *evidence, const RunGroup *subject, const RunGroup *baseline)
{
    const FailureCount own = transactions_of(subject);
    const FailureCount other = transactions_of(baseline);
    if ((own.tried == 0 || other.tried == 0) && own.failed + other.failed > 0) {
        strings_add(evidence->clauses,
                    "%.0f transactions failed in %s and %.0f in %s, and without a column "
                    "\"transactions\" it is unknown whether they fail alike",
                    own.failed, subject->name, other.failed, baseline->name);
        evidence->baseline_did_less |= other.failed > 0;
    } else if (failure_rates_differ(own, other)) {
        strings_add(
            evidence->clauses, "%.3g%% of the transactions failed in %s, against %.3g%% in %s",
            100 * failure_share(own), subject->name, 100 * failure_share(other), baseline->name);
        evidence->baseline_did_less |= failure_share(other) > failure_share(own);
    }
}

/* Each argument is a run, or a group's mean rate with all its transactions. */
static bool rates_differ(const Run *a, const Run *b, double allowance)
{
    const double allowed =
        a->tried > 0 && b->tried > 0
            ? fmax(LEAST_RATE_GAP, RATE_DEVIATIONS * sqrt(1 / a->tried + 1 / b->tried))
            : LEAST_RATE_GAP_WITHOUT_COUNTS;
    return a->rate > 0 && b->rate > 0 && fabs(log(a->rate / b->rate)) > allowance * allowed;
}

/* Returns the group's mean rate, and adds a clause if some run is far from that mean. */
static Run rate_of(Evidence *evidence, const RunGroup *group)
{
    Run whole = {0};
    FOR_EACH_VALUE (const Run, run, group->runs) {
        whole.rate += run->rate / group->runs->len;
        whole.tried += run->tried;
    }
    double least = INFINITY, most = 0;
    bool is_steady = true;
    FOR_EACH_VALUE (const Run, run, group->runs) {
        least = fmin(least, run->rate);
        most = fmax(most, run->rate);
        is_steady &= !rates_differ(run, &whole, SINGLE_RUN_ALLOWANCE);
    }
    if (!is_steady)
        strings_add(evidence->clauses, "the runs of %s did not hold one rate, but %.1f to %.1f tps",
                    group->name, least, most);
    return whole;
}

static void compare_rates(Evidence *evidence, const RunGroup *subject, const RunGroup *baseline)
{
    const Run own = rate_of(evidence, subject);
    const unsigned before = evidence->clauses->len;
    const Run other = rate_of(evidence, baseline);
    evidence->baseline_did_less |= evidence->clauses->len > before;
    if (!rates_differ(&own, &other, 1))
        return;
    strings_add(evidence->clauses,
                "they did not hold the same rate: %s ran at %.1f tps and %s at %.1f, so one fell "
                "behind or had a lower limit",
                subject->name, own.rate, baseline->name, other.rate);
    evidence->baseline_did_less |= other.rate < own.rate;
}

static void add_answers(const RunGroup *group, GPtrArray *answers, GPtrArray *rows)
{
    FOR_EACH_VALUE (const Run, run, group->runs) {
        if (run->answer)
            strings_add_once(answers, run->answer);
        if (run->rows)
            strings_add_once(rows, run->rows);
    }
}

/* Nothing tells which of two answers is the right one. */
static void compare_answers(Evidence *evidence, const RunGroup *subject, const RunGroup *baseline)
{
    g_autoptr(GPtrArray) answers = list_new(g_free);
    g_autoptr(GPtrArray) rows = list_new(g_free);
    g_autoptr(GPtrArray) other_answers = list_new(g_free);
    g_autoptr(GPtrArray) other_rows = list_new(g_free);
    add_answers(subject, answers, rows);
    add_answers(baseline, other_answers, other_rows);
    if (!fingerprints_differ(answers, other_answers) && !fingerprints_differ(rows, other_rows))
        return;
    strings_add(evidence->clauses, "%s and %s gave different answers", subject->name,
                baseline->name);
    evidence->baseline_did_less = true;
}

Imbalance imbalance_find(Side subject, Side baseline)
{
    g_autoptr(GPtrArray) clauses = list_new(g_free);
    Evidence evidence = {clauses, false};
    compare_lost_runs(&evidence, subject, baseline);
    if (subject.group->runs->len > 0 && baseline.group->runs->len > 0) {
        compare_failures(&evidence, subject.group, baseline.group);
        compare_rates(&evidence, subject.group, baseline.group);
        compare_answers(&evidence, subject.group, baseline.group);
    }
    return (Imbalance){clauses->len > 0 ? strings_join(clauses, "; ") : NULL,
                       evidence.baseline_did_less};
}
