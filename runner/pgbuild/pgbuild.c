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

#define FILES_FILE "files"
#define COMPILE_SECONDS (6 * 3600)
#define CONVERT_SECONDS 600
#define EXIT_BAD_SOURCE 65 /* of enter.sh */

static char *build_key(const BuildRequest *request)
{
    g_autofree char *cflags = build_settings_cflags(request->settings);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, source_sha256(request->source));
    digest_add(digest, request->toolchain->sha256);
    digest_add_strings(digest, request->settings->configure);
    digest_add(digest, cflags);
    digest_add(digest, asset_text(POSTGRES_ASSETS "/enter.sh"));
    digest_add(digest, asset_text(COMPILE_SCRIPT));
    digest_add(digest, BUILD_PREFIX);
    return digest_key(digest, "postgres");
}

static bool fail_with_log(const BuildRequest *request, const Output *output, const char *log,
                          GError **error)
{
    const char *const *marks = ARGV("error:", "undefined reference", "***", "No space");
    g_autofree char *lines = relevant_lines(output->err, marks, 12);
    const char *hint = "`labrun doctor` checks this machine; the build needs about 2 GB of memory";
    if (output->exit_code == EXIT_BAD_SOURCE) {
        error_set_at(error, request->settings->at, "PostgreSQL does not compile for %s",
                     request->name);
        hint = "correct the source, the patches or the flags; the headers of a further library "
               "go under `packages` in the image's recipe";
    } else {
        error_set(error, ERROR_NOT_READY, "cannot build PostgreSQL for %s", request->name);
    }
    error_quote(error, lines);
    return error_append(error, "\nthe whole log is %s" HINT "%s", log, hint);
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

    g_autofree char *script = path_join(context, "enter.sh");
    g_autofree char *cflags = build_settings_cflags(request->settings);
    g_autoptr(GPtrArray) argv = tree_sandbox();
    strings_add_all(argv, "--net", "sh", script, context, request->toolchain->archive, source,
                    BUILD_PREFIX, NULL);
    FOR_EACH (const char, argument, request->settings->configure)
        strings_add(argv, "%s", argument);
    strings_add(argv, "CFLAGS=%s", cflags);

    progress("compiling PostgreSQL for %s; the log is %s", request->name, log);
    const Command command = {
        .argv = argv_of(argv), .environment = TOOLCHAIN_ENVIRONMENT, .log = log};
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    return process && process_finish(process, "compiling", COMPILE_SECONDS, &output, error) &&
           (output.exit_code == 0 || fail_with_log(request, &output, log, error));
}

static bool fill_entry(const BuildRequest *request, const char *key, CacheEntry *entry,
                       GError **error)
{
    const double start = now();
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    /* In the pool, the log of a failed build outlives both the workspace and the entry. */
    g_autofree char *pool = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *log = g_strdup_printf("%s/%s.log", pool, key);
    g_autofree char *context = path_join(workspace->scratch, "kit");
    g_autofree char *raw = path_join(context, "disk.raw");
    g_autofree char *files = path_join(context, FILES_FILE);
    g_autofree char *disk = cache_file(entry, DISK_FILE);
    g_autofree char *kept_files = cache_file(entry, FILES_FILE);
    const Command convert = {
        .argv = ARGV("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, disk)};

    say("building PostgreSQL for %s; this takes some minutes, and is then cached", request->name);
    if (!package_cache_make(error) || !compile(request, context, log, error) ||
        !process_run(&convert, CONVERT_SECONDS, error) || !file_copy(files, kept_files, error) ||
        !cache_publish(entry, error))
        return false;
    say("built PostgreSQL for %s in %s", request->name, format_duration(now() - start).text);
    return true;
}

static char *read_server_sha256(const CacheEntry *entry, GError **error)
{
    g_autofree char *path = cache_file(entry, FILES_FILE);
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

static json_t *describe(const BuildRequest *request, const PostgresBuild *build)
{
    g_autofree char *cflags = build_settings_cflags(request->settings);
    json_t *record = json_object();
    source_describe(request->source, record);
    json_object_set_new(record, "configure", json_texts(request->settings->configure));
    json_object_set_new(record, "cflags", json_text(cflags));
    json_object_set_new(record, "server_sha256", json_text(build->server_sha256));
    json_object_set(record, "added_packages", request->toolchain->added_packages);
    return record;
}

PostgresBuild *postgres_build_get(const BuildRequest *request, GError **error)
{
    g_autofree char *key = build_key(request);
    g_autoptr(CacheEntry) entry = cache_open(CACHE_BUILDS, key, false, error);
    if (!entry || (!cache_is_published(entry) && !fill_entry(request, key, entry, error)))
        return NULL;
    char *server_sha256 = read_server_sha256(entry, error);
    if (!server_sha256)
        return NULL;

    PostgresBuild *build = g_new(PostgresBuild, 1);
    *build = (PostgresBuild){.disk = cache_file(entry, DISK_FILE),
                             .sha256 = g_strdup(cache_sha256(entry, FILES_FILE)),
                             .server_sha256 = server_sha256};
    build->record = describe(request, build);
    build->entry = g_steal_pointer(&entry);
    return build;
}

void postgres_build_free(PostgresBuild *build)
{
    g_free(build->disk);
    g_free(build->sha256);
    g_free(build->server_sha256);
    json_decref(build->record);
    cache_close(build->entry);
    g_free(build);
}
