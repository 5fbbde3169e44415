/* Hosts as kinds of target: one kind measures a host's own system, and the other boots an image. */
#include "target/metal/metal.h"
#include "target/software.h"
#include "workload/precheck.h"

static void precheck_images(const TargetRequest *request, const Plan *plan, Mistakes *mistakes)
{
    g_autofree char *bindir = controller_bindir(NULL);
    precheck_packaged(plan, bindir, mistakes);
    FOR_EACH (const Variant, variant, plan->variants) {
        g_autoptr(Recipe) recipe = builds_recipe(plan, variant, NULL);
        if (!recipe || !recipe->base)
            continue;
        error_set_at(mistakes_next(mistakes), node_get(recipe->document, "base")->at,
                     "%s cannot boot an adopted disk, which no lock describes" HINT
                     "use a recipe without `base`, or set `system: own` in the host file",
                     request->host->name);
        return;
    }
}

/*
 * What the two kinds share. A server's firmware may well take ten times as long to boot as `pace`
 * says. sshd allows ten sessions on a connection: an instance takes two, and a pooler and the
 * slicer one each.
 */
#define ANY_HOST                                                                                   \
    .option = "host",                                                                              \
    .option_help = "reboot this declared host in place of VMs; several share the rounds",          \
    .takes_hosts = true, .boots = true,                                                            \
    .slicing = {.default_ms = 50,                                                                  \
                .most_instances = 4,                                                               \
                .most_with_poolers = 3,                                                            \
                .shares_kernel = true},                                                            \
    .pace = {.trial_seconds = 120,                                                                 \
             .gigabyte_page_seconds = 0.5,                                                         \
             .restart_seconds = 1,                                                                 \
             .measurement_seconds = 0.2,                                                           \
             .read_tps = 20000,                                                                    \
             .write_tps = 2000},                                                                   \
    .emulated_pace = {.trial_seconds = 70,                                                         \
                      .gigabyte_page_seconds = 4,                                                  \
                      .restart_seconds = 4,                                                        \
                      .measurement_seconds = 1.5,                                                  \
                      .read_tps = 1500,                                                            \
                      .write_tps = 200},                                                           \
    .memory_user = "server", .check_machine = host_check_machine, .open = host_open,               \
    .recover = host_recover

const TargetKind image_host_kind = {
    ANY_HOST,
    .name = "host-image",
    .words = {.json_name = "host",
              .description = "a host that booted the image",
              .emulated_subject = "The host was",
              .rerun_options = " --host NAME"},
    .runs_image = true,
    .inapplicable = {.ignored = ARGV("vm"),
                     .machine = "a host's hardware",
                     .reason = "which a host cannot",
                     .alternative = "run it in VMs"},
    .precheck = precheck_images,
};

const TargetKind host_kind = {
    ANY_HOST,
    .name = "host",
    .words = {.description = "a host",
              .emulated_subject = "The host was",
              .rerun_options = " --host NAME",
              .systems_differ = true},
    .with_image = &image_host_kind,
    .inapplicable = {.ignored = ARGV("image", "vm"),
                     .machine = "a host's own system",
                     .reason = "which a host's own system cannot",
                     .alternative = "run it in VMs, or vary `kernel`, `bindir` or `build`; a host "
                                    "that boots the image (`system: image`) can vary `image`"},
};
