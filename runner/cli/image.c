/* labrun image build */
#include "image/image.h"

#include <stdio.h>

#include "base/file.h"
#include "base/json.h"
#include "cli/cli.h"
#include "config/lookup.h"
#include "image/lock.h"

/* Copies the file at `*path` to FOLDER/NAME.SUFFIX, and makes `*path` name the copy. */
static bool export_file(char **path, const char *folder, const char *name, const char *suffix,
                        GError **error)
{
    g_autofree char *file = g_strconcat(name, suffix, NULL);
    g_autofree char *copy = path_join(folder, file);
    g_autofree char *partial = g_strconcat(copy, ".partial", NULL);
    if (!file_copy(*path, partial, error) ||
        (rename(partial, copy) != 0 && !fail_errno(error, "write", copy))) {
        tree_remove(partial, NULL);
        return false;
    }
    g_free(*path);
    *path = g_steal_pointer(&copy);
    return true;
}

static bool export_image(Image *image, const char *folder, GError **error)
{
    return export_file(&image->disk, folder, image->name, ".qcow2", error) &&
           export_file(&image->kernel, folder, image->name, ".vmlinuz", error) &&
           export_file(&image->initramfs, folder, image->name, ".initramfs", error) &&
           export_file(&image->lock, folder, image->name, ".lock.json", error);
}

static void print_image(const Image *image, Format format)
{
    const struct {
        const char *name;
        const char *value;
    } rows[] = {
        {"name", image->name},
        {"image", image->disk},
        {"sha256", image->sha256},
        {"lock", image->lock},
        {"kernel", image->kernel},
        {"initramfs", image->initramfs},
        {"kernel_release", image->kernel_release},
    };
    g_autoptr(json_t) document = json_document();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (format == FORMAT_JSON)
            json_object_set_new(document, rows[i].name, json_text(rows[i].value));
        else
            printf("%-15s %s\n", rows[i].name, rows[i].value);
    }
    if (format == FORMAT_JSON)
        json_print(document);
}

static Recipe *load_recipe(const char *word, const char *kernel_word, GError **error)
{
    g_auto(KernelChoice) kernel = {0};
    if (kernel_word) {
        g_autoptr(Node) node = node_new_text(kernel_word, (Position){"--kernel", 0});
        Fields fields = fields_open(NULL, "--kernel");
        value_kernel(&fields, node, &kernel);
        if (!fields_close(&fields, error))
            return NULL;
    }
    g_autofree char *path = lookup_file(FILE_RECIPE, word, ".", error);
    return path ? recipe_load_with(path, &kernel, error) : NULL;
}

ExitCode command_image_build(char *const *arguments, GError **error)
{
    g_autofree char *out = NULL;
    g_autofree char *accel = NULL;
    g_autofree char *locked = NULL;
    g_autofree char *kernel = NULL;
    gboolean rebuild = false;
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out,
         "also copy the disk, kernel, initramfs and lock into this folder", "DIR"},
        {"locked", 0, 0, G_OPTION_ARG_FILENAME, &locked,
         "install exactly this lock's packages; cached ones need no network", "FILE"},
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel,
         "a package, .deb or built tree, in place of the recipe's kernel", "KERNEL"},
        {"rebuild", 0, 0, G_OPTION_ARG_NONE, &rebuild,
         "build it even if it is cached, with the mirror's current packages unless --locked", NULL},
        {"accel", 0, 0, G_OPTION_ARG_STRING, &accel,
         "auto, kvm or emulated: how to run the VM that inspects the disk", "MODE"},
        {0},
    };
    const Usage usage = {
        .synopsis = "image build NAME|FILE [OPTIONS]",
        .summary = "Builds a guest image from a recipe, unless it is cached. LABRUN_MIRROR names "
                   "a Debian mirror to use in place of this machine's own.",
        .options = entries,
        .least_operands = 1,
        .most_operands = 1,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    ImageOptions options = {.accel = ACCEL_AUTO, .rebuild = rebuild, .flavour = &guest_flavour};
    if (!operands || (accel && !accel_parse(accel, &options.accel, error)))
        return EXIT_BAD_INPUT;

    g_autoptr(Recipe) recipe = load_recipe(operands[0], kernel, error);
    g_autoptr(json_t) lock =
        recipe && locked ? lock_load(locked, recipe, options.flavour, error) : NULL;
    if (!recipe || (locked && !lock) || (out && !folder_make(out, error)))
        return EXIT_BAD_INPUT;
    options.locked = lock;

    g_autoptr(Image) image = image_get(recipe, &options, error);
    if (!image || (out && !export_image(image, out, error)))
        return EXIT_NOT_READY;
    print_image(image, format);
    return EXIT_DONE;
}
