#include "campaign/prepare.h"

#include "base/asset.h"
#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "campaign/defaults.h"
#include "campaign/limits.h"
#include "dataset/dataset.h"
#include "plan/sizes.h"
#include "postgres/server.h"
#include "postgres/versions.h"
#include "probe/segment.h"
#include "probe/setting_limits.h"
#include "target/builds.h"
#include "trial/console.h"

/* Up to this, a data set loads in a minute or so. */
#define SMALL_SCALE 20
#define COMMAND_SECONDS 120
#define EXIT_NOT_FOUND 127

typedef struct {
    Target *target;
    const char *console_log;
    const char *server_log;
    Shell *shell;          /* NULL until something needs a boot */
    const Variant *booted; /* whose system and machine that boot has */
    GPtrArray *varied;     /* the names of the server settings that factors set */
    GPtrArray *ready_data; /* the keys of the sets that are claimed and whole */
} Preparation;

static const System *system_of(const Preparation *preparation, const Variant *variant)
{
    return preparation->target->ops->system_of(preparation->target, variant);
}

static void end_boot(Preparation *preparation)
{
    preparation->target->ops->stop(preparation->target);
    preparation->shell = NULL;
}

static bool ensure_boot(Preparation *preparation, const Variant *variant, GError **error)
{
    const System *system = system_of(preparation, variant);
    if (preparation->shell && streq(system_of(preparation, preparation->booted)->id, system->id) &&
        streq(system_of(preparation, preparation->booted)->filesystem, system->filesystem) &&
        preparation->booted->asked->vm.memory_bytes >= variant->asked->vm.memory_bytes)
        return true;

    end_boot(preparation);
    if (!variant->on_running_kernel)
        progress("preparing: booting %s", system->name);
    const BootRequest request = {variant, "", PREPARATION_TOKEN, preparation->console_log, false};
    preparation->booted = variant;
    preparation->shell = preparation->target->ops->boot(preparation->target, &request, error);
    return preparation->shell || console_explain(preparation->console_log, false, error);
}

/* A step that failed over a value of the user's is that user's to fix. */
static bool blame(const Node *node, const char *cause, const char *hint, GError **error)
{
    g_autofree char *place = position_text(node->at);
    g_prefix_error(error, "%s: %s: ", place, cause);
    error_append(error, HINT "%s", hint);
    return error_reclassify(error, ERROR_INPUT);
}

/* Which options initdb has tells its default, without a table of versions. */
static bool ask_for_checksums_default(Preparation *preparation, const Variant *variant, bool *on,
                                      GError **error)
{
    if (!ensure_boot(preparation, variant, error))
        return false;
    g_autofree char *initdb = path_join(system_of(preparation, variant)->paths.bindir, "initdb");
    g_autoptr(Process) process =
        shell_start(preparation->shell, &(RemoteCommand){.argv = ARGV(initdb, "--help")}, error);
    g_auto(Output) output = {0};
    if (!process ||
        !shell_finish(preparation->shell, process, "initdb", COMMAND_SECONDS, &output, error))
        return false;
    *on = strstr(output.out, "--no-data-checksums") != NULL;
    if (output_check(&output, "initdb", error))
        return true;
    const Node *bindir = node_get(variant->source, "bindir");
    return bindir && output.exit_code == EXIT_NOT_FOUND &&
           blame(bindir, "bindir holds no PostgreSQL", "name a folder on the target", error);
}

static bool find_checksums_default(Preparation *preparation, VariantSurvey *survey, GError **error)
{
    const System *system = system_of(preparation, survey->variant);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, system->id);
    digest_add(digest, system->paths.bindir);
    g_autofree char *key = digest_key(digest, "checksums");
    g_autofree char *known = cache_recall(key);
    if (known && parse_switch(known, &survey->checksums_by_default))
        return true;
    if (!ask_for_checksums_default(preparation, survey->variant, &survey->checksums_by_default,
                                   error))
        return false;
    cache_remember(key, survey->checksums_by_default ? "on" : "off");
    return true;
}

/* Where labrun chooses the filesystem, each trial proves it. Other targets are up already. */
static bool find_filesystem(Preparation *preparation, VariantSurvey *survey, GError **error)
{
    const System *system = system_of(preparation, survey->variant);
    const RemoteCommand find = {.argv =
                                    SCRIPT("runner/probe/filesystem.sh", system->paths.datadir)};
    if (system->filesystem)
        survey->filesystem = g_strdup(system->filesystem);
    else if (ensure_boot(preparation, survey->variant, error))
        survey->filesystem =
            shell_read(preparation->shell, "finding the filesystem", &find, COMMAND_SECONDS, error);
    return survey->filesystem && g_strchomp(survey->filesystem);
}

static bool explain_failed_load(const Variant *variant, GError **error)
{
    if (!error_is(*error, ERROR_FAILED) || !g_str_has_prefix((*error)->message, "initdb failed"))
        return false;
    const Node *initdb = node_get(variant->source, "initdb");
    return initdb && blame(initdb, "these options do not work", "see initdb --help", error);
}

static bool ensure_data(Preparation *preparation, const Variant *variant, const DataSet *set,
                        GError **error)
{
    Target *target = preparation->target;
    g_autofree char *key = dataset_key(set);
    /* Claiming reads the whole set. A load that fails ends the preparation. */
    if (strings_contain(preparation->ready_data, key))
        return true;
    strings_add_once(preparation->ready_data, key);
    bool exists;
    if (!target->ops->claim_data(target, key, &exists, error))
        return false;
    if (exists)
        return true;
    if (!ensure_boot(preparation, variant, error))
        return false;

    progress("preparing: loading the data set of scale %d%s%s, once", set->scale,
             set->setup ? " with " : "", set->setup ? set->setup->path : "");
    if (dataset_load(set, target, preparation->shell, preparation->server_log, error))
        return true;
    console_explain(preparation->console_log, true, error);
    return explain_failed_load(variant, error);
}

/* The setting that the server's complaint names, or NULL. */
static const Node *refused_setting(const Variant *variant, const GError *complaint)
{
    const Node *settings = node_get(variant->source, "postgres");
    if (!settings)
        return NULL;
    FOR_EACH (const Node, setting, settings->children) {
        g_autofree char *quoted = g_strdup_printf("parameter \"%s\"", setting->key);
        if (strcasestr(complaint->message, quoted))
            return setting;
    }
    return NULL;
}

static void blame_setting(const Node *setting, const Variant *variant, GError **error)
{
    g_autofree char *versions = strstr((*error)->message, "unrecognized configuration parameter")
                                    ? versions_with_setting(setting->key)
                                    : NULL;
    g_autofree char *cause = g_strdup_printf("the server of %s %s this setting", variant->name,
                                             versions ? "lacks" : "refuses");
    g_autofree char *hint =
        versions ? g_strdup_printf("%s exists %s; choose the version with `bindir`, `image` or "
                                   "`build`, or set it only in the levels that have it",
                                   setting->key, versions)
                 : g_strdup("correct its name or value");
    blame(setting, cause, hint, error);
}

static bool refuse_limited_settings(const Preparation *preparation, const Variant *variant,
                                    const ServerSettings *settings, GError **error)
{
    FOR_EACH (const Pair, asked, variant->asked->postgres) {
        const ServerSetting *setting = server_setting(settings, asked->name);
        g_autoptr(SettingLimit) limit = setting ? setting_find_limit(settings, setting) : NULL;
        if (limit && limit->belies_level && strings_contain(preparation->varied, asked->name))
            return fail_at(
                error, node_get(node_get(variant->source, "postgres"), asked->name)->at,
                "%s = %s cannot take effect in %s: it is %s" HINT
                "change the setting or what limits it, or put this variant under `exclude`",
                asked->name, setting->shown, variant->name, limit->cause);
    }
    return true;
}

/* Apart from the other limits, since the server's own huge_pages is off here and under sysv. */
static void note_unused_page_size(const Preparation *preparation, const VariantSurvey *survey)
{
    const char *name = "huge_page_size";
    const Variant *variant = survey->variant;
    if (!survey->profile || variant->expected.segment_page_kb * KIB >= 2 * MIB ||
        (!pairs_get(variant->asked->postgres, name) && !strings_contain(preparation->varied, name)))
        return;
    pairs_set(survey->profile->limits, name, "disabled by huge_pages = off");
    pairs_set(survey->profile->effects, name, NO_EFFECT);
}

static ServerProfile *examine_server(const Preparation *preparation, const Variant *variant,
                                     const Server *server, GError **error)
{
    const SettingsRequest request = {variant->applied.postgres, preparation->varied, NULL};
    g_autoptr(ServerSettings) settings = server_settings_read(server->connection, &request, error);
    if (!settings || !refuse_limited_settings(preparation, variant, settings, error))
        return NULL;
    g_autoptr(ServerProfile) profile =
        server_profile_read(server->connection, settings, &request, error);
    g_autoptr(Facts) facts = profile ? facts_read(preparation->shell, server->paths->datadir,
                                                  variant->applied.kernel_files, error)
                                     : NULL;
    if (!facts)
        return NULL;
    profile->segment_bytes = segment_find(facts).bytes;
    if (profile->segment_bytes > 0)
        return g_steal_pointer(&profile);
    error_set(error, ERROR_FAILED, "the server has no shared segment");
    return NULL;
}

/* Starts the server on 4 kB pages: unlike `postgres -C`, that works for every version. */
static ServerProfile *start_once(Preparation *preparation, const Variant *variant,
                                 const DataSet *set, GPtrArray *settings, GError **error)
{
    if (!dataset_renew(set, preparation->target, error))
        return NULL;
    g_autoptr(Server) server =
        server_start(preparation->shell, &set->system->paths, &(Applied){.postgres = settings},
                     preparation->server_log, error);
    g_autoptr(ServerProfile) profile =
        server ? examine_server(preparation, variant, server, error) : NULL;
    return profile && server_stop(server, STOP_DISCARDING_DATA, error) ? g_steal_pointer(&profile)
                                                                       : NULL;
}

static bool profile_server(Preparation *preparation, VariantSurvey *survey, const DataSet *set,
                           GError **error)
{
    Variant *variant = survey->variant;
    g_autoptr(GPtrArray) settings = pairs_copy(variant->applied.postgres);
    pairs_set(settings, "huge_pages", "off");

    g_autoptr(Digest) digest = digest_new();
    g_autofree char *data_key = dataset_key(set);
    digest_add(digest, data_key);
    digest_add_pairs(digest, settings);
    digest_add_strings(digest, preparation->varied);
    if (set->system->software)
        digest_add_pairs(digest, set->system->software);
    g_autofree char *key = digest_key(digest, "server");
    survey->profile = server_profile_recall(key);
    if (survey->profile)
        return variant_set_segment(variant, survey->profile->segment_bytes, error);

    if (!ensure_boot(preparation, variant, error))
        return false;
    progress("preparing: checking the settings of %s and sizing its segment", variant->name);
    g_autoptr(GError) failure = NULL;
    survey->profile = start_once(preparation, variant, set, settings, &failure);
    if (survey->profile) {
        server_profile_remember(survey->profile, key);
        return variant_set_segment(variant, survey->profile->segment_bytes, error);
    }

    const Node *refused = refused_setting(variant, failure);
    if (refused)
        blame_setting(refused, variant, &failure);
    if (!error_is(failure, ERROR_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    /* It may yet start on the variant's own kernel settings; if not, its trials will say so. */
    say_warning("the segment of %s is only estimated: %s", variant->name, failure->message);
    end_boot(preparation);
    return true;
}

/* One that the campaign needs anyway, unless loading that would put off a refusal for long. */
static int scale_for_checking(const Matrix *matrix)
{
    int smallest = G_MAXINT;
    FOR_EACH (const Workload, workload, matrix->workloads)
        FOR_EACH_VALUE (const int, scale, workload->scales)
            if (!workload->setup)
                smallest = MIN(smallest, *scale);
    return smallest <= SMALL_SCALE ? smallest : 1;
}

static bool check_variant(Preparation *preparation, const Matrix *matrix, VariantSurvey *survey,
                          GError **error)
{
    const Variant *variant = survey->variant;
    Target *target = preparation->target;
    DataSet set = dataset_for(target, variant, NULL, scale_for_checking(matrix));
    /* The variant's settings may name an access method that only a workload's setup creates. */
    g_autoptr(GPtrArray) no_settings = pairs_new();
    set.settings = no_settings;
    if (!ensure_data(preparation, variant, &set, error) ||
        !profile_server(preparation, survey, &set, error))
        return false;
    note_unused_page_size(preparation, survey);
    return find_filesystem(preparation, survey, error) &&
           target->ops->check_fits(target, variant, error);
}

static bool load_workloads(Preparation *preparation, const Matrix *matrix, const Variant *variant,
                           GError **error)
{
    FOR_EACH (const Workload, workload, matrix->workloads) {
        FOR_EACH_VALUE (const int, scale, workload->scales) {
            const DataSet set = dataset_for(preparation->target, variant, workload, *scale);
            if (!ensure_data(preparation, variant, &set, error))
                return false;
        }
    }
    return true;
}

static bool prepare_variants(Preparation *preparation, Plan *plan, GError **error)
{
    g_autoptr(GArray) surveys = g_array_new(false, false, sizeof(VariantSurvey));
    g_array_set_clear_func(surveys, (GDestroyNotify)variant_survey_clear);
    FOR_EACH (Variant, variant, plan->variants) {
        VariantSurvey survey = {.variant = variant};
        if (!find_checksums_default(preparation, &survey, error))
            return false;
        g_array_append_val(surveys, survey);
    }
    defaults_settle_checksums(surveys);
    FOR_EACH_VALUE (VariantSurvey, survey, surveys)
        if (!check_variant(preparation, plan->matrix, survey, error))
            return false;
    if (!limits_check_levels(surveys, error))
        return false;
    defaults_describe(plan, surveys);
    limits_describe(plan, surveys);
    FOR_EACH (const Variant, variant, plan->variants)
        if (!load_workloads(preparation, plan->matrix, variant, error))
            return false;
    return true;
}

bool campaign_prepare(Plan *plan, Target *target, const char *scratch, GError **error)
{
    g_autofree char *console_log = path_join(scratch, "preparation-console.log");
    g_autofree char *server_log = path_join(scratch, "preparation-server.log");
    g_autoptr(GPtrArray) varied = matrix_varied_settings(plan->matrix);
    g_autoptr(GPtrArray) ready_data = list_new(g_free);
    Preparation preparation = {target, console_log, server_log, NULL, NULL, varied, ready_data};

    bool prepared = target->ops->prepare(target, plan, error);
    if (prepared)
        builds_warn_if_identical(target, plan);
    prepared =
        prepared && plan_resolve_sizes(plan, error) && prepare_variants(&preparation, plan, error);
    end_boot(&preparation);
    return prepared;
}
