#include "pgbuild/pgbuild.h"

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "config/build_options.h"
#include "image/build_context.h"
#include "image/tree.h"

#define DISK_SCRIPT POSTGRES_ASSETS "/make-disk.sh"
#define MKE2FS_CONF SCRIPT_ASSETS "/mke2fs.conf"
#define TOOL_SECONDS 600

/* Every source has been read by now, so getting it again cannot fail. */
static void describe_source(const BuildRequest *request, const SourceSettings *settings,
                            json_t *record)
{
    source_describe(sources_get(request->sources, settings, NULL), record);
}

static bool add_compiled_server(PostgresBuild *build, const BuildRequest *request, GError **error)
{
    const BuildSettings *settings = request->build;
    Layer *layer = layer_of_server(request, error);
    if (!layer)
        return false;
    g_ptr_array_add(build->layers, layer);
    build->server_sha256 = g_strdup(pairs_get(layer->files, "./bin/postgres"));
    if (!build->server_sha256)
        return fail_at(error, settings->at,
                       "the build installed no bin/postgres" HINT "see what it did install in %s",
                       layer->archive);

    g_autofree char *cflags = build_cflags(settings);
    describe_source(request, &settings->source, build->record);
    json_object_set_new(build->record, "system", json_text(build_system_name(settings->system)));
    json_object_set_new(build->record, "configure", json_texts(settings->configure));
    json_object_set_new(build->record, "cflags", json_text(cflags));
    return true;
}

static bool add_installed_server(PostgresBuild *build, const BuildRequest *request, GError **error)
{
    g_autofree char *server = path_join(request->installed, "postgres");
    build->installed = g_strdup(request->installed);
    build->server_sha256 = file_sha256(server, error);
    json_object_set_new(build->record, "bindir", json_text(request->installed));
    return build->server_sha256 != NULL;
}

/* An extension may replace a module of contrib, but one that replaced another would hide it. */
static bool claim_files(GPtrArray *owners, const ExtensionSettings *extension, const Layer *layer,
                        GError **error)
{
    FOR_EACH (const Pair, file, layer->files) {
        const char *other = pairs_get(owners, file->name);
        g_autofree char *name = g_path_get_basename(file->name);
        /* Many extensions install a README, which no server reads. */
        if (other && g_regex_match_simple("\\.(so|control|sql)$", name, G_REGEX_RAW, 0))
            return fail_at(error, extension->source.at,
                           "the extensions %s and %s both install %s" HINT
                           "to compare two sources, give both the same name, each in its own level",
                           other, extension->name, name);
        pairs_set(owners, file->name, extension->name);
    }
    return true;
}

static bool add_extensions(PostgresBuild *build, const BuildRequest *request, GError **error)
{
    const Layer *server = build->installed ? NULL : build->layers->pdata[0];
    g_autoptr(GPtrArray) owners = pairs_new();
    json_t *records = json_object();
    json_object_set_new(build->record, "extensions", records);
    FOR_EACH (const ExtensionSettings, extension, request->build->extensions) {
        Layer *layer = layer_of_extension(request, extension, server, error);
        if (!layer)
            return false;
        g_ptr_array_add(build->layers, layer);
        if (!claim_files(owners, extension, layer, error))
            return false;

        json_t *record = json_object();
        describe_source(request, &extension->source, record);
        json_object_set_new(record, "make", json_texts(extension->make));
        json_object_set_new(record, "compiler", json_text(layer->compiler));
        json_object_set_new(record, "files_sha256", json_text(layer->sha256));
        json_object_set_new(records, extension->name, record);
    }
    return true;
}

/* A server without extensions keeps its own hash, on which stored campaigns depend. */
static void identify(PostgresBuild *build)
{
    g_autoptr(Digest) inputs = digest_new();
    g_autoptr(Digest) files = digest_new();
    FOR_EACH (const Layer, layer, build->layers) {
        digest_add(inputs, layer->key);
        digest_add(files, layer->sha256);
    }
    const Layer *first = build->layers->pdata[0];
    build->key = digest_key(inputs, "build");
    build->sha256 = build->layers->len == 1 ? g_strdup(first->sha256) : digest_sha256(files);
    json_object_set_new(build->record, "server_sha256", json_text(build->server_sha256));
    json_object_set_new(build->record, "compiler", json_text(first->compiler));
}

static bool make_disk(const PostgresBuild *build, CacheEntry *entry, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    g_autofree char *mke2fs_conf = path_join(workspace->scratch, "mke2fs.conf");
    g_autofree char *disk = cache_file(entry, DISK_FILE);
    g_autoptr(GPtrArray) argv = tree_sandbox();
    strings_add_all(argv, "sh", "-c", asset_text(DISK_SCRIPT), "sh", workspace->scratch, disk,
                    NULL);
    FOR_EACH (const Layer, layer, build->layers)
        strings_add_all(argv, layer->archive, NULL);
    const Command command = {.argv = argv_of(argv), .environment = TOOLCHAIN_ENVIRONMENT};
    return file_write(mke2fs_conf, asset_text(MKE2FS_CONF), error) &&
           process_run(&command, TOOL_SECONDS, error) && cache_publish(entry, error);
}

static bool add_disk(PostgresBuild *build, GError **error)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, build->key);
    digest_add(digest, build->sha256);
    digest_add(digest, asset_text(DISK_SCRIPT));
    digest_add(digest, asset_text(MKE2FS_CONF));
    g_autofree char *key = digest_key(digest, "disk");
    CacheEntry *entry = build->package_entry = cache_open(CACHE_BUILDS, key, false, error);
    if (!entry || (!cache_is_published(entry) && !make_disk(build, entry, error)))
        return false;
    build->package = cache_file(entry, DISK_FILE);
    return true;
}

PostgresBuild *postgres_build_get(const BuildRequest *request, GError **error)
{
    g_autoptr(PostgresBuild) build = g_new(PostgresBuild, 1);
    *build = (PostgresBuild){.layers = list_new(layer_free), .record = json_object()};
    if (!(request->installed ? add_installed_server : add_compiled_server)(build, request, error) ||
        !add_extensions(build, request, error))
        return NULL;
    identify(build);
    if (request->toolchain)
        toolchain_describe(request->toolchain, build->record);
    else
        json_object_set_new(build->record, "cache_key", json_text(build->key));
    return !request->toolchain || add_disk(build, error) ? g_steal_pointer(&build) : NULL;
}

static bool link_server(const char *bindir, const char *prefix, GError **error)
{
    const Command link = {.argv = ARGV("sh", "-c", asset_text("runner/pgbuild/link-server.sh"),
                                       "sh", bindir, prefix)};
    if (process_run(&link, TOOL_SECONDS, error))
        return true;
    g_prefix_error(error, "cannot add extensions to the server in %s: ", bindir);
    error_append(error, HINT "give `build` a source of PostgreSQL");
    return error_reclassify(error, ERROR_NOT_READY);
}

static bool unpack_layers(const PostgresBuild *build, const char *prefix, GError **error)
{
    if (!folder_make(prefix, error) ||
        (build->installed && !link_server(build->installed, prefix, error)))
        return false;
    FOR_EACH (const Layer, layer, build->layers) {
        /* The archive's permissions override the umask, since another user may run the server. */
        const Command extract = {.argv = ARGV("tar", "--extract", "--preserve-permissions",
                                              "--file", layer->archive, "--directory", prefix,
                                              "--exclude=./include")};
        if (!process_run(&extract, TOOL_SECONDS, error))
            return false;
    }
    return true;
}

char *postgres_build_install(const PostgresBuild *build, const char *parent, GError **error)
{
    g_autofree char *prefix = path_join(parent, build->key);
    return file_exists(prefix) || unpack_layers(build, prefix, error) ? path_join(prefix, "bin")
                                                                      : NULL;
}

void postgres_build_free(PostgresBuild *build)
{
    g_free(build->key);
    g_ptr_array_unref(build->layers);
    g_free(build->installed);
    g_free(build->sha256);
    g_free(build->server_sha256);
    json_decref(build->record);
    g_free(build->package);
    g_clear_pointer(&build->package_entry, cache_close);
    g_free(build);
}
