#include "probe/facts.h"

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"

#define READ_SECONDS 120
#define HASH_SECONDS 300
/* Filling a large pool of huge pages can take the kernel minutes. */
#define WRITE_SECONDS 900

bool kernel_files_write(Shell *shell, const GPtrArray *kernel_files, GError **error)
{
    if (kernel_files->len == 0)
        return true;
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/probe/write-files.sh"), "sh", NULL);
    FOR_EACH (const Pair, file, kernel_files)
        strings_add_all(argv, file->name, file->value, NULL);
    return shell_run(shell, "applying sysctl and sysfs", &(RemoteCommand){.argv = argv_of(argv)},
                     WRITE_SECONDS, error);
}

Process *facts_ask(Shell *shell, const char *datadir, const GPtrArray *kernel_files, GError **error)
{
    g_autoptr(GPtrArray) argv = list_new(g_free);
    strings_add_all(argv, "sh", "-c", asset_text("runner/probe/read-facts.sh"), "sh", datadir ?: "",
                    NULL);
    FOR_EACH (const Pair, file, kernel_files)
        strings_add(argv, "%s", file->name);
    return shell_start(shell, &(RemoteCommand){.argv = argv_of(argv)}, error);
}

Facts *facts_await(Shell *shell, Process *asked, GError **error)
{
    const char *what = "reading the kernel's state";
    g_auto(Output) output = {0};
    if (!shell_finish(shell, asked, what, READ_SECONDS, &output, error) ||
        !output_check(&output, what, error))
        return NULL;
    return facts_parse(output.out);
}

Facts *facts_read(Shell *shell, const char *datadir, const GPtrArray *kernel_files, GError **error)
{
    g_autoptr(Process) asked = facts_ask(shell, datadir, kernel_files, error);
    return asked ? facts_await(shell, asked, error) : NULL;
}

Process *facts_ask_server_sha256(Shell *shell, const char *datadir, GError **error)
{
    const RemoteCommand command = {.argv = SCRIPT("runner/probe/hash-server.sh", datadir)};
    return shell_start(shell, &command, error);
}

char *facts_await_server_sha256(Shell *shell, Process *asked, GError **error)
{
    const char *what = "reading the server's checksum";
    g_auto(Output) output = {0};
    if (!shell_finish(shell, asked, what, HASH_SECONDS, &output, error) ||
        !output_check(&output, what, error))
        return NULL;
    return g_strndup(output.out, strcspn(output.out, " "));
}

Facts *facts_parse(const char *output)
{
    Facts *facts = g_new(Facts, 1);
    facts->files = pairs_new();

    /* The first piece precedes the first heading. After it, names and contents alternate. */
    g_auto(GStrv) pieces =
        g_regex_split_simple("^==> (.*) <==$", output, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    const unsigned count = g_strv_length(pieces);
    for (unsigned i = 1; i + 1 < count; i += 2)
        pairs_set(facts->files, pieces[i], g_strstrip(pieces[i + 1]));
    return facts;
}

void facts_free(Facts *facts)
{
    g_ptr_array_unref(facts->files);
    g_free(facts);
}

const char *facts_text(const Facts *facts, const char *path)
{
    return pairs_get(facts->files, path);
}

int64_t facts_pages(const Facts *facts, const char *path)
{
    int64_t pages;
    return g_ascii_string_to_signed(facts_text(facts, path) ?: "", 10, 0, G_MAXINT32, &pages, NULL)
               ? pages
               : 0;
}

int64_t meminfo_field_bytes(const char *text, const char *field)
{
    g_autofree char *size = line_after(text ?: "", field);
    int64_t bytes;
    return size && parse_size(size, &bytes) ? bytes : 0;
}

int64_t facts_memory_bytes(const Facts *facts, const char *field)
{
    return meminfo_field_bytes(facts_text(facts, FACT_MEMINFO), field);
}

int64_t facts_base_page_bytes(const Facts *facts)
{
    return meminfo_field_bytes(facts_text(facts, FACT_BASE_PAGE), "KernelPageSize:");
}

char *facts_value(const Facts *facts, const char *path)
{
    const char *text = facts_text(facts, path);
    const char *open = text ? strchr(text, '[') : NULL;
    const char *close = open ? strchr(open, ']') : NULL;
    if (close)
        return g_strndup(open + 1, close - open - 1);
    return text ? g_strdelimit(g_strdup(text), "\t\n", ' ') : NULL;
}
