/* labrun clean: removes what killed runs left behind, and unused cache entries. */
#include <stdio.h>

#include "base/cache.h"
#include "base/journal.h"
#include "base/json_values.h"
#include "base/units.h"
#include "cli/cli.h"
#include "image/package_cache.h"

#define IDLE_SECONDS (30 * 24 * 3600)

static int64_t prune_cache(bool all)
{
    /* For --all, 0 would not do: a file server's clock may be ahead of this machine's. */
    const double idle_seconds = all ? -G_MAXDOUBLE : IDLE_SECONDS;
    if (all) {
        g_autofree char *facts = cache_kind_folder(CACHE_FACTS);
        tree_remove(facts, NULL);
    }
    /* Images go first, since the package cache keeps the packages of the images that remain. */
    const int64_t images = cache_prune(CACHE_IMAGES, idle_seconds);
    return images + cache_prune(CACHE_DATA, idle_seconds) +
           cache_prune(CACHE_BUILDS, idle_seconds) + package_cache_prune(idle_seconds);
}

ExitCode command_clean(char *const *arguments, GError **error)
{
    gboolean all = false;
    const GOptionEntry entries[] = {
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "remove recently used cache entries too", NULL},
        {0},
    };
    const Usage usage = {
        .synopsis = "clean [OPTIONS]",
        .summary = "Removes the VMs and files that killed runs left behind, and cache entries not "
                   "used for 30 days. Results stay, and so does what a running labrun uses.",
        .options = entries,
    };
    Format format;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;

    const unsigned killed_runs = journal_replay_abandoned();
    const int64_t freed = prune_cache(all);
    g_autofree char *cache = cache_folder();
    if (format == FORMAT_JSON) {
        g_autoptr(json_t) document = json_document();
        json_object_set_new(document, "killed_runs", json_integer(killed_runs));
        json_object_set_new(document, "cache", json_text(cache));
        json_object_set_new(document, "freed_bytes", json_integer(freed));
        json_print(document);
    } else {
        printf("cleaned up after %s\n", format_count(killed_runs, "killed run").text);
        printf("freed %s in %s\n", format_size(freed).text, cache);
    }
    return EXIT_DONE;
}
