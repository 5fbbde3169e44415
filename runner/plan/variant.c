#include "plan/variant.h"

#include <math.h>

#include "base/text.h"
#include "plan/resolve.h"

/* Stored hashes have this word for base pages of any size, which the kernel's own hash settles. */
#define HASHED_BASE_PAGES "4kB"

char *variant_name(const GPtrArray *levels)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const Node, level, levels)
        g_ptr_array_add(names, level->key);
    return strings_join(names, "/");
}

bool variants_share_workloads(const Variant *variant, const Variant *other)
{
    for (unsigned i = 0; i < variant->workloads->len; i++)
        if (variant->workloads->pdata[i] != other->workloads->pdata[i])
            return false;
    return true;
}

const Node *variant_setting(const Variant *variant, const char *map, const char *key)
{
    return node_get(map ? node_get(variant->source, map) : variant->source, key);
}

Position variant_position(const Variant *variant, const Node *setting)
{
    const Node *last_level = variant->levels->pdata[variant->levels->len - 1];
    return (setting ?: last_level)->at;
}

bool applied_preloads(const Applied *applied)
{
    return applied->sysv_page_shift || applied->sysv_lock || applied->numa.policy != NUMA_DEFAULT ||
           applied->segment_pages != SEGMENT_PAGES_DEFAULT;
}

void digest_add_applied(Digest *digest, const Applied *applied)
{
    digest_add(digest, applied->cmdline);
    digest_add_pairs(digest, applied->kernel_files);
    digest_add_pairs(digest, applied->postgres);
    digest_add_integer(digest, applied->sysv_page_shift);
    digest_add_integer(digest, applied->sysv_lock);
    digest_add(digest, numa_name(applied->numa).text);
    /* These count only where they are set, so that stored campaigns keep their hashes. */
    if (applied->segment_pages != SEGMENT_PAGES_DEFAULT)
        digest_add(digest, applied->segment_pages == SEGMENT_PAGES_THP ? "thp" : HASHED_BASE_PAGES);
    if (applied->server_cpus || applied->client_cpus) {
        digest_add(digest, applied->server_cpus);
        digest_add(digest, applied->client_cpus);
    }
    if (applied->pooler)
        digest_add_pairs(digest, applied->pooler);
}

void digest_add_vm(Digest *digest, const VmSettings *vm)
{
    g_autofree char *pin_cpus = cpu_set_format(&vm->pin_cpus);
    digest_add_integer(digest, vm->memory_bytes);
    digest_add_integer(digest, vm->cpus);
    digest_add_integer(digest, vm->numa_nodes);
    digest_add(digest, vm->pin ? pin_cpus : "unpinned");
    digest_add_integer(digest, vm->backing_kb);
    digest_add(digest, vm->filesystem);
    digest_add(digest, vm->disk_cache);
    if (vm->client.cpus) {
        digest_add_integer(digest, vm->client.cpus);
        digest_add_integer(digest, vm->client.memory_bytes);
    }
}

static void forget_resolution(Variant *variant)
{
    g_free(variant->applied.cmdline);
    g_free(variant->applied.server_cpus);
    g_free(variant->applied.client_cpus);
    g_clear_pointer(&variant->applied.kernel_files, g_ptr_array_unref);
    g_clear_pointer(&variant->applied.postgres, g_ptr_array_unref);
    g_clear_pointer(&variant->expected.kernel_files, g_ptr_array_unref);
    variant->applied = (Applied){0};
    variant->expected = (Expected){0};
    g_ptr_array_set_size(variant->warnings, 0);
}

bool variant_resolve(Variant *variant, GError **error)
{
    forget_resolution(variant);
    variant->applied.platform = variant->platform;
    variant->applied.pooler = variant->asked->pooler;
    variant->expected.page_sizes = variant->page_sizes;
    if (!variant->target_kind->boots)
        variant->target_kind->observe_kernel(variant);
    else if (!resolve_kernel(variant, error))
        return false;
    return resolve_segment(variant, error);
}

static void size_for_memory(Variant *variant, int64_t bytes)
{
    g_assert(variant->segment_is_estimate);
    settings_resolve_shares(variant->asked, bytes);
    variant->segment_bytes = estimate_segment_bytes(variant->asked);
}

Variant *variant_new(const Matrix *matrix, const TargetKind *target_kind, const Platform *platform,
                     const GPtrArray *levels, GError **error)
{
    g_autoptr(Variant) variant = g_new(Variant, 1);
    *variant = (Variant){
        .target_kind = target_kind,
        .platform = platform,
        .name = variant_name(levels),
        .levels = g_ptr_array_new(),
        .source = matrix_combine(matrix, levels, error),
        .workloads = matrix_workloads_of(matrix, levels),
        .segment_is_estimate = true,
        .page_sizes = target_kind->boots ? usual_page_sizes(platform) : controller_page_sizes(),
        .warnings = list_new(g_free),
        .defaults = pairs_new(),
    };
    FOR_EACH (Node, level, levels)
        g_ptr_array_add(variant->levels, level);
    if (!variant->source)
        return NULL;

    Fields fields = fields_open(variant->source, "a variant");
    variant->asked = settings_read(&fields);
    fields_close(&fields, NULL);
    const int64_t memory =
        target_kind->memory_bytes ? target_kind->memory_bytes() : variant->asked->vm.memory_bytes;
    size_for_memory(variant, memory);
    return g_steal_pointer(&variant);
}

bool variant_set_memory(Variant *variant, int64_t bytes, GError **error)
{
    size_for_memory(variant, bytes);
    g_free(variant_revise_guess(variant, false));
    return variant_resolve(variant, error);
}

bool variant_set_segment(Variant *variant, int64_t bytes, GError **error)
{
    variant->segment_bytes = bytes;
    variant->segment_is_estimate = false;
    return variant_resolve(variant, error);
}

void variant_free(Variant *variant)
{
    forget_resolution(variant);
    g_free(variant->name);
    g_ptr_array_unref(variant->levels);
    g_ptr_array_unref(variant->workloads);
    g_clear_pointer(&variant->source, node_free);
    g_clear_pointer(&variant->asked, settings_free);
    g_ptr_array_unref(variant->warnings);
    g_ptr_array_unref(variant->defaults);
    g_free(variant);
}

int64_t variant_memory_bytes(const Variant *variant)
{
    /* The sum is in floating point, since a mistyped count of gigabytes can overflow an integer. */
    const Expected *expected = &variant->expected;
    const double segment = (double)variant->segment_bytes;
    double total = expected->segment_is_in_pool ? 0 : segment;
    FOR_EACH_POOL (pool, variant->page_sizes) {
        const double reserved = (double)MAX(expected->pages[pool], 0) * pool_page_kb(pool) * KIB;
        const bool holds_segment = pool_page_kb(pool) == expected->segment_page_kb;
        total += holds_segment ? fmax(reserved, segment) : reserved;
    }
    return (int64_t)fmin(total, 0x1p60);
}
