#include "kernel/numa.h"

#define BIND_PREFIX "bind:"

ShortText numa_name(Numa numa)
{
    ShortText name;
    if (numa.policy == NUMA_BIND)
        g_snprintf(name.text, sizeof name.text, BIND_PREFIX "%d", numa.node);
    else
        g_strlcpy(name.text, numa.policy == NUMA_INTERLEAVE ? "interleave" : "default",
                  sizeof name.text);
    return name;
}

void field_numa(Fields *fields, Numa *numa)
{
    g_autofree char *text = NULL;
    const Node *given = field_text(fields, "numa", &text);
    int64_t node;
    if (!given || streq(text, "default"))
        *numa = (Numa){NUMA_DEFAULT, 0};
    else if (streq(text, "interleave"))
        *numa = (Numa){NUMA_INTERLEAVE, 0};
    else if (g_str_has_prefix(text, BIND_PREFIX) &&
             parse_integer(text + strlen(BIND_PREFIX), &node) && node >= 0 &&
             node < MOST_NUMA_NODES)
        *numa = (Numa){NUMA_BIND, (int)node};
    else
        error_set_at(fields_error(fields), given->at,
                     "numa: \"%s\" is not a placement" HINT
                     "write default, interleave, or bind:N with a node from 0 to %d",
                     text, MOST_NUMA_NODES - 1);
}
