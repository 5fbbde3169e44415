/*
 * Works out how an image gets a host's address, from what `ip --json` shows there. It rebuilds only
 * the links and addresses by which the controller and a client reach the host. Cards are found by
 * their MAC address, since their names depend on the system.
 */
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "host/handover_parts.h"

/* A VLAN on a bridge on a bond of cards has four links on top of each other. */
#define MOST_STACKED_LINKS 8

typedef struct {
    const char *facts;
    const json_t *links;
    GHashTable *names; /* the image's name for each link that has one, by the host's name */
    GString *cards;    /* the commands that find the cards, before a bond changes their addresses */
    HandoverPart *part;
} Network;

static const char *name_of(const json_t *link)
{
    return json_get_text(link, "ifname") ?: "";
}

/* Returns NULL for a network card. */
static const char *kind_of(const json_t *link)
{
    return json_get_text(json_object_get(link, "linkinfo"), "info_kind");
}

static const json_t *details_of(const json_t *link)
{
    return json_object_get(json_object_get(link, "linkinfo"), "info_data");
}

static ShortText number_in(const json_t *object, const char *key)
{
    return format_integer(json_integer_value(json_object_get(object, key)));
}

static const json_t *link_named(const Network *network, const char *name)
{
    for (size_t i = 0; i < json_array_size(network->links); i++)
        if (streq(name_of(json_array_get(network->links, i)), name))
            return json_array_get(network->links, i);
    return NULL;
}

static bool refuse(const char *name, const char *what, GError **error)
{
    return fail(error, ERROR_NOT_READY,
                "the host is reached through %s, %s, which an image cannot set up" HINT
                "reach it through a wired card, a VLAN, a bond or a bridge, or " OR_OWN_SYSTEM,
                name, what);
}

/* Returns the links that carry a link's traffic. A bridge's ports to guests carry none of it. */
static GPtrArray *links_below(const Network *network, const json_t *link)
{
    GPtrArray *below = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(network->links); i++) {
        json_t *other = json_array_get(network->links, i);
        const bool is_below = streq(kind_of(link), "vlan")
                                  ? streq(json_get_text(link, "link"), name_of(other))
                                  : streq(json_get_text(other, "master"), name_of(link));
        /* The first member of a bond becomes its active one. */
        const bool is_active =
            streq(json_get_text(details_of(link), "active_slave"), name_of(other));
        if (is_below && !streq(kind_of(other), "tun") && !streq(kind_of(other), "veth"))
            g_ptr_array_insert(below, is_active ? 0 : -1, other);
    }
    return below;
}

static bool add_card(Network *network, const json_t *card, const char *name, GError **error)
{
    g_autoptr(GPtrArray) wireless = handover_values(network->facts, "wireless=");
    if (!streq(json_get_text(card, "link_type"), "ether") ||
        strings_contain(wireless, name_of(card)))
        return refuse(name_of(card), "no Ethernet card", error);
    const json_t *as_member = json_object_get(json_object_get(card, "linkinfo"), "info_slave_data");
    g_autofree char *mac =
        g_shell_quote(json_get_text(card, "permaddr")
                          ?: json_get_text(as_member, "perm_hwaddr")
                             ?: json_get_text(card, "address") ?: "");
    g_string_append_printf(network->cards, "card %s %s\n", name, mac);
    strings_add_once(network->part->devices, name_of(card));
    return true;
}

static void add_bond_options(GPtrArray *words, const json_t *bond)
{
    const char *mode = json_get_text(bond, "mode") ?: "balance-rr";
    strings_add_all(words, "mode", mode, "xmit_hash_policy",
                    json_get_text(bond, "xmit_hash_policy") ?: "layer2", NULL);
    if (streq(mode, "802.3ad"))
        strings_add_all(words, "lacp_rate", json_get_text(bond, "ad_lacp_rate") ?: "slow", NULL);

    const json_t *targets = json_object_get(bond, "arp_ip_target");
    g_autoptr(GPtrArray) addresses = list_new(g_free);
    for (size_t i = 0; i < json_array_size(targets); i++)
        strings_add_all(addresses, json_string_value(json_array_get(targets, i)), NULL);
    g_autofree char *list = strings_join(addresses, ",");
    if (addresses->len > 0)
        strings_add_all(words, "arp_interval", number_in(bond, "arp_interval").text,
                        "arp_ip_target", list, NULL);
    else
        strings_add_all(words, "miimon", number_in(bond, "miimon").text, NULL);
}

static const char *add_link(Network *network, const json_t *link, int depth, GError **error);

static bool add_vlan(Network *network, const json_t *vlan, const char *name, int depth,
                     GError **error)
{
    g_autoptr(GPtrArray) below = links_below(network, vlan);
    if (below->len != 1)
        return refuse(name_of(vlan), "a VLAN with no card below it", error);
    const char *parent = add_link(network, below->pdata[0], depth + 1, error);
    if (!parent)
        return false;
    const json_t *details = details_of(vlan);
    const ShortText id = number_in(details, "id");
    handover_part_add(network->part,
                      ARGV("ip", "link", "add", "link", parent, "name", name, "type", "vlan",
                           "protocol", json_get_text(details, "protocol") ?: "802.1Q", "id",
                           id.text));
    strings_add_once(network->part->modules, "8021q");
    return true;
}

/* Adds a bond or a bridge. A bridge gets no spanning tree, so it may have only one way out. */
static bool add_master(Network *network, const json_t *master, const char *name, int depth,
                       GError **error)
{
    const bool is_bond = streq(kind_of(master), "bond");
    g_autoptr(GPtrArray) members = links_below(network, master);
    if (members->len == 0)
        return refuse(name_of(master), "a link with no card below it", error);
    if (!is_bond && (members->len > 1 ||
                     json_integer_value(json_object_get(details_of(master), "vlan_filtering"))))
        return refuse(name_of(master), "a bridge with several cards or with VLAN filtering", error);

    g_autoptr(GPtrArray) words = list_new(g_free);
    strings_add_all(words, "ip", "link", "add", "name", name, "address",
                    json_get_text(master, "address") ?: "", "type", kind_of(master), NULL);
    if (is_bond)
        add_bond_options(words, details_of(master));
    handover_part_add(network->part, argv_of(words));
    strings_add_once(network->part->modules, is_bond ? "bonding" : "bridge");
    FOR_EACH (const json_t, member, members) {
        const char *member_name = add_link(network, member, depth + 1, error);
        if (!member_name)
            return false;
        handover_part_add(network->part, ARGV("ip", "link", "set", member_name, "master", name));
    }
    return true;
}

/* A bond sets up its members itself, and takes none that is up. */
static void bring_up(const Network *network, const json_t *link, const char *name)
{
    if (streq(json_get_text(json_object_get(link, "linkinfo"), "info_slave_kind"), "bond"))
        return;
    const ShortText mtu = number_in(link, "mtu");
    /* Some drivers let nobody set an address, even the one that the card has. */
    if (streq(kind_of(link), "vlan") || (!kind_of(link) && json_get_text(link, "permaddr")))
        handover_part_add(network->part, ARGV("ip", "link", "set", name, "address",
                                              json_get_text(link, "address") ?: ""));
    /* A bridge leaves the size of its ports' frames alone, and a bond sets it. */
    handover_part_add(network->part, ARGV("ip", "link", "set", name, "mtu", mtu.text, "up"));
}

/* Returns the link's name in the image. */
static const char *add_link(Network *network, const json_t *link, int depth, GError **error)
{
    char *name = g_hash_table_lookup(network->names, name_of(link));
    if (name)
        return name;
    name = g_strdup_printf("net%u", g_hash_table_size(network->names));
    g_hash_table_insert(network->names, (char *)name_of(link), name);

    const char *kind = kind_of(link);
    g_autofree char *what = g_strdup_printf("a link of the type %s", kind ?: "");
    bool is_added;
    if (!kind)
        is_added = add_card(network, link, name, error);
    else if (streq(kind, "vlan") && depth < MOST_STACKED_LINKS)
        is_added = add_vlan(network, link, name, depth, error);
    else if ((streq(kind, "bond") || streq(kind, "bridge")) && depth < MOST_STACKED_LINKS)
        is_added = add_master(network, link, name, depth, error);
    else
        is_added = refuse(name_of(link), what, error);
    if (is_added)
        bring_up(network, link, name);
    return is_added ? name : NULL;
}

static char *dhcp_id_of(const Network *network, const json_t *link)
{
    g_autofree char *prefix = g_strdup_printf("dhcp_id=%s ", number_in(link, "ifindex").text);
    return line_after(network->facts, prefix) ?: g_strdup("");
}

/* An address of IPv6 is always set as a static one. */
static bool add_address(Network *network, const json_t *link, const json_t *address, GError **error)
{
    const char *name = add_link(network, link, 0, error);
    if (!name)
        return false;
    const char *local = json_get_text(address, "local");
    const bool is_ipv6 = strchr(local, ':');
    const bool is_leased = !is_ipv6 && json_is_true(json_object_get(address, "dynamic"));
    g_autofree char *with_prefix =
        g_strdup_printf("%s/%s", local, number_in(address, "prefixlen").text);
    g_autofree char *dhcp_id = dhcp_id_of(network, link);
    const char *how = *dhcp_id ? " by DHCP" : " by DHCP, under an id that labrun cannot find,";
    g_autofree char *phrase =
        g_strdup_printf("%s%s on %s", with_prefix, is_leased ? how : "", name_of(link));
    if (strings_contain(network->part->summary, phrase))
        return true;
    strings_add_once(network->part->summary, phrase);

    if (is_leased && !*dhcp_id)
        network->part->advice = "have the DHCP server reserve the address for the card's MAC "
                                "address, by which an image will ask for it";
    if (is_leased)
        handover_part_add(network->part, ARGV("lease", name, local, dhcp_id));
    handover_part_add(network->part, ARGV("ip", "address", "add", with_prefix, "dev", name,
                                          is_ipv6 ? "nodad" : NULL));
    return true;
}

static bool add_own_address(Network *network, const char *local, GError **error)
{
    for (size_t i = 0; i < json_array_size(network->links); i++) {
        const json_t *link = json_array_get(network->links, i);
        const json_t *addresses = json_object_get(link, "addr_info");
        for (size_t at = 0; at < json_array_size(addresses); at++)
            if (streq(json_get_text(json_array_get(addresses, at), "local"), local))
                return add_address(network, link, json_array_get(addresses, at), error);
    }
    return refuse(local, "an address that none of its links has", error);
}

/* With `onlink`, a gateway needs no route of its own, so the order does not matter. */
static void add_route(const Network *network, const json_t *route, const char *family,
                      const char *name)
{
    const char *gateway = json_get_text(route, "gateway");
    const ShortText metric = number_in(route, "metric");
    handover_part_add(network->part, ARGV("ip", family, "route", "replace",
                                          json_get_text(route, "dst") ?: "", "dev", name, "metric",
                                          metric.text, gateway ? "via" : NULL, gateway, "onlink"));
}

/* The host's other routes serve a controller that comes by more than one way. */
static void add_other_routes(const Network *network, const json_t *way, bool is_ipv6,
                             const char *name)
{
    g_autoptr(json_t) routes = handover_json(network->facts, is_ipv6 ? "routes6=" : "routes=");
    for (size_t i = 0; i < json_array_size(routes); i++) {
        const json_t *route = json_array_get(routes, i);
        if (streq(json_get_text(route, "dev"), json_get_text(way, "dev")) &&
            json_get_text(route, "gateway"))
            add_route(network, route, is_ipv6 ? "-6" : "-4", name);
    }
}

/* `way` is the answer of `ip route get PEER from ADDRESS`, which has applied the host's rules. */
static bool add_way(Network *network, const json_t *way, GError **error)
{
    const char *local = json_get_text(way, "from");
    const json_t *link = link_named(network, json_get_text(way, "dev"));
    if (!local || !link || json_object_get(way, "via"))
        return fail(error, ERROR_NOT_READY,
                    "labrun cannot tell by which address and route the host is reached" HINT
                    "the host needs iproute2 4.17 or later, OpenSSH, and an address that is not "
                    "link-local; or " OR_OWN_SYSTEM);
    const char *name =
        add_own_address(network, local, error) ? add_link(network, link, 0, error) : NULL;
    if (!name)
        return false;
    const bool is_ipv6 = strchr(local, ':');
    add_other_routes(network, way, is_ipv6, name);
    add_route(network, way, is_ipv6 ? "-6" : "-4", name);
    return true;
}

bool handover_network(const char *facts, HandoverPart *part, GError **error)
{
    g_autoptr(json_t) links = handover_json(facts, "links=");
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GString) cards = g_string_new(NULL);
    Network network = {facts, links, names, cards, part};
    g_autoptr(GPtrArray) ways = handover_values(facts, "way=");
    FOR_EACH (const char, text, ways) {
        g_autoptr(json_t) answer = json_loads(text, 0, NULL);
        if (!add_way(&network, json_array_get(answer, 0), error))
            return false;
    }
    g_string_prepend(part->commands, cards->str);
    return true;
}
