/* The section that draws latency against offered load. */
#include "html/html_parts.h"

#include <math.h>

#include "html/chart.h"
#include "report/curve_report.h"

static void plot_variant(Chart *chart, const Curve *curve, const VariantResult *variant)
{
    Series *series = chart_add_series(chart, variant->record->name);
    FOR_EACH (const Cell, cell, curve->cells) {
        const double latency = variant_summary(variant, cell, curve->metric)->geometric_mean;
        spots_add(series->line, cell->rate, latency);
        /* Too few transactions give no percentile. The ring then stands at the chart's top. */
        if (variant_transactions(variant, cell)->misses_rate)
            spots_add(series->rings, cell->rate, isfinite(latency) ? latency : G_MAXDOUBLE);
        FOR_EACH (const TrialResult, trial, variant->good_trials)
            spots_add(series->dots, cell->rate, trial_figure(trial, cell, curve->metric));
    }
}

void html_curves(Document *document)
{
    const Results *results = document->results;
    if (results->curves->len == 0 || !results->has_metric)
        return;
    document->style->section(document, CURVES_SECTION, CURVES_TITLE);
    document_paragraph(document, "A marker is a geometric mean, and a dot is a good trial. The "
                                 "axis of latency is logarithmic.");
    markup(document->page, "<div class='charts'>\n");
    FOR_EACH (const Curve, curve, results->curves) {
        g_autoptr(Chart) chart = chart_new(curve->title, "offered load, tps", curve->metric->unit);
        chart->subtitle = html_metric_title(curve->metric);
        chart->logarithmic = true;
        chart->ring_label = "saturated: could not hold the rate";
        FOR_EACH (const VariantResult, variant, document->variants)
            plot_variant(chart, curve, variant);
        chart_draw(document->page, chart);
    }
    markup(document->page, "</div>\n");
    document_curve_tables(document);
}
