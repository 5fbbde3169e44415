#include "base/platform.h"

static const Platform platforms[ARCH_COUNT] = {
    [ARCH_AMD64] = {.architecture = ARCH_AMD64,
                    .name = "amd64",
                    .title = "x86-64",
                    .machine = "x86_64",
                    .triplet = "x86_64-linux-gnu",
                    .loader = "ld-linux-x86-64.so.2",
                    .console = "ttyS0",
                    .qemu = "qemu-system-x86_64",
                    .qemu_package = "qemu-system-x86",
                    .qemu_machine = "pc",
                    .emulated_cpu = "max",
                    .tree_image = "arch/x86/boot/bzImage"},
    [ARCH_ARM64] =
        {.architecture = ARCH_ARM64,
         .name = "arm64",
         .title = "arm64",
         .machine = "aarch64",
         .triplet = "aarch64-linux-gnu",
         .loader = "ld-linux-aarch64.so.1",
         .console = "ttyAMA0",
         .qemu = "qemu-system-aarch64",
         .qemu_package = "qemu-system-arm",
         .qemu_machine = "virt",
         /* This is the core of many servers. `max` emulates pointer authentication, and crawls. */
         .emulated_cpu = "neoverse-n1",
         .tree_image = "arch/arm64/boot/Image"},
};

const char *const platform_names[] = {[ARCH_AMD64] = "amd64", [ARCH_ARM64] = "arm64", NULL};

const Platform *platform_of(Architecture architecture)
{
    return &platforms[architecture];
}

const Platform *platform_named(const char *name)
{
    for (const Platform *platform = platforms; platform < platforms + ARCH_COUNT; platform++)
        if (streq(name, platform->name) || streq(name, platform->machine) ||
            streq(name, platform->title))
            return platform;
    return NULL;
}

const Platform *platform_from_option(const char *name, GError **error)
{
    const Platform *platform = name ? platform_named(name) : controller_platform();
    if (!platform)
        error_set(error, ERROR_INPUT, "--arch cannot be \"%s\"" HINT "give amd64 or arm64", name);
    return platform;
}

const Platform *controller_platform(void)
{
#if defined(__x86_64__)
    return platform_of(ARCH_AMD64);
#elif defined(__aarch64__)
    return platform_of(ARCH_ARM64);
#else
#error "labrun runs on x86-64 and on arm64"
#endif
}
