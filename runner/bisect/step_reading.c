/* Reads a step's answer from the results of its campaign. */
#include "bisect/bisection_parts.h"

#include <math.h>

#include "analysis/tested.h"
#include "base/text.h"

/* A candidate that has failed in this many rounds, and worked in none, is given up. */
#define MOST_FAILED_ROUNDS 2

static const VariantResult *variant_in(const Results *results, const BisectStep *step, Role role)
{
    if (step->candidates[role] == NO_CANDIDATE)
        return NULL;
    return results->variants->pdata[role == ROLE_AFTER ? results->variants->len - 1 : role];
}

static bool is_in_focus(const Focus *focus, const Cell *cell)
{
    return streq(cell->workload, focus->workload) &&
           (!focus->scale || (cell->scale == focus->scale && cell->clients == focus->clients));
}

/* A slowdown comes before a gain, and a workload's average before one of its cells. */
static int urgency(const Comparison *comparison)
{
    static const int of_verdict[] = {
        [VERDICT_SLOWER] = 6, [VERDICT_FASTER] = 4, [VERDICT_INCONCLUSIVE] = 2};
    if (comparison->cell && !verdict_is_difference(comparison->verdict))
        return -1;
    return of_verdict[comparison->verdict] + !comparison->cell;
}

static const Comparison *choose_comparison(const Results *results)
{
    const GPtrArray *const families[] = {results->factor_effects, results->comparisons};
    const Comparison *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        FOR_EACH (const Comparison, each, families[i])
            if (!best || urgency(each) > urgency(best) ||
                (urgency(each) == urgency(best) &&
                 fabs(each->estimate.log_ratios.mean) > fabs(best->estimate.log_ratios.mean)))
                best = each;
    return best;
}

/* Returns the comparison of the two ends, or NULL if no trial has figures. */
static const Comparison *comparison_of_ends(const Results *results, const BisectStep *step,
                                            const Focus *focus)
{
    if (!focus->workload)
        return choose_comparison(results);
    const VariantResult *after = variant_in(results, step, ROLE_AFTER);
    const char *level = pairs_get(after->record->levels, STEP_FACTOR);
    FOR_EACH (const Cell, cell, results->cells)
        if (focus->scale && is_in_focus(focus, cell))
            return variant_comparison(after, cell);
    FOR_EACH (const Comparison, effect, results->factor_effects)
        if (streq(effect->workload, focus->workload) && streq(effect->subject, level))
            return effect;
    return NULL;
}

/* Returns the mean logarithm over the cells, which is not finite if a figure is missing or 0. */
static double log_figure(const Results *results, const VariantResult *variant, int round,
                         const Focus *focus)
{
    double sum = 0;
    double count = 0;
    FOR_EACH (const TrialResult, trial, variant->good_trials) {
        FOR_EACH (const Cell, cell, results->cells) {
            if (trial->record->round == round && is_in_focus(focus, cell)) {
                sum += log(trial_figure(trial, cell, cell->metric));
                count++;
            }
        }
    }
    return count > 0 ? sum / count : NAN;
}

static void read_rounds(BisectStep *step, const Results *results, const Focus *focus)
{
    FOR_EACH (const TrialResult, trial, variant_in(results, step, ROLE_BEFORE)->good_trials) {
        StepRound round = {0};
        for (Role role = 0; role < ROLE_COUNT; role++) {
            const VariantResult *variant = variant_in(results, step, role);
            if (variant)
                round.logs[role] = log_figure(results, variant, trial->record->round, focus);
        }
        if (isfinite(round.logs[ROLE_BEFORE] + round.logs[ROLE_MIDDLE] + round.logs[ROLE_AFTER]))
            g_array_append_val(step->rounds, round);
    }
}

/* Returns a variant without a good trial, or NULL. The ends come first. */
static const VariantResult *find_failing(const Results *results, const BisectStep *step)
{
    const Role roles[] = {ROLE_BEFORE, ROLE_AFTER, ROLE_MIDDLE};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        const VariantResult *variant = variant_in(results, step, roles[i]);
        if (variant && variant->good_trials->len == 0)
            return variant;
    }
    return NULL;
}

static char *describe_failing(const VariantResult *variant)
{
    const char *reason = NULL;
    FOR_EACH (const TrialResult, trial, variant->trials)
        if (!reason && trial->record->status == TRIAL_FAILED)
            reason = trial->reason;
    return g_strdup_printf("every trial of %s failed: %s", variant->record->name,
                           reason ?: "no reason was recorded");
}

/* A candidate that fails more than both ends, or answers unlike both, has not done their work. */
static const char *find_own_fault(const Results *results, const BisectStep *step,
                                  const Focus *focus)
{
    const char *level =
        pairs_get(variant_in(results, step, ROLE_MIDDLE)->record->levels, STEP_FACTOR);
    const char *text = NULL;
    FOR_EACH (const Comparison, effect, results->factor_effects) {
        const bool is_subject = streq(effect->subject, level);
        if (!streq(effect->workload, focus->workload) ||
            !(is_subject || streq(effect->baseline, level)))
            continue;
        const Fault *fault = &effect->fault;
        if (fault->kind <= FAULT_RATE_MISSED ||
            !(is_subject ? fault->hurts_subject : fault->hurts_baseline))
            return NULL;
        text = text ?: fault->text;
    }
    return text;
}

static void read_answer(BisectStep *step, const Results *results, const Focus *focus)
{
    const VariantResult *failing = find_failing(results, step);
    const Comparison *ends = comparison_of_ends(results, step, focus);
    step->trials = (int)results->trials->len;
    step->margin_pct = results->campaign->margin_pct;
    if (failing || !ends) {
        step->failure = failing ? describe_failing(failing) : g_strdup("nothing was measured");
        return;
    }
    step->allowances = ends->estimate.allowances;
    step->verdict = ends->verdict;
    read_rounds(step, results, focus);
    step->failure = g_strdup(step->kind == STEP_CANDIDATE ? find_own_fault(results, step, focus)
                                                          : ends->reason);
    if (!step->failure && step->rounds->len == 0)
        step->failure =
            g_strdup_printf("in no round did every variant have %s above zero", ends->metric->name);
}

static void take_focus(Bisection *bisection, const Results *results)
{
    const Comparison *chosen = choose_comparison(results);
    if (chosen)
        bisection->focus = (Focus){
            .workload = g_strdup(chosen->workload),
            .declared = g_strdup(results_curve_name(results, chosen->workload) ?: chosen->workload),
            .scale = chosen->cell ? chosen->cell->scale : 0,
            .clients = chosen->cell ? chosen->cell->clients : 0,
            .metric = metric_list_add(bisection->metrics, chosen->metric),
        };
    /* The settings that differ between the ends are paths, and the report names the ends anyway. */
    for (TestedTopicId id = 0; id < TESTED_DEFAULTS; id++) {
        const TestedTopic *topic = &results->tested->topics[id];
        g_autoptr(GPtrArray) lines = g_ptr_array_new();
        FOR_EACH (char, line, topic->lines)
            if (id != TESTED_SETTINGS || !strstr(line, STEP_FACTOR " is "))
                g_ptr_array_add(lines, line);
        g_autofree char *text = strings_join(lines, "; ");
        pairs_set(bisection->tested, topic->label, text);
    }
    FOR_EACH (const char, warning, results->warnings)
        strings_add_once(bisection->warnings, warning);
}

static Results *read_results(const BisectStep *step, const CampaignRecord *campaign, GError **error)
{
    const unsigned expected = step->kind == STEP_CANDIDATE ? 3 : 2;
    if (campaign->variants->len == expected)
        return results_new(campaign, NULL, error);
    error_set(error, ERROR_INPUT,
              "the results in %s are not those of this step" HINT "remove that folder",
              step->folder);
    return NULL;
}

bool step_read(Bisection *bisection, BisectStep *step, const CampaignRecord *campaign,
               GError **error)
{
    g_autoptr(Results) results = read_results(step, campaign, error);
    if (!results)
        return false;
    const bool is_first = bisection->search.steps->len == 0;
    const VariantResult *failing = find_failing(results, step);
    for (Role role = 0; failing && role < ROLE_COUNT; role++)
        if (variant_in(results, step, role) == failing)
            step->broken = step->candidates[role];
    if (failing && (is_first || search_has_measured(&bisection->search, step->broken))) {
        g_autofree char *cause = describe_failing(failing);
        return fail(error, ERROR_NOT_READY, "%s: %s",
                    is_first ? "an end does not work" : "what worked before no longer does", cause);
    }
    if (is_first)
        take_focus(bisection, results);
    read_answer(step, results, &bisection->focus);
    if (step->failure && step->kind == STEP_CANDIDATE)
        step->broken = step->candidates[ROLE_MIDDLE];
    return true;
}

const char *step_has_enough(const Bisection *bisection, const BisectStep *step,
                            const CampaignRecord *so_far)
{
    g_autoptr(Results) results = so_far->trials->len > 0 ? read_results(step, so_far, NULL) : NULL;
    if (!results)
        return NULL;
    const VariantResult *failing = find_failing(results, step);
    if (failing)
        return failing->failed_rounds >= MOST_FAILED_ROUNDS ? "a variant never works" : NULL;
    const Comparison *ends = comparison_of_ends(results, step, &bisection->focus);
    if (!ends)
        return NULL;
    /* While the first step has found only a gain, another workload may yet show a loss. */
    if (!bisection->focus.workload)
        return ends->verdict == VERDICT_SLOWER ? "the ends differ" : NULL;
    if (step->kind != STEP_CANDIDATE)
        return ends->verdict != VERDICT_INCONCLUSIVE ? "the verdict is in" : NULL;

    g_autoptr(BisectStep) partial = g_memdup2(step, sizeof *step);
    partial->rounds = g_array_new(false, false, sizeof(StepRound));
    partial->folder = NULL;
    read_answer(partial, results, &bisection->focus);
    if (partial->failure)
        return "the candidate cannot be compared with the ends";
    return step_shown_side(partial) != SIDE_UNKNOWN ? "the candidate's side is clear" : NULL;
}
