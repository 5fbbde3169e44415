/* Settings that read back as asked without taking effect, and the reverse. */
#include "suite.h"

#include "base/text.h"
#include "probe/settings_proof.h"

#define BLOCKS(name, count, shown)                                                                 \
    {                                                                                              \
        name, count, "8kB", "integer", "command line", shown, "", "16", "user"                     \
    }
#define NUMBER(name, value)                                                                        \
    {                                                                                              \
        name, value, "", "integer", "command line", value, "", "8", "user"                         \
    }
#define SWITCH(name, value)                                                                        \
    {                                                                                              \
        name, value, "", "bool", "command line", value, "", "on", "user"                           \
    }
#define SERVER(...) server_of((const ServerSetting[]){__VA_ARGS__, {0}})

static ServerSettings *server_of(const ServerSetting *rows)
{
    ServerSettings *settings = server_settings_new();
    for (; rows->name; rows++)
        g_array_append_val(settings->rows, *rows);
    return settings;
}

/* A proof of one check. `varied` is a list of names between spaces; a NULL `value` is not set. */
static GPtrArray *proof_of(const ServerSettings *settings, const char *name, const char *value,
                           const char *varied)
{
    g_autoptr(GPtrArray) applied = pairs_new();
    if (value)
        pairs_set(applied, name, value);
    g_auto(GStrv) words = g_strsplit(varied, " ", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(names, *word);
    GPtrArray *proof = proof_new();
    prove_settings(settings, &(SettingsRequest){applied, names, NULL}, proof);
    g_assert_cmpuint(proof->len, ==, 1);
    return proof;
}

static void assert_noted(const ServerSettings *settings, const char *name, const char *value,
                         const char *varied, const char *note)
{
    g_autoptr(GPtrArray) proof = proof_of(settings, name, value, varied);
    const Check *check = proof->pdata[0];
    g_assert_true(check->passed);
    g_assert_cmpstr(check->observed, ==, note);
}

/* `complaint` is NULL where the proof must hold. */
static void assert_proof(const ServerSettings *settings, const char *name, const char *value,
                         const char *varied, const char *complaint)
{
    g_autoptr(GPtrArray) proof = proof_of(settings, name, value, varied);
    const Check *check = proof->pdata[0];
    g_assert_cmpstr(check->passed ? NULL : check->observed, ==, complaint);
}

TEST(settings_proof, a_value_above_its_cap_is_not_in_effect)
{
    g_autoptr(ServerSettings) server = SERVER(
        BLOCKS("io_combine_limit", "32", "256kB"), BLOCKS("io_max_combine_limit", "16", "128kB"),
        NUMBER("max_parallel_workers_per_gather", "8"), NUMBER("max_parallel_workers", "12"),
        NUMBER("max_worker_processes", "8"), BLOCKS("shared_buffers", "2048", "16MB"),
        {"vacuum_buffer_usage_limit", "4096", "kB", "integer", "command line", "4MB", "", "",
         "user"});
    assert_proof(server, "io_combine_limit", "256kB", "io_combine_limit",
                 "capped by io_max_combine_limit = 128kB");
    assert_proof(server, "max_parallel_workers", "12", "max_parallel_workers",
                 "capped by max_worker_processes = 8");
    assert_proof(server, "vacuum_buffer_usage_limit", "4MB", "vacuum_buffer_usage_limit",
                 "capped at 12.5% of shared_buffers = 16MB");
    assert_noted(server, "max_parallel_workers", "12", "", "capped by max_worker_processes = 8");
    assert_proof(server, "max_parallel_workers_per_gather", "8", "max_parallel_workers_per_gather",
                 NULL);
}

TEST(settings_proof, a_factor_may_vary_the_limit_itself)
{
    g_autoptr(ServerSettings) server =
        SERVER(NUMBER("max_parallel_workers_per_gather", "4"), NUMBER("max_parallel_workers", "0"),
               SWITCH("autovacuum", "on"), SWITCH("track_counts", "off"));
    assert_proof(server, "max_parallel_workers_per_gather", "4", "max_parallel_workers", NULL);
    assert_proof(server, "max_parallel_workers_per_gather", "4",
                 "max_parallel_workers max_parallel_workers_per_gather",
                 "capped by max_parallel_workers = 0");
    assert_proof(server, "autovacuum", "on", "track_counts", NULL);
    assert_noted(server, "autovacuum", "on", "", "disabled by track_counts = off");
}

TEST(settings_proof, tuning_what_is_off_is_noted)
{
    g_autoptr(ServerSettings) server = SERVER(NUMBER("commit_delay", "50"), SWITCH("fsync", "off"));
    assert_noted(server, "commit_delay", "50", "", "disabled by fsync = off");
    assert_noted(server, "commit_delay", "50", "commit_delay", "disabled by fsync = off");
    assert_proof(server, "commit_delay", "60", "commit_delay", "50");
}

TEST(settings_proof, missing_jit_fails_only_a_level_that_asks_for_it)
{
    const char *cause = "unavailable, since the server has no JIT";
    g_autoptr(ServerSettings) server = SERVER(SWITCH("jit", "on"));
    server->lacks_jit = true;
    assert_proof(server, "jit", "on", "jit", cause);
    assert_noted(server, "jit", "on", "", cause);
    assert_noted(server, "jit", NULL, "jit", cause);
}

TEST(settings_proof, the_server_may_choose_only_where_it_was_asked_to)
{
    g_autoptr(ServerSettings) server = SERVER(
        {"io_max_concurrency", "64", "", "integer", "override", "64", "", "-1", "postmaster"},
        {"transaction_buffers", "32", "8kB", "integer", "override", "256kB", "", "0", "postmaster"},
        {"temp_file_limit", "1024", "kB", "integer", "database", "1MB", "", "-1", "superuser"});
    assert_proof(server, "io_max_concurrency", "-1", "", NULL);
    assert_proof(server, "transaction_buffers", "0", "", NULL);
    assert_proof(server, "transaction_buffers", "0kB", "", NULL);
    assert_proof(server, "transaction_buffers", "1MB", "", "256kB");
    assert_proof(server, "temp_file_limit", "-1", "", "1MB");
}

TEST(settings_proof, a_name_with_a_dot_is_custom_unless_it_was_meant_for_a_library)
{
    static const struct {
        const char *name, *complaint;
    } cases[] = {
        {"shop.region", NULL},
        {"log.level", NULL},
        {"hnsw.ef_serch", "no such setting; did you mean hnsw.ef_search?"},
        {"hnsw.quality", "no such setting"},
        {"cron.timezone", "pg_cron is not loaded; add it to shared_preload_libraries"},
        {"auto_explain.log_analyze",
         "auto_explain is not loaded; add it to shared_preload_libraries"},
        {"timescaldb.max_insert_batch_size", "no such library; did you mean timescaledb?"},
    };
    g_autoptr(ServerSettings) server = SERVER(NUMBER("hnsw.ef_search", "40"));
    strings_add_all(server->libraries, "lo", "pg_cron", "timescaledb", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        pairs_set(server->placeholders, cases[i].name, "1");
        assert_proof(server, cases[i].name, "1", "", cases[i].complaint);
    }
    assert_proof(server, "shop.region", "2", "", "1");
}
