#include "host/bmc_identity.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/message.h"
#include "base/requirements.h"
#include "base/wait.h"
#include "power/power.h"

#define ANSWER_SECONDS 600
#define VOUCH "correct `power` in the host file; if it is right, add `confirmed: true` to it"

bool bmc_check(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements)
{
    const PowerSettings *power = &host->power;
    if (power->kind == POWER_NONE) {
        requirements_add(requirements, REQUIREMENT_LIMITED, "power", "add `power` to the host file",
                         "no switch: a hang stops the campaign until someone resets the host");
        return false;
    }

    g_autofree char *means = power_describe(power);
    g_autofree char *uuid = NULL;
    g_autoptr(GError) error = NULL;
    if (!power_identify(power, &uuid, &error)) {
        g_auto(GStrv) parts = g_strsplit(error->message, HINT, 2);
        requirements_add(requirements, REQUIREMENT_LACKING, "power",
                         parts[1] ?: "check `power` in the host file", "%s", parts[0]);
        return false;
    }

    const bool matches = uuid && *facts->uuid && power_uuid_matches(uuid, facts->uuid);
    if (matches || power->confirmed) {
        requirements_add(requirements, REQUIREMENT_MET, "power", NULL, "%s, %s", means,
                         matches ? "which has this host's UUID" : "on the host file's word");
        return true;
    }
    requirements_add(requirements, REQUIREMENT_LIMITED, "power", VOUCH,
                     "%s may be another machine's: its UUID is %s, and the host's is %s", means,
                     uuid ?: "unknown", *facts->uuid ? facts->uuid : "unknown");
    return false;
}

static bool user_agrees(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    for (Wait wait = wait_for(ANSWER_SECONDS); poll(&input, 1, 0) <= 0;)
        if (!wait_more(&wait, "an answer", NULL))
            return false;
    char answer[16];
    return fgets(answer, sizeof answer, stdin) &&
           g_regex_match_simple("^\\s*y(es)?\\s*$", answer, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool bmc_confirm(const HostSettings *host, const GPtrArray *requirements, GError **error)
{
    const char *doubt = NULL;
    FOR_EACH (const Requirement, requirement, requirements)
        if (streq(requirement->name, "power"))
            doubt = requirement->detail;

    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        say("%s.\nMay labrun cut the power there when %s hangs? [y/N]", doubt, host->name);
        if (user_agrees())
            return true;
    }
    return interrupt_check(error) && fail(error, ERROR_NOT_READY, "%s" HINT VOUCH, doubt);
}
