#include "trial/fault.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"

/* This much free space can store a trial. With less, a log or an overlay may have lost a write. */
#define LEAST_FREE_BYTES (8 * MIB)
#define SIGN_OF_LIFE_SECONDS 60
#define OUT_OF_MEMORY "Out of memory"

static bool check_free_space(const char *folder, GError **error)
{
    const int64_t bytes = free_bytes(folder);
    return bytes >= LEAST_FREE_BYTES ||
           fail(error, ERROR_NOT_READY,
                "the disk of %s is full, with %s left" HINT "make room there", folder,
                format_size(bytes).text);
}

bool fault_check_room(const TrialContext *context, GError **error)
{
    if (access(context->results, W_OK | X_OK) != 0)
        return fail_errno(error, "write results in", context->results);
    return check_free_space(context->results, error) && check_free_space(context->scratch, error);
}

static void replace(GError **failure, GError *cause)
{
    g_error_free(*failure);
    *failure = cause;
}

/* This check comes first, since libpq reports a lost SSH connection as a server that died. */
static bool explain_lost_target(const Trial *trial, GError **failure)
{
    /* A step's deadline can come just before SSH gives up on a silent target. */
    if (error_is(*failure, ERROR_TIMED_OUT))
        shell_run(trial->shell, "a sign of life", &(RemoteCommand){.argv = ARGV("true")},
                  SIGN_OF_LIFE_SECONDS, NULL);
    GError *lost = NULL;
    if (shell_check_connected(trial->shell, &lost))
        return false;
    Target *target = trial->context->target;
    if (target->ops->explain_silence) {
        g_clear_error(&lost);
        target->ops->explain_silence(target, trial->instance, &lost);
    }
    g_prefix_error(&lost, "while %s: ", trial->phase);
    replace(failure, lost);
    return true;
}

static bool explain_lost_client(const Trial *trial, GError **failure)
{
    if (trial->has_lost_client || !trial->client_machine)
        return trial->has_lost_client;
    Shell *shell = trial->client_machine->shell;
    if (error_is(*failure, ERROR_TIMED_OUT))
        shell_run(shell, "a sign of life", &(RemoteCommand){.argv = ARGV("true")},
                  SIGN_OF_LIFE_SECONDS, NULL);
    if (shell_check_connected(shell, NULL))
        return false;
    replace(failure, g_error_new(LAB_ERROR, ERROR_FAILED,
                                 "while %s: the client %s was lost, and the server was not" HINT
                                 "its machine may have crashed or run out of memory",
                                 trial->phase, trial->system.client_place));
    return true;
}

static bool explain_crash(const Trial *trial, GError **failure)
{
    if (!trial->server || !server_has_crashed(trial->server))
        return false;
    replace(failure,
            g_error_new(LAB_ERROR, ERROR_FAILED, "while %s: PostgreSQL crashed", trial->phase));
    return true;
}

bool console_explain(const char *console_log, bool booted, GError **error)
{
    /* A healthy boot logs lines about HugeTLB too, so only its complaints are named. */
    const char *const *marks =
        ARGV("Kernel panic", OUT_OF_MEMORY, "BUG:", "Oops", "I/O error", "HugeTLB: allocating",
             "HugeTLB: unsupported", "HugeTLB: hugepages", "HugeTLB: default_hugepagesz",
             "HugeTLB: Invalid", "HugeTLB: Ignoring");
    g_autofree char *console = file_read_tail(console_log);
    if (booted && !text_holds_any(console, marks))
        return false;
    if (strstr(console, OUT_OF_MEMORY))
        g_prefix_error(error, "the target ran out of memory; ");
    g_autofree char *lines = relevant_lines(console, marks, 5);
    return error_quote(error, lines);
}

static void add_evidence(const Trial *trial, GError **failure)
{
    if (trial->server)
        server_quote_errors(trial->server, failure);
    if (trial->boot->log) {
        g_autofree char *console = log_path(trial, trial->boot->log);
        console_explain(console, trial->shell != NULL, failure);
    }
}

/* A disposable target gets a new disk for each trial. On any other, all later trials would fail. */
static void stop_if_target_is_full(const Trial *trial, GError **failure)
{
    if (trial->context->target->is_disposable || !error_is(*failure, ERROR_DISK_FULL))
        return;
    g_prefix_error(failure, "a disk of %s is full: ", trial->context->target->machine);
    error_reclassify(failure, ERROR_NOT_READY);
}

/* A shutdown signals the server or the VM along with labrun, and they may be the first to end. */
static bool explain_signal(GError **failure)
{
    GError *interruption = NULL;
    if (interrupt_check(&interruption))
        return false;
    replace(failure, interruption);
    return true;
}

static FailureCause find_cause(const Trial *trial, GError **failure)
{
    if (!trial->shell)
        return CAUSE_NO_BOOT;
    if (explain_lost_target(trial, failure))
        return CAUSE_TARGET_LOST;
    if (explain_crash(trial, failure))
        return CAUSE_SERVER_CRASH;
    if (explain_lost_client(trial, failure))
        return CAUSE_CLIENT_LOST;
    if (!error_is(*failure, ERROR_TIMED_OUT))
        return CAUSE_OTHER;
    g_prefix_error(failure, "while %s: ", trial->phase);
    return CAUSE_TIMEOUT;
}

FailureCause fault_explain(const Trial *trial, GError **failure)
{
    if (!error_is(*failure, ERROR_FAILED) || explain_signal(failure))
        return CAUSE_NONE;
    GError *no_room = NULL;
    if (!fault_check_room(trial->context, &no_room)) {
        replace(failure, no_room);
        return CAUSE_NONE;
    }

    const FailureCause cause = find_cause(trial, failure);
    /* Finding the cause takes a moment, in which labrun's own signal may come. */
    if (explain_signal(failure))
        return CAUSE_NONE;
    add_evidence(trial, failure);
    stop_if_target_is_full(trial, failure);
    return error_is(*failure, ERROR_FAILED) ? cause : CAUSE_NONE;
}
