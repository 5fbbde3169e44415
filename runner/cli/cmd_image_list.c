/* labrun image list: lists the recipes, and the images in the cache. */
#include <stdio.h>

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "cli/cli.h"
#include "image/bootable.h"
#include "image/host_image.h"

static json_t *list_recipes(void)
{
    json_t *rows = json_array();
    g_autoptr(GPtrArray) names = lookup_names(FILE_RECIPE);
    FOR_EACH (const char, name, names) {
        g_autoptr(GError) error = NULL;
        g_autofree char *path = lookup_file(FILE_RECIPE, name, ".", &error);
        g_autoptr(Recipe) recipe = path ? recipe_load(path, &error) : NULL;
        if (!recipe) {
            say_warning("%s", error->message);
            continue;
        }
        json_array_append_new(rows, json_pack("{s:o, s:o, s:o, s:b}", "name", json_text(name),
                                              "description", json_text(recipe->description), "file",
                                              json_text(path), "built", image_is_cached(recipe)));
    }
    return rows;
}

static const char *disk_file_of(const json_t *lock)
{
    const ImageKind *const kinds[] = {&bootable_image_kind, &host_image_kind};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (streq(json_get_text(lock, "flavour"), kinds[i]->name))
            return kinds[i]->disk_file;
    return DISK_FILE;
}

static json_t *list_images(void)
{
    json_t *rows = json_array();
    g_autoptr(GPtrArray) images = cached_images();
    FOR_EACH (const CachedImage, image, images) {
        g_autofree char *disk = path_join(image->folder, disk_file_of(image->lock));
        g_autofree char *lock = path_join(image->folder, LOCK_FILE);
        json_t *row = json_object();
        for (const char *const *key =
                 (const char *const[]){"name", "flavour", "kernel_release", "resolved_on", NULL};
             *key; key++)
            json_object_set_new(row, *key, json_text(json_get_text(image->lock, *key)));
        json_object_set_new(row, "sha256", json_text(json_get_text(image->lock, "image_sha256")));
        json_object_set_new(row, "image", json_text(disk));
        json_object_set_new(row, "lock", json_text(lock));
        json_object_set_new(row, "bytes", json_integer(tree_bytes(image->folder)));
        json_array_append_new(rows, row);
    }
    return rows;
}

static const char *cell(const json_t *row, const char *key)
{
    return json_get_text(row, key) ?: "-";
}

static int column_width(const json_t *rows, const char *key, const char *heading)
{
    size_t width = strlen(heading);
    for (size_t i = 0; i < json_array_size(rows); i++)
        width = MAX(width, strlen(cell(json_array_get(rows, i), key)));
    return (int)width;
}

static void print_recipes(const json_t *rows)
{
    const int width = column_width(rows, "name", "recipe");
    printf("%-*s  built  description\n", width, "recipe");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("%-*s  %-5s  %s\n", width, cell(row, "name"),
               json_is_true(json_object_get(row, "built")) ? "yes" : "no",
               cell(row, "description"));
    }
}

static void print_images(const json_t *rows)
{
    if (json_array_size(rows) == 0) {
        puts("\nthe cache holds no image");
        return;
    }
    const int name = column_width(rows, "name", "cached image");
    const int kernel = column_width(rows, "kernel_release", "kernel");
    printf("\n%-*s  %-8s  %-*s  %-10s  %-12s  size\n", name, "cached image", "kind", kernel,
           "kernel", "packages", "sha256");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("%-*s  %-8s  %-*s  %-10s  %-12.12s  %s\n", name, cell(row, "name"),
               cell(row, "flavour"), kernel, cell(row, "kernel_release"), cell(row, "resolved_on"),
               cell(row, "sha256"),
               format_size(json_integer_value(json_object_get(row, "bytes"))).text);
    }
}

ExitCode command_image_list(char *const *arguments, GError **error)
{
    const Usage usage = {
        .synopsis = "image list [OPTIONS]",
        .summary = "Lists the recipes that can be named, and the images in the cache.",
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;

    g_autoptr(json_t) document = json_document();
    json_object_set_new(document, "recipes", list_recipes());
    json_object_set_new(document, "images", list_images());
    if (format == FORMAT_JSON) {
        json_print(document);
    } else {
        print_recipes(json_object_get(document, "recipes"));
        print_images(json_object_get(document, "images"));
    }
    return EXIT_DONE;
}
