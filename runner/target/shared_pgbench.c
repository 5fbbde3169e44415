#include "target/shared_pgbench.h"

static bool is_same_installation(const System *a, const System *b, RootFilesystem root)
{
    /* Builds are all installed at one path, so the bindir alone does not tell them apart. */
    return streq(a->paths.bindir, b->paths.bindir) &&
           streq(a->paths.server_sha256, b->paths.server_sha256) &&
           (root == ROOT_IS_COMMON || streq(a->userland_id ?: a->id, b->userland_id ?: b->id));
}

bool pgbench_assign_clients(const Plan *plan, GHashTable *systems, RootFilesystem root)
{
    const System *baseline = g_hash_table_lookup(systems, plan->variants->pdata[0]);
    bool any_differs = false;
    FOR_EACH (const Variant, variant, plan->variants) {
        System *system = g_hash_table_lookup(systems, variant);
        if (!is_same_installation(system, baseline, root)) {
            system->client = baseline;
            any_differs = true;
        }
    }
    return any_differs;
}

void pgbench_share(const Plan *plan, GHashTable *systems, const char *path)
{
    FOR_EACH (const Variant, variant, plan->variants) {
        System *system = g_hash_table_lookup(systems, variant);
        system->paths.pgbench = path;
    }
}
