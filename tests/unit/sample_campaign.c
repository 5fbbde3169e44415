#include "sample_campaign.h"

#include "base/text.h"
#include "base/units.h"

CampaignRecord *sample_campaign(int rounds, ...)
{
    CampaignRecord *campaign = campaign_record_new();
    campaign->matrix = g_strdup("sample");
    campaign->accelerator = g_strdup("kvm");
    campaign->rounds = rounds;
    campaign->margin_pct = 2;

    va_list names;
    va_start(names, rounds);
    for (const char *name; (name = va_arg(names, const char *));) {
        g_auto(GStrv) levels = g_strsplit(name, "/", 2);
        VariantRecord *variant = record_add_variant(campaign);
        variant->name = g_strdup(name);
        pairs_set(variant->levels, "pages", levels[0]);
        pairs_set(variant->levels, "shm", levels[1]);
    }
    va_end(names);
    return campaign;
}

MeasurementRecord *sample_measurement(TrialRecord *trial, int clients, double tps)
{
    const BootRecord *boot = trial->boots->pdata[0];
    MeasurementRecord *measurement = record_add_measurement(boot->starts->pdata[0]);
    measurement->workload = g_strdup("read");
    measurement->scale = 10;
    measurement->clients = clients;
    metrics_add(measurement->metrics, "tps", tps);
    proof_compare(measurement->proof, "pgbench", "completed", "completed");
    return measurement;
}

TrialRecord *sample_trial(CampaignRecord *campaign, const char *variant, int round, double tps)
{
    TrialRecord *trial = trial_record_new();
    trial->uuid = g_uuid_string_random();
    trial->variant = g_strdup(variant);
    trial->machine = g_strdup("one");
    trial->round = round;
    trial->round_attempt = 1;
    trial->attempt = 1;
    trial->seconds = 30;
    trial->pgbench_seconds = 8;
    trial->folder = g_strdup_printf("trials/%03u", campaign->trials->len + 1);
    metrics_add(trial->phases, "boot", 9.5);
    g_ptr_array_add(campaign->trials, trial);

    BootRecord *boot = record_add_boot(trial);
    boot->boot_id = g_uuid_string_random();
    boot->thp = g_strdup("never");
    proof_compare(boot->proof, "THP", "never", "never");

    StartRecord *start = record_add_start(boot);
    start->shm_type = g_strdup(strchr(variant, '/') + 1);
    start->page_size_kb = g_str_has_prefix(variant, "2m") ? 2048 : 4;
    start->segment_bytes = 5 * GIB;
    proof_compare(start->proof, "shared_buffers", "4GB", "4GB");

    sample_measurement(trial, 1, tps);
    return trial;
}

MeasurementRecord *sample_first_measurement(const TrialRecord *trial)
{
    const BootRecord *boot = trial->boots->pdata[0];
    const StartRecord *start = boot->starts->pdata[0];
    return start->measurements->pdata[0];
}
