#include "pgbuild/layer.h"

#include <stdlib.h>

#include "base/asset.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "config/build_options.h"
#include "image/package_cache.h"
#include "image/tree.h"
#include "pgbuild/local_tools.h"

#define ARCHIVE_FILE "installed.tar"
#define FILE_LIST "files"
#define COMPILER_FILE "compiler"
#define KEEP_TREE_SCRIPT POSTGRES_ASSETS "/keep-tree.sh"
#define LOCAL_PREFIX "/postgres"
#define COMPILE_SECONDS (6 * 3600)
/* The exit code of a step's scripts when the source itself does not compile. */
#define EXIT_BAD_SOURCE 65

typedef struct {
    const BuildRequest *request;
    const ExtensionSettings *extension; /* NULL for PostgreSQL itself */
    const Layer *server;                /* the compiled server that an extension is for, or NULL */
    const char *what;                   /* the step's subject, for messages */
    const SourceSettings *source;
    const char *script; /* the script in POSTGRES_ASSETS that compiles */
    const GPtrArray *arguments;
    const char *cc;
} Step;

/* Returns the script that runs a step's own script where the compiler is. */
static const char *wrapper_text(const Step *step)
{
    return asset_text(step->request->toolchain ? POSTGRES_ASSETS "/enter.sh"
                                               : "runner/pgbuild/local-compile.sh");
}

/* Without a source, the key is that of the tree in which the step can compile any source. */
static char *step_key(const Step *step, const Source *source, GError **error)
{
    const BuildRequest *request = step->request;
    g_autofree char *tools = request->toolchain
                                 ? g_strdup(toolchain_sha256(request->toolchain))
                                 : local_tools_identify(step->cc, request->installed, error);
    if (!tools)
        return NULL;
    g_autofree char *script = path_join(POSTGRES_ASSETS, step->script);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, source ? source_sha256(source) : NULL);
    digest_add(digest, tools);
    digest_add(digest, step->server ? step->server->key : NULL);
    digest_add_strings(digest, step->arguments);
    digest_add(digest, wrapper_text(step));
    digest_add(digest, asset_text(script));
    digest_add(digest, asset_text(POSTGRES_ASSETS "/pack-layer.sh"));
    digest_add(digest, asset_text(KEEP_TREE_SCRIPT));
    return digest_key(digest, step->extension ? "extension" : "postgres");
}

/* Returns the folder below which the step installs. An installed server has folders all over. */
static char *prefix_of(const Step *step, const char *context)
{
    if (step->request->toolchain)
        return g_strdup(BUILD_PREFIX);
    if (step->request->installed)
        return g_strdup("");
    return g_strconcat(step->extension ? context : "", LOCAL_PREFIX, NULL);
}

/* Returns "" if the step's tree is not to be kept. */
static char *kept_tree_of(const Step *step, GError **error)
{
    const char *parent = step->request->kept_trees;
    if (!parent || step->extension)
        return g_strdup("");
    g_autofree char *key = step_key(step, NULL, error);
    if (!key)
        return NULL;
    /* The compiler sees the path without its links. */
    g_autofree char *real = realpath(parent, NULL);
    if (!real)
        fail_errno(error, "find", parent);
    return real ? path_join(real, key) : NULL;
}

static GPtrArray *step_command(const Step *step, Source *source, const char *context,
                               GError **error)
{
    Toolchain *toolchain = step->request->toolchain;
    const char *archive = toolchain ? toolchain_archive(toolchain, error) : NULL;
    const char *folder = archive || !toolchain ? source_folder(source, error) : NULL;
    g_autofree char *packages = cache_kind_folder(CACHE_PACKAGES);
    g_autofree char *ccache = path_join(packages, "ccache");
    g_autofree char *kept = folder ? kept_tree_of(step, error) : NULL;
    if (!kept || !folder_make(ccache, error))
        return NULL;

    GPtrArray *argv = toolchain ? tree_sandbox() : list_new(g_free);
    if (toolchain)
        strings_add_all(argv, "--net", NULL);
    if (*kept)
        strings_add_all(argv, "sh", "-c", asset_text(KEEP_TREE_SCRIPT), "sh", folder, kept, NULL);
    /* A NULL archive ends the list, and is thereby left out. */
    strings_add_all(argv, "sh", "-c", wrapper_text(step), "sh", archive, NULL);
    g_autofree char *prefix = prefix_of(step, context);
    strings_add_all(argv, context, ccache, step->cc, folder, kept,
                    step->server ? step->server->archive : "", prefix, step->script, NULL);
    if (step->extension)
        g_ptr_array_add(argv, g_strdup(step->request->installed) ?: path_join(prefix, "bin"));
    FOR_EACH (const char, argument, step->arguments)
        strings_add_all(argv, argument, NULL);
    return argv;
}

static bool explain_failure(const Step *step, const Output *output, const char *log, GError **error)
{
    const char *variant = step->request->variant;
    const bool is_bad_source =
        output->exit_code == EXIT_BAD_SOURCE && !output_reports_full_disk(output->err);
    if (is_bad_source)
        error_set_at(error, step->source->at, "%s does not compile for %s", step->what, variant);
    else
        error_set(error, ERROR_NOT_READY, "cannot build %s for %s", step->what, variant);

    g_autofree char *lines = relevant_lines(
        output->err,
        ARGV("error:", "ERROR:", "undefined reference", "***", "No space", "No such file"), 12);
    error_quote(error, lines);
    error_append(error, "\nthe whole log is %s" HINT, log);
    if (!is_bad_source)
        return error_append(
            error, "`labrun doctor` checks this machine; a build needs about 2 GB of memory");
    error_append(error, "correct the source, the patches or the flags; ");
    if (step->request->toolchain)
        return error_append(
            error, "the headers of a further library go under `packages` in the image's recipe");
    return error_append(error, "this machine needs the headers of each library%s",
                        step->extension ? "" : ", such as Debian's zlib1g-dev and libicu-dev");
}

static bool compile(const Step *step, Source *source, const char *context, const char *log,
                    GError **error)
{
    g_autoptr(GPtrArray) argv = step_command(step, source, context, error);
    if (!argv || !asset_unpack(POSTGRES_ASSETS, context, error) || !file_write(log, "", error))
        return false;
    progress("compiling %s for %s; the log is %s", step->what, step->request->variant, log);
    const Command command = {
        .argv = argv_of(argv), .environment = TOOLCHAIN_ENVIRONMENT, .log = log};
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    return process && process_finish(process, "compiling", COMPILE_SECONDS, &output, error) &&
           (output.exit_code == 0 || explain_failure(step, &output, log, error));
}

static bool fill_entry(const Step *step, Source *source, const char *key, CacheEntry *entry,
                       GError **error)
{
    const double start = now();
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return false;
    /* pg_config prints paths without links, and an extension is installed at those paths. */
    g_autofree char *scratch = realpath(workspace->scratch, NULL);
    if (!scratch)
        return fail_errno(error, "find", workspace->scratch);
    g_autofree char *context = path_join(scratch, "context");
    g_autofree char *log = package_cache_log(key);

    const char *variant = step->request->variant;
    const bool may_be_quick = step->extension || step->request->kept_trees;
    say("building %s for %s%s", step->what, variant,
        may_be_quick ? "" : "; this takes some minutes, and is then cached");
    if (!package_cache_make(error) || !compile(step, source, context, log, error))
        return false;
    for (const char *const *name = ARGV(ARCHIVE_FILE, FILE_LIST, COMPILER_FILE); *name; name++) {
        g_autofree char *made = path_join(context, *name);
        g_autofree char *cached = cache_file(entry, *name);
        if (!file_copy(made, cached, error))
            return false;
    }
    say("built %s for %s in %s", step->what, variant, format_duration(now() - start).text);
    return cache_publish(entry, error);
}

static char *read_cached(const CacheEntry *entry, const char *name, GError **error)
{
    g_autofree char *path = cache_file(entry, name);
    return file_read_text(path, error);
}

static GPtrArray *parse_checksums(const char *list)
{
    GPtrArray *files = pairs_new();
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "  ", 2);
        if (g_strv_length(parts) == 2)
            pairs_set(files, parts[1], parts[0]);
    }
    return files;
}

static Layer *get_layer(const Step *step, GError **error)
{
    Source *source = sources_get(step->request->sources, step->source, error);
    g_autofree char *key = source ? step_key(step, source, error) : NULL;
    g_autoptr(CacheEntry) entry = key ? cache_open(CACHE_BUILDS, key, false, error) : NULL;
    if (!entry || (!cache_is_published(entry) && !fill_entry(step, source, key, entry, error)))
        return NULL;
    g_autofree char *list = read_cached(entry, FILE_LIST, error);
    char *compiler = list ? read_cached(entry, COMPILER_FILE, error) : NULL;
    if (!compiler)
        return NULL;

    Layer *layer = g_new(Layer, 1);
    *layer = (Layer){.key = g_steal_pointer(&key),
                     .archive = cache_file(entry, ARCHIVE_FILE),
                     .sha256 = cache_sha256(entry, FILE_LIST),
                     .files = parse_checksums(list),
                     .compiler = g_strchomp(compiler)};
    layer->entry = g_steal_pointer(&entry);
    return layer;
}

Layer *layer_of_server(const BuildRequest *request, GError **error)
{
    const BuildSettings *build = request->build;
    g_autoptr(GPtrArray) arguments = list_new(g_free);
    strings_add_all(arguments, build_system_name(build->system), NULL);
    strings_add(arguments, "--prefix=%s", request->toolchain ? BUILD_PREFIX : LOCAL_PREFIX);
    /* A build for this machine runs from any folder, so it finds libpq by a relative path. */
    if (!request->toolchain && build->system == BUILD_MESON)
        strings_add_all(arguments, "-Drpath=false", NULL);
    else if (!request->toolchain)
        strings_add_all(arguments, "--disable-rpath", "--without-readline", NULL);
    g_ptr_array_extend_and_steal(arguments, build_arguments(build));

    const Step step = {.request = request,
                       .what = "PostgreSQL",
                       .source = &build->source,
                       .script = "compile.sh",
                       .arguments = arguments,
                       .cc = build_compiler(build)};
    return get_layer(&step, error);
}

Layer *layer_of_extension(const BuildRequest *request, const ExtensionSettings *extension,
                          const Layer *server, GError **error)
{
    g_autofree char *what = g_strconcat("the extension ", extension->name, NULL);
    g_autofree char *cc = extension_compiler(request->build, extension, request->installed, error);
    const Step step = {.request = request,
                       .extension = extension,
                       .server = server,
                       .what = what,
                       .source = &extension->source,
                       .script = "compile-extension.sh",
                       .arguments = extension->make,
                       .cc = cc};
    return cc ? get_layer(&step, error) : NULL;
}

void layer_free(Layer *layer)
{
    g_free(layer->key);
    g_free(layer->archive);
    g_ptr_array_unref(layer->files);
    g_free(layer->compiler);
    cache_close(layer->entry);
    g_free(layer);
}
