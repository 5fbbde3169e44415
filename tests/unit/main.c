#include "suite.h"

#include "base/file.h"

typedef struct {
    const char *path;
    GTestFunc run;
} Test;

/* Tests register before main(), when GLib cannot take them yet. */
static GArray *tests;

void suite_add(const char *path, GTestFunc test)
{
    if (!tests)
        tests = g_array_new(false, false, sizeof(Test));
    Test entry = {path, test};
    g_array_append_val(tests, entry);
}

char *scratch_file(const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    char *path = path_join(g_get_home_dir(), name);
    g_autofree char *folder = g_path_get_dirname(path);

    if (folder_make(folder, &error))
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error);
    g_assert_no_error(error);
    return path;
}

int main(int argc, char **argv)
{
    /* Each test gets a home and XDG folders of its own, which GLib removes afterwards. */
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    FOR_EACH_VALUE (Test, test, tests)
        g_test_add_func(test->path, test->run);
    return g_test_run();
}
