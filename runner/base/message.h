/* Everything that goes to stderr: messages, and the line of progress below them. */
#pragma once

#include "base/lab.h"

/* Starts every line, for one of several processes that share stderr. `label` must last. */
void message_set_log_prefix(const char *label);

void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_error(const GError *error);

/* What is happening now. On a terminal it replaces the line before it; piped, it is a new line. */
void progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Removes the line of progress from a terminal. */
void progress_clear(void);
