/* VMs as a kind of target: whether a variant fits in its VM, and how that target is opened. */
#include "base/message.h"
#include "plan/resolve.h"
#include "target/software.h"
#include "target/vm/daemon.h"
#include "target/vm/vm.h"
#include "workload/precheck.h"

/* A guest needs this much for its kernel, sshd, pgbench and the server's private memory. */
#define GUEST_RESERVE_BYTES (384 * MIB)

/*
 * Each 1 GB page needs a whole, aligned gigabyte. The firmware, the kernel and the hole for devices
 * below 4 GB each spoil one.
 */
int64_t vm_gigabyte_pages(int64_t memory_bytes)
{
    if (memory_bytes <= 2 * GIB)
        return 0;
    return MAX(1, memory_bytes / GIB - 3);
}

static Position position_of_memory_use(const Variant *variant)
{
    const Node *const settings[] = {
        variant_setting(variant, NULL, "hugepages"),
        variant_setting(variant, "vm", "memory"),
        variant_setting(variant, NULL, "append"),
        variant_setting(variant, "postgres", "shared_buffers"),
        variant_setting(variant, NULL, "cmdline"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (settings[i])
            return settings[i]->at;
    return variant_position(variant, NULL);
}

static bool check_memory(const Variant *variant, GError **error)
{
    const int64_t memory = variant->asked->vm.memory_bytes;
    const int64_t gigabyte_pages = variant->expected.pages[POOL_1G];
    const int64_t set_aside = variant_memory_bytes(variant);

    /* The hint gives one size that satisfies both of the rules below. */
    int64_t enough_gb = pages_to_hold(set_aside + GUEST_RESERVE_BYTES, POOL_1G);
    if (gigabyte_pages > 0)
        enough_gb = MAX(enough_gb, gigabyte_pages == 1 ? 3 : gigabyte_pages + 3);

    if (set_aside + GUEST_RESERVE_BYTES > memory)
        error_set_at(error, position_of_memory_use(variant),
                     "%s leaves the guest no memory: huge pages and the shared segment take %s "
                     "of its %s, and the rest needs %s",
                     variant->name, format_size(set_aside).text, format_size(memory).text,
                     format_size(GUEST_RESERVE_BYTES).text);
    else if (gigabyte_pages > vm_gigabyte_pages(memory))
        error_set_at(error, position_of_memory_use(variant),
                     "%s reserves %s of 1 GB, but a VM with %s of memory has room for %s",
                     variant->name, format_count(gigabyte_pages, "page").text,
                     format_size(memory).text, format_integer(vm_gigabyte_pages(memory)).text);
    else
        return true;
    return error_append(error,
                        HINT "set `vm: {memory: %sGB}`, or shrink the pool or shared_buffers",
                        format_integer(enough_gb).text);
}

static Position position_in_vm(const Variant *variant, const char *key)
{
    return variant_position(variant, variant_setting(variant, "vm", key));
}

/* The keys of `vm` are checked together here, since they may come from different levels. */
static bool check_resources(const Variant *variant, GError **error)
{
    const VmSettings *vm = &variant->asked->vm;
    const int pinned = CPU_COUNT(&vm->pin_cpus);
    if (vm->cpus % vm->numa_nodes)
        return fail_at(error, position_in_vm(variant, "numa_nodes"),
                       "%s cannot share %s evenly among %d NUMA nodes" HINT
                       "make `cpus` a multiple of `numa_nodes`",
                       variant->name, format_count(vm->cpus, "CPU").text, vm->numa_nodes);
    if (pinned && pinned != vm->cpus)
        return fail_at(error, position_in_vm(variant, "pin"),
                       "%s has %s, but `pin` names %d" HINT
                       "name one CPU of the controller for each, or write `pin: true`",
                       variant->name, format_count(vm->cpus, "CPU").text, pinned);
    if (vm->backing_kb && vm_node_bytes(vm) % (vm->backing_kb * KIB))
        return fail_at(error, position_in_vm(variant, "backing"),
                       "%s has %s of memory on each NUMA node, which is no whole number of %s "
                       "pages" HINT "change `memory` or `backing`",
                       variant->name, format_size(vm_node_bytes(vm)).text,
                       format_size(vm->backing_kb * KIB).text);
    return true;
}

static bool check_bound_node(const Variant *variant, GError **error)
{
    const Settings *asked = variant->asked;
    if (asked->numa.policy != NUMA_BIND)
        return true;
    const Position at = variant_position(variant, variant_setting(variant, NULL, "numa"));
    if (asked->numa.node >= asked->vm.numa_nodes)
        return fail_at(error, at,
                       "%s binds its segment to node %d, but its VM has %s" HINT
                       "nodes count from 0; set `vm: {numa_nodes: %d}`",
                       variant->name, asked->numa.node,
                       format_count(asked->vm.numa_nodes, "NUMA node").text, asked->numa.node + 1);
    const int64_t room = vm_node_bytes(&asked->vm) - GUEST_RESERVE_BYTES / asked->vm.numa_nodes;
    if (variant->segment_bytes > room)
        return fail_at(error, at,
                       "%s binds a segment of %s to a node with room for %s" HINT
                       "give the VM more memory, or shrink shared_buffers",
                       variant->name, format_size(variant->segment_bytes).text,
                       format_size(room).text);
    return true;
}

bool vm_check_variant(const Variant *variant, GError **error)
{
    return check_resources(variant, error) && check_memory(variant, error) &&
           check_bound_node(variant, error);
}

static void precheck(const TargetRequest *request, const Plan *plan, Mistakes *mistakes)
{
    g_autofree char *bindir = controller_bindir(NULL);
    precheck_packaged(plan, bindir, mistakes);
    if (request->libvirt_uri && mistakes_count(mistakes) == 0)
        daemon_check_plan(plan, mistakes_next(mistakes));
}

static void warn_of_too_few_cpus(const Plan *plan)
{
    int cpus = 0;
    FOR_EACH (const Variant, variant, plan->variants)
        cpus = MAX(cpus, variant->asked->vm.cpus + variant->asked->vm.client.cpus);
    if (cpus > (int)g_get_num_processors())
        say_warning("the largest VM has %d CPUs, and this machine only %u: they will have to share",
                    cpus, g_get_num_processors());
}

static bool check_request(const TargetRequest *request, GError **error)
{
    return !request->libvirt_uri || daemon_check_uri(request->libvirt_uri, error);
}

static bool check_machine(TargetRequest *request G_GNUC_UNUSED, Plan *plan, GError **error)
{
    return vm_check_controller(plan, error);
}

static Target *open_vms(TargetRequest *request, Plan *plan G_GNUC_UNUSED, Workspace *workspace,
                        GError **error)
{
    if (!accel_choose(request->accel, &request->accel, error))
        return NULL;
    return vm_target_new(workspace, request->accel, request->libvirt_uri);
}

const TargetKind vm_kind = {
    .name = "vm",
    .words = {.description = "a VM under KVM",
              .emulated_description = "an emulated VM",
              .says_virtual = true,
              .emulated_subject = "The VMs were",
              .rerun_options = ""},
    .starts_vms = true,
    .boots = true,
    .runs_on_controller = true,
    .runs_image = true,
    .has_chosen_memory = true,
    .overlays_data = true,
    .slicing = {.default_ms = 100, .most_instances = MOST_INSTANCES},
    .check_variant = vm_check_variant,
    .precheck = precheck,
    .pace = {.trial_seconds = 5,
             .gigabyte_page_seconds = 0.5,
             .restart_seconds = 1,
             .measurement_seconds = 0.2,
             .read_tps = 20000,
             .write_tps = 2000},
    .emulated_pace = {.trial_seconds = 12.5,
                      .gigabyte_page_seconds = 4,
                      .restart_seconds = 4,
                      .measurement_seconds = 1.5,
                      .read_tps = 1500,
                      .write_tps = 200},
    .memory_user = "VM",
    .memory_key = "vm.memory",
    .warn_of_capacity = warn_of_too_few_cpus,
    .check_request = check_request,
    .check_machine = check_machine,
    .open = open_vms,
};
