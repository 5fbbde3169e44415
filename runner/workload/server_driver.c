/* A workload `server` has no client. The trial times the start itself, in trial/timed_start.c. */
#include "workload/driver.h"
#include "workload/pgbench.h"

/* pgbench makes the writes that a recovery replays. */
static void precheck(const GPtrArray *workloads, Programs programs, int packaged_version,
                     Mistakes *mistakes)
{
    g_autoptr(GPtrArray) writes = g_ptr_array_new();
    FOR_EACH (const Workload, workload, workloads)
        if (workload->writes)
            g_ptr_array_add(writes, workload->writes);
    pgbench_precheck(writes, programs, packaged_version, mistakes);
}

static double deadline_seconds(const DriverRun *run G_GNUC_UNUSED)
{
    return RECOVERY_SECONDS;
}

const Driver server_driver = {
    .name = "server",
    .precheck = precheck,
    .deadline_seconds = deadline_seconds,
};
