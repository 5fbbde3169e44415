#include "history/circumstances.h"

#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "config/matrix.h"
#include "probe/machine_facts.h"
#include "results/results_folder.h"
#include "target/kinds.h"
#include "target/software.h"

#define HASH_DIGITS 12
#define LONGEST_VALUE 60

/* Both lists hold Pairs. A fact that one campaign did not observe is no difference. */
typedef struct {
    GPtrArray *facts;
    GPtrArray *settings;
} Circumstances;

static void circumstances_clear(Circumstances *circumstances)
{
    g_ptr_array_unref(circumstances->facts);
    g_ptr_array_unref(circumstances->settings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Circumstances, circumstances_clear)

static json_t *build_of(const PastCampaign *campaign, const VariantResult *variant)
{
    return json_object_get(json_object_get(campaign->builds, "builds"), variant->record->name);
}

const char *recorded_commit(const PastCampaign *campaign, const VariantResult *variant)
{
    return json_get_text(build_of(campaign, variant), "commit");
}

const char *software_identity(const PastCampaign *campaign, const VariantResult *variant)
{
    return recorded_commit(campaign, variant)
               ?: json_get_text(build_of(campaign, variant), "source_sha256")
                      ?: variant->record->system_sha256;
}

static void note(GPtrArray *pairs, const char *owner, const char *name, const char *value)
{
    g_autofree char *key = g_strconcat(owner, name, NULL);
    if (value)
        pairs_set(pairs, key, value);
}

/* A ratio cancels the speed of a machine, so another machine of the same kind is no change. */
static void note_machine(GPtrArray *facts, const HistoryPoint *point, bool is_ratio)
{
    const CampaignRecord *record = point->campaign->record;
    const TrialResult *trial = point->variant->first_good_trial;
    note(facts, "", "the target", record->target);
    note(facts, "", "the accelerator", record->accelerator);
    g_autoptr(GPtrArray) names = list_new(g_free);
    FOR_EACH (const TrialResult, each, point->variant->good_trials)
        strings_add_once(names, each->record->machine ?: "unknown");
    strings_sort(names);
    if (!is_ratio)
        pairs_set_list(facts, "the machine", names);
    if (!trial->boot)
        return;
    note(facts, "", "the kernel", trial->boot->kernel);
    FOR_EACH (const Pair, fact, trial->boot->machine)
        if (!streq(fact->name, MACHINE_OTHER_CAMPAIGN) &&
            !(is_ratio && streq(fact->name, MACHINE_ID)))
            note(facts, "the machine's ", fact->name, fact->value);
}

/* With a build, a system's own hash follows the commit, so the image's lock is asked instead. */
static void note_image(GPtrArray *facts, const HistoryPoint *point)
{
    const VariantRecord *variant = point->variant->record;
    const TargetKind *kind = target_kind_named(point->campaign->record->target);
    if (kind && kind->runs_image && !build_of(point->campaign, point->variant)) {
        note(facts, "", "the image", variant->system_sha256);
        return;
    }
    g_autofree char *path = g_strdup_printf("%s/" LOCKS_FOLDER "/%s.lock", point->campaign->folder,
                                            variant->system ?: "");
    g_autoptr(json_t) lock = json_load_file(path, 0, NULL);
    note(facts, "", "the image", json_get_text(lock, "image_sha256"));
}

static void note_patches(GPtrArray *settings, const char *owner, const json_t *source)
{
    const json_t *patches = json_object_get(source, "patches");
    for (size_t i = 0; i < json_array_size(patches); i++)
        note(settings, owner, json_get_text(json_array_get(patches, i), "name"),
             json_get_text(json_array_get(patches, i), "sha256"));
}

/* `owner` is "the " or "the reference's ". */
static void note_additions(GPtrArray *settings, const char *owner, const json_t *build)
{
    g_autofree char *patch = g_strconcat(owner, "patch ", NULL);
    g_autofree char *of_extension = g_strconcat(owner, "extension ", NULL);
    g_autofree char *extension_patch = g_strconcat(owner, "extension's patch ", NULL);
    note_patches(settings, patch, build);
    json_t *extensions = json_object_get(build, "extensions");
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at)) {
        const json_t *extension = json_object_iter_value(at);
        note(settings, of_extension, json_object_iter_key(at),
             json_get_text(extension, "commit") ?: json_get_text(extension, "source_sha256"));
        note_patches(settings, extension_patch, extension);
    }
}

static void note_software(Circumstances *circumstances, const HistoryPoint *point)
{
    const json_t *build = build_of(point->campaign, point->variant);
    note(circumstances->facts, "", "the compiler", json_get_text(build, "compiler"));
    note(circumstances->facts, "", "the toolchain",
         json_get_text(json_object_get(build, "toolchain"), "sha256"));
    note_additions(circumstances->settings, "the ", build);
    /* libpq and the programs that a command runs may be the server's own, and follow its code. */
    FOR_EACH (const Pair, file, point->variant->record->software)
        if (software_kind(file->name) != SOFTWARE_INSTALLED &&
            !g_str_has_prefix(file->name, "libpq") && !g_str_has_suffix(file->name, "(command)"))
            note(circumstances->facts, "the file ", file->name, file->value);
}

/* These settings say where the server's code comes from, or are known by their contents. */
static bool names_code(const char *setting)
{
    return g_regex_match_simple("^(bindir|build\\.(git|ref|source|patches|extensions.*))$", setting,
                                G_REGEX_RAW, 0);
}

static void note_settings(GPtrArray *settings, const char *owner, const VariantRecord *variant)
{
    FOR_EACH (const Pair, setting, variant->settings) {
        g_autofree char *value = secrets_hide_value(setting->name, setting->value);
        if (!names_code(setting->name))
            note(settings, owner, setting->name, value);
    }
    note(settings, owner, "of the whole cmdline", variant->cmdline);
}

static void note_workload(GPtrArray *settings, const HistoryPoint *point)
{
    const Results *results = point->campaign->results;
    const Cell *cell = point->cell;
    const char *owner = "the workload's ";
    note(settings, owner, "scale", format_integer(cell->scale).text);
    note(settings, owner, "clients", format_integer(cell->clients).text);
    note(settings, owner, "rate", cell->rate > 0 ? format_number(cell->rate).text : NULL);
    note(settings, owner, "slices, in ms",
         results->slicing.slice_ms ? format_integer(results->slicing.slice_ms).text : NULL);
    const WorkloadRecord *workload = campaign_workload(results->campaign, cell->workload);
    if (workload)
        FOR_EACH (const Pair, condition, workload->conditions)
            note(settings, owner, condition->name, condition->value);
}

static Circumstances circumstances_of(const Timeline *timeline, const HistoryPoint *point)
{
    Circumstances circumstances = {pairs_new(), pairs_new()};
    note_machine(circumstances.facts, point, timeline->reference != NULL);
    note_image(circumstances.facts, point);
    note_software(&circumstances, point);
    note_workload(circumstances.settings, point);
    note_settings(circumstances.settings, "the setting ", point->variant->record);
    if (timeline->reference) {
        const VariantResult *reference = point->campaign->results->variants->pdata[0];
        note(circumstances.facts, "", "the reference",
             software_identity(point->campaign, reference));
        note_additions(circumstances.settings, "the reference's ",
                       build_of(point->campaign, reference));
        note_settings(circumstances.settings, "the reference's setting ", reference->record);
    }
    return circumstances;
}

static char *shorten(const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value && *value ? value : "none", -1);
    if (g_regex_match_simple("^[0-9a-f]{32,}$", valid, 0, 0))
        return g_strndup(valid, HASH_DIGITS);
    if (g_utf8_strlen(valid, -1) <= LONGEST_VALUE)
        return g_steal_pointer(&valid);
    g_autofree char *start = g_utf8_substring(valid, 0, LONGEST_VALUE);
    return g_strconcat(start, "...", NULL);
}

static void add_difference(GPtrArray *differences, const char *name, const char *before,
                           const char *after)
{
    g_autofree char *old = shorten(before);
    g_autofree char *new = shorten(after);
    Difference *difference = g_new(Difference, 1);
    *difference =
        (Difference){g_strdup(name), g_strdup_printf("%s changed from %s to %s", name, old, new)};
    g_ptr_array_add(differences, difference);
}

static void difference_free(Difference *difference)
{
    g_free(difference->name);
    g_free(difference->phrase);
    g_free(difference);
}

GPtrArray *circumstances_compare(const Timeline *timeline, const HistoryPoint *before,
                                 const HistoryPoint *after)
{
    g_auto(Circumstances) old = circumstances_of(timeline, before);
    g_auto(Circumstances) new = circumstances_of(timeline, after);
    GPtrArray *differences = list_new(difference_free);
    FOR_EACH (const Pair, fact, old.facts) {
        const char *value = pairs_get(new.facts, fact->name);
        if (value && !streq(value, fact->value))
            add_difference(differences, fact->name, fact->value, value);
    }
    FOR_EACH (const Pair, setting, old.settings)
        if (!streq(pairs_get(new.settings, setting->name), setting->value))
            add_difference(differences, setting->name, setting->value,
                           pairs_get(new.settings, setting->name));
    FOR_EACH (const Pair, setting, new.settings)
        if (!pairs_get(old.settings, setting->name))
            add_difference(differences, setting->name, NULL, setting->value);
    return differences;
}

static void add_option(GString *command, const char *option, const char *value)
{
    g_autofree char *word = shell_word(value);
    g_string_append_printf(command, " --%s %s", option, word);
}

/* The results hold a copy of a recipe or a .deb, whose original may be gone. */
static char *list_entry(const HistoryPoint *point, const char *setting)
{
    const char *value = pairs_get(point->variant->record->settings, setting) ?: "default";
    g_autofree char *name = g_path_get_basename(value);
    g_autofree char *copy = path_join(point->campaign->folder, SAVED_INPUTS_FOLDER, name);
    const bool is_copied = !streq(setting, "bindir") && file_exists(copy);
    g_autoptr(GString) entry = g_string_new(is_copied ? copy : value);
    if (!strpbrk(entry->str, ",'\" "))
        return g_strdup(entry->str);
    g_string_replace(entry, "'", "''", 0);
    return g_strconcat("'", entry->str, "'", NULL);
}

static bool add_list(GString *command, const Timeline *timeline, unsigned first, unsigned last,
                     const char *setting)
{
    g_autoptr(GPtrArray) entries = list_new(g_free);
    const char *previous = NULL;
    for (unsigned at = first; at <= last; at++) {
        const HistoryPoint *point = timeline->points->pdata[at];
        const char *value = pairs_get(point->variant->record->settings, setting);
        if (at == first || !streq(value, previous))
            g_ptr_array_add(entries, list_entry(point, setting));
        previous = value;
    }
    g_autofree char *list = strings_join(entries, ",");
    g_autofree char *argument = g_strconcat(setting, "=", list, NULL);
    if (entries->len > 1)
        add_option(command, "list", argument);
    return entries->len > 1;
}

static bool add_commits(GString *command, const HistoryPoint *good, const HistoryPoint *bad)
{
    const char *repository = json_get_text(build_of(bad->campaign, bad->variant), "git");
    if (!repository || !good->commit || !bad->commit || streq(good->commit, bad->commit))
        return false;
    g_autofree char *shown = secrets_hide(repository);
    add_option(command, "git", shown);
    add_option(command, "good", good->commit);
    add_option(command, "bad", bad->commit);
    return true;
}

static void add_target(GString *command, const CampaignRecord *record)
{
    const TargetKind *kind = target_kind_named(record->target);
    if (kind && kind->takes_hosts)
        add_option(command, kind->option, record->host_file ?: "NAME");
    else if (kind && kind->option)
        g_string_append_printf(command, " --%s", kind->option);
    if (record->libvirt_uri)
        add_option(command, "connect", record->libvirt_uri);
}

char *bisect_command(const Timeline *timeline, unsigned first, unsigned last, bool has_cause)
{
    const HistoryPoint *bad = timeline->points->pdata[last];
    const Results *results = bad->campaign->results;
    g_autoptr(GString) command = g_string_new("labrun bisect");
    add_target(command, results->campaign);
    /* A bare word would be taken for the name of a matrix. */
    g_autofree char *folder =
        g_strconcat(strchr(bad->campaign->folder, '/') ? "" : "./", bad->campaign->folder, NULL);
    add_option(command, "matrix", folder);
    /* Even a campaign of one variant may have saved a matrix of several. */
    add_option(command, "only", bad->variant->record->name);
    if (results->workloads->len > 1)
        add_option(command, "workload", bad->cell->curve ?: bad->cell->workload);
    const WorkloadRecord *workload = campaign_workload(results->campaign, bad->cell->workload);
    if (workload && !streq(workload->metric, timeline->metric->name))
        add_option(command, "metric", timeline->metric->name);

    const bool can_search = has_cause ? add_list(command, timeline, first, last, "kernel") ||
                                            add_list(command, timeline, first, last, "image")
                                      : add_commits(command, timeline->points->pdata[first], bad) ||
                                            add_list(command, timeline, first, last, "bindir");
    return can_search ? g_strdup(command->str) : NULL;
}
