/* Warns that the machine, or the segment's place in its memory, may be behind a difference. */
#include "analysis/analysis_steps.h"

#include <math.h>

#include "kernel/page_sizes.h"
#include "probe/backing.h"
#include "probe/machine_facts.h"

/* Less than this share of the segment on other nodes is too little to pass for an effect. */
#define MOST_PLACEMENT_GAP_PCT 20

/* Returns the variant's first good boot on the trial's machine, which may be the trial's own. */
static const BootRecord *reference_boot(const VariantResult *variant, const TrialRecord *trial)
{
    FOR_EACH (const TrialResult, other, variant->trials) {
        if (other->record->status != TRIAL_OK || !streq(other->record->machine, trial->machine))
            continue;
        FOR_EACH (const BootRecord, boot, other->record->boots)
            if (boot->machine->len > 0)
                return boot;
    }
    g_assert_not_reached();
}

static bool has_fact(const BootRecord *boot, const char *name)
{
    FOR_EACH (const Pair, fact, boot->machine)
        if (streq(fact->name, name))
            return true;
    return false;
}

/* A fact that only one boot has was not yet recorded when the other ran. */
static void note_changes(const TrialRecord *trial, const BootRecord *first, const BootRecord *boot,
                         GPtrArray *changes)
{
    FOR_EACH (const Pair, fact, first->machine) {
        const char *before = fact->value;
        const char *after = pairs_get(boot->machine, fact->name);
        if (streq(before, after) || streq(fact->name, MACHINE_OTHER_CAMPAIGN) ||
            !has_fact(boot, fact->name))
            continue;
        g_autofree char *subject =
            g_strdup_printf("%s changed on %s", fact->name, trial->machine ?: "the target");
        if (pairs_get(changes, subject))
            continue;
        g_autofree char *change =
            g_strdup_printf("from \"%s\" to \"%s\", first seen in round %d of %s", before ?: "",
                            after ?: "", trial->round, trial->variant);
        pairs_set(changes, subject, change);
    }
}

/*
 * Each variant is compared with itself, since what differs only between variants is the
 * experiment. The variants alternate, so a lasting change shows within one of them.
 */
static void warn_of_changes(Results *results)
{
    g_autoptr(GPtrArray) changes = pairs_new();
    FOR_EACH (const TrialResult, result, results->trials) {
        const TrialRecord *trial = result->record;
        FOR_EACH (const BootRecord, boot, trial->boots) {
            if (trial->status != TRIAL_OK || !result->variant || boot->machine->len == 0)
                continue;
            const BootRecord *first = reference_boot(result->variant, trial);
            note_changes(trial, first, boot, changes);
        }
    }
    FOR_EACH (const Pair, change, changes)
        strings_add(results->warnings,
                    "During the campaign, %s: %s. Trials before and after may not be comparable.",
                    change->name, change->value);
}

static void warn_of_other_campaign(Results *results)
{
    int count = 0;
    FOR_EACH (const TrialRecord, trial, results->campaign->trials) {
        bool had_other_campaign = false;
        FOR_EACH (const BootRecord, boot, trial->boots)
            had_other_campaign =
                had_other_campaign || pairs_get(boot->machine, MACHINE_OTHER_CAMPAIGN);
        count += had_other_campaign && trial->status == TRIAL_OK;
    }
    if (count > 0)
        strings_add(results->warnings,
                    "Another campaign ran on the controller during %s, and spoils their timings.",
                    format_count(count, "trial").text);
}

typedef struct {
    int measurements;
    int nodes; /* the number of nodes up to the last that has a share */
    double share_pct[MOST_NUMA_NODES];
} MeanPlacement;

static MeanPlacement mean_placement(const VariantResult *variant)
{
    MeanPlacement mean = {0};
    FOR_EACH (const TrialResult, trial, variant->trials) {
        if (trial->record->status != TRIAL_OK)
            continue;
        FOR_EACH (const MeasurementRecord, measurement, trial->measurements) {
            mean.measurements += measurement->placement->len > 0;
            FOR_EACH (const NodeShare, share, measurement->placement) {
                if (share->node < 0 || share->node >= MOST_NUMA_NODES)
                    continue;
                mean.share_pct[share->node] += share->share_pct;
                mean.nodes = MAX(mean.nodes, share->node + 1);
            }
        }
    }
    for (int node = 0; node < MOST_NUMA_NODES; node++)
        mean.share_pct[node] /= MAX(mean.measurements, 1);
    return mean;
}

char *describe_placement(const VariantResult *variant)
{
    const MeanPlacement mean = mean_placement(variant);
    g_autoptr(GPtrArray) shares = list_new(g_free);
    for (int node = 0; node < MOST_NUMA_NODES; node++)
        if (mean.share_pct[node] > 0.5)
            strings_add(shares, "node %d: %.0f%%", node, mean.share_pct[node]);
    return shares->len > 0 ? strings_join(shares, ", ") : NULL;
}

/* Returns the share of one segment that would have to move to be placed like the other. */
static double placement_gap_pct(const MeanPlacement *a, const MeanPlacement *b)
{
    double gap = 0;
    for (int node = 0; node < MAX(a->nodes, b->nodes); node++)
        gap += fabs(a->share_pct[node] - b->share_pct[node]) / 2;
    return a->measurements && b->measurements ? gap : 0;
}

static const char *observed_fact(const VariantResult *variant, const char *fact)
{
    const BootRecord *boot = variant->first_good_trial ? variant->first_good_trial->boot : NULL;
    return boot ? pairs_get(boot->machine, fact) : NULL;
}

static bool expects_same_placement(const VariantResult *a, const VariantResult *b)
{
    return streq(a->record->numa, b->record->numa) &&
           streq(observed_fact(a, MACHINE_NUMA_NODES), observed_fact(b, MACHINE_NUMA_NODES));
}

/* Warns only of the two variants whose placements differ most. */
static void warn_of_placement(Results *results)
{
    const GPtrArray *variants = results->variants;
    g_autofree MeanPlacement *means = g_new(MeanPlacement, variants->len);
    const VariantResult *pair[2] = {NULL, NULL};
    double widest = MOST_PLACEMENT_GAP_PCT;
    for (unsigned i = 0; i < variants->len; i++) {
        const VariantResult *variant = variants->pdata[i];
        means[i] = mean_placement(variant);
        for (unsigned j = 0; j < i; j++) {
            const double gap = placement_gap_pct(&means[i], &means[j]);
            if (gap > widest && expects_same_placement(variant, variants->pdata[j])) {
                widest = gap;
                pair[0] = variants->pdata[j];
                pair[1] = variant;
            }
        }
    }
    if (!pair[0])
        return;

    strings_add(results->warnings,
                "The segment lay on different NUMA nodes in %s (%s) and %s (%s). That can pass "
                "for an effect of what they vary. %s",
                pair[0]->record->name, pair[0]->placement ?: "", pair[1]->record->name,
                pair[1]->placement ?: "",
                streq(pair[0]->record->numa, "interleave")
                    ? "Few huge pages cannot be spread evenly: set `numa: bind:N`."
                    : "Set `numa: interleave` or `numa: bind:N`.");
}

/* Returns the segment's page size as the TLB would see it on hardware. */
static int64_t segment_page_kb(const VariantResult *variant)
{
    if (!variant->first_good_trial || !variant->first_good_trial->start)
        return 0;
    const int64_t page_kb = variant->first_good_trial->start->page_size_kb;
    return variant->segment_is_on_thp ? thp_page_kb(page_kb) : page_kb;
}

static bool varies_page_size(const Results *results)
{
    int64_t seen_kb = 0;
    FOR_EACH (const VariantResult, variant, results->variants) {
        const int64_t page_kb = segment_page_kb(variant);
        if (page_kb && seen_kb && page_kb != seen_kb)
            return true;
        seen_kb = page_kb ?: seen_kb;
    }
    return false;
}

/* `backings` has Pairs: a backing, and the variants whose pages were larger than it. */
static void note_small_backing(const VariantResult *variant, GPtrArray *backings)
{
    FOR_EACH (const TrialResult, trial, variant->trials) {
        if (trial->record->status != TRIAL_OK || !trial->boot)
            continue;
        const char *backing = pairs_get(trial->boot->machine, MACHINE_BACKING);
        if (!backing || backing_page_kb(backing) >= segment_page_kb(variant))
            continue;
        const char *earlier = pairs_get(backings, backing);
        g_autofree char *names =
            g_strconcat(earlier ?: "", earlier ? ", " : "", variant->record->name, NULL);
        pairs_set(backings, backing, names);
        return;
    }
}

static void warn_of_backing(Results *results)
{
    if (!varies_page_size(results))
        return;
    g_autoptr(GPtrArray) backings = pairs_new();
    FOR_EACH (const VariantResult, variant, results->variants)
        note_small_backing(variant, backings);
    FOR_EACH (const Pair, backing, backings)
        strings_add(results->warnings,
                    "The controller backed the VM with %s, which hides part of the effect of the "
                    "larger pages of %s: in the TLB, a guest's page is no larger than the page "
                    "behind it. Set `vm: {backing: ...}` to the largest size under test.",
                    backing->name, backing->value);
}

void warn_of_environment(Results *results)
{
    warn_of_changes(results);
    warn_of_other_campaign(results);
    warn_of_placement(results);
    warn_of_backing(results);
}
