/*
 * The programs and libraries that labrun carries to a target and runs there. The build embeds them
 * for the controller's platform, and for each other platform whose C compiler it finds.
 */
#pragma once

#include "base/platform.h"

typedef enum {
    CARRIED_PRELOAD_LIBRARY,
    CARRIED_CLIENT_CLOCK,
    CARRIED_SLICER,
    CARRIED_STOPWATCH,
    CARRIED_EMULATION_LIBRARY, /* for a toolchain, which runs programs of two platforms */
    CARRIED_COUNT
} CarriedProgram;

/* Fails with ERROR_NOT_READY if labrun lacks the program. `user` names what needs it. */
bool carried_check(CarriedProgram program, const Platform *platform, const char *user,
                   GError **error);
/* Asking for a program that carried_check() refuses is a bug, and aborts labrun. */
GBytes *carried_bytes(CarriedProgram program, const Platform *platform);
