/* The profile for other programs: as JSON, and as folded stacks. */
#include "report/profile_section.h"

#include <math.h>

#include "report/report.h"

#define MOST_LISTED_FUNCTIONS 50

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static json_t *function_json(const char *name)
{
    g_autofree char *function = frame_function(name);
    return json_text(function);
}

static void set_name(json_t *object, const char *name, bool is_function)
{
    set(object, "name", function_json(name));
    if (is_function)
        set(object, "kernel", json_boolean(frame_is_in_kernel(name)));
}

static void set_place(json_t *object, const VariantResult *variant, const Cell *cell)
{
    set(object, "variant", json_text(variant->record->name));
    set(object, "workload", json_text(cell->workload));
    set(object, "scale", json_positive(cell->scale));
    set(object, "clients", json_positive(cell->clients));
}

static json_t *callers_json(const GPtrArray *callers)
{
    if (!callers)
        return json_null();
    json_t *array = json_array();
    FOR_EACH (const char, caller, callers)
        json_array_append_new(array, function_json(caller));
    return array;
}

static json_t *changes_json(const Results *results, const GPtrArray *changes, bool of_functions)
{
    json_t *array = json_array();
    FOR_EACH (const ProfileChange, change, changes) {
        json_t *object = json_object();
        set_name(object, change->name, of_functions);
        set_place(object, change->variant, change->cell);
        set(object, "baseline", json_text(results->baseline->name));
        set(object, "n", json_integer(change->time.n));
        set(object, "variant_us_per_tx", json_figure(change->time.subject));
        set(object, "baseline_us_per_tx", json_figure(change->time.baseline));
        set(object, "change_us_per_tx", json_figure(change->time.change));
        set(object, "low_us_per_tx", json_figure(change->time.low));
        set(object, "high_us_per_tx", json_figure(change->time.high));
        set(object, "p_adjusted", json_figure(change->p_adjusted));
        set(object, "differs", json_boolean(change->differs));
        if (of_functions)
            set(object, "callers", callers_json(change->callers));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *times_json(const GPtrArray *times, bool of_functions)
{
    json_t *array = json_array();
    FOR_EACH (const Metric, time, times) {
        if (of_functions && json_array_size(array) == MOST_LISTED_FUNCTIONS)
            break;
        json_t *object = json_object();
        set_name(object, time->name, of_functions);
        set(object, "us_per_tx", json_figure(time->value));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *variant_json(const CellProfile *cell, const VariantProfile *variant)
{
    json_t *io = json_object();
    for (const IoFigure *figure = io_figures; figure->name; figure++)
        set(io, figure->name, json_figure(metrics_get(variant->io, figure->name)));
    json_t *object = json_object();
    set_place(object, variant->variant, cell->cell);
    set(object, "n", json_integer(variant->rounds));
    set(object, "per", json_text(cell->unit_of_work));
    set(object, "waits_us_per_tx", json_figure(variant->waits.total_us));
    set(object, "functions_us_per_tx", json_figure(variant->functions.total_us));
    set(object, "perf_event", json_text(variant->perf_event));
    set(object, "kernel_pct", json_figure(variant->kernel_pct));
    set(object, "unnamed_pct", json_figure(variant->unnamed_pct));
    set(object, "waits", times_json(variant->waits.times, false));
    set(object, "functions", times_json(variant->functions.times, true));
    set(object, "io", io);
    return object;
}

json_t *profile_json(const Results *results)
{
    const Profile *profile = results->profile;
    if (!profile)
        return json_null();
    json_t *variants = json_array();
    FOR_EACH (const CellProfile, cell, profile->cells)
        FOR_EACH (const VariantProfile, variant, cell->variants)
            json_array_append_new(variants, variant_json(cell, variant));
    json_t *object = json_object();
    set(object, "rounds", json_integer(profile->planned_rounds));
    set(object, "design",
        json_text(campaign_design_name(profile->is_sequential ? DESIGN_SEQUENTIAL : DESIGN_FIXED)));
    set(object, "planned_trials", json_integer(profile->planned_trials));
    set(object, "good_trials", json_integer(profile->good_trials));
    set(object, "notes", json_texts(profile->notes));
    set(object, "waits", changes_json(results, profile->waits, false));
    set(object, "functions", changes_json(results, profile->functions, true));
    set(object, "variants", variants);
    return object;
}

/* The format has no escapes, so a name must hold neither the separator nor the end of a line. */
static void append_frame(GString *stack, const char *name)
{
    g_autofree char *text = page_printable(name);
    g_string_append_printf(stack, "%s%s", stack->len ? FRAME_SEPARATOR : "",
                           g_strdelimit(text, FRAME_SEPARATOR, ':'));
}

static void fold(GString *page, GString *stack, const Frame *frame)
{
    if (frame->self_us > 0)
        g_string_append_printf(page, "%s %.0f\n", stack->str, fmax(1000 * frame->self_us, 1));
    const size_t length = stack->len;
    for (const Frame *callee = frame->callees; callee; callee = callee->next) {
        append_frame(stack, callee->name);
        fold(page, stack, callee);
        g_string_truncate(stack, length);
    }
}

char *report_folded(const Results *results)
{
    GString *page = g_string_new(NULL);
    const GPtrArray *cells = results->profile->cells;
    FOR_EACH (const CellProfile, cell, cells) {
        g_autofree char *name = cell_name(cell->cell);
        FOR_EACH (const VariantProfile, variant, cell->variants) {
            g_autoptr(GString) stack = g_string_new(NULL);
            append_frame(stack, variant->variant->record->name);
            if (cells->len > 1)
                append_frame(stack, name);
            if (variant->stacks)
                fold(page, stack, variant->stacks);
        }
    }
    return g_string_free(page, false);
}

bool report_can_fold(const Results *results, GError **error)
{
    const Profile *profile = results->profile;
    if (!profile)
        return fail(error, ERROR_INPUT,
                    "the campaign has no stacks to fold, because it was not profiled" HINT
                    "`labrun extend DIR --profile` adds a profile");
    FOR_EACH (const CellProfile, cell, profile->cells)
        FOR_EACH (const VariantProfile, variant, cell->variants)
            if (variant->stacks)
                return true;
    return fail(error, ERROR_INPUT,
                "the campaign's profile has no stacks to fold" HINT
                "the section \"Where the time goes\" of its report says why");
}
