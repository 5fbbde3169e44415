/* The notes of a profile, which say what it lacks and where it could mislead. */
#include "analysis/profile.h"

#include <math.h>

#include "base/text.h"

#define UNNAMED_SERVER "[postgres]"
#define NOTABLE_UNNAMED_PCT 2.0
#define STRIPPED_PCT 5.0
#define NOTABLE_LOST_PCT 5.0
/* A note says so if the CPU time explains less than this share of the change in WAIT_NONE. */
#define LEAST_EXPLAINED_SHARE 0.5
/* With fewer rounds, only a change that is nearly the same in each can be named. */
#define FEWEST_USEFUL_ROUNDS 4

G_GNUC_PRINTF(2, 3) static void note(const Profile *profile, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    strings_add_once(profile->notes, text);
}

static void note_missing_trials(const Profile *profile, const Results *results)
{
    if (profile->good_trials >= profile->planned_trials)
        return;
    const TrialRecord *failed = NULL;
    FOR_EACH (const TrialRecord, trial, results->campaign->profiled_trials)
        failed = failed ?: trial->status == TRIAL_FAILED ? trial : NULL;
    /* The reason may quote the user's data, and a report is made to be passed on. */
    g_autofree char *cause =
        failed ? g_strdup_printf("The first to fail was one of %s; its logs are in %s.",
                                 failed->variant, failed->folder ?: "the results")
               : g_strdup("`labrun resume` runs the others.");
    note(profile, "Only %d of the %d profiled trials are good. %s", profile->good_trials,
         profile->planned_trials, cause);
}

/* Returns the share of the measurement's samples that perf lost. */
static double note_lacks(const Profile *profile, const MeasurementRecord *measurement)
{
    double lost_pct = 0;
    FOR_EACH (const ProfileRecord, record, measurement->profiles) {
        if (record->no_waits)
            note(profile, "The workload %s lacks wait events, because %s.", measurement->workload,
                 record->no_waits);
        if (record->no_stacks)
            note(profile, "The functions could not be sampled, because %s.", record->no_stacks);
        if (record->no_kernel)
            note(profile, "The time in the kernel could not be sampled, because %s.",
                 record->no_kernel);
        lost_pct = record->lost_pct;
    }
    return lost_pct;
}

static void note_observers(const Profile *profile, const GPtrArray *good_trials)
{
    double lost_pct = 0;
    FOR_EACH (const TrialRecord, trial, good_trials)
        FOR_EACH (const BootRecord, boot, trial->boots)
            FOR_EACH (const StartRecord, start, boot->starts)
                FOR_EACH (const MeasurementRecord, measurement, start->measurements)
                    lost_pct = fmax(lost_pct, note_lacks(profile, measurement));
    if (lost_pct >= NOTABLE_LOST_PCT)
        note(profile,
             "perf lost up to %.0f%% of a measurement's samples, as it does on a busy machine. The "
             "other samples stand in for them.",
             lost_pct);
}

static char *advise_on_symbols(const VariantResult *variant, const char *file)
{
    if (frame_is_in_kernel(file))
        return g_strdup("To name the kernel's functions, run as root, or have "
                        "kernel.kptr_restrict set to 0.");
    if (streq(file, "[jit]"))
        return g_strdup("That is code which the JIT compiler made.");
    if (!streq(file, UNNAMED_SERVER))
        return g_strdup("To name it, install that file's debug symbols on the target.");
    const StartRecord *start = variant->first_good_trial ? variant->first_good_trial->start : NULL;
    const char *version = start ? start->postgres_version : NULL;
    return g_strdup_printf(
        "The server is stripped, and so names only the functions that it exports. To name the "
        "others, install its debug symbols on the target (Debian's are in postgresql-%.*s-dbgsym), "
        "or compile it with `build`.",
        version ? (int)strspn(version, G_CSET_DIGITS) : 1, version ?: "N");
}

static void note_unnamed_code(const Profile *profile)
{
    const VariantProfile *worst = NULL;
    FOR_EACH (const CellProfile, cell, profile->cells)
        FOR_EACH (const VariantProfile, variant, cell->variants)
            if (variant->unnamed_pct >= (worst ? worst->unnamed_pct : NOTABLE_UNNAMED_PCT))
                worst = variant;
    if (!worst)
        return;
    FOR_EACH (const Metric, time, worst->functions.times) {
        if (!frame_is_unnamed(time->name) || streq(time->name, PARTIAL_STACK_FRAME))
            continue;
        g_autofree char *file = frame_function(time->name);
        g_autofree char *advice = advise_on_symbols(worst->variant, time->name);
        note(profile,
             "Up to %.0f%% of a variant's CPU time is in code that could not be named. The largest "
             "part is listed as %s. %s",
             worst->unnamed_pct, file, advice);
        return;
    }
}

static double unnamed_server_pct(const VariantProfile *variant)
{
    return 100 * fmax(metrics_get(variant->functions.times, UNNAMED_SERVER), 0) /
           variant->functions.total_us;
}

/* Even a server with symbols has a few samples in code without any, such as its linkage table. */
static void note_unequal_symbols(const Profile *profile, const CellProfile *cell)
{
    const double of_baseline = unnamed_server_pct(cell->variants->pdata[0]);
    FOR_EACH (const VariantProfile, variant, cell->variants) {
        const double own = unnamed_server_pct(variant);
        if (variant->difference && fmin(own, of_baseline) < NOTABLE_UNNAMED_PCT &&
            fmax(own, of_baseline) > STRIPPED_PCT)
            note(profile,
                 "Only some of the servers have their symbols. A function that seems to be new "
                 "or gone may only have moved out of " UNNAMED_SERVER ", or into it.");
    }
}

/* Some sleeps, such as that of commit_delay, have no wait event, and nor has the run queue. */
static void note_time_off_cpu(const Profile *profile, const CellProfile *cell)
{
    const VariantProfile *baseline = cell->variants->pdata[0];
    FOR_EACH (const VariantProfile, variant, cell->variants) {
        const double used_us = variant->counted_cpu_us - baseline->counted_cpu_us;
        FOR_EACH (const ProfileChange, change, variant->waits.changes)
            if (change->differs && streq(change->name, WAIT_NONE) &&
                used_us / change->time.change < LEAST_EXPLAINED_SHARE)
                note(profile,
                     "In the workload %s, most of the change in \"" WAIT_NONE "\" is not CPU time. "
                     "The sessions reported no wait, but they slept without a wait event, as for "
                     "commit_delay, or were blocked in the kernel, or waited for a free CPU.",
                     cell->cell->workload);
    }
}

static void note_uncounted_work(const Profile *profile, const CellProfile *cell)
{
    const char *advice =
        "To count its work, add a metric `transactions`, or a rate with `better: higher`.";
    if (streq(cell->unit_of_work, UNCOUNTED_WORK))
        note(profile,
             "The workload %s is not compared. It runs for a fixed time, in which a slower "
             "variant does less, and so would seem to save time. %s",
             cell->cell->workload, advice);
    else if (cell->cell->kind == WORKLOAD_COMMAND && streq(cell->unit_of_work, "run"))
        note(profile,
             "The times of the workload %s are those of its whole command, so they compare "
             "only if that does the same work in every variant. %s",
             cell->cell->workload, advice);
}

static void note_untimed_statements(const Profile *profile, const CellProfile *cell)
{
    if (!streq(cell->unit_of_work, PARTLY_TIMED_WORK))
        return;
    bool is_compared = true;
    FOR_EACH (const VariantProfile, variant, cell->variants)
        is_compared &= variant->is_comparable || variant->rounds == 0;
    note(profile,
         "The samples of the workload %s include any statements that its \\timing leaves out.%s",
         cell->cell->workload,
         is_compared
             ? ""
             : " A variant in which those may have over a fifth of the time is not compared. "
               "Move them to `prepare`, and remove \\timing.");
}

void profile_add_notes(Profile *profile, const Results *results, const GPtrArray *good_trials)
{
    note_missing_trials(profile, results);
    note_observers(profile, good_trials);
    note_unnamed_code(profile);
    FOR_EACH (const CellProfile, cell, profile->cells) {
        note_uncounted_work(profile, cell);
        note_untimed_statements(profile, cell);
        note_unequal_symbols(profile, cell);
        note_time_off_cpu(profile, cell);
    }
    if (profile->planned_rounds < FEWEST_USEFUL_ROUNDS && results->variants->len > 1 &&
        results->campaign->shard.count == 0)
        note(profile,
             "So few rounds can seldom show a change. `labrun extend --profile` adds more.");
}
