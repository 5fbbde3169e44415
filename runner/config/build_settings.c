#include "config/build_settings.h"

#include "base/text.h"

static void make_absolute(Node *node, char **path)
{
    g_free(*path);
    *path = g_strdup(value_make_absolute(node));
}

/* A repository is a URL if it has a colon before any slash. That is the rule of git itself. */
static bool is_url(const char *repository)
{
    return repository[strcspn(repository, ":/")] == ':';
}

static void read_origin(Fields *fields, BuildSettings *build)
{
    Node *git = field_text(fields, "git", &build->git);
    const Node *ref = field_text(fields, "ref", &build->ref);
    Node *source = field_text(fields, "source", &build->source);
    if (git && !is_url(build->git))
        make_absolute(git, &build->git);
    if (ref && (!*build->ref || *build->ref == '-'))
        error_set_at(fields_error(fields), ref->at,
                     "ref: \"%s\" is not a ref" HINT "name a branch, a tag or a commit",
                     build->ref);
    if (source)
        make_absolute(source, &build->source);
    /* A tarball is copied into the results, as patches are. */
    if (source && !source->file && g_file_test(build->source, G_FILE_TEST_IS_REGULAR))
        source->file = g_strdup(build->source);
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

static void read_configure(Fields *fields, GPtrArray *arguments)
{
    const Node *node = field_arguments(fields, "configure", arguments);
    FOR_EACH (const char, argument, arguments) {
        if (g_str_has_prefix(argument, "CFLAGS="))
            error_set_at(fields_error(fields), node->at,
                         "configure: labrun sets CFLAGS itself" HINT
                         "put the flags under `cflags`");
        if (g_regex_match_simple("^--((exec-)?prefix|(bin|lib|data|dataroot)dir|disable-rpath)",
                                 argument, 0, 0))
            error_set_at(fields_error(fields), node->at,
                         "configure: %s would move what labrun must find" HINT "remove it",
                         argument);
    }
}

BuildSettings *build_settings_read(Fields *parent)
{
    Node *map = field_map(parent, "build");
    if (!map || map->children->len == 0)
        return NULL;

    BuildSettings *build = g_new(BuildSettings, 1);
    *build =
        (BuildSettings){.at = map->at, .patches = list_new(g_free), .configure = list_new(g_free)};
    Fields fields = fields_open(map, "build");
    read_origin(&fields, build);
    read_patches(&fields, build->patches);
    read_configure(&fields, build->configure);
    g_autoptr(GPtrArray) cflags = list_new(g_free);
    field_texts(&fields, "cflags", cflags);
    build->cflags = cflags->len ? strings_join(cflags, " ") : NULL;
    fields_close_into(&fields, parent);
    return build;
}

void build_settings_free(BuildSettings *build)
{
    g_free(build->git);
    g_free(build->ref);
    g_free(build->source);
    g_ptr_array_unref(build->patches);
    g_ptr_array_unref(build->configure);
    g_free(build->cflags);
    g_free(build->commit);
    g_free(build->snapshot);
    g_free(build);
}

bool build_settings_check(const BuildSettings *build, GError **error)
{
    const char *problem = NULL;
    if (build->source && (build->git || build->ref))
        problem = build->git ? "has both `source` and `git`" : "has both `source` and `ref`";
    else if (!build->source && !build->git)
        problem = "names no source";
    else if (build->git && !build->ref)
        problem = "has `git` but no `ref`";
    return !problem || fail_at(error, build->at,
                               "build %s" HINT
                               "give either `git` and `ref`, or a tarball or a folder as `source`",
                               problem);
}

char *build_settings_cflags(const BuildSettings *build)
{
    return g_strjoin(" ", "-O2", build->cflags, NULL);
}

char *build_settings_flags(const BuildSettings *build)
{
    g_autofree char *configure = strings_join(build->configure, " ");
    g_autofree char *cflags = build_settings_cflags(build);
    return g_strdup_printf("%s%sCFLAGS='%s'", configure, *configure ? " " : "", cflags);
}
