/* What differs between the CPU architectures on which labrun runs and measures. */
#pragma once

#include "base/lab.h"

typedef enum {
    ARCH_AMD64,
    ARCH_ARM64,
    ARCH_COUNT
} Architecture;

typedef struct {
    Architecture architecture;
    const char *name;    /* Debian's name, which recipes, host files and --arch take */
    const char *title;   /* the name in sentences */
    const char *machine; /* the name that `uname -m` prints, and libvirt takes */
    const char *triplet; /* the prefix of its compiler, and the folder of its libraries */
    const char *loader;  /* the file name of the C library's loader */
    const char *console; /* the serial console of a VM */
    const char *qemu;
    const char *qemu_package;
    const char *qemu_machine;
    const char *emulated_cpu; /* QEMU's model for a guest that KVM does not run */
    const char *tree_image;   /* the kernel in a built tree of Linux */
} Platform;

/* Debian's names of all platforms, up to a NULL. */
extern const char *const platform_names[];

const Platform *platform_of(Architecture architecture);
/* Takes a platform's `name`, `title` or `machine`, and returns NULL for any other word. */
const Platform *platform_named(const char *name);
/* Reads the argument of --arch. NULL stands for the controller's platform. */
const Platform *platform_from_option(const char *name, GError **error);
/* Returns the platform that labrun itself runs on. */
const Platform *controller_platform(void);

/* Tells whether the controller can run the platform's programs only under an emulator. */
static inline bool platform_is_foreign(const Platform *platform)
{
    return platform != controller_platform();
}
