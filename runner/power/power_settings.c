/* A value that is refused here may be a misplaced secret, so messages do not repeat it. */
#include "power/power_settings.h"

#include <gio/gio.h>

#include "base/file.h"

#define IPMI_PORT 623
#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z
#define WHERE_PASSWORDS_GO "write `password_file: FILE` or `password_env: VARIABLE`"

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

/* The file need not exist yet: commands that leave the BMC alone work without it. */
static Node *field_path(Fields *fields, const char *key, char **path)
{
    g_autofree char *text = NULL;
    Node *node = field_text(fields, key, &text);
    if (!node)
        return NULL;
    g_autofree char *folder = position_folder(node->at);
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    *path = g_str_has_prefix(text, "~/") ? path_join(g_get_home_dir(), text + 2)
            : g_path_is_absolute(text)   ? g_strdup(text)
                                         : path_join(base, text);
    return node;
}

static void read_command(Fields *fields, ShellLine *command)
{
    const Node *node = field_text(fields, "command", &command->text);
    if (!node)
        return;
    g_autofree char *folder = position_folder(node->at);
    command->folder = g_canonicalize_filename(folder, NULL);
    if (!*g_strstrip(command->text))
        error_set_at(fields_error(fields), node->at,
                     "command is empty" HINT "write a line for the shell");
}

static void read_login(Fields *fields, PowerSettings *power)
{
    const Position at = fields->map->at;
    if (!field_text(fields, "user", &power->user))
        error_set_at(fields_error(fields), at,
                     "power names no user" HINT "add `user: NAME`, an account of the BMC");

    const Node *file = field_path(fields, "password_file", &power->password_file);
    const Node *variable = field_text(fields, "password_env", &power->password_env);
    if (!file == !variable)
        error_set_at(fields_error(fields), at, "power has %s" HINT WHERE_PASSWORDS_GO,
                     file ? "two passwords" : "no password");
    else if (variable && !consists_of(variable->text, LETTERS G_CSET_DIGITS "_"))
        error_set_at(fields_error(fields), variable->at,
                     "password_env is not the name of a variable" HINT
                     "write the name alone, such as BMC_PASSWORD");
}

static void read_ipmi(Fields *fields, PowerSettings *power)
{
    const Node *node = field_text(fields, "ipmi", &power->address);
    if (node && !g_hostname_is_ip_address(node->text) &&
        !consists_of(node->text, LETTERS G_CSET_DIGITS ".-_"))
        error_set_at(fields_error(fields), node->at,
                     "ipmi is not a host's name or address" HINT
                     "write the name or address alone; `port` and `user` are keys of their own");
    power->port = IPMI_PORT;
    field_count(fields, "port", (Range){1, 65535}, &power->port);
    field_count(fields, "cipher_suite", (Range){1, 17}, &power->cipher_suite);
    read_login(fields, power);
}

static bool is_loopback(const char *host)
{
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    return address ? g_inet_address_get_is_loopback(address) : streq(host, "localhost");
}

static bool read_origin(const Node *url, PowerSettings *power, GError **error)
{
    if (strchr(url->text, '@'))
        return fail_at(error, url->at,
                       "the URL of redfish holds credentials" HINT
                       "remove them, add `user`, and " WHERE_PASSWORDS_GO);

    g_autoptr(GUri) uri = g_uri_parse(url->text, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : NULL;
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || !(streq(scheme, "https") || streq(scheme, "http")) ||
        g_uri_get_query(uri) ||
        !g_regex_match_simple("^(/redfish(/v1)?)?/?$", g_uri_get_path(uri), 0, 0))
        return fail_at(error, url->at,
                       "redfish is not the URL of a BMC" HINT
                       "write https://ADDRESS or https://ADDRESS:PORT; `system` chooses a system");
    if (streq(scheme, "http") && power->verify_tls && !is_loopback(host))
        return fail_at(error, url->at,
                       "http:// would send the BMC's password unencrypted" HINT
                       "write https://, or accept that with `verify_tls: false`");
    power->address =
        g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, host, g_uri_get_port(uri), "", NULL, NULL);
    return true;
}

static void read_redfish(Fields *fields, PowerSettings *power)
{
    power->verify_tls = true;
    field_switch(fields, "verify_tls", &power->verify_tls);
    const Node *authority = field_path(fields, "ca_file", &power->ca_file);
    if (authority && !power->verify_tls)
        error_set_at(fields_error(fields), authority->at,
                     "ca_file has no effect with `verify_tls: false`" HINT "remove one of them");

    const Node *url = field_any(fields, "redfish");
    if (value_is_text(fields, url, "redfish"))
        read_origin(url, power, fields_error(fields));
    field_text(fields, "system", &power->system);
    read_login(fields, power);
}

static bool read_kind(const Node *map, PowerKind *kind, GError **error)
{
    static const char *const keys[] = {
        [POWER_IPMI] = "ipmi",
        [POWER_REDFISH] = "redfish",
        [POWER_COMMAND] = "command",
    };
    const Node *password = node_get(map, "password");
    if (password)
        return fail_at(error, password->at,
                       "a host file may not hold a password" HINT WHERE_PASSWORDS_GO);

    int count = 0;
    for (PowerKind candidate = POWER_IPMI; candidate <= POWER_COMMAND; candidate++) {
        if (node_get(map, keys[candidate])) {
            *kind = candidate;
            count++;
        }
    }
    return count == 1 ||
           fail_at(error, map->at,
                   "power needs exactly one of ipmi, redfish and command" HINT
                   "for example, power: {ipmi: ADDRESS, user: NAME, password_file: FILE}");
}

static void read_power(Fields *host, PowerSettings *power)
{
    Node *map = field_map(host, "power");
    if (!map || !read_kind(map, &power->kind, fields_error(host)))
        return;

    Fields fields = fields_open(map, "power");
    if (power->kind == POWER_IPMI)
        read_ipmi(&fields, power);
    else if (power->kind == POWER_REDFISH)
        read_redfish(&fields, power);
    else
        read_command(&fields, &power->command);
    field_switch(&fields, "confirmed", &power->confirmed);
    fields_close_into(&fields, host);
}

static void read_console(Fields *host, const PowerSettings *power, ConsoleSettings *console)
{
    Node *node = field_any(host, "console");
    if (!node)
        return;
    if (node->kind == NODE_TEXT && streq(node->text, "ipmi")) {
        console->kind = CONSOLE_IPMI;
        if (power->kind != POWER_IPMI)
            error_set_at(fields_error(host), node->at,
                         "`console: ipmi` uses the BMC of `power`, which is not IPMI" HINT
                         "write `power: {ipmi: ...}`, or `console: {command: ...}`");
    } else if (node->kind == NODE_MAP && node_get(node, "command")) {
        console->kind = CONSOLE_COMMAND;
        Fields fields = fields_open(node, "console");
        read_command(&fields, &console->command);
        fields_close_into(&fields, host);
    } else {
        error_set_at(fields_error(host), node->at,
                     "console is neither ipmi nor a command" HINT
                     "write `console: ipmi` or `console: {command: LINE}`");
    }
}

void power_settings_read(Fields *host, PowerSettings *power, ConsoleSettings *console)
{
    *power = (PowerSettings){0};
    *console = (ConsoleSettings){0};
    read_power(host, power);
    read_console(host, power, console);
}

static void shell_line_clear(ShellLine *line)
{
    g_free(line->text);
    g_free(line->folder);
}

void power_settings_clear(PowerSettings *power, ConsoleSettings *console)
{
    g_free(power->address);
    g_free(power->user);
    g_free(power->password_file);
    g_free(power->password_env);
    g_free(power->system);
    g_free(power->ca_file);
    shell_line_clear(&power->command);
    shell_line_clear(&console->command);
    *power = (PowerSettings){0};
    *console = (ConsoleSettings){0};
}
