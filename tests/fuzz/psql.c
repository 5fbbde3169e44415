/* A setup's script, as it is searched for the files that it reads. */
#include "harness.h"

#include "config/psql_script.h"

void fuzz(GBytes *input)
{
    g_autoptr(GArray) uses = psql_script_uses(input);
    size_t end_of_last_path = 0;
    FOR_EACH_VALUE (const PsqlUse, use, uses) {
        g_assert_true(use->start <= use->end && use->end <= g_bytes_get_size(input));
        if (use->kind > PSQL_SERVER_COPY)
            continue;
        /* A copy of the script replaces these paths one after the other. */
        g_assert_true(use->start >= end_of_last_path);
        end_of_last_path = use->end;
    }
}
