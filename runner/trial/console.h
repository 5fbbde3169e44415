/* What a target's console has to say about a failure. */
#pragma once

#include "base/lab.h"

/* Adds the kernel's complaints to `error`; or, after a failed boot, its last words. False. */
bool console_explain(const char *console_log, bool booted, GError **error);
