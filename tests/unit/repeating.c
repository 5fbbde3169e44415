/* Which failures of pgbench stop a variant. */
#include "suite.h"

#include "workload/pgbench.h"

#define PROCESSED(count) "number of transactions actually processed: " #count "\n"
#define LOGGED(code, text) "2026-01-02 03:04:05.678 UTC [4321] " code " " text "\n"

TEST(repeating, only_a_mistake_stops_a_variant)
{
    static const struct {
        const char *out, *log;
        int exit_code;
        bool will_repeat;
    } cases[] = {
        {"", "", 1, true},
        {"", LOGGED("53300", "FATAL:  sorry, too many clients already"), 1, true},
        {PROCESSED(90), LOGGED("42703", "ERROR:  column \"x\" does not exist"), 2, true},
        {PROCESSED(0), LOGGED("22012", "ERROR:  division by zero"), 2, true},
        {PROCESSED(90), LOGGED("22012", "ERROR:  division by zero"), 2, false},
        {PROCESSED(0), LOGGED("40P01", "ERROR:  deadlock detected"), 2, false},
        {PROCESSED(0), LOGGED("57014", "ERROR:  canceling statement"), 2, false},
        {PROCESSED(0), LOGGED("53200", "ERROR:  out of memory"), 2, false},
        {PROCESSED(90), LOGGED("00000", "LOG:  statement: SELECT '[1] 42601 ERROR:'"), 2, false},
        {PROCESSED(0), "", 0, false},
        {"", "", 137, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DriverResult result = {
            .output = {cases[i].exit_code, (char *)cases[i].out, (char *)""}};
        if (pgbench_driver.will_repeat(&result, cases[i].log) != cases[i].will_repeat)
            g_test_fail_printf("case %zu", i);
    }
}
