/* labrun bisect, and what `resume`, `extend` and `report` do with the folder of a bisection. */
#include "cli/cmd_bisect.h"

#include <stdio.h>

#include "bisect/bisection_report.h"
#include "cli/campaign_options.h"
#include "postgres/connection.h"

typedef struct {
    ExperimentOptions shared;
    CampaignOptions campaign_options;
    BisectRequest request;
    gboolean dry_run;
    Format format;
} BisectOptions;

static void bisect_options_clear(BisectOptions *options)
{
    BisectRequest *request = &options->request;
    experiment_options_clear(&options->shared);
    campaign_options_clear(&options->campaign_options);
    g_free(request->git);
    g_free(request->good);
    g_free(request->bad);
    g_free(request->kernel_config);
    g_free(request->list);
    g_free(request->only);
    g_free(request->workload);
    g_free(request->out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BisectOptions, bisect_options_clear)

static bool check_request(const BisectRequest *request, GError **error)
{
    if (request->list && (request->git || request->good || request->bad || request->kernel))
        return fail(error, ERROR_INPUT,
                    "--list does not go with --git, --good, --bad or --kernel" HINT
                    "search either commits or a list; a list of kernels is --list kernel=A,B,...");
    if (!request->list && !(request->good && request->bad))
        return fail(error, ERROR_INPUT,
                    "a bisection needs its two ends" HINT
                    "give --git REPO --good REF --bad REF, or --list bindir=A,B,...");
    if (request->kernel_config && !request->kernel)
        return fail(error, ERROR_INPUT,
                    "--kernel-config is for --kernel" HINT
                    "add --kernel, to search a kernel's commits");
    if (request->out && !*request->out)
        return fail(error, ERROR_INPUT, "--out is empty" HINT "name a folder");
    return request->out ? bisection_check_free(request->out, error)
                        : results_check_writable(DEFAULT_RESULTS_PARENT, error);
}

static bool parse_options(char *const *arguments, BisectOptions *options, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    Experiment *chosen = &options->shared.experiment;
    BisectRequest *request = &options->request;
    const GOptionEntry own[] = {
        {"git", 0, 0, text, &request->git, "the repository (the current folder)", "DIR|URL"},
        {"good", 0, 0, text, &request->good, "a commit from before the change", "REF"},
        {"bad", 0, 0, text, &request->bad, "a commit from after the change", "REF"},
        {"kernel", 0, 0, flag, &request->kernel, "the repository is Linux, not PostgreSQL", NULL},
        {"kernel-config", 0, 0, text, &request->kernel_config,
         "for --kernel (the repository's .config, or else defconfig)", "FILE"},
        {"list", 0, 0, text, &request->list,
         "search these bindir, kernel or image values; the first is good", "NAME=A,B,..."},
        {"only", 0, 0, text, &request->only, "the variant to follow, if the matrix has several",
         "VARIANT"},
        {"workload", 0, 0, text, &request->workload,
         "the workload to follow (the one that changed most)", "NAME"},
        {"script", 0, 0, texts, &chosen->scripts, "the pgbench script to run; may be repeated",
         "NAME|FILE"},
        {"query", 0, 0, text, &chosen->query, "the SQL to time, in place of a script", "SQL|FILE"},
        {"setup", 0, 0, text, &chosen->setup, "the SQL or the dump that makes the data", "FILE"},
        {"out", 0, 0, text, &request->out, "the results folder (results/bisect-DATE-TIME)", "DIR"},
        {"rounds", 0, 0, text, &chosen->rounds, "of each step; auto takes what it needs (auto)",
         "N|auto"},
        {"budget", 0, 0, text, &chosen->budget, "the time that each step may measure for (1h)",
         "TIME"},
        {"slice", 0, 0, text, &chosen->slice, "alternate the load between the variants",
         "off|auto|TIME"},
        {"duration", 0, 0, text, &chosen->duration, "of each measurement, such as 30s", "TIME"},
        {"metric", 0, 0, text, &chosen->metric, "judge every workload by this metric", "NAME"},
        {"seed", 0, 0, text, &chosen->seed, "for the order of trials (random)", "N"},
        {"dry-run", 0, 0, flag, &options->dry_run, "check the matrix and the ends; build nothing",
         NULL},
        CAMPAIGN_OPTIONS(&options->campaign_options),
        {0},
    };
    g_autofree GOptionEntry *entries = experiment_options_entries(&options->shared, true, own);
    const Usage usage = {
        .synopsis = "bisect [OPTIONS]",
        .summary = "Finds the commit that changed a workload's speed, between --good and --bad; or "
                   "the entry of a --list. It first proves that the ends differ, and confirms the "
                   "culprit against its parent. The matrix needs no factors.",
        .options = entries,
        .prints_report = true};
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &options->format, error);
    return operands && campaign_options_read(&options->campaign_options, error) &&
           experiment_options_read(&options->shared, error) && check_request(request, error);
}

static ExitCode print_bisection(const Bisection *bisection, Format format)
{
    if (!bisection)
        return EXIT_NOT_READY;
    g_autofree char *text = format == FORMAT_JSON ? bisection_json(bisection)
                            : format == FORMAT_CSV
                                ? bisection_csv(bisection)
                                : bisection_report(bisection, style_of_format(format));
    fputs(text, stdout);
    const Search *search = &bisection->search;
    return search->is_finished && !((const BisectStep *)search->steps->pdata[0])->failure
               ? EXIT_DONE
               : EXIT_INCOMPLETE;
}

static ExitCode dry_run(BisectOptions *options, GError **error)
{
    g_autoptr(Bisection) bisection =
        bisection_check(&options->request, &options->shared.experiment, error);
    if (!bisection)
        return EXIT_BAD_INPUT;
    g_autofree char *text =
        (options->format == FORMAT_JSON ? bisection_plan_json : bisection_plan_text)(bisection);
    fputs(text, stdout);
    return EXIT_DONE;
}

ExitCode command_bisect(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(BisectOptions) options = {0};
    if (!parse_options(arguments, &options, error))
        return EXIT_BAD_INPUT;
    if (options.dry_run)
        return dry_run(&options, error);
    g_autoptr(Bisection) bisection = bisection_start(&options.request, &options.shared.experiment,
                                                     &options.campaign_options, error);
    return print_bisection(bisection, options.format);
}

static bool check_suits_bisection(const char *folder, Format format, const char *option,
                                  GError **error)
{
    if (format == FORMAT_FOLDED)
        option = "--format folded";
    return !option || fail(error, ERROR_INPUT,
                           "%s is for a campaign, and %s holds a bisection" HINT
                           "leave it out; each folder in steps/ there is a campaign",
                           option, folder);
}

ExitCode resume_bisection(const char *folder, const CampaignOptions *options, Format format,
                          const char *unfit_option, GError **error)
{
    g_autoptr(Bisection) bisection = check_suits_bisection(folder, format, unfit_option, error)
                                         ? bisection_resume(folder, options, error)
                                         : NULL;
    return print_bisection(bisection, format);
}

ExitCode extend_bisection(const char *folder, Extension extension, const CampaignOptions *options,
                          Format format, const char *unfit_option, GError **error)
{
    g_autoptr(Bisection) bisection = check_suits_bisection(folder, format, unfit_option, error)
                                         ? bisection_extend(folder, extension, options, error)
                                         : NULL;
    return print_bisection(bisection, format);
}

ExitCode report_bisection(const char *folder, Format format, const char *unfit_option,
                          GError **error)
{
    g_autoptr(Bisection) bisection = check_suits_bisection(folder, format, unfit_option, error)
                                         ? bisection_read(folder, error)
                                         : NULL;
    return print_bisection(bisection, format);
}
