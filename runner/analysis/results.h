/*
 * What a campaign found: the finished result that every report format prints. All figures,
 * verdicts and rankings are computed here, once, so that the formats cannot disagree. The results
 * borrow from the campaign's records. NAN means that a figure is not available.
 */
#pragma once

#include "base/metrics.h"
#include "base/units.h"
#include "stats/failure_rates.h"
#include "stats/verdict.h"
#include "store/record.h"

/* A cell is one workload at one scale and number of clients. Every trial measures every cell. */
typedef struct {
    const char *workload;
    int scale;
    int clients; /* 0 for a kind of workload that has none */
    WorkloadKind kind;
    unsigned place;                    /* the cell's index in Results.cells */
    size_t first_figure;               /* where its metrics begin in the tables of figures */
    const MetricKind *metric;          /* the metric by which the workload is judged */
    const MetricKind *progress_metric; /* the metric to plot from pgbench's progress lines */
    double rate;                       /* the highest rate limit of any variant, or 0 */
    const char *curve;          /* the workload whose list of rates holds this cell's, or NULL */
    bool has_unpaired_baseline; /* some comparison leaves out a good trial of the baseline */
    bool starts_cold;
    bool writes; /* some measurement changed rows */
} Cell;

typedef struct VariantResult VariantResult;

/* One attempt at a trial, whether it succeeded or not. */
typedef struct {
    const TrialRecord *record;
    const VariantResult *variant; /* NULL if the campaign has no variant of that name */
    const BootRecord *boot;       /* the first boot, or NULL */
    const StartRecord *start;     /* the first start of the server, or NULL */
    GPtrArray *measurements;      /* MeasurementRecord, from all starts of the server */
    GPtrArray *checks;            /* Check: the whole proof, in the order in which it was made */
    double *figures;              /* the table behind trial_figure() */
    char *reason;       /* the record's reason, without output that may hold data; or NULL */
    bool is_superseded; /* the trial's round was started afresh */
    bool has_moved;     /* the round was started afresh on another machine */
} TrialResult;

/* A trial that counts is called good. Only good trials give figures. */
static inline bool trial_counts(const TrialResult *trial)
{
    return trial->record->status == TRIAL_OK && !trial->is_superseded;
}

/* One metric in one cell, over a variant's good trials. */
typedef struct {
    int n;           /* the trials that have the metric */
    bool is_partial; /* some of the trials that measured the cell have the metric, but not all */
    double mean;
    double geometric_mean; /* the mean that effects compare; the plain mean if a figure is 0 */
    double spread_pct;     /* the standard deviation between trials, as a share of the mean */

} Summary;

/* A variant's attempts, without those that were lost only because their machine dropped out. */
typedef struct {
    int all;
    int failed;  /* the attempts that failed for any cause, even if a retry then succeeded */
    int crashed; /* the failed attempts in which the server or its machine died */
} AttemptCounts;

/* The transactions of a variant's good trials in one cell. */
typedef struct {
    FailureCount failures;
    FailureCount skips; /* those that pgbench skipped, because they were due too long ago */
    double rate;        /* the variant's own rate limit, or 0 */
    RateSample pace;
    bool skips_many;
    bool misses_rate; /* the variant fell behind the rate, or `skips_many` */
} TransactionCounts;

struct VariantResult {
    const VariantRecord *record;
    unsigned place;         /* the variant's index in Results.variants */
    GPtrArray *trials;      /* TrialResult: all attempts, in the order in which they ran */
    GPtrArray *good_trials; /* TrialResult: the attempts that count, in the same order */
    int good_rounds;
    int failed_rounds; /* the rounds that were tried, but have no good attempt */
    AttemptCounts attempts;
    const TrialResult *first_good_trial; /* the source of observed facts, or NULL */
    const TrialResult *proof_trial;      /* that trial, or else the last with a check, or NULL */
    bool segment_is_on_thp; /* true even though the kernel then reports the base page size */
    char *build;            /* text that is equal for equal server binaries, or NULL if unknown */
    char *placement;        /* the segment's mean share on each NUMA node, in words; or NULL */

    /* The tables behind variant_summary(), variant_transactions() and variant_comparison(). */
    Summary *summaries;
    GArray *transactions;
    GPtrArray *comparisons;
};

/* The kinds of fault, from the lightest to the gravest. */
typedef enum {
    FAULT_NONE,
    FAULT_RATE_MISSED,
    FAULT_FAILED_ATTEMPTS,
    FAULT_FAILED_TRANSACTIONS,
    FAULT_CRASHES,
    FAULT_ANSWERS, /* the sides of a query gave different answers */
} FaultKind;

/* One side of a comparison failed more than the other, or a side fell behind the rate limit. */
typedef struct {
    FaultKind kind; /* the gravest kind that was found */
    bool hurts_subject;
    bool hurts_baseline;
    char *text; /* a clause without a full stop, or NULL for FAULT_NONE */
} Fault;

/* Whether the factor effects, which are averages, speak for a comparison in one cell. */
typedef enum {
    COVERAGE_NONE,       /* the comparison must be judged by itself */
    COVERAGE_WHOLE,      /* the factor effects speak for the comparison */
    COVERAGE_HIDES_LOSS, /* the factor effects rule out a slowdown, yet the comparison shows one */
} Coverage;

/* Why more rounds would not settle an inconclusive comparison. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_RATE,     /* a side cannot hold the rate */
    OBSTACLE_FAILURES, /* the sides differ in failures */
    OBSTACLE_ANSWERS,  /* the sides differ in their answers */
    OBSTACLE_ZERO,     /* the metric was 0 in some trial */
    OBSTACLE_MARGIN,   /* the margin is too narrow for a campaign of any practical size */
    OBSTACLE_LAYOUT,   /* two builds differ by just what code layout alone can cause */
} Obstacle;

typedef struct {
    const char *factor;
    unsigned levels;
} FactorSize;

/*
 * A factor effect compares two levels of a factor over a whole workload. A cell comparison compares
 * two variants in one cell. Each of the two kinds is a family of its own for Holm's correction.
 */
typedef struct {
    const char *factor; /* NULL in a cell comparison */
    const char *subject;
    const char *baseline;
    const char *workload;
    const Cell *cell; /* NULL in a factor effect */
    const MetricKind *metric;
    double rate;           /* the rate limit, if all the variants compared have the same; else 0 */
    GArray *averaged_over; /* FactorSize: the other factors that vary within a factor effect */
    bool cells_diverge;    /* the workload has a Divergence, which an average hides */

    Estimate estimate;
    /* The geometric means of the paired trials alone, so that their ratio is the effect. */
    double subject_mean;
    double baseline_mean;
    bool has_zero;                    /* a figure was 0, so there is no ratio and no estimate */
    int rounds_left_out;              /* the planned rounds without any pair */
    int pairs_left_out;               /* the pairs that are missing from the other rounds */
    const Estimate *on_worst_machine; /* NULL unless the machines are shown to disagree */

    double margin_pct; /* the campaign's margin, or the wider one that builds need */
    double p_adjusted;
    double p_verdict; /* see FamilyTest */
    Verdict verdict;
    Fault fault;
    const char *reason; /* why the verdict is withheld, and so inconclusive; or NULL */
    Doubt doubt;
    Coverage coverage;
    int rounds_needed; /* the size of a new campaign that would reach a verdict, or 0 */
    int rounds_to_add; /* what an extension of this campaign would need instead, or 0 */
    double seconds_to_add;
    Obstacle obstacle;

    /*
     * Two orders of the family, from 0, for reports that cannot show all of it. `rank` puts faults
     * first, then differences, then open questions, each from the largest effect down.
     * `extreme_rank` alternates between withheld verdicts, the lowest effects and the highest.
     */
    unsigned rank;
    unsigned extreme_rank;
} Comparison;

/* One script of a mix, in one cell. */
typedef struct {
    char *name;
    Cell cell; /* a copy of the mix's cell, whose metric is the script's mean latency */
    const MetricKind *throughput;
    const MetricKind *failures;
    GPtrArray *comparisons; /* Comparison, by each variant's place; NULL for the baseline */
} ScriptResult;

/* A factor effect that is shown to differ between two levels of another factor. */
typedef struct {
    const Comparison *effect;
    const char *factor;
    const char *levels[2];
    double effects_pct[2]; /* the effect at each of the two levels */
    Estimate difference;   /* the second effect against the first */
    double p_adjusted;
} Interaction;

/* Two cells of a workload in which one variant's effects are shown to differ in kind. */
typedef struct {
    const Comparison *worst;
    const Comparison *best;
} Divergence;

/* How far a variant kept up as the rate rose. */
typedef struct {
    double held_rate;   /* the highest rate below the first that it missed, or 0 */
    double missed_rate; /* the lowest rate that it could not hold, or 0 */
} LoadLimit;

/* Latency against offered load: a workload's list of rates, at one scale and number of clients. */
typedef struct {
    char *title;
    const MetricKind *metric; /* the judged metric if that is a latency, or else the mean latency */
    GPtrArray *cells;         /* Cell, by rising rate */
    LoadLimit *limits;        /* one for each variant, by its place */
} Curve;

/* The variant with the best mean over a workload's cells. */
typedef struct {
    const char *workload;
    const VariantResult *variant;
    const VariantResult *rival; /* the best variant that it is not shown to beat, or NULL */
    bool cells_diverge;         /* the workload has a Divergence */
} Best;

/* One of the machines that shared a campaign. */
typedef struct {
    const char *name;
    const char *cpu;                     /* NULL where it was not observed */
    const TrialResult *first_good_trial; /* the source of observed facts, or NULL */
    GArray *rounds;                      /* int: the rounds with a good trial, in rising order */
    char *rounds_text;                   /* the same rounds, as in "1-2, 5" */
    Moments level;                       /* the mean of ln(speed) in each complete round */
    double speed_pct;                    /* the speed against the first machine that has a level */
    GArray *effects; /* Estimate: each comparison of the headline, on this machine alone */
} MachineResult;

/* The attempts of one variant that failed, or were interrupted, for the same reason. */
typedef struct {
    const TrialRecord *first;
    GPtrArray *trials;  /* TrialRecord */
    const char *reason; /* as in TrialResult */
    char *rounds;       /* as in "round 2" or "rounds 1, 3, 4" */
    char *logs;         /* the first few trials' folders, or NULL */
} Failure;

/* What the first paragraph of a report rests on. Each pointer is NULL where there is no such case.
 */
typedef struct {
    /* The number of comparisons in the headline, and how many of them are of each kind. */
    unsigned all;
    unsigned differences;
    unsigned open; /* inconclusive, but not withheld */
    unsigned withheld;
    unsigned with_interval;
    unsigned with_zero;
    unsigned lost_to_correction; /* DOUBT_MANY_TESTS */
    unsigned between_builds;
    unsigned within_layout; /* OBSTACLE_LAYOUT */
    unsigned overstated; /* differences that are small enough for an early stop to inflate them */
    double margin_pct;   /* the widest margin of those comparisons */

    const Comparison *largest;       /* the headline's largest difference */
    const Comparison *gravest_fault; /* the comparison of either family with the gravest fault */
    const Comparison *hidden_loss;   /* the most notable cell with COVERAGE_HIDES_LOSS */
    const Divergence *widest_divergence; /* the divergence with the greatest loss */
    int crashes;
    double failed_transactions;
    GArray *large_factors; /* FactorSize: the factors compared only with the baseline's level */
} Overview;

/* The pilot campaign that a report suggests. */
#define STUDY_ROUNDS 6
#define STUDY_MEASUREMENT_SECONDS 60

/* What it would take to settle the open comparisons. The times are NAN if there is no good trial to
 * go by. */
typedef struct {
    double round_seconds;
    GPtrArray *open;    /* Comparison: the ones that more rounds could settle, the easiest first */
    GPtrArray *blocked; /* Comparison: the ones in the headline that have an obstacle */
    int rounds_to_add;  /* an extension of this size would settle all of `open`; 0 if unknown */
    double seconds_to_add;
    char *extend_options; /* what follows `labrun extend DIR`; NULL if that would not help now */
    /* The pilot's round and whole duration; NAN if the measurements are that long already. */
    double long_round_seconds;
    double long_pilot_seconds;
} Sizing;

/* Whether the variants of a round took turns in short slices. */
typedef struct {
    int slice_ms;           /* 0 if no good trial was sliced */
    int rounds;             /* the rounds with a good trial that was sliced */
    bool is_partial;        /* other rounds have good trials that were not */
    const char *off_reason; /* a sentence that says why slices were left off, or NULL */
} Slicing;

typedef struct {
    const CampaignRecord *campaign;
    const char *folder; /* where the results lie, if the caller wants commands to name it */
    const VariantRecord *baseline;
    const MetricKind *metric; /* the judged metric; NULL if the workloads have different ones */
    bool has_metric;          /* some good trial has the judged metric of its cell */
    bool emulated;
    int planned_rounds; /* all rounds of the campaign, or of its shard */
    int planned_trials;
    int good_trials;     /* the planned trials with a good attempt */
    int failed_attempts; /* all failed attempts, even if a retry then succeeded */
    int missing_trials;  /* the planned trials with no finished attempt */
    double seconds;
    GPtrArray *metrics;       /* MetricKind: the built-in ones, and then those of the workloads */
    GPtrArray *added_metrics; /* owns those of them that are not built in */
    GPtrArray *workloads;     /* names */
    GPtrArray *cells;         /* Cell */
    GPtrArray *trials;        /* TrialResult, in the order in which they ran */
    GPtrArray *variants;      /* VariantResult */
    GHashTable *variants_by_name;
    struct LevelIndex *levels;     /* private to analysis/pairing.c */
    GPtrArray *factor_effects;     /* Comparison */
    GPtrArray *comparisons;        /* Comparison: each variant against the baseline, cell by cell */
    GPtrArray *scripts;            /* ScriptResult */
    GPtrArray *script_comparisons; /* Comparison: a family that no answer or gate rests on */
    GPtrArray *interactions;       /* Interaction */
    GArray *divergences;           /* Divergence */
    GArray *best;                  /* Best, for each workload that shows a difference */
    GPtrArray *curves;             /* Curve */
    GPtrArray *rankings;           /* Ranking, of analysis/ranking.h: one for each workload */
    bool is_sweep;                 /* there are over two variants, or their settings differ */
    GPtrArray *machines;           /* MachineResult */
    GPtrArray *failures;           /* Failure */
    GPtrArray *warnings;           /* strings */
    char *rerun; /* the commands that repeat the campaign, from inside its folder */
    Slicing slicing;
    Overview overview;
    Sizing sizing;
    struct Tested *tested;   /* see analysis/tested.h */
    struct Profile *profile; /* see analysis/profile.h; NULL without profiled rounds */
} Results;

/* `baseline` names a variant, or is NULL for the first. The campaign must outlive the results. */
Results *results_new(const CampaignRecord *campaign, const char *baseline, GError **error);
/* Like results_new(), but judges every workload by `metric`, unless that is NULL. */
Results *results_of_metric(const CampaignRecord *campaign, const char *baseline, const char *metric,
                           GError **error);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* The functions below only look up what the results hold. */

/* The headline is the factor effects or, if the matrix gives none, the cell comparisons. */
const GPtrArray *results_headline(const Results *results);
/* Returns NULL if there is no variant of that name. */
VariantResult *results_variant(const Results *results, const char *name);
/* Returns NULL if the campaign has no metric of that name. */
const MetricKind *results_metric_named(const Results *results, const char *name);
/* Returns the metric by which the workload is judged. The workload must have a cell. */
const MetricKind *results_metric(const Results *results, const char *workload);

/* Tells whether any cell is of that kind of workload. */
bool results_have_kind(const Results *results, WorkloadKind kind);
/* Returns the name of the workload whose list of rates made this one, or NULL. */
const char *results_curve_name(const Results *results, const char *workload);
/* Tells whether the comparison is at one of a list of rates, which a side could not hold. */
bool is_saturated_point(const Results *results, const Comparison *comparison);

/* Whether `labrun extend` has added to the campaign. */
bool campaign_was_extended(const CampaignRecord *campaign);
/* Returns a time as --budget takes it, such as "90min". */
ShortText budget_text(double seconds);

/* Returns a name such as "read, scale 10, 4 clients". */
char *cell_name(const Cell *cell);
bool cell_holds(const Cell *cell, const MeasurementRecord *measurement);

const Summary *variant_summary(const VariantResult *variant, const Cell *cell,
                               const MetricKind *metric);
const TransactionCounts *variant_transactions(const VariantResult *variant, const Cell *cell);
/* Returns the variant's comparison with the baseline, or NULL for the baseline itself. */
Comparison *variant_comparison(const VariantResult *variant, const Cell *cell);
/* Returns the mean to print beside that comparison: over the paired trials, if there are any. */
double variant_mean(const VariantResult *variant, const Cell *cell);

/* Returns the mean of the trial's repeats in the cell, or NAN unless the trial is good. */
double trial_figure(const TrialResult *trial, const Cell *cell, const MetricKind *metric);
/* Returns NAN unless the trial is good. */
double measurement_figure(const TrialResult *trial, const MeasurementRecord *measurement,
                          const char *metric);
/* Returns the rate to which the measurement was limited, or 0. */
double measurement_rate(const Results *results, const TrialResult *trial,
                        const MeasurementRecord *measurement);
/* `metric` is the progress_metric of a cell. */
double progress_figure(const ProgressPoint *point, const MetricKind *metric);
