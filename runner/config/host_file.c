#include "config/host_file.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "kernel/cpu_list.h"
#include "yaml/yaml_file.h"

/* A large server can spend ten minutes in its firmware. */
#define DEFAULT_BOOT_SECONDS (20 * 60)
#define LEAST_BOOT_SECONDS 10

static void field_matching(Fields *fields, const char *key, const char *pattern, const char *hint,
                           char **value)
{
    const Node *node = field_text(fields, key, value);
    if (node && !g_regex_match_simple(pattern, *value, G_REGEX_DOLLAR_ENDONLY, 0))
        error_set_at(fields_error(fields), node->at, "%s: \"%s\" is not valid" HINT "%s", key,
                     *value, hint);
}

static void field_folder(Fields *fields, const char *key, char **path)
{
    field_matching(fields, key, "^/[^[:cntrl:]]*$", "give an absolute path on the host", path);
    if (!*path || mistakes_count(fields->mistakes) > 0)
        return;
    g_autofree char *given = *path;
    *path = g_canonicalize_filename(given, "/");
}

static void field_cpus(Fields *fields, const char *key, char **list)
{
    g_autoptr(GPtrArray) ranges = list_new(g_free);
    const Node *node = field_texts(fields, key, ranges);
    if (!node)
        return;
    g_autofree char *joined = strings_join(ranges, ",");
    GString *text = g_string_new(joined);
    g_string_replace(text, " ", "", 0);
    *list = g_string_free(text, false);
    if (cpu_list_count(*list) == 0)
        error_set_at(fields_error(fields), node->at,
                     "%s: \"%s\" is not a list of CPUs" HINT "write the CPUs as in 0-13,28-41", key,
                     joined);
}

/* Each item of a list is one word. A single value is split as a shell would split it. */
static void read_ssh_options(Fields *fields, GPtrArray *options)
{
    const Node *node = field_any(fields, "ssh_options");
    if (node && node->kind == NODE_LIST)
        field_texts(fields, "ssh_options", options);
    else
        field_arguments(fields, "ssh_options", options);
}

static void read_boot(Fields *fields, HostSettings *host)
{
    const char *method = NULL;
    field_word(fields, "boot", ARGV("auto", "grub", "systemd-boot", "kexec"), &method);
    host->boot = streq(method, "grub")           ? BOOT_GRUB
                 : streq(method, "systemd-boot") ? BOOT_SYSTEMD_BOOT
                 : streq(method, "kexec")        ? BOOT_KEXEC
                                                 : BOOT_DETECT;
    const Node *timeout = field_duration(fields, "boot_timeout", &host->boot_seconds);
    if (timeout && host->boot_seconds < LEAST_BOOT_SECONDS)
        error_set_at(fields_error(fields), timeout->at,
                     "boot_timeout: no machine reboots in %s" HINT
                     "allow the time of two boots, such as 20min",
                     timeout->text);
}

/*
 * Two keys imply the host's own system: `bindir` names a PostgreSQL of the host's, and
 * `allow_other_postgres` one that would be down for as long as images run.
 */
static void read_system(Fields *fields, HostSettings *host)
{
    field_folder(fields, "bindir", &host->bindir);
    field_switch(fields, "allow_other_postgres", &host->allow_other_postgres);
    const char *system = host->bindir || host->allow_other_postgres ? "own" : "image";
    const Node *node = field_word(fields, "system", ARGV("image", "own"), &system);
    host->system = streq(system, "own") ? SYSTEM_OWN : SYSTEM_IMAGE;
    if (node && host->bindir && host->system == SYSTEM_IMAGE)
        error_set_at(
            fields_error(fields), node->at,
            "`system: image` runs the image's PostgreSQL, and `bindir` names the host's" HINT
            "remove one of the two");
}

static void read_tuning(Fields *fields, HostSettings *host)
{
    field_matching(fields, "governor", "^[a-z_]+$", "name a CPU governor, such as performance",
                   &host->governor);
    bool turbo;
    if (field_switch(fields, "turbo", &turbo))
        host->turbo = turbo ? TURBO_ON : TURBO_OFF;
    field_cpus(fields, "server_cpus", &host->server_cpus);
    field_cpus(fields, "client_cpus", &host->client_cpus);
}

typedef enum {
    ROLE_SERVER,
    ROLE_CLIENT, /* the host's own `client_host` is not followed, so two may name each other */
} HostRole;

static HostSettings *read_host(Node *document, const char *file, HostRole role, GError **error);

/* A campaign may be resumed from any folder, so a file beside the server's comes first. */
static char *find_client_file(const char *server_file, const char *name, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(server_file);
    g_autofree char *beside = g_strdup_printf("%s/%s.yaml", folder, name);
    return file_exists(beside) ? g_steal_pointer(&beside)
                               : lookup_file(FILE_HOST, name, folder, error);
}

static void read_client(Fields *fields, HostRole role, HostSettings *host)
{
    field_matching(fields, "address", "^[[:alnum:]:][\\w.:-]*$",
                   "write an IP address of this host, or a name for one", &host->address);
    g_autofree char *name = NULL;
    const Node *node = field_text(fields, "client_host", &name);
    if (!node || role == ROLE_CLIENT)
        return;
    g_autofree char *file = find_client_file(host->file, name, NULL);
    if (!file) {
        error_set_at(fields_error(fields), node->at,
                     "client_host: no host \"%s\" is declared" HINT
                     "`labrun host add NAME USER@ADDRESS` declares one",
                     name);
    } else if (file_is_same(file, host->file)) {
        error_set_at(fields_error(fields), node->at,
                     "client_host: %s cannot be its own client" HINT
                     "name another host, or remove `client_host`",
                     host->name);
    } else if (host->client_cpus) {
        error_set_at(fields_error(fields), node->at,
                     "with `client_host`, no client runs on the `client_cpus` of %s" HINT
                     "move `client_cpus` to the host file of %s",
                     host->name, name);
    } else {
        g_autoptr(Node) document = yaml_load(file, fields_error(fields));
        if (document)
            host->client = read_host(document, file, ROLE_CLIENT, fields_error(fields));
        if (host->client && host->client->platform != host->platform)
            error_set_at(
                fields_error(fields), node->at,
                "client_host: %s is %s, and so cannot run the pgbench of %s, which is %s" HINT
                "name a client with the same `architecture`",
                name, host->client->platform->name, host->name, host->platform->name);
    }
}

static HostSettings *read_host(Node *document, const char *file, HostRole role, GError **error)
{
    g_autoptr(HostSettings) host = g_new(HostSettings, 1);
    *host = (HostSettings){.name = lookup_name_of(file),
                           .file = g_strdup(file),
                           .platform = controller_platform(),
                           .ssh_options = list_new(g_free),
                           .boot_seconds = DEFAULT_BOOT_SECONDS,
                           .datadir = g_strdup(DEFAULT_DATADIR)};

    Fields fields = fields_open(document, "a host file");
    field_matching(&fields, "ssh", "^[^-\\s]\\S*$",
                   "write USER@ADDRESS or a name from your ssh config; options go in ssh_options",
                   &host->ssh);
    read_ssh_options(&fields, host->ssh_options);
    field_architecture(&fields, &host->platform);
    read_boot(&fields, host);
    read_system(&fields, host);
    field_folder(&fields, "datadir", &host->datadir);
    power_settings_read(&fields, &host->power, &host->console);
    read_tuning(&fields, host);
    read_client(&fields, role, host);
    if (!host->ssh)
        error_set_at(fields_error(&fields), document->at,
                     "the host file lacks `ssh`" HINT "write `ssh: USER@ADDRESS`");
    return fields_close(&fields, error) ? g_steal_pointer(&host) : NULL;
}

HostSettings *host_settings_read(Node *document, const char *file, GError **error)
{
    return read_host(document, file, ROLE_SERVER, error);
}

HostSettings *host_settings_load(const char *name, GError **error)
{
    g_autofree char *file = lookup_file(FILE_HOST, name, ".", NULL);
    if (file) {
        g_autoptr(Node) document = yaml_load(file, error);
        return document ? host_settings_read(document, file, error) : NULL;
    }

    g_autoptr(GPtrArray) declared = lookup_names(FILE_HOST);
    const char *meant = closest_word(name, declared);
    error_set(error, ERROR_INPUT, "no host \"%s\" is declared in lab/hosts/, so none was contacted",
              name);
    if (meant)
        error_append(error, HINT "did you mean %s?", meant);
    error_append(error,
                 HINT "`labrun host add %s USER@ADDRESS` declares a machine that labrun may "
                      "reboot; `labrun-rehearsal-host start`, or in a checkout "
                      "`make rehearsal-host`, starts one to practise on",
                 strpbrk(name, "/@") ? "NAME" : name);
    return NULL;
}

void host_settings_free(HostSettings *host)
{
    g_free(host->name);
    g_free(host->file);
    g_free(host->ssh);
    g_ptr_array_unref(host->ssh_options);
    g_free(host->bindir);
    g_free(host->datadir);
    power_settings_clear(&host->power, &host->console);
    g_free(host->governor);
    g_free(host->server_cpus);
    g_free(host->client_cpus);
    g_free(host->address);
    g_clear_pointer(&host->client, host_settings_free);
    g_free(host);
}
