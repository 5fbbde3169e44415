#include "host/host_facts.h"

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"
#include "host/lease.h"

#define FACTS_SECONDS 300

HostFacts *host_facts_read(const HostConnection *connection, GError **error)
{
    const HostSettings *host = connection->host;
    const bool is_own = host->system == SYSTEM_OWN;
    const char *sets = is_own ? SETS_FOLDER : IMAGE_DATA_FOLDER "/" SETS_FOLDER;
    const RemoteCommand command = {.argv = SCRIPT("runner/host/host-facts.sh", host->bindir ?: "",
                                                  host->datadir, sets, LEASE_FOLDER,
                                                  is_own ? "own" : "image")};
    g_autofree char *output = shell_read(connection->own_shell, "reading the host's facts",
                                         &command, FACTS_SECONDS, error);
    return output ? host_facts_parse(output) : NULL;
}

static const char *text_of(GStringChunk *strings, const char *output, const char *prefix)
{
    g_autofree char *value = line_after(output, prefix);
    g_autofree char *valid = g_utf8_make_valid(value ?: "", -1);
    return g_string_chunk_insert(strings, valid);
}

static int64_t count_of(const char *output, const char *prefix)
{
    g_autofree char *text = line_after(output, prefix);
    int64_t count;
    return text && parse_integer(text, &count) && count >= 0 ? count : 0;
}

static int64_t bytes_of(const char *output, const char *prefix)
{
    const int64_t kb = count_of(output, prefix);
    return kb <= INT64_MAX / KIB ? kb * KIB : 0;
}

HostFacts *host_facts_parse(const char *output)
{
    GStringChunk *strings = g_string_chunk_new(KIB);
    HostFacts *facts = g_new(HostFacts, 1);
#define TEXT(name) .name = text_of(strings, output, #name "=")
    *facts = (HostFacts){
        TEXT(system),
        TEXT(suite),
        TEXT(architecture),
        TEXT(virtualization),
        TEXT(container),
        TEXT(firmware),
        TEXT(uuid),
        TEXT(cmdline),
        TEXT(release),
        TEXT(kernel),
        TEXT(initramfs),
        TEXT(missing_tools),
        TEXT(grub_folder),
        TEXT(grub_obstacle),
        TEXT(systemd_boot_folder),
        TEXT(systemd_boot_entry),
        TEXT(systemd_boot_obstacle),
        TEXT(secure_boot),
        TEXT(trusts_debian),
        TEXT(kexec_obstacle),
        TEXT(kexec),
        TEXT(pgbouncer),
        TEXT(nft),
        TEXT(apt),
        TEXT(sshd_by_hand),
        TEXT(locked_volume),
        TEXT(selinux),
        TEXT(pending_task),
        TEXT(own_pool),
        TEXT(postgres_at_boot),
        TEXT(passing_mount),
        TEXT(bindir),
        TEXT(server_user),
        TEXT(other_postgres),
        TEXT(datadir_obstacle),
        TEXT(datadir_mount),
        TEXT(datadir_is_new),
        TEXT(absent_mount),
        TEXT(holder),
        TEXT(cpus),
        TEXT(governors),
        TEXT(governor),
        TEXT(turbo_is_off),
        TEXT(turbo_switch),
        TEXT(turbo_feature),
        TEXT(gigabyte_pages),
        .ssh_sessions = count_of(output, "ssh_sessions="),
        .memory_bytes = bytes_of(output, "memory_kb="),
        .base_page_bytes = bytes_of(output, "base_page_kb="),
        .free_bytes = bytes_of(output, "free_kb="),
        .cached_bytes = bytes_of(output, "cached_kb="),
        .strings = strings,
    };
#undef TEXT
    return facts;
}

void host_facts_free(HostFacts *facts)
{
    g_string_chunk_free(facts->strings);
    g_free(facts);
}

const char *host_accelerator(const HostFacts *facts)
{
    if (streq(facts->virtualization, "qemu") || streq(facts->virtualization, "bochs"))
        return "emulated";
    return streq(facts->virtualization, "kvm") ? "kvm" : NULL;
}
