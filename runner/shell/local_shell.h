/* A shell on the controller itself, whose commands never outlive labrun. */
#pragma once

#include "base/workspace.h"
#include "shell/shell.h"

/*
 * A command with a log is taken for a server, and goes into the journal. Its arguments must hold
 * the name of the workspace's runtime folder, which is how the journal recognises it.
 */
Shell *local_shell_open(Workspace *workspace);
