#include "target/vm/keys.h"

#include "base/file.h"
#include "base/units.h"
#include "shell/shell.h"

#define TOOL_SECONDS 60

static bool make_key(const Keys *keys, const char *name, GError **error)
{
    g_autofree char *path = path_join(keys->folder, name);
    const Command keygen = {
        .argv = ARGV("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "labrun", "-f", path)};
    return process_run(&keygen, TOOL_SECONDS, error);
}

static bool write_known_hosts(const Keys *keys, GError **error)
{
    g_autofree char *key_path = path_join(keys->folder, "host.pub");
    g_autofree char *key = file_read_text(key_path, error);
    if (!key)
        return false;
    g_autofree char *path = path_join(keys->folder, "known_hosts");
    g_autofree char *line = g_strconcat("guest ", key, NULL);
    return file_write(path, line, error);
}

static bool pack_disk(const Keys *keys, const char *runtime, GError **error)
{
    const Command tar = {.argv = ARGV("tar", "-c", "-f", keys->disk, "--mode=600", "-C", runtime,
                                      "keys/host", "keys/client.pub")};
    return process_run(&tar, TOOL_SECONDS, error);
}

Keys *keys_make(const char *runtime, GError **error)
{
    g_autoptr(Keys) keys = g_new(Keys, 1);
    keys->folder = path_join(runtime, "keys");
    keys->disk = path_join(keys->folder, "guest.tar");
    if (folder_make(keys->folder, error) && make_key(keys, "host", error) &&
        make_key(keys, "client", error) && write_known_hosts(keys, error) &&
        pack_disk(keys, runtime, error))
        return g_steal_pointer(&keys);
    error_reclassify(error, ERROR_NOT_READY);
    return NULL;
}

void keys_free(Keys *keys)
{
    g_free(keys->folder);
    g_free(keys->disk);
    g_free(keys);
}

Shell *keys_log_in(const Keys *keys, int port, GError **error)
{
    g_autofree char *identity = path_join(keys->folder, "client");
    g_autofree char *known_hosts =
        g_strdup_printf("-oUserKnownHostsFile=%s/known_hosts", keys->folder);
    const ShortText port_text = format_integer(port);
    const SshRequest request = {
        .destination = "root@127.0.0.1",
        /* The default key exchange is slow on an emulated CPU. */
        .options = ARGV("-F", "/dev/null", "-p", port_text.text, "-i", identity,
                        "-oIdentitiesOnly=yes", "-oIdentityAgent=none", known_hosts,
                        "-oGlobalKnownHostsFile=/dev/null", "-oHostKeyAlias=guest",
                        "-oStrictHostKeyChecking=yes", "-oKexAlgorithms=curve25519-sha256"),
        .runtime = keys->folder,
    };
    return ssh_open(&request, error);
}
