#include "target/local/local.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>

#include "base/cache.h"
#include "base/file.h"
#include "base/message.h"
#include "shell/shell.h"
#include "target/data_folders.h"
#include "target/local/local_system.h"

/* Each data set is this folder of a cache entry, which locks it and lets `labrun clean` find it. */
#define SET "set"

typedef struct {
    InstanceFolders folders;
    Shell *shell; /* the trial's shell, or NULL between trials */
    bool is_idle; /* whether no server can have run since the last one was removed */
} LocalInstance;

typedef struct {
    Target target;
    Workspace *workspace;
    LocalFolders home;
    Builds *builds;
    GHashTable *systems;   /* the System of each Variant */
    GHashTable *data_sets; /* the CacheEntry of each data set's key */
    Shell *setup_shell;    /* the shell for work outside a trial */
    LocalInstance instances[MOST_INSTANCES];
} Local;

static bool name_folders(Local *local, const Plan *plan, GError **error)
{
    g_autofree char *live = path_join(local->home.folder, LOCAL_LIVE);
    for (Instance instance = 0; instance < plan_instance_count(plan); instance++) {
        InstanceFolders *folders = &local->instances[instance].folders;
        *folders = instance_folders(live, local->home.rundir, instance);
        if (!journal_record(local->workspace->journal, UNDO_CLUSTER, folders->cluster, NULL, error))
            return false;
    }
    return true;
}

static bool local_prepare(Target *target, const Plan *plan, GError **error)
{
    Local *local = (Local *)target;
    /* The checks that fail quickly come first. */
    FOR_EACH (const Variant, variant, plan->variants)
        if (!local_check_pool(variant, error))
            return false;
    local->builds = builds_open(plan, local->workspace->scratch, error);
    if (!local->builds || !local_folders_make(&local->home, local->workspace, error) ||
        !name_folders(local, plan, error))
        return false;

    local->systems =
        local_systems_new(plan, &local->home, local->builds, local->setup_shell, error);
    return local->systems != NULL;
}

static const System *local_system_of(Target *target, const Variant *variant)
{
    const System *system = g_hash_table_lookup(((Local *)target)->systems, variant);
    g_assert(system);
    return system;
}

static bool local_check_fits(Target *target G_GNUC_UNUSED, const Variant *variant, GError **error)
{
    return local_check_pool(variant, error);
}

static void local_place(Target *target, const Variant *variant G_GNUC_UNUSED, Instance instance,
                        PgPaths *paths)
{
    const InstanceFolders *folders = &((Local *)target)->instances[instance].folders;
    paths->datadir = folders->cluster;
    paths->rundir = folders->rundir;
}

/* A server may be started after this, so the next call looks again. */
static bool remove_old_server(Target *target, Instance instance, GError **error)
{
    LocalInstance *own = &((Local *)target)->instances[instance];
    const bool was_idle = own->is_idle;
    own->is_idle = false;
    return was_idle || undo_cluster(own->folders.cluster, error);
}

static void local_stop(Target *target, Instance instance)
{
    LocalInstance *own = &((Local *)target)->instances[instance];
    if (!own->shell)
        return;
    g_clear_pointer(&own->shell, shell_close);
    g_autoptr(GError) error = NULL;
    own->is_idle = undo_cluster(own->folders.cluster, &error);
    if (!own->is_idle)
        say_warning("%s", error->message);
}

/* Nothing boots, so the data stays in place whether or not the request asks for that. */
static Shell *local_boot(Target *target, const BootRequest *request, GError **error G_GNUC_UNUSED)
{
    Local *local = (Local *)target;
    local_stop(target, request->instance);
    LocalInstance *own = &local->instances[request->instance];
    own->is_idle = own->is_idle && !request->keeps_data;
    return own->shell = local_shell_open(local->workspace);
}

static char *folder_of_set(const Local *local, const char *key)
{
    const CacheEntry *entry = g_hash_table_lookup(local->data_sets, key);
    g_assert(entry);
    return cache_file(entry, "");
}

static DataFolders folders_in(const Local *local, Instance instance, const char *sets)
{
    const char *live = local->instances[instance].folders.live;
    return (DataFolders){local->setup_shell, sets, live, local->home.user};
}

static bool open_entry(Local *local, const char *key, GError **error)
{
    g_autoptr(CacheEntry) entry = cache_open(CACHE_DATA, key, false, error);
    if (!entry)
        return false;
    g_autofree char *note = cache_file(entry, "about");
    if (!cache_is_published(entry) &&
        (!file_write(note, "A data set of labrun --local.\n", error) ||
         !cache_publish(entry, error)))
        return false;
    g_hash_table_insert(local->data_sets, g_strdup(key), g_steal_pointer(&entry));
    return true;
}

static bool local_claim_data(Target *target, const char *key, bool *exists, GError **error)
{
    Local *local = (Local *)target;
    if (!g_hash_table_contains(local->data_sets, key) && !open_entry(local, key, error))
        return false;
    g_autofree char *sets = folder_of_set(local, key);
    const DataFolders folders = folders_in(local, FIRST_INSTANCE, sets);
    return data_folders_claim(&folders, SET, exists, error);
}

static bool local_blank_data(Target *target, const char *key, int64_t data_bytes, GError **error)
{
    g_autofree char *sets = folder_of_set((Local *)target, key);
    const DataFolders folders = folders_in((Local *)target, FIRST_INSTANCE, sets);
    return remove_old_server(target, FIRST_INSTANCE, error) &&
           data_folders_blank(&folders, data_bytes, error);
}

/* From another filesystem the move is a copy, so the set gets its name only once it is whole. */
static bool local_keep_data(Target *target, const char *key, GError **error)
{
    Local *local = (Local *)target;
    g_autofree char *sets = folder_of_set(local, key);
    const DataFolders folders = folders_in(local, FIRST_INSTANCE, sets);
    g_autofree char *name = g_uuid_string_random();
    g_autofree char *moved = path_join(sets, name);
    g_autofree char *set = path_join(sets, SET);
    if (!journal_record(local->workspace->journal, UNDO_FOLDER, moved, NULL, error) ||
        !data_folders_keep(&folders, name, error))
        return false;
    /* Another labrun may have loaded the same set meanwhile. */
    return rename(moved, set) == 0 || errno == ENOTEMPTY || fail_errno(error, "publish", set);
}

static bool local_fresh_data(Target *target, Instance instance, const char *key, GError **error)
{
    g_autofree char *sets = folder_of_set((Local *)target, key);
    const DataFolders folders = folders_in((Local *)target, instance, sets);
    return remove_old_server(target, instance, error) && data_folders_fresh(&folders, SET, error);
}

static void local_close(Target *target)
{
    Local *local = (Local *)target;
    for (Instance instance = 0; instance < MOST_INSTANCES; instance++) {
        local_stop(target, instance);
        instance_folders_clear(&local->instances[instance].folders);
    }
    shell_close(local->setup_shell);
    g_hash_table_unref(local->data_sets);
    g_clear_pointer(&local->systems, g_hash_table_unref);
    g_clear_pointer(&local->builds, builds_close);
    local_folders_clear(&local->home);
    g_free(local);
}

/* Under taskset or a batch system, labrun may use fewer CPUs than the machine has. */
static int usable_cpus(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)g_get_num_processors();
}

Target *local_target_new(Workspace *workspace)
{
    static const TargetOps ops = {
        .prepare = local_prepare,
        .system_of = local_system_of,
        .check_fits = local_check_fits,
        .place = local_place,
        .boot = local_boot,
        .stop = local_stop,
        .claim_data = local_claim_data,
        .blank_data = local_blank_data,
        .keep_data = local_keep_data,
        .fresh_data = local_fresh_data,
        .close = local_close,
    };
    Local *local = g_new(Local, 1);
    *local = (Local){
        .target = {.ops = &ops,
                   .kind = "local",
                   .machine = controller_name(),
                   .cpus = usable_cpus()},
        .workspace = workspace,
        .data_sets =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cache_close),
        .setup_shell = local_shell_open(workspace),
    };
    return &local->target;
}
