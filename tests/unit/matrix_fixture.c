#include "matrix_fixture.h"

#include "base/file.h"
#include "suite.h"
#include "target/kinds.h"

static char *save_matrix(const char *text)
{
    g_free(scratch_file("recipe.yaml", "{suite: bookworm, postgres: 15}\n"));
    g_autofree char *whole = g_strconcat(text, "\nimage: ./recipe.yaml\n", NULL);
    return scratch_file("m.yaml", whole);
}

Matrix *matrix_of(const char *text, const Overrides *overrides, GError **error)
{
    g_autofree char *path = save_matrix(text);
    Matrix *matrix = matrix_load(path, overrides ?: &(Overrides){0}, error);
    g_assert_true(tree_remove(path, NULL));
    return matrix;
}

Plan *plan_keeping(Matrix *matrix, const char *const *only, GError **error)
{
    g_autoptr(Mistakes) mistakes = mistakes_new();
    g_autoptr(Plan) plan =
        plan_new(matrix, &(TargetRequest){.kind = target_kinds[0]}, only, 1, mistakes);
    return mistakes_report(mistakes, error) ? g_steal_pointer(&plan) : NULL;
}

Plan *try_plan_on(const TargetKind *kind, const char *text, const Overrides *overrides,
                  GError **error)
{
    g_autofree char *path = save_matrix(text);
    g_autoptr(Mistakes) mistakes = mistakes_new();
    Matrix *matrix = matrix_read(path, overrides ?: &(Overrides){0}, mistakes);
    g_assert_true(tree_remove(path, NULL));
    g_autoptr(Plan) plan =
        matrix ? plan_new(matrix, &(TargetRequest){.kind = kind}, NULL, 1, mistakes) : NULL;
    return mistakes_report(mistakes, error) ? g_steal_pointer(&plan) : NULL;
}

Plan *try_plan(const char *text, const Overrides *overrides, GError **error)
{
    return try_plan_on(target_kinds[0], text, overrides, error);
}

Plan *plan_of(const char *text, const Overrides *overrides)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = try_plan(text, overrides, &error);
    g_assert_no_error(error);
    return plan;
}

Variant *variant_at(const Plan *plan, unsigned index)
{
    g_assert_cmpuint(index, <, plan->variants->len);
    return plan->variants->pdata[index];
}

void assert_bad_input(const GError *error, const char *pattern)
{
    if (!error_is(error, ERROR_INPUT) || !g_pattern_match_simple(pattern, error->message))
        g_error("expected bad input like \"%s\", not: %s", pattern,
                error ? error->message : "success");
}

void assert_refused(const char *text, int line, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Plan) plan = try_plan(text, NULL, &error);
    g_autofree char *pattern = g_strdup_printf("*m.yaml:%d: *%s*", line, cause);
    assert_bad_input(error, pattern);
    assert_bad_input(error, "*" HINT "?*");
    g_assert_null(plan);
    if (strstr(error->message, "\n\n"))
        g_error("expected one mistake, not: %s", error->message);
}
