#include "target/vm/domain.h"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "kernel/page_sizes.h"
#include "target/vm/qemu_process.h"
#include "target/vm/reaper.h"
#include "target/vm/vm_resources.h"

/* The kernel sets up every page, and reserves the pools, before sshd starts. */
#define BOOT_SECONDS 120
#define BOOT_SECONDS_PER_GB 5
/* The SSH client learns of QEMU's end a moment before labrun does. */
#define EXIT_SECONDS 3
#define UNPLUG_SECONDS 120
#define RESOURCES_MARK "<!-- vm_resources.c -->"
#define CABLE_MARK "<!-- cable.xml -->"
#define FEATURES_MARK "<!-- features -->"
#define DEVICES_MARK "<!-- devices -->"
#define RNG_DEVICE "<rng model='virtio'><backend model='random'>/dev/urandom</backend></rng>"
/* From this version on, a kernel that distrusts RDRAND still gathers entropy within seconds. */
#define SELF_SEEDING_KERNEL "5.4"
#define SSHD_READY "Server listening on"
#define PANIC_THAT_STAYS "end Kernel panic"
/* The root, the keys, the source of entropy, the data, a build and the shared pgbench. */
#define PCIE_PORTS 6

struct Domain {
    virDomainPtr handle;
    const Platform *platform;
    Reaper *reaper; /* NULL under a daemon */
    QemuProcess qemu;
    char *name;
    char *uuid;
    char *own_pid_file; /* written by QEMU */
    char *pid_file;     /* own_pid_file, or the embedded driver's, which appears sooner */
    char *qemu_log;     /* NULL under a daemon */
    int ssh_port;
    char *disk_xml; /* the data disk's XML, while one is plugged in */
    char *disk_serial;
    int software_disks;
};

/* While the socket is open nobody else is given its port, yet QEMU can listen there. */
static Fd reserve_port(int *port, GError **error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    Fd fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &length) != 0) {
        fail_errno(error, "find a free port on", "127.0.0.1");
        fd_close(&fd);
    }
    *port = ntohs(address.sin_port);
    return fd;
}

/*
 * An emulated guest gets its entropy from RDRAND, or on arm64 from the device tree. Each PCI device
 * adds a fifth of a second to its boot.
 */
static bool needs_rng(const Hypervisor *hypervisor, const DomainSpec *spec)
{
    return hypervisor->accel == ACCEL_KVM ||
           strverscmp(spec->kernel_release, SELF_SEEDING_KERNEL) < 0;
}

static const char *describe_features(const Hypervisor *hypervisor)
{
    if (hypervisor->platform->architecture == ARCH_AMD64)
        return "<acpi/><apic/>";
    /* ACPI would need UEFI there. Version 2 of the interrupt controller ends at eight CPUs. */
    return hypervisor->accel == ACCEL_KVM ? "<gic version='host'/>" : "<gic version='3'/>";
}

static char *describe_devices(const Hypervisor *hypervisor, const DomainSpec *spec)
{
    GString *xml = g_string_new(needs_rng(hypervisor, spec) ? RNG_DEVICE : "");
    /* arm64 has PCI Express, where a disk can be plugged only into a port that the boot has seen.
     */
    if (hypervisor->platform->architecture == ARCH_ARM64) {
        g_string_append(xml, "<controller type='pci' model='pcie-root'/>");
        for (int port = 0; port < PCIE_PORTS; port++)
            g_string_append(xml, "<controller type='pci' model='pcie-root-port'/>");
    }
    return g_string_free(xml, false);
}

static char *describe_cable(const Cable *cable)
{
    if (!cable->socket)
        return g_strdup("");
    return template_fill(asset_text("runner/target/vm/cable.xml"),
                         ARGV("socket", cable->socket, "listens", cable->listens ? "on" : "off",
                              "slot", CABLE_SLOT, "end", cable->listens ? "1" : "2"));
}

static char *describe(const Domain *domain, const Hypervisor *hypervisor, const DomainSpec *spec)
{
    /* clang-format off */
    g_autofree char *filled = template_fill(asset_text("runner/target/vm/domain.xml"), ARGV(
        "type", hypervisor_domain_type(hypervisor),
        "arch", hypervisor->platform->machine,
        "machine", hypervisor->platform->qemu_machine,
        "name", domain->name,
        "uuid", domain->uuid,
        "kernel", spec->kernel,
        "initramfs", spec->initramfs,
        "cmdline", spec->cmdline,
        "root_disk", spec->root_disk,
        "key_disk", spec->key_disk,
        "console_log", spec->console_log,
        "pid_file", domain->own_pid_file,
        "port", format_integer(domain->ssh_port).text));
    /* clang-format on */
    g_autofree char *resources = vm_resources_xml(
        &spec->size, hypervisor->accel == ACCEL_KVM ? "host" : hypervisor->platform->emulated_cpu,
        spec->lacks_cx16, hypervisor->preallocates);
    g_autofree char *elements = g_strconcat(resources, hypervisor->security_labels, NULL);
    GString *xml = g_string_new(filled);
    g_string_replace(xml, RESOURCES_MARK, elements, 1);
    g_string_replace(xml, FEATURES_MARK, describe_features(hypervisor), 1);
    g_autofree char *devices = describe_devices(hypervisor, spec);
    g_string_replace(xml, DEVICES_MARK, devices, 1);
    g_autofree char *cable = describe_cable(&spec->cable);
    g_string_replace(xml, CABLE_MARK, cable, 1);
    return g_string_free(xml, false);
}

/* libvirt cannot turn transparent huge pages off, but QEMU inherits that from this process. */
static virDomainPtr create(const Hypervisor *hypervisor, const char *xml, const VmSettings *size)
{
    const bool disables_thp = size->backing_kb == controller_page_sizes()->base_kb &&
                              prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) == 0;
    if (disables_thp)
        prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
    virDomainPtr handle = virDomainCreateXML(hypervisor->connection, xml, 0);
    if (disables_thp)
        prctl(PR_SET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL);
    return handle;
}

static bool start_qemu(Domain *domain, Hypervisor *hypervisor, const DomainSpec *spec,
                       GError **error)
{
    g_auto(Fd) reservation = reserve_port(&domain->ssh_port, error);
    if (reservation < 0 || !file_write(spec->console_log, "", error) ||
        !journal_record(hypervisor->journal, UNDO_PROCESS, domain->pid_file, domain->uuid, error))
        return false;

    g_autofree char *xml = describe(domain, hypervisor, spec);
    if (hypervisor->is_daemon) {
        /* A transient domain replaces no definition, and ends with this connection. */
        domain->handle =
            virDomainCreateXML(hypervisor->connection, xml, VIR_DOMAIN_START_AUTODESTROY);
    } else {
        domain->reaper = reaper_new(domain->pid_file);
        domain->handle = create(hypervisor, xml, &spec->size);
        reaper_stop_adopting(domain->reaper);
    }
    return domain->handle || hypervisor_fail_to_start(hypervisor, error);
}

static bool file_mentions(const char *path, const char *text)
{
    g_autofree char *tail = file_read_tail(path);
    return strstr(tail, text) != NULL;
}

static bool has_ended(const Domain *domain)
{
    return domain->reaper ? reaper_is_done(domain->reaper) : virDomainIsActive(domain->handle) != 1;
}

static bool fail_as_stopped(const Domain *domain, GError **error)
{
    if (!domain->qemu_log)
        return fail(error, ERROR_FAILED,
                    "the VM ended: its kernel panicked, or QEMU was killed" HINT
                    "see its console, and the daemon's logs");

    /* When the guest resets, it is libvirt, in this process, that signals QEMU. */
    g_autofree char *log = file_read_tail(domain->qemu_log);
    g_autofree char *our_signal = g_strdup_printf("from pid %d ", getpid());
    if (strstr(log, our_signal))
        return fail(error, ERROR_FAILED, "the VM's kernel panicked or reset");

    error_set(error, ERROR_FAILED, "QEMU ended");
    g_autofree char *complaint = g_strconcat(domain->platform->qemu, ": ", NULL);
    if (!strstr(log, complaint))
        return error_append(error, HINT "it was killed, perhaps for want of memory; see dmesg");
    g_autofree char *lines = relevant_lines(log, ARGV(complaint), 4);
    return error_quote(error, lines);
}

/* Connecting too early would cost the seconds of TCP's retries. */
static bool await_sshd(const Domain *domain, const DomainSpec *spec, GError **error)
{
    const double gigabytes = (double)spec->size.memory_bytes / GIB;
    Wait wait = wait_for(BOOT_SECONDS + BOOT_SECONDS_PER_GB * gigabytes);
    while (!file_mentions(spec->console_log, SSHD_READY)) {
        if (has_ended(domain))
            return fail_as_stopped(domain, error);
        if (file_mentions(spec->console_log, PANIC_THAT_STAYS))
            return fail(error, ERROR_FAILED, "the VM's kernel panicked");
        if (!wait_more(&wait, "the VM's boot", error))
            return false;
    }
    return true;
}

Domain *domain_boot(Hypervisor *hypervisor, const DomainSpec *spec, GError **error)
{
    g_autoptr(Domain) domain = g_new0(Domain, 1);
    domain->platform = hypervisor->platform;
    domain->uuid = g_uuid_string_random();
    domain->name = g_strdup_printf("labrun-%.8s", domain->uuid);
    domain->own_pid_file = g_strdup_printf("%s/%s.pid", hypervisor->root, domain->name);
    if (hypervisor->is_daemon) {
        domain->pid_file = g_strdup(domain->own_pid_file);
    } else {
        domain->pid_file = g_strdup_printf("%s/run/qemu/%s.pid", hypervisor->root, domain->name);
        domain->qemu_log = g_strdup_printf("%s/log/qemu/%s.log", hypervisor->root, domain->name);
    }
    const double began = now();
    if (!start_qemu(domain, hypervisor, spec, error))
        return NULL;
    const double started = now();
    g_debug("%.3f s: starting QEMU", started - began);
    if (!await_sshd(domain, spec, error))
        return NULL;
    g_debug("%.3f s: booting up to sshd", now() - started);

    g_autofree char *pid = file_read_tail(domain->pid_file);
    domain->qemu = (QemuProcess){path_join("/proc", g_strstrip(pid)), spec->size};
    return qemu_prove_resources(&domain->qemu, error) ? g_steal_pointer(&domain) : NULL;
}

void domain_explain_silence(const Domain *domain, GError **error)
{
    for (Wait wait = wait_for(EXIT_SECONDS); !has_ended(domain);) {
        if (!wait_more_regardless(&wait)) {
            error_set(error, ERROR_FAILED, "the VM still runs, but no longer answers");
            return;
        }
    }
    fail_as_stopped(domain, error);
}

void domain_describe(const Domain *domain, GPtrArray *machine)
{
    qemu_describe(&domain->qemu, machine);
}

int domain_ssh_port(const Domain *domain)
{
    return domain->ssh_port;
}

bool domain_set_paused(Domain *domain, bool paused, GError **error)
{
    return (paused ? virDomainSuspend : virDomainResume)(domain->handle) == 0 ||
           fail_libvirt(error, ERROR_FAILED, paused ? "pause the VM" : "let the VM continue");
}

bool domain_plug_disk(Domain *domain, const char *path, const char *serial, GError **error)
{
    g_autofree char *xml =
        template_fill(asset_text("runner/target/vm/data-disk.xml"),
                      ARGV("path", path, "serial", serial, "cache", domain->qemu.asked.disk_cache));
    if (virDomainAttachDevice(domain->handle, xml) != 0)
        return fail_libvirt(error, ERROR_FAILED, "plug the data disk into the VM");
    domain->disk_xml = g_steal_pointer(&xml);
    domain->disk_serial = g_strdup(serial);
    return qemu_prove_disk_cache(&domain->qemu, path, error);
}

bool domain_unplug_disk(Domain *domain, GError **error)
{
    const char *action = "unplug the data disk from the VM";
    if (virDomainDetachDevice(domain->handle, domain->disk_xml) != 0)
        return fail_libvirt(error, ERROR_FAILED, action);

    /* libvirt's call succeeds even if the guest has not yet given the disk up. */
    for (Wait wait = wait_for(UNPLUG_SECONDS);;) {
        g_autofree char *xml = virDomainGetXMLDesc(domain->handle, 0);
        if (!xml)
            return fail_libvirt(error, ERROR_FAILED, action);
        if (!strstr(xml, domain->disk_serial))
            break;
        if (!wait_more(&wait, "unplugging the data disk", error))
            return false;
    }
    g_clear_pointer(&domain->disk_xml, g_free);
    g_clear_pointer(&domain->disk_serial, g_free);
    return true;
}

bool domain_plug_software(Domain *domain, const char *path, const char *serial, GError **error)
{
    /* The root, the keys and the data are vda to vdc. */
    g_autofree char *device = g_strdup_printf("vd%c", 'd' + domain->software_disks++);
    g_autofree char *xml = template_fill(asset_text("runner/target/vm/software-disk.xml"),
                                         ARGV("path", path, "device", device, "serial", serial));
    return virDomainAttachDevice(domain->handle, xml) == 0 ||
           fail_libvirt(error, ERROR_FAILED, "plug a read-only disk into the VM");
}

void domain_destroy(Domain *domain)
{
    /* Nothing in the VM is kept, so QEMU is killed directly and libvirt only tidies up. */
    const double began = now();
    g_autoptr(GError) error = NULL;
    if (!undo_process(domain->pid_file, domain->uuid, &error))
        say_warning("%s" HINT "`labrun clean` tries again", error->message);
    /* Until QEMU is reaped, libvirt would wait too, and in coarser steps. */
    for (Wait wait = wait_for(EXIT_SECONDS); domain->reaper && !reaper_is_done(domain->reaper);)
        if (!wait_more_regardless(&wait))
            break;
    g_debug("%.3f s: ending QEMU", now() - began);
    if (domain->handle) {
        virDomainDestroy(domain->handle);
        virDomainFree(domain->handle);
    }
    /* The reaper of a QEMU that cannot be killed would never return. */
    if (domain->reaper && !error)
        reaper_free(domain->reaper);
    g_free(domain->qemu.folder);
    g_free(domain->name);
    g_free(domain->uuid);
    g_free(domain->own_pid_file);
    g_free(domain->pid_file);
    g_free(domain->qemu_log);
    g_free(domain->disk_xml);
    g_free(domain->disk_serial);
    g_free(domain);
}
