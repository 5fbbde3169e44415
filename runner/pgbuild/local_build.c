#include "pgbuild/local_build.h"

#include "base/asset.h"
#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "image/package_cache.h"
#include "pgbuild/toolchain.h"
#include "shell/shell.h"

#define LOCAL_SCRIPT "runner/pgbuild/local-compile.sh"
#define ARCHIVE_FILE "postgres.tar"
#define COMPILE_SECONDS (6 * 3600)
#define TOOL_SECONDS 600

static char *compiler_version(GError **error)
{
    const Command ask = {.argv = ARGV("cc", "--version"), .environment = TOOLCHAIN_ENVIRONMENT};
    g_autofree char *answer = process_read(&ask, TOOL_SECONDS, error);
    return answer ? g_strndup(answer, strcspn(answer, "\n")) : NULL;
}

static char *build_key(const LocalBuildRequest *request, const char *compiler)
{
    g_autofree char *flags = build_settings_flags(request->settings);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, source_sha256(request->source));
    digest_add(digest, compiler);
    digest_add(digest, flags);
    digest_add(digest, asset_text(LOCAL_SCRIPT));
    digest_add(digest, asset_text(COMPILE_SCRIPT));
    return digest_key(digest, "local");
}

static bool fail_with_log(const LocalBuildRequest *request, const Output *output, const char *log,
                          GError **error)
{
    const char *const *marks = ARGV("error:", "ERROR:", "undefined reference", "***", "No space");
    g_autofree char *lines = relevant_lines(output->err, marks, 12);
    error_set_at(error, request->settings->at, "PostgreSQL does not compile for %s", request->name);
    error_quote(error, lines);
    return error_append(error,
                        "\nthe whole log is %s" HINT
                        "correct the source, the patches or the flags; on Debian, this machine "
                        "needs make, bison, flex, perl, pkgconf, zlib1g-dev and libicu-dev",
                        log);
}

static bool compile(const LocalBuildRequest *request, const char *key, CacheEntry *entry,
                    GError **error)
{
    /* In the pool, the log of a failed build outlives both the workspace and the entry. */
    g_autofree char *pool = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *log = g_strdup_printf("%s/%s.log", pool, key);
    const char *source = source_folder(request->source, error);
    if (!source || !package_cache_make(error) || !file_write(log, "", error))
        return false;

    g_autofree char *work = path_join(request->scratch, key);
    g_autofree char *archive = cache_file(entry, ARCHIVE_FILE);
    g_autofree char *cflags = build_settings_cflags(request->settings);
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text(LOCAL_SCRIPT), "sh", source, work, archive, NULL);
    FOR_EACH (const char, argument, request->settings->configure)
        strings_add(argv, "%s", argument);
    strings_add(argv, "CFLAGS=%s", cflags);

    say("building PostgreSQL for %s; this takes some minutes, and is then cached", request->name);
    progress("compiling PostgreSQL for %s; the log is %s", request->name, log);
    g_autoptr(GBytes) script = asset_bytes(COMPILE_SCRIPT);
    const Command command = {
        .argv = argv_of(argv), .environment = TOOLCHAIN_ENVIRONMENT, .input = script, .log = log};
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    return process && process_finish(process, "compiling", COMPILE_SECONDS, &output, error) &&
           (output.exit_code == 0 || fail_with_log(request, &output, log, error)) &&
           tree_remove(work, error) && cache_publish(entry, error);
}

/* With the archive's permissions, whatever the umask: another user may have to run it. */
static bool unpack(const CacheEntry *entry, const char *prefix, GError **error)
{
    g_autofree char *archive = cache_file(entry, ARCHIVE_FILE);
    const Command extract = {.argv = ARGV("tar", "--extract", "--preserve-permissions", "--file",
                                          archive, "--directory", prefix)};
    return folder_make(prefix, error) && process_run(&extract, TOOL_SECONDS, error);
}

char *local_build_install(const LocalBuildRequest *request, const char *parent, json_t *record,
                          GError **error)
{
    g_autofree char *compiler = compiler_version(error);
    g_autofree char *key = compiler ? build_key(request, compiler) : NULL;
    g_autoptr(CacheEntry) entry = key ? cache_open(CACHE_BUILDS, key, false, error) : NULL;
    if (!entry || (!cache_is_published(entry) && !compile(request, key, entry, error)))
        return NULL;
    g_autofree char *prefix = path_join(parent, key);
    if (!file_exists(prefix) && !unpack(entry, prefix, error))
        return NULL;

    g_autofree char *cflags = build_settings_cflags(request->settings);
    source_describe(request->source, record);
    json_object_set_new(record, "configure", json_texts(request->settings->configure));
    json_object_set_new(record, "cflags", json_text(cflags));
    json_object_set_new(record, "cache_key", json_text(key));
    json_object_set_new(record, "compiler", json_text(compiler));
    return path_join(prefix, "bin");
}
