#include "workload/driver.h"

#define DRIVER_ROW(kind, name) [kind] = &name##_driver,
static const Driver *const drivers[WORKLOAD_KIND_COUNT] = {WORKLOAD_KINDS(DRIVER_ROW)};

const Driver *driver_for(WorkloadKind kind)
{
    return drivers[kind];
}

void driver_result_clear(DriverResult *result)
{
    g_clear_pointer(&result->process, process_free);
    g_clear_pointer(&result->command, g_free);
    g_clear_pointer(&result->stop_file, g_free);
    output_clear(&result->output);
    g_clear_pointer(&result->observed, facts_free);
    g_clear_pointer(&result->summary, facts_free);
    g_clear_pointer(&result->io_before, g_ptr_array_unref);
    g_clear_pointer(&result->io_after, g_ptr_array_unref);
}
