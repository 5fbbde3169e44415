#include "compare/findings.h"

#include <math.h>

#include "compare/fairness.h"

#define FEWEST_TRUSTED_RUNS 5
/* If another run is this many times larger, a point more likely marks thousands than decimals. */
#define THOUSANDS_RATIO 32

static double *values_of(const RunGroup *group)
{
    double *values = g_new(double, group->runs->len);
    for (unsigned i = 0; i < group->runs->len; i++)
        values[i] = g_array_index(group->runs, Run, i).value;
    return values;
}

static char *describe(const RunGroup *group)
{
    return g_strdup_printf("%s (%s)", group->name,
                           *group->description ? group->description : "conditions unknown");
}

/* Returns the names of the conditions that tell the input's groups apart. */
static GPtrArray *varying_conditions(const Input *input)
{
    GPtrArray *names = list_new(g_free);
    const RunGroup *first = input->groups->pdata[0];
    FOR_EACH (const RunGroup, group, input->groups)
        FOR_EACH (const Pair, condition, group->conditions)
            if (!streq(pairs_get(first->conditions, condition->name), condition->value))
                strings_add_once(names, condition->name);
    return names;
}

static void summarize(RunGroup *group, const GPtrArray *varying)
{
    g_autofree double *values = values_of(group);
    const Moments moments = stats_moments(values, group->runs->len);
    group->mean = moments.mean;
    group->spread_pct = 100 * moments.deviation / moments.mean;
    for (unsigned i = 0; i < group->runs->len; i++)
        values[i] = log(values[i]);
    group->geometric_mean = exp(stats_moments(values, group->runs->len).mean);
    group->description = conditions_describe(group->conditions, varying);
}

static void add_input(Findings *findings, Input *input)
{
    /* An input without runs gets an empty group, so that every name appears in the findings. */
    if (input->groups->len == 0) {
        g_autoptr(GPtrArray) unknown = pairs_new();
        input_group(input, unknown, &(RunMetric){*metric_default(false), .is_assumed = true});
    }
    g_autoptr(GPtrArray) varying = varying_conditions(input);
    FOR_EACH (RunGroup, group, input->groups) {
        summarize(group, varying);
        g_ptr_array_add(findings->groups, group);
    }
    g_ptr_array_extend(findings->rejected, input->rejected, NULL, NULL);
    FOR_EACH (const char, warning, input->warnings)
        strings_add(findings->warnings, "%s: %s", input->name, warning);
    if (input->groups->len > 1)
        strings_add(findings->warnings,
                    "%s: Its runs differ in script, scale, clients or other conditions, and are "
                    "kept apart in %u groups.",
                    input->name, input->groups->len);
}

/* Returns the group with equal conditions, or the only one with the fewest conflicts, or NULL. */
static const RunGroup *most_similar(const RunGroup *group, const Input *among)
{
    const RunGroup *found = NULL;
    unsigned fewest = G_MAXUINT;
    FOR_EACH (const RunGroup, other, among->groups) {
        if (conditions_equal(group->conditions, other->conditions))
            return other;
        const unsigned conflicts = conditions_conflicts(group->conditions, other->conditions);
        if (conflicts <= fewest)
            found = conflicts < fewest ? other : NULL;
        fewest = MIN(fewest, conflicts);
    }
    return found;
}

/* Unlike groups are compared too, since a difference in conditions may be the very question. */
static const RunGroup *counterpart(const RunGroup *group, const Input *own, const Input *other)
{
    const RunGroup *found = most_similar(group, other);
    return found && most_similar(found, own) == group ? found : NULL;
}

static const MetricKind *common_metric(const RunGroup *subject, const RunGroup *baseline,
                                       GError **error)
{
    const RunMetric *own = &subject->metric;
    const RunMetric *other = &baseline->metric;
    if (subject->runs->len == 0 || baseline->runs->len == 0)
        return subject->runs->len > 0 ? &own->kind : &other->kind;
    if (streq(own->kind.name, other->kind.name) && *own->kind.unit && *other->kind.unit &&
        !streq(own->kind.unit, other->kind.unit)) {
        error_set(error, ERROR_INPUT,
                  "%s has %s in %s, but %s has it in %s" HINT "name another metric with --metric",
                  subject->name, own->kind.name, own->kind.unit, baseline->name, other->kind.unit);
        return NULL;
    }
    if (own->kind.better == other->kind.better &&
        (own->is_assumed || other->is_assumed ||
         g_ascii_strcasecmp(own->kind.name, other->kind.name) == 0))
        return own->is_assumed ? &other->kind : &own->kind;
    error_set(error, ERROR_INPUT,
              "%s would be judged by \"%s\", but %s by \"%s\"" HINT
              "name one metric for both with --metric, or give their columns the same heading",
              subject->name, own->kind.name, baseline->name, other->kind.name);
    return NULL;
}

/* 1.050 alone is read with a decimal point; beside 980, it more likely means 1050. */
static bool check_points(const RunGroup *subject, const RunGroup *baseline, GError **error)
{
    const RunGroup *const groups[] = {subject, baseline};
    const Run *doubtful = NULL;
    double largest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        FOR_EACH_VALUE (const Run, run, groups[i]->runs) {
            if (run->doubtful_point)
                doubtful = doubtful ?: run;
            else
                largest = fmax(largest, run->value);
        }
    }
    if (!doubtful || largest < THOUSANDS_RATIO * doubtful->value)
        return true;
    return fail(error, ERROR_INPUT,
                "%s could mark decimals or thousands, since another run has %.10g" HINT
                "write it as %.4f or as %.0f, and the other numbers in the same way",
                doubtful->doubtful_point, largest, doubtful->value, 1000 * doubtful->value);
}

static void contrast_free(Contrast *contrast)
{
    g_ptr_array_unref(contrast->shared);
    g_ptr_array_unref(contrast->differences);
    g_free(contrast->description);
    g_free(contrast->fault);
    g_free(contrast);
}

/* Despite an imbalance, one verdict may stand: that the subject did less, and was slower at it. */
static AllowedVerdicts allowed_verdicts(Imbalance imbalance)
{
    if (imbalance.baseline_did_less)
        return ALLOW_NO_VERDICT;
    return imbalance.reason ? ALLOW_ONLY_SLOWER : ALLOW_ANY_VERDICT;
}

static bool add_contrast(Findings *findings, Side own, Side other, GError **error)
{
    const RunGroup *subject = own.group;
    const RunGroup *baseline = other.group;
    const MetricKind *metric = common_metric(subject, baseline, error);
    if (!metric || !check_points(subject, baseline, error))
        return false;
    g_autofree double *values = values_of(subject);
    g_autofree double *baseline_values = values_of(baseline);
    g_autoptr(GPtrArray) varying = varying_conditions(own.input);
    const Imbalance imbalance = imbalance_find(own, other);
    Contrast contrast = {
        .subject = subject,
        .baseline = baseline,
        .metric = metric,
        .shared = conditions_shared(subject->conditions, baseline->conditions),
        .differences = list_new(g_free),
        .fault = imbalance.reason,
        .test =
            {
                .estimate = welch_estimate(values, subject->runs->len, baseline_values,
                                           baseline->runs->len),
                .lower_is_better = metric->better == BETTER_LOWER,
                .allowed = allowed_verdicts(imbalance),
                .wants_rounds_needed = true,
            },
    };
    contrast.description = conditions_describe(contrast.shared, varying);
    conditions_add_differences(contrast.differences, subject->conditions, baseline->conditions);
    if (contrast.differences->len > 0) {
        g_autofree char *differences = strings_join(contrast.differences, ", ");
        g_autofree char *warning = g_strdup_printf(
            "%s and %s were measured under different conditions, which alone may explain any "
            "effect: %s.",
            subject->name, baseline->name, differences);
        strings_add_once(findings->warnings, warning);
    }
    g_ptr_array_add(findings->contrasts, g_memdup2(&contrast, sizeof contrast));
    return true;
}

static void note_uncompared(Findings *findings, const Input *own, const Input *other)
{
    FOR_EACH (const RunGroup, group, own->groups) {
        if (group->runs->len == 0 || counterpart(group, own, other))
            continue;
        g_autofree char *name = describe(group);
        strings_add(findings->warnings, "%s has no counterpart in %s.", name, other->name);
        findings->uncompared++;
    }
}

static bool has_runs(const Input *input)
{
    FOR_EACH (const RunGroup, group, input->groups)
        if (group->runs->len > 0)
            return true;
    return false;
}

static bool fail_to_match(const Input *input, const Input *baseline, GError **error)
{
    error_set(error, ERROR_INPUT,
              "cannot tell which runs of %s to compare with which of %s:", input->name,
              baseline->name);
    const Input *const sides[] = {baseline, input};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        FOR_EACH (const RunGroup, group, sides[i]->groups) {
            g_autofree char *name = describe(group);
            error_quote(error, name);
        }
    }
    return error_append(error, HINT "runs under different conditions are never pooled: split the "
                                    "file, or choose a folder's variant with NAME=DIR:VARIANT");
}

static bool match_input(Findings *findings, const Input *input, const Input *baseline,
                        GError **error)
{
    const unsigned before = findings->contrasts->len;
    FOR_EACH (const RunGroup, group, input->groups) {
        const RunGroup *other = counterpart(group, input, baseline);
        if (other && !add_contrast(findings, (Side){input, group}, (Side){baseline, other}, error))
            return false;
    }
    if (findings->contrasts->len == before && has_runs(input) && has_runs(baseline))
        return fail_to_match(input, baseline, error);
    note_uncompared(findings, input, baseline);
    note_uncompared(findings, baseline, input);
    return true;
}

static void judge(Findings *findings)
{
    const GPtrArray *contrasts = findings->contrasts;
    g_autofree FamilyTest *tests = g_new(FamilyTest, contrasts->len);
    for (unsigned i = 0; i < contrasts->len; i++)
        tests[i] = ((const Contrast *)contrasts->pdata[i])->test;
    stats_judge(tests, contrasts->len, findings->margin_pct);
    for (unsigned i = 0; i < contrasts->len; i++)
        ((Contrast *)contrasts->pdata[i])->test = tests[i];
}

/* Different conditions could explain any effect, so they neither show nor rule out a slowdown. */
static GateOutcome decide_gate(Findings *findings)
{
    bool is_ruled_out = findings->contrasts->len > 0 && findings->uncompared == 0;
    FOR_EACH (const Contrast, contrast, findings->contrasts) {
        const FamilyTest *test = &contrast->test;
        if (!findings->slower && test->verdict == VERDICT_SLOWER && contrast->differences->len == 0)
            findings->slower = contrast;
        findings->sides_are_unlike |= contrast->fault || contrast->differences->len > 0;
        is_ruled_out &= test->lower_is_better ? test->estimate.high_pct <= findings->margin_pct
                                              : test->estimate.low_pct >= -findings->margin_pct;
    }
    if (findings->slower)
        return GATE_SLOWER;
    return is_ruled_out && !findings->sides_are_unlike ? GATE_PASSED : GATE_NOT_RULED_OUT;
}

static void warn_of_weak_groups(Findings *findings)
{
    g_autoptr(GPtrArray) small = list_new(g_free);
    g_autoptr(GPtrArray) constant = list_new(g_free);
    FOR_EACH (const RunGroup, group, findings->groups) {
        if (group->runs->len < FEWEST_TRUSTED_RUNS)
            strings_add_once(small, group->name);
        if (group->spread_pct == 0)
            strings_add_once(constant, group->name);
    }
    g_autofree char *small_names = strings_join(small, ", ");
    g_autofree char *constant_names = strings_join(constant, ", ");
    if (small->len > 0)
        strings_add(findings->warnings,
                    "%s: Very small groups, of fewer than %d runs, say little "
                    "about the noise.",
                    small_names, FEWEST_TRUSTED_RUNS);
    if (constant->len > 0)
        strings_add(findings->warnings,
                    "%s: A group's values are all the same. If they were "
                    "rounded or copied, the interval is too narrow.",
                    constant_names);
}

Findings *findings_new(const GPtrArray *inputs, double margin_pct, GError **error)
{
    g_autoptr(Findings) findings = g_new(Findings, 1);
    *findings = (Findings){
        .margin_pct = margin_pct,
        .groups = g_ptr_array_new(),
        .rejected = g_ptr_array_new(),
        .contrasts = list_new(contrast_free),
        .warnings = list_new(g_free),
    };
    FOR_EACH (Input, input, inputs)
        add_input(findings, input);
    for (unsigned i = 1; i < inputs->len; i++)
        if (!match_input(findings, inputs->pdata[i], inputs->pdata[0], error))
            return NULL;
    judge(findings);
    findings->gate = decide_gate(findings);
    warn_of_weak_groups(findings);
    return g_steal_pointer(&findings);
}

void findings_free(Findings *findings)
{
    g_ptr_array_unref(findings->groups);
    g_ptr_array_unref(findings->rejected);
    g_ptr_array_unref(findings->contrasts);
    g_ptr_array_unref(findings->warnings);
    g_free(findings);
}
