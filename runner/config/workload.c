#include "config/workload.h"

#include <math.h>

#include "base/file.h"

#define LONGEST_RUN_SECONDS (30 * 86400)

static const char *const builtin_scripts[] = {"select-only", "simple-update", "tpcb-like", NULL};
static const char *const protocols[] = {"simple", "extended", "prepared", NULL};

static void read_script(Fields *fields, Workload *workload)
{
    Node *node = field_text(fields, "script", &workload->builtin);
    if (!node || g_strv_contains(builtin_scripts, node->text))
        return;

    g_clear_pointer(&workload->builtin, g_free);
    const bool was_valid = !fields->error;
    g_autofree char *path = value_file(fields, node, FILE_SCRIPT);
    if (path)
        workload->script = file_read_text(path, fields_error(fields));
    else if (was_valid)
        error_append(&fields->error, "; built in are select-only, simple-update and tpcb-like");
}

static const Node *field_seconds(Fields *fields, const char *key, int least, int *value)
{
    double seconds;
    const Node *node = field_duration(fields, key, &seconds);
    if (!node)
        return NULL;
    if (seconds < least || seconds > LONGEST_RUN_SECONDS || fabs(seconds - round(seconds)) > 1e-6)
        error_set_at(fields_error(fields), node->at,
                     "%s: pgbench cannot run for %s" HINT "give whole seconds, from %ds to 30 days",
                     key, node->text, least);
    else
        *value = (int)lround(seconds);
    return node;
}

static GArray *counts_of(int count)
{
    GArray *counts = g_array_new(false, false, sizeof(int));
    return g_array_append_val(counts, count);
}

Workload *workload_read(Node *node, Fields *parent)
{
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){
        .name = g_strdup(node->key),
        .builtin = g_strdup(builtin_scripts[0]),
        .scales = counts_of(10),
        .clients = counts_of(4),
        .warmup_seconds = 2,
        .duration_seconds = 10,
        .protocol = protocols[0],
    };

    Fields fields = fields_open(node, "a workload");
    read_script(&fields, workload);
    field_counts(&fields, "scale", (Range){1, 1000000}, workload->scales);
    field_counts(&fields, "clients", (Range){1, 100000}, workload->clients);
    field_count(&fields, "threads", (Range){1, 10000}, &workload->threads);
    field_word(&fields, "protocol", protocols, &workload->protocol);
    field_seconds(&fields, "warmup", 0, &workload->warmup_seconds);

    const Node *duration = field_seconds(&fields, "duration", 1, &workload->duration_seconds);
    if (field_count(&fields, "transactions", (Range){1, G_MAXINT}, &workload->transactions)) {
        workload->duration_seconds = 0;
        if (duration)
            error_set_at(fields_error(&fields), duration->at,
                         "a workload has both duration and transactions" HINT "remove one of them");
    }
    fields_close_into(&fields, parent);
    return workload;
}

void workload_free(Workload *workload)
{
    g_free(workload->name);
    g_free(workload->builtin);
    g_free(workload->script);
    g_array_unref(workload->scales);
    g_array_unref(workload->clients);
    g_free(workload);
}

bool workload_may_write(const Workload *workload)
{
    return !streq(workload->builtin, "select-only");
}
