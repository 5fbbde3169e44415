#include "target/vm/controller_checks.h"

#include <pwd.h>
#include <unistd.h>

#include "accel/controller_kernel.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "image/tree.h"

/* The cache must hold a first image build at its peak, and a small data set. */
#define LEAST_CACHE_BYTES (3 * GIB)

static void require(GPtrArray *checks, const char *name, bool present, const char *detail,
                    const char *fix)
{
    requirements_add(checks, present ? REQUIREMENT_MET : REQUIREMENT_LACKING, name, fix, "%s",
                     detail);
}

static char *how_to_install(const char *package)
{
    return file_exists("/etc/debian_version")
               ? g_strconcat("as root: apt-get install ", package, NULL)
               : g_strconcat("install this distribution's equivalent of Debian's ", package, NULL);
}

static void check_program(GPtrArray *checks, const char *program, const char *package)
{
    g_autofree char *path = program_find(program);
    g_autofree char *fix = how_to_install(package);
    require(checks, program, path != NULL, path ? path : "not installed", fix);
}

static void check_programs(GPtrArray *checks)
{
    check_program(checks, controller_platform()->qemu, controller_platform()->qemu_package);
    check_program(checks, "qemu-img", "qemu-utils");
    check_program(checks, "ssh", "openssh-client");
    check_program(checks, "ssh-keygen", "openssh-client");
    check_program(checks, "mmdebstrap", "mmdebstrap");
    check_program(checks, "apt-get", "apt");
    check_program(checks, "dpkg-deb", "dpkg");
    check_program(checks, "mke2fs", "e2fsprogs");
    check_program(checks, "unshare", "util-linux");
    check_program(checks, "supermin", "supermin");
}

static void check_optional_program(GPtrArray *checks, const char *program, const char *package,
                                   const char *loss)
{
    g_autofree char *path = program_find(program);
    g_autofree char *fix = how_to_install(package);
    requirements_add(checks, path ? REQUIREMENT_MET : REQUIREMENT_LIMITED, program, fix, "%s%s",
                     path ?: "not installed: ", path ? "" : loss);
}

static void check_emulators(GPtrArray *checks)
{
    for (Architecture architecture = 0; architecture < ARCH_COUNT; architecture++) {
        const Platform *platform = platform_of(architecture);
        g_autofree char *loss =
            g_strdup_printf("no image for %s can be built or booted", platform->title);
        if (platform_is_foreign(platform))
            check_optional_program(checks, platform->qemu, platform->qemu_package, loss);
    }
}

static void check_libvirt_driver(GPtrArray *checks)
{
    /* The driver is a library with no fixed path; its package also has this program. */
    g_autofree char *path = program_find("virt-qemu-run");
    g_autofree char *fix = how_to_install("libvirt-daemon-driver-qemu");
    require(checks, "libvirt's driver", path != NULL, path ? "installed" : "not installed", fix);
}

static void check_kernel(GPtrArray *checks)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ControllerKernel) kernel = controller_kernel_find(&error);
    if (kernel) {
        require(checks, "kernel", true, kernel->image, NULL);
        return;
    }
    g_autofree char *cause = g_strndup(error->message, strcspn(error->message, "\n"));
    const char *hint = g_strrstr(error->message, HINT);
    require(checks, "kernel", false, cause, hint ? hint + strlen(HINT) : "run this again");
}

static void check_libvirt_user(GPtrArray *checks)
{
    const bool exists = getpwnam("libvirt-qemu") != NULL;
    g_autofree char *fix = how_to_install("libvirt-daemon-system");
    require(checks, "libvirt-qemu", exists,
            exists ? "the user exists" : "libvirt wants this user when it runs as root", fix);
}

static void check_subordinate_ids(GPtrArray *checks, const char *path, const char *usermod_option)
{
    g_autofree char *ranges = file_read_text(path, NULL);
    g_autofree char *by_name = g_strconcat(g_get_user_name(), ":", NULL);
    g_autofree char *by_number = g_strdup_printf("%u:", geteuid());
    g_autofree char *range = line_after(ranges, by_name);
    if (!range)
        range = line_after(ranges, by_number);
    g_autofree char *fix = g_strdup_printf("as root, with a range that is free: usermod %s "
                                           "200000-265535 %s",
                                           usermod_option, g_get_user_name());
    require(checks, path, range != NULL,
            range ? range : "this user has no range of ids, which building an image needs", fix);
}

/* Each distribution has its own switch with which to forbid user namespaces. */
static const struct {
    const char *path;
    const char *forbidding;
    const char *setting;
} namespace_switches[] = {
    {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
     "kernel.apparmor_restrict_unprivileged_userns=0"},
    {"/proc/sys/kernel/unprivileged_userns_clone", "0", "kernel.unprivileged_userns_clone=1"},
    {"/proc/sys/user/max_user_namespaces", "0", "user.max_user_namespaces=10000"},
};

/* Root makes no user namespace, so none of the switches is in its way. */
static char *how_to_allow_namespaces(void)
{
    g_autoptr(GPtrArray) settings = list_new(g_free);
    for (size_t i = 0; geteuid() != 0 && i < G_N_ELEMENTS(namespace_switches); i++) {
        g_autofree char *value = NULL;
        if (g_file_get_contents(namespace_switches[i].path, &value, NULL, NULL) &&
            streq(g_strstrip(value), namespace_switches[i].forbidding))
            strings_add_all(settings, namespace_switches[i].setting, NULL);
    }
    g_autofree char *list = strings_join(settings, " ");
    return *list ? g_strconcat("as root: sysctl ", list, "; /etc/sysctl.d makes that last", NULL)
                 : g_strdup("in a container, add the capability CAP_SYS_ADMIN; elsewhere, ask "
                            "the administrator to allow user namespaces");
}

static void check_namespaces(GPtrArray *checks)
{
    g_autoptr(GPtrArray) argv = tree_sandbox();
    strings_add_all(argv, "--net", "true", NULL);
    g_autoptr(GError) failure = NULL;
    const bool work = process_run(&(Command){.argv = argv_of(argv)}, 30, &failure);
    g_autofree char *cause = work ? NULL : relevant_lines(failure->message, ARGV("unshare"), 1);
    g_autofree char *fix = how_to_allow_namespaces();
    require(checks, "namespaces", work, work ? "images can be built in private namespaces" : cause,
            fix);
}

static bool can_create(const char *path)
{
    if (file_exists(path))
        return g_file_test(path, G_FILE_TEST_IS_DIR) && access(path, W_OK | X_OK) == 0;
    g_autofree char *parent = g_path_get_dirname(path);
    return can_create(parent);
}

static void check_cache(GPtrArray *checks)
{
    g_autofree char *cache = cache_folder();
    if (!can_create(cache)) {
        g_autofree char *detail = g_strdup_printf("cannot write to %s", cache);
        require(checks, "cache", false, detail, "set XDG_CACHE_HOME to a folder of your own");
        return;
    }
    const int64_t space = free_bytes(cache);
    g_autofree char *detail = g_strdup_printf("%s free in %s", format_size(space).text, cache);
    g_autofree char *fix =
        g_strdup_printf("a first run needs %s; free some, or set XDG_CACHE_HOME to a larger disk",
                        format_size(LEAST_CACHE_BYTES).text);
    requirements_add(checks, space >= LEAST_CACHE_BYTES ? REQUIREMENT_MET : REQUIREMENT_LIMITED,
                     "cache", fix, "%s", detail);
}

static void check_kvm(GPtrArray *checks, Accel accel)
{
    const bool forbidden = file_exists("/dev/kvm") && access("/dev/kvm", R_OK | W_OK) != 0;
    if (accel == ACCEL_KVM)
        requirements_add(checks, REQUIREMENT_MET, "kvm", NULL, "a kernel boots under it");
    else
        requirements_add(
            checks, REQUIREMENT_LIMITED, "kvm",
            forbidden ? "join the group kvm and log in again; an x86-64 CPU must show vmx or svm"
                      : "enable virtualisation in the firmware; in a VM, nested virtualisation",
            "emulating: timings do not carry over to hardware");
}

GPtrArray *controller_check(Accel accel)
{
    GPtrArray *checks = requirements_new();
    check_programs(checks);
    check_optional_program(checks, "ipmitool", "ipmitool", "no host can be switched over IPMI");
    check_optional_program(checks, "sbverify", "sbsigntool",
                           "no host with Secure Boot can be given a kernel");
    check_optional_program(checks, "patchelf", "patchelf",
                           "a build runs on a host's own system only if that is Debian");
    check_emulators(checks);
    check_libvirt_driver(checks);
    check_kernel(checks);
    if (geteuid() == 0) {
        check_libvirt_user(checks);
    } else {
        check_program(checks, "newuidmap", "uidmap");
        check_subordinate_ids(checks, "/etc/subuid", "--add-subuids");
        check_subordinate_ids(checks, "/etc/subgid", "--add-subgids");
    }
    check_namespaces(checks);
    check_cache(checks);
    check_kvm(checks, accel);
    return checks;
}
