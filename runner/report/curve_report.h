/* The curves of latency against offered load, as sentences, as tables and as JSON. */
#pragma once

#include "base/json_values.h"
#include "report/document.h"

#define CURVES_SECTION "load"
#define CURVES_TITLE "Latency against offered load"

/* Adds the sentences of the opening paragraph that say up to which rate each variant kept up. */
void curves_add_sentences(GPtrArray *sentences, const Results *results);

/* Prints the whole section, if there is a curve. */
void document_curves(Document *document);
/* Prints the section's tables and their notes, for a format that begins it with charts. */
void document_curve_tables(Document *document);

/* A rate of 0, which stands for none, becomes null. */
json_t *rate_json(double rate);
json_t *curves_json(const Results *results);
