/* Saves a matrix, and the files that it names, with the results. matrix.h declares this. */
#include "config/matrix.h"

#include "base/file.h"
#include "base/text.h"
#include "config/recipe.h"
#include "config/workload_versions.h"
#include "yaml/yaml_file.h"

/* The files that one document names, and their copies in the inputs/ beside the document's copy. */
typedef struct {
    const char *folder;
    const GPtrArray *workloads; /* NULL for a recipe */
    const GPtrArray *confs;     /* NULL for a recipe */
    GPtrArray *copies;          /* Pair: an original's path, and its copy's name */
    GPtrArray *names;           /* every name that a copy has taken */
} Inputs;

static const char *choose_name(Inputs *inputs, const char *original)
{
    g_autofree char *plain = g_path_get_basename(original);
    char *name = g_strdup(plain);
    for (unsigned number = inputs->names->len; strings_contain(inputs->names, name); number++) {
        g_free(name);
        name = g_strdup_printf("%u-%s", number, plain);
    }
    g_ptr_array_add(inputs->names, name);
    return name;
}

static char *path_of_copy(const Inputs *inputs, const char *name)
{
    return path_join(inputs->folder, SAVED_INPUTS_FOLDER, name);
}

static bool write_text_like(const char *path, const char *text, const char *original,
                            GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return file_write_like(path, bytes, original, error);
}

static bool point_at_copies(Node *node, Inputs *inputs, GError **error);

/* A recipe can name files too. Its copy gets copies of those, in an inputs/ folder beside it. */
static bool copy_recipe(const char *original, const char *copy, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_load(original, error);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_autoptr(GPtrArray) copies = pairs_new();
    g_autoptr(GPtrArray) names = list_new(g_free);
    if (!recipe ||
        !point_at_copies(recipe->document, &(Inputs){folder, NULL, NULL, copies, names}, error))
        return false;
    if (copies->len == 0 && recipe->kernel.kind != KERNEL_TREE && !recipe->base)
        return file_copy(original, copy, error);
    g_autofree char *yaml = yaml_format(recipe->document);
    return write_text_like(copy, yaml, original, error);
}

static bool copy_setup_file(const Setup *setup, const SetupFile *file, const GPtrArray *names,
                            const char *copy, GError **error)
{
    if (file->references->len == 0)
        return file_copy(file->path, copy, error);
    g_autoptr(GBytes) contents = setup_file_contents(setup, file, names, error);
    return contents && file_write_like(copy, contents, file->path, error);
}

/* Copies a setup and the files that it reads, side by side. The copies use the new names. */
static bool copy_setup(const Setup *setup, const char *name, Inputs *inputs, GError **error)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const SetupFile, file, setup->files)
        strings_add_all(names, names->len == 0 ? name : choose_name(inputs, file->path), NULL);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *copy = path_of_copy(inputs, names->pdata[i]);
        if (!copy_setup_file(setup, setup->files->pdata[i], names, copy, error))
            return false;
    }
    return true;
}

static bool gives_setup(const Node *node, const Setup *setup)
{
    const SetupFile *first = setup->files->pdata[0];
    return first->text ? streq(node->text, first->text) && streq(node->at.file, first->path)
                       : streq(node->file, first->path);
}

/* Returns NULL unless the node names a workload's psql script, or has one in place. */
static const Setup *setup_at(const GPtrArray *workloads, const Node *node)
{
    if (!workloads)
        return NULL;
    FOR_EACH (const Workload, workload, workloads) {
        g_autoptr(GPtrArray) setups = workload_setups(workload);
        FOR_EACH (const Setup, setup, setups)
            if (gives_setup(node, setup))
                return setup;
    }
    return NULL;
}

/* A postgresql.conf gets a folder of its own, since the files beside it are read with it. */
static bool copy_conf(const PostgresConf *conf, Inputs *inputs, GError **error)
{
    const char *name = choose_name(inputs, POSTGRES_CONF_KEY);
    g_autofree char *file = g_path_get_basename(conf->path);
    g_autofree char *relative = path_join(name, file);
    pairs_set(inputs->copies, conf->path, relative);
    g_autofree char *folder = path_of_copy(inputs, name);
    return postgres_conf_save(conf, folder, error);
}

/* SQL in place stays in the matrix, and names the copies of the files that it reads. */
static bool copy_files_of_text(Node *node, const Setup *setup, Inputs *inputs, GError **error)
{
    g_autofree char *folder = path_of_copy(inputs, "");
    g_autoptr(GPtrArray) names = list_new(g_free);
    g_autoptr(GPtrArray) paths = list_new(g_free);
    FOR_EACH (const SetupFile, file, setup->files) {
        const char *name = file->text ? "" : choose_name(inputs, file->path);
        strings_add_all(names, name, NULL);
        g_ptr_array_add(paths, path_join(SAVED_INPUTS_FOLDER, name));
    }
    for (unsigned i = 1; i < names->len; i++) {
        g_autofree char *copy = path_of_copy(inputs, names->pdata[i]);
        if (!folder_make(folder, error) ||
            !copy_setup_file(setup, setup->files->pdata[i], names, copy, error))
            return false;
    }
    g_autoptr(GBytes) text = setup_file_contents(setup, setup->files->pdata[0], paths, error);
    if (!text)
        return false;
    g_free(node->text);
    node->text = g_strndup(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    return true;
}

static bool copy_input(const Node *node, Inputs *inputs, GError **error)
{
    const PostgresConf *conf = inputs->confs ? postgres_conf_at(inputs->confs, node->file) : NULL;
    if (conf)
        return copy_conf(conf, inputs, error);
    const char *name = choose_name(inputs, node->file);
    pairs_set(inputs->copies, node->file, name);
    g_autofree char *folder = path_of_copy(inputs, "");
    g_autofree char *copy = path_of_copy(inputs, name);
    if (!folder_make(folder, error))
        return false;
    const Setup *setup = setup_at(inputs->workloads, node);
    if (setup)
        return copy_setup(setup, name, inputs, error);
    return (streq(node->key, "image") ? copy_recipe : file_copy)(node->file, copy, error);
}

static bool point_at_copies(Node *node, Inputs *inputs, GError **error)
{
    if (node->file) {
        if (!pairs_get(inputs->copies, node->file) && !copy_input(node, inputs, error))
            return false;
        g_free(node->text);
        node->text = path_join(SAVED_INPUTS_FOLDER, pairs_get(inputs->copies, node->file));
    } else if (node->kind == NODE_TEXT) {
        const Setup *setup = setup_at(inputs->workloads, node);
        return !setup || copy_files_of_text(node, setup, inputs, error);
    }
    FOR_EACH (Node, child, node->children)
        if (!point_at_copies(child, inputs, error))
            return false;
    return true;
}

bool matrix_save(const Matrix *matrix, const char *folder, GError **error)
{
    g_autoptr(Node) document = node_copy(matrix->document);
    g_autoptr(GPtrArray) copies = pairs_new();
    g_autoptr(GPtrArray) names = list_new(g_free);
    if (!point_at_copies(document,
                         &(Inputs){folder, workload_versions_all(matrix->versions), matrix->confs,
                                   copies, names},
                         error))
        return false;

    g_autofree char *yaml = yaml_format(document);
    g_autofree char *text =
        g_strconcat("# The matrix as it was run, with every override applied.\n", yaml, NULL);
    g_autofree char *path = path_join(folder, SAVED_MATRIX_FILE);
    return write_text_like(path, text, matrix->document->at.file, error);
}

static void add_named_files(const Node *node, GPtrArray *paths)
{
    if (node->file)
        strings_add_once(paths, node->file);
    FOR_EACH (const Node, child, node->children)
        add_named_files(child, paths);
}

static GPtrArray *input_paths(const Matrix *matrix)
{
    GPtrArray *paths = list_new(g_free);
    add_named_files(matrix->document, paths);
    FOR_EACH (const PostgresConf, conf, matrix->confs)
        postgres_conf_add_paths(conf, paths);
    FOR_EACH (const Workload, workload, workload_versions_all(matrix->versions)) {
        g_autoptr(GPtrArray) setups = workload_setups(workload);
        FOR_EACH (const Setup, setup, setups)
            FOR_EACH (const SetupFile, file, setup->files)
                if (!file->text)
                    strings_add_once(paths, file->path);
    }
    return paths;
}

GPtrArray *matrix_input_checksums(const Matrix *matrix)
{
    GPtrArray *checksums = pairs_new();
    g_autoptr(GPtrArray) paths = input_paths(matrix);
    FOR_EACH (const char, path, paths) {
        g_autofree char *sha256 = file_sha256(path, NULL);
        pairs_set(checksums, path, sha256 ?: "");
    }
    return checksums;
}

void matrix_keep_private(const Matrix *matrix, const char *folder)
{
    umask_keep_private(matrix->document->at.file, folder);
    g_autoptr(GPtrArray) paths = input_paths(matrix);
    FOR_EACH (const char, path, paths)
        umask_keep_private(path, folder);
}
