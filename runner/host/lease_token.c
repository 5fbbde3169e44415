#include "host/lease_token.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/digest.h"
#include "power/power.h"

/* A host file that was edited to name another machine or switch is another host. */
static char *claim_name(const HostSettings *host)
{
    g_autofree char *power = host->power.kind == POWER_NONE ? NULL : power_describe(&host->power);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, host->ssh);
    digest_add_strings(digest, host->ssh_options);
    digest_add(digest, power);
    return digest_key(digest, "host");
}

Claim *claim_open(const HostSettings *host, GError **error)
{
    g_autofree char *folder =
        path_join(g_get_user_state_dir(), "labrun", "hosts", g_get_host_name());
    if (!folder_make(folder, error))
        return NULL;

    g_autofree char *name = claim_name(host);
    g_autoptr(Claim) claim = g_new0(Claim, 1);
    claim->path = path_join(folder, name);
    claim->fd = open(claim->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (claim->fd < 0) {
        fail_errno(error, "create", claim->path);
        return NULL;
    }
    if (flock(claim->fd, LOCK_EX | LOCK_NB) != 0) {
        error_set(error, ERROR_NOT_READY,
                  "a campaign that still runs on this machine holds %s" HINT
                  "wait for it, or interrupt it: it then gives the host back",
                  host->name);
        return NULL;
    }
    file_sync(folder, NULL);
    g_autofree char *token = g_strstrip(file_read_tail(claim->path));
    claim->token = *token ? g_steal_pointer(&token) : NULL;
    return g_steal_pointer(&claim);
}

bool claim_set_token(Claim *claim, const char *token, GError **error)
{
    g_free(claim->token);
    claim->token = g_strdup(token);
    const ssize_t length = token ? (ssize_t)strlen(token) : 0;
    return (pwrite(claim->fd, token ?: "", length, 0) == length &&
            ftruncate(claim->fd, length) == 0 && fsync(claim->fd) == 0) ||
           fail_errno(error, "write", claim->path);
}

void claim_close(Claim *claim)
{
    fd_close(&claim->fd);
    g_free(claim->path);
    g_free(claim->token);
    g_free(claim);
}
