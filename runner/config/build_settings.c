#include "config/build_settings.h"

#include "base/process.h"
#include "base/text.h"
#include "config/build_options.h"

#define SOURCE_HINT HINT "give either `git` and `ref`, or a tarball or a folder as `source`"

/* A repository is a URL if it has a colon before any slash. That is the rule of git itself. */
static bool is_url(const char *repository)
{
    return repository[strcspn(repository, ":/")] == ':';
}

static void read_path(Node *node, SourceSettings *source)
{
    g_free(source->path);
    source->path = g_strdup(value_make_absolute(node));
    source->is_from_file = node->at.line > 0;
    /* A tarball is copied into the results, as patches are. */
    if (!node->file && g_file_test(source->path, G_FILE_TEST_IS_REGULAR))
        node->file = g_strdup(source->path);
}

static void read_patches(Fields *fields, GPtrArray *paths)
{
    g_autoptr(GPtrArray) items = node_items(field_any(fields, "patches"));
    FOR_EACH (Node, item, items) {
        char *path =
            value_is_text(fields, item, "patches") ? value_file(fields, item, FILE_PATCH) : NULL;
        if (path)
            g_ptr_array_add(paths, path);
    }
}

static void read_source(Fields *fields, SourceSettings *source)
{
    Node *git = field_text(fields, "git", &source->git);
    const Node *ref = field_text(fields, "ref", &source->ref);
    Node *path = field_text(fields, "source", &source->path);
    if (git && !is_url(source->git)) {
        g_free(source->git);
        source->git = g_strdup(value_make_absolute(git));
    }
    if (ref && (!*source->ref || *source->ref == '-'))
        error_set_at(fields_error(fields), ref->at,
                     "ref: \"%s\" is not a ref" HINT "name a branch, a tag or a commit",
                     source->ref);
    source->is_from_file = ref && ref->at.line > 0;
    if (path)
        read_path(path, source);
    read_patches(fields, source->patches);
}

static void source_settings_clear(SourceSettings *source)
{
    g_free(source->git);
    g_free(source->ref);
    g_free(source->path);
    g_ptr_array_unref(source->patches);
    g_free(source->commit);
    g_free(source->snapshot);
}

static void extension_free(ExtensionSettings *extension)
{
    g_free(extension->name);
    source_settings_clear(&extension->source);
    g_ptr_array_unref(extension->make);
    g_free(extension);
}

/* An extension is a map of keys, or only the path of its source. In a list, that path names it. */
static ExtensionSettings *read_extension(Fields *parent, Node *node, const char *name)
{
    ExtensionSettings *extension = g_new(ExtensionSettings, 1);
    *extension = (ExtensionSettings){.source = {.at = node->at, .patches = list_new(g_free)},
                                     .make = list_new(g_free)};
    if (node->kind == NODE_TEXT) {
        read_path(node, &extension->source);
    } else {
        Fields fields = fields_open(node, "an extension");
        read_source(&fields, &extension->source);
        field_arguments(&fields, "make", extension->make);
        fields_close_into(&fields, parent);
    }
    extension->name = name ? g_strdup(name) : g_path_get_basename(extension->source.path);
    return extension;
}

static void read_extensions(Fields *fields, GPtrArray *extensions)
{
    Node *node = field_any(fields, "extensions");
    const bool has_names = node && node->kind == NODE_MAP;
    g_autoptr(GPtrArray) items = has_names ? g_ptr_array_ref(node->children) : node_items(node);
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (Node, item, items) {
        const bool lacks_name =
            has_names ? g_strv_contains(ARGV("git", "ref", "source", "patches", "make"), item->key)
                      : item->kind != NODE_TEXT;
        if (lacks_name || item->kind == NODE_LIST) {
            error_set_at(fields_error(fields), item->at,
                         "extensions takes a list of folders, or a name for each extension" HINT
                         "write `extensions: [./mine]`, or `extensions: {mine: {git: ./mine, ref: "
                         "main}}`");
            return;
        }
        ExtensionSettings *extension = read_extension(fields, item, has_names ? item->key : NULL);
        g_ptr_array_add(extensions, extension);
        if (strings_contain(names, extension->name))
            error_set_at(fields_error(fields), item->at,
                         "extensions: two are named %s" HINT
                         "to compare two sources, put each in a level of a factor",
                         extension->name);
        strings_add_once(names, extension->name);
    }
}

BuildSettings *build_settings_read(Fields *parent)
{
    Node *map = field_map(parent, "build");
    if (!map || map->children->len == 0)
        return NULL;

    BuildSettings *build = g_new(BuildSettings, 1);
    *build = (BuildSettings){.at = map->at,
                             .source = {.at = map->at, .patches = list_new(g_free)},
                             .configure = list_new(g_free),
                             .extensions = list_new(extension_free)};
    Fields fields = fields_open(map, "build");
    read_source(&fields, &build->source);
    const char *system = NULL;
    field_word(&fields, "system", ARGV("make", "meson"), &system);
    build->system = streq(system, "meson") ? BUILD_MESON : BUILD_MAKE;
    field_arguments(&fields, "configure", build->configure);
    g_autoptr(GPtrArray) cflags = list_new(g_free);
    field_texts(&fields, "cflags", cflags);
    build->cflags = cflags->len ? strings_join(cflags, " ") : NULL;
    read_extensions(&fields, build->extensions);
    fields_close_into(&fields, parent);
    return build;
}

void build_settings_free(BuildSettings *build)
{
    source_settings_clear(&build->source);
    g_ptr_array_unref(build->configure);
    g_free(build->cflags);
    g_ptr_array_unref(build->extensions);
    json_decref(build->recorded);
    g_free(build);
}

bool build_compiles_server(const BuildSettings *build)
{
    const SourceSettings *source = &build->source;
    return build->extensions->len == 0 || source->git || source->ref || source->path ||
           source->patches->len > 0 || build->system != BUILD_MAKE || build->configure->len > 0 ||
           build->cflags;
}

static bool check_source(const SourceSettings *source, const char *owner, GError **error)
{
    const char *problem = NULL;
    if (source->path && (source->git || source->ref))
        problem = source->git ? "has both `source` and `git`" : "has both `source` and `ref`";
    else if (!source->path && !source->git)
        problem = "names no source";
    else if (source->git && !source->ref)
        problem = "has `git` but no `ref`";
    return !problem || fail_at(error, source->at, "%s %s" SOURCE_HINT, owner, problem);
}

static bool check_extension(const ExtensionSettings *extension, GError **error)
{
    g_autofree char *owner = g_strconcat("the extension ", extension->name, NULL);
    FOR_EACH (const char, argument, extension->make)
        if (!g_regex_match_simple("^(?!(PG_CONFIG|DESTDIR|prefix)=)\\w+=", argument, G_REGEX_RAW,
                                  0))
            return fail_at(error, extension->source.at,
                           "make: %s cannot take %s" HINT
                           "give variables such as PG_CFLAGS=-O3; labrun chooses the targets, the "
                           "server and the place to install",
                           owner, argument);
    return check_source(&extension->source, owner, error);
}

bool build_settings_check(const BuildSettings *build, GError **error)
{
    if (build_compiles_server(build) &&
        (!check_source(&build->source, "build", error) || !build_options_check(build, error)))
        return false;
    FOR_EACH (const ExtensionSettings, extension, build->extensions)
        if (!check_extension(extension, error))
            return false;
    return true;
}
