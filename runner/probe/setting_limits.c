#include "probe/setting_limits.h"

#include <math.h>

#include "base/text.h"

/* PostgreSQL applies these limits where it uses a value, so no view shows them. */

typedef struct {
    const char *setting;
    const char *limit;
    double share; /* the share of the limit that the setting can reach */
} Cap;

static const Cap caps[] = {
    {"io_combine_limit", "io_max_combine_limit", 1},
    {"max_parallel_workers_per_gather", "max_parallel_workers", 1},
    {"max_parallel_workers_per_gather", "max_worker_processes", 1},
    {"max_parallel_maintenance_workers", "max_parallel_workers", 1},
    {"max_parallel_maintenance_workers", "max_worker_processes", 1},
    {"max_parallel_workers", "max_worker_processes", 1},
    {"max_logical_replication_workers", "max_worker_processes", 1},
    {"max_sync_workers_per_subscription", "max_logical_replication_workers", 1},
    {"max_parallel_apply_workers_per_subscription", "max_logical_replication_workers", 1},
    {"autovacuum_max_workers", "autovacuum_worker_slots", 1},
    {"autovacuum_max_parallel_workers", "max_parallel_workers", 1},
    {"vacuum_freeze_min_age", "autovacuum_freeze_max_age", 0.5},
    {"vacuum_freeze_table_age", "autovacuum_freeze_max_age", 0.95},
    {"vacuum_multixact_freeze_min_age", "autovacuum_multixact_freeze_max_age", 0.5},
    {"vacuum_multixact_freeze_table_age", "autovacuum_multixact_freeze_max_age", 0.95},
    {"vacuum_buffer_usage_limit", "shared_buffers", 0.125},
    {"min_wal_size", "max_wal_size", 1},
};

/* Each field is a pattern for NAME=VALUE, with the value as in pg_settings. */
typedef struct {
    const char *setting;
    const char *disabled_by;
} Dependency;

/* These settings ask for a feature, and act as another value where the feature cannot work. */
static const struct {
    Dependency dependency;
    const char *effect;
} features[] = {
    {{"autovacuum=on", "track_counts=off"}, "off"},
    {{"jit=on", "jit_above_cost=-1"}, "off"},
    {{"enable_parallel_hash=on", "enable_hashjoin=off"}, "off"},
    {{"synchronous_commit=remote_*", "synchronous_standby_names="}, "on"},
};

/* These settings tune a feature, and do nothing where the feature is off. */
static const Dependency tunings[] = {
    {"jit_*", "jit=off"},
    {"autovacuum_vacuum_*_factor=*", "autovacuum=off"},
    {"autovacuum_vacuum_*threshold=*", "autovacuum=off"},
    {"autovacuum_analyze_*", "autovacuum=off"},
    {"autovacuum_naptime=*", "autovacuum=off"},
    {"autovacuum_vacuum_*_factor=*", "track_counts=off"},
    {"autovacuum_vacuum_*threshold=*", "track_counts=off"},
    {"autovacuum_analyze_*", "track_counts=off"},
    {"autovacuum_naptime=*", "track_counts=off"},
    {"io_*worker*=*", "io_method=sync"},
    {"io_*worker*=*", "io_method=io_uring"},
    {"commit_delay=*", "fsync=off"},
    {"wal_sync_method=*", "fsync=off"},
    {"backend_flush_after=*", "fsync=off"},
    {"bgwriter_flush_after=*", "fsync=off"},
    {"checkpoint_flush_after=*", "fsync=off"},
    {"bgwriter_lru_multiplier=*", "bgwriter_lru_maxpages=0"},
    {"wal_log_hints=*", "data_checksums=on"},
    {"archive_command=*", "archive_mode=off"},
    {"archive_library=*", "archive_mode=off"},
    {"geqo_*", "geqo=off"},
    {"enable_parallel_*", "max_parallel_workers_per_gather=0"},
    {"parallel_*_cost=*", "max_parallel_workers_per_gather=0"},
};

/* The limit takes ownership of both strings. */
static SettingLimit *limit_new(char *cause, char *effect, bool misnames_level)
{
    SettingLimit *limit = g_new(SettingLimit, 1);
    limit->cause = cause;
    limit->effect = effect;
    limit->misnames_level = misnames_level;
    return limit;
}

void setting_limit_free(SettingLimit *limit)
{
    g_free(limit->cause);
    g_free(limit->effect);
    g_free(limit);
}

static SettingLimit *find_lowest_cap(const ServerSettings *settings, const ServerSetting *setting)
{
    const Cap *lowest = NULL;
    double effect = setting_number(setting, setting->setting);
    for (const Cap *cap = caps; cap < caps + G_N_ELEMENTS(caps); cap++) {
        const ServerSetting *limit =
            streq(cap->setting, setting->name) ? server_setting(settings, cap->limit) : NULL;
        const double most = limit ? floor(cap->share * setting_number(setting, limit->shown)) : NAN;
        if (most < effect) {
            effect = most;
            lowest = cap;
        }
    }
    if (!lowest)
        return NULL;
    const char *shown = server_setting(settings, lowest->limit)->shown;
    char *cause = lowest->share < 1 ? g_strdup_printf("capped at %g%% of %s = %s",
                                                      100 * lowest->share, lowest->limit, shown)
                                    : g_strdup_printf("capped by %s = %s", lowest->limit, shown);
    return limit_new(cause, g_strdup_printf("%.0f", effect), true);
}

static bool matches(const char *pattern, const ServerSetting *setting)
{
    g_autofree char *assignment = g_strconcat(setting->name, "=", setting->setting, NULL);
    return g_pattern_match_simple(pattern, assignment);
}

/* Returns the dependency's other setting if that disables `setting`, and otherwise NULL. */
static const ServerSetting *find_disabler(const ServerSettings *settings,
                                          const ServerSetting *setting,
                                          const Dependency *dependency)
{
    g_autofree char *name =
        g_strndup(dependency->disabled_by, strcspn(dependency->disabled_by, "="));
    const ServerSetting *other =
        matches(dependency->setting, setting) ? server_setting(settings, name) : NULL;
    return other && matches(dependency->disabled_by, other) ? other : NULL;
}

static char *describe_disabler(const ServerSetting *other)
{
    return g_strdup_printf("disabled by %s = %s", other->name, *other->shown ? other->shown : "''");
}

SettingLimit *setting_find_limit(const ServerSettings *settings, const ServerSetting *setting)
{
    if (settings->lacks_jit && matches("jit*", setting)) {
        const bool is_switch = streq(setting->name, "jit");
        return limit_new(g_strdup("unavailable, since the server has no JIT"),
                         g_strdup(is_switch ? "off" : NO_EFFECT), is_switch);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        const ServerSetting *other = find_disabler(settings, setting, &features[i].dependency);
        if (other)
            return limit_new(describe_disabler(other), g_strdup(features[i].effect), false);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tunings); i++) {
        const ServerSetting *other = find_disabler(settings, setting, &tunings[i]);
        if (other)
            return limit_new(describe_disabler(other), g_strdup(NO_EFFECT), false);
    }
    return find_lowest_cap(settings, setting);
}
