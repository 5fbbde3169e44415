/* Commands on the target that talk to its server, as a person at a prompt would. */
#pragma once

#include "shell/shell.h"

/* The start of an argv: the command added to it runs with PATH, PGHOST and their like set. */
GPtrArray *environment_argv(const PgPaths *paths);
/* The one part of the rundir that the server's user owns. serve.sh makes it. */
char *socket_folder_at(const PgPaths *paths);
/* A path for temporary files of any size. It lasts as long as the data in place. */
char *path_beside_data(const PgPaths *paths, const char *name);
