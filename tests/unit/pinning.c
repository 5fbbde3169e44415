/* The choice of CPUs for `pin`, on machines that are laid out in a temporary folder. */
#include "base/file.h"
#include "kernel/cpu_choice.h"
#include "matrix_fixture.h"
#include "suite.h"
#include "target/local/local_pinning.h"

static const char *devices(void)
{
    return g_get_user_data_dir();
}

static void write_file(const char *name, const char *text)
{
    g_autofree char *path = path_join(devices(), name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_true(folder_make(folder, NULL) && g_file_set_contents(path, text, -1, NULL));
}

/* Gives each CPU of `list` that file. */
static void describe_cpus(const char *list, const char *file, const char *text)
{
    g_autoptr(GArray) cpus = cpu_list_parse(list);
    FOR_EACH_VALUE (const int, cpu, cpus) {
        g_autofree char *name = g_strdup_printf("system/cpu/cpu%d/%s", *cpu, file);
        write_file(name, text);
    }
}

static void add_core(const char *threads)
{
    describe_cpus(threads, "topology/thread_siblings_list", threads);
}

static cpu_set_t set_of(const char *list)
{
    cpu_set_t cpus;
    g_assert_true(cpu_set_parse(list, &cpus));
    return cpus;
}

static void assert_cpus(cpu_set_t cpus, const char *expected)
{
    g_autofree char *list = cpu_set_format(&cpus);
    g_assert_cmpstr(list, ==, expected);
}

static void assert_pinned(PinSettings asked, const char *allowed, const char *server,
                          const char *client)
{
    const cpu_set_t cpus = set_of(allowed);
    const Pinning pinning = pinning_choose(&asked, devices(), &cpus);
    assert_cpus(pinning.server, server);
    assert_cpus(pinning.client, client);
}

TEST(pinning, takes_one_thread_of_each_performance_core)
{
    add_core("0-1");
    add_core("2-3");
    add_core("4-5");
    write_file("cpu_atom/cpus", "6-9\n");
    assert_pinned((PinSettings){.chooses = true}, "0-9", "3,5", "1");
    assert_pinned((PinSettings){.chooses = true}, "6-9", "8-9", "6-7");
    assert_pinned((PinSettings){.chooses = true}, "2-3", "3", "3");
}

TEST(pinning, leaves_out_slow_cores_and_other_sockets)
{
    describe_cpus("0-3", "topology/physical_package_id", "0\n");
    describe_cpus("4-9", "topology/physical_package_id", "1\n");
    describe_cpus("0-6", "cpufreq/cpuinfo_max_freq", "4700000\n");
    describe_cpus("7-8", "cpufreq/cpuinfo_max_freq", "4900000\n");
    describe_cpus("9", "cpufreq/cpuinfo_max_freq", "3300000\n");
    describe_cpus("0-7,9", "cpu_capacity", "1024\n");
    describe_cpus("8", "cpu_capacity", "446\n");
    assert_pinned((PinSettings){.chooses = true}, "0-9", "6-7", "4-5");
}

TEST(pinning, named_cpus_outrank_the_choice)
{
    add_core("0,2");
    add_core("1,3");
    const cpu_set_t one = set_of("1");
    assert_pinned((PinSettings){.server = one}, "0-3", "1", "");
    assert_pinned((PinSettings){.chooses = true, .server = one}, "0-3", "1", "2");
    assert_pinned((PinSettings){.chooses = true, .client = one}, "0-3", "2", "1");
    assert_pinned((PinSettings){.chooses = true, .server = one, .client = one}, "0-3", "1", "1");
    assert_pinned((PinSettings){.chooses = true, .among = one}, "0-3", "1", "1");
}

TEST(pinning, second_threads_only_fill_a_shortfall)
{
    add_core("0-1");
    add_core("2-3");
    const cpu_set_t all = set_of("0-3");
    assert_cpus(cpus_choose(devices(), &all, 2), "1,3");
    assert_cpus(cpus_choose(devices(), &all, 3), "1-3");
    assert_cpus(cpus_choose(devices(), &all, 5), "0-3");
}

TEST(pinning, applies_only_to_this_machine)
{
    assert_refused("factors:\n  cpus: {a: {}, b: {server_cpus: 1}}", 2, "only under --local");
    assert_refused(ONE_LEVEL "client_cpus: 3-1", 2, "not a list of CPUs");
    g_autoptr(Plan) plan = plan_of(ONE_LEVEL "pin: true", NULL);
    g_assert_null(variant_at(plan, 0)->applied.server_cpus);
    g_assert_nonnull(strstr(plan->warnings->pdata[0], "`pin` applies only under --local"));
}
