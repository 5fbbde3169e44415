/* Any bytes become UTF-8 with Unix line ends, or are refused. */
#include "harness.h"

#include "base/file.h"

void fuzz(GBytes *input)
{
    g_autofree char *path = fuzz_file("text", input);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = file_read_text(path, &error);
    assert_result_or_refusal(text != NULL, error);
    if (!text)
        return;
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_assert_null(strchr(text, '\r'));
}
