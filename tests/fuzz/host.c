/* A host file. It is only read: nothing is contacted, and no command is run. */
#include "harness.h"

#include "config/host_file.h"

void fuzz(GBytes *input)
{
    g_autofree char *path = fuzz_file("host.yaml", input);
    g_autoptr(GError) error = NULL;
    g_autoptr(HostSettings) host = host_settings_load(path, &error);
    assert_result_or_refusal(host != NULL, error);
    if (!host)
        return;
    g_assert_true(*host->ssh && *host->ssh != '-'); /* or ssh would take it for an option */
    g_assert_true(g_path_is_absolute(host->datadir));
}
