#include "suite.h"

#include "base/file.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define watch_leaks(on) ((on) ? __lsan_enable() : __lsan_disable())
#else
#define watch_leaks(on) ((void)0)
#endif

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

/* Between tests, GLib leaks the names of their folders on purpose. */
static void run_watching_leaks(const void *test)
{
    watch_leaks(true);
    ((const Test *)test)->run();
    watch_leaks(false);
}

int main(int argc, char **argv)
{
    /* Each test gets a home and XDG folders of its own, which GLib removes afterwards. */
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    FOR_EACH_VALUE (Test, test, tests)
        g_test_add_data_func(test->path, test, run_watching_leaks);
    watch_leaks(false);
    const int exit_code = g_test_run();
    watch_leaks(true);
    return exit_code;
}
