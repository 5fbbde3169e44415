#include "config/kernel_choice.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

/* A .deb is an ar archive whose first member has this name. */
#define DEB_MAGIC "!<arch>\ndebian-binary"
#define TREE_RELEASE "include/config/kernel.release"
#define TREE_MODULES "modules.order"
#define READ_DEB_SECONDS 60

bool is_kernel_package(const char *name)
{
    return g_regex_match_simple("^linux-(base|binary|image|modules)(-|\\z)", name, 0, 0);
}

bool is_package_request(const char *text)
{
    return g_regex_match_simple("^[a-z0-9][a-z0-9+.-]+(/[a-z0-9][a-z0-9+.-]+|=\\d[\\w+.:~-]*)?\\z",
                                text, 0, 0);
}

static void check_deb(Fields *fields, const Node *node, const char *deb)
{
    char start[sizeof DEB_MAGIC] = "";
    g_auto(Fd) fd = open(deb, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, start, sizeof start - 1) < 0)
        error_set_at(fields_error(fields), node->at, "kernel: cannot read %s: %s", deb,
                     g_strerror(errno));
    else if (!streq(start, DEB_MAGIC))
        error_set_at(fields_error(fields), node->at,
                     "kernel: %s is not a Debian package" HINT
                     "name a linux-image-*.deb, such as `make bindeb-pkg` writes",
                     deb);
}

/* A tree that holds no kernel counts as the controller's. */
static const Platform *kernel_tree_platform(const char *tree)
{
    for (Architecture architecture = 0; architecture < ARCH_COUNT; architecture++) {
        g_autofree char *image = path_join(tree, platform_of(architecture)->tree_image);
        if (file_exists(image))
            return platform_of(architecture);
    }
    return controller_platform();
}

static void check_tree(Fields *fields, const Node *node, const char *tree)
{
    for (const char *const *name = ARGV(kernel_tree_platform(tree)->tree_image, TREE_RELEASE);
         *name; name++) {
        g_autofree char *path = path_join(tree, *name);
        if (file_exists(path))
            continue;
        error_set_at(fields_error(fields), node->at,
                     "kernel: %s is not a built kernel tree: it lacks %s" HINT
                     "run `make` there; after `make O=DIR`, name DIR",
                     tree, *name);
        return;
    }
}

void value_kernel(Fields *fields, Node *node, KernelChoice *kernel)
{
    if (!value_is_text(fields, node, "kernel"))
        return;
    g_autofree char *path = value_absolute_path(node);
    const bool is_deb = g_str_has_suffix(node->text, ".deb");

    kernel_choice_clear(kernel);
    if (!is_deb && is_package_request(node->text)) {
        *kernel = (KernelChoice){KERNEL_PACKAGE, g_strdup(node->text)};
    } else if (is_deb && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        *kernel = (KernelChoice){KERNEL_DEB, g_strdup(path)};
        check_deb(fields, node, path);
        g_free(node->file);
        node->file = g_strdup(path);
    } else if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        *kernel = (KernelChoice){KERNEL_TREE, g_strdup(path)};
        check_tree(fields, node, path);
        /* A tree is too large to be saved with a campaign, so the saved matrix has its path. */
        value_make_absolute(node);
    } else {
        error_set_at(fields_error(fields), node->at,
                     "kernel: \"%s\" is not a package's name, and there is no such .deb or "
                     "folder" HINT "write PACKAGE, PACKAGE/SUITE, FILE.deb or ./BUILT-TREE",
                     node->text);
    }
}

void field_kernel(Fields *fields, KernelChoice *kernel)
{
    Node *node = field_any(fields, "kernel");
    if (node)
        value_kernel(fields, node, kernel);
}

static const Platform *deb_platform(const char *deb)
{
    const Command read = {.argv = ARGV("dpkg-deb", "--field", deb, "Architecture")};
    g_autofree char *name = process_read(&read, READ_DEB_SECONDS, NULL);
    return name ? platform_named(g_strstrip(name)) : NULL;
}

/* Debian names its kernels as in linux-image-cloud-amd64 and linux-image-arm64-16k. */
static const Platform *package_platform(const char *request)
{
    g_autofree char *name = g_strndup(request, strcspn(request, "/="));
    g_auto(GStrv) words = g_strsplit(name, "-", -1);
    for (char **word = words; *word; word++)
        if (platform_named(*word))
            return platform_named(*word);
    return NULL;
}

const Platform *kernel_choice_platform(const KernelChoice *kernel)
{
    switch (kernel->kind) {
    case KERNEL_PACKAGE:
        return package_platform(kernel->source);
    case KERNEL_DEB:
        return deb_platform(kernel->source);
    case KERNEL_TREE:
        return kernel_tree_platform(kernel->source);
    default:
        return NULL;
    }
}

void kernel_choice_clear(KernelChoice *kernel)
{
    g_free(kernel->source);
    *kernel = (KernelChoice){KERNEL_UNSET, NULL};
}

GPtrArray *kernel_tree_files(const char *tree, GError **error)
{
    g_autoptr(GPtrArray) files = list_new(g_free);
    strings_add_all(files, kernel_tree_platform(tree)->tree_image, TREE_RELEASE, NULL);
    for (const char *const *name =
             ARGV(".config", TREE_MODULES, "modules.builtin", "modules.builtin.modinfo");
         *name; name++) {
        g_autofree char *path = path_join(tree, *name);
        if (file_exists(path))
            strings_add_all(files, *name, NULL);
    }
    if (!strings_contain(files, TREE_MODULES))
        return g_steal_pointer(&files);

    g_autofree char *order_path = path_join(tree, TREE_MODULES);
    g_autofree char *order = file_read_text(order_path, error);
    if (!order)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(order, "\n", -1);
    for (char **line = lines; *line; line++) {
        /* The list has NAME.ko up to Linux 6.1, and NAME.o since. */
        const char *dot = strrchr(*line, '.');
        if (dot)
            strings_add(files, "%.*s.ko", (int)(dot - *line), *line);
    }
    return g_steal_pointer(&files);
}

static bool add_contents(Digest *digest, const char *path, GError **error)
{
    g_autofree char *sha256 = file_sha256(path, error);
    digest_add(digest, sha256);
    return sha256 || error_reclassify(error, ERROR_INPUT);
}

static bool add_tree(Digest *digest, const char *tree, GError **error)
{
    g_autoptr(GPtrArray) files = kernel_tree_files(tree, error);
    if (!files)
        return false;
    FOR_EACH (const char, file, files) {
        g_autofree char *path = path_join(tree, file);
        if (!file_exists(path))
            return fail(error, ERROR_INPUT,
                        "the kernel tree lacks the module %s" HINT "run `make modules` there",
                        path);
        digest_add(digest, file);
        if (!add_contents(digest, path, error))
            return false;
    }
    return true;
}

char *kernel_choice_sha256(const KernelChoice *kernel, GError **error)
{
    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, kernel->kind == KERNEL_PACKAGE ? kernel->source : NULL);
    if ((kernel->kind == KERNEL_DEB && !add_contents(digest, kernel->source, error)) ||
        (kernel->kind == KERNEL_TREE && !add_tree(digest, kernel->source, error)))
        return NULL;
    return digest_sha256(digest);
}
