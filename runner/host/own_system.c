#include "host/own_system.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/requirements.h"
#include "base/text.h"
#include "base/units.h"
#include "host/host_checks.h"
#include "host/host_install.h"
#include "host/secure_boot.h"
#include "plan/pooler_checks.h"

#define COMMAND_SECONDS 120
#define REASSERT_SECONDS 1200
#define LISTEN_SCRIPT "runner/host/listen.sh"
#define MM_FOLDER "/sys/kernel/mm/"

/* A server and its client take a session each, as do a pooler, the slicer and a hook. */
#define LEAST_SESSIONS 4
#define USUAL_SESSIONS 10
#define SESSIONS_FIX "set `MaxSessions 10` in the host's sshd_config, and reload sshd"

/*
 * systemd-sysctl reads this credential last, from version 252 on, and a key with a dash and no
 * value cancels the earlier ones. With 1 GB pages, the host's own count could take all its memory.
 */
#define IGNORE_OWN_POOL "systemd.set_credential=sysctl.extra:-vm.nr_hugepages"
/* A boot without SELinux leaves files with no label, so the next one relabels all and reboots. */
#define KEEP_SELINUX "security=selinux"
#define RELABELS "so that its next boot would relabel every file"

static void check_sessions(const HostFacts *facts, GPtrArray *requirements)
{
    if (facts->ssh_sessions == 0 || facts->ssh_sessions >= USUAL_SESSIONS)
        return;
    const bool is_too_few = facts->ssh_sessions < LEAST_SESSIONS;
    requirements_add(requirements, is_too_few ? REQUIREMENT_LACKING : REQUIREMENT_LIMITED,
                     "sessions", SESSIONS_FIX,
                     "sshd allows only %s on a connection, too few for %s",
                     format_count(facts->ssh_sessions, "session").text,
                     is_too_few ? "a trial" : "slices of four variants");
}

void own_system_check(const HostSettings *host, const HostFacts *facts, GPtrArray *requirements)
{
    /* A host that boots images still passes through its own system, but measures nothing there. */
    const bool is_measured = host->system == SYSTEM_OWN;
    if (is_measured)
        check_sessions(facts, requirements);
    if (is_measured && *facts->own_pool)
        requirements_add(requirements, REQUIREMENT_MET, "huge pages", NULL,
                         "%s sets a pool, which test boots go without", facts->own_pool);
    if (is_measured && *facts->selinux)
        requirements_add(requirements, REQUIREMENT_MET, "SELinux", NULL,
                         "it is on, and stays on in test boots");
    if (*facts->pending_task)
        requirements_add(requirements, REQUIREMENT_LACKING, "next boot",
                         "reboot the host once, and let it finish",
                         "%s makes the next boot do work of its own and then reboot",
                         facts->pending_task);
    if (*facts->postgres_at_boot && !*facts->other_postgres && !host->allow_other_postgres)
        requirements_add(requirements, REQUIREMENT_LACKING, "other PostgreSQL",
                         "disable that server, or set `allow_other_postgres: true`",
                         "%s starts someone's server at every boot", facts->postgres_at_boot);
    if (*facts->passing_mount)
        requirements_add(requirements, REQUIREMENT_LACKING, "data's disk",
                         "put the data on a disk that /etc/fstab mounts",
                         "%s is on %s, which a reboot would leave empty", host->datadir,
                         facts->passing_mount);
}

static bool is_greeted_at(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    g_auto(Fd) fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct pollfd answer = {.fd = fd, .events = POLLIN};
    char first;
    return fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
           poll(&answer, 1, COMMAND_SECONDS * 1000) == 1 && read(fd, &first, 1) == 1;
}

/* sshd answers a forbidden socket just as it does a dead one, so only a live one can tell. */
static bool check_forwarding(Shell *shell, GPtrArray *requirements, GError **error)
{
    const char *what = "trying a forwarded socket";
    g_autofree char *token = random_token(8);
    g_autofree char *remote = g_strconcat("/tmp/labrun-check-", token, NULL);
    const RemoteCommand start = {.argv = SCRIPT(LISTEN_SCRIPT, "open", remote)};
    g_autofree char *answer = shell_read(shell, what, &start, COMMAND_SECONDS, error);
    g_autofree char *process = answer ? line_after(answer, "process=") : NULL;
    if (!process)
        return answer != NULL;

    g_autofree char *remote_socket = path_join(remote, "socket");
    g_autofree char *folder = shell_forward_socket(shell, remote_socket, error);
    if (!folder)
        return false;
    g_autofree char *near_socket = path_join(folder, "socket");
    const bool works = is_greeted_at(near_socket);
    requirements_add(requirements, works ? REQUIREMENT_MET : REQUIREMENT_LACKING, "forwarding",
                     "for this user, set `DisableForwarding no`, `AllowTcpForwarding local`, "
                     "`AllowStreamLocalForwarding local` and `PermitOpen any` in sshd_config, and "
                     "remove `restrict` and `no-port-forwarding` from the key in authorized_keys",
                     "sshd %s Unix sockets, by which labrun reaches the server",
                     works ? "forwards" : "does not forward");
    const RemoteCommand stop = {.argv = SCRIPT(LISTEN_SCRIPT, "close", remote, process)};
    return shell_run(shell, what, &stop, COMMAND_SECONDS, error) && interrupt_check(error);
}

static void check_room(const HostConnection *connection, const HostFacts *facts,
                       GPtrArray *requirements)
{
    const BootMethod *method = host_boot_method(connection->host, facts);
    const BootEntry own = {facts->kernel, facts->initramfs, "", facts};
    g_autoptr(GError) error = NULL;
    if (!method || !*own.kernel || !*own.initramfs ||
        test_boot_check_room(method, connection->own_shell, &own, &error))
        return;
    g_auto(GStrv) parts = g_strsplit(error->message, HINT, 2);
    requirements_add(requirements, REQUIREMENT_LACKING, "boot's room",
                     parts[1] ?: "check the host again", "%s", parts[0]);
}

bool own_system_examine(const HostConnection *connection, const HostFacts *facts,
                        GPtrArray *requirements, GError **error)
{
    own_system_check(connection->host, facts, requirements);
    if (*facts->missing_tools)
        return true;
    check_room(connection, facts, requirements);
    return connection->host->system == SYSTEM_IMAGE ||
           check_forwarding(connection->shell, requirements, error);
}

static bool turns_selinux_off(const KernelParameter *parameter)
{
    if (streq(parameter->name, "selinux"))
        return streq(parameter->value, "0");
    return (streq(parameter->name, "security") || streq(parameter->name, "lsm")) &&
           !strstr(parameter->value ?: "", "selinux");
}

bool own_system_check_plan(const HostSettings *host, const HostFacts *facts, const Plan *plan,
                           GError **error)
{
    const int64_t each = plan_has_pooler(plan) ? 3 : 2;
    const int64_t sessions = MIN(each * plan_instance_count(plan) + 2, USUAL_SESSIONS);
    if (facts->ssh_sessions > 0 && facts->ssh_sessions < sessions)
        return fail(error, ERROR_NOT_READY,
                    "this campaign needs %s on one connection, and the sshd of %s allows %s" HINT
                        SESSIONS_FIX,
                    format_count(sessions, "session").text, host->name,
                    format_integer(facts->ssh_sessions).text);

    FOR_EACH (const Variant, variant, plan->variants)
        FOR_EACH (const KernelParameter, parameter, variant->asked->cmdline->parameters)
            if (*facts->selinux && turns_selinux_off(parameter))
                return fail(error, ERROR_NOT_READY,
                            "%s turns the SELinux of %s off with %s, " RELABELS HINT
                            "leave that parameter out; enforcing=0 does no such harm",
                            variant->name, host->name, parameter->text);
    return true;
}

static bool check_has_selinux(const HostSettings *host, const Image *image, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    g_autofree char *boot =
        workspace ? extract_from_disk(workspace, image->disk, "/boot", error) : NULL;
    if (!boot)
        return false;
    g_autofree char *path = g_strconcat(boot, "/config-", image->kernel_release, NULL);
    g_autofree char *config = file_read_text(path, NULL);
    return (config && strstr(config, "\nCONFIG_SECURITY_SELINUX=y\n")) ||
           fail(error, ERROR_NOT_READY,
                "Linux %s has no SELinux, which %s uses, " RELABELS HINT
                "build the kernel with CONFIG_SECURITY_SELINUX=y",
                image->kernel_release, host->name);
}

bool own_system_check_kernel(const HostConnection *connection, const HostFacts *facts,
                             const Image *image, GError **error)
{
    return secure_boot_check(connection, facts, image->kernel, image->kernel_release, error) &&
           (!*facts->selinux || check_has_selinux(connection->host, image, error));
}

char *own_system_parameters(const HostFacts *facts, const char *of_variant)
{
    return g_strconcat(*facts->own_pool ? IGNORE_OWN_POOL " " : "",
                       *facts->selinux ? KEEP_SELINUX " " : "", of_variant, NULL);
}

GPtrArray *files_set_by_cmdline(const Variant *variant)
{
    g_autoptr(Cmdline) cmdline = cmdline_new();
    cmdline_add_line(cmdline, variant->applied.cmdline, (Position){variant->name, 0}, NULL);
    g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, variant->page_sizes);

    GPtrArray *files = pairs_new();
    FOR_EACH_POOL (pool, variant->page_sizes) {
        const ShortText kb = format_integer(pool_page_kb(pool));
        g_autofree char *count =
            g_strdup_printf(MM_FOLDER "hugepages/hugepages-%skB/nr_hugepages", kb.text);
        g_autofree char *surplus =
            g_strdup_printf(MM_FOLDER "hugepages/hugepages-%skB/nr_overcommit_hugepages", kb.text);
        pairs_set(files, count, effect.by_node[pool] ?: format_integer(effect.pages[pool]).text);
        pairs_set(files, surplus, "0");
    }
    if (effect.thp)
        pairs_set(files, MM_FOLDER "transparent_hugepage/enabled", effect.thp);
    if (effect.shmem_thp)
        pairs_set(files, MM_FOLDER "transparent_hugepage/shmem_enabled", effect.shmem_thp);
    FOR_EACH (const Pair, file, variant->expected.kernel_files)
        if (!pairs_get(variant->applied.kernel_files, file->name))
            pairs_set(files, file->name, file->value);
    return files;
}

bool own_system_reassert(const HostConnection *connection, const Variant *variant, GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/host/reassert.sh"), "sh",
                    "/sys/devices/system/node", NULL);
    g_autoptr(GPtrArray) files = files_set_by_cmdline(variant);
    FOR_EACH (const Pair, file, files)
        strings_add_all(argv, file->name, file->value, NULL);
    const RemoteCommand reassert = {.argv = argv_of(argv)};
    g_autofree char *report = shell_read(connection->shell, "restoring what the cmdline set",
                                         &reassert, REASSERT_SECONDS, error);
    g_auto(GStrv) lines = g_strsplit(report ?: "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "changed="))
            say("the start-up of %s set %s, and labrun has set it back", connection->host->name,
                *line + strlen("changed="));
    return report != NULL;
}
