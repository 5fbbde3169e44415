#include "history/history.h"

#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "history/change_points.h"
#include "history/circumstances.h"
#include "results/results_folder.h"
#include "store/store.h"

#define MOST_PHRASES 4
#define FEWEST_ROUTINE_CHANGES 3

static void past_campaign_free(PastCampaign *campaign)
{
    g_clear_pointer(&campaign->results, results_free);
    campaign_record_free(campaign->record);
    json_decref(campaign->builds);
    g_free(campaign->folder);
    g_free(campaign);
}

static void point_free(HistoryPoint *point)
{
    g_free(point->changed);
    g_free(point);
}

static void timeline_free(Timeline *timeline)
{
    g_free(timeline->title);
    g_ptr_array_unref(timeline->points);
    g_free(timeline);
}

static void change_free(HistoryChange *change)
{
    g_free(change->cause);
    g_free(change->command);
    g_free(change);
}

void history_free(History *history)
{
    g_ptr_array_unref(history->changes);
    g_ptr_array_unref(history->timelines);
    g_ptr_array_unref(history->campaigns);
    g_ptr_array_unref(history->skipped);
    g_free(history);
}

/* A night that failed leaves a folder without results, which a wildcard matches all the same. */
static bool add_campaign(History *history, const char *folder, GError **error)
{
    if (!file_exists(folder))
        return fail(error, ERROR_INPUT,
                    "%s does not exist" HINT "name the results folder of each campaign", folder);
    FOR_EACH (const PastCampaign, known, history->campaigns)
        if (file_is_same(known->folder, folder))
            return true;
    g_autoptr(GError) failure = NULL;
    CampaignRecord *record = store_read(folder, &failure);
    if (!record) {
        g_autofree char *cause = g_strndup(failure->message, strcspn(failure->message, "\n"));
        pairs_set(history->skipped, folder, cause);
        return true;
    }
    g_autofree char *builds = path_join(folder, BUILDS_FILE);
    PastCampaign *campaign = g_new(PastCampaign, 1);
    *campaign = (PastCampaign){g_strdup(folder), record, results_new(record, NULL, NULL),
                               json_load_file(builds, 0, NULL)};
    if (campaign->results && campaign->results->good_trials > 0) {
        g_ptr_array_add(history->campaigns, campaign);
        return true;
    }
    pairs_set(history->skipped, folder, "it has no good trial");
    past_campaign_free(campaign);
    return true;
}

static int by_start(const void *a, const void *b)
{
    return g_strcmp0((*(const PastCampaign *const *)a)->record->started_at,
                     (*(const PastCampaign *const *)b)->record->started_at);
}

/* Tells whether any campaign measures the workload at several scales or numbers of clients. */
static bool has_many_cells(const History *history, const char *workload)
{
    FOR_EACH (const PastCampaign, campaign, history->campaigns) {
        unsigned count = 0;
        FOR_EACH (const Cell, cell, campaign->results->cells)
            count += streq(cell->workload, workload);
        if (count > 1)
            return true;
    }
    return false;
}

/*
 * A workload with one cell keeps its timeline when its scale or clients change, and so does an only
 * variant or an only workload when it is renamed. The change is then marked on that timeline.
 */
static char *title_of(const History *history, const VariantResult *variant, const Cell *cell)
{
    bool has_one_variant = true;
    bool has_one_cell = true;
    FOR_EACH (const PastCampaign, campaign, history->campaigns) {
        has_one_variant &= campaign->results->variants->len == 1;
        has_one_cell &= campaign->results->cells->len == 1;
    }
    const PastCampaign *latest = history->campaigns->pdata[history->campaigns->len - 1];
    if (has_one_cell)
        cell = latest->results->cells->pdata[0];
    g_autofree char *name =
        has_many_cells(history, cell->workload) ? cell_name(cell) : g_strdup(cell->workload);
    return has_one_variant ? g_steal_pointer(&name)
                           : g_strdup_printf("%s: %s", variant->record->name, name);
}

static const MetricKind *metric_in(const PastCampaign *campaign, const char *name)
{
    return results_metric_named(campaign->results, name);
}

/* The newest campaign comes first here, so each timeline has the metric that is judged today. */
static void add_point(History *history, HistoryPoint point, const char *asked_metric)
{
    g_autofree char *title = title_of(history, point.variant, point.cell);
    Timeline *timeline = NULL;
    FOR_EACH (Timeline, known, history->timelines)
        if (streq(known->title, title))
            timeline = known;
    const MetricKind *metric =
        metric_in(point.campaign,
                  timeline ? timeline->metric->name : asked_metric ?: point.cell->metric->name);
    bool has_figure = false;
    FOR_EACH (const TrialResult, trial, point.variant->good_trials)
        has_figure |= metric && trial_figure(trial, point.cell, metric) > 0;
    if (!has_figure)
        return;
    if (!timeline) {
        timeline = g_new(Timeline, 1);
        *timeline = (Timeline){g_steal_pointer(&title), metric, NULL, list_new(point_free)};
        g_ptr_array_add(history->timelines, timeline);
    }
    g_ptr_array_insert(timeline->points, 0, g_memdup2(&point, sizeof point));
}

static const VariantResult *baseline_of(const HistoryPoint *point)
{
    return point->campaign->results->variants->pdata[0];
}

/* Tells whether something changes on most nights. */
static bool is_routine(unsigned changes, const Timeline *timeline)
{
    return changes >= FEWEST_ROUTINE_CHANGES && 2 * changes >= timeline->points->len;
}

/* A baseline whose software seldom moves, while the variant's does, cancels each night's machine.
 */
static const char *find_reference(const Timeline *timeline)
{
    unsigned own_moves = 0;
    unsigned baseline_moves = 0;
    const HistoryPoint *before = timeline->points->pdata[0];
    FOR_EACH (const HistoryPoint, point, timeline->points) {
        if (baseline_of(point) == point->variant)
            return NULL;
        own_moves += !streq(software_identity(point->campaign, point->variant),
                            software_identity(before->campaign, before->variant));
        baseline_moves += !streq(software_identity(point->campaign, baseline_of(point)),
                                 software_identity(before->campaign, baseline_of(before)));
        before = point;
    }
    return own_moves > baseline_moves && !is_routine(baseline_moves, timeline)
               ? baseline_of(before)->record->name
               : NULL;
}

static double figure_in_round(const VariantResult *variant, int round, const Cell *cell,
                              const MetricKind *metric)
{
    FOR_EACH (const TrialResult, trial, variant->good_trials)
        if (trial->record->round == round)
            return trial_figure(trial, cell, metric);
    return NAN;
}

static Reading measure_point(const Timeline *timeline, HistoryPoint *point)
{
    const MetricKind *metric = metric_in(point->campaign, timeline->metric->name);
    g_autofree double *logs = g_new(double, point->variant->good_trials->len);
    size_t count = 0;
    FOR_EACH (const TrialResult, trial, point->variant->good_trials) {
        const double divisor =
            timeline->reference
                ? figure_in_round(baseline_of(point), trial->record->round, point->cell, metric)
                : 1;
        logs[count] = log(trial_figure(trial, point->cell, metric) / divisor);
        count += isfinite(logs[count]) ? 1 : 0;
    }
    /* A campaign stops on its ratios, so only those need the wider interval. */
    const bool is_sequential =
        timeline->reference && point->campaign->record->design == DESIGN_SEQUENTIAL;
    const Estimate estimate =
        stats_estimate_with(logs, count, (Allowances){.is_sequential = is_sequential});
    const Moments *moments = &estimate.log_ratios;
    point->rounds = moments->n;
    point->value = exp(moments->mean);
    point->low = 1 + estimate.low_pct / 100;
    point->high = 1 + estimate.high_pct / 100;
    return (Reading){moments->mean, moments->deviation / sqrt(moments->n), .level = NAN};
}

static char *join_phrases(const GPtrArray *differences)
{
    g_autoptr(GPtrArray) phrases = list_new(g_free);
    FOR_EACH (const Difference, difference, differences)
        if (phrases->len < MOST_PHRASES)
            strings_add_all(phrases, difference->phrase, NULL);
    if (differences->len > MOST_PHRASES)
        strings_add(phrases, "and %s",
                    format_count(differences->len - MOST_PHRASES, "more change").text);
    return phrases->len > 0 ? strings_join(phrases, "; ") : NULL;
}

/*
 * A circumstance that changes on most nights, such as a nightly kernel or the name of a CI machine,
 * would leave no level to compare. It makes no break, but is still a cause where the level changes.
 */
static void mark_breaks(const Timeline *timeline, Reading *readings)
{
    const GPtrArray *points = timeline->points;
    g_autoptr(GPtrArray) each = list_new(g_ptr_array_unref);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned at = 1; at < points->len; at++) {
        HistoryPoint *point = points->pdata[at];
        GPtrArray *differences = circumstances_compare(timeline, points->pdata[at - 1], point);
        g_ptr_array_add(each, differences);
        point->changed = join_phrases(differences);
        FOR_EACH (const Difference, difference, differences) {
            const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, difference->name));
            g_hash_table_insert(counts, difference->name, GUINT_TO_POINTER(count + 1));
        }
    }
    for (unsigned at = 1; at < points->len; at++) {
        const GPtrArray *differences = each->pdata[at - 1];
        FOR_EACH (const Difference, difference, differences) {
            const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, difference->name));
            readings[at].follows_break |= !is_routine(count, timeline);
        }
    }
}

static const char *explain_no_command(const HistoryPoint *good, const HistoryPoint *bad)
{
    if (streq(software_identity(good->campaign, good->variant),
              software_identity(bad->campaign, bad->variant)))
        return "The server is the same, and nothing else that labrun records has changed. Look at "
               "the machine.";
    return "The server changed, but the results name no commits. To find the one, run `labrun "
           "bisect` with --git, --good and --bad.";
}

static void add_change(History *history, const Timeline *timeline, const ChangePoint *found)
{
    HistoryPoint *const *points = (HistoryPoint *const *)timeline->points->pdata;
    g_autoptr(GPtrArray) differences =
        circumstances_compare(timeline, points[found->earliest], points[found->latest]);
    HistoryChange *change = g_new(HistoryChange, 1);
    *change = (HistoryChange){.timeline = timeline,
                              .before = points[found->before],
                              .after = points[found->after],
                              .effect_pct = found->effect_pct,
                              .low_pct = found->low_pct,
                              .high_pct = found->high_pct,
                              .cause = join_phrases(differences),
                              .is_shown = found->is_shown};
    /* A circumstance may have changed and changed back between the two. */
    for (unsigned at = found->earliest + 1; at <= found->latest && !change->cause; at++)
        change->cause = g_strdup(points[at]->changed);
    change->command =
        bisect_command(timeline, found->earliest, found->latest, change->cause != NULL);
    if (!change->cause && !change->command)
        change->remark = explain_no_command(points[found->earliest], points[found->latest]);
    g_ptr_array_add(history->changes, change);
}

static void analyse(History *history, Timeline *timeline)
{
    GPtrArray *points = timeline->points;
    timeline->reference = find_reference(timeline);
    const HistoryPoint *latest = points->pdata[points->len - 1];
    const double margin_pct = latest->campaign->record->margin_pct;
    g_autofree Reading *readings = g_new(Reading, points->len);
    for (unsigned at = 0; at < points->len;) {
        readings[at] = measure_point(timeline, points->pdata[at]);
        /* On a night when the reference failed, there is no ratio. */
        if (isfinite(readings[at].value))
            at++;
        else
            g_ptr_array_remove_index(points, at);
    }
    mark_breaks(timeline, readings);
    g_autoptr(GArray) found = change_points_find(
        readings, points->len, SIGNIFICANCE / history->timelines->len, margin_pct);
    for (unsigned at = 0; at < points->len; at++) {
        HistoryPoint *point = points->pdata[at];
        point->level = exp(readings[at].level);
        point->is_outlier = readings[at].is_outlier;
    }
    FOR_EACH_VALUE (const ChangePoint, change, found)
        add_change(history, timeline, change);
}

static int by_time(const void *a, const void *b)
{
    return by_start(&(*(const HistoryChange *const *)a)->after->campaign,
                    &(*(const HistoryChange *const *)b)->after->campaign);
}

static bool check_campaigns(const History *history, const char *metric, GError **error)
{
    if (history->campaigns->len == 0) {
        const Pair *first = history->skipped->pdata[0];
        return fail(error, ERROR_INPUT,
                    "no folder holds a campaign with figures; of %s: %s" HINT
                    "name each campaign's own results folder, as in `labrun history nightly/*`",
                    first->name, first->value);
    }
    const PastCampaign *latest = history->campaigns->pdata[history->campaigns->len - 1];
    g_autoptr(Results) judged =
        metric ? results_of_metric(latest->record, NULL, metric, error) : NULL;
    if (metric && !judged)
        return false;
    FOR_EACH (const PastCampaign, campaign, history->campaigns) {
        bool is_related = streq(campaign->record->matrix, latest->record->matrix);
        FOR_EACH (const char, workload, campaign->results->workloads)
            is_related |= strings_contain(latest->results->workloads, workload);
        if (!is_related)
            return fail(error, ERROR_INPUT,
                        "%s and %s share neither their matrix nor a workload" HINT
                        "a history lines up the campaigns of one experiment",
                        campaign->folder, latest->folder);
    }
    return true;
}

static void add_points(History *history, const char *metric)
{
    for (unsigned number = history->campaigns->len; number-- > 0;) {
        const PastCampaign *campaign = history->campaigns->pdata[number];
        FOR_EACH (const Cell, cell, campaign->results->cells)
            FOR_EACH (const VariantResult, variant, campaign->results->variants)
                add_point(history,
                          (HistoryPoint){campaign, variant, cell,
                                         .commit = recorded_commit(campaign, variant)},
                          metric);
    }
}

History *history_new(const char *const *folders, const char *metric, GError **error)
{
    g_autoptr(History) history = g_new(History, 1);
    *history = (History){.campaigns = list_new(past_campaign_free),
                         .timelines = list_new(timeline_free),
                         .changes = list_new(change_free),
                         .skipped = pairs_new()};
    for (; *folders; folders++)
        if (!add_campaign(history, *folders, error))
            return NULL;
    g_ptr_array_sort(history->campaigns, by_start);
    if (!check_campaigns(history, metric, error))
        return NULL;
    const PastCampaign *latest = history->campaigns->pdata[history->campaigns->len - 1];
    history->name = latest->record->matrix ?: "history";
    add_points(history, metric);
    if (history->timelines->len == 0) {
        error_set(error, ERROR_INPUT,
                  "no campaign has a figure above zero for %s" HINT "choose another --metric",
                  metric ?: "its metric");
        return NULL;
    }
    FOR_EACH (Timeline, timeline, history->timelines)
        analyse(history, timeline);
    g_ptr_array_sort(history->changes, by_time);
    return g_steal_pointer(&history);
}

const HistoryChange *history_change_at(const History *history, const HistoryPoint *point)
{
    FOR_EACH (const HistoryChange, change, history->changes)
        if (change->after == point)
            return change;
    return NULL;
}
