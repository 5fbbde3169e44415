/* labrun clean: removes what killed runs left behind, and unused cache entries, on hosts too. */
#include <stdio.h>

#include "base/cache.h"
#include "base/journal.h"
#include "base/json_values.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "base/wait.h"
#include "cli/cli.h"
#include "host/host_cache.h"
#include "image/package_cache.h"

#define IDLE_SECONDS (30 * 24 * 3600)

/* For --all, 0 would not do: a file server's clock may be ahead of this machine's. */
static double idle_seconds_for(bool all)
{
    return all ? -G_MAXDOUBLE : IDLE_SECONDS;
}

static int64_t prune_cache(bool all)
{
    const double idle_seconds = idle_seconds_for(all);
    if (all) {
        g_autofree char *facts = cache_kind_folder(CACHE_FACTS);
        tree_remove(facts, NULL);
    }
    /* Images go first, since the package cache keeps the packages of the images that remain. */
    const int64_t images = cache_prune(CACHE_IMAGES, idle_seconds);
    return images + cache_prune(CACHE_DATA, idle_seconds) +
           cache_prune(CACHE_BUILDS, idle_seconds) + package_cache_prune(idle_seconds);
}

/* Adds an object to `pruned` for the host. */
static bool prune_host(const char *name, bool all, json_t *pruned, GError **error)
{
    g_autoptr(HostSettings) host = host_settings_load(name, error);
    int64_t freed;
    if (!host || !host_cache_prune(host, idle_seconds_for(all), &freed, error))
        return false;
    json_array_append_new(pruned,
                          json_pack("{s:o, s:o, s:I}", "host", json_text(host->name), "datadir",
                                    json_text(host->datadir), "freed_bytes", (json_int_t)freed));
    return true;
}

/* A host that the user has not named may well be off or in use, which is no failure. */
static bool prune_hosts(char *const *named, bool all, json_t *pruned, GError **error)
{
    for (char *const *name = named; name && *name; name++)
        if (!prune_host(*name, all, pruned, error))
            return false;
    g_autoptr(GPtrArray) files = named ? list_new(g_free) : host_cache_host_files();
    FOR_EACH (const char, file, files) {
        g_autoptr(GError) failure = NULL;
        if (prune_host(file, all, pruned, &failure))
            continue;
        if (!interrupt_check(error))
            return false;
        say_warning("a host was not cleaned: %s", failure->message);
    }
    return true;
}

static void print_hosts(const json_t *pruned)
{
    for (size_t i = 0; i < json_array_size(pruned); i++) {
        const json_t *host = json_array_get(pruned, i);
        printf("freed %s in %s on %s\n",
               format_size(json_integer_value(json_object_get(host, "freed_bytes"))).text,
               json_get_text(host, "datadir"), json_get_text(host, "host"));
    }
}

ExitCode command_clean(char *const *arguments, GError **error)
{
    gboolean all = false;
    g_auto(GStrv) hosts = NULL;
    const GOptionEntry entries[] = {
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "remove recently used cache entries too", NULL},
        {"host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &hosts,
         "clean only this host, and not this machine's cache; may be repeated", "NAME"},
        {0},
    };
    const Usage usage = {
        .synopsis = "clean [OPTIONS]",
        .summary = "Removes the VMs and files that killed runs left behind, and cache entries not "
                   "used for 30 days, here and on the hosts that campaigns have used. Results "
                   "stay, and so does what a running labrun uses.",
        .options = entries,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;

    const unsigned killed_runs = journal_replay_abandoned();
    const int64_t freed = hosts ? 0 : prune_cache(all);
    g_autoptr(json_t) pruned = json_array();
    if (!prune_hosts(hosts, all, pruned, error))
        return EXIT_NOT_READY;
    g_autofree char *cache = cache_folder();
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = json_document();
        json_object_set_new(document, "killed_runs", json_integer(killed_runs));
        json_object_set_new(document, "cache", json_text(cache));
        json_object_set_new(document, "freed_bytes", json_integer(freed));
        json_object_set(document, "hosts", pruned);
        json_print(document);
    } else {
        if (!hosts || killed_runs > 0)
            printf("cleaned up after %s\n", format_count(killed_runs, "killed run").text);
        if (!hosts)
            printf("freed %s in %s\n", format_size(freed).text, cache);
        print_hosts(pruned);
    }
    return EXIT_DONE;
}
