#include "store/tables.h"

#include "base/secret.h"
#include "base/text.h"

/* The compiler picks the column's type from the field's, so the two cannot disagree. */
// clang-format off
#define COLUMN_TYPE(field)                                                                         \
    _Generic((field), char *: COLUMN_TEXT, const char *: COLUMN_TEXT, int: COLUMN_INT,             \
             int64_t: COLUMN_INT64, double: COLUMN_REAL, bool: COLUMN_BOOL,                        \
             TrialStatus: COLUMN_STATUS)
#define NAMED(name, Record, field) {name, COLUMN_TYPE((Record){0}.field), offsetof(Record, field), NULL}
#define PRIVATE(Record, field, hide) {#field, COLUMN_TEXT, offsetof(Record, field), hide}
// clang-format on
#define FIELD(Record, field) NAMED(#field, Record, field)
#define COLUMNS(...) ((const Column[]){__VA_ARGS__, {0}})
#define CHILDREN(...) ((const Table *const[]){__VA_ARGS__, NULL})

static char *hide_in_text(const void *record G_GNUC_UNUSED, const char *text)
{
    return secrets_hide(text);
}

static char *hide_in_check(const void *check, const char *text)
{
    return secrets_hide_value(((const Check *)check)->subject, text);
}

static char *hide_in_pair(const void *pair, const char *text)
{
    return secrets_hide_value(((const Pair *)pair)->name, text);
}

static const Column pair_columns[] = {FIELD(Pair, name), PRIVATE(Pair, value, hide_in_pair), {0}};

#define PAIRS_OF(table, owner, Record, list)                                                       \
    (&(const Table){.name = (table),                                                               \
                    .columns = pair_columns,                                                       \
                    .owner_column = (owner),                                                       \
                    .list_offset = offsetof(Record, list),                                         \
                    .record_size = sizeof(Pair)})

static const Column check_columns[] = {
    FIELD(Check, subject),
    PRIVATE(Check, expected, hide_in_check),
    PRIVATE(Check, observed, hide_in_check),
    FIELD(Check, passed),
    {0},
};

#define CHECKS_OF(owner, Record)                                                                   \
    (&(const Table){.name = "checks",                                                              \
                    .columns = check_columns,                                                      \
                    .owner_column = (owner),                                                       \
                    .list_offset = offsetof(Record, proof),                                        \
                    .record_size = sizeof(Check)})

static const Table metrics_table = {
    .name = "metrics",
    .columns = COLUMNS(FIELD(Metric, name), FIELD(Metric, value)),
    .owner_column = "measurement",
    .list_offset = offsetof(MeasurementRecord, metrics),
    .record_size = sizeof(Metric),
};

static const Table progress_table = {
    .name = "progress",
    .columns = COLUMNS(FIELD(ProgressPoint, seconds), FIELD(ProgressPoint, tps),
                       FIELD(ProgressPoint, latency_ms)),
    .owner_column = "measurement",
    .list_offset = offsetof(MeasurementRecord, progress),
    .record_size = sizeof(ProgressPoint),
};

static const Table placement_table = {
    .name = "placement",
    .columns = COLUMNS(FIELD(NodeShare, node), FIELD(NodeShare, share_pct)),
    .owner_column = "measurement",
    .list_offset = offsetof(MeasurementRecord, placement),
    .record_size = sizeof(NodeShare),
};

static const Table kernel_errors_table = {
    .name = "kernel_errors",
    .columns = COLUMNS({"line", COLUMN_TEXT, 0, hide_in_text}),
    .owner_column = "measurement",
    .list_offset = offsetof(MeasurementRecord, kernel_errors),
    .holds_strings = true,
};

static const Table waits_table = {
    .name = "waits",
    .columns = COLUMNS(FIELD(Metric, name), NAMED("microseconds", Metric, value)),
    .owner_column = "profile",
    .list_offset = offsetof(ProfileRecord, waits),
    .record_size = sizeof(Metric),
};

static const Table stacks_table = {
    .name = "stacks",
    .columns = COLUMNS(FIELD(StackRecord, shared_frames), FIELD(StackRecord, frames),
                       FIELD(StackRecord, samples)),
    .owner_column = "profile",
    .list_offset = offsetof(ProfileRecord, stacks),
    .record_size = sizeof(StackRecord),
};

static const Table io_table = {
    .name = "io",
    .columns = COLUMNS(FIELD(Metric, name), FIELD(Metric, value)),
    .owner_column = "profile",
    .list_offset = offsetof(ProfileRecord, io),
    .record_size = sizeof(Metric),
};

static void *add_profile(void *measurement)
{
    return record_add_profile(measurement);
}

static const Table profiles_table = {
    .name = "profiles",
    .columns = COLUMNS(FIELD(ProfileRecord, work), FIELD(ProfileRecord, unit_of_work),
                       FIELD(ProfileRecord, wait_sample_us), FIELD(ProfileRecord, stack_sample_us),
                       FIELD(ProfileRecord, lost_pct), FIELD(ProfileRecord, perf_event),
                       FIELD(ProfileRecord, no_waits), FIELD(ProfileRecord, no_stacks),
                       FIELD(ProfileRecord, no_kernel)),
    .children = CHILDREN(&waits_table, &stacks_table, &io_table),
    .owner_column = "measurement",
    .list_offset = offsetof(MeasurementRecord, profiles),
    .add = add_profile,
};

static void *add_measurement(void *start)
{
    return record_add_measurement(start);
}

static const Table measurements_table = {
    .name = "measurements",
    .columns = COLUMNS(FIELD(MeasurementRecord, workload), FIELD(MeasurementRecord, scale),
                       FIELD(MeasurementRecord, clients), FIELD(MeasurementRecord, script),
                       FIELD(MeasurementRecord, threads), FIELD(MeasurementRecord, cpus),
                       FIELD(MeasurementRecord, writes), FIELD(MeasurementRecord, server_cpus),
                       FIELD(MeasurementRecord, client_cpus), FIELD(MeasurementRecord, log)),
    .children = CHILDREN(&metrics_table, &progress_table, &placement_table, &kernel_errors_table,
                         PAIRS_OF("fingerprints", "measurement", MeasurementRecord, fingerprints),
                         CHECKS_OF("measurement", MeasurementRecord), &profiles_table),
    .owner_column = "start",
    .list_offset = offsetof(StartRecord, measurements),
    .add = add_measurement,
};

static void *add_start(void *boot)
{
    return record_add_start(boot);
}

static const Table starts_table = {
    .name = "starts",
    .columns = COLUMNS(FIELD(StartRecord, postgres_version), FIELD(StartRecord, shm_type),
                       FIELD(StartRecord, page_size_kb), FIELD(StartRecord, segment_bytes),
                       FIELD(StartRecord, thp_pct), FIELD(StartRecord, log)),
    .children = CHILDREN(CHECKS_OF("start", StartRecord), &measurements_table),
    .owner_column = "boot",
    .list_offset = offsetof(BootRecord, starts),
    .add = add_start,
};

static const Table machine_table = {
    .name = "machine_facts",
    .columns = COLUMNS(FIELD(Pair, name), FIELD(Pair, value)),
    .owner_column = "boot",
    .list_offset = offsetof(BootRecord, machine),
    .record_size = sizeof(Pair),
};

static void *add_boot(void *trial)
{
    return record_add_boot(trial);
}

static const Table boots_table = {
    .name = "boots",
    .columns = COLUMNS(FIELD(BootRecord, boot_id), PRIVATE(BootRecord, cmdline, hide_in_text),
                       FIELD(BootRecord, kernel), FIELD(BootRecord, thp), FIELD(BootRecord, log)),
    .children = CHILDREN(&machine_table, CHECKS_OF("boot", BootRecord), &starts_table),
    .owner_column = "trial",
    .list_offset = offsetof(TrialRecord, boots),
    .add = add_boot,
};

static const Table phases_table = {
    .name = "phases",
    .columns = COLUMNS(FIELD(Metric, name), NAMED("seconds", Metric, value)),
    .owner_column = "trial",
    .list_offset = offsetof(TrialRecord, phases),
    .record_size = sizeof(Metric),
};

static void *add_trial(void *owner)
{
    CampaignRecord *campaign = owner;
    TrialRecord *trial = trial_record_new();
    g_ptr_array_add(campaign->trials, trial);
    return trial;
}

const Table trials_table = {
    .name = "trials",
    .columns = COLUMNS(FIELD(TrialRecord, uuid), NAMED("variant_name", TrialRecord, variant),
                       FIELD(TrialRecord, machine), FIELD(TrialRecord, round),
                       FIELD(TrialRecord, round_attempt), FIELD(TrialRecord, attempt),
                       FIELD(TrialRecord, status),
                       {"cause", COLUMN_CAUSE, offsetof(TrialRecord, cause), NULL},
                       FIELD(TrialRecord, will_repeat), PRIVATE(TrialRecord, reason, hide_in_text),
                       FIELD(TrialRecord, started_at), FIELD(TrialRecord, seconds),
                       FIELD(TrialRecord, pgbench_seconds), FIELD(TrialRecord, slice_ms),
                       FIELD(TrialRecord, is_profiled), FIELD(TrialRecord, folder)),
    .children = CHILDREN(&phases_table, &boots_table),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, trials),
    .add = add_trial,
};

/* `resume` compares these hashes, so they must not be hidden as if x.so were a custom setting. */
static const Table software_table = {
    .name = "software",
    .columns = COLUMNS(FIELD(Pair, name), FIELD(Pair, value)),
    .owner_column = "variant",
    .list_offset = offsetof(VariantRecord, software),
    .record_size = sizeof(Pair),
};

static const Table levels_table = {
    .name = "levels",
    .columns = COLUMNS(NAMED("factor", Pair, name), NAMED("level", Pair, value)),
    .owner_column = "variant",
    .list_offset = offsetof(VariantRecord, levels),
    .record_size = sizeof(Pair),
};

static void *add_variant(void *campaign)
{
    return record_add_variant(campaign);
}

static const Table variants_table = {
    .name = "variants",
    .columns = COLUMNS(FIELD(VariantRecord, name), PRIVATE(VariantRecord, cmdline, hide_in_text),
                       FIELD(VariantRecord, system), FIELD(VariantRecord, system_sha256),
                       FIELD(VariantRecord, numa), FIELD(VariantRecord, preloads_hugetlb)),
    .children = CHILDREN(&levels_table, PAIRS_OF("settings", "variant", VariantRecord, settings),
                         PAIRS_OF("defaults", "variant", VariantRecord, defaults), &software_table),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, variants),
    .add = add_variant,
};

static void *add_workload(void *campaign)
{
    return record_add_workload(campaign);
}

static const Table workloads_table = {
    .name = "workloads",
    .columns = COLUMNS(FIELD(WorkloadRecord, name), FIELD(WorkloadRecord, metric),
                       FIELD(WorkloadRecord, rate)),
    .children = CHILDREN(PAIRS_OF("workload_conditions", "workload", WorkloadRecord, conditions)),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, workloads),
    .add = add_workload,
};

static const Table metric_kinds_table = {
    .name = "metric_kinds",
    .columns = COLUMNS(FIELD(MetricKind, name), FIELD(MetricKind, label), FIELD(MetricKind, unit),
                       {"better", COLUMN_BETTER, offsetof(MetricKind, better), NULL},
                       FIELD(MetricKind, comparable), FIELD(MetricKind, explains),
                       FIELD(MetricKind, brief), FIELD(MetricKind, is_throughput)),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, metrics),
    .record_size = sizeof(MetricKind),
};

static const Table warnings_table = {
    .name = "warnings",
    .columns = COLUMNS({"message", COLUMN_TEXT, 0, hide_in_text}),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, warnings),
    .holds_strings = true,
};

const Table report_warnings_table = {
    .name = "report_warnings",
    .columns = COLUMNS({"message", COLUMN_TEXT, 0, hide_in_text}),
    .owner_column = "campaign",
    .holds_strings = true,
};

const Table machines_table = {
    .name = "machines",
    .columns = COLUMNS(FIELD(MachineRecord, name), FIELD(MachineRecord, host_file),
                       FIELD(MachineRecord, experiment_sha256)),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, machines),
    .record_size = sizeof(MachineRecord),
};

const Table stages_table = {
    .name = "stages",
    .columns = COLUMNS(FIELD(StageRecord, first_round), FIELD(StageRecord, last_round),
                       FIELD(StageRecord, budget_seconds)),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, stages),
    .record_size = sizeof(StageRecord),
};

const Table stops_table = {
    .name = "stops",
    .columns = COLUMNS(FIELD(StopRecord, rounds),
                       {"reason", COLUMN_STOP_REASON, offsetof(StopRecord, reason), NULL}),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, stops),
    .record_size = sizeof(StopRecord),
};

const Table profile_stages_table = {
    .name = "profile_stages",
    .columns = COLUMNS(FIELD(ProfileStage, rounds), FIELD(ProfileStage, is_extension)),
    .owner_column = "campaign",
    .list_offset = offsetof(CampaignRecord, profile_stages),
    .record_size = sizeof(ProfileStage),
};

const Table campaign_table = {
    .name = "campaign",
    .columns = COLUMNS(FIELD(CampaignRecord, matrix), FIELD(CampaignRecord, description),
                       FIELD(CampaignRecord, experiment_sha256),
                       FIELD(CampaignRecord, labrun_version), FIELD(CampaignRecord, started_at),
                       FIELD(CampaignRecord, target), FIELD(CampaignRecord, accelerator),
                       FIELD(CampaignRecord, machine), FIELD(CampaignRecord, host_file),
                       FIELD(CampaignRecord, seed), FIELD(CampaignRecord, rounds),
                       FIELD(CampaignRecord, margin_pct), FIELD(CampaignRecord, quick),
                       FIELD(CampaignRecord, design_sha256), FIELD(CampaignRecord, libvirt_uri),
                       NAMED("shard_number", CampaignRecord, shard.number),
                       NAMED("shard_count", CampaignRecord, shard.count)),
    .children =
        CHILDREN(&warnings_table, &machines_table, &stages_table, &stops_table, &metric_kinds_table,
                 &workloads_table, PAIRS_OF("conditions", "campaign", CampaignRecord, conditions),
                 &profile_stages_table, &variants_table, &trials_table),
};

char *table_column_names(const Table *table)
{
    GString *names = g_string_new(NULL);
    for (const Column *column = table->columns; column->name; column++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", column->name);
    return g_string_free(names, false);
}
