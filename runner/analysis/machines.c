/* Describes the machines that shared a campaign, and warns where they disagree. */
#include "analysis/analysis_steps.h"

#include <math.h>

#include "base/units.h"
#include "probe/machine_facts.h"

static MachineResult *machine_named(Results *results, const char *name)
{
    FOR_EACH (MachineResult, known, results->machines)
        if (streq(known->name, name))
            return known;
    MachineResult *machine = g_new(MachineResult, 1);
    *machine = (MachineResult){.name = name,
                               .rounds = g_array_new(false, false, sizeof(int)),
                               .effects = g_array_new(false, false, sizeof(Estimate))};
    g_ptr_array_add(results->machines, machine);
    return machine;
}

static void note_trial(MachineResult *machine, const TrialResult *trial)
{
    const int round = trial->record->round;
    machine->first_good_trial = machine->first_good_trial ?: trial;
    unsigned place = machine->rounds->len;
    while (place > 0 && g_array_index(machine->rounds, int, place - 1) > round)
        place--;
    if (place == 0 || g_array_index(machine->rounds, int, place - 1) != round)
        g_array_insert_val(machine->rounds, place, round);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(MachineResult *const *)a)->name, (*(MachineResult *const *)b)->name);
}

static char *list_rounds(const MachineResult *machine)
{
    g_autoptr(GPtrArray) spans = list_new(g_free);
    const int *rounds = (const int *)(void *)machine->rounds->data;
    for (unsigned first = 0, last = 0; first < machine->rounds->len; first = ++last) {
        while (last + 1 < machine->rounds->len && rounds[last + 1] == rounds[last] + 1)
            last++;
        if (first == last)
            strings_add(spans, "%d", rounds[first]);
        else
            strings_add(spans, "%d-%d", rounds[first], rounds[last]);
    }
    return strings_join(spans, ", ");
}

void describe_machines(Results *results, const Rounds *rounds)
{
    FOR_EACH (const TrialResult, trial, results->trials) {
        MachineResult *machine =
            trial->record->machine ? machine_named(results, trial->record->machine) : NULL;
        if (machine && trial_counts(trial))
            note_trial(machine, trial);
    }
    g_ptr_array_sort(results->machines, by_name);

    double first_level = NAN;
    FOR_EACH (MachineResult, machine, results->machines) {
        const BootRecord *boot = machine->first_good_trial ? machine->first_good_trial->boot : NULL;
        machine->cpu = boot ? pairs_get(boot->machine, MACHINE_CPU) : NULL;
        machine->rounds_text = list_rounds(machine);
        machine->level = rounds_level_on(rounds, machine->name, results);
        first_level = isnan(first_level) ? machine->level.mean : first_level;
        machine->speed_pct = 100 * expm1(machine->level.mean - first_level);
    }
    FOR_EACH (const Comparison, comparison, results_headline(results)) {
        g_autoptr(GArray) pairings = pairings_of(results, comparison);
        FOR_EACH (MachineResult, machine, results->machines) {
            const Estimate estimate = rounds_estimate_on(rounds, machine->name, pairings);
            g_array_append_val(machine->effects, estimate);
        }
    }
}

/* The machines with the lowest and the highest value of one figure, which is a logarithm. */
typedef struct {
    const MachineResult *lowest;
    const MachineResult *highest;
    double low;
    double high;
    Estimate gap; /* the highest against the lowest, with the p that all machines are equal */
} Spread;

/* `figures` has an entry for each machine. */
static Spread spread_of(const Results *results, const Moments *figures)
{
    Spread spread = {.low = INFINITY, .high = -INFINITY};
    for (unsigned i = 0; i < results->machines->len; i++) {
        if (figures[i].mean < spread.low) {
            spread.lowest = results->machines->pdata[i];
            spread.low = figures[i].mean;
        }
        if (figures[i].mean > spread.high) {
            spread.highest = results->machines->pdata[i];
            spread.high = figures[i].mean;
        }
    }
    /* The gap has no interval, so its own size decides whether it is within the margin. */
    spread.gap.effect_pct = 100 * expm1(spread.high - spread.low);
    spread.gap.low_pct = spread.gap.high_pct = spread.gap.effect_pct;
    spread.gap.p = groups_differ_p(figures, results->machines->len);
    return spread;
}

static bool shows_gap(const FamilyTest *test, const Spread *spread)
{
    return verdict_is_difference(test->verdict) && spread->lowest && spread->highest;
}

/* Warns of each effect on which the machines disagree, and fills its `on_worst_machine`. */
static void judge_effects(Results *results)
{
    const GPtrArray *headline = results_headline(results);
    g_autofree Spread *spreads = g_new(Spread, headline->len);
    g_autofree FamilyTest *tests = g_new0(FamilyTest, headline->len);
    g_autofree Moments *figures = g_new0(Moments, results->machines->len);
    for (unsigned i = 0; i < headline->len; i++) {
        unsigned count = 0;
        FOR_EACH (const MachineResult, machine, results->machines)
            figures[count++] = g_array_index(machine->effects, Estimate, i).log_ratios;
        spreads[i] = spread_of(results, figures);
        tests[i].estimate = spreads[i].gap;
    }
    stats_judge(tests, headline->len, results->campaign->margin_pct);

    int disagreements = 0;
    for (unsigned i = 0; i < headline->len; i++) {
        Comparison *effect = headline->pdata[i];
        const Spread *spread = &spreads[i];
        if (!shows_gap(&tests[i], spread))
            continue;
        const MachineResult *worst =
            effect->metric->better == BETTER_LOWER ? spread->highest : spread->lowest;
        effect->on_worst_machine = &g_array_index(worst->effects, Estimate, i);
        if (disagreements++ >= MOST_LISTED)
            continue;
        g_autofree char *where =
            effect->cell ? cell_name(effect->cell) : g_strdup(effect->workload);
        strings_add(results->warnings,
                    "The machines disagree on %s against %s (%s): %+.1f%% on %s, but %+.1f%% on "
                    "%s. The overall effect mixes them, and may hold for neither.",
                    effect->subject, effect->baseline, where, 100 * expm1(spread->low),
                    spread->lowest->name, 100 * expm1(spread->high), spread->highest->name);
    }
}

static void warn_of_speeds(Results *results)
{
    g_autofree Moments *levels = g_new0(Moments, results->machines->len);
    unsigned count = 0;
    FOR_EACH (const MachineResult, machine, results->machines)
        levels[count++] = machine->level;
    const Spread spread = spread_of(results, levels);
    FamilyTest test = {.estimate = spread.gap};
    stats_judge(&test, 1, results->campaign->margin_pct);
    if (shows_gap(&test, &spread))
        strings_add(
            results->warnings,
            "The machines differ in speed: %s was %.0f%% faster than %s. The means and "
            "spreads mix the machines. The effects do not, since each round ran on one machine.",
            spread.highest->name, spread.gap.effect_pct, spread.lowest->name);
}

static void note_difference(GPtrArray *names, const char *name, const char *a, const char *b)
{
    g_autofree char *words = g_strdelimit(g_strdup(name), "_", ' ');
    if (!streq(a, b) && !streq(name, MACHINE_ID) && !streq(name, MACHINE_OTHER_CAMPAIGN))
        strings_add_once(names,
                         g_str_has_prefix(name, MACHINE_MITIGATION_PREFIX) ? "mitigations" : words);
}

static void note_differences(GPtrArray *names, const TrialResult *a, const TrialResult *b)
{
    note_difference(names, "kernel", a->boot->kernel, b->boot->kernel);
    note_difference(names, "PostgreSQL version", a->start->postgres_version,
                    b->start->postgres_version);
    note_difference(names, "segment size", format_size(a->start->segment_bytes).text,
                    format_size(b->start->segment_bytes).text);
    FOR_EACH (const Pair, fact, a->boot->machine)
        note_difference(names, fact->name, fact->value, pairs_get(b->boot->machine, fact->name));
}

/* Each variant is compared with itself, since what differs between variants is the experiment. */
static void warn_of_unlike_machines(Results *results)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const VariantResult, variant, results->variants) {
        const TrialResult *first = variant->first_good_trial;
        FOR_EACH (const TrialResult, trial, variant->trials)
            if (first && first->start && trial->start && trial_counts(trial) &&
                !streq(trial->record->machine, first->record->machine))
                note_differences(names, first, trial);
    }
    g_autofree char *list = strings_join(names, ", ");
    if (names->len > 0)
        strings_add(results->warnings,
                    "The machines are not alike. They differ in: %s. Each effect is an average "
                    "over them.",
                    list);
}

static void warn_of_moved_rounds(Results *results)
{
    g_autoptr(GPtrArray) rounds = list_new(g_free);
    FOR_EACH (const TrialResult, trial, results->trials) {
        g_autofree char *round =
            g_strdup_printf("round %d on %s", trial->record->round, trial->record->machine ?: "");
        if (trial->has_moved && trial->record->machine)
            strings_add_once(rounds, round);
    }
    g_autofree char *list = strings_join(rounds, ", ");
    if (rounds->len > 0)
        strings_add(results->warnings,
                    "These rounds were left unfinished, and started afresh on another machine: %s. "
                    "Only the new trials count.",
                    list);
}

void warn_of_machine_differences(Results *results)
{
    if (results->machines->len < 2)
        return;
    judge_effects(results);
    warn_of_speeds(results);
    warn_of_unlike_machines(results);
    warn_of_moved_rounds(results);
}
