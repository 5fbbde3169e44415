/* The report as CSV (RFC 4180, with Unix line ends): a row for each measurement. */
#include "report/csv.h"

#include <math.h>

#include "base/text.h"
#include "report/report.h"

void csv_end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

void csv_add_text(GString *csv, const char *text)
{
    g_autoptr(GString) field = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(text ?: "", -1);
    /* A spreadsheet would run a field that starts with one of these signs as a formula, even in
     * quotes. */
    const char first = valid[strspn(valid, " \t\r\n")];
    if (first && strchr("=+-@", first))
        g_string_append_c(field, '\'');
    g_string_append(field, valid);

    /* Some spreadsheets also split at semicolons and tabs. */
    const char *quote = strpbrk(field->str, "\",;\t\r\n") ? "\"" : "";
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(csv, "%s%s%s,", quote, field->str, quote);
}

void csv_add_number(GString *csv, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (isfinite(value))
        g_string_append(csv, g_ascii_formatd(text, sizeof text, "%.15g", value));
    g_string_append_c(csv, ',');
}

static void add_header(GString *csv, const Results *results)
{
    g_string_append(csv, "variant,");
    FOR_EACH (const Pair, level, results->baseline->levels) {
        g_autofree char *name = g_strconcat("factor_", level->name, NULL);
        csv_add_text(csv, name);
    }
    g_string_append(csv, "round,attempt,machine,status,reason,workload,scale,clients,repeat,");
    FOR_EACH (const MetricKind, kind, results->metrics)
        csv_add_text(csv, kind->name);
    csv_add_text(csv, "slice_ms");
    csv_add_text(csv, "rate");
    csv_end_row(csv);
}

static void add_trial(GString *csv, const Results *results, const TrialResult *result)
{
    const TrialRecord *trial = result->record;
    csv_add_text(csv, trial->variant);
    FOR_EACH (const Pair, level, results->baseline->levels)
        csv_add_text(csv, result->variant ? pairs_get(result->variant->record->levels, level->name)
                                          : NULL);
    csv_add_number(csv, trial->round);
    csv_add_number(csv, trial->attempt);
    csv_add_text(csv, trial->machine);
    csv_add_text(csv, trial_status_name(trial->status));
    const char *reason = trial->reason
                             ?: result->is_superseded ? "superseded: its round was started afresh"
                                                      : "";
    g_autofree char *first_line = g_strndup(reason, strcspn(reason, "\n"));
    csv_add_text(csv, first_line);
}

static int repeat_number(const TrialResult *trial, const MeasurementRecord *measurement)
{
    const Cell cell = {.workload = measurement->workload,
                       .scale = measurement->scale,
                       .clients = measurement->clients};
    int number = 0;
    FOR_EACH (const MeasurementRecord, other, trial->measurements) {
        number += cell_holds(&cell, other);
        if (other == measurement)
            break;
    }
    return number;
}

/* `measurement` is NULL for a trial that has none, which still gets its row. */
static void add_row(GString *csv, const Results *results, const TrialResult *trial,
                    const MeasurementRecord *measurement)
{
    add_trial(csv, results, trial);
    csv_add_text(csv, measurement ? measurement->workload : NULL);
    csv_add_number(csv, measurement ? (double)measurement->scale : NAN);
    csv_add_number(csv, measurement && measurement->clients ? (double)measurement->clients : NAN);
    csv_add_number(csv, measurement ? (double)repeat_number(trial, measurement) : NAN);
    FOR_EACH (const MetricKind, kind, results->metrics)
        csv_add_number(csv, measurement ? measurement_figure(trial, measurement, kind->name) : NAN);
    csv_add_number(csv, trial->record->slice_ms > 0 ? (double)trial->record->slice_ms : NAN);
    const double rate = measurement ? measurement_rate(results, trial, measurement) : 0;
    csv_add_number(csv, rate > 0 ? rate : NAN);
    csv_end_row(csv);
}

char *report_csv(const Results *results)
{
    GString *csv = g_string_new(NULL);
    add_header(csv, results);
    FOR_EACH (const TrialResult, trial, results->trials) {
        if (trial->measurements->len == 0)
            add_row(csv, results, trial, NULL);
        FOR_EACH (const MeasurementRecord, measurement, trial->measurements)
            add_row(csv, results, trial, measurement);
    }
    return g_string_free(csv, false);
}
