#include "config/workload_setup.h"

#include "base/file.h"
#include "base/units.h"
#include "config/workload_scripts.h"

/* Dumps of either kind have their schema at the start, as plain text. */
#define SCHEMA_BYTES (16 * MIB)

static bool starts_with(GBytes *contents, const char *magic)
{
    size_t length;
    const char *data = g_bytes_get_data(contents, &length);
    return length >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

/* As it is, since a dump declares its own encoding; but psql cannot read UTF-16. */
static GBytes *read_contents(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file) {
        error_reclassify(error, ERROR_INPUT);
        return NULL;
    }
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(file);
    if (!starts_with(contents, "\xff\xfe") && !starts_with(contents, "\xfe\xff"))
        return g_steal_pointer(&contents);
    char *text = file_read_text(path, error);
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

static bool needs_pgbench_tables(GBytes *contents, const GPtrArray *scripts)
{
    bool used = schema_matches(contents, "\\bpgbench_");
    FOR_EACH (const Script, script, scripts)
        used |= script->builtin || (script->text && strcasestr(script->text, "pgbench_"));
    return used && !schema_matches(contents, "CREATE\\s+(UNLOGGED\\s+)?TABLE\\s+(public\\.)?"
                                             "pgbench_accounts\\b");
}

Setup *setup_read(Fields *fields, const GPtrArray *scripts)
{
    g_autofree char *path = NULL;
    const Node *node = field_file(fields, "setup", FILE_SCRIPT, &path);
    g_autoptr(GBytes) contents = node ? read_contents(path, fields_error(fields)) : NULL;
    if (!contents)
        return NULL;
    if (starts_with(contents, "\x1f\x8b") || starts_with(contents, "\x28\xb5\x2f\xfd") ||
        starts_with(contents, "toc.dat"))
        error_set_at(fields_error(fields), node->at,
                     "setup: %s is compressed, or a tar archive" HINT
                     "give plain SQL, or a dump made with pg_dump --format=custom",
                     path);

    Setup *setup = g_new(Setup, 1);
    *setup = (Setup){
        .at = node->at,
        .path = g_strdup(path),
        .sha256 = file_sha256(path, fields_error(fields)),
        .is_archive = starts_with(contents, "PGDMP"),
        .needs_pgbench_tables = needs_pgbench_tables(contents, scripts),
    };
    return setup;
}

void setup_free(Setup *setup)
{
    g_free(setup->path);
    g_free(setup->sha256);
    g_free(setup);
}

GBytes *setup_contents(const Setup *setup, GError **error)
{
    g_autofree char *sha256 = file_sha256(setup->path, error);
    if (streq(sha256, setup->sha256))
        return read_contents(setup->path, error);
    if (sha256)
        error_set_at(error, setup->at, "%s has changed since the campaign began" HINT "start again",
                     setup->path);
    return NULL;
}
