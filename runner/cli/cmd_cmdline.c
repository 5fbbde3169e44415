/* labrun cmdline check: what the kernel will make of a cmdline, and what is wrong with it. */
#include <stdio.h>

#include "base/json_values.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"
#include "kernel/cmdline_effect.h"
#include "target/vm/vm.h"
#include "yaml/lookup.h"

static GPtrArray *describe_findings(const GPtrArray *findings)
{
    GPtrArray *texts = list_new(g_free);
    FOR_EACH (const Finding, finding, findings) {
        g_autofree char *place = position_text(finding->at);
        strings_add(texts, "%s: %s" HINT "%s", place, finding->cause, finding->hint);
    }
    return texts;
}

static void note_dropped(const Cmdline *cmdline, GPtrArray *notes)
{
    g_autofree char *dropped = strings_join(cmdline->dropped, " ");
    if (*dropped)
        strings_add(notes, "left out, as each target boots in its own way: %s", dropped);
}

static void cap_largest_pages(CmdlineEffect *effect, const Platform *platform, int64_t memory_bytes,
                              GPtrArray *notes)
{
    for (Pool pool = POOL_1G; pool < POOL_COUNT; pool++) {
        const int64_t room = vm_room_for_pages(platform, pool, memory_bytes);
        if (effect->pages[pool] <= room)
            continue;
        strings_add(notes, "a VM with %s of memory has room for %s of %s, not %s",
                    format_size(memory_bytes).text, format_count(room, "page").text,
                    page_size_text(pool).text, format_integer(effect->pages[pool]).text);
        effect->pages[pool] = room;
    }
}

static void print_json(const Cmdline *cmdline, const PageSizes *sizes, const CmdlineEffect *effect,
                       const GPtrArray *problems, const GPtrArray *notes)
{
    json_t *pools = json_object();
    FOR_EACH_POOL (pool, sizes)
        json_object_set_new(pools, format_integer(pool_page_kb(pool)).text,
                            effect->pages[pool] == PAGES_AUTO ? json_null()
                                                              : json_integer(effect->pages[pool]));

    json_t *parameters = json_array();
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters)
        json_array_append_new(parameters, json_text(parameter->text));

    g_autoptr(json_t) document = json_document();
    json_object_set_new(document, "architecture",
                        json_text(platform_of(sizes->architecture)->name));
    json_object_set_new(document, "base_page_kb", json_integer(sizes->base_kb));
    json_object_set_new(document, "pools", pools);
    json_object_set_new(document, "default_page_size_kb",
                        json_integer(pool_page_kb(effect->default_pool)));
    json_object_set_new(document, "thp", json_text(effect->thp));
    json_object_set_new(document, "thp_anon", json_text(effect->thp_anon));
    json_object_set_new(document, "parameters", parameters);
    json_object_set_new(document, "dropped", json_texts(cmdline->dropped));
    json_object_set_new(document, "unjudged", json_texts(effect->unjudged));
    json_object_set_new(document, "problems", json_texts(problems));
    json_object_set_new(document, "notes", json_texts(notes));
    json_print(document);
}

static void print_text(const PageSizes *sizes, const CmdlineEffect *effect,
                       const GPtrArray *problems, const GPtrArray *notes)
{
    if (base_page_varies(platform_of(sizes->architecture)))
        printf("base page size           %s\n", format_size(sizes->base_kb * KIB).text);
    FOR_EACH_POOL (pool, sizes)
        printf("pages of %-15s %s\n", page_size_text(pool).text,
               effect->pages[pool] == PAGES_AUTO ? "auto: as many as the segment needs"
                                                 : format_integer(effect->pages[pool]).text);
    printf("default huge page size   %s\n", page_size_text(effect->default_pool).text);
    printf("transparent huge pages   %s\n", effect->thp ?: "not set: the kernel's own default");
    if (effect->thp_anon)
        printf("  overridden by size     %s\n", effect->thp_anon);
    g_autofree char *unjudged = strings_join(effect->unjudged, " ");
    if (*unjudged)
        printf("judged only by a boot    %s\n", unjudged);

    FOR_EACH (const char, problem, problems)
        printf("\nmistake: %s\n", problem);
    FOR_EACH (const char, note, notes)
        printf("\nnote: %s\n", note);
    if (problems->len == 0)
        printf("\nNo mistakes found%s.\n", *unjudged ? " in what was judged" : "");
}

static bool read_cmdline(const char *word, Cmdline *cmdline, GError **error)
{
    g_autofree char *path =
        streq(word, "-") ? g_strdup(word) : lookup_file(FILE_CMDLINE, word, ".", error);
    return path && cmdline_add_file(cmdline, path, error);
}

static const PageSizes *read_base_page(const Platform *platform, const char *text, GError **error)
{
    int64_t bytes;
    const PageSizes *sizes =
        parse_size(text, &bytes) && bytes % KIB == 0 ? page_sizes_of(platform, bytes / KIB) : NULL;
    g_autofree char *list = list_base_page_sizes(platform, SPELLING_SETTING);
    if (!sizes)
        error_set(error, ERROR_INPUT,
                  "--base-page: \"%s\" is not a base page size on %s" HINT "write %s%s", text,
                  platform->title, list, base_page_varies(platform) ? "" : ", or add --arch arm64");
    return sizes;
}

/* With no size given, only what is wrong with every size of base pages is a mistake. */
static const PageSizes *choose_page_sizes(const Platform *platform, const Cmdline *cmdline)
{
    const PageSizes *best =
        platform_is_foreign(platform) ? usual_page_sizes(platform) : controller_page_sizes();
    unsigned fewest = G_MAXUINT;
    g_autoptr(GPtrArray) choices = page_sizes_choices(best);
    FOR_EACH (const PageSizes, sizes, choices) {
        g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, sizes);
        if (effect.mistakes->len < fewest) {
            best = sizes;
            fewest = effect.mistakes->len;
        }
    }
    return best;
}

static void note_base_page(const Platform *platform, const PageSizes *sizes, GPtrArray *notes)
{
    g_autofree char *list = list_base_page_sizes(platform, SPELLING_SETTING);
    if (base_page_varies(platform))
        strings_add(notes,
                    "all of this holds for %s" HINT
                    "name the kernel's base page size with --base-page: %s",
                    sizes->title, list);
}

ExitCode command_cmdline_check(char *const *arguments, GError **error)
{
    g_autofree char *memory = NULL;
    g_autofree char *architecture = NULL;
    g_autofree char *base_page = NULL;
    const GOptionEntry options[] = {
        {"arch", 0, 0, G_OPTION_ARG_STRING, &architecture,
         "the kernel's architecture (this machine's)", "amd64|arm64"},
        {"base-page", 0, 0, G_OPTION_ARG_STRING, &base_page, "the size of its base pages, on arm64",
         "4kB|16kB|64kB"},
        {"memory", 0, 0, G_OPTION_ARG_STRING, &memory,
         "count only the pages of 1 GB and more that fit in such a VM", "SIZE"},
        {0},
    };
    const Usage usage = {
        .synopsis = "cmdline check FILE|NAME|-",
        .summary = "Says what the kernel will make of a cmdline, and what is wrong with it.",
        .options = options,
        .least_operands = 1,
        .most_operands = 1,
    };
    Format format = FORMAT_TEXT;
    g_auto(GStrv) operands = cli_parse(&usage, arguments, &format, error);
    if (!operands)
        return EXIT_BAD_INPUT;

    int64_t memory_bytes = 0;
    if (memory && !parse_size(memory, &memory_bytes)) {
        error_set(error, ERROR_INPUT,
                  "--memory: \"%s\" is not a size" HINT "write a number and a unit, such as 4GB",
                  memory);
        return EXIT_BAD_INPUT;
    }
    g_autoptr(Cmdline) cmdline = cmdline_new();
    const Platform *platform = platform_from_option(architecture, error);
    const PageSizes *sizes =
        platform && base_page ? read_base_page(platform, base_page, error) : NULL;
    if (!platform || (base_page && !sizes) || !read_cmdline(operands[0], cmdline, error))
        return EXIT_BAD_INPUT;
    if (!sizes)
        sizes = choose_page_sizes(platform, cmdline);

    g_auto(CmdlineEffect) effect = cmdline_effect(cmdline, sizes);
    g_autoptr(GPtrArray) problems = describe_findings(effect.mistakes);
    g_autoptr(GPtrArray) notes = describe_findings(effect.notes);
    note_dropped(cmdline, notes);
    if (cmdline->parameters->len == 0 && problems->len == 0)
        strings_add(notes, "the text gives no kernel parameter, so all of this is the default");
    if (!base_page)
        note_base_page(platform, sizes, notes);
    if (memory)
        cap_largest_pages(&effect, platform, memory_bytes, notes);

    if (format == FORMAT_JSON)
        print_json(cmdline, sizes, &effect, problems, notes);
    else
        print_text(sizes, &effect, problems, notes);
    return problems->len > 0 ? EXIT_INCOMPLETE : EXIT_DONE;
}
