#include "cli/conduct.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "campaign/campaign.h"
#include "plan/capacity.h"
#include "plan/estimate.h"
#include "report/html.h"
#include "store/store.h"

bool conduct_campaign(Experiment *experiment, Plan *plan, const char *results,
                      const CampaignRecord *earlier, GError **error)
{
    if (!controller_check_capacity(plan, error))
        return false;
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autoptr(Target) target =
        workspace ? experiment_target(experiment, plan, workspace, error) : NULL;
    if (!target)
        return false;

    const double seconds = estimate_campaign_seconds(plan, experiment->accel);
    if (!earlier)
        say("%s: %s, %s, seed %s; %s, about %s once prepared", plan->matrix->name,
            format_count(plan->variants->len, "variant").text,
            format_count(plan->matrix->rounds, "round").text, format_integer(plan->seed).text,
            experiment->host ? target->machine : target->accelerator ?: target->kind,
            format_duration(seconds).text);
    const CampaignOptions options = {results, workspace->scratch, seconds / plan->schedule->len,
                                     earlier};
    if (!campaign_run(plan, target, &options, error))
        return false;
    return !target->ops->give_back || target->ops->give_back(target, error) ||
           error_append(error, "\nthe results are whole: labrun report %s", results);
}

/* The results are safe by now, so failing here is no reason to withhold the printed report. */
static void save_html_report(const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(CampaignRecord) campaign = store_read(folder, &error);
    g_autoptr(Results) results = campaign ? results_new(campaign, NULL, &error) : NULL;
    g_autofree char *html = results ? report_html(results, folder) : NULL;
    g_autofree char *path = path_join(folder, HTML_REPORT_FILE);
    if (html && file_write(path, html, &error))
        say("the report with charts is %s", path);
    else
        say_warning("%s", error->message);
}

ExitCode conclude_campaign(const char *results, Format format, GError **error)
{
    progress_clear();
    save_warnings(results);
    save_html_report(results);
    return print_report(results, NULL, format, error);
}
