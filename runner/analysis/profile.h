/*
 * What a campaign's profiled trials show: where each variant's time goes, and what has changed
 * against the baseline. No verdict rests on any of it. Times are in microseconds for each unit of
 * work, and NAN means that a figure is not available.
 */
#pragma once

#include "analysis/call_tree.h"
#include "analysis/results.h"

/* The name of the time in which a session reports no wait. */
#define WAIT_NONE "CPU"

/* The change in the time of one wait event, or in the time that one function itself takes. */
typedef struct {
    const char *name; /* a function is named as its Frame is */
    const Cell *cell;
    const VariantResult *variant;
    TimeChange time;
    double p_adjusted;
    GPtrArray *callers; /* for a function that differs, see call_tree_callers(); else NULL */
    bool differs;
} ProfileChange;

/* One kind of sample in one variant: wait events, or functions. */
typedef struct {
    double total_us;    /* NAN if there are no samples of this kind */
    GPtrArray *times;   /* Metric: the mean of each name, the largest first */
    GPtrArray *changes; /* ProfileChange: those against the baseline, the largest first */
} Breakdown;

/* One variant in one cell. */
typedef struct {
    const VariantResult *variant;
    int rounds;
    Breakdown waits;
    Breakdown functions;
    const char *perf_event;
    double kernel_pct; /* the shares of the functions' time */
    double unnamed_pct;
    double counted_cpu_us; /* the server's CPU time by the kernel's account, or else by perf's */
    bool is_comparable;    /* its times are those of a known amount of the measured work */
    Frame *stacks;         /* NULL without samples */
    Frame *difference;     /* against the baseline; NULL unless some round has both sides' stacks */
    GPtrArray *io;         /* Metric: the figures of io_figures[] that were counted */
} VariantProfile;

typedef struct {
    const Cell *cell;
    const char *unit_of_work;
    GPtrArray *variants; /* VariantProfile, for every variant; the baseline comes first */
} CellProfile;

typedef struct Profile {
    int planned_rounds;
    int planned_trials;
    int good_trials;
    bool is_sequential;   /* profiled rounds were added after a look at earlier ones */
    GPtrArray *cells;     /* CellProfile, for each cell with a profiled measurement */
    GPtrArray *waits;     /* ProfileChange: those of all cells and variants, the largest first */
    GPtrArray *functions; /* the same for functions */
    GPtrArray *notes;     /* sentences about what is missing, or could mislead */
    GStringChunk *names;
} Profile;

typedef struct {
    const char *name;
    const char *label;
    const char *unit; /* "" for a count */
} IoFigure;

/* The names of the disk's figures begin so. The others are the server's own. */
#define DISK_FIGURE_PREFIX "disk_"

/* The figures of I/O, in the reports' order. An entry without a name ends the list. */
extern const IoFigure io_figures[];

/* Returns NULL for a campaign that has no profiled rounds. */
Profile *profile_new(const Results *results);
void profile_free(Profile *profile);

/* profile_notes.c: fills `notes`. `good_trials` holds the TrialRecords that the profile rests on.
 */
void profile_add_notes(Profile *profile, const Results *results, const GPtrArray *good_trials);
