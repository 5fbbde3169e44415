/* What a campaign found: the one model that every format prints. It borrows from the records. */
#pragma once

#include "base/metrics.h"
#include "stats/failures.h"
#include "stats/rate.h"
#include "store/record.h"

/* What is measured in every trial. */
typedef struct {
    const char *workload;
    int scale;
    int clients;
    unsigned place;           /* among the results' cells */
    const MetricKind *metric; /* the one by which its workload is judged */
    double rate;              /* its workload's limit on tps; 0 for none */
} Cell;

typedef struct VariantResult VariantResult;
typedef struct Comparison Comparison;
typedef struct LevelIndex LevelIndex;

typedef struct {
    const TrialRecord *record;
    const VariantResult *variant; /* NULL if the campaign has none of its name */
    const BootRecord *boot;       /* its first, or NULL */
    const StartRecord *start;     /* likewise */
    GPtrArray *measurements; /* MeasurementRecord, of all its starts, with their series of tps */
    GPtrArray *checks;       /* Check: its whole proof, in the order in which it was made */
    double *figures;         /* by cell, then by metric: see trial_figure() */
    bool is_superseded;      /* its round was started afresh, on another machine */
} TrialResult;

/* Whether it gives figures. */
static inline bool trial_counts(const TrialResult *trial)
{
    return trial->record->status == TRIAL_OK && !trial->is_superseded;
}

/* One good trial's figure in one cell. */
typedef struct {
    const TrialResult *trial;
    double value;
} Point;

typedef struct {
    const Cell *cell;
    int n;
    double mean;           /* NAN where no trial has the metric */
    double geometric_mean; /* which effects compare; the plain mean where a figure is 0 */
    double spread_pct;     /* the standard deviation between trials, as a share of the mean */
    GArray *points;        /* Point, in the order in which they ran */
} Summary;

void summary_clear(Summary *summary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Summary, summary_clear)

/* Of the attempts that tell of the variant, and not of a machine that dropped out. */
typedef struct {
    int all;
    int failed;  /* for any cause, whether or not a retry made it good */
    int crashed; /* those in which the server or its machine died */
} AttemptCounts;

/* Of one variant's good trials in one cell. */
typedef struct {
    FailureCount failures;
    RateSample pace;
    bool misses_rate;
} TransactionCounts;

struct VariantResult {
    const VariantRecord *record;
    unsigned place;    /* among the results' variants */
    GPtrArray *trials; /* TrialResult: all its attempts, in the order in which they ran */
    int good_rounds;
    int failed_rounds; /* tried, with no good attempt */
    AttemptCounts attempts;
    const TrialResult *first_good_trial; /* its first good trial, for what was observed; or NULL */
    GArray *summaries;                   /* Summary of the judged metric, one for each cell */
    GArray *transactions;                /* TransactionCounts, likewise */
    GPtrArray *comparisons; /* Comparison with the baseline, likewise; empty for the baseline */
};

/* From the lightest to the gravest. */
typedef enum {
    FAULT_NONE,
    FAULT_RATE_MISSED,
    FAULT_FAILED_ATTEMPTS,
    FAULT_FAILED_TRANSACTIONS,
    FAULT_CRASHES,
} FaultKind;

/* One side of a comparison failed more than the other, or either fell behind the rate. */
typedef struct {
    FaultKind kind; /* the gravest that was found */
    bool hurts_subject;
    bool hurts_baseline;
    char *text; /* a clause, with no full stop; NULL for none */
} Fault;

/* Whether the factor effects, which are averages, speak for a comparison in one cell. */
typedef enum {
    COVERAGE_NONE, /* it is judged by itself, as a factor effect is */
    COVERAGE_WHOLE,
    COVERAGE_HIDES_LOSS, /* they rule out a slowdown, and yet it shows one */
} Coverage;

/* Two levels of a factor over a whole workload, or two variants in one cell. */
struct Comparison {
    const char *factor; /* NULL for two variants */
    const char *subject;
    const char *baseline;
    const char *workload;
    const Cell *cell; /* NULL for two levels */
    const MetricKind *metric;
    Estimate estimate;
    /* Geometric, and over the pairs alone, so their ratio is the effect. NAN without one. */
    double subject_mean;
    double baseline_mean;
    double p_adjusted;
    Fault fault;
    Coverage coverage;
    const Estimate *on_worst_machine; /* NULL unless the machines are shown to disagree on it */
    const char *reason; /* why the verdict is withheld, and so inconclusive; else NULL */
    Verdict verdict; /* "faster" is better in the metric; or higher, where neither way is better */
    bool has_zero;   /* a figure was 0, so there is no ratio and no estimate */
    bool lost_to_correction; /* inconclusive, though its own interval excludes zero */
    int rounds_needed;       /* 0 for none */
    int rounds_left_out;     /* planned rounds without any pair */
    int pairs_left_out;      /* pairs missing from the rounds that count */
};

/* A factor effect that is shown to differ between two levels of another factor. */
typedef struct {
    const Comparison *effect;
    const char *factor;
    const char *levels[2];
    double effects_pct[2]; /* at each of those */
    Estimate difference;   /* the second effect against the first */
    double p_adjusted;
} Interaction;

/* One variant's effect is shown to depend on scale or clients, and to differ in kind. */
typedef struct {
    const Comparison *worst;
    const Comparison *best;
} Divergence;

/* The variant with the best mean over a workload's cells. */
typedef struct {
    const char *workload;
    const VariantResult *variant;
    const VariantResult *rival; /* the best of those that it is not shown to beat; or NULL */
} Best;

/* One of the machines that shared a campaign. */
typedef struct {
    const char *name;
    const TrialResult
        *first_good_trial; /* its first trial that counts, for what was observed; or NULL */
    GArray *rounds;        /* int, rising: those in which it has such a trial */
    Moments level;         /* of ln(speed), over its whole rounds */
    double speed_pct;      /* against the first machine that has a level */
    GArray *effects;       /* Estimate: each comparison of the headline, on it alone */
} MachineResult;

/* Trials of one variant that ended badly for one reason. */
typedef struct {
    const TrialRecord *first; /* its reason quotes the telling lines of the console or server */
    GPtrArray *trials;        /* TrialRecord */
} Failure;

#define STUDY_ROUNDS 6
#define STUDY_MEASUREMENT_SECONDS 60

/* What a new campaign would take. Times are NAN without a good trial to go by. */
typedef struct {
    double round_seconds;
    GPtrArray *open; /* Comparison: those that more rounds could settle, the easiest first */
    bool rounds_are_estimated; /* enough for all of those; else `rounds` is a rule of thumb */
    int rounds;
    double seconds;
    /* With measurements of STUDY_MEASUREMENT_SECONDS; NAN if they are that long already. */
    double long_round_seconds;
    double long_pilot_seconds; /* STUDY_ROUNDS of those */
} Sizing;

typedef struct {
    const CampaignRecord *campaign;
    const VariantRecord *baseline;
    const MetricKind *metric; /* the judged one; NULL where the workloads differ in it */
    bool has_metric;          /* some good trial has its cell's judged metric */
    bool emulated;
    int planned_rounds; /* all, or a shard's */
    int planned_trials;
    int good_trials;     /* planned trials with a good attempt */
    int failed_attempts; /* of any trial, also where a retry made it good */
    int missing_trials;  /* planned trials with no attempt that finished */
    double seconds;
    GPtrArray *workloads; /* names */
    GPtrArray *cells;     /* Cell */
    GPtrArray *trials;    /* TrialResult, in the order in which they ran */
    GPtrArray *variants;  /* VariantResult */
    GHashTable *variants_by_name;
    LevelIndex *levels;
    GPtrArray *factor_effects; /* Comparison: the headline */
    GPtrArray *comparisons;    /* Comparison: the detail, cell by cell */
    GPtrArray *interactions;   /* Interaction */
    GArray *divergences;       /* Divergence */
    GArray *best;              /* Best, for each workload that shows a difference */
    GPtrArray *machines;       /* MachineResult */
    GPtrArray *failures;       /* Failure */
    GPtrArray *warnings;       /* strings */
    char *rerun;               /* the command that repeats the campaign, from inside its folder */
    Sizing sizing;
    struct Tested *tested; /* see analysis/tested.h */
} Results;

/* `baseline` names a variant, or is NULL for the first. The campaign must outlive the results. */
Results *results_new(const CampaignRecord *campaign, const char *baseline, GError **error);
/* Likewise, judging every workload by a metric of base/metrics.h; NULL leaves each its own. */
Results *results_of_metric(const CampaignRecord *campaign, const char *baseline, const char *metric,
                           GError **error);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* "read, scale 10, 4 clients" */
char *cell_name(const Cell *cell);
bool cell_holds(const Cell *cell, const MeasurementRecord *measurement);
/* What tells how fast the cell ran: the judged metric if that does, else tps or latency. */
const MetricKind *cell_speed_metric(const Cell *cell);
/* NAN unless the trial counts. */
double measurement_figure(const TrialResult *trial, const MeasurementRecord *measurement,
                          const char *metric);
/* The mean of the trial's repeats in that cell; NAN if it has none that count. */
double trial_figure(const TrialResult *trial, const Cell *cell, const char *metric);
/* Any metric, such as "tps" or a percentile of latency, over a variant's good trials. */
Summary results_summarize(const Results *results, const VariantRecord *variant, const Cell *cell,
                          const char *metric);
/* NULL if there is none of that name. */
VariantResult *results_variant(const Results *results, const char *name);
/* The metric by which one of `workloads` is judged. */
const MetricKind *results_metric(const Results *results, const char *workload);
/* A variant's comparison with the baseline; NULL for the baseline. */
Comparison *variant_comparison(const VariantResult *variant, const Cell *cell);
/* The mean to print beside that comparison's effect. */
double variant_mean(const VariantResult *variant, const Cell *cell);
/* Whether some effect in the cell leaves out a trial of the baseline, whose mean then differs. */
bool cell_has_unpaired_baseline(const Results *results, const Cell *cell);
/* A change in the metric, with its sign turned if need be so that more is better. */
double as_gain(const MetricKind *metric, double change);
double comparison_gain_pct(const Comparison *comparison);
/* The worse end of the interval, as a gain; NAN without an interval. */
double least_gain_pct(const MetricKind *metric, const Estimate *estimate);
/* The factor effects; but where no two variants differ in one factor alone, the cells. */
const GPtrArray *results_headline(const Results *results);
