/*
 * What a campaign stores: trial -> boots -> server starts -> measurements, each with its proof.
 *
 * Records own their strings, which are NULL where unknown. Logs are paths relative to the results.
 */
#pragma once

#include "plan/shard.h"
#include "probe/placement.h"
#include "probe/proof.h"

typedef struct {
    char *name;
    double value;
} Metric;

/* One of pgbench's progress lines: the interval since the line before. */
typedef struct {
    double seconds; /* from the start of the run to the end of the interval */
    double tps;
    double latency_ms; /* NAN where no transaction ended */
} ProgressPoint;

typedef struct {
    char *workload;
    int scale;
    int clients;
    char *script;      /* the name of one of pgbench's own, or NULL */
    int threads;       /* pgbench's */
    int cpus;          /* the target's; 0 where unknown */
    bool writes;       /* the workload changes rows */
    char *server_cpus; /* a list; NULL where not pinned */
    char *client_cpus; /* likewise */
    char *log;
    GPtrArray *metrics;       /* Metric, named in base/metrics.h */
    GPtrArray *progress;      /* ProgressPoint, in order; a run of a second or two may have none */
    GPtrArray *placement;     /* NodeShare: where the segment lay as the run ended */
    GPtrArray *kernel_errors; /* strings: what the kernel logged during the run */
    GPtrArray *proof;         /* of the run, and of the state after it */
} MeasurementRecord;

typedef struct {
    char *postgres_version;
    char *shm_type;
    int64_t page_size_kb; /* 0 where unknown */
    int64_t segment_bytes;
    char *log;
    GPtrArray *proof;
    GPtrArray *measurements;
} StartRecord;

typedef struct {
    char *boot_id;
    char *cmdline;
    char *kernel;
    char *thp;
    char *log;
    GPtrArray *machine; /* Pair: the CPU, its governor and so on; a value may be NULL */
    GPtrArray *proof;
    GPtrArray *starts;
} BootRecord;

typedef enum {
    TRIAL_OK,
    TRIAL_FAILED,
    TRIAL_INTERRUPTED,
} TrialStatus;

/* Why an attempt failed. */
typedef enum {
    CAUSE_NONE,         /* it did not fail */
    CAUSE_SERVER_CRASH, /* PostgreSQL or one of its processes died */
    CAUSE_TARGET_LOST,  /* after its boot, the target panicked, hung or dropped the connection */
    CAUSE_NO_BOOT,
    CAUSE_TIMEOUT, /* a step passed its deadline */
    CAUSE_OTHER,   /* such as a failed proof, an aborted client or a failed hook */
    CAUSE_COUNT,
} FailureCause;

typedef struct {
    char *uuid;
    char *variant;
    char *machine;
    int round;
    int round_attempt; /* trials pair only within one attempt at a round, on one machine */
    int attempt;
    TrialStatus status;
    FailureCause cause;
    bool will_repeat; /* every later trial of the variant on this machine would fail alike */
    char *reason;     /* may have several lines */
    char *started_at;
    double seconds;
    double pgbench_seconds; /* warm-ups included */
    char *folder;
    GPtrArray *phases; /* Metric: the seconds spent in each phase */
    GPtrArray *boots;
} TrialRecord;

typedef struct {
    char *name;
    GPtrArray *levels; /* Pair: factor and level, in the matrix's order */
    char *cmdline;
    char *system; /* the image's name */
    char *system_sha256;
    char *numa;
    bool preloads_hugetlb; /* sysv_hugetlb took effect, which stock PostgreSQL cannot do */
    GPtrArray *settings;   /* Pair: what the matrix asks of it, by path, as "postgres.work_mem" */
    GPtrArray *defaults;   /* Pair: its server's defaults, where the variants' servers differ */
    GPtrArray *software;   /* Pair: its programs and libraries, with their hashes */
} VariantRecord;

typedef struct {
    char *name;
    char *metric; /* by which it is judged, unless the report is asked for another */
    double rate;  /* the limit on tps, of all clients together; 0 for none */
    /* Pair: the keys that decide what it measures, but for scale and clients; see describe.h. */
    GPtrArray *conditions;
} WorkloadRecord;

typedef struct {
    char *name;
    char *host_file;
    char *experiment_sha256; /* as on this machine */
} MachineRecord;

typedef struct {
    char *matrix;
    char *description;
    char *experiment_sha256;
    char *labrun_version;
    char *started_at;
    char *target;
    char *accelerator;
    char *machine;
    char *host_file; /* its absolute path; NULL for other targets */
    int64_t seed;
    int rounds;
    double margin_pct;
    bool quick;
    char *design_sha256; /* what all its machines must have in common */
    char *libvirt_uri;   /* NULL for the embedded driver */
    Shard shard;
    GPtrArray *machines;   /* MachineRecord; none unless its rounds may run on several */
    GPtrArray *workloads;  /* WorkloadRecord */
    GPtrArray *conditions; /* Pair: what labrun chose or held equal for all variants, in words */
    GPtrArray *variants;   /* VariantRecord; the first is the baseline */
    GPtrArray *warnings;   /* strings */
    GPtrArray *trials;     /* TrialRecord, in the order in which they ran; filled by store_read */
} CampaignRecord;

const char *trial_status_name(TrialStatus status);
/* NULL for CAUSE_NONE. */
const char *failure_cause_name(FailureCause cause);

CampaignRecord *campaign_record_new(void);
void campaign_record_free(CampaignRecord *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CampaignRecord, campaign_record_free)

/* Those that it plans: all, or a shard's. */
RoundRange campaign_rounds(const CampaignRecord *campaign);
/* NULL if none of that name has joined. */
const MachineRecord *campaign_machine(const CampaignRecord *campaign, const char *name);
/* NULL if the results do not describe that workload. */
const WorkloadRecord *campaign_workload(const CampaignRecord *campaign, const char *name);

TrialRecord *trial_record_new(void);
void trial_record_free(TrialRecord *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialRecord, trial_record_free)

/* Each appends an empty record to its parent, which owns it. */
WorkloadRecord *record_add_workload(CampaignRecord *campaign);
VariantRecord *record_add_variant(CampaignRecord *campaign);
BootRecord *record_add_boot(TrialRecord *trial);
StartRecord *record_add_start(BootRecord *boot);
MeasurementRecord *record_add_measurement(StartRecord *start);

void record_add_machine(CampaignRecord *campaign, const MachineRecord *machine);
void record_add_progress(MeasurementRecord *measurement, ProgressPoint point);

GPtrArray *metrics_new(void);
/* Adds `value` to the metric, which starts at 0. */
void metrics_add(GPtrArray *metrics, const char *name, double value);
/* NAN where there is none. */
double metrics_get(const GPtrArray *metrics, const char *name);
