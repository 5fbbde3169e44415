#include "image/bootable.h"

#include <stdio.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "base/units.h"
#include "image/inspect.h"

#define BOOTABLE_ASSETS "images/bootable"
#define SECTOR_BYTES 512
#define TOOL_SECONDS 60
#define COPY_SECONDS 1800
#define DISK_GUID "6C616272-756E-4000-8000-000000000000"

/* Offsets in GRUB's boot.img, which shares the first sector with the partition table. */
#define BOOT_CODE_BYTES 440
#define BOOT_CORE_SECTOR_AT 0x5c
#define BOOT_DRIVE_CHECK_AT 0x66
/* The first sector of core.img holds the number of the second. */
#define CORE_NEXT_SECTOR_AT 0x1f4
#define X86_NOP 0x90

enum {
    PARTITION_BIOS,
    PARTITION_ESP,
    PARTITION_ROOT,
    PARTITION_COUNT
};

typedef struct {
    char name[16];
    int64_t first_sector;
    char type[40];
    char guid[40];
} Partition;

static Partition partition_at(int index)
{
    g_auto(GStrv) lines = g_strsplit(asset_text(BOOTABLE_ASSETS "/partitions"), "\n", -1);
    char **rows = lines;
    while (**rows == '#')
        rows++;
    g_auto(GStrv) words = g_strsplit(rows[index], " ", -1);
    g_assert(g_strv_length(words) == 4);

    Partition partition = {.first_sector =
                               g_ascii_strtoll(words[1], NULL, 10) * MIB / SECTOR_BYTES};
    g_strlcpy(partition.name, words[0], sizeof partition.name);
    g_strlcpy(partition.type, words[2], sizeof partition.type);
    g_strlcpy(partition.guid, words[3], sizeof partition.guid);
    return partition;
}

static bool write_partition_table(guestfs_h *guestfs, GError **error)
{
    const int64_t bytes = guestfs_blockdev_getsize64(guestfs, APPLIANCE_DISK);
    bool written = bytes > 0 && guestfs_part_init(guestfs, APPLIANCE_DISK, "gpt") == 0 &&
                   guestfs_part_set_disk_guid(guestfs, APPLIANCE_DISK, DISK_GUID) == 0;
    for (int i = 0; written && i < PARTITION_COUNT; i++) {
        const Partition partition = partition_at(i);
        const int64_t end =
            i == PARTITION_ROOT ? (bytes - MIB) / SECTOR_BYTES : partition_at(i + 1).first_sector;
        written =
            guestfs_part_add(guestfs, APPLIANCE_DISK, "p", partition.first_sector, end - 1) == 0 &&
            guestfs_part_set_name(guestfs, APPLIANCE_DISK, i + 1, partition.name) == 0 &&
            guestfs_part_set_gpt_type(guestfs, APPLIANCE_DISK, i + 1, partition.type) == 0 &&
            guestfs_part_set_gpt_guid(guestfs, APPLIANCE_DISK, i + 1, partition.guid) == 0;
    }
    return written || appliance_fail(guestfs, "write the partition table", error);
}

static void put_sector_number(char *at, int64_t sector)
{
    const uint64_t little_endian = GUINT64_TO_LE(sector);
    for (size_t i = 0; i < sizeof little_endian; i++)
        at[i] = ((const char *)&little_endian)[i];
}

static bool write_at(guestfs_h *guestfs, int64_t sector, const char *bytes, size_t count)
{
    return guestfs_pwrite_device(guestfs, APPLIANCE_DISK, bytes, count, sector * SECTOR_BYTES) ==
           (int)count;
}

/* Does the work of grub-bios-setup, without its probing of devices. */
static bool place_boot_code(guestfs_h *guestfs, GError **error)
{
    if (guestfs_mount_ro(guestfs, APPLIANCE_DISK "3", "/") != 0)
        return appliance_fail(guestfs, "mount the disk", error);
    size_t boot_bytes = 0;
    size_t core_bytes = 0;
    g_autofree char *boot = guestfs_read_file(guestfs, "/boot/grub/i386-pc/boot.img", &boot_bytes);
    g_autofree char *core = guestfs_read_file(guestfs, "/boot/grub/i386-pc/core.img", &core_bytes);
    if (!boot || !core || guestfs_umount_all(guestfs) != 0)
        return appliance_fail(guestfs, "read GRUB from the disk", error);

    const int64_t core_sector = partition_at(PARTITION_BIOS).first_sector;
    const int64_t room = (partition_at(PARTITION_ESP).first_sector - core_sector) * SECTOR_BYTES;
    if (boot_bytes != SECTOR_BYTES || core_bytes <= SECTOR_BYTES || (int64_t)core_bytes > room)
        return fail(error, ERROR_INPUT,
                    "this GRUB's boot.img and core.img have sizes that labrun does not know" HINT
                    "take grub-pc-bin from Debian");

    put_sector_number(boot + BOOT_CORE_SECTOR_AT, core_sector);
    put_sector_number(core + CORE_NEXT_SECTOR_AT, core_sector + 1);
    /* Turns on the workaround for BIOSes that pass a wrong drive number. */
    boot[BOOT_DRIVE_CHECK_AT] = boot[BOOT_DRIVE_CHECK_AT + 1] = (char)X86_NOP;
    return (write_at(guestfs, core_sector, core, core_bytes) &&
            write_at(guestfs, 0, boot, BOOT_CODE_BYTES)) ||
           appliance_fail(guestfs, "write the boot code", error);
}

static bool check_uefi_loader(guestfs_h *guestfs, Architecture architecture, GError **error)
{
    static const char *const loaders[ARCH_COUNT] = {
        [ARCH_AMD64] = "/EFI/BOOT/BOOTX64.EFI", [ARCH_ARM64] = "/EFI/BOOT/BOOTAA64.EFI"};
    return (guestfs_mount_ro(guestfs, APPLIANCE_DISK "2", "/") == 0 &&
            guestfs_filesize(guestfs, loaders[architecture]) > 0 &&
            guestfs_umount_all(guestfs) == 0) ||
           appliance_fail(guestfs, "find the UEFI loader on the disk", error);
}

static char *finish_bootable(const FinishRequest *request, GError **error)
{
    progress("image %s: partitioning the disk", request->recipe->name);
    g_autofree char *disk = cache_file(request->entry, RAW_DISK_FILE);
    if (rename(request->packed, disk) != 0) {
        fail_errno(error, "write", disk);
        return NULL;
    }
    const Appliance appliance = {.disk = disk,
                                 .format = "raw",
                                 .writable = true,
                                 .scratch = request->workspace->scratch,
                                 .accel = request->accel};
    g_autoptr(guestfs_h) guestfs = appliance_launch(&appliance, error);
    const Architecture architecture = request->recipe->platform->architecture;
    const bool has_bios = architecture == ARCH_AMD64;
    if (!guestfs || !write_partition_table(guestfs, error) ||
        (has_bios && !place_boot_code(guestfs, error)) ||
        !check_uefi_loader(guestfs, architecture, error))
        return NULL;

    progress("image %s: inspecting the disk", request->recipe->name);
    g_autofree char *kernel = cache_file(request->entry, KERNEL_FILE);
    g_autofree char *initramfs = cache_file(request->entry, INITRAMFS_FILE);
    const Inspection inspection = {.root = APPLIANCE_DISK "3",
                                   .bindir = request->bindir,
                                   .kernel = kernel,
                                   .initramfs = initramfs};
    g_autofree char *release = inspect_attached(guestfs, &inspection, error);
    return release && appliance_finish(guestfs, error) ? g_steal_pointer(&release) : NULL;
}

static const char *const packages[] = {
    "apt",    "mawk",     "mount",           "kmod",  "iproute2",     "openssh-server",
    "procps", "xz-utils", "initramfs-tools", "zstd",  "systemd-sysv", "systemd-resolved",
    "udev",   "dbus",     "e2fsprogs",       "fdisk", "mtools",       "grub2-common",
    NULL,
};
static const char *const amd64_packages[] = {"grub-pc-bin", "grub-efi-amd64-bin", NULL};
static const char *const arm64_packages[] = {"grub-efi-arm64-bin", NULL};

const ImageKind bootable_image_kind = {
    .name = "bootable",
    .packages = packages,
    .packages_of = {[ARCH_AMD64] = amd64_packages, [ARCH_ARM64] = arm64_packages},
    .for_hardware = true,
    .assets = BOOTABLE_ASSETS,
    .customize = "guest/customize.sh",
    .pack = "guest/assemble.sh",
    .disk_file = RAW_DISK_FILE,
    .finish = finish_bootable,
};

char *bootable_read_keys(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    /* `ssh-keygen -l`, below, would accept a private key. */
    if (strstr(text, "PRIVATE KEY")) {
        error_set(error, ERROR_INPUT,
                  "%s is a private key, which must never go into a disk" HINT
                  "name its public half, usually %s.pub",
                  path, path);
        return NULL;
    }
    g_autofree char *keys = g_strconcat(g_strstrip(text), "\n", NULL);
    /* ssh-keygen would also accept a line of known_hosts, with which nobody could log in. */
    if (g_regex_match_simple("^(?!#|$|(ssh|ecdsa|sk)-\\S+ AAAA)", keys, G_REGEX_MULTILINE, 0)) {
        error_set(error, ERROR_INPUT,
                  "%s holds no SSH public key on one of its lines" HINT
                  "each starts with the key's type, as in ~/.ssh/id_ed25519.pub",
                  path);
        return NULL;
    }
    g_autoptr(GBytes) input = g_bytes_new(keys, strlen(keys));
    const Command check = {.argv = ARGV("ssh-keygen", "-l", "-f", "-"), .input = input};
    if (process_run(&check, TOOL_SECONDS, error))
        return g_steal_pointer(&keys);
    g_prefix_error(error, "%s holds no SSH public key: ", path);
    error_append(error, HINT "name a file such as ~/.ssh/id_ed25519.pub");
    error_reclassify(error, ERROR_INPUT);
    return NULL;
}

static bool add_keys(const char *disk, const char *keys, GError **error)
{
    g_autoptr(GBytes) input = g_bytes_new(keys, strlen(keys));
    const ShortText offset =
        format_integer(partition_at(PARTITION_ROOT).first_sector * SECTOR_BYTES);
    const Command add = {
        .argv = ARGV("sh", "-c", asset_text(BOOTABLE_ASSETS "/add-key.sh"), "add-key.sh", disk,
                     offset.text),
        .input = input,
    };
    return process_run(&add, TOOL_SECONDS, error);
}

bool bootable_copy(const char *disk, const char *copy, const char *keys, GError **error)
{
    /* Unlike file_copy, qemu-img keeps the holes, which are most of the disk. */
    g_autofree char *path = g_canonicalize_filename(copy, NULL);
    const Command convert = {.argv =
                                 ARGV("qemu-img", "convert", "-f", "raw", "-O", "raw", disk, path)};
    if (process_run(&convert, COPY_SECONDS, error) && (!keys || add_keys(path, keys, error)))
        return true;
    g_prefix_error(error, "cannot write %s: ", copy);
    return error_reclassify(error, ERROR_NOT_READY);
}
