/* The report as JSON. Its keys are released: add keys, but never change what one means. */
#include "report/report.h"

#include <math.h>

#include "analysis/tested.h"
#include "base/text.h"
#include "probe/machine_facts.h"
#include "report/answer.h"
#include "report/curve_report.h"
#include "report/finding.h"
#include "report/profile_section.h"
#include "report/ranking_section.h"
#include "target/kinds.h"

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static json_t *cell_json(const char *workload, int scale, int clients)
{
    json_t *object = json_object();
    set(object, "workload", json_text(workload));
    set(object, "scale", json_positive(scale));
    set(object, "clients", json_positive(clients));
    return object;
}

static json_t *pairs_json(const GPtrArray *pairs)
{
    json_t *object = json_object();
    FOR_EACH (const Pair, pair, pairs)
        set(object, pair->name, json_text(pair->value));
    return object;
}

static json_t *machine_json(const GPtrArray *machine)
{
    return machine && machine->len > 0 ? pairs_json(machine) : json_null();
}

static json_t *workloads_json(const CampaignRecord *campaign)
{
    json_t *array = json_array();
    FOR_EACH (const WorkloadRecord, workload, campaign->workloads) {
        json_t *object = json_object();
        set(object, "name", json_text(workload->name));
        set(object, "conditions", pairs_json(workload->conditions));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *tested_json(const Tested *tested)
{
    json_t *object = json_object();
    for (TestedTopicId id = 0; id < TESTED_TOPIC_COUNT; id++)
        set(object, tested->topics[id].key, json_texts(tested->topics[id].lines));
    return object;
}

static json_t *placement_json(const GPtrArray *placement)
{
    if (placement->len == 0)
        return json_null();
    json_t *object = json_object();
    FOR_EACH (const NodeShare, share, placement)
        set(object, format_integer(share->node).text, json_figure(share->share_pct));
    return object;
}

static json_t *base_page_json(const BootRecord *boot)
{
    const char *size = boot->machine ? pairs_get(boot->machine, MACHINE_BASE_PAGE) : NULL;
    int64_t bytes;
    return size && parse_size(size, &bytes) ? json_positive(bytes / KIB) : json_null();
}

static json_t *observed_json(const TrialResult *trial)
{
    const BootRecord *boot = trial->boot ?: &(BootRecord){0};
    const StartRecord *start = trial->start ?: &(StartRecord){.thp_pct = NAN};
    json_t *object = json_object();
    set(object, "cmdline", json_text(boot->cmdline));
    set(object, "kernel", json_text(boot->kernel));
    set(object, "image_sha256",
        json_text(boot->machine ? pairs_get(boot->machine, MACHINE_IMAGE) : NULL));
    set(object, "base_page_kb", base_page_json(boot));
    set(object, "postgres_version", json_text(start->postgres_version));
    set(object, "shm_type", json_text(start->shm_type));
    set(object, "page_size_kb", json_positive(start->page_size_kb));
    set(object, "thp", json_text(boot->thp));
    set(object, "thp_pct", json_figure(start->thp_pct));
    set(object, "segment_bytes", json_positive(start->segment_bytes));
    set(object, "machine", machine_json(boot->machine));
    return object;
}

static json_t *measurements_json(const Results *results, const TrialResult *trial)
{
    json_t *array = json_array();
    FOR_EACH (const MeasurementRecord, measurement, trial->measurements) {
        json_t *metrics = json_object();
        FOR_EACH (const Metric, metric, measurement->metrics)
            set(metrics, metric->name,
                json_figure(measurement_figure(trial, measurement, metric->name)));

        json_t *object = cell_json(measurement->workload, measurement->scale, measurement->clients);
        set(object, "rate", rate_json(measurement_rate(results, trial, measurement)));
        set(object, "tps", json_figure(measurement_figure(trial, measurement, METRIC_TPS)));
        set(object, "metrics", metrics);
        FOR_EACH (const Pair, fingerprint, measurement->fingerprints)
            set(object, fingerprint->name,
                streq(fingerprint->name, FINGERPRINT_ROWS)
                    ? json_integer(g_ascii_strtoll(fingerprint->value ?: "", NULL, 10))
                    : json_text(fingerprint->value));
        set(object, "segment_pct_by_node", placement_json(measurement->placement));
        set(object, "log", json_text(measurement->log));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *checks_json(const TrialResult *trial)
{
    json_t *array = json_array();
    FOR_EACH (const Check, check, trial->checks) {
        json_t *object = json_object();
        set(object, "subject", json_text(check->subject));
        set(object, "expected", json_text(check->expected));
        set(object, "observed", json_text(check->observed));
        set(object, "passed", json_boolean(check->passed));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *trial_json(const Results *results, const TrialResult *trial)
{
    const TrialRecord *record = trial->record;
    json_t *phases = json_object();
    FOR_EACH (const Metric, phase, record->phases)
        set(phases, phase->name, json_figure(phase->value));

    json_t *object = json_object();
    set(object, "variant", json_text(record->variant));
    set(object, "round", json_integer(record->round));
    set(object, "attempt", json_integer(record->attempt));
    set(object, "status", json_text(trial_status_name(record->status)));
    set(object, "reason", json_text(trial->reason));
    set(object, "cause",
        json_text(record->cause == CAUSE_NONE ? NULL : failure_cause_name(record->cause)));
    set(object, "boot_id", json_text(trial->boot ? trial->boot->boot_id : NULL));
    set(object, "seconds", json_figure(record->seconds));
    set(object, "pgbench_seconds",
        record->pgbench_seconds > 0 ? json_figure(record->pgbench_seconds) : json_null());
    set(object, "slice_ms", json_positive(record->slice_ms));
    set(object, "observed", observed_json(trial));
    set(object, "measurements", measurements_json(results, trial));
    set(object, "uuid", json_text(record->uuid));
    set(object, "machine", json_text(record->machine));
    set(object, "round_attempt", json_integer(record->round_attempt));
    set(object, "superseded", json_boolean(trial->is_superseded));
    set(object, "started_at", json_text(record->started_at));
    set(object, "folder", json_text(record->folder));
    set(object, "phase_seconds", phases);
    set(object, "checks", checks_json(trial));
    return object;
}

static json_t *metric_kinds_json(const Results *results)
{
    json_t *kinds = json_object();
    FOR_EACH (const MetricKind, kind, results->metrics) {
        json_t *object = json_object();
        set(object, "unit", json_text(kind->unit));
        set(object, "better", json_text(better_name(kind->better)));
        set(kinds, kind->name, object);
    }
    return kinds;
}

static json_t *variant_cell_json(const Results *results, const VariantResult *variant,
                                 const Cell *cell)
{
    json_t *means = json_object();
    FOR_EACH (const MetricKind, kind, results->metrics)
        set(means, kind->name, json_figure(variant_summary(variant, cell, kind)->mean));

    const Summary *summary = variant_summary(variant, cell, cell->metric);
    const TransactionCounts *counts = variant_transactions(variant, cell);
    json_t *object = cell_json(cell->workload, cell->scale, cell->clients);
    set(object, "n", json_integer(summary->n));
    set(object, "metric", json_text(cell->metric->name));
    set(object, "mean", json_figure(summary->mean));
    set(object, "geometric_mean", json_figure(summary->geometric_mean));
    json_object_set(object, "mean_tps", json_object_get(means, METRIC_TPS));
    set(object, "metrics", means);
    set(object, "spread_pct", json_figure(summary->spread_pct));
    set(object, "rate", rate_json(counts->rate));
    set(object, "held_rate",
        counts->rate > 0 && counts->pace.runs > 0 ? json_boolean(!counts->misses_rate)
                                                  : json_null());
    return object;
}

static json_t *variant_json(const Results *results, const VariantResult *variant)
{
    json_t *cells = json_array();
    FOR_EACH (const Cell, cell, results->cells)
        json_array_append_new(cells, variant_cell_json(results, variant, cell));

    json_t *object = json_object();
    set(object, "name", json_text(variant->record->name));
    set(object, "levels", pairs_json(variant->record->levels));
    set(object, "cmdline", json_text(variant->record->cmdline));
    set(object, "image", json_text(variant->record->system));
    set(object, "image_sha256", json_text(variant->record->system_sha256));
    set(object, "sysv_hugetlb", json_boolean(variant->record->preloads_hugetlb));
    set(object, "numa", json_text(variant->record->numa));
    set(object, "settings", pairs_json(variant->record->settings));
    set(object, "defaults", pairs_json(variant->record->defaults));
    set(object, "good_rounds", json_integer(variant->good_rounds));
    set(object, "failed_attempts", json_integer(variant->attempts.failed));
    set(object, "crashes", json_integer(variant->attempts.crashed));
    set(object, "cells", cells);
    return object;
}

static json_t *comparison_json(const Comparison *comparison)
{
    json_t *object = json_object();
    if (comparison->factor)
        set(object, "factor", json_text(comparison->factor));
    set(object, comparison->factor ? "level" : "variant", json_text(comparison->subject));
    set(object, "baseline", json_text(comparison->baseline));
    set(object, "workload", json_text(comparison->workload));
    if (comparison->cell) {
        set(object, "scale", json_positive(comparison->cell->scale));
        set(object, "clients", json_positive(comparison->cell->clients));
    }
    set(object, "rate", rate_json(comparison->rate));

    const Estimate *estimate = &comparison->estimate;
    set(object, "metric", json_text(comparison->metric->name));
    set(object, "n", json_integer(estimate->log_ratios.n));
    set(object, "geometric_mean", json_figure(comparison->subject_mean));
    set(object, "baseline_geometric_mean", json_figure(comparison->baseline_mean));
    set(object, "effect_pct", json_figure(estimate->effect_pct));
    set(object, "low_pct", json_figure(estimate->low_pct));
    set(object, "high_pct", json_figure(estimate->high_pct));
    set(object, "p", json_figure(estimate->p));
    set(object, "p_adjusted", json_figure(comparison->p_adjusted));
    set(object, "p_verdict", json_figure(comparison->p_verdict));
    set(object, "margin_pct", json_figure(comparison->margin_pct));
    set(object, "builds_differ", json_boolean(estimate->allowances.layout_pct > 0));
    set(object, "verdict",
        json_text(comparison->metric->better == BETTER_NEITHER
                      ? comparison_verdict(comparison)
                      : verdict_name(comparison->verdict)));
    set(object, "reason", json_text(comparison->reason));
    set(object, "fault", json_text(comparison->fault.text));
    set(object, "rounds_needed", json_positive(comparison->rounds_needed));
    set(object, "rounds_to_add", json_positive(comparison->rounds_to_add));
    set(object, "rounds_left_out", json_integer(comparison->rounds_left_out));
    set(object, "pairs_left_out", json_integer(comparison->pairs_left_out));
    return object;
}

static json_t *family_json(const GPtrArray *family)
{
    json_t *array = json_array();
    FOR_EACH (const Comparison, comparison, family)
        json_array_append_new(array, comparison_json(comparison));
    return array;
}

static json_t *script_json(const Results *results, const ScriptResult *script)
{
    const Cell *cell = &script->cell;
    json_t *variants = json_array();
    json_t *comparisons = json_array();
    FOR_EACH (const VariantResult, variant, results->variants) {
        json_t *means = json_object();
        set(means, "variant", json_text(variant->record->name));
        set(means, METRIC_TPS,
            json_figure(variant_summary(variant, cell, script->throughput)->mean));
        set(means, METRIC_LATENCY, json_figure(variant_summary(variant, cell, cell->metric)->mean));
        set(means, METRIC_FAILED,
            json_figure(variant_summary(variant, cell, script->failures)->mean));
        json_array_append_new(variants, means);
        if (script->comparisons->pdata[variant->place])
            json_array_append_new(comparisons,
                                  comparison_json(script->comparisons->pdata[variant->place]));
    }
    json_t *object = cell_json(cell->workload, cell->scale, cell->clients);
    set(object, "script", json_text(script->name));
    set(object, "variants", variants);
    set(object, "comparisons", comparisons);
    return object;
}

static json_t *scripts_json(const Results *results)
{
    json_t *array = json_array();
    FOR_EACH (const ScriptResult, script, results->scripts)
        json_array_append_new(array, script_json(results, script));
    return array;
}

static json_t *interaction_json(const Interaction *interaction)
{
    json_t *effects = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(interaction->levels); i++)
        set(effects, interaction->levels[i], json_figure(interaction->effects_pct[i]));

    json_t *object = json_object();
    set(object, "factor", json_text(interaction->effect->factor));
    set(object, "level", json_text(interaction->effect->subject));
    set(object, "baseline", json_text(interaction->effect->baseline));
    set(object, "workload", json_text(interaction->effect->workload));
    set(object, "depends_on", json_text(interaction->factor));
    set(object, "effects_pct", effects);
    set(object, "p_adjusted", json_figure(interaction->p_adjusted));
    return object;
}

static json_t *divergences_json(const Results *results)
{
    json_t *array = json_array();
    FOR_EACH_VALUE (const Divergence, divergence, results->divergences)
        json_array_append_new(array,
                              json_pack("{soso}", "worst", comparison_json(divergence->worst),
                                        "best", comparison_json(divergence->best)));
    return array;
}

static json_t *best_json(const Results *results)
{
    json_t *array = json_array();
    FOR_EACH_VALUE (const Best, best, results->best) {
        json_t *object = json_object();
        set(object, "workload", json_text(best->workload));
        set(object, "variant", json_text(best->variant->record->name));
        set(object, "rival", json_text(best->rival ? best->rival->record->name : NULL));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *machine_result_json(const MachineResult *machine)
{
    json_t *rounds = json_array();
    FOR_EACH_VALUE (const int, round, machine->rounds)
        json_array_append_new(rounds, json_integer(*round));
    json_t *effects = json_array();
    FOR_EACH_VALUE (const Estimate, estimate, machine->effects)
        json_array_append_new(effects, json_figure(estimate->effect_pct));

    json_t *object = json_object();
    set(object, "name", json_text(machine->name));
    set(object, "rounds", rounds);
    set(object, "speed_pct", json_figure(machine->speed_pct));
    set(object, "effects_pct", effects);
    return object;
}

static json_t *shard_json(Shard shard)
{
    return shard.count ? json_pack("{sisi}", "number", shard.number, "count", shard.count)
                       : json_null();
}

json_t *report_json(const Results *results)
{
    g_autofree char *answer = headline_text(results);
    json_t *interactions = json_array();
    FOR_EACH (const Interaction, interaction, results->interactions)
        json_array_append_new(interactions, interaction_json(interaction));
    json_t *variants = json_array();
    FOR_EACH (const VariantResult, variant, results->variants)
        json_array_append_new(variants, variant_json(results, variant));
    json_t *machines = json_array();
    FOR_EACH (const MachineResult, machine, results->machines)
        json_array_append_new(machines, machine_result_json(machine));
    json_t *trials = json_array();
    FOR_EACH (const TrialResult, trial, results->trials)
        json_array_append_new(trials, trial_json(results, trial));

    const CampaignRecord *campaign = results->campaign;
    json_t *document = json_document();
    set(document, "matrix", json_text(campaign->matrix));
    set(document, "description", json_text(campaign->description));
    set(document, "experiment_sha256", json_text(campaign->experiment_sha256));
    set(document, "labrun_version", json_text(campaign->labrun_version));
    set(document, "started_at", json_text(campaign->started_at));
    set(document, "target",
        json_text(target_words(campaign->target)->json_name ?: campaign->target));
    set(document, "accelerator", json_text(campaign->accelerator));
    set(document, "seed", json_integer(campaign->seed));
    set(document, "rounds", json_integer(campaign->rounds));
    set(document, "design", json_text(campaign_design_name(campaign->design)));
    set(document, "stopped", json_text(stop_reason_name(campaign->stopped)));
    set(document, "slice_ms", json_positive(results->slicing.slice_ms));
    set(document, "slices_off", json_text(results->slicing.off_reason));
    set(document, "shard", shard_json(campaign->shard));
    set(document, "margin_pct", json_figure(campaign->margin_pct));
    set(document, "quick", json_boolean(campaign->quick));
    set(document, "baseline", json_text(results->baseline->name));
    set(document, "planned_trials", json_integer(results->planned_trials));
    set(document, "good_trials", json_integer(results->good_trials));
    set(document, "round_seconds", json_figure(results->sizing.round_seconds));
    set(document, "metric", json_text(results->metric ? results->metric->name : NULL));
    set(document, "metrics", metric_kinds_json(results));
    set(document, "answer", json_text(answer));
    set(document, "warnings", json_texts(results->warnings));
    set(document, "tested", tested_json(results->tested));
    set(document, "workloads", workloads_json(campaign));
    set(document, "conditions", pairs_json(campaign->conditions));
    set(document, "factor_effects", family_json(results->factor_effects));
    set(document, "comparisons", family_json(results->comparisons));
    set(document, "scripts", scripts_json(results));
    set(document, "interactions", interactions);
    set(document, "divergences", divergences_json(results));
    set(document, "best", best_json(results));
    set(document, "rankings", rankings_json(results));
    set(document, "curves", curves_json(results));
    set(document, "profile", profile_json(results));
    set(document, "variants", variants);
    set(document, "machines", machines);
    set(document, "trials", trials);
    return document;
}

char *report_json_text(const Results *results)
{
    g_autoptr(json_t) document = report_json(results);
    return json_format(document);
}
