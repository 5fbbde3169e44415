/*
 * A history lines up campaigns of one experiment in time. Each variant in each cell makes a
 * timeline, whose changes of level are found and then traced to what else changed with them.
 */
#pragma once

#include "analysis/results.h"
#include "base/json_values.h"
#include "report/document.h"

typedef struct {
    char *folder; /* as the user named it */
    CampaignRecord *record;
    Results *results;
    json_t *builds; /* the contents of builds.json, or NULL */
} PastCampaign;

/* One campaign's figure on a timeline. */
typedef struct {
    const PastCampaign *campaign;
    const VariantResult *variant;
    const Cell *cell;
    const char *commit; /* NULL unless the server was built from git */
    double value;       /* the geometric mean, or the ratio to the timeline's reference */
    double low;         /* the ends of its 95% interval; NAN for too few rounds */
    double high;
    double level;  /* the value around which the campaigns lay at the time; NAN for an outlier */
    char *changed; /* what else has changed since the point before, or NULL */
    int rounds;
    bool is_outlier;
} HistoryPoint;

typedef struct {
    char *title;
    const MetricKind *metric;
    const char *reference; /* the variant by which every figure is divided, or NULL */
    GPtrArray *points;     /* HistoryPoint, the oldest first */
} Timeline;

typedef struct {
    const Timeline *timeline;
    const HistoryPoint *before;
    const HistoryPoint *after;
    double effect_pct;
    double low_pct; /* NAN where the campaigns are too few for an interval */
    double high_pct;
    char *cause;        /* what changed besides the server's code, or NULL */
    char *command;      /* the bisection that would find the change, or NULL */
    const char *remark; /* a sentence that says why there is neither, or NULL */
    bool is_shown;      /* the level is shown to have changed; false only beside a cause */
} HistoryChange;

typedef struct {
    const char *name;
    GPtrArray *campaigns; /* PastCampaign, the oldest first */
    GPtrArray *timelines; /* Timeline */
    GPtrArray *changes;   /* HistoryChange, the oldest first */
    GPtrArray *skipped;   /* Pair: a folder that gives no point, and why */
} History;

/* `folders` ends with NULL. `metric` replaces each workload's own, unless it is NULL. */
History *history_new(const char *const *folders, const char *metric, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Returns the change whose new level begins at the point, or NULL. */
const HistoryChange *history_change_at(const History *history, const HistoryPoint *point);

/* The formats print a finished history, and compute nothing. */
char *history_report(const History *history, const Style *style);
char *history_json(const History *history);
char *history_csv(const History *history);
