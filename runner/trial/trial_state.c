#include "trial/trial_state.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"
#include "probe/settings_proof.h"

static ShortText time_left(const Trial *trial)
{
    const TrialContext *context = trial->context;
    const double own =
        forecast_seconds(context->forecast, trial->variant->name, trial->record->phases);
    return format_duration(MAX(own + context->later_seconds, 1));
}

void enter_phase(Trial *trial, const char *phase)
{
    if (trial->phase)
        metrics_add(trial->record->phases, trial->phase, now() - trial->phase_began);
    trial->phase = phase;
    trial->phase_began = now();
    if (phase && trial->number == 0)
        progress("%s: %s", trial->variant->name, phase);
    else if (phase)
        progress("trial %u of %u, %s: %s, about %s left", trial->number,
                 trial->context->plan->schedule->len, trial->variant->name, phase,
                 time_left(trial).text);
}

char *log_name(const Trial *trial, const char *kind, unsigned number)
{
    return g_strdup_printf("%s/%s-%u.log", trial->record->folder, kind, number);
}

char *log_path(const Trial *trial, const char *name)
{
    return path_join(trial->context->results, name);
}

Process *ask_server_facts(const Trial *trial, GError **error)
{
    return facts_ask(trial->shell, trial->system->paths.datadir,
                     trial->variant->expected.kernel_files, error);
}

ServerSettings *check_settings(Trial *trial, const Workload *workload, PGconn *connection,
                               GPtrArray *proof, GError **error)
{
    g_autoptr(GPtrArray) varied = matrix_varied_settings(trial->context->plan->matrix);
    const SettingsRequest request = {trial->variant->applied.postgres, varied, workload->scripts};
    ServerSettings *settings = server_settings_read(connection, &request, error);
    if (!settings)
        return NULL;
    const unsigned failures = proof_count_failures(proof);
    prove_settings(settings, &request, proof);
    trial->will_repeat = proof_count_failures(proof) > failures;
    return settings;
}
