#include "analysis/profile.h"

#include <math.h>

/* A name is tested if it has this share of the two sides' time. */
#define LEAST_TESTED_SHARE 0.0025
/* A script is compared only if its timed statements have this share of its session's time. */
#define LEAST_TIMED_SHARE 0.8
#define MOST_CALLERS 4

const IoFigure io_figures[] = {
    {"data_reads", "data reads", ""},
    {"data_read_us", "time in data reads", "us"},
    {"data_writes", "data writes", ""},
    {"data_write_us", "time in data writes", "us"},
    {"data_syncs", "data syncs", ""},
    {"data_sync_us", "time in data syncs", "us"},
    {"wal_writes", "WAL writes", ""},
    {"wal_write_us", "time in WAL writes", "us"},
    {"wal_syncs", "WAL syncs", ""},
    {"wal_sync_us", "time in WAL syncs", "us"},
    {"disk_reads", "whole disk: reads", ""},
    {"disk_read_bytes", "whole disk: read", "bytes"},
    {"disk_read_us", "whole disk: time in reads", "us"},
    {"disk_writes", "whole disk: writes", ""},
    {"disk_write_bytes", "whole disk: written", "bytes"},
    {"disk_write_us", "whole disk: time in writes", "us"},
    {"disk_flushes", "whole disk: flushes", ""},
    {"disk_flush_us", "whole disk: time in flushes", "us"},
    {0},
};

/* One kind of sample in one variant and cell, round by round. */
typedef struct {
    SampledRounds rounds;
    GHashTable *times; /* for each name, an array with its time in each round */
} Samples;

/* A VariantProfile while it is made. */
typedef struct {
    VariantProfile *found;
    Samples waits;
    Samples functions;
    GPtrArray *io_rounds; /* Metric: the number of rounds behind each sum in the profile's `io` */
    double counted_cpu_us;
    double timed_us; /* the sum of the rounds' times of a query */
} Tally;

/* What the steps of the analysis share. */
typedef struct {
    Profile *profile;
    const Results *results;
    GPtrArray *trials;      /* TrialRecord: the good trials */
    GHashTable *places;     /* the place of each round among those with a good trial */
    GHashTable *wait_names; /* the first spelling of each wait event, by its letters alone */
} Analysis;

static void find_good_trials(const Analysis *analysis)
{
    const GPtrArray *trials = analysis->results->campaign->profiled_trials;
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    FOR_EACH (const TrialRecord, trial, trials) {
        void *round = GINT_TO_POINTER(trial->round);
        if (trial->round_attempt > GPOINTER_TO_INT(g_hash_table_lookup(latest, round)))
            g_hash_table_insert(latest, round, GINT_TO_POINTER(trial->round_attempt));
    }
    FOR_EACH (TrialRecord, trial, trials) {
        void *round = GINT_TO_POINTER(trial->round);
        if (trial->status != TRIAL_OK ||
            trial->round_attempt != GPOINTER_TO_INT(g_hash_table_lookup(latest, round)))
            continue;
        g_ptr_array_add(analysis->trials, trial);
        if (!g_hash_table_contains(analysis->places, round))
            g_hash_table_insert(analysis->places, round,
                                GUINT_TO_POINTER(g_hash_table_size(analysis->places)));
    }
}

static Samples samples_new(size_t round_count)
{
    const Samples samples = {
        {round_count, g_new(double, round_count), g_new0(const char *, round_count)},
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    for (size_t round = 0; round < round_count; round++)
        samples.rounds.sample_us[round] = NAN;
    return samples;
}

static void samples_clear(const Samples *samples)
{
    g_free(samples->rounds.sample_us);
    g_free((void *)samples->rounds.machines);
    g_hash_table_unref(samples->times);
}

static void tally_free(Tally *tally)
{
    samples_clear(&tally->waits);
    samples_clear(&tally->functions);
    g_ptr_array_unref(tally->io_rounds);
    g_free(tally);
}

static const ProfileRecord *profile_of(const MeasurementRecord *measurement)
{
    return measurement->profiles->pdata[0];
}

/* Returns the trial's repeats in the cell, as MeasurementRecords that each have a profile. */
static GPtrArray *repeats_in(const TrialRecord *trial, const Cell *cell)
{
    GPtrArray *repeats = g_ptr_array_new();
    FOR_EACH (const BootRecord, boot, trial->boots)
        FOR_EACH (const StartRecord, start, boot->starts)
            FOR_EACH (MeasurementRecord, measurement, start->measurements)
                if (cell_holds(cell, measurement) && measurement->profiles->len > 0 &&
                    profile_of(measurement)->work > 0)
                    g_ptr_array_add(repeats, measurement);
    return repeats;
}

/*
 * PostgreSQL 13 respelt the LWLocks, as in ProcArrayLock and lock_manager, and 17 changed the case
 * of WALSync and others. Between versions, each would pass for one event gone and another new.
 */
static char *wait_name(const Analysis *analysis, char *name)
{
    g_autoptr(GString) key = g_string_ascii_down(g_string_new(name));
    g_string_replace(key, "_", "", 0);
    if (g_str_has_prefix(key->str, "lwlock:") && g_str_has_suffix(key->str, "lock"))
        g_string_truncate(key, key->len - strlen("lock"));
    if (!g_hash_table_contains(analysis->wait_names, key->str))
        g_hash_table_insert(analysis->wait_names, g_strdup(key->str), name);
    return g_hash_table_lookup(analysis->wait_names, key->str);
}

static void add_waits(const Analysis *analysis, const Samples *waits, size_t round,
                      const GPtrArray *repeats)
{
    double work = 0;
    FOR_EACH (const MeasurementRecord, repeat, repeats)
        work += profile_of(repeat)->wait_sample_us > 0 ? profile_of(repeat)->work : 0;
    FOR_EACH (const MeasurementRecord, repeat, repeats) {
        const ProfileRecord *profile = profile_of(repeat);
        if (!(profile->wait_sample_us > 0))
            continue;
        waits->rounds.sample_us[round] = profile->wait_sample_us / work;
        FOR_EACH (const Metric, wait, profile->waits) {
            char *name = wait_name(analysis, wait->name);
            if (!g_hash_table_contains(waits->times, name))
                g_hash_table_insert(waits->times, name, g_new0(double, waits->rounds.count));
            double *times = g_hash_table_lookup(waits->times, name);
            times[round] += fmax(wait->value, 0) / work;
        }
    }
}

static void add_stacks(const Tally *tally, size_t round, const GPtrArray *repeats,
                       GStringChunk *names)
{
    const SampledRounds *rounds = &tally->functions.rounds;
    VariantProfile *found = tally->found;
    double work = 0;
    FOR_EACH (const MeasurementRecord, repeat, repeats)
        work += profile_of(repeat)->stack_sample_us > 0 ? profile_of(repeat)->work : 0;
    FOR_EACH (const MeasurementRecord, repeat, repeats) {
        const ProfileRecord *profile = profile_of(repeat);
        if (!(profile->stack_sample_us > 0))
            continue;
        rounds->sample_us[round] = profile->stack_sample_us / work;
        found->perf_event = profile->perf_event;
        found->stacks = found->stacks ?: call_tree_new(rounds->count);
        call_tree_add(found->stacks, rounds, round, profile, work, names);
    }
}

static void add_counts(Tally *tally, const GPtrArray *repeats)
{
    FOR_EACH (const MeasurementRecord, repeat, repeats) {
        const ProfileRecord *profile = profile_of(repeat);
        tally->counted_cpu_us += metrics_get(repeat->metrics, METRIC_CPU_PER_TX) / repeats->len;
        tally->timed_us += 1000 * metrics_get(repeat->metrics, METRIC_TIME) / repeats->len;
        FOR_EACH (const Metric, count, profile->io) {
            metrics_add(tally->found->io, count->name, count->value / profile->work / repeats->len);
            metrics_add(tally->io_rounds, count->name, 1.0 / repeats->len);
        }
    }
}

static int by_falling_time(const void *a, const void *b)
{
    const Metric *first = *(const Metric *const *)a;
    const Metric *second = *(const Metric *const *)b;
    return (first->value < second->value) - (first->value > second->value)
               ?: strcmp(first->name, second->name);
}

static bool has_samples(const SampledRounds *rounds)
{
    for (size_t round = 0; round < rounds->count; round++)
        if (isfinite(rounds->sample_us[round]))
            return true;
    return false;
}

static Breakdown break_down(const Samples *samples)
{
    Breakdown breakdown = {has_samples(&samples->rounds) ? 0 : NAN, metrics_new(),
                           g_ptr_array_new()};
    g_autoptr(GList) names = g_hash_table_get_keys(samples->times);
    for (const GList *name = names; name; name = name->next) {
        const Metric time = {
            g_strdup(name->data),
            rounds_mean_us(&samples->rounds, g_hash_table_lookup(samples->times, name->data))};
        g_ptr_array_add(breakdown.times, g_memdup2(&time, sizeof time));
        breakdown.total_us += time.value;
    }
    g_ptr_array_sort(breakdown.times, by_falling_time);
    return breakdown;
}

static double share_pct(const Breakdown *functions, bool (*is_counted)(const char *name))
{
    double us = 0;
    FOR_EACH (const Metric, time, functions->times)
        us += is_counted(time->name) ? time->value : 0;
    return 100 * us / functions->total_us;
}

static void sum_up(const Tally *tally)
{
    VariantProfile *found = tally->found;
    if (found->stacks)
        call_tree_finish(found->stacks, &tally->functions.rounds, tally->functions.times);
    found->waits = break_down(&tally->waits);
    found->functions = break_down(&tally->functions);
    found->kernel_pct = share_pct(&found->functions, frame_is_in_kernel);
    found->unnamed_pct = share_pct(&found->functions, frame_is_unnamed);
    const double counted_us = tally->counted_cpu_us / found->rounds;
    found->counted_cpu_us = isfinite(counted_us) ? counted_us : found->functions.total_us;
    FOR_EACH (Metric, count, found->io)
        count->value /= metrics_get(tally->io_rounds, count->name);
}

static Tally *tally_variant(const Analysis *analysis, CellProfile *cell,
                            const VariantResult *variant)
{
    const size_t round_count = g_hash_table_size(analysis->places);
    VariantProfile *found = g_new(VariantProfile, 1);
    *found = (VariantProfile){.variant = variant, .io = metrics_new()};
    g_ptr_array_add(cell->variants, found);
    Tally *tally = g_new(Tally, 1);
    *tally =
        (Tally){found, samples_new(round_count), samples_new(round_count), metrics_new(), 0, 0};

    FOR_EACH (const TrialRecord, trial, analysis->trials) {
        if (!streq(trial->variant, variant->record->name))
            continue;
        g_autoptr(GPtrArray) repeats = repeats_in(trial, cell->cell);
        if (repeats->len == 0)
            continue;
        const size_t round =
            GPOINTER_TO_UINT(g_hash_table_lookup(analysis->places, GINT_TO_POINTER(trial->round)));
        cell->unit_of_work = profile_of(repeats->pdata[0])->unit_of_work;
        found->rounds++;
        tally->waits.rounds.machines[round] = trial->machine;
        tally->functions.rounds.machines[round] = trial->machine;
        add_waits(analysis, &tally->waits, round, repeats);
        add_stacks(tally, round, repeats, analysis->profile->names);
        add_counts(tally, repeats);
    }
    sum_up(tally);
    found->is_comparable =
        streq(cell->unit_of_work, PARTLY_TIMED_WORK)
            ? tally->timed_us / found->rounds >= LEAST_TIMED_SHARE * found->waits.total_us
            : !streq(cell->unit_of_work, UNCOUNTED_WORK);
    return tally;
}

/* Adds a ProfileChange to the subject's Breakdown for each name that has enough time to test. */
static void estimate_changes(ProfileChange change, const Samples *own, const Samples *baseline,
                             double least_us, bool is_sequential, GPtrArray *changes)
{
    g_autoptr(GList) names =
        g_list_concat(g_hash_table_get_keys(own->times), g_hash_table_get_keys(baseline->times));
    names = g_list_sort(names, (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next) {
        if (name->prev && streq(name->data, name->prev->data))
            continue;
        change.name = name->data;
        change.time = rounds_time_change(
            &own->rounds, g_hash_table_lookup(own->times, name->data), &baseline->rounds,
            g_hash_table_lookup(baseline->times, name->data), is_sequential);
        if (change.time.subject + change.time.baseline >= least_us)
            g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
    }
}

static void compare(const Profile *profile, const Cell *cell, const Tally *own,
                    const Tally *baseline)
{
    VariantProfile *found = own->found;
    const VariantProfile *other = baseline->found;
    const ProfileChange change = {.cell = cell, .variant = found->variant};
    estimate_changes(change, &own->waits, &baseline->waits,
                     LEAST_TESTED_SHARE * (found->waits.total_us + other->waits.total_us),
                     profile->is_sequential, found->waits.changes);
    estimate_changes(change, &own->functions, &baseline->functions,
                     LEAST_TESTED_SHARE * (found->functions.total_us + other->functions.total_us),
                     profile->is_sequential, found->functions.changes);
    if (found->functions.changes->len > 0)
        found->difference =
            call_tree_difference(found->stacks, &own->functions.rounds, other->stacks,
                                 &baseline->functions.rounds, profile->is_sequential);
}

static void variant_profile_free(VariantProfile *variant)
{
    g_ptr_array_unref(variant->waits.times);
    g_ptr_array_unref(variant->waits.changes);
    g_ptr_array_unref(variant->functions.times);
    g_ptr_array_unref(variant->functions.changes);
    g_clear_pointer(&variant->stacks, call_tree_free);
    g_clear_pointer(&variant->difference, call_tree_free);
    g_ptr_array_unref(variant->io);
    g_free(variant);
}

static void cell_profile_free(CellProfile *cell)
{
    g_ptr_array_unref(cell->variants);
    g_free(cell);
}

static void add_cell(const Analysis *analysis, const Cell *cell)
{
    const Results *results = analysis->results;
    Profile *profile = analysis->profile;
    CellProfile *found = g_new(CellProfile, 1);
    *found = (CellProfile){.cell = cell, .variants = list_new(variant_profile_free)};
    Tally *baseline =
        tally_variant(analysis, found, results_variant(results, results->baseline->name));
    FOR_EACH (const VariantResult, variant, results->variants) {
        if (variant->record == results->baseline)
            continue;
        Tally *own = tally_variant(analysis, found, variant);
        if (own->found->is_comparable && baseline->found->is_comparable)
            compare(profile, cell, own, baseline);
        /* The profile's own lists take the changes over. */
        g_ptr_array_extend(profile->waits, own->found->waits.changes, NULL, NULL);
        g_ptr_array_extend(profile->functions, own->found->functions.changes, NULL, NULL);
        tally_free(own);
    }
    tally_free(baseline);
    FOR_EACH (const VariantProfile, variant, found->variants)
        if (variant->stacks)
            call_tree_forget_rounds(variant->stacks);
    if (found->unit_of_work)
        g_ptr_array_add(profile->cells, found);
    else
        cell_profile_free(found);
}

static int by_falling_change(const void *a, const void *b)
{
    const double first = fabs((*(const ProfileChange *const *)a)->time.change);
    const double second = fabs((*(const ProfileChange *const *)b)->time.change);
    return (first < second) - (first > second);
}

static void judge(GPtrArray *changes, size_t family_count, const Frame *difference)
{
    g_ptr_array_sort(changes, by_falling_change);
    g_autofree TimeChange *times = g_new(TimeChange, changes->len);
    g_autofree double *p_adjusted = g_new(double, changes->len);
    for (unsigned i = 0; i < changes->len; i++)
        times[i] = ((const ProfileChange *)changes->pdata[i])->time;
    time_changes_adjust(times, changes->len, family_count, p_adjusted);
    for (unsigned i = 0; i < changes->len; i++) {
        ProfileChange *change = changes->pdata[i];
        change->p_adjusted = p_adjusted[i];
        change->differs = p_adjusted[i] < SIGNIFICANCE;
        if (change->differs && difference)
            change->callers = call_tree_callers(difference, change->name, MOST_CALLERS);
    }
}

/* The wait events of one variant in one cell are a family, and so are its functions. */
static void judge_all(const Profile *profile)
{
    size_t families = 0;
    FOR_EACH (const CellProfile, cell, profile->cells)
        FOR_EACH (const VariantProfile, variant, cell->variants)
            families += (variant->waits.changes->len > 0) + (variant->functions.changes->len > 0);
    FOR_EACH (const CellProfile, cell, profile->cells) {
        FOR_EACH (const VariantProfile, variant, cell->variants) {
            judge(variant->waits.changes, families, NULL);
            judge(variant->functions.changes, families, variant->difference);
        }
    }
    g_ptr_array_sort(profile->waits, by_falling_change);
    g_ptr_array_sort(profile->functions, by_falling_change);
}

static void change_free(ProfileChange *change)
{
    g_clear_pointer(&change->callers, g_ptr_array_unref);
    g_free(change);
}

Profile *profile_new(const Results *results)
{
    const CampaignRecord *campaign = results->campaign;
    if (campaign->profile_stages->len == 0)
        return NULL;
    const int rounds = range_length(campaign_profile_rounds(campaign));
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){.planned_rounds = rounds,
                         .planned_trials = rounds * (int)results->variants->len,
                         .is_sequential = campaign->profile_stages->len > 1,
                         .cells = list_new(cell_profile_free),
                         .waits = list_new(change_free),
                         .functions = list_new(change_free),
                         .notes = list_new(g_free),
                         .names = g_string_chunk_new(4096)};
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) wait_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Analysis analysis = {profile, results, trials, places, wait_names};
    find_good_trials(&analysis);
    profile->good_trials = (int)trials->len;
    FOR_EACH (const Cell, cell, results->cells)
        add_cell(&analysis, cell);
    judge_all(profile);
    profile_add_notes(profile, results, trials);
    return profile;
}

void profile_free(Profile *profile)
{
    g_ptr_array_unref(profile->cells);
    g_ptr_array_unref(profile->waits);
    g_ptr_array_unref(profile->functions);
    g_ptr_array_unref(profile->notes);
    g_string_chunk_free(profile->names);
    g_free(profile);
}
