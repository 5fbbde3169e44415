/*
 * How ssh logs in to a host. One command must reach both the host's own system and an image booted
 * there, since only the answer tells which of them runs. The image answers with the host's own key,
 * and admits only a key of the campaign's, which ssh offers after the user's.
 */
#pragma once

#include "config/host_file.h"

/* Returns the value that ssh uses for this host, such as that of "user" or "hostname". */
char *host_ssh_setting(const HostSettings *host, const char *name, GError **error);

/* Returns the arguments for ssh. They offer the campaign's key for as long as that exists. */
GPtrArray *host_ssh_options(const HostSettings *host, GError **error);

/*
 * Fails if ssh reaches the host through a jump host, and cannot log in there. `runtime` is a
 * private folder for sockets.
 */
bool host_check_jump(const HostSettings *host, const char *runtime, GError **error);

/* Makes the campaign's key, which outlives a campaign that is killed. Returns its public half. */
char *campaign_key_make(const HostSettings *host, GError **error);
void campaign_key_remove(const HostSettings *host);

/* Returns the folder in which this controller keeps what it must remember of hosts. */
char *host_state_folder(void);
/* Returns the path of a file about this host in that folder. */
char *host_state_file(const HostSettings *host, const char *suffix);
