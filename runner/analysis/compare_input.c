#include "analysis/compare_input.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

bool conditions_equal(const Conditions *a, const Conditions *b)
{
    return streq(a->variant, b->variant) && streq(a->workload, b->workload) &&
           streq(a->script, b->script) && streq(a->protocol, b->protocol) &&
           streq(a->timing, b->timing) && a->scale == b->scale && a->clients == b->clients;
}

static bool words_conflict(const char *a, const char *b)
{
    return a && b && !streq(a, b);
}

static bool counts_conflict(int a, int b)
{
    return a && b && a != b;
}

bool conditions_conflict(const Conditions *a, const Conditions *b)
{
    return words_conflict(a->variant, b->variant) || words_conflict(a->workload, b->workload) ||
           words_conflict(a->script, b->script) || words_conflict(a->protocol, b->protocol) ||
           words_conflict(a->timing, b->timing) || counts_conflict(a->scale, b->scale) ||
           counts_conflict(a->clients, b->clients);
}

char *conditions_describe(const Conditions *conditions)
{
    g_autoptr(GPtrArray) parts = list_new(g_free);
    if (conditions->variant)
        strings_add(parts, "variant %s", conditions->variant);
    if (conditions->workload)
        strings_add(parts, "workload %s", conditions->workload);
    if (conditions->script)
        strings_add(parts, "%s", conditions->script);
    if (conditions->scale)
        strings_add(parts, "scale %d", conditions->scale);
    if (conditions->clients)
        strings_add(parts, "%s", format_count(conditions->clients, "client").text);
    if (conditions->protocol && !streq(conditions->protocol, "simple"))
        strings_add(parts, "%s protocol", conditions->protocol);
    if (conditions->timing && *conditions->timing)
        strings_add(parts, "%s", conditions->timing);
    return strings_join(parts, ", ");
}

static void group_free(RunGroup *group)
{
    g_array_unref(group->values);
    g_free(group);
}

static void rejection_free(Rejection *rejection)
{
    g_free(rejection->file);
    g_free(rejection->reason);
    g_free(rejection);
}

Input *input_new(const char *name)
{
    Input *input = g_new(Input, 1);
    *input = (Input){
        .name = g_strdup(name),
        .groups = list_new(group_free),
        .rejected = list_new(rejection_free),
        .warnings = list_new(g_free),
        .words = g_string_chunk_new(KIB),
    };
    return input;
}

void input_free(Input *input)
{
    g_free(input->name);
    g_ptr_array_unref(input->groups);
    g_ptr_array_unref(input->rejected);
    g_ptr_array_unref(input->warnings);
    g_string_chunk_free(input->words);
    g_free(input);
}

static const char *keep(Input *input, const char *word)
{
    return word ? g_string_chunk_insert_const(input->words, word) : NULL;
}

RunGroup *input_group(Input *input, const Conditions *conditions)
{
    FOR_EACH (RunGroup, known, input->groups)
        if (conditions_equal(&known->conditions, conditions))
            return known;

    RunGroup *group = g_new(RunGroup, 1);
    *group = (RunGroup){
        .name = input->name,
        .conditions = {keep(input, conditions->variant), keep(input, conditions->workload),
                       keep(input, conditions->script), keep(input, conditions->protocol),
                       keep(input, conditions->timing), conditions->scale, conditions->clients},
        .values = g_array_new(false, false, sizeof(double)),
        .mean = NAN,
        .spread_pct = NAN,
    };
    g_ptr_array_add(input->groups, group);
    return group;
}

bool input_check_run_count(const char *file, unsigned count, GError **error)
{
    return count <= MOST_RUNS ||
           fail(error, ERROR_INPUT,
                "%s holds more than %d runs" HINT
                "give one tps for each run of pgbench, not one for each second or transaction",
                file, MOST_RUNS);
}

void input_add_run(Input *input, const Conditions *conditions, double value)
{
    g_array_append_val(input_group(input, conditions)->values, value);
}

void input_reject(Input *input, const char *file, int line, const char *reason)
{
    Rejection *rejection = g_new(Rejection, 1);
    *rejection = (Rejection){g_strdup(file), line, g_strdup(reason)};
    g_ptr_array_add(input->rejected, rejection);
}

void input_warn(Input *input, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *warning = g_strdup_vprintf(format, values);
    va_end(values);
    strings_add_once(input->warnings, warning);
}
