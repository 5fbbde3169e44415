#include "pgbuild/source.h"

#include <sys/stat.h>

#include "base/asset.h"
#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "config/build_options.h"

#define STEP_SECONDS 3600
#define SHELL_SCRIPT(name, ...)                                                                    \
    ARGV("sh", "-c", asset_text(POSTGRES_ASSETS name), "sh", __VA_ARGS__)

/* A source before its patches. */
typedef struct {
    char *archive;
    char *id;     /* a hash of the archive's contents */
    char *commit; /* NULL unless the source came from git */
} Snapshot;

typedef struct {
    char *name;
    char *copy; /* a copy, since the user may edit the original while labrun runs */
    char *sha256;
} Patch;

struct Source {
    const SourceSettings *settings;
    const Snapshot *snapshot;
    GPtrArray *patches; /* Patch */
    char *sha256;
    char *folder;
    bool is_unpacked;
};

struct Sources {
    char *scratch;
    unsigned file_count;
    GHashTable *snapshots; /* a repository and ref, or a path -> Snapshot */
    GHashTable *sources;   /* such a key and the patches' paths -> Source */
};

static void snapshot_free(Snapshot *snapshot)
{
    g_free(snapshot->archive);
    g_free(snapshot->id);
    g_free(snapshot->commit);
    g_free(snapshot);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

static void patch_free(Patch *patch)
{
    g_free(patch->name);
    g_free(patch->copy);
    g_free(patch->sha256);
    g_free(patch);
}

static void source_free(Source *source)
{
    g_ptr_array_unref(source->patches);
    g_free(source->sha256);
    g_free(source->folder);
    g_free(source);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

Sources *sources_new(const char *scratch)
{
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){
        .scratch = g_strdup(scratch),
        .snapshots =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)snapshot_free),
        .sources =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)source_free),
    };
    return sources;
}

void sources_free(Sources *sources)
{
    g_hash_table_unref(sources->sources);
    g_hash_table_unref(sources->snapshots);
    g_free(sources->scratch);
    g_free(sources);
}

static char *new_path(Sources *sources)
{
    return g_strdup_printf("%s/source-%u", sources->scratch, ++sources->file_count);
}

/* Runs a step whose failure is the user's to fix, and returns its output. */
static char *run_step(const SourceSettings *settings, const char *const *argv, const char *cause,
                      const char *hint, GError **error)
{
    g_autoptr(Process) process = process_start(&(Command){.argv = argv}, error);
    g_auto(Output) output = {0};
    if (!process || !process_finish(process, "reading the source", STEP_SECONDS, &output, error))
        return NULL;
    if (output.exit_code == 0)
        return g_steal_pointer(&output.out);

    g_autofree char *text = g_strconcat(output.out, output.err, NULL);
    g_autofree char *lines = relevant_lines(
        text, ARGV("FAILED", "ignored", "Reversed", "find file", "|+++ ", "***"), 12);
    error_set_at(error, settings->at, "%s", cause);
    error_quote(error, lines);
    error_append(error, HINT "%s", hint);
    return NULL;
}

static bool snapshot_git(Snapshot *snapshot, const SourceSettings *settings, GError **error)
{
    const char *ref = settings->commit ?: settings->ref;
    const char *hint = settings->commit
                           ? "the results record that commit; to take the ref as it is now, name "
                             "the ref again with --set"
                           : "check `git` and `ref`; from a URL, a commit needs its whole hash";
    g_autofree char *cause = g_strdup_printf("cannot get %s from %s", ref, settings->git);
    g_autofree char *printed = run_step(
        settings, SHELL_SCRIPT("/snapshot.sh", snapshot->archive, "git", settings->git, ref), cause,
        hint, error);
    if (!printed)
        return false;
    g_auto(GStrv) words = g_strsplit(g_strstrip(printed), " ", 2);
    if (g_strv_length(words) != 2)
        return fail(error, ERROR_NOT_READY, "%s: git named no commit", cause);
    snapshot->commit = g_strdup(words[0]);
    snapshot->id = g_strdup(words[1]);
    return true;
}

static bool snapshot_path(Snapshot *snapshot, const SourceSettings *settings, GError **error)
{
    if (g_file_test(settings->path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *cause = g_strdup_printf("cannot read the folder %s", settings->path);
        g_autofree char *printed = run_step(
            settings, SHELL_SCRIPT("/snapshot.sh", snapshot->archive, "folder", settings->path),
            cause, "make every file in that folder readable", error);
        if (!printed)
            return false;
    } else if (!g_file_test(settings->path, G_FILE_TEST_IS_REGULAR)) {
        return fail_at(error, settings->at,
                       "the source %s does not exist" HINT
                       "name a tarball or a folder, relative to the file that names it",
                       settings->path);
    } else if (!file_copy(settings->path, snapshot->archive, error)) {
        return false;
    }
    snapshot->id = file_sha256(snapshot->archive, error);
    return snapshot->id != NULL;
}

static bool take_kept_snapshot(Snapshot *snapshot, const SourceSettings *settings, GError **error)
{
    snapshot->commit = g_strdup(settings->commit);
    if (!file_copy(settings->snapshot, snapshot->archive, error))
        return false;
    snapshot->id = file_sha256(snapshot->archive, error);
    return snapshot->id &&
           (strstr(settings->snapshot, snapshot->id) ||
            fail(error, ERROR_INPUT,
                 "%s, the source as it was submitted, is damaged" HINT "submit the campaign anew",
                 settings->snapshot));
}

static const Snapshot *get_snapshot(Sources *sources, const SourceSettings *settings,
                                    const char *origin, GError **error)
{
    const Snapshot *known = g_hash_table_lookup(sources->snapshots, origin);
    if (known)
        return known;

    progress("reading the source %s", settings->git ?: settings->path);
    g_autoptr(Snapshot) snapshot = g_new0(Snapshot, 1);
    snapshot->archive = new_path(sources);
    if (!(settings->snapshot ? take_kept_snapshot
          : settings->git    ? snapshot_git
                             : snapshot_path)(snapshot, settings, error))
        return NULL;
    g_hash_table_insert(sources->snapshots, g_strdup(origin), snapshot);
    return g_steal_pointer(&snapshot);
}

static bool add_patch(Sources *sources, Source *source, const char *path, GError **error)
{
    g_autofree char *start = file_read_tail(path);
    if (!*start)
        return fail_at(error, source->settings->at,
                       "the patch %s is empty or unreadable" HINT
                       "`git diff` leaves out what is staged or committed",
                       path);
    Patch *patch = g_new(Patch, 1);
    *patch = (Patch){.name = g_path_get_basename(path), .copy = new_path(sources)};
    g_ptr_array_add(source->patches, patch);
    patch->sha256 = file_copy(path, patch->copy, error) ? file_sha256(patch->copy, error) : NULL;
    return patch->sha256 != NULL;
}

static char *hash_contents(const Source *source)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, source->snapshot->id);
    FOR_EACH (const Patch, patch, source->patches)
        digest_add(digest, patch->sha256);
    return digest_sha256(digest);
}

Source *sources_get(Sources *sources, const SourceSettings *settings, GError **error)
{
    g_autofree char *origin = g_strjoin("\n", settings->git ?: settings->path, settings->ref ?: "",
                                        settings->commit ?: "", settings->snapshot, NULL);
    g_autofree char *patches = strings_join(settings->patches, "\n");
    g_autofree char *key = g_strjoin("\n\n", origin, patches, NULL);
    Source *known = g_hash_table_lookup(sources->sources, key);
    if (known)
        return known;

    g_autoptr(Source) source = g_new(Source, 1);
    *source = (Source){.settings = settings,
                       .snapshot = get_snapshot(sources, settings, origin, error),
                       .patches = list_new(patch_free),
                       .folder = new_path(sources)};
    if (!source->snapshot)
        return NULL;
    FOR_EACH (const char, path, settings->patches)
        if (!add_patch(sources, source, path, error))
            return NULL;
    source->sha256 = hash_contents(source);
    g_hash_table_insert(sources->sources, g_steal_pointer(&key), source);
    return g_steal_pointer(&source);
}

const char *source_sha256(const Source *source)
{
    return source->sha256;
}

void source_describe(const Source *source, json_t *object)
{
    const Snapshot *snapshot = source->snapshot;
    json_t *patches = json_array();
    FOR_EACH (const Patch, patch, source->patches)
        json_array_append_new(patches, json_pack("{s:o, s:s}", "name", json_text(patch->name),
                                                 "sha256", patch->sha256));
    json_object_set_new(object, "git", json_text(source->settings->git));
    json_object_set_new(object, "ref", json_text(source->settings->ref));
    json_object_set_new(object, "commit", json_text(snapshot->commit));
    json_object_set_new(object, "source", json_text(source->settings->path));
    json_object_set_new(object, "source_sha256", json_text(snapshot->commit ? NULL : snapshot->id));
    json_object_set_new(object, "patches", patches);
    if (source->settings->snapshot)
        json_object_set_new(object, "snapshot", json_text(source->settings->snapshot));
}

bool source_keep(const Source *source, const char *folder, json_t *object, GError **error)
{
    const char *archive = source->snapshot->archive;
    g_autofree char *sha256 = file_sha256(archive, error);
    if (!sha256)
        return false;
    g_autofree char *name = g_strconcat(sha256, ".tar", NULL);
    g_autofree char *relative = path_join(folder, name);
    g_autofree char *path = g_canonicalize_filename(relative, NULL);
    source_describe(source, object);
    json_object_set_new(object, "snapshot", json_text(path));
    /* The folder is private, since any file of the source may be. */
    return file_exists(path) ||
           (folder_make(folder, error) &&
            (chmod(folder, S_IRWXU) == 0 || fail_errno(error, "close", folder)) &&
            file_copy(archive, path, error) && file_sync(path, error));
}

/* No fuzz is allowed: a hunk in the wrong place would be measured as if it were right. */
static bool apply_patch(const Source *source, const Patch *patch, GError **error)
{
    g_autofree char *cause = g_strdup_printf("the patch %s does not apply", patch->name);
    g_autofree char *printed = run_step(
        source->settings,
        ARGV("env", "LC_ALL=C", "patch", "--directory", source->folder, "--input", patch->copy,
             "--strip=1", "--fuzz=0", "--batch", "--forward"),
        cause, "make the patch against this source, with `git diff` at the top of its tree", error);
    return printed != NULL;
}

const char *source_folder(Source *source, GError **error)
{
    if (source->is_unpacked)
        return source->folder;

    const char *name = source->settings->git ?: source->settings->path;
    progress("unpacking %s, with %s", name, source->patches->len ? "its patches" : "no patch");
    if (!folder_make(source->folder, error))
        return NULL;
    g_autofree char *cause = g_strdup_printf("cannot unpack %s", name);
    g_autofree char *printed =
        run_step(source->settings,
                 ARGV("tar", "--extract", "--file", source->snapshot->archive, "--directory",
                      source->folder, "--strip-components=1", "--no-same-owner"),
                 cause, "name a folder, or a tarball with one folder at its top", error);
    if (!printed)
        return NULL;
    FOR_EACH (const Patch, patch, source->patches)
        if (!apply_patch(source, patch, error))
            return NULL;
    source->is_unpacked = true;
    return source->folder;
}

/* Only unpacking shows whether a source is usable. That is slow, so a success is cached. */
static bool check_source(Sources *sources, const SourceSettings *settings, const char *kind,
                         const GPtrArray *arguments, GError **error)
{
    Source *source = sources_get(sources, settings, error);
    if (!source)
        return false;
    const char *script = asset_text(POSTGRES_ASSETS "/check-source.sh");
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, source->sha256);
    digest_add(digest, script);
    digest_add(digest, kind);
    digest_add_strings(digest, arguments);
    g_autofree char *key = digest_key(digest, "source");
    g_autofree char *known = cache_recall(key);
    if (known)
        return true;
    if (!source_folder(source, error))
        return false;

    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", script, "sh", source->folder, kind, NULL);
    FOR_EACH (const char, argument, arguments)
        strings_add_all(argv, argument, NULL);
    g_autofree char *answer = process_read(&(Command){.argv = argv_of(argv)}, STEP_SECONDS, error);
    if (!answer)
        return false;
    g_auto(GStrv) lines = g_strsplit(g_strchomp(answer), "\n", 2);
    if (g_strv_length(lines) == 2)
        return fail_at(error, settings->at, "%s%s%s %s" HINT "%s", settings->git ?: settings->path,
                       settings->ref ? " at " : "", settings->ref ?: "", lines[0], lines[1]);
    cache_remember(key, "usable");
    return true;
}

static bool check_extension(Sources *sources, const ExtensionSettings *extension, GError **error)
{
    const SourceSettings *settings = &extension->source;
    if (settings->path && !settings->snapshot && !file_exists(settings->path))
        return fail_at(
            error, settings->at,
            "%s, the source of the extension %s, does not exist" HINT
            "name a folder or a tarball, relative to the file that names it; the modules "
            "of contrib need no entry, since every build has them",
            settings->path, extension->name);
    return check_source(sources, settings, "extension", extension->make, error);
}

bool sources_check(Sources *sources, const BuildSettings *build, GError **error)
{
    g_autoptr(GPtrArray) arguments = build_arguments(build);
    if (build_compiles_server(build) &&
        !check_source(sources, &build->source, build_system_name(build->system), arguments, error))
        return false;
    FOR_EACH (const ExtensionSettings, extension, build->extensions)
        if (!check_extension(sources, extension, error))
            return false;
    return true;
}
