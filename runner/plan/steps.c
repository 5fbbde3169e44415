#include "plan/steps.h"

#include "config/workload_command.h"

/* Any hook may write to the database, as may a script of the user's. */
static bool may_change_data(const Workload *workload)
{
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (workload->hooks[hook])
            return true;
    return workload_may_write(workload);
}

static bool have_same_tables(const Workload *one, const Workload *other)
{
    g_autofree char *options = pgbench_options_of_tables(one->options);
    g_autofree char *others = pgbench_options_of_tables(other->options);
    return !one->setup && !other->setup && !workload_has_setup_command(other) &&
           streq(options, others);
}

/* The workloads that one list of rates has made count as one. */
static bool is_same_workload(const Workload *one, const Workload *other)
{
    return one == other || (one->curve && one->curve == other->curve);
}

static bool can_keep_data(const Step *last, const Step *step, bool boots)
{
    const Workload *before = last->workload;
    const Workload *workload = step->workload;
    if (last->scale != step->scale || workload->writes)
        return false;
    if (is_same_workload(before, workload) && workload->shares_data)
        return true;
    /* Unchanged data is kept, unless the step needs another data set or another cache state. */
    return !boots && !may_change_data(before) &&
           (is_same_workload(before, workload) ||
            (have_same_tables(before, workload) && before->cache == workload->cache));
}

static void add_step(GArray *steps, const Matrix *matrix, Step step)
{
    const Step *last = steps->len ? &g_array_index(steps, Step, steps->len - 1) : NULL;
    step.boots = !last || matrix->reboots_each_measurement;
    step.renews_data = !last || !can_keep_data(last, &step, step.boots);
    step.starts_server = step.boots || step.renews_data || step.workload->cache == CACHE_COLD;
    g_array_append_val(steps, step);
}

static GArray *own_steps(const Matrix *matrix, const Variant *variant)
{
    GArray *steps = g_array_new(false, false, sizeof(Step));
    FOR_EACH (const Workload, workload, variant->workloads)
        FOR_EACH_VALUE (const int, scale, workload->scales)
            FOR_EACH_VALUE (const int, clients, workload->clients)
                for (int repeat = 0; repeat < workload->repeats; repeat++)
                    add_step(steps, matrix,
                             (Step){.workload = workload, .scale = *scale, .clients = *clients});
    return steps;
}

/*
 * Whatever one variant must renew, all of them renew. Otherwise a variant that only reads would
 * keep a warm server where its rival starts a new one, and that would pass for the level's effect.
 */
GArray *steps_of(const Plan *plan, const Variant *variant)
{
    GArray *steps = own_steps(plan->matrix, variant);
    FOR_EACH (const Variant, other, plan->variants) {
        if (variants_share_workloads(variant, other))
            continue;
        g_autoptr(GArray) others = own_steps(plan->matrix, other);
        for (unsigned i = 0; i < steps->len; i++) {
            Step *step = &g_array_index(steps, Step, i);
            step->renews_data |= g_array_index(others, Step, i).renews_data;
            step->starts_server |= g_array_index(others, Step, i).starts_server;
        }
    }
    return steps;
}
