/* Helpers that build, read and write JSON with jansson. */
#pragma once

#include <jansson.h>

#include "base/lab.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Returns an object with the key "schema", with which each of labrun's documents starts. */
json_t *json_document(void);

/* Returns a JSON string, or null for NULL. Bytes that are not UTF-8 are replaced. */
json_t *json_text(const char *text);
/* Returns a JSON number, or null for NAN, which stands for a missing figure. */
json_t *json_figure(double value);
/* Returns a JSON integer, or null for 0. It suits counts and sizes that are never really 0. */
json_t *json_positive(int64_t value);
json_t *json_texts(const GPtrArray *strings);

/* Returns the string under `key`, or NULL if the key is missing or has another type. */
const char *json_get_text(const json_t *object, const char *key);

/* Returns the document as indented text with a final newline. */
char *json_format(const json_t *document);
void json_print(const json_t *document);
bool json_save(const json_t *document, const char *path, GError **error);
