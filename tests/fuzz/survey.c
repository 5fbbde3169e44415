/* What a host says of itself, and the judging of it. Nothing is contacted. */
#include "harness.h"

#include "host/host_checks.h"
#include "yaml/yaml_file.h"

#define HOST "{ssh: nobody@127.0.0.1, governor: performance, turbo: off, server_cpus: 0-1}"

void fuzz(GBytes *input)
{
    g_autoptr(Node) document = yaml_parse(HOST, (Position){"host.yaml", 1}, NULL);
    g_autoptr(HostSettings) host = host_settings_read(document, "host.yaml", NULL);
    g_autofree char *text = fuzz_string(input);
    g_autoptr(HostFacts) facts = host_facts_parse(text);
    g_assert_true(g_utf8_validate(facts->cmdline, -1, NULL));
    g_assert_cmpint(facts->memory_bytes, >=, 0);

    g_autoptr(GPtrArray) requirements = host_check(host, facts);
    g_assert_cmpuint(requirements->len, >, 0);
}
