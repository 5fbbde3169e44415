#include "analysis/results.h"

#include <math.h>

#include "analysis/analysis_steps.h"
#include "analysis/profile.h"
#include "analysis/ranking.h"
#include "analysis/tested.h"
#include "base/units.h"
#include "target/kinds.h"

char *cell_name(const Cell *cell)
{
    if (cell->clients == 0)
        return g_strdup_printf("%s, scale %d", cell->workload, cell->scale);
    return g_strdup_printf("%s, scale %d, %s", cell->workload, cell->scale,
                           format_count(cell->clients, "client").text);
}

bool cell_holds(const Cell *cell, const MeasurementRecord *measurement)
{
    return cell->scale == measurement->scale && cell->clients == measurement->clients &&
           streq(cell->workload, measurement->workload);
}

const MetricKind *cell_speed_metric(const Cell *cell)
{
    if (streq(cell->metric->unit, "ms") ||
        (cell->metric->is_added && cell->metric->better != BETTER_NEITHER))
        return cell->metric;
    return workload_kind_is_timed(cell->kind) ? metric_kind(METRIC_TIME)
                                              : metric_default(cell->rate > 0);
}

const MetricKind *cell_progress_speed_metric(const Cell *cell)
{
    const MetricKind *metric = cell_speed_metric(cell);
    return metric->is_throughput ? metric : metric_kind(METRIC_LATENCY);
}

double progress_figure(const ProgressPoint *point, const MetricKind *metric)
{
    return metric->is_throughput ? point->tps : point->latency_ms;
}

double as_gain(const MetricKind *metric, double change)
{
    return metric->better == BETTER_LOWER ? -change : change;
}

double comparison_gain_pct(const Comparison *comparison)
{
    return as_gain(comparison->metric, comparison->estimate.effect_pct);
}

double least_gain_pct(const MetricKind *metric, const Estimate *estimate)
{
    return fmin(as_gain(metric, estimate->low_pct), as_gain(metric, estimate->high_pct));
}

static void note_cell(Results *results, const MeasurementRecord *measurement)
{
    if (!measurement->workload)
        return;
    FOR_EACH (Cell, known, results->cells) {
        if (cell_holds(known, measurement)) {
            known->writes |= measurement->writes;
            return;
        }
    }

    const Cell cell = {.workload = measurement->workload,
                       .scale = measurement->scale,
                       .clients = measurement->clients,
                       .writes = measurement->writes,
                       .place = results->cells->len,
                       .first_figure = (size_t)results->cells->len * results->metrics->len};
    g_ptr_array_add(results->cells, g_memdup2(&cell, sizeof cell));
    if (!strings_contain(results->workloads, cell.workload))
        g_ptr_array_add(results->workloads, measurement->workload);
}

static void add_trial(Results *results, TrialRecord *record)
{
    VariantResult *variant = results_variant(results, record->variant);
    TrialResult *trial = g_new(TrialResult, 1);
    *trial = (TrialResult){.record = record,
                           .variant = variant,
                           .measurements = g_ptr_array_new(),
                           .checks = g_ptr_array_new()};
    if (variant)
        g_ptr_array_add(variant->trials, trial);
    FOR_EACH (const BootRecord, boot, record->boots) {
        trial->boot = trial->boot ?: boot;
        g_ptr_array_extend(trial->checks, boot->proof, NULL, NULL);
        FOR_EACH (const StartRecord, start, boot->starts) {
            trial->start = trial->start ?: start;
            g_ptr_array_extend(trial->measurements, start->measurements, NULL, NULL);
            g_ptr_array_extend(trial->checks, start->proof, NULL, NULL);
            FOR_EACH (const MeasurementRecord, measurement, start->measurements)
                g_ptr_array_extend(trial->checks, measurement->proof, NULL, NULL);
        }
    }
    g_ptr_array_add(results->trials, trial);

    FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
        note_cell(results, measurement);
    results->failed_attempts += record->status == TRIAL_FAILED;
    if (isfinite(record->seconds))
        results->seconds += record->seconds;
}

static void mark_superseded(Results *results)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    FOR_EACH (TrialRecord, trial, results->campaign->trials) {
        const TrialRecord *known = g_hash_table_lookup(latest, GINT_TO_POINTER(trial->round));
        if (!known || trial->round_attempt > known->round_attempt)
            g_hash_table_insert(latest, GINT_TO_POINTER(trial->round), trial);
    }
    FOR_EACH (TrialResult, trial, results->trials) {
        const TrialRecord *record = trial->record;
        const TrialRecord *last = g_hash_table_lookup(latest, GINT_TO_POINTER(record->round));
        trial->is_superseded = record->round_attempt < last->round_attempt;
        trial->has_moved = trial->is_superseded && !streq(record->machine, last->machine);
    }
}

VariantResult *results_variant(const Results *results, const char *name)
{
    return name ? g_hash_table_lookup(results->variants_by_name, name) : NULL;
}

const MetricKind *results_metric_named(const Results *results, const char *name)
{
    return metric_list_find(results->metrics, name);
}

const MetricKind *results_metric(const Results *results, const char *workload)
{
    FOR_EACH (const Cell, cell, results->cells)
        if (streq(cell->workload, workload))
            return cell->metric;
    g_assert_not_reached();
}

bool results_have_kind(const Results *results, WorkloadKind kind)
{
    FOR_EACH (const Cell, cell, results->cells)
        if (cell->kind == kind)
            return true;
    return false;
}

const TransactionCounts *variant_transactions(const VariantResult *variant, const Cell *cell)
{
    return &g_array_index(variant->transactions, TransactionCounts, cell->place);
}

Comparison *variant_comparison(const VariantResult *variant, const Cell *cell)
{
    return variant->comparisons->len > 0 ? variant->comparisons->pdata[cell->place] : NULL;
}

const GPtrArray *results_headline(const Results *results)
{
    return results->factor_effects->len > 0 ? results->factor_effects : results->comparisons;
}

static void add_variant(Results *results, const VariantRecord *record)
{
    VariantResult *variant = g_new(VariantResult, 1);
    *variant = (VariantResult){
        .record = record,
        .place = results->variants->len,
        .trials = g_ptr_array_new(),
        .good_trials = g_ptr_array_new(),
        .transactions = g_array_new(false, false, sizeof(TransactionCounts)),
        .comparisons = g_ptr_array_new(),
    };
    g_ptr_array_add(results->variants, variant);
    g_hash_table_insert(results->variants_by_name, record->name, variant);
}

static const VariantRecord *find_baseline(const CampaignRecord *campaign, const char *name,
                                          GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const VariantRecord, variant, campaign->variants) {
        if (!name || streq(variant->name, name))
            return variant;
        g_ptr_array_add(names, variant->name);
    }
    g_autofree char *hint = suggestion(name, names, "variants");
    error_set(error, ERROR_INPUT, "--baseline: these results have no variant \"%s\"" HINT "%s",
              name, hint);
    return NULL;
}

static bool check_metric(const CampaignRecord *campaign, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    for (const MetricKind *kind = metric_kinds; kind->name; kind++)
        strings_add_once(names, kind->name);
    FOR_EACH (const MetricKind, kind, campaign->metrics)
        strings_add_once(names, kind->name);
    if (strings_contain(names, name))
        return true;
    g_autofree char *hint = suggestion(name, names, "metrics");
    return fail(error, ERROR_INPUT, "--metric: there is no metric \"%s\"" HINT "%s", name, hint);
}

/* What the campaign stored outranks a built-in metric that has since been given the same name. */
static void list_metrics(Results *results)
{
    for (const MetricKind *kind = metric_kinds; kind->name; kind++)
        g_ptr_array_add(results->metrics, (MetricKind *)kind);
    FOR_EACH (const MetricKind, stored, results->campaign->metrics) {
        const MetricKind *built_in = metric_kind(stored->name);
        if (built_in && metric_kinds_agree(built_in, stored))
            continue;
        MetricKind *added = metric_list_add(results->added_metrics, stored);
        added->is_added = true;
        added->place = built_in ? (unsigned)(built_in - metric_kinds) : results->metrics->len;
        if (built_in)
            results->metrics->pdata[added->place] = added;
        else
            g_ptr_array_add(results->metrics, added);
    }
}

/* `workload` is NULL where the results do not describe it. */
static const MetricKind *own_metric(const Results *results, const WorkloadRecord *workload)
{
    const MetricKind *named = workload ? results_metric_named(results, workload->metric) : NULL;
    return named ?: metric_default(workload && workload->rate > 0);
}

/* The metric that the user asked for, unless it is NULL, replaces each workload's own. */
static void choose_metrics(Results *results, const MetricKind *asked)
{
    const GPtrArray *workloads = results->campaign->workloads;
    results->metric = asked ?: own_metric(results, workloads->len > 0 ? workloads->pdata[0] : NULL);
    FOR_EACH (Cell, cell, results->cells) {
        const WorkloadRecord *workload = campaign_workload(results->campaign, cell->workload);
        cell->metric = asked ?: own_metric(results, workload);
        cell->starts_cold = workload && streq(pairs_get(workload->conditions, "cache"),
                                              cache_state_name(CACHE_COLD));
        cell->kind = workload ? workload_kind_of(workload->conditions) : DEFAULT_WORKLOAD_KIND;
        cell->rate = workload ? workload->rate : 0;
        cell->curve = results_curve_name(results, cell->workload);
        cell->progress_metric =
            cell->metric->is_throughput ? cell->metric : cell_progress_speed_metric(cell);
        results->metric = cell->place == 0 || cell->metric == results->metric ? cell->metric : NULL;
    }
}

static void trial_result_free(TrialResult *trial)
{
    g_ptr_array_unref(trial->measurements);
    g_ptr_array_unref(trial->checks);
    g_free(trial->figures);
    g_free(trial->reason);
    g_free(trial);
}

static void variant_result_free(VariantResult *variant)
{
    g_ptr_array_unref(variant->trials);
    g_ptr_array_unref(variant->good_trials);
    g_free(variant->build);
    g_free(variant->placement);
    g_free(variant->summaries);
    g_array_unref(variant->transactions);
    g_ptr_array_unref(variant->comparisons);
    g_free(variant);
}

static void comparison_free(Comparison *comparison)
{
    g_clear_pointer(&comparison->averaged_over, g_array_unref);
    g_free(comparison->fault.text);
    g_free(comparison);
}

static void machine_result_free(MachineResult *machine)
{
    g_array_unref(machine->rounds);
    g_free(machine->rounds_text);
    g_array_unref(machine->effects);
    g_free(machine);
}

static void failure_free(Failure *failure)
{
    g_ptr_array_unref(failure->trials);
    g_free(failure->rounds);
    g_free(failure->logs);
    g_free(failure);
}

bool campaign_was_extended(const CampaignRecord *campaign)
{
    FOR_EACH (const StageRecord, stage, campaign->stages)
        if (stage->first_round > 1)
            return true;
    FOR_EACH (const ProfileStage, stage, campaign->profile_stages)
        if (stage->is_extension)
            return true;
    return false;
}

ShortText budget_text(double seconds)
{
    ShortText words;
    const bool in_hours = fmod(seconds, 3600) == 0;
    const bool in_minutes = fmod(seconds, 60) == 0;
    g_snprintf(words.text, sizeof words.text, "%.10g%s",
               seconds / (in_hours     ? 3600
                          : in_minutes ? 60
                                       : 1),
               in_hours     ? "h"
               : in_minutes ? "min"
                            : "s");
    return words;
}

static void append_extension(GString *commands, const StageRecord *stage)
{
    g_string_append(commands, "\nlabrun extend again");
    if (stage->last_round > 0)
        g_string_append_printf(commands, " --rounds %d",
                               stage->last_round - stage->first_round + 1);
    if (stage->budget_seconds > 0)
        g_string_append_printf(commands, " --budget %s", budget_text(stage->budget_seconds).text);
}

/* The saved matrix has the rounds, the budget and the slices that the campaign began with. */
static char *rerun_commands(const CampaignRecord *campaign)
{
    GString *commands = g_string_new(NULL);
    g_string_printf(commands, "labrun --matrix matrix.yaml%s --seed %s",
                    target_words(campaign->target)->rerun_options,
                    format_integer(campaign->seed).text);
    if (campaign->shard.count)
        g_string_append_printf(commands, " --shard %d/%d", campaign->shard.number,
                               campaign->shard.count);
    if (campaign_was_extended(campaign))
        g_string_append(commands, " --out again");
    FOR_EACH (const StageRecord, stage, campaign->stages)
        if (stage->first_round > 1)
            append_extension(commands, stage);
    FOR_EACH (const ProfileStage, stage, campaign->profile_stages)
        if (stage->is_extension)
            g_string_append_printf(commands, "\nlabrun extend again --profile-rounds %d",
                                   stage->rounds);
    return g_string_free(commands, false);
}

static Results *results_of_records(const CampaignRecord *campaign, const VariantRecord *baseline,
                                   const char *metric)
{
    Results *results = g_new(Results, 1);
    *results = (Results){
        .campaign = campaign,
        .baseline = baseline,
        .emulated = streq(campaign->accelerator, "emulated"),
        .planned_rounds = range_length(campaign_rounds(campaign)),
        .machines = list_new(machine_result_free),
        .metrics = g_ptr_array_new(),
        .added_metrics = metric_list_new(),
        .workloads = g_ptr_array_new(),
        .cells = list_new(g_free),
        .trials = list_new(trial_result_free),
        .variants = list_new(variant_result_free),
        .variants_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .factor_effects = list_new(comparison_free),
        .comparisons = list_new(comparison_free),
        .scripts = list_new(script_result_free),
        .script_comparisons = list_new(comparison_free),
        .interactions = list_new(g_free),
        .divergences = g_array_new(false, false, sizeof(Divergence)),
        .best = g_array_new(false, false, sizeof(Best)),
        .rankings = list_new(ranking_free),
        .curves = list_new(curve_free),
        .failures = list_new(failure_free),
        .warnings = list_new(g_free),
        .overview.large_factors = g_array_new(false, false, sizeof(FactorSize)),
        .sizing = {.open = g_ptr_array_new(), .blocked = g_ptr_array_new()},
    };
    list_metrics(results);
    FOR_EACH (const VariantRecord, variant, campaign->variants)
        add_variant(results, variant);
    FOR_EACH (TrialRecord, trial, campaign->trials)
        add_trial(results, trial);
    results->levels = level_index_new(results->variants);
    choose_metrics(results, results_metric_named(results, metric));
    mark_superseded(results);
    summarize_trials(results);
    return results;
}

static void find_verdicts(Results *results, const Rounds *rounds)
{
    compare_variants(results, rounds);
    find_interactions(results, rounds);
    find_divergences(results, rounds);
}

Results *results_of_verdicts(const CampaignRecord *campaign)
{
    Results *results = results_of_records(campaign, campaign->variants->pdata[0], NULL);
    g_autoptr(Rounds) rounds = rounds_new(results);
    find_verdicts(results, rounds);
    return results;
}

Results *results_new(const CampaignRecord *campaign, const char *baseline, GError **error)
{
    return results_of_metric(campaign, baseline, NULL, error);
}

Results *results_of_metric(const CampaignRecord *campaign, const char *baseline, const char *metric,
                           GError **error)
{
    const VariantRecord *baseline_variant = find_baseline(campaign, baseline, error);
    if (!baseline_variant || (metric && !check_metric(campaign, metric, error)))
        return NULL;

    Results *results = results_of_records(campaign, baseline_variant, metric);
    g_autoptr(Rounds) rounds = rounds_new(results);
    find_verdicts(results, rounds);
    compare_scripts(results, rounds);
    rank_variants(results, rounds);
    find_curves(results);
    describe_machines(results, rounds);
    group_failures(results);
    conclude(results);
    add_warnings(results);
    results->tested = tested_new(results);
    results->profile = profile_new(results);
    results->rerun = rerun_commands(campaign);
    return results;
}

void results_free(Results *results)
{
    if (!results)
        return;
    g_ptr_array_unref(results->metrics);
    g_ptr_array_unref(results->added_metrics);
    g_ptr_array_unref(results->workloads);
    g_ptr_array_unref(results->cells);
    g_ptr_array_unref(results->trials);
    g_ptr_array_unref(results->variants);
    g_hash_table_unref(results->variants_by_name);
    g_ptr_array_unref(results->factor_effects);
    g_ptr_array_unref(results->comparisons);
    g_ptr_array_unref(results->scripts);
    g_ptr_array_unref(results->script_comparisons);
    g_ptr_array_unref(results->interactions);
    g_array_unref(results->divergences);
    g_array_unref(results->best);
    g_ptr_array_unref(results->rankings);
    g_ptr_array_unref(results->curves);
    g_array_unref(results->overview.large_factors);
    g_ptr_array_unref(results->sizing.open);
    g_ptr_array_unref(results->sizing.blocked);
    g_free(results->sizing.extend_options);
    level_index_free(results->levels);
    g_ptr_array_unref(results->machines);
    g_ptr_array_unref(results->failures);
    g_ptr_array_unref(results->warnings);
    g_free(results->rerun);
    g_clear_pointer(&results->tested, tested_free);
    g_clear_pointer(&results->profile, profile_free);
    g_free(results);
}
