/* A host's serial console, appended to a file for as long as this lives. */
#pragma once

#include "config/power.h"

typedef struct Console Console;

/* For any kind but CONSOLE_NONE. */
Console *console_open(const ConsoleSettings *settings, const PowerSettings *power, const char *log,
                      GError **error);
void console_close(Console *console);
