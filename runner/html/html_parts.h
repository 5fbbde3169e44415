/* The private interface of the HTML report: the page being written, and the parts that add to it.
 */
#pragma once

#include "html/html.h"

/* What the page shows of a campaign that is too large for one page. Lists keep the results' order.
 */
typedef struct {
    GPtrArray *variants; /* VariantResult, except that the baseline comes first */
    GPtrArray *cells;    /* Cell */
    GPtrArray *effects;  /* Comparison, from the headline */
} Selection;

/*
 * `room` bounds the variants times the cells, and the effects. The largest gains, the largest
 * losses and the withheld verdicts are kept first.
 */
Selection *selection_new(const Results *results, unsigned room);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* A Document in `html_style`. The Style's operations cast their Document back to this type. */
typedef struct {
    Document document;
    GString *contents; /* a link to each section so far */
    unsigned parts;    /* the number of parts in the current section so far */
} Html;

/* Returns the colour and marker that the variant has in every chart. */
int html_variant_style(const Document *document, const VariantResult *variant);
/* Prints a table's heading for a variant, with the key to its colour. `scope` is "row" or "col". */
void html_variant_heading(Document *document, const VariantResult *variant, const char *scope);
/* Returns " (higher is better)", say, or "" where neither direction is better. */
const char *html_better(const MetricKind *metric);
/* "throughput, tps (higher is better)" */
char *html_metric_title(const MetricKind *metric);

/* The sections with charts. A section with nothing to show prints nothing. */
void html_effects(Document *document, const GPtrArray *shown);
void html_trials(Document *document);
void html_curves(Document *document);
void html_scaling(Document *document);
void html_progress(Document *document);
void html_rounds(Document *document);
void html_latency(Document *document);
void html_flames(Document *document);

/* The details that the page adds to a shared section, for which a mail has no room. */
void html_machine_facts(Document *document);
void html_checks(Document *document);
void html_input_files(Document *document, const char *folder);
