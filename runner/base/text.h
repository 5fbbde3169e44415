/* Small operations on strings and on lists of them (GPtrArrays of char *). */
#pragma once

#include "base/lab.h"

void strings_add(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends copies of the arguments, up to a NULL. */
void strings_add_all(GPtrArray *strings, ...) G_GNUC_NULL_TERMINATED;
void strings_add_once(GPtrArray *strings, const char *text);
bool strings_contain(const GPtrArray *strings, const char *text);
char *strings_join(const GPtrArray *strings, const char *separator);
void strings_sort(GPtrArray *strings);

/* The candidate that `word` is probably a misspelling of, or NULL. */
const char *closest_word(const char *word, const GPtrArray *candidates);
/* "did you mean ...?", or else the candidates introduced by "the WHAT are". */
char *suggestion(const char *word, const GPtrArray *candidates, const char *what);

/* `marks` ends with NULL, and may be NULL. */
bool text_holds_any(const char *text, const char *const *marks);
/* The last `count` lines that hold any of `marks`; with no such line, simply the last lines. */
char *relevant_lines(const char *text, const char *const *marks, unsigned count);

/* The rest of the first line that starts with `prefix`, without space around it; or NULL. */
char *line_after(const char *text, const char *prefix);

/* Names and values, in the order in which they were first set. */
typedef struct {
    char *name;
    char *value;
} Pair;

GPtrArray *pairs_new(void);
GPtrArray *pairs_copy(const GPtrArray *pairs);
void pairs_set(GPtrArray *pairs, const char *name, const char *value);
const char *pairs_get(const GPtrArray *pairs, const char *name);
