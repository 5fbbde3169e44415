/* `labrun merge`: joins the results of a schedule's shards. */
#include "results/results_folder.h"

#include "base/file.h"
#include "base/text.h"
#include "config/matrix.h"
#include "results/identity.h"
#include "store/store.h"

typedef struct {
    const char *folder;
    CampaignRecord *record;
} ShardResults;

/* A stored attempt, and the shard that it comes from. */
typedef struct {
    const ShardResults *shard;
    TrialRecord *trial;
} ShardTrial;

static void shard_results_free(ShardResults *shard)
{
    campaign_record_free(shard->record);
    g_free(shard);
}

static char *find_mismatch(const CampaignRecord *a, const CampaignRecord *b)
{
    if (a->shard.count && b->shard.count && a->shard.count != b->shard.count)
        return g_strdup_printf("one is from a split into %d shards, and the other into %d",
                               a->shard.count, b->shard.count);
    if (a->profile_stages->len != b->profile_stages->len)
        return g_strdup("they differ in their profiled rounds");
    return find_other_design(a, b);
}

static bool add_shard(GPtrArray *shards, const char *folder, GError **error)
{
    g_autoptr(CampaignRecord) record = store_read(folder, error);
    if (!record)
        return false;
    if (record->machines->len == 0 || record->design == DESIGN_SEQUENTIAL)
        return fail(error, ERROR_INPUT,
                    "%s is a campaign of its own, not a shard" HINT
                    "merge joins runs of --shard K/N; `labrun compare` sets campaigns side by side",
                    folder);
    FOR_EACH (const ShardResults, other, shards) {
        g_autofree char *mismatch = find_mismatch(other->record, record);
        if (mismatch)
            return fail(error, ERROR_INPUT,
                        "%s and %s are not shards of one schedule: %s" HINT
                        "give every shard the same matrix, options, --seed and software",
                        other->folder, folder, mismatch);
    }
    const ShardResults shard = {folder, g_steal_pointer(&record)};
    g_ptr_array_add(shards, g_memdup2(&shard, sizeof shard));
    return true;
}

static int by_round(const void *a, const void *b)
{
    const TrialRecord *first = ((const ShardTrial *)a)->trial;
    const TrialRecord *second = ((const ShardTrial *)b)->trial;
    return first->is_profiled - second->is_profiled ?: first->round - second->round;
}

/*
 * An attempt that is in several folders is taken once. Two different runs of one attempt are
 * refused, since any choice between them could bias the result.
 */
static GArray *gather_trials(const GPtrArray *shards, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(ShardTrial));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const ShardResults, shard, shards) {
        g_autoptr(GPtrArray) trials = g_ptr_array_new();
        g_ptr_array_extend(trials, shard->record->trials, NULL, NULL);
        g_ptr_array_extend(trials, shard->record->profiled_trials, NULL, NULL);
        FOR_EACH (TrialRecord, trial, trials) {
            g_autofree char *key = g_strdup_printf("%d %d %d %s", trial->is_profiled, trial->round,
                                                   trial->attempt, trial->variant);
            const unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
            const ShardTrial *known = place ? &g_array_index(entries, ShardTrial, place - 1) : NULL;
            if (known && !streq(known->trial->uuid, trial->uuid)) {
                error_set(error, ERROR_INPUT,
                          "%s and %s are two different runs of %sround %d" HINT
                          "leave one of the two out, but do not choose it by its figures",
                          known->shard->folder, shard->folder,
                          trial->is_profiled ? "profiled " : "", trial->round);
                return NULL;
            }
            if (known)
                continue;
            g_array_append_vals(entries, &((ShardTrial){shard, trial}), 1);
            g_hash_table_insert(places, g_steal_pointer(&key), GUINT_TO_POINTER(entries->len));
        }
    }
    g_array_sort(entries, by_round);
    return g_steal_pointer(&entries);
}

static bool copy_if_present(const char *from, const char *to, const char *name, GError **error)
{
    g_autofree char *source = path_join(from, name);
    g_autofree char *destination = path_join(to, name);
    return !file_exists(source) || tree_copy(source, destination, error);
}

static bool copy_files(const ShardResults *first, const GArray *entries, const char *out,
                       GError **error)
{
    for (const char *const *name =
             ARGV(SAVED_MATRIX_FILE, SAVED_INPUTS_FOLDER, LOCKS_FOLDER, BUILDS_FILE);
         *name; name++)
        if (!copy_if_present(first->folder, out, *name, error))
            return false;
    FOR_EACH_VALUE (const ShardTrial, entry, entries) {
        /* The shard may come from a stranger, so its paths must not lead out of the folder. */
        const char *logs = entry->trial->folder ?: "";
        if (g_regex_match_simple("^" TRIALS_FOLDER "/(" PROFILED_PREFIX ")?[0-9][^/]*\\z", logs,
                                 G_REGEX_RAW, 0) &&
            !copy_if_present(entry->shard->folder, out, logs, error))
            return false;
    }
    return true;
}

/* The merged campaign takes its record from the first shard. */
static bool write_database(const GPtrArray *shards, const GArray *entries, const char *out,
                           GError **error)
{
    CampaignRecord *first = ((const ShardResults *)shards->pdata[0])->record;
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    FOR_EACH_VALUE (const ShardTrial, entry, entries)
        g_ptr_array_add(trials, entry->trial);
    char *started_at = first->started_at;
    FOR_EACH (const ShardResults, shard, shards) {
        FOR_EACH (const MachineRecord, machine, shard->record->machines)
            if (!campaign_machine(first, machine->name))
                record_add_machine(first, machine);
        FOR_EACH (const char, warning, shard->record->warnings)
            strings_add_once(first->warnings, warning);
        if (g_strcmp0(shard->record->started_at, started_at) < 0)
            started_at = shard->record->started_at;
    }

    CampaignRecord whole = *first;
    whole.shard = (Shard){0};
    whole.started_at = started_at;
    whole.trials = trials;
    g_autoptr(Store) store = store_create(out, &whole, error);
    return store != NULL;
}

bool merge_shards(const char *const *folders, const char *out, GError **error)
{
    g_autoptr(GPtrArray) shards = list_new(shard_results_free);
    for (; *folders; folders++)
        if (!add_shard(shards, *folders, error))
            return false;
    g_autoptr(GArray) entries = gather_trials(shards, error);
    if (!entries || !results_check_free(out, error))
        return false;

    FOR_EACH (const ShardResults, shard, shards)
        results_keep_private(shard->folder, out);
    g_autoptr(Journal) journal = journal_open(error);
    g_autoptr(ResultsLock) results_lock =
        journal ? results_lock_take_new(out, journal, error) : NULL;
    g_autofree char *mark = path_join(out, MERGING_FILE);
    return results_lock && file_write(mark, "", error) &&
           copy_files(shards->pdata[0], entries, out, error) &&
           write_database(shards, entries, out, error) && tree_remove(mark, error);
}
