#include "report/profile_section.h"

#include <math.h>

#include "base/text.h"
#include "report/figures.h"

#define MOST_CHANGES 10
#define MOST_TRACED_CHANGES 3
#define MOST_TIMES 8
/* In a large campaign, a report shows this many comparisons and this many variants side by side. */
#define MOST_COMPARISONS 12
#define MOST_COLUMNS 12
/* A mail has no room for I/O that is rarer than this in each unit of work, such as a stray write.
 */
#define LEAST_BRIEF_IO 0.01

TimeUnit profile_time_unit(const CellProfile *cell)
{
    double longest_us = 0;
    FOR_EACH (const VariantProfile, variant, cell->variants)
        longest_us = fmax(longest_us, fmax(variant->waits.total_us, variant->functions.total_us));
    return longest_us < 1e4   ? (TimeUnit){"us", 1}
           : longest_us < 1e7 ? (TimeUnit){"ms", 1e3}
                              : (TimeUnit){"s", 1e6};
}

char *frame_label(const char *name)
{
    g_autofree char *function = frame_function(name);
    const bool needs_mark = frame_is_in_kernel(name) && !streq(function, "[kernel]");
    return g_strconcat(function, needs_mark ? " (kernel)" : "", NULL);
}

bool document_shows_profile(const Document *document, const CellProfile *cell,
                            const VariantProfile *variant)
{
    return variant->rounds > 0 &&
           g_ptr_array_find((GPtrArray *)document->cells, cell->cell, NULL) &&
           (!document->variants || g_ptr_array_find(document->variants, variant->variant, NULL));
}

static ShortText format_change(double change)
{
    ShortText text;
    g_snprintf(text.text, sizeof text.text, "%s%s", change > 0 ? "+" : "",
               format_figure(change).text);
    return text;
}

static unsigned count_differences(const GPtrArray *changes)
{
    unsigned count = 0;
    FOR_EACH (const ProfileChange, change, changes)
        count += change->differs;
    return count;
}

static void add_change_table(Document *document, const char *heading, const GPtrArray *changes,
                             TimeUnit unit)
{
    const unsigned count = count_differences(changes);
    if (count == 0)
        return;
    g_autoptr(TextTable) table = text_table_new("lrrrr");
    text_table_row(table, heading, "baseline", "change", "95% interval", "adj. p", NULL);
    FOR_EACH (const ProfileChange, change, changes) {
        if (!change->differs || table->rows->len > MOST_CHANGES)
            continue;
        const TimeChange *time = &change->time;
        g_autofree char *label = frame_label(change->name);
        g_autofree char *interval =
            g_strdup_printf("%s to %s", format_change(time->low / unit.microseconds).text,
                            format_change(time->high / unit.microseconds).text);
        text_table_row(table, label, format_figure(time->baseline / unit.microseconds).text,
                       format_change(time->change / unit.microseconds).text, interval,
                       format_p(change->p_adjusted).text, NULL);
    }
    page_gap(document->page);
    document->style->table(document->page, table);
    if (count > MOST_CHANGES)
        document_paragraph(document, "--format json has the other %u.", count - MOST_CHANGES);
}

static void add_callers(Document *document, const GPtrArray *changes)
{
    g_autoptr(GPtrArray) lines = list_new(g_free);
    FOR_EACH (const ProfileChange, change, changes) {
        if (!change->callers || change->callers->len == 0 || lines->len == MOST_TRACED_CHANGES)
            continue;
        g_autoptr(GPtrArray) names = list_new(g_free);
        FOR_EACH (const char, caller, change->callers)
            g_ptr_array_add(names, frame_function(caller));
        g_autofree char *function = frame_function(change->name);
        g_autofree char *path = strings_join(names, ", from ");
        strings_add(lines, "%s: mostly called from %s", function, path);
    }
    document_list(document, lines);
}

static void add_comparison(Document *document, const CellProfile *cell,
                           const VariantProfile *variant)
{
    const TimeUnit unit = profile_time_unit(cell);
    g_autofree char *name = cell_name(cell->cell);
    g_autofree char *title =
        g_strdup_printf("%s vs %s (%s), in %s per %s", variant->variant->record->name,
                        document->results->baseline->name, name, unit.name, cell->unit_of_work);
    document->style->part(document, title);
    add_change_table(document, "wait event", variant->waits.changes, unit);
    add_change_table(document, "function", variant->functions.changes, unit);
    add_callers(document, variant->functions.changes);
    document_end_part(document);
}

static void add_comparisons(Document *document)
{
    unsigned count = 0;
    FOR_EACH (const CellProfile, cell, document->results->profile->cells)
        FOR_EACH (const VariantProfile, variant, cell->variants)
            if ((count_differences(variant->waits.changes) > 0 ||
                 count_differences(variant->functions.changes) > 0) &&
                count++ < MOST_COMPARISONS)
                add_comparison(document, cell, variant);
    if (count > MOST_COMPARISONS)
        document_paragraph(document, "--format json has the other %u comparisons with a change.",
                           count - MOST_COMPARISONS);
}

static TextTable *table_of_variants(const char *heading, const GPtrArray *variants)
{
    g_autoptr(GPtrArray) header = g_ptr_array_new();
    g_ptr_array_add(header, (char *)heading);
    FOR_EACH (const VariantProfile, variant, variants)
        g_ptr_array_add(header, variant->variant->record->name);
    return text_table_of_figures(header);
}

static const Breakdown *breakdown_of(const VariantProfile *variant, bool of_functions)
{
    return of_functions ? &variant->functions : &variant->waits;
}

/* A NULL `name` stands for the total. */
static void add_time_row(TextTable *table, const char *label, const char *name,
                         const GPtrArray *variants, bool of_functions, TimeUnit unit)
{
    g_autoptr(GPtrArray) row = list_new(g_free);
    strings_add_all(row, label, NULL);
    bool has_figure = false;
    FOR_EACH (const VariantProfile, variant, variants) {
        const Breakdown *breakdown = breakdown_of(variant, of_functions);
        const bool is_sampled = isfinite(breakdown->total_us);
        const double us =
            name && is_sampled ? fmax(metrics_get(breakdown->times, name), 0) : breakdown->total_us;
        strings_add_all(row, format_figure(us / unit.microseconds).text, NULL);
        has_figure |= is_sampled;
    }
    if (has_figure)
        text_table_add(table, row);
}

/* Returns the largest time, in any variant, whose name is not yet in `names`; or NULL. */
static const Metric *next_largest(const GPtrArray *variants, bool of_functions,
                                  const GPtrArray *names)
{
    const Metric *largest = NULL;
    FOR_EACH (const VariantProfile, variant, variants)
        FOR_EACH (const Metric, time, breakdown_of(variant, of_functions)->times)
            if ((!largest || time->value > largest->value) && !strings_contain(names, time->name))
                largest = time;
    return largest;
}

static void add_largest_times(TextTable *table, const GPtrArray *variants, bool of_functions,
                              TimeUnit unit)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    for (const Metric *time;
         names->len < MOST_TIMES && (time = next_largest(variants, of_functions, names));)
        strings_add_once(names, time->name);
    FOR_EACH (const char, name, names) {
        g_autofree char *label = frame_label(name);
        g_autofree char *indented = g_strconcat("- ", label, NULL);
        add_time_row(table, indented, name, variants, of_functions, unit);
    }
}

static void add_times(Document *document, const CellProfile *cell, const GPtrArray *variants,
                      bool lists_names)
{
    const TimeUnit unit = profile_time_unit(cell);
    g_autofree char *heading = g_strdup_printf("%s per %s", unit.name, cell->unit_of_work);
    g_autoptr(TextTable) table = table_of_variants(heading, variants);
    add_time_row(table, "all wait events and CPU", NULL, variants, false, unit);
    if (lists_names)
        add_largest_times(table, variants, false, unit);
    add_time_row(table, "all functions", NULL, variants, true, unit);
    if (lists_names)
        add_largest_times(table, variants, true, unit);
    if (table->rows->len == 1)
        return;
    page_gap(document->page);
    document->style->wide_table(document->page, table);
}

/* The times and bytes of an operation follow its count, and are shown if that is. */
static void add_io(Document *document, const CellProfile *cell, const GPtrArray *variants)
{
    g_autofree char *heading = g_strconcat("I/O per ", cell->unit_of_work, NULL);
    g_autoptr(TextTable) table = table_of_variants(heading, variants);
    bool is_shown = false;
    bool shows_disk = false;
    for (const IoFigure *figure = io_figures; figure->name; figure++) {
        g_autoptr(GPtrArray) row = list_new(g_free);
        strings_add(row, "%s%s%s", figure->label, *figure->unit ? ", " : "", figure->unit);
        double most = NAN;
        FOR_EACH (const VariantProfile, variant, variants) {
            const double value = metrics_get(variant->io, figure->name);
            strings_add_all(row, format_figure(value).text, NULL);
            most = fmax(most, value);
        }
        if (!*figure->unit)
            is_shown = document->style->brief ? most >= LEAST_BRIEF_IO : most > 0;
        if (!is_shown || !isfinite(most))
            continue;
        text_table_add(table, row);
        shows_disk |= g_str_has_prefix(figure->name, DISK_FIGURE_PREFIX);
    }
    if (table->rows->len == 1)
        return;
    page_gap(document->page);
    document->style->wide_table(document->page, table);
    if (shows_disk)
        document_paragraph(
            document,
            "The whole disk's figures include every other program, and so may differ by chance.");
}

static void add_means(Document *document, const CellProfile *cell, bool lists_names)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    FOR_EACH (VariantProfile, variant, cell->variants)
        if (document_shows_profile(document, cell, variant) && variants->len < MOST_COLUMNS)
            g_ptr_array_add(variants, variant);
    if (variants->len == 0)
        return;
    g_autofree char *name = cell_name(cell->cell);
    g_autofree char *title = g_strdup_printf("Means without a test (%s)", name);
    document->style->part(document, title);
    add_times(document, cell, variants, lists_names);
    add_io(document, cell, variants);
    document_end_part(document);
}

static bool has_tests(const GPtrArray *changes)
{
    FOR_EACH (const ProfileChange, change, changes)
        if (!isnan(change->p_adjusted))
            return true;
    return false;
}

static char *describe_outcome(const Profile *profile)
{
    if (count_differences(profile->waits) + count_differences(profile->functions) > 0)
        return g_strdup(
            " It names a wait event or a function only if its change survives the "
            "correction for their number. \"" WAIT_NONE "\" is the time in which a session "
            "reports no wait. A function's time leaves out the functions that it calls.");
    const bool of_waits = has_tests(profile->waits);
    const bool of_functions = has_tests(profile->functions);
    if (!of_waits && !of_functions)
        return g_strdup("");
    return g_strdup_printf(" No %s is shown to differ between the variants. To look for a smaller "
                           "change, add rounds with `labrun extend --profile`.",
                           !of_functions ? "wait event"
                           : of_waits    ? "wait event and no function"
                                         : "function");
}

void document_profile(Document *document)
{
    const Profile *profile = document->results->profile;
    if (!profile)
        return;
    document->style->section(document, "profile", "Where the time goes");
    g_autofree char *outcome = describe_outcome(profile);
    document_paragraph(document, "This section comes from %s, on which no verdict rests.%s",
                       format_count(profile->planned_rounds, "profiled round").text, outcome);
    add_comparisons(document);
    /* In a mail, a name without a test beside it would be taken for a cause. */
    const bool is_tested = has_tests(profile->waits) || has_tests(profile->functions);
    FOR_EACH (const CellProfile, cell, profile->cells)
        add_means(document, cell, !document->style->brief || !is_tested);
    document_list(document, profile->notes);
}
