#include "host/test_boot.h"

#include "base/asset.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"

#define SETTLE_SECONDS 1200

static bool explain_normal_boot(const HostConnection *connection, bool was_cycled, GError **error)
{
    const HostSettings *host = connection->host;
    if (was_cycled)
        return fail(error, ERROR_FAILED, "the test boot hung: %s was power-cycled after %s",
                    host->name, format_duration(host->boot_seconds).text);
    return fail(error, ERROR_FAILED,
                "%s came back in its normal boot: the test boot panicked, or never started",
                host->name);
}

bool test_boot(HostConnection *connection, Lease *lease, const TestBoot *boot, GError **error)
{
    if (!host_reach(connection, error) || !lease_check(lease, error) ||
        !boot->method->arm(connection->shell, &boot->entry, error))
        return false;

    const unsigned power_cycles = connection->power_cycles;
    if (!host_reboot(connection, boot->method->verb, error))
        return false;
    if (!host_is_in_test_boot(connection, boot->token))
        return explain_normal_boot(connection, connection->power_cycles > power_cycles, error);
    return !boot->method->check_disarmed ||
           boot->method->check_disarmed(connection->shell, &boot->entry, error);
}

bool test_boot_settle(const HostConnection *connection, GError **error)
{
    static const char *const turbo[] = {[TURBO_AS_FOUND] = "", [TURBO_ON] = "1", [TURBO_OFF] = "0"};
    const HostSettings *host = connection->host;
    const RemoteCommand settle = {.argv = SCRIPT("runner/host/settle.sh", "/sys/devices/system/cpu",
                                                 host->governor ?: "", turbo[host->turbo])};
    g_autofree char *report =
        shell_read(connection->shell, "settling", &settle, SETTLE_SECONDS, error);
    if (!report)
        return false;

    g_autofree char *other = line_after(report, "other_postgres=");
    if (other && *other && !host->allow_other_postgres)
        return fail(error, ERROR_NOT_READY,
                    "%s starts someone's PostgreSQL when it boots" HINT
                    "disable that, or set `allow_other_postgres: true` in the host file",
                    host->name);
    g_autofree char *busy = line_after(report, "busy=");
    if (busy)
        say_warning("%s has not settled: %s%% of a CPU is still at work", host->name, busy);
    return true;
}
