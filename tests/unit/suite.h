/* Unit tests register themselves: TEST(units, sizes) { ... } is the GLib test /units/sizes. */
#pragma once

#include "base/lab.h"

#define TEST(area, name)                                                                           \
    static void test_##area##_##name(void);                                                        \
    __attribute__((constructor)) static void register_##area##_##name(void)                        \
    {                                                                                              \
        suite_add("/" #area "/" #name, test_##area##_##name);                                      \
    }                                                                                              \
    static void test_##area##_##name(void)

void suite_add(const char *path, GTestFunc test);

/* Writes a file in the running test's own temporary folder, and returns its path. */
char *scratch_file(const char *name, const char *text);
