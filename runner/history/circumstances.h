/* What a point was measured under, besides the server's code, and how to search that code. */
#pragma once

#include "history/history.h"

/* Returns the point's commit, or NULL. */
const char *recorded_commit(const PastCampaign *campaign, const VariantResult *variant);
/* Returns a text that changes with the variant's server or image. It may be NULL. */
const char *software_identity(const PastCampaign *campaign, const VariantResult *variant);

/* One circumstance in which two points differ. */
typedef struct {
    char *name;   /* such as "the machine's cpu_model" */
    char *phrase; /* the name, with the old and the new value */
} Difference;

/* Returns a list of Difference. */
GPtrArray *circumstances_compare(const Timeline *timeline, const HistoryPoint *before,
                                 const HistoryPoint *after);

/*
 * Returns the command that searches from the point at `first` to that at `last`, or NULL if no
 * bisection could. With `has_cause`, no commit is blamed, but a kernel or an image may be.
 */
char *bisect_command(const Timeline *timeline, unsigned first, unsigned last, bool has_cause);
