#include "results/rerun.h"

#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "image/image_lock.h"
#include "results/results_folder.h"
#include "store/store.h"
#include "target/software.h"

typedef struct {
    const char *folder;
    const CampaignRecord *record;
    const json_t *builds; /* keyed by the variants' names; may be NULL */
} Original;

char *rerun_original_folder(const Matrix *matrix)
{
    g_autofree char *folder = position_folder(matrix->document->at);
    g_autofree char *saved = path_join(folder, SAVED_MATRIX_FILE);
    if (file_is_same(saved, matrix->document->at.file) && store_exists(folder))
        return g_canonicalize_filename(folder, NULL);
    g_autofree char *link = path_join(folder, ORIGINAL_LINK);
    return store_exists(link) ? g_file_read_link(link, NULL) : NULL;
}

static json_t *read_builds(const char *folder)
{
    g_autofree char *path = path_join(folder, BUILDS_FILE);
    g_autoptr(json_t) document = json_load_file(path, 0, NULL);
    return json_incref(json_object_get(document, "builds"));
}

/* A ref or a folder that is named on the command line is built as it is now, and never pinned. */
static void pin_source(SourceSettings *source, const json_t *recorded)
{
    if (!source->is_from_file || !streq(source->git, json_get_text(recorded, "git")) ||
        !streq(source->ref, json_get_text(recorded, "ref")) ||
        !streq(source->path, json_get_text(recorded, "source")))
        return;
    const char *snapshot = json_get_text(recorded, "snapshot");
    g_free(source->commit);
    g_free(source->snapshot);
    source->commit = g_strdup(json_get_text(recorded, "commit"));
    source->snapshot = snapshot && file_exists(snapshot) ? g_strdup(snapshot) : NULL;
}

static void pin_build(BuildSettings *build, json_t *recorded)
{
    json_decref(build->recorded);
    build->recorded = json_incref(recorded);
    pin_source(&build->source, recorded);
    FOR_EACH (ExtensionSettings, extension, build->extensions)
        pin_source(&extension->source,
                   json_object_get(json_object_get(recorded, "extensions"), extension->name));
}

bool rerun_pin_sources(const Plan *plan, GError **error)
{
    /* The user's own matrix may lie in a results folder, whose builds must then be ignored. */
    g_autofree char *folder = position_folder(plan->matrix->document->at);
    g_autofree char *original = rerun_original_folder(plan->matrix);
    g_autofree char *path = path_join(folder, BUILDS_FILE);
    if ((!original && store_exists(folder)) || !file_exists(path))
        return true;
    g_autoptr(json_t) builds = read_builds(folder);
    if (!builds)
        return !original ||
               fail(error, ERROR_INPUT,
                    "%s is damaged, so the commits that were built are unknown" HINT
                    "restore the file; or delete it, to build the sources as they are now",
                    path);

    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->build)
            pin_build(variant->asked->build, json_object_get(builds, variant->name));
    return true;
}

static const VariantRecord *recorded_variant(const CampaignRecord *campaign, const char *name)
{
    FOR_EACH (const VariantRecord, variant, campaign->variants)
        if (streq(variant->name, name))
            return variant;
    return NULL;
}

static const char *recorded_kernel(const CampaignRecord *campaign, const char *variant,
                                   const char *machine)
{
    FOR_EACH (const TrialRecord, trial, campaign->trials)
        if (trial->status == TRIAL_OK && streq(trial->variant, variant) &&
            (streq(trial->machine, machine) || campaign->machines->len == 0))
            FOR_EACH (const BootRecord, boot, trial->boots)
                if (boot->kernel)
                    return boot->kernel;
    return NULL;
}

static void add_source_change(GPtrArray *changes, const char *owner, const json_t *before,
                              const json_t *after)
{
    const char *old_commit = json_get_text(before, "commit");
    const char *commit = json_get_text(after, "commit");
    const char *old_source = json_get_text(before, "source_sha256");
    const char *source = json_get_text(after, "source_sha256");
    if (old_commit && commit && !streq(old_commit, commit))
        strings_add(changes, "the commit%s is %.12s, not %.12s", owner, commit, old_commit);
    if (old_source && source && !streq(old_source, source))
        strings_add(changes, "the source in %s has changed", json_get_text(after, "source"));
}

static void add_build_changes(GPtrArray *changes, const json_t *before, const json_t *after)
{
    add_source_change(changes, "", before, after);
    json_t *extensions = json_object_get(after, "extensions");
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at)) {
        const char *name = json_object_iter_key(at);
        g_autofree char *owner = g_strconcat(" of the extension ", name, NULL);
        add_source_change(changes, owner,
                          json_object_get(json_object_get(before, "extensions"), name),
                          json_object_iter_value(at));
    }

    const char *old_toolchain = json_get_text(json_object_get(before, "toolchain"), "sha256");
    const char *toolchain = json_get_text(json_object_get(after, "toolchain"), "sha256");
    if (old_toolchain && toolchain && !streq(old_toolchain, toolchain))
        strings_add(changes, "the toolchain is %.12s, not %.12s", toolchain, old_toolchain);
    const char *old_compiler = json_get_text(before, "compiler");
    const char *compiler = json_get_text(after, "compiler");
    /* One compiler may go by two names, such as cc and gcc, so its version decides. */
    if (old_compiler && compiler && !streq(strchr(old_compiler, ' '), strchr(compiler, ' ')))
        strings_add(changes, "the compiler is %s, not %s", compiler, old_compiler);
}

static void add_image_change(GPtrArray *changes, const Original *original, const System *system)
{
    g_autofree char *path =
        g_strdup_printf("%s/" LOCKS_FOLDER "/%s.lock", original->folder, system->name);
    g_autoptr(json_t) before = json_load_file(path, 0, NULL);
    g_autoptr(json_t) after = system->lock ? json_load_file(system->lock, 0, NULL) : NULL;
    if (!before || !after ||
        streq(json_get_text(before, "image_sha256"), json_get_text(after, "image_sha256")))
        return;
    g_autofree char *gaps = lock_version_gaps(before, after);
    strings_add(changes, "the image %s is another, %s%s", system->name,
                gaps ? "with other packages: " : "from another kernel tree, base disk or build",
                gaps ?: "");
}

/* Returns NULL if the variant runs the same software as in the original. */
static char *describe_changes(const Original *original, const VariantRecord *before, Target *target,
                              const Variant *variant)
{
    const System *system = target->ops->system_of(target, variant);
    g_autoptr(GPtrArray) changes = list_new(g_free);
    add_build_changes(changes, json_object_get(original->builds, variant->name), system->build);
    add_image_change(changes, original, system);

    const char *kernel = recorded_kernel(original->record, variant->name, target->machine);
    if (kernel && !streq(kernel, system->kernel_release))
        strings_add(changes, "the kernel is %s, not %s", system->kernel_release, kernel);
    const bool has_lists = before->software->len > 0 && system->software;
    char *files = has_lists ? software_changes(before->software, system->software) : NULL;
    if (files)
        g_ptr_array_add(changes, files);

    /* A system's id also covers the server's user, so another id need not mean other software. */
    const bool is_explained = changes->len > 0 || (has_lists && !system->lock);
    if (!is_explained && !streq(before->system_sha256, system->id))
        strings_add(changes, "the image, the kernel or PostgreSQL has changed");
    return changes->len > 0 ? strings_join(changes, "; ") : NULL;
}

static void warn(const Plan *plan, const char *warning)
{
    if (!strings_contain(plan->warnings, warning))
        say_warning("%s", warning);
    strings_add_once(plan->warnings, warning);
}

static void warn_of_software(const Original *original, const Plan *plan, Target *target)
{
    g_autoptr(GPtrArray) affected = pairs_new(); /* the changes, and the variants that have them */
    unsigned count = 0;
    FOR_EACH (const Variant, variant, plan->variants) {
        const VariantRecord *before = recorded_variant(original->record, variant->name);
        g_autofree char *changes =
            before ? describe_changes(original, before, target, variant) : NULL;
        if (!changes)
            continue;
        const char *others = pairs_get(affected, changes);
        g_autofree char *names = g_strjoin(", ", variant->name, others, NULL);
        pairs_set(affected, changes, names);
        count++;
    }
    g_autofree char *name = g_path_get_basename(original->folder);
    const bool is_all = affected->len == 1 && count == plan->variants->len;
    FOR_EACH (const Pair, group, affected) {
        g_autofree char *warning = g_strdup_printf(
            "This is a rerun of %s, but the server or other software differs from that campaign's "
            "for %s: %s.",
            name, is_all ? "every variant" : group->value, group->name);
        warn(plan, warning);
    }
}

void rerun_warn_of_changes(const Plan *plan, Target *target)
{
    g_autofree char *folder = rerun_original_folder(plan->matrix);
    if (!folder)
        return;
    g_autofree char *name = g_path_get_basename(folder);
    g_autoptr(CampaignRecord) record = store_read(folder, NULL);
    g_autoptr(json_t) builds = read_builds(folder);
    if (record) {
        warn_of_software(&(Original){folder, record, builds}, plan, target);
    } else {
        g_autofree char *warning = g_strdup_printf("This is a rerun of %s, whose results cannot be "
                                                   "read, so its software may have been another.",
                                                   name);
        warn(plan, warning);
    }

    FOR_EACH (const Workload, workload, plan->matrix->workloads) {
        if (!workload->setup || !workload->setup->untracked_at)
            continue;
        g_autofree char *warning = g_strdup_printf(
            "This is a rerun of %s, but the data of the workload %s may differ: its setup reads "
            "input that the results do not keep.",
            name, workload->name);
        warn(plan, warning);
    }
}
