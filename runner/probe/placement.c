#include "probe/placement.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "kernel/cpu_list.h"

/* Dynamic segments and small files in tmpfs count as shared memory too. */
#define MOST_GROWTH_IN_SEGMENTS 1.25

const char *node_fact(const Facts *facts, int node, const char *file)
{
    g_autofree char *path = g_strdup_printf(NODE_FOLDER "node%d/%s", node, file);
    return facts_text(facts, path);
}

static int64_t meminfo_bytes(const Facts *facts, int node, const char *field)
{
    g_autofree char *prefix = g_strdup_printf("Node %d %s:", node, field);
    return meminfo_field_bytes(node_fact(facts, node, "meminfo"), prefix);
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

static void prove_room(const NodeMemory *memory, const Expected *expected, GPtrArray *proof)
{
    const int64_t page_bytes = expected->segment_page_kb * KIB;
    int64_t room = memory->bytes;
    Pool pool;
    if (expected->segment_is_in_pool && pool_of_size(page_bytes, &pool))
        room = memory->free_pool_pages[pool] * page_bytes;
    else
        for (pool = 0; pool < POOL_COUNT; pool++)
            room -= memory->pool_pages[pool] * pool_page_kb(pool) * KIB;

    g_autofree char *subject = g_strdup_printf("room on node %d in %s pages", expected->numa.node,
                                               format_size(page_bytes).text);
    g_autofree char *least =
        g_strconcat("at least ", format_size(expected->bound_bytes).text, NULL);
    proof_add(proof, subject, least, format_size(room).text, room >= expected->bound_bytes);
}

bool prove_bound_node(const Facts *facts, const Expected *expected, GPtrArray *proof,
                      GError **error)
{
    if (expected->numa.policy != NUMA_BIND)
        return true;
    const int node = expected->numa.node;
    const Nodes nodes = nodes_find(facts);
    if (nodes.at[node].bytes == 0)
        return fail(error, ERROR_FAILED,
                    "numa: bind:%d names a node that the target lacks" HINT
                    "its nodes with memory are: %s",
                    node, facts_text(facts, NODE_FOLDER "has_memory") ?: "(none)");
    prove_room(&nodes.at[node], expected, proof);
    const Check *room = proof->pdata[proof->len - 1];
    if (room->passed)
        return true;
    proof_holds(proof, "the segment does not fit on its node", error);
    return error_append(error,
                        HINT "shrink shared_buffers; or reserve huge pages on that node, with "
                             "hugepages=auto or hugepages=%d:COUNT",
                        node);
}

/* A line of numa_maps is: the address, the policy, then fields such as N0=12. */
static GStrv mapping_fields(const Facts *facts)
{
    g_autofree char *address = g_strdup_printf("%08" PRIx64 " ", segment_find(facts).address);
    g_autofree char *line = line_after(facts_text(facts, FACT_POSTMASTER) ?: "", address);
    return g_strsplit(line ?: "", " ", -1);
}

void prove_placement(const Facts *facts, Numa numa, GPtrArray *proof)
{
    if (numa.policy == NUMA_DEFAULT)
        return;
    g_auto(GStrv) fields = mapping_fields(facts);
    if (numa.policy == NUMA_INTERLEAVE) {
        g_autofree char *allowed =
            line_after(facts_text(facts, FACT_POSTMASTER) ?: "", "Mems_allowed_list:");
        g_autofree char *policy = g_strconcat(
            "interleave:", allowed ?: facts_text(facts, NODE_FOLDER "has_memory"), NULL);
        proof_compare(proof, "segment policy", policy, fields[0]);
        return;
    }

    g_autoptr(GPtrArray) nodes = list_new(g_free);
    for (char **field = fields; *field; field++)
        if (**field == 'N' && g_ascii_isdigit((*field)[1]))
            g_ptr_array_add(nodes, g_strndup(*field + 1, strcspn(*field + 1, "=")));
    g_autofree char *list = nodes->len > 0 ? strings_join(nodes, ",") : NULL;
    proof_compare(proof, "segment policy", numa_name(numa).text, fields[0]);
    proof_compare(proof, "segment on nodes", format_integer(numa.node).text, list);
}

void prove_server_cpus(const Facts *facts, const char *cpus, GPtrArray *proof)
{
    if (!cpus)
        return;
    g_autofree char *allowed =
        line_after(facts_text(facts, FACT_POSTMASTER) ?: "", "Cpus_allowed_list:");
    cpu_set_t asked, observed;
    proof_add(proof, "server's CPUs", cpus, allowed,
              cpu_set_parse(cpus, &asked) && cpu_set_parse(allowed, &observed) &&
                  CPU_EQUAL(&asked, &observed));
}

static int64_t bytes_in_use(const NodeMemory *memory, const Segment *segment)
{
    const int64_t page_bytes = segment->page_kb * KIB;
    Pool pool;
    if (!segment->is_in_pool || !pool_of_size(page_bytes, &pool))
        return memory->shared_bytes;
    return (memory->pool_pages[pool] - memory->free_pool_pages[pool]) * page_bytes;
}

/* Fills `bytes` with each node's part of what the postmaster has mapped. */
static void read_mapped_bytes(const Facts *facts, const Segment *segment, double *bytes)
{
    g_auto(GStrv) fields = mapping_fields(facts);
    for (char **field = fields; *field; field++) {
        if (**field != 'N' || !g_ascii_isdigit((*field)[1]))
            continue;
        char *rest;
        const uint64_t node = g_ascii_strtoull(*field + 1, &rest, 10);
        if (node < MOST_NUMA_NODES && *rest == '=')
            bytes[node] =
                (double)g_ascii_strtoull(rest + 1, NULL, 10) * (double)(segment->page_kb * KIB);
    }
}

/*
 * numa_maps counts only what the postmaster has touched. Unless that is the whole segment, the
 * buffers were touched by backends that are gone by now, and only the nodes' counters include them.
 */
void placement_find(const Facts *facts, const Nodes *idle, GPtrArray *shares)
{
    const Segment segment = segment_find(facts);
    const Nodes loaded = nodes_find(facts);
    double bytes[MOST_NUMA_NODES] = {0};
    if (segment_is_mapped(&segment))
        read_mapped_bytes(facts, &segment, bytes);
    else if (idle)
        for (int node = 0; node < MOST_NUMA_NODES; node++)
            bytes[node] = fmax(0, (double)(bytes_in_use(&loaded.at[node], &segment) -
                                           bytes_in_use(&idle->at[node], &segment)));

    double total = 0;
    for (int node = 0; node < MOST_NUMA_NODES; node++)
        total += bytes[node];
    if (total == 0 || total > MOST_GROWTH_IN_SEGMENTS * (double)segment.bytes)
        return;
    for (int node = 0; node < MOST_NUMA_NODES; node++) {
        const NodeShare share = {node, 100 * bytes[node] / total};
        if (loaded.at[node].bytes > 0)
            g_ptr_array_add(shares, g_memdup2(&share, sizeof share));
    }
}
