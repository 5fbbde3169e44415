#include "target/vm/vm_resources.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/units.h"
#include "kernel/cpu_choice.h"

cpu_set_t vm_resources_pin_cpus(const VmSettings *vm)
{
    if (CPU_COUNT(&vm->pin_cpus) > 0)
        return vm->pin_cpus;
    const cpu_set_t allowed = cpus_allowed();
    return cpus_choose(SYSFS_DEVICES, &allowed, vm->cpus);
}

static bool check_pin(const Variant *variant, GError **error)
{
    const VmSettings *vm = &variant->asked->vm;
    const cpu_set_t allowed = cpus_allowed();
    cpu_set_t usable = vm_resources_pin_cpus(vm);
    CPU_AND(&usable, &usable, &allowed);
    if (!vm->pin || CPU_COUNT(&usable) == vm->cpus)
        return true;

    g_autofree char *named = cpu_set_format(&vm->pin_cpus);
    g_autofree char *list = cpu_set_format(&allowed);
    return fail(error, ERROR_NOT_READY,
                "%s pins %s%s%s, but labrun may use only CPUs %s of this machine" HINT
                "change `pin` or `cpus` under `vm`",
                variant->name, format_count(vm->cpus, "CPU").text, *named ? " to " : "", named,
                list);
}

/* Returns 0 where the kernel or the CPU lacks this page size. */
static int64_t pool_counter(const char *pool, const char *counter)
{
    g_autofree char *path = path_join(pool, counter);
    g_autofree char *text = NULL;
    int64_t pages;
    return g_file_get_contents(path, &text, NULL, NULL) && parse_integer(g_strstrip(text), &pages)
               ? pages
               : 0;
}

static bool check_backing(const Variant *variant, GError **error)
{
    const VmSettings *vm = &variant->asked->vm;
    Pool size;
    if (!page_sizes_find_pool(controller_page_sizes(), vm->backing_kb * KIB, &size))
        return true;
    g_autofree char *pool =
        g_strdup_printf("/sys/kernel/mm/hugepages/hugepages-%" PRId64 "kB", vm->backing_kb);
    const int64_t needed = vm->memory_bytes / (vm->backing_kb * KIB);
    const int64_t spare =
        pool_counter(pool, "free_hugepages") - pool_counter(pool, "resv_hugepages");
    if (spare >= needed)
        return true;

    error_set(error, ERROR_NOT_READY,
              "the backing of %s takes %s of %s, and this machine has %" PRId64 " free",
              variant->name, format_count(needed, "page").text,
              format_size(vm->backing_kb * KIB).text, spare);
    if (!file_exists(pool))
        return error_append(error, HINT "it has no pages of that size: change `backing`");
    return error_append(
        error, HINT "labrun changes no pool here; as root: echo %" PRId64 " >%s/nr_hugepages",
        pool_counter(pool, "nr_hugepages") + needed - spare, pool);
}

bool vm_resources_check_controller(const Variant *variant, GError **error)
{
    return check_pin(variant, error) && check_backing(variant, error);
}

bool vm_resources_are_preallocated(const Plan *plan)
{
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->vm.backing_kb)
            return true;
    return false;
}

/* Huge pages come from a memfd, so that the controller needs no mount of hugetlbfs. */
static void add_backing(GString *xml, const VmSettings *vm)
{
    Pool pool;
    g_string_append(xml, "<memoryBacking><allocation mode='immediate'/>");
    if (page_sizes_find_pool(controller_page_sizes(), vm->backing_kb * KIB, &pool))
        g_string_append_printf(xml,
                               "<hugepages><page size='%" PRId64 "' unit='KiB'/></hugepages>"
                               "<source type='memfd'/>",
                               vm->backing_kb);
    g_string_append(xml, "</memoryBacking>\n");
}

static void add_pins(GString *xml, const VmSettings *vm)
{
    const cpu_set_t cpus = vm_resources_pin_cpus(vm);
    g_string_append(xml, "<cputune>");
    for (int cpu = 0, own = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus))
            g_string_append_printf(xml, "<vcpupin vcpu='%d' cpuset='%d'/>", own++, cpu);
    g_string_append(xml, "</cputune>\n");
}

static void add_nodes(GString *xml, const VmSettings *vm)
{
    const int cores = vm->cpus / vm->numa_nodes;
    g_string_append(xml, "<numa>");
    for (int node = 0; node < vm->numa_nodes; node++)
        g_string_append_printf(xml, "<cell id='%d' cpus='%d-%d' memory='%" PRId64 "' unit='b'/>",
                               node, node * cores, (node + 1) * cores - 1, vm_node_bytes(vm));
    g_string_append(xml, "</numa>");
}

/* libvirt has modes of its own for two of QEMU's models. */
static void open_cpu(GString *xml, const char *model)
{
    if (streq(model, "host"))
        g_string_append(xml, "<cpu mode='host-passthrough'>");
    else if (streq(model, "max"))
        g_string_append(xml, "<cpu mode='maximum'>");
    else
        g_string_append_printf(xml, "<cpu mode='custom'><model>%s</model>", model);
}

char *vm_resources_xml(const VmSettings *vm, const char *cpu_model, bool lacks_cx16,
                       bool is_preallocated)
{
    GString *xml = g_string_new(NULL);
    g_string_append_printf(xml, "<memory unit='b'>%" PRId64 "</memory>\n<vcpu>%d</vcpu>\n",
                           vm->numa_nodes * vm_node_bytes(vm), vm->cpus);
    if (is_preallocated)
        add_backing(xml, vm);
    if (vm->pin)
        add_pins(xml, vm);
    open_cpu(xml, cpu_model);
    g_string_append_printf(xml, "<topology sockets='%d' cores='%d' threads='1'/>", vm->numa_nodes,
                           vm->cpus / vm->numa_nodes);
    if (lacks_cx16)
        g_string_append(xml, "<feature policy='disable' name='cx16'/>");
    if (vm->numa_nodes > 1)
        add_nodes(xml, vm);
    g_string_append(xml, "</cpu>");
    return g_string_free(xml, false);
}
