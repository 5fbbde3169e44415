/* labrun doctor: says what this machine lacks, and how to fix it. */
#include <stdio.h>

#include "base/wait.h"
#include "cli/cli.h"
#include "target/vm/controller_checks.h"

static bool is_ready(const GPtrArray *checks)
{
    return requirements_are_met(checks, "this machine", NULL);
}

static void print_text(const GPtrArray *checks)
{
    requirements_print(checks);
    puts(is_ready(checks) ? "\nThis machine is ready to build images and run VMs."
                          : "\nThis machine is not ready. Each lack above has its fix below it.");
}

static void print_json(const GPtrArray *checks, Accel accel)
{
    g_autoptr(json_t) document = json_document();
    json_object_set_new(document, "ready", json_boolean(is_ready(checks)));
    json_object_set_new(document, "accelerator", json_text(accel_name(accel)));
    json_object_set_new(document, "checks", requirements_as_json(checks));
    json_print(document);
}

ExitCode command_doctor(char *const *arguments, GError **error)
{
    const Usage usage = {
        .synopsis = "doctor [OPTIONS]",
        .summary = "Says what this machine can and cannot do, with the fix for each lack. Exits "
                   "with 3 if it is not ready.",
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    Accel accel;
    if (!operands || !accel_choose(ACCEL_AUTO, &accel, error))
        return EXIT_NOT_READY;

    g_autoptr(GPtrArray) checks = controller_check(accel);
    if (!interrupt_check(error))
        return EXIT_NOT_READY;
    if (format == FORMAT_JSON)
        print_json(checks, accel);
    else
        print_text(checks);
    return is_ready(checks) ? EXIT_DONE : EXIT_NOT_READY;
}
