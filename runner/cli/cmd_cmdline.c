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

static void cap_gigabyte_pages(CmdlineEffect *effect, int64_t memory_bytes, GPtrArray *notes)
{
    const int64_t room = vm_gigabyte_pages(memory_bytes);
    if (effect->pages[POOL_1G] <= room)
        return;
    strings_add(notes, "a VM with %s of memory has room for %s of 1 GB, not %s",
                format_size(memory_bytes).text, format_count(room, "page").text,
                format_integer(effect->pages[POOL_1G]).text);
    effect->pages[POOL_1G] = room;
}

static void print_json(const Cmdline *cmdline, const CmdlineEffect *effect,
                       const GPtrArray *problems, const GPtrArray *notes)
{
    json_t *pools = json_object();
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        json_object_set_new(pools, format_integer(pool_page_kb(pool)).text,
                            effect->pages[pool] == PAGES_AUTO ? json_null()
                                                              : json_integer(effect->pages[pool]));

    json_t *parameters = json_array();
    FOR_EACH (const KernelParameter, parameter, cmdline->parameters)
        json_array_append_new(parameters, json_text(parameter->text));

    g_autoptr(json_t) document = json_document();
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

static void print_text(const CmdlineEffect *effect, const GPtrArray *problems,
                       const GPtrArray *notes)
{
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        printf("pages of %s            %s\n", format_size(pool_page_kb(pool) * KIB).text,
               effect->pages[pool] == PAGES_AUTO ? "auto: as many as the segment needs"
                                                 : format_integer(effect->pages[pool]).text);
    printf("default huge page size   %s\n",
           format_size(pool_page_kb(effect->default_pool) * KIB).text);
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

ExitCode command_cmdline_check(char *const *arguments, GError **error)
{
    g_autofree char *memory = NULL;
    const GOptionEntry options[] = {
        {"memory", 0, 0, G_OPTION_ARG_STRING, &memory,
         "count only the 1 GB pages that fit in a VM of this size", "SIZE"},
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
    if (!read_cmdline(operands[0], cmdline, error))
        return EXIT_BAD_INPUT;

    g_auto(CmdlineEffect) effect = cmdline_effect(cmdline);
    g_autoptr(GPtrArray) problems = describe_findings(effect.mistakes);
    g_autoptr(GPtrArray) notes = describe_findings(effect.notes);
    note_dropped(cmdline, notes);
    if (cmdline->parameters->len == 0 && problems->len == 0)
        strings_add(notes, "the text gives no kernel parameter, so all of this is the default");
    if (memory)
        cap_gigabyte_pages(&effect, memory_bytes, notes);

    if (format == FORMAT_JSON)
        print_json(cmdline, &effect, problems, notes);
    else
        print_text(&effect, problems, notes);
    return problems->len > 0 ? EXIT_INCOMPLETE : EXIT_DONE;
}
