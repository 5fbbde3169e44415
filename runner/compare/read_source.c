#include "compare/read_source.h"

#include "base/file.h"
#include "compare/transcript.h"

static bool is_folder(const char *path)
{
    return !streq(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool input_read(Input *input, const char *path, GError **error)
{
    if (is_folder(path))
        return input_read_folder(input, path, NULL, error);
    const char *colon = strrchr(path, ':');
    if (colon && !file_exists(path)) {
        g_autofree char *folder = g_strndup(path, colon - path);
        if (is_folder(folder))
            return input_read_folder(input, folder, colon + 1, error);
    }

    g_autofree char *text = file_read_text(path, error);
    if (!text)
        return false;
    g_autoptr(GPtrArray) runs = transcript_split(text, 0);
    return runs->len > 0 ? input_read_pgbench(input, path, runs, error)
                         : input_read_numbers(input, path, text, error);
}
