#include "yaml/node.h"

#include "base/text.h"
#include "base/units.h"

#define BYTES_PER_VALUE 256

char *position_text(Position at)
{
    return at.line ? g_strdup_printf("%s:%d", at.file, at.line) : g_strdup(at.file);
}

void error_set_at(GError **error, Position at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);

    g_autofree char *place = position_text(at);
    error_set(error, ERROR_INPUT, "%s: %s", place, message);
}

Node *node_new(NodeKind kind, Position at)
{
    Node *node = g_new(Node, 1);
    *node = (Node){.kind = kind, .at = at, .children = list_new(node_free)};
    return node;
}

Node *node_new_text(const char *text, Position at)
{
    Node *node = node_new(NODE_TEXT, at);
    node->text = g_strdup(text);
    return node;
}

Node *node_copy(const Node *node)
{
    Node *copy = node_new(node->kind, node->at);
    copy->key = g_strdup(node->key);
    copy->text = g_strdup(node->text);
    copy->file = g_strdup(node->file);
    FOR_EACH (const Node, child, node->children)
        g_ptr_array_add(copy->children, node_copy(child));
    return copy;
}

void node_free(Node *node)
{
    g_free(node->key);
    g_free(node->text);
    g_free(node->file);
    g_ptr_array_unref(node->children);
    g_free(node);
}

int64_t node_weight(const Node *node)
{
    int64_t weight =
        1 + (int64_t)(strlen(node->key ?: "") + strlen(node->text ?: "")) / BYTES_PER_VALUE;
    FOR_EACH (const Node, child, node->children)
        weight += node_weight(child);
    return weight;
}

Node *node_get(const Node *map, const char *key)
{
    if (!map || map->kind != NODE_MAP)
        return NULL;
    FOR_EACH (Node, child, map->children)
        if (streq(child->key, key))
            return child;
    return NULL;
}

void node_set(Node *map, const char *key, Node *value)
{
    char *own_key = g_strdup(key);
    g_free(value->key);
    value->key = own_key;

    unsigned index;
    Node *old = node_get(map, own_key);
    if (old && g_ptr_array_find(map->children, old, &index)) {
        map->children->pdata[index] = value;
        node_free(old);
    } else {
        g_ptr_array_add(map->children, value);
    }
}

void node_remove(Node *map, const char *key)
{
    Node *child = node_get(map, key);
    if (child)
        g_ptr_array_remove(map->children, child);
}

GPtrArray *node_keys(const Node *map)
{
    GPtrArray *keys = list_new(g_free);
    if (map && map->kind == NODE_MAP)
        FOR_EACH (const Node, child, map->children)
            g_ptr_array_add(keys, g_strdup(child->key));
    return keys;
}

bool node_misspells(const Node *map, const char *key)
{
    g_autoptr(GPtrArray) keys = node_keys(map);
    return !node_get(map, key) && closest_word(key, keys);
}

GPtrArray *node_items(Node *node)
{
    GPtrArray *items = g_ptr_array_new();
    if (node && node->kind == NODE_LIST)
        g_ptr_array_extend(items, node->children, NULL, NULL);
    else if (node && node->kind != NODE_EMPTY)
        g_ptr_array_add(items, node);
    return items;
}

/* A key with no value counts as a map with no keys. */
static bool merges_with(const Node *base, const Node *over)
{
    return base && base->kind == NODE_MAP && (over->kind == NODE_MAP || over->kind == NODE_EMPTY);
}

void node_merge(Node *base, const Node *over)
{
    FOR_EACH (const Node, value, over->children) {
        Node *old = node_get(base, value->key);
        if (merges_with(old, value))
            node_merge(old, value);
        else
            node_set(base, value->key, node_copy(value));
    }
}

void node_subtract(Node *base, const Node *over)
{
    FOR_EACH (const Node, value, over->children) {
        Node *old = node_get(base, value->key);
        if (merges_with(old, value))
            node_subtract(old, value);
        else
            node_remove(base, value->key);
    }
}

static bool same_meaning(const char *a, const char *b)
{
    bool switch_a, switch_b;
    int64_t size_a, size_b;
    double seconds_a, seconds_b;
    return streq(a, b) ||
           (parse_switch(a, &switch_a) && parse_switch(b, &switch_b) && switch_a == switch_b) ||
           (parse_size(a, &size_a) && parse_size(b, &size_b) && size_a == size_b) ||
           (parse_duration(a, &seconds_a) && parse_duration(b, &seconds_b) &&
            seconds_a == seconds_b);
}

static bool same_value(const Node *a, const Node *b)
{
    if (a->kind != b->kind || a->children->len != b->children->len)
        return false;
    for (unsigned i = 0; i < a->children->len; i++)
        if (!same_value(a->children->pdata[i], b->children->pdata[i]))
            return false;
    return a->kind != NODE_TEXT || same_meaning(a->text, b->text);
}

bool node_find_conflict(const Node *a, const Node *b, Conflict *conflict)
{
    FOR_EACH (const Node, second, b->children) {
        const Node *first = node_get(a, second->key);
        if (!first || first->kind == NODE_EMPTY)
            continue;
        if (merges_with(first, second)) {
            if (node_find_conflict(first, second, conflict))
                return true;
        } else if (!same_value(first, second)) {
            *conflict = (Conflict){first, second};
            return true;
        }
    }
    return false;
}
