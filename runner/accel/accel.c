#include "accel/accel.h"

#include <unistd.h>

#include "accel/controller_kernel.h"
#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"

#define KVM_DEVICE "/dev/kvm"
#define PROBE_SECONDS 10 /* Working KVM needs about one second. */

static const char *const names[] = {
    [ACCEL_AUTO] = "auto",
    [ACCEL_KVM] = "kvm",
    [ACCEL_EMULATED] = "emulated",
};

const char *accel_name(Accel accel)
{
    return names[accel];
}

bool accel_parse(const char *text, Accel *accel, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (streq(text, names[i])) {
            *accel = (Accel)i;
            return true;
        }
    }
    return fail(error, ERROR_INPUT, "--accel cannot be \"%s\"" HINT "give auto, kvm or emulated",
                text);
}

static bool kvm_is_plausible(void)
{
    if (access(KVM_DEVICE, R_OK | W_OK) != 0)
        return false;
    /* Only x86-64 shows among the CPU's flags that it can run guests. */
    g_autofree char *cpus = NULL;
    return controller_platform()->architecture != ARCH_AMD64 ||
           (g_file_get_contents("/proc/cpuinfo", &cpus, NULL, NULL) &&
            g_regex_match_simple("^flags\\b.* (vmx|svm)\\b", cpus, G_REGEX_MULTILINE, 0));
}

/* The answer is valid for one boot of one machine, while a cache may last longer or be shared. */
static char *answer_key(void)
{
    g_autofree char *boot_id = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL);
    g_autofree char *qemu = program_find(controller_platform()->qemu);
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, boot_id);
    digest_add(digest, qemu);
    return digest_key(digest, "accel");
}

/* Returns ACCEL_AUTO if only a boot can tell whether KVM works. */
static Accel known_answer(void)
{
    if (!kvm_is_plausible())
        return ACCEL_EMULATED;
    g_autofree char *key = answer_key();
    g_autofree char *answer = cache_recall(key);
    Accel accel = ACCEL_AUTO;
    return answer && accel_parse(answer, &accel, NULL) ? accel : ACCEL_AUTO;
}

/* With no disk, a kernel that runs gets as far as looking for its root, panics and ends QEMU. */
static bool boot_under_kvm(const char *kernel, GError **error)
{
    const Platform *platform = controller_platform();
    /* Many arm64 servers can give a guest only their own version of the interrupt controller. */
    g_autofree char *machine =
        g_strconcat(platform->qemu_machine,
                    platform->architecture == ARCH_ARM64 ? ",gic-version=host" : "", NULL);
    g_autofree char *cmdline = g_strdup_printf("console=%s panic=-1", platform->console);
    const Command command = {
        .argv = ARGV(platform->qemu, "-machine", machine, "-accel", "kvm", "-cpu", "host", "-m",
                     "256", "-nodefaults", "-no-user-config", "-display", "none", "-no-reboot",
                     "-serial", "stdio", "-kernel", kernel, "-append", cmdline),
    };
    g_autoptr(Process) qemu = process_start(&command, error);
    g_auto(Output) output = {0};
    if (!qemu || !process_finish(qemu, "a test boot", PROBE_SECONDS, &output, error) ||
        !output_check(&output, platform->qemu, error))
        return false;
    if (!strstr(output.out, "Unable to mount root"))
        return fail(error, ERROR_FAILED, "the kernel stopped before the end of its boot");
    return true;
}

static bool prove_kvm(GError **error)
{
    if (access(KVM_DEVICE, R_OK | W_OK) != 0)
        return fail_errno(error, "use", KVM_DEVICE);
    g_autoptr(ControllerKernel) kernel = controller_kernel_find(error);
    if (!kernel)
        return false;

    progress("checking that KVM can boot a kernel");
    g_autoptr(GError) failure = NULL;
    const bool boots = boot_under_kvm(kernel->image, &failure);
    progress_clear();
    if (boots || error_is(failure, ERROR_FAILED)) {
        g_autofree char *key = answer_key();
        cache_remember(key, accel_name(boots ? ACCEL_KVM : ACCEL_EMULATED));
    }
    if (!boots)
        g_propagate_error(error, g_steal_pointer(&failure));
    return boots;
}

bool accel_choose(Accel requested, Accel *chosen, GError **error)
{
    *chosen = requested == ACCEL_AUTO ? known_answer() : requested;
    if (*chosen != ACCEL_AUTO && requested != ACCEL_KVM)
        return true;

    g_autoptr(GError) failure = NULL;
    *chosen = prove_kvm(&failure) ? ACCEL_KVM : ACCEL_EMULATED;
    if (!failure)
        return true;
    if (error_is(failure, ERROR_INTERRUPTED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (requested == ACCEL_KVM)
        return fail(error, ERROR_NOT_READY,
                    "KVM does not work here: %s" HINT
                    "use --accel emulated, or see `labrun doctor` for what KVM needs",
                    failure->message);
    say_warning("emulating, since KVM does not work here: %s", failure->message);
    return true;
}

Accel accel_guess(Accel requested)
{
    const Accel known = requested == ACCEL_AUTO ? known_answer() : requested;
    return known == ACCEL_AUTO ? ACCEL_KVM : known;
}

bool accel_fit_platform(Accel *requested, const Platform *platform, GError **error)
{
    if (!platform_is_foreign(platform))
        return true;
    if (*requested == ACCEL_KVM)
        return fail(error, ERROR_INPUT,
                    "KVM cannot run an image for %s on %s" HINT
                    "leave out --accel, and labrun emulates; or run this on an %s machine",
                    platform->title, controller_platform()->title, platform->title);
    *requested = ACCEL_EMULATED;
    return true;
}

bool accel_check_emulator(const Platform *platform, GError **error)
{
    g_autofree char *qemu = program_find(platform->qemu);
    return qemu || fail(error, ERROR_NOT_READY,
                        "an image for %s needs %s, which is not installed" HINT
                        "install Debian's %s, or this distribution's equivalent",
                        platform->title, platform->qemu, platform->qemu_package);
}
