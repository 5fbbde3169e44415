/*
 * Errors. Each is a GError whose message gives a cause, then lines of detail, then a hint.
 *
 * The message is only for people. Code tells errors apart with error_is(), and the output of
 * another program is turned into a code once, by the function that reads that output.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LAB_ERROR lab_error_quark()
GQuark lab_error_quark(void);

typedef enum {
    ERROR_INPUT,       /* wrong usage or a bad file */
    ERROR_NOT_READY,   /* a fault that would fail every trial, and so stops a campaign */
    ERROR_INTERRUPTED, /* a signal to labrun */
    ERROR_FAILED,      /* a failed step, which costs a campaign one trial */

    /* Every code from here on is a special case of ERROR_FAILED. */
    ERROR_TIMED_OUT,       /* a step that passed its deadline */
    ERROR_DISK_FULL,       /* a full disk or an exceeded quota */
    ERROR_DAMAGED_DATA,    /* a data set that has changed since it was loaded */
    ERROR_NO_DOWNLOAD,     /* packages that a machine cannot download */
    ERROR_INITDB_FAILED,   /* a cluster that initdb could not create */
    ERROR_CONNECTION_LOST, /* an SSH connection that broke after the login */
    ERROR_LOGIN_REFUSED,   /* an SSH server that accepts none of the user's keys */
    ERROR_HOST_KEY,        /* an SSH host key that is unknown or has changed */
    ERROR_HOST_NAME,       /* a host name that does not resolve */
    ERROR_SLICES_DISTORT,  /* a measurement that slices made wrong, or could not make */
    ERROR_SUDO_REFUSED,    /* a user who may not run sudo without a password */
} ErrorKind;

/* Sets an error and evaluates to false, for use as `return fail(...)`. */
#define fail(error, kind, ...) (g_set_error(error, LAB_ERROR, kind, __VA_ARGS__), false)
#define error_set(error, kind, ...) g_set_error(error, LAB_ERROR, kind, __VA_ARGS__)
/* Fails with ERROR_NOT_READY and the message "cannot ACTION PATH: ", then the text of errno. */
bool fail_errno(GError **error, const char *action, const char *path);

/* HINT starts the line that says how to fix an error, as in "cause" HINT "fix". */
#define HINT "\nhint: "

/* Tells whether `error`, which may be NULL, has the code `kind` or a special case of it. */
bool error_is(const GError *error, ErrorKind kind);

/* The next three functions change an error that is already set, and return false. */
bool error_append(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/*
 * Appends another program's output, indented. If that output reports a full disk, any
 * ERROR_FAILED becomes ERROR_DISK_FULL.
 */
bool error_quote(GError **error, const char *lines);
/* Changes the error's code, unless the error is an interruption. */
bool error_reclassify(GError **error, ErrorKind kind);

/* Tells whether another program's output reports a full disk or an exceeded quota. */
bool output_reports_full_disk(const char *output);
