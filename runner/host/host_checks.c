#include "host/host_checks.h"

#include "base/requirements.h"
#include "base/text.h"
#include "base/units.h"
#include "kernel/cpu_list.h"
#include "kernel/host_parameters.h"
#include "plan/estimate.h"

/* For the kernel, the host's own services, pgbench and the server's private memory. */
#define HOST_RESERVE_BYTES (512 * MIB)

const BootMethod *host_boot_method(const HostSettings *host, const Survey *survey)
{
    /* kexec skips the firmware, and some drivers do not survive it: never without being asked. */
    const bool has_grub = *survey->grub_folder;
    if (host->boot == BOOT_KEXEC || (host->boot == BOOT_DETECT && !has_grub))
        return *survey->kexec_obstacle ? NULL : &kexec_method;
    return *survey->grub_obstacle ? NULL : &grub_method;
}

static void check_system(GPtrArray *needs, const Survey *survey)
{
    const char *name = "system";
    if (!streq(survey->architecture, "x86_64"))
        needs_add(needs, NEED_LACKING, name, "use an x86-64 machine", "it is %s",
                  survey->architecture);
    else if (*survey->container)
        needs_add(needs, NEED_LACKING, name, "name the machine that runs the container",
                  "it is a container, which cannot boot a kernel");
    else if (*survey->missing_tools)
        needs_add(needs, NEED_LACKING, name, "install coreutils, util-linux, awk and tar",
                  "it lacks %s", survey->missing_tools);
    else
        needs_add(needs, NEED_MET, name, NULL, "%s, Linux %s, %s, %s", survey->system,
                  survey->release, format_count(cpu_list_count(survey->cpus), "CPU").text,
                  format_size(survey->memory_bytes).text);

    if (streq(survey_accelerator(survey), "emulated"))
        needs_add(needs, NEED_LIMITED, "hardware", "rehearse here, and measure on a real server",
                  "emulated: its timings do not carry over to hardware");
    else if (*survey->virtualization)
        needs_add(needs, NEED_LIMITED, "hardware", "measure page sizes on a real server",
                  "a virtual machine (%s), whose huge pages may be small ones underneath",
                  survey->virtualization);
    needs_add(needs, *survey->gigabyte_pages ? NEED_MET : NEED_LIMITED, "1 GB pages",
              "leave such variants out with --only", "the CPU %s them",
              *survey->gigabyte_pages ? "has" : "lacks");
}

static void check_free(GPtrArray *needs, const HostSettings *host, const Survey *survey)
{
    g_autofree char *restore = g_strdup_printf(
        "wait for that campaign; if it was killed, run `labrun host restore %s`", host->name);
    if (*survey->holder) {
        needs_add(needs, NEED_LACKING, "lock", restore, "held by %s", survey->holder);
        return;
    }
    if (strstr(survey->cmdline, TOKEN_PARAMETER))
        needs_add(needs, NEED_LACKING, "lock", "reboot it", "free, but it still runs a test boot");
    else
        needs_add(needs, NEED_MET, "lock", NULL, "no campaign holds it");

    if (*survey->other_postgres)
        needs_add(
            needs, host->allow_other_postgres ? NEED_LIMITED : NEED_LACKING, "other PostgreSQL",
            host->allow_other_postgres ? "stop it, or it takes memory and CPU time from every trial"
                                       : "stop and disable it, or set `allow_other_postgres: true`",
            "someone's server runs as process %s, and every reboot would stop it",
            survey->other_postgres);
}

static void check_boot(GPtrArray *needs, const HostSettings *host, const Survey *survey)
{
    const BootMethod *method = host_boot_method(host, survey);
    const char *grub = survey->grub_obstacle;
    const char *kexec = survey->kexec_obstacle;
    if (!*survey->kernel || !*survey->initramfs)
        needs_add(needs, NEED_LACKING, "boot", "reboot it into a kernel that is installed",
                  "/boot lacks the kernel or the initramfs of the running %s", survey->release);
    else if (method == &grub_method)
        needs_add(needs, NEED_MET, "boot", NULL, "GRUB under %s, through a one-shot entry",
                  survey->firmware);
    else if (method)
        needs_add(needs, NEED_MET, "boot", NULL, "kexec%s",
                  *survey->kexec ? "" : ", once labrun has installed kexec-tools");
    else if (!*kexec)
        needs_add(needs, NEED_LACKING, "boot",
                  "set `boot: kexec` in the host file: that works here, but skips the firmware",
                  "%s", grub);
    else if (!*grub)
        needs_add(needs, NEED_LACKING, "boot", "set `boot: grub` in the host file", "%s", kexec);
    else
        needs_add(needs, NEED_LACKING, "boot", "make either of them work", "%s, and %s", grub,
                  kexec);
}

static void check_postgres(GPtrArray *needs, const HostSettings *host, const Survey *survey)
{
    const char *name = "PostgreSQL";
    if (*survey->bindir)
        needs_add(needs, NEED_MET, name, NULL, "%s, run as %s", survey->bindir,
                  survey->server_user);
    else if (host->bindir)
        needs_add(needs, NEED_LACKING, name, "correct `bindir` in the host file",
                  "%s lacks postgres, initdb or pgbench", host->bindir);
    else if (*survey->apt)
        needs_add(needs, NEED_MET, name, NULL, "labrun will install it, with no cluster");
    else
        needs_add(needs, NEED_LACKING, name, "install it, and set `bindir` in the host file",
                  "none was found, and there is no apt");

    if (*survey->datadir_obstacle)
        needs_add(needs, NEED_LACKING, "data", "set another `datadir` in the host file", "%s: %s",
                  host->datadir, survey->datadir_obstacle);
    else
        needs_add(needs, NEED_MET, "data", NULL, "%s has %s free, and %s of cached data sets",
                  host->datadir, format_size(survey->free_bytes).text,
                  format_size(survey->cached_bytes).text);
}

static void check_cpus(GPtrArray *needs, const char *key, const char *list, const Survey *survey)
{
    if (!list)
        return;
    const bool online = cpu_list_count_shared(list, survey->cpus) == cpu_list_count(list);
    needs_add(needs, online ? NEED_MET : NEED_LACKING, key, "name only CPUs that are online",
              "%s, of %s", list, survey->cpus);
}

static void check_tuning(GPtrArray *needs, const HostSettings *host, const Survey *survey)
{
    g_auto(GStrv) governors = g_strsplit(survey->governors, " ", -1);
    if (host->governor)
        needs_add(needs,
                  g_strv_contains((const char *const *)governors, host->governor) ? NEED_MET
                                                                                  : NEED_LACKING,
                  "governor", "name one that it offers, or remove `governor`",
                  "%s; the host offers %s", host->governor,
                  *survey->governors ? survey->governors : "none");
    if (host->turbo != TURBO_AS_FOUND)
        needs_add(needs, *survey->turbo_switch ? NEED_MET : NEED_LACKING, "turbo",
                  "set it in the firmware, and remove `turbo`", "%s",
                  *survey->turbo_switch ? survey->turbo_switch : "the kernel has no switch for it");
    check_cpus(needs, "server_cpus", host->server_cpus, survey);
    check_cpus(needs, "client_cpus", host->client_cpus, survey);
}

GPtrArray *host_check(const HostSettings *host, const Survey *survey)
{
    GPtrArray *needs = needs_new();
    check_system(needs, survey);
    check_free(needs, host, survey);
    check_boot(needs, host, survey);
    check_postgres(needs, host, survey);
    check_tuning(needs, host, survey);
    return needs;
}

bool host_check_disk(const HostSettings *host, const Survey *survey, const Plan *plan,
                     GError **error)
{
    /* The cached sets count as room: they may be the ones needed. Each copy checks again. */
    const int64_t need = estimate_disk_bytes(plan);
    return need <= survey->free_bytes + survey->cached_bytes ||
           fail(error, ERROR_NOT_READY,
                "the data needs about %s, and %s has %s free in %s" HINT
                "set `datadir` to a larger disk, or lower the scale",
                format_size(need).text, host->name, format_size(survey->free_bytes).text,
                host->datadir);
}

bool host_check_memory(const HostSettings *host, const Survey *survey, const Variant *variant,
                       GError **error)
{
    if (variant->expected.pages[POOL_1G] != 0 && !*survey->gigabyte_pages)
        return fail(error, ERROR_NOT_READY,
                    "%s needs 1 GB pages, which the CPU of %s lacks" HINT
                    "run the other variants with --only",
                    variant->name, host->name);
    const int64_t need = variant_memory_bytes(variant) + HOST_RESERVE_BYTES;
    return need <= survey->memory_bytes ||
           fail(error, ERROR_NOT_READY,
                "%s needs %s of memory, and %s has %s" HINT "shrink its pool or shared_buffers",
                variant->name, format_size(need).text, host->name,
                format_size(survey->memory_bytes).text);
}
