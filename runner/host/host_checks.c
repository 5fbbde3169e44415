#include "host/host_checks.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/message.h"
#include "base/requirements.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "kernel/cpu_list.h"
#include "kernel/host_parameters.h"
#include "plan/estimate.h"
#include "power/power.h"

/* The memory for the kernel, the host's services, pgbench and the server's private use. */
#define HOST_RESERVE_BYTES (512 * MIB)
#define ANSWER_SECONDS 600
#define CONFIRM_HINT "correct `power` in the host file; if it is right, add `confirmed: true` to it"

/* Returns the boot loader that the host file names, or else the host's, and why it cannot work. */
static const BootMethod *loader_of(const HostSettings *host, const HostFacts *facts,
                                   const char **obstacle)
{
    const bool is_systemd_boot =
        host->boot == BOOT_SYSTEMD_BOOT || (host->boot != BOOT_GRUB && *facts->systemd_boot_entry);
    *obstacle = is_systemd_boot ? facts->systemd_boot_obstacle : facts->grub_obstacle;
    return is_systemd_boot ? &systemd_boot_method : &grub_method;
}

const BootMethod *host_boot_method(const HostSettings *host, const HostFacts *facts)
{
    /* Some drivers do not survive kexec, so a host with a loader uses it only when asked to. */
    const bool has_loader = *facts->grub_folder || *facts->systemd_boot_entry;
    if (host->boot == BOOT_KEXEC || (host->boot == BOOT_DETECT && !has_loader))
        return *facts->kexec_obstacle ? NULL : &kexec_method;
    const char *obstacle;
    const BootMethod *loader = loader_of(host, facts, &obstacle);
    return *obstacle ? NULL : loader;
}

/* Campaigns are planned, and their images built, for the architecture in the host file. */
static void refuse_architecture(GPtrArray *requirements, const char *name, const HostSettings *host,
                                const HostFacts *facts)
{
    const Platform *found = platform_named(facts->architecture);
    g_autofree char *fix =
        found ? g_strdup_printf("set `architecture: %s` in %s", found->name, host->file)
              : g_strdup("use an x86-64 or arm64 machine");
    requirements_add(requirements, REQUIREMENT_LACKING, name, fix,
                     "the architecture of %s is %s, and not %s", host->name, facts->architecture,
                     host->platform->machine);
}

static void check_system(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    const char *name = "system";
    if (!streq(facts->architecture, host->platform->machine))
        refuse_architecture(requirements, name, host, facts);
    else if (*facts->container)
        requirements_add(requirements, REQUIREMENT_LACKING, name,
                         "name the machine that runs the container",
                         "the host is a container, which cannot boot a kernel");
    else if (*facts->missing_tools)
        requirements_add(requirements, REQUIREMENT_LACKING, name,
                         "install coreutils, util-linux, awk and tar", "the host lacks %s",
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
}

/* On x86-64 the CPU decides which huge pages there are, and on arm64 the kernel does. */
static void check_page_sizes(GPtrArray *requirements, const HostFacts *facts)
{
    const Platform *platform = platform_named(facts->architecture);
    const PageSizes *sizes =
        platform ? page_sizes_of(platform, facts->base_page_bytes / KIB) : NULL;
    if (!sizes || !base_page_varies(platform)) {
        requirements_add(requirements,
                         *facts->gigabyte_pages ? REQUIREMENT_MET : REQUIREMENT_LIMITED,
                         "1 GB pages", "leave such variants out with --only", "the CPU %s them",
                         *facts->gigabyte_pages ? "has" : "lacks");
        return;
    }
    g_autofree char *huge = list_huge_page_sizes(sizes, SPELLING_PROSE);
    requirements_add(requirements, REQUIREMENT_MET, "page sizes", NULL,
                     "its own kernel has base pages of %s, and huge pages of %s",
                     format_size(facts->base_page_bytes).text, huge);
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
        requirements_add(requirements, REQUIREMENT_LACKING, "lock", "reboot the host",
                         "the host is free, but it still runs a test boot");
    else
        requirements_add(requirements, REQUIREMENT_MET, "lock", NULL, "no campaign holds the host");

    const char *cost = host->system == SYSTEM_IMAGE
                           ? "warn its users, since it stays down until the campaign ends"
                           : "stop that server, or it takes memory and CPU time from every trial";
    if (*facts->other_postgres)
        requirements_add(requirements,
                         host->allow_other_postgres ? REQUIREMENT_LIMITED : REQUIREMENT_LACKING,
                         "other PostgreSQL",
                         host->allow_other_postgres
                             ? cost
                             : "stop and disable that server, or set `allow_other_postgres: true`",
                         "someone's server runs as process %s, and every reboot would stop it",
                         facts->other_postgres);
}

static void refuse_boot(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    const char *asked, *own;
    loader_of(host, facts, &asked);
    const bool is_grub =
        loader_of(&(HostSettings){.boot = BOOT_DETECT}, facts, &own) == &grub_method;
    const char *kexec = facts->kexec_obstacle;
    if (!*own)
        requirements_add(requirements, REQUIREMENT_LACKING, "boot",
                         is_grub ? "set `boot: grub` in the host file"
                                 : "set `boot: systemd-boot` in the host file",
                         "%s", host->boot == BOOT_KEXEC ? kexec : asked);
    else if (!*kexec)
        requirements_add(
            requirements, REQUIREMENT_LACKING, "boot",
            "set `boot: kexec` in the host file: that works here, but skips the firmware", "%s",
            asked);
    else
        requirements_add(requirements, REQUIREMENT_LACKING, "boot",
                         "make either the boot loader or kexec work", "%s, and %s", asked, kexec);
}

static void check_boot(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    const BootMethod *method = host_boot_method(host, facts);
    if (!*facts->kernel || !*facts->initramfs)
        requirements_add(requirements, REQUIREMENT_LACKING, "boot",
                         "reboot the host into a kernel that is installed",
                         "/boot lacks the kernel or the initramfs of the running %s",
                         facts->release);
    else if (method == &kexec_method)
        requirements_add(requirements, REQUIREMENT_MET, "boot", NULL, "kexec%s",
                         *facts->kexec ? "" : ", once labrun has installed kexec-tools");
    else if (method)
        requirements_add(requirements, REQUIREMENT_MET, "boot", NULL,
                         "%s under %s, through a one-shot entry", method->name, facts->firmware);
    else
        refuse_boot(requirements, host, facts);
}

/* Every campaign ends with a normal boot, from which the host must come back by itself. */
static void check_return(GPtrArray *requirements, const HostFacts *facts)
{
    if (*facts->secure_boot)
        requirements_add(requirements, REQUIREMENT_MET, "Secure Boot", NULL,
                         "it is on, and takes only signed kernels, %s Debian's",
                         *facts->trusts_debian ? "such as" : "but not");
    if (*facts->sshd_by_hand)
        requirements_add(requirements, REQUIREMENT_LACKING, "sshd",
                         "enable it on the host, with `systemctl enable`",
                         "%s runs now, but would not start after a reboot", facts->sshd_by_hand);
    if (*facts->locked_volume)
        requirements_add(requirements, REQUIREMENT_LACKING, "encryption",
                         "in /etc/crypttab, give it a key file, tpm2-device=auto, or noauto",
                         "a reboot would wait for the passphrase of %s", facts->locked_volume);
}

static void check_postgres(GPtrArray *requirements, const HostSettings *host,
                           const HostFacts *facts)
{
    const char *name = "PostgreSQL";
    if (host->system == SYSTEM_IMAGE)
        requirements_add(requirements, REQUIREMENT_MET, name, NULL,
                         "that of the matrix's image, which the host boots for each trial");
    else if (*facts->bindir)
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
                         "install PostgreSQL, and set `bindir` in the host file",
                         "no PostgreSQL was found, and there is no apt");
}

/* A slip in `datadir`, or a disk that is not mounted, would have the root's disk measured. */
static void check_data(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    if (*facts->absent_mount)
        requirements_add(requirements, REQUIREMENT_LACKING, "data", "mount that disk",
                         "/etc/fstab has a disk for %s, which is not mounted", facts->absent_mount);
    else if (*facts->datadir_is_new && streq(facts->datadir_mount, "/") &&
             !streq(host->datadir, DEFAULT_DATADIR))
        requirements_add(requirements, REQUIREMENT_LACKING, "data",
                         "correct `datadir` in the host file; if you mean the root's disk, make "
                         "that folder",
                         "%s does not exist, and would be on the root's disk", host->datadir);
    else if (*facts->datadir_obstacle)
        requirements_add(requirements, REQUIREMENT_LACKING, "data",
                         "set another `datadir` in the host file", "%s: %s", host->datadir,
                         facts->datadir_obstacle);
    else
        requirements_add(requirements, REQUIREMENT_MET, "data", NULL,
                         "%s, in the mount %s, has %s free, and %s of cached data sets",
                         host->datadir, facts->datadir_mount, format_size(facts->free_bytes).text,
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

static void check_turbo(GPtrArray *requirements, bool is_wanted, const HostFacts *facts)
{
    if (!*facts->turbo_feature)
        requirements_add(requirements, is_wanted ? REQUIREMENT_LACKING : REQUIREMENT_MET, "turbo",
                         "turn turbo on in the firmware, or remove `turbo`",
                         "the firmware has turned it off, or the CPU has none");
    else
        requirements_add(requirements, *facts->turbo_switch ? REQUIREMENT_MET : REQUIREMENT_LACKING,
                         "turbo", "set turbo in the firmware, and remove `turbo`", "%s",
                         *facts->turbo_switch ? facts->turbo_switch
                                              : "the kernel has no switch for turbo");
}

/* What the host's own services have set is gone in an image, which its owner may not expect. */
static void check_lost_tuning(GPtrArray *requirements, const HostSettings *host,
                              const HostFacts *facts)
{
    if (!host->governor && streq(facts->governor, "performance"))
        requirements_add(requirements, REQUIREMENT_LIMITED, "governor",
                         "to keep it, set `governor: performance` in the host file",
                         "performance now, but an image runs with its kernel's default");
    if (host->turbo == TURBO_AS_FOUND && *facts->turbo_is_off && *facts->turbo_feature)
        requirements_add(requirements, REQUIREMENT_LIMITED, "turbo",
                         "to keep it off, set `turbo: off` in the host file",
                         "off now, but an image runs with it on");
}

static void check_tuning(GPtrArray *requirements, const HostSettings *host, const HostFacts *facts)
{
    g_auto(GStrv) governors = g_strsplit(facts->governors, " ", -1);
    if (host->governor)
        requirements_add(requirements,
                         g_strv_contains((const char *const *)governors, host->governor)
                             ? REQUIREMENT_MET
                             : REQUIREMENT_LACKING,
                         "governor", "name a governor that the host offers, or remove `governor`",
                         "%s; the host offers %s", host->governor,
                         *facts->governors ? facts->governors : "none");
    if (host->turbo != TURBO_AS_FOUND)
        check_turbo(requirements, host->turbo == TURBO_ON, facts);
    if (host->system == SYSTEM_IMAGE)
        check_lost_tuning(requirements, host, facts);
    check_cpus(requirements, "server_cpus", host->server_cpus, facts);
    check_cpus(requirements, "client_cpus", host->client_cpus, facts);
}

GPtrArray *host_check(const HostSettings *host, const HostFacts *facts)
{
    GPtrArray *requirements = requirements_new();
    check_system(requirements, host, facts);
    check_page_sizes(requirements, facts);
    check_free(requirements, host, facts);
    check_boot(requirements, host, facts);
    check_return(requirements, facts);
    check_postgres(requirements, host, facts);
    check_data(requirements, host, facts);
    check_tuning(requirements, host, facts);
    return requirements;
}

void host_check_client(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements)
{
    const char *name = "client";
    g_autofree char *restore = g_strdup_printf(
        "wait for that campaign; if it was killed, run `labrun host restore %s`", host->name);
    if (!streq(facts->architecture, host->platform->machine))
        refuse_architecture(requirements, name, host, facts);
    else if (*facts->missing_tools)
        requirements_add(requirements, REQUIREMENT_LACKING, name,
                         "install coreutils, util-linux, awk and tar", "%s lacks %s", host->name,
                         facts->missing_tools);
    else if (*facts->holder)
        requirements_add(requirements, REQUIREMENT_LACKING, name, restore, "%s is held by %s",
                         host->name, facts->holder);
    else
        requirements_add(requirements, REQUIREMENT_MET, name, NULL,
                         "%s, with %s, which is never rebooted", host->name,
                         format_count(cpu_list_count(facts->cpus), "CPU").text);
    check_cpus(requirements, "client_cpus", host->client_cpus, facts);
}

bool host_check_disk(const HostSettings *host, const HostFacts *facts, const Plan *plan,
                     GError **error)
{
    /* Cached data sets count as room, since they may be the ones needed. Each copy checks again. */
    const int64_t needed = estimate_disk_bytes(plan);
    return needed <= facts->free_bytes + facts->cached_bytes ||
           fail(error, ERROR_NOT_READY,
                "the data needs about %s, and %s has %s free in %s" HINT
                "set `datadir` to a larger disk, or lower the scale",
                format_size(needed).text, host->name, format_size(facts->free_bytes).text,
                host->datadir);
}

bool host_check_memory(const HostSettings *host, const HostFacts *facts, const Variant *variant,
                       GError **error)
{
    if (variant->platform->architecture == ARCH_AMD64 && variant->expected.pages[POOL_1G] != 0 &&
        !*facts->gigabyte_pages)
        return fail(error, ERROR_NOT_READY,
                    "%s needs 1 GB pages, which the CPU of %s lacks" HINT
                    "run the other variants with --only",
                    variant->name, host->name);
    const int64_t needed = variant_memory_bytes(variant) + HOST_RESERVE_BYTES;
    return needed <= facts->memory_bytes || fail(error, ERROR_NOT_READY,
                                                 "%s needs %s of memory, and %s has %s" HINT
                                                 "shrink its pool of huge pages or shared_buffers",
                                                 variant->name, format_size(needed).text,
                                                 host->name, format_size(facts->memory_bytes).text);
}

bool bmc_check(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements)
{
    const PowerSettings *power = &host->power;
    if (power->kind == POWER_NONE) {
        requirements_add(
            requirements, REQUIREMENT_LIMITED, "power", "add `power` to the host file",
            "no power control: a hang stops the campaign until someone resets the host");
        return false;
    }

    g_autofree char *control = power_describe(power);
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
        requirements_add(requirements, REQUIREMENT_MET, "power", NULL, "%s, %s", control,
                         matches ? "which has this host's UUID" : "which the host file confirms");
        return true;
    }
    requirements_add(requirements, REQUIREMENT_LIMITED, "power", CONFIRM_HINT,
                     "%s may be another machine's: its UUID is %s, and the host's is %s", control,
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
    const char *detail = NULL;
    FOR_EACH (const Requirement, requirement, requirements)
        if (streq(requirement->name, "power"))
            detail = requirement->detail;

    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        say("%s.\nMay labrun cut the power there when %s hangs? [y/N]", detail, host->name);
        if (user_agrees())
            return true;
    }
    return interrupt_check(error) && fail(error, ERROR_NOT_READY, "%s" HINT CONFIRM_HINT, detail);
}
