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

/* Returns the candidate of which `word` is probably a misspelling, or NULL. */
const char *closest_word(const char *word, const GPtrArray *candidates);
/* Returns the hint "did you mean ...?", or else "the WHAT are: " and all the candidates. */
char *suggestion(const char *word, const GPtrArray *candidates, const char *what);

/* Tells whether `text` contains any of `marks`, which is NULL or an array that ends with NULL. */
bool text_holds_any(const char *text, const char *const *marks);
/* Returns the last `count` lines that contain any of `marks`, or the last lines if none does. */
char *relevant_lines(const char *text, const char *const *marks, unsigned count);

/* Returns the trimmed rest of the first line that starts with `prefix`, or NULL. */
char *line_after(const char *text, const char *prefix);

/* Returns the text as one word of a command for people to copy, on one line and quoted if need be.
 */
char *shell_word(const char *text);

/* A name and its value. A list of pairs keeps the order in which the names were first set. */
typedef struct {
    char *name;
    char *value;
} Pair;

GPtrArray *pairs_new(void);
GPtrArray *pairs_copy(const GPtrArray *pairs);
void pairs_set(GPtrArray *pairs, const char *name, const char *value);
/* Sets the value to the strings, joined by commas. An empty list sets nothing. */
void pairs_set_list(GPtrArray *pairs, const char *name, const GPtrArray *strings);
const char *pairs_get(const GPtrArray *pairs, const char *name);
