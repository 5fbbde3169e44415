/*
 * Waiting for the loads of a measurement. Under slices they take turns: labrun pauses whole
 * machines where the target can, and otherwise the slicer (images/slices) pauses processes.
 */
#include "trial/trial_phases.h"

#include "base/asset.h"
#include "base/carried.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"

#define COMMAND_SECONDS 120
#define LIVE_PROGRESS_SECONDS 0.25
#define CARRY_SCRIPT "runner/trial/carry.sh"

static bool pauses_machines(const Trial *trial)
{
    return trial->context->target->ops->set_paused != NULL;
}

static bool set_paused(const Trial *trial, bool paused)
{
    Target *target = trial->context->target;
    GError **failure = &trial->measuring->failure;
    return target->ops->set_paused(target, trial->instance, paused, *failure ? NULL : failure);
}

bool load_give_clock(Trial *trial, GError **error)
{
    Measuring *measuring = trial->measuring;
    measuring->run.turns = (int)trial->context->plan->variants->len;
    if (pauses_machines(trial))
        return true;
    const char *rundir = trial->system.paths.rundir;
    measuring->run.clock_library = measuring->clock_library = path_join(rundir, "client_clock.so");
    measuring->run.clock_file = measuring->clock_file = path_join(rundir, "client_clock.so.state");
    g_autoptr(GBytes) library = carried_bytes(CARRIED_CLIENT_CLOCK, trial->variant->platform);
    const RemoteCommand put = {.argv = SCRIPT(CARRY_SCRIPT, measuring->clock_library),
                               .input = library};
    return shell_run(trial->shell, "copying the client's clock", &put, COMMAND_SECONDS, error);
}

/* A client with a clock of its own waits for its first turn by itself. */
bool load_hold(Trial *trial, GError **error)
{
    Target *target = trial->context->target;
    return !pauses_machines(trial) || target->ops->set_paused(target, trial->instance, true, error);
}

/* Reads the load's news, and gives the load up if it is overdue or labrun is interrupted. */
static bool is_running(Trial *trial)
{
    Measuring *measuring = trial->measuring;
    DriverResult *result = &measuring->result;
    if (measuring->failure || !result->process || process_has_ended(result->process))
        return false;
    const Driver *driver = driver_for(measuring->run.workload->kind);
    if (driver->follow)
        driver->follow(&measuring->run, result);
    if (measuring->cycles && !cycles_follow(measuring->cycles, &measuring->run, result,
                                            &trial->will_repeat, &measuring->failure))
        return false;
    if (now() > result->wait.deadline)
        return fail(&measuring->failure, ERROR_TIMED_OUT, "gave up on %s after %s", result->awaited,
                    format_duration(result->wait.limit_seconds).text);
    return interrupt_check(&measuring->failure);
}

static void show_throughput(const GPtrArray *trials)
{
    g_autoptr(GPtrArray) figures = list_new(g_free);
    FOR_EACH (const Trial, trial, trials)
        if (trial->measuring->result.live_tps > 0)
            strings_add(figures, "%s: %.0f tps", trial->variant->name,
                        trial->measuring->result.live_tps);
    g_autofree char *activity = strings_join(figures, ", ");
    if (*activity && progress_is_live())
        show_progress(trials->pdata[0], activity);
}

static void await_all(const GPtrArray *trials, Process *slicer)
{
    for (;;) {
        const Trial *running = NULL;
        FOR_EACH (Trial, trial, trials)
            running = is_running(trial) ? trial : running;
        if (!running)
            return;
        /* Clients that no slicer starts would wait for minutes. */
        if (slicer && process_has_failed(slicer))
            return;
        show_throughput(trials);
        const Measuring *measuring = running->measuring;
        process_pause(measuring->result.process, measuring->cycles
                                                     ? cycles_pause_seconds(measuring->cycles)
                                                     : LIVE_PROGRESS_SECONDS);
    }
}

static void run_turn(const Trial *trial, int slice_ms)
{
    Measuring *measuring = trial->measuring;
    const double began = now();
    if (!set_paused(trial, false))
        return;
    process_pause(measuring->result.process, slice_ms / 1000.0);
    set_paused(trial, true);
    measuring->turn_seconds += now() - began;
}

static void alternate_machines(const GPtrArray *trials, int slice_ms)
{
    for (bool any_ran = true; any_ran;) {
        any_ran = false;
        FOR_EACH (Trial, trial, trials) {
            if (is_running(trial)) {
                run_turn(trial, slice_ms);
                any_ran = true;
            }
        }
        show_throughput(trials);
    }
    FOR_EACH (const Trial, trial, trials)
        set_paused(trial, false);
}

static Process *start_slicer(const GPtrArray *trials, int slice_ms, GError **error)
{
    const Trial *first = trials->pdata[0];
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text(CARRY_SCRIPT), "sh", NULL);
    strings_add(argv, "%s/slicer", first->system.paths.rundir);
    strings_add(argv, "%d", slice_ms);
    FOR_EACH (const Trial, trial, trials)
        strings_add_all(argv, trial->measuring->clock_file, trial->system.paths.datadir, NULL);
    g_autoptr(GBytes) program = carried_bytes(CARRIED_SLICER, first->variant->platform);
    return shell_start(first->shell, &(RemoteCommand){.argv = argv_of(argv), .input = program},
                       error);
}

/* The slicer outlasts a load that was given up, but has by then accounted for the other loads. */
static bool read_turns(const GPtrArray *trials, Process *slicer, GError **error)
{
    const char *what = "the program that lets the variants take turns";
    bool is_ending = true;
    FOR_EACH (const Trial, trial, trials)
        is_ending = is_ending && !trial->measuring->failure;
    g_auto(Output) output = {0};
    const bool ended =
        shell_finish(((const Trial *)trials->pdata[0])->shell, slicer, what,
                     is_ending ? COMMAND_SECONDS : 0, &output, is_ending ? error : NULL);
    if (is_ending && !ended)
        return false;
    if (ended && !output_check(&output, what, error))
        return error_reclassify(error, ERROR_SLICES_DISTORT);
    FOR_EACH (const Trial, trial, trials) {
        g_autofree char *seconds = line_after(output.out, trial->measuring->clock_file);
        trial->measuring->turn_seconds = g_ascii_strtod(seconds ?: "0", NULL);
    }
    return true;
}

static void alternate_processes(const GPtrArray *trials, int slice_ms)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Process) slicer = start_slicer(trials, slice_ms, &error);
    if (slicer)
        await_all(trials, slicer);
    if (slicer && read_turns(trials, slicer, &error))
        return;
    FOR_EACH (const Trial, trial, trials)
        if (!trial->measuring->failure)
            trial->measuring->failure = g_error_copy(error);
}

void loads_await(const GPtrArray *trials, int slice_ms)
{
    if (!slice_ms)
        await_all(trials, NULL);
    else if (pauses_machines(trials->pdata[0]))
        alternate_machines(trials, slice_ms);
    else
        alternate_processes(trials, slice_ms);
}
