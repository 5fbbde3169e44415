/* Hiding passwords in text that may end up in a report, since reports are passed on. */
#pragma once

#include "base/lab.h"

#define HIDDEN "(hidden)"

/* Copies `text` without the passwords in connection strings, URLs, variables and SQL. */
char *secrets_hide(const char *text);
/* Copies a setting's value without passwords, or hides all of it if `name` suggests a secret. */
char *secrets_hide_value(const char *name, const char *value);
/* Hides a value whose meaning labrun cannot know, unless it is a quantity or a short word. */
char *secrets_hide_free_text(const char *name, const char *value);
