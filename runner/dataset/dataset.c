#include "dataset/dataset.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "dataset/crash.h"
#include "plan/estimate.h"
#include "shell/transfer.h"
#include "target/software.h"
#include "workload/command.h"
#include "workload/pgbench.h"

#define SETTLE_SQL "runner/dataset/settle.sql"
#define COMMAND_SECONDS 120
#define SETUP_SCRIPT "runner/dataset/load-setup.sh"
/* Nothing tells how long the user's SQL takes. */
#define SETUP_SECONDS (24 * 3600.0)

DataSet dataset_for(Target *target, const Variant *variant, const Workload *workload, int scale)
{
    return (DataSet){
        .system = target->ops->system_of(target, variant),
        .initdb = variant->asked->initdb,
        .initdb_source = node_get(variant->source, "initdb"),
        .scale = scale,
        .setup = workload ? workload->setup : NULL,
        .writes = workload ? workload->writes : NULL,
        .loader = workload && workload_has_setup_command(workload) ? workload : NULL,
        .variables = workload ? workload->variables : NULL,
        .options = workload ? workload->options : NULL,
        .settings = variant->applied.postgres,
    };
}

/* Picks the variant's settings that act while data is stored or analysed, before any trial. */
static GPtrArray *settings_for_loading(const DataSet *set)
{
    GPtrArray *settings = pairs_new();
    for (const char *const *name = ARGV("default_statistics_target", "default_toast_compression",
                                        "default_table_access_method", "default_tablespace");
         *name; name++)
        if (pairs_get(set->settings, *name))
            pairs_set(settings, *name, pairs_get(set->settings, *name));
    return settings;
}

/* Kernels share data. A build is the same wherever it is installed, so its bindir is not hashed. */
static void digest_add_system(Digest *digest, const System *system)
{
    digest_add(digest, system->userland_id ?: system->id);
    digest_add(digest, system->build ? NULL : system->paths.bindir);
    /* A patch to the catalog changes a new cluster, but not the server's program. */
    digest_add(digest, json_get_text(system->build, "cache_key"));
}

/* Libraries that only a variant preloads are left out, since the data is loaded without them. */
static void digest_add_software(Digest *digest, const DataSet *set)
{
    FOR_EACH (const Pair, file, set->system->software) {
        bool is_used = software_kind(file->name) == SOFTWARE_INSTALLED;
        is_used |= set->loader && software_kind(file->name) == SOFTWARE_NAMED;
        if (set->setup)
            FOR_EACH (const char, library, set->setup->libraries)
                is_used |= g_str_has_prefix(file->name, library);
        if (is_used)
            digest_add(digest, file->value);
    }
}

char *dataset_key(const DataSet *set)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add_system(digest, set->system);
    if (set->system->client)
        digest_add_system(digest, set->system->client);
    if (set->system->software)
        digest_add_software(digest, set);
    digest_add(digest, asset_text("runner/postgres/initdb.sh"));
    digest_add_strings(digest, set->initdb);
    g_autoptr(GPtrArray) settings = settings_for_loading(set);
    digest_add_pairs(digest, settings);
    digest_add(digest, asset_text(SETTLE_SQL));
    digest_add(digest, set->system->filesystem);
    g_autofree char *tables = set->options ? pgbench_options_of_tables(set->options) : NULL;
    if (tables && *tables)
        digest_add(digest, tables);
    if (set->writes)
        digest_add_crash(digest, set);
    if (set->setup) {
        digest_add(digest, asset_text(SETUP_SCRIPT));
        digest_add(digest, set->setup->sha256);
        digest_add(digest, set->setup->untracked_at ? set->setup->campaign_id : NULL);
        digest_add_integer(digest, set->setup->needs_driver_tables);
        digest_add_pairs(digest, set->variables);
    }
    if (set->loader) {
        digest_add_setup_command(digest, set->loader->command);
        digest_add_integer(digest, set->loader->uses_pgbench_tables);
        digest_add_pairs(digest, set->variables);
    }
    g_autofree char *label = g_strdup_printf("scale%d", set->scale);
    return digest_key(digest, label);
}

/* Returns the paths of the copies. A number keeps two files of one name apart. */
static GPtrArray *put_setup_files(Shell *shell, const Setup *setup, const char *folder,
                                  GError **error)
{
    g_autoptr(GPtrArray) paths = list_new(g_free);
    FOR_EACH (const SetupFile, file, setup->files) {
        g_autofree char *name = g_path_get_basename(file->path);
        strings_add(paths, "%s/%u-%s", folder, paths->len, name);
    }
    const RemoteCommand make_folder = {.argv = ARGV("mkdir", "-m", "700", folder)};
    if (!shell_run(shell, "making a folder for the setup", &make_folder, COMMAND_SECONDS, error))
        return NULL;
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(GBytes) contents =
            setup_file_contents(setup, setup->files->pdata[i], paths, error);
        if (!contents || !transfer_put(shell, contents, paths->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&paths);
}

/* psql's messages name the copies, and the user knows the originals. */
static bool fail_setup(const Setup *setup, const GPtrArray *copies, const char *messages,
                       GError **error)
{
    g_autofree char *lines = relevant_lines(messages, NULL, 6);
    g_autoptr(GString) text = g_string_new(lines);
    g_string_replace(text, "<stdin>", setup->path, 0);
    for (unsigned i = 0; i < copies->len; i++) {
        const SetupFile *file = setup->files->pdata[i];
        g_string_replace(text, copies->pdata[i], file->path, 0);
    }
    error_set_at(error, setup->at, "the setup %s does not load", setup->path);
    error_quote(error, text->str);
    if (setup->untracked_at)
        return error_append(error,
                            HINT "labrun cannot tell what is read at %s. It brings to the target "
                                 "only the files whose paths the setup spells out, and after a "
                                 "program has run only those with relative paths",
                            setup->untracked_at);
    return error_append(error, HINT "it runs as postgres in a new cluster, so dump with --no-owner "
                                    "--no-privileges; plain SQL suits the most versions");
}

static bool run_setup(const Server *server, const DataSet *set, GError **error)
{
    g_autofree char *folder = path_beside_data(server->paths, "setup");
    g_autoptr(GPtrArray) copies = put_setup_files(server->shell, set->setup, folder, error);
    if (!copies)
        return false;

    g_autoptr(GPtrArray) argv = environment_argv(server->paths);
    strings_add_all(argv, "sh", "-c", asset_text(SETUP_SCRIPT), "sh",
                    set->setup->is_archive ? "archive" : "sql", copies->pdata[0],
                    server->paths->user, NULL);
    strings_add(argv, "--set=scale=%d", set->scale);
    FOR_EACH (const Pair, variable, set->variables)
        strings_add(argv, "--set=%s=%s", variable->name, variable->value);
    g_autoptr(Process) process = shell_start(
        server->shell, &(RemoteCommand){.argv = argv_of(argv), .abridged = true}, error);
    g_auto(Output) output = {0};
    if (!process ||
        !shell_finish(server->shell, process, "the setup", SETUP_SECONDS, &output, error))
        return false;
    return output.exit_code == 0 || fail_setup(set->setup, copies, output.err, error);
}

static bool create_cluster(const DataSet *set, Shell *shell, GError **error)
{
    if (cluster_create(shell, &set->system->paths, set->initdb, error))
        return true;
    if (!set->initdb_source || !error || !error_is(*error, ERROR_INITDB_FAILED))
        return false;
    g_autofree char *place = position_text(set->initdb_source->at);
    g_prefix_error(error, "%s: these options do not work: ", place);
    error_append(error, HINT "see initdb --help");
    return error_reclassify(error, ERROR_INPUT);
}

static bool needs_pgbench_tables(const DataSet *set)
{
    if (set->setup)
        return set->setup->needs_driver_tables;
    return !set->loader || set->loader->uses_pgbench_tables;
}

static bool fill_cluster(const Server *server, const DataSet *set, GError **error)
{
    if (needs_pgbench_tables(set) && !pgbench_load_tables(server, set->scale, set->options, error))
        return server_quote_errors(server, error);
    if (set->setup && !run_setup(server, set, error))
        return false;
    if (set->loader && !command_load_data(server, set->loader, set->scale, error))
        return false;
    const double seconds = set->setup || set->loader ? SETUP_SECONDS : 600 + 30.0 * set->scale;
    g_autoptr(PGresult) settled =
        connection_query(server->connection, asset_text(SETTLE_SQL), seconds, error);
    return settled || server_quote_errors(server, error);
}

/* A copy of the cluster would share whatever a link leads to with every other copy. */
static bool check_is_one_folder(Shell *shell, const PgPaths *paths, GError **error)
{
    const RemoteCommand find = {.argv = ARGV("find", paths->datadir, "-maxdepth", "2", "-type", "l",
                                             "-printf", "%P -> %l\\n")};
    g_autofree char *links = shell_read(shell, "looking for links", &find, COMMAND_SECONDS, error);
    if (!links || !strstr(links, " -> "))
        return links != NULL;
    error_set(error, ERROR_INPUT,
              "part of the cluster lies outside its folder, so trials could not have fresh copies");
    error_quote(error, links);
    return error_append(error, HINT "use no tablespace in `setup`, and no --waldir in `initdb`");
}

static bool check_may_load(const Setup *setup, GError **error)
{
    return !setup || !setup->untracked_at || !setup->has_trials ||
           fail(error, ERROR_INPUT,
                "the data of the earlier trials is no longer in the cache, and labrun cannot tell "
                "whether %s would read the same again" HINT
                "trials on different data must not be mixed; start anew, by giving the results "
                "folder to --matrix",
                setup->untracked_at);
}

bool dataset_load(const DataSet *set, Target *target, Shell *shell, const char *log, GError **error)
{
    if (!check_may_load(set->setup, error))
        return false;
    const PgPaths *paths = &set->system->paths;
    g_autofree char *key = dataset_key(set);
    if (!target->ops->blank_data(target, key, estimate_data_bytes(set->scale), error) ||
        !create_cluster(set, shell, error))
        return false;

    g_autoptr(GPtrArray) settings = settings_for_loading(set);
    /* A load that fails is thrown away, so it need not survive a crash. */
    pairs_set(settings, "fsync", "off");
    pairs_set(settings, "full_page_writes", "off");
    pairs_set(settings, "autovacuum", "off");
    pairs_set(settings, "huge_pages", "off");
    g_autoptr(Server) server =
        server_start(shell, paths, &(Applied){.postgres = settings}, log, error);
    return server && fill_cluster(server, set, error) &&
           server_stop(server, STOP_KEEPING_DATA, error) &&
           (!set->writes || crash_after_writes(set, shell, log, error)) &&
           check_is_one_folder(shell, paths, error) && target->ops->keep_data(target, key, error);
}

bool dataset_renew(const DataSet *set, Target *target, Instance instance, GError **error)
{
    g_autofree char *key = dataset_key(set);
    return target->ops->fresh_data(target, instance, key, error);
}
