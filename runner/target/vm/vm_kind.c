/* VMs as a kind of target: whether a variant fits in its VM, and how that target is opened. */
#include "base/message.h"
#include "plan/resolve.h"
#include "target/software.h"
#include "target/vm/daemon.h"
#include "target/vm/vm.h"
#include "workload/precheck.h"

/* A guest needs this much for its kernel, sshd, pgbench and the server's private memory. */
#define GUEST_RESERVE_BYTES (384 * MIB)

/* The memory of the machine `virt` begins at this address, and has no hole. */
#define VIRT_MEMORY_START GIB
/* No VM loses more memory than this to the alignment of its largest pages. */
#define MOST_SPOILT_GB 32

/* On the machine `pc`, the firmware, the kernel and the hole below 4 GB each spoil a gigabyte. */
static int64_t room_on_pc(int64_t memory_bytes)
{
    return memory_bytes <= 2 * GIB ? 0 : MAX(1, memory_bytes / GIB - 3);
}

/* The kernel lies at the start. It takes memory from the end, and for devices from below 4 GB. */
static int64_t room_on_virt(int64_t page_bytes, int64_t memory_bytes)
{
    const int64_t first = VIRT_MEMORY_START / page_bytes + 1;
    const int64_t last =
        (VIRT_MEMORY_START - 1 + MIN(memory_bytes, G_MAXINT64 / 2)) / page_bytes - 1;
    const int64_t for_devices = (4 * GIB - 1) / page_bytes;
    return MAX(last - first + 1 - (first <= for_devices && for_devices <= last), 0);
}

/* Each of these pages needs a whole, aligned piece of memory before the kernel has started. */
int64_t vm_room_for_pages(const Platform *platform, Pool pool, int64_t memory_bytes)
{
    return platform->architecture == ARCH_AMD64
               ? room_on_pc(memory_bytes)
               : room_on_virt(pool_page_kb(pool) * KIB, memory_bytes);
}

/* Returns a pool of the variant for which a VM of this size has no room, or POOL_COUNT. */
static Pool find_crowded_pool(const Variant *variant, int64_t memory_bytes)
{
    Pool pool = POOL_1G;
    while (pool < POOL_COUNT && variant->expected.pages[pool] <=
                                    vm_room_for_pages(variant->platform, pool, memory_bytes))
        pool++;
    return pool;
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
    const Pool crowded = find_crowded_pool(variant, memory);
    const int64_t set_aside = variant_memory_bytes(variant);

    /* The hint gives one size that satisfies both of the rules below. */
    int64_t enough_gb = pages_to_hold(set_aside + GUEST_RESERVE_BYTES, POOL_1G);
    const int64_t most_gb = enough_gb + MOST_SPOILT_GB;
    while (enough_gb < most_gb && find_crowded_pool(variant, enough_gb * GIB) != POOL_COUNT)
        enough_gb++;

    if (set_aside + GUEST_RESERVE_BYTES > memory)
        error_set_at(error, position_of_memory_use(variant),
                     "%s leaves the guest no memory: huge pages and the shared segment take %s "
                     "of its %s, and the rest needs %s",
                     variant->name, format_size(set_aside).text, format_size(memory).text,
                     format_size(GUEST_RESERVE_BYTES).text);
    else if (crowded != POOL_COUNT)
        error_set_at(error, position_of_memory_use(variant),
                     "%s reserves %s of %s, but a VM with %s of memory has room for %s",
                     variant->name, format_count(variant->expected.pages[crowded], "page").text,
                     page_size_text(crowded).text, format_size(memory).text,
                     format_integer(vm_room_for_pages(variant->platform, crowded, memory)).text);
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
