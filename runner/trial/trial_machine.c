#include "trial/trial_machine.h"

#include "base/text.h"
#include "probe/machine_facts.h"
#include "probe/placement.h"

bool machine_record_boot(Trial *trial, const Facts *facts, GError **error)
{
    Target *target = trial->context->target;
    machine_describe(facts, trial->boot->machine);
    if (target->machine_id)
        pairs_set(trial->boot->machine, MACHINE_ID, target->machine_id);
    if (target->ops->describe_boot)
        target->ops->describe_boot(target, trial->boot->machine);
    trial->idle_nodes = nodes_find(facts);
    trial->idle_shared_bytes = facts_memory_bytes(facts, "Shmem:");
    return prove_bound_node(facts, &trial->variant->expected, trial->boot->proof, error);
}

void machine_note_other_campaign(const Trial *trial)
{
    if (trial->context->controller_lock &&
        controller_has_other_campaign(trial->context->controller_lock))
        pairs_set(trial->boot->machine, MACHINE_OTHER_CAMPAIGN, "another campaign");
}

void machine_prove_server(const Trial *trial, const Facts *facts, GPtrArray *proof)
{
    const System *system = trial->system;
    prove_placement(facts, trial->variant->expected.numa, proof);
    prove_server_cpus(facts, system->paths.server_cpus, proof);
    const char *filesystem = facts_text(facts, FACT_FILESYSTEM);
    pairs_set(trial->boot->machine, MACHINE_FILESYSTEM, filesystem);
    if (system->filesystem)
        proof_compare(proof, "filesystem", system->filesystem, filesystem);
}

void machine_record_measurement(const Trial *trial, const Facts *facts,
                                MeasurementRecord *measurement)
{
    machine_prove_server(trial, facts, measurement->proof);
    placement_find(facts, &trial->idle_nodes, measurement->placement);
    measurement->server_cpus = g_strdup(trial->system->paths.server_cpus);
    measurement->client_cpus = g_strdup(trial->system->paths.client_cpus);
}
