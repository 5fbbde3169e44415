/* The plan of a dry run, as JSON. */
#include "cli/dry_run.h"

#include <math.h>

#include "analysis/tested.h"
#include "base/json_values.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/units.h"
#include "config/workload_query.h"
#include "plan/checkpoints.h"
#include "plan/estimate.h"
#include "store/record.h"

static json_t *pairs_as_json(const GPtrArray *pairs)
{
    json_t *object = json_object();
    FOR_EACH (const Pair, pair, pairs) {
        g_autofree char *value = secrets_hide_value(pair->name, pair->value);
        json_object_set_new(object, pair->name, json_text(value));
    }
    return object;
}

static json_t *counts_as_json(const GArray *counts)
{
    json_t *array = json_array();
    FOR_EACH_VALUE (const int, count, counts)
        json_array_append_new(array, json_integer(*count));
    return array;
}

/* A count of 0 means that the count is not set. */
static json_t *count_or_null(int count)
{
    return count ? json_integer(count) : json_null();
}

static json_t *number_or_null(double number)
{
    return number == floor(number) ? count_or_null((int)number) : json_real(number);
}

static json_t *workload_as_json(const Workload *workload)
{
    const bool is_pgbench = workload->kind == WORKLOAD_PGBENCH;
    g_autoptr(GPtrArray) conditions = pairs_new();
    workload_add_conditions(workload, conditions);
    json_t *scripts = json_array();
    FOR_EACH (const Script, script, workload->scripts)
        if (is_pgbench)
            json_array_append_new(scripts, json_pack("{s:o, s:i}", "script",
                                                     json_text(script->builtin ?: script->path),
                                                     "weight", script->weight));
    g_autoptr(GPtrArray) hooks = hook_names(workload);

    json_t *object = json_object();
    json_object_set_new(object, "name", json_text(workload->name));
    json_object_set_new(object, "metric", json_text(workload->metric->name));
    json_object_set_new(object, "kind", json_text(workload_kind_key(workload->kind)));
    json_object_set_new(object, "conditions", pairs_as_json(conditions));
    json_object_set_new(object, "scripts", scripts);
    json_object_set_new(object, "variables", pairs_as_json(workload->variables));
    json_object_set_new(object, "setup", json_text(workload->setup ? workload->setup->path : NULL));
    json_object_set_new(object, "scales", counts_as_json(workload->scales));
    json_object_set_new(object, "clients",
                        workload_kind_is_timed(workload->kind) ? json_array()
                                                               : counts_as_json(workload->clients));
    json_object_set_new(object, "threads", count_or_null(workload->threads));
    json_object_set_new(object, "duration_seconds", count_or_null(workload->duration_seconds));
    json_object_set_new(object, "transactions", count_or_null(workload->transactions));
    json_object_set_new(object, "warmup_seconds", json_integer(workload->warmup_seconds));
    json_object_set_new(object, "protocol", json_text(workload->protocol));
    json_object_set_new(object, "rate", number_or_null(workload->rate));
    json_object_set_new(object, "reconnect", json_boolean(workload->reconnect));
    json_object_set_new(object, "duration_checkpoints",
                        count_or_null(workload->duration_checkpoints));
    json_object_set_new(object, "warmup_checkpoints", count_or_null(workload->warmup_checkpoints));
    json_object_set_new(object, "max_tries",
                        workload->max_tries ? json_integer(MAX(workload->max_tries, 0))
                                            : json_null());
    json_object_set_new(object, "latency_limit_ms", number_or_null(workload->latency_limit_ms));
    json_object_set_new(object, "partitions", count_or_null(workload->partitions));
    g_autoptr(GPtrArray) options = pgbench_options_of_user(workload->options);
    json_object_set_new(object, "options", json_texts(options));
    json_object_set_new(object, "cache", json_text(cache_state_name(workload->cache)));
    json_object_set_new(object, "repeats", json_integer(workload->repeats));
    json_object_set_new(object, "reset",
                        json_text(workload->shares_data ? "trial" : "measurement"));
    json_object_set_new(object, "commands", json_texts(hooks));
    return object;
}

static json_t *workloads_as_json(const Variant *variant)
{
    json_t *workloads = json_array();
    FOR_EACH (const Workload, workload, variant->workloads) {
        json_t *object = workload_as_json(workload);
        json_object_set_new(object, "curve", json_text(workload->curve));
        json_array_append_new(workloads, object);
    }
    return workloads;
}

static json_t *variant_as_json(const Variant *variant, const Variant *baseline)
{
    json_t *object = json_object();
    json_object_set_new(object, "variant", json_text(variant->name));
    json_object_set_new(object, "cmdline", json_text(variant->applied.cmdline));
    json_object_set_new(object, "postgres", pairs_as_json(variant->applied.postgres));
    json_object_set_new(object, "shm_type",
                        json_text(segment_kind_name(variant->expected.segment_kind)));
    json_object_set_new(object, "page_size_kb", json_integer(variant->expected.segment_page_kb));
    const int64_t base_kb = variant->page_sizes->base_kb;
    json_object_set_new(object, "base_page_kb", json_integer(base_kb));
    json_object_set_new(object, "base_page_is_guess", json_boolean(variant->base_page_is_guess));
    const SegmentPages pages = variant->applied.segment_pages;
    json_object_set_new(object, "segment_pages",
                        json_text(pages == SEGMENT_PAGES_BASE
                                      ? spell_page_size(base_kb, SPELLING_SETTING).text
                                      : segment_pages_name(pages)));
    json_object_set_new(object, "server_cpus", json_text(variant->applied.server_cpus));
    json_object_set_new(object, "client_cpus", json_text(variant->applied.client_cpus));
    json_object_set_new(object, "pgbouncer",
                        variant->applied.pooler ? pairs_as_json(variant->applied.pooler)
                                                : json_null());
    json_object_set_new(object, "numa", json_text(numa_name(variant->applied.numa).text));
    json_object_set_new(object, "estimated_segment_bytes", json_integer(variant->segment_bytes));
    json_object_set_new(object, "workloads",
                        variants_share_workloads(variant, baseline) ? json_null()
                                                                    : workloads_as_json(variant));
    return object;
}

/* The plan's warnings lack the doubts about checkpoints, since a report knows what happened. */
static json_t *warnings_as_json(const Plan *plan)
{
    json_t *warnings = json_texts(plan->warnings);
    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        g_autofree char *doubt = checkpoints_doubt(plan, workload);
        if (doubt)
            json_array_append_new(warnings, json_text(doubt));
    }
    return warnings;
}

void print_dry_run_json(const Plan *plan, Accel accel)
{
    json_t *names = json_array();
    json_t *details = json_array();
    FOR_EACH (const Variant, variant, plan->variants) {
        json_array_append_new(names, json_text(variant->name));
        json_array_append_new(details, variant_as_json(variant, plan->variants->pdata[0]));
    }
    json_t *workloads = workloads_as_json(plan->variants->pdata[0]);
    json_t *schedule = json_array();
    for (int round = plan_rounds(plan).first; round <= plan_rounds(plan).last; round++) {
        g_autoptr(GPtrArray) order = names_in_round(plan, round);
        json_array_append_new(schedule, json_texts(order));
    }

    g_autoptr(json_t) document = json_document();
    json_object_set_new(document, "matrix", json_text(plan->matrix->name));
    json_object_set_new(document, "accelerator",
                        json_text(plan->target_kind->starts_vms ? accel_name(accel) : NULL));
    json_object_set_new(document, "seed", json_integer(plan->seed));
    json_object_set_new(document, "variants", names);
    const bool is_auto = plan->matrix->has_auto_rounds;
    json_object_set_new(
        document, "design",
        json_text(campaign_design_name(is_auto ? DESIGN_SEQUENTIAL : DESIGN_FIXED)));
    json_object_set_new(document, "rounds", count_or_null(is_auto ? 0 : plan->matrix->rounds));
    json_object_set_new(document, "trials", count_or_null(is_auto ? 0 : plan_trial_count(plan)));
    json_object_set_new(document, "budget_seconds",
                        is_auto ? json_real(plan->matrix->budget_seconds) : json_null());
    json_object_set_new(document, "profile_rounds", count_or_null(plan->matrix->profile_rounds));
    json_object_set_new(document, "slice_ms", count_or_null(plan->slice_ms));
    json_object_set_new(document, "slices_off",
                        json_text(pairs_get(plan->conditions, CONDITION_SLICES_OFF)));
    json_object_set_new(document, "estimated_seconds",
                        json_integer(llround(longest_seconds(plan, accel))));
    json_object_set_new(document, "estimated_disk_bytes", json_integer(estimate_disk_bytes(plan)));
    json_object_set_new(document, "memory_bytes", json_integer(estimate_memory_bytes(plan)));
    json_object_set_new(document, "details", details);
    json_object_set_new(document, "workloads", workloads);
    json_object_set_new(document, "conditions", pairs_as_json(plan->conditions));
    json_object_set_new(document, "schedule", schedule);
    json_object_set_new(document, "warnings", warnings_as_json(plan));
    json_print(document);
}
