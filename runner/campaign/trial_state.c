#include "campaign/trial_state.h"

#include "base/file.h"
#include "base/message.h"
#include "base/units.h"
#include "base/wait.h"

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
                 trial->lab->plan->schedule->len, trial->variant->name, phase,
                 format_duration(MAX(trial->lab->expected_end - now(), 1)).text);
}

char *log_name(const Trial *trial, const char *kind, unsigned number)
{
    return g_strdup_printf("%s/%s-%u.log", trial->record->folder, kind, number);
}

char *log_path(const Trial *trial, const char *name)
{
    return path_join(trial->lab->results, name);
}

Facts *read_facts(const Trial *trial, GError **error)
{
    return facts_read(trial->shell, trial->server ? trial->system->site.datadir : NULL,
                      trial->variant->expected.kernel_files, error);
}
