#include "workload/driver.h"

#include "workload/pgbench.h"

static const Driver *const drivers[WORKLOAD_KIND_COUNT] = {
    [WORKLOAD_PGBENCH] = &pgbench_driver,
};

const Driver *driver_for(WorkloadKind kind)
{
    return drivers[kind];
}

void driver_result_clear(DriverResult *result)
{
    output_clear(&result->output);
    g_clear_pointer(&result->observed, facts_free);
}
