/* Samples the call stacks of the server's processes with perf, which perf.sh runs on the target. */
#include "observer/observer.h"

#include <math.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "observer/perf_output.h"

#define PERF_SCRIPT "runner/observer/perf.sh"
#define COMMAND_SECONDS 300
#define UNWINDING_SECONDS 1800

/* Each sample holds 16 kB of stack until the measurement ends, so their number is bounded. */
#define WANTED_SAMPLES 8000
#define SHORTEST_PERIOD_US 500
/* An emulator takes far longer to take a sample, and to unwind it. */
#define EMULATED_SHARE 0.125

typedef struct {
    Observation observation;
    Shell *shell;
    char *folder;
    Process *perf;
    double period_us;
    bool times_statements;
} CpuSampler;

/* The period is no round number, so that it cannot fall into step with a timer. */
static double choose_period_us(const ObserverRequest *request)
{
    const double period = fmax(1e6 * request->cpu_seconds / WANTED_SAMPLES, SHORTEST_PERIOD_US);
    return 10 * round(period / (request->is_emulated ? EMULATED_SHARE : 1) / 10) + 3;
}

static bool ask(const CpuSampler *sampler, const char *action, const char *what, GError **error)
{
    const RemoteCommand command = {.argv = SCRIPT(PERF_SCRIPT, action, sampler->folder)};
    return shell_run(sampler->shell, what, &command, COMMAND_SECONDS, error);
}

static void close_sampler(Observation *observation)
{
    CpuSampler *sampler = (CpuSampler *)observation;
    g_clear_pointer(&sampler->perf, process_free);
    g_clear_pointer(&observation->launcher, g_ptr_array_unref);
    g_free(sampler->folder);
    g_free(sampler);
}

static Observation *open_sampler(const ObserverRequest *request, GError **error)
{
    g_autofree char *token = random_token(8);
    CpuSampler *sampler = g_new(CpuSampler, 1);
    *sampler = (CpuSampler){.shell = request->shell,
                            .folder = g_strdup_printf("%s/perf-%s", request->paths->rundir, token),
                            .period_us = choose_period_us(request),
                            .times_statements = request->times_statements};
    if (!request->server) {
        sampler->observation.launcher = list_new(g_free);
        strings_add_all(sampler->observation.launcher, "sh", "-c", asset_text(PERF_SCRIPT), "sh",
                        "hold", sampler->folder, NULL);
    }
    const ShortText period_ns = format_integer((int64_t)(1000 * sampler->period_us));
    const RemoteCommand record = {.argv =
                                      SCRIPT(PERF_SCRIPT, "record", sampler->folder, period_ns.text,
                                             request->server ? request->paths->datadir : "")};
    sampler->perf = shell_start(request->shell, &record, error);
    if (sampler->perf && ask(sampler, "await", "the start of perf", error))
        return &sampler->observation;
    close_sampler(&sampler->observation);
    return NULL;
}

static bool stop(Observation *observation, GError **error)
{
    return ask((const CpuSampler *)observation, "stop", "stopping perf", error);
}

static bool record(Observation *observation, const Server *server, ProfileRecord *profile,
                   GError **error)
{
    const CpuSampler *sampler = (const CpuSampler *)observation;
    g_auto(Output) output = {0};
    if (!shell_finish(sampler->shell, sampler->perf, "perf", UNWINDING_SECONDS, &output, error))
        return false;
    /* The scripts that launch a server are sampled with it, but are no part of its start. */
    const PerfReading reading = {.period_us = sampler->period_us,
                                 .own_sessions = server->own_sessions,
                                 .only_program = observation->launcher ? "postgres" : NULL,
                                 .omits_start_and_exit = sampler->times_statements};
    perf_output_read(&output, &reading, profile);
    return true;
}

void cpu_observer_warn_if_unable(void)
{
    g_autoptr(Process) check =
        process_start(&(Command){.argv = SCRIPT(PERF_SCRIPT, "check", "-")}, NULL);
    g_auto(Output) output = {0};
    if (!check || !process_finish(check, "perf", COMMAND_SECONDS, &output, NULL) ||
        output.exit_code == 0)
        return;
    g_autofree char *reason = perf_output_explain_failure(&output);
    say_warning("the profile will have wait events but no functions, because %s", reason);
}

const Observer cpu_observer = {
    .open = open_sampler,
    .stop = stop,
    .record = record,
    .close = close_sampler,
};
