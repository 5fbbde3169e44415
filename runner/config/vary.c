#include "config/vary.h"

#include "base/file.h"
#include "base/process.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/units.h"
#include "config/matrix.h"
#include "config/postgres_conf.h"

#define OPTION_POSITION ((Position){VARY_OPTION, 0})
#define MOST_VALUES 1000
#define EXAMPLE "as in --vary shared_buffers=128MB,1GB"
/* As in ALTER SYSTEM, this word stands for no value. */
#define UNSET "default"

/* Returns the keys that may stand in a level. */
static GPtrArray *level_keys(void)
{
    Fields fields = fields_open(NULL, "a level");
    settings_free(settings_read(&fields));
    GPtrArray *keys = g_ptr_array_ref(fields.known);
    fields_close(&fields, NULL);
    strings_add_all(keys, POSTGRES_CONF_KEY, "workloads", NULL);
    return keys;
}

/* Refuses a name that is surely meant as no server setting. The server judges all others. */
static bool check_server_setting(const char *name, GError **error)
{
    if (g_strv_contains(ARGV("clients", "scale", "size", "rate"), name))
        return fail_at(error, OPTION_POSITION,
                       "%s is a key of a workload, and no server setting" HINT
                       "to measure each variant at several values, add "
                       "--set 'workloads.NAME.%s=[A, B]'",
                       name, name);
    if (g_strv_contains(ARGV("protocol", "script", "query", "setup", "threads", "cache"), name))
        return fail_at(error, OPTION_POSITION,
                       "%s is a key of a workload, and no server setting" HINT
                       "write --vary workloads.NAME.%s=A,B",
                       name, name);
    g_autoptr(GPtrArray) others = list_new(g_free);
    strings_add_all(others, "bindir", "ref", POSTGRES_CONF_KEY, NULL);
    const char *meant = closest_word(name, others);
    return !meant || fail_at(error, OPTION_POSITION,
                             "there is no setting \"%s\"" HINT "did you mean \"%s\"?", name, meant);
}

/* Returns the keys that lead from a level to the value. Any unknown name is a server setting's. */
static GStrv path_of(const char *name, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (streq(lower, "ref"))
        return g_strsplit("build.ref", ".", 2);
    g_autoptr(GPtrArray) keys = level_keys();
    g_autofree char *head = g_strndup(lower, strcspn(lower, "."));
    if (strings_contain(keys, head))
        return g_strsplit(streq(head, "postgres") ? lower : name, ".",
                          streq(head, "workloads") ? 3 : 2);
    return check_server_setting(lower, error) ? g_strdupv((char **)ARGV("postgres", lower)) : NULL;
}

char *vary_read_value(const char **place)
{
    const char *at = *place + strspn(*place, " ");
    const char quote = *at;
    if (quote != '\'' && quote != '"') {
        *place = at + strcspn(at, ",");
        return *place > at ? g_strchomp(g_strndup(at, (size_t)(*place - at))) : NULL;
    }
    g_autoptr(GString) value = g_string_new(NULL);
    for (at++; *at && (at[0] != quote || at[1] == quote); at += *at == quote ? 2 : 1)
        g_string_append_c(value, *at);
    *place = *at ? at + 1 + strspn(at + 1, " ") : at;
    return *at && strchr(",", **place) ? g_strdup(value->str) : NULL;
}

/* The messages here quote no value, since one may be a password. */
static GPtrArray *split_values(const char *name, const char *list, GError **error)
{
    g_autoptr(GPtrArray) values = list_new(g_free);
    for (const char *at = list; values->len == 0 || *at++ == ',';) {
        char *value = vary_read_value(&at);
        if (!value) {
            error_set_at(error, OPTION_POSITION,
                         "value %u of %s is missing, or its quotes are wrong" HINT
                         "put one comma between two values, and quote a value that is empty or "
                         "has a comma: --vary \"NAME='','a,b'\"",
                         values->len + 1, name);
            return NULL;
        }
        g_ptr_array_add(values, value);
    }
    if (values->len >= 2 && values->len <= MOST_VALUES)
        return g_steal_pointer(&values);
    error_set_at(error, OPTION_POSITION,
                 "%s has %s, and a comparison takes from 2 to %d" HINT
                 "separate the values by commas, with no spaces. `" UNSET
                 "` stands for not setting it, and --set gives all variants one value",
                 name, format_count(values->len, "value").text, MOST_VALUES);
    return NULL;
}

static bool takes_path(const char *key)
{
    return g_strv_contains(ARGV("bindir", POSTGRES_CONF_KEY), key);
}

/* A shell expands no ~ after a comma, and a saved matrix must find a bindir from any folder. */
static char *expand_value(const char *key, const char *value)
{
    g_autofree char *expanded = takes_path(key) && g_str_has_prefix(value, "~/")
                                    ? path_join(g_get_home_dir(), value + 2)
                                    : g_strdup(value);
    return streq(key, "bindir") && *value ? g_canonicalize_filename(expanded, NULL)
                                          : g_steal_pointer(&expanded);
}

static Node *level_new(const char *const *path, const char *value)
{
    Node *level = node_new(NODE_MAP, OPTION_POSITION);
    if (g_ascii_strcasecmp(value, UNSET) == 0)
        return level;
    Node *map = level;
    for (const char *const *key = path; key[1]; key++) {
        node_set(map, *key, node_new(NODE_MAP, OPTION_POSITION));
        map = node_get(map, *key);
    }
    g_autofree char *text = expand_value(path[0], value);
    node_set(map, path[g_strv_length((char **)path) - 1], node_new_text(text, OPTION_POSITION));
    return level;
}

/* Returns a path's part that lies `depth` places before its last one, or else its first part. */
static char *path_part(const char *path, unsigned depth)
{
    g_auto(GStrv) split = g_strsplit(path, "/", -1);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (char **part = split; *part; part++)
        if (**part && !streq(*part, ".") && !streq(*part, "bin"))
            g_ptr_array_add(parts, *part);
    return g_strdup(parts->len ? parts->pdata[parts->len - 1 - MIN(depth, parts->len - 1)] : "");
}

static bool can_name_levels(const GPtrArray *names)
{
    for (unsigned i = 0; i < names->len; i++) {
        unsigned first = i;
        g_ptr_array_find_with_equal_func((GPtrArray *)names, names->pdata[i], g_str_equal, &first);
        if (first < i || !matrix_takes_name(names->pdata[i]))
            return false;
    }
    return true;
}

GPtrArray *vary_names_of_paths(const GPtrArray *paths)
{
    for (unsigned depth = 0; depth < DEEPEST_NESTING; depth++) {
        g_autoptr(GPtrArray) names = list_new(g_free);
        FOR_EACH (const char, path, paths)
            g_ptr_array_add(names, path_part(path, depth));
        if (can_name_levels(names))
            return g_steal_pointer(&names);
    }
    return NULL;
}

/* Levels are numbered where their values are too long, too alike or too secret to name them. */
static GPtrArray *level_names(const char *const *path, const GPtrArray *values)
{
    GPtrArray *names = takes_path(path[0]) ? vary_names_of_paths(values) : NULL;
    if (names)
        return names;
    names = list_new(g_free);
    g_autofree char *setting = g_strjoinv(".", (char **)path);
    bool has_secret = false;
    FOR_EACH (const char, value, values) {
        g_autofree char *shown = secrets_hide_value(setting, value);
        has_secret |= !streq(shown, value);
        g_ptr_array_add(names, g_strdelimit(g_strdup(*value ? value : "empty"), "/", '-'));
    }
    if (!has_secret && can_name_levels(names))
        return names;
    g_ptr_array_set_size(names, 0);
    while (names->len < values->len)
        strings_add(names, "value%u", names->len + 1);
    return names;
}

/* Returns the number of an earlier level that means the same as the last one, or 0. */
static unsigned find_repeat(const GPtrArray *levels)
{
    const Node *last = levels->pdata[levels->len - 1];
    for (unsigned i = 0; i + 1 < levels->len; i++) {
        const Node *other = levels->pdata[i];
        if (other->children->len == last->children->len &&
            !node_find_conflict(other, last, &(Conflict){0}))
            return i + 1;
    }
    return 0;
}

static bool add_levels(Node *factor, const char *const *path, const GPtrArray *values,
                       GError **error)
{
    g_autoptr(GPtrArray) names = level_names(path, values);
    for (unsigned i = 0; i < values->len; i++) {
        node_set(factor, names->pdata[i], level_new(path, values->pdata[i]));
        const unsigned repeated = find_repeat(factor->children);
        if (repeated)
            return fail_at(error, OPTION_POSITION,
                           "values %u and %u of %s are the same" HINT
                           "give each value once; --matrix noise compares a server with itself",
                           repeated, i + 1, factor->key);
    }
    return true;
}

static bool add_factor(Node *factors, const char *argument, GError **error)
{
    if (!g_utf8_validate(argument, -1, NULL))
        return fail_at(error, OPTION_POSITION, "the argument is not UTF-8");
    g_auto(GStrv) sides = g_strsplit(argument, "=", 2);
    if (g_strv_length(sides) != 2 || !*g_strstrip(sides[0]))
        return fail_at(error, OPTION_POSITION,
                       "the argument is not NAME=A,B,..." HINT
                       "name a server setting, bindir or ref, and its values, " EXAMPLE);
    g_auto(GStrv) path = path_of(sides[0], error);
    g_autoptr(GPtrArray) values = path ? split_values(sides[0], sides[1], error) : NULL;
    if (!values)
        return false;
    const char *name = path[g_strv_length(path) - 1];
    if (node_get(factors, name))
        return fail_at(error, OPTION_POSITION,
                       "%s is varied twice" HINT "give all its values at once, " EXAMPLE, name);
    Node *factor = node_new(NODE_MAP, OPTION_POSITION);
    node_set(factors, name, factor);
    return add_levels(factor, (const char *const *)path, values, error);
}

Node *vary_factors(const char *const *arguments, GError **error)
{
    g_autoptr(Node) factors = node_new(NODE_MAP, OPTION_POSITION);
    for (; *arguments; arguments++)
        if (!add_factor(factors, *arguments, error))
            return NULL;
    return g_steal_pointer(&factors);
}

/* Tells whether the top or any level gives this key of `build`. */
static bool has_build_key(const Node *matrix, const char *key)
{
    FOR_EACH (const Node, factor, node_get(matrix, "factors")->children)
        FOR_EACH (const Node, level, factor->children)
            if (node_get(node_get(level, "build"), key))
                return true;
    return node_get(node_get(matrix, "build"), key) != NULL;
}

/* Returns the top of the checkout of PostgreSQL that holds the current folder, or NULL. */
static char *find_checkout(void)
{
    for (g_autofree char *folder = g_get_current_dir(); !streq(folder, "/");) {
        g_autofree char *git = path_join(folder, ".git");
        g_autofree char *backend = path_join(folder, "src", "backend");
        if (file_exists(git) && file_exists(backend))
            return g_steal_pointer(&folder);
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    return NULL;
}

/* A ref belongs to the matrix's repository, or else to the checkout in which labrun was called. */
static bool choose_repository(Node *matrix, GError **error)
{
    if (has_build_key(matrix, "git") || has_build_key(matrix, "source"))
        return true;
    g_autofree char *checkout = find_checkout();
    if (!checkout)
        return fail_at(error, OPTION_POSITION,
                       "a ref needs a repository, and this folder is in no checkout of "
                       "PostgreSQL" HINT
                       "run labrun in your checkout, or add --set build.git=FOLDER|URL");
    g_autoptr(Node) change = level_new(ARGV("build", "git"), checkout);
    node_merge(matrix, change);
    return true;
}

bool vary_apply(Node *matrix, const char *const *arguments, GError **error)
{
    g_autoptr(Node) added = vary_factors(arguments, error);
    if (!added)
        return false;
    const Node *given = node_get(matrix, "factors");
    if (!given || given->kind == NODE_EMPTY)
        node_set(matrix, "factors", node_new(NODE_MAP, OPTION_POSITION));
    Node *factors = node_get(matrix, "factors");
    /* Reading the matrix reports factors that are no map. */
    if (factors->kind != NODE_MAP)
        return true;
    FOR_EACH (const Node, factor, added->children)
        node_set(factors, factor->key, node_copy(factor));
    return !node_get(added, "ref") || choose_repository(matrix, error);
}
