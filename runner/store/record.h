/*
 * The records that a campaign stores. A trial has boots, a boot has starts of the server, and a
 * start has measurements. Each boot, start and measurement has its own proof.
 *
 * Records own their strings, which are NULL where unknown. Logs are paths relative to the results.
 */
#pragma once

#include "base/metrics.h"
#include "plan/shard.h"
#include "probe/placement.h"
#include "probe/proof.h"

typedef struct {
    char *name;
    double value;
} Metric;

/* One of pgbench's progress lines, which covers the interval since the previous line. */
typedef struct {
    double seconds; /* from the start of the run to the end of the interval */
    double tps;
    double latency_ms; /* NAN where no transaction ended */
} ProgressPoint;

/* The fingerprints of a query, by which the analysis tells whether variants did the same work. */
#define FINGERPRINT_ANSWER "answer_sha256"
#define FINGERPRINT_ROWS "answer_rows"
#define FINGERPRINT_PLAN "plan_sha256"

#define FRAME_SEPARATOR ";"
/* Flame graph viewers know a function of the kernel by this suffix. */
#define KERNEL_FRAME_SUFFIX "_[k]"
/* The root of the stacks that could not be unwound as far as main. */
#define PARTIAL_STACK_FRAME "[partial stack]"

/* A call stack, from main inwards. Stacks are long and alike, so each keeps only what is new. */
typedef struct {
    char *frames;      /* the frames after the shared ones, with FRAME_SEPARATOR between them */
    int shared_frames; /* the number of frames with which it begins as the previous stack does */
    int samples;
} StackRecord;

/* The unit of a load that runs for a fixed time and counts nothing. Its times cannot be compared.
 */
#define UNCOUNTED_WORK "second"
/* The unit of a query whose own \timing may leave out statements, which are sampled all the same.
 */
#define PARTLY_TIMED_WORK "script"

/* What the observers saw of a measurement. Its times and counts are those of the whole of it. */
typedef struct {
    double work;        /* the number of its transactions, or of what stands for them */
    char *unit_of_work; /* "transaction", "operation", "run", or one of the two above */
    /* The time for which one sample stands; 0 where there are no samples of that kind. */
    double wait_sample_us;
    double stack_sample_us;
    double lost_pct; /* the share of its samples that perf lost */
    char *perf_event;
    /* Clauses that say why something could not be sampled, or NULL. */
    char *no_waits;
    char *no_stacks;
    char *no_kernel;
    GPtrArray *waits;  /* Metric: the microseconds of all sessions on each wait event */
    GPtrArray *stacks; /* StackRecord */
    GPtrArray *io;     /* Metric: the counts of the server and of its disk */
} ProfileRecord;

typedef struct {
    char *workload;
    int scale;
    int clients;       /* 0 for a kind of workload that has none */
    char *script;      /* the name of a built-in script of pgbench, or NULL */
    int threads;       /* the number of pgbench's threads */
    int cpus;          /* the number of the target's CPUs; 0 where unknown */
    bool writes;       /* the workload changes rows */
    char *server_cpus; /* a CPU list such as 0-3; NULL where the server is not pinned */
    char *client_cpus; /* a CPU list; NULL where pgbench is not pinned */
    char *log;
    GPtrArray *metrics;       /* Metric, named as in CampaignRecord.metrics */
    GPtrArray *fingerprints;  /* Pair, named by a FINGERPRINT_ constant */
    GPtrArray *progress;      /* ProgressPoint, in order; a run of a second or two may have none */
    GPtrArray *placement;     /* NodeShare: where the segment lay as the run ended */
    GPtrArray *kernel_errors; /* strings: what the kernel logged during the run */
    GPtrArray *proof;         /* the checks of the run, and of the state after it */
    GPtrArray *profiles;      /* ProfileRecord: one in a profiled trial, and else none */
} MeasurementRecord;

typedef struct {
    char *postgres_version;
    char *shm_type;
    int64_t page_size_kb; /* 0 where unknown */
    int64_t segment_bytes;
    double thp_pct; /* the share of the segment on transparent huge pages; NAN where unknown */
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
    CAUSE_NONE,         /* the attempt did not fail */
    CAUSE_SERVER_CRASH, /* PostgreSQL or one of its processes died */
    CAUSE_TARGET_LOST,  /* after its boot, the target panicked, hung or dropped the connection */
    CAUSE_CLIENT_LOST,  /* the client's own machine failed, which says nothing of the variant */
    CAUSE_NO_BOOT,
    CAUSE_TIMEOUT,        /* a step passed its deadline */
    CAUSE_SLICES_DISTORT, /* an attempt was interrupted, so that its round could run unsliced */
    CAUSE_OTHER,          /* such as a failed proof, an aborted client or a failed hook */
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
    bool is_profiled; /* its round is one of the profiled rounds, which are numbered apart */
    char *reason;     /* why it failed or was interrupted, in one or more lines */
    char *started_at;
    double seconds;
    double pgbench_seconds; /* the time in pgbench, including warm-ups */
    int slice_ms;           /* the length of its slices; 0 where it ran unsliced */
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
    GPtrArray *settings;   /* Pair: the matrix's settings, by path, such as "postgres.work_mem" */
    GPtrArray *defaults;   /* Pair: its server's defaults, where the variants' servers differ */
    GPtrArray *software;   /* Pair: its programs and libraries, with their hashes */
} VariantRecord;

typedef struct {
    char *name;
    char *metric; /* the metric that is judged, unless the report is asked for another */
    double rate;  /* the limit on tps of all clients, or the highest of the variants'; 0 for none */
    /* Pair: the keys, other than scale and clients, that define the workload; see
     * config/workload.h. */
    GPtrArray *conditions;
} WorkloadRecord;

/* These two conditions of a workload are no keys of it. */
#define CONDITION_CURVE "curve"   /* the workload whose list of rates made this one */
#define CONDITION_VARIED "varied" /* the conditions in which the variants differ */

typedef struct {
    char *name;
    char *host_file;
    char *experiment_sha256; /* the experiment's hash on this machine */
} MachineRecord;

typedef enum {
    DESIGN_FIXED,      /* the number of rounds was chosen before the first of them */
    DESIGN_SEQUENTIAL, /* the number of rounds depends on their results */
} CampaignDesign;

typedef enum {
    STOPPED_NONE, /* the campaign ran the rounds that were asked for, or has not ended */
    STOPPED_VERDICT,
    STOPPED_BUDGET,
} StopReason;

/* The rounds that `rounds: auto`, or one `labrun extend`, has asked for. */
typedef struct {
    int first_round;
    int last_round;        /* 0 if the stage runs until a verdict */
    double budget_seconds; /* 0 for no limit */
} StageRecord;

/* The profiled rounds that the matrix, or one `labrun extend`, has asked for. */
typedef struct {
    int rounds;
    bool is_extension;
} ProfileStage;

/* The end of a stage. */
typedef struct {
    int rounds; /* the number of the campaign's rounds by then */
    StopReason reason;
} StopRecord;

typedef struct {
    char *matrix;
    char *description;
    char *experiment_sha256;
    char *labrun_version;
    char *started_at;
    char *target;
    char *accelerator;
    char *machine;
    char *host_file; /* an absolute path; NULL unless the target is a host */
    int64_t seed;
    /* For a campaign with stages, store_read works out these three fields from them. */
    int rounds; /* those that have run, and those that are sure to */
    CampaignDesign design;
    StopReason stopped;
    double margin_pct;
    bool quick;
    char *design_sha256; /* the hash of what all its machines must have in common */
    char *libvirt_uri;   /* NULL for the embedded driver */
    Shard shard;
    GPtrArray *machines;   /* MachineRecord; empty unless several machines may share the rounds */
    GPtrArray *stages;     /* StageRecord; empty in a fixed design */
    GPtrArray *stops;      /* StopRecord: one for each stage that has ended */
    GPtrArray *metrics;    /* MetricKind: the built-in ones and the workloads'; none in schema 2 */
    GPtrArray *workloads;  /* WorkloadRecord */
    GPtrArray *conditions; /* Pair: what labrun chose or held equal for all variants, in words */
    GPtrArray *variants;   /* VariantRecord; the first is the baseline */
    GPtrArray *warnings;   /* strings */
    GPtrArray *trials;     /* TrialRecord, in the order in which they ran; filled by store_read */
    GPtrArray *profile_stages; /* ProfileStage */
    /* TrialRecord. store_read keeps these out of `trials`, so that no verdict can rest on them. */
    GPtrArray *profiled_trials;
} CampaignRecord;

const char *trial_status_name(TrialStatus status);
/* Returns the stored name of a cause, or NULL for CAUSE_NONE. */
const char *failure_cause_name(FailureCause cause);
const char *campaign_design_name(CampaignDesign design);
/* Returns "verdict" or "budget", or NULL for STOPPED_NONE. */
const char *stop_reason_name(StopReason reason);

CampaignRecord *campaign_record_new(void);
void campaign_record_free(CampaignRecord *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CampaignRecord, campaign_record_free)

/* Returns the rounds that these results should have: all of them, or those of their shard. */
RoundRange campaign_rounds(const CampaignRecord *campaign);
/* Returns the same of the profiled rounds. The range may be empty. */
RoundRange campaign_profile_rounds(const CampaignRecord *campaign);
/* Returns the stage that has begun and not ended, which makes the campaign unfinished, or NULL. */
const StageRecord *campaign_open_stage(const CampaignRecord *campaign);
/* Returns the rounds that the campaign was begun with, or 0 for `rounds: auto`. */
int campaign_first_rounds(const CampaignRecord *campaign);
/* Sets `rounds`, `design` and `stopped` from the stages, the stops and the trials. */
void campaign_apply_stages(CampaignRecord *campaign);
/* Returns NULL if no machine of that name has joined the campaign. */
const MachineRecord *campaign_machine(const CampaignRecord *campaign, const char *name);
/* Returns NULL if the results do not describe that workload. */
const WorkloadRecord *campaign_workload(const CampaignRecord *campaign, const char *name);
/* Returns the name of the setting that holds a variant's own value of a workload's condition. */
char *workload_setting_path(const char *workload, const char *condition);
/* Returns the rate to which the variant's run of a workload is limited, or 0. */
double campaign_rate(const CampaignRecord *campaign, const VariantRecord *variant,
                     const char *workload);

TrialRecord *trial_record_new(void);
void trial_record_free(TrialRecord *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialRecord, trial_record_free)

/* Each of these functions appends an empty record to its parent, which owns it. */
WorkloadRecord *record_add_workload(CampaignRecord *campaign);
VariantRecord *record_add_variant(CampaignRecord *campaign);
BootRecord *record_add_boot(TrialRecord *trial);
StartRecord *record_add_start(BootRecord *boot);
MeasurementRecord *record_add_measurement(StartRecord *start);
ProfileRecord *record_add_profile(MeasurementRecord *measurement);

void record_add_machine(CampaignRecord *campaign, const MachineRecord *machine);
void record_add_stage(CampaignRecord *campaign, StageRecord stage);
void record_add_progress(MeasurementRecord *measurement, ProgressPoint point);
void record_add_profile_stage(CampaignRecord *campaign, ProfileStage stage);
/* Both stacks are whole, with their separators. `previous` is the one added last, or "". */
void record_add_stack(ProfileRecord *profile, const char *previous, const char *stack, int samples);

GPtrArray *metrics_new(void);
/* Adds `value` to the metric, which starts at 0. */
void metrics_add(GPtrArray *metrics, const char *name, double value);
/* Returns NAN if there is no metric of that name. */
double metrics_get(const GPtrArray *metrics, const char *name);
