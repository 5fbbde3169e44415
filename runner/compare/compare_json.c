/* Prints the findings of `labrun compare` as JSON. */
#include "compare/findings.h"

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static void set_conditions(json_t *object, const GPtrArray *conditions, const char *description)
{
    set(object, "workload",
        json_text(pairs_get(conditions, CONDITION_WORKLOAD)
                      ?: pairs_get(conditions, CONDITION_SCRIPT)));
    set(object, "scale", json_positive(conditions_count(conditions, CONDITION_SCALE)));
    set(object, "clients", json_positive(conditions_count(conditions, CONDITION_CLIENTS)));
    set(object, "conditions", json_text(*description ? description : NULL));
}

static json_t *group_json(const RunGroup *group)
{
    json_t *values = json_array();
    FOR_EACH_VALUE (const Run, run, group->runs)
        json_array_append_new(values, json_figure(run->value));

    json_t *object = json_object();
    set(object, "name", json_text(group->name));
    set_conditions(object, group->conditions, group->description);
    set(object, "metric", json_text(group->runs->len > 0 ? group->metric.kind.name : NULL));
    set(object, "values", values);
    set(object, "mean", json_figure(group->mean));
    set(object, "geometric_mean", json_figure(group->geometric_mean));
    set(object, "spread_pct", json_figure(group->spread_pct));
    return object;
}

static json_t *rejection_json(const Rejection *rejection)
{
    json_t *object = json_object();
    set(object, "file", json_text(rejection->file));
    set(object, "line", json_positive(rejection->line));
    set(object, "reason", json_text(rejection->reason));
    return object;
}

static json_t *contrast_json(const Contrast *contrast)
{
    const Estimate *estimate = &contrast->test.estimate;
    json_t *object = json_object();
    set(object, "variant", json_text(contrast->subject->name));
    set(object, "baseline", json_text(contrast->baseline->name));
    set_conditions(object, contrast->shared, contrast->description);
    set(object, "differences", json_texts(contrast->differences));
    set(object, "metric", json_text(contrast->metric->name));
    set(object, "better", json_text(contrast->metric->better == BETTER_LOWER ? "lower" : "higher"));
    set(object, "n", json_integer(estimate->log_ratios.n));
    set(object, "effect_pct", json_figure(estimate->effect_pct));
    set(object, "low_pct", json_figure(estimate->low_pct));
    set(object, "high_pct", json_figure(estimate->high_pct));
    set(object, "p", json_figure(estimate->p));
    set(object, "p_adjusted", json_figure(contrast->test.p_adjusted));
    set(object, "verdict", json_text(verdict_name(contrast->test.verdict)));
    set(object, "reason", json_text(contrast->test.is_withheld ? contrast->fault : NULL));
    set(object, "fault", json_text(contrast->fault));
    set(object, "rounds_needed", json_positive(contrast->test.rounds_needed));
    return object;
}

json_t *compare_json(const Findings *findings)
{
    json_t *groups = json_array();
    FOR_EACH (const RunGroup, group, findings->groups)
        json_array_append_new(groups, group_json(group));
    json_t *rejected = json_array();
    FOR_EACH (const Rejection, rejection, findings->rejected)
        json_array_append_new(rejected, rejection_json(rejection));
    json_t *comparisons = json_array();
    FOR_EACH (const Contrast, contrast, findings->contrasts)
        json_array_append_new(comparisons, contrast_json(contrast));

    json_t *document = json_document();
    set(document, "margin_pct", json_figure(findings->margin_pct));
    set(document, "warnings", json_texts(findings->warnings));
    set(document, "groups", groups);
    set(document, "rejected", rejected);
    set(document, "comparisons", comparisons);
    return document;
}
