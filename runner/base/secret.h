/* Passwords in text that may end up in a report, which is made to be sent on. */
#pragma once

#include "base/lab.h"

#define HIDDEN "(hidden)"

/* A copy of `text` without the passwords of connection strings, URLs, variables and SQL. */
char *secrets_hide(const char *text);
/* The same for a setting's value. All of the value is hidden where the name marks a secret. */
char *secrets_hide_value(const char *name, const char *value);
/* For a value whose meaning labrun cannot know. Only a quantity or a short word is shown. */
char *secrets_hide_free_text(const char *name, const char *value);
