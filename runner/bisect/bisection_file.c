/* Writes and reads bisection.json. */
#include "bisect/bisection_parts.h"

#include "base/file.h"
#include "base/text.h"
#include "target/kinds.h"

Bisection *bisection_new(const char *folder)
{
    Bisection *bisection = g_new(Bisection, 1);
    *bisection = (Bisection){.folder = g_strdup(folder),
                             .platform = controller_platform(),
                             .candidates = list_new(candidate_free),
                             .metrics = metric_list_new(),
                             .tested = pairs_new(),
                             .warnings = list_new(g_free),
                             .answers = json_array(),
                             .branches = json_object(),
                             .extensions = g_array_new(false, false, sizeof(Extension))};
    return bisection;
}

void bisection_forget_focus(Bisection *bisection)
{
    g_free(bisection->focus.workload);
    g_free(bisection->focus.declared);
    bisection->focus = (Focus){0};
    g_ptr_array_set_size(bisection->warnings, 0);
}

void bisection_free(Bisection *bisection)
{
    search_clear(&bisection->search);
    g_free(bisection->folder);
    g_free(bisection->matrix_name);
    g_free(bisection->repository);
    g_ptr_array_unref(bisection->candidates);
    g_clear_pointer(&bisection->line, g_array_unref);
    bisection_forget_focus(bisection);
    g_ptr_array_unref(bisection->metrics);
    g_ptr_array_unref(bisection->tested);
    g_ptr_array_unref(bisection->warnings);
    experiment_clear(&bisection->target);
    json_decref(bisection->answers);
    json_decref(bisection->branches);
    g_array_unref(bisection->extensions);
    g_free(bisection);
}

bool bisection_exists(const char *folder)
{
    g_autofree char *path = path_join(folder, BISECTION_FILE);
    return file_exists(path);
}

static char *copy_text(const json_t *object, const char *key)
{
    return g_strdup(json_get_text(object, key));
}

static int get_integer(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

static json_t *line_json(const GArray *line)
{
    json_t *ids = json_array();
    FOR_EACH_VALUE (const CandidateId, id, line)
        json_array_append_new(ids, json_integer(*id));
    return ids;
}

/* Returns NULL unless the array names at least two candidates, and only known ones. */
static GArray *read_line(const Bisection *bisection, const json_t *ids)
{
    g_autoptr(GArray) line = g_array_new(false, false, sizeof(CandidateId));
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const CandidateId id = (CandidateId)json_integer_value(json_array_get(ids, i));
        if (id < 0 || id >= (CandidateId)bisection->candidates->len)
            return NULL;
        g_array_append_val(line, id);
    }
    return line->len >= 2 ? g_steal_pointer(&line) : NULL;
}

static json_t *candidates_json(const GPtrArray *candidates)
{
    json_t *array = json_array();
    FOR_EACH (const Candidate, each, candidates)
        json_array_append_new(
            array, json_pack("{s:s, s:s, s:s*, s:s*, s:s*, s:s*, s:s*}", "name", each->name,
                             "label", each->label, "value", each->value, "parents", each->parents,
                             "author", each->author, "date", each->date, "subject", each->subject));
    return array;
}

static bool read_candidates(Bisection *bisection, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *each = json_array_get(array, i);
        Candidate *candidate = g_new(Candidate, 1);
        *candidate = (Candidate){copy_text(each, "name"),   copy_text(each, "label"),
                                 copy_text(each, "value"),  copy_text(each, "parents"),
                                 copy_text(each, "author"), copy_text(each, "date"),
                                 copy_text(each, "subject")};
        g_ptr_array_add(bisection->candidates, candidate);
        if (!candidate->name || !candidate->label ||
            (candidate_kinds[bisection->kind].is_commit && !candidate->parents))
            return false;
    }
    return true;
}

static json_t *focus_json(const Focus *focus)
{
    const MetricKind *metric = focus->metric;
    if (!metric)
        return json_null();
    return json_pack("{s:s, s:s, s:i, s:i, s:s, s:s, s:s, s:s?, s:b}", "workload", focus->workload,
                     "declared", focus->declared, "scale", focus->scale, "clients", focus->clients,
                     "metric", metric->name, "label", metric->label, "unit", metric->unit, "better",
                     better_name(metric->better), "is_throughput", metric->is_throughput);
}

static bool read_focus(Bisection *bisection, json_t *object)
{
    if (json_is_null(object))
        return true;
    const char *better = json_get_text(object, "better");
    MetricKind metric = {
        .better = streq(better, better_name(BETTER_HIGHER))  ? BETTER_HIGHER
                  : streq(better, better_name(BETTER_LOWER)) ? BETTER_LOWER
                                                             : BETTER_NEITHER,
        .is_throughput = json_is_true(json_object_get(object, "is_throughput")),
    };
    if (json_unpack(object, "{s:s, s:s, s:s}", "metric", &metric.name, "label", &metric.label,
                    "unit", &metric.unit) != 0)
        return false;
    bisection->focus = (Focus){copy_text(object, "workload"), copy_text(object, "declared"),
                               get_integer(object, "scale"), get_integer(object, "clients"),
                               metric_list_add(bisection->metrics, &metric)};
    return bisection->focus.workload != NULL;
}

static json_t *target_json(const Experiment *target)
{
    json_t *hosts = json_array();
    for (char **host = target->hosts; host && *host; host++)
        json_array_append_new(hosts, json_text(*host));
    return json_pack("{s:s, s:o, s:s?, s:o, s:s?}", "kind", target->target.kind->name, "hosts",
                     hosts, "accel", target->accel_name, "connect", json_text(target->libvirt_uri),
                     "seed", target->seed);
}

static void read_texts(const json_t *array, GPtrArray *texts)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        strings_add_all(texts, json_string_value(json_array_get(array, i)), NULL);
}

static bool read_target(Experiment *target, const json_t *object)
{
    g_autoptr(GPtrArray) hosts = list_new(g_free);
    read_texts(json_object_get(object, "hosts"), hosts);
    const bool has_hosts = hosts->len > 0;
    *target = (Experiment){.hosts = has_hosts ? g_strdupv((char **)argv_of(hosts)) : NULL,
                           .accel_name = copy_text(object, "accel"),
                           .libvirt_uri = copy_text(object, "connect"),
                           .seed = copy_text(object, "seed"),
                           .target = {.kind = target_kind_named(json_get_text(object, "kind"))}};
    return target->target.kind && target->target.kind->takes_hosts == has_hosts;
}

static json_t *extensions_json(const GArray *extensions)
{
    json_t *array = json_array();
    FOR_EACH_VALUE (const Extension, each, extensions)
        json_array_append_new(array, json_pack("{s:i, s:f}", "rounds", each->rounds,
                                               "budget_seconds", each->budget_seconds));
    return array;
}

static bool read_extensions(GArray *extensions, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        Extension each = {.adds_judged_rounds = true};
        if (json_unpack(json_array_get(array, i), "{s:i, s:F}", "rounds", &each.rounds,
                        "budget_seconds", &each.budget_seconds) != 0 ||
            each.rounds < 0 || each.rounds > MOST_ROUNDS)
            return false;
        g_array_append_val(extensions, each);
    }
    return true;
}

bool bisection_save(const Bisection *bisection, GError **error)
{
    json_t *tested = json_object();
    FOR_EACH (const Pair, topic, bisection->tested)
        json_object_set_new(tested, topic->name, json_text(topic->value));
    g_autoptr(json_t) document = json_document();
    json_object_update_new(
        document,
        json_pack("{s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:O, s:O}", "matrix",
                  json_text(bisection->matrix_name), "kind", candidate_kinds[bisection->kind].name,
                  "repository", json_text(bisection->repository), "target",
                  target_json(&bisection->target), "focus", focus_json(&bisection->focus), "tested",
                  tested, "warnings", json_texts(bisection->warnings), "candidates",
                  candidates_json(bisection->candidates), "line", line_json(bisection->line),
                  "branches", bisection->branches, "steps", bisection->answers));
    json_object_set_new(document, "architecture", json_text(bisection->platform->name));
    json_object_set_new(document, "extensions", extensions_json(bisection->extensions));
    g_autofree char *path = path_join(bisection->folder, BISECTION_FILE);
    return json_save(document, path, error);
}

static bool read_document(Bisection *bisection, json_t *document)
{
    while (bisection->kind < CANDIDATE_KIND_COUNT &&
           !streq(candidate_kinds[bisection->kind].name, json_get_text(document, "kind")))
        bisection->kind++;
    if (bisection->kind == CANDIDATE_KIND_COUNT ||
        !read_candidates(bisection, json_object_get(document, "candidates")))
        return false;
    bisection->matrix_name = copy_text(document, "matrix");
    bisection->repository = copy_text(document, "repository");
    bisection->platform = platform_named(json_get_text(document, "architecture") ?: "amd64");
    bisection->line = read_line(bisection, json_object_get(document, "line"));
    read_texts(json_object_get(document, "warnings"), bisection->warnings);
    json_t *tested = json_object_get(document, "tested");
    for (void *at = json_object_iter(tested); at; at = json_object_iter_next(tested, at))
        pairs_set(bisection->tested, json_object_iter_key(at),
                  json_string_value(json_object_iter_value(at)));
    return bisection->matrix_name && bisection->platform && bisection->line &&
           candidate_kinds[bisection->kind].is_commit == (bisection->repository != NULL) &&
           read_focus(bisection, json_object_get(document, "focus")) &&
           read_target(&bisection->target, json_object_get(document, "target")) &&
           read_extensions(bisection->extensions, json_object_get(document, "extensions")) &&
           json_array_extend(bisection->answers, json_object_get(document, "steps")) == 0 &&
           json_object_update(bisection->branches, json_object_get(document, "branches")) == 0;
}

static bool fail_damaged(const Bisection *bisection, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s/" BISECTION_FILE " is damaged, or is from another version of labrun" HINT
                "start the bisection anew; `labrun report` still reads each folder in " STEPS_FOLDER
                "/",
                bisection->folder);
}

Bisection *bisection_load(const char *folder, GError **error)
{
    g_autofree char *path = path_join(folder, BISECTION_FILE);
    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    g_autoptr(json_t) document = json_loads(text, 0, NULL);
    g_autoptr(Bisection) bisection = bisection_new(folder);
    return read_document(bisection, document) || fail_damaged(bisection, error)
               ? g_steal_pointer(&bisection)
               : NULL;
}

static json_t *question_json(const BisectStep *step)
{
    return json_pack("[iii]", step->candidates[ROLE_BEFORE], step->candidates[ROLE_MIDDLE],
                     step->candidates[ROLE_AFTER]);
}

void answer_store(Bisection *bisection, BisectStep *step)
{
    const unsigned number = bisection->search.steps->len;
    step->seconds +=
        json_number_value(json_object_get(json_array_get(bisection->answers, number), "seconds"));
    json_array_remove(bisection->answers, number);
    json_t *rounds = json_array();
    FOR_EACH_VALUE (const StepRound, round, step->rounds)
        json_array_append_new(rounds, json_pack("[fff]", round->logs[ROLE_BEFORE],
                                                round->logs[ROLE_MIDDLE], round->logs[ROLE_AFTER]));
    const Allowances *allowances = &step->allowances;
    json_array_append_new(bisection->answers,
                          json_pack("{s:i, s:o, s:s?, s:o, s:s, s:i, s:f, s:f, s:b, s:b, s:f, s:o}",
                                    "broken", step->broken, "candidates", question_json(step),
                                    "folder", step->folder, "failure", json_text(step->failure),
                                    "verdict", verdict_name(step->verdict), "trials", step->trials,
                                    "seconds", step->seconds, "margin_pct", step->margin_pct,
                                    "is_sequential", allowances->is_sequential, "is_mirrored",
                                    allowances->is_mirrored, "layout_pct", allowances->layout_pct,
                                    "log_figures", rounds));
    if (number == 0)
        json_object_set_new(json_array_get(bisection->answers, 0), "extensions",
                            json_integer(bisection->extensions->len));
}

unsigned answer_count_extensions(const Bisection *bisection)
{
    return get_integer(json_array_get(bisection->answers, 0), "extensions");
}

bool answer_recall(const Bisection *bisection, BisectStep *step, GError **error)
{
    json_t *answer = json_array_get(bisection->answers, bisection->search.steps->len);
    g_autoptr(json_t) question = question_json(step);
    Allowances *allowances = &step->allowances;
    if (!json_equal(question, json_object_get(answer, "candidates")) ||
        json_unpack(answer, "{s:i, s:i, s:F, s:F, s:F}", "broken", &step->broken, "trials",
                    &step->trials, "seconds", &step->seconds, "margin_pct", &step->margin_pct,
                    "layout_pct", &allowances->layout_pct) != 0)
        return fail_damaged(bisection, error);
    if (step->broken < NO_CANDIDATE || step->broken >= (CandidateId)bisection->candidates->len)
        return fail_damaged(bisection, error);
    allowances->is_sequential = json_is_true(json_object_get(answer, "is_sequential"));
    allowances->is_mirrored = json_is_true(json_object_get(answer, "is_mirrored"));
    step->folder = copy_text(answer, "folder");
    step->failure = copy_text(answer, "failure");
    for (Verdict verdict = VERDICT_INCONCLUSIVE; verdict <= VERDICT_SLOWER; verdict++)
        if (streq(verdict_name(verdict), json_get_text(answer, "verdict")))
            step->verdict = verdict;

    const json_t *rounds = json_object_get(answer, "log_figures");
    for (size_t i = 0; i < json_array_size(rounds); i++) {
        StepRound round;
        if (json_unpack(json_array_get(rounds, i), "[FFF]", &round.logs[ROLE_BEFORE],
                        &round.logs[ROLE_MIDDLE], &round.logs[ROLE_AFTER]) != 0)
            return fail_damaged(bisection, error);
        g_array_append_val(step->rounds, round);
    }
    return step->failure || bisection->focus.metric || fail_damaged(bisection, error);
}

void branches_store(Bisection *bisection, CandidateId before, CandidateId after,
                    const GPtrArray *lines)
{
    json_t *array = json_array();
    FOR_EACH (const GArray, line, lines)
        json_array_append_new(array, line_json(line));
    g_autofree char *key = g_strdup_printf("%d-%d", before, after);
    json_object_set_new(bisection->branches, key, array);
}

GPtrArray *branches_recall(const Bisection *bisection, CandidateId before, CandidateId after)
{
    g_autofree char *key = g_strdup_printf("%d-%d", before, after);
    const json_t *array = json_object_get(bisection->branches, key);
    g_autoptr(GPtrArray) lines = list_new(g_array_unref);
    for (size_t i = 0; i < json_array_size(array); i++) {
        GArray *line = read_line(bisection, json_array_get(array, i));
        if (!line)
            return NULL;
        g_ptr_array_add(lines, line);
    }
    return array ? g_steal_pointer(&lines) : NULL;
}
