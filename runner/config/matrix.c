#include "config/matrix.h"

#include <math.h>

#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "config/question.h"
#include "config/workload_versions.h"
#include "yaml/yaml_file.h"

#define LONGEST_NAME 64
#define MOST_WORKLOADS 100
#define MOST_VARIANTS 1000
#define SHORTEST_SLICE_SECONDS 0.01
#define LONGEST_SLICE_SECONDS 10.0
#define USUAL_PROFILE_ROUNDS 6
#define MOST_DEFAULT_PROFILE_ROUNDS 12

bool matrix_takes_name(const char *name)
{
    return g_regex_match_simple("^[^/[:cntrl:]]{1," G_STRINGIFY(LONGEST_NAME) "}\\z", name, 0, 0);
}

static void check_name(Fields *fields, const Node *named, const char *what)
{
    if (!matrix_takes_name(named->key))
        error_set_at(fields_error(fields), named->at,
                     "\"%s\" cannot name a %s" HINT "use 1 to %d characters, and no slash",
                     named->key, what, LONGEST_NAME);
}

/* Each level is checked alone, so that a mistake shows even where it is overridden or excluded. */
static void check_factor(Fields *fields, const Node *factor, Matrix *matrix)
{
    check_name(fields, factor, "factor");
    if (factor->kind != NODE_MAP || factor->children->len == 0) {
        error_set_at(fields_error(fields), factor->at,
                     "the factor %s needs a map of levels" HINT
                     "give each a name and its settings: `small: {postgres: {work_mem: 4MB}}`",
                     factor->key);
        matrix->variants_unknown = true;
        return;
    }
    FOR_EACH (Node, level, factor->children) {
        if (mistakes_overflow(fields->mistakes))
            return;
        check_name(fields, level, "level");
        Fields level_fields = fields_open(level, "a level");
        settings_free(settings_read(&level_fields));
        postgres_conf_read(&level_fields, matrix->confs);
        level_check_workloads(&level_fields, matrix->document);
        if (!fields_close_all(&level_fields, fields->mistakes))
            g_ptr_array_add(matrix->flawed, level);
    }
}

static void read_factors(Fields *fields, Matrix *matrix)
{
    matrix->factors = field_map(fields, "factors");
    if (matrix->factors && matrix->factors->children->len > 0) {
        FOR_EACH (const Node, factor, matrix->factors->children)
            check_factor(fields, factor, matrix);
        return;
    }
    matrix->variants_unknown = true;
    const bool is_reported = node_get(matrix->document, "factors")
                                 ? !matrix->factors
                                 : node_misspells(matrix->document, "factors");
    if (!is_reported)
        error_set_at(fields_error(fields), (matrix->factors ?: matrix->document)->at,
                     "the matrix has no factors" HINT
                     "the smallest matrix is `factors: {run: {a: {}, b: {}}}`");
}

static bool check_exclusion(Fields *parent, Node *rule, const Node *factors)
{
    Fields fields = fields_open(rule, "an entry of exclude");
    FOR_EACH (const Node, factor, factors->children) {
        g_autoptr(GPtrArray) names = list_new(g_free);
        const Node *node = field_texts(&fields, factor->key, names);
        FOR_EACH (const char, name, names) {
            if (node_get(factor, name))
                continue;
            g_autoptr(GPtrArray) levels = node_keys(factor);
            g_autofree char *hint = suggestion(name, levels, "levels");
            error_set_at(fields_error(&fields), node->at, "%s has no level \"%s\"" HINT "%s",
                         factor->key, name, hint);
        }
    }
    return fields_close_all(&fields, parent->mistakes);
}

static void read_exclusions(Fields *fields, Matrix *matrix)
{
    matrix->exclude = field_any(fields, "exclude");
    g_autoptr(GPtrArray) rules = node_items(matrix->exclude);
    if (matrix->variants_unknown)
        return;
    matrix->variants_unknown = node_misspells(matrix->document, "exclude");
    FOR_EACH (Node, rule, rules)
        if (!mistakes_overflow(fields->mistakes) && !check_exclusion(fields, rule, matrix->factors))
            matrix->variants_unknown = true;
}

/* The results know a metric by its name alone. `judged` is checked even if no workload uses it. */
static void check_metrics(Fields *fields, const Node *judged, const GPtrArray *workloads)
{
    g_autoptr(GPtrArray) all = metric_list_new();
    FOR_EACH (const Workload, workload, workloads)
        FOR_EACH (const MetricKind, kind, workload->metrics)
            if (!metric_kinds_agree(metric_list_add(all, kind), kind))
                error_set_at(fields_error(fields),
                             node_get(node_get(fields->map, "workloads"), workload->name)->at,
                             "the metric %s has another unit or direction in an earlier "
                             "workload" HINT "make the two agree, or give them different names",
                             kind->name);
    if (judged && workloads->len > 0 && !metric_list_find(all, judged->text))
        value_metric(fields, judged, workloads->pdata[0]);
}

static void find_workloads(Fields *fields, Matrix *matrix)
{
    Node *workloads = field_map(fields, "workloads");
    if (!workloads)
        return;
    if (workloads->children->len > MOST_WORKLOADS) {
        error_set_at(fields_error(fields), workloads->at,
                     "the matrix has more than %d workloads" HINT "split it into smaller matrices",
                     MOST_WORKLOADS);
        return;
    }
    matrix->declared = workloads;
    FOR_EACH (const Node, node, workloads->children)
        check_name(fields, node, "workload");
}

static bool is_word(const Node *node, const char *word)
{
    return g_ascii_strcasecmp(node->text, word) == 0;
}

static void read_rounds(Fields *fields, Matrix *matrix)
{
    const Node *node = field_any(fields, "rounds");
    if (!node || !value_is_text(fields, node, "rounds"))
        return;
    int64_t count = FEWEST_SEQUENTIAL_ROUNDS;
    matrix->has_auto_rounds = is_word(node, "auto");
    if (matrix->has_auto_rounds ||
        (parse_integer(node->text, &count) && count >= 1 && count <= MOST_ROUNDS))
        matrix->rounds = (int)count;
    else
        error_set_at(fields_error(fields), node->at,
                     "rounds: \"%s\" is not a valid count" HINT
                     "write a whole number from 1 to %d, or auto",
                     node->text, MOST_ROUNDS);
}

static void read_budget(Fields *fields, Matrix *matrix)
{
    const Node *node = field_duration(fields, "budget", &matrix->budget_seconds);
    if (node && matrix->budget_seconds <= 0)
        error_set_at(fields_error(fields), node->at,
                     "budget: \"%s\" leaves no time for a round" HINT
                     "write the longest that you would wait, such as 30min",
                     node->text);
}

int default_profile_rounds(int judged_rounds)
{
    return MIN(judged_rounds ?: USUAL_PROFILE_ROUNDS, MOST_DEFAULT_PROFILE_ROUNDS);
}

static void read_profile(Fields *fields, Matrix *matrix)
{
    int rounds = default_profile_rounds(matrix->has_auto_rounds ? 0 : matrix->rounds);
    bool is_on = field_count(fields, "profile_rounds", (Range){1, MOST_PROFILE_ROUNDS}, &rounds);
    field_switch(fields, "profile", &is_on);
    matrix->profile_rounds = is_on ? rounds : 0;
}

static void read_slice(Fields *fields, Matrix *matrix)
{
    matrix->slice_mode = matrix->has_auto_rounds ? SLICE_AUTO : SLICE_OFF;
    const Node *node = field_any(fields, "slice");
    if (!node || !value_is_text(fields, node, "slice"))
        return;
    bool is_on;
    double seconds;
    if (is_word(node, "auto")) {
        matrix->slice_mode = SLICE_AUTO;
    } else if (parse_switch(node->text, &is_on) && !is_on) {
        matrix->slice_mode = SLICE_OFF;
    } else if (parse_duration(node->text, &seconds) && seconds >= SHORTEST_SLICE_SECONDS &&
               seconds <= LONGEST_SLICE_SECONDS) {
        matrix->slice_mode = SLICE_FIXED;
        matrix->slice_ms = (int)lround(seconds * 1000);
    } else {
        error_set_at(fields_error(fields), node->at,
                     "slice: \"%s\" is not valid" HINT
                     "write off, auto, or a time from 10ms to 10s, such as 100ms",
                     node->text);
    }
}

/* Tells whether an unknown key may be meant as a setting. `known` lists the settings first. */
static bool has_stray_setting(const Node *document, const GPtrArray *known, unsigned setting_count)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (unsigned i = setting_count; i < known->len; i++)
        g_ptr_array_add(others, known->pdata[i]);
    FOR_EACH (const Node, child, document->children)
        if (!strings_contain(known, child->key) && !g_str_has_prefix(child->key, "x-") &&
            !closest_word(child->key, others))
            return true;
    return false;
}

static void read_matrix(Matrix *matrix, Mistakes *mistakes)
{
    Fields fields = fields_open(matrix->document, "a matrix");
    settings_free(settings_read(&fields));
    postgres_conf_read(&fields, matrix->confs);
    const bool has_flawed_setting = mistakes_count(fields.mistakes) > 0;
    const unsigned setting_count = fields.known->len;
    matrix->top = node_new(NODE_MAP, matrix->document->at);
    FOR_EACH (const Node, child, matrix->document->children)
        if (strings_contain(fields.known, child->key))
            node_set(matrix->top, child->key, node_copy(child));

    field_text(&fields, "description", &matrix->description);
    read_rounds(&fields, matrix);
    read_budget(&fields, matrix);
    read_slice(&fields, matrix);
    read_profile(&fields, matrix);
    field_percent(&fields, "margin", &matrix->margin_pct);
    const char *reboot = NULL;
    field_word(&fields, "reboot", ARGV("trial", "measurement"), &reboot);
    matrix->reboots_each_measurement = streq(reboot, "measurement");
    field_any(&fields, "quick");
    const Node *metric = field_any(&fields, "metric");
    find_workloads(&fields, matrix);
    read_factors(&fields, matrix);
    read_exclusions(&fields, matrix);
    workload_versions_read(matrix, metric, &fields);
    if (matrix->workloads->len > 0)
        check_metrics(&fields, metric, matrix->workloads);
    if (has_flawed_setting || has_stray_setting(matrix->document, fields.known, setting_count))
        g_ptr_array_add(matrix->flawed, matrix->top);
    fields_close_all(&fields, mistakes);
}

/* The default workload is written into the document, where --set and --duration can address it. */
static void add_default_workload(Node *document)
{
    const Node *given = node_get(document, "workloads");
    if (given && (given->kind == NODE_TEXT || given->children->len > 0))
        return;
    Node *workloads = node_new(NODE_MAP, document->at);
    node_set(workloads, "read", node_new(NODE_MAP, document->at));
    node_set(document, "workloads", workloads);
}

static Matrix *matrix_from(const Node *document, const Overrides *overrides, Mistakes *mistakes)
{
    g_autoptr(Matrix) matrix = g_new(Matrix, 1);
    *matrix = (Matrix){
        .name = lookup_name_of(document->at.file),
        .rounds = 6,
        .budget_seconds = 3600,
        .margin_pct = 2,
        .has_quick = node_get(document, "quick") != NULL,
        .quick = overrides->quick && node_get(document, "quick"),
        .workloads = g_ptr_array_new(),
        .document = node_copy(document),
        .confs = list_new(postgres_conf_free),
        .flawed = g_ptr_array_new(),
    };
    add_default_workload(matrix->document);
    if (!overrides_apply(matrix->document, overrides, mistakes_next(mistakes)))
        return NULL;
    read_matrix(matrix, mistakes);
    return g_steal_pointer(&matrix);
}

Matrix *matrix_read(const char *path, const Overrides *overrides, Mistakes *mistakes)
{
    g_autoptr(Node) document = path ? yaml_load(path, mistakes_next(mistakes))
                                    : question_document(overrides, mistakes_next(mistakes));
    if (!document)
        return NULL;
    if (document->kind != NODE_MAP) {
        error_set_at(mistakes_next(mistakes), document->at,
                     "this is not a matrix" HINT "a matrix is a YAML map with the key `factors`");
        return NULL;
    }

    Matrix *matrix = matrix_from(document, overrides, mistakes);
    /* The `quick` section is checked on every run, so that its mistakes show at once. */
    if (matrix && !matrix->variants_unknown && !overrides->quick && node_get(document, "quick")) {
        Overrides with_quick = *overrides;
        with_quick.quick = true;
        Matrix *quick = matrix_from(document, &with_quick, mistakes);
        g_clear_pointer(&quick, matrix_free);
    }
    return matrix;
}

Matrix *matrix_load(const char *path, const Overrides *overrides, GError **error)
{
    g_autoptr(Mistakes) mistakes = mistakes_new();
    g_autoptr(Matrix) matrix = matrix_read(path, overrides, mistakes);
    return mistakes_report(mistakes, error) ? g_steal_pointer(&matrix) : NULL;
}

void matrix_free(Matrix *matrix)
{
    g_free(matrix->name);
    g_free(matrix->description);
    g_ptr_array_unref(matrix->workloads);
    g_ptr_array_unref(matrix->confs);
    g_clear_pointer(&matrix->versions, workload_versions_free);
    g_ptr_array_unref(matrix->flawed);
    node_free(matrix->document);
    g_clear_pointer(&matrix->top, node_free);
    g_free(matrix);
}

static GPtrArray *combination(const Node *factors, unsigned number)
{
    GPtrArray *levels = g_ptr_array_new();
    for (unsigned i = factors->children->len; i-- > 0;) {
        const GPtrArray *choices = ((const Node *)factors->children->pdata[i])->children;
        g_ptr_array_insert(levels, 0, choices->pdata[number % choices->len]);
        number /= choices->len;
    }
    return levels;
}

GPtrArray *matrix_combinations(const Matrix *matrix, GError **error)
{
    const Node *factors = matrix->factors;
    unsigned count = 1;
    FOR_EACH (const Node, factor, factors->children) {
        count *= factor->children->len;
        if (count > MOST_VARIANTS) {
            error_set_at(error, factor->at,
                         "with the factor %s, the matrix has more than %d variants" HINT
                         "split it into smaller matrices",
                         factor->key, MOST_VARIANTS);
            return NULL;
        }
    }
    GPtrArray *combinations = list_new(g_ptr_array_unref);
    for (unsigned number = 0; number < count; number++)
        g_ptr_array_add(combinations, combination(factors, number));
    return combinations;
}

static bool rule_matches(const Node *rule, const Node *factors, const GPtrArray *levels)
{
    for (unsigned i = 0; i < levels->len; i++) {
        const Node *factor = factors->children->pdata[i];
        const Node *level = levels->pdata[i];
        Node *wanted = node_get(rule, factor->key);
        bool named = !wanted;
        g_autoptr(GPtrArray) names = node_items(wanted);
        FOR_EACH (const Node, name, names)
            named |= streq(name->text, level->key);
        if (!named)
            return false;
    }
    return rule->children->len > 0;
}

bool matrix_excludes(const Matrix *matrix, const GPtrArray *levels)
{
    g_autoptr(GPtrArray) rules = node_items(matrix->exclude);
    FOR_EACH (const Node, rule, rules)
        if (rule_matches(rule, matrix->factors, levels))
            return true;
    return false;
}

void matrix_exclude(Matrix *matrix, const GPtrArray *levels)
{
    const Position at = matrix->document->at;
    if (!matrix->exclude || matrix->exclude->kind != NODE_LIST) {
        Node *list = node_new(NODE_LIST, at);
        if (matrix->exclude && matrix->exclude->kind == NODE_MAP) {
            Node *only_rule = node_copy(matrix->exclude);
            g_clear_pointer(&only_rule->key, g_free);
            g_ptr_array_add(list->children, only_rule);
        }
        node_set(matrix->document, "exclude", list);
        matrix->exclude = list;
    }

    Node *rule = node_new(NODE_MAP, at);
    for (unsigned i = 0; i < levels->len; i++) {
        const Node *factor = matrix->factors->children->pdata[i];
        const Node *level = levels->pdata[i];
        node_set(rule, factor->key, node_new_text(level->key, at));
    }
    g_ptr_array_add(matrix->exclude->children, rule);
}

Node *matrix_combine(const Matrix *matrix, const GPtrArray *levels, GError **error)
{
    g_autoptr(Node) of_levels = node_new(NODE_MAP, matrix->top->at);
    FOR_EACH (const Node, level, levels) {
        Conflict conflict;
        if (node_find_conflict(of_levels, level, &conflict)) {
            g_autofree char *other = position_text(conflict.first->at);
            error_set_at(error, conflict.second->at,
                         "two factors set %s differently, here and at %s" HINT
                         "set it in one factor only, or put this combination under `exclude`",
                         conflict.second->key, other);
            return NULL;
        }
        node_merge(of_levels, level);
    }
    Node *combined = node_copy(matrix->top);
    node_merge(combined, of_levels);
    const PostgresConf *conf = postgres_conf_of(matrix->confs, combined);
    if (conf)
        postgres_conf_apply(conf, combined);
    return combined;
}

/* Returns the server settings that a level brings, by itself or by its choice of a file. */
static Node *server_settings_of(const Matrix *matrix, const Node *level, bool chooses_conf)
{
    g_autoptr(Node) settings = node_copy(chooses_conf ? matrix->top : level);
    const PostgresConf *conf = NULL;
    if (chooses_conf && level->kind == NODE_MAP) {
        node_merge(settings, level);
        conf = postgres_conf_of(matrix->confs, settings);
    }
    if (conf)
        postgres_conf_apply(conf, settings);
    const Node *postgres = node_get(settings, "postgres");
    return postgres && postgres->kind == NODE_MAP ? node_copy(postgres)
                                                  : node_new(NODE_MAP, level->at);
}

static bool is_alike_in_all(const GPtrArray *maps, const Node *setting)
{
    FOR_EACH (const Node, map, maps) {
        const Node *other = node_get(map, setting->key);
        if (!other || !setting->text || !streq(other->text, setting->text))
            return false;
    }
    return maps->len > 1;
}

GPtrArray *matrix_varied_settings(const Matrix *matrix)
{
    GPtrArray *names = list_new(g_free);
    FOR_EACH (const Node, factor, matrix->factors->children) {
        bool chooses_conf = false;
        FOR_EACH (const Node, level, factor->children)
            chooses_conf |= node_get(level, POSTGRES_CONF_KEY) != NULL;
        g_autoptr(GPtrArray) maps = list_new(node_free);
        FOR_EACH (const Node, level, factor->children)
            g_ptr_array_add(maps, server_settings_of(matrix, level, chooses_conf));
        FOR_EACH (const Node, map, maps)
            FOR_EACH (const Node, setting, map->children)
                if (!strings_contain(names, setting->key) && !is_alike_in_all(maps, setting))
                    strings_add_once(names, setting->key);
    }
    return names;
}
