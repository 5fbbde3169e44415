#include "plan/applicable.h"

#include "base/process.h"
#include "base/text.h"

static bool refuse_in_levels(const Matrix *matrix, const char *key, GError **error)
{
    FOR_EACH (const Node, factor, matrix->factors->children)
        FOR_EACH (const Node, level, factor->children)
            if (node_get(level, key))
                return fail_at(error, node_get(level, key)->at,
                               "the factor %s varies `%s`, which a host cannot" HINT
                               "run it in VMs; on a host, vary `kernel`, `bindir` or `build`",
                               factor->key, key);
    return true;
}

bool plan_drop_inapplicable(Plan *plan, GError **error)
{
    Matrix *matrix = plan->matrix;
    if (matrix->target == TARGET_VM)
        return true;

    g_autoptr(GPtrArray) dropped = list_new(g_free);
    for (const char *const *key = ARGV("image", "vm"); *key; key++) {
        if (!refuse_in_levels(matrix, *key, error))
            return false;
        if (node_get(matrix->top, *key))
            strings_add(dropped, "`%s`", *key);
        node_remove(matrix->top, *key);
    }
    g_autofree char *list = strings_join(dropped, " and ");
    if (dropped->len > 0)
        strings_add(plan->warnings, "The matrix's %s %s ignored: a host is measured as it is.",
                    list, dropped->len > 1 ? "are" : "is");
    return true;
}
