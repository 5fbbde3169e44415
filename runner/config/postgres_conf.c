#include "config/postgres_conf.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "config/conf_files.h"
#include "config/settings.h"

#define MOST_SETTINGS 5000
#define PRELOAD_SETTINGS                                                                           \
    ARGV("shared_preload_libraries", "session_preload_libraries", "local_preload_libraries")

/*
 * What ties a file to its own machine. Each pattern is for the start of NAME=VALUE, and the first
 * match counts. The patterns with a dot are for the settings of extensions.
 */
static const struct {
    const char *what;
    const char *pattern;
} ties[] = {
    {"TLS and logins", "ssl|krb_|gss_|oauth_|db_user_namespace="},
    {"archiving", "archive_|basic_archive\\.|restore_command=|recovery_(end_command=|target)"},
    {"replication", "primary_|synchronous_standby_names=|synchronized_standby_slots=|"
                    "sync_replication_slots=|hot_standby|max_standby_|wal_receiver_|"
                    "wal_sender_timeout=|wal_retrieve_retry_interval=|recovery_min_apply_delay=|"
                    "promote_trigger_file="},
    {"where the log goes", "logging_collector=|syslog_|event_source=|log_(destination=|directory=|"
                           "file|rotation_|truncate_on_rotation=|line_prefix=|timezone=)"},
    {"addresses",
     "listen_addresses=|port=|unix_socket_|bonjour|tcp_|cluster_name=|"
     "[^=]*\\.[^=]*(host|conninfo|url|dsn)=|[^=]*\\.([^=]*_)?port=|[^=]*\\.[^=]*=.*://"},
    {"commands", "[^=]*[._]command="},
    {"paths", "data_directory=|(config|hba|ident|external_pid)_file=|stats_temp_directory=|"
              "dynamic_library_path=|extension_(control_path|destdir)=|default_tablespace=|"
              "temp_tablespaces=|[^=]*\\.[^=]*=/"},
    {"locales", "lc_|timezone=localtime\\z"},
    {"another system's", "(dynamic_)?shared_memory_type=windows\\z"},
    {"set by labrun", "restart_after_crash="},
    /* This default stands for whatever pool the file's machine has, and labrun's own is off. */
    {"left to the machine", "huge_pages=try\\z"},
};

/* The settings of these libraries do nothing unless the library is preloaded. */
static const char *const preloaded_only[] = {
    "auth_delay",     "auto_explain",       "pg_prewarm",       "pg_qualstats",
    "pg_stat_kcache", "pg_stat_statements", "pg_wait_sampling", NULL,
};

static const char *find_tie(const Node *setting)
{
    g_autofree char *assignment = g_strconcat(setting->key, "=", setting->text, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ties); i++)
        if (g_regex_match_simple(ties[i].pattern, assignment, G_REGEX_CASELESS | G_REGEX_RAW,
                                 G_REGEX_MATCH_ANCHORED))
            return ties[i].what;
    return NULL;
}

/* The values that the files give. ALTER SYSTEM outranks every line, wherever it stands. */
typedef struct {
    Node *lines;
    Node *altered;
    GPtrArray *missing;
} Values;

static void take_entry(const Values *values, const ConfEntry *entry)
{
    Node *map = entry->kind == CONF_ALTER_SYSTEM ? values->altered : values->lines;
    if (entry->value)
        node_set(map, entry->name, node_new_text(entry->value, entry->at));
    else if (entry->name)
        node_remove(map, entry->name);
    else
        g_ptr_array_set_size(map->children, 0);
}

static bool take_values(const Values *values, const ConfFile *file, GError **error)
{
    for (unsigned i = 0; i < file->entries->len; i++) {
        const ConfEntry *entry = &g_array_index(file->entries, ConfEntry, i);
        const GPtrArray *included = file->included->pdata[i];
        if (entry->kind == CONF_SET || entry->kind == CONF_ALTER_SYSTEM)
            take_entry(values, entry);
        if (entry->kind == CONF_INCLUDE_IF_EXISTS && included->len == 0)
            strings_add_once(values->missing, entry->value);
        if (values->lines->children->len + values->altered->children->len > MOST_SETTINGS)
            return fail_at(error, entry->at,
                           "the files have more than %d settings" HINT "is it the right file?",
                           MOST_SETTINGS);
        FOR_EACH (const ConfFile, other, included)
            if (!take_values(values, other, error))
                return false;
    }
    return true;
}

static bool add_file(PostgresConf *conf, const char *path, GError **error)
{
    ConfFile *file = conf_file_read(path, error);
    if (file)
        g_ptr_array_add(conf->files, file);
    return file != NULL;
}

/* A file of another name is a proposal, which the server's ALTER SYSTEM must not overrule. */
static bool read_files(PostgresConf *conf, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(conf->path);
    g_autofree char *name = g_path_get_basename(conf->path);
    g_autofree char *automatic = path_join(folder, AUTO_CONF_FILE);
    const bool has_automatic =
        streq(name, "postgresql.conf") && g_file_test(automatic, G_FILE_TEST_IS_REGULAR);
    if (!add_file(conf, conf->path, error))
        return false;
    const ConfFile *file = conf->files->pdata[0];
    /* A download or an export that fails leaves such a file. */
    if (!file->text[strspn(file->text, " \t\n")])
        return fail_at(error, conf->settings->at,
                       "%s is empty" HINT "copy it again, or leave out " POSTGRES_CONF_KEY,
                       conf->path);
    return !has_automatic || add_file(conf, automatic, error);
}

static bool choose_settings(PostgresConf *conf, GError **error)
{
    g_autoptr(Node) lines = node_new(NODE_MAP, conf->settings->at);
    g_autoptr(Node) altered = node_new(NODE_MAP, conf->settings->at);
    FOR_EACH (const ConfFile, file, conf->files)
        if (!take_values(&(Values){lines, altered, conf->missing}, file, error))
            return false;
    node_merge(lines, altered);
    FOR_EACH (const Node, setting, lines->children) {
        const char *tie = find_tie(setting);
        if (tie)
            pairs_set(conf->dropped, setting->key, tie);
        else
            node_set(conf->settings, setting->key, node_copy(setting));
    }
    return true;
}

/* The file's values get the checks that those under `postgres` get. */
static bool check_settings(const PostgresConf *conf, Fields *parent)
{
    g_autoptr(Node) map = node_new(NODE_MAP, conf->settings->at);
    node_set(map, "postgres", node_copy(conf->settings));
    Fields fields = fields_open(map, POSTGRES_CONF_KEY);
    settings_free(settings_read(&fields));
    return fields_close_all(&fields, parent->mistakes);
}

void postgres_conf_read(Fields *fields, GPtrArray *confs)
{
    g_autofree char *path = NULL;
    const Node *node = field_file(fields, POSTGRES_CONF_KEY, FILE_CONF, &path);
    if (!node || postgres_conf_at(confs, path))
        return;
    PostgresConf *conf = g_new(PostgresConf, 1);
    *conf = (PostgresConf){.path = g_steal_pointer(&path),
                           .files = list_new(conf_file_free),
                           .settings = node_new(NODE_MAP, node->at),
                           .dropped = pairs_new(),
                           .missing = list_new(g_free)};
    if (read_files(conf, fields_error(fields)) && choose_settings(conf, fields_error(fields)) &&
        check_settings(conf, fields))
        g_ptr_array_add(confs, conf);
    else
        postgres_conf_free(conf);
}

void postgres_conf_free(PostgresConf *conf)
{
    g_free(conf->path);
    g_ptr_array_unref(conf->files);
    node_free(conf->settings);
    g_ptr_array_unref(conf->dropped);
    g_ptr_array_unref(conf->missing);
    g_free(conf);
}

const PostgresConf *postgres_conf_at(const GPtrArray *confs, const char *path)
{
    FOR_EACH (const PostgresConf, conf, confs)
        if (streq(conf->path, path))
            return conf;
    return NULL;
}

const PostgresConf *postgres_conf_of(const GPtrArray *confs, const Node *settings)
{
    const Node *node = node_get(settings, POSTGRES_CONF_KEY);
    return node ? postgres_conf_at(confs, node->file) : NULL;
}

/* `postgres` is a map of server settings, in which a library may be named with its path. */
static bool preloads(const Node *postgres, const char *library)
{
    for (const char *const *name = PRELOAD_SETTINGS; *name; name++) {
        const Node *list = node_get(postgres, *name);
        g_auto(GStrv) words = g_strsplit_set(list && list->text ? list->text : "", ", \"/.", -1);
        if (g_strv_contains((const char *const *)words, library))
            return true;
    }
    return false;
}

static bool lacks_library(const PostgresConf *conf, const Node *postgres, const char *name)
{
    g_autofree char *library = g_strndup(name, strcspn(name, "."));
    return strchr(name, '.') && !preloads(postgres, library) &&
           (g_strv_contains(preloaded_only, library) || preloads(conf->settings, library));
}

void postgres_conf_apply(const PostgresConf *conf, Node *settings)
{
    const Node *own = node_get(settings, "postgres");
    if (own && own->kind != NODE_MAP && own->kind != NODE_EMPTY)
        return;
    Node *postgres = node_copy(conf->settings);
    if (own)
        node_merge(postgres, own);
    FOR_EACH (const Node, setting, conf->settings->children)
        if (!node_get(own, setting->key) && lacks_library(conf, postgres, setting->key))
            node_remove(postgres, setting->key);
    node_set(settings, "postgres", postgres);
}

void postgres_conf_add_paths(const PostgresConf *conf, GPtrArray *paths)
{
    FOR_EACH (const ConfFile, file, conf->files)
        conf_file_add_paths(file, paths);
}

static char *describe_files(const PostgresConf *conf)
{
    g_autoptr(GPtrArray) paths = list_new(g_free);
    postgres_conf_add_paths(conf, paths);
    g_ptr_array_remove_index(paths, 0);
    g_autofree char *others = strings_join(paths, ", ");
    g_autofree char *missing = strings_join(conf->missing, ", ");

    GString *text = g_string_new(format_count(conf->settings->children->len, "setting").text);
    if (*others)
        g_string_append_printf(text, ", from it and from %s", others);
    if (*missing)
        g_string_append_printf(text, "; include_if_exists found no %s", missing);
    if (pairs_get(conf->dropped, "data_directory") && conf->files->len == 1)
        g_string_append(text, "; the " AUTO_CONF_FILE " in its data_directory was not read");
    return g_string_free(text, false);
}

static void add_group(GPtrArray *groups, const GPtrArray *names, const char *what)
{
    g_autofree char *list = strings_join(names, ", ");
    if (names->len > 0)
        strings_add(groups, "%s (%s)", list, what);
}

static char *describe_dropped(const PostgresConf *conf, const GPtrArray *applied)
{
    g_autoptr(GPtrArray) groups = list_new(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(ties); i++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        FOR_EACH (const Pair, setting, conf->dropped)
            if (streq(setting->value, ties[i].what))
                g_ptr_array_add(names, setting->name);
        add_group(groups, names, ties[i].what);
    }
    g_autoptr(GPtrArray) unused = list_new(g_free);
    FOR_EACH (const Node, settings, applied)
        FOR_EACH (const Node, setting, conf->settings->children)
            if (!node_get(node_get(settings, "postgres"), setting->key))
                strings_add_once(unused, setting->key);
    add_group(groups, unused, "wherever the library is not preloaded");
    return strings_join(groups, "; ");
}

void postgres_conf_describe(const PostgresConf *conf, const GPtrArray *applied,
                            GPtrArray *conditions)
{
    g_autofree char *taken_name = g_strconcat("taken from ", conf->path, NULL);
    g_autofree char *taken = describe_files(conf);
    pairs_set(conditions, taken_name, taken);
    g_autofree char *dropped_name = g_strconcat("dropped from ", conf->path, NULL);
    g_autofree char *dropped = describe_dropped(conf, applied);
    if (*dropped)
        pairs_set(conditions, dropped_name, dropped);
}

bool postgres_conf_save(const PostgresConf *conf, const char *folder, GError **error)
{
    FOR_EACH (const ConfFile, file, conf->files)
        if (!conf_file_save(file, folder, error))
            return false;
    return true;
}
