#include "analysis/compare_groups.h"

#include "base/text.h"
#include "stats/welch.h"

#define FEWEST_TRUSTED_RUNS 5

static const double *values_of(const RunGroup *group)
{
    return (const double *)(void *)group->values->data;
}

static char *describe(const RunGroup *group)
{
    g_autofree char *conditions = conditions_describe(&group->conditions);
    return g_strdup_printf("%s (%s)", group->name, *conditions ? conditions : "conditions unknown");
}

static void add_input(Findings *findings, Input *input)
{
    if (input->groups->len == 0)
        input_group(input, &(Conditions){0}); /* so that every name is in the result */
    FOR_EACH (RunGroup, group, input->groups) {
        const Moments moments = stats_moments(values_of(group), group->values->len);
        group->mean = moments.mean;
        group->spread_pct = 100 * moments.deviation / moments.mean;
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

/* The group that equals `group` in its conditions, or else the only one that may; or NULL. */
static const RunGroup *likest(const RunGroup *group, const Input *among)
{
    const RunGroup *found = NULL;
    int candidates = 0;
    FOR_EACH (const RunGroup, other, among->groups) {
        if (conditions_equal(&group->conditions, &other->conditions))
            return other;
        if (!conditions_conflict(&group->conditions, &other->conditions)) {
            found = other;
            candidates++;
        }
    }
    return candidates == 1 ? found : NULL;
}

static const RunGroup *counterpart(const RunGroup *group, const Input *own, const Input *other)
{
    /* With one group on each side, a difference in conditions may be the very question. */
    if (own->groups->len == 1 && other->groups->len == 1)
        return other->groups->pdata[0];
    const RunGroup *found = likest(group, other);
    return found && likest(found, own) == group ? found : NULL;
}

static void add_contrast(Findings *findings, const RunGroup *subject, const RunGroup *baseline)
{
    Contrast contrast = {
        .subject = subject,
        .baseline = baseline,
        .estimate = welch_estimate(values_of(subject), subject->values->len, values_of(baseline),
                                   baseline->values->len),
    };
    if (conditions_conflict(&subject->conditions, &baseline->conditions)) {
        g_autofree char *one = describe(subject);
        g_autofree char *other = describe(baseline);
        strings_add(findings->warnings,
                    "%s and %s were measured under different conditions, which alone may explain "
                    "any effect.",
                    one, other);
    } else {
        contrast.shared = subject->conditions.clients ? subject->conditions : baseline->conditions;
    }
    g_ptr_array_add(findings->contrasts, g_memdup2(&contrast, sizeof contrast));
}

static void note_uncompared(Findings *findings, const Input *own, const Input *other)
{
    FOR_EACH (const RunGroup, group, own->groups) {
        if (group->values->len == 0 || counterpart(group, own, other))
            continue;
        g_autofree char *name = describe(group);
        strings_add(findings->warnings, "%s has no counterpart in %s.", name, other->name);
        findings->uncompared++;
    }
}

static bool has_runs(const Input *input)
{
    FOR_EACH (const RunGroup, group, input->groups)
        if (group->values->len > 0)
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
        if (other)
            add_contrast(findings, group, other);
    }
    if (findings->contrasts->len == before && has_runs(input) && has_runs(baseline))
        return fail_to_match(input, baseline, error);
    note_uncompared(findings, input, baseline);
    note_uncompared(findings, baseline, input);
    return true;
}

static void judge(Findings *findings)
{
    const GPtrArray *family = findings->contrasts;
    g_autofree double *p = g_new(double, family->len);
    for (unsigned i = 0; i < family->len; i++)
        p[i] = ((const Contrast *)family->pdata[i])->estimate.p;
    const size_t tests = stats_holm(p, family->len);

    for (unsigned i = 0; i < family->len; i++) {
        Contrast *contrast = family->pdata[i];
        contrast->p_adjusted = p[i];
        contrast->verdict = stats_verdict(&contrast->estimate, p[i], findings->margin_pct);
        if (contrast->verdict == VERDICT_INCONCLUSIVE) {
            contrast->lost_to_correction = contrast->estimate.p < SIGNIFICANCE;
            contrast->runs_needed =
                stats_rounds_needed(&contrast->estimate, findings->margin_pct, tests);
        }
    }
}

static void warn_of_weak_groups(Findings *findings)
{
    g_autoptr(GPtrArray) small = list_new(g_free);
    g_autoptr(GPtrArray) constant = list_new(g_free);
    FOR_EACH (const RunGroup, group, findings->groups) {
        if (group->values->len < FEWEST_TRUSTED_RUNS)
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
        .contrasts = list_new(g_free),
        .warnings = list_new(g_free),
    };
    FOR_EACH (Input, input, inputs)
        add_input(findings, input);
    for (unsigned i = 1; i < inputs->len; i++)
        if (!match_input(findings, inputs->pdata[i], inputs->pdata[0], error))
            return NULL;
    judge(findings);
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
