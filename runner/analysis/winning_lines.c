/* Writes the settings that a ranking's leaders share as lines of a postgresql.conf. */
#include "analysis/ranking.h"

#include "analysis/pairing.h"
#include "base/secret.h"
#include "base/text.h"
#include "config/conf_syntax.h"
#include "config/postgres_conf.h"

#define SERVER_SETTING "postgres."

/* These settings win by giving something up, which whoever copies the line must know. */
static const struct {
    const char *name;
    const char *price;
} prices_of_off[] = {
    {"fsync", "a crash of the machine can corrupt the data"},
    {"full_page_writes", "a crash of the machine can corrupt the data"},
    {"synchronous_commit", "a crash can lose the last commits"},
    {"autovacuum", "tables bloat and their statistics go stale"},
};

/*
 * Returns the value of a setting, which is named by its path in the matrix, or NULL if it is unset.
 * The proof has a server setting as the server got it, where the matrix may say 1G or 25%.
 */
static const char *value_in(const VariantResult *variant, const char *path)
{
    const char *written = pairs_get(variant->record->settings, path);
    const TrialResult *trial = variant->first_good_trial;
    /* Where the matrix is silent on huge_pages, labrun turns them off, unlike PostgreSQL. */
    if (!g_str_has_prefix(path, SERVER_SETTING) || !trial || !trial->start ||
        (!written && !streq(path, SERVER_SETTING "huge_pages")))
        return written;
    FOR_EACH (const Check, check, trial->start->proof)
        if (streq(check->subject, path + strlen(SERVER_SETTING)))
            return check->expected;
    return written;
}

static bool all_have(const GPtrArray *variants, const char *path, const char *value)
{
    FOR_EACH (const VariantResult, variant, variants)
        if (!streq(value_in(variant, path), value))
            return false;
    return true;
}

static void add_paths(GPtrArray *paths, const GPtrArray *variants)
{
    FOR_EACH (const VariantResult, variant, variants)
        FOR_EACH (const Pair, setting, variant->record->settings)
            strings_add_once(paths, setting->name);
}

static void add_line(GPtrArray *lines, const char *name, const char *value)
{
    if (!value) {
        strings_add(lines, "# Leave %s at its default.", name);
        return;
    }
    if (strstr(value, HIDDEN)) {
        strings_add(lines, "# Set %s as the matrix does; reports hide its value.", name);
        return;
    }
    bool is_on;
    for (size_t i = 0; i < G_N_ELEMENTS(prices_of_off); i++)
        if (streq(name, prices_of_off[i].name) && parse_switch(value, &is_on) && !is_on)
            strings_add(lines, "# With this off, %s.", prices_of_off[i].price);
    g_autofree char *quoted = conf_quote(value);
    strings_add(lines, "%s = %s", name, quoted);
}

/* Adds what all `winners` share and some of the `losers` lacks, unless it is `settled` already. */
static void add_differences(Ranking *ranking, const GPtrArray *winners, const GPtrArray *losers,
                            GPtrArray *settled)
{
    g_autoptr(GPtrArray) paths = list_new(g_free);
    add_paths(paths, winners);
    add_paths(paths, losers);
    FOR_EACH (const char, path, paths) {
        const char *value = value_in(winners->pdata[0], path);
        if (strings_contain(settled, path) || !all_have(winners, path, value) ||
            all_have(losers, path, value))
            continue;
        strings_add_once(settled, path);
        if (g_str_has_prefix(path, SERVER_SETTING))
            add_line(ranking->conf_lines, path + strlen(SERVER_SETTING), value);
        else if (!streq(path, POSTGRES_CONF_KEY))
            strings_add(ranking->other_settings, value ? "%s=%s" : "no %s", path, value);
    }
}

/* Tells whether the factor effects show that a level beats all others, whatever the rest is. */
static bool level_wins(const Results *results, const char *workload, const Pair *level)
{
    FOR_EACH (const Interaction, interaction, results->interactions)
        if (streq(interaction->effect->workload, workload) &&
            (streq(interaction->effect->factor, level->name) ||
             streq(interaction->factor, level->name)))
            return false;
    unsigned wins = 0;
    FOR_EACH (const Comparison, effect, results->factor_effects)
        if (streq(effect->workload, workload) && streq(effect->factor, level->name))
            wins += (effect->verdict == VERDICT_FASTER && streq(effect->subject, level->value)) ||
                    (effect->verdict == VERDICT_SLOWER && streq(effect->baseline, level->value));
    g_autoptr(GPtrArray) levels = levels_from(results, level);
    return wins > 0 && wins == levels->len - 1;
}

void ranking_add_lines(Ranking *ranking, const Results *results)
{
    g_autoptr(GPtrArray) settled = list_new(g_free);
    add_differences(ranking, ranking->leaders, ranking->beaten, settled);

    /* A factor effect averages many pairs, and so can be settled while no single pair is. */
    const VariantResult *first = ranking->leaders->pdata[0];
    FOR_EACH (const Pair, level, first->record->levels) {
        if (!level_wins(results, ranking->workload, level))
            continue;
        g_autoptr(GPtrArray) winners = g_ptr_array_new();
        g_autoptr(GPtrArray) losers = g_ptr_array_new();
        FOR_EACH (VariantResult, variant, results->variants)
            g_ptr_array_add(streq(pairs_get(variant->record->levels, level->name), level->value)
                                ? winners
                                : losers,
                            variant);
        add_differences(ranking, winners, losers, settled);
    }
}

bool server_settings_differ(const Results *results)
{
    g_autoptr(GPtrArray) paths = list_new(g_free);
    add_paths(paths, results->variants);
    FOR_EACH (const char, path, paths)
        if (g_str_has_prefix(path, SERVER_SETTING) &&
            !all_have(results->variants, path, value_in(results->variants->pdata[0], path)))
            return true;
    return false;
}
