/* Turns the user's matrix into that of a step, which has one variant for each candidate. */
#include "bisect/bisection_parts.h"

#include "base/file.h"
#include "base/text.h"

static void keep_only(Node *map, const char *key)
{
    g_autoptr(GPtrArray) keys = node_keys(map);
    FOR_EACH (const char, other, keys)
        if (!streq(other, key))
            node_remove(map, other);
}

static bool refuse_variants(const Node *factors, const char *only, GError **error)
{
    g_autoptr(GPtrArray) firsts = list_new(g_free);
    FOR_EACH (const Node, factor, factors->children)
        if (factor->children->len > 0)
            strings_add_all(firsts, ((const Node *)factor->children->pdata[0])->key, NULL);
    g_autofree char *first = strings_join(firsts, "/");
    g_autofree char *word = shell_word(first);
    if (only && !*first)
        return fail(error, ERROR_INPUT,
                    "--only: the matrix has no factors" HINT "leave out --only");
    if (only)
        return fail(error, ERROR_INPUT,
                    "--only: the matrix has no variant \"%s\"" HINT
                    "give a level of each factor, as in --only %s",
                    only, word);
    return fail_at(error, factors->at,
                   "the matrix has several variants, and a bisection follows one" HINT
                   "choose it, as in --only %s; or leave out `factors`",
                   word);
}

static bool keep_one_variant(Node *matrix, const char *only, GError **error)
{
    const Node *factors = node_get(matrix, "factors");
    g_auto(GStrv) levels = only ? g_strsplit(only, "/", -1) : NULL;
    if (levels && g_strv_length(levels) != factors->children->len)
        return refuse_variants(factors, only, error);
    for (unsigned i = 0; i < factors->children->len; i++) {
        Node *factor = factors->children->pdata[i];
        if (levels ? !node_get(factor, levels[i]) : factor->children->len > 1)
            return refuse_variants(factors, only, error);
        if (levels)
            keep_only(factor, levels[i]);
    }
    node_remove(matrix, "exclude");
    return true;
}

/* `settings` is the top of the matrix, or a level. */
static void clear_settings(const StepMatrix *edit, Node *settings)
{
    if (edit->workload)
        keep_only(node_get(settings, "workloads"), edit->workload);
    if (edit->bisection->kind != CANDIDATES_POSTGRES_COMMITS) {
        node_remove(settings, candidate_kinds[edit->bisection->kind].setting);
        return;
    }
    node_remove(settings, "bindir");
    for (const char *const *key = ARGV("git", "ref", "source"); *key; key++)
        node_remove(node_get(settings, "build"), *key);
}

/*
 * The matrix is first checked before any kernel is built. No trial runs with this harmless setting,
 * which only keeps the check from warning that the two ends are the same.
 */
static Node *placeholder_for(const Candidate *commit, Position at)
{
    Node *sysctl = node_new(NODE_MAP, at);
    node_set(sysctl, "kernel.domainname", node_new_text(commit->label, at));
    return sysctl;
}

static Node *level_of(const Bisection *bisection, const Candidate *candidate, Position at)
{
    Node *level = node_new(NODE_MAP, at);
    const char *setting = candidate_kinds[bisection->kind].setting;
    if (bisection->kind == CANDIDATES_POSTGRES_COMMITS) {
        Node *build = node_new(NODE_MAP, at);
        node_set(build, "git", node_new_text(bisection->repository, at));
        node_set(build, "ref", node_new_text(candidate->name, at));
        node_set(level, setting, build);
    } else if (bisection->kind == CANDIDATES_KERNEL_COMMITS) {
        g_autofree char *tree = kernel_folder(bisection, candidate);
        if (file_exists(tree))
            node_set(level, setting, node_new_text(tree, at));
        else
            node_set(level, "sysctl", placeholder_for(candidate, at));
    } else if (candidate->value) {
        node_set(level, setting, node_new_text(candidate->value, at));
    }
    return level;
}

static bool check_workload(const Node *matrix, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = node_keys(node_get(matrix, "workloads"));
    if (!name || strings_contain(names, name))
        return true;
    g_autofree char *hint = suggestion(name, names, "workloads");
    return fail(error, ERROR_INPUT, "--workload: the matrix has no workload \"%s\"" HINT "%s", name,
                hint);
}

static bool apply(const MatrixEdit *base, Node *matrix, GError **error)
{
    const StepMatrix *edit = (const StepMatrix *)base;
    const Position at = {edit->bisection->repository ? "--git" : "--list", 0};
    const Node *given = node_get(matrix, "factors");
    if (!given || given->kind == NODE_EMPTY)
        node_set(matrix, "factors", node_new(NODE_MAP, at));
    Node *factors = node_get(matrix, "factors");
    /* Reading the matrix reports factors that are no map. */
    if (factors->kind != NODE_MAP)
        return true;
    node_remove(factors, STEP_FACTOR);
    if (!keep_one_variant(matrix, edit->only, error) ||
        !check_workload(matrix, edit->workload, error))
        return false;
    clear_settings(edit, matrix);
    FOR_EACH (const Node, factor, factors->children)
        FOR_EACH (Node, level, factor->children)
            clear_settings(edit, level);

    Node *factor = node_new(NODE_MAP, at);
    node_set(factors, STEP_FACTOR, factor);
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (edit->step->candidates[role] == NO_CANDIDATE)
            continue;
        const Candidate *candidate =
            bisection_candidate(edit->bisection, edit->step->candidates[role]);
        node_set(factor, candidate->label, level_of(edit->bisection, candidate, at));
    }
    node_set(matrix, "description", node_new_text("A step of a bisection", at));
    node_remove(matrix, "profile");
    node_remove(matrix, "profile_rounds");
    if (edit->has_auto_rounds)
        node_set(matrix, "rounds", node_new_text("auto", at));
    return true;
}

StepMatrix step_matrix(const Bisection *bisection, const BisectStep *step)
{
    return (StepMatrix){{apply}, bisection, step, .workload = bisection->focus.declared};
}
