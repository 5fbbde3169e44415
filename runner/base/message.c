#include "base/message.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool progress_shown;
static const char *log_prefix = "";

void message_set_log_prefix(const char *label)
{
    log_prefix = label;
}

/* labrun prints no colours, so it takes NO_COLOR as a wish for no escape sequences at all. */
static bool wants_plain_text(void)
{
    const char *no_color = g_getenv("NO_COLOR");
    return (no_color && *no_color) || streq(g_getenv("TERM"), "dumb");
}

/* Returns the terminal's width, or 0 if stderr is not a terminal whose lines may be rewritten. */
static int terminal_columns(void)
{
    struct winsize size;
    if (!isatty(STDERR_FILENO) || wants_plain_text())
        return 0;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool progress_is_live(void)
{
    return terminal_columns() > 0;
}

void progress_clear(void)
{
    /*
     * With a prefix, other processes share the terminal, and one of them may have drawn the line.
     */
    if (progress_shown || (*log_prefix && terminal_columns() > 0))
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

G_GNUC_PRINTF(2, 0) static void print_line(const char *prefix, const char *format, va_list values)
{
    g_autofree char *text = g_strdup_vprintf(format, values);
    progress_clear();
    fprintf(stderr, "%s%s%s\n", log_prefix, prefix, text);
}

void say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line("", format, values);
    va_end(values);
}

void say_warning(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line("warning: ", format, values);
    va_end(values);
}

void say_error(const GError *error)
{
    say("labrun: %s", error->message);
}

void progress(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);

    const int columns = terminal_columns();
    if (columns == 0) {
        say("%s", text);
        return;
    }
    /* A line that wrapped could not be erased. */
    fprintf(stderr, "\r\033[K%s%.*s", log_prefix, MAX(columns - 1 - (int)strlen(log_prefix), 0),
            text);
    progress_shown = true;
}
