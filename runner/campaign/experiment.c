#include "campaign/experiment.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "config/question.h"
#include "store/store.h"
#include "target/kinds.h"

void experiment_clear(Experiment *experiment)
{
    g_free(experiment->matrix);
    g_strfreev(experiment->sets);
    g_strfreev(experiment->varies);
    g_strfreev(experiment->scripts);
    g_free(experiment->query);
    g_free(experiment->setup);
    g_free(experiment->accel_name);
    g_free(experiment->rounds);
    g_free(experiment->profile_rounds);
    g_free(experiment->budget);
    g_free(experiment->slice);
    g_free(experiment->duration);
    g_free(experiment->metric);
    g_free(experiment->seed);
    g_free(experiment->shard);
    g_free(experiment->libvirt_uri);
    g_strfreev(experiment->only);
    g_strfreev(experiment->hosts);
    g_clear_pointer(&experiment->host_list, g_ptr_array_unref);
}

static GStrv host_files_of(const CampaignRecord *campaign)
{
    if (!campaign->host_file)
        return NULL;
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    FOR_EACH (const MachineRecord, machine, campaign->machines)
        g_strv_builder_add(files, machine->host_file ?: campaign->host_file);
    if (campaign->machines->len == 0)
        g_strv_builder_add(files, campaign->host_file);
    return g_strv_builder_end(files);
}

bool experiment_from_results(Experiment *experiment, const CampaignRecord *campaign,
                             const char *folder, GStrv other_hosts, GError **error)
{
    if (other_hosts && !(campaign->host_file && campaign->machines->len > 0))
        return fail(error, ERROR_INPUT,
                    "only a shard on a host, or a campaign on several, can go on with other "
                    "hosts" HINT "leave out --host");
    const TargetKind *kind = target_kind_named(campaign->target);
    if (!kind || kind->takes_hosts != (campaign->host_file != NULL))
        return fail(error, ERROR_INPUT,
                    "the results in %s name no target that this labrun can open" HINT
                    "resume them with the version of labrun that began them",
                    folder);

    /* The saved matrix holds all the other options with which the campaign began. */
    const Shard shard = campaign->shard;
    *experiment = (Experiment){
        .matrix_folder = folder,
        .seed = g_strdup(format_integer(campaign->seed).text),
        .shard = shard.count ? g_strdup_printf("%d/%d", shard.number, shard.count) : NULL,
        .hosts = other_hosts ? g_strdupv(other_hosts) : host_files_of(campaign),
        .accel_name = kind->starts_vms ? g_strdup(campaign->accelerator) : NULL,
        .libvirt_uri = g_strdup(campaign->libvirt_uri),
        .target = {.kind = kind},
    };
    return true;
}

static bool read_target_options(Experiment *experiment, GError **error)
{
    TargetRequest *target = &experiment->target;
    const TargetKind *kind = target->kind;
    if (!kind->starts_vms && (experiment->accel_name || experiment->libvirt_uri))
        return fail(error, ERROR_INPUT,
                    "%s is for VMs, and --%s starts none" HINT "give only one of them",
                    experiment->accel_name ? "--accel" : "--connect", kind->option);
    target->libvirt_uri = experiment->libvirt_uri;
    target->accel = ACCEL_AUTO;
    if (experiment->accel_name && !accel_parse(experiment->accel_name, &target->accel, error))
        return false;
    return !kind->check_request || kind->check_request(target, error);
}

static bool check_options(Experiment *experiment, GError **error)
{
    if (experiment->shard && !experiment->seed)
        return fail(error, ERROR_INPUT,
                    "--shard needs --seed" HINT
                    "give every shard the same seed, so that they share a schedule");
    if (!read_target_options(experiment, error))
        return false;
    if (experiment->varies)
        return true;
    if (experiment->hosts && !experiment->matrix)
        experiment->matrix = g_strdup("default");
    /* The default matrix varies the kernel, which takes a boot. */
    return experiment->matrix || experiment->matrix_folder ||
           fail(error, ERROR_INPUT,
                "no matrix was named" HINT "try --matrix %s, or --vary shared_buffers=128MB,1GB",
                experiment->target.kind->boots ? "default" : "noise");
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

/* A saved matrix has neither its name nor its `quick` section, so the database supplies both. */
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

static Matrix *load_question(const Overrides *overrides, Mistakes *mistakes)
{
    Matrix *matrix = matrix_read(NULL, overrides, mistakes);
    if (matrix) {
        g_free(matrix->name);
        matrix->name = question_name(matrix->factors);
    }
    return matrix;
}

static Matrix *load_matrix(const char *word, const Overrides *overrides, Mistakes *mistakes)
{
    if (!word)
        return load_question(overrides, mistakes);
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

static bool check_hosts_go_together(const HostSettings *a, const HostSettings *b, GError **error)
{
    if (streq(a->name, b->name))
        return fail(error, ERROR_INPUT, "two of the hosts are named %s" HINT "name each host once",
                    a->name);
    if (a->system != b->system)
        return fail(error, ERROR_INPUT,
                    "only one of %s and %s runs its own system, so they would measure different "
                    "things" HINT "give both host files the same `system`",
                    a->name, b->name);
    if (a->platform != b->platform)
        return fail(error, ERROR_INPUT,
                    "%s is %s and %s is %s, so they cannot run the same software" HINT
                    "run a campaign for each architecture",
                    a->name, a->platform->name, b->name, b->platform->name);
    if (!a->client != !b->client)
        return fail(error, ERROR_INPUT,
                    "only one of %s and %s has a `client_host`, so they would measure different "
                    "things" HINT "give a client to each host, or to none",
                    a->name, b->name);
    if (a->client && (streq(a->client->name, b->client->name) || streq(a->client->name, b->name) ||
                      streq(a->name, b->client->name)))
        return fail(error, ERROR_INPUT,
                    "%s and %s would use one machine at the same time" HINT
                    "give each host a `client_host` that has no other part in the campaign",
                    a->name, b->name);
    return true;
}

static bool load_hosts(Experiment *experiment, GError **error)
{
    experiment->host_list = list_new(host_settings_free);
    for (char **name = experiment->hosts; *name; name++) {
        HostSettings *host = host_settings_load(*name, error);
        if (!host)
            return false;
        /* A campaign goes on in the system in which it began, whatever its host files say now. */
        if (experiment->matrix_folder)
            host->system = experiment->target.kind->runs_image ? SYSTEM_IMAGE : SYSTEM_OWN;
        g_ptr_array_add(experiment->host_list, host);
        FOR_EACH (const HostSettings, other, experiment->host_list)
            if (other != host && !check_hosts_go_together(other, host, error))
                return false;
    }
    TargetRequest *target = &experiment->target;
    target->host = experiment->host_list->pdata[0];
    if (target->host->system == SYSTEM_IMAGE && target->kind->with_image)
        target->kind = target->kind->with_image;
    return true;
}

bool experiment_has_many_hosts(const Experiment *experiment)
{
    return experiment->host_list && experiment->host_list->len > 1;
}

static Plan *read_and_plan(const Experiment *experiment, int64_t seed, GError **error)
{
    const Overrides overrides = {
        .quick = experiment->quick,
        .profile = experiment->profile,
        .profile_rounds = experiment->profile_rounds,
        .rounds = experiment->rounds,
        .budget = experiment->budget,
        .slice = experiment->slice,
        .duration = experiment->duration,
        .metric = experiment->metric,
        .sets = (const char *const *)experiment->sets,
        .varies = (const char *const *)experiment->varies,
        .scripts = (const char *const *)experiment->scripts,
        .query = experiment->query,
        .setup = experiment->setup,
        .edit = experiment->edit,
    };
    const TargetKind *kind = experiment->target.kind;
    const char *const *only = (const char *const *)experiment->only;
    g_autoptr(Mistakes) mistakes = mistakes_new();
    Matrix *matrix = experiment->matrix_folder
                         ? load_from_results(experiment->matrix_folder, &overrides, mistakes)
                         : load_matrix(experiment->matrix, &overrides, mistakes);
    g_autoptr(Plan) plan =
        matrix ? plan_new(matrix, &experiment->target, only, seed, mistakes) : NULL;
    if (plan && experiment->target.host && experiment->target.host->client)
        plan_forgo_slices(plan, CLIENT_IS_ELSEWHERE, mistakes_next(mistakes));
    if (plan && kind->precheck)
        kind->precheck(&experiment->target, plan, mistakes);
    return mistakes_report(mistakes, error) ? g_steal_pointer(&plan) : NULL;
}

static bool check_rounds(const Experiment *experiment, const Matrix *matrix, GError **error)
{
    if (experiment->budget && !matrix->has_auto_rounds)
        return fail(error, ERROR_INPUT,
                    "--budget limits `rounds: auto`, but this campaign has %s" HINT
                    "add --rounds auto, or leave out --budget",
                    format_count(matrix->rounds, "round").text);
    if (matrix->has_auto_rounds && (experiment->shard || experiment->target.is_submitted))
        return fail(
            error, ERROR_INPUT,
            "%s does not go with `rounds: auto`: shards do not see each other's results, "
            "so they cannot tell when to stop" HINT
            "give a number, as in --rounds 12; `labrun extend` can add to the merged results",
            experiment->shard ? "--shard" : "--slurm");
    return true;
}

Plan *experiment_plan(Experiment *experiment, GError **error)
{
    int64_t seed;
    if (!check_options(experiment, error) || !choose_seed(experiment->seed, &seed, error))
        return NULL;
    if (experiment->hosts && !load_hosts(experiment, error))
        return NULL;
    g_autoptr(Plan) plan = read_and_plan(experiment, seed, error);
    if (!plan || !check_rounds(experiment, plan->matrix, error))
        return NULL;
    if (plan->target_kind->starts_vms &&
        !accel_fit_platform(&experiment->target.accel, plan->platform, error))
        return NULL;
    if (experiment->shard &&
        !shard_parse(experiment->shard, plan->matrix->rounds, &plan->shard, error))
        return NULL;
    if ((experiment->shard || experiment_has_many_hosts(experiment)) &&
        !plan_check_sizes_are_portable(plan, error))
        return NULL;
    if (experiment->varies && !experiment->matrix)
        question_add_warning(plan->matrix, plan->warnings);
    FOR_EACH (const char, warning, plan->warnings)
        say_warning("%s", warning);
    return g_steal_pointer(&plan);
}
