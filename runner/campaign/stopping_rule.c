#include "campaign/stopping_rule.h"

#include <math.h>

#include "analysis/look.h"
#include "config/matrix.h"
#include "report/figures.h"

/* A trial's start is stored in whole seconds, and storing a trial takes a moment too. */
#define LONGEST_GAP_SECONDS 2.0

typedef struct {
    double start;
    double end;
} Span;

static int by_start(const void *a, const void *b)
{
    const double first = ((const Span *)a)->start;
    const double second = ((const Span *)b)->start;
    return (first > second) - (first < second);
}

static bool was_timed(const TrialRecord *trial, const StageRecord *stage)
{
    return trial->round >= stage->first_round && trial->started_at && isfinite(trial->seconds);
}

/* The trials of a sliced round start together, so one machine's trials are laid end to end. */
static GArray *list_spans(const CampaignRecord *campaign, const StageRecord *stage)
{
    GArray *spans = g_array_new(false, false, sizeof(Span));
    g_autoptr(GHashTable) ends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        g_autoptr(GDateTime) moment =
            was_timed(trial, stage) ? g_date_time_new_from_iso8601(trial->started_at, NULL) : NULL;
        if (!moment)
            continue;
        const char *machine = trial->machine ?: "";
        const double *previous_end = g_hash_table_lookup(ends, machine);
        const double start =
            MAX((double)g_date_time_to_unix(moment), previous_end ? *previous_end : 0);
        const Span span = {start, start + trial->seconds};
        g_array_append_val(spans, span);
        g_hash_table_insert(ends, g_strdup(machine), g_memdup2(&span.end, sizeof span.end));
    }
    g_array_sort(spans, by_start);
    return spans;
}

double stage_seconds_spent(const CampaignRecord *campaign, const StageRecord *stage)
{
    g_autoptr(GArray) spans = list_spans(campaign, stage);
    double spent = 0;
    double end = -INFINITY;
    FOR_EACH_VALUE (const Span, span, spans) {
        if (span->start > end + LONGEST_GAP_SECONDS)
            end = span->start;
        spent += MAX(span->end - end, 0);
        end = MAX(end, span->end);
    }
    return spent;
}

/* Returns the time that two more rounds would take one machine, by the stage's trials so far. */
static double pair_seconds(const CampaignRecord *campaign, const StageRecord *stage)
{
    double seconds = 0;
    unsigned count = 0;
    FOR_EACH (const TrialRecord, trial, campaign->trials) {
        if (trial->round < stage->first_round || trial->status == TRIAL_INTERRUPTED)
            continue;
        seconds += was_timed(trial, stage) ? trial->seconds : 0;
        count++;
    }
    return 2.0 * campaign->variants->len * seconds / MAX(count, 1);
}

static int last_round_with(const CampaignRecord *campaign, bool needs_good_trial)
{
    int last = 0;
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        if (!needs_good_trial || trial->status == TRIAL_OK)
            last = MAX(last, trial->round);
    return last;
}

static void stop(Decision *decision, StopReason reason, const char *why)
{
    decision->stops = true;
    decision->reason = reason;
    decision->why = why;
}

Decision stopping_rule_apply(const CampaignRecord *campaign, const StageRecord *stage)
{
    Decision decision = {.seconds_left = INFINITY};
    if (stage->budget_seconds > 0)
        decision.seconds_left = stage->budget_seconds - stage_seconds_spent(campaign, stage);
    const int begun = last_round_with(campaign, false);
    g_auto(Look) look = campaign_look(campaign);
    if (look.widest && estimate_has_interval(&look.estimate)) {
        decision.comparison = g_strdup(look.widest);
        decision.figure =
            g_strdup_printf("%s (%s)", format_effect(look.estimate.effect_pct).text,
                            format_interval(look.estimate.low_pct, look.estimate.high_pct).text);
    }
    if (begun < stage->first_round)
        return decision;

    const bool seeks_verdict = stage->last_round == 0;
    if (seeks_verdict && look.is_settled && look.has_verdict)
        stop(&decision, STOPPED_VERDICT, "the verdict is in");
    else if (seeks_verdict && look.is_settled)
        stop(&decision, STOPPED_NONE, "more rounds would give no verdict");
    /* Trials that are given up take no time, so the budget alone would never end them. */
    else if (seeks_verdict && begun - last_round_with(campaign, true) >= FEWEST_SEQUENTIAL_ROUNDS)
        stop(&decision, STOPPED_NONE, "every trial of the latest rounds has failed");
    else if (pair_seconds(campaign, stage) > decision.seconds_left)
        stop(&decision, STOPPED_BUDGET, "two more rounds would overrun the budget");
    return decision;
}

void decision_clear(Decision *decision)
{
    g_clear_pointer(&decision->figure, g_free);
    g_clear_pointer(&decision->comparison, g_free);
}
