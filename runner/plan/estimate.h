/* Estimates of what a campaign will need, made before any boot, and whether the controller has it.
 */
#pragma once

#include "plan/plan.h"

double estimate_trial_seconds(const Plan *plan, const Variant *variant, Accel accel);
/* Returns the time for all judged trials. It leaves out building images and loading data. */
double estimate_campaign_seconds(const Plan *plan, Accel accel);
/* Returns the time for the matrix's profiled trials. */
double estimate_profile_seconds(const Plan *plan, Accel accel);
/* Returns the memory that the VMs, or else the pools and segments, take at any one time. */
int64_t estimate_memory_bytes(const Plan *plan);
/* Returns the room for all data sets, and for each running trial's changes to the largest of them.
 */
int64_t estimate_disk_bytes(const Plan *plan);
/* Returns the room for one data set of pgbench's `scale`, with its WAL. */
int64_t estimate_data_bytes(int scale);

/* Returns a size from the controller's /proc/meminfo, such as "MemTotal:", or 0 if it is missing.
 */
int64_t controller_meminfo_bytes(const char *field);
/* Refuses a plan that runs on the controller and needs more memory or disk than it has. */
bool controller_check_capacity(const Plan *plan, GError **error);

/* Returns the size of pgbench's tables alone. */
int64_t estimate_table_bytes(int scale);
/* Returns the path of one of a pool's files under /sys. */
char *controller_pool_file(Pool pool, const char *name);
/* Counts the huge pages that a new program on the controller can have. */
int64_t controller_free_huge_pages(Pool pool);
