/* labrun image build: builds an image from a recipe, unless the cache has it. */
#include <stdio.h>

#include "base/file.h"
#include "base/json_values.h"
#include "base/message.h"
#include "cli/cli.h"
#include "image/bootable.h"
#include "image/export.h"
#include "image/host_image.h"
#include "image/image_lock.h"
#include "yaml/lookup.h"

/* `option` names one that was given and needs packages, or is NULL. */
static bool check_option_for_base(const Recipe *recipe, const char *option, GError **error)
{
    if (!recipe->base || !option)
        return true;
    return fail(error, ERROR_INPUT,
                "%s is for images built from packages, and %s adopts a disk" HINT
                "leave out the option, or the recipe's `base`",
                option, recipe->name);
}

/* The VM's image comes first, and from its own part of a lock, so that campaigns use both. */
static Image *get_host_image(const Recipe *recipe, ImageOptions options, GError **error)
{
    ImageOptions vm_options = options;
    vm_options.image_kind = &guest_image_kind;
    vm_options.locked = json_object_get(options.locked, VM_LOCK_KEY);
    g_autoptr(Image) vm_image = image_get(recipe, &vm_options, error);
    options.vm_image = vm_image;
    return vm_image ? image_get(recipe, &options, error) : NULL;
}

static char *read_keys(const char *path, bool bootable, const char *out, GError **error)
{
    if (bootable && out)
        return bootable_read_keys(path, error);
    error_set(error, ERROR_INPUT,
              "--ssh-key goes into a copy of a bootable disk" HINT "add --bootable and --out DIR");
    return NULL;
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

static Recipe *load_recipe(const char *word, const char *kernel_word, const char *arch,
                           GError **error)
{
    const Platform *platform = platform_from_option(arch, error);
    if (!platform)
        return NULL;
    g_auto(KernelChoice) kernel = {0};
    if (kernel_word) {
        g_autoptr(Node) node = node_new_text(kernel_word, (Position){"--kernel", 0});
        Fields fields = fields_open(NULL, "--kernel");
        value_kernel(&fields, node, &kernel);
        if (!fields_close(&fields, error))
            return NULL;
    }
    g_autofree char *path = lookup_file(FILE_RECIPE, word, ".", error);
    g_autoptr(Recipe) recipe = path ? recipe_load_with(path, &kernel, platform, error) : NULL;
    if (recipe && arch && recipe->platform != platform) {
        error_set_at(error, node_get(recipe->document, "architecture")->at,
                     "this recipe is for %s, and not for %s" HINT
                     "leave out --arch, or the recipe's `architecture`",
                     recipe->platform->name, platform->name);
        return NULL;
    }
    return g_steal_pointer(&recipe);
}

ExitCode command_image_build(char *const *arguments, GError **error)
{
    g_autofree char *out = NULL;
    g_autofree char *accel = NULL;
    g_autofree char *locked = NULL;
    g_autofree char *kernel = NULL;
    g_autofree char *arch = NULL;
    g_autofree char *ssh_key = NULL;
    gboolean bootable = false;
    gboolean for_host = false;
    gboolean rebuild = false;
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out,
         "also copy the disk, kernel, initramfs and lock into this folder", "DIR"},
        {"locked", 0, 0, G_OPTION_ARG_FILENAME, &locked,
         "install exactly this lock's packages; cached ones need no network", "FILE"},
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel,
         "a package, .deb or built tree, in place of the recipe's kernel", "KERNEL"},
        {"arch", 0, 0, G_OPTION_ARG_STRING, &arch,
         "the architecture, for a recipe that names none (this machine's)", "amd64|arm64"},
        {"rebuild", 0, 0, G_OPTION_ARG_NONE, &rebuild,
         "build the image even if it is cached, with the mirror's current packages unless --locked",
         NULL},
        {"for-host", 0, 0, G_OPTION_ARG_NONE, &for_host,
         "also build the image that a host boots for a trial", NULL},
        {"bootable", 0, 0, G_OPTION_ARG_NONE, &bootable,
         "make a whole disk that boots a server under BIOS or UEFI", NULL},
        {"ssh-key", 0, 0, G_OPTION_ARG_FILENAME, &ssh_key,
         "let this public key log in as root to the bootable disk in --out", "FILE"},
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
    ImageOptions options = {.accel = ACCEL_AUTO,
                            .rebuild = rebuild,
                            .is_unused = !out,
                            .image_kind = bootable   ? &bootable_image_kind
                                          : for_host ? &host_image_kind
                                                     : &guest_image_kind};
    if (!operands || (accel && !accel_parse(accel, &options.accel, error)))
        return EXIT_BAD_INPUT;

    if (for_host && (bootable || out)) {
        error_set(error, ERROR_INPUT,
                  "--for-host does not go with %s" HINT
                  "a campaign brings that image to its host; --bootable makes a disk to install",
                  bootable ? "--bootable" : "--out");
        return EXIT_BAD_INPUT;
    }

    g_autofree char *keys = ssh_key ? read_keys(ssh_key, bootable, out, error) : NULL;
    if (ssh_key && !keys)
        return EXIT_BAD_INPUT;

    g_autoptr(Recipe) recipe = load_recipe(operands[0], kernel, arch, error);
    const char *option = bootable   ? "--bootable"
                         : for_host ? "--for-host"
                         : locked   ? "--locked"
                                    : NULL;
    if (recipe && (!check_option_for_base(recipe, option, error) ||
                   (out && !image_check_export(recipe, out, error))))
        return EXIT_BAD_INPUT;
    g_autoptr(json_t) lock =
        recipe && locked ? lock_load(locked, recipe, options.image_kind, error) : NULL;
    if (!recipe || (locked && !lock) || (out && !folder_make(out, error)))
        return EXIT_BAD_INPUT;
    options.locked = lock;

    g_autoptr(Image) image =
        for_host ? get_host_image(recipe, options, error) : image_get(recipe, &options, error);
    const ExportRequest request = {out, bootable, keys};
    if (!image || (out && !image_export(image, recipe, &request, error)))
        return EXIT_NOT_READY;
    if (bootable && !keys)
        say("nobody can log in to this disk yet: --ssh-key FILE with --out DIR adds a key to a "
            "copy");
    print_image(image, format);
    return EXIT_DONE;
}
