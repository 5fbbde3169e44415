#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/capture.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"

#define KEPT_START_BYTES MIB
#define KEPT_END_BYTES MIB
#define KEPT_LINES_BYTES (4 * MIB)
/* A program's results are the end of its standard output, and must arrive whole. */
#define KEPT_RESULT_BYTES (8 * MIB)

/* One output of a process. Unless it is abridged, it goes straight to its file. */
typedef struct {
    Fd file; /* the log, or a file in memory */
    Capture *capture;
} Stream;

struct Process {
    pid_t pid;
    double began;
    bool ended;
    int exit_code;
    Fd pid_fd;  /* a pidfd, or -1 before Linux 5.3 */
    Stream out; /* unused if there is a log, since `err` then takes both outputs */
    Stream err;
    char *log;
};

void output_clear(Output *output)
{
    g_clear_pointer(&output->out, g_free);
    g_clear_pointer(&output->err, g_free);
}

bool output_check_as(const Output *output, const char *what, const ExitError *exit_errors,
                     GError **error)
{
    if (output->exit_code == 0)
        return true;
    error_set(error, ERROR_FAILED, "%s failed with exit code %d", what, output->exit_code);
    g_autofree char *lines = relevant_lines(*output->err ? output->err : output->out, NULL, 8);
    error_quote(error, lines);
    for (const ExitError *known = exit_errors; known && known->exit_code; known++)
        if (known->exit_code == output->exit_code)
            error_reclassify(error, known->kind);
    return false;
}

bool output_check(const Output *output, const char *what, GError **error)
{
    return output_check_as(output, what, NULL, error);
}

char *program_find(const char *name)
{
    char *path = g_find_program_in_path(name);
    for (const char *const *folder = ARGV("/usr/sbin", "/sbin"); !path && *folder; folder++) {
        g_autofree char *candidate = path_join(*folder, name);
        path = g_find_program_in_path(candidate);
    }
    return path;
}

const char *const *argv_of(GPtrArray *strings)
{
    g_ptr_array_add(strings, NULL);
    strings->len--;
    return (const char *const *)strings->pdata;
}

static Fd input_file(GBytes *input)
{
    size_t length = 0;
    const void *data = input ? g_bytes_get_data(input, &length) : NULL;
    Fd fd = memfd_create("input", MFD_CLOEXEC);
    if (fd >= 0 && length > 0 && pwrite(fd, data, length, 0) != (ssize_t)length)
        fd_close(&fd);
    return fd;
}

/* Opens a stream that is abridged to `limits`, or that keeps everything if `limits` is NULL. */
static bool stream_open(Stream *stream, const char *log, const CaptureLimits *limits)
{
    if (log || !limits) {
        stream->file = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                           : memfd_create("output", MFD_CLOEXEC);
        if (stream->file < 0)
            return false;
    }
    stream->capture = limits ? capture_new(limits, stream->file) : NULL;
    return !limits || stream->capture;
}

static Fd stream_write_fd(const Stream *stream)
{
    return stream->capture ? capture_write_fd(stream->capture) : stream->file;
}

static void stream_stop(Stream *stream)
{
    if (stream->capture)
        capture_stop(stream->capture);
}

static char *stream_text(Stream *stream)
{
    if (stream->capture)
        return capture_text(stream->capture);
    struct stat status;
    const size_t length = fstat(stream->file, &status) == 0 ? (size_t)status.st_size : 0;
    char *text = g_malloc0(length + 1);
    if (pread(stream->file, text, length, 0) < 0)
        *text = '\0';
    return text;
}

static void stream_close(Stream *stream)
{
    g_clear_pointer(&stream->capture, capture_free);
    fd_close(&stream->file);
}

static bool open_outputs(Process *process, const Command *command)
{
    const CaptureLimits results = {.start_bytes = KEPT_START_BYTES, .end_bytes = KEPT_RESULT_BYTES};
    const CaptureLimits errors = {KEPT_START_BYTES, KEPT_END_BYTES, command->kept_lines,
                                  KEPT_LINES_BYTES};
    return stream_open(&process->err, command->log, command->abridged ? &errors : NULL) &&
           (command->log || stream_open(&process->out, NULL, command->abridged ? &results : NULL));
}

static void detach_from_terminal(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
}

Process *process_start(const Command *command, GError **error)
{
    g_autofree char *program = program_find(command->argv[0]);
    if (!program) {
        error_set(error, ERROR_NOT_READY,
                  "the program %s is not installed" HINT
                  "`labrun doctor` names the packages needed",
                  command->argv[0]);
        return NULL;
    }
    g_auto(GStrv) argv = g_strdupv((char **)command->argv);
    g_free(argv[0]);
    argv[0] = g_strdup(program);

    g_auto(Fd) input = input_file(command->input);
    g_autoptr(Process) process = g_new(Process, 1);
    *process = (Process){
        .ended = true, .pid_fd = -1, .out.file = -1, .err.file = -1, .log = g_strdup(command->log)};
    if (input < 0 || !open_outputs(process, command)) {
        fail_errno(error, "write", command->log ? command->log : "to memory");
        return NULL;
    }

    const Fd err = stream_write_fd(&process->err);
    const Fd out = command->log ? err : stream_write_fd(&process->out);
    if (!g_spawn_async_with_fds(NULL, argv, (char **)command->environment,
                                G_SPAWN_DO_NOT_REAP_CHILD, detach_from_terminal, NULL,
                                &process->pid, input, out, err, error)) {
        error_reclassify(error, ERROR_NOT_READY);
        return NULL;
    }
    process->ended = false;
    process->began = now();
    process->pid_fd = (Fd)syscall(SYS_pidfd_open, process->pid, 0);
    return g_steal_pointer(&process);
}

static bool reap(Process *process, int options)
{
    int status;
    if (!process->ended && waitpid(process->pid, &status, options) == process->pid) {
        process->ended = true;
        process->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        stream_stop(&process->out);
        stream_stop(&process->err);
    }
    return process->ended;
}

bool process_has_ended(Process *process)
{
    return reap(process, WNOHANG);
}

bool process_has_failed(Process *process)
{
    return process_has_ended(process) && process->exit_code != 0;
}

void process_pause(const Process *process, double seconds)
{
    poll(&(struct pollfd){.fd = process->pid_fd, .events = POLLIN}, 1, (int)(seconds * 1000));
}

Wait process_wait(const Process *process, double seconds)
{
    Wait wait = wait_for(seconds);
    wait.alarm_fd = process->pid_fd;
    return wait;
}

char *process_new_errors(Process *process)
{
    return capture_new_lines(process->err.capture);
}

bool process_finish(Process *process, const char *what, double seconds, Output *output,
                    GError **error)
{
    bool in_time = true;
    for (Wait wait = process_wait(process, seconds); in_time && !process_has_ended(process);)
        in_time = wait_more(&wait, what, error);
    g_debug("%.3f s: %s", now() - process->began, what);

    output->exit_code = process->exit_code;
    output->out = process->log ? g_strdup("") : stream_text(&process->out);
    output->err = process->log ? file_read_tail(process->log) : stream_text(&process->err);
    return in_time;
}

void process_free(Process *process)
{
    if (!process->ended) {
        kill(-process->pid, SIGKILL);
        reap(process, 0);
    }
    fd_close(&process->pid_fd);
    stream_close(&process->out);
    stream_close(&process->err);
    g_free(process->log);
    g_free(process);
}

char *process_read(const Command *command, double seconds, GError **error)
{
    g_autoptr(Process) process = process_start(command, error);
    g_auto(Output) output = {0};
    if (!process || !process_finish(process, command->argv[0], seconds, &output, error) ||
        !output_check_as(&output, command->argv[0], command->exit_errors, error))
        return NULL;
    return g_steal_pointer(&output.out);
}

bool process_run(const Command *command, double seconds, GError **error)
{
    g_autofree char *out = process_read(command, seconds, error);
    return out != NULL;
}
