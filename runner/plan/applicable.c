#include "plan/applicable.h"

#include "base/text.h"

static const char *const keys_of_vms[] = {"image", "vm", NULL};
static const char *const keys_of_kernels[] = {"cmdline", "append", "hugepages", "sysctl",
                                              "sysfs",   "kernel", NULL};

/* An override can leave an empty map behind, which asks for nothing. */
static const Node *first_of(const Node *settings, const char *const *keys)
{
    for (; *keys; keys++) {
        const Node *node = node_get(settings, *keys);
        if (node && (node->kind == NODE_TEXT || node->children->len > 0))
            return node;
    }
    return NULL;
}

bool levels_check_applicable(const Matrix *matrix, const GPtrArray *levels, GError **error)
{
    const bool is_local = matrix->target == TARGET_LOCAL;
    for (unsigned i = 0; matrix->target != TARGET_VM && i < levels->len; i++) {
        const Node *factor = matrix->factors->children->pdata[i];
        const Node *node = first_of(levels->pdata[i], keys_of_vms);
        if (!node && is_local)
            node = first_of(levels->pdata[i], keys_of_kernels);
        if (node && is_local)
            return fail_at(error, node->at,
                           "the factor %s varies `%s`, but --local boots nothing and changes no "
                           "kernel setting" HINT
                           "run it in VMs; on this machine, vary `postgres`, `bindir` or `build`",
                           factor->key, node->key);
        if (node)
            return fail_at(error, node->at,
                           "the factor %s varies `%s`, which a host cannot" HINT
                           "run it in VMs; on a host, vary `kernel`, `bindir` or `build`",
                           factor->key, node->key);
    }
    return true;
}

/* Here it names a folder of the controller's, so it is relative to its file, like other paths. */
static void anchor_bindir(Node *settings)
{
    Node *bindir = node_get(settings, "bindir");
    if (!bindir || bindir->kind != NODE_TEXT)
        return;
    g_autofree char *folder = position_folder(bindir->at);
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    g_autofree char *written = bindir->text;
    bindir->text = g_canonicalize_filename(written, base);
}

static bool adapt_to_this_machine(Plan *plan, GError **error)
{
    const Matrix *matrix = plan->matrix;
    if (matrix->reboots_each_measurement)
        strings_add(plan->warnings,
                    "Under --local, `reboot: measurement` restarts only the server.");
    anchor_bindir(matrix->document);
    anchor_bindir(matrix->top);
    FOR_EACH (const Node, factor, matrix->factors->children)
        FOR_EACH (Node, level, factor->children)
            anchor_bindir(level);

    const Node *node = first_of(matrix->top, keys_of_kernels);
    if (node)
        return fail_at(error, node->at,
                       "the matrix sets `%s`, but --local boots nothing and changes no kernel "
                       "setting" HINT "remove it, or run in VMs",
                       node->key);
    return true;
}

bool plan_drop_inapplicable(Plan *plan, GError **error)
{
    Matrix *matrix = plan->matrix;
    if (matrix->target == TARGET_VM)
        return true;

    g_autoptr(GPtrArray) dropped = list_new(g_free);
    for (const char *const *key = keys_of_vms; *key; key++) {
        if (node_get(matrix->top, *key))
            strings_add(dropped, "`%s`", *key);
        node_remove(matrix->top, *key);
    }
    const bool is_local = matrix->target == TARGET_LOCAL;
    g_autofree char *list = strings_join(dropped, " and ");
    if (dropped->len > 0)
        strings_add(plan->warnings, "The matrix's %s %s ignored: %s is measured as it is.", list,
                    dropped->len > 1 ? "are" : "is", is_local ? "this machine" : "a host");
    return !is_local || adapt_to_this_machine(plan, error);
}
