#include "pgbuild/pgbuild.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "image/build_context.h"
#include "image/package_cache.h"
#include "image/tree.h"

#define COMPILE_SCRIPT POSTGRES_ASSETS "/compile.sh"
#define FILE_LIST "files"
#define ARCHIVE_FILE "postgres.tar"
#define COMPILE_SECONDS (6 * 3600)
#define TOOL_SECONDS 600
/* The exit code of a Compiler's script when the source itself does not compile. */
#define EXIT_BAD_SOURCE 65

/* A place where the compiler runs. A `context` is the build's folder, which holds compile.sh. */
typedef struct {
    const char *label;        /* the start of the cache key */
    const char *script;       /* the asset that runs compile.sh there, and packs the result */
    const char *package_file; /* the name of that result in the cache entry */
    const char *library_hint; /* the way to get a tool or a library that the source needs */
    /* Returns a text that changes whenever the compiler does. */
    char *(*identify)(const BuildRequest *request, GError **error);
    /* Returns the command that runs the script, up to the arguments of configure. */
    GPtrArray *(*command)(const BuildRequest *request, const char *context, const char *source);
    /* Writes the package from what the script left in the context. */
    bool (*store)(const char *context, const char *package, GError **error);
} Compiler;

static const Compiler in_toolchain, on_this_machine;

static char *toolchain_identify(const BuildRequest *request, GError **error G_GNUC_UNUSED)
{
    return g_strdup(request->toolchain->sha256);
}

static GPtrArray *toolchain_command(const BuildRequest *request, const char *context,
                                    const char *source)
{
    GPtrArray *argv = tree_sandbox();
    strings_add_all(argv, "--net", "sh", "-c", asset_text(in_toolchain.script), "sh", context,
                    request->toolchain->archive, source, BUILD_PREFIX, NULL);
    return argv;
}

static bool toolchain_store(const char *context, const char *package, GError **error)
{
    g_autofree char *raw = path_join(context, "disk.raw");
    const Command convert = {
        .argv = ARGV("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, package)};
    return process_run(&convert, TOOL_SECONDS, error);
}

static const Compiler in_toolchain = {
    .label = "postgres",
    .script = POSTGRES_ASSETS "/enter.sh",
    .package_file = DISK_FILE,
    .library_hint = "the headers of a further library go under `packages` in the image's recipe",
    .identify = toolchain_identify,
    .command = toolchain_command,
    .store = toolchain_store,
};

static char *local_identify(const BuildRequest *request G_GNUC_UNUSED, GError **error)
{
    const Command ask = {.argv = ARGV("cc", "--version"), .environment = TOOLCHAIN_ENVIRONMENT};
    g_autofree char *answer = process_read(&ask, TOOL_SECONDS, error);
    return answer ? g_strndup(answer, strcspn(answer, "\n")) : NULL;
}

static GPtrArray *local_command(const BuildRequest *request G_GNUC_UNUSED, const char *context,
                                const char *source)
{
    GPtrArray *argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text(on_this_machine.script), "sh", context, source,
                    NULL);
    return argv;
}

static bool local_store(const char *context, const char *package, GError **error)
{
    g_autofree char *archive = path_join(context, ARCHIVE_FILE);
    return file_copy(archive, package, error);
}

static const Compiler on_this_machine = {
    .label = "local",
    .script = "runner/pgbuild/local-compile.sh",
    .package_file = ARCHIVE_FILE,
    .library_hint = "on Debian, this machine needs make, bison, flex, perl, pkgconf, zlib1g-dev "
                    "and libicu-dev",
    .identify = local_identify,
    .command = local_command,
    .store = local_store,
};

static const Compiler *compiler_for(const BuildRequest *request)
{
    return request->toolchain ? &in_toolchain : &on_this_machine;
}

static char *build_key(const BuildRequest *request, const char *compiler_id)
{
    const Compiler *compiler = compiler_for(request);
    g_autofree char *cflags = build_settings_cflags(request->settings);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, source_sha256(request->source));
    digest_add(digest, compiler_id);
    digest_add_strings(digest, request->settings->configure);
    digest_add(digest, cflags);
    digest_add(digest, asset_text(compiler->script));
    digest_add(digest, asset_text(COMPILE_SCRIPT));
    digest_add(digest, BUILD_PREFIX);
    return digest_key(digest, compiler->label);
}

static bool explain_failure(const BuildRequest *request, const Output *output, const char *log,
                            GError **error)
{
    const bool is_bad_source = output->exit_code == EXIT_BAD_SOURCE;
    if (is_bad_source)
        error_set_at(error, request->settings->at, "PostgreSQL does not compile for %s",
                     request->name);
    else
        error_set(error, ERROR_NOT_READY, "cannot build PostgreSQL for %s", request->name);

    g_autofree char *lines = relevant_lines(
        output->err, ARGV("error:", "ERROR:", "undefined reference", "***", "No space"), 12);
    error_quote(error, lines);
    error_append(error, "\nthe whole log is %s" HINT, log);
    if (is_bad_source)
        return error_append(error, "correct the source, the patches or the flags; %s",
                            compiler_for(request)->library_hint);
    return error_append(error,
                        "`labrun doctor` checks this machine; a build needs about 2 GB of memory");
}

static bool compile(const BuildRequest *request, const char *context, const char *log,
                    GError **error)
{
    const char *source = source_folder(request->source, error);
    g_autofree char *mke2fs_conf = path_join(context, "mke2fs.conf");
    if (!source || !asset_unpack(POSTGRES_ASSETS, context, error) ||
        !file_write(mke2fs_conf, asset_text(SCRIPT_ASSETS "/mke2fs.conf"), error) ||
        !file_write(log, "", error))
        return false;

    g_autofree char *cflags = build_settings_cflags(request->settings);
    g_autoptr(GPtrArray) argv = compiler_for(request)->command(request, context, source);
    FOR_EACH (const char, argument, request->settings->configure)
        strings_add(argv, "%s", argument);
    strings_add(argv, "CFLAGS=%s", cflags);

    progress("compiling PostgreSQL for %s; the log is %s", request->name, log);
    const Command command = {
        .argv = argv_of(argv), .environment = TOOLCHAIN_ENVIRONMENT, .log = log};
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    return process && process_finish(process, "compiling", COMPILE_SECONDS, &output, error) &&
           (output.exit_code == 0 || explain_failure(request, &output, log, error));
}

static bool fill_entry(const BuildRequest *request, const char *key, CacheEntry *entry,
                       GError **error)
{
    const double start = now();
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    const Compiler *compiler = compiler_for(request);
    g_autofree char *log = package_cache_log(key);
    g_autofree char *context = path_join(workspace->scratch, "context");
    g_autofree char *files = path_join(context, FILE_LIST);
    g_autofree char *cached_files = cache_file(entry, FILE_LIST);
    g_autofree char *package = cache_file(entry, compiler->package_file);

    say("building PostgreSQL for %s; this takes some minutes, and is then cached", request->name);
    if (!package_cache_make(error) || !compile(request, context, log, error) ||
        !compiler->store(context, package, error) || !file_copy(files, cached_files, error) ||
        !cache_publish(entry, error))
        return false;
    say("built PostgreSQL for %s in %s", request->name, format_duration(now() - start).text);
    return true;
}

static char *read_server_sha256(const CacheEntry *entry, GError **error)
{
    g_autofree char *path = cache_file(entry, FILE_LIST);
    g_autofree char *files = file_read_text(path, error);
    if (!files)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(files, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_suffix(*line, "  ./bin/postgres"))
            return g_strndup(*line, strcspn(*line, " "));
    error_set(error, ERROR_INPUT,
              "the build installed no bin/postgres" HINT "see what it did install in %s", path);
    return NULL;
}

static json_t *describe(const BuildRequest *request, const PostgresBuild *build,
                        const char *compiler_id)
{
    g_autofree char *cflags = build_settings_cflags(request->settings);
    json_t *record = json_object();
    source_describe(request->source, record);
    json_object_set_new(record, "configure", json_texts(request->settings->configure));
    json_object_set_new(record, "cflags", json_text(cflags));
    json_object_set_new(record, "server_sha256", json_text(build->server_sha256));
    if (request->toolchain) {
        json_object_set(record, "added_packages", request->toolchain->added_packages);
    } else {
        json_object_set_new(record, "cache_key", json_text(build->key));
        json_object_set_new(record, "compiler", json_text(compiler_id));
    }
    return record;
}

PostgresBuild *postgres_build_get(const BuildRequest *request, GError **error)
{
    const Compiler *compiler = compiler_for(request);
    g_autofree char *compiler_id = compiler->identify(request, error);
    g_autofree char *key = compiler_id ? build_key(request, compiler_id) : NULL;
    g_autoptr(CacheEntry) entry = key ? cache_open(CACHE_BUILDS, key, false, error) : NULL;
    if (!entry || (!cache_is_published(entry) && !fill_entry(request, key, entry, error)))
        return NULL;
    char *server_sha256 = read_server_sha256(entry, error);
    if (!server_sha256)
        return NULL;

    PostgresBuild *build = g_new(PostgresBuild, 1);
    *build = (PostgresBuild){.key = g_steal_pointer(&key),
                             .package = cache_file(entry, compiler->package_file),
                             .sha256 = g_strdup(cache_sha256(entry, FILE_LIST)),
                             .server_sha256 = server_sha256};
    build->record = describe(request, build, compiler_id);
    build->entry = g_steal_pointer(&entry);
    return build;
}

char *postgres_build_install(const PostgresBuild *build, const char *parent, GError **error)
{
    g_autofree char *prefix = path_join(parent, build->key);
    /* The archive's permissions override the umask, since another user may run the server. */
    const Command extract = {.argv = ARGV("tar", "--extract", "--preserve-permissions", "--file",
                                          build->package, "--directory", prefix)};
    if (!file_exists(prefix) &&
        (!folder_make(prefix, error) || !process_run(&extract, TOOL_SECONDS, error)))
        return NULL;
    return path_join(prefix, "bin");
}

void postgres_build_free(PostgresBuild *build)
{
    g_free(build->key);
    g_free(build->package);
    g_free(build->sha256);
    g_free(build->server_sha256);
    json_decref(build->record);
    cache_close(build->entry);
    g_free(build);
}
