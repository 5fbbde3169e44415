/* Finds where one factor's effect depends on the level of another factor. */
#include "analysis/analysis_steps.h"

/* If two factors would need more tests, each is compared only with the baseline's level. */
#define MOST_CANDIDATES 5000

/* The pairings of an effect that exist at both of two levels of another factor. */
typedef struct {
    GArray *first;
    GArray *second;
} Split;

static void split_clear(Split *split)
{
    g_array_unref(split->first);
    g_array_unref(split->second);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Split, split_clear)

static Split split_pairings(const Results *results, const Interaction *interaction)
{
    const Split split = {g_array_new(false, false, sizeof(Pairing)),
                         g_array_new(false, false, sizeof(Pairing))};
    const char *factor = interaction->factor;
    g_autoptr(GArray) pairings =
        pairings_at_level(results, interaction->effect, factor, interaction->levels[0]);
    FOR_EACH_VALUE (const Pairing, one, pairings) {
        const Pairing other = {
            variant_at_level(results, one->variant, factor, interaction->levels[1]),
            variant_at_level(results, one->baseline, factor, interaction->levels[1]), one->cell};
        if (other.variant && other.baseline) {
            g_array_append_vals(split.first, one, 1);
            g_array_append_val(split.second, other);
        }
    }
    return split;
}

static void add_candidates(GArray *candidates, const Comparison *effect, const Pair *other,
                           bool of_all_pairs, const Results *results, const Rounds *rounds)
{
    g_autoptr(GPtrArray) levels = levels_from(results, other);
    for (unsigned first = 0; first < (of_all_pairs ? levels->len : 1); first++) {
        for (unsigned second = first + 1; second < levels->len; second++) {
            Interaction interaction = {
                .effect = effect,
                .factor = other->name,
                .levels = {levels->pdata[first], levels->pdata[second]},
            };
            g_auto(Split) split = split_pairings(results, &interaction);
            if (split.first->len == 0)
                continue;
            interaction.difference = rounds_sample(rounds, split.second, split.first).estimate;
            g_array_append_val(candidates, interaction);
        }
    }
}

static double pairs_of_levels(const Results *results, const Pair *factor)
{
    g_autoptr(GPtrArray) levels = levels_from(results, factor);
    return levels->len * (levels->len - 1.0) / 2;
}

/* An effect is tested only against later factors, since A depends on B just as B does on A. */
static GArray *candidates_of(const Results *results, const Rounds *rounds)
{
    const GPtrArray *factors = results->baseline->levels;
    g_autofree double *pairs = g_new(double, factors->len);
    for (unsigned i = 0; i < factors->len; i++)
        pairs[i] = pairs_of_levels(results, factors->pdata[i]);

    GArray *candidates = g_array_new(false, false, sizeof(Interaction));
    FOR_EACH (const Comparison, effect, results->factor_effects) {
        double own_pairs = 0;
        for (unsigned i = 0; i < factors->len; i++) {
            const Pair *factor = factors->pdata[i];
            const bool of_all_pairs = own_pairs * pairs[i] <= MOST_CANDIDATES;
            if (own_pairs > 0 && (of_all_pairs || is_against_baseline(results, effect)))
                add_candidates(candidates, effect, factor, of_all_pairs, results, rounds);
            if (streq(factor->name, effect->factor))
                own_pairs = pairs[i];
        }
    }
    return candidates;
}

void find_interactions(Results *results, const Rounds *rounds)
{
    g_autoptr(GArray) candidates = candidates_of(results, rounds);
    g_autofree FamilyTest *tests = g_new0(FamilyTest, candidates->len);
    for (unsigned i = 0; i < candidates->len; i++)
        tests[i].estimate = g_array_index(candidates, Interaction, i).difference;
    stats_judge(tests, candidates->len, results->campaign->margin_pct);

    for (unsigned i = 0; i < candidates->len; i++) {
        if (!verdict_is_difference(tests[i].verdict))
            continue;
        Interaction *interaction = &g_array_index(candidates, Interaction, i);
        interaction->p_adjusted = tests[i].p_adjusted;
        g_auto(Split) split = split_pairings(results, interaction);
        interaction->effects_pct[0] = rounds_sample(rounds, split.first, NULL).estimate.effect_pct;
        interaction->effects_pct[1] = rounds_sample(rounds, split.second, NULL).estimate.effect_pct;
        g_ptr_array_add(results->interactions, g_memdup2(interaction, sizeof *interaction));
    }
}
