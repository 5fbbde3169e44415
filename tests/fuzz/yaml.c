/* Whatever is read can be written, and is then read as the same. */
#include "harness.h"

#include "yaml/yaml_file.h"

static void assert_same(const Node *a, const Node *b)
{
    g_assert_cmpint(a->kind, ==, b->kind);
    g_assert_cmpstr(a->text, ==, b->text);
    g_assert_cmpuint(a->children->len, ==, b->children->len);
    for (unsigned i = 0; i < a->children->len; i++) {
        const Node *one = a->children->pdata[i], *other = b->children->pdata[i];
        if (a->kind == NODE_MAP)
            g_assert_cmpstr(one->key, ==, other->key);
        assert_same(one, other);
    }
}

static Node *load(GBytes *bytes, GError **error)
{
    g_autofree char *path = fuzz_file("any.yaml", bytes);
    return yaml_load(path, error);
}

void fuzz(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) document = load(input, &error);
    assert_result_or_refusal(document != NULL, error);
    if (!document)
        return;

    g_autofree char *text = yaml_format(document);
    g_autoptr(GBytes) written = g_bytes_new_static(text, strlen(text));
    g_autoptr(Node) again = load(written, &error);
    g_assert_no_error(error);
    assert_same(document, again);
}
