#include "target/vm/guest.h"

#include <stdio.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "target/vm/disk.h"
#include "target/vm/domain.h"

#define MOUNT_SECONDS 120
/* Unmounting writes out all that the guest has cached. */
#define UNMOUNT_SECONDS 3600

#define BOOT_PARAMETERS "rw init=/usr/lib/labrun/init console=%s loglevel=5 panic=-1 %s"
/*
 * On a busy controller the kernel's test of its timer can fail and panic, so the test is off. The
 * other two skip work that matters only during the boot and is slow under emulation.
 */
#define X86_PARAMETERS "no_timer_check cryptomgr.notests noreplace-smp"

struct Guest {
    Domain *domain;
    Shell *shell;
    VmSettings settings;
    bool is_client;
    char *root_overlay;
    char *data_overlay;
    char *data_serial; /* the data disk's serial number, while one is plugged in */
    Process *mounting; /* the data disk's mount, until someone has waited for it */
    char *early_data;  /* the file whose copy the boot has plugged in, until that copy is used */
};

static bool plug_disk(Guest *guest, const char *path, GError **error)
{
    g_autofree char *token = random_token(8);
    g_autofree char *serial = g_strconcat("data-", token, NULL);
    if (!domain_plug_disk(guest->domain, path, serial, error))
        return false;
    guest->data_serial = g_steal_pointer(&serial);
    return true;
}

static bool plug_copy(Guest *guest, const char *path, GError **error)
{
    return disk_make_overlay(guest->data_overlay, path, error) &&
           plug_disk(guest, guest->data_overlay, error);
}

static bool begin_mount(Guest *guest, const char *filesystem, GError **error)
{
    const char *mode = guest->settings.disk_cache;
    const bool writes_through = streq(mode, "writethrough") || streq(mode, "directsync");
    const RemoteCommand mount = {
        .argv = SCRIPT("runner/target/vm/mount-data.sh", guest->data_serial, GUEST_DATA_MOUNT,
                       GUEST_USER, filesystem, writes_through ? "write through" : "write back")};
    guest->mounting = shell_start(guest->shell, &mount, error);
    return guest->mounting != NULL;
}

static bool finish_mount(Guest *guest, GError **error)
{
    const char *what = "mounting the data disk";
    g_autoptr(Process) mounting = g_steal_pointer(&guest->mounting);
    g_clear_pointer(&guest->early_data, g_free);
    g_auto(Output) output = {0};
    return !mounting ||
           (shell_finish(guest->shell, mounting, what, MOUNT_SECONDS, &output, error) &&
            output_check(&output, what, error));
}

static const char *platform_parameters(const Hypervisor *hypervisor)
{
    if (hypervisor->platform->architecture == ARCH_AMD64)
        return hypervisor->accel == ACCEL_KVM ? X86_PARAMETERS
                                              : X86_PARAMETERS " " KERNEL_WITHOUT_CX16;
    /* At a random address, an arm64 kernel makes an emulator empty its TLB at each system call. */
    return hypervisor->accel == ACCEL_KVM ? "cryptomgr.notests" : "cryptomgr.notests nokaslr";
}

/* The kernel reads only the last clearcpuid, so a variant's own would give cx16 back to it. */
static bool must_lack_cx16(const Hypervisor *hypervisor, const char *cmdline)
{
    return hypervisor->platform->architecture == ARCH_AMD64 && hypervisor->accel != ACCEL_KVM &&
           g_regex_match_simple("(^|\\s)clearcpuid=", cmdline, G_REGEX_RAW, 0);
}

static Domain *boot_domain(const Guest *guest, const GuestContext *home, const Image *image,
                           const BootRequest *request, GError **error)
{
    g_autofree char *token = g_strconcat("labrun.trial=", request->token, NULL);
    const Platform *platform = home->hypervisor->platform;
    g_autofree char *own =
        g_strdup_printf("%s " BOOT_PARAMETERS, image->root_parameters, platform->console,
                        platform_parameters(home->hypervisor));
    g_autofree char *cmdline = cmdline_compose(own, request->cmdline, token);
    g_autofree char *console_log = g_canonicalize_filename(request->console_log, NULL);
    g_autofree char *cable =
        g_strdup_printf("%s/cable-%u", home->hypervisor->root, request->instance);
    const bool has_cable = guest->is_client || guest->settings.client.cpus;
    const DomainSpec spec = {.size = guest->settings,
                             .kernel = image->kernel,
                             .kernel_release = image->kernel_release,
                             .initramfs = image->initramfs,
                             .cmdline = cmdline,
                             .lacks_cx16 = must_lack_cx16(home->hypervisor, request->cmdline),
                             .root_disk = guest->root_overlay,
                             .key_disk = home->keys->disk,
                             .console_log = console_log,
                             .cable = {has_cable ? cable : NULL, !guest->is_client}};
    return domain_boot(home->hypervisor, &spec, error);
}

Guest *guest_boot(const GuestContext *home, const Image *image, const BootRequest *request,
                  const char *data, GError **error)
{
    g_autoptr(Guest) guest = g_new0(Guest, 1);
    guest->settings = request->variant->asked->vm;
    guest->root_overlay = g_strdup_printf("%s/root-%u.qcow2", home->scratch, request->instance);
    guest->data_overlay = g_strdup_printf("%s/data-%u.qcow2", home->scratch, request->instance);
    if (!disk_make_overlay(guest->root_overlay, image->disk, error))
        return NULL;
    guest->domain = boot_domain(guest, home, image, request, error);
    /* The login keeps only one CPU busy, so the guest takes the disk in on another meanwhile. */
    if (!guest->domain || (data && !plug_copy(guest, data, error)))
        return NULL;
    guest->early_data = g_strdup(data);
    guest->shell = keys_log_in(home->keys, domain_ssh_port(guest->domain), error);
    if (!guest->shell || (data && !begin_mount(guest, guest_filesystem(guest), error)))
        return NULL;
    return g_steal_pointer(&guest);
}

Guest *guest_boot_client(const GuestContext *home, const Image *image, const VmSettings *size,
                         Instance instance, const char *console_log, GError **error)
{
    g_autoptr(Guest) guest = g_new0(Guest, 1);
    guest->settings = *size;
    guest->is_client = true;
    guest->root_overlay = g_strdup_printf("%s/client-%u.qcow2", home->scratch, instance);
    const BootRequest request = {
        .cmdline = "", .token = "client", .console_log = console_log, .instance = instance};
    if (disk_make_overlay(guest->root_overlay, image->disk, error))
        guest->domain = boot_domain(guest, home, image, &request, error);
    if (guest->domain)
        guest->shell = keys_log_in(home->keys, domain_ssh_port(guest->domain), error);
    return guest->shell ? g_steal_pointer(&guest) : NULL;
}

Shell *guest_shell(const Guest *guest)
{
    return guest->shell;
}

void guest_describe(const Guest *guest, GPtrArray *machine)
{
    domain_describe(guest->domain, machine);
}

void guest_explain_silence(const Guest *guest, GError **error)
{
    domain_explain_silence(guest->domain, error);
}

bool guest_set_paused(Guest *guest, bool paused, GError **error)
{
    return domain_set_paused(guest->domain, paused, error);
}

const char *guest_filesystem(const Guest *guest)
{
    return guest->settings.filesystem;
}

void guest_stop(Guest *guest)
{
    g_clear_pointer(&guest->mounting, process_free);
    g_clear_pointer(&guest->shell, shell_close);
    g_clear_pointer(&guest->domain, domain_destroy);
    tree_remove(guest->root_overlay, NULL);
    if (guest->data_overlay)
        tree_remove(guest->data_overlay, NULL);
    g_free(guest->root_overlay);
    g_free(guest->data_overlay);
    g_free(guest->data_serial);
    g_free(guest->early_data);
    g_free(guest);
}

bool guest_mount_disk(Guest *guest, const char *path, const char *filesystem, GError **error)
{
    return plug_disk(guest, path, error) && begin_mount(guest, filesystem, error) &&
           finish_mount(guest, error);
}

bool guest_mount_copy(Guest *guest, const char *path, GError **error)
{
    if (streq(guest->early_data, path))
        return finish_mount(guest, error);
    return guest_release_disk(guest, error) && plug_copy(guest, path, error) &&
           begin_mount(guest, guest_filesystem(guest), error) && finish_mount(guest, error);
}

bool guest_release_disk(Guest *guest, GError **error)
{
    if (!guest->data_serial)
        return true;
    const RemoteCommand unmount = {.argv = ARGV("umount", GUEST_DATA_MOUNT)};
    if (!finish_mount(guest, error) ||
        !shell_run(guest->shell, "unmounting the data disk", &unmount, UNMOUNT_SECONDS, error) ||
        !domain_unplug_disk(guest->domain, error))
        return false;
    g_clear_pointer(&guest->data_serial, g_free);
    return tree_remove(guest->data_overlay, error);
}

/* Releasing the disk unlinks its overlay, so the overlay is linked under `path` first. */
bool guest_set_copy_aside(Guest *guest, const char *path, GError **error)
{
    return tree_remove(path, error) &&
           (link(guest->data_overlay, path) == 0 || fail_errno(error, "keep the data as", path)) &&
           guest_release_disk(guest, error);
}

bool guest_take_copy_back(Guest *guest, const char *path, GError **error)
{
    return (rename(path, guest->data_overlay) == 0 || fail_errno(error, "move", path)) &&
           guest_mount_disk(guest, guest->data_overlay, guest_filesystem(guest), error);
}

bool guest_evict_copy(const Guest *guest, int64_t *cached_bytes, GError **error)
{
    return page_cache_evict(guest->data_overlay, cached_bytes, error);
}

bool guest_mount_software(Guest *guest, const char *path, const char *folder, GError **error)
{
    g_autofree char *token = random_token(8);
    g_autofree char *serial = g_strconcat("software-", token, NULL);
    const RemoteCommand mount = {.argv = SCRIPT("runner/target/vm/mount-data.sh", serial, folder)};
    return domain_plug_software(guest->domain, path, serial, error) &&
           shell_run(guest->shell, "mounting a read-only disk", &mount, MOUNT_SECONDS, error);
}
