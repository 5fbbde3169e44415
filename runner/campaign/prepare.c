#include "campaign/prepare.h"

#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "campaign/console.h"
#include "dataset/dataset.h"
#include "plan/sizes.h"
#include "postgres/server.h"
#include "postgres/versions.h"
#include "probe/segment.h"

/* Up to this, a data set loads in a minute or so. */
#define SMALL_SCALE 20

typedef struct {
    Target *target;
    const char *console_log;
    const char *server_log;
    Shell *shell;          /* NULL until something needs a boot */
    const Variant *booted; /* whose system and machine that boot has */
} Preparation;

static const System *system_of(const Preparation *preparation, const Variant *variant)
{
    return preparation->target->ops->system_of(preparation->target, variant);
}

static void end_boot(Preparation *preparation)
{
    preparation->target->ops->stop(preparation->target);
    preparation->shell = NULL;
}

static bool ensure_boot(Preparation *preparation, const Variant *variant, GError **error)
{
    const System *system = system_of(preparation, variant);
    if (preparation->shell && streq(system_of(preparation, preparation->booted)->id, system->id) &&
        streq(system_of(preparation, preparation->booted)->filesystem, system->filesystem) &&
        preparation->booted->asked->vm.memory_bytes >= variant->asked->vm.memory_bytes)
        return true;

    end_boot(preparation);
    if (!variant->on_running_kernel)
        progress("preparing: booting %s", system->name);
    const BootRequest request = {variant, "", PREPARATION_TOKEN, preparation->console_log, false};
    preparation->booted = variant;
    preparation->shell = preparation->target->ops->boot(preparation->target, &request, error);
    return preparation->shell || console_explain(preparation->console_log, false, error);
}

/* A step that failed over a value of the user's is that user's to fix. */
static bool blame(const Node *node, const char *cause, const char *hint, GError **error)
{
    g_autofree char *place = position_text(node->at);
    g_prefix_error(error, "%s: %s: ", place, cause);
    error_append(error, HINT "%s", hint);
    return error_reclassify(error, ERROR_INPUT);
}

static bool explain_failed_load(const Variant *variant, GError **error)
{
    if (!error_is(*error, ERROR_FAILED) || !g_str_has_prefix((*error)->message, "initdb failed"))
        return false;
    const Node *bindir = node_get(variant->source, "bindir");
    const Node *initdb = node_get(variant->source, "initdb");
    if (bindir && strstr((*error)->message, "the target has no"))
        return blame(bindir, "bindir holds no PostgreSQL", "name a folder on the target", error);
    return initdb && blame(initdb, "these options do not work", "see initdb --help", error);
}

static bool ensure_data(Preparation *preparation, const Variant *variant, const DataSet *set,
                        GError **error)
{
    Target *target = preparation->target;
    g_autofree char *key = dataset_key(set);
    bool exists;
    if (!target->ops->claim_data(target, key, &exists, error))
        return false;
    if (exists)
        return true;
    if (!ensure_boot(preparation, variant, error))
        return false;

    progress("preparing: loading the data set of scale %d%s%s, once", set->scale,
             set->setup ? " with " : "", set->setup ? set->setup->path : "");
    if (dataset_load(set, target, preparation->shell, preparation->server_log, error))
        return true;
    console_explain(preparation->console_log, true, error);
    return explain_failed_load(variant, error);
}

/* The setting that the server's complaint names, or NULL. */
static const Node *refused_setting(const Variant *variant, const GError *complaint)
{
    const Node *settings = node_get(variant->source, "postgres");
    if (!settings)
        return NULL;
    FOR_EACH (const Node, setting, settings->children) {
        g_autofree char *quoted = g_strdup_printf("parameter \"%s\"", setting->key);
        if (strcasestr(complaint->message, quoted))
            return setting;
    }
    return NULL;
}

static void blame_setting(const Node *setting, const Variant *variant, GError **error)
{
    g_autofree char *versions = strstr((*error)->message, "unrecognized configuration parameter")
                                    ? versions_with_setting(setting->key)
                                    : NULL;
    g_autofree char *cause = g_strdup_printf("the server of %s %s this setting", variant->name,
                                             versions ? "lacks" : "refuses");
    g_autofree char *hint =
        versions ? g_strdup_printf("%s exists %s; choose the version with `bindir`, `image` or "
                                   "`build`, or set it only in the levels that have it",
                                   setting->key, versions)
                 : g_strdup("correct its name or value");
    blame(setting, cause, hint, error);
}

/* Starts the server on 4 kB pages: unlike `postgres -C`, that works for every version. */
static bool measure_segment(Preparation *preparation, const Variant *variant, const DataSet *set,
                            GPtrArray *settings, int64_t *bytes, GError **error)
{
    const Site *site = &set->system->site;
    if (!dataset_renew(set, preparation->target, error))
        return false;
    g_autoptr(Server) server = server_start(
        preparation->shell, site, &(Applied){.postgres = settings}, preparation->server_log, error);
    g_autoptr(Facts) facts =
        server ? facts_read(preparation->shell, site->datadir, variant->applied.kernel_files, error)
               : NULL;
    if (!facts)
        return false;
    *bytes = segment_find(facts).bytes;
    if (*bytes == 0)
        return fail(error, ERROR_FAILED, "the server has no shared segment");
    return server_stop(server, STOP_DISCARDING_DATA, error);
}

static bool size_segment(Preparation *preparation, Variant *variant, const DataSet *set,
                         GError **error)
{
    g_autoptr(GPtrArray) settings = pairs_copy(variant->applied.postgres);
    pairs_set(settings, "huge_pages", "off");

    g_autoptr(Digest) digest = digest_new();
    g_autofree char *data_key = dataset_key(set);
    digest_add(digest, data_key);
    digest_add_pairs(digest, settings);
    g_autofree char *key = digest_key(digest, "segment");
    g_autofree char *known = cache_recall(key);
    int64_t bytes;
    if (known && parse_integer(known, &bytes) && bytes > 0)
        return variant_set_segment(variant, bytes, error);

    if (!ensure_boot(preparation, variant, error))
        return false;
    progress("preparing: checking the settings of %s and sizing its segment", variant->name);
    g_autoptr(GError) failure = NULL;
    if (measure_segment(preparation, variant, set, settings, &bytes, &failure)) {
        cache_remember(key, format_integer(bytes).text);
        return variant_set_segment(variant, bytes, error);
    }

    const Node *refused = refused_setting(variant, failure);
    if (refused)
        blame_setting(refused, variant, &failure);
    if (!error_is(failure, ERROR_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    /* It may yet start on the variant's own kernel settings; if not, its trials will say so. */
    say_warning("the segment of %s is only estimated: %s", variant->name, failure->message);
    end_boot(preparation);
    return true;
}

/* One that the campaign needs anyway, unless loading that would put off a refusal for long. */
static int scale_for_checking(const Matrix *matrix)
{
    int smallest = G_MAXINT;
    FOR_EACH (const Workload, workload, matrix->workloads)
        FOR_EACH_VALUE (const int, scale, workload->scales)
            if (!workload->setup)
                smallest = MIN(smallest, *scale);
    return smallest <= SMALL_SCALE ? smallest : 1;
}

static bool check_variant(Preparation *preparation, const Matrix *matrix, Variant *variant,
                          GError **error)
{
    Target *target = preparation->target;
    const DataSet set = dataset_for(target, variant, NULL, scale_for_checking(matrix));
    return ensure_data(preparation, variant, &set, error) &&
           size_segment(preparation, variant, &set, error) &&
           target->ops->check_fits(target, variant, error);
}

static bool load_workloads(Preparation *preparation, const Matrix *matrix, const Variant *variant,
                           GError **error)
{
    FOR_EACH (const Workload, workload, matrix->workloads) {
        FOR_EACH_VALUE (const int, scale, workload->scales) {
            const DataSet set = dataset_for(preparation->target, variant, workload, *scale);
            if (!ensure_data(preparation, variant, &set, error))
                return false;
        }
    }
    return true;
}

bool campaign_prepare(Plan *plan, Target *target, const char *scratch, GError **error)
{
    g_autofree char *console_log = path_join(scratch, "preparation-console.log");
    g_autofree char *server_log = path_join(scratch, "preparation-server.log");
    Preparation preparation = {target, console_log, server_log, NULL, NULL};

    bool prepared = target->ops->prepare(target, plan, error) && plan_resolve_sizes(plan, error);
    FOR_EACH (Variant, variant, plan->variants)
        prepared = prepared && check_variant(&preparation, plan->matrix, variant, error);
    FOR_EACH (const Variant, variant, plan->variants)
        prepared = prepared && load_workloads(&preparation, plan->matrix, variant, error);
    end_boot(&preparation);
    return prepared;
}
