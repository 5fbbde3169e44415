#include "yaml/yaml_file.h"

#include <yaml.h>

#include "base/file.h"

#define MOST_VALUES 50000 /* the limit after aliases are expanded */
#define MOST_ENTRIES 2000 /* the limit for one list or map */
#define RETYPE_SPACES HINT "web pages and mail bring no-break spaces; replace them with plain ones"

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current event */
    const char *text;
    Position start;
    GHashTable *anchors; /* a copy of each anchored node, by the anchor's name */
    int64_t value_count;
} Reader;

static Position position_of(const Reader *reader, yaml_mark_t mark)
{
    const int line = reader->start.line ? reader->start.line + (int)mark.line : 0;
    return (Position){reader->start.file, line};
}

static bool fail_syntax(const Reader *reader, GError **error)
{
    const yaml_parser_t *parser = &reader->parser;
    yaml_mark_t mark = parser->problem_mark;
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = 0; i < parser->problem_offset && reader->text[i]; i++)
            mark.line += reader->text[i] == '\n';

    error_set_at(error, position_of(reader, mark), "not valid YAML: %s", parser->problem);
    if (parser->context && parser->context_mark.line != mark.line)
        error_append(error, " (%s from line %d)", parser->context,
                     position_of(reader, parser->context_mark).line);
    if (g_regex_match_simple("^ *\\t", reader->text, G_REGEX_MULTILINE | G_REGEX_RAW, 0) ||
        strstr(parser->problem, "tab"))
        return error_append(error, HINT "indent with spaces; YAML does not allow tabs there");
    if (strstr(reader->text, NO_BREAK_SPACE))
        error_append(error, RETYPE_SPACES);
    return error_append(error, HINT "check the indentation and brackets, and quote a value that "
                                    "holds \": \" or starts with punctuation");
}

static bool advance(Reader *reader, GError **error)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || fail_syntax(reader, error);
}

static int depth_below(const Node *node)
{
    int deepest = 0;
    FOR_EACH (const Node, child, node->children) {
        const int depth = 1 + depth_below(child);
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

static bool count_values(Reader *reader, const Node *node, int depth, Position at, GError **error)
{
    if (depth + depth_below(node) > DEEPEST_NESTING)
        return fail_at(error, at,
                       "values are nested more than %d deep" HINT "is it the right file?",
                       DEEPEST_NESTING);
    reader->value_count += node_weight(node);
    return reader->value_count <= MOST_VALUES ||
           fail_at(error, at, "more than %d values" HINT "do aliases repeat one another?",
                   MOST_VALUES);
}

static bool add_entry(Node *parent, int index, Node *entry, GError **error)
{
    g_ptr_array_insert(parent->children, index, entry);
    return parent->children->len <= MOST_ENTRIES ||
           fail_at(error, entry->at,
                   "a list or map has more than %d entries" HINT "is it the right file?",
                   MOST_ENTRIES);
}

static Node *read_value(Reader *reader, int depth, GError **error);

static bool read_items(Reader *reader, Node *list, int depth, GError **error)
{
    while (advance(reader, error)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        Node *item = read_value(reader, depth + 1, error);
        if (!item || !add_entry(list, -1, item, error))
            return false;
    }
    return false;
}

/*
 * Expands the key << as YAML defines it: the map's own keys win, and then those of the earlier
 * merged map. The merged keys take the place of <<, because the first level of a factor is its
 * baseline.
 */
static bool expand_merge_key(Node *map, GError **error)
{
    unsigned index;
    if (!g_ptr_array_find(map->children, node_get(map, "<<"), &index))
        return true;
    g_autoptr(Node) merged = g_ptr_array_steal_index(map->children, index);

    g_autoptr(GPtrArray) sources = node_items(merged);
    FOR_EACH (const Node, source, sources) {
        if (source->kind != NODE_MAP)
            return fail_at(error, merged->at, "only maps can be merged" HINT "write <<: *anchor");
        FOR_EACH (const Node, value, source->children) {
            unsigned own;
            const bool is_set = g_ptr_array_find(map->children, node_get(map, value->key), &own);
            if (is_set && own < index)
                continue;
            Node *entry = is_set ? g_ptr_array_steal_index(map->children, own) : node_copy(value);
            if (!add_entry(map, (int)index++, entry, error))
                return false;
        }
    }
    return true;
}

static bool read_entries(Reader *reader, Node *map, int depth, GError **error)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    while (advance(reader, error)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return expand_merge_key(map, error);

        g_autoptr(Node) key = read_value(reader, depth + 1, error);
        if (!key)
            return false;
        if (key->kind != NODE_TEXT)
            return fail_at(error, key->at, "a key must be a word" HINT "write `key: value`");
        const Node *earlier = g_hash_table_lookup(by_key, key->text);
        if (earlier)
            return fail_at(error, key->at,
                           "duplicate key \"%s\", first given on line %d" HINT
                           "keep one of them, or join their contents",
                           key->text, earlier->at.line);

        Node *value = advance(reader, error) ? read_value(reader, depth + 1, error) : NULL;
        if (!value)
            return false;
        value->at = key->at;
        g_free(value->key);
        value->key = g_steal_pointer(&key->text);
        if (!add_entry(map, -1, value, error))
            return false;
        g_hash_table_insert(by_key, value->key, value);
    }
    return false;
}

static Node *copy_anchored(Reader *reader, Position at, GError **error)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Node *anchored = g_hash_table_lookup(reader->anchors, name);
    if (!anchored)
        error_set_at(error, at, "unknown alias *%s" HINT "define &%s above it, or quote the value",
                     name, name);
    return anchored ? node_copy(anchored) : NULL;
}

static Node *scalar_node(const yaml_event_t *event, Position at, GError **error)
{
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) != event->data.scalar.length) {
        error_set_at(error, at,
                     "\\0 would cut this value short" HINT
                     "use single quotes, in which a backslash is only a backslash");
        return NULL;
    }
    const bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (is_plain && (g_str_has_prefix(text, NO_BREAK_SPACE) || strstr(text, ":" NO_BREAK_SPACE))) {
        error_set_at(error, at, "a no-break space does not count as a space in YAML" RETYPE_SPACES);
        return NULL;
    }
    if (is_plain && (!*text || streq(text, "~") || streq(text, "null")))
        return node_new(NODE_EMPTY, at);
    return node_new_text(text, at);
}

static Node *read_value(Reader *reader, int depth, GError **error)
{
    const yaml_event_t *event = &reader->event;
    const Position at = position_of(reader, event->start_mark);
    g_autoptr(Node) node = NULL;
    g_autofree char *anchor = NULL;
    bool (*read_children)(Reader *, Node *, int, GError **) = NULL;

    if (event->type == YAML_ALIAS_EVENT) {
        node = copy_anchored(reader, at, error);
    } else if (event->type == YAML_SCALAR_EVENT) {
        node = scalar_node(event, at, error);
        anchor = g_strdup((const char *)event->data.scalar.anchor);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node = node_new(NODE_LIST, at);
        anchor = g_strdup((const char *)event->data.sequence_start.anchor);
        read_children = read_items;
    } else {
        node = node_new(NODE_MAP, at);
        anchor = g_strdup((const char *)event->data.mapping_start.anchor);
        read_children = read_entries;
    }

    if (!node || !count_values(reader, node, depth, at, error) ||
        (read_children && !read_children(reader, node, depth, error)) ||
        (anchor && !count_values(reader, node, depth, at, error))) /* The copy below counts too. */
        return NULL;
    if (anchor)
        g_hash_table_insert(reader->anchors, g_steal_pointer(&anchor), node_copy(node));
    return g_steal_pointer(&node);
}

static Node *read_stream(Reader *reader, GError **error)
{
    g_autoptr(Node) root = node_new(NODE_EMPTY, reader->start);
    while (advance(reader, error)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return g_steal_pointer(&root);
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;

        g_autoptr(Node) document = advance(reader, error) ? read_value(reader, 0, error) : NULL;
        if (!document)
            return NULL;
        if (document->kind == NODE_EMPTY)
            continue;
        if (root->kind != NODE_EMPTY) {
            error_set_at(error, document->at,
                         "a second document starts here" HINT "remove the ---");
            return NULL;
        }
        node_free(root);
        root = g_steal_pointer(&document);
    }
    return NULL;
}

Node *yaml_parse(const char *text, Position start, GError **error)
{
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)node_free);
    Reader reader = {.text = text, .start = start, .anchors = anchors};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));

    Node *root = read_stream(&reader, error);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

/* YAML allows tabs on an empty line and before a comment, but libyaml does not. */
static void drop_harmless_tabs(char *text)
{
    char *end = text;
    for (const char *line = text; *line;) {
        const char *start = line + strspn(line, " \t");
        /* After spaces, a # may be part of a block of text. */
        const bool has_no_content = !*start || *start == '\n' || (*start == '#' && *line == '\t');
        line = has_no_content ? start : line;
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        memmove(end, line, length);
        end += length;
        line += length;
    }
    *end = '\0';
}

Node *yaml_load(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    drop_harmless_tabs(text);
    return yaml_parse(text, (Position){g_intern_string(path), 1}, error);
}

static int append_to_string(void *string, unsigned char *bytes, size_t length)
{
    g_string_append_len(string, (const char *)bytes, (gssize)length);
    return true;
}

static int add_text(yaml_document_t *document, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const bool reads_as_empty = !*text || streq(text, "~") || streq(text, "null");
    const bool needs_quotes = reads_as_empty || strstr(text, NO_BREAK_SPACE);
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)valid, -1,
                                    needs_quotes ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                                 : YAML_ANY_SCALAR_STYLE);
}

static int add_node(yaml_document_t *document, const Node *node)
{
    if (node->kind == NODE_TEXT)
        return add_text(document, node->text);
    if (node->kind == NODE_EMPTY)
        return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)"~", -1,
                                        YAML_PLAIN_SCALAR_STYLE);

    const int id = node->kind == NODE_LIST
                       ? yaml_document_add_sequence(document, NULL, YAML_FLOW_SEQUENCE_STYLE)
                       : yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    FOR_EACH (const Node, child, node->children) {
        const int value = add_node(document, child);
        if (node->kind == NODE_LIST)
            yaml_document_append_sequence_item(document, id, value);
        else
            yaml_document_append_mapping_pair(document, id, add_text(document, child->key), value);
    }
    return id;
}

char *yaml_format(const Node *root)
{
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, true, true);
    add_node(&document, root);

    GString *text = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_to_string, text);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document); /* This call frees the document. */
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(text, false);
}
