#include "target/vm/daemon.h"

#include <unistd.h>

#include "base/process.h"

bool daemon_check_uri(const char *uri, GError **error)
{
    return g_regex_match_simple("^qemu(\\+unix)?:///(system|session)(\\?.*)?\\z", uri, G_REGEX_RAW,
                                0) ||
           fail(error, ERROR_INPUT,
                "--connect %s is no QEMU daemon on this machine" HINT
                "give qemu:///system or qemu:///session; for another machine, run labrun there",
                uri);
}

bool daemon_check_plan(const Plan *plan, GError **error)
{
    FOR_EACH (const Variant, variant, plan->variants)
        if (variant->asked->vm.backing_kb == controller_page_sizes()->base_kb)
            return fail(error, ERROR_INPUT,
                        "%s asks for %s backing, which a libvirt daemon cannot be told" HINT
                        "leave out --connect, or `backing`",
                        variant->name, format_size(controller_page_sizes()->base_kb * KIB).text);
    return true;
}

char *daemon_security_labels(const char *capabilities)
{
    GString *labels = g_string_new(NULL);
    if (strstr(capabilities, "<model>dac</model>"))
        g_string_append_printf(labels,
                               "<seclabel type='static' model='dac' relabel='no'>"
                               "<label>+%u:+%u</label></seclabel>",
                               geteuid(), getegid());
    for (const char *const *model = ARGV("apparmor", "selinux"); *model; model++) {
        g_autofree char *element = g_strdup_printf("<model>%s</model>", *model);
        if (strstr(capabilities, element))
            g_string_append_printf(labels, "<seclabel type='none' model='%s'/>", *model);
    }
    return g_string_free(labels, false);
}
