#include "report/answer.h"

#include <math.h>

#include "base/text.h"
#include "report/figures.h"
#include "report/finding.h"
#include "report/selection.h"

#define MOST_FINDINGS 24
#define MOST_NOTES_OF_A_KIND 6
#define MOST_ADVICE 16

static void add_findings(Answer *answer, const Results *results)
{
    const GPtrArray *headline = results_headline(results);
    g_autoptr(GPtrArray) shown = most_notable(headline, MOST_FINDINGS);
    /* The opening paragraph has said at which of a list of rates the variants are saturated. */
    FOR_EACH (const Comparison, effect, shown)
        if (effect->reason ? !is_saturated_point(results, effect)
                           : effect->verdict != VERDICT_INCONCLUSIVE)
            g_ptr_array_add(answer->findings, finding_sentence(results, effect));
    FOR_EACH (const Comparison, effect, shown)
        if (effect->verdict == VERDICT_INCONCLUSIVE && !effect->reason)
            g_ptr_array_add(answer->findings, finding_sentence(results, effect));
    if (shown->len < headline->len)
        strings_add(answer->findings,
                    "These are the most notable of %u comparisons. --format json has them all.",
                    headline->len);
}

static void note_exceptions(GPtrArray *notes, const Results *results)
{
    const unsigned interactions = results->interactions->len;
    for (unsigned i = 0; i < MIN(interactions, MOST_NOTES_OF_A_KIND); i++)
        g_ptr_array_add(notes, interaction_sentence(results, results->interactions->pdata[i]));
    if (interactions > MOST_NOTES_OF_A_KIND)
        strings_add(notes, "--format json has all %u interactions.", interactions);

    /* The opening paragraph already describes a divergence that is the only one. */
    const unsigned divergences = results->divergences->len;
    for (unsigned i = 0; divergences > 1 && i < MIN(divergences, MOST_NOTES_OF_A_KIND); i++)
        g_ptr_array_add(notes,
                        divergence_sentence(&g_array_index(results->divergences, Divergence, i)));
    if (divergences > MOST_NOTES_OF_A_KIND)
        strings_add(notes,
                    "--format json has all %u effects that depend on the scale or client count.",
                    divergences);
}

static void note_large_factors(GPtrArray *notes, const Results *results)
{
    FOR_EACH_VALUE (const FactorSize, size, results->overview.large_factors)
        strings_add(notes,
                    "The %u levels of %s are compared only with %s. Use --baseline to choose "
                    "another level.",
                    size->levels, size->factor, pairs_get(results->baseline->levels, size->factor));
}

static char *proof_sentence(const Results *results)
{
    if (results->good_trials < results->planned_trials)
        return g_strdup_printf("The campaign is incomplete: only %d of %d planned trials finished "
                               "and proved their configuration.",
                               results->good_trials, results->planned_trials);
    const double transactions = results->overview.failed_transactions;
    g_autoptr(GPtrArray) failed = list_new(g_free);
    if (results->failed_attempts > 0)
        strings_add(failed, "%s", format_count(results->failed_attempts, "attempt").text);
    if (transactions > 0)
        strings_add(failed, "%.0f transaction%s", transactions, transactions == 1 ? "" : "s");
    if (failed->len == 0)
        return g_strdup_printf("Every trial (%d of %d) proved that its configuration took effect.",
                               results->good_trials, results->planned_trials);
    g_autofree char *list = strings_join(failed, " and ");
    return g_strdup_printf("The figures leave out %s that failed. They come from %s whose "
                           "configuration was proven.",
                           list, format_count(results->good_trials, "trial").text);
}

static char *ending_clause(const CampaignRecord *campaign)
{
    const ShortText rounds = format_count(campaign->rounds, "round");
    const GPtrArray *stages = campaign->stages;
    const StageRecord *last = stages->len > 0 ? stages->pdata[stages->len - 1] : NULL;
    if (campaign_open_stage(campaign))
        return g_strdup("has not reached its end");
    if (campaign->stopped == STOPPED_BUDGET)
        return g_strdup_printf("stopped after %s, when its budget was spent", rounds.text);
    if (campaign->stopped == STOPPED_VERDICT)
        return g_strdup_printf("stopped after %s, as soon as it had its verdicts", rounds.text);
    if (last && last->last_round > 0)
        return g_strdup_printf("was extended to %s", rounds.text);
    return g_strdup_printf("stopped after %s, since more could give no verdict", rounds.text);
}

static void note_stop(GPtrArray *notes, const Results *results)
{
    const CampaignRecord *campaign = results->campaign;
    if (campaign->design != DESIGN_SEQUENTIAL)
        return;
    g_autofree char *ending = ending_clause(campaign);
    strings_add(notes,
                "The campaign %s. Its intervals are a confidence sequence, which is wider than "
                "usual and holds whenever a campaign stops.%s",
                ending,
                results->overview.overstated > 0 && campaign->stopped == STOPPED_VERDICT
                    ? " Stopping early overstates an effect that is small beside the noise, by up "
                      "to a third on average, so go by its interval."
                    : "");
}

static void note_slices(GPtrArray *notes, const Slicing *slicing)
{
    if (slicing->rounds > 0)
        strings_add(notes,
                    "In %s, the variants took turns in slices of %d ms, so that they met the same "
                    "noise.",
                    slicing->is_partial ? format_count(slicing->rounds, "round").text
                                        : "each round",
                    slicing->slice_ms);
}

static void add_notes(Answer *answer, const Results *results)
{
    const Overview *overview = &results->overview;
    note_exceptions(answer->notes, results);
    note_large_factors(answer->notes, results);
    if (overview->lost_to_correction > 0)
        strings_add(answer->notes,
                    "An interval can exclude zero and still be inconclusive. Among %u comparisons, "
                    "chance alone too often makes one interval exclude zero. The verdicts allow "
                    "for that, and the intervals do not.",
                    overview->with_interval);
    if (overview->between_builds > 0)
        strings_add(answer->notes,
                    "Two builds of one source differ by about %g%% from code layout alone, and no "
                    "number of rounds removes that. So between different builds, a difference must "
                    "be shown to exceed %g%%, and the margin is at least as wide.",
                    CODE_LAYOUT_PCT, CODE_LAYOUT_PCT);
    note_stop(answer->notes, results);
    note_slices(answer->notes, &results->slicing);
    g_autofree char *proof = proof_sentence(results);
    strings_add(answer->notes,
                "%sA trial runs one variant, and a round has one trial of each variant. %s",
                overview->with_interval > 0 ? "Ranges are 95% confidence intervals. " : "", proof);
}

static void advise_on_open(GPtrArray *advice, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    for (unsigned i = 0; i < MIN(sizing->open->len, MOST_ADVICE); i++) {
        const Comparison *open = sizing->open->pdata[i];
        g_autofree char *topic = comparison_topic(results, open);
        strings_add(advice, "%s: %s against %s needs about %s (%s).", topic, open->subject,
                    open->baseline, format_count(open->rounds_to_add, "more round").text,
                    format_hours(open->seconds_to_add).text);
    }
    if (sizing->open->len > MOST_ADVICE)
        strings_add(advice,
                    "These are the easiest of %u inconclusive comparisons. --format json has the "
                    "rounds that each one needs.",
                    sizing->open->len);
}

/* Says what is needed by the comparisons that no number of rounds would settle. */
static void advise_on_blocked(GPtrArray *advice, const Results *results)
{
    static const char *const remedies[] = {
        [OBSTACLE_RATE] = "a rate that both can hold",
        [OBSTACLE_FAILURES] = "the cause of the failures removed",
        [OBSTACLE_ANSWERS] = "equal answers, or `compare_answers: false`",
        [OBSTACLE_ZERO] = "a metric that is never 0",
        [OBSTACLE_MARGIN] = "a wider margin",
        [OBSTACLE_LAYOUT] = "builds with other code layouts, or a margin of 2%",
    };
    g_autoptr(GPtrArray) shown = most_notable(results->sizing.blocked, MOST_NOTES_OF_A_KIND);
    FOR_EACH (const Comparison, effect, shown) {
        g_autofree char *topic = comparison_topic(results, effect);
        strings_add(advice, "%s: %s against %s needs %s, not more rounds.", topic, effect->subject,
                    effect->baseline, remedies[effect->obstacle]);
    }
}

static void advise_extension(Answer *answer, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    if (!sizing->extend_options)
        return;
    g_autofree char *folder = shell_word(results->folder ?: "DIR");
    answer->extend = g_strconcat("labrun extend ", folder, sizing->extend_options, NULL);
    g_autofree char *cost =
        sizing->rounds_to_add == 0
            ? NULL
            : g_strdup_printf("With this much noise, about %s (%s) would give each comparison that "
                              "more rounds can settle an 80%% chance of a verdict. ",
                              format_count(sizing->rounds_to_add, "more round").text,
                              format_hours(sizing->seconds_to_add).text);
    answer->extend_lead = g_strconcat(
        cost ?: "", sizing->open->len > 1 ? "A smaller budget settles the easier ones. " : "",
        "This command keeps the rounds so far, and adds more until the answer is known",
        results->folder ? ":" : ". DIR is the results folder.", NULL);
}

/* Only pgbench can be sliced, or is sure to run for as long as --duration says. */
static bool runs_only_pgbench(const Results *results)
{
    FOR_EACH (const Cell, cell, results->cells)
        if (cell->kind != WORKLOAD_PGBENCH)
            return false;
    return true;
}

/* `slice: auto` leaves slices off for a workload that writes, starts cold or has a rate. */
static bool suits_slices(const Results *results)
{
    FOR_EACH (const Cell, cell, results->cells)
        if (cell->rate > 0 || cell->writes || cell->starts_cold)
            return false;
    return runs_only_pgbench(results);
}

static void add_sizing(Answer *answer, const Results *results)
{
    const Sizing *sizing = &results->sizing;
    if (!isfinite(sizing->round_seconds) || results_headline(results)->len == 0)
        return;

    advise_on_blocked(answer->sizing, results);
    advise_on_open(answer->sizing, results);
    advise_extension(answer, results);
    strings_add(answer->advice, "A round takes about %s.",
                format_hours(sizing->round_seconds).text);
    if (sizing->open->len > 0 && results->slicing.rounds == 0 && !results->slicing.off_reason &&
        suits_slices(results))
        strings_add(answer->advice,
                    "A new campaign with --slice auto may need far fewer rounds, because its "
                    "variants take turns and so meet the same noise.");
    if (isfinite(sizing->long_round_seconds) && results->slicing.rounds == 0 &&
        runs_only_pgbench(results))
        strings_add(
            answer->advice,
            "Longer measurements are steadier, and need fewer rounds. A pilot campaign with "
            "--duration=%ds --rounds=%d takes about %s, and its report says how many.",
            STUDY_MEASUREMENT_SECONDS, STUDY_ROUNDS, format_hours(sizing->long_pilot_seconds).text);
    if (results->emulated)
        strings_add(answer->advice, "Run the next campaign where KVM works, because an emulator's "
                                    "noise says little about real hardware.");
}

Answer *answer_new(const Results *results)
{
    Answer *answer = g_new(Answer, 1);
    *answer = (Answer){headline_text(results),
                       list_new(g_free),
                       list_new(g_free),
                       list_new(g_free),
                       list_new(g_free),
                       NULL,
                       NULL};
    if (results->has_metric)
        add_findings(answer, results);
    add_notes(answer, results);
    add_sizing(answer, results);
    return answer;
}

void answer_free(Answer *answer)
{
    g_free(answer->summary);
    g_ptr_array_unref(answer->findings);
    g_ptr_array_unref(answer->notes);
    g_ptr_array_unref(answer->sizing);
    g_ptr_array_unref(answer->advice);
    g_free(answer->extend);
    g_free(answer->extend_lead);
    g_free(answer);
}
