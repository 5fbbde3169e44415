#include "cli/experiment.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "host/lease.h"
#include "plan/sizes.h"
#include "postgres/precheck.h"
#include "store/store.h"
#include "target/kinds.h"

void experiment_clear(Experiment *experiment)
{
    g_free(experiment->matrix);
    g_strfreev(experiment->sets);
    g_free(experiment->accel_name);
    g_free(experiment->rounds);
    g_free(experiment->duration);
    g_free(experiment->metric);
    g_free(experiment->seed);
    g_free(experiment->shard);
    g_free(experiment->libvirt_uri);
    g_strfreev(experiment->only);
    g_strfreev(experiment->hosts);
    g_clear_pointer(&experiment->host_list, g_ptr_array_unref);
}

/* Text is taken as a file name, which GLib passes on as it is, whatever the locale. */
GOptionEntry *experiment_options(Experiment *experiment, const GOptionEntry *own)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg texts = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const GOptionEntry shared[] = {
        {"matrix", 0, 0, text, &experiment->matrix, "the experiment, or a results folder to rerun",
         "NAME|FILE|DIR"},
        {"local", 0, 0, flag, &experiment->local, "on this machine, with no boots", NULL},
        {"accel", 0, 0, text, &experiment->accel_name, "how to run VMs (auto)",
         "auto|kvm|emulated"},
        {"connect", 0, 0, text, &experiment->libvirt_uri, "run the VMs under this libvirt daemon",
         "URI"},
        {"quick", 0, 0, flag, &experiment->quick, "apply the matrix's `quick` section", NULL},
        {"set", 0, 0, texts, &experiment->sets, "override a key; may be repeated", "KEY=VALUE"},
    };
    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    return (GOptionEntry *)(void *)g_array_free(entries, false);
}

static bool check_options(Experiment *experiment, GError **error)
{
    const char *for_vms = experiment->accel_name    ? "--accel"
                          : experiment->libvirt_uri ? "--connect"
                                                    : NULL;
    if (experiment->hosts && (for_vms || experiment->local))
        return fail(error, ERROR_INPUT,
                    "--host does not go with %s" HINT
                    "a campaign runs on hosts, or in VMs, or on this machine",
                    for_vms ?: "--local");
    if (experiment->shard && !experiment->seed)
        return fail(error, ERROR_INPUT,
                    "--shard needs --seed" HINT
                    "give every shard the same one, so that they share a schedule");
    const TargetKind *kind = target_kind_named(experiment->hosts   ? "host"
                                               : experiment->local ? "local"
                                                                   : "vm");
    experiment->target = (TargetRequest){.kind = kind,
                                         .libvirt_uri = experiment->libvirt_uri,
                                         .is_submitted = experiment->is_submitted};
    if (kind->check_request && !kind->check_request(&experiment->target, error))
        return false;
    if (experiment->hosts && !experiment->matrix)
        experiment->matrix = g_strdup("default");
    if (!experiment->matrix && !experiment->matrix_folder)
        return fail(error, ERROR_INPUT, "no matrix was named" HINT "try --matrix %s",
                    experiment->local ? "noise" : "default");
    if (experiment->local && for_vms)
        return fail(error, ERROR_INPUT,
                    "%s is for VMs, and --local starts none" HINT "give only one of them", for_vms);
    experiment->target.accel = ACCEL_AUTO;
    return !experiment->accel_name ||
           accel_parse(experiment->accel_name, &experiment->target.accel, error);
}

static bool choose_seed(const char *given, int64_t *seed, GError **error)
{
    /* JSON readers keep whole numbers exact up to 2^53. */
    const int64_t largest = (INT64_C(1) << 53) - 1;
    *seed = g_random_int_range(1, 1000000);
    return !given || (parse_integer(given, seed) && *seed >= 0 && *seed <= largest) ||
           fail(error, ERROR_INPUT,
                "--seed %s is not valid" HINT "give a whole number from 0 to %s", given,
                format_integer(largest).text);
}

/* The saved matrix has lost its name, and with `quick` applied, the mark of a quick run. */
static Matrix *load_from_results(const char *folder, const Overrides *overrides, Mistakes *mistakes)
{
    g_autofree char *path = path_join(folder, SAVED_MATRIX_FILE);
    Matrix *matrix = matrix_read(path, overrides, mistakes);
    g_autoptr(CampaignRecord) campaign = matrix ? store_read(folder, NULL) : NULL;
    if (campaign && campaign->matrix) {
        g_free(matrix->name);
        matrix->name = g_path_get_basename(campaign->matrix);
        matrix->quick = campaign->quick;
    }
    return matrix;
}

static Matrix *load_matrix(const char *word, const Overrides *overrides, Mistakes *mistakes)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *path = lookup_file(FILE_MATRIX, word, ".", &failure);
    if (path)
        return matrix_read(path, overrides, mistakes);

    g_autofree char *saved = path_join(word, SAVED_MATRIX_FILE);
    if (*word && file_exists(saved))
        return load_from_results(word, overrides, mistakes);
    if (g_file_test(word, G_FILE_TEST_IS_DIR))
        error_set(mistakes_next(mistakes), ERROR_INPUT,
                  "the folder %s holds no " SAVED_MATRIX_FILE HINT
                  "name a matrix, or the results folder of a campaign",
                  word);
    else
        g_propagate_error(mistakes_next(mistakes), g_steal_pointer(&failure));
    return NULL;
}

static bool load_hosts(Experiment *experiment, GError **error)
{
    experiment->host_list = list_new(host_settings_free);
    for (char **name = experiment->hosts; *name; name++) {
        HostSettings *host = host_settings_load(*name, error);
        if (!host)
            return false;
        g_ptr_array_add(experiment->host_list, host);
        FOR_EACH (const HostSettings, other, experiment->host_list)
            if (other != host && streq(other->name, host->name))
                return fail(error, ERROR_INPUT,
                            "two of the hosts are named %s" HINT "name each host once", host->name);
    }
    experiment->target.host = experiment->host = experiment->host_list->pdata[0];
    return true;
}

bool experiment_has_many_hosts(const Experiment *experiment)
{
    return experiment->host_list && experiment->host_list->len > 1;
}

Plan *experiment_plan(Experiment *experiment, GError **error)
{
    int64_t seed;
    if (!check_options(experiment, error) || !choose_seed(experiment->seed, &seed, error))
        return NULL;
    if (experiment->hosts && !load_hosts(experiment, error))
        return NULL;
    const Overrides overrides = {
        .quick = experiment->quick,
        .rounds = experiment->rounds,
        .duration = experiment->duration,
        .metric = experiment->metric,
        .sets = (const char *const *)experiment->sets,
    };
    g_autoptr(Mistakes) mistakes = mistakes_new();
    Matrix *matrix = experiment->matrix_folder
                         ? load_from_results(experiment->matrix_folder, &overrides, mistakes)
                         : load_matrix(experiment->matrix, &overrides, mistakes);
    g_autoptr(Plan) plan = matrix ? plan_new(matrix, experiment->target.kind,
                                             (const char *const *)experiment->only, seed, mistakes)
                                  : NULL;
    if (plan && plan->target_kind->precheck)
        plan->target_kind->precheck(&experiment->target, plan, mistakes);
    if (!mistakes_report(mistakes, error) || !plan ||
        (experiment->shard && !shard_parse(experiment->shard, matrix->rounds, &plan->shard, error)))
        return NULL;
    if ((experiment->shard || experiment_has_many_hosts(experiment)) &&
        !plan_check_sizes_travel(plan, error))
        return NULL;
    FOR_EACH (const char, warning, plan->warnings)
        say_warning("%s", warning);
    return g_steal_pointer(&plan);
}

void clean_up_after_killed_runs(void)
{
    const unsigned abandoned = journal_replay_abandoned();
    if (abandoned)
        say("cleaned up after %s that had been killed", format_count(abandoned, "run").text);
}

Target *experiment_target(Experiment *experiment, Plan *plan, Workspace *workspace, GError **error)
{
    return plan->target_kind->open(&experiment->target, plan, workspace, error);
}

bool experiment_check_host(Experiment *experiment, Plan *plan, GError **error)
{
    return plan->target_kind->check_machine(&experiment->target, plan, error);
}

bool experiment_restore_host(const Experiment *experiment, GError **error)
{
    return experiment->target.kind->recover(&experiment->target, error);
}
