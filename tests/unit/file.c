#include "suite.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "matrix_fixture.h"

static char *read_back(const char *bytes, size_t length, GError **error)
{
    g_autofree char *path = scratch_file("input", "");
    g_assert_true(g_file_set_contents(path, bytes, (gssize)length, NULL));
    return file_read_text(path, error);
}

#define READ_BACK(literal, error) read_back(literal, sizeof(literal) - 1, error)

TEST(file, text_becomes_utf8_with_unix_line_ends)
{
    char *texts[] = {
        READ_BACK("µ\ns\n", NULL),
        READ_BACK("µ\r\ns\r\n", NULL),
        READ_BACK("µ\rs\r", NULL),
        READ_BACK("\xef\xbb\xbfµ\ns\n", NULL),
        READ_BACK("\xff\xfe\xb5\0\r\0\n\0s\0\n\0", NULL),
        READ_BACK("\xfe\xff\0\xb5\0\n\0s\0\n", NULL),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_assert_cmpstr(texts[i], ==, "µ\ns\n");
        g_free(texts[i]);
    }
}

TEST(file, another_encoding_is_refused_by_line_and_not_guessed)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(READ_BACK("a\n\xb5s\n", &error));
    assert_bad_input(error, "*input:2: this is not UTF-8*");
    g_clear_error(&error);
    g_assert_null(READ_BACK("a\nb\n\xc2", &error));
    assert_bad_input(error, "*input:3: this is not UTF-8*");
}

TEST(file, a_folder_or_an_idle_pipe_is_bad_input)
{
    g_autofree char *file = scratch_file("folder/file", "");
    g_autofree char *folder = g_path_get_dirname(file);
    g_autoptr(GError) error = NULL;
    g_assert_null(file_read_text(folder, &error));
    assert_bad_input(error, "*folder is a folder*");
    g_clear_error(&error);

    g_autofree char *fifo = path_join(folder, "fifo");
    g_assert_no_errno(mkfifo(fifo, 0600));
    g_assert_null(file_read_text(fifo, &error));
    assert_bad_input(error, "*fifo is a pipe that nothing writes to*");
}

TEST(file, binary_data_is_bad_input)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(READ_BACK("ELF\0\1\2", &error));
    g_assert_error(error, LAB_ERROR, ERROR_INPUT);
    g_assert_nonnull(strstr(error->message, "not a text file"));
}

TEST(file, utf16_is_not_cut_short_at_a_zero)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(READ_BACK("\xff\xfex\0\0\0y\0", &error));
    g_assert_error(error, LAB_ERROR, ERROR_INPUT);
}

TEST(file, an_endless_file_is_bad_input)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(file_read_text("/dev/zero", &error));
    g_assert_error(error, LAB_ERROR, ERROR_INPUT);
    g_assert_nonnull(strstr(error->message, "larger than"));
}

TEST(file, a_missing_file_is_named)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = path_join(g_get_home_dir(), "absent.yaml");
    g_assert_null(file_read_text(path, &error));
    g_assert_error(error, LAB_ERROR, ERROR_INPUT);
    g_assert_nonnull(strstr(error->message, path));
}

TEST(file, the_tail_of_a_long_log_has_its_end)
{
    g_autofree char *filler = g_strnfill(200000, 'x');
    g_autofree char *log = g_strconcat(filler, "the end", NULL);
    g_autofree char *path = scratch_file("log", log);
    g_autofree char *tail = file_read_tail(path);
    g_assert_true(g_str_has_suffix(tail, "xthe end"));
    g_assert_cmpuint(strlen(tail), <, strlen(log));
}

TEST(file, removing_a_tree_follows_no_link)
{
    g_autofree char *kept = scratch_file("outside/kept", "");
    g_autofree char *doomed = scratch_file("tree/doomed", "");
    g_autofree char *tree = g_path_get_dirname(doomed);
    g_autofree char *link_path = path_join(tree, "link");
    g_assert_no_errno(symlink("../outside", link_path));

    g_assert_true(tree_remove(tree, NULL));
    g_assert_false(file_exists(tree));
    g_assert_true(file_exists(kept));
    g_assert_true(tree_remove(tree, NULL));
}

static mode_t mode_of_a_copy(mode_t mode)
{
    g_autofree char *original = scratch_file("original", "secret");
    g_autofree char *copy = scratch_file("copy", "older");
    g_assert_no_errno(chmod(original, mode));
    const mode_t mask = umask(022);
    g_assert_true(file_copy(original, copy, NULL));
    umask(mask);

    g_autofree char *text = file_read_tail(copy);
    g_assert_cmpstr(text, ==, "secret");
    struct stat status;
    g_assert_no_errno(stat(copy, &status));
    return status.st_mode & ACCESSPERMS;
}

TEST(file, a_copy_is_no_more_open_than_its_original)
{
    g_assert_cmpint(mode_of_a_copy(0600), ==, 0600);
    g_assert_cmpint(mode_of_a_copy(0640), ==, 0640);
    g_assert_cmpint(mode_of_a_copy(0755), ==, 0755);
    g_assert_cmpint(mode_of_a_copy(0666), ==, 0644);
}

TEST(file, a_lock_is_shared_or_exclusive_and_ends_with_its_descriptor)
{
    g_autofree char *path = scratch_file("lock", "");
    g_auto(Fd) first = file_open_for_lock(path, 0600, NULL);
    g_auto(Fd) second = file_open_for_lock(path, 0600, NULL);
    g_assert_true(file_try_lock(first, FILE_LOCK_SHARED));
    g_assert_true(file_try_lock(second, FILE_LOCK_SHARED));

    g_autoptr(GError) error = NULL;
    g_assert_false(file_lock(second, "the lock", 0, &error));
    g_assert_error(error, LAB_ERROR, ERROR_TIMED_OUT);
    fd_close(&first);
    g_assert_true(file_lock(second, "the lock", 0, NULL));
}
