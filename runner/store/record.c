#include "store/record.h"

#include <math.h>

#include "base/text.h"

const char *trial_status_name(TrialStatus status)
{
    static const char *const names[] = {
        [TRIAL_OK] = "ok", [TRIAL_FAILED] = "failed", [TRIAL_INTERRUPTED] = "interrupted"};
    return names[status];
}

const char *failure_cause_name(FailureCause cause)
{
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_SERVER_CRASH] = "server_crash",
        [CAUSE_TARGET_LOST] = "target_lost",
        [CAUSE_CLIENT_LOST] = "client_lost",
        [CAUSE_NO_BOOT] = "no_boot",
        [CAUSE_TIMEOUT] = "timeout",
        [CAUSE_SLICES_DISTORT] = "slices_distort",
        [CAUSE_OTHER] = "other",
    };
    return names[cause];
}

const char *campaign_design_name(CampaignDesign design)
{
    return design == DESIGN_SEQUENTIAL ? "sequential" : "fixed";
}

const char *stop_reason_name(StopReason reason)
{
    static const char *const names[] = {[STOPPED_VERDICT] = "verdict", [STOPPED_BUDGET] = "budget"};
    return names[reason];
}

static void metric_free(Metric *metric)
{
    g_free(metric->name);
    g_free(metric);
}

static Metric *metrics_find(const GPtrArray *metrics, const char *name)
{
    FOR_EACH (Metric, metric, metrics)
        if (streq(metric->name, name))
            return metric;
    return NULL;
}

GPtrArray *metrics_new(void)
{
    return list_new(metric_free);
}

void metrics_add(GPtrArray *metrics, const char *name, double value)
{
    Metric *metric = metrics_find(metrics, name);
    if (!metric) {
        metric = g_new0(Metric, 1);
        metric->name = g_strdup(name);
        g_ptr_array_add(metrics, metric);
    }
    metric->value += value;
}

double metrics_get(const GPtrArray *metrics, const char *name)
{
    const Metric *metric = metrics_find(metrics, name);
    return metric ? metric->value : NAN;
}

static void stack_free(StackRecord *stack)
{
    g_free(stack->frames);
    g_free(stack);
}

void record_add_stack(ProfileRecord *profile, const char *previous, const char *stack, int samples)
{
    StackRecord record = {.samples = samples};
    for (;;) {
        const size_t length = strcspn(stack, FRAME_SEPARATOR);
        if (!stack[length] || length != strcspn(previous, FRAME_SEPARATOR) ||
            strncmp(stack, previous, length) != 0)
            break;
        record.shared_frames++;
        stack += length + 1;
        previous += length + (previous[length] != '\0');
    }
    record.frames = g_strdup(stack);
    g_ptr_array_add(profile->stacks, g_memdup2(&record, sizeof record));
}

ProfileRecord *record_add_profile(MeasurementRecord *measurement)
{
    ProfileRecord *profile = g_new(ProfileRecord, 1);
    *profile = (ProfileRecord){
        .waits = metrics_new(), .stacks = list_new(stack_free), .io = metrics_new()};
    g_ptr_array_add(measurement->profiles, profile);
    return profile;
}

static void profile_record_free(ProfileRecord *profile)
{
    g_free(profile->unit_of_work);
    g_free(profile->perf_event);
    g_free(profile->no_waits);
    g_free(profile->no_stacks);
    g_free(profile->no_kernel);
    g_ptr_array_unref(profile->waits);
    g_ptr_array_unref(profile->stacks);
    g_ptr_array_unref(profile->io);
    g_free(profile);
}

MeasurementRecord *record_add_measurement(StartRecord *start)
{
    MeasurementRecord *measurement = g_new0(MeasurementRecord, 1);
    measurement->metrics = metrics_new();
    measurement->fingerprints = pairs_new();
    measurement->progress = list_new(g_free);
    measurement->placement = list_new(g_free);
    measurement->kernel_errors = list_new(g_free);
    measurement->proof = proof_new();
    measurement->profiles = list_new(profile_record_free);
    g_ptr_array_add(start->measurements, measurement);
    return measurement;
}

void record_add_progress(MeasurementRecord *measurement, ProgressPoint point)
{
    g_ptr_array_add(measurement->progress, g_memdup2(&point, sizeof point));
}

static void measurement_free(MeasurementRecord *measurement)
{
    g_free(measurement->workload);
    g_free(measurement->script);
    g_free(measurement->server_cpus);
    g_free(measurement->client_cpus);
    g_free(measurement->log);
    g_ptr_array_unref(measurement->metrics);
    g_ptr_array_unref(measurement->fingerprints);
    g_ptr_array_unref(measurement->progress);
    g_ptr_array_unref(measurement->placement);
    g_ptr_array_unref(measurement->kernel_errors);
    g_ptr_array_unref(measurement->proof);
    g_ptr_array_unref(measurement->profiles);
    g_free(measurement);
}

StartRecord *record_add_start(BootRecord *boot)
{
    StartRecord *start = g_new0(StartRecord, 1);
    start->thp_pct = NAN;
    start->proof = proof_new();
    start->measurements = list_new(measurement_free);
    g_ptr_array_add(boot->starts, start);
    return start;
}

static void start_free(StartRecord *start)
{
    g_free(start->postgres_version);
    g_free(start->shm_type);
    g_free(start->log);
    g_ptr_array_unref(start->proof);
    g_ptr_array_unref(start->measurements);
    g_free(start);
}

BootRecord *record_add_boot(TrialRecord *trial)
{
    BootRecord *boot = g_new0(BootRecord, 1);
    boot->machine = pairs_new();
    boot->proof = proof_new();
    boot->starts = list_new(start_free);
    g_ptr_array_add(trial->boots, boot);
    return boot;
}

static void boot_free(BootRecord *boot)
{
    g_free(boot->boot_id);
    g_free(boot->cmdline);
    g_free(boot->kernel);
    g_free(boot->thp);
    g_free(boot->log);
    g_ptr_array_unref(boot->machine);
    g_ptr_array_unref(boot->proof);
    g_ptr_array_unref(boot->starts);
    g_free(boot);
}

TrialRecord *trial_record_new(void)
{
    TrialRecord *trial = g_new0(TrialRecord, 1);
    trial->phases = metrics_new();
    trial->boots = list_new(boot_free);
    return trial;
}

void trial_record_free(TrialRecord *trial)
{
    if (!trial)
        return;
    g_free(trial->uuid);
    g_free(trial->variant);
    g_free(trial->machine);
    g_free(trial->reason);
    g_free(trial->started_at);
    g_free(trial->folder);
    g_ptr_array_unref(trial->phases);
    g_ptr_array_unref(trial->boots);
    g_free(trial);
}

WorkloadRecord *record_add_workload(CampaignRecord *campaign)
{
    WorkloadRecord *workload = g_new0(WorkloadRecord, 1);
    workload->conditions = pairs_new();
    g_ptr_array_add(campaign->workloads, workload);
    return workload;
}

static void workload_record_free(WorkloadRecord *workload)
{
    g_free(workload->name);
    g_free(workload->metric);
    g_ptr_array_unref(workload->conditions);
    g_free(workload);
}

const WorkloadRecord *campaign_workload(const CampaignRecord *campaign, const char *name)
{
    FOR_EACH (const WorkloadRecord, workload, campaign->workloads)
        if (streq(workload->name, name))
            return workload;
    return NULL;
}

char *workload_setting_path(const char *workload, const char *condition)
{
    return g_strjoin(".", "workloads", workload, condition, NULL);
}

double campaign_rate(const CampaignRecord *campaign, const VariantRecord *variant,
                     const char *workload)
{
    const WorkloadRecord *record = campaign_workload(campaign, workload);
    if (!record || !pairs_get(record->conditions, CONDITION_VARIED))
        return record ? record->rate : 0;
    g_autofree char *path = workload_setting_path(workload, "rate");
    const char *own = pairs_get(variant->settings, path);
    /* The word "none" is read as 0. */
    return own ? g_ascii_strtod(own, NULL) : record->rate;
}

VariantRecord *record_add_variant(CampaignRecord *campaign)
{
    VariantRecord *variant = g_new0(VariantRecord, 1);
    variant->levels = pairs_new();
    variant->settings = pairs_new();
    variant->defaults = pairs_new();
    variant->software = pairs_new();
    g_ptr_array_add(campaign->variants, variant);
    return variant;
}

static void variant_record_free(VariantRecord *variant)
{
    g_free(variant->name);
    g_ptr_array_unref(variant->levels);
    g_ptr_array_unref(variant->settings);
    g_ptr_array_unref(variant->defaults);
    g_ptr_array_unref(variant->software);
    g_free(variant->cmdline);
    g_free(variant->system);
    g_free(variant->system_sha256);
    g_free(variant->numa);
    g_free(variant);
}

static void machine_record_free(MachineRecord *machine)
{
    g_free(machine->name);
    g_free(machine->host_file);
    g_free(machine->experiment_sha256);
    g_free(machine);
}

void record_add_machine(CampaignRecord *campaign, const MachineRecord *machine)
{
    const MachineRecord copy = {g_strdup(machine->name), g_strdup(machine->host_file),
                                g_strdup(machine->experiment_sha256)};
    g_ptr_array_add(campaign->machines, g_memdup2(&copy, sizeof copy));
}

const MachineRecord *campaign_machine(const CampaignRecord *campaign, const char *name)
{
    FOR_EACH (const MachineRecord, machine, campaign->machines)
        if (streq(machine->name, name))
            return machine;
    return NULL;
}

RoundRange campaign_rounds(const CampaignRecord *campaign)
{
    return shard_rounds(campaign->shard, (RoundRange){1, campaign->rounds});
}

RoundRange campaign_profile_rounds(const CampaignRecord *campaign)
{
    int rounds = 0;
    FOR_EACH (const ProfileStage, stage, campaign->profile_stages)
        rounds += stage->rounds;
    return shard_profile_rounds(campaign->shard, rounds);
}

void record_add_profile_stage(CampaignRecord *campaign, ProfileStage stage)
{
    g_ptr_array_add(campaign->profile_stages, g_memdup2(&stage, sizeof stage));
}

void record_add_stage(CampaignRecord *campaign, StageRecord stage)
{
    g_ptr_array_add(campaign->stages, g_memdup2(&stage, sizeof stage));
}

const StageRecord *campaign_open_stage(const CampaignRecord *campaign)
{
    const GPtrArray *stages = campaign->stages;
    return stages->len > campaign->stops->len ? stages->pdata[stages->len - 1] : NULL;
}

int campaign_first_rounds(const CampaignRecord *campaign)
{
    if (campaign->stages->len == 0)
        return campaign->rounds;
    return ((const StageRecord *)campaign->stages->pdata[0])->first_round - 1;
}

void campaign_apply_stages(CampaignRecord *campaign)
{
    if (campaign->stages->len == 0)
        return;
    campaign->design = DESIGN_SEQUENTIAL;
    const StageRecord *stage = campaign_open_stage(campaign);
    if (!stage) {
        const StopRecord *stop = campaign->stops->pdata[campaign->stops->len - 1];
        campaign->rounds = stop->rounds;
        campaign->stopped = stop->reason;
        return;
    }
    /* A pair of rounds is always finished once it has begun. */
    int begun = stage->first_round;
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        begun = MAX(begun, trial->round);
    campaign->rounds = stage->last_round ?: begun + begun % 2;
    campaign->stopped = STOPPED_NONE;
}

CampaignRecord *campaign_record_new(void)
{
    CampaignRecord *campaign = g_new0(CampaignRecord, 1);
    campaign->machines = list_new(machine_record_free);
    campaign->stages = list_new(g_free);
    campaign->stops = list_new(g_free);
    campaign->metrics = metric_list_new();
    campaign->workloads = list_new(workload_record_free);
    campaign->conditions = pairs_new();
    campaign->variants = list_new(variant_record_free);
    campaign->warnings = list_new(g_free);
    campaign->trials = list_new(trial_record_free);
    campaign->profile_stages = list_new(g_free);
    campaign->profiled_trials = list_new(trial_record_free);
    return campaign;
}

void campaign_record_free(CampaignRecord *campaign)
{
    if (!campaign)
        return;
    g_free(campaign->matrix);
    g_free(campaign->description);
    g_free(campaign->experiment_sha256);
    g_free(campaign->labrun_version);
    g_free(campaign->started_at);
    g_free(campaign->target);
    g_free(campaign->accelerator);
    g_free(campaign->machine);
    g_free(campaign->host_file);
    g_free(campaign->design_sha256);
    g_free(campaign->libvirt_uri);
    g_ptr_array_unref(campaign->machines);
    g_ptr_array_unref(campaign->stages);
    g_ptr_array_unref(campaign->stops);
    g_ptr_array_unref(campaign->metrics);
    g_ptr_array_unref(campaign->workloads);
    g_ptr_array_unref(campaign->conditions);
    g_ptr_array_unref(campaign->variants);
    g_ptr_array_unref(campaign->warnings);
    g_ptr_array_unref(campaign->trials);
    g_ptr_array_unref(campaign->profile_stages);
    g_ptr_array_unref(campaign->profiled_trials);
    g_free(campaign);
}
