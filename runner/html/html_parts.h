/* The sections of the HTML report. One with nothing to show writes nothing. */
#pragma once

#include "base/units.h"
#include "html/html_selection.h"

typedef struct {
    GString *page;
    GString *contents; /* a link to each section so far */
    const Results *results;
    const Selection *shown;
} Html;

void html_section(Html *html, const char *id, const char *title);
void html_section_end(Html *html);
/* A part that the reader can fold away, up to `html_fold_end`. */
void html_fold(Html *html, const char *title, bool open);
void html_fold_end(Html *html);
/* Whether all parts of a section can start open. Otherwise only its first does. */
bool html_is_small(const Html *html);
void html_fold_cell(Html *html, const Cell *cell);
/* A table's heading for a variant. `scope` is "row" or "col". */
void html_variant_heading(Html *html, const ShownVariant *variant, const char *scope);
/* " (higher is better)", or nothing where neither way is. */
const char *html_better(const MetricKind *metric);
/* "throughput, tps (higher is better)" */
char *html_metric_title(const MetricKind *metric);

void html_effects(Html *html);
void html_machines(Html *html);
void html_cells(Html *html);
void html_scaling(Html *html);
void html_progress(Html *html);
void html_rounds(Html *html);
void html_latency(Html *html);
void html_metrics(Html *html);
void html_proof(Html *html);
void html_failures(Html *html);
void html_tested(Html *html);
void html_rerun(Html *html, const char *folder);
