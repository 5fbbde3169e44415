/* The ranking of the variants and the winning lines, as a section of a report and as JSON. */
#pragma once

#include "base/json_values.h"
#include "report/document.h"

/* Prints nothing unless the campaign is a sweep. */
void document_ranking(Document *document);
json_t *rankings_json(const Results *results);
