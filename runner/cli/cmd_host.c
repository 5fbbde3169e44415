/* labrun host add, host check and host restore: the commands for one declared machine. */
#include <stdio.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/message.h"
#include "base/requirements.h"
#include "base/wait.h"
#include "base/workspace.h"
#include "cli/cli.h"
#include "host/client_host.h"
#include "host/host_checks.h"
#include "host/image_boot.h"
#include "host/lease.h"
#include "host/own_system.h"
#include "yaml/yaml_file.h"

#define HOSTS_FOLDER "lab/hosts"

static GPtrArray *examine(const HostSettings *host, GError **error)
{
    g_autoptr(Workspace) workspace = workspace_open(error);
    if (!workspace)
        return NULL;
    progress("checking %s", host->name);
    g_autoptr(HostConnection) connection = host_connection_new(host, workspace->runtime);
    g_autoptr(HostFacts) facts =
        host_connect(connection, error) ? host_facts_read(connection, error) : NULL;
    if (!facts)
        return NULL;
    g_autoptr(GPtrArray) requirements = host_check(host, facts);
    if (!own_system_examine(connection, facts, requirements, error))
        return NULL;
    bmc_check(host, facts, requirements);
    g_autoptr(ClientHost) client =
        host->client ? client_host_open(connection, requirements, error) : NULL;
    if (host->client && !client)
        return NULL;
    if (host->system == SYSTEM_IMAGE && !host_runs_image(connection)) {
        image_check_secure_boot(facts, requirements);
        g_autoptr(Handover) handover = handover_read(connection, client, requirements, error);
        if (!handover)
            return NULL;
    }
    progress_clear();
    return interrupt_check(error) ? g_steal_pointer(&requirements) : NULL;
}

/* Returns whether the host is ready. */
static bool print_examination(const HostSettings *host, const GPtrArray *requirements,
                              Format format)
{
    const bool ready = requirements_are_met(requirements, host->name, NULL);
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = json_document();
        json_object_set_new(document, "host", json_text(host->name));
        json_object_set_new(document, "file", json_text(host->file));
        json_object_set_new(document, "ready", json_boolean(ready));
        json_object_set_new(document, "checks", requirements_as_json(requirements));
        json_print(document);
        return ready;
    }
    requirements_print(requirements);
    if (ready)
        printf("\n%s is ready. `labrun --host %s` reboots it for every trial.\n", host->name,
               host->name);
    else
        printf("\n%s is not ready. Its host file is %s.\n", host->name, host->file);
    return ready;
}

static bool check_name_is_free(const char *name, const char *file, GError **error)
{
    if (!g_regex_match_simple("^[[:alnum:]][\\w.-]{0,63}\\z", name, G_REGEX_RAW, 0) ||
        g_str_has_suffix(name, ".yaml"))
        return fail(error, ERROR_INPUT,
                    "\"%s\" cannot name a host" HINT "use letters, digits and . _ - only", name);
    return !file_exists(file) ||
           fail(error, ERROR_INPUT, "%s exists already" HINT "edit it, or choose another name",
                file);
}

static Node *declaration(const char *destination, char *const *options)
{
    const Position at = {"host add", 0};
    Node *document = node_new(NODE_MAP, at);
    node_set(document, "ssh", node_new_text(destination, at));
    if (!options)
        return document;
    Node *list = node_new(NODE_LIST, at);
    for (; *options; options++)
        g_ptr_array_add(list->children, node_new_text(*options, at));
    node_set(document, "ssh_options", list);
    return document;
}

/* The file holds the keys that the user gave, and then the example's other keys as comments. */
static bool write_host_file(const char *file, const Node *document, GError **error)
{
    g_autofree char *given = yaml_format(document);
    const char *other_keys = strstr(asset_text(HOSTS_FOLDER "/host.yaml.example"), "\n\n") + 1;
    g_autofree char *text =
        g_strconcat("# A machine that labrun may reboot.\n", given, other_keys, NULL);
    return folder_make(HOSTS_FOLDER, error) && file_write(file, text, error);
}

ExitCode command_host_add(char *const *arguments, GError **error)
{
    g_autofree char *option_line = NULL;
    const GOptionEntry entries[] = {
        {"ssh-options", 0, 0, G_OPTION_ARG_FILENAME, &option_line,
         "for ssh, as in --ssh-options='-p 2222'", "WORDS"},
        {0},
    };
    const Usage usage = {
        .synopsis = "host add NAME USER@ADDRESS [OPTIONS]",
        .summary = "Logs in, says what would work, and writes " HOSTS_FOLDER
                   "/NAME.yaml. Changes nothing on the host.",
        .options = entries,
        .least_operands = 2,
        .most_operands = 2,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;
    g_auto(GStrv) options = NULL;
    if (option_line && !g_shell_parse_argv(option_line, NULL, &options, error)) {
        g_prefix_error(error, "--ssh-options: ");
        error_reclassify(error, ERROR_INPUT);
        return EXIT_BAD_INPUT;
    }

    g_autofree char *file = g_strdup_printf(HOSTS_FOLDER "/%s.yaml", operands[0]);
    if (!check_name_is_free(operands[0], file, error))
        return EXIT_BAD_INPUT;
    g_autoptr(Node) document = declaration(operands[1], options);
    g_autoptr(HostSettings) host = host_settings_read(document, file, error);
    g_autoptr(GPtrArray) requirements = host ? examine(host, error) : NULL;
    if (!requirements || !write_host_file(file, document, error))
        return EXIT_NOT_READY;
    say("wrote %s", file);
    return print_examination(host, requirements, format) ? EXIT_DONE : EXIT_NOT_READY;
}

ExitCode command_host_check(char *const *arguments, GError **error)
{
    const Usage usage = {
        .synopsis = "host check NAME [OPTIONS]",
        .summary = "Says what would work on a declared host, and changes nothing. Exits "
                   "with 3 if it is not ready.",
        .least_operands = 1,
        .most_operands = 1,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    g_autoptr(HostSettings) host = operands ? host_settings_load(operands[0], error) : NULL;
    g_autoptr(GPtrArray) requirements = host ? examine(host, error) : NULL;
    return requirements && print_examination(host, requirements, format) ? EXIT_DONE
                                                                         : EXIT_NOT_READY;
}

ExitCode command_host_restore(char *const *arguments, GError **error)
{
    gboolean force = false;
    const GOptionEntry entries[] = {
        {"force", 0, 0, G_OPTION_ARG_NONE, &force,
         "also where another user or controller holds the host", NULL},
        {0},
    };
    const Usage usage = {
        .synopsis = "host restore NAME [OPTIONS]",
        .summary = "Undoes what a killed campaign changed on a host, reboots it as it was, "
                   "and unlocks it.",
        .options = entries,
        .least_operands = 1,
        .most_operands = 1,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    g_autoptr(HostSettings) host = operands ? host_settings_load(operands[0], error) : NULL;
    g_autoptr(Workspace) workspace = host ? workspace_open(error) : NULL;
    if (!workspace)
        return EXIT_BAD_INPUT;

    journal_replay_abandoned();
    g_autoptr(HostConnection) connection = host_connection_new(host, workspace->runtime);
    bool was_held;
    if (!lease_restore(connection, force, &was_held, error) ||
        !client_host_restore(connection, error))
        return EXIT_NOT_READY;
    progress_clear();
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = json_document();
        json_object_set_new(document, "host", json_text(host->name));
        json_object_set_new(document, "restored", json_boolean(was_held));
        json_object_set_new(document, "cmdline", json_text(connection->cmdline));
        json_print(document);
    } else {
        printf("%s %s, and runs with: %s\n", host->name,
               was_held ? "is restored" : "was held by no campaign", connection->cmdline);
    }
    return EXIT_DONE;
}
