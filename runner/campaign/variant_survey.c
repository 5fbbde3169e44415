/* Asks each variant's own server about itself. The answers are cached, which spares a boot. */
#include "campaign/prepare.h"

#include "base/asset.h"
#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "postgres/server.h"
#include "probe/segment.h"
#include "target/software.h"
#include "workload/pgbench.h"
#include "workload/precheck.h"

#define COMMAND_SECONDS 120
#define EXIT_NOT_FOUND 127

void variant_survey_clear(VariantSurvey *survey)
{
    g_free(survey->filesystem);
    g_clear_pointer(&survey->profile, server_profile_free);
}

static const System *system_of(const Preparation *preparation, const Variant *variant)
{
    return preparation->target->ops->system_of(preparation->target, variant);
}

/* Turns a failure into bad input, at the place in the matrix that caused it. Returns false. */
static bool point_at_input(const Node *node, const char *cause, const char *hint, GError **error)
{
    g_autofree char *place = position_text(node->at);
    g_prefix_error(error, "%s: %s: ", place, cause);
    error_append(error, HINT "%s", hint);
    return error_reclassify(error, ERROR_INPUT);
}

/* Only an initdb that turns checksums on by default has an option to turn them off. */
static bool ask_for_checksums_default(Preparation *preparation, const Variant *variant, bool *on,
                                      GError **error)
{
    if (!preparation_boot(preparation, variant, error))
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
           point_at_input(bindir, "bindir holds no PostgreSQL",
                          "name the folder on the target that holds initdb and postgres", error);
}

bool survey_checksums_default(Preparation *preparation, VariantSurvey *survey, GError **error)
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

/* A filesystem that labrun chooses needs no boot here, since each trial proves it. */
bool survey_filesystem(Preparation *preparation, VariantSurvey *survey, GError **error)
{
    const System *system = system_of(preparation, survey->variant);
    const RemoteCommand find = {.argv =
                                    SCRIPT("runner/probe/filesystem.sh", system->paths.datadir)};
    if (system->filesystem)
        survey->filesystem = g_strdup(system->filesystem);
    else if (preparation_boot(preparation, survey->variant, error))
        survey->filesystem =
            shell_read(preparation->shell, "finding the filesystem", &find, COMMAND_SECONDS, error);
    return survey->filesystem && g_strchomp(survey->filesystem);
}

/* The log names only the first mistake, so the server is asked for them all, and for its names. */
static void explain_refusal(const Preparation *preparation, const Variant *variant,
                            const Node *setting, GError **error)
{
    const Programs programs = {preparation->shell, system_of(preparation, variant)->paths.bindir};
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    g_ptr_array_add(variants, (Variant *)variant);
    g_autoptr(Mistakes) mistakes = mistakes_new();
    settings_check_installed(programs, variants, mistakes);
    if (mistakes_count(mistakes) > 0) {
        g_clear_error(error);
        mistakes_report(mistakes, error);
        return;
    }
    g_autofree char *cause =
        g_strdup_printf("the server of %s refuses this setting", variant->name);
    point_at_input(setting, cause, "correct the setting's name or value", error);
}

/* Points at the setting in the matrix that kept the server from starting, if its log names one. */
static void explain_failed_start(const Preparation *preparation, const Variant *variant,
                                 GError **error)
{
    const Node *settings = node_get(variant->source, "postgres");
    if (!settings || !error_is(*error, ERROR_FAILED))
        return;
    FOR_EACH (const Node, setting, settings->children) {
        if (server_refused_setting(preparation->server_log, setting->key)) {
            explain_refusal(preparation, variant, setting, error);
            return;
        }
    }
}

static GPtrArray *workloads_for_pgbench(const Variant *variant)
{
    GPtrArray *workloads = g_ptr_array_new();
    FOR_EACH (Workload, workload, variant->workloads) {
        if (workload->kind == WORKLOAD_PGBENCH)
            g_ptr_array_add(workloads, workload);
        if (workload->writes)
            g_ptr_array_add(workloads, workload->writes);
    }
    return workloads;
}

bool survey_pgbench(Preparation *preparation, const Variant *baseline, GError **error)
{
    g_autoptr(GPtrArray) workloads = workloads_for_pgbench(baseline);
    g_autofree char *question = pgbench_precheck_sha256(workloads);
    g_autofree char *twin = controller_bindir_of(baseline->packaged_version);
    if (!question || !baseline->packaged_version || twin)
        return true;

    const System *system = system_of(preparation, baseline);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, system->id);
    digest_add(digest, question);
    g_autofree char *key = digest_key(digest, "pgbench");
    g_autofree char *known = cache_recall(key);
    if (known)
        return true;
    if (!preparation_boot(preparation, baseline, error))
        return false;
    g_autoptr(Mistakes) mistakes = mistakes_new();
    pgbench_precheck(workloads, (Programs){preparation->shell, system->paths.bindir}, 0, mistakes);
    if (!mistakes_report(mistakes, error))
        return false;
    cache_remember(key, "accepted");
    return true;
}

static ServerProfile *examine_server(const Preparation *preparation, const Variant *variant,
                                     const Server *server, GError **error)
{
    if (!precheck_remember_settings(variant, system_of(preparation, variant), server->connection,
                                    error))
        return NULL;
    const SettingsRequest request = {variant->applied.postgres, preparation->varied, NULL};
    g_autoptr(ServerSettings) settings = server_settings_read(server->connection, &request, error);
    if (!settings || !limits_check_variant(variant, settings, preparation->varied, error))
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
    error_set(error, ERROR_FAILED, "the server has no shared memory segment");
    return NULL;
}

/* A real start tells the segment's size in every version, which `postgres -C` does not. */
static ServerProfile *start_once(Preparation *preparation, const Variant *variant,
                                 const DataSet *set, GPtrArray *settings, GError **error)
{
    if (!dataset_renew(set, preparation->target, FIRST_INSTANCE, error))
        return NULL;
    g_autoptr(Server) server =
        server_start(preparation->shell, &set->system->paths, &(Applied){.postgres = settings},
                     preparation->server_log, error);
    if (!server) {
        explain_failed_start(preparation, variant, error);
        return NULL;
    }
    g_autoptr(ServerProfile) profile = examine_server(preparation, variant, server, error);
    return profile && server_stop(server, STOP_DISCARDING_DATA, error) ? g_steal_pointer(&profile)
                                                                       : NULL;
}

bool survey_server(Preparation *preparation, VariantSurvey *survey, const DataSet *set,
                   GError **error)
{
    Variant *variant = survey->variant;
    g_autoptr(GPtrArray) settings = pairs_copy(variant->applied.postgres);
    pairs_set(settings, "huge_pages", "off");

    g_autoptr(Digest) digest = digest_new();
    g_autofree char *data_key = dataset_key(set);
    digest_add(digest, data_key);
    digest_add(digest, set->system->id);
    digest_add_pairs(digest, settings);
    digest_add_strings(digest, preparation->varied);
    if (set->system->software)
        digest_add_pairs(digest, set->system->software);
    g_autofree char *key = digest_key(digest, "server");
    survey->profile = server_profile_recall(key);
    if (survey->profile)
        return variant_set_segment(variant, survey->profile->segment_bytes, error);

    if (!preparation_boot(preparation, variant, error))
        return false;
    progress("preparing: checking the settings of %s and sizing its shared memory", variant->name);
    g_autoptr(GError) failure = NULL;
    survey->profile = start_once(preparation, variant, set, settings, &failure);
    if (survey->profile) {
        server_profile_remember(survey->profile, key);
        return variant_set_segment(variant, survey->profile->segment_bytes, error);
    }

    if (!error_is(failure, ERROR_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    /* The server may still start on the variant's own kernel. If not, its trials will say why. */
    say_warning("the size of the shared memory of %s is only estimated: %s", variant->name,
                failure->message);
    preparation_end_boot(preparation);
    return true;
}
