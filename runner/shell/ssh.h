/* A shell through the ssh program: one connection, which all commands share. */
#pragma once

#include "shell/shell.h"

typedef struct {
    const char *destination;    /* user@host */
    const char *const *options; /* ssh's arguments for getting there, up to a NULL */
    const char *runtime;        /* a private folder, short and plain enough for sockets */
    bool may_need_sudo;         /* the shell is root's, whoever logs in */
} SshRequest;

Shell *ssh_open(const SshRequest *request, GError **error);
