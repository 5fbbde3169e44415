#include "target/vm/qemu_process.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "probe/backing.h"
#include "target/vm/vm_resources.h"

/* Returns an empty text if the file cannot be read. */
static char *read_entry(const char *folder, const char *name, const char *file)
{
    g_autofree char *path = path_join(folder, name, file);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static const char *find_backing(const QemuProcess *qemu)
{
    g_autofree char *smaps = read_entry(qemu->folder, ".", "smaps");
    return backing_find(smaps, vm_node_bytes(&qemu->asked));
}

/* Lists the CPUs of the threads that run the guest, which QEMU names "CPU 0/KVM" and so on. */
static char *find_pinning(const QemuProcess *qemu)
{
    g_autofree char *tasks = path_join(qemu->folder, "task");
    g_autoptr(GPtrArray) threads = folder_list(tasks);
    cpu_set_t all;
    CPU_ZERO(&all);
    FOR_EACH (const char, thread, threads) {
        g_autofree char *status = read_entry(tasks, thread, "status");
        g_autofree char *list = line_after(status, "Cpus_allowed_list:");
        cpu_set_t own;
        if (!g_str_has_prefix(status, "Name:\tCPU "))
            continue;
        if (!cpu_set_parse(list, &own) || CPU_COUNT(&own) != 1)
            return NULL;
        CPU_OR(&all, &all, &own);
    }
    return CPU_COUNT(&all) > 0 ? cpu_set_format(&all) : NULL;
}

bool qemu_prove_resources(const QemuProcess *qemu, GError **error)
{
    const VmSettings *asked = &qemu->asked;
    const char *backing = asked->backing_kb ? find_backing(qemu) : NULL;
    if (!streq(backing, backing_named(asked->backing_kb)))
        return fail(error, ERROR_FAILED, "the VM should be backed by %s, but QEMU has %s",
                    backing_named(asked->backing_kb), backing ?: "no memory of its size");
    if (!asked->pin)
        return true;

    const cpu_set_t cpus = vm_resources_pin_cpus(asked);
    g_autofree char *expected = cpu_set_format(&cpus);
    g_autofree char *observed = find_pinning(qemu);
    return streq(expected, observed) ||
           fail(error, ERROR_FAILED, "the VM should be pinned to CPUs %s, but is pinned to %s",
                expected, observed ?: "none");
}

bool qemu_prove_disk_cache(const QemuProcess *qemu, const char *path, GError **error)
{
    const char *mode = qemu->asked.disk_cache;
    const bool should_bypass = streq(mode, "none") || streq(mode, "directsync");
    g_autofree char *links = path_join(qemu->folder, "fd");
    g_autoptr(GPtrArray) descriptors = folder_list(links);
    bool bypasses = false;
    FOR_EACH (const char, descriptor, descriptors) {
        g_autofree char *link = path_join(links, descriptor);
        if (!file_is_same(link, path))
            continue;
        g_autofree char *about = read_entry(qemu->folder, "fdinfo", descriptor);
        g_autofree char *flags = line_after(about, "flags:");
        bypasses |= flags && (g_ascii_strtoll(flags, NULL, 8) & O_DIRECT);
    }
    return bypasses == should_bypass ||
           fail(error, ERROR_FAILED, "disk_cache is %s, but QEMU %s the controller's page cache",
                mode, bypasses ? "bypasses" : "uses");
}

void qemu_describe(const QemuProcess *qemu, GPtrArray *machine)
{
    g_autofree char *pinning = find_pinning(qemu);
    pairs_set(machine, MACHINE_BACKING, find_backing(qemu));
    pairs_set(machine, "pinned_to", pinning);
}
