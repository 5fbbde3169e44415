/* The report's section on the profiled rounds, and the same as JSON. */
#pragma once

#include "analysis/profile.h"
#include "base/json_values.h"
#include "report/document.h"

void document_profile(Document *document);
/* Returns null for a campaign without profiled rounds. */
json_t *profile_json(const Results *results);

/* The unit in which a report gives the times of one cell. */
typedef struct {
    const char *name;
    double microseconds;
} TimeUnit;

TimeUnit profile_time_unit(const CellProfile *cell);
/* Returns the name of a function for readers, as in "schedule (kernel)". */
char *frame_label(const char *name);
/* Tells whether the variant was profiled in the cell, and the document has room for both. */
bool document_shows_profile(const Document *document, const CellProfile *cell,
                            const VariantProfile *variant);
