#include "dataset/dataset.h"

#include "base/text.h"
#include "matrix_fixture.h"
#include "suite.h"
#include "target/shared_pgbench.h"

static char *key_of(const System *system)
{
    g_autoptr(GPtrArray) options = list_new(g_free);
    g_autoptr(GPtrArray) settings = pairs_new();
    return dataset_key(
        &(DataSet){.system = system, .initdb = options, .scale = 1, .settings = settings});
}

TEST(dataset_keys, are_equal_for_images_that_differ_only_in_their_kernel)
{
    g_autoptr(Plan) plan = plan_of("factors: {system: {a: {}, b: {}, c: {}}}", NULL);
    System systems[] = {
        {.id = "with 6.19", .userland_id = "trixie", .paths.bindir = "/bin"},
        {.id = "with 7.0", .userland_id = "trixie", .paths.bindir = "/bin"},
        {.id = "with 7.2", .userland_id = "sid", .paths.bindir = "/bin"},
    };
    g_autoptr(GHashTable) of_variant = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < G_N_ELEMENTS(systems); i++)
        g_hash_table_insert(of_variant, plan->variants->pdata[i], &systems[i]);
    g_assert_true(pgbench_assign_clients(plan, of_variant, ROOT_IS_PER_SYSTEM));
    g_assert_null(systems[1].client);
    g_assert_true(systems[2].client == &systems[0]);

    g_autofree char *of_baseline = key_of(&systems[0]);
    g_autofree char *of_other_kernel = key_of(&systems[1]);
    g_autofree char *of_other_release = key_of(&systems[2]);
    g_assert_cmpstr(of_other_kernel, ==, of_baseline);
    g_assert_cmpstr(of_other_release, !=, of_baseline);
}
