#include "trial/console.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

#define OUT_OF_MEMORY "Out of memory"

bool console_explain(const char *console_log, bool booted, GError **error)
{
    const char *const *marks =
        ARGV("Kernel panic", OUT_OF_MEMORY, "BUG:", "Oops", "I/O error", "HugeTLB:");
    g_autofree char *console = file_read_tail(console_log);
    if (booted && !text_holds_any(console, marks))
        return false;
    if (strstr(console, OUT_OF_MEMORY))
        g_prefix_error(error, "the target ran out of memory; ");
    g_autofree char *lines = relevant_lines(console, marks, 5);
    return error_quote(error, lines);
}
