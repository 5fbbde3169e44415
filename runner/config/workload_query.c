#include "config/workload_query.h"

#include "base/text.h"
#include "config/query_script.h"
#include "config/workload_kind.h"

/* Blank lines give SQL in place the line numbers that it has in the matrix. */
static void add_script(Workload *workload, const Setup *sql, const SetupFile *file,
                       const GString *code)
{
    g_autofree char *lines_above = g_strnfill(file->text ? MAX(sql->at.line - 1, 0) : 0, '\n');
    Script *script = g_new(Script, 1);
    *script = (Script){.text = g_strconcat(lines_above, code->str, NULL),
                       .path = g_strdup(file->path),
                       .weight = 1};
    g_ptr_array_add(workload->scripts, script);
}

static void read_statements(Fields *fields, Workload *workload, const Setup *sql)
{
    Query *query = workload->query;
    FOR_EACH (const SetupFile, file, sql->files) {
        g_autoptr(GBytes) text =
            file->is_script ? setup_file_original(file, fields_error(fields)) : NULL;
        if (!text)
            continue;
        g_autoptr(QueryScript) script = query_script_read(text);
        add_script(workload, sql, file, script->code);
        if (sql == query->prepare)
            g_string_append(query->settings, script->settings->str);
        else
            query->switches_timing |= script->switches_timing;
        if (file == query->timed->files->pdata[0] && !script->has_work)
            error_set_at(fields_error(fields), sql->at,
                         "query: there is no statement to time" HINT
                         "give SQL, or a file that holds some");
    }
}

static void read_keys(Fields *fields, Workload *workload)
{
    Query *query = workload->query = g_new(Query, 1);
    *query = (Query){.settings = g_string_new(NULL), .compares_answers = true};
    query->prepare = setup_read_sql(fields, "prepare", NULL);
    query->timed = setup_read_sql(fields, "query", query->prepare);
    field_switch(fields, "compare_answers", &query->compares_answers);
    if (query->timed)
        read_statements(fields, workload, query->timed);
    if (query->timed && query->prepare)
        read_statements(fields, workload, query->prepare);
    workload->uses_pgbench_tables = scripts_use_pgbench_tables(workload->scripts);
    workload->metric = metric_kind(METRIC_TIME);
}

static void clear(Workload *workload)
{
    Query *query = workload->query;
    g_clear_pointer(&query->timed, setup_free);
    g_clear_pointer(&query->prepare, setup_free);
    g_string_free(query->settings, true);
    g_free(query);
}

/* Even a SELECT may write, through a function. */
static bool may_write(const Workload *workload G_GNUC_UNUSED)
{
    return true;
}

static void digest_add_keys(Digest *digest, const Workload *workload)
{
    const Query *query = workload->query;
    digest_add_shared_keys(digest, workload);
    digest_add(digest, query->timed ? query->timed->sha256 : NULL);
    digest_add(digest, query->prepare ? query->prepare->sha256 : NULL);
    digest_add_integer(digest, query->compares_answers);
}

static void describe_sql(GPtrArray *conditions, const char *key, const Setup *sql)
{
    if (!sql)
        return;
    g_autofree char *name = g_path_get_basename(sql->path);
    g_autofree char *hash_key = g_strconcat(key, "_sha256", NULL);
    pairs_set(conditions, key, setup_is_in_place(sql) ? "SQL in place" : name);
    pairs_set(conditions, hash_key, sql->sha256);
}

static void describe(const Workload *workload, GPtrArray *conditions)
{
    describe_sql(conditions, "query", workload->query->timed);
    describe_sql(conditions, "prepare", workload->query->prepare);
    if (!workload->query->compares_answers)
        pairs_set(conditions, "compare_answers", "false");
}

const WorkloadKeys query_keys = {
    .key = "query",
    .read = read_keys,
    .clear = clear,
    .may_write = may_write,
    .digest = digest_add_keys,
    .describe = describe,
};
