/*
 * The steps from a campaign's records to its Results, and what they share. This header is private
 * to analysis/. results.c runs the steps in the order in which they stand here, and each may use
 * what the earlier ones filled in.
 */
#pragma once

#include "analysis/pairing.h"

/* results.c: runs the steps up to find_divergences(), after which no verdict changes. */
Results *results_of_verdicts(const CampaignRecord *campaign);

/* summaries.c: fills the trials' figures, the variants' counts and summaries, and `slicing`. */
void summarize_trials(Results *results);

/* comparisons.c: estimates and judges `factor_effects` and `comparisons`. */
void compare_variants(Results *results, const Rounds *rounds);
/* Estimates the comparison and adds it to its family. Returns NULL if it has no pairings. */
Comparison *add_comparison(GPtrArray *family, Comparison comparison, const Results *results,
                           const Rounds *rounds);
void judge_family(const Results *results, GPtrArray *family);
/* Returns the verdicts that the comparison's fault lets stand. */
AllowedVerdicts allowed_verdicts(const Comparison *comparison);

/* interactions.c: fills `interactions`. */
void find_interactions(Results *results, const Rounds *rounds);

/* divergence.c: fills `divergences`, and each comparison's `coverage` and `cells_diverge`. */
void find_divergences(Results *results, const Rounds *rounds);

/* scripts.c: fills `scripts` and `script_comparisons`. */
void compare_scripts(Results *results, const Rounds *rounds);
void script_result_free(ScriptResult *script);

/* ranking.c: fills `rankings`, `is_sweep` and `best`. */
void rank_variants(Results *results, const Rounds *rounds);

/* curves.c: fills `curves`. */
void find_curves(Results *results);
void curve_free(Curve *curve);

/* machines.c: fills `machines`. */
void describe_machines(Results *results, const Rounds *rounds);

/* failures.c: fills each trial's `reason`, and `failures`. */
void group_failures(Results *results);

/* overview.c: fills `overview`, `sizing`, and each comparison's ranks and needs. */
void conclude(Results *results);

/* warnings.c: fills `warnings`, with the help of the five functions after this one. */
void add_warnings(Results *results);
void warn_of_machine_differences(Results *results); /* machines.c; also fills `on_worst_machine` */
void warn_of_environment(Results *results);         /* environment_warnings.c */
void warn_of_conditions(Results *results);          /* condition_warnings.c */
void warn_of_differing_work(Results *results);      /* same_work.c */
void warn_of_trends(Results *results);              /* trend_warnings.c */

/*
 * look.c: lists the comparisons that the answer rests on. They are the factor effects, and the
 * cell comparisons for which those cannot speak, as where factors interact.
 */
GPtrArray *deciding_comparisons(const Results *results);
/* Finds every obstacle but OBSTACLE_MARGIN, which is only an estimate. */
Obstacle obstacle_of(const Comparison *comparison);

/* faults.c: counts failures, and finds where two sides did not do the same work. */
AttemptCounts count_attempts(const VariantResult *variant);
TransactionCounts count_transactions(const Results *results, const VariantResult *variant,
                                     const Cell *cell);
/* `pairings` are those of the comparison. The caller frees the fault's text. */
Fault find_fault(const Results *results, const Comparison *comparison, const GArray *pairings);

/* same_work.c: returns a clause that says how the answers of a query differ, or NULL. */
char *describe_differing_answers(const Pairing *pairing);

/* environment_warnings.c: returns "node 0: 48%, node 1: 52%", or NULL if that is unknown. */
char *describe_placement(const VariantResult *variant);

/* tested_workload.c: returns "read: select-only; scale 10; 4 clients; simple protocol; ...". */
char *tested_workload(const Results *results, const char *name);

/* Returns the judged metric if that is a latency, and else the default for such a workload. */
const MetricKind *cell_speed_metric(const Cell *cell);
/* Returns the metric of pgbench's progress lines that is nearest to the cell's speed metric. */
const MetricKind *cell_progress_speed_metric(const Cell *cell);
bool workload_diverges(const Results *results, const char *workload);

/* Turns the sign of a change in the metric, if need be, so that more is better. */
double as_gain(const MetricKind *metric, double change);
double comparison_gain_pct(const Comparison *comparison);
/* Returns the worse end of the interval as a gain, or NAN if there is no interval. */
double least_gain_pct(const MetricKind *metric, const Estimate *estimate);

/* The name of the condition that says why a campaign was planned without slices. */
#define CONDITION_SLICES_OFF "slices_off"

/* A warning names no more variants or cells than this. */
#define MOST_LISTED 12

/* Joins the first `most` strings and counts the rest, as in "a, b, c and 20 more". */
char *join_at_most(const GPtrArray *strings, const char *separator, unsigned most);
