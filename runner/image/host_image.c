#include "image/host_image.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"

#define SQUASHFS_FILE "disk.squashfs"
#define CONTENTS_FILE "contents"

static bool move_to_entry(const FinishRequest *request, const char *suffix, const char *name,
                          GError **error)
{
    g_autofree char *packed = g_strconcat(request->packed, suffix, NULL);
    g_autofree char *path = cache_file(request->entry, name);
    return rename(packed, path) == 0 || file_copy(packed, path, error);
}

/* The disk needs no inspection: the VM's image, which has the same PostgreSQL, has had one. */
static char *finish_host(const FinishRequest *request, GError **error)
{
    if (!move_to_entry(request, "", SQUASHFS_FILE, error) ||
        !move_to_entry(request, ".vmlinuz", KERNEL_FILE, error) ||
        !move_to_entry(request, ".initramfs", INITRAMFS_FILE, error) ||
        !move_to_entry(request, ".contents", CONTENTS_FILE, error))
        return NULL;
    g_autofree char *path = cache_file(request->entry, CONTENTS_FILE);
    g_autofree char *contents = file_read_text(path, error);
    return contents ? line_after(contents, "release ") : NULL;
}

/* The packages of firmware differ between Debian's releases, so a pattern names them. */
#define FIRMWARE                                                                                   \
    "?name(\"^firmware-(bnx2x?|cavium|intel-misc|misc-nonfree|myricom|netxen|qlogic|realtek)$\")"

static const char *const packages[] = {
    "busybox", "kexec-tools", "lvm2", "mdadm", "nftables", "squashfs-tools", FIRMWARE, NULL,
};
static const char *const microcode[] = {"amd64-microcode", "intel-microcode", NULL};

const ImageKind host_image_kind = {
    .name = "host",
    .packages = packages,
    .packages_of = {[ARCH_AMD64] = microcode},
    .for_hardware = true,
    .disk_file = SQUASHFS_FILE,
    .assets = "images/host",
    .fetch = "guest/fetch.sh",
    .customize = "guest/customize.sh",
    .pack = "guest/pack.sh",
    .finish = finish_host,
};

static void add_if_marked(GPtrArray *values, const char *line, const char *mark)
{
    if (g_str_has_prefix(line, mark))
        strings_add_all(values, line + strlen(mark), NULL);
}

ImageContents *image_contents_parse(const char *text)
{
    ImageContents *contents = g_new(ImageContents, 1);
    *contents =
        (ImageContents){list_new(g_free), list_new(g_free), list_new(g_free), list_new(g_free)};
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        add_if_marked(contents->modules, *line, "module ");
        add_if_marked(contents->builtins, *line, "builtin ");
        add_if_marked(contents->aliases, *line, "alias ");
        add_if_marked(contents->bindirs, *line, "bindir ");
    }
    return contents;
}

ImageContents *image_contents_read(const Image *image, GError **error)
{
    g_autofree char *path = cache_file(image->entry, CONTENTS_FILE);
    g_autofree char *text = file_read_text(path, error);
    return text ? image_contents_parse(text) : NULL;
}

bool image_has_module(const ImageContents *contents, const char *name)
{
    return strings_contain(contents->modules, name) || strings_contain(contents->builtins, name);
}

bool image_has_driver(const ImageContents *contents, const char *modalias, const char *driver)
{
    FOR_EACH (const char, pattern, contents->aliases)
        if (fnmatch(pattern, modalias, 0) == 0)
            return true;
    /* A kernel does not list the devices of the drivers that are built into it. */
    g_autofree char *module = g_strdelimit(g_strdup(driver), "-", '_');
    return strings_contain(contents->builtins, module);
}

void image_contents_free(ImageContents *contents)
{
    g_ptr_array_unref(contents->modules);
    g_ptr_array_unref(contents->builtins);
    g_ptr_array_unref(contents->aliases);
    g_ptr_array_unref(contents->bindirs);
    g_free(contents);
}
