#include "yaml/fields.h"

#include "base/text.h"
#include "base/units.h"

GError **fields_error(Fields *fields)
{
    return mistakes_next(fields->mistakes);
}

static bool value_is_map(Fields *fields, const Node *node, const char *what)
{
    return node->kind == NODE_MAP || node->kind == NODE_EMPTY ||
           fail_at(fields_error(fields), node->at,
                   "%s must be a map, not a %s" HINT
                   "write `key: value` on indented lines below it, or {key: value}",
                   what, node->kind == NODE_LIST ? "list" : "single value");
}

Fields fields_open(Node *map, const char *what)
{
    Fields fields = {.what = what, .known = list_new(g_free), .mistakes = mistakes_new()};
    if (map && value_is_map(&fields, map, what))
        fields.map = map;
    return fields;
}

static void check_keys_are_known(const Fields *fields, Mistakes *mistakes)
{
    if (!fields->map)
        return;
    FOR_EACH (const Node, child, fields->map->children) {
        /* By convention, x- keys only hold anchors. */
        if (strings_contain(fields->known, child->key) || g_str_has_prefix(child->key, "x-"))
            continue;
        g_autofree char *hint = suggestion(child->key, fields->known, "keys here");
        error_set_at(mistakes_next(mistakes), child->at, "unknown key \"%s\" in %s" HINT "%s",
                     child->key, fields->what, hint);
        if (mistakes_overflow(mistakes))
            return;
    }
}

bool fields_close_all(Fields *fields, Mistakes *mistakes)
{
    const unsigned before = mistakes_count(mistakes);
    /* An unknown key comes first: it is often the misspelling of one that is reported missing. */
    check_keys_are_known(fields, mistakes);
    mistakes_move(mistakes, fields->mistakes);
    mistakes_free(fields->mistakes);
    g_ptr_array_unref(fields->known);
    return mistakes_count(mistakes) == before;
}

bool fields_close(Fields *fields, GError **error)
{
    g_autoptr(Mistakes) mistakes = mistakes_new();
    fields_close_all(fields, mistakes);
    return mistakes_report_first(mistakes, error);
}

void fields_close_into(Fields *fields, Fields *parent)
{
    fields_close_all(fields, parent->mistakes);
}

Node *field_any(Fields *fields, const char *key)
{
    strings_add_once(fields->known, key);
    return node_get(fields->map, key);
}

Node *field_map(Fields *fields, const char *key)
{
    Node *node = field_any(fields, key);
    return node && value_is_map(fields, node, key) ? node : NULL;
}

bool value_is_text(Fields *fields, const Node *node, const char *key)
{
    if (node->kind == NODE_EMPTY)
        return fail_at(fields_error(fields), node->at,
                       "%s has no value" HINT "give it one, or remove the key", key);
    return node->kind == NODE_TEXT ||
           fail_at(fields_error(fields), node->at,
                   "%s takes a single value, not a %s" HINT
                   "to compare several values, make each a level of a factor",
                   key, node->kind == NODE_LIST ? "list" : "map");
}

static Node *text_node(Fields *fields, const char *key)
{
    Node *node = field_any(fields, key);
    return node && value_is_text(fields, node, key) ? node : NULL;
}

static Node *reject(Fields *fields, const Node *node, const char *expected, const char *hint)
{
    error_set_at(fields_error(fields), node->at, "%s: \"%s\" is not %s" HINT "%s", node->key,
                 node->text, expected, hint);
    return NULL;
}

Node *field_text(Fields *fields, const char *key, char **value)
{
    Node *node = text_node(fields, key);
    if (node) {
        g_free(*value);
        *value = g_strdup(node->text);
    }
    return node;
}

Node *field_switch(Fields *fields, const char *key, bool *value)
{
    Node *node = text_node(fields, key);
    if (node && !parse_switch(node->text, value))
        return reject(fields, node, "a switch", "write true or false");
    return node;
}

Node *field_size(Fields *fields, const char *key, int64_t *bytes)
{
    Node *node = text_node(fields, key);
    if (node && !parse_size(node->text, bytes))
        return reject(fields, node, "a size", "write a number and a unit, such as 512MB or 4GB");
    return node;
}

Node *field_duration(Fields *fields, const char *key, double *seconds)
{
    Node *node = text_node(fields, key);
    if (node && !parse_duration(node->text, seconds))
        return reject(fields, node, "a duration",
                      "write a number and a unit, such as 30s, 10min or 2h");
    return node;
}

Node *field_percent(Fields *fields, const char *key, double *percent)
{
    Node *node = text_node(fields, key);
    if (node && (!parse_percent(node->text, percent) || *percent >= 100))
        return reject(fields, node, "a percentage below 100", "write it with its sign, such as 2%");
    return node;
}

static bool value_count(Fields *fields, const Node *node, const char *key, Range range, int *value)
{
    int64_t number;
    if (!value_is_text(fields, node, key))
        return false;
    if (!parse_integer(node->text, &number) || number < range.least || number > range.most)
        return fail_at(fields_error(fields), node->at,
                       "%s: \"%s\" is not a valid count" HINT "write a whole number from %d to %d",
                       key, node->text, range.least, range.most);
    *value = (int)number;
    return true;
}

Node *field_count(Fields *fields, const char *key, Range range, int *value)
{
    Node *node = field_any(fields, key);
    return node && value_count(fields, node, key, range, value) ? node : NULL;
}

Node *field_word(Fields *fields, const char *key, const char *const *words, const char **value)
{
    Node *node = text_node(fields, key);
    if (!node)
        return NULL;

    g_autoptr(GPtrArray) choices = list_new(g_free);
    for (; *words; words++) {
        if (g_ascii_strcasecmp(*words, node->text) == 0) {
            *value = *words;
            return node;
        }
        strings_add_once(choices, *words);
    }
    g_autofree char *hint = suggestion(node->text, choices, "choices");
    return reject(fields, node, "one of the choices", hint);
}

Node *field_architecture(Fields *fields, const Platform **platform)
{
    const char *name = NULL;
    Node *node = field_word(fields, "architecture", platform_names, &name);
    if (node)
        *platform = platform_named(name);
    return node;
}

char *position_folder(Position at)
{
    return at.line ? g_path_get_dirname(at.file) : g_strdup(".");
}

char *value_absolute_path(const Node *node)
{
    g_autofree char *relative_folder = position_folder(node->at);
    g_autofree char *folder = g_canonicalize_filename(relative_folder, NULL);
    return g_canonicalize_filename(node->text, folder);
}

const char *value_make_absolute(Node *node)
{
    char *path = value_absolute_path(node);
    g_free(node->text);
    node->text = path;
    return path;
}

char *value_file(Fields *fields, Node *node, FileKind kind)
{
    g_autofree char *folder = position_folder(node->at);
    g_autoptr(GError) error = NULL;
    g_free(node->file);
    node->file = lookup_file(kind, node->text, folder, &error);
    if (!node->file)
        error_set_at(fields_error(fields), node->at, "%s", error->message);
    /* A pipe will not do, because the file is read more than once and copied into the results. */
    if (node->file && !g_file_test(node->file, G_FILE_TEST_IS_REGULAR)) {
        error_set_at(fields_error(fields), node->at,
                     "%s is a pipe or a device" HINT "save its contents as a file, and name that",
                     node->file);
        g_clear_pointer(&node->file, g_free);
    }
    return g_strdup(node->file);
}

Node *field_file(Fields *fields, const char *key, FileKind kind, char **path)
{
    Node *node = text_node(fields, key);
    if (!node)
        return NULL;
    g_free(*path);
    *path = value_file(fields, node, kind);
    return *path ? node : NULL;
}

Node *field_counts(Fields *fields, const char *key, Range range, GArray *values)
{
    Node *node = field_any(fields, key);
    if (!node)
        return NULL;
    g_autoptr(GPtrArray) items = node_items(node);
    if (items->len == 0) {
        error_set_at(fields_error(fields), node->at, "%s is empty" HINT "write 4, or [1, 4]", key);
        return NULL;
    }

    g_array_set_size(values, 0);
    FOR_EACH (const Node, item, items) {
        int count;
        if (!value_count(fields, item, key, range, &count))
            continue;
        FOR_EACH_VALUE (const int, earlier, values)
            if (*earlier == count)
                error_set_at(fields_error(fields), item->at,
                             "%s lists %d twice" HINT "to repeat a measurement, raise `rounds`",
                             key, count);
        g_array_append_val(values, count);
    }
    return values->len == items->len ? node : NULL;
}

static bool values_are_texts(Fields *fields, const GPtrArray *nodes, const char *key)
{
    FOR_EACH (const Node, node, nodes)
        if (!value_is_text(fields, node, key))
            return false;
    return true;
}

Node *field_texts(Fields *fields, const char *key, GPtrArray *values)
{
    Node *node = field_any(fields, key);
    if (node)
        g_ptr_array_set_size(values, 0);

    g_autoptr(GPtrArray) items = node_items(node);
    if (!values_are_texts(fields, items, key))
        return NULL;
    FOR_EACH (const Node, item, items)
        g_ptr_array_add(values, g_strdup(item->text));
    return node;
}

Node *field_arguments(Fields *fields, const char *key, GPtrArray *arguments)
{
    g_autoptr(GPtrArray) texts = list_new(g_free);
    Node *node = field_texts(fields, key, texts);
    FOR_EACH (const char, text, texts) {
        g_auto(GStrv) words = NULL;
        if (*text && !g_shell_parse_argv(text, NULL, &words, NULL))
            error_set_at(fields_error(fields), node->at,
                         "%s: a quote is not closed in %s" HINT "write the options as in a shell",
                         key, text);
        for (char **word = words; word && *word; word++)
            g_ptr_array_add(arguments, g_strdup(*word));
    }
    return node;
}

Node *field_pairs(Fields *fields, const char *key, GPtrArray *pairs)
{
    Node *map = field_map(fields, key);
    if (!map)
        return NULL;
    FOR_EACH (const Node, child, map->children)
        if (value_is_text(fields, child, child->key))
            pairs_set(pairs, child->key, child->text);
    return map;
}
