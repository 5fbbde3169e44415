#include "yaml/yaml_file.h"

#include <yaml.h>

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
    yaml_emitter_dump(&emitter, &document); /* frees the document */
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(text, false);
}
