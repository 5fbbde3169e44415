/* A host's serial console, appended to a file for as long as this lives. */
#pragma once

#include "power/power_settings.h"

typedef struct Console Console;

/*
 * For any kind but CONSOLE_NONE. It connects in the background, and again whenever the connection
 * ends; what goes wrong with that is written to the log.
 */
Console *console_open(const ConsoleSettings *settings, const PowerSettings *power, const char *log,
                      GError **error);
void console_close(Console *console);
