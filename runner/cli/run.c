#include "cli/cli.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "campaign/campaign.h"
#include "campaign/results.h"
#include "cli/dry_run.h"
#include "cli/run_host.h"
#include "plan/estimate.h"
#include "postgres/connection.h"
#include "report/html.h"
#include "target/builds.h"
#include "target/vm.h"

typedef struct {
    char *matrix;
    char *out;
    char *rounds;
    char *duration;
    char *seed;
    char *accel;
    GStrv hosts;
    GStrv only;
    GStrv sets;
    gboolean quick;
    gboolean dry_run;
    Format format;
} RunOptions;

static void run_options_clear(RunOptions *options)
{
    g_free(options->matrix);
    g_free(options->out);
    g_free(options->rounds);
    g_free(options->duration);
    g_free(options->seed);
    g_free(options->accel);
    g_strfreev(options->hosts);
    g_strfreev(options->only);
    g_strfreev(options->sets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

/* Text is taken as a file name, which GLib passes on as it is, whatever the locale. */
static bool parse_options(char *const *arguments, RunOptions *options, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"matrix", 0, 0, text, &options->matrix, "the experiment to run", "NAME|FILE"},
        {"host", 0, 0, texts, &options->hosts, "reboot this declared host in place of VMs", "NAME"},
        {"out", 0, 0, text, &options->out, "the results folder (results/NAME-DATE-TIME)", "DIR"},
        {"rounds", 0, 0, text, &options->rounds, "trials of each variant", "N"},
        {"duration", 0, 0, text, &options->duration, "of each measurement, such as 30s", "TIME"},
        {"seed", 0, 0, text, &options->seed, "for the order of trials (random)", "N"},
        {"quick", 0, 0, flag, &options->quick, "apply the matrix's `quick` section", NULL},
        {"only", 0, 0, texts, &options->only, "run this variant only; may be repeated", "VARIANT"},
        {"set", 0, 0, texts, &options->sets, "override a key; may be repeated", "KEY=VALUE"},
        {"accel", 0, 0, text, &options->accel, "how to run VMs (auto)", "auto|kvm|emulated"},
        {"dry-run", 0, 0, flag, &options->dry_run, "check and print the plan; boot nothing", NULL},
        {0},
    };
    const Usage usage = {"--matrix NAME|FILE",
                         "Run a campaign, in VMs or on a host, and print its report.",
                         entries,
                         0,
                         0,
                         true};
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &options->format, error);
    if (operands && options->out && !*options->out)
        return fail(error, ERROR_INPUT, "--out is empty" HINT "name a folder");
    if (operands && options->hosts && (options->hosts[1] || options->accel))
        return fail(error, ERROR_INPUT,
                    "--host goes with neither another --host nor --accel" HINT
                    "a campaign runs on one host, or in VMs");
    if (options->hosts && !options->matrix)
        options->matrix = g_strdup("default");
    return operands && (options->matrix || fail(error, ERROR_INPUT,
                                                "no matrix was named" HINT "try --matrix default"));
}

static Plan *make_plan(const RunOptions *options, GError **error)
{
    /* JSON readers keep whole numbers exact up to 2^53. */
    const int64_t largest_seed = (INT64_C(1) << 53) - 1;
    int64_t seed = g_random_int_range(1, 1000000);
    if (options->seed &&
        (!parse_integer(options->seed, &seed) || seed < 0 || seed > largest_seed)) {
        error_set(error, ERROR_INPUT,
                  "--seed %s is not valid" HINT "give a whole number from 0 to %s", options->seed,
                  format_integer(largest_seed).text);
        return NULL;
    }

    const Overrides overrides = {options->quick, options->rounds, options->duration,
                                 (const char *const *)options->sets,
                                 options->hosts ? TARGET_HOST : TARGET_VM};
    g_autofree char *path = lookup_file(FILE_MATRIX, options->matrix, ".", error);
    Matrix *matrix = path ? matrix_load(path, &overrides, error) : NULL;
    return matrix ? plan_new(matrix, (const char *const *)options->only, seed, error) : NULL;
}

/* A VM that made its controller swap, or meet the OOM killer, would measure that instead. */
static bool check_memory(const Plan *plan, GError **error)
{
    g_autofree char *meminfo = file_read_tail("/proc/meminfo");
    g_autofree char *total = line_after(meminfo, "MemTotal:");
    const int64_t need = estimate_memory_bytes(plan);
    int64_t have;
    if (!total || !parse_size(total, &have) || need <= have)
        return true;
    return fail(error, ERROR_NOT_READY,
                "the largest VM needs %s of memory, and this machine has %s" HINT
                "lower vm.memory, for one run with --set vm.memory=SIZE",
                format_size(need).text, format_size(have).text);
}

static bool run_in_vms(Plan *plan, Accel requested, const char *results, GError **error)
{
    const unsigned abandoned = journal_replay_abandoned();
    if (abandoned)
        say("cleaned up after %s that had been killed", format_count(abandoned, "run").text);

    Accel accel;
    if (!accel_choose(requested, &accel, error))
        return false;
    const double seconds = estimate_campaign_seconds(plan, accel);
    say("%s: %s, %s, seed %s; %s, about %s once prepared", plan->matrix->name,
        format_count(plan->variants->len, "variant").text,
        format_count(plan->matrix->rounds, "round").text, format_integer(plan->seed).text,
        accel_name(accel), format_duration(seconds).text);

    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autoptr(Target) target = vm_target_new(workspace, accel);
    const CampaignOptions options = {results, workspace->scratch, seconds / plan->schedule->len};
    return campaign_run(plan, target, &options, error);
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

ExitCode command_run(char *const *arguments, GError **error)
{
    connection_ignore_environment();
    g_auto(RunOptions) options = {0};
    Accel accel = ACCEL_AUTO;
    if (!parse_options(arguments, &options, error) ||
        (options.accel && !accel_parse(options.accel, &accel, error)))
        return EXIT_BAD_INPUT;

    g_autoptr(HostSettings) host = options.hosts ? host_settings_load(*options.hosts, error) : NULL;
    g_autoptr(Plan) plan = host || !options.hosts ? make_plan(&options, error) : NULL;
    if (!plan)
        return EXIT_BAD_INPUT;
    FOR_EACH (const char, warning, plan->warnings)
        say_warning("%s", warning);

    g_autofree char *results = g_strdup(options.out) ?: results_default_folder(plan->matrix);
    if (!results_check_free(results, error) || (!host && !check_memory(plan, error)))
        return EXIT_NOT_READY;
    if (options.dry_run && host)
        return dry_run_on_host(plan, host, options.format, error) ? EXIT_DONE : EXIT_NOT_READY;
    if (options.dry_run) {
        if (!builds_check_sources(plan, error))
            return EXIT_BAD_INPUT;
        print_dry_run(plan, accel_guess(accel), options.format);
        return EXIT_DONE;
    }

    if (!(host ? run_on_host(plan, host, results, error) : run_in_vms(plan, accel, results, error)))
        return EXIT_NOT_READY;
    progress_clear();
    save_warnings(results);
    save_html_report(results);
    return print_report(results, NULL, options.format, error);
}
