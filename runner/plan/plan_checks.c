#include "plan/plan_checks.h"

#include "base/carried.h"
#include "base/process.h"
#include "base/text.h"
#include "config/build_options.h"
#include "config/workload_command.h"
#include "config/workload_scripts.h"
#include "plan/pooler_checks.h"
#include "plan/resolve.h"
#include "yaml/yaml_file.h"

#define DEFAULT_MAX_CONNECTIONS 100

/* Returns the first of `keys` that is set. An empty map, as an override may leave, is not set. */
static const Node *first_of(const Node *settings, const char *const *keys)
{
    for (; keys && *keys; keys++) {
        const Node *node = node_get(settings, *keys);
        if (node && (node->kind == NODE_TEXT || node->children->len > 0))
            return node;
    }
    return NULL;
}

/* A kind that boots has keys of its own for pinning. */
#define PIN_KEYS ARGV("pin", "server_cpus", "client_cpus")
#define OTHER_WAYS_TO_PIN "a VM has `pin` under `vm`, and a host has its CPUs in its host file"

bool levels_check_applicable(const Plan *plan, const GPtrArray *levels, GError **error)
{
    const InapplicableKeys *keys = &plan->target_kind->inapplicable;
    for (unsigned i = 0; i < levels->len; i++) {
        const Node *factor = plan->matrix->factors->children->pdata[i];
        const Node *level = levels->pdata[i];
        const Node *node = first_of(level, keys->ignored) ?: first_of(level, keys->refused);
        if (node)
            return fail_at(error, node->at, "the factor %s varies `%s`, %s" HINT "%s", factor->key,
                           node->key, keys->reason, keys->alternative);
        node = plan->target_kind->boots ? first_of(level, PIN_KEYS) : NULL;
        if (node)
            return fail_at(error, node->at,
                           "the factor %s varies `%s`, which applies only under --local" HINT
                           "add --local; " OTHER_WAYS_TO_PIN,
                           factor->key, node->key);
    }
    return true;
}

static void drop_pinning(Plan *plan)
{
    for (const char *const *key = PIN_KEYS; *key; key++) {
        if (node_get(plan->matrix->top, *key))
            strings_add(plan->warnings,
                        "The matrix's `%s` applies only under --local: " OTHER_WAYS_TO_PIN ".",
                        *key);
        node_remove(plan->matrix->top, *key);
    }
}

bool plan_drop_inapplicable(Plan *plan, GError **error)
{
    const InapplicableKeys *keys = &plan->target_kind->inapplicable;
    Node *top = plan->matrix->top;
    g_autoptr(GPtrArray) dropped = list_new(g_free);
    for (const char *const *key = keys->ignored; key && *key; key++) {
        if (node_get(top, *key))
            strings_add(dropped, "`%s`", *key);
        node_remove(top, *key);
    }
    g_autofree char *list = strings_join(dropped, " and ");
    if (dropped->len > 0)
        strings_add(plan->warnings, "The matrix's %s %s ignored: %s is measured as it is.", list,
                    dropped->len > 1 ? "are" : "is", keys->machine);
    if (plan->target_kind->boots)
        drop_pinning(plan);
    if (plan->target_kind->adapt_plan)
        plan->target_kind->adapt_plan(plan);

    const Node *node = first_of(top, keys->refused);
    return !node ||
           fail_at(error, node->at, "the matrix sets `%s`, %s" HINT "remove it, or run in VMs",
                   node->key, keys->reason);
}

static bool check_clients(const Matrix *matrix, const Variant *variant, GError **error)
{
    int clients = 0;
    FOR_EACH (const Workload, workload, variant->workloads)
        FOR_EACH_VALUE (const int, count, workload->clients)
            /* A session of labrun's watches the checkpoints. */
            clients = MAX(clients, variant_server_connections(variant, *count) +
                                       (workload->warmup_checkpoints > 0));

    const Node *setting = variant_setting(variant, "postgres", "max_connections");
    int64_t allowed = DEFAULT_MAX_CONNECTIONS;
    if ((!setting || parse_integer(setting->text, &allowed)) && clients > allowed)
        return fail_at(error, (setting ?: node_get(matrix->document, "workloads"))->at,
                       "a workload needs %d connections, but the server of %s admits %d" HINT
                       "set `postgres: {max_connections: %d}`",
                       clients, variant->name, (int)allowed, clients);
    return true;
}

/* Each of these two settings is valid alone, so only a server that starts would refuse them. */
static bool check_wal_level(const Variant *variant, GError **error)
{
    const Node *postgres = node_get(variant->source, "postgres");
    const Node *level = node_get(postgres, "wal_level");
    const bool has_usual_senders = !node_get(postgres, "max_wal_senders") &&
                                   !node_misspells(postgres, "max_wal_senders") &&
                                   !variant->asked->build && variant->asked->initdb->len == 0;
    if (level && g_ascii_strcasecmp(level->text, "minimal") == 0 && has_usual_senders)
        return fail_at(error, level->at,
                       "with wal_level minimal, the server of %s does not start while it allows "
                       "WAL senders" HINT "add `max_wal_senders: 0`",
                       variant->name);
    return true;
}

static bool check_build(const Variant *variant, GError **error)
{
    const BuildSettings *build = variant->asked->build;
    if (build && !build_compiles_server(build) && variant->target_kind->boots)
        return fail_at(error, build->at,
                       "%s has extensions, but its `build` names no source of PostgreSQL" HINT
                       "add one; only --local builds extensions for a server that is installed",
                       variant->name);
    if (build && build_compiles_server(build) && variant->asked->bindir)
        return fail_at(error, build->at,
                       "%s has both `build` and `bindir`" HINT
                       "each of them names the server to run, so keep only one",
                       variant->name);
    const char *feature = build ? build_native_only_feature(build) : NULL;
    if (feature && platform_is_foreign(variant->platform))
        return fail_at(error, build->at,
                       "%s builds PostgreSQL with %s, which labrun cannot cross-compile for %s" HINT
                       "remove that option from `configure`, or run labrun on %s",
                       variant->name, feature, variant->platform->title, variant->platform->title);
    return !build || build_settings_check(build, error);
}

void variant_check_server(const Matrix *matrix, const Variant *variant, Mistakes *mistakes)
{
    check_build(variant, mistakes_next(mistakes));
    check_clients(matrix, variant, mistakes_next(mistakes));
    check_wal_level(variant, mistakes_next(mistakes));
    variant_check_pooler(variant, mistakes_next(mistakes));
}

/* Maps each server setting that some variant sets to the first Node that sets it. */
static GHashTable *settings_of_matrix(const Plan *plan)
{
    GHashTable *settings = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Variant, variant, plan->variants)
        FOR_EACH (const Pair, pair, variant->asked->postgres)
            if (!g_hash_table_contains(settings, pair->name))
                g_hash_table_insert(settings, pair->name,
                                    node_get(node_get(variant->source, "postgres"), pair->name));
    return settings;
}

static void note_override(Plan *plan, const Workload *workload, const char *setting)
{
    g_autofree char *name = g_strdup_printf("setting %s in %s", setting, workload->name);
    pairs_set(plan->conditions, name,
              workload->command ? "overridden by the workload's command"
                                : "overridden by the workload's script");
}

/* `what` makes the changes. A script's are reported at their own lines, and a command's `at` it. */
static void check_changes(Plan *plan, const Workload *workload, const GPtrArray *changes,
                          const char *what, Position at, Mistakes *mistakes)
{
    g_autoptr(GHashTable) settings = settings_of_matrix(plan);
    g_autoptr(GPtrArray) varied = matrix_varied_settings(plan->matrix);
    FOR_EACH (const ScriptName, change, changes) {
        const Node *setting = g_hash_table_lookup(settings, change->name);
        if (!setting)
            continue;
        if (!strings_contain(varied, change->name)) {
            note_override(plan, workload, change->name);
            continue;
        }
        g_autofree char *place = position_text(setting->at);
        const bool has_lines = !workload->command;
        error_set_at(mistakes_next(mistakes), has_lines ? (Position){at.file, change->line} : at,
                     "%s overrides %s, so it would not run with the value from %s" HINT
                     "set it either in the %s or in the matrix",
                     what, change->name, place, workload->command ? "command" : "script");
    }
}

static void check_script(Plan *plan, const Workload *workload, const Script *script,
                         Mistakes *mistakes)
{
    g_autoptr(GPtrArray) changes = script_changed_settings(script->text);
    check_changes(plan, workload, changes, "this script", (Position){script->path, 0}, mistakes);
}

/* The proofs see only labrun's own sessions, and so not what a driver sets in its. */
static void check_command(Plan *plan, const Workload *workload, Mistakes *mistakes)
{
    const CommandWorkload *command = workload->command;
    g_autoptr(GString) shell = g_string_new(command->text);
    FOR_EACH (const Pair, variable, workload->variables)
        g_string_append_printf(shell, "\n%s=%s", variable->name, variable->value);
    g_autoptr(GPtrArray) changes = program_changed_settings(shell->str);
    check_changes(plan, workload, changes, "this command", command->at, mistakes);

    FOR_EACH (const CommandFile, file, command->files) {
        /* What only the setup command reads is not measured. */
        if (command->setup && strstr(command->setup, file->name) && !strstr(shell->str, file->name))
            continue;
        size_t length;
        const char *data = g_bytes_get_data(file->contents, &length);
        g_autofree char *text = g_strndup(data ?: "", length);
        g_autoptr(GPtrArray) in_file = g_str_has_suffix(file->name, ".sql")
                                           ? script_changed_settings(text)
                                           : program_changed_settings(text);
        g_autofree char *what = g_strconcat("this command's file ", file->name, NULL);
        check_changes(plan, workload, in_file, what, command->at, mistakes);
    }
}

/* These settings decide how much WAL a real crash leaves, which is just what a recovery fixes. */
static void warn_of_fixed_wal(Plan *plan, const Workload *workload)
{
    g_autoptr(GPtrArray) varied = matrix_varied_settings(plan->matrix);
    FOR_EACH (const char, name, varied)
        if (streq(name, "max_wal_size") || streq(name, "checkpoint_timeout"))
            strings_add(plan->warnings,
                        "The workload %s replays the same WAL whatever %s is. To time more WAL, "
                        "raise its `transactions`.",
                        workload->name, name);
}

static void warn_of_unused_keys(Plan *plan, const Workload *workload)
{
    FOR_EACH (const Pair, key, workload->command->unused) {
        g_autofree char *warning = g_strdup_printf(
            "The command of the workload %s does not mention $%s, and so may ignore `%s`.",
            workload->name, key->value, key->name);
        strings_add_once(plan->warnings, warning);
    }
}

void plan_check_scripts(Plan *plan, Mistakes *mistakes)
{
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        if (workload->command) {
            warn_of_unused_keys(plan, workload);
            check_command(plan, workload, mistakes);
        }
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        if (workload->writes)
            warn_of_fixed_wal(plan, workload);
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        FOR_EACH (const Script, script, workload->scripts)
            if (script->text)
                check_script(plan, workload, script, mistakes);
}

static void warn_of_assertions(Plan *plan)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->build && build_has_assertions(variant->asked->build))
            g_ptr_array_add(names, variant->name);
    g_autofree char *list = strings_join(names, ", ");
    if (names->len)
        strings_add(plan->warnings,
                    "PostgreSQL is built with assertions in %s: they slow the server unevenly, so "
                    "its figures say little about a build without them.",
                    list);
}

static char *flags_of(const Variant *variant)
{
    const BuildSettings *build = variant->asked->build;
    return build && build_compiles_server(build) ? build_flags_text(build)
                                                 : g_strdup("its packager's flags");
}

static void warn_of_differing_flags(Plan *plan)
{
    const Variant *baseline = plan->variants->pdata[0];
    g_autoptr(GPtrArray) seen = list_new(g_free);
    g_ptr_array_add(seen, flags_of(baseline));
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autofree char *flags = flags_of(variant);
        if (strings_contain(seen, flags))
            continue;
        strings_add_once(seen, flags);
        strings_add(plan->warnings,
                    "The builds' flags differ: %s has %s, and %s has %s. A difference between "
                    "them may come from the flags, not from the source.",
                    baseline->name, (const char *)seen->pdata[0], variant->name, flags);
    }
}

/* Returns a hash that is equal for variants that differ only in settings that change nothing. */
static char *configuration_of(const Variant *variant)
{
    g_autoptr(Node) rest = node_copy(variant->source);
    for (const char *const *key = ARGV("cmdline", "append", "hugepages", "sysctl", "sysfs",
                                       "postgres", POSTGRES_CONF_KEY, "sysv_hugetlb", "sysv_lock",
                                       "segment_pages", "pooler", "pgbouncer", "workloads");
         *key; key++)
        node_remove(rest, *key);
    g_autofree char *rest_text = yaml_format(rest);

    g_autoptr(Digest) digest = digest_new();
    digest_add(digest, rest_text);
    digest_add_applied(digest, &variant->applied);
    FOR_EACH (const Workload, workload, variant->workloads)
        digest_add_workload(digest, workload);
    return digest_sha256(digest);
}

/* Equal variants are intended in an A/A test, but an override can also make them by accident. */
static void warn_of_duplicates(Plan *plan)
{
    g_autoptr(GPtrArray) names = pairs_new();
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autofree char *configuration = configuration_of(variant);
        const char *earlier = pairs_get(names, configuration);
        if (earlier)
            strings_add(plan->warnings,
                        "%s has the same configuration as %s: any difference between them is noise",
                        variant->name, earlier);
        else
            pairs_set(names, configuration, variant->name);
    }
}

static void warn_of_unequal_faults(Plan *plan)
{
    const Variant *faulted = NULL;
    const Variant *untouched = NULL;
    FOR_EACH (const Variant, variant, plan->variants) {
        if (variant->expected.segment_pages != SEGMENT_PAGES_DEFAULT)
            faulted = faulted ?: variant;
        else if (!variant->expected.segment_is_in_pool)
            untouched = untouched ?: variant;
    }
    if (faulted && untouched)
        strings_add(plan->warnings,
                    "%s faults its whole segment in as it starts, while %s does so as it runs%s. "
                    "To compare page sizes alone, give %s `segment_pages: base`.",
                    faulted->name, untouched->name,
                    untouched->expected.segment_on_thp ? ", and on THP by the kernel's setting"
                                                       : "",
                    untouched->name);
}

void plan_warn_of_variants(Plan *plan)
{
    warn_of_unequal_faults(plan);
    warn_of_assertions(plan);
    warn_of_differing_flags(plan);
    warn_of_duplicates(plan);
}

bool plan_check_carried_programs(const Plan *plan, GError **error)
{
    const Platform *platform = plan->platform;
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autofree char *user = g_strconcat("the variant ", variant->name, NULL);
        if (applied_preloads(&variant->applied) &&
            !carried_check(CARRIED_PRELOAD_LIBRARY, platform, user, error))
            return false;
        if (variant->asked->build &&
            !carried_check(CARRIED_EMULATION_LIBRARY, platform, user, error))
            return false;
    }
    FOR_EACH (const Workload, workload, plan->matrix->workloads)
        if (workload->kind == WORKLOAD_SERVER &&
            !carried_check(CARRIED_STOPWATCH, platform, "timing the server's start", error))
            return false;
    return plan->slice_ms == 0 || !plan->target_kind->slicing.shares_kernel ||
           carried_check(CARRIED_SLICER, platform, "running in slices", error);
}
