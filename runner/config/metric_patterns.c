#include "config/metric_patterns.h"

#include "base/process.h"
#include "base/text.h"

#define NAME_PATTERN "^[A-Za-z][A-Za-z0-9_]{0,31}\\z"
#define UNIT_PATTERN "^\\P{C}{0,16}\\z"
#define EXAMPLE "{pattern: '([\\d.]+) per second', better: higher, unit: 1/s}"
/* Programs that draw a progress bar end its lines with a carriage return. */
#define PATTERN_FLAGS (G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF)

static const char *const takes[] = {"only", "first", "last", "sum", "mean", NULL};
static const char *const directions[] = {
    [BETTER_HIGHER] = "higher", [BETTER_LOWER] = "lower", [BETTER_NEITHER] = "neither", NULL};

bool metric_comes_from_driver(const char *name)
{
    return g_strv_contains(ARGV(METRIC_TPS, METRIC_LATENCY, METRIC_LATENCY_P50, METRIC_LATENCY_P95,
                                METRIC_LATENCY_P99, METRIC_LATENCY_P999, METRIC_LATENCY_SAMPLES,
                                METRIC_TRANSACTIONS, METRIC_FAILED, METRIC_TIME),
                           name);
}

/* Returns the index of the key's value among `words`, or -1 if the key is absent or bad. */
static int field_choice(Fields *fields, const char *key, const char *const *words)
{
    const char *word = NULL;
    field_word(fields, key, words, &word);
    for (int index = 0; words[index]; index++)
        if (words[index] == word)
            return index;
    return -1;
}

/* A metric is a column of the CSV report, beside these. */
static bool names_a_column(const char *name)
{
    return g_str_has_prefix(name, "factor_") ||
           g_strv_contains(ARGV("variant", "round", "attempt", "machine", "status", "reason",
                                "workload", "scale", "clients", "repeat", "slice_ms"),
                           name);
}

static bool check_name(Fields *fields, const Node *entry)
{
    const char *name = entry->key;
    if (!g_regex_match_simple(NAME_PATTERN, name, 0, 0))
        return fail_at(fields_error(fields), entry->at,
                       "metrics: \"%s\" cannot name a metric" HINT
                       "write a letter, and then up to 31 letters, digits and _",
                       name);
    if (names_a_column(name) || (metric_kind(name) && !metric_comes_from_driver(name)))
        return fail_at(fields_error(fields), entry->at,
                       "metrics: labrun records %s itself" HINT "choose another name, as in own_%s",
                       name, name);
    return true;
}

static GRegex *read_pattern(Fields *fields, const Node *entry)
{
    g_autofree char *text = NULL;
    const Node *node = field_text(fields, "pattern", &text);
    if (!node_get(entry, "pattern"))
        error_set_at(fields_error(fields), entry->at,
                     "the metric %s has no pattern" HINT "write %s: %s", entry->key, entry->key,
                     EXAMPLE);
    if (!node)
        return NULL;

    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) regex = g_regex_new(text, PATTERN_FLAGS, 0, &error);
    if (!regex)
        error_set_at(fields_error(fields), node->at,
                     "the pattern of %s is not a regular expression: %s" HINT
                     "write it as for Perl, between single quotes, with \\( for a parenthesis",
                     entry->key, error->message);
    else if (g_regex_get_capture_count(regex) != 1)
        error_set_at(fields_error(fields), node->at,
                     "the pattern of %s has %d groups, and needs one" HINT
                     "put the figure in parentheses, as in ([\\d.]+), and write any other group as "
                     "(?:...)",
                     entry->key, g_regex_get_capture_count(regex));
    else
        return g_steal_pointer(&regex);
    return NULL;
}

/* People spell the unit of a throughput in many ways. */
static bool has_unit(const MetricKind *kind, const char *unit)
{
    return g_ascii_strcasecmp(kind->unit, unit) == 0 ||
           (kind->is_throughput && g_regex_match_simple("/s(ec(ond)?)?\\z", unit, 0, 0));
}

static const MetricKind *read_kind(Fields *fields, const Node *entry, GPtrArray *own_metrics)
{
    g_autofree char *unit = NULL;
    const Node *unit_node = field_text(fields, "unit", &unit);
    const int better = field_choice(fields, "better", directions);
    if (!check_name(fields, entry))
        return NULL;

    const MetricKind *built_in = metric_kind(entry->key);
    if (built_in) {
        if ((unit && !has_unit(built_in, unit)) || (better >= 0 && better != (int)built_in->better))
            error_set_at(fields_error(fields), entry->at,
                         "%s is a built-in metric, with {unit: '%s', better: %s}" HINT
                         "leave out `unit` and `better` if that is what the command prints, and "
                         "otherwise choose another name",
                         entry->key, built_in->unit, directions[built_in->better]);
        return built_in;
    }

    if (unit_node && !g_regex_match_simple(UNIT_PATTERN, unit, 0, 0))
        error_set_at(fields_error(fields), unit_node->at,
                     "the unit of %s is not one line of up to 16 characters" HINT
                     "write a short one, such as ms or MB/s",
                     entry->key);
    if (!node_get(entry, "better"))
        error_set_at(fields_error(fields), entry->at,
                     "the metric %s does not say which direction is better" HINT
                     "add `better: higher` or `better: lower`",
                     entry->key);
    const MetricKind own = {.name = entry->key,
                            .label = entry->key,
                            .unit = unit ?: "",
                            .better = better < 0 ? BETTER_NEITHER : (Better)better,
                            .comparable = true,
                            .explains = true,
                            .brief = true};
    return metric_list_add(own_metrics, &own);
}

static void pattern_free(MetricPattern *pattern)
{
    g_regex_unref(pattern->regex);
    g_free(pattern);
}

static void read_entry(Fields *parent, Node *entry, GPtrArray *own_metrics, GPtrArray *patterns)
{
    if (entry->kind != NODE_MAP) {
        error_set_at(fields_error(parent), entry->at,
                     "the metric %s is not a map" HINT "write %s: %s", entry->key, entry->key,
                     EXAMPLE);
        return;
    }
    Fields fields = fields_open(entry, "a metric");
    g_autoptr(GRegex) regex = read_pattern(&fields, entry);
    const MetricKind *kind = read_kind(&fields, entry, own_metrics);
    const int take = field_choice(&fields, "take", takes);
    fields_close_into(&fields, parent);
    if (!regex || !kind)
        return;
    const MetricPattern pattern = {kind, g_steal_pointer(&regex),
                                   take < 0 ? TAKE_ONLY : (Take)take};
    g_ptr_array_add(patterns, g_memdup2(&pattern, sizeof pattern));
}

GPtrArray *metric_patterns_read(Fields *fields, GPtrArray *own_metrics)
{
    GPtrArray *patterns = list_new(pattern_free);
    const Node *map = field_map(fields, "metrics");
    if (map)
        FOR_EACH (Node, entry, map->children)
            if (!g_str_has_prefix(entry->key, "x-"))
                read_entry(fields, entry, own_metrics, patterns);

    const Node *command = node_get(fields->map, "command");
    if (command && (map ? map->children->len == 0 : !node_get(fields->map, "metrics")))
        error_set_at(fields_error(fields), command->at,
                     "a workload with `command` needs `metrics`, to read its output" HINT
                     "add, say, metrics: {rate: %s}",
                     EXAMPLE);
    return patterns;
}
