/* A history for programs: JSON, and CSV with a row for each point. See history.h. */
#include "history/history.h"

#include <math.h>

#include "base/text.h"
#include "report/csv.h"

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static void name_timeline(json_t *object, const Timeline *timeline, const HistoryPoint *point)
{
    set(object, "variant", json_text(point->variant->record->name));
    set(object, "workload", json_text(point->cell->workload));
    set(object, "scale", json_integer(point->cell->scale));
    set(object, "clients", json_positive(point->cell->clients));
    set(object, "metric", json_text(timeline->metric->name));
    set(object, "reference", json_text(timeline->reference));
}

static json_t *point_json(const Timeline *timeline, const HistoryPoint *point)
{
    json_t *object = json_object();
    set(object, "folder", json_text(point->campaign->folder));
    set(object, "started_at", json_text(point->campaign->record->started_at));
    set(object, "commit", json_text(point->commit));
    name_timeline(object, timeline, point);
    set(object, "n", json_integer(point->rounds));
    set(object, "value", json_figure(point->value));
    set(object, "low", json_figure(point->low));
    set(object, "high", json_figure(point->high));
    set(object, "level", json_figure(point->level));
    set(object, "outlier", json_boolean(point->is_outlier));
    set(object, "changed", json_text(point->changed));
    return object;
}

static json_t *change_json(const HistoryChange *change)
{
    json_t *object = json_object();
    set(object, "before", json_text(change->before->campaign->folder));
    set(object, "after", json_text(change->after->campaign->folder));
    name_timeline(object, change->timeline, change->after);
    set(object, "effect_pct", json_figure(change->effect_pct));
    set(object, "low_pct", json_figure(change->low_pct));
    set(object, "high_pct", json_figure(change->high_pct));
    set(object, "level_changed", json_boolean(change->is_shown));
    set(object, "cause", json_text(change->cause));
    set(object, "bisect", json_text(change->command));
    return object;
}

char *history_json(const History *history)
{
    json_t *points = json_array();
    FOR_EACH (const Timeline, timeline, history->timelines)
        FOR_EACH (const HistoryPoint, point, timeline->points)
            json_array_append_new(points, point_json(timeline, point));
    json_t *changes = json_array();
    FOR_EACH (const HistoryChange, change, history->changes)
        json_array_append_new(changes, change_json(change));
    json_t *skipped = json_array();
    FOR_EACH (const Pair, folder, history->skipped)
        json_array_append_new(skipped, json_pack("{s:o, s:o}", "folder", json_text(folder->name),
                                                 "reason", json_text(folder->value)));
    g_autoptr(json_t) document = json_document();
    set(document, "matrix", json_text(history->name));
    set(document, "changes", changes);
    set(document, "points", points);
    set(document, "skipped", skipped);
    return json_format(document);
}

static void add_row(GString *csv, const History *history, const Timeline *timeline,
                    const HistoryPoint *point)
{
    const HistoryChange *change = history_change_at(history, point);
    csv_add_text(csv, point->campaign->folder);
    csv_add_text(csv, point->campaign->record->started_at);
    csv_add_text(csv, point->commit);
    csv_add_text(csv, point->variant->record->name);
    csv_add_text(csv, point->cell->workload);
    csv_add_number(csv, point->cell->scale);
    csv_add_number(csv, point->cell->clients ? (double)point->cell->clients : NAN);
    csv_add_text(csv, timeline->metric->name);
    csv_add_text(csv, timeline->reference);
    csv_add_number(csv, point->rounds);
    csv_add_number(csv, point->value);
    csv_add_number(csv, point->low);
    csv_add_number(csv, point->high);
    csv_add_number(csv, point->level);
    csv_add_number(csv, change && change->is_shown ? change->effect_pct : NAN);
    csv_add_text(csv, change ? change->cause : NULL);
    csv_add_text(csv, change ? change->command : NULL);
    csv_end_row(csv);
}

char *history_csv(const History *history)
{
    GString *csv = g_string_new("folder,started_at,commit,variant,workload,scale,clients,metric,"
                                "reference,n,value,low,high,level,effect_pct,cause,bisect\n");
    FOR_EACH (const Timeline, timeline, history->timelines)
        FOR_EACH (const HistoryPoint, point, timeline->points)
            add_row(csv, history, timeline, point);
    return g_string_free(csv, false);
}
