/*
 * Capture of a stream of any length in bounded space: it keeps the stream's start, its end, and
 * chosen lines in between. A thread reads the stream, so that the writer never waits for labrun.
 */
#pragma once

#include "base/file.h"

/* The start of the line that stands in for the text that is left out. */
#define CAPTURE_GAP_NOTE "[labrun left out "

typedef struct {
    size_t start_bytes;
    size_t end_bytes;       /* the least that is kept of the end; up to twice as much may be */
    const char *kept_lines; /* a regular expression for the chosen lines, or NULL */
    size_t kept_bytes;      /* the most that is kept of the chosen lines */
} CaptureLimits;

typedef struct Capture Capture;

/*
 * Starts a capture. `log` is -1, or a file opened for appending that is to mirror the kept text. On
 * failure, returns NULL and sets errno.
 */
Capture *capture_new(const CaptureLimits *limits, Fd log);
/* Returns the descriptor to which the stream is to be written. */
Fd capture_write_fd(const Capture *capture);
/* Reads all that has been written so far, and then stops reading. */
void capture_stop(Capture *capture);
char *capture_text(Capture *capture);
/* Returns the complete lines that have been kept since the last call. */
char *capture_new_lines(Capture *capture);
void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)
