/*
 * Abridges a stream of any length while it is written: keeps its start, its end, and chosen lines
 * in between. A thread reads it, so that its writer never waits for labrun.
 */
#pragma once

#include "base/file.h"

typedef struct {
    size_t start_bytes;
    size_t end_bytes;       /* kept at least; while the stream lasts, up to twice as much */
    const char *kept_lines; /* a regular expression, or NULL */
    size_t kept_bytes;      /* of such lines, at most */
} CaptureLimits;

typedef struct Capture Capture;

/* `log` is a file opened for appending, which always holds what is kept; or -1. NULL sets errno. */
Capture *capture_new(const CaptureLimits *limits, Fd log);
/* What the stream is to be written to. */
Fd capture_inlet(const Capture *capture);
/* Takes in all that has been written so far, and no more after that. */
void capture_stop(Capture *capture);
char *capture_text(Capture *capture);
/* The whole lines that are kept, and that this has not returned before. */
char *capture_new_lines(Capture *capture);
void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)
