#include "host/lease_token.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/digest.h"
#include "power/power.h"

/* A host file that was edited to name another machine or switch is another host. */
static char *lease_token_name(const HostSettings *host)
{
    g_autofree char *power = host->power.kind == POWER_NONE ? NULL : power_describe(&host->power);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, host->ssh);
    digest_add_strings(digest, host->ssh_options);
    digest_add(digest, power);
    return digest_key(digest, "host");
}

LeaseToken *lease_token_open(const HostSettings *host, GError **error)
{
    g_autofree char *folder =
        path_join(g_get_user_state_dir(), "labrun", "hosts", g_get_host_name());
    if (!folder_make(folder, error))
        return NULL;

    g_autofree char *name = lease_token_name(host);
    g_autoptr(LeaseToken) token_file = g_new0(LeaseToken, 1);
    token_file->path = path_join(folder, name);
    token_file->fd = open(token_file->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (token_file->fd < 0) {
        fail_errno(error, "create", token_file->path);
        return NULL;
    }
    if (flock(token_file->fd, LOCK_EX | LOCK_NB) != 0) {
        error_set(error, ERROR_NOT_READY,
                  "a campaign that still runs on this machine holds %s" HINT
                  "wait for it, or interrupt it: it then gives the host back",
                  host->name);
        return NULL;
    }
    file_sync(folder, NULL);
    g_autofree char *token = g_strstrip(file_read_tail(token_file->path));
    token_file->token = *token ? g_steal_pointer(&token) : NULL;
    return g_steal_pointer(&token_file);
}

bool lease_token_set(LeaseToken *token_file, const char *token, GError **error)
{
    g_free(token_file->token);
    token_file->token = g_strdup(token);
    const ssize_t length = token ? (ssize_t)strlen(token) : 0;
    return (pwrite(token_file->fd, token ?: "", length, 0) == length &&
            ftruncate(token_file->fd, length) == 0 && fsync(token_file->fd) == 0) ||
           fail_errno(error, "write", token_file->path);
}

void lease_token_close(LeaseToken *token_file)
{
    fd_close(&token_file->fd);
    g_free(token_file->path);
    g_free(token_file->token);
    g_free(token_file);
}
