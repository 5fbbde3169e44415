#include "plan/steps.h"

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
    return !one->setup && !other->setup && streq(options, others);
}

static bool can_keep_data(const Step *last, const Step *step, bool boots)
{
    const Workload *before = last->workload;
    const Workload *workload = step->workload;
    if (last->scale != step->scale)
        return false;
    if (before == workload && workload->shares_data)
        return true;
    /* Unchanged data is kept, unless the step needs another data set or another cache state. */
    return !boots && !may_change_data(before) &&
           (before == workload ||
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

GArray *steps_of(const Matrix *matrix)
{
    GArray *steps = g_array_new(false, false, sizeof(Step));
    FOR_EACH (const Workload, workload, matrix->workloads)
        FOR_EACH_VALUE (const int, scale, workload->scales)
            FOR_EACH_VALUE (const int, clients, workload->clients)
                for (int repeat = 0; repeat < workload->repeats; repeat++)
                    add_step(steps, matrix,
                             (Step){.workload = workload, .scale = *scale, .clients = *clients});
    return steps;
}
