#include "harness.h"

#include <stdlib.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *folder;

static void remove_folder(void)
{
    tree_remove(folder, NULL);
}

static void start(void)
{
    folder = g_dir_make_tmp("labrun-fuzz-XXXXXX", NULL);
    g_assert_nonnull(folder);
    atexit(remove_folder);
    g_setenv("XDG_CACHE_HOME", folder, true);
    g_setenv("XDG_CONFIG_HOME", folder, true);
    /* GLib only warns of a NULL argument, or of an error that is set twice. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!folder)
        start();
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    fuzz(input);
    return 0;
}

char *fuzz_string(GBytes *input)
{
    size_t size;
    const char *data = g_bytes_get_data(input, &size);
    return g_strndup(data ?: "", size);
}

char *fuzz_file(const char *name, GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    char *path = path_join(folder, name);
    /* Truncating a file would make some filesystems flush it. */
    g_assert_true(tree_remove(path, NULL));
    g_assert_true(g_file_set_contents_full(path, data ?: "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                           0600, NULL));
    return path;
}

void assert_result_or_refusal(bool has_result, const GError *error)
{
    if (has_result)
        g_assert_no_error(error);
    else
        g_assert_true(error_is(error, ERROR_INPUT) && *error->message);
}
