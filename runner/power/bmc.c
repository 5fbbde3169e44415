/* The power cycle and the password, which work alike for IPMI and for Redfish. */
#include "power/power_backend.h"

#include "base/file.h"
#include "base/wait.h"

#define SWITCH_SECONDS 90
#define POLL_SECONDS 0.5
#define REPEAT_SECONDS 10
#define REFUSED_REPEAT_SECONDS 1

static bool pause_for(double seconds, GError **error)
{
    for (Wait wait = wait_for(seconds); interrupt_check(error);)
        if (!wait_more_regardless(&wait))
            return true;
    return false;
}

/*
 * While power changes, a BMC may not answer, may accept a request and drop it, or may refuse every
 * request for a minute. Giving up would leave the host off, so only the state that it reports
 * counts.
 */
static bool switch_to(const Chassis *chassis, ChassisState wanted, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    const double deadline = now() + SWITCH_SECONDS;
    double next_request = 0;
    while (now() < deadline) {
        if (now() >= next_request) {
            g_clear_error(&refusal);
            const bool accepted = chassis->request(chassis->bmc, wanted, &refusal);
            next_request = now() + (accepted ? REPEAT_SECONDS : REFUSED_REPEAT_SECONDS);
        }
        ChassisState state;
        if (chassis->read(chassis->bmc, &state, NULL) && state == wanted)
            return true;
        if (!pause_for(POLL_SECONDS, error))
            return false;
    }
    error_set(error, ERROR_NOT_READY, "the host did not switch %s",
              wanted == CHASSIS_ON ? "on, and may be off now" : "off");
    return refusal ? error_append(error, ": %s", refusal->message)
                   : error_append(error, HINT "look at the BMC's event log");
}

bool bmc_cycle(const Chassis *chassis, GError **error)
{
    ChassisState state;
    if (!chassis->read(chassis->bmc, &state, error))
        return false;
    if (state == CHASSIS_OFF || switch_to(chassis, CHASSIS_OFF, error))
        return switch_to(chassis, CHASSIS_ON, error);
    /* The host may have gone off although the BMC never said so. */
    if (interrupt_check(NULL))
        switch_to(chassis, CHASSIS_ON, NULL);
    return false;
}

char *bmc_password(const PowerSettings *power, GError **error)
{
    g_autofree char *password = power->password_env ? g_strdup(g_getenv(power->password_env))
                                                    : file_read_text(power->password_file, NULL);
    if (password)
        password[strcspn(password, "\n")] = '\0';
    if (password && *password)
        return g_steal_pointer(&password);

    /* The message names neither the variable nor the file: that text may be the password itself. */
    if (power->password_env)
        error_set(error, ERROR_NOT_READY,
                  "the variable that password_env names is not set" HINT
                  "export it, with the BMC's password");
    else
        error_set(error, ERROR_NOT_READY,
                  "the file that password_file names is %s" HINT
                  "its first line is the BMC's password; its path is relative to the host file",
                  password ? "empty" : "missing or unreadable");
    return NULL;
}
