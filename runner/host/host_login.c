#include "host/host_login.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "power/power.h"
#include "shell/shell.h"

#define TOOL_SECONDS 60
#define CONNECT_TIMEOUT "-oConnectTimeout=20"
#define KEY_SUFFIX ".key"

char *host_state_folder(void)
{
    return path_join(g_get_user_state_dir(), "labrun", "hosts", g_get_host_name());
}

/* A host file that was edited to name another machine or BMC counts as another host. */
char *host_state_file(const HostSettings *host, const char *suffix)
{
    g_autofree char *power = host->power.kind == POWER_NONE ? NULL : power_describe(&host->power);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, host->ssh);
    digest_add_strings(digest, host->ssh_options);
    digest_add(digest, power);
    g_autofree char *key = digest_key(digest, "host");
    g_autofree char *folder = host_state_folder();
    return g_strconcat(folder, "/", key, suffix, NULL);
}

static char *read_ssh_settings(const HostSettings *host, GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "ssh", "-G", NULL);
    FOR_EACH (const char, option, host->ssh_options)
        strings_add_all(argv, option, NULL);
    strings_add_all(argv, "--", host->ssh, NULL);
    return process_read(&(Command){.argv = argv_of(argv)}, TOOL_SECONDS, error);
}

char *host_ssh_setting(const HostSettings *host, const char *name, GError **error)
{
    g_autofree char *settings = read_ssh_settings(host, error);
    g_autofree char *prefix = g_strconcat(name, " ", NULL);
    return settings ? line_after(settings, prefix) ?: g_strdup("") : NULL;
}

static void add_identity(GPtrArray *options, const char *file)
{
    g_autoptr(GString) quoted = g_string_new(file);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    strings_add(options, "-oIdentityFile=\"%s\"", quoted->str);
}

/* Naming one key turns off ssh's default ones, so all that ssh would offer are named before it. */
static bool offer_key(const HostSettings *host, const char *key, GPtrArray *options, GError **error)
{
    g_autofree char *settings = read_ssh_settings(host, error);
    g_auto(GStrv) lines = g_strsplit(settings ?: "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "identityfile "))
            add_identity(options, *line + strlen("identityfile "));
    g_autoptr(GString) literal = g_string_new(key);
    g_string_replace(literal, "%", "%%", 0);
    add_identity(options, literal->str);
    return settings != NULL;
}

GPtrArray *host_ssh_options(const HostSettings *host, GError **error)
{
    g_autoptr(GPtrArray) options = list_new(g_free);
    FOR_EACH (const char, option, host->ssh_options)
        strings_add_all(options, option, NULL);
    /* For ssh the first value wins, so the user's options can replace these. */
    strings_add_all(options, CONNECT_TIMEOUT, "-oForwardAgent=no", NULL);
    g_autofree char *key = host_state_file(host, KEY_SUFFIX);
    return !file_exists(key) || offer_key(host, key, options, error) ? g_steal_pointer(&options)
                                                                     : NULL;
}

/* Of all its options, ssh hands only -F on to the ssh that logs in to a jump host. */
static GPtrArray *jump_options(const HostSettings *host)
{
    GPtrArray *options = list_new(g_free);
    bool is_file = false;
    FOR_EACH (const char, option, host->ssh_options) {
        if (is_file || g_str_has_prefix(option, "-F"))
            strings_add_all(options, option, NULL);
        is_file = streq(option, "-F");
    }
    strings_add_all(options, CONNECT_TIMEOUT, NULL);
    return options;
}

bool host_check_jump(const HostSettings *host, const char *runtime, GError **error)
{
    g_autofree char *jumps = host_ssh_setting(host, "proxyjump", error);
    if (!jumps || !*jumps)
        return jumps != NULL;
    g_autoptr(GPtrArray) options = jump_options(host);
    const char *comma = strrchr(jumps, ',');
    if (comma)
        strings_add(options, "-J%.*s", (int)(comma - jumps), jumps);
    /* A jump is [USER@]HOST[:PORT], where ssh puts an address in brackets. */
    g_autofree char *last = g_strdup(comma ? comma + 1 : jumps);
    char *colon = strrchr(last, ':');
    if (colon && !strchr(colon, ']')) {
        strings_add(options, "-p%s", colon + 1);
        *colon = '\0';
    }
    g_autoptr(GString) destination = g_string_new(last);
    g_string_replace(destination, "[", "", 0);
    g_string_replace(destination, "]", "", 0);
    Shell *shell =
        ssh_open(&(SshRequest){destination->str, argv_of(options), runtime, false}, error);
    if (!shell)
        return false;
    shell_close(shell);
    return true;
}

char *campaign_key_make(const HostSettings *host, GError **error)
{
    campaign_key_remove(host);
    g_autofree char *key = host_state_file(host, KEY_SUFFIX);
    g_autofree char *public_half = host_state_file(host, KEY_SUFFIX ".pub");
    const Command keygen = {
        .argv = ARGV("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "labrun", "-f", key)};
    char *text =
        process_run(&keygen, TOOL_SECONDS, error) ? file_read_text(public_half, error) : NULL;
    return text ? g_strchomp(text) : NULL;
}

void campaign_key_remove(const HostSettings *host)
{
    g_autofree char *key = host_state_file(host, KEY_SUFFIX);
    g_autofree char *public_half = host_state_file(host, KEY_SUFFIX ".pub");
    tree_remove(key, NULL);
    tree_remove(public_half, NULL);
}
