#include "host/boot_method.h"

#include "base/asset.h"

#define LOAD_SECONDS 300

static bool kexec_arm(Shell *shell, const BootEntry *entry, GError **error)
{
    const RemoteCommand load = {
        .argv = SCRIPT("runner/host/kexec.sh", entry->kernel, entry->initramfs, entry->cmdline)};
    return shell_run(shell, "loading the kernel for kexec", &load, LOAD_SECONDS, error);
}

/* A loaded kernel lives in memory, so no later boot can find it. */
const BootMethod kexec_method = {"kexec", "kexec", kexec_arm, NULL};
