#include "target/vm/hypervisor.h"

#include <dlfcn.h>
#include <libvirt/virterror.h>
#include <unistd.h>

#include "base/asset.h"
#include "base/cache.h"
#include "base/file.h"
#include "base/process.h"
#include "base/units.h"
#include "base/wait.h"
#include "target/vm/daemon.h"
#include "target/vm/reaper.h"

#define KEEP_ALIVE_SECONDS 15
#define KEEP_ALIVE_TRIES 8

static const char *value_of(const char *name, const char *const *values)
{
    for (; *values; values += 2)
        if (streq(values[0], name))
            return values[1];
    g_error("no value for {{%s}}", name);
}

char *template_fill(const char *template, const char *const *values)
{
    /* The pieces alternate: text, a name, text... */
    g_auto(GStrv) pieces = g_regex_split_simple("{{(\\w+)}}", template, 0, 0);
    GString *filled = g_string_new(NULL);
    for (unsigned i = 0; pieces[i]; i++) {
        g_autofree char *escaped =
            i % 2 ? g_markup_escape_text(value_of(pieces[i], values), -1) : NULL;
        g_string_append(filled, escaped ? escaped : pieces[i]);
    }
    return g_string_free(filled, false);
}

bool fail_libvirt(GError **error, ErrorKind kind, const char *action)
{
    /* Ctrl-C also reaches the programs that libvirt runs, and their failure is no news. */
    if (!interrupt_check(error))
        return false;
    error_set(error, kind, "cannot %s", action);
    return error_quote(error, virGetLastErrorMessage());
}

/* Errors reach the user through fail_libvirt; by default libvirt would print them too. */
static void keep_quiet(void *unused G_GNUC_UNUSED, virErrorPtr error G_GNUC_UNUSED)
{
}

/*
 * libvirt's warnings, such as that our domains are "tainted", go to stderr unless the environment
 * says otherwise. libguestfs makes libvirt read the environment before main, and the function
 * that reads it again is not public. If that function is ever removed, the warnings merely show.
 */
static void divert_log(const char *root)
{
    g_autofree char *outputs = g_strdup_printf("3:file:%s/libvirt.log", root);
    g_setenv("LIBVIRT_LOG_OUTPUTS", outputs, false);
    int (*read_environment)(void) = dlsym(RTLD_DEFAULT, "virLogSetFromEnv");
    if (read_environment)
        read_environment();
}

/* This thread lasts as long as the process, since the driver has no way to shut down. */
static void *run_event_loop(void *unused G_GNUC_UNUSED)
{
    while (virEventRunDefaultImpl() == 0)
        continue;
    return NULL;
}

static bool write_configuration(const char *root, GError **error)
{
    g_autofree char *folder = path_join(root, "etc");
    g_autofree char *path = path_join(folder, "qemu.conf");
    g_autofree char *text = template_fill(
        asset_text("runner/target/vm/qemu.conf"),
        ARGV("uid", format_integer(geteuid()).text, "gid", format_integer(getegid()).text));
    return folder_make(folder, error) && file_write(path, text, error);
}

/* libvirt takes seconds to learn what QEMU can do, so all campaigns share its cache of that. */
static bool share_capabilities(const char *root, GError **error)
{
    g_autofree char *facts = cache_kind_folder(CACHE_FACTS);
    g_autofree char *folder = path_join(root, "cache", "qemu");
    g_autofree char *link = path_join(folder, "capabilities");
    return folder_make(facts, error) && folder_make(folder, error) &&
           (symlink(facts, link) == 0 || fail_errno(error, "create", link));
}

static bool connect_to(Hypervisor *hypervisor, const char *uri, const char *action, GError **error)
{
    divert_log(hypervisor->root);
    virSetErrorFunc(NULL, keep_quiet);
    if (virEventRegisterDefaultImpl() != 0)
        return fail_libvirt(error, ERROR_NOT_READY, "start libvirt's event loop");
    g_thread_unref(g_thread_new("libvirt-events", run_event_loop, NULL));

    hypervisor->connection = virConnectOpen(uri);
    return hypervisor->connection || fail_libvirt(error, ERROR_NOT_READY, action);
}

static bool check_qemu(const Hypervisor *hypervisor, GError **error)
{
    g_autofree char *capabilities = virConnectGetDomainCapabilities(
        hypervisor->connection, NULL, hypervisor->platform->machine,
        hypervisor->platform->qemu_machine, hypervisor_domain_type(hypervisor), 0);
    return capabilities || fail_libvirt(error, ERROR_NOT_READY, "use QEMU through libvirt");
}

static bool embed_driver(Hypervisor *hypervisor, GError **error)
{
    if (!write_configuration(hypervisor->root, error) ||
        !share_capabilities(hypervisor->root, error))
        return false;

    g_autofree char *uri = g_strconcat("qemu:///embed?root=", hypervisor->root, NULL);
    Reaper *reaper = reaper_new(NULL);
    const bool usable = connect_to(hypervisor, uri, "start libvirt's QEMU driver", error) &&
                        check_qemu(hypervisor, error);
    reaper_stop_adopting(reaper);
    reaper_free(reaper);
    if (!usable && !interrupt_signal())
        error_append(error, HINT "`labrun doctor` says what this machine lacks");
    return usable;
}

static bool join_daemon(Hypervisor *hypervisor, const char *uri, GError **error)
{
    g_autofree char *action = g_strconcat("connect to ", uri, NULL);
    if (!folder_make(hypervisor->root, error))
        return false;
    if (!connect_to(hypervisor, uri, action, error) || !check_qemu(hypervisor, error))
        return !interrupt_signal() &&
               error_append(error, HINT "check that the daemon runs, and that you are in the group "
                                        "libvirt; or leave out --connect, and none is needed");
    /* Otherwise a call to a daemon that hangs would have no deadline. */
    virConnectSetKeepAlive(hypervisor->connection, KEEP_ALIVE_SECONDS, KEEP_ALIVE_TRIES);
    g_autofree char *capabilities = virConnectGetCapabilities(hypervisor->connection);
    if (!capabilities)
        return fail_libvirt(error, ERROR_NOT_READY, "ask the daemon what it can do");
    hypervisor->security_labels = daemon_security_labels(capabilities);
    return true;
}

Hypervisor *hypervisor_open(Workspace *workspace, const Platform *platform, Accel accel,
                            const char *uri, GError **error)
{
    g_autoptr(Hypervisor) hypervisor = g_new(Hypervisor, 1);
    *hypervisor = (Hypervisor){.platform = platform,
                               .accel = accel,
                               .journal = workspace->journal,
                               .root = path_join(workspace->runtime, "virt"),
                               .is_daemon = uri != NULL};
    const bool usable = uri ? join_daemon(hypervisor, uri, error) : embed_driver(hypervisor, error);
    return usable ? g_steal_pointer(&hypervisor) : NULL;
}

bool hypervisor_fail_to_start(const Hypervisor *hypervisor, GError **error)
{
    fail_libvirt(error, ERROR_FAILED, "start the VM");
    if (!hypervisor->is_daemon || interrupt_signal() ||
        virConnectIsAlive(hypervisor->connection) == 1)
        return false;
    error_reclassify(error, ERROR_NOT_READY);
    return error_append(error, HINT "the connection to libvirt's daemon is lost; see that it runs");
}

void hypervisor_close(Hypervisor *hypervisor)
{
    if (hypervisor->connection)
        virConnectClose(hypervisor->connection);
    g_free(hypervisor->root);
    g_free(hypervisor->security_labels);
    g_free(hypervisor);
}

const char *hypervisor_domain_type(const Hypervisor *hypervisor)
{
    return hypervisor->accel == ACCEL_KVM ? "kvm" : "qemu";
}
