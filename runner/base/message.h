/* Everything that goes to stderr: messages, and the line of progress below them. */
#pragma once

#include "base/lab.h"

/* Starts every later line with `label`, for processes that share stderr. It is not copied. */
void message_set_log_prefix(const char *label);

void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_error(const GError *error);

/* Shows what is happening now. On a terminal, the line replaces the previous line of progress. */
void progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Tells whether progress replaces its line, so that it may be shown as often as it changes. */
bool progress_is_live(void);
/* Removes the line of progress from a terminal. */
void progress_clear(void);
