#include "host/host_checks.h"

#include "base/requirements.h"
#include "base/text.h"
#include "base/units.h"
#include "kernel/cpu_list.h"
#include "kernel/host_parameters.h"
#include "plan/estimate.h"

/* For the kernel, the host's own services, pgbench and the server's private memory. */
#define HOST_RESERVE_BYTES (512 * MIB)

const BootMethod *host_boot_method(const HostSettings *host, const HostFacts *facts)
{
    /* kexec skips the firmware, and some drivers do not survive it: never without being asked. */
    const bool has_grub = *facts->grub_folder;
    if (host->boot == BOOT_KEXEC || (host->boot == BOOT_DETECT && !has_grub))
        return *facts->kexec_obstacle ? NULL : &kexec_method;
    return *facts->grub_obstacle ? NULL : &grub_method;
}

static void check_system(GPtrArray *requirements, const HostFacts *facts)
{
    const char *name = "system";
    if (!streq(facts->architecture, "x86_64"))
        requirements_add(requirements, REQUIREMENT_LACKING, name, "use an x86-64 machine",
                         "it is %s", facts->architecture);
    else if (*facts->container)
        requirements_add(requirements, REQUIREMENT_LACKING, name,
                         "name the machine that runs the container",
                         "it is a container, which cannot boot a kernel");
    else if (*facts->missing_tools)
        requirements_add(requirements, REQUIREMENT_LACKING, name,
                         "install coreutils, util-linux, awk and tar", "it lacks %s",
                         facts->missing_tools);
    else
        requirements_add(requirements, REQUIREMENT_MET, name, NULL, "%s, Linux %s, %s, %s",
                         facts->system, facts->release,
                         format_count(cpu_list_count(facts->cpus), "CPU").text,
                         format_size(facts->memory_bytes).text);

    if (streq(host_accelerator(facts), "emulated"))
        requirements_add(requirements, REQUIREMENT_LIMITED, "hardware",
                         "rehearse here, and measure on a real server",
                         "emulated: its timings do not carry over to hardware");
    else if (*facts->virtualization)
        requirements_add(requirements, REQUIREMENT_LIMITED, "hardware",
                         "measure page sizes on a real server",
                         "a virtual machine (%s), whose huge pages may be small ones underneath",
                         facts->virtualization);
    requirements_add(requirements, *facts->gigabyte_pages ? REQUIREMENT_MET : REQUIREMENT_LIMITED,
                     "1 GB pages", "leave such variants out with --only", "the CPU %s them",
                     *facts->gigabyte_pages ? "has" : "lacks");
}

static void check_free(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    g_autofree char *restore = g_strdup_printf(
        "wait for that campaign; if it was killed, run `labrun host restore %s`", host->name);
    if (*facts->holder) {
        requirements_add(requirements, REQUIREMENT_LACKING, "lock", restore, "held by %s",
                         facts->holder);
        return;
    }
    if (strstr(facts->cmdline, TOKEN_PARAMETER))
        requirements_add(requirements, REQUIREMENT_LACKING, "lock", "reboot it",
                         "free, but it still runs a test boot");
    else
        requirements_add(requirements, REQUIREMENT_MET, "lock", NULL, "no campaign holds it");

    if (*facts->other_postgres)
        requirements_add(
            requirements, host->allow_other_postgres ? REQUIREMENT_LIMITED : REQUIREMENT_LACKING,
            "other PostgreSQL",
            host->allow_other_postgres ? "stop it, or it takes memory and CPU time from every trial"
                                       : "stop and disable it, or set `allow_other_postgres: true`",
            "someone's server runs as process %s, and every reboot would stop it",
            facts->other_postgres);
}

static void check_boot(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    const BootMethod *method = host_boot_method(host, facts);
    const char *grub = facts->grub_obstacle;
    const char *kexec = facts->kexec_obstacle;
    if (!*facts->kernel || !*facts->initramfs)
        requirements_add(
            requirements, REQUIREMENT_LACKING, "boot", "reboot it into a kernel that is installed",
            "/boot lacks the kernel or the initramfs of the running %s", facts->release);
    else if (method == &grub_method)
        requirements_add(requirements, REQUIREMENT_MET, "boot", NULL,
                         "GRUB under %s, through a one-shot entry", facts->firmware);
    else if (method)
        requirements_add(requirements, REQUIREMENT_MET, "boot", NULL, "kexec%s",
                         *facts->kexec ? "" : ", once labrun has installed kexec-tools");
    else if (!*kexec)
        requirements_add(
            requirements, REQUIREMENT_LACKING, "boot",
            "set `boot: kexec` in the host file: that works here, but skips the firmware", "%s",
            grub);
    else if (!*grub)
        requirements_add(requirements, REQUIREMENT_LACKING, "boot",
                         "set `boot: grub` in the host file", "%s", kexec);
    else
        requirements_add(requirements, REQUIREMENT_LACKING, "boot", "make either of them work",
                         "%s, and %s", grub, kexec);
}

static void check_postgres(GPtrArray *requirements, const HostSettings *host,
                           const HostFacts *facts)
{
    const char *name = "PostgreSQL";
    if (*facts->bindir)
        requirements_add(requirements, REQUIREMENT_MET, name, NULL, "%s, run as %s", facts->bindir,
                         facts->server_user);
    else if (host->bindir)
        requirements_add(requirements, REQUIREMENT_LACKING, name,
                         "correct `bindir` in the host file",
                         "%s lacks postgres, initdb or pgbench", host->bindir);
    else if (*facts->apt)
        requirements_add(requirements, REQUIREMENT_MET, name, NULL,
                         "labrun will install it, with no cluster");
    else
        requirements_add(requirements, REQUIREMENT_LACKING, name,
                         "install it, and set `bindir` in the host file",
                         "none was found, and there is no apt");

    if (*facts->datadir_obstacle)
        requirements_add(requirements, REQUIREMENT_LACKING, "data",
                         "set another `datadir` in the host file", "%s: %s", host->datadir,
                         facts->datadir_obstacle);
    else
        requirements_add(requirements, REQUIREMENT_MET, "data", NULL,
                         "%s has %s free, and %s of cached data sets", host->datadir,
                         format_size(facts->free_bytes).text,
                         format_size(facts->cached_bytes).text);
}

static void check_cpus(GPtrArray *requirements, const char *key, const char *list,
                       const HostFacts *facts)
{
    if (!list)
        return;
    const bool online = cpu_list_count_shared(list, facts->cpus) == cpu_list_count(list);
    requirements_add(requirements, online ? REQUIREMENT_MET : REQUIREMENT_LACKING, key,
                     "name only CPUs that are online", "%s, of %s", list, facts->cpus);
}

static void check_tuning(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    g_auto(GStrv) governors = g_strsplit(facts->governors, " ", -1);
    if (host->governor)
        requirements_add(
            requirements,
            g_strv_contains((const char *const *)governors, host->governor) ? REQUIREMENT_MET
                                                                            : REQUIREMENT_LACKING,
            "governor", "name one that it offers, or remove `governor`", "%s; the host offers %s",
            host->governor, *facts->governors ? facts->governors : "none");
    if (host->turbo != TURBO_AS_FOUND)
        requirements_add(requirements, *facts->turbo_switch ? REQUIREMENT_MET : REQUIREMENT_LACKING,
                         "turbo", "set it in the firmware, and remove `turbo`", "%s",
                         *facts->turbo_switch ? facts->turbo_switch
                                              : "the kernel has no switch for it");
    check_cpus(requirements, "server_cpus", host->server_cpus, facts);
    check_cpus(requirements, "client_cpus", host->client_cpus, facts);
}

GPtrArray *host_check(const HostSettings *host, const HostFacts *facts)
{
    GPtrArray *requirements = requirements_new();
    check_system(requirements, facts);
    check_free(requirements, host, facts);
    check_boot(requirements, host, facts);
    check_postgres(requirements, host, facts);
    check_tuning(requirements, host, facts);
    return requirements;
}

bool host_check_disk(const HostSettings *host, const HostFacts *facts, const Plan *plan,
                     GError **error)
{
    /* The cached sets count as room: they may be the ones needed. Each copy checks again. */
    const int64_t requirement = estimate_disk_bytes(plan);
    return requirement <= facts->free_bytes + facts->cached_bytes ||
           fail(error, ERROR_NOT_READY,
                "the data needs about %s, and %s has %s free in %s" HINT
                "set `datadir` to a larger disk, or lower the scale",
                format_size(requirement).text, host->name, format_size(facts->free_bytes).text,
                host->datadir);
}

bool host_check_memory(const HostSettings *host, const HostFacts *facts, const Variant *variant,
                       GError **error)
{
    if (variant->expected.pages[POOL_1G] != 0 && !*facts->gigabyte_pages)
        return fail(error, ERROR_NOT_READY,
                    "%s needs 1 GB pages, which the CPU of %s lacks" HINT
                    "run the other variants with --only",
                    variant->name, host->name);
    const int64_t requirement = variant_memory_bytes(variant) + HOST_RESERVE_BYTES;
    return requirement <= facts->memory_bytes ||
           fail(error, ERROR_NOT_READY,
                "%s needs %s of memory, and %s has %s" HINT "shrink its pool or shared_buffers",
                variant->name, format_size(requirement).text, host->name,
                format_size(facts->memory_bytes).text);
}
