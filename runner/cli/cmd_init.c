/* labrun init: writes a commented matrix to start from. */
#include <stdio.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/json_values.h"
#include "cli/cli.h"

#define MATRIX_FOLDER "lab/matrices"

static bool write_starter(const char *path, GError **error)
{
    if (file_exists(path))
        return fail(error, ERROR_INPUT,
                    "%s exists, and labrun overwrites nothing" HINT "give another name: labrun "
                    "init NAME",
                    path);
    g_autofree char *folder = g_path_get_dirname(path);
    return folder_make(folder, error) &&
           file_write(path, asset_text("runner/cli/starter.yaml"), error);
}

ExitCode command_init(char *const *arguments, GError **error)
{
    const Usage usage = {
        .synopsis = "init [NAME|FILE]",
        .summary = "Writes a commented starter matrix: as " MATRIX_FOLDER "/NAME.yaml under the "
                   "current folder, where --matrix NAME finds it, or as FILE. The default name is "
                   "starter.",
        .most_operands = 1,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;

    const char *word = operands[0] && *operands[0] ? operands[0] : "starter";
    const bool is_path = strchr(word, '/') || g_str_has_suffix(word, ".yaml");
    g_autofree char *path =
        is_path ? g_strdup(word) : g_strdup_printf(MATRIX_FOLDER "/%s.yaml", word);
    if (!write_starter(path, error))
        return EXIT_BAD_INPUT;

    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = json_document();
        json_object_set_new(document, "matrix", json_text(path));
        json_print(document);
    } else {
        printf("wrote %s\nedit it, then check it: labrun --matrix %s --dry-run\n", path, word);
    }
    return EXIT_DONE;
}
