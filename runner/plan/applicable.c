#include "plan/applicable.h"

#include "base/text.h"

/* An override can leave an empty map behind, which asks for nothing. */
static const Node *first_of(const Node *settings, const char *const *keys)
{
    for (; keys && *keys; keys++) {
        const Node *node = node_get(settings, *keys);
        if (node && (node->kind == NODE_TEXT || node->children->len > 0))
            return node;
    }
    return NULL;
}

bool levels_check_applicable(const Plan *plan, const GPtrArray *levels, GError **error)
{
    const InapplicableKeys *keys = &plan->target_kind->inapplicable;
    for (unsigned i = 0; i < levels->len; i++) {
        const Node *factor = plan->matrix->factors->children->pdata[i];
        const Node *level = levels->pdata[i];
        const Node *node = first_of(level, keys->ignored) ?: first_of(level, keys->refused);
        if (node)
            return fail_at(error, node->at, "the factor %s varies `%s`, %s" HINT "%s", factor->key,
                           node->key, keys->reason, keys->alternative);
    }
    return true;
}

bool plan_drop_inapplicable(Plan *plan, GError **error)
{
    const InapplicableKeys *keys = &plan->target_kind->inapplicable;
    Node *top = plan->matrix->top;
    g_autoptr(GPtrArray) dropped = list_new(g_free);
    for (const char *const *key = keys->ignored; key && *key; key++) {
        if (node_get(top, *key))
            strings_add(dropped, "`%s`", *key);
        node_remove(top, *key);
    }
    g_autofree char *list = strings_join(dropped, " and ");
    if (dropped->len > 0)
        strings_add(plan->warnings, "The matrix's %s %s ignored: %s is measured as it is.", list,
                    dropped->len > 1 ? "are" : "is", keys->machine);
    if (plan->target_kind->adapt_plan)
        plan->target_kind->adapt_plan(plan);

    const Node *node = first_of(top, keys->refused);
    return !node ||
           fail_at(error, node->at, "the matrix sets `%s`, %s" HINT "remove it, or run in VMs",
                   node->key, keys->reason);
}
