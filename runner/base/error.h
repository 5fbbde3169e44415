/* Errors are GErrors whose message is a cause, then lines of detail, then a hint. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LAB_ERROR lab_error_quark()
GQuark lab_error_quark(void);

typedef enum {
    ERROR_INPUT,       /* wrong usage or a bad file */
    ERROR_NOT_READY,   /* the controller cannot go on, whatever the trial */
    ERROR_FAILED,      /* a step failed; in a campaign, that costs one trial */
    ERROR_TIMED_OUT,   /* a step failed by passing its deadline */
    ERROR_INTERRUPTED, /* by a signal */
} ErrorKind;

/* Sets an error and is false, for `return fail(...)`. */
#define fail(error, kind, ...) (g_set_error(error, LAB_ERROR, kind, __VA_ARGS__), false)
#define error_set(error, kind, ...) g_set_error(error, LAB_ERROR, kind, __VA_ARGS__)

/* Starts the line that says how to fix an error: "cause" HINT "fix". */
#define HINT "\nhint: "

/* These three change an error that is already set, and return false. */
bool error_append(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends another program's lines, indented. */
bool error_quote(GError **error, const char *lines);
/* Changes the kind of any error but an interruption. */
bool error_reclassify(GError **error, ErrorKind kind);

/* ERROR_TIMED_OUT is an ERROR_FAILED too. */
bool error_is(const GError *error, ErrorKind kind);

/* Fails with ERROR_NOT_READY: "cannot ACTION PATH: " and the text of errno. */
bool fail_errno(GError **error, const char *action, const char *path);
