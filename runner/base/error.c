#include "base/error.h"

#include <errno.h>

G_DEFINE_QUARK(labrun, lab_error)

bool error_append(GError **error, const char *format, ...)
{
    if (!error || !*error)
        return false;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *addition = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *before = (*error)->message;
    (*error)->message = g_strconcat(before, addition, NULL);
    return false;
}

/* The kernel uses the same words when shared memory or semaphores have run out. */
bool output_reports_full_disk(const char *output)
{
    return g_regex_match_simple(
        "^(?!.*(shared memory segment|semaphores)).*(No space left on device|quota exceeded)",
        output, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

bool error_quote(GError **error, const char *lines)
{
    if (!error || error_is(*error, ERROR_INTERRUPTED))
        return false;

    g_autofree char *valid = g_utf8_make_valid(lines, -1);
    g_auto(GStrv) split = g_strsplit(valid, "\n", -1);
    for (char **line = split; *line; line++)
        if (*g_strchomp(*line))
            error_append(error, "\n  | %s", *line);
    if (error_is(*error, ERROR_FAILED) && output_reports_full_disk(lines))
        error_reclassify(error, ERROR_DISK_FULL);
    return false;
}

bool error_reclassify(GError **error, ErrorKind kind)
{
    if (error && *error && !error_is(*error, ERROR_INTERRUPTED)) {
        (*error)->domain = LAB_ERROR;
        (*error)->code = (int)kind;
    }
    return false;
}

bool error_is(const GError *error, ErrorKind kind)
{
    if (!error || error->domain != LAB_ERROR)
        return false;
    const ErrorKind code = (ErrorKind)error->code;
    return code == kind || (kind == ERROR_FAILED && code > ERROR_FAILED);
}

bool fail_errno(GError **error, const char *action, const char *path)
{
    const int cause = errno;
    error_set(error, ERROR_NOT_READY, "cannot %s %s: %s", action, path, g_strerror(cause));
    if (cause == ENOSPC || cause == EDQUOT)
        error_append(error, HINT "free some space; `labrun clean --all` empties the cache");
    return false;
}
