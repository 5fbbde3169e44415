#include "config/matrix.h"

#include "base/file.h"
#include "base/text.h"
#include "config/recipe.h"
#include "config/yaml_file.h"

/* `copies` maps each original's path to its copy's, relative to `folder`. */
static bool copy_input(const char *original, const char *folder, GPtrArray *copies, GError **error)
{
    g_autofree char *inputs = path_join(folder, SAVED_INPUTS_FOLDER);
    g_autofree char *name = g_path_get_basename(original);
    g_autofree char *taken = path_join(inputs, name);
    g_autofree char *relative =
        file_exists(taken) ? g_strdup_printf(SAVED_INPUTS_FOLDER "/%u-%s", copies->len, name)
                           : path_join(SAVED_INPUTS_FOLDER, name);
    g_autofree char *copy = path_join(folder, relative);
    pairs_set(copies, original, relative);
    return folder_make(inputs, error) && file_copy(original, copy, error);
}

static bool point_at_copies(Node *node, const char *folder, GPtrArray *copies, GError **error);

/* A recipe names files in turn. Its copy gets copies of them, in an inputs/ beside it. */
static bool complete_recipe(const char *original, const char *copy, GError **error)
{
    g_autoptr(Recipe) recipe = recipe_load(original, error);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_autoptr(GPtrArray) copies = pairs_new();
    if (!recipe || !point_at_copies(recipe->document, folder, copies, error))
        return false;
    if (copies->len == 0 && recipe->kernel.kind != KERNEL_TREE && !recipe->base)
        return true;
    g_autofree char *yaml = yaml_format(recipe->document);
    return file_write(copy, yaml, error);
}

static bool point_at_copies(Node *node, const char *folder, GPtrArray *copies, GError **error)
{
    if (node->file) {
        const bool is_new = !pairs_get(copies, node->file);
        if (is_new && !copy_input(node->file, folder, copies, error))
            return false;
        g_autofree char *copy = path_join(folder, pairs_get(copies, node->file));
        if (is_new && streq(node->key, "image") && !complete_recipe(node->file, copy, error))
            return false;
        g_free(node->text);
        node->text = g_strdup(pairs_get(copies, node->file));
    }
    FOR_EACH (Node, child, node->children)
        if (!point_at_copies(child, folder, copies, error))
            return false;
    return true;
}

bool matrix_save(const Matrix *matrix, const char *folder, GError **error)
{
    g_autoptr(Node) document = node_copy(matrix->document);
    g_autoptr(GPtrArray) copies = pairs_new();
    if (!point_at_copies(document, folder, copies, error))
        return false;

    g_autofree char *yaml = yaml_format(document);
    g_autofree char *text =
        g_strconcat("# The matrix as it was run, with every override applied.\n", yaml, NULL);
    g_autofree char *path = path_join(folder, SAVED_MATRIX_FILE);
    return file_write(path, text, error);
}

static void add_checksums(const Node *node, GPtrArray *checksums)
{
    if (node->file && !pairs_get(checksums, node->file)) {
        g_autofree char *sha256 = file_sha256(node->file, NULL);
        pairs_set(checksums, node->file, sha256 ?: "");
    }
    FOR_EACH (const Node, child, node->children)
        add_checksums(child, checksums);
}

GPtrArray *matrix_input_checksums(const Matrix *matrix)
{
    GPtrArray *checksums = pairs_new();
    add_checksums(matrix->document, checksums);
    return checksums;
}
