/* The report of a bisection for programs: JSON, and CSV with a row for each step. */
#include "bisect/bisection_report.h"

#include <math.h>

#include "report/csv.h"

static const char *const step_kinds[] = {
    [STEP_ENDS] = "ends", [STEP_CANDIDATE] = "candidate", [STEP_CONFIRMATION] = "confirmation"};

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static const char *name_of(const Bisection *bisection, CandidateId id)
{
    return id == NO_CANDIDATE ? NULL : bisection_candidate(bisection, id)->name;
}

static json_t *with_change(json_t *object, Change change)
{
    set(object, "effect_pct", json_figure(change.effect_pct));
    set(object, "low_pct", json_figure(change.low_pct));
    set(object, "high_pct", json_figure(change.high_pct));
    return object;
}

static Change change_in(const BisectStep *step)
{
    return step->failure ? (Change){NAN, NAN, NAN} : change_of(&step->estimate);
}

static json_t *candidate_json(const Candidate *candidate)
{
    return json_pack("{s:s, s:s?, s:s?, s:s?}", "name", candidate->name, "subject",
                     candidate->subject, "author", candidate->author, "date", candidate->date);
}

static json_t *finding_json(const Bisection *bisection, const BisectFinding *finding)
{
    const BisectStep *confirmation = finding->confirmation;
    g_autoptr(GPtrArray) suspects = finding_suspects(bisection, finding);
    json_t *object =
        finding_is_culprit(finding) ? candidate_json(suspects->pdata[0]) : json_object();
    if (!finding_is_culprit(finding)) {
        json_t *array = json_array();
        FOR_EACH (const Candidate, suspect, suspects)
            json_array_append_new(array, candidate_json(suspect));
        set(object, "suspects", array);
        set(object, "confirmed", json_boolean(finding->is_confirmed));
    }
    with_change(object, change_in(confirmation));
    set(object, "share_pct", json_figure(finding->is_confirmed ? finding->share_pct : NAN));
    set(object, "before", json_text(name_of(bisection, confirmation->candidates[ROLE_BEFORE])));
    set(object, "after", json_text(name_of(bisection, confirmation->candidates[ROLE_AFTER])));
    set(object, "merge", json_text(name_of(bisection, finding->merge)));
    set(object, "lacking", json_boolean(finding_is_lacking(bisection, finding)));
    set(object, "folder", json_text(confirmation->folder));
    return object;
}

static json_t *step_json(const Bisection *bisection, const BisectStep *step)
{
    json_t *object = json_pack("{s:s, s:s, s:s, s:s, s:s, s:i, s:i, s:f, s:s?}", "kind",
                               step_kinds[step->kind], "name", step_subject(bisection, step)->name,
                               "before", name_of(bisection, step->candidates[ROLE_BEFORE]), "after",
                               name_of(bisection, step->candidates[ROLE_AFTER]), "outcome",
                               step_outcome(step), "rounds", (int)step->rounds->len, "trials",
                               step->trials, "seconds", step->seconds, "folder", step->folder);
    set(object, "reason", json_text(step->failure));
    return with_change(object, change_in(step));
}

static json_t *question_json(const Bisection *bisection)
{
    const GArray *line = bisection->line;
    json_t *document = json_document();
    set(document, "matrix", json_text(bisection->matrix_name));
    set(document, "searched", json_text(candidate_kinds[bisection->kind].name));
    set(document, "good", json_text(name_of(bisection, line_at(line, 0))));
    set(document, "bad", json_text(name_of(bisection, line_at(line, line->len - 1))));
    json_t *names = json_array();
    FOR_EACH_VALUE (const CandidateId, id, line)
        json_array_append_new(names, json_text(name_of(bisection, *id)));
    set(document, "candidates", names);
    return document;
}

static json_t *add_array(json_t *document, const char *key)
{
    json_t *array = json_array();
    set(document, key, array);
    return array;
}

char *bisection_json(const Bisection *bisection)
{
    const Search *search = &bisection->search;
    const Focus *focus = &bisection->focus;
    g_autoptr(json_t) document = question_json(bisection);
    set(document, "finished", json_boolean(search->is_finished));
    set(document, "workload", json_text(focus->workload));
    set(document, "scale", json_positive(focus->scale));
    set(document, "clients", json_positive(focus->clients));
    set(document, "metric", json_text(focus->metric ? focus->metric->name : NULL));
    set(document, "verdict",
        json_text(search->steps->len > 0 ? step_outcome(search->steps->pdata[0]) : NULL));
    set(document, "whole", with_change(json_object(), search->whole));
    set(document, "left", with_change(json_object(), search->left));

    json_t *culprits = add_array(document, "culprits");
    json_t *unresolved = add_array(document, "unresolved");
    json_t *offsetting = add_array(document, "offsetting");
    FOR_EACH_VALUE (const BisectFinding, finding, search->findings)
        json_array_append_new(finding_is_culprit(finding)                  ? culprits
                              : finding->is_opposite || finding->is_undone ? offsetting
                                                                           : unresolved,
                              finding_json(bisection, finding));
    json_t *steps = add_array(document, "steps");
    json_t *skipped = add_array(document, "skipped");
    FOR_EACH (const BisectStep, step, search->steps) {
        json_array_append_new(steps, step_json(bisection, step));
        if (step->broken == NO_CANDIDATE)
            continue;
        json_t *candidate = candidate_json(step_subject(bisection, step));
        set(candidate, "reason", json_text(step->failure));
        json_array_append_new(skipped, candidate);
    }
    set(document, "trials", json_integer(search->trials));
    set(document, "seconds", json_real(search->seconds));
    set(document, "warnings", json_texts(bisection->warnings));
    return json_format(document);
}

char *bisection_plan_json(const Bisection *bisection)
{
    g_autoptr(json_t) document = question_json(bisection);
    set(document, "likely_steps", json_integer(search_likely_steps(bisection->line)));
    return json_format(document);
}

char *bisection_csv(const Bisection *bisection)
{
    GString *csv = g_string_new("step,kind,name,subject,author,before,after,outcome,effect_pct,"
                                "low_pct,high_pct,rounds,trials,seconds,folder,reason\n");
    const GPtrArray *steps = bisection->search.steps;
    for (unsigned i = 0; i < steps->len; i++) {
        const BisectStep *step = steps->pdata[i];
        const Candidate *candidate = step_subject(bisection, step);
        const Change change = change_in(step);
        csv_add_number(csv, i + 1);
        csv_add_text(csv, step_kinds[step->kind]);
        csv_add_text(csv, candidate->name);
        csv_add_text(csv, candidate->subject);
        csv_add_text(csv, candidate->author);
        csv_add_text(csv, name_of(bisection, step->candidates[ROLE_BEFORE]));
        csv_add_text(csv, name_of(bisection, step->candidates[ROLE_AFTER]));
        csv_add_text(csv, step_outcome(step));
        csv_add_number(csv, change.effect_pct);
        csv_add_number(csv, change.low_pct);
        csv_add_number(csv, change.high_pct);
        csv_add_number(csv, step->rounds->len);
        csv_add_number(csv, step->trials);
        csv_add_number(csv, step->seconds);
        csv_add_text(csv, step->folder);
        g_autofree char *reason =
            step->failure ? g_strndup(step->failure, strcspn(step->failure, "\n")) : NULL;
        csv_add_text(csv, reason);
        csv_end_row(csv);
    }
    return g_string_free(csv, false);
}
