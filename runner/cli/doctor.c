/* labrun doctor */
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "accel/accel.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "cli/cli.h"
#include "image/tree.h"

#define INSTALL "as root: apt-get install "
#define LEAST_CACHE_BYTES (3 * GIB) /* a first build's peak, and a small data set */

typedef enum {
    STATUS_OK,
    STATUS_LIMITED, /* labrun runs, but less well */
    STATUS_LACKING,
} Status;

/* `fix` counts only where the status is not STATUS_OK. */
static void note(json_t *checks, const char *name, Status status, const char *detail,
                 const char *fix)
{
    static const char *const words[] = {
        [STATUS_OK] = "ok",
        [STATUS_LIMITED] = "limited",
        [STATUS_LACKING] = "lacking",
    };
    json_array_append_new(checks, json_pack("{s:s, s:s, s:o, s:o}", "name", name, "status",
                                            words[status], "detail", json_text(detail), "fix",
                                            json_text(status == STATUS_OK ? NULL : fix)));
}

static void need(json_t *checks, const char *name, bool present, const char *detail,
                 const char *fix)
{
    note(checks, name, present ? STATUS_OK : STATUS_LACKING, detail, fix);
}

static void check_program(json_t *checks, const char *program, const char *package)
{
    g_autofree char *path = program_find(program);
    g_autofree char *fix = g_strconcat(INSTALL, package, NULL);
    need(checks, program, path != NULL, path ? path : "not installed", fix);
}

static void check_programs(json_t *checks)
{
    check_program(checks, QEMU_PROGRAM, "qemu-system-x86");
    check_program(checks, "qemu-img", "qemu-utils");
    check_program(checks, "ssh", "openssh-client");
    check_program(checks, "ssh-keygen", "openssh-client");
    check_program(checks, "mmdebstrap", "mmdebstrap");
    check_program(checks, "mke2fs", "e2fsprogs");
    check_program(checks, "unshare", "util-linux");
    check_program(checks, "supermin", "supermin");
}

static void check_ipmitool(json_t *checks)
{
    g_autofree char *path = program_find("ipmitool");
    note(checks, "ipmitool", path ? STATUS_OK : STATUS_LIMITED,
         path ? path : "not installed: no host can be switched over IPMI", INSTALL "ipmitool");
}

static void check_libvirt_driver(json_t *checks)
{
    /* The driver is a library with no fixed path; its package also has this program. */
    g_autofree char *path = program_find("virt-qemu-run");
    need(checks, "libvirt's driver", path != NULL, path ? "installed" : "not installed",
         INSTALL "libvirt-daemon-driver-qemu");
}

static void check_kernel(json_t *checks)
{
    g_autofree char *kernel = controller_kernel();
    need(checks, "kernel", kernel != NULL,
         kernel ? kernel : "libguestfs needs a readable one in /boot",
         INSTALL "linux-image-amd64; chmod a+r /boot/vmlinuz-*");
}

static void check_libvirt_user(json_t *checks)
{
    const bool exists = getpwnam("libvirt-qemu") != NULL;
    need(checks, "libvirt-qemu", exists,
         exists ? "the user exists" : "libvirt wants this user when it runs as root",
         INSTALL "libvirt-daemon-system");
}

static void check_subordinate_ids(json_t *checks, const char *path, const char *usermod_option)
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
    need(checks, path, range != NULL, range ? range : "no range for this user, to build images in",
         fix);
}

static void check_namespaces(json_t *checks)
{
    g_autoptr(GPtrArray) argv = tree_sandbox();
    strings_add_all(argv, "--net", "true", NULL);
    g_autoptr(GError) failure = NULL;
    const bool work = process_run(&(Command){.argv = argv_of(argv)}, 30, &failure);
    g_autofree char *cause = work ? NULL : telling_lines(failure->message, ARGV("unshare"), 1);
    need(checks, "namespaces", work, work ? "images can be built in private ones" : cause,
         "allow user namespaces (sysctl user.max_user_namespaces), or give a container "
         "CAP_SYS_ADMIN");
}

static bool can_create(const char *path)
{
    if (file_exists(path))
        return g_file_test(path, G_FILE_TEST_IS_DIR) && access(path, W_OK | X_OK) == 0;
    g_autofree char *parent = g_path_get_dirname(path);
    return can_create(parent);
}

static void check_cache(json_t *checks)
{
    g_autofree char *cache = cache_folder();
    if (!can_create(cache)) {
        g_autofree char *detail = g_strdup_printf("cannot write to %s", cache);
        need(checks, "cache", false, detail, "set XDG_CACHE_HOME to a folder of your own");
        return;
    }
    const int64_t space = free_bytes(cache);
    g_autofree char *detail = g_strdup_printf("%s free in %s", format_size(space).text, cache);
    g_autofree char *fix =
        g_strdup_printf("a first run needs %s; free some, or set XDG_CACHE_HOME to a larger disk",
                        format_size(LEAST_CACHE_BYTES).text);
    note(checks, "cache", space >= LEAST_CACHE_BYTES ? STATUS_OK : STATUS_LIMITED, detail, fix);
}

static void check_kvm(json_t *checks, Accel accel)
{
    const bool forbidden = file_exists("/dev/kvm") && access("/dev/kvm", R_OK | W_OK) != 0;
    if (accel == ACCEL_KVM)
        note(checks, "kvm", STATUS_OK, "a kernel boots under it", NULL);
    else
        note(checks, "kvm", STATUS_LIMITED, "emulating: timings do not carry over to hardware",
             forbidden ? "join the group kvm and log in again; the CPU must show vmx or svm"
                       : "enable VT-x or AMD-V in the firmware; in a VM, nested virtualisation");
}

static json_t *examine(Accel accel)
{
    json_t *checks = json_array();
    check_programs(checks);
    check_ipmitool(checks);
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

static bool is_ready(const json_t *checks)
{
    for (size_t i = 0; i < json_array_size(checks); i++)
        if (streq(json_get_text(json_array_get(checks, i), "status"), "lacking"))
            return false;
    return true;
}

static void print_text(const json_t *checks)
{
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        printf("%-8s %-19s %s\n", json_get_text(check, "status"), json_get_text(check, "name"),
               json_get_text(check, "detail"));
        if (json_get_text(check, "fix"))
            printf("%-8s %s\n", "  fix:", json_get_text(check, "fix"));
    }
    puts(is_ready(checks) ? "\nThis machine is ready to build images and run VMs."
                          : "\nThis machine is not ready. `make setup` installs missing packages.");
}

static void print_json(json_t *checks, Accel accel)
{
    g_autoptr(json_t) document = json_document();
    json_object_set_new(document, "ready", json_boolean(is_ready(checks)));
    json_object_set_new(document, "accelerator", json_text(accel_name(accel)));
    json_object_set(document, "checks", checks);
    json_print(document);
}

ExitCode command_doctor(char *const *arguments, GError **error)
{
    const Usage usage = {
        .synopsis = "doctor [OPTIONS]",
        .summary = "Says what this machine can and cannot do, with the fix for each lack. Exits "
                   "with 3 if it is not ready.",
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    Accel accel;
    if (!operands || !accel_choose(ACCEL_AUTO, &accel, error))
        return EXIT_NOT_READY;

    g_autoptr(json_t) checks = examine(accel);
    if (!interrupt_check(error))
        return EXIT_NOT_READY;
    if (format == FORMAT_JSON)
        print_json(checks, accel);
    else
        print_text(checks);
    return is_ready(checks) ? EXIT_DONE : EXIT_NOT_READY;
}
