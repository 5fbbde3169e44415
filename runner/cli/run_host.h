/* `labrun --host NAME` */
#pragma once

#include "cli/cli.h"
#include "config/host.h"
#include "plan/plan.h"

/* Logs in and checks, as a campaign does first, and prints the plan. */
bool dry_run_on_host(Plan *plan, const HostSettings *host, Format format, GError **error);
/* Gives the host back, whatever happens. */
bool run_on_host(Plan *plan, const HostSettings *host, const char *results, GError **error);
