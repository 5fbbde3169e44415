#include "config/recipe_files.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#define LARGEST_FILE GIB

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

typedef enum {
    AS_BYTES,
    AS_TEXT, /* for a script, whose shell would misread CRLF or a byte order mark */
} ReadMode;

static GBytes *read_contents(const char *path, ReadMode mode, GError **error)
{
    if (mode == AS_TEXT) {
        char *text = file_read_text(path, error);
        return text ? g_bytes_new_take(text, strlen(text)) : NULL;
    }
    char *contents;
    gsize size;
    return g_file_get_contents(path, &contents, &size, error) ? g_bytes_new_take(contents, size)
                                                              : NULL;
}

static RecipeFile *read_file(Fields *fields, Node *node, ReadMode mode)
{
    if (!node || !value_is_text(fields, node, node->key))
        return NULL;
    g_autofree char *folder = position_folder(node->at);
    g_free(node->file);
    node->file =
        g_path_is_absolute(node->text) ? g_strdup(node->text) : path_join(folder, node->text);

    struct stat status;
    if (stat(node->file, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set_at(fields_error(fields), node->at,
                     "%s: %s is not a file that can be read" HINT
                     "name one file, by a path relative to the recipe",
                     node->key, node->file);
        return NULL;
    }
    if (status.st_size > LARGEST_FILE) {
        error_set_at(fields_error(fields), node->at,
                     "%s: %s is larger than the limit of %s" HINT
                     "data belongs under a workload's `setup`",
                     node->key, node->file, format_size(LARGEST_FILE).text);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    GBytes *contents = read_contents(node->file, mode, &error);
    if (!contents) {
        error_set_at(fields_error(fields), node->at, "%s: %s", node->key, error->message);
        return NULL;
    }
    RecipeFile *file = g_rc_box_new0(RecipeFile);
    file->contents = contents;
    file->executable = status.st_mode & S_IXUSR;
    return file;
}

static void read_files(Fields *fields, GPtrArray *files)
{
    const Node *map = field_map(fields, "files");
    if (!map)
        return;
    FOR_EACH (Node, node, map->children) {
        if (!matches("^(/(?!\\.\\.?(/|$))[^/[:cntrl:]]+)+$", node->key))
            error_set_at(fields_error(fields), node->at,
                         "files: \"%s\" is not the full path of a file in the image" HINT
                         "write, for example, `/etc/motd: my-motd`",
                         node->key);
        if (matches("^/etc/(resolv\\.conf|machine-id|apt/sources\\.list|ssh/ssh_host_.*)$",
                    node->key))
            error_set_at(fields_error(fields), node->at,
                         "files: %s is cleared from every image" HINT
                         "such a file belongs to one machine; set it there, after the first boot",
                         node->key);
        RecipeFile *file = read_file(fields, node, AS_BYTES);
        if (file) {
            file->destination = g_strdup(node->key);
            g_ptr_array_add(files, file);
        }
    }
}

/* The values become a line of sources.list, where a bracket or a space could add options. */
static void check_word(Fields *fields, const Node *node, const char *text, const char *pattern,
                       const char *example)
{
    if (node && !matches(pattern, text))
        error_set_at(fields_error(fields), node->at,
                     "%s: apt cannot take \"%s\"" HINT "write, for example, %s", node->key, text,
                     example);
}

static AptSource *read_source(Fields *parent, Node *node, const char *default_suite)
{
    AptSource *source = g_rc_box_new0(AptSource);
    source->suite = g_strdup(default_suite ?: "");
    g_autoptr(GPtrArray) components = list_new(g_free);

    Fields fields = fields_open(node, "a source");
    const Node *url = field_text(&fields, "url", &source->url);
    const Node *suite = field_text(&fields, "suite", &source->suite);
    const Node *listed = field_texts(&fields, "components", components);
    source->key = read_file(&fields, field_any(&fields, "key"), AS_BYTES);
    if (!listed && !g_str_has_suffix(source->suite, "/"))
        strings_add_all(components, "main", NULL);
    source->components = strings_join(components, " ");

    check_word(&fields, url, source->url, "^(https?://|file:///)[^\\s#\"]+$",
               "https://apt.example.org/repository");
    check_word(&fields, suite, source->suite, "^[\\w./+-]+$", "bookworm-pgdg");
    check_word(&fields, listed, source->components, "^[\\w./+ -]*$", "[main]");
    if (!url || !source->key)
        error_set_at(fields_error(&fields), node->at,
                     "the source %s lacks `%s`" HINT
                     "a source needs `url`, and in `key` a file with its public signing key",
                     node->key, url ? "key" : "url");
    fields_close_into(&fields, parent);
    return source;
}

void recipe_read_files(Fields *fields, Recipe *recipe)
{
    const Node *sources = field_map(fields, "sources");
    if (sources)
        FOR_EACH (Node, node, sources->children)
            g_ptr_array_add(recipe->sources, read_source(fields, node, recipe->suite));
    read_files(fields, recipe->files);
    recipe->script = read_file(fields, field_any(fields, "script"), AS_TEXT);
}

static void clear_file(void *data)
{
    RecipeFile *file = data;
    g_free(file->destination);
    g_bytes_unref(file->contents);
}

void recipe_file_release(RecipeFile *file)
{
    g_rc_box_release_full(file, clear_file);
}

static void clear_source(void *data)
{
    AptSource *source = data;
    g_free(source->url);
    g_free(source->suite);
    g_free(source->components);
    g_clear_pointer(&source->key, recipe_file_release);
}

void apt_source_release(AptSource *source)
{
    g_rc_box_release_full(source, clear_source);
}
