#include "base/json_values.h"

#include <math.h>

#include "base/file.h"

#define JSON_SCHEMA 1

json_t *json_document(void)
{
    return json_pack("{s:i}", "schema", JSON_SCHEMA);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_positive(int64_t value)
{
    return value > 0 ? json_integer(value) : json_null();
}

json_t *json_texts(const GPtrArray *strings)
{
    json_t *array = json_array();
    FOR_EACH (const char, text, strings)
        json_array_append_new(array, json_text(text));
    return array;
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

char *json_format(const json_t *document)
{
    g_autofree char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    return g_strconcat(text, "\n", NULL);
}

void json_print(const json_t *document)
{
    g_autofree char *text = json_format(document);
    fputs(text, stdout);
}

bool json_save(const json_t *document, const char *path, GError **error)
{
    g_autofree char *text = json_format(document);
    return file_write(path, text, error);
}
