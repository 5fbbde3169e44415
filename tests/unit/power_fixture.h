/* A host's `power` and `console`, and a switch for a BMC to work, in the test's own folder. */
#pragma once

#include "base/process.h"
#include "power/power.h"

#define BMC_PASSWORD "s3cret:$x y"
#define BMC_LOGIN "user: labrun, password_file: password"
#define SYSTEM_UUID "00112233-4455-6677-8899-aabbccddeeff"

typedef struct {
    PowerSettings power;
    ConsoleSettings console;
} Switches;

void switches_clear(Switches *switches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Switches, switches_clear)

bool switches_read(const char *host_file, Switches *switches, GError **error);
Switches switches_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Writes the files `password` and `chassis`, a script for a host that is "on" or "off". */
void chassis_make(const char *state);
/* What has been done to it, such as "off on ". */
void assert_switched(const char *expected);

/* Starts a program in the test's folder, writing to the file `log` there. */
Process *daemon_start(const char *const *argv, const char *log);
/* Waits until a file in the test's folder matches a pattern, and returns its text. */
char *await_text(const char *name, const char *pattern);

void assert_identified(const Switches *switches, const char *uuid);
void assert_cycles(const Switches *switches);
/* Both identifying and cycling fail with a hint, and without giving the password away. */
void assert_unusable(const Switches *switches, const char *pattern);
