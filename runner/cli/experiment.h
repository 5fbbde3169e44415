/* What `run`, `resume` and `shell` share: from their options to a plan, and to the target that it
 * runs on. */
#pragma once

#include "accel/accel.h"
#include "base/workspace.h"
#include "config/host_file.h"
#include "target/target.h"

typedef struct {
    char *matrix;
    GStrv sets;
    gboolean quick;
    gboolean local;
    char *accel_name;
    char *libvirt_uri;

    /* For these, a command has options of its own, or none. */
    char *rounds;
    char *duration;
    char *metric;
    char *seed;
    char *shard;
    GStrv only;
    GStrv hosts;
    const char *matrix_folder; /* in place of `matrix`: a results folder */
    bool is_submitted;         /* it will run on other machines, of which this one says nothing */

    GPtrArray *host_list;     /* HostSettings, for `hosts`, once there is a plan */
    const HostSettings *host; /* the one of those that this process drives, or NULL */
    TargetRequest target;
} Experiment;

void experiment_clear(Experiment *experiment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Experiment, experiment_clear)

/* The shared options, followed by a command's `own`, which may be NULL. */
GOptionEntry *experiment_options(Experiment *experiment, const GOptionEntry *own);
/* Fails with all the mistakes that can be found from here. Says the plan's warnings. */
Plan *experiment_plan(Experiment *experiment, GError **error);
bool experiment_has_many_hosts(const Experiment *experiment);
/* Logs in to `host`, and checks it as a campaign does first. Changes nothing there. */
bool experiment_check_host(Experiment *experiment, Plan *plan, GError **error);
/* Undoes a killed campaign's test boot and changes on `host`. */
bool experiment_restore_host(const Experiment *experiment, GError **error);
/* What they left running would take memory and CPU time from a new campaign. */
void clean_up_after_killed_runs(void);
Target *experiment_target(Experiment *experiment, Plan *plan, Workspace *workspace, GError **error);
