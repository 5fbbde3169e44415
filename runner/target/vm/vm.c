#include "target/vm/vm.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "probe/machine_facts.h"
#include "target/builds.h"
#include "target/vm/client_vm.h"
#include "target/vm/disk.h"
#include "target/vm/guest.h"
#include "target/vm/pgbench_disk.h"
#include "target/vm/vm_resources.h"

#define DATA_FILE "data.qcow2"

typedef struct {
    System system;
    const Image *image;
    const Image *perf_image; /* the same with perf, for profiled trials; NULL if there are none */
    const PostgresBuild *build; /* the compiled PostgreSQL, or NULL for the image's own */
    char *id_with_build;
    char *userland_with_build;
    char *client_place;
} VmSystem;

typedef struct {
    Guest *guest;                    /* the running VM, or NULL between boots */
    const CacheEntry *data_in_place; /* the data set behind the latest copy */
    const Image *image;
    VmSettings size;
    Guest *client; /* the VM of `vm.client` while it runs, or NULL */
    ClientMachine client_machine;
} VmInstance;

typedef struct {
    Target target;
    Workspace *workspace;
    Accel accel;
    GuestContext home;
    GHashTable *systems;   /* the VmSystem of each Variant */
    GHashTable *data_sets; /* the CacheEntry of each data set's key */
    const VmSystem *baseline;
    Builds *builds;
    CacheEntry *pgbench; /* the disk with the baseline's pgbench, or NULL */
    VmInstance instances[MOST_INSTANCES];
} Vm;

static void vm_system_free(VmSystem *entry)
{
    g_free(entry->id_with_build);
    g_free(entry->userland_with_build);
    g_free(entry->client_place);
    g_free(entry);
}

static bool add_build(Vm *vm, VmSystem *entry, const Variant *variant, const Recipe *recipe,
                      GError **error)
{
    entry->build = builds_get(vm->builds, variant, recipe, entry->image, error);
    if (!entry->build)
        return false;
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, entry->system.id);
    digest_add(digest, entry->build->sha256);
    entry->id_with_build = digest_sha256(digest);
    entry->userland_with_build =
        g_strconcat(entry->image->userland_sha256, entry->build->sha256, NULL);

    entry->system.id = entry->system.shared_id = entry->id_with_build;
    entry->system.userland_id = entry->userland_with_build;
    entry->system.build = entry->build->record;
    entry->system.paths.bindir = BUILD_PREFIX "/bin";
    entry->system.paths.server_sha256 = entry->build->server_sha256;
    return true;
}

/*
 * Judged trials keep the image without perf, so a campaign is the same experiment with a profile
 * and without, and can gain one later.
 */
static bool add_perf_image(Vm *vm, VmSystem *entry, const Recipe *recipe, GError **error)
{
    g_autoptr(Recipe) with_perf = recipe_copy(recipe);
    recipe_add_package(with_perf, PERF_PACKAGE);
    const Image *image = entry->perf_image = builds_image(vm->builds, with_perf, vm->accel, error);
    return image && builds_check_perf_image(image, entry->image, error);
}

static bool prepare_system(Vm *vm, const Plan *plan, Variant *variant, GError **error)
{
    const Settings *asked = variant->asked;
    g_autoptr(Recipe) recipe = builds_recipe(plan, variant, error);
    const Image *image = recipe ? builds_image(vm->builds, recipe, vm->accel, error) : NULL;
    if (!image)
        return false;

    VmSystem *entry = g_new0(VmSystem, 1);
    entry->image = image;
    entry->client_place = client_vm_describe(&asked->vm);
    entry->system = (System){.name = image->name,
                             .id = image->sha256,
                             .shared_id = image->sha256,
                             .userland_id = image->userland_sha256,
                             .kernel_release = image->kernel_release,
                             .kernel_file = image->kernel,
                             .filesystem = asked->vm.filesystem,
                             .lock = image->lock,
                             .client_place = entry->client_place,
                             .paths = {.bindir = asked->bindir ? asked->bindir : image->bindir,
                                       .datadir = GUEST_DATA_MOUNT "/data",
                                       .rundir = "/run/labrun",
                                       .user = GUEST_USER}};
    g_hash_table_insert(vm->systems, variant, entry);
    if (plan->needs_perf && !add_perf_image(vm, entry, recipe, error))
        return false;
    return !asked->build || add_build(vm, entry, variant, recipe, error);
}

static void warn_of_perf_images(const Vm *vm, const Plan *plan)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Variant, variant, plan->variants) {
        const VmSystem *system = g_hash_table_lookup(vm->systems, variant);
        if (!system->perf_image || !g_hash_table_add(seen, (Image *)system->perf_image))
            continue;
        g_autofree char *gaps = image_version_gaps(system->image, system->perf_image);
        if (gaps)
            say_warning("the profiled rounds boot %s, which differs from %s in more than perf: %s",
                        system->perf_image->name, system->image->name, gaps);
    }
}

static VmSystem *find_system(const Vm *vm, const Variant *variant)
{
    VmSystem *entry = g_hash_table_lookup(vm->systems, variant);
    g_assert(entry);
    return entry;
}

static const System *vm_system_of(Target *target, const Variant *variant)
{
    return &find_system((Vm *)target, variant)->system;
}

static bool vm_check_fits(Target *target G_GNUC_UNUSED, const Variant *variant, GError **error)
{
    return vm_check_variant(variant, error);
}

static Guest *guest_of(const Target *target, Instance instance)
{
    return ((const Vm *)target)->instances[instance].guest;
}

static void vm_stop(Target *target, Instance instance)
{
    VmInstance *own = &((Vm *)target)->instances[instance];
    g_clear_pointer(&own->client, guest_stop);
    g_clear_pointer(&own->guest, guest_stop);
}

static CacheEntry *claimed_data(const Vm *vm, const char *key)
{
    CacheEntry *entry = g_hash_table_lookup(vm->data_sets, key);
    g_assert(entry);
    return entry;
}

/* Returns NULL if the data set has not been loaded. */
static char *data_file(const Vm *vm, const char *key)
{
    const CacheEntry *entry = claimed_data(vm, key);
    return cache_is_published(entry) ? cache_file(entry, DATA_FILE) : NULL;
}

static Shell *vm_boot(Target *target, const BootRequest *request, GError **error)
{
    Vm *vm = (Vm *)target;
    const Instance instance = request->instance;
    g_autofree char *kept = path_join(vm->workspace->scratch, "kept.qcow2");
    if (request->keeps_data && !guest_set_copy_aside(guest_of(target, instance), kept, error))
        return NULL;
    vm_stop(target, instance);
    const VmSystem *entry = find_system(vm, request->variant);
    g_autofree char *data = request->next_data ? data_file(vm, request->next_data) : NULL;
    const Image *image = request->needs_perf ? entry->perf_image : entry->image;
    Guest *guest = guest_boot(&vm->home, image, request, data, error);
    vm->instances[instance].guest = guest;
    vm->instances[instance].image = image;
    vm->instances[instance].size = request->variant->asked->vm;
    if (!guest ||
        (entry->build && !guest_mount_software(guest, entry->build->package, BUILD_PREFIX, error)))
        return NULL;
    if (entry->system.paths.pgbench && !pgbench_disk_mount(vm->pgbench, guest, error))
        return NULL;
    if (request->keeps_data && !guest_take_copy_back(guest, kept, error))
        return NULL;
    return guest_shell(guest);
}

/* Every variant's client boots the baseline's system, with no parameters under test. */
static const ClientMachine *vm_open_client(Target *target, Instance instance,
                                           const char *console_log, GError **error)
{
    Vm *vm = (Vm *)target;
    VmInstance *own = &vm->instances[instance];
    const VmSystem *baseline = vm->baseline;
    const VmSettings size = client_vm_resources(&own->size);
    own->client =
        guest_boot_client(&vm->home, baseline->image, &size, instance, console_log, error);
    if (!own->client ||
        (baseline->build &&
         !guest_mount_software(own->client, baseline->build->package, BUILD_PREFIX, error)) ||
        !client_vm_connect(own->client, own->guest, &baseline->system.paths, &own->client_machine,
                           error))
        return NULL;
    return &own->client_machine;
}

static void vm_describe_boot(Target *target, Instance instance, GPtrArray *machine)
{
    guest_describe(guest_of(target, instance), machine);
    pairs_set(machine, MACHINE_IMAGE, ((Vm *)target)->instances[instance].image->sha256);
}

static void vm_explain_silence(Target *target, Instance instance, GError **error)
{
    guest_explain_silence(guest_of(target, instance), error);
}

static bool vm_set_paused(Target *target, Instance instance, bool paused, GError **error)
{
    return guest_set_paused(guest_of(target, instance), paused, error);
}

static bool take_pgbench(Vm *vm, const Variant *baseline, GError **error)
{
    const System *system = &find_system(vm, baseline)->system;
    vm->pgbench = pgbench_disk_open(system, error);
    if (!vm->pgbench || cache_is_published(vm->pgbench))
        return vm->pgbench != NULL;

    progress("preparing: taking the pgbench of %s for all variants, once", baseline->name);
    const char *scratch = vm->workspace->scratch;
    g_autofree char *console_log = path_join(scratch, "pgbench-console.log");
    const BootRequest request = preparation_request(baseline, console_log);
    if (!vm_boot(&vm->target, &request, error)) {
        g_autofree char *console = file_read_tail(console_log);
        g_autofree char *lines = relevant_lines(console, NULL, 6);
        return error_quote(error, lines);
    }
    const bool taken = pgbench_disk_fill(vm->pgbench, system, guest_of(&vm->target, FIRST_INSTANCE),
                                         scratch, error);
    vm_stop(&vm->target, FIRST_INSTANCE);
    return taken;
}

static bool share_pgbench(Vm *vm, const Plan *plan, GError **error)
{
    if (!pgbench_assign_clients(plan, vm->systems, ROOT_IS_PER_SYSTEM))
        return true;
    if (!take_pgbench(vm, plan->variants->pdata[0], error))
        return false;
    pgbench_share(plan, vm->systems, PGBENCH_COPY);
    return true;
}

bool vm_check_controller(const Plan *plan, GError **error)
{
    if (platform_is_foreign(plan->platform) && !accel_check_emulator(plan->platform, error))
        return false;
    FOR_EACH (const Variant, variant, plan->variants)
        if (!vm_resources_check_controller(variant, error) ||
            !client_vm_check_controller(variant, error) ||
            !disk_check_tools(variant->asked->vm.filesystem, error))
            return false;
    return true;
}

static bool vm_prepare(Target *target, const Plan *plan, GError **error)
{
    Vm *vm = (Vm *)target;
    /* The checks that fail quickly come first. */
    if (!vm_check_controller(plan, error))
        return false;
    vm->builds = builds_open(plan, vm->workspace->scratch, error);
    if (!vm->builds)
        return false;
    vm->home.hypervisor =
        hypervisor_open(vm->workspace, plan->platform, vm->accel, target->libvirt_uri, error);
    if (!vm->home.hypervisor)
        return false;
    vm->home.hypervisor->preallocates = vm_resources_are_preallocated(plan);
    vm->home.keys = keys_make(vm->workspace->runtime, error);
    if (!vm->home.keys)
        return false;
    FOR_EACH (Variant, variant, plan->variants)
        if (!prepare_system(vm, plan, variant, error))
            return false;
    vm->baseline = find_system(vm, plan->variants->pdata[0]);
    warn_of_perf_images(vm, plan);
    return share_pgbench(vm, plan, error);
}

static bool vm_claim_data(Target *target, const char *key, bool *exists, GError **error)
{
    Vm *vm = (Vm *)target;
    CacheEntry *entry = g_hash_table_lookup(vm->data_sets, key);
    if (!entry) {
        entry = cache_open(CACHE_DATA, key, false, error);
        if (!entry)
            return false;
        g_hash_table_insert(vm->data_sets, g_strdup(key), entry);
    }
    *exists = cache_is_published(entry);
    return true;
}

static bool vm_blank_data(Target *target, const char *key, int64_t data_bytes, GError **error)
{
    Vm *vm = (Vm *)target;
    const CacheEntry *entry = claimed_data(vm, key);
    g_assert(!cache_is_published(entry));
    g_autofree char *path = cache_file(entry, DATA_FILE);
    Guest *guest = guest_of(target, FIRST_INSTANCE);
    const char *filesystem = guest_filesystem(guest);
    return guest_release_disk(guest, error) &&
           disk_make_blank(path, filesystem, data_bytes, vm->workspace->scratch, error) &&
           guest_mount_disk(guest, path, filesystem, error);
}

static bool vm_keep_data(Target *target, const char *key, GError **error)
{
    Vm *vm = (Vm *)target;
    return guest_release_disk(guest_of(target, FIRST_INSTANCE), error) &&
           cache_publish(claimed_data(vm, key), error);
}

static bool vm_fresh_data(Target *target, Instance instance, const char *key, GError **error)
{
    Vm *vm = (Vm *)target;
    g_autofree char *path = data_file(vm, key);
    if (!path)
        return fail(error, ERROR_FAILED, "the data set %s was not loaded", key);
    vm->instances[instance].data_in_place = claimed_data(vm, key);
    return guest_mount_copy(guest_of(target, instance), path, error);
}

static bool vm_evict_data(Target *target, Instance instance, int64_t *cached_bytes, GError **error)
{
    const Vm *vm = (Vm *)target;
    g_autofree char *path = cache_file(vm->instances[instance].data_in_place, DATA_FILE);
    *cached_bytes = 0;
    return page_cache_evict(path, cached_bytes, error) &&
           guest_evict_copy(guest_of(target, instance), cached_bytes, error);
}

static void vm_close(Target *target)
{
    Vm *vm = (Vm *)target;
    for (Instance instance = 0; instance < MOST_INSTANCES; instance++)
        vm_stop(target, instance);
    g_clear_pointer(&vm->home.hypervisor, hypervisor_close);
    g_clear_pointer(&vm->home.keys, keys_free);
    g_hash_table_unref(vm->data_sets);
    g_hash_table_unref(vm->systems);
    g_clear_pointer(&vm->pgbench, cache_close);
    g_clear_pointer(&vm->builds, builds_close);
    g_free(vm);
}

Target *vm_target_new(Workspace *workspace, Accel accel, const char *libvirt_uri)
{
    static const TargetOps ops = {
        .prepare = vm_prepare,
        .system_of = vm_system_of,
        .check_fits = vm_check_fits,
        .boot = vm_boot,
        .open_client = vm_open_client,
        .describe_boot = vm_describe_boot,
        .explain_silence = vm_explain_silence,
        .stop = vm_stop,
        .set_paused = vm_set_paused,
        .claim_data = vm_claim_data,
        .blank_data = vm_blank_data,
        .keep_data = vm_keep_data,
        .fresh_data = vm_fresh_data,
        .evict_data = vm_evict_data,
        .close = vm_close,
    };
    Vm *vm = g_new(Vm, 1);
    *vm = (Vm){
        .target = {.ops = &ops,
                   .kind = "vm",
                   .machine = controller_name(),
                   .libvirt_uri = libvirt_uri,
                   .accelerator = accel_name(accel),
                   .is_disposable = true},
        .workspace = workspace,
        .accel = accel,
        .home = {.scratch = workspace->scratch},
        .systems = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)vm_system_free),
        .data_sets =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cache_close),
    };
    return &vm->target;
}
