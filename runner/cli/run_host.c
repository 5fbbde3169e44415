#include "cli/run_host.h"

#include "base/message.h"
#include "base/units.h"
#include "campaign/campaign.h"
#include "cli/dry_run.h"
#include "plan/estimate.h"
#include "target/builds.h"
#include "target/host.h"

static Accel pace_of(const Target *target)
{
    return streq(target->accelerator, "emulated") ? ACCEL_EMULATED : ACCEL_KVM;
}

bool dry_run_on_host(Plan *plan, const HostSettings *host, Format format, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target = workspace ? host_target_open(host, workspace, plan, error) : NULL;
    if (!target || !builds_check_sources(plan, error))
        return false;
    progress_clear();
    print_dry_run(plan, pace_of(target), format);
    return true;
}

bool run_on_host(Plan *plan, const HostSettings *host, const char *results, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target = workspace ? host_target_open(host, workspace, plan, error) : NULL;
    if (!target)
        return false;

    const double seconds = estimate_campaign_seconds(plan, pace_of(target));
    say("%s: %s, %s, seed %s; on %s, about %s once prepared", plan->matrix->name,
        format_count(plan->variants->len, "variant").text,
        format_count(plan->matrix->rounds, "round").text, format_integer(plan->seed).text,
        host->name, format_duration(seconds).text);
    const CampaignOptions options = {results, workspace->scratch, seconds / plan->schedule->len};
    if (!campaign_run(plan, target, &options, error))
        return false;
    return target->ops->give_back(target, error) ||
           error_append(error, "\nthe results are whole: labrun report %s", results);
}
