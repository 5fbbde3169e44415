#include "trial/trial_phases.h"

#include "base/text.h"
#include "probe/kernel_proof.h"
#include "probe/machine_facts.h"
#include "probe/segment.h"
#include "probe/settings_proof.h"
#include "workload/telemetry.h"

#define NOT_IN_EFFECT "the configuration did not take effect"

bool has_other_campaign(const Trial *trial)
{
    const ControllerLock *lock = trial->context->controller_lock;
    return lock && controller_has_other_campaign(lock);
}

static void record_boot(Trial *trial, const Facts *facts)
{
    BootRecord *boot = trial->boot;
    boot->boot_id = g_strdup(facts_text(facts, FACT_BOOT_ID));
    boot->cmdline = g_strdup(facts_text(facts, FACT_CMDLINE));
    boot->kernel = g_strdup(facts_text(facts, FACT_RELEASE));
    boot->thp = facts_value(facts, FACT_THP);

    Target *target = trial->context->target;
    machine_describe(facts, boot->machine);
    if (target->machine_id)
        pairs_set(boot->machine, MACHINE_ID, target->machine_id);
    if (target->ops->describe_boot)
        target->ops->describe_boot(target, trial->instance, boot->machine);
}

static void prove_boot(Trial *trial, const Facts *facts)
{
    const Variant *variant = trial->variant;
    GPtrArray *proof = trial->boot->proof;
    const BootIdentity identity = {trial->token, variant->applied.cmdline,
                                   trial->system.kernel_release, trial->context->boot_ids};
    prove_fresh_boot(facts, &identity, proof);
    const char *image =
        trial->record->is_profiled ? trial->system.perf_image_sha256 : trial->system.image_sha256;
    if (image)
        proof_compare(proof, "image sha256", image, pairs_get(trial->boot->machine, MACHINE_IMAGE));
    const bool is_our_boot = proof_count_failures(proof) == 0;
    prove_base_page(facts, &variant->expected, proof);
    prove_parameters_known(facts, variant->asked->cmdline, proof);
    /* This kernel's base pages, and the parameters that it knows, are the same at every boot. */
    trial->will_repeat = is_our_boot && proof_count_failures(proof) > 0;
    prove_kernel_state(facts, &variant->expected, proof);
}

bool check_boot(Trial *trial, GError **error)
{
    const Expected *expected = &trial->variant->expected;
    g_autoptr(Facts) facts = facts_read(trial->shell, NULL, expected->kernel_files, error);
    if (!facts)
        return false;
    record_boot(trial, facts);
    trial->idle_nodes = nodes_find(facts);

    if (trial->variant->target_kind->boots)
        prove_boot(trial, facts);
    return prove_bound_node(facts, expected, trial->boot->proof, error) &&
           proof_holds(trial->boot->proof, NOT_IN_EFFECT, error);
}

Process *ask_server_facts(const Trial *trial, GError **error)
{
    return facts_ask(trial->shell, trial->system.paths.datadir,
                     trial->variant->expected.kernel_files, error);
}

/* Reads the server's settings, and adds their checks to `proof`. */
static ServerSettings *check_settings(Trial *trial, const Workload *workload, PGconn *connection,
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

/* Proves the segment's nodes, the server's CPUs and the filesystem, which it also records. */
static void prove_server_location(const Trial *trial, const Facts *facts, GPtrArray *proof)
{
    const System *system = &trial->system;
    prove_placement(facts, trial->variant->expected.numa, proof);
    prove_server_cpus(facts, system->paths.server_cpus, proof);
    const char *filesystem = facts_text(facts, FACT_FILESYSTEM);
    pairs_set(trial->boot->machine, MACHINE_FILESYSTEM, filesystem);
    if (system->filesystem)
        proof_compare(proof, "filesystem", system->filesystem, filesystem);
}

/* Proves that the running server is the one that labrun built, if labrun built it. */
static bool prove_server_binary(const Trial *trial, Process *hashing, GError **error)
{
    const PgPaths *paths = &trial->system.paths;
    if (!hashing)
        return true;
    g_autofree char *observed = facts_await_server_sha256(trial->shell, hashing, error);
    if (observed)
        proof_compare(trial->start->proof, "server sha256", paths->server_sha256, observed);
    return observed != NULL;
}

bool check_server(Trial *trial, const Workload *workload, GError **error)
{
    enter_phase(trial, "checking PostgreSQL");
    const PgPaths *paths = &trial->system.paths;
    g_autoptr(Process) hashing =
        paths->server_sha256 ? facts_ask_server_sha256(trial->shell, paths->datadir, error) : NULL;
    if (paths->server_sha256 && !hashing)
        return false;
    g_autoptr(Process) asked = ask_server_facts(trial, error);
    g_autoptr(ServerSettings) settings =
        asked
            ? check_settings(trial, workload, trial->server->connection, trial->start->proof, error)
            : NULL;
    g_autoptr(Facts) facts = settings ? facts_await(trial->shell, asked, error) : NULL;
    if (!facts)
        return false;
    /* An idle session would take a connection slot from the workload. */
    g_clear_pointer(&trial->server->connection, PQfinish);

    const ServerSetting *slots = server_setting(settings, "max_connections");
    trial->max_connections = slots ? (int)setting_number(slots, slots->setting) : 0;

    const Segment segment = segment_find(facts);
    StartRecord *start = trial->start;
    start->postgres_version = server_settings_version(settings);
    start->shm_type = g_strdup(segment.kind);
    start->page_size_kb = segment.page_kb;
    start->segment_bytes = segment.bytes;
    if (segment.bytes > 0)
        start->thp_pct = 100 * segment.thp_share;

    prove_segment(&segment, &trial->variant->expected, start->proof);
    prove_server_location(trial, facts, start->proof);
    return prove_server_binary(trial, hashing, error) &&
           proof_holds(start->proof, NOT_IN_EFFECT, error);
}

bool check_again(Trial *trial, const Workload *workload, Process *asked, PGconn *connection,
                 MeasurementRecord *measurement, GError **error)
{
    g_autoptr(ServerSettings) settings =
        check_settings(trial, workload, connection, measurement->proof, error);
    g_autoptr(Facts) facts = settings ? facts_await(trial->shell, asked, error) : NULL;
    if (!facts)
        return false;

    const Variant *variant = trial->variant;
    const Segment segment = segment_find(facts);
    GPtrArray *proof = measurement->proof;
    proof_compare(proof, "boot id", trial->boot->boot_id, facts_text(facts, FACT_BOOT_ID));
    if (variant->target_kind->boots)
        prove_kernel_state(facts, &variant->expected, proof);
    prove_segment(&segment, &variant->expected, proof);
    prove_server_location(trial, facts, proof);

    /* The nodes' counters cannot tell apart several servers on one kernel. */
    const bool is_alone = !trial->is_sliced || !variant->target_kind->slicing.shares_kernel;
    placement_find(facts, is_alone ? &trial->idle_nodes : NULL, measurement->placement);
    measurement->server_cpus = g_strdup(trial->system.paths.server_cpus);
    measurement->client_cpus = g_strdup(trial->system.paths.client_cpus);
    telemetry_record_pages(measurement, variant, facts);
    return proof_holds(proof, "the configuration did not last through the measurement", error);
}
