/* What one run of pgbench cost its target, from the output of workload/observe.sh. */
#pragma once

#include "probe/facts.h"

#define FACT_LATENCIES "latencies"

/* NAN for what could not be observed. */
typedef struct {
    int cpus;              /* 0 where unknown */
    double cpu_seconds;    /* that all the CPUs together had to give */
    double idle_seconds;   /* waits for the disk included */
    double stolen_seconds; /* by a hypervisor */
    double pgbench_seconds;
    double server_seconds;
    double server_page_faults;
    double context_switches;
    double tlb_misses;
    double swapped_in_pages;
    double swapped_out_pages;
    double page_tables_kb; /* the most seen during the run */
} Usage;

Usage usage_find(const Facts *observed);
/* Appends the lines that the kernel logged during the run. */
void usage_add_kernel_errors(const Facts *observed, GPtrArray *lines);
