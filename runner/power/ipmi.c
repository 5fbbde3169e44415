/* Switches a host over IPMI, through ipmitool. */
#include "power/power_backend.h"

#include "base/process.h"
#include "base/text.h"
#include "power/uuid.h"

#define REQUEST_SECONDS 60
/* The request is raw, since `mc guid` guesses the byte order, differently in each version. */
#define GET_SYSTEM_GUID ARGV("raw", "0x06", "0x37")

GPtrArray *ipmi_arguments(const PowerSettings *power)
{
    GPtrArray *arguments = list_new(g_free);
    strings_add_all(arguments, "ipmitool", "-I", "lanplus", "-H", power->address, "-U", power->user,
                    "-E", "-p", NULL);
    strings_add(arguments, "%d", power->port);
    if (power->cipher_suite)
        strings_add(arguments, "-C%d", power->cipher_suite);
    return arguments;
}

char **ipmi_environment(const PowerSettings *power, GError **error)
{
    g_autofree char *password = bmc_password(power, error);
    return password ? g_environ_setenv(g_get_environ(), "IPMITOOL_PASSWORD", password, true) : NULL;
}

/* Succeeds whatever ipmitool's exit code, which is left in `output`. */
static bool run(const PowerSettings *power, const char *const *request, Output *output,
                GError **error)
{
    g_auto(GStrv) environment = ipmi_environment(power, error);
    if (!environment)
        return false;
    g_autoptr(GPtrArray) arguments = ipmi_arguments(power);
    for (; *request; request++)
        strings_add(arguments, "%s", *request);

    const Command command = {.argv = argv_of(arguments),
                             .environment = (const char *const *)environment};
    g_autoptr(Process) process = process_start(&command, error);
    return process && process_finish(process, "ipmitool", REQUEST_SECONDS, output, error);
}

static bool check(const Output *output, GError **error)
{
    return output_check(output, "ipmitool", error) ||
           error_append(error, HINT "check the address, user, password and cipher_suite (3 or 17), "
                                    "that the user is an administrator, and that the BMC allows "
                                    "IPMI over LAN");
}

static bool read_state(const void *power, ChassisState *state, GError **error)
{
    g_auto(Output) output = {0};
    if (!run(power, ARGV("chassis", "power", "status"), &output, error) || !check(&output, error))
        return false;
    g_autofree char *word = line_after(output.out, "Chassis Power is");
    if (!streq(word, "on") && !streq(word, "off")) {
        error_set(error, ERROR_NOT_READY, "ipmitool did not say whether the host is on");
        return error_quote(error, output.out);
    }
    *state = streq(word, "on") ? CHASSIS_ON : CHASSIS_OFF;
    return true;
}

static bool request_state(const void *power, ChassisState state, GError **error)
{
    g_auto(Output) output = {0};
    return run(power, ARGV("chassis", "power", state == CHASSIS_ON ? "on" : "off"), &output,
               error) &&
           check(&output, error);
}

static char *describe(const PowerSettings *power)
{
    return g_strdup_printf("IPMI at %s", power->address);
}

static bool identify(const PowerSettings *power, char **uuid, GError **error)
{
    ChassisState state;
    g_auto(Output) output = {0};
    if (!read_state(power, &state, error) || !run(power, GET_SYSTEM_GUID, &output, error))
        return false;
    /* A completion code means that the BMC answered, but lacks this optional command. */
    if (strstr(output.err, "rsp=0x"))
        return true;
    if (!check(&output, error))
        return false;
    Uuid sent;
    if (uuid_read(output.out, &sent))
        *uuid = uuid_text(uuid_swap_fields(sent));
    return true;
}

static bool cycle(const PowerSettings *power, GError **error)
{
    return bmc_cycle(&(Chassis){read_state, request_state, power}, error);
}

const PowerBackend ipmi_backend = {describe, identify, cycle};
