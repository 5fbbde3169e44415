/* A command of the user's that switches a host off and on. */
#include "base/process.h"
#include "power/power_backend.h"

#define COMMAND_SECONDS 300

static char *describe(const PowerSettings *power G_GNUC_UNUSED)
{
    return g_strdup("the power command");
}

/* It cannot be asked anything without switching the host. */
static bool identify(const PowerSettings *power G_GNUC_UNUSED, char **uuid G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED)
{
    return true;
}

static bool cycle(const PowerSettings *power, GError **error)
{
    const Command command = {.argv = SHELL_LINE_ARGV(&power->command)};
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    if (!process || !process_finish(process, "it", COMMAND_SECONDS, &output, error))
        return false;
    return output_check(&output, "it", error) ||
           error_append(error, HINT "try it by hand, in %s", power->command.folder);
}

const PowerBackend command_backend = {describe, identify, cycle};
