/*
 * A bisection and its folder, which holds its matrix, bisection.json, and the results of each step.
 * That file has the question and the figures of each finished step. The search is replayed from it,
 * both to resume a bisection and to report on one.
 */
#pragma once

#include "base/json_values.h"
#include "bisect/candidate.h"
#include "bisect/search.h"
#include "fleet/fleet.h"

/* The figure that the search follows. The first step chooses it. */
typedef struct {
    char *workload; /* the workload's name in results */
    char *declared; /* its name in the matrix, which differs for one of a list of rates */
    int scale;      /* this and `clients` are 0 for the average over all its cells */
    int clients;
    const MetricKind *metric;
} Focus;

typedef struct {
    Search search;
    char *folder;
    char *matrix_name;
    char *repository; /* an absolute path, or NULL for a list */
    CandidateKind kind;
    const Platform *platform; /* the platform of its plans, for which it builds kernels */
    GPtrArray *candidates;    /* Candidate */
    GArray *line;
    Focus focus;         /* all zeros until the first step has figures */
    GPtrArray *metrics;  /* owns the focus's metric */
    GPtrArray *tested;   /* Pair: a topic and a line, from the first step's "What was tested" */
    GPtrArray *warnings; /* strings, from the first step's report */
    Experiment target;   /* only the options that say where to run, and the seed */
    json_t *answers;     /* the stored steps */
    json_t *branches;    /* the stored lines of merged branches */
    GArray *extensions;  /* Extension: what a step gets in turn, while it lacks its answer */
    /* These two fields are set only while the bisection runs. */
    const CampaignOptions *options;
    bool has_recovered; /* no killed step can have left anything on a host */
} Bisection;

/* What `labrun bisect` was asked, besides the options of a campaign. Texts may be NULL. */
typedef struct {
    char *git;
    char *good;
    char *bad;
    char *kernel_config;
    char *list;
    char *only;
    char *workload;
    char *out;
    gboolean kernel;
} BisectRequest;

/* Fails if the folder is not writable, or holds a file that a bisection would overwrite. */
bool bisection_check_free(const char *folder, GError **error);
/* Checks the request and the ends, and builds and runs nothing. */
Bisection *bisection_check(const BisectRequest *request, Experiment *experiment, GError **error);
/* Each of these three returns a bisection that is finished. */
Bisection *bisection_start(const BisectRequest *request, Experiment *experiment,
                           const CampaignOptions *options, GError **error);
Bisection *bisection_resume(const char *folder, const CampaignOptions *options, GError **error);
/* Adds rounds to ends that are not shown to differ. Each later step gets them too, if need be. */
Bisection *bisection_extend(const char *folder, Extension extension, const CampaignOptions *options,
                            GError **error);
/* Returns a bisection as far as it has come, even while it runs. */
Bisection *bisection_read(const char *folder, GError **error);
bool bisection_exists(const char *folder);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)

static inline const Candidate *bisection_candidate(const Bisection *bisection, CandidateId id)
{
    return bisection->candidates->pdata[id];
}
