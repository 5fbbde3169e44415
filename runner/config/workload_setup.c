#include "config/workload_setup.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "config/psql_script.h"

/* Plain and custom dumps both have their schema at the start, as plain text. */
#define SCHEMA_BYTES (16 * MIB)

/* A place where a script names another file of the setup. */
typedef struct {
    PsqlUseKind kind;
    size_t start, end;
    unsigned file; /* the index of the named file in the setup's files */
} Reference;

/* What is known of a setup so far. Its scripts are read in the order in which psql runs them. */
typedef struct {
    Setup *setup;
    Digest *digest;
    const char *key;
    bool ran_program;
    bool changed_folder;
    bool uses_pgbench_tables;
    bool creates_pgbench_tables;
} SetupReader;

static bool starts_with(GBytes *contents, const char *magic)
{
    size_t length;
    const char *data = g_bytes_get_data(contents, &length);
    return length >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

/*
 * Reads a file unchanged, since a dump declares its own encoding. Only a script in UTF-16 is
 * converted, because psql cannot read it.
 */
GBytes *setup_file_original(const SetupFile *file, GError **error)
{
    if (file->text)
        return g_bytes_new(file->text, strlen(file->text));
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file->path, false, error);
    if (!mapped) {
        error_reclassify(error, ERROR_INPUT);
        return NULL;
    }
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(mapped);
    if (!file->is_script ||
        (!starts_with(contents, "\xff\xfe") && !starts_with(contents, "\xfe\xff")))
        return g_steal_pointer(&contents);
    char *text = file_read_text(file->path, error);
    return text ? g_bytes_new_take(text, strlen(text)) : NULL;
}

static bool schema_matches(GBytes *contents, const char *pattern)
{
    size_t length;
    const char *data = g_bytes_get_data(contents, &length);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return data &&
           g_regex_match_full(regex, data, (gssize)MIN(length, SCHEMA_BYTES), 0, 0, NULL, NULL);
}

static void setup_file_free(SetupFile *file)
{
    g_free(file->path);
    g_free(file->text);
    g_free(file->sha256);
    g_array_unref(file->references);
    g_free(file);
}

static char *existing_in(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    return file_exists(path) ? g_steal_pointer(&path) : NULL;
}

/*
 * psql takes most relative paths from the folder in which it was started. The user would start it
 * in the setup's folder or in the matrix's, so those are tried first, and then the folder of the
 * script that names the path.
 */
static char *find_on_controller(const Setup *setup, const SetupFile *script, const PsqlUse *use)
{
    if (g_path_is_absolute(use->text))
        return file_exists(use->text) ? g_strdup(use->text) : NULL;
    if (g_str_has_prefix(use->text, "~/"))
        return existing_in(g_get_home_dir(), use->text + 1);
    g_autofree char *of_script = g_path_get_dirname(script->path);
    if (use->kind == PSQL_INCLUDE_RELATIVE)
        return existing_in(of_script, use->text);
    g_autofree char *of_setup = g_path_get_dirname(setup->path);
    g_autofree char *of_matrix = position_folder(setup->at);
    return existing_in(of_setup, use->text)
               ?: existing_in(of_matrix, use->text) ?: existing_in(of_script, use->text);
}

/*
 * Tells whether the setup may itself write the file. If so, a file of that name on the controller
 * may be a stale one from an earlier load.
 */
static bool may_be_made_on_target(const SetupReader *reader, const PsqlUse *use)
{
    g_autofree char *name = g_path_get_basename(use->text);
    if (strstr(reader->setup->writers->str, name))
        return true;
    return g_path_is_absolute(use->text)
               ? reader->ran_program
               : reader->changed_folder && use->kind != PSQL_INCLUDE_RELATIVE;
}

static void note_untracked(Setup *setup, const SetupFile *script, GBytes *contents,
                           const PsqlUse *use)
{
    if (!setup->untracked_at)
        setup->untracked_at = g_strdup_printf("%s:%d", script->path, psql_use_line(use, contents));
}

static bool add_file(SetupReader *reader, const char *path, bool is_script, unsigned *index,
                     GError **error);

static bool add_named_file(SetupReader *reader, SetupFile *script, GBytes *contents,
                           const PsqlUse *use, GError **error)
{
    Setup *setup = reader->setup;
    g_autofree char *path =
        may_be_made_on_target(reader, use) ? NULL : find_on_controller(setup, script, use);
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        Reference reference = {use->kind, use->start, use->end, 0};
        const bool is_script = use->kind == PSQL_INCLUDE || use->kind == PSQL_INCLUDE_RELATIVE;
        if (!add_file(reader, path, is_script, &reference.file, error))
            return false;
        g_array_append_val(script->references, reference);
        return true;
    }

    if (g_path_is_absolute(use->text) || use->is_conditional || reader->setup->writers->len > 0 ||
        reader->changed_folder) {
        note_untracked(setup, script, contents, use);
        return true;
    }
    const Position at =
        script->text ? setup->at
                     : (Position){g_intern_string(script->path), psql_use_line(use, contents)};
    error_set_at(error, at, "there is no file \"%s\"", use->text);
    if (use->kind == PSQL_INCLUDE_RELATIVE)
        return error_append(error,
                            HINT "\\ir takes a path from the folder of the script that holds it");
    return error_append(error, HINT "a path in a %s is relative to the %s, or to the matrix",
                        reader->key, reader->key);
}

static bool record_use(SetupReader *reader, SetupFile *script, GBytes *contents, const PsqlUse *use,
                       GError **error)
{
    switch (use->kind) {
    case PSQL_LIBRARY:
        strings_add_once(reader->setup->libraries, use->text);
        return true;
    case PSQL_CHANGE_FOLDER:
        reader->changed_folder = true;
        return true;
    case PSQL_OUTPUT:
        g_string_append_printf(reader->setup->writers, "%s\n", use->text);
        return true;
    case PSQL_PROGRAM:
        g_string_append_printf(reader->setup->writers, "%s\n", use->text);
        reader->ran_program = true;
        note_untracked(reader->setup, script, contents, use);
        return true;
    case PSQL_UNKNOWN_INPUT:
        note_untracked(reader->setup, script, contents, use);
        return true;
    default:
        return add_named_file(reader, script, contents, use, error);
    }
}

/* Hashes a script without its paths, so that the copy in the results has the original's hash. */
static void digest_add_script(Digest *digest, const SetupFile *script, GBytes *contents)
{
    size_t length, done = 0;
    const guchar *text = g_bytes_get_data(contents, &length);
    FOR_EACH_VALUE (const Reference, reference, script->references) {
        g_autofree char *part =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, text + done, reference->start - done);
        digest_add(digest, part);
        digest_add_integer(digest, reference->file);
        done = reference->end;
    }
    g_autofree char *rest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, text + done, length - done);
    digest_add(digest, rest);
}

static bool read_script(SetupReader *reader, SetupFile *script, GError **error)
{
    g_autoptr(GBytes) contents = setup_file_original(script, error);
    if (!contents)
        return false;
    const bool is_setup = streq(reader->key, "setup");
    if (!is_setup && (starts_with(contents, "PGDMP") || starts_with(contents, "\x1f\x8b")))
        return fail_at(error, reader->setup->at, "%s: %s is not SQL" HINT "give plain SQL",
                       reader->key, script->path);
    if (starts_with(contents, "\x1f\x8b") || starts_with(contents, "\x28\xb5\x2f\xfd") ||
        starts_with(contents, "toc.dat"))
        return fail_at(error, reader->setup->at,
                       "%s: %s is compressed, or a tar archive" HINT
                       "give plain SQL, or a dump made with pg_dump --format=custom",
                       reader->key, script->path);
    reader->uses_pgbench_tables |= schema_matches(contents, "\\bpgbench_");
    reader->creates_pgbench_tables |= schema_matches(
        contents, "CREATE\\s+(UNLOGGED\\s+)?TABLE\\s+(public\\.)?pgbench_accounts\\b");
    if (script == reader->setup->files->pdata[0] && starts_with(contents, "PGDMP")) {
        reader->setup->is_archive = true;
        return true;
    }

    g_autoptr(GArray) uses = psql_script_uses(contents);
    FOR_EACH_VALUE (const PsqlUse, use, uses)
        if (!record_use(reader, script, contents, use, error))
            return false;
    if (script->references->len > 0)
        digest_add_script(reader->digest, script, contents);
    return true;
}

/* `text` is NULL unless the SQL stands in the matrix itself. */
static bool add_new_file(SetupReader *reader, const char *path, const char *text, bool is_script,
                         GError **error)
{
    SetupFile *file = g_new(SetupFile, 1);
    *file = (SetupFile){
        .path = g_strdup(path),
        .text = g_strdup(text),
        .sha256 = text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1)
                       : file_sha256(path, error),
        .is_script = is_script,
        .references = g_array_new(false, false, sizeof(Reference)),
    };
    g_ptr_array_add(reader->setup->files, file);
    if (!file->sha256)
        return error_reclassify(error, ERROR_INPUT);
    if (is_script && !read_script(reader, file, error))
        return false;
    if (file->references->len == 0)
        digest_add(reader->digest, file->sha256);
    return true;
}

/* A file that is named twice, or that includes itself, is taken once. */
static bool add_file(SetupReader *reader, const char *path, bool is_script, unsigned *index,
                     GError **error)
{
    GPtrArray *files = reader->setup->files;
    for (*index = 0; *index < files->len; ++*index) {
        const SetupFile *known = files->pdata[*index];
        if (known->is_script == is_script && file_is_same(known->path, path))
            return true;
    }
    return add_new_file(reader, path, NULL, is_script, error);
}

/* `path` is NULL where the node's own text is the SQL. */
static Setup *read_files(Fields *fields, const Node *node, const char *path, const Setup *earlier,
                         bool load_uses_pgbench_tables)
{
    Setup *setup = g_new(Setup, 1);
    *setup = (Setup){.at = node->at,
                     .path = g_strdup(path ?: node->at.file),
                     .files = list_new(setup_file_free),
                     .writers = g_string_new(earlier ? earlier->writers->str : NULL),
                     .libraries = list_new(g_free)};
    g_autoptr(Digest) digest = digest_new();
    SetupReader reader = {.setup = setup, .digest = digest, .key = node->key};
    if (!add_new_file(&reader, setup->path, path ? NULL : node->text, true, fields_error(fields))) {
        setup_free(setup);
        return NULL;
    }

    const SetupFile *first = setup->files->pdata[0];
    setup->sha256 = first->references->len > 0 ? digest_sha256(digest) : g_strdup(first->sha256);
    reader.uses_pgbench_tables |= load_uses_pgbench_tables;
    setup->needs_driver_tables = reader.uses_pgbench_tables && !reader.creates_pgbench_tables;
    setup->campaign_id = g_uuid_string_random();
    return setup;
}

Setup *setup_read(Fields *fields, bool load_uses_pgbench_tables)
{
    g_autofree char *path = NULL;
    const Node *node = field_file(fields, "setup", FILE_SCRIPT, &path);
    return node ? read_files(fields, node, path, NULL, load_uses_pgbench_tables) : NULL;
}

/* A text that looks like a path is taken for one, so that a misspelt name is not sent as SQL. */
static bool names_file(const char *text)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
    if (g_regex_match_simple("^\\\\|[\\n;]|^(vacuum|analy[sz]e|checkpoint|cluster|)\\z", text,
                             flags, 0))
        return false;
    return g_regex_match_simple("^[^\\s(]+\\z|^[.~]*/(?!\\*)|\\.p?sql\\z", text, flags, 0);
}

Setup *setup_read_sql(Fields *fields, const char *key, const Setup *earlier)
{
    Node *node = field_any(fields, key);
    if (!node || !value_is_text(fields, node, key))
        return NULL;
    if (!names_file(node->text))
        return read_files(fields, node, NULL, earlier, false);
    g_autofree char *path = value_file(fields, node, FILE_SCRIPT);
    return path ? read_files(fields, node, path, earlier, false) : NULL;
}

bool setup_is_in_place(const Setup *setup)
{
    return ((const SetupFile *)setup->files->pdata[0])->text != NULL;
}

void setup_free(Setup *setup)
{
    g_free(setup->path);
    g_free(setup->sha256);
    g_ptr_array_unref(setup->files);
    g_string_free(setup->writers, true);
    g_ptr_array_unref(setup->libraries);
    g_free(setup->untracked_at);
    g_free(setup->campaign_id);
    g_free(setup);
}

static GBytes *with_paths(const SetupFile *script, GBytes *contents, const GPtrArray *paths)
{
    size_t length, done = 0;
    const char *text = g_bytes_get_data(contents, &length);
    GString *copy = g_string_new(NULL);
    FOR_EACH_VALUE (const Reference, reference, script->references) {
        g_autofree char *quoted = psql_quote_path(reference->kind, paths->pdata[reference->file]);
        g_string_append_len(copy, text + done, (gssize)(reference->start - done));
        g_string_append(copy, quoted);
        done = reference->end;
    }
    g_string_append_len(copy, text + done, (gssize)(length - done));
    return g_string_free_to_bytes(copy);
}

static bool check_unchanged(const Setup *setup, const SetupFile *file, GError **error)
{
    g_autofree char *sha256 = file_sha256(file->path, error);
    return sha256 &&
           (streq(sha256, file->sha256) ||
            fail_at(error, setup->at,
                    "%s has changed since the campaign began" HINT "start the campaign again",
                    file->path));
}

GBytes *setup_file_contents(const Setup *setup, const SetupFile *file, const GPtrArray *paths,
                            GError **error)
{
    g_autoptr(GBytes) contents =
        file->text || check_unchanged(setup, file, error) ? setup_file_original(file, error) : NULL;
    return contents && file->references->len > 0 ? with_paths(file, contents, paths)
                                                 : g_steal_pointer(&contents);
}
