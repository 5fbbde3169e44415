#include "compare/input.h"

#include "base/file.h"
#include "base/units.h"
#include "compare/transcript.h"

static void group_free(RunGroup *group)
{
    g_ptr_array_unref(group->conditions);
    g_array_unref(group->runs);
    g_free(group->description);
    g_free(group);
}

static void rejection_free(Rejection *rejection)
{
    g_free(rejection->file);
    g_free(rejection->reason);
    g_free(rejection);
}

Input *input_new(const char *name, MetricRequest request)
{
    Input *input = g_new(Input, 1);
    *input = (Input){
        .name = g_strdup(name),
        .request = request,
        .groups = list_new(group_free),
        .rejected = list_new(rejection_free),
        .warnings = list_new(g_free),
        .attempts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .words = g_string_chunk_new(KIB),
    };
    return input;
}

void input_free(Input *input)
{
    g_free(input->name);
    g_ptr_array_unref(input->groups);
    g_ptr_array_unref(input->rejected);
    g_ptr_array_unref(input->warnings);
    g_hash_table_unref(input->attempts);
    g_string_chunk_free(input->words);
    g_free(input);
}

bool input_stored_metric(Input *input, const char *path, const MetricKind *stored,
                         RunMetric *metric, GError **error)
{
    const Better asked = input->request.better;
    const char *name = stored->name;
    MetricKind kind = *stored;
    kind.name = g_string_chunk_insert_const(input->words, name);
    kind.label = g_string_chunk_insert_const(input->words, stored->label);
    kind.unit = g_string_chunk_insert_const(input->words, stored->unit);
    if (kind.better == BETTER_NEITHER)
        kind.better = asked;
    if (kind.better == BETTER_NEITHER)
        return fail(error, ERROR_INPUT,
                    "%s: cannot tell whether a higher or a lower \"%s\" is better" HINT
                    "add --better higher or --better lower",
                    path, name);
    if (asked != BETTER_NEITHER && asked != kind.better)
        return fail(error, ERROR_INPUT,
                    "%s is judged by %s, of which %s is better" HINT
                    "leave out --better, or choose another metric with --metric",
                    path, name, kind.better == BETTER_HIGHER ? "more" : "less");
    *metric = (RunMetric){.kind = kind};
    return true;
}

bool input_metric(Input *input, const char *path, const char *name, Better implied,
                  RunMetric *metric, GError **error)
{
    const MetricKind *known = metric_kind(name);
    MetricKind kind =
        known ? *known : (MetricKind){name, name, "", BETTER_NEITHER, .comparable = true};
    if (kind.better == BETTER_NEITHER && input->request.better == BETTER_NEITHER)
        kind.better = implied;
    return input_stored_metric(input, path, &kind, metric, error);
}

RunGroup *input_group(Input *input, const GPtrArray *conditions, const RunMetric *metric)
{
    FOR_EACH (RunGroup, known, input->groups)
        if (conditions_equal(known->conditions, conditions) &&
            streq(known->metric.kind.name, metric->kind.name))
            return known;

    RunGroup *group = g_new(RunGroup, 1);
    *group = (RunGroup){
        .name = input->name,
        .conditions = pairs_copy(conditions),
        .metric = *metric,
        .runs = g_array_new(false, false, sizeof(Run)),
    };
    g_ptr_array_add(input->groups, group);
    return group;
}

void input_add_run(Input *input, const GPtrArray *conditions, const RunMetric *metric, Run run)
{
    if (run.doubtful_point)
        run.doubtful_point = g_string_chunk_insert(input->words, run.doubtful_point);
    g_array_append_val(input_group(input, conditions, metric)->runs, run);
}

bool input_check_run_count(const char *file, unsigned count, GError **error)
{
    return count <= MOST_RUNS ||
           fail(error, ERROR_INPUT,
                "%s holds more than %d runs" HINT
                "give one figure for each run, not one for each second or transaction",
                file, MOST_RUNS);
}

void input_count_attempt(Input *input, const char *variant, bool failed)
{
    FailureCount count = input_attempts(input, variant);
    count.tried++;
    count.failed += failed;
    g_hash_table_insert(input->attempts, g_strdup(variant ?: ""), g_memdup2(&count, sizeof count));
}

FailureCount input_attempts(const Input *input, const char *variant)
{
    const FailureCount *count = g_hash_table_lookup(input->attempts, variant ?: "");
    return count ? *count : (FailureCount){0};
}

void input_reject(Input *input, const char *file, int line, const char *reason)
{
    Rejection *rejection = g_new(Rejection, 1);
    *rejection = (Rejection){g_strdup(file), line, g_strdup(reason)};
    g_ptr_array_add(input->rejected, rejection);
}

void input_warn(Input *input, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *warning = g_strdup_vprintf(format, values);
    va_end(values);
    strings_add_once(input->warnings, warning);
}

static bool is_folder(const char *path)
{
    return !streq(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool input_read(Input *input, const char *path, GError **error)
{
    if (is_folder(path))
        return input_read_folder(input, path, NULL, error);
    const char *colon = strrchr(path, ':');
    if (colon && !file_exists(path)) {
        g_autofree char *folder = g_strndup(path, colon - path);
        if (is_folder(folder))
            return input_read_folder(input, folder, colon + 1, error);
    }

    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return false;
    g_autoptr(GPtrArray) runs = transcript_split(text, 0);
    return runs->len > 0 ? input_read_pgbench(input, path, runs, error)
                         : input_read_table(input, path, text, error);
}
