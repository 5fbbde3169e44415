#include "plan/checkpoints.h"

#include "base/text.h"
#include "base/units.h"

#define DEFAULT_TIMEOUT_SECONDS 300

static double timeout_seconds(const Variant *variant)
{
    const char *text = pairs_get(variant->applied.postgres, "checkpoint_timeout") ?: "";
    double seconds;
    return parse_duration(text, &seconds) || parse_number(text, &seconds) ? seconds
                                                                          : DEFAULT_TIMEOUT_SECONDS;
}

/* The first checkpoint begins after one timeout, and is spread over most of the next. */
double checkpoints_wait_seconds(const Variant *variant, const Workload *workload)
{
    if (workload->warmup_checkpoints == 0)
        return 0;
    return (1 + workload->warmup_checkpoints + workload->duration_checkpoints) *
           timeout_seconds(variant);
}

/* Unlike workload_may_write(), this gives a user's script that only reads the benefit of doubt. */
static bool seems_to_write(const Workload *workload)
{
    FOR_EACH (const Script, script, workload->scripts)
        if (script->builtin ? !streq(script->builtin, "select-only")
                            : g_regex_match_simple("\\b(?:INSERT|UPDATE|DELETE|MERGE|CALL)\\b",
                                                   script->text, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return true;
    return false;
}

static double shortest_run_seconds(const Plan *plan, const Workload *workload)
{
    int fewest = G_MAXINT;
    FOR_EACH_VALUE (const int, clients, workload->clients)
        fewest = MIN(fewest, *clients);
    const double tps = workload->rate > 0 ? workload->rate : plan->target_kind->pace.write_tps;
    return workload->duration_seconds + (double)workload->transactions * fewest / tps;
}

static char *doubt_of_variant(const Plan *plan, const Variant *variant, const Workload *workload)
{
    const double timeout = timeout_seconds(variant);
    if (workload->kind != WORKLOAD_PGBENCH || workload->duration_checkpoints ||
        !seems_to_write(workload) || shortest_run_seconds(plan, workload) >= timeout)
        return NULL;
    return g_strdup_printf(
        "The workload %s writes, but is %stoo short to hold a checkpoint, unless its WAL forces "
        "one: checkpoint_timeout is %s. For a steady state, give it `duration: {checkpoints: 1}`.",
        workload->name, workload->transactions ? "probably " : "", format_duration(timeout).text);
}

/* A level may change the workload's script or length, so each variant's own copy is judged. */
char *checkpoints_doubt(const Plan *plan, const Workload *workload)
{
    char *doubt = NULL;
    FOR_EACH (const Variant, variant, plan->variants)
        FOR_EACH (const Workload, own, variant->workloads)
            if (!doubt && streq(own->name, workload->name))
                doubt = doubt_of_variant(plan, variant, own);
    return doubt;
}
