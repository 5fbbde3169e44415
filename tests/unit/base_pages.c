#include "suite.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "matrix_fixture.h"
#include "probe/backing.h"
#include "probe/kernel_proof.h"
#include "probe/machine_facts.h"
#include "probe/segment.h"
#include "target/vm/vm.h"

#define ARM64 platform_of(ARCH_ARM64)
#define HUGE "postgres: {huge_pages: on, shared_buffers: 100MB}"

static Plan *try_arm64_plan(const char *settings, GError **error)
{
    g_free(scratch_file("arm.yaml", "{suite: trixie, postgres: 17, architecture: arm64}\n"));
    g_autofree char *text =
        g_strdup_printf("factors: {run: {a: {image: ./arm.yaml, %s}}}", settings);
    return try_plan(text, NULL, error);
}

static Plan *arm64_plan(const char *settings)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = try_arm64_plan(settings, &error);
    g_assert_no_error(error);
    return plan;
}

TEST(base_pages, the_default_huge_page_is_as_large_as_a_transparent_one)
{
    g_autoptr(GPtrArray) choices = page_sizes_choices(usual_page_sizes(ARM64));
    g_assert_cmpuint(choices->len, ==, 3);
    FOR_EACH (const PageSizes, sizes, choices)
        g_assert_cmpint(thp_page_kb(sizes->base_kb), ==, pool_page_kb(sizes->default_pool));
    g_assert_null(page_sizes_of(platform_of(ARCH_AMD64), 16));
}

TEST(base_pages, the_kernels_name_is_the_first_guess)
{
    g_autoptr(Plan) plan =
        arm64_plan("kernel: linux-image-arm64-16k/trixie-backports, append: hugepages=auto, " HUGE);
    const Variant *variant = variant_at(plan, 0);
    g_assert_true(variant->base_page_is_guess);
    g_assert_cmpint(variant->expected.segment_page_kb, ==, 32768);
    g_assert_cmpstr(variant->applied.cmdline, ==, "hugepages=4");
    g_assert_cmpuint(plan->warnings->len, ==, 0);
}

TEST(base_pages, the_real_kernel_resolves_the_variant_again)
{
    g_autoptr(Plan) plan = arm64_plan("append: hugepages=auto, " HUGE);
    Variant *variant = variant_at(plan, 0);
    g_assert_cmpstr(variant->applied.cmdline, ==, "hugepages=58");
    g_assert_true(variant_set_page_sizes(variant, page_sizes_of(ARM64, 64), NULL));
    g_assert_cmpstr(variant->applied.cmdline, ==, "hugepages=1");
    g_assert_cmpint(variant->expected.pages[POOL_512M], ==, 1);
    g_assert_cmpint(variant->expected.pages[POOL_2M], ==, 0);
}

TEST(base_pages, only_the_real_kernel_refuses_what_some_kernel_allows)
{
    const struct {
        const char *settings;
        int64_t planned_kb;
        const char *refusal;
    } cases[] = {
        {"append: hugepagesz=512M hugepages=1", 64,
         "*on arm64 with 64 kB base pages, but not on arm64 with 4 kB*64K, 2M, 32M or 1G"},
        {"postgres: {huge_page_size: 512MB}", 64, "*huge_page_size: 512 MB*64kB, 2MB, 32MB or 1GB"},
        {"sysfs: {kernel/mm/hugepages/hugepages-524288kB/nr_hugepages: 1}", 64, "*sysfs: 512 MB*"},
        {"segment_pages: 16kB", 16, "*the base pages of its kernel have 4 kB*"},
        {"append: hugepages=10, " HUGE, 16, "*the pool of a is too small*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].settings);
        g_autoptr(Plan) plan = arm64_plan(cases[i].settings);
        Variant *variant = variant_at(plan, 0);
        g_assert_cmpint(variant->page_sizes->base_kb, ==, cases[i].planned_kb);
        g_assert_true(g_str_has_prefix(plan->warnings->pdata[0], "a is planned for a kernel with"));
        g_autoptr(GError) error = NULL;
        g_assert_false(variant_set_page_sizes(variant, usual_page_sizes(ARM64), &error));
        assert_bad_input(error, cases[i].refusal);
    }
}

TEST(base_pages, planning_refuses_what_no_kernel_allows)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(try_arm64_plan("append: hugepagesz=64K hugepages=1 hugepagesz=512M", &error));
    assert_bad_input(error, "*hugepagesz=512M*not on arm64 with 4 kB*");
    g_clear_error(&error);
    g_assert_null(try_arm64_plan("append: hugepagesz=16G hugepages=1", &error));
    assert_bad_input(error, "*leaves the guest no memory*memory: 32GB*");
}

TEST(base_pages, a_size_of_64_kb_is_huge_on_one_kernel_only)
{
    g_autoptr(Plan) huge = arm64_plan("append: default_hugepagesz=64K hugepages=auto, " HUGE);
    g_autoptr(Plan) base = arm64_plan("kernel: linux-image-generic-64k");
    const Variant *variants[] = {variant_at(base, 0), variant_at(huge, 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_assert_cmpint(variants[i]->expected.segment_page_kb, ==, 64);
        g_assert_cmpint(variants[i]->expected.segment_is_in_pool, ==, i);
        g_assert_cmpint(variant_memory_bytes(variants[i]), >=, variants[i]->segment_bytes);
    }
}

/* Writes the start of an arm64 kernel as `Image`, and reads the file that `packing` makes of it. */
static int64_t base_kb_of_kernel(int size_code, const char *packing)
{
    char header[256] = {'M', 'Z', [24] = (char)(8 | size_code << 1), [56] = 'A', 'R', 'M', 0x64};
    g_autofree char *image = scratch_file("Image", "");
    g_autofree char *kernel = scratch_file("vmlinuz", "");
    g_assert_true(g_file_set_contents(image, header, sizeof header, NULL));
    g_autofree char *script = g_strdup_printf("{ %s; } <\"$1\" >\"$2\"", packing);
    const Command pack = {.argv = ARGV("sh", "-c", script, "sh", image, kernel)};
    g_assert_true(process_run(&pack, 60, NULL));
    g_autoptr(GError) error = NULL;
    const PageSizes *sizes = page_sizes_of_kernel(ARM64, kernel, &error);
    if (!sizes)
        assert_bad_input(error, "*does not say what size its base pages have*");
    return sizes ? sizes->base_kb : 0;
}

TEST(base_pages, a_built_tree_needs_no_guess)
{
    g_autoptr(Plan) plan = arm64_plan("hugepages: 1");
    Variant *variant = variant_at(plan, 0);
    const char header[64] = {[24] = 3 << 1, [56] = 'A', 'R', 'M', 0x64};
    g_autofree char *tree = path_join(g_get_user_cache_dir(), "linux-16k");
    g_autofree char *image = path_join(tree, ARM64->tree_image);
    g_autofree char *folder = g_path_get_dirname(image);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(image, header, sizeof header, NULL));
    variant_expect_kernel(variant, &(KernelChoice){KERNEL_TREE, tree});
    g_assert_cmpint(variant->page_sizes->base_kb, ==, 64);
    g_assert_false(variant->base_page_is_guess);
}

#define ZBOOT_HEADER "printf 'MZ\\0\\0zimg\\20\\0\\0\\0\\0\\0\\0\\0'; "

TEST(base_pages, a_kernels_file_tells_its_size)
{
    g_assert_cmpint(base_kb_of_kernel(1, "cat"), ==, 4);
    g_assert_cmpint(base_kb_of_kernel(2, "gzip"), ==, 16);
    g_assert_cmpint(base_kb_of_kernel(3, ZBOOT_HEADER "gzip; echo signature"), ==, 64);
    g_assert_cmpint(base_kb_of_kernel(2, ZBOOT_HEADER "zstd -c"), ==, 16);
    g_assert_cmpint(base_kb_of_kernel(0, "cat"), ==, 0);
    g_assert_cmpint(base_kb_of_kernel(1, "tr R r"), ==, 0);
    g_assert_cmpint(base_kb_of_kernel(1, "true"), ==, 0);
}

TEST(base_pages, the_booted_kernel_must_have_them)
{
    g_autoptr(Facts) facts =
        facts_parse("==> " FACT_BASE_PAGE " <==\nKernelPageSize:       16 kB\n"
                    "==> " FACT_PROCESSORS " <==\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n");
    g_autoptr(GPtrArray) proof = proof_new();
    prove_base_page(facts, &(Expected){.page_sizes = page_sizes_of(ARM64, 16)}, proof);
    g_assert_cmpuint(proof_count_failures(proof), ==, 0);
    prove_base_page(facts, &(Expected){.page_sizes = page_sizes_of(ARM64, 4)}, proof);
    g_assert_cmpuint(proof_count_failures(proof), ==, 1);

    g_autoptr(GPtrArray) machine = pairs_new();
    machine_describe(facts, machine);
    g_assert_cmpstr(pairs_get(machine, MACHINE_BASE_PAGE), ==, "16 kB");
    g_assert_cmpstr(pairs_get(machine, MACHINE_CPU), ==, "arm64 implementer 0x41, part 0xd4f");
}

TEST(base_pages, transparent_huge_pages_grow_with_them)
{
    g_autoptr(Facts) facts =
        facts_parse("==> " FACT_SMAPS " <==\n"
                    "7f0000000000-7f0006000000 rw-s 00000000 00:01 7 /dev/zero (deleted)\n"
                    "Size: 98304 kB\nKernelPageSize: 16 kB\nRss: 98304 kB\n"
                    "ShmemPmdMapped: 98304 kB\nVmFlags: rd wr sh\n");
    g_assert_cmpfloat(segment_find(facts).thp_pages, ==, 3);

    const char *backing = backing_find("60000000-a0000000 rw-p 0 00:00 0\nSize: 1048576 kB\n"
                                       "KernelPageSize: 64 kB\nRss: 524288 kB\n"
                                       "AnonHugePages: 524288 kB\n",
                                       GIB);
    g_assert_cmpstr(backing, ==, "transparent huge pages of 512 MB");
    g_assert_cmpint(backing_page_kb(backing), ==, 524288);
}

TEST(base_pages, the_largest_pages_of_an_arm64_vm)
{
    const int64_t pages_by_gigabytes[] = {0, 0, 0, 1, 1, 2, 3, 4};
    for (size_t size = 0; size < G_N_ELEMENTS(pages_by_gigabytes); size++)
        g_assert_cmpint(vm_room_for_pages(ARM64, POOL_1G, size * GIB), ==,
                        pages_by_gigabytes[size]);
    g_assert_cmpint(vm_room_for_pages(ARM64, POOL_16G, 31 * GIB), ==, 0);
    g_assert_cmpint(vm_room_for_pages(ARM64, POOL_16G, 32 * GIB), ==, 1);
}
