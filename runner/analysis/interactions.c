#include "analysis/interactions.h"

#include "analysis/levels.h"
#include "base/text.h"

/* Splits an effect's pairings by the other factor's two levels, keeping those that have both. */
static void split_pairings(const Results *results, const Interaction *interaction, GArray *first,
                           GArray *second)
{
    g_autoptr(GArray) pairings = pairings_of_levels(results, interaction->effect);
    FOR_EACH_VALUE (const Pairing, one, pairings) {
        if (!streq(pairs_get(one->variant->levels, interaction->factor), interaction->levels[0]))
            continue;
        FOR_EACH_VALUE (const Pairing, other, pairings) {
            if (other->cell == one->cell &&
                streq(pairs_get(other->variant->levels, interaction->factor),
                      interaction->levels[1]) &&
                differ_only_in(one->variant, other->variant, interaction->factor)) {
                g_array_append_vals(first, one, 1);
                g_array_append_vals(second, other, 1);
            }
        }
    }
}

static void add_candidate(GPtrArray *candidates, Interaction interaction, const Results *results,
                          const Rounds *rounds)
{
    g_autoptr(GArray) first = g_array_new(false, false, sizeof(Pairing));
    g_autoptr(GArray) second = g_array_new(false, false, sizeof(Pairing));
    split_pairings(results, &interaction, first, second);
    if (first->len == 0)
        return;
    interaction.difference = rounds_sample(rounds, second, first).estimate;
    interaction.effects_pct[0] = rounds_sample(rounds, first, NULL).estimate.effect_pct;
    interaction.effects_pct[1] = rounds_sample(rounds, second, NULL).estimate.effect_pct;
    g_ptr_array_add(candidates, g_memdup2(&interaction, sizeof interaction));
}

static void add_candidates(GPtrArray *candidates, const Comparison *effect, const Results *results,
                           const Rounds *rounds)
{
    /* Only the factors after the effect's own: A depends on B exactly as B depends on A. */
    bool later = false;
    FOR_EACH (const Pair, baseline, results->baseline->levels) {
        g_autoptr(GPtrArray) levels = levels_from(results, baseline);
        for (unsigned first = 0; later && first < levels->len; first++) {
            for (unsigned second = first + 1; second < levels->len; second++) {
                const Interaction interaction = {
                    .effect = effect,
                    .factor = baseline->name,
                    .levels = {levels->pdata[first], levels->pdata[second]},
                };
                add_candidate(candidates, interaction, results, rounds);
            }
        }
        later = later || streq(baseline->name, effect->factor);
    }
}

void find_interactions(Results *results, const Rounds *rounds)
{
    g_autoptr(GPtrArray) candidates = list_new(g_free);
    FOR_EACH (const Comparison, effect, results->factor_effects)
        add_candidates(candidates, effect, results, rounds);

    g_autofree double *p = g_new(double, candidates->len);
    for (unsigned i = 0; i < candidates->len; i++)
        p[i] = ((const Interaction *)candidates->pdata[i])->difference.p;
    stats_holm(p, candidates->len);

    for (unsigned i = 0; i < candidates->len; i++) {
        Interaction *interaction = candidates->pdata[i];
        interaction->p_adjusted = p[i];
        const Verdict verdict =
            stats_verdict(&interaction->difference, p[i], results->campaign->margin_pct);
        if (verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER)
            g_ptr_array_add(results->interactions, g_memdup2(interaction, sizeof *interaction));
    }
}
