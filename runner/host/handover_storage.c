/* Works out how an image finds and mounts the filesystems of a host, from findmnt and lsblk. */
#include "base/process.h"
#include "base/text.h"
#include "host/handover_parts.h"

#define MOVE_DATADIR "set `datadir` to a folder on a plain local disk, or " OR_OWN_SYSTEM

typedef struct {
    const char *facts;
    const json_t *mounts;
    const json_t *disks; /* lsblk's inverse tree: the children of a device are what it is made of */
    HandoverPart *part;
    GPtrArray *done;   /* the mount points, arrays and volumes that have their command */
    const char *place; /* the mount point at hand */
    const char *fix;   /* the advice if that one cannot be mounted */
} Storage;

/* Of several mounts at one place, the last hides the others. */
static const json_t *mount_at(const json_t *mounts, const char *place)
{
    for (size_t i = json_array_size(mounts); i-- > 0;)
        if (streq(json_get_text(json_array_get(mounts, i), "target"), place))
            return json_array_get(mounts, i);
    return NULL;
}

/* Returns the mounts that a path passes through, from the root down. */
static GPtrArray *mounts_along(const json_t *mounts, const char *path)
{
    GPtrArray *along = g_ptr_array_new();
    g_autofree char *place = g_strdup(path);
    for (bool is_root = false; !is_root;) {
        const json_t *mount = mount_at(mounts, place);
        if (mount)
            g_ptr_array_insert(along, 0, (json_t *)mount);
        char *parent = g_path_get_dirname(place);
        is_root = streq(parent, place);
        g_free(place);
        place = parent;
    }
    return along;
}

static void find_devices(const json_t *devices, const char *key, const char *value,
                         GPtrArray *found)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_t *device = json_array_get(devices, i);
        if (streq(json_get_text(device, key), value))
            g_ptr_array_add(found, device);
        find_devices(json_object_get(device, "children"), key, value, found);
    }
}

static bool refuse(const Storage *storage, const char *what, GError **error)
{
    return fail(error, ERROR_NOT_READY, "%s is on %s, which an image cannot mount" HINT "%s",
                storage->place, what, storage->fix);
}

static bool is_first_time(Storage *storage, const char *name)
{
    const bool is_first = !strings_contain(storage->done, name);
    strings_add_once(storage->done, name);
    return is_first;
}

/* Tells whether one of the lines that start with `prefix` names this device. */
static bool is_marked(const Storage *storage, const char *prefix, const char *device)
{
    g_autoptr(GPtrArray) marked = handover_values(storage->facts, prefix);
    return strings_contain(marked, device);
}

static bool add_disk(Storage *storage, const json_t *disk, GError **error)
{
    const char *name = json_get_text(disk, "name") ?: "";
    if (g_strv_contains(ARGV("iscsi", "fcoe"), json_get_text(disk, "tran") ?: "") ||
        is_marked(storage, "remote=", name))
        return refuse(storage, "a disk across the network", error);
    if (g_regex_match_simple("^/dev/(bcache|drbd|nbd|pmem|ram|rbd|zd|zram)\\d", name, G_REGEX_RAW,
                             0))
        return refuse(storage, name, error);
    g_autofree char *short_name = g_path_get_basename(name);
    strings_add_once(storage->part->devices, short_name);
    return true;
}

static bool add_array(Storage *storage, const json_t *array, GError **error)
{
    const json_t *member = json_array_get(json_object_get(array, "children"), 0);
    const char *uuid = json_get_text(member, "uuid");
    if (!uuid || !streq(json_get_text(member, "fstype"), "linux_raid_member"))
        return refuse(storage, "a RAID array of the firmware's", error);
    if (is_marked(storage, "degraded=", json_get_text(array, "name") ?: ""))
        return refuse(storage, "a RAID array that lacks a disk", error);
    strings_add_once(storage->part->modules, "md_mod");
    if (is_first_time(storage, uuid))
        handover_part_add(storage->part, ARGV("array", uuid));
    return true;
}

/* Adds the commands that make a device appear, after those for the devices below it. */
static bool add_device(Storage *storage, const json_t *device, bool is_in_volume, GError **error)
{
    const char *type = json_get_text(device, "type") ?: "";
    const char *name = json_get_text(device, "name") ?: "";
    if (streq(type, "crypt"))
        return refuse(storage, "an encrypted disk", error);
    const json_t *below = json_object_get(device, "children");
    for (size_t i = 0; i < json_array_size(below); i++)
        if (!add_device(storage, json_array_get(below, i), streq(type, "lvm"), error))
            return false;

    if (streq(type, "disk"))
        return add_disk(storage, device, error);
    if (g_str_has_prefix(type, "raid"))
        return add_array(storage, device, error);
    if (streq(type, "lvm")) {
        strings_add_once(storage->part->modules, "dm_mod");
        /* LVM itself activates the pools and mirrors of which a volume is made. */
        if (!is_in_volume && is_first_time(storage, name))
            handover_part_add(storage->part, ARGV("volume", name));
        return true;
    }
    g_autofree char *what = g_strdup_printf("%s, a device of the type %s", name, type);
    return streq(type, "part") || streq(type, "md") || refuse(storage, what, error);
}

/* The image finds a filesystem by its UUID, and must not take a copy for it. */
static bool check_uuid_is_unique(const Storage *storage, const char *source, const char *uuid,
                                 GError **error)
{
    g_autoptr(GPtrArray) holders = g_ptr_array_new();
    find_devices(storage->disks, "uuid", uuid, holders);
    FOR_EACH (const json_t, holder, holders)
        if (!streq(json_get_text(holder, "name"), source))
            return fail(
                error, ERROR_NOT_READY,
                "%s is on %s, and %s has the same UUID, by which an image would find it" HINT
                "remove that copy or give it another UUID, or " OR_OWN_SYSTEM,
                storage->place, source, json_get_text(holder, "name") ?: "another device");
    return true;
}

/*
 * The host's options stay, since they affect the speed of its data. The image has no SELinux, runs
 * builds from the host's disk, and mounts a btrfs from its top.
 */
static char *options_for(const char *type, const char *options)
{
    g_autoptr(GRegex) unwanted =
        g_regex_new(",(seclabel|noexec|(\\w*context|subvol|subvolid)=(\"[^\"]*\"|[^,]*))(?=,|$)",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *kept = g_regex_replace_literal(unwanted, options, -1, 0, "", 0, NULL);
    return g_strconcat(kept, streq(type, "btrfs") ? ",subvolid=5" : NULL, NULL);
}

static void note_xfs_features(const Storage *storage, const char *source)
{
    if (is_marked(storage, "xfs_metadir=", source))
        storage->part->least_release = "6.13";
    else if (is_marked(storage, "xfs_exchange=", source) ||
             is_marked(storage, "xfs_parent=", source))
        storage->part->least_release = storage->part->least_release ?: "6.10";
}

static bool add_mount(Storage *storage, const json_t *mount, GError **error)
{
    const char *type = json_get_text(mount, "fstype") ?: "";
    const char *source = json_get_text(mount, "source") ?: "";
    g_autoptr(GPtrArray) devices = g_ptr_array_new();
    find_devices(storage->disks, "name", source, devices);
    const json_t *device = devices->len > 0 ? devices->pdata[0] : NULL;
    const char *uuid = json_get_text(device, "uuid");
    if (!g_strv_contains(ARGV("ext2", "ext3", "ext4", "xfs", "btrfs", "vfat"), type))
        return refuse(storage, type, error);
    if (!uuid)
        return refuse(storage, source, error);
    if (!add_device(storage, device, false, error) ||
        !check_uuid_is_unique(storage, source, uuid, error))
        return false;

    note_xfs_features(storage, source);
    g_autofree char *options = options_for(type, json_get_text(mount, "options") ?: "rw");
    handover_part_add(storage->part, ARGV("filesystem", uuid, type, options,
                                          json_get_text(mount, "fsroot") ?: "/", storage->place));
    strings_add_once(storage->part->modules, g_str_has_prefix(type, "ext") ? "ext4" : type);
    strings_add(storage->part->summary, "%s (%s on %s)", storage->place, type, source);
    return true;
}

static bool add_path(Storage *storage, const char *path, bool is_datadir, GError **error)
{
    g_autoptr(GPtrArray) along = mounts_along(storage->mounts, path);
    if (along->len == 0)
        return fail(error, ERROR_NOT_READY,
                    "findmnt and lsblk do not tell where %s is" HINT
                    "install util-linux 2.27 or later, or " OR_OWN_SYSTEM,
                    path);
    FOR_EACH (const json_t, mount, along) {
        storage->place = json_get_text(mount, "target");
        storage->fix = is_datadir ? MOVE_DATADIR : OR_OWN_SYSTEM;
        if (is_first_time(storage, storage->place) && !add_mount(storage, mount, error))
            return false;
    }
    return true;
}

bool handover_storage(const char *facts, HandoverPart *part, GError **error)
{
    g_autoptr(json_t) mounts = handover_json(facts, "mounts=");
    g_autoptr(json_t) disks = handover_json(facts, "disks=");
    g_autoptr(GPtrArray) done = list_new(g_free);
    Storage storage = {.facts = facts,
                       .mounts = json_object_get(mounts, "filesystems"),
                       .disks = json_object_get(disks, "blockdevices"),
                       .part = part,
                       .done = done};
    g_autoptr(GPtrArray) keys = handover_values(facts, "host_key=");
    FOR_EACH (const char, key, keys)
        if (!add_path(&storage, key, false, error))
            return false;

    /* A link lies on the way of the path as it is written, and leads to the real one. */
    g_autoptr(GPtrArray) paths = handover_values(facts, "path=");
    g_autoptr(GPtrArray) real_paths = handover_values(facts, "real_path=");
    for (unsigned i = 0; i < MIN(paths->len, real_paths->len); i++) {
        const bool is_datadir = i + 1 == paths->len;
        if (!add_path(&storage, paths->pdata[i], is_datadir, error) ||
            !add_path(&storage, real_paths->pdata[i], is_datadir, error))
            return false;
    }
    return true;
}

char *handover_filesystem(const char *facts, const char *path)
{
    g_autoptr(json_t) mounts = handover_json(facts, "mounts=");
    g_autoptr(GPtrArray) along = mounts_along(json_object_get(mounts, "filesystems"), path);
    return along->len > 0 ? g_strdup(json_get_text(along->pdata[along->len - 1], "fstype")) : NULL;
}
