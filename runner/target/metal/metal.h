/* The target that reboots a machine over SSH, and gives it back as it was. */
#pragma once

#include "base/workspace.h"
#include "config/host_file.h"
#include "target/target.h"

/*
 * Logs in, and refuses a host that is not fit for the plan. Nothing changes there before
 * `prepare`. Resolves the plan's shares of memory. All three must outlive the target.
 */
Target *host_target_open(const HostSettings *settings, const Workspace *workspace, Plan *plan,
                         GError **error);

/* For questions before `prepare`. The folder is NULL where the host has no PostgreSQL yet. */
Shell *host_target_shell(const Target *target);
const char *host_target_bindir(const Target *target);
