#include "target/local/local_pinning.h"

#include "kernel/cpu_choice.h"
#include "plan/resolve.h"

/* The two sides share their CPUs only where no other core is left. */
static cpu_set_t choose_beside(const char *devices, const cpu_set_t *cpus, const cpu_set_t *taken)
{
    const cpu_set_t rest = cpus_on_other_cores(devices, cpus, taken);
    return CPU_COUNT(&rest) > 0 ? rest : *taken;
}

Pinning pinning_choose(const PinSettings *asked, const char *devices, const cpu_set_t *allowed)
{
    Pinning pinning = {asked->server, asked->client};
    if (!asked->chooses)
        return pinning;
    const cpu_set_t alike =
        cpus_alike(devices, CPU_COUNT(&asked->among) > 0 ? &asked->among : allowed);
    if (CPU_COUNT(&pinning.server) == 0)
        pinning.server = CPU_COUNT(&pinning.client) > 0
                             ? choose_beside(devices, &alike, &pinning.client)
                             : cpus_choose(devices, &alike, (CPU_COUNT(&alike) + 1) / 2);
    if (CPU_COUNT(&pinning.client) == 0)
        pinning.client = choose_beside(devices, &alike, &pinning.server);
    return pinning;
}

static char *list_or_null(const cpu_set_t *cpus)
{
    return CPU_COUNT(cpus) > 0 ? cpu_set_format(cpus) : NULL;
}

void local_apply_pinning(Variant *variant)
{
    const cpu_set_t allowed = cpus_allowed();
    const Pinning pinning = pinning_choose(&variant->asked->pin, SYSFS_DEVICES, &allowed);
    variant->applied.server_cpus = list_or_null(&pinning.server);
    variant->applied.client_cpus = list_or_null(&pinning.client);
}

static bool check_allowed(const Variant *variant, const char *key, const cpu_set_t *cpus,
                          GError **error)
{
    const cpu_set_t allowed = cpus_allowed();
    cpu_set_t usable;
    CPU_AND(&usable, cpus, &allowed);
    if (CPU_EQUAL(&usable, cpus))
        return true;
    g_autofree char *named = cpu_set_format(cpus);
    g_autofree char *list = cpu_set_format(&allowed);
    return fail_at(error, variant_setting(variant, NULL, key)->at,
                   "`%s` names CPUs %s, but labrun may use only CPUs %s of this machine" HINT
                   "name some of those, or let `pin: true` choose",
                   key, named, list);
}

bool local_check_pinning(const Variant *variant, GError **error)
{
    const PinSettings *pin = &variant->asked->pin;
    return check_allowed(variant, "pin", &pin->among, error) &&
           check_allowed(variant, "server_cpus", &pin->server, error) &&
           check_allowed(variant, "client_cpus", &pin->client, error);
}
