/* What labrun adds to jansson. */
#pragma once

#include <jansson.h>

#include "base/lab.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* An object with the key "schema", which every document of labrun's starts with. */
json_t *json_document(void);

/* null for NULL. Bytes that are not UTF-8 are replaced. */
json_t *json_text(const char *text);
/* null for NAN, which is labrun's "no such figure". */
json_t *json_figure(double value);
/* null for 0, for counts and sizes that are never really 0. */
json_t *json_positive(int64_t value);
json_t *json_texts(const GPtrArray *strings);

/* NULL where the key is missing or holds no string. */
const char *json_get_text(const json_t *object, const char *key);

/* Indented, with a final newline. */
char *json_format(const json_t *document);
void json_print(const json_t *document);
bool json_save(const json_t *document, const char *path, GError **error);
