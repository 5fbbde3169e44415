#include "analysis/tested.h"

#include "analysis/analysis_steps.h"
#include "analysis/tested_values.h"
#include "probe/machine_facts.h"
#include "target/kinds.h"

#define MOST_WORKLOADS 20
#define MOST_LEVELS_OF_A_FACTOR 12
/* This limits both the settings in one line, and the lines that each hold one setting. */
#define MOST_SETTINGS 60
#define LONGEST_SETTING 200

#define NOT_OBSERVED "not observed"
#define NOT_SET "not set"
#define NO_DEFAULT "n/a" /* the variant's server lacks the setting, or the matrix sets it */
#define SERVER_SETTING "postgres."
#define SERVER_CPUS "server pinned to"
#define CLIENT_CPUS "pgbench pinned to"

static void add_rest(GPtrArray *lines, unsigned count, unsigned most, const char *what)
{
    if (count > most)
        strings_add(lines, "and %u more %s, which --format json has", count - most, what);
}

static char *describe_in_one_line(const VariantValues *values, const char *absent)
{
    g_autoptr(GPtrArray) parts = values_describe(values, absent);
    return strings_join(parts, "; ");
}

static void add_named_line(GPtrArray *lines, const char *name, const VariantValues *values,
                           const char *absent)
{
    g_autofree char *text = describe_in_one_line(values, absent);
    strings_add(lines, "%s: %s", name, text);
}

static void describe_workloads(GPtrArray *lines, const Results *results)
{
    g_autoptr(GPtrArray) names = list_new(g_free);
    g_autoptr(GPtrArray) curves = list_new(g_free);
    /* The first rate of a list stands for all of them. */
    FOR_EACH (const WorkloadRecord, workload, results->campaign->workloads) {
        const char *curve = results_curve_name(results, workload->name);
        if (!curve || !strings_contain(curves, curve))
            strings_add_once(names, workload->name);
        if (curve)
            strings_add_once(curves, curve);
    }
    FOR_EACH (const char, name, results->workloads)
        if (!results_curve_name(results, name))
            strings_add_once(names, name);
    for (unsigned index = 0; index < MIN(names->len, MOST_WORKLOADS); index++)
        g_ptr_array_add(lines, tested_workload(results, names->pdata[index]));
    add_rest(lines, names->len, MOST_WORKLOADS, "workloads");
}

static ValueTable *observe_machine(const Results *results)
{
    ValueTable *table = value_table_new(results->campaign->variants);
    FOR_EACH (const VariantResult, variant, results->variants) {
        FOR_EACH (const TrialResult, trial, variant->trials) {
            if (trial->boot)
                FOR_EACH (const Pair, fact, trial->boot->machine)
                    value_table_note(table, variant->place, fact->name, fact->value);
            FOR_EACH (const Check, check, trial->checks)
                if (check->passed && streq(check->subject, MACHINE_FILESYSTEM))
                    value_table_note(table, variant->place, MACHINE_FILESYSTEM, check->observed);
            FOR_EACH (const MeasurementRecord, run, trial->measurements) {
                value_table_note(table, variant->place, SERVER_CPUS, run->server_cpus);
                value_table_note(table, variant->place, CLIENT_CPUS, run->client_cpus);
            }
        }
    }
    return table;
}

static char *describe_target(const Results *results, const ValueTable *machine)
{
    const TargetWords *words = target_words(results->campaign->target);
    const char *emulated = results->emulated ? words->emulated_description : NULL;
    const char *target = emulated ?: words->description ?: results->campaign->target;
    if (words->says_virtual)
        return g_strdup(target);

    const VariantValues *virtual = value_table_get(machine, MACHINE_VIRTUAL);
    g_autofree char *answer = virtual ? describe_in_one_line(virtual, NULL) : NULL;
    const char *kind = streq(answer, "yes")  ? ", a VM"
                       : streq(answer, "no") ? ", bare metal"
                       : answer              ? ", both VMs and bare metal"
                                             : "";
    return g_strconcat(target ?: "an unknown target", kind, NULL);
}

/* Base pages of 4 kB go without saying, as long as all variants have them. */
static void describe_base_page(GPtrArray *lines, GPtrArray *shared, const ValueTable *machine)
{
    const VariantValues *values = value_table_get(machine, MACHINE_BASE_PAGE);
    g_autofree char *sizes = values ? describe_in_one_line(values, NULL) : NULL;
    if (sizes && !streq(sizes, "4 kB"))
        add_named_line(values_differ(values, NULL) ? lines : shared, "base page size", values,
                       NULL);
}

/* What all variants share makes one line. Whatever differs between them has a line of its own. */
static void describe_machine(GPtrArray *lines, const Results *results, const ValueTable *machine)
{
    static const struct {
        const char *fact;
        const char *label;
    } shown[] = {
        {MACHINE_CPU, "CPU"},       {"cpus", "CPU count"},
        {MACHINE_MEMORY, "memory"}, {MACHINE_FILESYSTEM, "filesystem"},
        {"governor", "governor"},   {"turbo", "turbo"},
        {SERVER_CPUS, SERVER_CPUS}, {CLIENT_CPUS, CLIENT_CPUS},
    };
    g_autoptr(GPtrArray) shared = list_new(g_free);
    g_ptr_array_add(shared, describe_target(results, machine));
    for (size_t index = 0; index < G_N_ELEMENTS(shown); index++) {
        const VariantValues *values = value_table_get(machine, shown[index].fact);
        if (values)
            add_named_line(values_differ(values, NULL) ? lines : shared, shown[index].label, values,
                           NULL);
    }
    describe_base_page(lines, shared, machine);
    const VariantValues *preemption = value_table_get(machine, MACHINE_PREEMPTION);
    if (preemption && values_differ(preemption, NULL))
        add_named_line(lines, "preemption mode", preemption, NULL);
    const VariantValues *client = value_table_get(machine, MACHINE_CLIENT);
    if (client)
        add_named_line(lines, "the client ran", client, CLIENT_BESIDE_SERVER);
    else if (results->cells->len == 0 || results_have_kind(results, WORKLOAD_PGBENCH))
        strings_add(shared, "pgbench ran beside the server, over a Unix socket");
    if (results_have_kind(results, WORKLOAD_QUERY))
        strings_add(shared, "psql ran beside the server, over a Unix socket");
    g_ptr_array_insert(lines, 0, strings_join(shared, "; "));
}

/* Where each machine runs its own system, a variant's record names only the first machine's. */
static bool variants_name_their_images(const Results *results)
{
    return results->machines->len < 2 || !target_words(results->campaign->target)->systems_differ;
}

static void note_software(ValueTable *table, const Tested *tested, const Results *results,
                          const VariantResult *variant)
{
    const VariantRecord *record = variant->record;
    const TestedTopic *topics = tested->topics;
    g_autofree char *image =
        record->system && record->system_sha256
            ? g_strdup_printf("%s, %.12s", record->system, record->system_sha256)
            : g_strdup(record->system);
    if (variants_name_their_images(results))
        value_table_note(table, variant->place, topics[TESTED_IMAGE].key, image);
    value_table_note(table, variant->place, topics[TESTED_CMDLINE].key, record->cmdline);
    FOR_EACH (const TrialResult, trial, variant->trials) {
        if (trial->boot)
            value_table_note(table, variant->place, topics[TESTED_KERNEL].key, trial->boot->kernel);
        if (trial->start)
            value_table_note(table, variant->place, topics[TESTED_POSTGRES].key,
                             trial->start->postgres_version);
    }
}

static void describe_software(Tested *tested, const Results *results)
{
    g_autoptr(ValueTable) table = value_table_new(results->campaign->variants);
    FOR_EACH (const VariantResult, variant, results->variants)
        note_software(table, tested, results, variant);
    for (TestedTopicId id = TESTED_POSTGRES; id <= TESTED_IMAGE; id++) {
        const VariantValues *values = value_table_get(table, tested->topics[id].key);
        if (values)
            g_ptr_array_extend_and_steal(
                tested->topics[id].lines,
                values_describe(values, id == TESTED_CMDLINE ? NOT_SET : NOT_OBSERVED));
    }
}

/* Among the checks of a server's start, only the checks of settings have one-word subjects. */
static void note_proven_settings(ValueTable *table, const VariantResult *variant)
{
    FOR_EACH (const TrialResult, trial, variant->trials)
        if (trial->start)
            FOR_EACH (const Check, check, trial->start->proof)
                if (check->subject && !strchr(check->subject, ' ') &&
                    !streq(check->subject, MACHINE_FILESYSTEM))
                    value_table_note(table, variant->place, check->subject, check->expected);
}

/* Results of schema 2 hold no settings and no conditions, but their proofs name the server's. */
static bool has_only_proofs(const CampaignRecord *campaign)
{
    FOR_EACH (const VariantRecord, variant, campaign->variants)
        if (variant->settings->len > 0)
            return false;
    return campaign->conditions->len == 0;
}

static ValueTable *gather_settings(const Results *results)
{
    ValueTable *table = value_table_new(results->campaign->variants);
    const bool from_proofs = has_only_proofs(results->campaign);
    FOR_EACH (const VariantResult, variant, results->variants) {
        if (from_proofs)
            note_proven_settings(table, variant);
        FOR_EACH (const Pair, setting, variant->record->settings)
            value_table_note(table, variant->place,
                             setting->name + (g_str_has_prefix(setting->name, SERVER_SETTING)
                                                  ? strlen(SERVER_SETTING)
                                                  : 0),
                             *setting->value ? setting->value : "''");
    }
    return table;
}

/* Returns the variant's values of `settings`, which are VariantValues; the text may be empty. */
static char *settings_of(const GPtrArray *settings, unsigned variant)
{
    g_autoptr(GPtrArray) parts = list_new(g_free);
    FOR_EACH (const VariantValues, setting, settings) {
        g_autofree char *value = values_of_variant(setting, variant);
        if (!value)
            continue;
        const char *quote = strpbrk(value, ",=") ? "'" : "";
        g_autofree char *start =
            g_utf8_substring(value, 0, MIN(g_utf8_strlen(value, -1), LONGEST_SETTING));
        strings_add(parts, "%s=%s%s%s%s", setting->name, quote, start,
                    streq(start, value) ? "" : "...", quote);
    }
    return join_at_most(parts, ", ", MOST_SETTINGS);
}

static void describe_levels(GPtrArray *lines, const GPtrArray *variants, const char *factor,
                            const GPtrArray *settings)
{
    g_autoptr(GHashTable) levels = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned place = 0; place < variants->len; place++) {
        const VariantRecord *variant = variants->pdata[place];
        char *level = (char *)pairs_get(variant->levels, factor);
        if (!g_hash_table_add(levels, level) || g_hash_table_size(levels) > MOST_LEVELS_OF_A_FACTOR)
            continue;
        g_autofree char *text = settings_of(settings, place);
        strings_add(lines, "where %s is %s: %s", factor, level, *text ? text : "nothing more");
    }
    g_autofree char *what = g_strconcat("levels of ", factor, NULL);
    add_rest(lines, g_hash_table_size(levels), MOST_LEVELS_OF_A_FACTOR, what);
}

/* Describes the settings that no single factor decides, such as a share of a varying memory. */
static void describe_mixed_settings(GPtrArray *lines, const GPtrArray *settings)
{
    for (unsigned index = 0; index < MIN(settings->len, MOST_SETTINGS); index++) {
        const VariantValues *setting = settings->pdata[index];
        add_named_line(lines, setting->name, setting, NOT_SET);
    }
    add_rest(lines, settings->len, MOST_SETTINGS, "settings");
}

static void describe_settings(GPtrArray *lines, const Results *results)
{
    g_autoptr(ValueTable) table = gather_settings(results);
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    g_autoptr(GPtrArray) mixed = g_ptr_array_new();
    g_autoptr(GHashTable) by_factor =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (VariantValues, setting, table->rows) {
        const bool differs = values_differ(setting, NOT_SET);
        char *factor = differs ? (char *)values_deciding_factor(setting, NOT_SET) : NULL;
        if (factor && !g_hash_table_contains(by_factor, factor))
            g_hash_table_insert(by_factor, factor, g_ptr_array_new());
        GPtrArray *group = factor    ? g_hash_table_lookup(by_factor, factor)
                           : differs ? mixed
                                     : shared;
        g_ptr_array_add(group, setting);
    }

    g_autofree char *common = settings_of(shared, 0);
    if (*common)
        strings_add(lines, "in all variants: %s", common);
    FOR_EACH (const Pair, level, results->baseline->levels) {
        const GPtrArray *settings = g_hash_table_lookup(by_factor, level->name);
        if (settings)
            describe_levels(lines, table->variants, level->name, settings);
    }
    describe_mixed_settings(lines, mixed);
}

/* A condition that the machine's lines already state, such as the filesystem, is left out. */
static void describe_conditions(GPtrArray *lines, const CampaignRecord *campaign,
                                const ValueTable *machine)
{
    FOR_EACH (const Pair, condition, campaign->conditions) {
        const VariantValues *observed = value_table_get(machine, condition->name);
        g_autofree char *text = observed ? describe_in_one_line(observed, NULL) : NULL;
        if (!streq(text, condition->value) && !streq(condition->name, CONDITION_SLICES_OFF))
            strings_add(lines, "%s: %s", condition->name, condition->value);
    }
}

static void describe_defaults(GPtrArray *lines, const Results *results)
{
    g_autoptr(ValueTable) table = value_table_new(results->campaign->variants);
    FOR_EACH (const VariantResult, variant, results->variants)
        FOR_EACH (const Pair, setting, variant->record->defaults)
            value_table_note(table, variant->place, setting->name,
                             streq(setting->value, "") ? "''" : setting->value);
    unsigned count = 0;
    FOR_EACH (const VariantValues, setting, table->rows)
        if (values_differ(setting, NO_DEFAULT) && ++count <= MOST_SETTINGS)
            add_named_line(lines, setting->name, setting, NO_DEFAULT);
    add_rest(lines, count, MOST_SETTINGS, "defaults");
}

static TestedTopic topic_new(const char *key, const char *label)
{
    return (TestedTopic){key, label, list_new(g_free)};
}

Tested *tested_new(const Results *results)
{
    Tested *tested = g_new(Tested, 1);
    TestedTopic *topics = tested->topics;
    topics[TESTED_WORKLOADS] = topic_new("workloads", "workload");
    topics[TESTED_MACHINE] = topic_new("machine", "machine");
    topics[TESTED_POSTGRES] = topic_new("postgres", "PostgreSQL");
    topics[TESTED_KERNEL] = topic_new("kernel", "kernel");
    topics[TESTED_CMDLINE] = topic_new("cmdline", "cmdline");
    topics[TESTED_IMAGE] = topic_new("image", "image");
    topics[TESTED_SETTINGS] = topic_new("settings", "settings");
    topics[TESTED_CONDITIONS] = topic_new("conditions", "conditions");
    topics[TESTED_DEFAULTS] = topic_new("defaults", "defaults");
    tested->machine_facts = pairs_new();

    g_autoptr(ValueTable) machine = observe_machine(results);
    FOR_EACH (const VariantValues, fact, machine->rows) {
        g_autofree char *text = describe_in_one_line(fact, NULL);
        pairs_set(tested->machine_facts, fact->name, text);
    }
    describe_workloads(topics[TESTED_WORKLOADS].lines, results);
    describe_machine(topics[TESTED_MACHINE].lines, results, machine);
    describe_software(tested, results);
    const VariantValues *kept = value_table_get(machine, MACHINE_PARAMETERS);
    if (kept)
        add_named_line(topics[TESTED_CMDLINE].lines, "kept from the host's own", kept, NOT_SET);
    describe_settings(topics[TESTED_SETTINGS].lines, results);
    describe_conditions(topics[TESTED_CONDITIONS].lines, results->campaign, machine);
    describe_defaults(topics[TESTED_DEFAULTS].lines, results);
    return tested;
}

void tested_free(Tested *tested)
{
    for (TestedTopicId id = 0; id < TESTED_TOPIC_COUNT; id++)
        g_ptr_array_unref(tested->topics[id].lines);
    g_ptr_array_unref(tested->machine_facts);
    g_free(tested);
}
