/* The programs that labrun carries must be able to run on the platform that they are for. */
#include "suite.h"

#include <elf.h>

#include "base/carried.h"

static void assert_fits(GBytes *program, Architecture architecture)
{
    const Elf64_Half machines[ARCH_COUNT] = {[ARCH_AMD64] = EM_X86_64, [ARCH_ARM64] = EM_AARCH64};
    const Elf64_Xword largest_pages[ARCH_COUNT] = {[ARCH_AMD64] = 4096, [ARCH_ARM64] = 65536};
    const char *bytes = g_bytes_get_data(program, NULL);
    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    g_assert_cmpuint(header.e_machine, ==, machines[architecture]);
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        g_assert_cmpuint(segment.p_type, !=, PT_INTERP);
        if (segment.p_type == PT_LOAD)
            g_assert_cmpuint(segment.p_align, >=, largest_pages[architecture]);
    }
}

TEST(carried, programs_fit_their_platform_or_are_refused)
{
    for (Architecture architecture = 0; architecture < ARCH_COUNT; architecture++) {
        const Platform *platform = platform_of(architecture);
        for (CarriedProgram program = 0; program < CARRIED_COUNT; program++) {
            g_autoptr(GError) error = NULL;
            if (carried_check(program, platform, "a test", &error)) {
                g_autoptr(GBytes) bytes = carried_bytes(program, platform);
                assert_fits(bytes, architecture);
            } else {
                g_assert_true(platform_is_foreign(platform));
                g_assert_error(error, LAB_ERROR, ERROR_NOT_READY);
            }
        }
    }
}

TEST(carried, refusal_names_the_compiler)
{
    const Platform unbuilt = {
        .name = "riscv64", .title = "RISC-V", .machine = "riscv64", .triplet = "riscv64-linux-gnu"};
    g_autoptr(GError) error = NULL;
    g_assert_false(carried_check(CARRIED_SLICER, &unbuilt, "running in slices", &error));
    g_assert_nonnull(strstr(error->message, "running in slices needs labrun's slicer for RISC-V"));
    g_assert_nonnull(strstr(error->message, "install riscv64-linux-gnu-gcc"));
}
