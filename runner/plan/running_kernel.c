#include "plan/running_kernel.h"

#include "base/file.h"
#include "base/text.h"
#include "plan/resolve.h"

#define MM_FOLDER "/sys/kernel/mm"

static int64_t meminfo_bytes(const char *field)
{
    g_autofree char *meminfo = NULL;
    g_file_get_contents("/proc/meminfo", &meminfo, NULL, NULL);
    g_autofree char *size = line_after(meminfo ?: "", field);
    int64_t bytes;
    return size && parse_size(size, &bytes) ? bytes : 0;
}

int64_t running_kernel_memory_bytes(void)
{
    return meminfo_bytes("MemTotal:");
}

/* Of "always [never]", the choice in brackets. */
static const char *shmem_thp_mode(void)
{
    g_autofree char *modes = NULL;
    g_file_get_contents(MM_FOLDER "/transparent_hugepage/shmem_enabled", &modes, NULL, NULL);
    g_auto(GStrv) parts = g_strsplit_set(modes ?: "", "[]", 3);
    return g_strv_length(parts) == 3 ? g_intern_string(parts[1]) : NULL;
}

void resolve_running_kernel(Variant *variant)
{
    variant->applied.cmdline = g_strdup("");
    variant->applied.kernel_files = pairs_new();

    Expected *expected = &variant->expected;
    expected->kernel_files = pairs_new();
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        expected->pages[pool] = PAGES_UNKNOWN;
    Pool default_pool;
    const bool is_known = pool_of_size(meminfo_bytes("Hugepagesize:"), &default_pool);
    expected->default_page_kb = pool_page_kb(is_known ? default_pool : POOL_2M);
    expected->shmem_thp = shmem_thp_mode();
}

static char *pool_file(Pool pool, const char *name)
{
    return g_strdup_printf(MM_FOLDER "/hugepages/hugepages-%skB/%s",
                           format_integer(pool_page_kb(pool)).text, name);
}

static int64_t pool_counter(Pool pool, const char *name)
{
    g_autofree char *path = pool_file(pool, name);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : 0;
}

bool running_kernel_check_pool(const Variant *variant, GError **error)
{
    Pool pool;
    if (!pool_of_size(variant->expected.segment_page_kb * KIB, &pool))
        return true;
    const int64_t room_to_grow =
        pool_counter(pool, "nr_overcommit_hugepages") - pool_counter(pool, "surplus_hugepages");
    const int64_t have = pool_counter(pool, "free_hugepages") -
                         pool_counter(pool, "resv_hugepages") + MAX(room_to_grow, 0);
    const int64_t need = pages_to_hold(variant->segment_bytes, pool);
    if (have >= pages_to_hold(least_segment_bytes(variant), pool))
        return true;

    g_autofree char *path = pool_file(pool, "nr_hugepages");
    return fail(error, ERROR_NOT_READY,
                "%s needs %s%s of %s, and this machine has %s free" HINT
                "--local changes no kernel setting: raise %s yourself, or run in VMs",
                variant->name, variant->segment_is_estimate ? "about " : "",
                format_count(need, "page").text, page_size_text(pool).text,
                format_integer(have).text, path);
}
