/* Appends a host's serial console to a log, which shows why a test boot panicked or hung. */
#pragma once

#include "power/power_settings.h"

typedef struct Console Console;

/*
 * Follows the console in the background until console_close, and reconnects whenever it drops.
 * Failures to connect go into the log. The kind must not be CONSOLE_NONE.
 */
Console *console_open(const ConsoleSettings *settings, const PowerSettings *power, const char *log,
                      GError **error);
void console_close(Console *console);
