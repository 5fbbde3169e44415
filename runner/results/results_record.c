#include "results/results_record.h"

#include "base/file.h"
#include "base/text.h"
#include "results/identity.h"
#include "results/rerun.h"
#include "results/results_folder.h"
#include "store/describe.h"

static char *timestamp(void)
{
    g_autoptr(GDateTime) moment = g_date_time_new_now_utc();
    return g_date_time_format(moment, "%Y-%m-%dT%H:%M:%SZ");
}

static void describe_variant(VariantRecord *record, const Matrix *matrix, const Variant *variant,
                             const System *system)
{
    record->name = g_strdup(variant->name);
    record->cmdline = g_strdup(variant->applied.cmdline);
    record->system = g_strdup(system->name);
    record->system_sha256 = g_strdup(system->id);
    record->numa = g_strdup(numa_name(variant->applied.numa).text);
    record->preloads_hugetlb = variant->applied.sysv_page_shift != 0;
    for (unsigned i = 0; i < variant->levels->len; i++) {
        const Node *factor = matrix->factors->children->pdata[i];
        const Node *level = variant->levels->pdata[i];
        pairs_set(record->levels, factor->key, level->key);
    }
    record_settings(record, variant);
    FOR_EACH (const Pair, setting, variant->defaults)
        pairs_set(record->defaults, setting->name, setting->value);
    if (system->software)
        FOR_EACH (const Pair, file, system->software)
            pairs_set(record->software, file->name, file->value);
}

static CampaignRecord *describe_campaign(const char *folder, const Plan *plan, Target *target)
{
    const Matrix *matrix = plan->matrix;
    CampaignRecord *record = campaign_record_new();
    record->matrix = g_strdup(matrix->name);
    record->description = g_strdup(matrix->description);
    record->experiment_sha256 = experiment_sha256(plan, target);
    record->labrun_version = g_strdup(LABRUN_VERSION);
    record->started_at = timestamp();
    record->target = g_strdup(target->kind);
    record->accelerator = g_strdup(target->accelerator);
    record->machine = g_strdup(target->machine);
    record->host_file = target->host_file ? g_canonicalize_filename(target->host_file, NULL) : NULL;
    record->seed = plan->seed;
    if (matrix->has_auto_rounds)
        record_add_stage(record, (StageRecord){1, 0, matrix->budget_seconds});
    else
        record->rounds = matrix->rounds;
    if (matrix->profile_rounds > 0)
        record_add_profile_stage(record, (ProfileStage){.rounds = matrix->profile_rounds});
    record->margin_pct = matrix->margin_pct;
    record->quick = matrix->quick;
    record->design_sha256 = design_sha256(folder, plan, target);
    record->libvirt_uri = g_strdup(target->libvirt_uri);
    record->shard = plan->shard;
    FOR_EACH (const char, warning, plan->warnings)
        strings_add_once(record->warnings, warning);
    FOR_EACH (const Pair, condition, plan->conditions)
        pairs_set(record->conditions, condition->name, condition->value);
    FOR_EACH (const Variant, variant, plan->variants)
        describe_variant(record_add_variant(record), matrix, variant,
                         target->ops->system_of(target, variant));
    record_workloads(record, plan->variants);
    return record;
}

static bool save_locks(const char *folder, const Plan *plan, Target *target, GError **error)
{
    g_autofree char *locks = path_join(folder, LOCKS_FOLDER);
    g_autoptr(GPtrArray) saved = list_new(g_free);
    FOR_EACH (const Variant, variant, plan->variants) {
        const System *system = target->ops->system_of(target, variant);
        if (!system->lock || strings_contain(saved, system->lock))
            continue;
        strings_add_once(saved, system->lock);

        /* Two recipes in different folders may share a name. */
        g_autofree char *plain = g_strdup_printf("%s/%s.lock", locks, system->name);
        g_autofree char *unique =
            g_strdup_printf("%s/%s-%.8s.lock", locks, system->name, system->id);
        if (!folder_make(locks, error) ||
            !file_copy(system->lock, file_exists(plain) ? unique : plain, error))
            return false;
    }
    return true;
}

static bool save_builds(const char *folder, const Plan *plan, Target *target, GError **error)
{
    g_autoptr(json_t) document = json_document();
    json_t *builds = json_object();
    json_object_set_new(document, "builds", builds);
    FOR_EACH (const Variant, variant, plan->variants) {
        const System *system = target->ops->system_of(target, variant);
        if (system->build)
            json_object_set(builds, variant->name, system->build);
    }
    g_autofree char *path = path_join(folder, BUILDS_FILE);
    return json_object_size(builds) == 0 || json_save(document, path, error);
}

/* If a setup's input cannot be tracked, the cache keeps its data under the campaign's own id. */
static bool save_data_ids(const char *folder, const Plan *plan, GError **error)
{
    g_autoptr(json_t) ids = json_object();
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        if (workload->setup && workload->setup->untracked_at)
            json_object_set_new(ids, workload->name, json_text(workload->setup->campaign_id));
    g_autofree char *path = path_join(folder, DATA_IDS_FILE);
    return json_object_size(ids) == 0 || json_save(ids, path, error);
}

void results_recall_data(const char *folder, const CampaignRecord *earlier, const Plan *plan)
{
    g_autofree char *path = path_join(folder, DATA_IDS_FILE);
    g_autoptr(json_t) ids = json_load_file(path, 0, NULL);
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        Setup *setup = workload->setup;
        if (!setup)
            continue;
        const char *id = json_get_text(ids, workload->name);
        if (id) {
            g_free(setup->campaign_id);
            setup->campaign_id = g_strdup(id);
        }
        /* Each of several machines loads its own data anyway, and runs whole rounds on it. */
        setup->has_trials = earlier->trials->len > 0 && earlier->machines->len == 0;
    }
}

Store *results_create(const char *folder, const char *inputs, const Plan *plan, Target *target,
                      bool is_shared, GError **error)
{
    matrix_keep_private(plan->matrix, folder);
    rerun_warn_of_changes(plan, target);
    /* The database comes last, so a folder that has one also has all that `resume` needs. */
    if (!tree_copy(inputs, folder, error) || !save_locks(folder, plan, target, error) ||
        !save_builds(folder, plan, target, error) || !save_data_ids(folder, plan, error))
        return NULL;
    g_autoptr(CampaignRecord) campaign = describe_campaign(folder, plan, target);
    g_autofree char *sha256 = machine_experiment_sha256(campaign);
    if (is_shared)
        record_add_machine(campaign,
                           &(MachineRecord){campaign->machine, campaign->host_file, sha256});
    return store_create(folder, campaign, error);
}

static Store *reopen_for(const char *folder, const CampaignRecord *earlier,
                         const CampaignRecord *now, GError **error)
{
    results_keep_private(folder, folder);
    g_autofree char *sha256 = machine_experiment_sha256(now);
    const MachineRecord machine = {now->machine, now->host_file, sha256};
    g_autoptr(Store) store = store_reopen(folder, error);
    const bool joins = earlier->machines->len > 0 && !campaign_machine(earlier, machine.name);
    if (!store || (joins && !store_add_machine(store, &machine, error)))
        return NULL;
    return g_steal_pointer(&store);
}

static Store *reopen_to(const char *verb, const char *folder, const CampaignRecord *earlier,
                        const Plan *plan, Target *target, GError **error)
{
    g_autoptr(CampaignRecord) now = describe_campaign(folder, plan, target);
    g_autofree char *change = find_change(earlier, now, target);
    if (!change)
        return reopen_for(folder, earlier, now, error);
    if (earlier->machines->len > 0 && !campaign_machine(earlier, now->machine)) {
        error_set(error, ERROR_INPUT,
                  "%s cannot join the machines of %s: %s" HINT
                  "trials of two experiments must not be mixed; choose a machine like the others",
                  now->machine, folder, change);
        return NULL;
    }
    error_set(error, ERROR_INPUT,
              "cannot %s %s: %s" HINT
              "trials of two experiments must not be mixed. Undo the change (the lock files of the "
              "campaign's images are in " LOCKS_FOLDER
              "/), or start anew with `labrun --matrix %s`",
              verb, folder, change, folder);
    return NULL;
}

Store *results_reopen(const char *folder, const CampaignRecord *earlier, const Plan *plan,
                      Target *target, GError **error)
{
    return reopen_to("resume", folder, earlier, plan, target, error);
}

Store *results_extend(const char *folder, const CampaignRecord *earlier, const StageRecord *stage,
                      const ProfileStage *profile, const Plan *plan, Target *target, GError **error)
{
    g_autoptr(Store) store = reopen_to("extend", folder, earlier, plan, target, error);
    if (!store || (stage && !store_add_stage(store, stage, error)) ||
        (profile && !store_add_profile_stage(store, profile, error)))
        return NULL;
    return g_steal_pointer(&store);
}

char *results_trial_folder(const ScheduledTrial *scheduled, unsigned number, int attempt)
{
    g_autofree char *name = g_strcanon(g_strndup(scheduled->variant->name, 100),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+", '-');
    const char *kind = scheduled->is_profiled ? PROFILED_PREFIX : "";
    return attempt == 1
               ? g_strdup_printf(TRIALS_FOLDER "/%s%03u-%s", kind, number, name)
               : g_strdup_printf(TRIALS_FOLDER "/%s%03u.%d-%s", kind, number, attempt, name);
}

TrialRecord *results_begin_trial(const Target *target, const ScheduledTrial *scheduled,
                                 unsigned number, int attempt)
{
    TrialRecord *trial = trial_record_new();
    trial->uuid = g_uuid_string_random();
    trial->variant = g_strdup(scheduled->variant->name);
    trial->machine = g_strdup(target->machine);
    trial->round = scheduled->round;
    trial->is_profiled = scheduled->is_profiled;
    trial->round_attempt = 1;
    trial->attempt = attempt;
    trial->status = TRIAL_OK;
    trial->started_at = timestamp();
    trial->folder = results_trial_folder(scheduled, number, attempt);
    return trial;
}
