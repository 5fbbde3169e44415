#include "base/capture.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/units.h"

#define PIPE_BYTES MIB
#define CHUNK_BYTES (64 * KIB)
/* Waking for every line would take CPU time from a measurement on the same machine. */
#define PAUSE_MS 2

struct Capture {
    CaptureLimits limits;
    GRegex *kept_lines;
    Fd pipe[2];
    Fd stop_event;
    Fd log;
    GThread *reader; /* the reading thread; NULL once it is stopped */

    GMutex lock; /* the lock for all fields below */
    GString *text;
    size_t settled;     /* the length of the text that stays for good: start and chosen lines */
    size_t note_length; /* the length of the next line, which says how much is left out */
    size_t unread;      /* the offset at which capture_new_lines() continues */
    size_t left_out;
    size_t logged; /* the length of the text that is in the log */
};

/* Returns the start of the first line after `offset`, or `offset` in a line that seems endless. */
static size_t line_start(const GString *text, size_t offset)
{
    const char *end = memchr(text->str + offset, '\n', MIN(text->len - offset, CHUNK_BYTES));
    return end ? (size_t)(end + 1 - text->str) : offset;
}

/*
 * Returns the lines to keep between `from` and `to`. Sets `read` to the length of those that
 * capture_new_lines() has already returned.
 */
static GString *choose_lines(const Capture *capture, size_t from, size_t to, size_t *read)
{
    GString *chosen = g_string_new(NULL);
    if (!capture->kept_lines)
        return chosen;
    const char *part = capture->text->str + from;
    const size_t most = capture->limits.start_bytes + capture->limits.kept_bytes;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(capture->kept_lines, part, (gssize)(to - from), 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (capture->settled + chosen->len + end - start > most)
            break;
        g_string_append_len(chosen, part + start, end - start);
        if (from + end <= capture->unread)
            *read = chosen->len;
    }
    return chosen;
}

/* Takes the middle out of the text, once its end has grown to twice what must be kept. */
static void abridge(Capture *capture)
{
    GString *text = capture->text;
    const CaptureLimits *limits = &capture->limits;
    if (text->len <= MAX(capture->settled, limits->start_bytes) + 2 * limits->end_bytes)
        return;
    if (capture->settled == 0)
        capture->settled = line_start(text, limits->start_bytes);
    const size_t settled = capture->settled;
    const size_t from = settled + capture->note_length;
    const size_t to = MAX(from, line_start(text, text->len - limits->end_bytes));

    size_t read = 0;
    g_autoptr(GString) middle = choose_lines(capture, from, to, &read);
    const size_t chosen = middle->len;
    capture->left_out += to - from - chosen;
    g_string_append_printf(middle, CAPTURE_GAP_NOTE "%zu bytes above this line]\n",
                           capture->left_out);
    g_string_erase(text, (gssize)settled, (gssize)(to - settled));
    g_string_insert_len(text, (gssize)settled, middle->str, (gssize)middle->len);

    if (capture->unread > to)
        capture->unread = capture->unread - to + settled + middle->len;
    else if (capture->unread > settled)
        capture->unread = settled + read;
    capture->settled += chosen;
    capture->note_length = middle->len - chosen;
    if (capture->log >= 0 && capture->logged > settled) {
        const off_t surplus = (off_t)(capture->logged - settled);
        if (ftruncate(capture->log, lseek(capture->log, 0, SEEK_END) - surplus) == 0)
            capture->logged = settled;
    }
}

/* Appends new text to the log. Text that a full disk refuses is tried again with the next chunk. */
static void update_log(Capture *capture)
{
    const GString *text = capture->text;
    if (capture->log >= 0 && capture->logged < text->len) {
        const ssize_t written =
            write(capture->log, text->str + capture->logged, text->len - capture->logged);
        capture->logged += MAX(written, 0);
    }
}

/* Reads what the pipe holds, but returns even if its writer is faster. */
static size_t drain(Capture *capture)
{
    char chunk[CHUNK_BYTES];
    size_t total = 0;
    for (ssize_t length;
         total < PIPE_BYTES && (length = read(capture->pipe[0], chunk, sizeof chunk)) > 0;
         total += length) {
        /* A zero byte would hide the rest of the text from its readers. */
        for (char *zero = chunk; (zero = memchr(zero, '\0', chunk + length - zero));)
            *zero = ' ';
        g_mutex_lock(&capture->lock);
        g_string_append_len(capture->text, chunk, length);
        abridge(capture);
        update_log(capture);
        g_mutex_unlock(&capture->lock);
    }
    return total;
}

static void *read_until_stopped(void *data)
{
    Capture *capture = data;
    struct pollfd events[] = {{.fd = capture->stop_event, .events = POLLIN},
                              {.fd = capture->pipe[0], .events = POLLIN}};
    while (!events[0].revents) {
        poll(events, G_N_ELEMENTS(events), -1);
        if (drain(capture) < CHUNK_BYTES)
            poll(events, 1, PAUSE_MS);
    }
    drain(capture);
    return NULL;
}

Capture *capture_new(const CaptureLimits *limits, Fd log)
{
    g_autoptr(Capture) capture = g_new(Capture, 1);
    *capture = (Capture){.limits = *limits,
                         .pipe = {-1, -1},
                         .stop_event = eventfd(0, EFD_CLOEXEC),
                         .log = log,
                         .text = g_string_new(NULL)};
    g_mutex_init(&capture->lock);
    if (capture->stop_event < 0 || pipe2(capture->pipe, O_CLOEXEC) < 0)
        return NULL;
    fcntl(capture->pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(capture->pipe[0], F_SETPIPE_SZ, (int)PIPE_BYTES);
    if (limits->kept_lines) {
        g_autofree char *pattern = g_strdup_printf("^(?:%s).*\\n", limits->kept_lines);
        capture->kept_lines =
            g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    }
    capture->reader = g_thread_new("capture", read_until_stopped, capture);
    return g_steal_pointer(&capture);
}

Fd capture_write_fd(const Capture *capture)
{
    return capture->pipe[1];
}

void capture_stop(Capture *capture)
{
    if (capture->reader) {
        eventfd_write(capture->stop_event, 1);
        g_thread_join(g_steal_pointer(&capture->reader));
    }
    fd_close(&capture->pipe[0]);
    fd_close(&capture->pipe[1]);
}

char *capture_text(Capture *capture)
{
    g_mutex_lock(&capture->lock);
    char *text = g_strdup(capture->text->str);
    g_mutex_unlock(&capture->lock);
    return text;
}

char *capture_new_lines(Capture *capture)
{
    g_mutex_lock(&capture->lock);
    const char *start = capture->text->str + capture->unread;
    const char *last_end = strrchr(start, '\n');
    const size_t length = last_end ? last_end + 1 - start : 0;
    char *lines = g_strndup(start, length);
    capture->unread += length;
    g_mutex_unlock(&capture->lock);
    return lines;
}

void capture_free(Capture *capture)
{
    capture_stop(capture);
    fd_close(&capture->stop_event);
    g_clear_pointer(&capture->kept_lines, g_regex_unref);
    g_string_free(capture->text, true);
    g_mutex_clear(&capture->lock);
    g_free(capture);
}
