#include "probe/nodes.h"

#include "base/text.h"

const char *node_fact(const Facts *facts, int node, const char *file)
{
    g_autofree char *path = g_strdup_printf(NODE_FOLDER "node%d/%s", node, file);
    return facts_text(facts, path);
}

static int64_t meminfo_bytes(const Facts *facts, int node, const char *field)
{
    g_autofree char *prefix = g_strdup_printf("Node %d %s:", node, field);
    g_autofree char *text = line_after(node_fact(facts, node, "meminfo") ?: "", prefix);
    int64_t bytes;
    return text && parse_size(text, &bytes) ? bytes : 0;
}

static int64_t pool_counter(const Facts *facts, int node, Pool pool, const char *counter)
{
    g_autofree char *path = g_strdup_printf(NODE_FOLDER "node%d/hugepages/hugepages-%skB/%s", node,
                                            format_integer(pool_page_kb(pool)).text, counter);
    return facts_pages(facts, path);
}

Nodes nodes_find(const Facts *facts)
{
    Nodes nodes = {0};
    for (int node = 0; node < MOST_NUMA_NODES; node++) {
        NodeMemory *memory = &nodes.at[node];
        memory->bytes = meminfo_bytes(facts, node, "MemTotal");
        memory->shared_bytes = meminfo_bytes(facts, node, "Shmem");
        for (Pool pool = 0; pool < POOL_COUNT; pool++) {
            memory->pool_pages[pool] = pool_counter(facts, node, pool, "nr_hugepages");
            memory->free_pool_pages[pool] = pool_counter(facts, node, pool, "free_hugepages");
        }
    }
    return nodes;
}
