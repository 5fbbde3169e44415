#include "power/power.h"

#include <signal.h>

#include "base/process.h"
#include "power/power_backend.h"
#include "power/uuid.h"

#define COMMAND_SECONDS 300

static char *command_describe(const PowerSettings *power G_GNUC_UNUSED)
{
    return g_strdup("the power command");
}

static bool command_cycle(const PowerSettings *power, GError **error)
{
    const Command command = {.argv = SHELL_LINE_ARGV(&power->command)};
    g_autoptr(Process) process = process_start(&command, error);
    g_auto(Output) output = {0};
    if (!process || !process_finish(process, "it", COMMAND_SECONDS, &output, error))
        return false;
    return output_check(&output, "it", error) ||
           error_append(error, HINT "try it by hand, in %s", power->command.folder);
}

/* A user's command cannot be asked anything without switching the host. */
static const PowerBackend command_backend = {.describe = command_describe, .cycle = command_cycle};

static const PowerBackend *const backends[] = {
    [POWER_NONE] = NULL,
    [POWER_IPMI] = &ipmi_backend,
    [POWER_REDFISH] = &redfish_backend,
    [POWER_COMMAND] = &command_backend,
};

char *power_describe(const PowerSettings *power)
{
    const PowerBackend *backend = backends[power->kind];
    return backend ? backend->describe(power) : g_strdup("no power control");
}

static bool fail_naming(const PowerSettings *power, GError **error)
{
    g_autofree char *name = power_describe(power);
    g_prefix_error(error, "%s: ", name);
    return error_reclassify(error, ERROR_NOT_READY);
}

bool power_identify(const PowerSettings *power, char **uuid, GError **error)
{
    const PowerBackend *backend = backends[power->kind];
    g_autofree char *reported = NULL;
    *uuid = NULL;
    if (backend && backend->identify && !backend->identify(power, &reported, error))
        return fail_naming(power, error);
    Uuid parsed;
    if (uuid_read(reported, &parsed))
        *uuid = uuid_text(parsed);
    return true;
}

bool power_uuid_matches(const char *of_bmc, const char *of_host)
{
    Uuid bmc, host;
    return uuid_read(of_bmc, &bmc) && uuid_read(of_host, &host) && uuid_same(bmc, host);
}

bool power_cycle(const PowerSettings *power, GError **error)
{
    const PowerBackend *backend = backends[power->kind];
    if (!backend)
        return fail(error, ERROR_NOT_READY,
                    "the host has no power control" HINT "add `power` to its host file");
    if (!interrupt_check(error))
        return false;

    g_autoptr(GError) failure = NULL;
    if (backend->cycle(power, &failure))
        return true;
    if (error_is(failure, ERROR_INTERRUPTED)) {
        /* Half a cycle leaves the host off. So the cycle is redone, and the signal raised again. */
        interrupt_acknowledge();
        g_clear_error(&failure);
        const bool cycled = backend->cycle(power, &failure);
        raise(SIGINT);
        if (cycled)
            return interrupt_check(error);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return fail_naming(power, error);
}
